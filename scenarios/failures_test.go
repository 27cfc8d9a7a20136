package scenarios_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/reports"
	"github.com/kafkasim/kafkasim/scenarios"
)

// told runs a scenario, and returns its report and its explanation, each on one line.
func told(t *testing.T, text string) (run *model.RunReport, report, explanation string) {
	t.Helper()
	run, err := scenarios.Explain(t.Context(), load(t, "version: 1\n"+text, scenarios.LoadOptions{}), 1, scenarios.ExplainOptions{SkipTrials: true})
	require.NoError(t, err)
	var a, b strings.Builder
	require.NoError(t, reports.WriteRun(&a, run))
	require.NoError(t, reports.WriteExplanation(&b, run))
	return run, strings.Join(strings.Fields(a.String()), " "), strings.Join(strings.Fields(b.String()), " ")
}

func TestReportSaysWhySendsFailed(t *testing.T) {
	const outage = "\nfaults: [{at: 2s, kill: brokers, for: 6s}]"
	for cause, c := range map[model.Cause]struct{ text, step string }{
		model.CauseTooLarge:   {"producers: {p: {size: 3000, config: {max.request.size: 2000}}, q: {}}", "over the limit of 2000"},
		model.CauseBufferFull: {"producers: {p: {size: 1000, config: {buffer.memory: 20000, max.block.ms: 500, metadata.recovery.strategy: none}}}" + outage, "still full after max.block.ms, 500ms"},
		model.CauseNoMetadata: {
			"producers: {p: {config: {max.block.ms: 500}}}\nfaults: [{at: 2s, kill: brokers, for: 6s}, {at: 2s, kill: producer/p, for: 10ms}]",
			"No broker has told the producer of the topic",
		},
		model.CauseNoTransaction:   {"producers: {p: {config: {transactional.id: p, max.block.ms: 500, metadata.recovery.strategy: none}}}" + outage, "waits for its transaction coordinator"},
		model.CauseDeliveryTimeout: {"producers: {p: {config: {delivery.timeout.ms: 2000, request.timeout.ms: 1000}}}" + outage, "gives its batch up after 2s"},
		model.CauseOutOfRetries:    {"kafka: 0.8.2\nproducers: {p: {client: scala, config: {request.required.acks: 1}}}" + outage, "used up its 3 retries"},
		model.CauseProducerDown:    {"producers: {p: {}}\nfaults: [{at: 2s, kill: producer/p, for: 3s}]", "Fault: kill producer/p"},
		model.CauseTransactionAborted: {
			"producers: {p: {transactions: {aborts: 50%}, config: {transactional.id: p}}}", "The application aborts",
		},
		model.CauseTransactionFailed: {
			"producers: {p: {transactions: {length: 4s}, config: {transactional.id: p}}}\nfaults: [{at: 3s, kill: producer/p, for: 10ms}]", "Fault: kill producer/p",
		},
		"MESSAGE_TOO_LARGE": {"topics: {t: {config: {max.message.bytes: 2000}}}\nproducers: {p: {size: 3000}, q: {}}", "The answer is MESSAGE_TOO_LARGE"},
	} {
		t.Run(string(cause), func(t *testing.T) {
			run, report, explanation := told(t, "duration: 10s\n"+c.text)
			require.NotEmpty(t, run.Failures)
			assert.Equal(t, "p", run.Failures[0].Producer)
			assert.Equal(t, cause, run.Failures[0].Cause)
			sums := map[model.Outcome]int64{}
			for _, f := range run.Failures {
				sums[f.Outcome] += f.Count
				assert.NotEqual(t, model.CauseOther, f.Cause)
			}
			assert.Equal(t, run.Counts.Failed, sums[model.Failed])
			assert.Equal(t, run.Counts.Unknown, sums[model.Unknown])
			assert.Contains(t, report, "from the producer p failed: "+string(cause)+" ("+cause.Description()+")")
			assert.Contains(t, explanation, c.step)
		})
	}
}

func TestRefusalsCountAsTimeWithoutWrites(t *testing.T) {
	const brief = "duration: 20s\ngroups: {}\n"
	for name, c := range map[string]struct {
		text     string
		from, to time.Duration
	}{
		"by the broker": {`cluster: {config: {min.insync.replicas: 3}}
producers: {p: {config: {retries: 0, enable.idempotence: false}}}
faults: [{at: 5s, stop: follower(orders/0), for: 10s}]`, 9 * time.Second, 14 * time.Second},
		"by the client":               {"producers: {p: {size: 3000, config: {max.request.size: 2000}}}", 19 * time.Second, 20 * time.Second},
		"but not while others write":  {"producers: {p: {size: 3000, config: {max.request.size: 2000}}, q: {}}", 0, 0},
		"nor while no producer is up": {"producers: {p: {}}\nfaults: [{at: 5s, kill: producer/p, for: 10s}]", 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			run, report, _ := told(t, brief+c.text)
			assert.Zero(t, run.Metrics.WithoutWrites, "no record waited")
			assert.GreaterOrEqual(t, run.Metrics.WithoutAcks.Duration(), c.from)
			assert.LessOrEqual(t, run.Metrics.WithoutAcks.Duration(), c.to)
			assert.Regexp(t, `Writes: (continue|pause|stop)`, report)
			assert.Equal(t, c.to > 0, strings.Contains(report, " s without writes"))
		})
	}
}

func TestExplainTellsOfExpiredRecords(t *testing.T) {
	run, _, explanation := told(t, `duration: 30s
cluster: {config: {log.retention.check.interval.ms: 1000}}
topics: {t: {config: {segment.ms: 1000, retention.ms: 3000}}}
groups: {g: {config: {session.timeout.ms: 6000, auto.offset.reset: earliest}}}
faults: [{at: 5s, kill: consumer/g/1, for: 20s}]`)
	require.Len(t, run.Stories, 1)
	story := run.Stories[0]
	assert.Equal(t, model.FateExpired, story.Fate)
	assert.Equal(t, run.Counts.Expired, story.Count)
	assert.EqualValues(t, story.Count, story.LastOffset-story.FirstOffset+1)
	for _, step := range []string{"expired for the group g", "keeps records for 3s", "Fault: kill consumer/g/1", "Retention has moved the log start"} {
		assert.Contains(t, explanation, step)
	}
}

func TestExplainTellsOfAGroupThatNeverRecovers(t *testing.T) {
	_, _, explanation := told(t, `duration: 5s
producers: {p: {}}
groups: {g: {processing: 1s, commit: after-processing, config: {max.poll.records: 10, max.poll.interval.ms: 3000, auto.offset.reset: earliest}}}`)
	for _, step := range []string{"the furthest that the group ever gets", "max.poll.interval.ms is 3s", "of records that it had already", "getting no further"} {
		assert.Contains(t, explanation, step)
	}

	run, _, explanation := told(t, `duration: 15s
kafka: "3.8"
cluster: {brokers: 2, config: {auto.leader.rebalance.enable: false}}
topics: {t: {replicas: 1}}
producers: {p: {records: 5}}
groups: {g: {}}
faults: [{at: 3s, wipe: leader(t/0)}]`)
	require.Len(t, run.Stories, 2)
	assert.Equal(t, model.FateOutage, run.Stories[0].Fate)
	assert.Equal(t, model.FateDoesNotRecover, run.Stories[1].Fate)
	assert.Contains(t, explanation, "t/0 has not recovered: it has no leader")
}
