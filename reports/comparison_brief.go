package reports

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kafkasim/kafkasim/model"
)

// WriteBrief writes the conclusion and the main table, in at most 40 lines of 100 columns. It ignores opts.Detail.
func (s *Summary) WriteBrief(w io.Writer, opts TextOptions) error {
	if s.runs() == 0 {
		return s.WriteText(w, opts)
	}
	main, order, noun := s.briefTable(opts.Color)
	others := when(noun != "row", s.otherFates())
	extras := filtered([]table{s.operationTable(), s.rebalanceTable(), s.priceWithoutFaults()}, func(t table) bool { return len(t.rows) > 0 })
	conclusion, alerts, worst, conditions := s.conclusionSentences(), s.alerts(), s.worstRuns(), s.briefAssumptions()
	tables, rows, runs, notes := len(extras), atMost(order), atMost(worst), 1
	return fit(w, func(p *page) {
		p.opening(alerts, conclusion)
		p.table(main.only(order[:rows], noun, notes > 0))
		if others != "" {
			p.paragraph("", others)
		}
		for _, t := range extras[:tables] {
			p.table(t)
		}
		p.line("")
		for _, run := range worst[:runs] {
			p.paragraph("", run.lead)
			p.command("  ", run.command)
		}
		if rest := len(worst) - runs; rest > 0 {
			p.line("FAILED: so did runs of " + plural(rest, "more row") + ".")
		}
		p.labelled(conditions)
		p.line("--detail adds every row's intervals, causes, outages and price, and all that is assumed.")
	}, cut{&tables, 0}, cut{&runs, 1}, cut{&rows, 4}, cut{&notes, 0}, cut{&rows, 0})
}

// opening puts the conclusion first, after only the alerts that say it cannot be relied on.
func (p *page) opening(alerts, conclusion []string) {
	grave := func(alert string) bool {
		return strings.HasPrefix(alert, "PARTIAL") || strings.HasPrefix(alert, "FAILED")
	}
	for _, alert := range filtered(alerts, grave) {
		p.paragraph("", alert)
	}
	p.sentences(conclusion...)
	for _, alert := range filtered(alerts, func(alert string) bool { return !grave(alert) }) {
		p.paragraph("", alert)
	}
}

// only returns t with some of its rows, in their old order, and says so.
func (t table) only(rows []int, noun string, withNote bool) table {
	all := t.rows
	t.rows = mapped(slices.Sorted(slices.Values(rows)), func(i int) tableRow { return all[i] })
	t.note = when(withNote, t.note)
	if len(rows) < len(all) {
		t.note = join(" ", fmt.Sprintf("These are %s of %s: any that cannot be taken at their word, then those that lost least and most.",
			count(len(rows)), plural(len(all), noun)), t.note)
	}
	return t
}

// briefTable returns the one table that says most, the order in which its rows matter, and what a row is.
func (s *Summary) briefTable(color bool) (t table, order []int, noun string) {
	const mostFaults = 4 // that fit side by side
	ranked := s.ranked()
	configs := extremesFirst(s.configs, ranked)
	switch {
	case len(s.c.PerYear) > 0:
		return s.briefYearTable(), configs, "configuration"
	case len(s.configs) > 1 && len(s.faults) > 1 && (len(s.faults) <= mostFaults || len(s.cells) > height/2 && len(s.faults) <= 2*mostFaults):
		return s.glanceTable(color), configs, "configuration"
	}
	var trusted []*cell
	for _, c := range append(ranked, filtered(s.configs, func(c *config) bool { return s.caveatOf(c) != "" })...) {
		trusted = append(trusted, filtered(c.cells, func(c *cell) bool { return c.caveat() == "" })...)
	}
	slices.SortStableFunc(trusted, func(a, b *cell) int { return cmp.Compare(a.LostPerIncident.Value, b.LostPerIncident.Value) })
	return s.rowTable(), extremesFirst(s.cells, trusted), "row"
}

// extremesFirst returns the indexes of all. Those that are not ranked come first, and then the ranked from both ends inwards.
func extremesFirst[T comparable](all, ranked []T) (order []int) {
	for i, item := range all {
		if !slices.Contains(ranked, item) {
			order = append(order, i)
		}
	}
	for i := range ranked {
		k := i / 2
		if i%2 == 1 {
			k = len(ranked) - 1 - k
		}
		order = append(order, slices.Index(all, ranked[k]))
	}
	return order
}

// rowTable is the loss of each row, beside whether it stayed up and what it costs.
func (s *Summary) rowTable() table {
	columns := []column[*cell]{
		{"runs with", "loss", func(c *cell) string { return count(c.RunsWithLoss) + " of " + count(c.Runs) }},
		{"records lost", "per incident", (*cell).lostText},
		{"95%", "interval", (*cell).lostInterval},
	}
	for _, name := range s.fatesBesideLoss() {
		columns = append(columns, column[*cell]{name, "per run", func(c *cell) string { return amount(ratio(c.count(name), c.Runs)) }})
	}
	if s.refusalColumn() != nil {
		columns = append(columns, column[*cell]{"not", "acked", func(c *cell) string { return percent(ratio(c.Counts.Offered-c.Counts.Acked, c.Counts.Offered)) }})
	}
	for i, name := range []string{"writes", "reads"} {
		columns = append(columns, column[*cell]{"", name, func(c *cell) string { return trafficOf(c.Row)[i].word() }})
	}
	timed := slices.ContainsFunc(s.configs, func(c *config) bool { return c.latency() > 0 })
	if timed {
		columns = append(columns, column[*cell]{"p50", "ack", func(c *cell) string { return c.config.latencyText() }})
	}
	return tabulate(table{
		id: "rows", title: "Loss" + when(len(s.faults) == 1, " under "+s.faults[0]) + ", as the mean of " + plural(s.runs(), "run"), axes: s.c.Axes,
		note: join(" ", s.meaningOfNothing(), "Writes and reads are those of the worst run.", when(s.anyStops(), meaningOfStop), when(timed, meaningOfLatency)),
	}, s.cells, columns)
}

// fatesBesideLoss names the counts that an application would notice, and that some row has.
func (s *Summary) fatesBesideLoss() []string {
	return filtered([]string{"duplicated", "reordered", "skipped", "expired", "reprocessed"}, func(name string) bool {
		return slices.ContainsFunc(s.cells, func(c *cell) bool { return c.count(name) > 0 })
	})
}

// otherFates keeps a table of loss alone from reading as if nothing else had happened.
func (s *Summary) otherFates() string {
	fates := mapped(s.fatesBesideLoss(), func(name string) string {
		return name + " in " + count(countOf(s.cells, func(c *cell) bool { return c.count(name) > 0 }))
	})
	return when(len(fates) > 0, "Records were also "+listed(fates)+" of the "+count(len(s.cells))+" combinations of settings and fault.")
}

func (s *Summary) briefAssumptions() [][2]string {
	all := s.conditions()
	incidents := each(all, func(c model.Conditions) string { return when(c.Profile != model.ProfileNone, incident(c)) })
	return append(briefConditions(all), [2]string{"Runs", join("; ",
		s.c.Scenario+", "+seeds(s.c.FirstSeed, s.runs())+when(s.c.Precision > 0, " for a precision of "+s.precision()),
		s.recordsPerSecond(), when(incidents != "", incidents+" in each run"),
		when(s.boundsAssume() != "", "the intervals assume limits on timing"))})
}
