package reports

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kafkasim/kafkasim/model"
)

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

// stopping is a comparison in which nothing is lost. The writes of its faster configuration stop in every tenth outage.
func stopping(change func(*model.Result)) *model.Comparison {
	example := exampleComparison()
	c := &model.Comparison{Version: 1, Scenario: "standard", Axes: example.Axes, FirstSeed: 1, Seeds: 100, Pairs: []model.Pair{{Other: 1}, {Base: 2, Other: 3}}}
	for _, row := range example.Rows {
		c.Rows = append(c.Rows, model.Row{Settings: row.Settings, Conditions: row.Conditions, FaultFree: row.FaultFree})
	}
	for seed := model.Seed(1); seed <= 100; seed++ {
		results := []model.Result{losing(seed, 0), losing(seed, 0), losing(seed, 0), losing(seed, 0)}
		if seed%10 == 0 {
			results[2].Writes, results[2].Metrics.WithoutWrites = model.ServiceStops, 27.2e6
		}
		for i := range results {
			change(&results[i])
		}
		c.Add(results)
	}
	return c
}

func TestEveryFormatSaysThatWritesStop(t *testing.T) {
	c := stopping(func(*model.Result) {})
	c.PerYear = map[model.ProfileName]float64{model.ProfilePowerOutage: 1}
	out := everyFormat(t, c)
	for _, want := range []string{
		"power-outage 1 stop 10 11 s continue 0 0 power-outage all pause 0 9.2 s continue 0 0",
		"1 none seen none seen (stop) 2 ms all none seen none seen 4 ms",
		"Over all rows, writes stop in 10 of 400 runs, reads continue.",
	} {
		assert.Contains(t, oneLine(out["text"]), want)
	}
	s := summary(t, c)
	for _, table := range []table{s.lossTable(), s.yearTable()} {
		head, rows := table.grid()
		last := len(head) - 1
		assert.Equal(t, "any stop", head[last], table.id)
		assert.Equal(t, []string{"yes", "no"}, []string{rows[len(rows)-2][last], rows[len(rows)-1][last]}, table.id)
	}
	assert.Contains(t, out["markdown"], "| power-outage | 1 | stop | 10 | 11 s | continue | 0 | 0 |")
	assert.Contains(t, out["csv"], ",stop,continue,10,0,")
	assert.Contains(t, out["json"], `"runs_writes_stop": 10`)
	assert.Equal(t, 1, strings.Count(out["html"], `class="service stops">writes stop, reads continue<`))
	assert.Equal(t, 1, strings.Count(out["svg"], `>writes stop, reads continue<`))
	assert.Equal(t, 3, strings.Count(out["svg"], `>writes pause, reads continue<`))
}

func TestAConfigurationThatStopsIsNotPreferredInSilence(t *testing.T) {
	assert.Contains(t, summary(t, stopping(func(*model.Result) {})).conclusion(), "among them acks=all.", "although acks=1 is faster")

	everywhere := stopping(func(r *model.Result) { r.Reads = model.ServiceStops })
	assert.Contains(t, summary(t, everywhere).conclusion(), "With it, reads stop under leader-kill and power-outage.")
}

func TestAnOlderResultDoesNotReadAsContinue(t *testing.T) {
	out := everyFormat(t, stopping(func(r *model.Result) { r.Writes, r.Reads = "", "" }))
	for format, text := range out {
		assert.NotContains(t, text, "continue", format)
	}
	assert.Contains(t, oneLine(out["text"]), "leader-kill 1 not measured - 9.2 s not measured - -")
	assert.Contains(t, out["svg"], "writes and reads not measured")
	assert.Contains(t, out["csv"], ",false,false,0,0,,,,,,,1,0,,1,,,,,,,,,,0,0,0,0,0,,,,,,,,,0,")

	run := oneLine(written(t, func(w io.Writer) error { return WriteRun(w, &model.RunReport{}) }))
	assert.Contains(t, run, "Writes: not measured Reads: not measured Latency")
}

func TestATestSaysWhatStopsAndWhySendsFailed(t *testing.T) {
	failing := func(r *model.Result) {
		if r.Writes == model.ServiceStops {
			r.Counts.Failed, r.Counts.Offered = 7, 1007
			r.Failures = []model.FailedSends{{Outcome: model.Failed, Cause: model.CauseDeliveryTimeout, Count: 5}, {Outcome: model.Failed, Cause: model.CauseBufferFull, Count: 2}}
		}
	}
	c := stopping(failing)
	tests := []model.TestReport{{Scenario: "mine.yaml", Row: c.Rows[2]}}
	const want = `1 test passed, in 100 runs. A test passes if it meets its "expect". Of those that passed, 1 test had writes or reads stop. ` +
		"ok mine.yaml: 100 runs, 0 with loss; 70 failed in total; writes stop in 10 of 100 runs (11 s in the mean run), reads continue " +
		"sends failed: 50 delivery-timeout, 20 buffer-full"
	assert.Equal(t, want, oneLine(written(t, func(w io.Writer) error { return WriteTests(w, tests) })))
	assert.Contains(t, written(t, func(w io.Writer) error { return WriteTestsJUnit(w, tests) }), "writes stop in 10 of 100 runs")
	assert.Contains(t, oneLine(comparisonText(t, c)), "power-outage 1 70 50 delivery-timeout 0 -")
}

func TestARemedySaysWhatStopsWithIt(t *testing.T) {
	remedy := model.Trial{Changes: []string{"acks=all"}, Prevents: true, Verdict: model.Held, Writes: model.ServiceStops, Reads: model.ServiceContinues}
	run := &model.RunReport{
		Result:  model.Result{Writes: model.ServiceContinues, Reads: model.ServiceContinues},
		Stories: []model.Story{{Fate: model.FateLost, Trials: []model.Trial{remedy}}, {Fate: model.FateLost, Trials: []model.Trial{remedy}}},
	}
	outcome := func(story int) string { text, _ := outcomeOfTrials(run, story); return text }
	assert.Equal(t, "Prevented by acks=all: the same seed then has 0 lost. With it, writes stop.", outcome(0))
	assert.Equal(t, "Prevented by acks=all, as in story 1. With it, writes stop.", outcome(1))

	run.Writes = model.ServiceStops
	assert.Contains(t, outcome(0), "It costs nothing of note in this run. With it, writes stop, as they do without it.")
}

func TestStopsOfDifferentRunsAreNotCountedAsOne(t *testing.T) {
	c := stopping(func(*model.Result) {})
	c.Rows[3].Reads, c.Rows[3].RunsReadsStop = model.ServiceStops, c.Rows[2].RunsWritesStop
	assert.Contains(t, summary(t, c).conclusion(), "Over all rows, writes stop in 10 of 400 runs, reads stop in 10 of 400 runs.")

	always := stopping(func(r *model.Result) { r.Writes, r.Reads = model.ServiceStops, model.ServiceStops })
	assert.Contains(t, summary(t, always).conclusion(), "Over all rows, writes and reads stop in 400 of 400 runs.")
}

func TestAMedianThatAnOutageRaisedSaysSo(t *testing.T) {
	run := &model.RunReport{Result: model.Result{Metrics: model.Metrics{AckP50: 6500}}}
	price := func(p50 model.Micros) string {
		return priceOf(run, model.Trial{Metrics: model.Metrics{AckP50: p50, WithoutWrites: 21e6}})
	}
	assert.Contains(t, price(5.7e6), "ack p50, outage included, 5.7 s (was 6.5 ms)")
	assert.Contains(t, price(8300), "ack p50 8.3 ms (was 6.5 ms)")
}
