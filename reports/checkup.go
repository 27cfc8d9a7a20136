package reports

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kafkasim/kafkasim/model"
)

// WriteCheckup writes a line for each incident, then each fix, then what was read and assumed.
func WriteCheckup(w io.Writer, c *model.Checkup) error {
	var p page
	p.paragraph("", checkupConclusion(c))
	p.line("")
	p.incidents(c)
	for i, fix := range groupFixes(c) {
		p.fix(i+1, fix)
	}
	for _, line := range closingRemarks(c) {
		p.line("")
		p.paragraph("", line)
	}
	p.line("")
	p.labelled(checkupConditions(c))
	p.deployment(c.Deployment)
	for _, line := range guardVerdict(c) {
		p.line("")
		p.paragraph("", line)
	}
	return p.writeTo(w)
}

// WriteCheckupJSON writes c as JSON, with its deployment as [WriteDeploymentJSON] does.
func WriteCheckupJSON(w io.Writer, c *model.Checkup) error {
	deployment, err := deploymentJSON(c.Deployment)
	if err != nil {
		return err
	}
	return writeJSON(w, struct {
		*model.Checkup
		Passed     bool               `json:"passed"`
		Deployment deploymentDocument `json:"deployment"`
	}{c, c.Passed(), deployment})
}

func closingRemarks(c *model.Checkup) []string {
	if c.Together == nil {
		return unfixed(c)
	}
	return slices.Concat(together(c, changeNames(c.Together.Changes)), unfixed(c))
}

func (p *page) incidents(c *model.Checkup) {
	longest := 0
	for i := range c.Rows {
		longest = max(longest, len(c.Rows[i].Incident))
	}
	for i := range c.Rows {
		p.incident(&c.Rows[i], longest)
	}
}

func (p *page) incident(row *model.IncidentCheck, longest int) {
	indent := strings.Repeat(" ", longest+len(gap))
	p.paragraph(fmt.Sprintf("%-*s", len(indent), row.Incident), incidentOutcome(row))
	for _, line := range incidentDetails(row) {
		p.paragraph(indent, line)
	}
	if runShowsTrouble(row) {
		p.command(indent, row.Worst.Reproduce)
	}
}

func (p *page) fix(number int, f fixGroup) {
	p.line("")
	p.paragraph(fmt.Sprintf("Fix %d: ", number), f.Title)
	p.edits(f.Changes)
	p.line("")
	p.paragraph(gap+"Proof: ", f.Proof)
	p.items(gap+"Price: ", f.Price)
}

func (p *page) edits(changes []model.Change) {
	for _, change := range changes {
		for _, edit := range change.Edits {
			if !p.brief() {
				p.line("")
			}
			p.paragraph(gap, editPlace(edit))
			for line := range strings.SplitSeq(edit.Text, "\n") {
				p.line(gap + gap + line)
			}
		}
		if change.Note != "" {
			p.paragraph(gap, change.Note)
		}
	}
}

// lossesOf says what a tally's runs lost, all together.
func lossesOf(t *model.Tally) string {
	records := func(n int64, fate string) string { return when(n > 0, plural(n, "record")+" "+fate) }
	return join(", ", records(t.Counts.Lost, "lost"), records(t.Counts.Skipped, "skipped"), records(t.Counts.Expired, "expired unread"),
		records(t.Counts.Unavailable, "left unavailable"), when(t.ForgottenCommits > 0, plural(t.ForgottenCommits, "committed offset")+" forgotten"))
}

// harmWord keeps "loss" for what every other report counts as one: acknowledged records that the log lacks.
func harmWord(t *model.Tally) string {
	if t.RunsHarmed == t.RunsWithLoss {
		return "LOSS"
	}
	return "HARM"
}

func incidentOutcome(row *model.IncidentCheck) string {
	unsound := when(!row.Sound(), fmt.Sprintf("FAILED: %s violated and %s inconclusive of %s",
		count(row.Verdicts.Violated), count(row.Verdicts.Inconclusive), plural(row.Runs, "run")))
	unsound = join("; ", unsound, when(row.RunsUnfinished > 0, fmt.Sprintf("NOT CARRIED OUT in %s of %s", count(row.RunsUnfinished), plural(row.Runs, "run"))))
	switch {
	case row.NotRehearsed != "":
		return "NOT REHEARSED: " + row.NotRehearsed
	case row.RunsHarmed > 0:
		return join("; ", unsound, fmt.Sprintf("%s in %s of %s (a chance of %s): %s%s", harmWord(&row.Tally), count(row.RunsHarmed), plural(row.Runs, "run"),
			LossInterval(row.RunsHarmed, row.Runs).percents(), lossesOf(&row.Tally)+when(row.RunsHarmed > 1, " in total"), when(row.Topics != nil, "; topic"+when(len(row.Topics) > 1, "s")+" "+strings.Join(row.Topics, ", "))), incidentService(row))
	case unsound != "":
		return join("; ", unsound, incidentService(row))
	}
	return join("; ", join("; but ", fmt.Sprintf("no loss in %s (%s)", plural(row.Runs, "run"), below(row.Runs)), row.Caveat), incidentService(row))
}

// incidentService says what became of writes and reads. A stop is in capitals unless every deployment has it.
func incidentService(row *model.IncidentCheck) string {
	if row.Stops() && row.Unavoidable != "" {
		return writesAndReads(row.Writes, row.Reads) + ", as in any deployment, since " + row.Unavoidable
	}
	return strings.ReplaceAll(tallyService(&row.Tally), "stop", "STOP")
}

// tallyService says what became of writes and reads, and whether groups or transactions stop.
func tallyService(t *model.Tally) string {
	return join("; ", serviceInRuns(t), when(len(t.CoordinatorsStop) > 0, strings.Join(t.CoordinatorsStop, " and ")+" stop"))
}

// serviceInRuns says what became of writes and reads, and in how many runs each stopped.
func serviceInRuns(t *model.Tally) string {
	runs := plural(t.Runs, "run")
	switch writes, reads := t.RunsWritesStop, t.RunsReadsStop; {
	case writes+reads == 0:
		return writesAndReads(t.Writes, t.Reads)
	case writes > 0 && reads > 0 && writes != reads:
		return fmt.Sprintf("writes stop in %s and reads in %s of %s", count(writes), count(reads), runs)
	default:
		return fmt.Sprintf("%s in %s of %s", writesAndReads(t.Writes, t.Reads), count(max(writes, reads)), runs)
	}
}

// writesAndReads names the worse of the two last, where a count of runs can follow.
func writesAndReads(writes, reads model.Service) string {
	switch {
	case writes == reads:
		return when(writes != "", "writes and reads "+string(writes))
	case writes.Worse(reads) == writes:
		return fmt.Sprintf("reads %s and writes %s", reads, writes)
	}
	return fmt.Sprintf("writes %s and reads %s", writes, reads)
}

// avoidableStop reports whether anything stopped where a deployment could have stayed up.
func avoidableStop(row *model.IncidentCheck) bool { return row.Stops() && row.Unavoidable == "" }

func recordsStop(t *model.Tally) bool {
	return t.Writes == model.ServiceStops || t.Reads == model.ServiceStops
}

// runShowsTrouble reports whether the row's worst run is worth replaying.
func runShowsTrouble(row *model.IncidentCheck) bool {
	return row.RunsHarmed+row.RunsUnfinished+row.KeyReordered > 0 || !row.Sound() || avoidableStop(row) && recordsStop(&row.Tally)
}

// incidentDetails gives the causes of a loss, the reasons for a stop, and the outcome in each rack.
func incidentDetails(row *model.IncidentCheck) []string {
	lines := incidentCauses(row)
	for _, rack := range row.Racks {
		lines = append(lines, join(": ", "losing "+rack.Rack, join(", ", writesAndReads(rack.Writes, rack.Reads),
			when(rack.RunsHarmed > 0, fmt.Sprintf("with loss in %s of %s", count(rack.RunsHarmed), plural(rack.Runs, "run")))), strings.Join(rack.Reasons, "; ")))
	}
	if row.Racks == nil {
		lines = append(lines, row.Reasons...)
	}
	if len(row.CoordinatorsStop) > 0 && !recordsStop(&row.Tally) {
		lines = append(lines, "this comes from counting replicas, and no run shows it: a consumer may go on fetching, and a run has few of the internal topics' partitions")
	}
	if row.QuorumLost != "" {
		lines = append(lines, "the quorum is LOST until the machines are back: "+row.QuorumLost)
	}
	if row.MetricSums.Backlog > 0 {
		lines = append(lines, "NO STEADY STATE: sends or replication were over a second behind before the fault, so a longer wait for it would cost more")
	}
	if row.RunsCutShort > 0 {
		lines = append(lines, "CUT SHORT: in "+plural(row.RunsCutShort, "run")+" the brokers came back too slowly for each to be restarted")
	}
	lines = append(lines, operationDetails(row)...)
	if row.Assumptions != nil && row.NotRehearsed == "" {
		lines = append(lines, "assumed: "+strings.Join(row.Assumptions, "; "))
	}
	return lines
}

// below says what so many runs without loss show of its chance, at 95%.
func below(runs int64) string { return chanceUnseen(LossInterval(0, runs)) }

// incidentCauses gives the commonest causes of lost records and of skipped ones.
func incidentCauses(row *model.IncidentCheck) (lines []string) {
	const most = 2
	add := func(fate string, causes model.CauseCounts) {
		for _, cause := range causes.Sorted()[:min(len(causes), most)] {
			lines = append(lines, fmt.Sprintf("%s %s: %s", count(causes[cause]), fate, cause.Description()))
		}
	}
	add("lost", row.Causes.Lost)
	add("skipped", row.Causes.Skipped)
	if n := row.Counts.Unavailable; n > 0 {
		lines = append(lines, count(n)+" unavailable: its partition could not be read to the end, even after healing")
	}
	if n := row.Counts.Expired; n > 0 {
		lines = append(lines, count(n)+" expired: retention deleted it before a group had processed it")
	}
	if row.ForgottenCommits > 0 {
		lines = append(lines, "__consumer_offsets went on without the group's commits"+
			when(row.Counts.Reprocessed > 0, ", and "+plural(row.Counts.Reprocessed, "record")+" came again"))
	}
	return lines
}

// fixGroup is one fix, for all the incidents that it cures.
type fixGroup struct {
	Title, Proof string
	Changes      []model.Change
	Price        []string

	rows      []*model.IncidentCheck
	condition string
}

func changeNames(changes []model.Change) string {
	return strings.Join(mapped(changes, func(c model.Change) string { return c.Setting + "=" + c.Value }), ", ")
}

func groupFixes(c *model.Checkup) (groups []fixGroup) {
	groups = groupRows(c.Rows, "")
	if c.Together != nil {
		groups = append(groups, groupRows(c.Together.Rows, ", once the fixes above are made")...)
	}
	return groups
}

func groupRows(all []model.IncidentCheck, condition string) (groups []fixGroup) {
	var order []string
	rows := map[string][]*model.IncidentCheck{}
	for i := range all {
		if row := &all[i]; row.Fix != nil {
			key := fmt.Sprint(row.Fix.Changes) // one setting may be for different topics
			if rows[key] = append(rows[key], row); !slices.Contains(order, key) {
				order = append(order, key)
			}
		}
	}
	for _, key := range order {
		first := rows[key][0]
		group := fixGroup{
			Title:   changeNames(first.Fix.Changes) + ", for " + strings.Join(mapped(rows[key], func(r *model.IncidentCheck) string { return r.Incident }), ", ") + condition,
			Changes: first.Fix.Changes,
			Proof:   proof(rows[key]),
			Price:   latencyPrice(first.FaultFree, first.Fix.Same.FaultFree),
			rows:    rows[key], condition: condition,
		}
		for _, row := range rows[key] {
			group.Price = append(group.Price, availabilityPrice(row))
		}
		groups = append(groups, group)
	}
	return groups
}

// proof says what the runs with one fix showed in its incidents.
func proof(rows []*model.IncidentCheck) string {
	fewest := slices.MinFunc(rows, func(a, b *model.IncidentCheck) int { return cmp.Compare(a.Fix.Same.Runs, b.Fix.Same.Runs) }).Fix
	var left stopsLeft
	for _, row := range rows {
		left.add(row.Incident, &row.Fix.Same, &row.Fix.Fresh)
	}
	return fmt.Sprintf("no loss on the same %s, nor on %s (%s)%s. ", plural(fewest.Same.Runs, "seed"), plural(fewest.Fresh.Runs, "fresh seed"),
		below(fewest.Fresh.Runs), when(len(rows) > 1, ", in each incident")) + join(" ", cmp.Or(left.String(), "Neither writes nor reads stop."), keysStillReordered(rows))
}

// stopsLeft is the incidents in which something still stops after a fix.
type stopsLeft struct{ records, coordinators []string }

func (s *stopsLeft) add(incident string, runs ...*model.Tally) {
	if slices.ContainsFunc(runs, recordsStop) {
		s.records = append(s.records, incident)
	} else if slices.ContainsFunc(runs, (*model.Tally).Stops) {
		s.coordinators = append(s.coordinators, incident)
	}
}

func (s *stopsLeft) String() string {
	return join(" ", when(s.records != nil, "Writes or reads still stop in "+strings.Join(s.records, ", ")+"."),
		when(s.coordinators != nil, "Groups or transactions still stop in "+strings.Join(s.coordinators, ", ")+"."))
}

func fromTo(before, after string) string {
	if before == after {
		return before + " (as before)"
	}
	return after + " (was " + before + ")"
}

func latencyPrice(before, after *model.Metrics) []string {
	if before == nil || after == nil {
		return nil
	}
	return []string{fmt.Sprintf("without faults: p50 ack latency %s, p99 %s, bytes to disk %s, fsyncs %s",
		fromTo(duration(before.AckP50), duration(after.AckP50)), fromTo(duration(before.AckP99), duration(after.AckP99)),
		fromTo(size(before.DiskBytes), size(after.DiskBytes)), fromTo(count(before.Fsyncs), count(after.Fsyncs)))}
}

func availabilityPrice(row *model.IncidentCheck) string {
	both := func(figure func(*model.Tally) string) string {
		return fromTo(figure(&row.Tally), figure(&row.Fix.Same))
	}
	// A fix can turn a skip into a wait, as auto.offset.reset=earliest does in a new partition.
	reads := when(row.Notes != nil, ", without reads "+both(func(t *model.Tally) string { return duration(t.MetricSums.WithoutReads / model.Micros(t.Runs)) }))
	return fmt.Sprintf("in a run of %s: worst partition without writes %s%s, unacknowledged sends %s, records processed again %s", row.Incident,
		both(func(t *model.Tally) string { return duration(withoutWrites(t.MetricSums) / model.Micros(t.Runs)) }), reads,
		both(func(t *model.Tally) string { return amount(ratio(t.Counts.Failed+t.Counts.Unknown, t.Runs)) }),
		both(func(t *model.Tally) string { return amount(ratio(t.Counts.Reprocessed, t.Runs)) }))
}

func editPlace(e model.Edit) string {
	place := model.Source{File: e.File, Line: e.Line}.String()
	if place != "" && e.Where != "" {
		return "In " + place + " (" + e.Where + "):"
	}
	return "In " + place + e.Where + ":"
}

func checkupConditions(c *model.Checkup) [][2]string {
	lines := describeConditions([]model.Conditions{c.Conditions})
	var longest model.Micros
	for i := range c.Rows {
		longest = max(longest, c.Rows[i].Conditions.Incident)
	}
	lines[len(lines)-1][1] = fmt.Sprintf("one incident a run, of up to %s, met by a burst of records; %s storage; percentages are per incident, at 95%% confidence",
		duration(longest), c.Deployment.Storage)
	return lines
}
