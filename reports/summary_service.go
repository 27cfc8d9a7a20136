package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kafkasim/kafkasim/model"
)

const (
	meaningOfStop    = `"stop" means that in some run, writes or reads did not resume while the fault lasted.`
	meaningOfLatency = `"p50 ack" is without faults.`
)

func trafficOfCells(cells []*cell) []traffic {
	return trafficOf(mapped(cells, func(c *cell) *model.Row { return c.Row })...)
}

func (c *cell) stops() bool { return c.Writes == model.ServiceStops || c.Reads == model.ServiceStops }

func (s *Summary) anyStops() bool { return slices.ContainsFunc(s.cells, (*cell).stops) }

// serviceTable says for each row whether writes and reads went on.
func (s *Summary) serviceTable() table {
	var columns []column[*cell]
	for i, name := range []string{"writes", "reads"} {
		of := func(c *cell) traffic { return trafficOf(c.Row)[i] }
		columns = append(columns,
			column[*cell]{"", name, func(c *cell) string { return of(c).word() }},
			column[*cell]{"runs that", "stop", func(c *cell) string {
				return orMissing(of(c).service != "", func() string { return count(of(c).stopped) })
			}},
			column[*cell]{"without", name, func(c *cell) string { return of(c).time() }})
	}
	return tabulate(table{
		id: "service", title: "Writes and reads", axes: s.c.Axes,
		note: `Each word is that of the worst run, and each time is the mean of all runs. "pause" means that a partition served nothing ` +
			"for over a second, and then served again by itself. " + meaningOfStop +
			when(s.anyStops(), " A fault that ends before failover, or before the clients' timeouts, also counts as a stop."),
	}, s.cells, columns)
}

// stopColumn goes beside figures of loss, which a cluster that is down would otherwise win. It is nil if nothing stops.
func stopColumn[R any](rows []R, cellsOf func(R) []*cell) []column[R] {
	stops := func(row R) bool { return slices.ContainsFunc(cellsOf(row), (*cell).stops) }
	if !slices.ContainsFunc(rows, stops) {
		return nil
	}
	return []column[R]{{"any", "stop", func(row R) string { return cmp.Or(when(stops(row), "yes"), "no") }}}
}

// stopNote explains a stopColumn, if the table has one.
func stopNote(cells []*cell) string {
	return when(slices.ContainsFunc(cells, (*cell).stops), ` "any stop" says whether writes or reads stop in any of the runs.`)
}

// stoppages says what stops with a configuration and under which faults, if anything does.
func (s *Summary) stoppages(c *config) string {
	stops := describeTraffic(trafficOfCells(c.cells), func(t traffic) string {
		return when(t.service == model.ServiceStops, "stop"+s.stopsUnder(t, c.cells))
	})
	return strings.Replace(stops, ", reads", "; reads", 1) // since lists of faults have commas too
}

// stopsUnder names the faults under which the writes or the reads of some cells stop, where there are several to tell apart.
func (s *Summary) stopsUnder(t traffic, cells []*cell) string {
	faults := filtered(s.faults, func(fault string) bool {
		return slices.ContainsFunc(trafficOfCells(filtered(cells, func(c *cell) bool { return c.fault == fault })), func(other traffic) bool {
			return other.name == t.name && other.service == model.ServiceStops
		})
	})
	return when(len(s.faults) > 1, " under "+s.namedFaults(faults, "each"))
}

// namedFaults names a few faults, and counts many. All is "each" or "any".
func (s *Summary) namedFaults(faults []string, all string) string {
	switch {
	case len(faults) <= 2:
		return listed(faults)
	case len(faults) == len(s.faults):
		return all + " of the " + plural(len(faults), "fault")
	}
	return firstNames(faults, 2)
}

// service is the conclusion's clause on writes and reads.
func (s *Summary) service() string {
	both := trafficOfCells(s.cells)
	describe := func(t traffic) string {
		switch t.service {
		case model.ServiceStops:
			return "stop" + t.stopsIn()
		case model.ServicePauses:
			return "pause at worst"
		case model.ServiceContinues:
			return "continue"
		}
		return "were " + notMeasured
	}
	text := describeTraffic(both, describe)
	if writes := both[0]; writes.stopped > 0 && writes.stopped < writes.runs {
		// Equal counts need not be of the same runs: under leader-isolation, acks=all stops writes and acks=1 stops reads.
		text = "writes " + describe(writes) + ", reads " + describe(both[1])
	}
	return when(len(s.cells) > 1, "over all rows, ") + text
}

// runsStopped counts a run twice if both its writes and its reads stop.
func (c *config) runsStopped() int64 {
	both := trafficOfCells(c.cells)
	return both[0].stopped + both[1].stopped
}

// failureTable says why sends were not acknowledged, in the rows that have any such sends.
func (s *Summary) failureTable() table {
	rows := filtered(s.cells, func(c *cell) bool { return len(c.FailedCauses)+len(c.UnknownCauses) > 0 })
	main := func(counts model.CauseCounts) string {
		causes := counts.Sorted()
		return orMissing(len(causes) > 0, func() string { return fmt.Sprintf("%s %s", count(counts[causes[0]]), causes[0]) })
	}
	return tabulate(table{id: "failures", title: "Sends that were not acknowledged, summed over the runs, with the commonest cause", axes: s.c.Axes}, rows, []column[*cell]{
		{"", "failed", func(c *cell) string { return count(c.Counts.Failed) }},
		{"", "of which", func(c *cell) string { return main(c.FailedCauses) }},
		{"", "unknown", func(c *cell) string { return count(c.Counts.Unknown) }},
		{"", "of which", func(c *cell) string { return main(c.UnknownCauses) }},
	})
}
