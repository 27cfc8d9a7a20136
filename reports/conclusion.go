package reports

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kafkasim/kafkasim/model"
)

// alerts is what a reader must know before any figure.
func (s *Summary) alerts() []string {
	if s.runs() == 0 {
		return []string{"PARTIAL: stopped before the first seed had finished."}
	}
	var unsound, unavailable int64
	for _, c := range s.cells {
		unsound += c.Verdicts.Violated + c.Verdicts.Inconclusive
		unavailable += c.Counts.Unavailable
	}
	behind := filtered(s.cells, (*cell).overloaded)
	return filtered([]string{
		when(s.c.Partial, fmt.Sprintf("PARTIAL: stopped after %s of %s seeds.", count(s.runs()), count(s.c.Seeds))),
		when(unsound > 0, "FAILED: "+plural(unsound, "run")+" "+were(unsound)+" violated or inconclusive. Such a run is no measurement, and these figures include it."),
		when(unavailable > 0, "UNREADABLE: the figures of loss leave out "+plural(unavailable, "acknowledged record")+
			` in partitions that never served the final read. They may be gone too, and are counted as "unavailable".`),
		when(scriptUndone(s.cells) != "", "NOT CARRIED OUT: over all runs, "+scriptUndone(s.cells)+". The figures of those runs do not show what the operations would do."),
		when(slices.ContainsFunc(s.cells, func(c *cell) bool { return c.Conditions.Triggered }),
			`NOT A RATE: faults with "when" are aimed at moments of the protocol. The figures show what can be lost, not how often.`),
		when(len(behind) > 0, "NO STEADY STATE: in "+count(len(behind))+" of "+plural(len(s.cells), "row")+
			", the cluster or a group did not keep up with the workload even without a fault. An incident that came later would cost more than these figures say."),
		s.cutShort(),
		s.emptiedDisks(),
		s.existingLoss(),
		s.skippedThoughKept(),
		when(s.anyRare(), "RARE: in "+count(countOf(s.cells, func(c *cell) bool { return c.Rare != nil }))+" of "+plural(len(s.cells), "row")+
			", incidents were aimed at moments when records are exposed. The chance of loss, its interval and the loss per incident, million and year are "+
			"weighted to undo that. Counts of runs and records are not, and are no rates; nor are the times."),
		when(s.c.Precision > 0 && !s.c.Partial && !Precise(s.c),
			fmt.Sprintf("IMPRECISE: the limit of %s came before a precision of %s.", plural(s.runs(), "seed"), s.precision())),
	}, func(alert string) bool { return alert != "" })
}

func (s *Summary) precision() string { return amount(float64(s.c.Precision)/million*100) + "%" }

func (s *Summary) conclusion() string { return join(" ", s.conclusionSentences()...) }

// conclusionSentences says what lost least and at what price, where most was lost, and whether writes and reads went on.
func (s *Summary) conclusionSentences() []string {
	return append(s.best(), s.worst(), capitalized(s.service())+".")
}

// best names a configuration only if it cannot lose, or if the runs tell it from every other that lost something.
func (s *Summary) best() []string {
	ranked := s.ranked()
	if len(ranked) == 0 {
		return []string{"There is no conclusion to draw: every configuration had failed runs, no acknowledgements, an unreadable log or lost existing data."}
	}
	first, year := ranked[0], len(s.c.PerYear) > 0
	leaders := filtered(ranked, func(c *config) bool { return c.cannotLose })
	if len(leaders) == 0 {
		leaders = s.orderOfConfigs().notAbove(first, ranked)
	}
	last, of := leaders[len(leaders)-1], "of "+count(len(s.configs))+" configurations, "
	opening := when(year, "in a year with "+s.incidentsInYear()+", ")
	var finding string
	switch {
	case len(s.configs) == 1:
		finding = "this configuration " + s.lossOf(first)
	case len(leaders) > 1 && last.loss.value > 0:
		return []string{capitalized(opening + s.tie(leaders) + ".")}
	case len(leaders) > 1:
		finding = fmt.Sprintf("%s of %s configurations %s, among them %s", count(len(leaders)), count(len(s.configs)), s.lossOf(first), first.name)
	case first.loss.value == 0:
		finding = of + "only " + first.name + " " + s.lossOf(first)
	default:
		finding = "no configuration kept every record, and the loss was least with " + first.name + ", which " + s.lossOf(first)
	}
	subject := cmp.Or(when(len(leaders) > 1, "That one "), "It ")
	sentence := func(subject, rest string) string { return when(rest != "", subject+rest+".") }
	return []string{
		capitalized(opening+finding) + ".", sentence(subject, s.downtimeOf(first)), sentence(subject, s.priceOf(first, ranked)),
		when(len(s.configs) > 1, sentence("With it, ", s.stoppages(first))),
	}
}

// tie describes the configurations that lose least, where the runs cannot put them in order. It lists them in the order of the rows.
func (s *Summary) tie(leaders []*config) string {
	const mostNamed = 4
	names := mapped(filtered(s.configs, func(c *config) bool { return slices.Contains(leaders, c) }), func(c *config) string { return c.name })
	which := count(len(leaders)) + " configurations"
	if len(leaders) <= mostNamed {
		which += " (" + join("; ", names...) + ")"
	}
	least, most := amount(leaders[0].loss.value), amount(leaders[len(leaders)-1].loss.value)
	lost := least + when(most != least, " to "+most) + " records"
	finding := fmt.Sprintf("%s cannot tell which of %s loses least: they lose %s", s.tried(), which, lost+when(len(s.c.PerYear) == 0, " per incident"))
	if y := leaders[0].year; y != nil && y.WithoutWrites != nil {
		times := mapped(leaders, func(c *config) float64 { return c.year.WithoutWrites.Value })
		least, most = amount(slices.Min(times)), amount(slices.Max(times))
		finding += ", and go " + least + when(most != least, " to "+most) + " s without writes"
	}
	return finding
}

func (s *Summary) tried() string {
	faults := len(s.counted(s.configs[0]))
	return plural(s.runs(), "run") + when(faults > 1, " of each of "+plural(faults, "fault"))
}

// lossOf is a clause without its subject.
func (s *Summary) lossOf(c *config) string {
	cells, lost := s.counted(c), s.estimator.amount(c.loss)
	switch {
	case c.cannotLose:
		return "cannot lose a record" + when(c.year == nil, " under "+s.namedFaults(s.faults, "any"))
	case c.year != nil && lost.Value == 0:
		return fmt.Sprintf("lost nothing in %s (which allows a yearly loss %s records)", s.tried(), lost.amounts())
	case c.year != nil:
		return fmt.Sprintf("loses %s records (95%% interval: %s), with a chance of %s of losing any", amount(lost.Value), lost.amounts(), c.year.chance())
	case lost.Value == 0:
		return fmt.Sprintf("lost nothing in %s (%s%s)", s.tried(), unseenChance(cells), when(len(cells) > 1, " in each"))
	}
	return fmt.Sprintf("lost %s in %s", recordsAndTraffic(lost, cells[0].rate()), s.tried())
}

func recordsAndTraffic(lost estimate, rate float64) string {
	return fmt.Sprintf("%s records per incident (95%% interval: %s), or %s of traffic,", amount(lost.Value), lost.amounts(), seconds(lost.Value/rate))
}

func (s *Summary) downtimeOf(c *config) string {
	if c.year == nil || c.year.WithoutWrites == nil {
		return ""
	}
	return "goes " + meanDowntime(c.year.WithoutWrites) + " without writes and " + meanDowntime(c.year.WithoutReads) + " without reads in that year"
}

func (s *Summary) priceOf(c *config, others []*config) string {
	var prices []string
	if c.latency() > 0 {
		fastest := slices.MinFunc(filtered(others, func(c *config) bool { return c.latency() > 0 }), byLatency).latencyText()
		prices = append(prices, "acknowledges in "+c.latencyText()+" at the median"+when(fastest != c.latencyText(), ", against "+fastest+" for the fastest"))
	}
	if refused := c.shareRefused(); refused > 0 {
		prices = append(prices, "left "+percent(refused)+" of its records unacknowledged")
	}
	anomalies := filtered([]string{"read_then_lost", "duplicated", "reordered", "skipped", "expired", "unavailable"}, func(name string) bool {
		return figureOf(model.Result{Counts: c.counts}, name) > 0
	})
	if len(anomalies) > 0 {
		prices = append(prices, "had records "+listed(mapped(anomalies, func(name string) string { return strings.ReplaceAll(name, "_", " ") })))
	}
	if c.counts.Deleted > 0 {
		prices = append(prices, "had records deleted on purpose")
	}
	if scriptUndone(c.cells) != "" {
		prices = append(prices, "did not carry out every operation")
	}
	last := max(len(prices)-1, 0)
	return join(", and ", join(", ", prices[:last]...), join("", prices[last:]...))
}

func (s *Summary) worst() string {
	cells := filtered(s.cells, func(c *cell) bool { return s.counts(c) && c.Counts.Lost > 0 })
	switch {
	case len(cells) > 0 && len(s.c.PerYear) > 0:
		return s.worstYear()
	case len(cells) > 0:
		return s.worstIncident(cells)
	case !slices.ContainsFunc(s.cells, func(c *cell) bool { return faultName(c.Conditions) != noFault }):
		return "No run met a fault, so this says nothing of what a crash would lose."
	}
	faults := listed(mapped(s.counted(s.configs[0]), func(c *cell) string { return c.fault }))
	if len(s.c.PerYear) > 0 {
		return "The year counts no faults other than " + faults + "."
	}
	if s.existingLoss() != "" {
		return "No run lost a record of its workload, but existing data was lost."
	}
	return "No run lost a record, which says nothing of faults other than " + faults + "."
}

// worstIncident names only the fault and the settings that all the rows within noise of the greatest loss share.
func (s *Summary) worstIncident(lossy []*cell) string {
	c := slices.MaxFunc(lossy, func(a, b *cell) int { return cmp.Compare(a.LostPerIncident.Value, b.LostPerIncident.Value) })
	if len(s.cells) == 1 {
		return fmt.Sprintf("Under %s, the chance that an incident loses any is %s (95%% interval: %s)%s.", c.fault, percent(c.ChanceOfLoss), c.LossInterval.percents(), mainCause(c))
	}
	tied := s.orderOfCells().notBelow(c, s.cells)
	shared := sharedSettings(s.configAxes, tied)
	sameFault := !slices.ContainsFunc(tied, func(other *cell) bool { return other.fault != c.fault })
	figure := strings.TrimSuffix(recordsAndTraffic(estimate(*c.LostPerIncident), c.rate()), ",")
	if len(tied) == len(s.cells) || shared == "" && !sameFault {
		return fmt.Sprintf("The highest loss is %s, but the runs cannot tell the worst %s rows apart.", figure, count(len(tied)))
	}
	return fmt.Sprintf("Loss was greatest%s%s%s: %s%s.", when(shared != "", " with "+shared), when(sameFault, " under "+c.fault),
		when(len(tied) > 1, ", where the runs cannot tell "+count(len(tied))+" rows apart"), when(len(tied) > 1, "up to ")+figure, mainCause(tied...))
}

func (s *Summary) worstYear() string {
	c := slices.MaxFunc(s.configs, func(a, b *config) int { return cmp.Compare(a.loss.value, b.loss.value) })
	// The share is an estimate, and is named as one. It does not rank the faults.
	source := s.mostInYear(c, func(lost *mean) float64 { return lost.Value })
	from := percent(s.c.PerYear[source.Conditions.Profile]*source.LostPerIncident.Value/c.loss.value) + " of that from " + source.fault
	if len(s.configs) == 1 {
		return "The runs put " + from + mainCause(source) + "."
	}
	tied, figure := s.orderOfConfigs().notBelow(c, s.configs), fmt.Sprintf("%s records (95%% interval: %s)", amount(c.loss.value), c.year.Lost.amounts())
	switch shared := sharedSettings(s.configAxes, tied); {
	case len(tied) == 1:
		return fmt.Sprintf("The yearly loss is greatest with %s: %s, with about %s.", c.name, figure, from)
	case shared != "":
		return fmt.Sprintf("The yearly loss is greatest with %s, where the runs cannot tell %s configurations apart: up to %s.", shared, count(len(tied)), figure)
	}
	return fmt.Sprintf("The highest yearly loss is %s, but the runs cannot tell the worst %s configurations apart.", figure, count(len(tied)))
}

// sharedSettings names the levels that all of some rows have.
func sharedSettings[T keyed](axes []string, rows []T) string {
	return settings(filtered(axes, func(axis string) bool { return len(groupBy(rows, []string{axis})) == 1 }), rows[0].key())
}

func mainCause(cells ...*cell) string {
	var causes model.CauseCounts
	for _, c := range cells {
		causes.Add(c.Causes.Lost)
	}
	if len(causes) == 0 {
		return ""
	}
	return fmt.Sprintf(". The main cause is %s: %s", causes.Sorted()[0], causes.Sorted()[0].Description())
}

// assumptions is what the figures rest on, as labels and their text.
func (s *Summary) assumptions() [][2]string {
	lines := append(describeConditions(s.conditions()), [2]string{"Runs", fmt.Sprintf("%s, %s on every row%s, about %s each",
		s.c.Scenario, seeds(s.c.FirstSeed, s.runs()), when(s.c.Precision > 0, " for a precision of "+s.precision()),
		s.recordsInRun())})
	if assumed := s.boundsAssume(); assumed != "" {
		lines = append(lines, [2]string{"Bounds", assumed})
	}
	return lines
}

func (s *Summary) recordsPerSecond() string {
	rates := mapped(s.cells, (*cell).rate)
	least, most := significant(slices.Min(rates), 2, math.Round), significant(slices.Max(rates), 2, math.Round)
	return "about " + least + when(most != least, " to "+most) + " records a second"
}

func (s *Summary) recordsInRun() string {
	records := mapped(s.cells, func(c *cell) int64 { return c.Counts.Offered / s.runs() })
	fewest, most := slices.Min(records), slices.Max(records)
	return when(fewest < most, count(fewest)+" to ") + plural(most, "record")
}

func seeds(first model.Seed, n int64) string {
	if n == 1 {
		return fmt.Sprintf("seed %d", first)
	}
	return fmt.Sprintf("seeds %d to %d", first, first+model.Seed(n-1))
}
