package scenarios_test

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/youmark/pkcs8"
	"software.sslmate.com/src/go-pkcs12"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/reports"
	"github.com/kafkasim/kafkasim/scenarios"
)

const runningCluster = `version: 1
kafka: "4.1"
hardware: instant
cluster:
  brokers: 3
  racks: [east, east, west]
  disks: 2
  config: {min.insync.replicas: 2, transaction.version: 0}
topics:
  payments: {assignment: [[1, 2], [3, 1]], config: {unclean.leader.election.enable: true}}
producers: {}
groups: {}
`

// serveToImport serves runningCluster until the test ends, and returns the addresses of its brokers.
func serveToImport(t *testing.T, opts scenarios.ServeOptions) []string {
	t.Helper()
	base, err := model.ParseScenario("", []byte(runningCluster))
	require.NoError(t, err)
	s, err := scenarios.New("running", base, scenarios.LoadOptions{})
	require.NoError(t, err)
	ready, done := make(chan []string, 1), make(chan struct{})
	opts.Listen, opts.Ready = "127.0.0.1:0", func(brokers []string) { ready <- brokers }
	go func() {
		defer close(done)
		defer close(ready)
		_, err := scenarios.Serve(t.Context(), s, 1, opts)
		assert.NoError(t, err)
	}()
	t.Cleanup(func() { <-done })
	brokers := <-ready
	require.NotEmpty(t, brokers)
	return brokers
}

// importRunning imports a cluster with a --command-config, and checks that no secret comes out.
func importRunning(t *testing.T, address, config string, files ...string) (*model.Deployment, error) {
	t.Helper()
	require.NoError(t, os.WriteFile("admin.properties", []byte(config), 0o600))
	d, err := scenarios.Import(files, scenarios.ImportOptions{BootstrapServer: address, CommandConfig: "admin.properties"})
	if err != nil {
		require.ErrorAs(t, err, new(*model.InputError))
		assert.NotContains(t, err.Error(), "secret-")
		return nil, err
	}
	var out strings.Builder
	require.NoError(t, reports.WriteDeploymentJSON(&out, d))
	assert.NotContains(t, out.String(), "secret-")
	return d, nil
}

// accept hands each connection to a new port to a function, and returns the port's address.
func accept(t *testing.T, handle func(net.Conn)) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer func() { _ = conn.Close() }()
				handle(conn)
			}()
		}
	}()
	return listener.Addr().String()
}

// relay passes a client's requests to a broker, and tells of each one's key. In the answers it replaces the brokers' addresses.
func relay(t *testing.T, client net.Conn, to string, brokers, advertised []string, onRequest func(key int16)) {
	broker, err := new(net.Dialer).DialContext(t.Context(), "tcp", to)
	if err != nil {
		return
	}
	defer func() { _ = broker.Close() }()
	pass := func(from, to net.Conn, edit func([]byte) []byte) {
		for size := make([]byte, 4); ; {
			_, err := io.ReadFull(from, size)
			frame, _ := io.ReadAll(io.LimitReader(from, int64(binary.BigEndian.Uint32(size))))
			if err != nil {
				return
			}
			_, _ = to.Write(slices.Concat(size, edit(frame)))
		}
	}
	onWire := func(address string) []byte {
		parsed := netip.MustParseAddrPort(address)
		return binary.BigEndian.AppendUint32([]byte(parsed.Addr().String()), uint32(parsed.Port()))
	}
	go pass(broker, client, func(frame []byte) []byte {
		for i := range brokers {
			frame = bytes.ReplaceAll(frame, onWire(brokers[i]), onWire(advertised[i]))
		}
		return frame
	})
	pass(client, broker, func(frame []byte) []byte { onRequest(int16(binary.BigEndian.Uint16(frame))); return frame })
}

func TestImportOfARunningClusterOnlyReads(t *testing.T) {
	t.Chdir(t.TempDir())
	var mu sync.Mutex
	brokers, proxies, sent := serveToImport(t, scenarios.ServeOptions{}), make([]string, 3), map[string]bool{}
	for i := range proxies {
		proxies[i] = accept(t, func(client net.Conn) {
			relay(t, client, brokers[i], brokers, proxies, func(key int16) {
				mu.Lock()
				defer mu.Unlock()
				sent[kmsg.NameForKey(key)] = true
			})
		})
	}

	named, err := scenarios.Import(nil, scenarios.ImportOptions{BootstrapServer: proxies[0], Topics: []string{"absent"}})
	require.NoError(t, err)
	assert.Contains(t, fmt.Sprint(named.Warnings), `no file describes the topic "absent"`)

	d, err := importRunning(t, "PLAINTEXT://"+proxies[1], "acks=all\nsecret-stray")
	require.NoError(t, err)
	cluster := d.Scenario.Cluster
	assert.Equal(t, "4.1", d.Scenario.Kafka)
	assert.Equal(t, model.KRaft, cluster.Metadata)
	assert.Equal(t, []string{"east", "east", "west"}, cluster.Racks)
	assert.Equal(t, 2, cluster.Disks)
	assert.Subset(t, cluster.Config, model.Settings{"min.insync.replicas": "2", "transaction.version": "0", "eligible.leader.replicas.version": "1"})
	require.Len(t, d.Scenario.Topics, 1, "asking for a topic has not created it")
	assert.Equal(t, [][]model.BrokerID{{1, 2}, {3, 1}}, d.Scenario.Topics[0].Assignment)
	assert.Equal(t, model.Settings{"unclean.leader.election.enable": "true"}, d.Scenario.Topics[0].Config)
	assert.Contains(t, d.Warnings, "admin.properties: these settings have no effect on the connection, which is PLAINTEXT: acks, line 2")

	mu.Lock()
	defer mu.Unlock()
	delete(sent, "DescribeQuorum") // it is sent only to a cluster that offers it
	assert.Equal(t, map[string]bool{
		"ApiVersions": true, "Metadata": true, "DescribeCluster": true, "DescribeConfigs": true, "DescribeLogDirs": true, "ListPartitionReassignments": true,
	}, sent)
}

func TestCheckOfARunningClusterWithSASL(t *testing.T) {
	t.Chdir(t.TempDir())
	address := serveToImport(t, scenarios.ServeOptions{Users: map[string]string{"ops": `secret-"1;`}})[0]
	const sasl, jaas = "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=", "\nsasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required \\\n  "
	for _, c := range []struct{ config, want string }{
		{"", "security.protocol is PLAINTEXT; want that of the listener"},
		{"security.protocol=SSL", "security.protocol is SSL; want that of the listener"},
		{"security.protocol=secret-1", "admin.properties:1: the value of security.protocol is not valid"},
		{"security.protocol=SASL_SSL", "GSSAPI, which is Kafka's default, is not supported"},
		{sasl + "AWS_MSK_IAM", "admin.properties:2: the sasl.mechanism AWS_MSK_IAM is not supported"},
		{sasl + "PLAIN", "there is no user or no password"},
		{sasl + "PLAIN" + jaas + `username="ops" password="secret-2"`, "admin.properties:3: the value of sasl.jaas.config is not supported"},
		{sasl + "PLAIN" + jaas + `username="ops" password="secret-2";`, "SASL authentication failed"},
		{sasl + "SCRAM-SHA-256" + jaas + `username="secret-user" password="secret-2";`, "SASL authentication failed"},
		{sasl + "PLAIN" + jaas + "username=a password=b;\nsasl.login.class=x.Y", "sasl.login.class is not supported"},
		{"request.timeout.ms=secret-1", "the value of request.timeout.ms is not valid"},
		{sasl + "PLAIN" + jaas + `username=ops password='secret-"1;';`, ""},
		{sasl + "SCRAM-SHA-512" + jaas + `username="ops" password="secret-\\"1;";`, ""},
		{"\ufeffsecurity.protocol=sasl_plaintext\r\nsasl.mechanisms=SCRAM-SHA-256\r\nsasl.username=ops\r\nsasl.password=secret-\"1;", ""},
	} {
		if _, err := importRunning(t, address, c.config); c.want == "" {
			require.NoError(t, err, c.config)
		} else {
			assert.ErrorContains(t, err, c.want, c.config)
		}
	}

	require.NoError(t, os.WriteFile("producer.properties", []byte("acks=0"), 0o600))
	checkup, err := scenarios.Check(t.Context(), []string{"producer.properties"}, scenarios.CheckOptions{
		Import: scenarios.ImportOptions{BootstrapServer: address, CommandConfig: "admin.properties"}, Survive: []string{"leader-kill"}, Only: []string{"leader-kill"}, Seeds: 1,
	})
	require.NoError(t, err)
	assert.False(t, checkup.Passed())
	assert.Equal(t, "kafkasim check producer.properties --bootstrap-server "+address+" --command-config admin.properties --replay leader-kill --seed 1", checkup.Rows[0].Worst.Reproduce)
}

// writeStores writes a new key and its certificate for 127.0.0.1 in every form, under a name.
func writeStores(t *testing.T, name string) tls.Certificate {
	t.Helper()
	must := func(data []byte, err error) []byte { require.NoError(t, err); return data }
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{{127, 0, 0, 1}}, IsCA: true, BasicConstraintsValid: true}
	template.Subject.CommonName = name
	der, keyDER := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)), must(x509.MarshalPKCS8PrivateKey(key))
	leaf, err := x509.ParseCertificate(der)
	require.NoError(t, err)
	jks, entry := keystore.New(), keystore.Certificate{Type: "X.509", Content: der}
	require.NoError(t, jks.SetTrustedCertificateEntry("ca", keystore.TrustedCertificateEntry{Certificate: entry}))
	require.NoError(t, jks.SetPrivateKeyEntry("me", keystore.PrivateKeyEntry{PrivateKey: keyDER, CertificateChain: []keystore.Certificate{entry}}, []byte("secret-key")))
	var stored bytes.Buffer
	require.NoError(t, jks.Store(&stored, []byte("secret-store")))
	for extension, data := range map[string][]byte{
		".crt":       pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}),
		".key":       pem.EncodeToMemory(&pem.Block{Type: "ENCRYPTED PRIVATE KEY", Bytes: must(pkcs8.MarshalPrivateKey(key, []byte("secret-key"), nil))}),
		".p12":       must(pkcs12.Modern.Encode(key, leaf, nil, "secret-store")),
		"-trust.p12": must(pkcs12.Modern.EncodeTrustStore([]*x509.Certificate{leaf}, "secret-store")),
		".jks":       stored.Bytes(),
	} {
		require.NoError(t, os.WriteFile(name+extension, data, 0o600))
	}
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}
}

func TestImportOfARunningClusterWithTLS(t *testing.T) {
	t.Chdir(t.TempDir())
	server, clients := writeStores(t, "server"), x509.NewCertPool()
	clients.AddCert(writeStores(t, "client").Leaf)
	address := serveToImport(t, scenarios.ServeOptions{TLS: &tls.Config{Certificates: []tls.Certificate{server}, ClientCAs: clients, ClientAuth: tls.RequireAndVerifyClientCert}})[0]
	byName := strings.Replace(address, "127.0.0.1", "localhost", 1)
	inline := func(file string) string {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		return strings.ReplaceAll(strings.TrimSpace(string(data)), "\n", " \\\n") + "\n"
	}
	const trust, anyHost = "ssl.ca.location=server.crt\n", "ssl.endpoint.identification.algorithm=\n"
	const identity = "ssl.certificate.location=client.crt\nssl.key.location=client.key\nssl.key.password=secret-key\n"
	const passwords = "\nssl.truststore.password=secret-store\nssl.keystore.password=secret-store\n"
	for _, c := range []struct{ address, config, want string }{
		{address, trust + identity + "ssl.enabled.protocols=TLSv1.2", ""},
		{address, "ssl.truststore.location=server.jks\nssl.keystore.location=client.jks\nssl.key.password=secret-key" + passwords, ""},
		{address, "ssl.truststore.location=server-trust.p12\nssl.keystore.location=client.p12\nssl.keystore.type=PKCS12" + passwords, ""},
		{address, "ssl.truststore.certificates=" + inline("server.crt") + "ssl.keystore.certificate.chain=" + inline("client.crt") +
			"ssl.keystore.key=" + inline("client.key") + "ssl.key.password=secret-key", ""},
		{byName, trust + identity + anyHost, ""},
		{byName, trust + identity, "the broker's certificate is not for this host"},
		{address, "ssl.ca.location=client.crt\n" + identity, "is not trusted"},
		{address, "ssl.ca.location=client.crt\n" + identity + anyHost, "is not trusted"},
		{address, trust + "ssl.protocol=TLSv1.2", "it may want a client's certificate"},
		{address, trust + identity + "ssl.key.password=secret-wrong", "the key cannot be decrypted"},
		{address, "ssl.truststore.location=server.jks\nssl.truststore.password=secret-wrong", "admin.properties:2: ssl.truststore.location cannot be opened"},
		{address, "ssl.truststore.location=secret-absent", "ssl.truststore.location cannot be read"},
		{address, trust + "ssl.cipher.suites=x", "ssl.cipher.suites is not supported"},
	} {
		if _, err := importRunning(t, c.address, "security.protocol=SSL\n"+c.config); c.want == "" {
			assert.NoError(t, err, c.config)
		} else {
			assert.ErrorContains(t, err, c.want, c.config)
		}
	}
}

func TestImportOfAClusterThatDoesNotAnswer(t *testing.T) {
	t.Chdir(t.TempDir())
	silent := accept(t, func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) })
	_, err := importRunning(t, silent, "default.api.timeout.ms=50")
	require.ErrorContains(t, err, silent+": the cluster cannot be read: the reading timed out after 50ms")

	web := accept(t, func(conn net.Conn) {
		_, _ = io.WriteString(conn, "HTTP/1.1 400 secret-page\r\n\r\n")
		_, _ = io.Copy(io.Discard, conn)
	})
	_, err = importRunning(t, web, "")
	require.ErrorContains(t, err, "the answer is not Kafka's")

	_, err = importRunning(t, "ops:secret-1@"+silent, "")
	require.ErrorContains(t, err, "want HOST:PORT")

	// A socket that is closed with bytes unread is reset. One whose bytes were all read ends cleanly.
	closing := accept(t, func(conn net.Conn) { _, _ = conn.Read(make([]byte, 1<<16)) })
	resetting := accept(t, func(conn net.Conn) { _, _ = conn.Read(make([]byte, 1)) })
	brokers := serveToImport(t, scenarios.ServeOptions{})
	for name, bad := range map[string]string{"closing": closing, "resetting": resetting, "web": web, "silent": silent} {
		for _, addresses := range []string{bad + "," + brokers[1], brokers[1] + "," + bad} {
			_, err = importRunning(t, addresses, "request.timeout.ms=1000")
			require.NoError(t, err, "one address that answers is enough, beside one that is %s", name)
		}
	}
	forwarded := accept(t, func(conn net.Conn) { relay(t, conn, brokers[0], brokers[:1], []string{closing}, func(int16) {}) })
	_, err = importRunning(t, forwarded, "")
	require.ErrorContains(t, err, fmt.Sprintf("broker 1, which the cluster advertises at %q, did not answer", closing))

	ctx, interrupt := context.WithCancel(t.Context())
	interrupting := accept(t, func(conn net.Conn) { interrupt(); _, _ = io.Copy(io.Discard, conn) })
	_, err = scenarios.Check(ctx, nil, scenarios.CheckOptions{Import: scenarios.ImportOptions{BootstrapServer: interrupting}})
	require.ErrorIs(t, err, context.Canceled)
}
