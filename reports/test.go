package reports

import (
	"fmt"
	"io"

	"github.com/kafkasim/kafkasim/model"
)

// mostProblems is how many of one run's problems a brief report lists.
const mostProblems = 3

// WriteTests writes how many tests passed, and a line that sums up each. The failed ones come last, and
// each failure ends with the command that reproduces it.
func WriteTests(w io.Writer, tests []model.TestReport) error {
	var p page
	p.sentences(testsConclusion(tests)...)
	p.line("")
	for _, passed := range []bool{true, false} {
		for i := range tests {
			if tests[i].Passed() == passed && began(&tests[i]) {
				p.test(&tests[i], len(tests[i].Failures))
			}
		}
	}
	return p.writeTo(w)
}

// test adds the line of a test, and at most so many of its failures.
func (p *page) test(test *model.TestReport, failures int) {
	name, mark := testName(*test), "ok    "
	if !test.Passed() {
		mark = "FAIL  "
	} else if test.Partial {
		mark = "part  "
	}
	summary := fmt.Sprintf("%s: %s, %s with loss", name, plural(test.Runs, "run"), count(test.RunsWithLoss))
	if fates := nonzeroFates(model.Result{Counts: test.Counts}); fates != "" {
		summary += "; " + fates + when(test.Runs > 1, " in total")
	}
	if lost := test.MetricSums.ExistingBytesLost; lost > 0 {
		summary += "; " + size(lost) + " of existing data LOST"
	}
	if test.Runs > 0 {
		summary += "; " + trafficSummary(&test.Row)
	}
	summary = join("; ", summary, operationsUndone(test.MetricSums))
	if test.FailedRuns > 0 {
		summary += "; " + plural(test.FailedRuns, "run") + " did not pass"
	}

	p.paragraph(mark, summary)
	if causes := unacknowledged(&test.Row); causes != "" {
		p.paragraph("      sends ", causes)
	}
	if len(test.Unjudged) > 0 {
		p.paragraph("      not judged: ", `"some" for `+listed(test.Unjudged)+", since not all of the scenario's own seeds ran")
	}
	for _, failure := range test.Failures[:min(failures, len(test.Failures))] {
		lead := "      "
		if failure.Seed != nil {
			lead += fmt.Sprintf("seed %d: ", *failure.Seed)
		}
		problems := failure.Problems
		if p.brief() && len(problems) > mostProblems {
			problems = append(problems[:mostProblems:mostProblems], "and "+plural(len(problems)-mostProblems, "more problem"))
		}
		for _, problem := range problems {
			p.paragraph(lead, problem)
		}
		p.command("      reproduce: ", failure.Reproduce)
	}
}
