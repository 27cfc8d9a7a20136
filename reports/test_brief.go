package reports

import (
	"fmt"
	"io"

	"github.com/kafkasim/kafkasim/model"
)

// WriteTestsBrief writes how many tests passed, and then the failures, in at most 40 lines of 100 columns.
// The tests that passed have lines of their own if all of those fit.
func WriteTestsBrief(w io.Writer, tests []model.TestReport) error {
	failed := filtered(tests, func(t model.TestReport) bool { return !t.Passed() })
	passed := filtered(tests, func(t model.TestReport) bool { return t.Passed() && began(&t) })
	conclusion := testsConclusion(tests)
	withPassed, told, failures := 1, atMost(failed), height
	return fit(w, func(p *page) {
		p.sentences(conclusion...)
		if withPassed*len(passed)+len(failed) > 0 {
			p.line("")
		}
		for i := range withPassed * atMost(passed) {
			p.test(&passed[i], 0)
		}
		shortened := false
		for i := range told {
			p.test(&failed[i], failures)
			shortened = shortened || len(failed[i].Failures) > failures
		}
		if rest := failed[told:]; len(rest) > 0 {
			p.paragraph("FAIL  ", "and "+count(len(rest))+" more: "+listed(testNames(rest)))
		}
		if withPassed == 0 && len(passed) > 0 || told < len(failed) || shortened {
			p.leftOut("a line for every test" + when(len(failed) > 0, ", and more of the failed runs"))
		}
	}, cut{&withPassed, 0}, cut{&failures, 1}, cut{&told, 1})
}

func began(t *model.TestReport) bool { return t.Runs > 0 || !t.Partial }

func testName(t model.TestReport) string { return join("/", t.Scenario, t.Variant) }

func testNames(tests []model.TestReport) []string { return mapped(tests, testName) }

// testsConclusion says what a pass means too, since a test that expects a loss passes with one.
func testsConclusion(tests []model.TestReport) []string {
	var runs int64
	for i := range tests {
		runs += tests[i].Runs
	}
	failed := filtered(tests, func(t model.TestReport) bool { return !t.Passed() })
	passed := filtered(tests, func(t model.TestReport) bool { return t.Passed() && !t.Partial })
	finished := countOf(tests, func(t model.TestReport) bool { return !t.Partial })
	result := fmt.Sprintf("%s passed, in %s.", when(len(passed) == len(tests) && len(tests) > 1, "All ")+plural(len(passed), "test"), plural(runs, "run"))
	if len(failed) > 0 {
		result = fmt.Sprintf("FAILED: %s of %s did not pass (%s).", count(len(failed)), plural(len(tests), "test"), firstNames(testNames(failed), 2))
	}
	among := func(what string, holds func(model.TestReport) bool) string {
		n := countOf(passed, holds)
		return when(n > 0, plural(n, "test")+" "+what)
	}
	despite := listed(nonEmpty(
		among("had a violated or inconclusive run", func(t model.TestReport) bool { return t.Verdicts.Violated+t.Verdicts.Inconclusive > 0 }),
		among("lost records", func(t model.TestReport) bool { return t.RunsWithLoss > 0 || t.MetricSums.ExistingBytesLost > 0 }),
		among("left records skipped, expired or unreadable", func(t model.TestReport) bool { return t.Counts.Skipped+t.Counts.Expired+t.Counts.Unavailable > 0 }),
		among("had writes or reads stop", func(t model.TestReport) bool { return t.Writes == model.ServiceStops || t.Reads == model.ServiceStops }),
		among("did not carry out an operation", func(t model.TestReport) bool { return operationsUndone(t.MetricSums) != "" })))
	unjudged := filtered(tests, func(t model.TestReport) bool { return len(t.Unjudged) > 0 })
	return []string{
		when(finished < len(tests), fmt.Sprintf("PARTIAL: stopped after %s of %s.", count(finished), plural(len(tests), "test"))),
		result,
		when(despite != "", `A test passes if it meets its "expect". Of those that passed, `+despite+"."),
		when(despite == "" && len(failed) == 0 && finished == len(tests) && runs > 0, "No run lost a record, and neither writes nor reads stopped."),
		when(len(unjudged) > 0, fmt.Sprintf(`NOT CHECKED: in %s (%s), an expectation of "some" needs more of the scenario's seeds than were run.`,
			plural(len(unjudged), "test"), firstNames(testNames(unjudged), 2))),
	}
}
