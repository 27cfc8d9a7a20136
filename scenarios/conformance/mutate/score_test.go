package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios/conformance/mutate/internal/mutants"
	"github.com/kafkasim/kafkasim/scenarios/conformance/mutate/internal/trial"
)

var (
	earlier = conditions{Build: "earlier", FirstSeed: 1, Seeds: 3}
	current = conditions{Build: "current", FirstSeed: 1, Seeds: 3}
)

func resultOf(id string, under conditions, outcome trial.Outcome) result {
	return result{ID: id, conditions: under, Report: trial.Report{Outcome: outcome}}
}

func fileWith(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestScore(t *testing.T) {
	rs := &results{all: []result{
		resultOf("violated", earlier, trial.Violated), resultOf("hung", current, trial.Hung),
		resultOf("harmless", current, trial.Survived), resultOf("missed", current, trial.Survived), resultOf("unjudged", current, trial.Survived),
	}}
	var all []mutants.Mutant
	for _, id := range []string{"violated", "hung", "harmless", "missed", "unjudged", "untried"} {
		all = append(all, mutants.Mutant{ID: id, Operator: "drop-right", Before: "a || b", After: "a"})
	}
	judgements, err := readJudgements(fileWith(t, "# comment\n\nharmless harmless Only slower.\nhung harmless Wrong.\nmissed\tmissed  No fault does it.\ngone missed Old.\n"))
	require.NoError(t, err)

	s := newScore(all, all, rs, current, judgements)
	assert.Equal(t, tally{violated: 1, aborted: 1, missed: 2, harmless: 1}, s.total)
	assert.Equal(t, []string{"gone"}, s.stale)
	assert.Equal(t, []string{"hung"}, s.contradicted)
	assert.Contains(t, s.summary(), "caught 2 of the other 4 (50.0%)")
	assert.Contains(t, s.summary(), "a violation in 1 (25.0%)")
	assert.Contains(t, s.summary(), "1 of the results are from earlier builds")

	path := fileWith(t, "before\n"+scoreStart+"old\n"+scoreEnd+"after\n")
	require.ErrorContains(t, writePage(path, s, 1), "1 of the chosen mutants have no result")
	s = newScore(all, all[:5], rs, current, judgements)
	require.NoError(t, writePage(path, s, 1))
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "before\n"+scoreStart+s.markdown(1)+scoreEnd+"after\n", string(page))
	assert.Contains(t, string(page), "| All | 5 | 1 | 1 | 2 | 1 |")
	assert.Contains(t, string(page), "| `missed` | `a \\|\\| b` becomes `a` | No fault does it. |\n| `unjudged` |")
}

func TestBadJudgements(t *testing.T) {
	for text, want := range map[string]string{
		"a harmless":                ":1: want an id",
		"\na fine Because.":         ":2: want an id",
		"a missed X.\na harmless Y": ":2: a is judged twice",
	} {
		_, err := readJudgements(fileWith(t, text))
		assert.ErrorContains(t, err, want)
	}
}

func TestResuming(t *testing.T) {
	written := &results{path: filepath.Join(t.TempDir(), "results")}
	for _, r := range []result{
		resultOf(unmutatedID, earlier, trial.Survived), resultOf(unmutatedID, current, trial.Survived),
		resultOf("done", current, trial.Survived), resultOf("done", earlier, trial.Survived),
		resultOf("caught before", earlier, trial.Violated), resultOf("survived before", earlier, trial.Survived),
		resultOf("other seeds", conditions{Build: current.Build, FirstSeed: 1, Seeds: 9}, trial.Violated),
	} {
		require.NoError(t, written.add(r))
	}
	rs, err := readResults(written.path)
	require.NoError(t, err)
	assert.Equal(t, current, rs.latestConditions(conditions{FirstSeed: 1, Seeds: 3}))
	for id, want := range map[string][2]bool{
		"done": {false, false}, "caught before": {true, false}, "survived before": {true, true}, "other seeds": {true, true}, "new": {true, true},
	} {
		assert.Equal(t, want, [2]bool{rs.needs(id, current, false, false), rs.needs(id, current, true, false)}, id)
	}
	assert.False(t, rs.needs("survived before", current, true, true), "it is judged harmless")
	assert.True(t, rs.needs("survived before", current, false, true))
	_, err = readResults(fileWith(t, `{"id":"cut off`))
	assert.ErrorContains(t, err, ":1 is not a result")
}

func TestEvidenceOfASurvivor(t *testing.T) {
	report := func(lost int64, digests ...string) trial.Report {
		return trial.Report{Outcome: trial.Survived, Runs: len(digests), Digests: digests, Totals: model.Counts{Lost: lost, Acked: 9}}
	}
	unmutated := result{Report: report(1, "a", "b", "c")}
	for want, mutated := range map[string]trial.Report{
		"survived, and changed 0 of 3 runs":              report(1, "a", "b", "c"),
		"survived, and changed 2 of 3 runs; lost 1 => 5": report(5, "a", "x", "y"),
		"survived, and changed 1 of 2 runs":              report(0, "a", "x"),
	} {
		assert.Equal(t, want, newResult(mutants.Mutant{}, mutated, unmutated).String())
	}
}
