package recorded

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// ScoreMarkdown returns the score with which docs/conformance.md starts.
func ScoreMarkdown(all []Comparison) string {
	var runs, spoilt, thrice, still int
	agreeing := map[Aspect]int{}
	for _, c := range all {
		for _, run := range c.Case.Runs {
			runs, spoilt = runs+1, spoilt+len(run.Spoilt)
		}
		if len(c.Case.Runs) >= 3 {
			thrice++
		}
		if !slices.ContainsFunc(slices.Concat(c.real(), c.Simulated), func(o Outcome) bool { return len(o.Steps) > 0 }) {
			still++
		}
		for _, aspect := range []Aspect{Kind, Counts, Leaders, Errors, Times} {
			if c.agrees(aspect) {
				agreeing[aspect]++
			}
		}
	}
	return fmt.Sprintf(`**In %d of %d cases the model agrees with Kafka in kind:** it gives the same verdict and the same kinds of anomaly.
It gets every count of records right in %d cases, the leaders and ISRs in %d, the errors in %d and the times in %d.
In %d cases no leader or ISR changes on either side, so agreement on leaders says little there.

The score rests on %d real runs, and %d cases have at least three. Attempts that were [discarded](#discarded-attempts): %d.
`, agreeing[Kind], len(all), agreeing[Counts], agreeing[Leaders], agreeing[Errors], agreeing[Times], still, runs, thrice, spoilt)
}

// Markdown returns the table of all cases in docs/conformance.md.
func Markdown(all []Comparison) string {
	var table strings.Builder
	table.WriteString("| Case | Release, real runs, load | Real | Simulated | Agreement |\n|---|---|---|---|---|\n")
	for _, c := range all {
		fmt.Fprintf(&table, "| %s | %s | %s | %s | %s |\n", c.Name, c.conditions(), c.describe(c.real(), 1), c.describe(c.Simulated, 0), c.agreement())
	}
	return table.String()
}

func (c *Comparison) conditions() string {
	var loads []float64
	for _, run := range c.Case.Runs {
		loads = append(loads, run.Load)
	}
	return fmt.Sprintf("%s, %d, ", c.Case.Kafka, len(loads)) + between(fmt.Sprintf("%.0f", slices.Min(loads)), fmt.Sprintf("%.0f", slices.Max(loads)))
}

// describe gives the range of each measure that is not always 0, with times rounded outwards to so many decimals.
func (c *Comparison) describe(outcomes []Outcome, decimals int) string {
	var figures, errors, steps []string
	for _, m := range c.measures() {
		switch s := m.span(outcomes); {
		case s.high == 0 || m.name == "offered":
		case m.aspect == Times:
			unit := []int64{1_000_000, 100_000}[decimals]
			seconds := func(n int64) string { return strconv.FormatFloat(float64(n*unit)/1e6, 'f', decimals, 64) }
			figures = append(figures, m.name+" "+between(seconds(s.low/unit), seconds((s.high+unit-1)/unit))+" s")
		default:
			figures = append(figures, m.name+" "+between(fmt.Sprint(s.low), fmt.Sprint(s.high)))
		}
	}
	for _, o := range outcomes {
		if errors = append(errors, o.Errors...); len(o.Steps) > 0 {
			steps = append(steps, "`"+strings.TrimPrefix(o.steps(), "orders/0: ")+"`")
		}
	}
	lines := []string{strings.Join(figures, ", "), strings.Join(distinct(errors), ", "), c.describeOperations(outcomes), strings.Join(distinct(steps), " or ")}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "<br>")
}

// describeOperations gives each way in which an action ended. It gives none if the real runs have none to compare them with.
func (c *Comparison) describeOperations(outcomes []Outcome) string {
	var actions []string
	for i := range c.Case.Runs[0].Operations {
		var ends []string
		for _, o := range outcomes {
			if i < len(o.Operations) {
				ends = append(ends, o.Operations[i])
			}
		}
		actions = append(actions, cmp.Or(strings.Join(distinct(ends), " or "), "no answer"))
	}
	return strings.Join(actions, "; ")
}

func (c *Comparison) agreement() string {
	var differences []string
	for _, d := range c.Differences() {
		differences = append(differences, fmt.Sprintf("%s in %d of %d", d.What, d.Runs, len(c.Case.Runs)))
	}
	if !c.AgreesInKind() {
		return "**no**: " + strings.Join(differences, ", ")
	}
	if len(differences) > 0 {
		return "in kind; differs: " + strings.Join(differences, ", ")
	}
	return "full"
}

func between(low, high string) string {
	if low == high {
		return low
	}
	return low + " to " + high
}

func distinct[T cmp.Ordered](items []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}
