package reports

import (
	"slices"

	"github.com/jedib0t/go-pretty/v6/text"
)

// hottest is the heat of a row whose mean incident loses 10 s of traffic or more.
const hottest = 5

// heat is 0 without loss, 1 below 10 ms of traffic, and one more for each power of ten.
func (c *cell) heat() int {
	if c.Counts.Lost == 0 {
		return 0
	}
	heat := 1
	for limit := 10.0; heat < hottest && c.TrafficLost.Value*1000 >= limit; limit *= 10 {
		heat++
	}
	return heat
}

// The caveats of a row that counts no lost record, and yet did not keep all its data.
const (
	unreadable   = "unreadable"
	existingLost = "existing lost"
)

// caveat says why a row's loss must not be taken at its word, if there is a reason.
func (c *cell) caveat() string {
	switch {
	case !c.Worst.Verdict.Sound():
		return "FAILED"
	case c.Counts.Acked == 0:
		return "no acks"
	case c.Counts.Lost == 0 && c.Counts.Unavailable > 0:
		return unreadable
	case c.Counts.Lost == 0 && c.MetricSums.ExistingBytesLost > 0:
		return existingLost
	}
	return ""
}

func (c *cell) glance() string { return c.lostText() + when(c.stops(), " (stop)") }

// color avoids red against green.
func (c *cell) color() text.Colors {
	switch heat := c.heat(); {
	case c.caveat() != "":
		return text.Colors{text.ReverseVideo}
	case heat == 0 && !c.stops():
		return text.Colors{text.FgCyan}
	case heat < hottest-1:
		return text.Colors{text.FgYellow}
	}
	return text.Colors{text.FgHiRed, text.Bold}
}

// glanceTable is configurations against faults. It has no rows if there is only one of either.
func (s *Summary) glanceTable(color bool) table {
	if len(s.configs) < 2 || len(s.faults) < 2 {
		return table{}
	}
	var columns []column[*config]
	for i, fault := range s.faults {
		columns = append(columns, column[*config]{"", fault, func(c *config) string { return c.cells[i].glance() }})
	}
	columns = slices.Concat(columns, []column[*config]{{"", "p50 ack", (*config).latencyText}}, s.refusalColumn())
	t := tabulate(table{
		id: "glance", title: "Records lost per incident, as the mean of " + plural(s.runs(), "run"), axes: s.configAxes,
		note: join(" ", s.meaningOfNothing(), when(s.anyStops(), meaningOfStop), meaningOfLatency),
	}, s.configs, columns)
	for i, config := range s.configs {
		if color {
			t.rows[i].colors = mapped(config.cells, (*cell).color)
		}
	}
	return t
}

// refusalColumn goes beside a table of loss, which refusing writes would otherwise win. It is nil if none were refused.
func (s *Summary) refusalColumn() []column[*config] {
	if !slices.ContainsFunc(s.configs, func(c *config) bool { return c.shareRefused() > 0 }) {
		return nil
	}
	return []column[*config]{{"not", "acked", func(c *config) string { return percent(c.shareRefused()) }}}
}

func (c *config) latencyText() string {
	return orMissing(c.latency() > 0, func() string { return duration(c.cells[0].FaultFree.AckP50) })
}
