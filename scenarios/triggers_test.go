package scenarios_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/reports"
	"github.com/kafkasim/kafkasim/scenarios"
)

func scripted(t *testing.T, faults string) *scenarios.Scenario {
	t.Helper()
	parsed, err := model.ParseScenario("test.yaml", []byte("version: 1\nduration: 30s\nfaults: ["+faults+"]"))
	require.NoError(t, err)
	s, err := scenarios.New("test.yaml", parsed, scenarios.LoadOptions{})
	require.NoError(t, err)
	return s
}

func runScript(t *testing.T, faults string) *model.RunReport {
	t.Helper()
	run, err := scenarios.Run(scripted(t, faults), 1, scenarios.RunOptions{})
	require.NoError(t, err)
	return run
}

func TestProbesRecordWhatHappened(t *testing.T) {
	calm := runScript(t, "").Facts.Probes
	rough := runScript(t, "{when: unsynced-append(orders/0), where: broker/1, isolate: it, for: 15s}, {at: 2s, kill: broker/1, for: 15s}, "+
		"{at: 20s, stop: consumer/billing/1, for: 1s}").Facts.Probes
	for probe := model.ProbeElection; probe <= model.ProbeRebalance; probe++ {
		require.Equal(t, probe == model.ProbeCommit || probe == model.ProbeUnsyncedAppend, calm.Has(probe), probe)
		require.True(t, rough.Has(probe), probe)
	}
}

func TestATriggerThatNeverFiresIsNoQuietPass(t *testing.T) {
	run := runScript(t, "{when: election, kill: it}")
	require.Equal(t, model.Inconclusive, run.Verdict)
	require.Contains(t, run.Reason, "never fired")
	require.Equal(t, model.Held, runScript(t, "{when: election, kill: it, optional: true}").Verdict)
}

func TestAComparisonOfTriggeredFaultsIsNoRate(t *testing.T) {
	for faults, triggered := range map[string]bool{"{when: commit, kill: it}": true, "{at: 1s, kill: broker/1}": false} {
		comparison, err := scenarios.Compare(t.Context(), scripted(t, faults), nil, scenarios.SweepOptions{Seeds: 1})
		require.NoError(t, err)
		summary, err := reports.Summarize(comparison)
		require.NoError(t, err)
		var text strings.Builder
		require.NoError(t, summary.WriteText(&text, reports.TextOptions{}))
		require.Equal(t, triggered, strings.Contains(text.String(), "NOT A RATE"))
	}
}
