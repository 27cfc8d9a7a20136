package scenarios_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios"
	"github.com/kafkasim/kafkasim/scenarios/internal/recorded"
)

const (
	conformanceDir   = "testdata/conformance"
	conformanceDoc   = "../docs/conformance.md"
	conformanceSeeds = 40
)

// TestConformance holds the model to the recorded runs of real Kafka. Each case must
// agree in kind, and the docs must list every other difference.
func TestConformance(t *testing.T) {
	skipIfShort(t)
	var all []recorded.Comparison
	var tries []recorded.FirstTry
	for _, c := range conformanceCases(t) {
		today := compareWithKafka(t, c)
		all = append(all, today)
		if try, found := firstTry(t, c, today); found {
			tries = append(tries, try)
		}
	}
	stored, err := os.ReadDir(filepath.Join(conformanceDir, "real"))
	require.NoError(t, err)
	assert.Len(t, stored, len(all), "every recording has its scenario")
	stored, err = os.ReadDir(filepath.Join(conformanceDir, "predicted"))
	require.NoError(t, err)
	assert.Len(t, stored, len(tries), "every prediction has its scenario")

	data, err := os.ReadFile(conformanceDoc)
	require.NoError(t, err)
	doc := strings.ReplaceAll(string(data), "\r\n", "\n")
	want := withSection(t, doc, "score", recorded.ScoreMarkdown(all))
	want = withSection(t, want, "score of predictions", recorded.FirstTriesScoreMarkdown(tries))
	want = withSection(t, want, "results", recorded.Markdown(all))
	want = withSection(t, want, "predictions", recorded.FirstTriesMarkdown(tries))
	if *update {
		require.NoError(t, os.WriteFile(conformanceDoc, []byte(want), 0o600))
		return
	}
	assert.Equal(t, want, doc, "to rewrite it: go test ./scenarios -run TestConformance -update")
}

// withSection replaces one of the page's generated parts.
func withSection(t *testing.T, doc, name, text string) string {
	t.Helper()
	start, end := "<!-- "+name+" -->\n", "<!-- end of "+name+" -->"
	section := regexp.MustCompile("(?s)" + start + ".*" + end)
	require.Regexp(t, section, doc)
	return section.ReplaceAllLiteralString(doc, start+text+end)
}

// scriptOf returns the script of a stored scenario, as today's format writes it.
func scriptOf(t *testing.T, file, text string) string {
	t.Helper()
	scenario, err := model.ParseScenario(file, []byte(text))
	require.NoError(t, err)
	script, err := recorded.Script(scenario)
	require.NoError(t, err)
	return script
}

// conformanceCase is a scenario of the suite, or one variant of it.
type conformanceCase struct {
	name     string
	file     string // of its recording, and of its prediction
	scenario *model.Scenario
}

func conformanceCases(t *testing.T) (cases []conformanceCase) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(conformanceDir, "*.yaml"))
	require.NoError(t, err)
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		scenario, err := model.ParseScenario(file, data)
		require.NoError(t, err)
		name := strings.TrimSuffix(filepath.Base(file), ".yaml")
		cases = append(cases, conformanceCase{name, recorded.FileName(name, ""), scenario})
		for _, v := range scenario.Variants {
			variant, err := scenario.Variant(v.Name)
			require.NoError(t, err)
			cases = append(cases, conformanceCase{name + " " + v.Name, recorded.FileName(name, v.Name), variant})
		}
	}
	return cases
}

func compareWithKafka(t *testing.T, of conformanceCase) recorded.Comparison {
	t.Helper()
	file, scenario := of.file, of.scenario
	kafka, err := recorded.Read(filepath.Join(conformanceDir, "real", file))
	require.NoError(t, err)
	require.NotEmpty(t, kafka.Runs, file)
	script, err := recorded.Script(scenario)
	require.NoError(t, err)
	require.Equal(t, scriptOf(t, file, kafka.Scenario), script, "%s is of another scenario; record it again", file)

	c := recorded.Comparison{Name: of.name, Case: kafka, Expect: scenario.Expect}
	c.Simulated = simulatedOutcomes(t, scenario)
	assert.True(t, c.AgreesInKind(), "%s: %v", file, c.Differences())
	return c
}

func simulatedOutcomes(t *testing.T, scenario *model.Scenario) (outcomes []recorded.Outcome) {
	t.Helper()
	for seed := range model.Seed(conformanceSeeds) {
		outcomes = append(outcomes, simulatedOutcome(t, scenario, seed+1))
	}
	return outcomes
}

var flushLine = regexp.MustCompile(`(?m)^\s*(\S+)\s+broker/(\d+)\s+orders/0 is flushed below`)

func simulatedOutcome(t *testing.T, scenario *model.Scenario, seed model.Seed) recorded.Outcome {
	t.Helper()
	setup, err := scenario.Resolve()
	require.NoError(t, err)
	loaded, err := scenarios.New("conformance", scenario, scenarios.LoadOptions{})
	require.NoError(t, err)
	var trace strings.Builder
	opts := scenarios.RunOptions{SkipPorcupine: true}
	if len(setup.Faults) == 0 {
		opts.Trace = &trace
	}
	run, err := scenarios.Run(loaded, seed, opts)
	require.NoError(t, err)
	assert.Empty(t, scenario.Expect.CheckRun(run.Result), "%s, seed %d", scenario.Description, seed)

	var states []recorded.State
	for _, e := range run.Facts.Events {
		if slices.Contains([]model.ClusterEventKind{model.EventElected, model.EventISRShrank, model.EventISRGrew}, e.Kind) {
			states = append(states, recorded.State{At: e.At, Partition: e.Partition, Leader: e.Broker, ISR: e.ISR})
		}
	}
	outcome, _ := recorded.Judge(setup, run.History, states)
	if opts.Trace != nil {
		outcome.Fsyncs = countFlushes(t, setup, trace.String())
	}
	return outcome
}

func countFlushes(t *testing.T, setup *model.Setup, trace string) []int {
	t.Helper()
	flushes := make([]int, setup.Brokers)
	for _, match := range flushLine.FindAllStringSubmatch(trace, -1) {
		at, err := time.ParseDuration(match[1] + "s")
		require.NoError(t, err)
		var broker int
		_, err = fmt.Sscan(match[2], &broker)
		require.NoError(t, err)
		if at >= 0 && at < setup.Duration {
			flushes[broker-1]++
		}
	}
	return flushes
}
