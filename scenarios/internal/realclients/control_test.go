package realclients

import (
	"encoding/json"
	"io"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kafkasim/kafkasim/model"
)

// serverRig is a server with a control port. Broker 1 leads orders/0, and the scenario's duration is over at once.
type serverRig struct {
	*testing.T
	*Server
	mu   sync.Mutex
	told []string
}

func newServerRig(t *testing.T, opts UserOptions) *serverRig {
	scenario, err := model.ParseScenario("s.yaml", []byte(`version: 1
hardware: instant
duration: 1ms
cluster: {config: {broker.session.timeout.ms: 300, broker.heartbeat.interval.ms: 100}}
topics: {orders: {assignment: [[1, 2, 3]]}, single: {assignment: [[3]]}}
producers: {}
groups: {}`))
	require.NoError(t, err)
	r := &serverRig{T: t}
	opts.Listen, opts.Control, opts.Narrate = ":0", ":0", func(_ time.Duration, text string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.told = append(r.told, text)
	}
	r.Server, err = Start(t.Context(), scenario, 1, ServeOptions{UserOptions: opts})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, r.Stop()) })
	return r
}

func (r *serverRig) story() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Join(r.told, "\n")
}

func (r *serverRig) until(what string, holds func() bool) {
	r.Helper()
	require.Eventually(r, holds, time.Minute, 10*time.Millisecond, what)
}

// inside looks at the server from the goroutine that owns it.
func inside[R any](r *serverRig, look func() R) R {
	found, err := ask(r.Context(), r.Server, func() (R, error) { return look(), nil })
	assert.NoError(r, err)
	return found
}

// call sends a request as curl does. The headers are names and values in turn.
func (r *serverRig) call(route, body string, headers ...string) (status int, answer string) {
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(r.Context(), method, r.control.url+path, strings.NewReader(body))
	require.NoError(r, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	require.NoError(r, err)
	data, err := io.ReadAll(response.Body)
	require.NoError(r, err)
	require.NoError(r, response.Body.Close())
	require.True(r, json.Valid(data), "%s", data)
	return response.StatusCode, string(data)
}

func get[V any](r *serverRig, route, body string) (value V) {
	status, answer := r.call(route, body)
	require.Equal(r, http.StatusOK, status, answer)
	require.NoError(r, json.Unmarshal([]byte(answer), &value))
	return value
}

func (r *serverRig) cluster() model.ClusterState {
	return get[model.ClusterState](r, "GET /cluster", "")
}

func (r *serverRig) client(opts ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(opts, kgo.SeedBrokers(r.Brokers()...), kgo.DefaultProduceTopic("orders"),
		kgo.MetadataMinAge(10*time.Millisecond), kgo.ProducerLinger(0), kgo.ProducerBatchCompression(kgo.NoCompression()))...)
	require.NoError(r, err)
	r.Cleanup(client.Close)
	return client
}

func (r *serverRig) write(client *kgo.Client, value string) {
	require.NoError(r, client.ProduceSync(r.Context(), kgo.StringRecord(value)).FirstErr())
}

func TestALeaderIsKilledThroughTheControlPort(t *testing.T) {
	t.Parallel()
	r := newServerRig(t, UserOptions{})
	require.True(t, strings.HasPrefix(r.control.url, "http://127.0.0.1:"))
	require.Equal(t, strings.Join(r.Brokers(), ","), get[map[string]string](r, "GET /ready", "")["bootstrap"])
	client := r.client()
	r.write(client, "before")
	struck := get[model.AppliedFault](r, "POST /faults", `{"kill": "leader(orders/0)"}`)
	require.Equal(t, []model.Target{{Kind: model.TargetBroker, Index: 1}}, struck.Struck)
	r.write(client, "after")

	state := r.cluster()
	assert.Equal(t, model.PartitionState{Topic: "orders", Leader: 2, LeaderEpoch: 1, Replicas: []model.BrokerID{1, 2, 3}, ISR: []model.BrokerID{2, 3}}, state.Partitions[0])
	assert.Equal(t, model.NodeState{Name: "broker/1", ID: 1, Address: r.Brokers()[0]}, state.Nodes[0])
	assert.Equal(t, "controller", state.Controller)
	assert.Equal(t, []model.AppliedFault{struck}, state.Faults)

	report := get[model.RunReport](r, "POST /report", "")
	assert.Equal(t, model.Held, report.Verdict, report.Reason)
	assert.Equal(t, model.Counts{Offered: 2, Acked: 2}, report.Counts)
	assert.Equal(t, 1, report.Conditions.ScriptedFaults)
	assert.Empty(t, r.cluster().Faults)
	assert.Len(t, r.cluster().Partitions[0].ISR, 3)
	r.write(client, "still served")
	assert.Contains(t, r.story(), "fault ends: kill leader(orders/0) [broker/1]")

	get[model.AppliedFault](r, "POST /faults", `{"wipe": "brokers"}`)
	report = get[model.RunReport](r, "POST /report", "")
	assert.Equal(t, model.Permitted, report.Verdict, report.Reason)
	assert.Len(t, report.Lost, 3)
}

func TestTheNarrationOutlivesADeletedTopic(t *testing.T) {
	t.Parallel()
	r := newServerRig(t, UserOptions{})
	r.write(r.client(), "doomed")
	get[model.AppliedFault](r, "POST /faults", `{"delete-topic": "orders"}`)
	get[model.RunReport](r, "POST /report", "")
	get[model.AppliedFault](r, "POST /faults", `{"kill": "leader(single/0)"}`)
	r.until("it tells of the election", func() bool { return strings.Contains(r.story(), "single/0: no leader") })
}

func TestTheNarrationCountsThePartitionsOfKafkasOwnTopics(t *testing.T) {
	t.Parallel()
	r := newServerRig(t, UserOptions{})
	get[model.AppliedFault](r, "POST /faults", `{"power-loss": "brokers"}`)
	r.until("no broker leads", func() bool { return strings.Contains(r.story(), "orders/0: no leader") })
	get[model.RunReport](r, "POST /report", "")
	r.cluster() // the server tells of one command before it takes the next
	assert.Regexp(t, `\d+ partitions of __consumer_offsets: broker \d leads`, r.story())
	assert.Less(t, strings.Count(r.story(), "__"), 40, r.story())
}

func TestAReportLeavesATransactionOpen(t *testing.T) {
	t.Parallel()
	r := newServerRig(t, UserOptions{})
	r.write(r.client(), "plain")
	client := r.client(kgo.TransactionalID("t"))
	require.NoError(t, client.BeginTransaction())
	r.write(client, "in a transaction")
	assert.EqualValues(t, 1, get[model.RunReport](r, "POST /report", "").Counts.Acked)
	require.NoError(t, client.EndTransaction(t.Context(), kgo.TryCommit))
	report := get[model.RunReport](r, "POST /report", "")
	assert.Equal(t, model.Held, report.Verdict, report.Reason)
	assert.Equal(t, model.Counts{Offered: 2, Acked: 2}, report.Counts)
}

func TestAFaultThatStrikesNothingIsNoSuccess(t *testing.T) {
	t.Parallel()
	r := newServerRig(t, UserOptions{})
	get[model.AppliedFault](r, "POST /faults", `{"kill": "broker/3", "for": "forever"}`)
	r.until("single/0 has no leader", func() bool { return r.cluster().Partitions[1].Leader == model.NoBroker })
	for _, c := range []struct {
		fault  string
		status int
		want   string
	}{
		{`{"kill": "leader(single/0)"}`, http.StatusConflict, "found nothing to strike"},
		{`{"add-partitions": "orders", "partitions": 1}`, http.StatusConflict, "INVALID_PARTITIONS"},
		{`{"kill": "leader(gone/0)"}`, http.StatusBadRequest, "no topic"},
		{`{"reset-offsets": "g", "position": "latest"}`, http.StatusBadRequest, "error"},
		{`{"kill"`, http.StatusBadRequest, "error"},
		{`{"kill": "it", "when": "commit(single/0)"}`, http.StatusAccepted, `"struck":[]`},
		{`{"reconfigure": "orders", "config": {"min.insync.replicas": 2}}`, http.StatusOK, `"struck":["orders"]`},
	} {
		status, answer := r.call("POST /faults", c.fault)
		assert.Equal(t, c.status, status, answer)
		assert.Contains(t, answer, c.want)
	}
	assert.Len(t, r.cluster().Waiting, 1)
	healed := get[model.ClusterState](r, "POST /heal", "")
	assert.Empty(t, healed.Faults)
	assert.Empty(t, healed.Waiting)
	r.until("broker 3 is back", func() bool { return r.cluster().Partitions[1].Leader == 3 })
}

func TestTheControlPortRefusesWebPagesAndLargeBodies(t *testing.T) {
	t.Parallel()
	r := newServerRig(t, UserOptions{Advertise: "kafka.test:9092"})
	const kill = `{"kill": "brokers"}`
	for _, c := range []struct {
		status      int
		route, body string
		headers     []string
	}{
		{http.StatusForbidden, "POST /faults", kill, []string{"Origin", "https://page.test"}},
		{http.StatusForbidden, "POST /faults", kill, []string{"Origin", "null"}},
		{http.StatusForbidden, "POST /faults", kill, []string{"Sec-Fetch-Site", "same-site"}},
		{http.StatusForbidden, "GET /cluster", "", []string{"Host", "page.test:19090"}},
		{http.StatusOK, "GET /cluster", "", []string{"Host", "localhost:19090", "Sec-Fetch-Site", "none"}},
		{http.StatusOK, "GET /cluster", "", []string{"Host", "kafka.test"}},
		{http.StatusOK, "GET /cluster", "", []string{"Host", "[::1]:19090"}},
		{http.StatusRequestEntityTooLarge, "POST /faults", kill + strings.Repeat(" ", maxBody), nil},
		{http.StatusMethodNotAllowed, "GET /reset", "", nil},
		{http.StatusNotFound, "GET /", "", nil},
	} {
		status, answer := r.call(c.route, c.body, c.headers...)
		assert.Equal(t, c.status, status, "%s %v: %s", c.route, c.headers, answer)
	}
	assert.Empty(t, r.cluster().Faults)
	assert.Equal(t, "kafka.test:9092,kafka.test:9093,kafka.test:9094", get[map[string]string](r, "GET /ready", "")["bootstrap"])
}

func TestResetServesAnEmptyClusterAndFreesTheOldOne(t *testing.T) {
	t.Parallel()
	var discarded model.Counts
	r := newServerRig(t, UserOptions{BeforeReset: func(run *model.RunReport) { discarded = run.Counts }})
	r.write(r.client(), "old")
	get[model.AppliedFault](r, "POST /faults", `{"wipe": "brokers"}`)
	old := inside(r, func() weak.Pointer[model.History] { return weak.Make(r.served.cluster.History()) })

	assert.Empty(t, get[model.ClusterState](r, "POST /reset", "").Faults)
	assert.EqualValues(t, 1, inside(r, func() int64 { return discarded.Lost + discarded.Unavailable }))
	record, err := r.client().ProduceSync(t.Context(), kgo.StringRecord("new")).First()
	require.NoError(t, err)
	assert.Zero(t, record.Offset)
	r.until("the old cluster is freed", func() bool { runtime.GC(); return old.Value() == nil })
	assert.Equal(t, model.Counts{Offered: 1, Acked: 1}, get[model.RunReport](r, "POST /report", "").Counts)
}

func TestAReportEndsBesideASteadyWriter(t *testing.T) {
	t.Parallel()
	r := newServerRig(t, UserOptions{})
	client, stop := r.client(), make(chan struct{})
	r.write(client, "first")
	var writer sync.WaitGroup
	writer.Go(func() {
		for {
			select {
			case <-stop:
				return
			default:
				assert.NoError(t, client.ProduceSync(t.Context(), kgo.StringRecord("more")).FirstErr())
			}
		}
	})
	report := get[model.RunReport](r, "POST /report", "")
	close(stop)
	writer.Wait()
	assert.Equal(t, model.Held, report.Verdict, report.Reason)
}
