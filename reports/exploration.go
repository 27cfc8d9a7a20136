package reports

import (
	"fmt"
	"io"
	"strings"

	"github.com/kafkasim/kafkasim/model"
)

// WriteExploration writes what a hunt covered, and each find with its scenario file.
func WriteExploration(w io.Writer, e *model.Exploration) error {
	var p page
	p.hunt(e)
	if e.Found == 0 || e.KeepGoing {
		p.paragraph("Probes:   ", coverage(e))
	}
	for i := range e.Finds {
		p.find(&e.Finds[i])
	}
	return p.writeTo(w)
}

// WriteExplorationBrief writes what a hunt found, with the faults of each find, in at most 40 lines of 100 columns.
func WriteExplorationBrief(w io.Writer, e *model.Exploration) error {
	finds, faults := atMost(e.Finds), height
	scripts := mapped(e.Finds[:finds], faultsOfFind)
	return fit(w, func(p *page) {
		p.hunt(e)
		if all := len(model.Probes()); e.Found == 0 || e.KeepGoing {
			p.paragraph("Probes:   ", fmt.Sprintf("the runs reached %d of the %d rare states that kafkasim watches for", all-len(e.Unreached()), all))
		}
		for i, f := range e.Finds[:finds] {
			p.line("")
			p.paragraph("Find:     ", fmt.Sprintf("seed %d, %s", f.Seed, f.Finding.Verdict))
			p.some("          ", mapped(f.Problems, func(problem string) string {
				first, _, _ := strings.Cut(problem, "\n") // a panic has its stack
				return strings.TrimPrefix(first, f.Finding.Verdict.String()+": ")
			}), mostProblems, "problem")
			p.some("Faults:   ", scripts[i], faults+1, "fault")
			p.command("Reproduce: ", f.Reproduce)
		}
		if rest := e.Finds[finds:]; len(rest) > 0 {
			p.line("")
			p.paragraph("Also:     ", strings.Join(mapped(rest, func(f model.Find) string { return fmt.Sprintf("seed %d (%s)", f.Seed, f.Finding) }), ", "))
		}
		if len(e.Finds) > 0 {
			p.leftOut("the scenario file of each find. -o FILE saves that of the first")
		} else {
			p.leftOut("the names of the rare states that no run reached")
		}
	}, cut{&faults, 3}, cut{&finds, 1}, cut{&faults, 0})
}

// faultsOfFind counts a find's faults, and then lists them if its scenario can be read.
func faultsOfFind(f model.Find) []string {
	lines := []string{count(f.Faults) + when(f.Faults < f.DrawnFaults, ", shrunk from "+count(f.DrawnFaults))}
	if s, err := model.ParseScenario("find", []byte(f.Scenario)); err == nil {
		lines = append(lines, mapped(s.Faults, model.Fault.String)...)
	}
	return lines
}

// explorationConclusion does not let a hunt without a find read as a proof.
func explorationConclusion(e *model.Exploration) []string {
	partial := when(e.Partial, "PARTIAL: the hunt was interrupted.")
	if e.Found == 0 {
		return []string{partial, fmt.Sprintf("Found nothing in %s: no run broke a promise of Kafka's%s.", plural(e.Runs, "run"),
			when(e.Scenario != "", ", or lost or skipped a record")), "More seeds may still find something."}
	}
	kinds := func(verdict model.Verdict, what string) string {
		finds := filtered(e.Finds, func(f model.Find) bool { return f.Finding.Verdict == verdict })
		names := firstNames(nonEmpty(mapped(finds, func(f model.Find) string { return string(f.Finding.Anomaly) })...), 3)
		return when(len(finds) > 0, what+when(names != "", " ("+names+")"))
	}
	return []string{partial, fmt.Sprintf("FOUND in %s of %s: %s.", count(e.Found), plural(e.Runs, "run"), join("; ",
		kinds(model.Violated, "a broken promise of Kafka's"), kinds(model.Inconclusive, "an inconclusive run"),
		kinds(model.Permitted, "lost or skipped records, which Kafka permits with these settings"), kinds(model.Held, "an unmet expectation"))),
		when(e.KeepGoing, "The first find of each kind follows.")}
}

// hunt gives the conclusion, and says what was looked for and in how many runs.
func (p *page) hunt(e *model.Exploration) {
	p.sentences(explorationConclusion(e)...)
	p.line("")
	p.paragraph("Hunt:     ", quarry(e))
	runs := plural(e.Runs, "run")
	if e.Partial {
		runs = "interrupted after " + runs
	}
	p.paragraph("Runs:     ", fmt.Sprintf("%s from seed %d: %s held, %s permitted, %s violated, %s inconclusive", runs, e.FirstSeed,
		count(e.Verdicts.Held), count(e.Verdicts.Permitted), count(e.Verdicts.Violated), count(e.Verdicts.Inconclusive)))
	p.line("          These verdicts do not say whether writes or reads stop; run and compare do.")
}

// WriteExplorationJSON writes e as JSON, adding the probes that no run reached.
func WriteExplorationJSON(w io.Writer, e *model.Exploration) error {
	return writeJSON(w, struct {
		*model.Exploration
		Unreached []model.Probe `json:"unreached"`
	}{e, append([]model.Probe{}, e.Unreached()...)})
}

func quarry(e *model.Exploration) string {
	s := "broken promises, in drawn clusters under drawn faults"
	if e.Scenario != "" {
		s = "lost or skipped records, in " + e.Scenario + " under drawn faults"
	}
	if len(e.Verbs) > 0 {
		s += " (only " + strings.Trim(fmt.Sprint(e.Verbs), "[]") + ")"
	}
	if e.Bug != "" {
		s += ", with the planted bug " + string(e.Bug)
	}
	return s + ". The faults are aimed at weak moments, so the counts do not say how often this happens."
}

func coverage(e *model.Exploration) string {
	var names []string
	for _, probe := range e.Unreached() {
		names = append(names, probe.String())
	}
	all := len(model.Probes())
	if names == nil {
		return fmt.Sprintf("all %d reached", all)
	}
	return fmt.Sprintf("%d of %d reached; never: %s", all-len(names), all, strings.Join(names, ", "))
}

func (p *page) find(f *model.Find) {
	p.line("")
	p.paragraph("Find:     ", fmt.Sprintf("seed %d, %s", f.Seed, f.Finding.Verdict))
	for _, problem := range f.Problems {
		for line := range strings.Lines(problem) { // a panic has its stack
			p.paragraph("          ", strings.TrimPrefix(line, f.Finding.Verdict.String()+": "))
		}
	}
	p.line("")
	if f.Faults < f.DrawnFaults {
		p.line(fmt.Sprintf("    # Shrunk from %s to %d.", plural(f.DrawnFaults, "fault"), f.Faults))
	}
	for line := range strings.Lines(f.Scenario) {
		p.line("    " + line)
	}
	p.line("")
	p.command("Reproduce: ", f.Reproduce)
}

// WriteBugs writes the names of planted bugs, one a line.
func WriteBugs(w io.Writer, bugs []model.Bug) error {
	var p page
	for _, bug := range bugs {
		p.line(string(bug))
	}
	return p.writeTo(w)
}

// WriteBugsBrief counts and names the planted bugs, in at most 40 lines of 100 columns.
func WriteBugsBrief(w io.Writer, bugs []model.Bug) error {
	return writeNames(w, fmt.Sprintf(`kafkasim can plant %s in its own Kafka. Hunt for one with "kafkasim explore --bug NAME".`, plural(len(bugs), "bug")),
		mapped(bugs, func(bug model.Bug) model.CatalogEntry {
			return model.CatalogEntry{Name: string(bug), Description: bug.Description()}
		}), "")
}

// WriteBugsJSON writes planted bugs, with their descriptions, as JSON.
func WriteBugsJSON(w io.Writer, bugs []model.Bug) error {
	type entry struct {
		Name        model.Bug `json:"name"`
		Description string    `json:"description"`
	}
	entries := []entry{}
	for _, bug := range bugs {
		entries = append(entries, entry{bug, bug.Description()})
	}
	return writeJSON(w, struct {
		Version int     `json:"version"`
		Bugs    []entry `json:"bugs"`
	}{model.ResultVersion, entries})
}
