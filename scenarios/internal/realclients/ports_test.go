package realclients

import (
	"context"
	"net"
	"net/netip"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kafkasim/kafkasim/model"
)

// refused tells a refusal from a connection that is accepted, even if that is reset at once.
func refused(address string) bool {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return strings.Contains(err.Error(), "refused") // Windows has an error number of its own
	}
	_ = conn.Close()
	return false
}

func TestAPortRefusesWhereItsMachineWould(t *testing.T) {
	t.Parallel()
	const kill = `{"kill": "broker/1"}`
	r := newServerRig(t, UserOptions{})
	for _, c := range []struct {
		faults []string
		want   bool
	}{
		{[]string{kill}, true},
		{[]string{`{"pause": "broker/1"}`}, false},
		{[]string{`{"power-loss": "broker/1"}`}, false},
		{[]string{kill, `{"power-loss": "broker/1"}`}, false},
		{[]string{kill, `{"isolate": "broker/1"}`}, true},
		{[]string{kill, `{"isolate": "broker/1", "from": ["clients"]}`}, false},
	} {
		for _, fault := range c.faults {
			get[model.AppliedFault](r, "POST /faults", fault)
		}
		assert.Equal(t, c.want, refused(r.Brokers()[0]), c.faults)
		assert.False(t, refused(r.Brokers()[1]), c.faults)
		get[model.ClusterState](r, "POST /reset", "")
		assert.False(t, refused(r.Brokers()[0]), "after %v and a reset", c.faults)
	}
}

func TestTheOnlyBootstrapAddressWorksAgainWhenItsBrokerIsBack(t *testing.T) {
	t.Parallel()
	r := newServerRig(t, UserOptions{})
	bootstrap := get[map[string]string](r, "GET /ready", "")
	for fault, end := range map[string]string{`{"kill": "broker/1"}`: "POST /report", `{"stop": "broker/1"}`: "POST /heal"} {
		get[model.AppliedFault](r, "POST /faults", fault)
		r.until("the port refuses", func() bool { return refused(r.Brokers()[0]) })
		assert.Equal(t, bootstrap, get[map[string]string](r, "GET /ready", ""))
		client, err := kgo.NewClient(kgo.SeedBrokers(r.Brokers()[0]), kgo.DefaultProduceTopic("orders"))
		require.NoError(t, err)
		t.Cleanup(client.Close)
		require.ErrorContains(t, client.Ping(t.Context()), "refused")
		get[struct{}](r, end, "")
		r.until("the broker answers", func() bool { return client.Ping(t.Context()) == nil })
		r.write(client, "after")
	}
}

func TestAClientThatLosesItsConnectionIsRefusedAtOnce(t *testing.T) {
	t.Parallel()
	r := newServerRig(t, UserOptions{})
	conn := r.dial()
	r.until("it is connected", func() bool {
		return inside(r, func() bool { return len(r.host.sockets) == 1 && r.host.sockets[0].accepted })
	})
	get[model.AppliedFault](r, "POST /faults", `{"kill": "broker/1"}`)
	_, err := conn.Read(make([]byte, 1))
	require.Error(t, err)
	assert.True(t, refused(r.Brokers()[0]))
}

func TestAClosedPortStaysInUse(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems let a program bind such a port by its number")
	}
	ports, err := listen(netip.MustParseAddrPort("127.0.0.1:0"), 2)
	require.NoError(t, err)
	defer ports.close()
	ports.accept(func(conn net.Conn, _ model.BrokerID) { _ = conn.Close() })
	ports.update(func(id model.BrokerID) bool { return id == 1 })
	_, err = (&net.Dialer{LocalAddr: ports.all[0].address}).Dial("tcp", ports.addresses[0].String())
	assert.ErrorContains(t, err, "address already in use", "a client must not be able to connect to itself")
}

func TestAPortThatIsTakenMeanwhileStopsTheServer(t *testing.T) {
	t.Parallel()
	s, err := Start(t.Context(), parseScenario(t, "producers: {}"), 1, ServeOptions{UserOptions: UserOptions{Listen: ":0"}})
	require.NoError(t, err)
	_, err = s.Strike(t.Context(), []byte("{kill: broker/2}"))
	require.NoError(t, err)
	other, err := net.Listen("tcp", s.Brokers()[1])
	require.NoError(t, err)
	defer func() { _ = other.Close() }()
	_, err = s.Heal(t.Context())
	require.NoError(t, err)
	<-s.done
	var bad *model.InputError
	require.ErrorAs(t, s.Stop(), &bad)
	assert.Contains(t, bad.Message, "the port of broker 2 was closed while the broker was down, and cannot be opened again")
	assert.Contains(t, bad.Message, s.Brokers()[1])
}

func TestAnAppsPortRefusesWhileItsBrokerIsDown(t *testing.T) {
	t.Parallel()
	scenario := parseScenario(t, "producers: {app: {}}\nduration: 100ms\nfaults: [{at: 10ms, kill: broker/1, for: forever}]")
	var others bool
	_, err := Run(scenario, 1, App{Timeout: time.Minute, OnTick: func(time.Duration) {}, Producers: map[string]Program{
		"app": func(_ context.Context, p *Process) error {
			for !refused(p.Brokers()[0]) {
				time.Sleep(time.Millisecond)
			}
			others = !refused(p.Brokers()[1])
			return nil
		},
	}})
	require.NoError(t, err)
	assert.True(t, others, "broker 1 refused, and broker 2 accepted")
}

func parseScenario(t *testing.T, rest string) *model.Scenario {
	scenario, err := model.ParseScenario("s.yaml", []byte("version: 1\nhardware: instant\ngroups: {}\n"+rest))
	require.NoError(t, err)
	return scenario
}
