package reports

import (
	"fmt"
	"io"
	"slices"
)

// fewRows is the most rows of a comparison whose text has every table unasked.
const fewRows = 8

// TextOptions says how to write a [Summary] for a terminal.
type TextOptions struct {
	// Detail gives every table. Otherwise a large comparison has only those without which an anomaly would be hidden.
	Detail bool
	Color  bool
}

// WriteText writes s within 100 columns: the conclusion, the overview, and then the tables.
func (s *Summary) WriteText(w io.Writer, opts TextOptions) error {
	var p page
	if s.runs() == 0 {
		p.line(s.alerts()[0])
		return p.writeTo(w)
	}
	p.opening(s.alerts(), s.conclusionSentences())
	p.table(s.yearTable())
	p.table(s.glanceTable(opts.Color))
	p.line("")
	p.labelled(s.assumptions())
	p.table(s.incidentTable())
	p.table(s.lossTable())
	p.table(s.serviceTable())
	p.table(s.rebalanceTable())
	p.table(s.operationTable())
	p.table(s.otherCounts())
	p.table(s.failureTable())
	p.table(s.priceWithoutFaults())
	if opts.Detail || len(s.cells) <= fewRows {
		p.table(s.priceInRuns())
		p.table(s.sizeTable())
		p.table(s.differenceTable())
	} else {
		p.line("")
		p.line("--detail adds each row's price, its loss per million, and the differences between rows.")
	}
	for _, run := range s.worstRuns() {
		p.line("")
		p.paragraph("", run.lead)
		p.command("  ", run.command)
	}
	return p.writeTo(w)
}

// namedRun is a command, and the words that lead to it.
type namedRun struct{ lead, command string }

// worstRuns is one from every row that holds a run which is no measurement or, without one, the greatest loss or an anomaly that no count shows.
func (s *Summary) worstRuns() []namedRun {
	where := func(c *cell) string { return when(len(s.c.Axes) > 0, " ("+settings(s.c.Axes, c.Settings)+")") }
	worst := slices.MaxFunc(s.cells, func(a, b *cell) int { return a.Worst.Compare(b.Worst) })
	if worst.Worst.Verdict.Sound() && worst.Worst.Lost > 0 {
		return []namedRun{{fmt.Sprintf("The worst run lost %s%s:", plural(worst.Worst.Lost, "record"), where(worst)), worst.Worst.Reproduce}}
	}
	if worst.Worst.Verdict.Sound() {
		return s.uncountedAnomalies(where)
	}
	return mapped(filtered(s.cells, func(c *cell) bool { return !c.Worst.Verdict.Sound() }), func(c *cell) namedRun {
		return namedRun{fmt.Sprintf("FAILED: %s violated and %s inconclusive of %s%s. Reproduce one:",
			count(c.Verdicts.Violated), count(c.Verdicts.Inconclusive), plural(c.Runs, "run"), where(c)), c.Worst.Reproduce}
	})
}
