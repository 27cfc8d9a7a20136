package recorded

import (
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
)

func TestACorrectedModelDoesNotRaiseTheFirstTryScore(t *testing.T) {
	seen := Outcome{Verdict: model.Held, Figures: map[string]int64{"acked": 5}}
	try := func(name string, predicted Outcome) FirstTry {
		kafka := &Case{Runs: []RealRun{{Outcome: seen}}}
		return FirstTry{Comparison{Name: name, Case: kafka, Simulated: []Outcome{predicted}}, Comparison{Name: name, Case: kafka, Simulated: []Outcome{seen}}}
	}
	tries := []FirstTry{
		try("right", seen),
		try("count", Outcome{Verdict: model.Held, Figures: map[string]int64{"acked": 4}}),
		try("kind", Outcome{Verdict: model.Permitted, Figures: seen.Figures}),
	}
	assert.Contains(t, FirstTriesScoreMarkdown(tries), "| **At the first try** | **2** | **1** |\n| With today's model | 3 | 3 |\n")
	text := FirstTriesMarkdown(tries)
	assert.Contains(t, text, "every aspect: `right`.\n")
	assert.Contains(t, text, "| count | acked 4 | in kind; differs: acked in 1 of 1 | full |\n")
	assert.Contains(t, text, "| kind | acked 5 | **no**")
}

func TestAPredictionIsStoredOnlyOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "case.json")
	first := &Prediction{Version: Version, Outcomes: []Outcome{{Verdict: model.Held}, {Verdict: model.Permitted}}}
	require.NoError(t, first.Store(path))
	require.ErrorIs(t, (&Prediction{Version: Version}).Store(path), fs.ErrExist)
	stored, err := ReadPrediction(path)
	require.NoError(t, err)
	assert.Equal(t, first, stored)
}
