package main

import (
	"fmt"
	"strings"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios/conformance/mutate/internal/mutants"
	"github.com/kafkasim/kafkasim/scenarios/conformance/mutate/internal/trial"
)

// unmutatedID stands for a mutant's id in the result of the code as it is.
const unmutatedID = "unmutated"

// conditions is what a result depends on besides its mutant.
type conditions struct {
	Build     string `json:"build"` // a hash of the unmutated program
	FirstSeed uint64 `json:"first_seed"`
	Seeds     int    `json:"seeds"`
}

// result is what became of one mutant.
type result struct {
	ID     string `json:"id"`
	Change string `json:"change,omitempty"`
	conditions
	trial.Report

	// The rest is evidence for judging a survivor. ChangedRuns counts the runs whose digest is not the unmutated
	// build's. Differences has each total that is not the same, first the unmutated build's and then the mutant's.
	ChangedRuns     int                 `json:"changed_runs,omitempty"`
	FirstChangedRun int                 `json:"first_changed_run,omitempty"` // from 1
	Differences     map[string][2]int64 `json:"differences,omitempty"`
}

func newResult(m mutants.Mutant, report trial.Report, unmutated result) result {
	r := result{ID: m.ID, Change: m.Change(), conditions: unmutated.conditions, Report: report}
	r.Digests, r.Totals, r.Scenario = nil, model.Counts{}, ""
	if r.Outcome != trial.Survived {
		return r
	}
	for i, digest := range report.Digests {
		if digest != unmutated.Digests[i] {
			if r.ChangedRuns++; r.ChangedRuns == 1 {
				r.FirstChangedRun = i + 1
			}
		}
	}
	if r.Runs < unmutated.Runs { // totals over fewer runs cannot be compared
		return r
	}
	r.Differences = map[string][2]int64{}
	for _, name := range model.FigureNames() {
		before, _ := model.Result{Counts: unmutated.Totals}.Figure(name)
		if after, _ := (model.Result{Counts: report.Totals}).Figure(name); after != before {
			r.Differences[name] = [2]int64{before, after}
		}
	}
	return r
}

func (r result) String() string {
	switch {
	case r.Outcome != trial.Survived && r.Runs == 0: // the program died before it could report
		return fmt.Sprintf("%s: %s", r.Outcome, r.Detail)
	case r.Outcome != trial.Survived:
		return fmt.Sprintf("%s in run %d: %s", r.Outcome, r.Runs, r.Detail)
	}
	evidence := []string{fmt.Sprintf("survived, and changed %d of %d runs", r.ChangedRuns, r.Runs)}
	if r.Detail != "" {
		evidence = append(evidence, r.Detail)
	}
	for _, name := range model.FigureNames() {
		if totals, ok := r.Differences[name]; ok {
			evidence = append(evidence, fmt.Sprintf("%s %d => %d", name, totals[0], totals[1]))
		}
	}
	return strings.Join(evidence, "; ")
}
