package scenarios_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/checkers"
	"github.com/kafkasim/kafkasim/model"
)

// behind has a consumer that always has records in hand, and a topic that the loss of one broker does not hold up.
func behind(group, faults string) string {
	return `duration: 20s
topics: {orders: {assignment: [[4]]}}
cluster: {brokers: 4, config: {min.insync.replicas: 1}}
producers: {checkout: {rate: 50, arrivals: even}}
groups: {billing: {processing: 40ms, ` + group + `}}
faults: [` + faults + "]\n"
}

const coordinatorKilled = "{at: 10s, kill: coordinator(billing), for: 60s}"

func rulesOf(t *testing.T, report *model.RunReport, kind model.AnomalyKind) (rules []string) {
	t.Helper()
	for _, a := range anomaliesOf(t, report.Anomalies, kind) {
		for _, e := range a.Excuses {
			rules = append(rules, e.Rule)
		}
	}
	return rules
}

func storyText(report *model.RunReport) string {
	var text strings.Builder
	for _, story := range report.Stories {
		for _, step := range story.Steps {
			text.WriteString(step.Text + "\n")
		}
	}
	return text.String()
}

// lateCommit returns the first commit since the member's second join.
func lateCommit(t *testing.T, run checkers.Run) *model.ConsumerOp {
	t.Helper()
	joined := slices.IndexFunc(run.Facts.MemberEvents, func(e model.MemberEvent) bool { return e.Kind == model.MemberJoined && e.At > 0 })
	require.GreaterOrEqual(t, joined, 0)
	ops := run.History.ConsumerOps[run.Facts.MemberEvents[joined].Ops:]
	return &ops[slices.IndexFunc(ops, func(op model.ConsumerOp) bool { return op.Kind == model.OpCommit })]
}

func TestKafkaGoRepeatsTheRecordWhoseCommitWaited(t *testing.T) {
	report, run := graded(t, behind("client: kafka-go", coordinatorKilled))
	require.Equal(t, model.Permitted, report.Verdict)
	assert.Equal(t, []string{"commit-waited"}, rulesOf(t, report, model.AnomalyReprocessed))
	assert.Equal(t, int64(1), report.Counts.Reprocessed)
	assert.Zero(t, report.Counts.Skipped, "the next generation fetches the records whose commits failed")
	assert.Contains(t, storyText(report), "kept that commit for the next generation")

	// The commit passes records that the member has not received in this generation. Only its last record's offset may.
	lateCommit(t, run).Offset++
	forged := checkers.Check(run, checkers.Options{})
	assert.Equal(t, model.Violated, forged.Verdict)
	anomaliesOf(t, forged.Anomalies, model.AnomalyCommitAhead)

	lateCommit(t, run).Offset--
	run.Setup.Groups[0].Client = model.ClientSarama
	anomaliesOf(t, checkers.Check(run, checkers.Options{}).Anomalies, model.AnomalyCommitAhead)
}

func TestKafkaGoRepeatsNoMoreThanItsRuleCovers(t *testing.T) {
	report, _ := graded(t, behind("client: kafka-go, commit: after-processing", coordinatorKilled))
	require.Equal(t, model.Permitted, report.Verdict)
	counts := map[string]int64{}
	for _, e := range anomaliesOf(t, report.Anomalies, model.AnomalyReprocessed)[0].Excuses {
		counts[e.Rule] += e.Count
	}
	assert.Equal(t, map[string]int64{"commit-waited": 1, "member-evicted": report.Counts.Reprocessed - 1}, counts)
}

func TestKafkaGoDiesWithTheRecordWhoseCommitWaited(t *testing.T) {
	_, run := graded(t, behind("client: kafka-go", coordinatorKilled))
	kill := fmt.Sprintf(", {at: %v, kill: consumer/billing/1, for: 1s}", lateCommit(t, run).Returned+time.Millisecond)
	report, _ := graded(t, strings.Replace(behind("client: kafka-go", coordinatorKilled+kill), "duration: 20s", "duration: 60s", 1))
	require.Equal(t, model.Permitted, report.Verdict)
	require.Greater(t, report.Counts.Skipped, int64(1))
	assert.Equal(t, model.CauseCounts{model.CauseCommittedEarly: 1, model.CauseCommitFailed: report.Counts.Skipped - 1}, report.Causes.Of(model.FateSkipped))
}

// The coordinator lives, and confirms no commit while it is cut off from its followers. Java's commitSync outlasts that.
func TestKafkaGoDropsARecordAfterThreeTries(t *testing.T) {
	for client, skips := range map[string]bool{"client: kafka-go": true, "client: java, commit: before-processing": false} {
		report, _ := graded(t, `duration: 60s
cluster: {config: {min.insync.replicas: 2}}
producers: {checkout: {rate: 50, arrivals: even, records: 400}}
groups: {billing: {processing: 40ms, `+client+`}}
faults: [{at: 10s, isolate: coordinator(billing), from: [brokers], for: 30s}]
`)
		require.True(t, report.Verdict.Sound(), client)
		assert.Equal(t, skips, report.Counts.Skipped > 0, client)
		if skips {
			assert.Equal(t, []string{"commit-before-failed"}, rulesOf(t, report, model.AnomalySkipped))
		}
	}
}

func TestLibrariesThatGiveUpNeedTheirWitnesses(t *testing.T) {
	for _, c := range []struct{ text, rule, story, fault string }{
		{behind("client: kafkajs", coordinatorKilled), "consumer-restarted", "restarts the consumer", "kill"},
		{behind("client: kafka-python", "{at: 12s, isolate: consumer/billing/1, for: 120s}"), "poll-failed", "raises a connection error", "isolate"},
	} {
		report, run := graded(t, strings.Replace(c.text, "duration: 20s", "duration: 140s", 1))
		require.Equal(t, model.Permitted, report.Verdict, c.rule)
		excuses := anomaliesOf(t, report.Anomalies, model.AnomalyReprocessed)[0].Excuses
		assert.True(t, slices.ContainsFunc(excuses, func(e model.Excuse) bool { return e.Rule == c.rule && strings.HasPrefix(e.Fault, c.fault) }), excuses)
		assert.Contains(t, storyText(report), c.story)

		run.Setup.Groups[0].Client = model.ClientSarama
		without := checkers.Check(run, checkers.Options{})
		assert.Empty(t, anomaliesOf(t, without.Anomalies, model.AnomalyReprocessed)[0].PermittedBy, c.rule)
	}
}

func TestKafkaJSRestartsOnlyWhenItsRetriesAreUsedUp(t *testing.T) {
	for retries, restarts := range map[string]bool{"5": true, "50": false} {
		_, run := graded(t, strings.Replace(behind("client: kafkajs, config: {retry.retries: "+retries+"}", coordinatorKilled), "duration: 20s", "duration: 80s", 1))
		assert.Equal(t, restarts, slices.ContainsFunc(run.Facts.MemberEvents, func(e model.MemberEvent) bool { return e.Kind == model.MemberOutOfRetries }), retries)
	}
}

// A member in a long batch hears of a rebalance. It commits what it has processed, and gives the rest back.
func TestKafkaJSBreaksItsBatchOff(t *testing.T) {
	report, run := graded(t, `duration: 200s
producers: {checkout: {rate: 1000, records: 600}}
groups: {billing: {client: kafkajs, members: 2, processing: 200ms}}
topics: {orders: {partitions: 2}}
faults: [{at: 5s, kill: consumer/billing/2, for: 100s}]
`)
	require.True(t, report.Verdict.Sound(), report.Anomalies)
	assert.Len(t, anomaliesOf(t, report.Anomalies, model.AnomalyReprocessed), 1, "only the killed member's partition has repeats")
	seek := slices.IndexFunc(run.History.ConsumerOps, func(op model.ConsumerOp) bool { return op.Kind == model.OpSeek })
	require.GreaterOrEqual(t, seek, 0)

	run.History.ConsumerOps[seek].Offset++
	anomaliesOf(t, checkers.Check(run, checkers.Options{}).Anomalies, model.AnomalyCommitAhead)
}

// One broker leads all three partitions, so each of its responses has several batches.
func TestKafkaJSCommitsEachBatchAndFetchesAfterTheLast(t *testing.T) {
	report, run := graded(t, `duration: 10s
producers: {checkout: {rate: 100, keys: 100}}
groups: {billing: {client: kafkajs, processing: 15ms}}
topics: {orders: {assignment: [[1, 2, 3], [1, 2, 3], [1, 2, 3]]}}
`)
	require.Equal(t, model.Held, report.Verdict, report.Anomalies)
	var polls []model.ConsumerOp
	committed := map[model.PartitionID]model.Offset{}
	for _, op := range run.History.ConsumerOps {
		switch op.Kind {
		case model.OpCommit:
			committed[op.Partition] = op.Offset
		case model.OpPoll:
			if len(polls) > 0 {
				last := polls[len(polls)-1]
				require.Equal(t, last.Offset+model.Offset(len(last.Entries)), committed[last.Partition], "the batch before the poll at %v", op.Returned)
			}
			polls = append(polls, op)
		default:
		}
	}
	// Late in the run each response has every partition. A fetch that was sent early would hold no record from after its partition's last poll.
	late, before := polls[len(polls)/2+3], polls[len(polls)/2]
	require.Equal(t, before.Partition, late.Partition)
	assert.Greater(t, run.History.Sends[late.Entries[len(late.Entries)-1].Record].Invoked, before.Returned+time.Duration(len(before.Entries))*15*time.Millisecond/2)
}
