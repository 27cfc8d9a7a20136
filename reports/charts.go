package reports

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/reports/internal/web"
)

const lossTitle = "Records lost per million acknowledged"

func lossTick(perMillion float64) string {
	if perMillion == 0 {
		return "none"
	}
	return amount(perMillion)
}

func timeTick(micros float64) string { return duration(model.Micros(micros)) }

func (c *config) perMillion() float64 { return c.shareLost() * million }

// tradeOffChart is loss against latency, and a table that names its points.
type tradeOffChart struct {
	Plot  web.Plot
	Table web.Table
}

// tradeOffChart is nil without two configurations to set against each other.
func (s *Summary) tradeOffChart() *tradeOffChart {
	configs := filtered(s.ranked(), func(c *config) bool { return c.latency() > 0 })
	if len(configs) < 2 {
		return nil
	}
	slices.SortStableFunc(configs, func(a, b *config) int { return cmp.Compare(a.latency(), b.latency()) })
	latency, best := func(c *config) float64 { return float64(c.latency()) }, s.tradeOffs()
	mark := func(c *config) string { return when(slices.Contains(best, c), count(slices.Index(best, c)+1)) }
	x, y := web.NewScale(mapped(configs, latency), false), web.NewScale(mapped(configs, (*config).perMillion), true)
	point := func(c *config) web.Point {
		return web.Point{
			X: x.Place(latency(c)), Y: y.Place(c.perMillion()), Label: mark(c),
			Title: join("; ", fmt.Sprintf("%s: %s per million, %s", c.name, amount(c.perMillion()), duration(c.latency())), s.stoppages(c)),
		}
	}
	return &tradeOffChart{
		Plot: web.Plot{
			XTitle: "Median time to an acknowledgement, without faults", YTitle: lossTitle, X: x.Ticks(timeTick), Y: y.Ticks(lossTick),
			Series: []web.Series{
				{Name: "beaten by another", Style: -1, Points: mapped(filtered(configs, func(c *config) bool { return mark(c) == "" }), point)},
				{Name: "best trade-off", Joined: true, Points: mapped(best, point)},
			},
		},
		Table: tabulate(table{id: "trade-offs", axes: s.configAxes}, configs, append([]column[*config]{
			{"", "best", mark},
			{"p50", "ack", (*config).latencyText},
			{"lost per", "million", func(c *config) string { return amount(c.perMillion()) }},
			{"not", "acked", func(c *config) string { return percent(c.shareRefused()) }},
		}, stopColumn(configs, func(c *config) []*cell { return c.cells })...)).html(),
	}
}

// flushPlots has a plot for each fault, with a line for each choice of the settings that leave flushing alone.
func (s *Summary) flushPlots() (plots []web.Plot) {
	others := filtered(s.configAxes, func(axis string) bool {
		return !slices.ContainsFunc(s.differences, func(d *difference) bool {
			return d.Axis == axis && s.cells[d.Base].FlushInterval != s.cells[d.Other].FlushInterval
		})
	})
	cells := filtered(s.cells, func(c *cell) bool { return c.caveat() == "" && c.FlushInterval > 0 })
	if len(others) == len(s.configAxes) {
		return nil
	}
	interval, loss := func(c *cell) float64 { return float64(c.FlushInterval) }, func(c *cell) float64 { return c.LostPerMillion.Value }
	x, y := web.NewScale(mapped(cells, interval), false), web.NewScale(mapped(cells, loss), true)
	point := func(c *cell) web.Point {
		title := join("; ", fmt.Sprintf("%s: %s per million", c.config.name, c.perMillion()), whatStops(trafficOf(c.Row)))
		return web.Point{X: x.Place(interval(c)), Y: y.Place(loss(c)), Title: title}
	}
	for _, fault := range s.faults {
		lines := groupBy(filtered(cells, func(c *cell) bool { return c.fault == fault }), others)
		for some := range slices.Chunk(lines, web.Styles) {
			plot := web.Plot{Title: fault, XTitle: "Time between flushes", YTitle: lossTitle, X: x.Ticks(timeTick), Y: y.Ticks(lossTick)}
			for i, line := range some {
				slices.SortStableFunc(line, func(a, b *cell) int { return cmp.Compare(a.FlushInterval, b.FlushInterval) })
				plot.Series = append(plot.Series, web.Series{Name: settings(others, line[0].Settings), Style: i, Joined: true, Points: mapped(line, point)})
			}
			plots = append(plots, plot)
		}
	}
	return plots
}

// causeChart is a bar for each row with loss, split by cause.
type causeChart struct {
	Legend []causePart
	Faults []causeGroup
}

type causeGroup struct {
	Fault string
	Bars  []causeBar
}

type causeBar struct {
	Name, Lost string
	Parts      []causePart
}

type causePart struct {
	Cause model.Cause
	Style int // the cause's rank in the whole comparison
	Lost  int64
}

func (s *Summary) causeChart() (chart causeChart) {
	var total model.CauseCounts
	for _, c := range s.cells {
		total.Add(c.Causes.Lost)
	}
	ranks := total.Sorted()
	parts := func(lost model.CauseCounts) []causePart {
		return mapped(lost.Sorted(), func(cause model.Cause) causePart { return causePart{cause, slices.Index(ranks, cause), lost[cause]} })
	}
	chart.Legend = parts(total)
	for _, fault := range s.faults {
		if cells := filtered(s.cells, func(c *cell) bool { return c.fault == fault && len(c.Causes.Lost) > 0 }); len(cells) > 0 {
			chart.Faults = append(chart.Faults, causeGroup{fault, mapped(cells, func(c *cell) causeBar {
				return causeBar{c.config.name, count(c.Counts.Lost), parts(c.Causes.Lost)}
			})})
		}
	}
	return chart
}
