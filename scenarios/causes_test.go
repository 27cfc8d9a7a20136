package scenarios_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios"
	"github.com/kafkasim/kafkasim/scenarios/simtest"
)

var fates = []model.Fate{model.FateLost, model.FateSkipped, model.FateDuplicated}

// assertExplained checks that a run's causes add up to its counts, and that none is "other".
func assertExplained(t *testing.T, run *model.RunReport) {
	t.Helper()
	for _, fate := range fates {
		var sum int64
		for _, n := range run.Causes.Of(fate) {
			sum += n
		}
		count, _ := run.Figure(string(fate))
		assert.Equal(t, count, sum, "%s: %s", fate, run.Reproduce)
		assert.NotContains(t, run.Causes.Of(fate), model.CauseOther, "%s: %s", fate, run.Reproduce)
	}
}

// TestCausesOfKnownMechanisms holds each scenario to the mechanism that it was written to show.
func TestCausesOfKnownMechanisms(t *testing.T) {
	skipIfShort(t)
	for name, want := range map[string][]model.Cause{
		"acks-0-in-flight":         {model.CauseNeverWritten},
		"slow-follower-kill":       {model.CauseNotReplicated},
		"isolated-leader":          {model.CauseDeposedLeader, model.CauseNotReplicated},
		"power-outage":             {model.CauseNotFlushed},
		"scattered-pages":          {model.CauseNotFlushed},
		"last-replica-standing":    {model.CauseNotFlushed},
		"wiped-disk":               {model.CauseDiskLost},
		"corrupt-log":              {model.CauseCorruption},
		"unclean-election":         {model.CauseUncleanElection},
		"kip-101-loss":             {model.CauseWatermarkTruncation},
		"kafka-7128":               {model.CauseLeaderBehind},
		"commit-before-processing": {model.CauseCommittedEarly},
		"spout":                    {model.CauseCommittedEarly},
		"offset-expiry":            {model.CauseResetToLatest},
		"truncation-detection":     {model.CauseUncleanElection, model.CauseOffsetReused},
		"retry-duplicates":         {model.CauseRetry},
	} {
		t.Run(name, func(t *testing.T) {
			run, err := scenarios.Run(simtest.Load(t, name), 1, scenarios.RunOptions{})
			require.NoError(t, err)
			var got []model.Cause
			for _, fate := range fates {
				got = slices.AppendSeq(got, maps.Keys(run.Causes.Of(fate)))
			}
			assert.ElementsMatch(t, want, got)
			assertExplained(t, run)
		})
	}
}

// TestEveryRecordOfTheCatalogHasACause is thorough with -sim.seeds=20.
func TestEveryRecordOfTheCatalogHasACause(t *testing.T) {
	skipIfShort(t)
	entries, err := scenarios.Catalog()
	require.NoError(t, err)
	for _, entry := range entries {
		for _, variant := range append([]string{""}, entry.Variants...) {
			s, err := scenarios.Load(entry.Name, scenarios.LoadOptions{Variant: variant})
			require.NoError(t, err)
			simtest.Each(t, s, 1, func(run *model.RunReport) { assertExplained(t, run) })
		}
	}
}

// TestEveryRecordUnderChaosHasACause is thorough with -sim.seeds=2000.
func TestEveryRecordUnderChaosHasACause(t *testing.T) {
	skipIfShort(t)
	for _, set := range [][]string{
		{"acks=0"}, {"acks=1"}, {"acks=all"},
		{"kafka=0.10.2", "acks=1", "auto.offset.reset=latest", "producer:retries=5"},
	} {
		t.Run(strings.Join(set, ","), func(t *testing.T) {
			var all model.Causes
			simtest.Each(t, simtest.Load(t, "standard", append(set, "profile=chaos")...), 40, func(run *model.RunReport) {
				assertExplained(t, run)
				all.Add(run.Causes)
			})
			t.Logf("%+v", all)
			if set[0] != "acks=all" { // its losses are too rare to count on
				assert.NotEmpty(t, all.Lost)
			}
		})
	}
}

// Followers never get past a damaged batch, so nothing that is written later commits.
func TestRecordsBehindDamageAreLostToIt(t *testing.T) {
	const text = `version: 1
cluster: {config: {min.insync.replicas: 2}}
producers: {checkout: {config: {acks: 1}}}
groups: {}
duration: 20s
faults:
  - {at: 1s, isolate: broker/1, from: [brokers], for: 8s}
  - {at: 8s, corrupt: broker/1}
`
	var all model.Causes
	simtest.Each(t, load(t, text, scenarios.LoadOptions{}), 20, func(run *model.RunReport) { all.Add(run.Causes) })
	require.Len(t, all.Lost, 1)
	require.Greater(t, all.Lost[model.CauseCorruption], int64(1000))
}
