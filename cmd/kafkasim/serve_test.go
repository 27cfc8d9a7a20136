//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
)

// served is a running kafkasim serve, whose one broker loses power soon after its first write.
type served struct {
	*testing.T
	cmd       *exec.Cmd
	story     *bufio.Reader
	bootstrap string
}

func startServe(t *testing.T, jsonTo io.Writer) *served {
	file := filepath.Join(t.TempDir(), "outage.yaml")
	require.NoError(t, os.WriteFile(file, []byte(`version: 1
cluster: {brokers: 1}
topics: {orders: {replicas: 1}}
duration: 10m
faults: [{when: unsynced-append(orders/0), after: 200ms, power-loss: brokers}]
`), 0o600))
	s := &served{T: t, cmd: exec.CommandContext(t.Context(), "kafkasim", "serve", file, "--listen", ":0")}
	pipe := s.cmd.StdoutPipe
	if jsonTo != nil {
		s.cmd.Args, s.cmd.Stdout, pipe = append(s.cmd.Args, "--json"), jsonTo, s.cmd.StderrPipe
	}
	story, err := pipe()
	require.NoError(t, err)
	require.NoError(t, s.cmd.Start())
	s.story = bufio.NewReader(story)
	s.bootstrap = s.await("Bootstrap: ")
	require.True(t, strings.HasPrefix(s.bootstrap, "127.0.0.1:"), s.bootstrap)
	return s
}

// await returns what follows a text in the next line that has it.
func (s *served) await(text string) string {
	for {
		line, err := s.story.ReadString('\n')
		require.NoError(s, err, "waiting for %q", text)
		if _, rest, found := strings.Cut(line, text); found {
			return strings.TrimSpace(rest)
		}
	}
}

func (s *served) loseARecord() {
	client, err := kgo.NewClient(kgo.SeedBrokers(s.bootstrap), kgo.DefaultProduceTopic("orders"))
	require.NoError(s, err)
	defer client.Close()
	require.NoError(s, client.ProduceSync(s.Context(), kgo.KeyStringRecord("k", "red \x1b[31m")).FirstErr())
	s.await("fault: power-loss brokers")
}

func TestServeReportsWhatItLost(t *testing.T) {
	s := startServe(t, nil)
	for frame, notice := range map[string]string{"GET / HTTP/1.1\r\n": "bad size of a request", "\x00\x00\x00\x01x": "no whole header"} {
		conn, err := net.Dial("tcp", s.bootstrap)
		require.NoError(t, err)
		_, err = io.WriteString(conn, frame)
		require.NoError(t, err)
		answer, _ := io.ReadAll(conn)
		assert.Empty(t, answer)
		s.await(notice)
		require.NoError(t, conn.Close())
	}
	s.loseARecord()
	require.NoError(t, s.cmd.Process.Signal(os.Interrupt))
	assert.Contains(t, s.await("1 of 1 acknowledged record was lost."), "Kafka permits that")
	assert.Regexp(t, `^orders/0 offset 0, acked at .*: key "k", value "red \\x1b\[31m"$`, s.await("Lost:"))
	assert.Contains(t, s.await("Counted:"), "on the wire")
	assert.Contains(t, s.await("Verdict:"), "permitted")
	assert.Equal(t, "1 offered, 1 acked, 1 lost", s.await("Records:"))
	assert.Regexp(t, `^(continue|pause|stop)`, s.await("Writes:"))
	assert.Regexp(t, `^stop; the worst partition went .* without reads`, s.await("Reads:"))
	assert.NotContains(t, s.await("Latency:"), "end to end")
	assert.NotContains(t, s.await("Run:"), "600 s", "it ended before its duration")
	require.NoError(t, s.cmd.Wait())
}

func TestServeWritesJSONAndEndsOnSIGTERM(t *testing.T) {
	var out strings.Builder
	s := startServe(t, &out)
	s.loseARecord()

	second, err := exec.CommandContext(t.Context(), "kafkasim", "serve", "default", "--listen", s.bootstrap).CombinedOutput()
	require.EqualError(t, err, "exit status 2")
	assert.Contains(t, string(second), "choose other ports with --listen")

	require.NoError(t, s.cmd.Process.Signal(syscall.SIGTERM))
	require.NoError(t, s.cmd.Wait())
	var run struct {
		Lost []struct{ Partition string } `json:"lost_records"`
	}
	require.NoError(t, json.Unmarshal([]byte(out.String()), &run))
	require.Len(t, run.Lost, 1)
	assert.Equal(t, "orders/0", run.Lost[0].Partition)
}
