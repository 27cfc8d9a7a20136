package recorded

import (
	"fmt"
	"strings"
)

// FirstTry compares the real runs of a case with its [Prediction], and with today's model.
type FirstTry struct{ Predicted, Today Comparison }

// FirstTriesScoreMarkdown returns the score of the predictions in docs/conformance.md.
func FirstTriesScoreMarkdown(all []FirstTry) string {
	var predicted, today score
	for _, try := range all {
		predicted.add(&try.Predicted)
		today.add(&try.Today)
	}
	return fmt.Sprintf("| Of %d predicted cases | Agree in kind | Agree in every aspect |\n|---|---|---|\n", len(all)) +
		fmt.Sprintf("| **At the first try** | **%d** | **%d** |\n| With today's model | %d | %d |\n", predicted.inKind, predicted.full, today.inKind, today.full)
}

// FirstTriesMarkdown returns a row for each prediction that missed, and the names of the others.
func FirstTriesMarkdown(all []FirstTry) string {
	var rows strings.Builder
	var right, parts []string
	for _, try := range all {
		if p := &try.Predicted; len(p.Differences()) == 0 {
			right = append(right, "`"+p.Name+"`")
		} else {
			fmt.Fprintf(&rows, "| %s | %s | %s | %s |\n", p.Name, p.describe(p.Simulated, 0), p.agreement(), try.Today.agreement())
		}
	}
	if rows.Len() > 0 {
		parts = append(parts, "These predictions missed in at least one aspect:\n\n"+
			"| Case | Predicted | Agreement at the first try | Agreement today |\n|---|---|---|---|\n"+rows.String())
	}
	if len(right) > 0 {
		parts = append(parts, "These predictions were right in every aspect: "+strings.Join(right, ", ")+".\n")
	}
	return strings.Join(parts, "\n")
}

// score counts the cases that agree.
type score struct{ inKind, full int }

func (s *score) add(c *Comparison) {
	if c.AgreesInKind() {
		s.inKind++
	}
	if len(c.Differences()) == 0 {
		s.full++
	}
}
