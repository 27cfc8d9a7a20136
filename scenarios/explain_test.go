package scenarios_test

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/reports"
	"github.com/kafkasim/kafkasim/scenarios"
	"github.com/kafkasim/kafkasim/scenarios/simtest"
)

func explained(t *testing.T, s *scenarios.Scenario) *model.RunReport {
	t.Helper()
	run, err := scenarios.Explain(t.Context(), s, s.Seed(), scenarios.ExplainOptions{})
	require.NoError(t, err)
	require.NotEmpty(t, run.Stories)
	return run
}

func written(t testing.TB, name, text string) *scenarios.Scenario {
	t.Helper()
	parsed, err := model.ParseScenario(name, []byte("version: 1\n"+text))
	require.NoError(t, err)
	s, err := scenarios.New(name, parsed, scenarios.LoadOptions{})
	require.NoError(t, err)
	return s
}

func TestTheRemedyIsFoundAndHolds(t *testing.T) {
	for name, want := range map[string]string{
		"isolated-leader":          "acks=all",
		"power-outage":             "flush.messages=1",
		"unclean-election":         "unclean.leader.election.enable=false",
		"kip-966":                  "eligible.leader.replicas.version=1",
		"offset-expiry":            "auto.offset.reset=earliest",
		"retry-duplicates":         "enable.idempotence=true",
		"commit-before-processing": "commit: after-processing + auto.offset.reset=earliest", // the first alone meets a reset
	} {
		t.Run(name, func(t *testing.T) {
			run := explained(t, simtest.Load(t, name))
			story := run.Stories[0]
			trial := story.Trials[len(story.Trials)-1]
			require.True(t, trial.Prevents)
			require.Equal(t, want, strings.Join(trial.Changes, " + "))
			if trial.Reproduce == "" {
				return
			}
			again, err := scenarios.Run(simtest.Load(t, name, trial.Changes...), run.Seed, scenarios.RunOptions{})
			require.NoError(t, err)
			assert.Equal(t, again.Counts, trial.Counts)
			assert.Equal(t, again.Reproduce, trial.Reproduce)
			assert.Empty(t, again.Causes.Of(story.Fate))
		})
	}
}

func TestNothingSavesAClusterThatLosesEveryDisk(t *testing.T) {
	run := explained(t, written(t, "wiped", "duration: 4s\nfaults: [{at: 2s, wipe: brokers, for: 1s}]"))
	trials := run.Stories[0].Trials
	require.NotEmpty(t, trials)
	require.False(t, slices.ContainsFunc(trials, func(t model.Trial) bool { return t.Prevents }))
}

func TestRefusingEveryWriteIsNoRemedy(t *testing.T) {
	run := explained(t, written(t, "alone", `kafka: "3.6"
topics: {orders: {replicas: 1}}
groups: {}
duration: 4s
faults: [{at: 2s, power-loss: leader(orders/0), for: 1s}]`))
	trials := run.Stories[0].Trials
	i := slices.IndexFunc(trials, func(t model.Trial) bool { return slices.Equal(t.Changes, []string{"min.insync.replicas=2"}) })
	require.GreaterOrEqual(t, i, 0)
	assert.Zero(t, trials[i].Counts.Lost)
	assert.Zero(t, trials[i].Counts.Acked)
	assert.False(t, trials[i].Prevents)
	assert.True(t, trials[len(trials)-1].Prevents)
}

func TestExplainPassesOverARemedyThatNeverGetsReady(t *testing.T) {
	// With an fsync for each write, followers drop out of the ISR.
	const slow = "hardware: {disk: {fsync: 400ms}}\ncluster: {config: {replica.lag.time.max.ms: 600}}\nprofile: power-outage"
	_, err := scenarios.Run(load(t, "version: 1\n"+slow, scenarios.LoadOptions{Set: []string{"flush.messages=1"}}), 1, scenarios.RunOptions{})
	require.ErrorAs(t, err, new(*model.InputError))
	trials := explained(t, written(t, "slow.yaml", slow)).Stories[0].Trials
	require.NotEmpty(t, trials)
	for _, trial := range trials {
		assert.NotEqual(t, []string{"flush.messages=1"}, trial.Changes)
	}
}

func TestExplainStopsWhenAsked(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := scenarios.Explain(ctx, simtest.Load(t, "isolated-leader"), 1, scenarios.ExplainOptions{})
	require.ErrorIs(t, err, context.Canceled)
}

func TestExplainingChangesNothingAndTellsOfEveryRecord(t *testing.T) {
	skipIfShort(t)
	s, stories := simtest.Load(t, "standard", "profile=chaos", "acks=1"), 0
	simtest.Each(t, s, 20, func(plain *model.RunReport) {
		run, err := scenarios.Run(s, plain.Seed, scenarios.RunOptions{Explain: true})
		require.NoError(t, err)
		require.Equal(t, plain.Result, run.Result)
		var told int64
		for _, story := range run.Stories {
			told, stories = told+story.Count, stories+1
			decisive := slices.DeleteFunc(slices.Clone(story.Steps), func(s model.Step) bool { return s.Decisive == "" })
			assert.Len(t, decisive, 1, run.Reproduce)
		}
		assert.Equal(t, run.Counts.Lost+run.Counts.Skipped+run.Counts.Duplicated+run.Counts.Failed+run.Counts.Unknown+run.Counts.Reprocessed, told, run.Reproduce)
	})
	require.Positive(t, stories)
}

// What the facts call flushed is exactly what a power loss leaves.
func TestFlushedIsWhatSurvives(t *testing.T) {
	skipIfShort(t)
	var partly int
	simtest.Each(t, simtest.Load(t, "standard", "profile=power-outage"), 20, func(run *model.RunReport) {
		loaded := eventsOf(run, model.EventLoaded)
		for _, closed := range eventsOf(run, model.EventClosed) {
			i := slices.IndexFunc(loaded, func(e model.ClusterEvent) bool { return e.Broker == closed.Broker && e.At > closed.At })
			assert.Equal(t, loaded[i].LogEnd, closed.Flushed, run.Reproduce)
			if 0 < closed.Flushed && closed.Flushed < closed.LogEnd {
				partly++
			}
		}
	})
	require.Positive(t, partly)
}

// Clients can count the acks=0 records that are lost, but not tell them from those that retention took.
func TestLossIsToldFromRetentionWithoutOffsets(t *testing.T) {
	run := explained(t, written(t, "retention", `cluster: {config: {log.retention.check.interval.ms: 1000}}
topics: {orders: {config: {segment.ms: 1000, retention.ms: 2000}}}
producers: {checkout: {config: {acks: 0}}}
groups: {}
duration: 40s
faults: [{at: 5s, isolate: leader(orders/0), for: 15s}]`))
	assertExplained(t, run)
	for _, story := range run.Stories {
		assert.GreaterOrEqual(t, story.From, model.Micros(4_900_000), story.Cause)
		assert.LessOrEqual(t, story.To, model.Micros(22_000_000), story.Cause)
	}
}

func pageOf(t *testing.T, s *scenarios.Scenario) string {
	t.Helper()
	run, err := scenarios.Run(s, s.Seed(), scenarios.RunOptions{Explain: true})
	require.NoError(t, err)
	var page bytes.Buffer
	require.NoError(t, reports.WriteRunHTML(&page, run))
	return page.String()
}

func TestThePageHasTheSameBytesEachTime(t *testing.T) {
	s := simtest.Load(t, "truncation-detection")
	page := pageOf(t, s)
	require.Contains(t, page, "<iframe")
	for range 3 {
		require.Equal(t, page, pageOf(t, s))
	}
}

func TestThePageOfABigRunIsSmall(t *testing.T) {
	skipIfShort(t)
	page := pageOf(t, written(t, "big", `cluster: {brokers: 20}
topics: {orders: {partitions: 40, replicas: 12}}
producers: {checkout: {rate: 400, keys: 1000, config: {acks: 1, linger.ms: 500}}}
groups: {billing: {members: 8}}
duration: 6s
faults: [{at: 4s, power-loss: brokers, for: 1s}]`))
	assert.Less(t, len(page), 1<<20)
	assert.Equal(t, 6, strings.Count(page, `<svg class="chart"`))
	assert.InDelta(t, 22, strings.Count(page, `<section class="story"`), 2, "the 20 largest, and one for each other cause")
	for _, admission := range []string{"6 of 40 partitions", "Machines left out for room: 11.", "are left out."} {
		assert.Contains(t, page, admission)
	}
}

// A clean start checks no CRC, but it stops at a header that it cannot parse.
func TestDamageFoundByACleanStartIsCorruption(t *testing.T) {
	s, losses := written(t, "damaged", `topics: {orders: {replicas: 1}}
cluster: {brokers: 1}
producers: {checkout: {size: 8}}
groups: {}
duration: 4s
faults: [{at: 2s, corrupt: broker/1}, {at: 3s, stop: broker/1, for: 100ms}]`), 0
	simtest.Each(t, s, 10, func(run *model.RunReport) {
		if run.Counts.Lost > 0 {
			losses++
			assert.Equal(t, model.CauseCounts{model.CauseCorruption: run.Counts.Lost}, run.Causes.Lost, run.Reproduce)
		}
	})
	require.Positive(t, losses)
}

func TestWhatRetentionTookIsNotBlamedOnALeader(t *testing.T) {
	run := explained(t, written(t, "expired", `cluster: {brokers: 1, config: {log.retention.check.interval.ms: 1000}}
topics: {orders: {replicas: 1, config: {segment.ms: 1000, retention.ms: 2000}}}
groups: {}
duration: 10s
faults: [{at: 8s, wipe: broker/1, for: 1s}]`))
	assert.ElementsMatch(t, []model.Cause{model.CauseExpiredThenCut, model.CauseDiskLost}, run.Causes.Lost.Sorted())
}
