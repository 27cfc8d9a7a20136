package reports

import (
	"math"
	"strconv"
	"strings"
)

// significant rounds x to so many digits, and writes it with thousands separators.
func significant(x float64, digits int, round func(float64) float64) string {
	if x == 0 {
		return "0"
	}
	_, power, _ := strings.Cut(strconv.FormatFloat(x, 'e', 10, 64), "e")
	exponent, _ := strconv.Atoi(power)
	decimals := digits - 1 - exponent
	// Without the inner rounding, the error of binary fractions would round 3/100 up to 3.1%.
	kept := round(math.Round(x*math.Pow10(decimals)*1e6) / 1e6)
	if decimals > 0 {
		return strconv.FormatFloat(kept/math.Pow10(decimals), 'f', -1, 64)
	}
	return when(x < 0, "-") + count(int64(math.Abs(kept)*math.Pow10(-decimals)))
}

// times writes a factor.
func times(x float64) string { return significant(x, 2, math.Round) + "x" }

// amount writes a measured value.
func amount(x float64) string { return significant(x, 3, math.Round) }

// percent writes a measured share. Only the whole is 100%.
func percent(share float64) string {
	rounded := significant(100*share, 2, math.Round)
	if rounded == "100" && math.Abs(share) < 1 {
		return ">99%"
	}
	return rounded + "%"
}

// ends writes an interval in some unit, rounded outwards so that it never claims more than was measured.
func (i Interval) ends(unit float64) (low, high string) {
	return significant(i.Low*unit, 2, math.Floor), significant(i.High*unit, 2, math.Ceil)
}

// span writes the interval of something that is never negative.
func (i Interval) span(unit float64, suffix string) string {
	low, high := i.ends(unit)
	if i.Low == 0 {
		return "below " + high + suffix
	}
	return low + "-" + high + suffix
}

func (i Interval) amounts() string { return i.span(1, "") }

func (i Interval) percents() string {
	if i.boundless() {
		return "0-100%"
	}
	return i.span(100, "%")
}

// boundless reports whether the interval of a share, once rounded, rules nothing out.
func (i Interval) boundless() bool { return i.Low == 0 && i.High > 0.99 }

// change writes a difference and its interval.
func (e estimate) change(unit float64) string {
	low, high := e.ends(unit)
	return when(e.Value > 0, "+") + amount(e.Value*unit) + " (" + low + " to " + high + ")"
}
