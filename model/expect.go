package model

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kafkasim/kafkasim/model/internal/units"
)

// Expectation is what a scenario's runs must show. The zero value asks for nothing.
type Expectation struct {
	Figures       map[string]Bound      // counts and metrics, by their [FigureNames]
	Verdicts      []Verdict             // each run has one of these
	Anomalies     map[AnomalyKind]Bound // on the sum of a kind's counts in a run
	NoAnomalies   bool
	Writes, Reads []Service // each run has one of these
}

// Bound is what a figure must be: from Min to Max in every run or, with Some,
// above 0 in at least one. The zero value means exactly 0.
type Bound struct {
	Min, Max int64
	Some     bool
}

// IsZero reports whether e asks for nothing.
func (e Expectation) IsZero() bool {
	return len(e.Figures)+len(e.Verdicts)+len(e.Anomalies)+len(e.Writes)+len(e.Reads) == 0 && !e.NoAnomalies
}

// CheckRun returns a sentence for each way in which one run falls short of e.
// It leaves [Bound.Some] to [Expectation.CheckSeeds].
func (e Expectation) CheckRun(r Result) []string {
	var unmet []string
	if len(e.Verdicts) > 0 && !slices.Contains(e.Verdicts, r.Verdict) {
		unmet = append(unmet, fmt.Sprintf("the verdict is %s; want %s", r.Verdict, units.Or(mapSlice(e.Verdicts, Verdict.String))))
	}
	if len(e.Writes) > 0 && !slices.Contains(e.Writes, r.Writes) {
		unmet = append(unmet, fmt.Sprintf("writes %s; want them to %s", r.Writes, units.Or(e.Writes)))
	}
	if len(e.Reads) > 0 && !slices.Contains(e.Reads, r.Reads) {
		unmet = append(unmet, fmt.Sprintf("reads %s; want them to %s", r.Reads, units.Or(e.Reads)))
	}
	for _, m := range e.measures() {
		if got := m.of(r); !m.Some && (got < m.Min || got > m.Max) {
			unmet = append(unmet, fmt.Sprintf("%s is %s; want %s", m.name, formatFigure(m.name, got), m.describe()))
		}
	}
	if e.NoAnomalies && len(r.Anomalies) > 0 {
		unmet = append(unmet, fmt.Sprintf("the run has the anomaly %s; want none", r.Anomalies[0].Kind))
	}
	return unmet
}

// CheckSeeds returns a sentence for each [Bound.Some] that no run bore out.
// Give it the results of all the scenario's own seeds.
func (e Expectation) CheckSeeds(results []Result) []string {
	var unmet []string
	for _, name := range e.Unseen(results) {
		unmet = append(unmet, fmt.Sprintf("%s is above 0 in 0 of %d runs; want at least 1", name, len(results)))
	}
	return unmet
}

// Unseen names each figure or anomaly with [Bound.Some] that is 0 in all the results.
// It is exported only to wire kafkasim's packages together.
func (e Expectation) Unseen(results []Result) []string {
	var names []string
	for _, m := range e.measures() {
		if m.Some && !slices.ContainsFunc(results, func(r Result) bool { return m.of(r) > 0 }) {
			names = append(names, m.name)
		}
	}
	return names
}

// measure is one bound, with the way to read its figure.
type measure struct {
	Bound
	name string
	of   func(Result) int64
}

func (e Expectation) measures() []measure {
	var all []measure
	for _, name := range slices.Sorted(maps.Keys(e.Figures)) {
		all = append(all, measure{e.Figures[name], name, func(r Result) int64 {
			n, _ := r.Figure(name) // Resolve has checked the name
			return n
		}})
	}
	for _, kind := range slices.Sorted(maps.Keys(e.Anomalies)) {
		all = append(all, measure{e.Anomalies[kind], "the anomaly " + string(kind), func(r Result) (sum int64) {
			for _, a := range r.Anomalies {
				if a.Kind == kind {
					sum += a.Count
				}
			}
			return sum
		}})
	}
	return all
}

func (m measure) describe() string {
	low := formatFigure(m.name, m.Min)
	switch m.Max {
	case m.Min:
		return low
	case math.MaxInt64:
		return "at least " + low
	}
	return low + " to " + formatFigure(m.name, m.Max)
}

func isTime(figure string) bool { return strings.HasSuffix(figure, "_us") }

func formatFigure(name string, n int64) string {
	if isTime(name) && n < math.MaxInt64/1000 {
		return units.FormatDuration(Micros(n).Duration())
	}
	return strconv.FormatInt(n, 10)
}

func (e Expectation) clone() Expectation {
	e.Figures, e.Verdicts, e.Anomalies = maps.Clone(e.Figures), slices.Clone(e.Verdicts), maps.Clone(e.Anomalies)
	e.Writes, e.Reads = slices.Clone(e.Writes), slices.Clone(e.Reads)
	return e
}

// validate checks an expectation that was made in Go as the parser checks one from a file.
func (e Expectation) validate(m *mistakes, p path) {
	for _, name := range slices.Sorted(maps.Keys(e.Figures)) {
		if !slices.Contains(FigureNames(), name) {
			m.failf(p, "unknown key %s in %s; %s", units.Quote(name), p, units.Hint(name, FigureNames()))
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(e.Anomalies)) {
		checkAnomaly(m, p, kind)
	}
	for _, b := range e.measures() {
		if !b.Some && (b.Min < 0 || b.Min > b.Max) {
			m.failf(p.to(b.name), "%s expects %s to be [%d, %d]; want 0 <= min <= max", p, b.name, b.Min, b.Max)
		}
	}
}

func checkAnomaly(m *mistakes, p path, kind AnomalyKind) {
	if !m.failed() && !slices.Contains(AnomalyKinds(), kind) {
		m.failf(p, "unknown anomaly %s; %s", units.Quote(string(kind)), units.Hint(string(kind), AnomalyKinds()))
	}
}
