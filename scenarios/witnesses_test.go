package scenarios_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/checkers"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios"
)

// graded runs a scenario with its stories, and also returns what the checkers need to grade it again.
func graded(t testing.TB, text string) (*model.RunReport, checkers.Run) {
	t.Helper()
	run, err := scenarios.Run(written(t, "witness", text), 1, scenarios.RunOptions{Explain: true})
	require.NoError(t, err)
	parsed, err := model.ParseScenario("witness", []byte("version: 1\n"+text))
	require.NoError(t, err)
	setup, err := parsed.Resolve()
	require.NoError(t, err)
	return run, checkers.Run{Setup: setup, History: run.History, Facts: run.Facts}
}

func anomaliesOf(t *testing.T, anomalies []model.Anomaly, kind model.AnomalyKind) []model.Anomaly {
	t.Helper()
	found := slices.DeleteFunc(slices.Clone(anomalies), func(a model.Anomaly) bool { return a.Kind != kind })
	require.NotEmpty(t, found, "no anomaly is %s", kind)
	return found
}

// witnessed is a scenario in which one rule accounts for every breach of one kind.
type witnessed struct {
	name, text string
	kind       model.AnomalyKind
	rule       string
	cause      model.Cause
	fault      string // how the excuse's fault begins, or "" if it has none
	offsets    []model.OffsetRange
	// remove takes the witness away, and leaves the rule.
	remove func(checkers.Run)
}

func offsets(first, last model.Offset) []model.OffsetRange {
	return []model.OffsetRange{{First: first, Last: last}}
}

func checkWitnesses(t *testing.T, cases []witnessed) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			report, run := graded(t, c.text)
			require.Equal(t, model.Permitted, report.Verdict)
			for _, a := range anomaliesOf(t, report.Anomalies, c.kind) {
				require.Len(t, a.Excuses, 1)
				e := a.Excuses[0]
				require.Equal(t, model.Excuse{Rule: c.rule, Reason: a.PermittedBy, Cause: c.cause, Fault: e.Fault, Count: a.Count, Offsets: c.offsets}, e)
				require.Equal(t, c.fault == "", e.Fault == "", e.Fault)
				require.Regexp(t, "^"+c.fault, e.Fault)
			}
			requireStoriesAgree(t, report)

			c.remove(run)
			without := checkers.Check(run, checkers.Options{})
			require.Equal(t, model.Violated, without.Verdict, without.Reason)
			a := anomaliesOf(t, without.Anomalies, c.kind)[0]
			require.Empty(t, a.PermittedBy)
			require.Contains(t, a.Detail, "The settings and faults allow that, but")
		})
	}
}

// requireStoriesAgree checks that the excuses and the stories count as many records for each cause.
func requireStoriesAgree(t *testing.T, report *model.RunReport) {
	t.Helper()
	excused, told := map[model.Cause]int64{}, map[model.Cause]int64{}
	for _, a := range report.Anomalies {
		for _, e := range a.Excuses {
			if e.Cause != "" {
				excused[e.Cause] += e.Count
			}
		}
	}
	for _, story := range report.Stories {
		if slices.Contains(fates, story.Fate) {
			told[story.Cause] += story.Count
		}
	}
	require.Equal(t, told, excused)
}

func withoutSteps(kind model.StepKind) func(checkers.Run) {
	return func(run checkers.Run) {
		run.Facts.Steps = slices.DeleteFunc(run.Facts.Steps, func(s model.ClusterStep) bool { return s.Kind == kind })
	}
}

func withoutMemberEvents(run checkers.Run) { run.Facts.MemberEvents = nil }

// withoutOps leaves a consumer's steps of some kinds out of the history.
func withoutOps(kinds ...model.ConsumerOpKind) func(checkers.Run) {
	return func(run checkers.Run) {
		run.History.ConsumerOps = slices.DeleteFunc(run.History.ConsumerOps, func(op model.ConsumerOp) bool { return slices.Contains(kinds, op.Kind) })
	}
}

// allDurable has the disks say that every log was durable to its end.
func allDurable(run checkers.Run) {
	for i := range run.Facts.Events {
		run.Facts.Events[i].Flushed = run.Facts.Events[i].LogEnd
	}
}

// allCommitted has each leader end with its whole log below the high watermark.
func allCommitted(run checkers.Run) {
	for i := range run.Facts.Events {
		if e := &run.Facts.Events[i]; e.Kind == model.EventStoppedLeading {
			e.HighWatermark = e.LogEnd
		}
	}
}

// allElectedFromISR has the controller say that every leader came from the ISR.
func allElectedFromISR(run checkers.Run) {
	for i := range run.Facts.Decisions {
		run.Facts.Decisions[i].Election = model.ElectedFromISR
	}
}

// faultsBeforeTheWork moves every fault to before the first record. The rules still count it.
func faultsBeforeTheWork(run checkers.Run) {
	for i := range run.History.Faults {
		f := &run.History.Faults[i]
		f.At, f.Ended = -time.Hour, f.Ended-f.At-time.Hour
	}
}

// tenRecords writes offsets 0 to 9, one every 200 ms, and nobody reads them.
func tenRecords(config string) string {
	return "producers: {p: {rate: 5, arrivals: even, records: 10, config: {" + config + "}}}\ngroups: {}\n"
}

func TestWitnessesOfUncommittedLoss(t *testing.T) {
	checkWitnesses(t, []witnessed{
		{
			name: "acks=0 to a dead leader", text: tenRecords("acks: 0") + "duration: 3s\nfaults: [{at: 1100ms, power-loss: broker/1}]",
			kind: model.AnomalyLostWrite, rule: "acks-0", cause: model.CauseNeverWritten, fault: "power-loss broker/1 at 1.1s",
			remove: func(run checkers.Run) { faultsBeforeTheWork(run); withoutSteps(model.StepEvent)(run) },
		},
		{
			name: "acks=0 and too large", text: tenRecords("acks: 0") + "duration: 100ms\ntopics: {orders: {config: {max.message.bytes: 100}}}",
			kind: model.AnomalyLostWrite, rule: "acks-0-refused", cause: model.CauseNeverWritten,
			remove: withoutSteps(model.StepRefused),
		},
		{
			name: "acks=1 ahead of the followers", text: tenRecords("acks: 1") + `duration: 15s
faults: [{at: 1100ms, isolate: broker/1, from: [broker/2, broker/3]}, {at: 2s, kill: broker/1}]`,
			kind: model.AnomalyLostWrite, rule: "acks-1", cause: model.CauseNotReplicated, fault: "kill broker/1 at 2s", offsets: offsets(6, 9),
			remove: allCommitted,
		},
	})
}

func TestWitnessesOfCommittedLoss(t *testing.T) {
	const lost, all = model.AnomalyLostWrite, "broker/1, broker/2, broker/3 at 3s"
	safe := tenRecords("acks: all") + "cluster: {config: {min.insync.replicas: 2}}\nduration: 4s\n"
	single := tenRecords("acks: all") + "cluster: {brokers: 1}\nduration: 4s\n"
	const wipe, outage = "faults: [{at: 3s, wipe: brokers}]\n", "faults: [{at: 3s, power-loss: brokers, pages: none}]\n"
	checkWitnesses(t, []witnessed{
		{
			name: "the unsynced tail of the only replica", text: single + outage + "topics: {orders: {config: {flush.messages: 4}}}",
			kind: lost, rule: "one-replica", cause: model.CauseNotFlushed, fault: "power-loss broker/1 at 3s", offsets: offsets(8, 9), remove: allDurable,
		},
		{
			name: "damage to the only replica", text: single + "faults: [{at: 2500ms, kill: broker/1}, {at: 3s, corrupt: broker/1}]",
			kind: lost, rule: "one-replica", cause: model.CauseCorruption, fault: "corrupt broker/1 at 3s", offsets: offsets(0, 9),
			remove: withoutSteps(model.StepCorrupted),
		},
		// No release survives the loss of every disk, so the excuse must not suggest an upgrade.
		{
			name: "every disk without ELR", text: safe + wipe + `kafka: "3.9"`,
			kind: lost, rule: "all-disks-lost", cause: model.CauseDiskLost, fault: "wipe " + all, offsets: offsets(0, 9), remove: faultsBeforeTheWork,
		},
		{
			name: "every disk with ELR", text: safe + wipe + `kafka: "4.1"`,
			kind: lost, rule: "all-disks-lost", cause: model.CauseDiskLost, fault: "wipe " + all, offsets: offsets(0, 9), remove: faultsBeforeTheWork,
		},
		{
			name: "an outage without ELR", text: safe + outage + `kafka: "3.9"`,
			kind: lost, rule: "last-in-isr", cause: model.CauseNotFlushed, fault: "power-loss " + all, offsets: offsets(0, 9), remove: allDurable,
		},
		{
			name: "an outage with ELR", text: safe + outage + `kafka: "4.1"`,
			kind: lost, rule: "last-known-leader", cause: model.CauseNotFlushed, fault: "power-loss " + all, offsets: offsets(0, 9), remove: allElectedFromISR,
		},
		{
			name: "a leader alone in the ISR", text: tenRecords("acks: all") + `duration: 5s
faults: [{at: 2500ms, stop: followers(orders/0)}, {at: 4s, power-loss: broker/1, pages: none}]`,
			kind: lost, rule: "min-isr-1", cause: model.CauseNotFlushed, fault: "power-loss broker/1 at 4s", offsets: offsets(0, 9), remove: allDurable,
		},
		{
			name: "an unclean election", text: tenRecords("acks: all") + `kafka: "2.8"
topics: {orders: {replicas: 2, config: {unclean.leader.election.enable: true}}}
duration: 30s
faults: [{at: 1100ms, stop: broker/2, for: 5s}, {at: 4s, kill: broker/1}]`,
			kind: lost, rule: "unclean-election", cause: model.CauseUncleanElection, fault: "kill broker/1 at 4s", offsets: offsets(6, 9),
			remove: allElectedFromISR,
		},
	})
}

func TestWitnessesOfRetries(t *testing.T) {
	checkWitnesses(t, []witnessed{
		{
			name: "an answer that never came", text: `producers: {p: {start: 1s, records: 1, config: {enable.idempotence: false}}}
groups: {}
duration: 2s
faults: [{when: commit(orders/0), reset: producer/p}]`,
			kind: model.AnomalyDuplicate, rule: "retry", cause: model.CauseRetry, fault: "reset producer/p", offsets: offsets(1, 1),
			remove: withoutSteps(model.StepLeaderWrite),
		},
		{
			name: "a request held in the network", text: `producers: {p: {rate: 2, arrivals: even, records: 4, config: {acks: 1, retries: 0, request.timeout.ms: 300}}}
groups: {}
duration: 5s
faults: [{at: 900ms, hold: producer/p, for: 3s}]`,
			kind: model.AnomalyReordered, rule: "late-request", fault: "hold producer/p at 900ms", offsets: offsets(2, 2),
			remove: withoutSteps(model.StepLeaderWrite),
		},
	})
}

// onePoll has a member receive offsets 0 to 4 at once. It is killed while it works on offset 2.
const onePoll = `cluster: {brokers: 1}
producers: {p: {rate: 100, arrivals: even, records: 5, config: {linger.ms: 100}}}
duration: 3s
faults: [{at: 2500ms, kill: consumer/g/1}]
`

func TestWitnessesOfSkips(t *testing.T) {
	checkWitnesses(t, []witnessed{
		{
			name: "a commit before the work", text: onePoll + "groups: {g: {commit: before-processing, processing: 1s}}",
			kind: model.AnomalySkipped, rule: "commit-before", cause: model.CauseCommittedEarly, fault: "kill consumer/g/1 at 2.5s", offsets: offsets(2, 4),
			remove: withoutMemberEvents,
		},
		{
			name: "a commit in the background", text: `cluster: {brokers: 1}
producers: {p: {records: 1}}
groups: {g: {client: librdkafka, processing: 8s}}
duration: 8s
faults: [{at: 7s, kill: consumer/g/1}]`,
			kind: model.AnomalySkipped, rule: "background-commit", cause: model.CauseCommittedEarly, fault: "kill consumer/g/1 at 7s", offsets: offsets(0, 0),
			remove: withoutMemberEvents,
		},
		// The settings allow background-commit too, but the stop is clean. librdkafka commits nothing for a partition without records.
		{
			name: "no commit for an idle partition", text: `kafka: "2.3"
cluster: {brokers: 1}
topics: {orders: {partitions: 2}}
producers:
  busy: {partition: 0, records: 2, rate: 1, arrivals: even}
  idle: {partition: 1, records: 1, start: 9s, arrivals: even}
groups: {g: {client: librdkafka, config: {auto.offset.reset: latest}}}
duration: 12s
faults: [{at: 8s, stop: consumer/g/1, for: 3s}]`,
			kind: model.AnomalySkipped, rule: "no-commit-latest", cause: model.CauseResetToLatest, fault: "stop consumer/g/1 at 8s", offsets: offsets(0, 0),
			remove: withoutOps(model.OpFetchCommitted),
		},
		// The dead member holds the partition until its session ends, so retention strikes over an hour after the workload.
		{
			name: "retention during a long settling", text: `cluster: {brokers: 1, config: {group.max.session.timeout.ms: 6000000}}
topics: {orders: {config: {retention.ms: 4000000}}}
producers: {p: {start: 2s, records: 3}}
groups: {g: {config: {session.timeout.ms: 4800000, max.poll.interval.ms: 4900000, auto.offset.reset: earliest}}}
duration: 3s
faults: [{at: 1s, kill: consumer/g/1}]`,
			kind: model.AnomalyExpired, rule: "retention", offsets: offsets(0, 2), remove: withoutSteps(model.StepRetention),
		},
	})
}

func TestWitnessesOfRepeats(t *testing.T) {
	const repeated = model.AnomalyReprocessed
	checkWitnesses(t, []witnessed{
		{
			name: "a member dies before its commit", text: onePoll + "groups: {g: {commit: after-processing, processing: 1s, config: {auto.offset.reset: earliest}}}",
			kind: repeated, rule: "member-restarted", fault: "kill consumer/g/1 at 2.5s", offsets: offsets(0, 1), remove: faultsBeforeTheWork,
		},
		// The settings allow member-restarted too, but the member stopped before any record was written.
		{
			name: "slow members after a harmless restart", text: `kafka: "2.3"
cluster: {brokers: 1}
topics: {orders: {partitions: 2}}
producers:
  a: {partition: 0, records: 4, start: 3s, rate: 1000, config: {linger.ms: 100}}
  b: {partition: 1, records: 4, start: 3s, rate: 1000, config: {linger.ms: 100}}
groups: {g: {members: 2, processing: 2s, config: {max.poll.interval.ms: 5000, auto.offset.reset: earliest}}}
duration: 20s
faults: [{at: 1s, stop: consumer/g/2, for: 4s}]`,
			kind: repeated, rule: "max-poll-interval", offsets: offsets(0, 3),
			remove: withoutOps(model.OpFetchCommitted, model.OpResetEarliest),
		},
		// librdkafka commits only what has changed, so it sends no commit after reading back up to its committed offset.
		// The poll of the later record must not count that commit as overdue.
		{
			name: "librdkafka rewinds", text: `cluster: {brokers: 1}
producers: {p: {rate: 5, arrivals: even, records: 10}, later: {start: 9s, records: 1}}
groups: {g: {client: librdkafka, rewind: [{at: 4500ms, to: 2}], config: {auto.commit.interval.ms: 1000}}}
duration: 10s`,
			kind: repeated, rule: "rewind", offsets: offsets(2, 9), remove: withoutOps(model.OpSeek),
		},
		{
			name: "__consumer_offsets loses the commits", text: `cluster: {brokers: 1}
topics: {orders: {config: {flush.messages: 1}}}
producers: {p: {rate: 5, arrivals: even, records: 5}}
groups: {g: {commit: after-processing, config: {auto.offset.reset: earliest}}}
duration: 3s
faults: [{at: 2s, power-loss: broker/1, pages: none}, {at: 2s, kill: consumer/g/1}]`,
			kind: model.AnomalyForgottenCommit, rule: "one-replica", fault: "power-loss broker/1 at 2s", remove: allDurable,
		},
		{
			name: "a simple consumer loses its disk", text: `cluster: {brokers: 1}
producers: {p: {rate: 5, arrivals: even, records: 5}}
groups: {g: {style: simple, config: {auto.offset.reset: earliest}}}
duration: 9s
faults: [{at: 8s, wipe: consumer/g/1}]`,
			kind: repeated, rule: "offsets-disk-lost", fault: "wipe consumer/g/1 at 8s", offsets: offsets(0, 4), remove: faultsBeforeTheWork,
		},
	})
}

func TestWitnessesOfWhatWasCleanedAwayBeforeAWipe(t *testing.T) {
	checkWitnesses(t, []witnessed{{
		name: "retention", text: tenRecords("acks: all") + `cluster: {config: {log.retention.check.interval.ms: 1000, min.insync.replicas: 2}}
topics: {orders: {config: {segment.ms: 1000, retention.ms: 2000}}}
duration: 10s
faults: [{at: 8s, wipe: brokers, for: 500ms}]`,
		kind: model.AnomalyLostWrite, rule: "all-disks-lost", cause: model.CauseExpiredThenCut, fault: "wipe broker/1, broker/2, broker/3 at 8s",
		offsets: offsets(0, 9), remove: faultsBeforeTheWork,
	}})

	// The cleaner keeps an idempotent producer's last batches even when they are empty, so this producer is not idempotent.
	t.Run("compaction", func(t *testing.T) {
		report, _ := graded(t, `cluster: {config: {log.cleaner.backoff.ms: 1000, min.insync.replicas: 2}}
topics: {orders: {config: {cleanup.policy: compact, segment.ms: 500}}}
producers: {p: {rate: 5, arrivals: even, records: 10, keys: 1, config: {enable.idempotence: false}}}
groups: {}
duration: 10s
faults: [{at: 8s, wipe: brokers, for: 500ms}]`)
		require.Equal(t, model.Permitted, report.Verdict)
		requireStoriesAgree(t, report)
		where := map[model.Cause][]model.OffsetRange{}
		for _, e := range anomaliesOf(t, report.Anomalies, model.AnomalyLostWrite)[0].Excuses {
			require.Equal(t, "all-disks-lost", e.Rule)
			where[e.Cause] = e.Offsets
		}
		// Offset 8 is the newest record of the closed segments, and offset 9 is in the active one.
		require.Equal(t, map[model.Cause][]model.OffsetRange{model.CauseExpiredThenCut: offsets(0, 7), model.CauseDiskLost: offsets(8, 9)}, where)
	})
}
