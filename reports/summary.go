package reports

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"strconv"

	"github.com/kafkasim/kafkasim/model"
)

// faultAxis is the axis whose levels are what a configuration meets, and not part of it.
const faultAxis = "profile"

const noFault = "no fault"

// Summary is a comparison with its statistics, ready to be written in any format.
type Summary struct {
	c *model.Comparison

	cells       []*cell // one for each row
	configs     []*config
	configAxes  []string
	faults      []string // the levels of the fault axis, or else one name for what every row meets
	differences []*difference
}

// cell is a row of the comparison, with its statistics.
type cell struct {
	*model.Row
	LossInterval Interval `json:"loss_interval"`
	// LostPerMillion is of acknowledged records, and nil if there were none.
	LostPerMillion *estimate `json:"lost_per_million"`

	index  int
	fault  string
	config *config
}

// config is the rows that differ only in their fault.
type config struct {
	settings map[string]string
	name     string
	cells    []*cell // in the order of Summary.faults
	counts   model.Counts
	year     *year
}

// Summarize works out the statistics of c. It needs no runs to check c.PerYear against c's rows.
func Summarize(c *model.Comparison) (*Summary, error) {
	if !c.Consistent() {
		return nil, errors.New("the comparison lacks the sums that its intervals are made from")
	}
	s := &Summary{c: c, configAxes: slices.DeleteFunc(slices.Clone(c.Axes), func(a string) bool { return a == faultAxis })}
	for i := range c.Rows {
		s.add(i)
	}
	if slices.ContainsFunc(s.configs, func(c *config) bool {
		return !slices.Equal(mapped(c.cells, func(c *cell) string { return c.fault }), s.faults)
	}) {
		return nil, errors.New("the comparison's rows are not every combination of its axes")
	}
	if err := s.checkPerYear(); err != nil {
		return nil, err
	}
	if s.runs() > 0 {
		s.estimate(newEstimator(c))
	}
	return s, nil
}

func (s *Summary) runs() int64 { return s.c.Rows[0].Runs }

func (s *Summary) estimate(e estimator) {
	for _, c := range s.cells {
		c.LossInterval.Low, c.LossInterval.High = e.level.Share(c.RunsWithLoss, c.Runs)
		if c.Counts.Acked > 0 {
			c.LostPerMillion = new(e.amount(e.lostPerMillion(c.index)))
		}
	}
	s.differences = e.differences()
	if len(s.c.PerYear) > 0 {
		for _, config := range s.configs {
			config.year = e.year(config)
		}
	}
}

func (s *Summary) add(index int) {
	row := &s.c.Rows[index]
	c := &cell{Row: row, LossInterval: Interval{High: 1}, index: index, fault: row.Settings[faultAxis]}
	switch c.fault {
	case "":
		c.fault = faultName(s.c.Rows[0].Conditions)
	case string(model.ProfileNone):
		c.fault = cmp.Or(when(s.c.Rows[0].Conditions.ScriptedFaults > 0, "the scripted faults alone"), noFault)
	}
	if !slices.Contains(s.faults, c.fault) {
		s.faults = append(s.faults, c.fault)
	}

	i := slices.IndexFunc(s.configs, func(other *config) bool { return agree(s.configAxes, other.settings, row.Settings) })
	if i < 0 {
		added := &config{settings: map[string]string{}, name: settings(s.configAxes, row.Settings)}
		for _, axis := range s.configAxes {
			added.settings[axis] = row.Settings[axis]
		}
		if added.name == "" {
			added.name = s.c.Scenario
		}
		i, s.configs = len(s.configs), append(s.configs, added)
	}
	c.config = s.configs[i]
	s.configs[i].cells = append(s.configs[i].cells, c)
	s.configs[i].counts.Add(row.Counts)
	s.cells = append(s.cells, c)
}

func faultName(c model.Conditions) string {
	if name := join(" and ", when(c.ScriptedFaults > 0, "the scripted faults"), profile(c)); name != "" {
		return name
	}
	return noFault
}

// agree reports whether two rows have the same level on each of axes.
func agree(axes []string, a, b map[string]string) bool {
	return !slices.ContainsFunc(axes, func(axis string) bool { return a[axis] != b[axis] })
}

// groupBy splits items into those that agree on axes, in order of appearance.
func groupBy[T keyed](items []T, axes []string) [][]T {
	var groups [][]T
	indexOf := map[string]int{}
	for _, item := range items {
		key := ""
		for _, axis := range axes {
			key += strconv.Quote(item.key()[axis])
		}
		if _, found := indexOf[key]; !found {
			indexOf[key], groups = len(groups), append(groups, nil)
		}
		groups[indexOf[key]] = append(groups[indexOf[key]], item)
	}
	return groups
}

func (c *cell) key() map[string]string   { return c.Settings }
func (c *config) key() map[string]string { return c.settings }

// means is the metrics of the mean run, rounded down.
func (c *cell) means() model.Metrics {
	means := c.MetricSums
	for _, sum := range reflect.ValueOf(&means).Elem().Fields() {
		sum.SetInt(sum.Int() / c.Runs)
	}
	return means
}

func (c *cell) count(name string) int64 { return figureOf(model.Result{Counts: c.Counts}, name) }

// shareLost is of acknowledged records.
func (c *cell) shareLost() float64   { return ratio(c.Counts.Lost, c.Counts.Acked) }
func (c *config) shareLost() float64 { return ratio(c.counts.Lost, c.counts.Acked) }

// shareRefused is of offered records: those that failed, or whose fate the producer never learned.
func (c *config) shareRefused() float64 {
	return ratio(c.counts.Offered-c.counts.Acked, c.counts.Offered)
}

// latency is the median time to an acknowledgement without faults, or 0 if it is not known.
func (c *config) latency() model.Micros {
	if free := c.cells[0].FaultFree; free != nil {
		return free.AckP50
	}
	return 0
}

func (s *Summary) conditions() []model.Conditions {
	return mapped(s.cells, func(c *cell) model.Conditions { return c.Conditions })
}

func mapped[T, U any](items []T, f func(T) U) []U {
	all := make([]U, len(items))
	for i, item := range items {
		all[i] = f(item)
	}
	return all
}

func filtered[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func countOf[T any](items []T, counts func(T) bool) int { return len(filtered(items, counts)) }
