package reports

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kafkasim/kafkasim/model"
)

// Wilson's bounds are the two rates from which the observed share lies exactly z
// standard errors away.
func TestWilsonBoundsSolveTheScoreEquation(t *testing.T) {
	for _, c := range [][2]int64{{1, 29}, {15, 148}, {81, 263}, {50, 100}, {1, 100_000}} {
		share, runs := float64(c[0])/float64(c[1]), float64(c[1])
		score := func(p float64) float64 { return (share - p) / math.Sqrt(p*(1-p)/runs) }
		interval := LossInterval(c[0], c[1])
		assert.InDelta(t, 1.959964, score(interval.Low), 1e-5, c)
		assert.InDelta(t, -1.959964, score(interval.High), 1e-5, c)
	}
}

func TestIntervalCoversTheTrueRate(t *testing.T) {
	const runs = 100
	for _, rate := range []float64{0.01, 0.05, 0.2, 0.5, 0.9} {
		coverage, chance := 0.0, math.Pow(1-rate, runs)
		for k := range int64(runs + 1) {
			if i := LossInterval(k, runs); i.Low <= rate && rate <= i.High {
				coverage += chance
			}
			chance *= float64(runs-k) / float64(k+1) * rate / (1 - rate)
		}
		assert.InDelta(t, 0.95, coverage, 0.03, "rate %v", rate)
	}
}

func TestIntervalIsRoundedOutwards(t *testing.T) {
	for _, c := range []struct {
		withLoss, runs int64
		want           string
	}{
		{0, 100, "below 3%"},
		{0, 70, "below 4.3%"},
		{0, 100_000, "below 0.003%"},
		{0, 2, "0-100%"},
		{1, 100, "0.17-5.5%"},
		{12, 100, "6.9-20%"},
		{100, 100, "96-100%"},
		{1, 1, "20-100%"},
	} {
		assert.Equal(t, c.want, LossInterval(c.withLoss, c.runs).percents())
	}
}

func TestFiguresAreShort(t *testing.T) {
	for micros, want := range map[model.Micros]string{
		0: "0", 850: "850 µs", 1000: "1 ms", 2460: "2.5 ms", 9970: "10 ms", 999_700: "1 s", 3600e6: "3,600 s",
	} {
		assert.Equal(t, want, duration(micros))
	}
	assert.Equal(t, "1,234,567", count(1234567))
	assert.Equal(t, "123", count(123))
}

func TestRoundingNeverOverstates(t *testing.T) {
	assert.Equal(t, []string{"0%", "0.0012%", "12%", ">99%", "100%"}, mapped([]float64{0, 0.0000123, 0.123, 0.996, 1}, percent))
	assert.Equal(t, []string{"0.00123", "22.1", "1,000", "-123,000"}, mapped([]float64{0.001234, 22.14, 999.9, -123456}, amount))
	assert.Equal(t, "+40 (-130 to 210)", estimate{40, Interval{-121, 201}}.change(1))
}
