package reports

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
)

func TestRunText(t *testing.T) {
	kill := model.Fault{At: 10 * time.Second, Verb: model.Kill, Target: model.Target{Kind: model.TargetLeader, Name: "orders"}}
	run := &model.RunReport{
		Result: model.Result{
			Seed: 7, Digest: "00000000000000ff", Events: 14210, Verdict: model.Violated, Writes: model.ServicePauses, Reads: model.ServiceContinues,
			Counts:    model.Counts{Offered: 1500, Acked: 1498, Unknown: 2, Lost: 14},
			Metrics:   model.Metrics{AckP50: 6000, AckP99: 9e6, WithoutAcks: 9.1e6, Fsyncs: 1, DiskBytes: 2_500_000, Elections: 1},
			Anomalies: []model.Anomaly{{Kind: model.AnomalyLostWrite, Partition: "orders/0", Count: 14, Detail: "offsets 5 to 18"}},
		},
		Scenario:   "mine.yaml",
		Conditions: exampleConditions(),
		Faults: []model.AppliedFault{
			{Fault: kill, Struck: []model.Target{{Kind: model.TargetBroker, Index: 2}}, Ended: 30 * time.Second},
			{Fault: kill},
		},
		Reproduce: "kafkasim run mine.yaml --seed 7",
	}
	var out strings.Builder
	require.NoError(t, WriteRun(&out, run))
	_, body, _ := strings.Cut(out.String(), "can depend on the duration\n")
	assert.Equal(t, `          at 10s, kill leader(orders/0) (broker/2) until 30s
          at 10s, kill leader(orders/0), which found no target
Run:      mine.yaml, seed 7, 14,210 events, digest 00000000000000ff

Records:  1,500 offered, 1,498 acked, 2 unknown, 14 lost
Writes:   pause; the worst partition went 9.1 s without writes
Reads:    continue
Latency:  ack p50 6 ms, p99 9 s
I/O:      1 fsync, 2.5 MB to disk, 0 B over the network
Replicas: 1 election (0 unclean), 0 ISR shrinks, 0 ISR expansions, 0 truncations

Anomaly:  14 lost-write on orders/0: offsets 5 to 18
          This breaks Kafka's promise.

Verdict:  violated: a promise of Kafka's was broken
Reproduce: kafkasim run mine.yaml --seed 7
`, body)
}

func TestRunJSONHasZerosAndEmptyLists(t *testing.T) {
	var out strings.Builder
	require.NoError(t, WriteRunJSON(&out, &model.RunReport{}))
	assert.Contains(t, out.String(), `"lost": 0`)
	assert.Contains(t, out.String(), `"verdict": "inconclusive"`)
	assert.NotContains(t, out.String(), "null")
}

func TestFailureEndsWithItsCommand(t *testing.T) {
	var out strings.Builder
	require.NoError(t, WriteTests(&out, []model.TestReport{{
		Scenario: "mine.yaml", Variant: "cured", FailedRuns: 1,
		Row:      model.Row{Runs: 20, RunsWithLoss: 1, Counts: model.Counts{Lost: 3}, Writes: model.ServiceContinues, Reads: model.ServiceContinues},
		Failures: []model.TestFailure{{Seed: new(model.Seed(4)), Problems: []string{"lost is 3; want 0"}, Reproduce: "again"}},
	}, {
		Scenario: "mine.yaml", Row: model.Row{Runs: 1},
	}}))
	assert.Equal(t, `FAILED: 1 of 2 tests did not pass (mine.yaml/cured).

ok    mine.yaml: 1 run, 0 with loss; writes and reads not measured
FAIL  mine.yaml/cured: 20 runs, 1 with loss; 3 lost in total; writes and reads continue; 1 run did
      not pass
      seed 4: lost is 3; want 0
      reproduce: again
`, out.String())
}

func TestAnExplanationNamesWhatBreaksThePromise(t *testing.T) {
	run := &model.RunReport{Result: model.Result{Verdict: model.Violated, Anomalies: []model.Anomaly{
		{Kind: model.AnomalyEarlyAck, Partition: "orders/0", Count: 1, Detail: "too soon"},
		{Kind: model.AnomalyDuplicate, Partition: "orders/0", Count: 2, Detail: "sent again", PermittedBy: "a retry"},
	}}}
	var text strings.Builder
	require.NoError(t, WriteExplanation(&text, run))
	assert.Contains(t, text.String(), "Broken:   1 early-ack on orders/0: too soon")
	assert.NotContains(t, text.String(), "sent again")
}
