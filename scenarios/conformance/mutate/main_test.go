//go:build unix

package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/scenarios/conformance/mutate/internal/mutants"
	"github.com/kafkasim/kafkasim/scenarios/conformance/mutate/internal/trial"
)

const root = "../../.."

// The mutant answers acks=all without waiting for the high watermark.
func TestKnownMutantIsCaught(t *testing.T) {
	if testing.Short() {
		t.Skip("too slow for -short")
	}
	all, err := mutants.Load(t.Context(), root)
	require.NoError(t, err)
	i := slices.IndexFunc(all, func(m mutants.Mutant) bool {
		return strings.Contains(m.ID, ":delayedProduce.appended:drop-guard:") && strings.Contains(m.Before, "HighWatermark")
	})
	require.NotEqual(t, -1, i, "the code has changed; choose another mutant")

	var out strings.Builder
	require.NoError(t, run(t.Context(), &out, options{
		root: root, results: filepath.Join(t.TempDir(), "results"), only: true, ids: []string{all[i].ID},
		mutants: 1, seeds: 100, firstSeed: 1, parallel: 1, timeout: time.Minute, memory: 2048,
	}))
	assert.Contains(t, out.String(), "The checkers found a violation in 1 (100.0%)")
}

func TestAFindThatNeedsNoMutantCatchesNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("too slow for -short")
	}
	program, err := trial.Builder{Root: root}.Build(t.Context(), t.TempDir(), "", nil)
	require.NoError(t, err)
	tester := tester{original: program, request: trial.Request{RunLimit: time.Minute, Memory: 1 << 31}}
	for scenario, want := range map[string]trial.Outcome{
		"version: 1\nduration: 2s": trial.Violated,
		// Nothing is acknowledged, so the run is inconclusive on any build.
		"version: 1\nduration: 2s\nfaults: [{at: 0s, kill: brokers, for: forever}]": trial.Survived,
	} {
		report, err := tester.confirm(t.Context(), trial.Report{Outcome: trial.Violated, Scenario: scenario})
		require.NoError(t, err)
		assert.Equal(t, want, report.Outcome, scenario)
	}
}

func TestLimits(t *testing.T) {
	if testing.Short() {
		t.Skip("too slow for -short")
	}
	program, err := trial.Builder{Root: root}.Build(t.Context(), t.TempDir(), "", nil)
	require.NoError(t, err)
	for want, request := range map[trial.Outcome]trial.Request{
		trial.Hung:     {RunLimit: -1, Memory: 1 << 31},
		trial.Crashed:  {RunLimit: time.Minute, Memory: 1},
		trial.Survived: {RunLimit: time.Minute, Memory: 1 << 31, TotalLimit: 1},
	} {
		request.FirstSeed, request.Seeds = 1, 3000
		report, err := trial.Explore(t.Context(), program, request)
		require.NoError(t, err)
		assert.Equal(t, want, report.Outcome)
		assert.Less(t, report.Runs, request.Seeds)
	}
}
