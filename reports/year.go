package reports

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/reports/internal/stats"
)

// The range of incidents a year.
const (
	rarest    = 1e-6
	commonest = 1e6
)

// year is what one configuration can expect in a year whose incidents come independently.
type year struct {
	Settings     map[string]string `json:"settings"`
	ChanceOfLoss estimate          `json:"chance_of_loss"`
	Lost         estimate          `json:"lost"`
	CannotLose   bool              `json:"cannot_lose"`
	// These are the seconds for which each incident's worst partition went without. They are nil for an older release's shards.
	WithoutWrites *estimate `json:"without_writes_seconds"`
	WithoutReads  *estimate `json:"without_reads_seconds"`
	// Widest is the profile that adds most to the width of Lost's interval, and so the one to give more seeds.
	Widest model.ProfileName `json:"widest,omitempty"`
}

func (s *Summary) checkPerYear() error {
	for _, name := range slices.Sorted(maps.Keys(s.c.PerYear)) {
		meets := func(c *cell) bool { return c.Conditions.Profile == name }
		switch incidents := s.c.PerYear[name]; {
		case !(incidents >= rarest && incidents <= commonest):
			return fmt.Errorf("%q comes %v times a year; want 0.000001 to 1000000", name, incidents)
		case name == model.ProfileNone:
			return errors.New("the profile none has no incident to count per year")
		case slices.ContainsFunc(s.configs, func(c *config) bool { return countOf(c.cells, meets) != 1 }):
			return fmt.Errorf("a yearly figure for %q needs one row of each configuration with that profile, and these have %s; set or vary profile",
				name, cmp.Or(each(s.conditions(), profile), "none"))
		case slices.ContainsFunc(s.cells, func(c *cell) bool { return c.Conditions.ScriptedFaults > 0 }):
			return fmt.Errorf("a yearly figure would blame %q for what the scenario's own faults lose; want a scenario without faults", name)
		}
	}
	return nil
}

func (s *Summary) year(config *config) *year {
	e, cells := s.estimator, s.counted(config)
	incidents := mapped(cells, func(c *cell) float64 { return e.PerYear[c.Conditions.Profile] })
	inYear := func(figure func(*cell) statistic) estimate {
		return e.amount(weighted(incidents, mapped(cells, figure)...))
	}
	losses := inYear(e.chanceOfLoss)
	y := &year{
		Settings:     config.settings,
		ChanceOfLoss: estimate{stats.AtLeastOne(losses.Value), Interval{stats.AtLeastOne(losses.Low), stats.AtLeastOne(losses.High)}},
		Lost:         e.amount(config.loss),
		CannotLose:   config.cannotLose,
	}
	if !slices.ContainsFunc(cells, func(c *cell) bool { return e.Resamples.Rows[c.index].WithoutAcks == nil }) {
		y.WithoutWrites = new(inYear(func(c *cell) statistic {
			return e.outage(c, withoutWrites(c.MetricSums), e.Resamples.Rows[c.index].WithoutAcks)
		}))
		y.WithoutReads = new(inYear(func(c *cell) statistic {
			return e.outage(c, c.MetricSums.WithoutReads, e.Resamples.Rows[c.index].WithoutReads)
		}))
	}
	if !y.CannotLose {
		y.Widest = s.mostInYear(config, func(lost *mean) float64 { return lost.High - lost.Low }).Conditions.Profile
	}
	return y
}

// mostInYear returns the cell of a configuration that adds most to some figure of its yearly loss.
func (s *Summary) mostInYear(config *config, figure func(*mean) float64) *cell {
	share := func(c *cell) float64 {
		return s.c.PerYear[c.Conditions.Profile] * figure(cmp.Or(c.LostPerIncident, &mean{}))
	}
	return slices.MaxFunc(s.counted(config), func(a, b *cell) int { return cmp.Compare(share(a), share(b)) })
}

// outage is the seconds without service in the mean incident. The unseen run's lasts as long as the incident, or as the longest that was seen.
func (e estimator) outage(c *cell, sum model.Micros, resampledMillis []int64) statistic {
	longest := max(e.Resamples.Rows[c.index].LongestOutage, c.Conditions.Incident)
	return e.perRun(sum.Duration().Milliseconds(), resampledMillis, float64(longest.Duration().Milliseconds()), 1e-3)
}

// incidentsInYear lists the user's frequencies.
func (s *Summary) incidentsInYear() string {
	return listed(mapped(slices.Sorted(maps.Keys(s.c.PerYear)), func(name model.ProfileName) string {
		return amount(s.c.PerYear[name]) + " " + string(name)
	}))
}

// ifLossy is a column's figure for the configurations that may lose records, and whose loss can be taken at its word.
func (s *Summary) ifLossy(write func(*year) string) func(*config) string {
	return func(c *config) string {
		return orMissing(s.caveatOf(c) == "" && !c.cannotLose, func() string { return write(c.year) })
	}
}

// briefYearTable has only the interval of the records, which is the widest.
func (s *Summary) briefYearTable() table {
	shows := func(word string) bool { return slices.Contains(mapped(s.configs, s.lossText), word) }
	return tabulate(table{
		id: "year", title: "In a year with " + s.incidentsInYear() + ", and no other fault", axes: s.configAxes,
		note: join(" ", when(shows(cannotLose), `"cannot" means that Kafka promises to lose no record under any one of these faults.`),
			when(shows(noneSeen), `"none seen" only bounds the loss, by its interval.`), "The times are those of each incident's worst partition.") + stopNote(slices.Concat(mapped(s.configs, s.counted)...)),
	}, s.configs, slices.Concat([]column[*config]{
		{"records", "lost", s.lossText},
		{"95%", "interval", s.ifLossy(func(y *year) string { return y.Lost.amounts() })},
		{"chance of", "any loss", s.ifLossy((*year).chance)},
		{"without", "writes", func(c *config) string { return meanDowntime(c.year.WithoutWrites) }},
		{"without", "reads", func(c *config) string { return meanDowntime(c.year.WithoutReads) }},
	}, s.refusalColumn(), stopColumn(s.configs, s.counted)))
}

func (s *Summary) yearTable() table {
	ifLossy := s.ifLossy
	rows := filtered(s.configs, func(c *config) bool { return c.year != nil })
	columns := []column[*config]{
		{"records", "lost", s.lossText},
		{"95%", "interval", ifLossy(func(y *year) string { return y.Lost.amounts() })},
		{"chance of", "any loss", ifLossy((*year).chance)},
		{"95%", "interval", ifLossy(func(y *year) string { return y.ChanceOfLoss.percents() })},
		{"without", "writes", func(c *config) string { return downtime(c.year.WithoutWrites) }},
		{"without", "reads", func(c *config) string { return downtime(c.year.WithoutReads) }},
	}
	if len(s.c.PerYear) > 1 {
		columns = append(columns, column[*config]{"widest", "part", ifLossy(func(y *year) string { return string(y.Widest) })})
	}
	return tabulate(table{
		id: "year", title: "In a year with " + s.incidentsInYear(), axes: s.configAxes,
		note: join(" ", "These frequencies are yours. No other fault is counted, the records lost are at the scenario's own rate of writes, "+
			"and the times are for incidents of "+each(s.conditions(), func(c model.Conditions) string { return when(c.Incident > 0, duration(c.Incident)) })+
			". A time is the sum of each incident's worst partition, with a 95% interval that "+
			"assumes no outage outlasts both the incident and the longest that was seen.",
			when(len(s.c.PerYear) > 1, `"widest part" is the fault that widens the interval of the records most; more seeds narrow it.`)) +
			stopNote(slices.Concat(mapped(rows, s.counted)...)),
	}, rows, slices.Concat(columns, s.refusalColumn(), stopColumn(rows, s.counted)))
}

// lossText is the records that a configuration is ranked by, or the word that stands in their place.
func (s *Summary) lossText(c *config) string {
	return cmp.Or(s.caveatOf(c), when(c.cannotLose, cannotLose), when(c.loss.value == 0, noneSeen), amount(c.loss.value))
}

func downtime(t *estimate) string {
	return orMissing(t != nil, func() string { return amount(t.Value) + " s (" + t.amounts() + ")" })
}

func meanDowntime(t *estimate) string {
	return orMissing(t != nil, func() string { return amount(t.Value) + " s" })
}

// chance never reads 0% or 100%: runs cannot show the one, and a year may pass without any incident.
func (y *year) chance() string {
	if y.ChanceOfLoss.Value == 0 {
		return noneSeen
	}
	return percent(min(y.ChanceOfLoss.Value, 0.999))
}
