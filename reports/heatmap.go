package reports

import "html/template"

// heatMap is configurations against faults, shaded by the seconds of traffic that the mean incident loses.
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
		{"#eef5fb", "#1d4f79", "no loss"}, {"#fee3b8", dark, "under 10 ms"}, {"#fdbb84", dark, "10 ms+"},
		{"#f6864f", dark, "100 ms+"}, {"#c9381e", light, "1 s+"}, {"#7f0000", light, "10 s+"},
	}
}

func (s *Summary) heatMap() heatMap {
	return heatMap{Axes: s.configAxes, Faults: s.faults, Legend: shades(), Rows: mapped(s.configs, func(c *config) heatRow {
		return heatRow{levels(s.configAxes, c.settings), mapped(c.cells, (*cell).heatCell), c.latencyText()}
	})}
}

// meaningOfCell says what a figure counts, and out of how many.
func (s *Summary) meaningOfCell() string {
	return "Each figure is the records lost per incident, as the mean of " + plural(s.runs(), "run") + ". The producers offer " + s.recordsPerSecond() +
		", and a cell is shaded by the time in which they offer as many as were lost."
}

func (c *cell) heatCell() heatCell {
	h := heatCell{
		shade: shades()[c.heat()], Row: c.index, Figure: c.lostText() + when(c.trafficText() != missing, " lost"), Detail: c.heatDetail(),
		Title:   join("; ", when(c.lostInterval() != missing, "95% intervals: "+c.lostInterval()+" records, in "+c.LossInterval.percents()+" of incidents"), trafficSummary(c.Row)),
		Service: describeTraffic(trafficOf(c.Row), traffic.word), Stops: c.stops(),
	}
	if refused := c.Counts.Offered - c.Counts.Acked; refused > 0 {
		h.Refused = percent(ratio(refused, c.Counts.Offered)) + " not acked"
	}
	if c.caveat() != "" {
		h.shade = shade{Fill: "#565f69", Ink: "#ffffff"}
	}
	return h
}

func (c *cell) heatDetail() string {
	switch {
	case c.CannotLose:
		return "lose a record"
	case c.trafficText() == missing:
		return "in " + plural(c.Runs, "run")
	}
	return c.trafficText() + " of traffic"
}
