package session

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/kafkasim/kafkasim/model"
)

// Conclusion is a run's result in a few sentences. The run's page has the rest.
type Conclusion struct {
	Headline string   `json:"headline"`
	Details  []string `json:"details"`
	// Tone is "bad" for lost records and for a verdict that is no pass, "mixed" for any other trouble, and otherwise "good".
	Tone string `json:"tone"`
	// Preventable says that [Prevent] has something to search for.
	Preventable bool    `json:"preventable"`
	Figures     Figures `json:"figures"`
}

// Figures is a run's loss beside its price.
type Figures struct {
	Lost          string `json:"lost"`
	Acked         string `json:"acked"`
	NotAcked      string `json:"notAcked"`
	AckP50        string `json:"ackP50"`
	WithoutWrites string `json:"withoutWrites"`
}

func conclude(run *model.RunReport) Conclusion {
	n := run.Counts
	c := Conclusion{Tone: "good", Details: []string{}, Headline: fmt.Sprintf("The cluster lost none of %s acknowledged records.", count(n.Acked)), Figures: Figures{
		Lost: count(n.Lost), Acked: count(n.Acked), NotAcked: count(n.Failed + n.Unknown),
		AckP50: duration(run.Metrics.AckP50), WithoutWrites: duration(run.Metrics.WithoutAcks),
	}}
	c.Preventable = slices.ContainsFunc(run.Stories, func(s model.Story) bool { return harms(s.Fate) })
	if n.Acked == 0 {
		c.Headline, c.Figures.AckP50 = "No record was acknowledged.", "none"
	}
	if n.Skipped > 0 {
		c.Headline = strings.TrimSuffix(c.Headline, ".") + ", but consumers skipped " + count(n.Skipped) + "."
	}
	if n.Unavailable > 0 {
		c.Headline = fmt.Sprintf("Nobody could read %s of %s acknowledged records at the end.", count(n.Unavailable), count(n.Acked))
	}
	for _, cause := range run.Causes.Lost.Sorted() {
		c.Details = append(c.Details, fmt.Sprintf("The cause for %s: %s.", records(run.Causes.Lost[cause]), cause.Description()))
	}
	trouble := otherTrouble(run)
	if c.Details = append(c.Details, trouble...); len(trouble) > 0 || run.Verdict != model.Held {
		c.Tone = "mixed"
	}
	if n.Lost > 0 {
		c.Tone, c.Headline = "bad", fmt.Sprintf("The cluster lost %s of %s acknowledged records.", count(n.Lost), count(n.Acked))
	}
	switch run.Verdict {
	case model.Held:
	case model.Permitted:
		c.Details = append(c.Details, "Kafka permits all this under these settings and faults.")
	case model.Violated:
		c.Tone, c.Headline = "bad", "This run breaks a promise of Kafka's. "+c.Headline
	default:
		c.Tone, c.Headline, c.Details = "bad", "This run is inconclusive.", append([]string{"The reason: " + run.Reason + ".", c.Headline}, c.Details...)
	}
	// The run's page says what was not checked. Here that matters only where the headline could pass for an all-clear.
	if n.Lost == 0 {
		c.Details = append(c.Details, run.Unchecked...)
	}
	return c
}

// otherTrouble keeps a run without loss from reading as a run in which all was well.
func otherTrouble(run *model.RunReport) (lines []string) {
	n := run.Counts
	for _, fate := range []struct {
		count int64
		words string
	}{
		{n.Unavailable, "The final read could not reach %s."},
		{n.Expired, "Retention deleted %s before a consumer group had processed them."},
		{n.Deleted, "An operator deleted %s."},
		{n.Skipped, "Consumers skipped %s."},
		{n.Reprocessed, "Consumers processed %s again."},
		{n.Duplicated, "The log has extra copies: %s."},
		{n.Reordered, "The log has %s out of order."},
		{n.Failed + n.Unknown, "Producers got no acknowledgement for %s."},
	} {
		if fate.count > 0 {
			lines = append(lines, fmt.Sprintf(fate.words, records(fate.count)))
		}
	}
	var kinds []string
	for _, a := range run.Anomalies {
		kinds = append(kinds, string(a.Kind))
	}
	if slices.Sort(kinds); n.Lost == 0 && len(kinds) > 0 {
		lines = append(lines, "The checkers found: "+strings.Join(slices.Compact(kinds), ", ")+".")
	}
	if undone := run.Metrics.RefusedOperations + run.Metrics.UnfinishedOperations; undone > 0 {
		lines = append(lines, "Operations that were refused or did not finish: "+count(undone)+".")
	}
	switch writes, reads := run.Writes == model.ServiceStops, run.Reads == model.ServiceStops; {
	case writes && reads:
		lines = append(lines, "Writes and reads stopped for as long as a fault lasted, or longer.")
	case writes:
		lines = append(lines, "Writes stopped for as long as a fault lasted, or longer.")
	case reads:
		lines = append(lines, "Reads stopped for as long as a fault lasted, or longer.")
	}
	return lines
}

func count(n int64) string { return message.NewPrinter(language.English).Sprint(n) }

func records(n int64) string {
	if n == 1 {
		return "1 record"
	}
	return count(n) + " records"
}

func duration(m model.Micros) string {
	switch d := m.Duration(); {
	case d == 0:
		return "0 s"
	case d < time.Second:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	default:
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
}
