package reports

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/kafkasim/kafkasim/model"
)

// WriteRunBrief writes the conclusion of a run and its main figures, in at most 40 lines of 100 columns.
func WriteRunBrief(w io.Writer, run *model.RunReport) error {
	b := newBriefRun(run)
	return fit(w, func(p *page) {
		p.sentences(b.conclusion...)
		p.line("")
		b.write(p)
		p.leftOut("hardware, I/O, elections and why Kafka permits each anomaly. \"explain\" tells more")
	}, b.cuts()...)
}

// briefRun is the lists of a run's brief report, and how many items of each are shown.
type briefRun struct {
	*model.RunReport
	conclusion                                []string
	faults, broken, permitted, causes, failed shortList
}

type shortList struct {
	items []string
	shown int
}

func newShortList(items []string) shortList { return shortList{items, atMost(items)} }

func newBriefRun(run *model.RunReport) *briefRun {
	return &briefRun{
		RunReport: run, conclusion: runConclusion(run),
		faults:    newShortList(mapped(run.Faults, func(f model.AppliedFault) string { return appliedFault(f, run.Conditions) })),
		broken:    newShortList(mapped(brokenPromises(run.Result), model.Anomaly.String)),
		permitted: newShortList(mapped(filtered(run.Anomalies, func(a model.Anomaly) bool { return a.PermittedBy != "" }), model.Anomaly.String)),
		causes:    newShortList(causesInWords(run.Result)),
		failed:    newShortList(mapped(run.Failures, failedSends)),
	}
}

func (b *briefRun) cuts() []cut {
	return []cut{
		{&b.faults.shown, 10}, {&b.permitted.shown, 3}, {&b.failed.shown, 2}, {&b.broken.shown, 5}, {&b.causes.shown, 3}, {&b.faults.shown, 4},
		{&b.permitted.shown, 1}, {&b.failed.shown, 1}, {&b.faults.shown, 1}, {&b.causes.shown, 1}, {&b.broken.shown, 1},
	}
}

func (b *briefRun) write(p *page) {
	p.paragraph("Verdict:  ", verdict(b.Result))
	p.some("Broken:   ", b.broken.items, b.broken.shown, "broken promise")
	p.paragraph("Records:  ", recordsOf(b.Result))
	p.some("Causes:   ", b.causes.items, b.causes.shown, "cause")
	p.some("Sends:    ", b.failed.items, b.failed.shown, "cause")
	p.labelled(trafficLines(b.RunReport))
	p.latency(b.Metrics)
	p.some("Anomaly:  ", b.permitted.items, b.permitted.shown, "permitted kind")
	p.some("Faults:   ", b.faultsShown(), len(b.Faults)+1, "")
	b.context(p)
}

// faultsShown is the first faults in order of time. Those that struck nothing or were not carried out are the last to be left out.
func (b *briefRun) faultsShown() []string {
	amiss := func(i int) bool {
		f := &b.Faults[i]
		return len(f.Struck) == 0 && !f.Optional && !f.Drawn || f.Answer != nil && (f.Refused() || f.Answer.At > b.Conditions.Duration.Duration())
	}
	var first, others []int
	for i := range b.Faults {
		if amiss(i) {
			first = append(first, i)
		} else {
			others = append(others, i)
		}
	}
	shown := slices.Concat(first, others)[:b.faults.shown]
	slices.Sort(shown)
	lines := mapped(shown, func(i int) string { return b.faults.items[i] })
	if rest := len(b.Faults) - len(shown); rest > 0 {
		hidden := len(first) - len(shown)
		lines = append(lines, "and "+plural(rest, "more fault")+when(hidden > 0, ", of which "+count(hidden)+" found no target or were not carried out"))
	}
	return lines
}

// context says what the run holds for, and what its verdict does not rest on.
func (b *briefRun) context(p *page) {
	p.labelled(briefConditions([]model.Conditions{b.Conditions}))
	p.paragraph("Run:      ", fmt.Sprintf("%s, seed %d, %s of workload, digest %s", b.Scenario, b.Seed, length(b.Conditions), b.Digest))
	p.limits(b.Result)
	p.replayed(b.Replayed)
	if !b.Verdict.Sound() && b.Reproduce != "" {
		p.command("Reproduce: ", b.Reproduce)
	}
}

// causesInWords has a line for each cause of lost, skipped and duplicated records.
func causesInWords(r model.Result) (lines []string) {
	for _, fate := range []model.Fate{model.FateLost, model.FateSkipped, model.FateDuplicated} {
		counts := r.Causes.Of(fate)
		for _, cause := range counts.Sorted() {
			lines = append(lines, fmt.Sprintf("%s %s: %s (%s)", count(counts[cause]), fate, cause.Description(), cause))
		}
	}
	return lines
}

// WriteExplanationBrief writes the conclusion of a run that was asked to explain itself, and as many of its stories
// as fit in 40 lines of 100 columns.
func WriteExplanationBrief(w io.Writer, run *model.RunReport) error {
	b, conclusion := newBriefRun(run), explanationConclusion(run)
	listed, told, steps := atMost(run.Stories), atMost(run.Stories), height
	operations := operationsOf(run)
	shownOperations := atMost(operations)
	return fit(w, func(p *page) {
		p.sentences(conclusion...)
		p.some("Broken:   ", b.broken.items, b.broken.shown, "broken promise")
		for i := range listed {
			p.line("")
			if i < told {
				p.story(run, i, steps)
			} else {
				p.story(run, i, 0)
			}
		}
		if rest := run.Stories[listed:]; len(rest) > 0 {
			p.line("")
			p.paragraph("", "Stories left out: "+fatesOfStories(rest)+".")
		}
		p.line("")
		p.paragraph("Verdict:  ", verdict(run.Result))
		p.paragraph("Records:  ", recordsOf(run.Result))
		p.some("Faults:   ", operations, shownOperations, "operation")
		b.context(p)
		if untold := join(" ", leftOutOfStories(run)...); untold != "" {
			p.paragraph("", untold)
		}
		p.line("--detail adds " + when(told < len(run.Stories) || steps < height, "every step of every story, ") + "the times without service, and the hardware.")
	}, cut{&shownOperations, 2}, cut{&b.broken.shown, 3}, cut{&listed, 4}, cut{&told, 1}, cut{&listed, 2}, cut{&steps, 6}, cut{&listed, 1},
		cut{&shownOperations, 1}, cut{&b.broken.shown, 1}, cut{&steps, 0})
}

// explanationConclusion adds to a run's conclusion what would have prevented its first story.
func explanationConclusion(run *model.RunReport) []string {
	sentences := runConclusion(run)
	if len(run.Stories) == 0 {
		return append(sentences, when(run.Verdict == model.Held, "There is nothing to explain."))
	}
	for _, s := range run.Stories {
		if n := len(s.Trials); n > 0 && s.Trials[n-1].Prevents {
			t := s.Trials[n-1]
			stops := whatStops(trafficOfRun(model.Result{Writes: t.Writes, Reads: t.Reads}))
			price := join(", and ",
				stops+when(stops != "" && stops == whatStops(trafficOfRun(run.Result)), " as before"),
				when(t.Counts.Acked < run.Counts.Acked, "fewer records are acknowledged"))
			return append(sentences, fmt.Sprintf("With %s, the same seed has no %s record%s.", changes(t), s.Fate, when(price != "", ", but "+price)))
		} else if s.Trials != nil {
			return append(sentences, fmt.Sprintf("No setting was found that prevents the %s records.", s.Fate))
		}
	}
	return sentences
}

// fatesOfStories counts some stories by what they are about.
func fatesOfStories(stories []model.Story) string {
	var fates []model.Fate
	counts := map[model.Fate]int{}
	for _, s := range stories {
		if counts[s.Fate]++; counts[s.Fate] == 1 {
			fates = append(fates, s.Fate)
		}
	}
	about := map[model.Fate]string{
		model.FateOutage: "writes or reads that stop", model.FateMetadataBreach: "a breach of Raft's rules", model.FateDoesNotRecover: "a group that did not catch up",
	}
	return listed(mapped(fates, func(f model.Fate) string {
		return count(counts[f]) + " about " + cmp.Or(about[f], string(f)+" records")
	}))
}
