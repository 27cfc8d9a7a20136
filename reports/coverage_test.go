package reports

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/reports/internal/stats"
)

// skipIfShort skips a test of coverage, whose bounds hold only for its full number of trials.
func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("measuring coverage takes many trials")
	}
}

// synthetic is a comparison of made-up runs, each of which gives every row's loss.
func synthetic(t *testing.T, first model.Seed, runs int, losses func() []int64) *Summary {
	t.Helper()
	c := &model.Comparison{Axes: []string{"row"}, FirstSeed: first}
	for i := range model.Seed(runs) {
		results := mapped(losses(), func(lost int64) model.Result { return losing(first+i, lost) })
		for row := len(c.Rows); row < len(results); row++ {
			c.Rows = append(c.Rows, model.Row{Settings: map[string]string{"row": count(row)}, Conditions: exampleConditions()})
			if row > 0 {
				c.Pairs = append(c.Pairs, model.Pair{Other: row})
			}
		}
		c.Add(results)
	}
	c.PerYear = map[model.ProfileName]float64{model.ProfileLeaderKill: 2}
	return summary(t, c)
}

func (i Interval) holds(x float64) bool { return i.Low <= x && x <= i.High }

// A 95% interval misses more than 17 of 200 times with a chance of 1%.
const (
	trials     = 200
	mostMisses = 17
)

func TestBootstrapCoversTheTrueLoss(t *testing.T) {
	skipIfShort(t)
	for name, c := range map[string]struct {
		chance, mean float64 // of any loss in a run, and of the records lost
		draw         func(*rand.Rand) int64
	}{
		"every run":   {0.999, 499.5, func(r *rand.Rand) int64 { return r.Int64N(1000) }},
		"rare bursts": {0.03, 27, func(r *rand.Rand) int64 { return 900 * (r.Int64N(100) / 97) }},
		// Most samples hold only the small losses, which is where a plain bootstrap fails.
		"a trickle and a flood": {1, 1 + 9, func(r *rand.Rand) int64 { return 1 + 900*(r.Int64N(100)/99) }},
	} {
		random, misses := rand.New(rand.NewPCG(1, 2)), map[string]int{}
		for trial := range model.Seed(trials) {
			s := synthetic(t, 1+100*trial, 30, func() []int64 { return []int64{c.draw(random)} })
			for figure, holds := range map[string]bool{
				"per million":   s.cells[0].LostPerMillion.holds(c.mean * 1000),
				"per incident":  s.cells[0].LostPerIncident.holds(c.mean),
				"yearly lost":   s.configs[0].year.Lost.holds(2 * c.mean),
				"yearly chance": s.configs[0].year.ChanceOfLoss.holds(1 - math.Exp(-2*c.chance)),
			} {
				if !holds {
					misses[figure]++
				}
			}
		}
		t.Log(name, "missed", misses)
		for figure, n := range misses {
			assert.LessOrEqual(t, n, mostMisses, "%s: %s", name, figure)
		}
	}
}

func TestBootstrapNarrowsToTheNormalInterval(t *testing.T) {
	const runs = 4000
	random := rand.New(rand.NewPCG(3, 4))
	got := synthetic(t, 1, runs, func() []int64 { return []int64{random.Int64N(1000)} }).cells[0].LostPerMillion
	assert.InEpsilon(t, 2*1.96*million/math.Sqrt(12*runs), got.High-got.Low, 0.1)
}

func TestNoLossIsBoundedByTheRuleOfThree(t *testing.T) {
	s := synthetic(t, 1, 100, func() []int64 { return []int64{0} })
	assert.Equal(t, &estimate{0, Interval{0, 30_000}}, s.cells[0].LostPerMillion)
	assert.InDelta(t, 1-math.Exp(-2*0.03), s.configs[0].year.ChanceOfLoss.High, 1e-12)
	assert.InDelta(t, 2*0.03*1000, s.configs[0].year.Lost.High, 1e-9)
}

func TestEqualRowsAreWithinNoise(t *testing.T) {
	skipIfShort(t)
	random, alarms := rand.New(rand.NewPCG(5, 6)), 0
	for trial := range model.Seed(trials) {
		s := synthetic(t, 1+100*trial, 30, func() []int64 { return []int64{random.Int64N(1000), random.Int64N(1000)} })
		if s.differences[0].Finding != withinNoise {
			alarms++
		}
	}
	t.Log("false alarms:", alarms)
	assert.LessOrEqual(t, alarms, mostMisses)
}

func TestPairingFindsWhatSeparateIntervalsHide(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	s := synthetic(t, 1, 400, func() []int64 {
		shared := 20 + random.Int64N(900)
		return []int64{shared, shared + 20, shared - 1, shared}
	})
	require.Greater(t, s.cells[0].LostPerMillion.High, s.cells[1].LostPerMillion.Low)
	assert.Equal(t, []string{moreOnAverage, lessSeedBySeed, withinNoise}, mapped(s.differences, func(d *difference) string { return d.Finding }))
	assert.InDelta(t, 20_000, s.differences[0].LostPerMillion.Value, 1e-6)
}

func TestConclusionCrownsNoWinnerByLuck(t *testing.T) {
	const trials, mostNamed = 40, 7 // a test at 5% names more with a chance of 1 in 1,400
	random, named := rand.New(rand.NewPCG(9, 10)), 0
	for trial := range model.Seed(trials) {
		c := synthetic(t, 1+100*trial, 30, func() []int64 { return []int64{random.Int64N(1000), random.Int64N(1000)} }).c
		c.Rows[0].FaultFree, c.Rows[1].FaultFree = &model.Metrics{AckP50: 1}, &model.Metrics{AckP50: 1}
		if trial%2 == 0 {
			c.PerYear = nil
		}
		s := summary(t, c)
		if !strings.Contains(s.best()[0], "cannot tell which of 2 configurations") || !strings.Contains(s.worst(), "cannot tell the worst") || len(s.tradeOffs()) < 2 {
			named++
		}
	}
	assert.LessOrEqual(t, named, mostNamed)
	assert.NotContains(t, summary(t, exampleComparison()).conclusion(), "cannot tell")
}

func TestAClearFindingUnderARareFaultDoesNotDecideAYear(t *testing.T) {
	c, random := exampleComparison(), rand.New(rand.NewPCG(15, 16))
	c.Resamples, c.Pairs = model.Resamples{}, []model.Pair{{Base: 0, Other: 1}, {Base: 2, Other: 3}}
	c.Rows = mapped(c.Rows, func(r model.Row) model.Row { return model.Row{Settings: r.Settings, Conditions: r.Conditions} })
	for seed := model.Seed(1); seed <= 100; seed += 2 { // under a kill, the two take turns to lose more
		a, b := random.Int64N(500), 500+random.Int64N(500)
		c.Add([]model.Result{losing(seed, a), losing(seed, b), losing(seed, 300), losing(seed, 100)})
		c.Add([]model.Result{losing(seed+1, b), losing(seed+1, a), losing(seed+1, 300), losing(seed+1, 100)})
	}
	c.PerYear = map[model.ProfileName]float64{model.ProfileLeaderKill: 10, model.ProfilePowerOutage: 0.01}
	assert.Contains(t, summary(t, c).best()[0], "cannot tell which of 2 configurations (acks=1; acks=all)")
	c.PerYear = map[model.ProfileName]float64{model.ProfileLeaderKill: 0.01, model.ProfilePowerOutage: 10}
	assert.Contains(t, summary(t, c).best()[0], "least with acks=all")
}

func TestYearAddsUpItsProfiles(t *testing.T) {
	c := exampleComparison()
	c.PerYear = map[model.ProfileName]float64{model.ProfileLeaderKill: 6, model.ProfilePowerOutage: 0.1}
	got := summary(t, c).configs[0].year
	assert.InDelta(t, 1-math.Exp(-(6*0.1+0.1*1)), got.ChanceOfLoss.Value, 1e-12)
	assert.InDelta(t, 6*30+0.1*300, got.Lost.Value, 1e-9)
}

// binomial returns the chance of each number of successes.
func binomial(n int, p float64) []float64 {
	logFactorial := func(k int) float64 { v, _ := math.Lgamma(float64(k + 1)); return v }
	chances := make([]float64, n+1)
	for k := range chances {
		chances[k] = math.Exp(logFactorial(n) - logFactorial(k) - logFactorial(n-k) + float64(k)*math.Log(p) + float64(n-k)*math.Log(1-p))
	}
	return chances
}

// coverageOfPrecision follows every way that a row can go, as its seeds double from 50.
func coverageOfPrecision(rate float64, precision model.PPM) (coverage float64) {
	going := map[int64]float64{0: 1} // the chance of not having stopped, by runs with loss
	for done, runs := int64(0), int64(50); len(going) > 0; done, runs = runs, 2*runs {
		reached := map[int64]float64{}
		for more, chance := range binomial(int(runs-done), rate) {
			for before, earlier := range going {
				if chance*earlier > 1e-12 {
					reached[before+int64(more)] += chance * earlier
				}
			}
		}
		for withLoss, chance := range reached {
			if Precise(&model.Comparison{Precision: precision, Rows: []model.Row{{Runs: runs, RunsWithLoss: withLoss}}}) {
				delete(reached, withLoss)
				if low, high := stats.Sequential().Share(withLoss, runs); low <= rate && rate <= high {
					coverage += chance
				}
			}
		}
		going = reached
	}
	return coverage
}

func TestStoppingAtAPrecisionKeepsCoverage(t *testing.T) {
	skipIfShort(t)
	for _, precision := range []model.PPM{200_000, 100_000, 50_000, 30_000} {
		lowest := 1.0
		for percent := 1; percent < 100; percent++ {
			lowest = min(lowest, coverageOfPrecision(float64(percent)/100, precision))
		}
		t.Logf("precision %d: lowest coverage %.4f", precision, lowest)
		assert.GreaterOrEqual(t, lowest, 0.95, precision)
	}
}
