// Package simtest runs kafkasim scenarios from Go tests.
//
//	func TestOrdersSurviveAnOutage(t *testing.T) {
//		simtest.Test(t, "testdata/outage.yaml")
//	}
//
// Importing it gives the test binary these flags: -sim.seed=N runs that seed alone, and
// -sim.seeds=N runs so many. Together they run N seeds from the given one. A failed run
// leaves a replay file, in the directory that -sim.save names or else in a temporary one.
// Every failure ends with the go test command that reproduces it.
package simtest

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/reports"
	"github.com/kafkasim/kafkasim/scenarios"
)

// Load returns a scenario from a file or the catalog, changed by settings such as acks=1.
// Its warnings go to the test's log.
func Load(t testing.TB, fileOrName string, set ...string) *scenarios.Scenario {
	t.Helper()
	s, err := scenarios.Load(fileOrName, scenarios.LoadOptions{
		Set:  set,
		Warn: func(warning string) { fmt.Fprintln(t.Output(), "warning:", warning) },
	})
	must(t, err)
	return s
}

// Test holds a scenario and its variants to what they expect, as kafkasim test does.
// With -v it prints what each came to and, for a single seed, the run itself.
func Test(t testing.TB, fileOrName string, set ...string) {
	t.Helper()
	s := Load(t, fileOrName, set...)
	if flags.alone() && testing.Verbose() {
		run, err := scenarios.Run(s, *flags.seed, scenarios.RunOptions{})
		must(t, err)
		must(t, reports.WriteRun(t.Output(), run))
	}
	tests, err := scenarios.Test(t.Context(), []*scenarios.Scenario{s}, flags.sweep(0))
	must(t, err)

	failed := false
	for i := range tests {
		for k := range tests[i].Failures {
			failure := &tests[i].Failures[k]
			save(t, failure.Replay)
			failure.Reproduce, failed = command(t, failure.Seed), true
		}
	}
	var text strings.Builder
	must(t, reports.WriteTests(&text, tests))
	if failed {
		t.Errorf("%s did not do what it expects:\n%s", fileOrName, &text)
	} else {
		fmt.Fprint(t.Output(), &text)
	}
}

// Compare runs so many seeds, or those that the flags ask for, on every combination of
// the axes. It fails the test on a violated or inconclusive run, and with -v prints the table.
// With -sim.report=FILE it writes the report as a web page.
func Compare(t testing.TB, s *scenarios.Scenario, seeds int, axes ...scenarios.Axis) *model.Comparison {
	t.Helper()
	report, err := claimReport(t)
	must(t, err)
	opts, unsound := flags.sweep(seeds), map[int]model.Result{}
	opts.Observe = func(row int, result model.Result) {
		if _, seen := unsound[row]; !seen && !result.Verdict.Sound() {
			unsound[row] = result
		}
	}
	comparison, err := scenarios.Compare(t.Context(), s, axes, opts)
	must(t, err)
	if report != "" {
		must(t, writeReport(t, report, comparison))
	}
	if testing.Verbose() {
		summary, err := reports.Summarize(comparison)
		must(t, err)
		must(t, summary.WriteText(t.Output(), reports.TextOptions{}))
	}
	for i, row := range comparison.Rows {
		if !row.Worst.Verdict.Sound() {
			record(t, s, unsound[i], levelsOf(&row, axes)...)
			Errorf(t, row.Worst.Seed, "%d violated and %d inconclusive of %d runs; see one with: %s",
				row.Verdicts.Violated, row.Verdicts.Inconclusive, row.Runs, row.Worst.Reproduce)
		}
	}
	return comparison
}

// Each runs so many seeds of a scenario, or those that the flags ask for, and gives each
// run to check, for claims that a scenario's expectations cannot state. It stops at the
// first run that is violated or inconclusive, or in which check fails the test.
func Each(t testing.TB, s *scenarios.Scenario, seeds int, check func(*model.RunReport)) {
	t.Helper()
	seed, n := Seeds(s, seeds)
	failedBefore := t.Failed()
	var checking *model.RunReport
	defer func() { // check may end the test, as t.Fatal does
		if checking != nil {
			record(t, s, checking.Result)
			fmt.Fprintln(t.Output(), "reproduce:", command(t, &seed))
		}
	}()
	for ; n > 0; n, seed = n-1, seed+1 {
		run, err := scenarios.Run(s, seed, scenarios.RunOptions{})
		must(t, err)
		if !run.Verdict.Sound() {
			record(t, s, run.Result)
			Errorf(t, seed, "the run is %s; see it with: %s", run.Verdict, run.Reproduce)
			return
		}
		checking = run
		if check(run); t.Failed() && !failedBefore {
			return
		}
		checking = nil
	}
}

// Errorf fails the test because of one seed, and ends with the command that runs it alone.
func Errorf(t testing.TB, seed model.Seed, format string, args ...any) {
	t.Helper()
	t.Errorf("seed %d: %s\nreproduce: %s", seed, fmt.Sprintf(format, args...), command(t, &seed))
}

// must ends the test on an error.
func must(t testing.TB, err error) {
	t.Helper()
	if broke, ok := errors.AsType[*scenarios.RunError](err); ok {
		save(t, broke.Replay)
		t.Fatalf("%v\nreproduce: %s", broke.Err, command(t, &broke.Seed))
	} else if err != nil {
		t.Fatalf("%v\nreproduce: %s", err, command(t, nil))
	}
}
