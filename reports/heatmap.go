package reports

import "html/template"

// heatMap is configurations against faults, shaded by the records lost per million.
type heatMap struct {
	Axes, Faults []string
	Rows         []heatRow
	Legend       []shade
}

type heatRow struct {
	Levels  []string
	Cells   []heatCell
	Latency string
}

type heatCell struct {
	shade
	Row                   int
	Figure, Detail, Title string
	Refused               string // the price that would otherwise make a cell look good
	Service               string // what became of writes and reads
	Stops                 bool
}

type shade struct {
	Fill, Ink template.CSS
	Label     string
}

// shades is by heat. They darken step by step, so that they keep their order without their hue.
func shades() []shade {
	const dark, light = "#1b1f24", "#ffffff"
	return []shade{
		{"#eef5fb", "#1d4f79", "none"}, {"#fee3b8", dark, "under 100"}, {"#fdbb84", dark, "100+"},
		{"#f6864f", dark, "1,000+"}, {"#c9381e", light, "10,000+"}, {"#7f0000", light, "100,000+"},
	}
}

func (s *Summary) heatMap() heatMap {
	return heatMap{Axes: s.configAxes, Faults: s.faults, Legend: shades(), Rows: mapped(s.configs, func(c *config) heatRow {
		return heatRow{levels(s.configAxes, c.settings), mapped(c.cells, (*cell).heatCell), c.latencyText()}
	})}
}

func (c *cell) heatCell() heatCell {
	h := heatCell{
		shade: shades()[c.heat()], Row: c.index, Figure: c.perMillion(), Detail: count(c.RunsWithLoss) + " of " + plural(c.Runs, "run"),
		Title:   "95% intervals: " + c.perMillionInterval() + " per million, in " + c.LossInterval.percents() + " of runs; " + trafficSummary(c.Row),
		Service: describeTraffic(trafficOf(c.Row), traffic.word), Stops: c.stops(),
	}
	if refused := c.Counts.Offered - c.Counts.Acked; refused > 0 {
		h.Refused = percent(ratio(refused, c.Counts.Offered)) + " not acked"
	}
	switch {
	case c.caveat() != "":
		h.shade, h.Figure = shade{Fill: "#565f69", Ink: "#ffffff"}, c.caveat()
	case c.Counts.Lost == 0:
		h.Figure = "none"
	}
	return h
}
