package reports

import (
	"fmt"
	"io"
	"slices"

	"github.com/kafkasim/kafkasim/model"
)

// WriteServed writes what became of a cluster that served real clients: the conclusion, each lost record, and then the run.
func WriteServed(w io.Writer, run *model.RunReport) error {
	var p page
	p.line("")
	p.sentences(runConclusion(run)...)
	p.line("")
	for _, lost := range run.Lost {
		p.line("Lost:     " + lostRecord(lost))
	}
	if len(run.Lost) > 0 {
		p.line("")
	}
	p.paragraph("Counted:  ", countedOnTheWire)
	p.run(run)
	return p.writeTo(w)
}

// WriteServedBrief is like [WriteServed], in at most 40 lines of 100 columns.
func WriteServedBrief(w io.Writer, run *model.RunReport) error {
	b, lost := newBriefRun(run), newShortList(mapped(run.Lost, lostRecord))
	return fit(w, func(p *page) {
		p.line("")
		p.sentences(b.conclusion...)
		p.line("")
		p.some("Lost:     ", lost.items, lost.shown, "record")
		p.paragraph("Counted:  ", countedOnTheWire)
		b.write(p)
		p.leftOut("every lost record, hardware, I/O and elections")
	}, slices.Concat([]cut{{&lost.shown, 5}}, b.cuts(), []cut{{&lost.shown, 1}})...)
}

const countedOnTheWire = "on the wire. A record is acked once a broker's answer is sent, whether or not its client " +
	"takes it in; with acks=0, once it is sent. " +
	"Consumers' reads count as served while the partition has a leader that they can reach."

func lostRecord(lost model.LostRecord) string {
	where := lost.Partition + when(lost.Offset != model.NoOffset, fmt.Sprintf(" offset %d", lost.Offset))
	return fmt.Sprintf("%s, acked at %s: %s", where, duration(lost.Acked), lost.Content)
}
