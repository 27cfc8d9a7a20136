package reports

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kafkasim/kafkasim/model"
)

// WriteCheckupBrief writes the conclusion of a check, a line for each incident and its fixes, in at most 40 lines
// of 100 columns. Where there is room, as with few incidents, it adds their causes and the edits of the fixes.
func WriteCheckupBrief(w io.Writer, c *model.Checkup) error {
	b := &briefCheckup{Checkup: c, fixes: groupFixes(c), assumptions: assumptionsOf(c.Deployment)}
	b.told, b.noted, b.spaced, b.explained, b.rows = 1, 1, 1, 1, len(c.Rows)
	b.listedFixes, b.editedFixes, b.shownAssumptions = len(b.fixes), len(b.fixes), atMost(b.assumptions)
	return fit(w, b.write,
		cut{&b.shownAssumptions, 2}, cut{&b.told, 0}, cut{&b.editedFixes, 0}, cut{&b.noted, 0}, cut{&b.shownAssumptions, 0}, cut{&b.spaced, 0},
		cut{&b.rows, len(c.Rows) - countOf(c.Rows, func(r model.IncidentCheck) bool { return gravity(&r) == 0 })},
		cut{&b.listedFixes, 4}, cut{&b.explained, 0}, cut{&b.rows, 8}, cut{&b.listedFixes, 1}, cut{&b.rows, 0})
}

// briefCheckup is a check, and how much of it to show. The limits told, noted, spaced and explained are 1 for yes and 0 for no.
type briefCheckup struct {
	*model.Checkup
	fixes       []fixGroup
	assumptions []string

	told, noted, spaced, explained                   int
	rows, listedFixes, editedFixes, shownAssumptions int
}

func (b *briefCheckup) write(p *page) {
	space := func() {
		if b.spaced > 0 {
			p.line("")
		}
	}
	for _, line := range guardVerdict(b.Checkup) {
		p.paragraph("", line)
	}
	p.sentences(briefCheckupConclusion(b.Checkup)...)
	p.line("")
	if b.told > 0 {
		p.incidents(b.Checkup)
	} else {
		b.table(p)
	}
	for i, fix := range b.fixes[:b.listedFixes] {
		if i == 0 || i <= b.editedFixes {
			space()
		}
		if i < b.editedFixes {
			b.fixWithEdits(p, i)
		} else {
			price := notablePrice(fix)
			p.paragraph(fmt.Sprintf("Fix %d: ", i+1), join("; ", changeNames(fix.Changes)+fix.condition, when(price != "", "price: "+price), b.stopsAfter(fix)))
			for _, change := range fix.Changes {
				if b.noted > 0 && change.Note != "" {
					p.paragraph("       ", change.Note)
				}
			}
		}
	}
	if rest := len(b.fixes) - b.listedFixes; rest > 0 {
		p.line(fmt.Sprintf("Left out: %s of the %s fixes.", count(rest), count(len(b.fixes))))
	}
	if all := together(b.Checkup, "all the fixes"); all != nil {
		p.paragraph("", all[0])
	}
	if b.told > 0 {
		p.some("", unfixed(b.Checkup), len(b.Rows), "")
	}
	space()
	p.labelled(briefConditions([]model.Conditions{b.Conditions}))
	b.caveats(p)
	p.line("--detail adds every cause, edit, price and assumption, and the commands that replay a run.")
}

func (b *briefCheckup) fixWithEdits(p *page, i int) {
	fix := b.fixes[i]
	p.paragraph(fmt.Sprintf("Fix %d: ", i+1), fix.Title)
	p.edits(fix.Changes)
	p.paragraph(gap+"Proof: ", fix.Proof)
	p.paragraph(gap+"Price: ", cmp.Or(notablePrice(fix), "nothing of note in these runs"))
}

// stopsAfter names the incidents that still stop with a fix, unless the line about all the fixes will.
func (b *briefCheckup) stopsAfter(fix fixGroup) string {
	stopping := filtered(fix.rows, func(r *model.IncidentCheck) bool { return r.Fix.Same.Stops() || r.Fix.Fresh.Stops() })
	names := mapped(stopping, func(r *model.IncidentCheck) string { return r.Incident })
	return join("; ", when(len(names) > 0 && together(b.Checkup, "") == nil, "still stops in "+listed(names)),
		when(keysStillReordered(fix.rows) != "", "keys still lose their order"))
}

// notablePrice lists what a fix makes worse by more than a tenth. Of the figures of an incident, it gives the one that
// rises most, and names that incident, since the fix may cost nothing in the others.
func notablePrice(fix fixGroup) string {
	var prices []string
	rise := func(phrase string, before, after float64, write func(float64) string) bool {
		rose := after > before*1.1
		if rose {
			prices = append(prices, fmt.Sprintf(phrase, write(after))+" (was "+write(before)+")")
		}
		return rose
	}
	if before, after := fix.rows[0].FaultFree, fix.rows[0].Fix.Same.FaultFree; before != nil && after != nil {
		rise("p50 ack %s", float64(before.AckP50), float64(after.AckP50), timeTick)
		rise("p99 ack %s", float64(before.AckP99), float64(after.AckP99), timeTick)
		if after.DiskBytes > before.DiskBytes+before.DiskBytes/10 && before.DiskBytes > 0 {
			prices = append(prices, times(ratio(after.DiskBytes, before.DiskBytes))+" the bytes to disk")
		}
		if after.Fsyncs > 2*before.Fsyncs && before.Fsyncs > 0 {
			prices = append(prices, times(ratio(after.Fsyncs, before.Fsyncs))+" the fsyncs")
		}
	}
	var named *model.IncidentCheck
	perRun := func(phrase string, sum func(*model.Tally) int64, write func(float64) string) {
		mean := func(t *model.Tally) float64 { return ratio(sum(t), t.Runs) }
		row := slices.MaxFunc(fix.rows, func(a, b *model.IncidentCheck) int {
			return cmp.Compare(mean(&a.Fix.Same)-1.1*mean(&a.Tally), mean(&b.Fix.Same)-1.1*mean(&b.Tally))
		})
		if rise(when(row != named, "in "+row.Incident+" a mean of ")+phrase, mean(&row.Tally), mean(&row.Fix.Same), write) {
			named = row
		}
	}
	perRun("%s without writes", func(t *model.Tally) int64 { return int64(withoutWrites(t.MetricSums)) }, timeTick)
	perRun("%s without reads", func(t *model.Tally) int64 { return int64(t.MetricSums.WithoutReads) }, timeTick)
	perRun("%s unacknowledged sends", func(t *model.Tally) int64 { return t.Counts.Failed + t.Counts.Unknown }, amount)
	perRun("%s records reprocessed", func(t *model.Tally) int64 { return t.Counts.Reprocessed }, amount)
	return strings.Join(prices, ", ")
}

// caveats lists the first assumptions, and counts all else in which the simulation may differ from the deployment.
func (b *briefCheckup) caveats(p *page) {
	d, shown := b.Deployment, b.assumptions[:b.shownAssumptions]
	p.some("Assumed:  ", shown, len(shown), "")
	rest := len(b.assumptions) - len(shown)
	counted := join(", ",
		when(rest > 0, plural(rest, when(len(shown) > 0, "more ")+"assumption")),
		when(len(d.NotModelled) > 0, plural(len(d.NotModelled), "setting")+" not modelled"),
		when(len(d.LeftOut) > 0, plural(len(d.LeftOut), "part")+" of the files left out"),
		when(len(d.Notes) > 0, plural(len(d.Notes), "note")+" on the model"))
	if counted != "" {
		p.paragraph("Caveats:  ", counted)
	}
}

// gravity orders incidents by how much a reader must see them. It is 0 for one that has nothing to remark on.
func gravity(r *model.IncidentCheck) int {
	for i, holds := range []bool{!r.Sound(), guarded(r), r.RunsHarmed > 0, notRehearsed(r), r.Stops(), len(remarks(r)) > 0} {
		if holds {
			return 6 - i
		}
	}
	return 0
}

// table has a line for each of the gravest incidents, and names the others.
func (b *briefCheckup) table(p *page) {
	all := make([]*model.IncidentCheck, len(b.Rows))
	longest := len("incident")
	for i := range b.Rows {
		all[i], longest = &b.Rows[i], max(longest, len(b.Rows[i].Incident))
	}
	gravest := slices.Clone(all)
	slices.SortStableFunc(gravest, func(a, b *model.IncidentCheck) int { return gravity(b) - gravity(a) })
	line := func(o overviewLine) {
		lead := fmt.Sprintf("%-*s  %11s  %-8s  %-8s  %-4s  ", longest, o.Incident, o.Harmed, o.Writes, o.Reads, o.Fix)
		for _, note := range wrapped(o.Notes, max(width-len(lead), len("NO STEADY STATE,"))) {
			p.line(lead + note)
			lead = strings.Repeat(" ", len(lead))
		}
	}
	line(overviewTitles())
	for _, r := range filtered(all, func(r *model.IncidentCheck) bool { return slices.Contains(gravest[:b.rows], r) }) {
		line(overviewOf(r, b.fixes))
	}
	names := func(grave bool) string {
		return listed(mapped(filtered(gravest[b.rows:], func(r *model.IncidentCheck) bool { return gravity(r) > 0 == grave }),
			func(r *model.IncidentCheck) string { return r.Incident }))
	}
	p.some("", nonEmpty(when(names(true) != "", "Also in trouble: "+names(true)+"."), when(names(false) != "", "No harm and no stop: "+names(false)+".")), height, "")
	if b.explained > 0 {
		p.paragraph("", meaningOfOverview(b.Checkup))
	}
}

// overviewLine is an incident in a few words, for the table of the brief text and of the page.
type overviewLine struct{ Incident, Harmed, Writes, Reads, Fix, Notes string }

func overviewTitles() overviewLine {
	return overviewLine{"incident", "runs harmed", "writes", "reads", "fix", "notes"}
}

func overviewOf(r *model.IncidentCheck, fixes []fixGroup) overviewLine {
	word := func(s model.Service) string {
		return cmp.Or(when(s == model.ServiceStops && avoidableStop(r), "STOP"), string(s), missing)
	}
	fix := when(r.Utmost != nil, "none")
	if i := slices.IndexFunc(fixes, func(f fixGroup) bool { return slices.Contains(f.rows, r) }); i >= 0 {
		fix = count(i + 1)
	}
	harmed := orMissing(r.Runs > 0, func() string { return count(r.RunsHarmed) + " of " + count(r.Runs) })
	return overviewLine{r.Incident, harmed, word(r.Writes), word(r.Reads), fix, strings.Join(remarks(r), ", ")}
}

func meaningOfOverview(c *model.Checkup) string {
	return `A pause ends by itself, a stop only with the fault. 0 of ` + count(c.Seeds) + " is " + below(int64(c.Seeds)) + "."
}

// remarks is all that an incident's line must say beside its counts, in a word or two each.
func remarks(r *model.IncidentCheck) []string {
	c := r.Counts
	harm := strings.Join(nonEmpty(when(c.Lost > 0, "LOST"), when(c.Skipped > 0, "SKIPPED"), when(c.Expired > 0, "EXPIRED"), when(c.Unavailable > 0, "UNREADABLE")), ", ")
	stop := cmp.Or(when(avoidableStop(r), " STOP"), " stop")
	return nonEmpty(
		when(!r.Sound(), "FAILED"), when(r.NotRehearsed != "", "NOT REHEARSED"), when(r.RunsUnfinished > 0, "NOT CARRIED OUT"),
		when(harm != "", "records "+harm), when(r.ForgottenCommits > 0, "commits LOST"), when(r.RunsHarmed == 0 && r.Caveat != "", "loss is possible"),
		when(len(r.CoordinatorsStop) > 0, strings.ReplaceAll(listed(r.CoordinatorsStop), "consumer ", "")+stop),
		when(r.QuorumLost != "", "quorum LOST"), when(r.KeyReordered > 0, "keys out of order"),
		when(r.MetricSums.Backlog > 0, "NO STEADY STATE"), when(r.RunsCutShort > 0, "CUT SHORT"))
}

// briefCheckupConclusion counts the incidents where the full conclusion would name many.
func briefCheckupConclusion(c *model.Checkup) []string {
	if broken := brokenWithoutFault(c); broken != "" {
		return []string{when(c.Partial, partialCheck), broken}
	}
	in := func(sentence string, holds incidentTest) string {
		names := incidentsWhere(c, holds)
		which := listed(names)
		if len(names) > 3 {
			which = count(len(names)) + " of " + plural(len(c.Rows), "incident")
		}
		return when(names != nil, fmt.Sprintf(sentence, which))
	}
	harmed := func(r *model.IncidentCheck) bool { return r.RunsHarmed > 0 }
	stops := func(r *model.IncidentCheck) bool { return r.Stops() }
	sentences := []string{
		when(c.Partial, partialCheck),
		in("This deployment loses acknowledged records in %s.", func(r *model.IncidentCheck) bool { return r.Counts.Lost > 0 }),
		in("Acknowledged records cannot be read back in %s.", func(r *model.IncidentCheck) bool { return r.Counts.Unavailable > 0 }),
		in("Consumers miss records in %s.", func(r *model.IncidentCheck) bool { return r.Counts.Skipped+r.Counts.Expired > 0 }),
		in("Committed offsets are lost in %s.", func(r *model.IncidentCheck) bool { return r.ForgottenCommits > 0 }),
	}
	if incidentsWhere(c, harmed) == nil {
		clean := func(r *model.IncidentCheck) bool { return r.Sound() && r.Rehearsed() }
		runs := plural(c.Seeds, "simulated run") + when(len(incidentsWhere(c, clean)) > 1, " of each")
		sentences = append(sentences, in("This deployment came through %s without loss, in at least "+runs+".", clean))
	}
	for _, stop := range avoidableStops(c) {
		sentences = append(sentences, in(capitalized(listed(stop.what))+" stop in %s.", stop.holds))
	}
	return append(sentences,
		when(incidentsWhere(c, stops) == nil && incidentsWhere(c, func(r *model.IncidentCheck) bool { return r.Writes != "" }) != nil, "Neither writes nor reads stop."),
		in("Like any deployment, it "+when(incidentsWhere(c, avoidableStop) != nil, "also ")+"stops in %s.", func(r *model.IncidentCheck) bool { return r.Stops() && !avoidableStop(r) }),
		in("The controllers lose their quorum in %s.", func(r *model.IncidentCheck) bool { return r.QuorumLost != "" }),
		in("Keys can lose their order in %s.", func(r *model.IncidentCheck) bool { return r.KeyReordered > 0 }),
		in("The check could not rehearse %s in full.", notRehearsed),
		in("In %s the settings allow a loss that no run showed.", func(r *model.IncidentCheck) bool { return !harmed(r) && r.Caveat != "" }))
}

// stoppage is some of writes, reads, consumer groups and transactions, and the incidents in which they all stop.
type stoppage struct {
	what  []string
	holds incidentTest
}

// avoidableStops puts together what stops in the same incidents.
func avoidableStops(c *model.Checkup) (all []stoppage) {
	for _, what := range []string{"writes", "reads", "consumer groups", "transactions"} {
		holds := func(r *model.IncidentCheck) bool {
			return avoidableStop(r) && (slices.Contains(r.CoordinatorsStop, what) ||
				what == "writes" && r.Writes == model.ServiceStops || what == "reads" && r.Reads == model.ServiceStops)
		}
		if i := slices.IndexFunc(all, func(s stoppage) bool { return slices.Equal(incidentsWhere(c, s.holds), incidentsWhere(c, holds)) }); i >= 0 {
			all[i].what = append(all[i].what, what)
		} else {
			all = append(all, stoppage{[]string{what}, holds})
		}
	}
	return all
}
