package workload

import (
	"math"

	"github.com/kafkasim/kafkasim/broker/internal/clients/consumer"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// pollLoop processes what a poll returned, one record after another, before it polls again.
type pollLoop struct {
	member            *member
	results           results
	poll, unprocessed []consumer.Delivery // unprocessed is the records of the poll that are still to do
	work              *sim.Timer
	failed            map[model.PartitionID]failedRecord
}

// results is where the work of a poll loop goes.
type results interface {
	begin()
	add(*consumer.Delivery)
	// skip stands for add where a record has no result.
	skip(*consumer.Delivery)
	// end follows the last record of a poll. It must lead to another poll.
	end(poll []consumer.Delivery)
}

// inPlace is work that takes effect as it is done.
type inPlace struct{ *member }

func (inPlace) begin()                     {}
func (r inPlace) add(d *consumer.Delivery) { r.processed(d) }

func (inPlace) skip(d *consumer.Delivery) { d.Finish() }

func (r inPlace) end([]consumer.Delivery) {
	if r.opts.Commit == model.CommitAfter {
		r.CommitSync(func(bool) { r.Poll() }) // the next commit makes up for a failure
	} else {
		r.Poll()
	}
}

// finish tells the consumer that the application has processed or dropped some records.
func finish(deliveries []consumer.Delivery) {
	for _, d := range deliveries {
		d.Finish()
	}
}

func newPollLoop(m *member, r results) *pollLoop {
	l := &pollLoop{member: m, results: r, failed: map[model.PartitionID]failedRecord{}}
	l.work = m.process.NewTimer(l.finishSome)
	return l
}

// Room is 0 for an application that commits before it processes, for as long as its commits are bound to fail.
func (l *pollLoop) Room() int {
	if l.member.opts.Commit == model.CommitBefore && l.member.CommitWouldFail() {
		return 0
	}
	return math.MaxInt
}

func (l *pollLoop) Committable(_ model.PartitionID, at consumer.Position) consumer.Position {
	return at
}

func (l *pollLoop) Handle(deliveries []consumer.Delivery) {
	l.poll, l.unprocessed = deliveries, deliveries
	l.results.begin()
	if m := l.member; m.opts.Commit == model.CommitBefore {
		m.CommitSync(l.onCommittedFirst)
	} else {
		l.work.Reset(m.opts.Processing)
	}
}

// onCommittedFirst drops the records if the commit failed, since another member may be given them.
func (l *pollLoop) onCommittedFirst(ok bool) {
	m := l.member
	if ok {
		l.work.Reset(m.opts.Processing)
		return
	}
	m.process.Tracef("drops %d records, because it could not commit them first", len(l.unprocessed))
	finish(l.unprocessed)
	m.Poll()
}

// finishSome finishes a record, and those after it for as long as nothing else happens. So a poll takes few events.
func (l *pollLoop) finishSome() {
	for p := l.member.process; ; {
		if l.member.failing() {
			l.fail()
			return
		}
		if l.results.add(&l.unprocessed[0]); !l.next() {
			return
		}
		if !p.SkipTo(p.Now() + l.member.opts.Processing) {
			l.work.Reset(l.member.opts.Processing)
			return
		}
	}
}

// next moves on from a record, and reports whether the poll has another.
func (l *pollLoop) next() bool {
	m := l.member
	m.BetweenRecords()
	if l.unprocessed = l.unprocessed[1:]; len(l.unprocessed) > 0 {
		// An output has already taken the whole poll's offsets, and a history could not tell a rewind from this seek.
		if !m.BreaksOff() || m.opts.Output != nil || len(m.opts.Rewinds) > 0 {
			return true
		}
		m.GiveBack(l.unprocessed)
	}
	l.results.end(l.poll)
	return false
}
