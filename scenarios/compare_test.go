package scenarios_test

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios"
)

// isolation is a short scenario that loses records with acks=1 and none with acks=all.
const isolation = `version: 1
duration: 20s
cluster: {config: {min.insync.replicas: 2}}
faults: [{at: 2s, isolate: leader(orders/0), for: 15s}]
`

func write(t *testing.T, name, text string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
	return file
}

func load(t *testing.T, text string, opts scenarios.LoadOptions) *scenarios.Scenario {
	t.Helper()
	parsed, err := model.ParseScenario("mine.yaml", []byte(text))
	require.NoError(t, err)
	s, err := scenarios.New("mine.yaml", parsed, opts)
	require.NoError(t, err)
	return s
}

func axes(t *testing.T, texts ...string) (all []scenarios.Axis) {
	t.Helper()
	for _, text := range texts {
		axis, err := scenarios.ParseAxis(text)
		require.NoError(t, err)
		all = append(all, axis)
	}
	return all
}

func TestRowsAreTheSumsOfSingleRuns(t *testing.T) {
	comparison, err := scenarios.Compare(t.Context(), load(t, isolation, scenarios.LoadOptions{}), axes(t, "acks=1,all"),
		scenarios.SweepOptions{Seed: new(model.Seed(7)), Seeds: 4, Workers: 3})
	require.NoError(t, err)
	require.Len(t, comparison.Rows, 2)

	for i, acks := range []string{"1", "all"} {
		want := model.Row{Settings: map[string]string{"acks": acks}}
		commands := map[model.Seed]string{}
		for seed := model.Seed(7); seed < 11; seed++ {
			run, err := scenarios.Run(load(t, isolation, scenarios.LoadOptions{Set: []string{"acks=" + acks}}), seed, scenarios.RunOptions{})
			require.NoError(t, err)
			want.Add(run.Result)
			want.Conditions, commands[seed] = run.Conditions, run.Reproduce
		}
		want.GroupProtocol, want.FlushInterval, want.FaultFree = "classic", 30e6, comparison.Rows[i].FaultFree
		want.Worst.Reproduce = commands[want.Worst.Seed]
		assert.Equal(t, want, comparison.Rows[i])
	}
	assert.EqualValues(t, 4, comparison.Rows[0].RunsWithLoss)
	assert.Zero(t, comparison.Rows[1].RunsWithLoss)
}

func TestStoppedComparisonKeepsWholeSeeds(t *testing.T) {
	s, varied := load(t, isolation, scenarios.LoadOptions{}), axes(t, "acks=0,1,all")
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	partial, err := scenarios.Compare(ctx, s, varied, scenarios.SweepOptions{Seeds: 1000, Workers: 1, Progress: func(done, total int64) {
		assert.EqualValues(t, 3000, total)
		if done == 7 {
			stop()
		}
	}})
	require.ErrorIs(t, err, context.Canceled)
	require.True(t, partial.Partial)

	whole, err := scenarios.Compare(t.Context(), s, varied, scenarios.SweepOptions{Seeds: int(partial.Rows[0].Runs)})
	require.NoError(t, err)
	assert.Equal(t, whole.Rows, partial.Rows)
}

func TestBadComparisonRunsNothing(t *testing.T) {
	many := "=1" + strings.Repeat(",1", 1000)
	for want, c := range map[string]struct {
		vary []string
		opts scenarios.SweepOptions
	}{
		`acks is "2"`:             {vary: []string{"acks=1,2"}},
		`"acks" is varied twice`:  {vary: []string{"acks=1", "acks=0"}},
		`varied over "1" twice`:   {vary: []string{"acks=1,1"}},
		"are one setting":         {vary: []string{"flush.messages=1", "log.flush.interval.messages=2"}},
		"more than 1000 combinat": {vary: []string{"retries" + many}},
		"seeds is -1":             {opts: scenarios.SweepOptions{Seeds: -1}},
		"workers is -1":           {opts: scenarios.SweepOptions{Workers: -1}},
		"pass the last seed":      {opts: scenarios.SweepOptions{Seed: new(model.Seed(math.MaxUint64)), Seeds: 2}},
	} {
		c.opts.Progress = func(int64, int64) { t.Errorf("%s: a seed ran", want) }
		_, err := scenarios.Compare(t.Context(), load(t, isolation, scenarios.LoadOptions{}), axes(t, c.vary...), c.opts)
		assert.ErrorContains(t, err, want)
		assert.ErrorAs(t, err, new(*model.InputError), want)
	}
}

// standardMatrix runs one seed of the matrix under a kill, and returns the warnings too.
func standardMatrix(t *testing.T, opts scenarios.LoadOptions) (*model.Comparison, []string) {
	t.Helper()
	var warnings []string
	opts.Warn = func(warning string) { warnings = append(warnings, warning) }
	opts.Set = append(opts.Set, "profile=leader-kill")
	s, axes, err := scenarios.StandardMatrix(opts)
	require.NoError(t, err)
	comparison, err := scenarios.Compare(t.Context(), s, axes, scenarios.SweepOptions{Seeds: 1})
	require.NoError(t, err)
	return comparison, warnings
}

func TestSetHoldsAnAxisOfTheMatrixStill(t *testing.T) {
	matrix, warnings := standardMatrix(t, scenarios.LoadOptions{Set: []string{"log.flush.interval.messages=7"}})
	assert.Equal(t, []string{"acks"}, matrix.Axes)
	assert.Equal(t, []string{
		"you set profile=leader-kill, so the matrix does not vary profile",
		"you set log.flush.interval.messages=7, so the matrix does not vary flush",
	}, warnings)
}

func TestMatrixWaitsForALoneReplicasPageCache(t *testing.T) {
	_, axes, err := scenarios.StandardMatrix(scenarios.LoadOptions{Set: []string{"brokers=1"}})
	require.NoError(t, err)
	assert.Equal(t, []string{"profile=leader-power-loss"}, axes[0].Levels[1].Set)
}

func TestMatrixReplacesWhatFilesSayOfItsAxes(t *testing.T) {
	skipIfShort(t)
	plain, _ := standardMatrix(t, scenarios.LoadOptions{})
	matrix, warnings := standardMatrix(t, scenarios.LoadOptions{
		BrokerConfig:   write(t, "server.properties", "log.flush.interval.messages=1\nlog.flush.scheduler.interval.ms=50\n"),
		ProducerConfig: write(t, "producer.properties", "acks=all\nenable.idempotence=true\n"),
	})
	assert.Contains(t, warnings, "the comparison varies acks, so your own producer:acks=all is replaced")
	assert.Len(t, warnings, 5, "one for the profile, and one for each line of the files")
	for i := range plain.Rows {
		plain.Rows[i].Worst.Reproduce, matrix.Rows[i].Worst.Reproduce = "", ""
	}
	assert.Equal(t, plain.Rows, matrix.Rows)
}

func TestTheFlushIntervalCountsEveryProducer(t *testing.T) {
	// Four producers of 50 records a second share two partitions.
	s, err := scenarios.Load("busy", scenarios.LoadOptions{Set: []string{"flush.messages=100"}})
	require.NoError(t, err)
	comparison, err := scenarios.Compare(t.Context(), s, nil, scenarios.SweepOptions{Seeds: 1})
	require.NoError(t, err)
	assert.EqualValues(t, 1e6, comparison.Rows[0].FlushInterval)
}
