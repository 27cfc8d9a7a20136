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
	p.paragraph("Hunt:     ", quarry(e))
	runs := plural(e.Runs, "run")
	if e.Partial {
		runs = "interrupted after " + runs
	}
	p.paragraph("Runs:     ", fmt.Sprintf("%s from seed %d: %s held, %s permitted, %s violated, %s inconclusive", runs, e.FirstSeed,
		count(e.Verdicts.Held), count(e.Verdicts.Permitted), count(e.Verdicts.Violated), count(e.Verdicts.Inconclusive)))
	p.line("          These verdicts do not say whether writes or reads stop; run and compare do.")
	if e.Found == 0 || e.KeepGoing {
		p.paragraph("Probes:   ", coverage(e))
	}
	if e.Found == 0 {
		p.paragraph("Found:    ", "nothing")
	} else if e.KeepGoing {
		p.paragraph("Found:    ", plural(e.Found, "run")+"; the first of each kind follows")
	}
	for i := range e.Finds {
		p.find(&e.Finds[i])
	}
	return p.writeTo(w)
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
	return s + ". The faults are aimed, so the counts are no rates."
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
	p.line("Reproduce: " + f.Reproduce)
}

// WriteBugs writes the names of planted bugs, one a line.
func WriteBugs(w io.Writer, bugs []model.Bug) error {
	var p page
	for _, bug := range bugs {
		p.line(string(bug))
	}
	return p.writeTo(w)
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
