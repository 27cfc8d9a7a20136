package reports

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kafkasim/kafkasim/model"
)

// missing stands for a figure that the runs do not give.
const missing = "-"

// lossTable is the loss of each row and the worst of its price.
func (s *Summary) lossTable() table {
	return tabulate(table{
		id: "loss", title: "Loss and its price", axes: s.c.Axes,
		note: "Lost records were acknowledged (with acks=0, sent) and then missing from the log. " +
			"Records are summed over a row's runs; times are the mean of its runs. The time without writes is that of each run's worst partition." + stopNote(s.cells),
	}, s.cells, append([]column[*cell]{
		{"", "runs", func(c *cell) string { return count(c.Runs) }},
		{"with", "loss", func(c *cell) string { return count(c.RunsWithLoss) }},
		{"95%", "interval", func(c *cell) string {
			return cmp.Or(when(c.caveat() == unreadable || c.caveat() == existingLost, c.caveat()), c.LossInterval.percents())
		}},
		{"lost in", "all runs", func(c *cell) string { return count(c.Counts.Lost) }},
		{"", "duplicated", func(c *cell) string { return count(c.Counts.Duplicated) }},
		{"", "failed", func(c *cell) string { return count(c.Counts.Failed) }},
		{"without", "writes", func(c *cell) string { return duration(withoutWrites(c.means())) }},
		{"p99", "ack", func(c *cell) string { return duration(c.means().AckP99) }},
	}, stopColumn(s.cells, func(c *cell) []*cell { return []*cell{c} })...))
}

// otherCounts is the counts that the loss table has no room for, wherever they are not zero.
func (s *Summary) otherCounts() table {
	names := filtered(recordFates(), func(name string) bool {
		return !slices.Contains([]string{"lost", "duplicated", "failed"}, name) && slices.ContainsFunc(s.cells, func(c *cell) bool { return c.count(name) > 0 })
	})
	rows := filtered(s.cells, func(c *cell) bool {
		return slices.ContainsFunc(names, func(name string) bool { return c.count(name) > 0 })
	})
	note := when(slices.Contains(names, deletedFate), "Deleted records are those that an operator deleted on purpose. They are not among the lost.")
	note = join(" ", note, when(slices.Contains(names, unflushedFate),
		"Unflushed records were still in a producer when its application exited, and no error told of them. They are among the failed and unknown."))
	return tabulate(table{id: "other-counts", title: "Other counts, summed over the runs of each row that has any", axes: s.c.Axes, note: note}, rows,
		mapped(names, func(name string) column[*cell] {
			return column[*cell]{"", name, func(c *cell) string { return count(c.count(name)) }}
		}))
}

func (s *Summary) sizeTable() table {
	lossy := func(figure func(*cell) string) func(*cell) string {
		return func(c *cell) string { return orMissing(c.Counts.Lost > 0, func() string { return figure(c) }) }
	}
	return tabulate(table{
		id: "size", title: "Size of the loss", axes: s.c.Axes,
		note: "The loss per million falls as a run gets longer, so it holds only for this duration.",
	}, s.cells, []column[*cell]{
		{"lost per", "million acked", (*cell).perMillion},
		{"95%", "interval", (*cell).perMillionInterval},
		{"worst run", "lost", lossy(func(c *cell) string {
			return orMissing(c.Worst.Verdict.Sound(), func() string { return count(c.Worst.Lost) })
		})},
		{"its", "seed", lossy(func(c *cell) string { return fmt.Sprint(c.Worst.Seed) })},
		{"main", "cause", func(c *cell) string {
			return orMissing(len(c.Causes.Lost) > 0, func() string { return string(c.Causes.Lost.Sorted()[0]) })
		}},
	})
}

func (c *cell) perMillion() string {
	return orMissing(c.LostPerMillion != nil, func() string { return amount(c.LostPerMillion.Value) })
}

func (c *cell) perMillionInterval() string {
	return orMissing(c.LostPerMillion != nil && !c.CannotLose, func() string { return c.LostPerMillion.amounts() })
}

func orMissing(known bool, figure func() string) string {
	if !known {
		return missing
	}
	return figure()
}

// priceColumns is latency and the use of hardware, from metrics that may be nil.
func priceColumns[R any](racks bool, metricsOf func(R) *model.Metrics) []column[R] {
	figure := func(top, bottom string, of func(*model.Metrics) string) column[R] {
		return column[R]{top, bottom, func(row R) string {
			m := metricsOf(row)
			return orMissing(m != nil, func() string { return of(m) })
		}}
	}
	columns := []column[R]{
		figure("p50", "ack", func(m *model.Metrics) string { return duration(m.AckP50) }),
		figure("p99", "ack", func(m *model.Metrics) string { return duration(m.AckP99) }),
		figure("p50 end", "to end", func(m *model.Metrics) string { return delivery(m, m.EndToEndP50) }),
		figure("p99 end", "to end", func(m *model.Metrics) string { return delivery(m, m.EndToEndP99) }),
		figure("", "fsyncs", func(m *model.Metrics) string { return count(m.Fsyncs) }),
		figure("to", "disk", func(m *model.Metrics) string { return size(m.DiskBytes) }),
		figure("", "network", func(m *model.Metrics) string { return size(m.NetworkBytes) }),
	}
	if racks {
		columns = append(columns, figure("across", "zones", func(m *model.Metrics) string { return size(m.CrossZoneBytes) }))
	}
	return columns
}

// crossesZones reports whether any bytes were seen to go between racks.
func (s *Summary) crossesZones() bool {
	return slices.ContainsFunc(s.cells, func(c *cell) bool { return c.MetricSums.CrossZoneBytes > 0 })
}

func delivery(m *model.Metrics, latency model.Micros) string {
	return orMissing(m.Processed > 0, func() string { return duration(latency) })
}

func (s *Summary) priceInRuns() table {
	return tabulate(table{id: "price-in-runs", title: "Price in the mean run", axes: s.c.Axes},
		s.cells, priceColumns(s.crossesZones(), func(c *cell) *model.Metrics { return new(c.means()) }))
}

func (s *Summary) priceWithoutFaults() table {
	ownLength := each(s.conditions(), func(c model.Conditions) string { return duration(cmp.Or(c.ExtendedFrom, c.Duration)) })
	t := table{id: "price", title: "Price in one run of " + ownLength + " without faults", axes: s.configAxes}
	rows := filtered(s.configs, func(c *config) bool { return c.cells[0].FaultFree != nil || c.cells[0].Throughput.Measured })
	columns := priceColumns(s.crossesZones(), func(c *config) *model.Metrics { return c.cells[0].FaultFree })
	if slices.ContainsFunc(rows, func(c *config) bool { return c.cells[0].Throughput.Measured }) {
		t.note = "The highest rate is in records a second, without consumers."
		columns = append(columns, column[*config]{"highest", "rate", func(c *config) string {
			rate := c.cells[0].Throughput
			return orMissing(rate.Measured, func() string { return count(rate.RecordsPerSecond) + when(rate.AtLeast, "+") })
		}})
	}
	return tabulate(t, rows, columns)
}

// differenceTable leaves out the pairs that lost the same in every seed.
func (s *Summary) differenceTable() table {
	rows := filtered(s.differences, func(d *difference) bool {
		return d.More+d.Less > 0 || d.LostPerIncident != nil && d.LostPerIncident.Value != 0 // aimed runs are not counted seed by seed
	})
	return tabulate(table{
		id: "differences", title: "Differences on the same seeds", axes: s.c.Axes,
		note: join(" ", `Each row is the loss at one level minus that at the level after "vs", with its 95% interval. `+
			`"Seed by seed" is a sign test that allows for the number of rows.`,
			when(len(rows) < len(s.differences), "Pairs that are not listed lost the same in every seed.")),
	}, rows, []column[*difference]{
		{"seeds with", "more/less", func(d *difference) string { return count(d.More) + "/" + count(d.Less) }},
		{"runs with loss,", "points", func(d *difference) string { return d.ChanceOfLoss.change(100) }},
		{"records lost in", "the mean incident", func(d *difference) string {
			return orMissing(d.LostPerIncident != nil, func() string { return estimate(*d.LostPerIncident).change(1) })
		}},
		{"", "finding", func(d *difference) string { return d.Finding }},
	})
}

// listed writes items as in "a, b and c".
func listed(items []string) string {
	last := max(len(items)-1, 0)
	return join(" and ", join(", ", items[:last]...), join("", items[last:]...))
}
