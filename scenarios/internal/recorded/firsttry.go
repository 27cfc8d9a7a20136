package recorded

import (
	"fmt"
	"strings"
)

// FirstTry compares the real runs of a case with its [Prediction], and with today's model.
type FirstTry struct{ Predicted, Today Comparison }

// FirstTriesMarkdown returns the score of the predictions in docs/conformance.md, and a row for each that missed.
func FirstTriesMarkdown(all []FirstTry) string {
	var predicted, today score
	var rows strings.Builder
	var right []string
	for _, try := range all {
		p := &try.Predicted
		predicted.add(p)
		today.add(&try.Today)
		if len(p.Differences()) == 0 {
			right = append(right, "`"+p.Name+"`")
			continue
		}
		fmt.Fprintf(&rows, "| %s | %s | %s | %s |\n", p.Name, p.describe(p.Simulated, 0), p.agreement(), try.Today.agreement())
	}
	text := fmt.Sprintf("| Of %d predicted cases | Agree in kind | Agree in every aspect |\n|---|---|---|\n", len(all)) +
		fmt.Sprintf("| **At the first try** | **%d** | **%d** |\n| With today's model | %d | %d |\n", predicted.inKind, predicted.full, today.inKind, today.full)
	if len(right) > 0 {
		text += "\nThese predictions were right in every aspect: " + strings.Join(right, ", ") + ".\n"
	}
	if rows.Len() > 0 {
		text += "\n| Scenario | Predicted | Agreement at the first try | Agreement today |\n|---|---|---|---|\n" + rows.String()
	}
	return text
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
