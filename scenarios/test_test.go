package scenarios_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/reports"
	"github.com/kafkasim/kafkasim/scenarios"
)

func test(t *testing.T, text string, opts scenarios.SweepOptions) []model.TestReport {
	t.Helper()
	tests, err := scenarios.Test(t.Context(), []*scenarios.Scenario{load(t, text, scenarios.LoadOptions{})}, opts)
	require.NoError(t, err)
	return tests
}

func TestEachVariantHasItsOwnExpectation(t *testing.T) {
	tests := test(t, isolation+`seeds: 5
expect: {lost: 0}
variants:
  leaky: {set: {acks: 1}, expect: {lost: some}}
  wrong: {set: {acks: 1}, expect: {lost: 0}}
`, scenarios.SweepOptions{})
	require.Len(t, tests, 3)
	assert.True(t, tests[0].Passed())
	assert.True(t, tests[1].Passed())

	wrong := tests[2]
	assert.EqualValues(t, 5, wrong.FailedRuns)
	require.Len(t, wrong.Failures, 3)
	assert.Regexp(t, `^lost is \d+; want 0$`, wrong.Failures[1].Problems[0])
	assert.Equal(t, "kafkasim test mine.yaml --variant wrong --seed 2", wrong.Failures[1].Reproduce)
}

func TestSomeIsJudgedOnlyWhenAllOwnSeedsRan(t *testing.T) {
	const text = isolation + "seed: 5\nseeds: 3\nexpect: {lost: some}\n"
	for _, c := range []struct {
		opts   scenarios.SweepOptions
		runs   int64
		judged bool
	}{
		{scenarios.SweepOptions{}, 3, true},
		{scenarios.SweepOptions{Seeds: 4}, 4, true},
		{scenarios.SweepOptions{Seeds: 2}, 2, false},
		{scenarios.SweepOptions{Seed: new(model.Seed(5))}, 1, false},
		{scenarios.SweepOptions{Seed: new(model.Seed(6)), Seeds: 3}, 3, false},
	} {
		report := test(t, text, c.opts)[0]
		assert.Equal(t, c.runs, report.Runs)
		assert.Equal(t, c.judged, report.Unjudged == nil, "%+v", c.opts)
		if assert.Equal(t, c.judged, !report.Passed(), "%+v", c.opts) && c.judged {
			assert.Equal(t, "kafkasim test mine.yaml --seed 5 --seeds 3", report.Failures[0].Reproduce)
		}
	}
}

func TestMaxSeedsCapsTheFlags(t *testing.T) {
	assert.EqualValues(t, 3, test(t, isolation+"seeds: 2\nmax-seeds: 3\n", scenarios.SweepOptions{Seeds: 1000})[0].Runs)
}

func TestInconclusiveRunFailsUnlessExpected(t *testing.T) {
	const nothingAcked = "version: 1\nduration: 5s\nseeds: 1\nfaults: [{at: 0s, kill: producer/checkout}]\n"
	report := test(t, nothingAcked, scenarios.SweepOptions{})[0]
	require.False(t, report.Passed())
	assert.Contains(t, report.Failures[0].Problems[0], "inconclusive: ")

	assert.True(t, test(t, nothingAcked+"expect: {verdict: inconclusive}\n", scenarios.SweepOptions{})[0].Passed())
}

func TestAnInterruptedTestReportsWhatHasFinished(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s := load(t, "version: 1\nduration: 1s\nseeds: 100\nvariants: {second: {expect: {lost: some}}, third: {set: {acks: 1}}}\n", scenarios.LoadOptions{})
	tests, err := scenarios.Test(ctx, []*scenarios.Scenario{s}, scenarios.SweepOptions{Workers: 1, Observe: func(index int, _ model.Result) {
		if index == 1 {
			cancel()
		}
	}})
	require.ErrorIs(t, err, context.Canceled)

	var text, junit strings.Builder
	require.NoError(t, reports.WriteTests(&text, tests))
	assert.Regexp(t, `^PARTIAL: stopped after 1 of 3 tests.\n1 test passed.*\n(.+\n)*\nok +mine.yaml: 100 runs.*\npart +mine.yaml/second: .*\n +not judged: "some" for lost,.*\n$`, text.String())
	require.NoError(t, reports.WriteTestsJUnit(&junit, tests))
	assert.Contains(t, junit.String(), `tests="3" failures="0" errors="0" skipped="2"`)
}
