package reports

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kafkasim/kafkasim/model"
)

// WriteExplanation writes the stories of a run that was asked to explain itself, with the conclusion first.
func WriteExplanation(w io.Writer, run *model.RunReport) error {
	var p page
	p.sentences(explanationConclusion(run)...)
	p.line("")
	p.conditions(run.Conditions)
	for _, line := range operationsOf(run) {
		p.paragraph("          ", line)
	}
	p.paragraph("Run:      ", fmt.Sprintf("%s, seed %d, digest %s", run.Scenario, run.Seed, run.Digest))
	p.paragraph("Records:  ", recordsOf(run.Result))
	p.labelled(trafficLines(run))
	p.paragraph("Verdict:  ", verdict(run.Result))
	// A story can be of a permitted anomaly, and most invariants have none.
	p.some("Broken:   ", mapped(brokenPromises(run.Result), model.Anomaly.String), maxListed, "broken promise")
	p.limits(run.Result)
	for i := range run.Stories {
		p.line("")
		p.story(run, i, len(run.Stories[i].Steps))
	}
	if closing := closingOf(run); closing != "" {
		p.line("")
		p.paragraph("", closing)
	}
	if !run.Verdict.Sound() && run.Reproduce != "" {
		p.command("Reproduce: ", run.Reproduce)
	}
	return p.writeTo(w)
}

// story adds a story with at most so many of its steps.
func (p *page) story(run *model.RunReport, i, most int) {
	s := &run.Stories[i]
	p.paragraph(fmt.Sprintf("%d. ", i+1), headline(s))
	for _, step := range mainSteps(s.Steps, most) {
		p.paragraph(fmt.Sprintf("%10s  ", step.At.Instant()), step.Text)
	}
	if rest := len(s.Steps) - most; rest > 0 && most > 0 {
		p.line(fmt.Sprintf("%12s(%s left out)", "", plural(rest, "step")))
	}
	text, command := outcomeOfTrials(run, i)
	if text != "" {
		p.paragraph("   ", text)
	}
	if command != "" {
		p.command("     ", command)
	}
}

// mainSteps leaves out the latest steps that decided nothing, until at most so many are left.
func mainSteps(steps []model.Step, most int) []model.Step {
	steps = slices.Clone(steps)
	for i := len(steps) - 1; i >= 0 && len(steps) > most; i-- {
		if steps[i].Decisive == "" {
			steps = slices.Delete(steps, i, i+1)
		}
	}
	return steps[:min(len(steps), most)]
}

func headline(s *model.Story) string {
	text := fmt.Sprintf("%s %s from the producer %s", count(s.Count), s.Fate, s.Client)
	switch s.Fate {
	case model.FateSkipped:
		text = fmt.Sprintf("%s skipped by the group %s", count(s.Count), s.Client)
	case model.FateExpired:
		text = fmt.Sprintf("%s expired for the group %s", count(s.Count), s.Client)
	case model.FateReprocessed:
		text = fmt.Sprintf("%s reprocessed by the group %s", count(s.Count), s.Client)
	case model.FateKeyReordered:
		text = fmt.Sprintf("%s processed by the group %s after later records of their keys", count(s.Count), s.Client)
	case model.FateOutage:
		text = capitalized(cmp.Or(whatStops(trafficOfRun(model.Result{Writes: s.Writes, Reads: s.Reads})), "an outage"))
	case model.FateMetadataBreach:
		text = "The quorum breaks Raft's rules"
	case model.FateDoesNotRecover:
		return fmt.Sprintf("The group %s had not caught up with %s when the run ended.", s.Client, s.Partition)
	default:
	}
	if s.Partition != "" {
		text += when(s.Fate == model.FateKeyReordered, ",") + " in " + s.Partition
	}
	switch s.FirstOffset {
	case model.NoOffset:
	case s.LastOffset:
		text += fmt.Sprintf(", offset %d", s.FirstOffset)
	default:
		text += fmt.Sprintf(", offsets %d-%d", s.FirstOffset, s.LastOffset)
	}
	return fmt.Sprintf("%s. Cause: %s (%s).", text, s.Cause, s.Cause.Description())
}

// outcomeOfTrials says what would have prevented a story, and gives the command that shows it.
func outcomeOfTrials(run *model.RunReport, i int) (text, command string) {
	s := &run.Stories[i]
	if s.Trials == nil {
		return "", ""
	}
	if len(s.Trials) == 0 {
		return "No setting is known to prevent this: those that bear on it are in force already, or this release lacks them.", ""
	}
	var failures []string
	for _, t := range s.Trials {
		if !t.Prevents {
			failures = append(failures, fmt.Sprintf("%s (%s)", changes(t), shortfall(run, s.Fate, t)))
		}
	}
	last := s.Trials[len(s.Trials)-1]
	if !last.Prevents {
		return "No setting that was tried prevents this on the same seed: " + strings.Join(failures, "; ") + ".", ""
	}
	for j, earlier := range run.Stories[:i] {
		if n := len(earlier.Trials); n > 0 && earlier.Fate == s.Fate && changes(earlier.Trials[n-1]) == changes(last) {
			return join(" ", fmt.Sprintf("Prevented by %s, as in story %d.", changes(last), j+1), stopsWith(run, last)), ""
		}
	}
	text = join(" ", fmt.Sprintf("Prevented by %s: the same seed then has 0 %s.", changes(last), s.Fate), priceOf(run, last), stopsWith(run, last))
	if failures != nil {
		text += " Not enough: " + strings.Join(failures, "; ") + "."
	}
	return text, last.Reproduce
}

func changes(t model.Trial) string { return strings.Join(t.Changes, " + ") }

// stopsWith is a sentence on what stops in a trial, if anything does, since a setting can save records by refusing others.
func stopsWith(run *model.RunReport, t model.Trial) string {
	now := whatStops(trafficOfRun(model.Result{Writes: t.Writes, Reads: t.Reads}))
	return when(now != "", "With it, "+now+when(now == whatStops(trafficOfRun(run.Result)), ", as they do without it")+".")
}

// shortfall says why a trial does not count as preventing a fate.
func shortfall(run *model.RunReport, fate model.Fate, t model.Trial) string {
	switch left := figureOf(model.Result{Counts: t.Counts}, string(fate)); {
	case left > 0:
		return fmt.Sprintf("%s %s", count(left), fate)
	case !t.Verdict.Sound():
		return t.Verdict.String()
	case t.Counts.Lost > run.Counts.Lost:
		return count(t.Counts.Lost) + " lost"
	}
	return count(t.Counts.Unavailable) + " unavailable"
}

// priceOf lists what a trial made worse. A setting that refuses writes loses none.
func priceOf(run *model.RunReport, t model.Trial) string {
	var worse []string
	if t.Counts.Acked < run.Counts.Acked {
		worse = append(worse, fmt.Sprintf("%s acked (was %s)", count(t.Counts.Acked), count(run.Counts.Acked)))
	}
	for _, name := range recordFates() {
		if now, was := figureOf(model.Result{Counts: t.Counts}, name), figureOf(run.Result, name); now > was {
			worse = append(worse, fmt.Sprintf("%s %s (was %s)", count(now), name, count(was)))
		}
	}
	slower := func(name string, now, was model.Micros) {
		if now > was+was/10 {
			worse = append(worse, fmt.Sprintf("%s %s (was %s)", name, duration(now), duration(was)))
		}
	}
	// If an outage covers most of a run, the median record waited for its end. That must not read as the setting's usual latency.
	waited := withoutWrites(t.Metrics) > 0 && t.Metrics.AckP50 > 10*run.Metrics.AckP50
	slower("ack p50"+when(waited, ", outage included,"), t.Metrics.AckP50, run.Metrics.AckP50)
	slower("worst partition without writes", withoutWrites(t.Metrics), withoutWrites(run.Metrics))
	slower("worst partition without reads", t.Metrics.WithoutReads, run.Metrics.WithoutReads)
	if now, was := t.Metrics.Fsyncs, run.Metrics.Fsyncs; now > 2*was {
		worse = append(worse, fmt.Sprintf("%s (was %s)", plural(now, "fsync"), count(was)))
	}
	if worse == nil {
		return when(stopsWith(run, t) == "" || t.Writes == run.Writes && t.Reads == run.Reads, "It costs nothing of note in this run.")
	}
	return "Its price: " + strings.Join(worse, ", ") + "."
}

// closingOf says what the stories leave out.
func closingOf(run *model.RunReport) string {
	var sentences []string
	switch stops := whatStops(trafficOfRun(run.Result)); {
	case run.Counts.Lost+run.Counts.Skipped+run.Counts.Duplicated > 0:
	case run.Counts.Unavailable > 0:
		sentences = append(sentences, fmt.Sprintf("No record is known to be lost, skipped or duplicated, but %s could not be read back%s.",
			plural(run.Counts.Unavailable, "acknowledged record"), when(stops != "", ", and "+stops)))
	case len(run.Stories) == 0 && stops == "":
		sentences = append(sentences, "No record was lost, skipped or duplicated, so there is nothing to explain about them.")
	default:
		harm := join(", and ", stops, when(keysReordered(run.Result) > 0, "keys lost their order"))
		sentences = append(sentences, "No record was lost, skipped or duplicated"+when(harm != "", ", but "+harm)+".")
	}
	if run.Counts.Deleted > 0 {
		sentences = append(sentences, fmt.Sprintf("An operator deleted %s on purpose, which is no loss.", plural(run.Counts.Deleted, "acknowledged record")))
	}
	if undone := operationsUndone(run.Metrics); undone != "" {
		sentences = append(sentences, "In this run "+undone+".")
	}
	return join(" ", append(sentences, leftOutOfStories(run)...)...)
}

// leftOutOfStories tells of the records that no story has, and of what one seed cannot show.
func leftOutOfStories(run *model.RunReport) []string {
	sentences := unseenRecords(run.Counts)
	untold, tried := run.Counts.Lost+run.Counts.Skipped+run.Counts.Duplicated, false
	others := run.Counts.Failed + run.Counts.Unknown + run.Counts.Expired + run.Counts.Reprocessed
	for _, s := range run.Stories {
		if tried = tried || len(s.Trials) > 0; run.Causes.Of(s.Fate) != nil {
			untold -= s.Count
		} else if s.Fate != model.FateKeyReordered {
			others -= s.Count
		}
	}
	if untold > 0 {
		sentences = append(sentences, fmt.Sprintf("Smaller groups, with %s in all, have these same causes and are left out.", plural(untold, "record")))
	}
	if others > 0 {
		sentences = append(sentences, fmt.Sprintf("Smaller groups of failed, unknown, expired or reprocessed records, with %s in all, are left out.", count(others)))
	}
	if tried {
		sentences = append(sentences, "One seed shows what can happen, not how often. For rates, use kafkasim compare --vary.")
	}
	return sentences
}

// causesOf lists a run's causes, such as "lost: 14 not-flushed".
func causesOf(r model.Result) string {
	var fates []string
	for _, fate := range []model.Fate{model.FateLost, model.FateSkipped, model.FateDuplicated} {
		var parts []string
		for _, cause := range r.Causes.Of(fate).Sorted() {
			parts = append(parts, count(r.Causes.Of(fate)[cause])+" "+string(cause))
		}
		if parts != nil {
			fates = append(fates, fmt.Sprintf("%s: %s", fate, strings.Join(parts, ", ")))
		}
	}
	return strings.Join(fates, "; ")
}
