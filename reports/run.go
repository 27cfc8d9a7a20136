package reports

import (
	"fmt"
	"io"
	"reflect"
	"strings"
	"time"

	"github.com/kafkasim/kafkasim/model"
)

// WriteRun writes all that happened in one run, with the conclusion first.
func WriteRun(w io.Writer, run *model.RunReport) error {
	var p page
	p.sentences(runConclusion(run)...)
	p.line("")
	p.run(run)
	return p.writeTo(w)
}

func (p *page) run(run *model.RunReport) {
	p.conditions(run.Conditions)
	for _, fault := range run.Faults {
		p.paragraph("          ", appliedFault(fault, run.Conditions))
	}
	p.paragraph("Run:      ", fmt.Sprintf("%s, seed %d, %s, digest %s",
		run.Scenario, run.Seed, plural(run.Events, "event"), run.Digest))
	p.line("")

	p.paragraph("Records:  ", recordsOf(run.Result))
	if causes := causesOf(run.Result); causes != "" {
		p.paragraph("Causes:   ", causes)
	}
	label := "Sends:    "
	for _, line := range failuresOf(run.Result) {
		p.paragraph(label, line)
		label = "          "
	}
	p.labelled(trafficLines(run))
	p.metrics(run.Metrics)
	for _, anomaly := range run.Anomalies {
		p.line("")
		p.anomaly(anomaly)
	}
	p.line("")
	p.paragraph("Verdict:  ", verdict(run.Result))
	p.limits(run.Result)
	p.replayed(run.Replayed)
	if !run.Verdict.Sound() {
		p.command("Reproduce: ", run.Reproduce)
	}
}

// limits says what the verdict does not rest on.
func (p *page) limits(r model.Result) {
	if len(r.Unchecked) > 0 {
		p.paragraph("Limits:   ", strings.Join(r.Unchecked, " "))
	}
}

func recordsOf(r model.Result) string {
	records := fmt.Sprintf("%s offered, %s acked", count(r.Counts.Offered), count(r.Counts.Acked))
	if r.Counts.Lost == 0 {
		records += ", 0 lost"
	}
	if fates := nonzeroFates(r); fates != "" {
		records += ", " + fates
	}
	if n := keysReordered(r); n > 0 {
		records += ", " + count(n) + " " + string(model.AnomalyKeyReordered)
	}
	return records
}

func appliedFault(f model.AppliedFault, c model.Conditions) string {
	at, whom := fmt.Sprintf("at %s, ", f.At.Round(time.Millisecond)), f.Target.String()
	switch late := f.At.Microseconds() >= int64(c.Duration); {
	case len(f.Struck) == 0 && late && f.Triggered():
		return f.Describe(whom) + ", which had not fired when healing began"
	case len(f.Struck) == 0 && late && (f.Optional || f.Drawn):
		return at + f.Describe(whom) + ", which was left out because healing had begun"
	case len(f.Struck) == 0:
		return at + f.Describe(whom) + ", which found no target"
	}
	if f.Upgrading {
		at += "the upgrade's step: "
	}
	if machines := strings.Join(mapped(f.Struck, model.Target.String), ", "); machines != whom {
		whom += " (" + machines + ")"
	}
	if f.Ended == model.Never {
		return at + f.Describe(whom) + ", for ever"
	}
	return at + f.Describe(whom) + when(f.Ended > f.At, when(f.Triggered(), ",")+" until "+f.Ended.Round(time.Millisecond).String()) + answerTo(f, c)
}

// failuresOf says why sends were not acknowledged, with a line for each of the commonest causes.
func failuresOf(r model.Result) []string {
	const most = 6
	lines := mapped(r.Failures[:min(len(r.Failures), most)], failedSends)
	var rest int64
	for _, f := range r.Failures[len(lines):] {
		rest += f.Count
	}
	if rest > 0 {
		lines = append(lines, fmt.Sprintf("and %s more, which --json lists", count(rest)))
	}
	return lines
}

func failedSends(f model.FailedSends) string {
	return fmt.Sprintf("%s of %s from the producer %s %s: %s (%s)", count(f.Count), plural(f.Offered, "record"),
		f.Producer, when(f.Outcome == model.Unknown, "may have ")+"failed", f.Cause, f.Cause.Description())
}

// withoutWrites is the worst partition's time without writes, refusals included. Older results have only the waits.
func withoutWrites(m model.Metrics) model.Micros { return max(m.WithoutWrites, m.WithoutAcks) }

func (p *page) latency(m model.Metrics) {
	p.paragraph("Latency:  ", join("; ",
		fmt.Sprintf("ack p50 %s, p99 %s", duration(m.AckP50), duration(m.AckP99)),
		when(m.EndToEndP99 > 0, fmt.Sprintf("end to end p50 %s, p99 %s", duration(m.EndToEndP50), duration(m.EndToEndP99)))))
}

func (p *page) metrics(m model.Metrics) {
	p.latency(m)
	p.paragraph("I/O:      ", fmt.Sprintf("%s, %s to disk, %s over the network",
		plural(m.Fsyncs, "fsync"), size(m.DiskBytes), size(m.NetworkBytes)))
	p.paragraph("Replicas: ", fmt.Sprintf("%s (%s unclean), %s, %s, %s",
		plural(m.Elections, "election"), count(m.UncleanElections), plural(m.ISRShrinks, "ISR shrink"),
		plural(m.ISRExpansions, "ISR expansion"), plural(m.Truncations, "truncation")))
}

func (p *page) anomaly(a model.Anomaly) {
	p.paragraph("Anomaly:  ", a.String())
	if a.PermittedBy == "" {
		p.line("          This breaks Kafka's promise.")
	} else {
		p.paragraph("          ", "Permitted: "+a.PermittedBy)
	}
}

func verdict(r model.Result) string {
	stops := join("; ", whatStops(trafficOfRun(r)), operationsUndone(r.Metrics))
	switch r.Verdict {
	case model.Held:
		return "held: no anomaly" + when(stops != "", ", but "+stops)
	case model.Permitted:
		return "permitted: Kafka allows these anomalies with these settings and faults" + when(stops != "", "; "+stops)
	case model.Violated:
		return "violated: a promise of Kafka's was broken"
	default:
		return "inconclusive: " + r.Reason
	}
}

// deletedFate is the count of the records that an operator deleted, which is no anomaly.
const deletedFate = "deleted"

// unflushedFate is a part of the failed and the unknown records.
const unflushedFate = "unflushed"

// recordFates names the counts that are zero when all goes well. It reads them
// from the type, so that a report cannot leave a new one out.
func recordFates() []string {
	counts := model.FigureNames()[:reflect.TypeFor[model.Counts]().NumField()]
	return filtered(counts, func(name string) bool { return name != "offered" && name != "acked" })
}

func nonzeroFates(r model.Result) string {
	var fates []string
	for _, name := range recordFates() {
		if n := figureOf(r, name); n > 0 {
			fates = append(fates, count(n)+" "+fateInWords(name, n))
		}
	}
	return strings.Join(fates, ", ")
}

// fateInWords is what follows a count. It says more than the count's name where that would not explain itself.
func fateInWords(name string, n int64) string {
	switch name {
	case deletedFate:
		return "deleted on purpose"
	case unflushedFate:
		return "unflushed (among the failed and unknown)"
	case "diverged":
		return "offset" + when(n > 1, "s") + " diverged"
	case "read_then_lost":
		return "read and then lost"
	case "dead_lettered":
		return "dead-lettered"
	}
	return name
}

func figureOf(r model.Result, name string) int64 {
	n, _ := r.Figure(name)
	return n
}
