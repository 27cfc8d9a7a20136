package reports

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/reports/internal/web"
)

const lossTitle = "Records lost per incident"

func lossTick(records float64) string {
	if records == 0 {
		return "none"
	}
	return amount(records)
}

func timeTick(micros float64) string { return duration(model.Micros(micros)) }

func (c *config) records() float64 { return c.loss.value }

// tradeOffChart is loss against latency, and a table that names its points.
type tradeOffChart struct {
	Note  string
	Plot  web.Plot
	Table web.Table
}

// tradeOffChart is nil without two configurations to set against each other.
func (s *Summary) tradeOffChart() *tradeOffChart {
	configs := filtered(s.ranked(), func(c *config) bool { return c.latency() > 0 })
	if len(configs) < 2 {
		return nil
	}
	latency, best := func(c *config) float64 { return float64(c.latency()) }, s.tradeOffs()
	beaten := func(c *config) bool { return !slices.Contains(best, c) }
	letter := func(c *config) string { return letters(slices.Index(configs, c)) }
	x, y := web.NewScale(mapped(configs, latency), false), web.NewScale(mapped(configs, (*config).records), true)
	labels := sharedLabels(mapped(configs, func(c *config) web.Point {
		return web.Point{X: x.Place(latency(c)), Y: y.Place(c.records()), Label: letter(c)}
	}))
	point := func(c *config) web.Point {
		return web.Point{
			X: x.Place(latency(c)), Y: y.Place(c.records()), Label: labels[slices.Index(configs, c)],
			Title: join("; ", fmt.Sprintf("%s: %s records, %s", c.name, amount(c.records()), c.latencyText()), s.stoppages(c)),
		}
	}
	title, span, note := lossTitle, "lost per incident", "Loss is the mean over the faults, each counted alike."
	if len(s.c.PerYear) > 0 {
		title, span, note = "Records lost in a year", "lost in a year", "Loss is for a year with "+s.incidentsInYear()+"."
	}
	return &tradeOffChart{
		Note: note,
		Plot: web.Plot{
			XTitle: "Median time to an acknowledgement, without faults", YTitle: title, X: x.Ticks(timeTick), Y: y.Ticks(lossTick),
			Series: []web.Series{
				{Name: "beaten by another", Style: -1, Points: mapped(filtered(configs, beaten), point)},
				{Name: "not beaten", Points: mapped(best, point)},
			},
		},
		Table: tabulate(table{id: "trade-offs", axes: s.configAxes}, configs, slices.Concat([]column[*config]{
			{"", span, s.lossText},
			{"p50", "ack", (*config).latencyText},
			{"", "point", func(c *config) string { return letter(c) + when(beaten(c), " (beaten)") }},
		}, s.refusalColumn(), stopColumn(configs, func(c *config) []*cell { return c.cells }))).html(),
	}
}

// letters names an index as a spreadsheet names its columns. A number would read as a rank.
func letters(i int) string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	if i < len(alphabet) {
		return alphabet[i : i+1]
	}
	return letters(i/len(alphabet)-1) + letters(i%len(alphabet))
}

// sharedLabels gives the highest of some points that lie close together the labels of all, which would otherwise overlap.
// A label stands above its point, so there it covers none of the others.
func sharedLabels(points []web.Point) []string {
	const across, up, most = 0.05, 0.07, 4
	groups, highest := make([][]string, len(points)), make([]int, len(points))
	for i, p := range points {
		first := 0
		for first < i && (groups[first] == nil || math.Abs(float64(points[first].X-p.X)) > across || math.Abs(float64(points[first].Y-p.Y)) > up) {
			first++
		}
		if first == i || p.Y > points[highest[first]].Y {
			highest[first] = i
		}
		groups[first] = append(groups[first], p.Label)
	}
	shared := make([]string, len(points))
	for first, labels := range groups {
		if labels != nil {
			shared[highest[first]] = strings.Join(labels[:min(len(labels), most)], " ") + when(len(labels) > most, " +"+count(len(labels)-most))
		}
	}
	return shared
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
	interval, loss := func(c *cell) float64 { return float64(c.FlushInterval) }, func(c *cell) float64 { return c.LostPerIncident.Value }
	x, y := web.NewScale(mapped(cells, interval), false), web.NewScale(mapped(cells, loss), true)
	point := func(c *cell) web.Point {
		title := join("; ", fmt.Sprintf("%s: %s records", c.config.name, amount(loss(c))), whatStops(trafficOf(c.Row)))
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
