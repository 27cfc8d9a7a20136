package reports

import (
	"fmt"
	"io"
	"strings"

	"github.com/kafkasim/kafkasim/model"
)

// WriteShrink writes how much smaller a scenario became, and the faults that are left.
func WriteShrink(w io.Writer, r *model.ShrinkReport) error {
	var p page
	p.shrink(r, len(r.Scenario.Faults))
	return p.writeTo(w)
}

// WriteShrinkBrief is like [WriteShrink], in at most 40 lines of 100 columns.
func WriteShrinkBrief(w io.Writer, r *model.ShrinkReport) error {
	faults := atMost(r.Scenario.Faults)
	return fit(w, func(p *page) {
		if p.shrink(r, faults); faults < len(r.Scenario.Faults) {
			p.leftOut("every fault")
		}
	}, cut{&faults, 1})
}

func (p *page) shrink(r *model.ShrinkReport, faults int) {
	conclusion := []string{fmt.Sprintf("The smallest scenario found has %s in %s.", plural(r.After.Faults, "fault"), r.After.Duration.Duration())}
	if r.Run != nil {
		conclusion = append(conclusion, runConclusion(r.Run)...)
	} else {
		conclusion = append(conclusion, "INCONCLUSIVE: its run still breaks off.")
	}
	p.sentences(conclusion...)
	p.line("")
	p.paragraph("Finding:  ", r.Finding.String())
	p.paragraph("Before:   ", extent(r.Before))
	p.paragraph("After:    ", extent(r.After))
	p.some("          ", mapped(r.Scenario.Faults, model.Fault.String), faults, "fault")
	search := plural(r.Runs, "run")
	switch {
	case !r.Minimal:
		search += ", which is the limit; a higher --max-runs may remove more faults"
	case r.After.Faults > 0:
		search += "; no single fault can be removed"
	}
	p.paragraph("Search:   ", search)
	if r.Run != nil {
		p.command("Reproduce: ", r.Run.Reproduce)
	}
}

func extent(e model.Extent) string {
	parts := []string{
		plural(e.Faults, "fault") + " in " + e.Duration.Duration().String(),
		plural(e.Brokers, "broker"), plural(e.Partitions, "partition"), plural(e.Clients, "client"),
	}
	if e.Events > 0 {
		parts = append(parts, fmt.Sprintf("%s, %s", plural(e.Records, "record"), plural(e.Events, "event")))
	}
	return strings.Join(parts, ", ")
}

// WriteShrinkJSON writes r as JSON.
func WriteShrinkJSON(w io.Writer, r *model.ShrinkReport) error {
	return writeJSON(w, struct {
		Version int `json:"version"`
		*model.ShrinkReport
	}{model.ResultVersion, r})
}
