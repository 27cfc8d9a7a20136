package scenarios_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/checkers"
	"github.com/kafkasim/kafkasim/model"
)

const (
	oneASecond = "duration: 30s\nproducers: {checkout: {rate: 1, arrivals: even, records: 10}}\n"
	// threeFail covers the records at 3 s, 4 s and 5 s.
	threeFail = "faults: [{at: 2.5s, fail-processing: consumer/billing/1, for: 3s}]\n"
)

func TestOnError(t *testing.T) {
	type fates struct{ skipped, deadLettered, reprocessed int64 }
	for group, want := range map[string]fates{
		"on-error: retry":                                          {},
		"on-error: skip":                                           {skipped: 3},
		"on-error: dead-letter":                                    {deadLettered: 3},
		"on-error: crash, commit: after-processing":                {},
		"on-error: crash, client: kafka-go":                        {skipped: 1},
		"on-error: skip, style: spout, commit: after-processing":   {skipped: 3},
		"on-error: skip, commit: with-result":                      {skipped: 3},
		"style: spring-listener, on-error: retry":                  {},
		"style: spring-listener, config: {fetch.max.wait.ms: 10}":  {skipped: 3},
		"style: spring-listener, config: {fetch.max.wait.ms: 500}": {}, // ten tries take longer than the fault
	} {
		report, _ := graded(t, oneASecond+threeFail+"groups: {billing: {"+group+"}}")
		require.True(t, report.Verdict.Sound(), group)
		require.Equal(t, want, fates{report.Counts.Skipped, report.Counts.DeadLettered, report.Counts.Reprocessed}, group)
	}
}

func TestApplicationsNeedTheirWitnesses(t *testing.T) {
	forget := func(run checkers.Run) { run.History.FailedProcessings = nil }
	for _, c := range []struct {
		text, rule string
		kind       model.AnomalyKind
		remove     func(checkers.Run)
	}{
		{oneASecond + threeFail + "groups: {billing: {on-error: skip}}", "error-skipped", model.AnomalySkipped, forget},
		{oneASecond + threeFail + "groups: {billing: {style: spring-listener, config: {fetch.max.wait.ms: 10}}}", "error-skipped", model.AnomalySkipped,
			func(run checkers.Run) { run.History.FailedProcessings[0].Tries-- }},
		{oneASecond + threeFail + "groups: {billing: {on-error: crash, config: {auto.offset.reset: earliest, auto.commit.interval.ms: 60000}}}",
			"error-crashed", model.AnomalyReprocessed, forget},
		{"duration: 30s\nproducers: {checkout: {client: kafkajs}}\nfaults: [{at: 5s, kill: leader(orders/0), for: 20s}]", "send-backed-off", model.AnomalyReordered,
			func(run checkers.Run) { run.Setup.Producers[0].Config.RetryBackoff *= 1000 }},
	} {
		report, run := graded(t, c.text)
		require.Equal(t, model.Permitted, report.Verdict, c.text)
		require.Equal(t, c.rule, anomaliesOf(t, report.Anomalies, c.kind)[0].Excuses[0].Rule)
		c.remove(run)
		require.Equal(t, model.Violated, checkers.Check(run, checkers.Options{}).Verdict, c.text)
	}
}

func TestSpringCommitsItsFirstPosition(t *testing.T) {
	for style, skipped := range map[string]int64{"style: poll-loop, commit: after-processing": 10, "style: spring-listener": 0} {
		report, _ := graded(t, "duration: 30s\nproducers: {checkout: {start: 2s, records: 10}}\n"+
			"groups: {billing: {"+style+"}}\nfaults: [{at: 1s, kill: consumer/billing/1, for: 5s}]")
		require.Equal(t, skipped, report.Counts.Skipped, style)
	}
}

func TestOnExit(t *testing.T) {
	for producer, unflushed := range map[string]int64{
		"client: librdkafka, on-exit: flush":     0,
		"client: librdkafka, on-exit: close":     1,
		"client: franz-go, on-exit: close":       1,
		"client: java, on-exit: close":           0,
		"client: java, on-exit: nothing":         1,
		"client: kafka-python, on-exit: nothing": 0,
	} {
		report, _ := graded(t, "duration: 15s\nproducers: {checkout: {rate: 1, arrivals: even, records: 10, "+producer+"}}")
		require.Equal(t, model.Counts{Offered: 10, Acked: 10 - unflushed, Failed: unflushed, Unflushed: unflushed}, report.Counts, producer)
		require.Equal(t, model.ServiceContinues, report.Writes, producer)
	}
}

func TestFullQueue(t *testing.T) {
	const outage = "duration: 20s\nfaults: [{at: 2.5s, pause: brokers, for: 5s}]\nproducers: {checkout: {rate: 1, arrivals: even, records: 10, "
	for producer, failed := range map[string]int64{
		"client: librdkafka, config: {queue.buffering.max.messages: 2}": 3,
		"client: franz-go, config: {MaxBufferedRecords: 2}":             0,
	} {
		report, _ := graded(t, outage+producer+"}}")
		require.Equal(t, failed, report.Counts.Failed, producer)
	}
}

func TestSlowRecordByLibrary(t *testing.T) {
	const slow = "duration: 30s\nproducers: {checkout: {records: 1}}\ngroups: {billing: {processing: 8s, "
	for group, evicted := range map[string]bool{
		"config: {max.poll.interval.ms: 6000, auto.offset.reset: earliest}":    true,
		"client: sarama, config: {Consumer.Group.Rebalance.Timeout: 6s}":       false,
		"client: kafkajs, config: {sessionTimeout: 6000, fromBeginning: true}": true,
		"client: kafkajs, config: {sessionTimeout: 12000}":                     false,
	} {
		report, _ := graded(t, slow+group+"}}")
		require.True(t, report.Verdict.Sound(), group)
		require.Equal(t, evicted, report.Counts.Reprocessed > 0, group)
	}
}

// The log goes back to offset 5 while the member is at 10, and then gets 10 more records.
func TestKafkaGoWaitsPastTheLogEnd(t *testing.T) {
	report, _ := graded(t, `
duration: 60s
cluster: {brokers: 2, config: {unclean.leader.election.enable: true, replica.lag.time.max.ms: 2000, offsets.topic.replication.factor: 2}}
topics: {orders: {replicas: 2}}
producers:
  first: {rate: 1, arrivals: even, records: 10}
  later: {rate: 1, arrivals: even, records: 10, start: 45s}
groups: {billing: {client: kafka-go, style: simple, config: {StartOffset: LastOffset}}}
faults:
  - {at: 4.5s, stop: broker/2, for: 8s}
  - {at: 11s, stop: broker/1, for: 40s}
  - {at: 25s, elect-unclean: orders/0}
`)
	require.Equal(t, model.Permitted, report.Verdict)
	require.Equal(t, model.CauseCounts{model.CauseOffsetReused: 5}, report.Causes.Skipped)
}

func TestKafkaGoWritesToAClosedSocket(t *testing.T) {
	const kill = "duration: 30s\nfaults: [{at: 2.5s, kill: leader(orders/0), for: 20s}]\nproducers: {checkout: {rate: 1, arrivals: even, records: 5, "
	for producer, lost := range map[string]int64{"client: kafka-go, config: {BatchTimeout: 1ms}": 1, "config: {acks: 0}": 0} {
		report, _ := graded(t, kill+producer+"}}")
		require.True(t, report.Verdict.Sound(), producer)
		require.Equal(t, lost, report.Counts.Lost, producer)
	}
}

// The dead broker is a follower of the group's offsets, so commits time out while the coordinator lives.
func TestACommitThatTimesOutEndsNoSession(t *testing.T) {
	report, run := graded(t, "duration: 30s\ngroups: {billing: {client: sarama}}\nfaults: [{at: 5s, kill: broker/2, for: 20s}]")
	require.True(t, slices.ContainsFunc(run.History.ConsumerOps, func(op model.ConsumerOp) bool { return op.Kind == model.OpCommit && op.Outcome == model.Unknown }))
	require.Zero(t, report.Counts.Reprocessed)
}

func TestCoordinatorLossByLibrary(t *testing.T) {
	for group, repeats := range map[string]bool{
		"client: sarama, config: {Consumer.Offsets.Initial: OffsetOldest, Consumer.Offsets.AutoCommit.Interval: 1m}": true,
		"client: franz-go, config: {AutoCommitInterval: 1m}":                                                         false,
	} {
		report, _ := graded(t, oneASecond+"faults: [{at: 2.5s, kill: coordinator(billing), for: 20s}]\ngroups: {billing: {"+group+"}}")
		require.True(t, report.Verdict.Sound(), group)
		require.Equal(t, repeats, report.Counts.Reprocessed > 0, group)
	}
}

func TestASpringListenerThatOnlyRetriesIsNotReading(t *testing.T) {
	for _, style := range []string{"poll-loop", "spring-listener"} {
		report, _ := graded(t, "duration: 40s\ngroups: {billing: {on-error: retry, style: "+style+"}}\nfaults: [{at: 5s, fail-processing: consumer/billing/1, for: 20s}]")
		require.Equal(t, model.ServiceStops, report.Reads, style)
	}
}
