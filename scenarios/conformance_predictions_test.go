package scenarios_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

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
