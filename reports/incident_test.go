package reports

import (
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
)

// boundedComparison is the example with 50 records a second, where acks=all cannot lose under a kill.
func boundedComparison() *model.Comparison {
	c := exampleComparison()
	for i, most := range []int64{300, 0, 400, 100} {
		c.Rows[i].RecordsPerSecond, c.Rows[i].Reach = 50, &model.Reach{Records: most}
	}
	c.Rows[2].Reach.Behind, c.Rows[2].Reach.Assumes = 150_000, []string{"the sun rises"}
	return c
}

func TestEveryFormatTellsCannotFromNoneSeen(t *testing.T) {
	seen, promised := everyFormat(t, exampleComparison()), everyFormat(t, boundedComparison())
	for _, format := range []string{"text", "markdown", "html", "svg"} {
		assert.Contains(t, seen[format], noneSeen, format)
		assert.NotContains(t, seen[format], "promises", format)
		assert.NotContains(t, promised[format], noneSeen, format)
		assert.Contains(t, strings.Join(strings.Fields(promised[format]), " "), "assume that no fetch or fsync takes over 150 ms", format)
	}
	assert.Regexp(t, `\nall +cannot +100 +4 ms\n`, promised["text"])
	assert.Equal(t, 1, strings.Count(promised["json"], `"cannot_lose": true`))
	assert.NotContains(t, seen["json"], `"cannot_lose": true`)
}

func TestAReachNarrowsTheIntervalUntilARunRefutesIt(t *testing.T) {
	high := func(c *model.Comparison) float64 { return summary(t, c).cells[3].LostPerIncident.High }
	unbounded := high(exampleComparison())
	assert.InDelta(t, 100, high(boundedComparison()), 1e-9)
	require.Greater(t, unbounded, 120.0)

	for name, refute := range map[string]func(*model.Row){
		"a greater loss":  func(r *model.Row) { r.Reach.Records = 99 },
		"a broken rule":   func(r *model.Row) { r.Reach.Records = 0 },
		"a backlog":       func(r *model.Row) { r.MetricSums.Backlog = 1 },
		"a later backlog": func(r *model.Row) { r.FaultFree.Backlog = 1 },
	} {
		c := boundedComparison()
		refute(&c.Rows[3])
		assert.Equal(t, unbounded, high(c), name)
		assert.Equal(t, strings.Contains(name, "backlog"), strings.Contains(comparisonText(t, c), "NO STEADY STATE"), name)
	}
}

func TestAYearLeadsAndCountsNothingForWhatCannotBeLost(t *testing.T) {
	c := boundedComparison()
	c.PerYear = map[model.ProfileName]float64{model.ProfileLeaderKill: 100, model.ProfilePowerOutage: 0.1}
	s := summary(t, c)
	y := s.configs[1].year
	assert.InDelta(t, 10, y.Lost.High, 1e-9)
	assert.Less(t, y.ChanceOfLoss.High, 0.1)
	assert.InDelta(t, 100.1*9.2, y.WithoutWrites.Value, 1e-9)
	assert.Equal(t, model.ProfileLeaderKill, s.configs[0].year.Widest)
	assert.Regexp(t, `^In a year with 100 leader-kill and 0.1 power-outage, .* least with acks=all, which loses 10 records \(95% interval: 9\.\d-10\), .*`+
		`It goes 921 s without writes .* greatest with acks=1: 3,030 records .* 99% of that from leader-kill`, s.conclusion())
	page := written(t, s.WriteHTML)
	assert.Less(t, strings.Index(page, `id="year"`), strings.Index(page, `id="heat"`))
}

func TestAnOlderReleasesShardStillReports(t *testing.T) {
	c := exampleComparison()
	c.PerYear = map[model.ProfileName]float64{model.ProfileLeaderKill: 6}
	for i := range c.Resamples.Rows {
		c.Resamples.Rows[i].WithoutAcks, c.Resamples.Rows[i].WithoutReads = nil, nil
	}
	out := everyFormat(t, c)
	assert.Contains(t, out["json"], `"without_writes_seconds": null`)
	assert.Regexp(t, `\n1 +180 +\S+ +45% +\S+ +- +-\n`, out["text"])
}

func TestCrossZoneBytesArePartOfThePrice(t *testing.T) {
	c := exampleComparison()
	assert.NotContains(t, comparisonText(t, c), "zones")
	c.Rows[0].MetricSums.CrossZoneBytes, c.Rows[0].FaultFree.CrossZoneBytes = 100*7e6, 8e6
	assert.Regexp(t, `(?s) zones\n1 [^\n]* 8 MB\n.* zones\nleader-kill +1 [^\n]* 7 MB\n`, comparisonText(t, c))
}

// aimedRuns is a row whose chance of loss is a tenth of its exposed share, and elsewhere besides. Each run has its own exposed share, of 1% on average.
func aimedRuns(t *testing.T, random *rand.Rand, first model.Seed, runs int, elsewhere float64) *cell {
	t.Helper()
	c := &model.Comparison{FirstSeed: first, Rows: []model.Row{{
		Conditions: exampleConditions(), Reach: &model.Reach{Records: 5}, Rare: &model.RareSums{Heaviest: 10 * million},
	}}}
	for i := range model.Seed(runs) {
		share, chance := 0.005+random.Float64()/100, elsewhere
		aim := model.Aim{Weight: 10 * million, ExposedWeight: model.PPM(million * share / (0.9 + 0.1*share))}
		if aim.Exposed = random.Float64() < 0.9+0.1*share; aim.Exposed {
			aim.Weight, chance = aim.ExposedWeight, 0.1
		}
		var lost int64
		if random.Float64() < chance {
			lost = 1 + random.Int64N(3)
		}
		c.AddAimed([]model.Result{losing(first+i, lost)}, []model.Aim{aim})
	}
	return summary(t, c).cells[0]
}

func TestIntervalsOfAimedRunsCoverTheTrueLoss(t *testing.T) {
	skipIfShort(t)
	for name, elsewhere := range map[string]float64{"only at exposed moments": 0, "often elsewhere too": 0.2} {
		random, chance, misses := rand.New(rand.NewPCG(11, 12)), 0.001+0.99*elsewhere, map[string]int{}
		for trial := range model.Seed(trials) {
			c := aimedRuns(t, random, 1+1000*trial, 200, elsewhere)
			if !c.LossInterval.holds(chance) {
				misses["chance"]++
			}
			if !c.LostPerIncident.holds(2 * chance) {
				misses["records"]++
			}
		}
		t.Log(name, "missed", misses)
		assert.LessOrEqual(t, max(misses["chance"], misses["records"]), mostMisses, name)
	}
}

func TestALossElsewhereEndsTheAssumptionOfAimedRuns(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 14))
	assert.Less(t, aimedRuns(t, random, 1, 200, 0).heaviest(), model.PPM(20_000))
	assert.EqualValues(t, 10*million, aimedRuns(t, random, 1, 200, 1).heaviest())
}

func TestLostExistingDataIsNeverAQuietPass(t *testing.T) {
	c := boundedComparison()
	c.Rows[1].MetricSums.ExistingBytesLost = 100 * 10e9
	out := everyFormat(t, c)
	for _, format := range []string{"text", "markdown", "html"} {
		assert.Contains(t, strings.Join(strings.Fields(out[format]), " "), "EXISTING DATA LOST: in 1 of 4 rows, the mean incident also lost up to 10 GB", format)
	}
	assert.Regexp(t, `\nall +existing lost +100 `, out["text"])
	assert.NotContains(t, out["json"], `"cannot_lose": true`)
	assert.NotContains(t, summary(t, c).conclusion(), "least with acks=all")

	tests := []model.TestReport{{Scenario: "archive", Row: c.Rows[1]}}
	assert.Contains(t, written(t, func(w io.Writer) error { return WriteTests(w, tests) }), "of existing data LOST")
}

func TestARunThatWasCutShortGetsAnAlert(t *testing.T) {
	c := boundedComparison()
	assert.NotContains(t, comparisonText(t, c), "CUT SHORT")
	c.Rows[0].RunsCutShort = 1
	assert.Contains(t, comparisonText(t, c), "CUT SHORT: in 1 of 4 rows")
}

func TestCannotLoseDoesNotHideSkippedRecords(t *testing.T) {
	c := &model.Comparison{Axes: []string{"commit"}, FirstSeed: 1, Seeds: 1, Pairs: []model.Pair{{Base: 0, Other: 1}}}
	for _, level := range []string{"early", "late"} {
		c.Rows = append(c.Rows, model.Row{Settings: map[string]string{"commit": level}, Conditions: exampleConditions(), Reach: &model.Reach{}})
	}
	skipping := losing(1, 0)
	skipping.Counts.Skipped = 7
	c.Add([]model.Result{skipping, losing(1, 0)})
	assert.Contains(t, comparisonText(t, c), `NEVER PROCESSED: in 1 row without loss, groups missed 7 records`)
	assert.Contains(t, summary(t, c).conclusion(), "among them commit=late")
}

func TestAGivenStartCanComeBeforeTheSteadyState(t *testing.T) {
	for at, steady := range map[model.Micros]bool{0: true, 1e6: false, 40e6: true} {
		c := boundedComparison()
		c.Rows[2].Conditions.SteadyFrom, c.Rows[2].Conditions.SteadyTo, c.Rows[2].Conditions.IncidentAt = 35e6, 70e6, at
		assert.Equal(t, steady, summary(t, c).cells[2].Steady, at)
		assert.Equal(t, !steady, strings.Contains(strings.Join(strings.Fields(comparisonText(t, c)), " "), "before a steady state"), at)
	}
}
