package reports

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/kafkasim/kafkasim/model"
)

// The two ways of losing nothing. The first comes from what Kafka promises, and the second from the runs.
const (
	cannotLose = "cannot"
	noneSeen   = "none seen"
)

// mean is an estimate of the mean over incidents.
type mean estimate

// MarshalJSON calls the value mean.
func (m mean) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Mean float64 `json:"mean"`
		Interval
	}{m.Value, m.Interval})
}

func (e estimate) dividedBy(x float64) estimate {
	return estimate{e.Value / x, Interval{e.Low / x, e.High / x}}
}

// trustedReach returns the bound that the settings give, unless the runs have shown that its assumptions do not hold.
func (c *cell) trustedReach() *model.Reach {
	reach := c.Row.Reach
	if reach == nil || c.caveat() != "" || c.Worst.Lost > reach.Records || reach.Records > 0 && c.fellBehind() {
		return nil
	}
	return reach
}

// fellBehind reports whether the cluster was seen not to keep up with the workload.
func (c *cell) fellBehind() bool {
	return c.MetricSums.Backlog > 0 || c.FaultFree != nil && c.FaultFree.Backlog > 0
}

// overloaded also counts a group that cannot keep up, which has no say in what is lost.
func (c *cell) overloaded() bool { return c.fellBehind() || c.Conditions.Overload != "" }

// waited reports whether the incident waited for a steady state. A start that the scenario gives may come earlier.
func (c *cell) waited() bool { return c.Conditions.SteadyTo > 0 && !startsEarly(c.Conditions) }

// mostLost is what a run that these seeds have missed could lose.
func (c *cell) mostLost() float64 {
	offered := ratio(c.Counts.Offered, c.Runs)
	if c.Reach == nil {
		return offered
	}
	return max(min(float64(c.Reach.Records), offered), float64(c.Worst.Lost))
}

// heaviest is the greatest weight that a run with loss can have in a row whose incidents were aimed. That is
// the weight of an exposed moment, until some run loses records at another.
func (c *cell) heaviest() model.PPM {
	if c.Rare.LostElsewhere > 0 || c.Reach == nil {
		return c.Rare.Heaviest
	}
	return cmp.Or(c.Rare.ExposedWeight, c.Rare.Heaviest)
}

// rate is the records in a second of traffic. Without a steady state it is the mean over the run.
func (c *cell) rate() float64 {
	return cmp.Or(c.RecordsPerSecond, ratio(c.Counts.Offered, c.Runs)/max(c.Conditions.Duration, 1).Duration().Seconds())
}

// nothingLost says in which way the row lost nothing, or returns "" if it lost something.
func (c *cell) nothingLost() string {
	return cmp.Or(when(c.CannotLose, cannotLose), when(c.Counts.Lost == 0, noneSeen))
}

// lostText is the records lost in the mean incident, or the word that stands in their place.
func (c *cell) lostText() string {
	if word := cmp.Or(c.caveat(), c.nothingLost()); word != "" {
		return word
	}
	return amount(c.LostPerIncident.Value)
}

func (c *cell) lostInterval() string {
	return orMissing(c.caveat() == "" && !c.CannotLose, func() string { return c.LostPerIncident.amounts() })
}

// trafficText is the time in which the producers are offered as many records as the mean incident loses.
func (c *cell) trafficText() string {
	return orMissing(c.caveat() == "" && c.Counts.Lost > 0, func() string { return seconds(c.TrafficLost.Value) })
}

// seconds writes a time, and never as 0 unless it is.
func seconds(s float64) string {
	if s > 0 && s*million < 1 {
		return "under 1 µs"
	}
	return duration(model.Micros(s * million))
}

func (s *Summary) anyRare() bool {
	return slices.ContainsFunc(s.cells, func(c *cell) bool { return c.Rare != nil })
}

// incidentTable is the figures that hold for a run of any length.
func (s *Summary) incidentTable() table {
	columns := []column[*cell]{
		{"records lost", "per incident", (*cell).lostText},
		{"95%", "interval", (*cell).lostInterval},
		{"traffic", "lost", (*cell).trafficText},
		{"at", "most", func(c *cell) string {
			return orMissing(c.Reach != nil, func() string { return count(c.Reach.Records) })
		}},
	}
	if s.anyRare() { // a count of the runs with loss then does not give the chance
		columns = append(columns,
			column[*cell]{"chance of", "any loss", func(c *cell) string {
				return orMissing(c.caveat() == "" && c.Counts.Lost > 0, func() string { return percent(c.ChanceOfLoss) })
			}},
			column[*cell]{"95%", "interval", func(c *cell) string {
				return orMissing(c.caveat() == "" && !c.CannotLose, c.LossInterval.percents)
			}})
	}
	return tabulate(table{
		id: "incident", title: "Loss in the mean incident", axes: s.c.Axes,
		note: join(" ", `"traffic lost" is the time in which the producers are offered that many records.`, s.meaningOfNothing(),
			`An interval's upper end allows for an incident too rare for these seeds, which loses "at most" or, without that bound, every record of a run.`,
			stopNote(s.cells)),
	}, s.cells, append(columns, stopColumn(s.cells, func(c *cell) []*cell { return []*cell{c} })...))
}

// meaningOfNothing explains those of the two words for no loss that some row has.
func (s *Summary) meaningOfNothing() string {
	shows := func(word string) []*cell {
		return filtered(s.cells, func(c *cell) bool { return c.lostText() == word })
	}
	meaning := when(len(shows(cannotLose)) > 0, `"cannot" means that Kafka promises to lose no record with these settings under this fault alone.`)
	if unseen := shows(noneSeen); len(unseen) > 0 {
		return join(" ", meaning, `"none seen" in `+plural(s.runs(), "run")+" is "+unseenChance(unseen)+".")
	}
	return meaning
}

// unseenChance is the bound on the chance of a loss that no run of some rows showed.
func unseenChance(cells []*cell) string {
	return chanceUnseen(Interval{High: slices.Max(mapped(cells, func(c *cell) float64 { return c.LossInterval.High }))})
}

// chanceUnseen words the bound that runs without loss put on its chance. A few runs put none.
func chanceUnseen(bound Interval) string {
	if bound.boundless() {
		return "too few to tell how likely a loss is"
	}
	return "a chance of loss " + bound.percents()
}

// boundsAssume names what the rows' bounds rest on, or returns "" if none has any.
func (s *Summary) boundsAssume() string {
	var (
		clauses []string
		behind  model.Micros
	)
	for _, c := range filtered(s.cells, func(c *cell) bool { return c.Reach != nil }) {
		own := c.Reach.Assumes
		behind = max(behind, c.Reach.Behind)
		if c.Rare != nil && c.heaviest() < c.Rare.Heaviest {
			own = append(slices.Clone(own), "an incident loses records only if it starts at an exposed moment", "no seed has more exposed time than the most among these")
		}
		clauses = append(clauses, filtered(own, func(clause string) bool { return !slices.Contains(clauses, clause) })...)
	}
	return when(behind > 0, join("; ", "the upper ends of intervals assume that no fetch or fsync takes over "+duration(behind), join("; ", clauses...)))
}

// cutShort is an alert for the rows whose incidents outlasted the workload, or "".
func (s *Summary) cutShort() string {
	rows := countOf(s.cells, func(c *cell) bool { return c.RunsCutShort > 0 })
	return when(rows > 0, "CUT SHORT: in "+count(rows)+" of "+plural(len(s.cells), "row")+", the workload of some runs ended before every broker had had its turn "+
		"in a rolling restart, or before leadership had gone back to the preferred replicas. The whole incident can lose more. Raise the duration until this alert goes.")
}

// emptiedDisks is a caveat for the one loss that has no steady state, or "".
func (s *Summary) emptiedDisks() string {
	return when(slices.ContainsFunc(s.cells, func(c *cell) bool {
		wipes := c.Conditions.Profile == model.ProfileDiskLoss || c.Conditions.Profile == model.ProfileDiskFailure
		return wipes && c.Counts.Lost > 0 && c.Reach == nil
	}), "AT LEAST: an emptied disk can take all that its partitions have kept, and the figures count only the records of the run.")
}

// existingLoss is an alert for the loss that no count of records has, or "".
func (s *Summary) existingLoss() string {
	lossy := filtered(s.cells, func(c *cell) bool { return c.MetricSums.ExistingBytesLost > 0 })
	if len(lossy) == 0 {
		return ""
	}
	most := slices.Max(mapped(lossy, func(c *cell) model.Bytes { return max(c.means().ExistingBytesLost, 1) }))
	return "EXISTING DATA LOST: in " + count(len(lossy)) + " of " + plural(len(s.cells), "row") + ", the mean incident also lost up to " + size(most) +
		" of what the topics held before the run. That data has no records, so no other figure counts it."
}

// skippedThoughKept is an alert for the rows that lost nothing although a group never got some records, or "".
func (s *Summary) skippedThoughKept() string {
	var rows, records int64
	for _, c := range filtered(s.cells, func(c *cell) bool { return c.Counts.Lost == 0 && c.Counts.Skipped+c.Counts.Expired > 0 }) {
		rows, records = rows+1, records+c.Counts.Skipped+c.Counts.Expired
	}
	return when(rows > 0, "NEVER PROCESSED: in "+plural(rows, "row")+" without loss, groups missed "+plural(records, "record")+
		` over all runs, which are counted as "skipped" or "expired". Loss is only about what the log keeps.`)
}
