package scenarios_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios"
	"github.com/kafkasim/kafkasim/scenarios/simtest"
)

// These tests guard speed by counts, which a busy machine does not change. They must not
// run in parallel with others, whose allocations they would count.

// cost is the mean of some runs.
type cost struct{ events, allocations, bytes int64 }

func costOf(t *testing.T, s *scenarios.Scenario, seeds int64) (c cost) {
	run := func(seed model.Seed) int64 {
		report, err := scenarios.Run(s, seed, scenarios.RunOptions{SkipPorcupine: true})
		require.NoError(t, err)
		require.Equal(t, model.Held, report.Verdict)
		return report.Events
	}
	run(0) // the first run of a process builds tables
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for seed := range model.Seed(seeds) {
		c.events += run(1 + seed)
	}
	runtime.ReadMemStats(&after)
	c = cost{c.events / seeds, int64(after.Mallocs-before.Mallocs) / seeds, int64(after.TotalAlloc-before.TotalAlloc) / seeds}
	t.Logf("%+v", c)
	return c
}

func costOfText(t *testing.T, format string, args ...any) cost {
	return costOf(t, scenarioOfText(t, format, args...), 1)
}

func scenarioOfText(t testing.TB, format string, args ...any) *scenarios.Scenario {
	parsed, err := model.ParseScenario("cost", fmt.Appendf(nil, "version: 1\n"+format, args...))
	require.NoError(t, err)
	s, err := scenarios.New("cost", parsed, scenarios.LoadOptions{})
	require.NoError(t, err)
	return s
}

func TestCostOfTheReferenceRun(t *testing.T) {
	c := costOf(t, simtest.Load(t, "reference"), 8)
	assert.Less(t, c.events, int64(13_000))
	assert.Less(t, c.allocations, int64(6000))
	assert.Less(t, c.bytes, int64(1_900_000))
}

func TestCostOfARecord(t *testing.T) {
	const scenario, more = "producers: {checkout: {rate: 20, arrivals: even, records: %d}}\nduration: 300s", 5000
	few, many := costOfText(t, scenario, 10), costOfText(t, scenario, 10+more)
	assert.Less(t, many.events-few.events, int64(12*more))
	assert.Less(t, many.allocations-few.allocations, int64(more/5))
}

func TestCostOfAnIdleHour(t *testing.T) {
	c := costOfText(t, "producers: {checkout: {records: 10}}\nduration: 1h")
	assert.Less(t, c.events, int64(160_000))
	assert.Less(t, c.allocations, int64(60_000))
}

// Without a backoff, the member would send its 20 results again 8,000 times while the run settles.
func TestResultsThatAreRefusedForEverAreBounded(t *testing.T) {
	report, err := scenarios.Run(scenarioOfText(t, `kafka: "0.10.1"
topics: {orders: {}, results: {config: {min.insync.replicas: 3}}}
producers: {checkout: {topic: orders, records: 20}}
groups: {billing: {topics: [orders], processing: 0s, output: {topic: results, config: {acks: all}}}}
duration: 10s
faults: [{at: 0s, stop: follower(results/0), for: forever}]`), 1, scenarios.RunOptions{})
	require.NoError(t, err)
	assert.Equal(t, model.Permitted, report.Verdict)
	assert.Less(t, report.Counts.Offered, int64(50_000))
}

// The number in the refusal must be one that such a run really reaches.
func TestRefusalForIdleEventsIsALowerBound(t *testing.T) {
	skipIfShort(t)
	const scenario = "kafka: %s\ncluster: {brokers: 100}\nhardware: {network: {latency: %s}}\nproducers: {checkout: {records: 1}}\nduration: %s"
	const long, short = 90 * 24 * time.Hour, 10 * time.Minute
	for _, c := range [][2]string{{"4.1", "100us"}, {"4.1", "100ms"}, {"0.10.2", "100us"}} {
		parsed, err := model.ParseScenario("long", fmt.Appendf(nil, "version: 1\n"+scenario, c[0], c[1], long))
		if err == nil {
			_, err = parsed.Resolve()
		}
		require.Error(t, err)
		_, claim, _ := strings.Cut(err.Error(), "at least ")
		var bound int64
		_, err = fmt.Sscanf(claim, "%d events even when idle", &bound)
		require.NoError(t, err)
		assert.Less(t, bound/int64(long/short), costOfText(t, scenario, c[0], c[1], short).events, c)
	}
}

func TestCostOfTenTimesThePartitions(t *testing.T) {
	skipIfShort(t)
	const scenario = "topics: {orders: {partitions: %d}}\nproducers: {checkout: {keys: 100000}}\nprofile: leader-kill"
	few, many := costOfText(t, scenario, 100), costOfText(t, scenario, 1000)
	assert.Less(t, many.events, 12*few.events)
	assert.Less(t, many.allocations, 12*few.allocations)
	assert.Less(t, many.bytes, 12*few.bytes)
}

// BenchmarkReference is for profiles. The ratio to kfake is in conformance/speed.
func BenchmarkReference(b *testing.B) { benchmarkReference(b, model.Controllers{}) }

func BenchmarkThreeVoters(b *testing.B) { benchmarkReference(b, model.Controllers{Count: 3}) }

func benchmarkReference(b *testing.B, controllers model.Controllers) {
	reference, err := scenarios.Load("reference", scenarios.LoadOptions{})
	require.NoError(b, err)
	changed, err := reference.Model()
	require.NoError(b, err)
	changed.Cluster.Controllers = controllers
	reference, err = scenarios.New("reference", changed, scenarios.LoadOptions{})
	require.NoError(b, err)
	b.ReportAllocs()
	_, err = scenarios.Compare(b.Context(), reference, nil, scenarios.SweepOptions{Seeds: b.N, Workers: 1})
	require.NoError(b, err)
}
