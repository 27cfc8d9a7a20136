package scenarios_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios/internal/recorded"
)

// TestNewCasesArePredicted wants the model's answer to each case that has yet to run on real Kafka. With -update it stores those that are missing.
func TestNewCasesArePredicted(t *testing.T) {
	for _, c := range conformanceCases(t) {
		path := filepath.Join(conformanceDir, "predicted", c.file)
		if _, err := os.Stat(filepath.Join(conformanceDir, "real", c.file)); err == nil {
			continue
		}
		if _, err := os.Stat(path); err != nil && *update {
			predict(t, c, path)
		}
		require.FileExists(t, path, "to store it: go test ./scenarios -run TestNewCasesArePredicted -update")
	}
}

func predict(t *testing.T, c conformanceCase, path string) {
	t.Helper()
	scenario := c.scenario.Clone()
	scenario.Description, scenario.Variants = "", nil
	text, err := scenario.Marshal()
	require.NoError(t, err)
	p := recorded.Prediction{Version: recorded.Version, Date: time.Now().UTC().Truncate(time.Second), Scenario: string(text)}
	if p.Outcomes = simulatedOutcomes(t, c.scenario); !t.Failed() { // a case that misses its own expectation is not finished
		require.NoError(t, p.Store(path))
	}
}

// firstTry sets a case's prediction beside today's comparison, if the case has one.
func firstTry(t *testing.T, c conformanceCase, today recorded.Comparison) (try recorded.FirstTry, found bool) {
	t.Helper()
	p, err := recorded.ReadPrediction(filepath.Join(conformanceDir, "predicted", c.file))
	if errors.Is(err, fs.ErrNotExist) {
		return try, false
	}
	require.NoError(t, err)
	require.Len(t, p.Outcomes, conformanceSeeds, c.file)
	require.Equal(t, scriptOf(t, c.file, today.Case.Scenario), scriptOf(t, c.file, p.Scenario), "%s was predicted for another scenario; give the new one a new name", c.file)
	for _, run := range today.Case.Runs {
		require.True(t, p.Date.Before(run.Date), "%s ran on Kafka before it was predicted", c.file)
	}
	predicted, err := model.ParseScenario(c.file, []byte(p.Scenario))
	require.NoError(t, err)
	return recorded.FirstTry{Predicted: recorded.Comparison{Name: c.name, Case: today.Case, Simulated: p.Outcomes, Expect: predicted.Expect}, Today: today}, true
}
