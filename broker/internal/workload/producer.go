package workload

import (
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/clients/producer"
	"github.com/kafkasim/kafkasim/broker/internal/recorder"
	"github.com/kafkasim/kafkasim/broker/internal/wire/record"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// ProducerOptions describes one start of a producing application.
type ProducerOptions struct {
	producer.Options
	Incarnation  int32       // which start this is, for the history
	Size         model.Bytes // of each value
	Transactions model.Transactions
	Cost         time.Duration // of the processor, for each record that comes due. The time for its bytes comes on top
	// ExitWait is how long the library may go on sending once the application is to exit, which with ExitsAtEnd it also is after its last record.
	ExitWait   time.Duration
	ExitsAtEnd bool
}

// Producer is an application that hands each record to the library as it comes due, and never sends one again.
type Producer struct {
	process     *sim.Process
	recorder    *recorder.Recorder
	library     *producer.Producer
	incarnation int32
	size        model.Bytes
	arrivals    *Arrivals // the first may be blocked in send
	timer       *sim.Timer

	// compute does the work of sending a record, and returns when the one thread is free again. It is nil where other work hides that.
	compute func() time.Duration
	freeAt  time.Duration

	transactions   model.Transactions
	transactionEnd *sim.Timer // nil if each transaction ends with a poll

	afterLast func() // nil unless something follows the last record

	next producer.Record
	key  []byte // memory for next.Key
}

// StartProducer runs a producing application.
func StartProducer(p *sim.Process, rec *recorder.Recorder, opts ProducerOptions, arrivals *Arrivals) *Producer {
	arrivals.dropBefore(p.Now(), rec)
	a := newProducer(p, rec, opts, arrivals)
	a.compute = func() time.Duration { return p.Compute(opts.Cost, int(opts.Size)) }
	a.transactionEnd = p.NewTimer(func() { a.library.EndTransaction(nil) })
	exit := func() {
		a.arrivals, a.afterLast = &Arrivals{}, nil // it takes no more records
		a.library.Close(opts.ExitWait)
	}
	if opts.ExitsAtEnd && arrivals.Left() > 0 {
		a.afterLast = exit
	}
	a.SendNow()
	p.OnTerminate(exit)
	return a
}

func newProducer(p *sim.Process, rec *recorder.Recorder, opts ProducerOptions, arrivals *Arrivals) *Producer {
	a := &Producer{process: p, recorder: rec, incarnation: opts.Incarnation, size: opts.Size - model.Bytes(opts.Omitted), arrivals: arrivals, transactions: opts.Transactions, freeAt: p.Now()}
	a.timer = p.NewTimer(func() { a.send(true) })
	a.library = producer.New(p, rec, a, opts.Options)
	return a
}

// Ready is for the harness: the producer could send a record at once.
func (a *Producer) Ready() bool { return a.library.Ready() }

// Drained is for the harness: every record has come due, and has its outcome.
func (a *Producer) Drained() bool { return a.process.Alive() && !a.Blocked() && a.library.Empty() }

// SendNow hands the library the records that are due, until one blocks.
func (a *Producer) SendNow() { a.send(false) }

// send may take later records too if it has the event to itself, so that the records of a batch share one event.
func (a *Producer) send(ownEvent bool) {
	// A process that has exited earlier in this event must leave the records to the next.
	for arrivals := a.arrivals; len(arrivals.due) > 0 && a.process.Alive(); arrivals.drop() {
		first := arrivals.due[0]
		if at := max(first.at, a.freeAt); at > a.process.Now() && (!ownEvent || !a.process.SkipTo(at)) {
			a.timer.ResetAt(at)
			return
		}
		a.recorder.Offered(first.id, a.incarnation)
		if done, wait := a.library.Send(a.serialize(first)); !done {
			a.timer.Reset(wait)
			return
		}
		if a.compute != nil {
			a.freeAt = a.compute()
		}
	}
	if a.library.Unblocked(); a.afterLast != nil && a.process.Alive() {
		a.process.After(0, a.afterLast)
		a.afterLast = nil
	}
}

// serialize returns a record that is good until the next call.
func (a *Producer) serialize(due arrival) *producer.Record {
	r := &a.next
	r.ID, r.Since, r.Key, r.Value = due.id, due.at, nil, record.AppendValue(r.Value[:0], due.id, a.size)
	if due.key != model.NoKey {
		a.key = due.key.AppendBytes(a.key[:0])
		r.Key = a.key
	}
	return r
}

// SendSoon implements [producer.Application].
func (a *Producer) SendSoon() { a.timer.Reset(0) }

// Blocked implements [producer.Application].
func (a *Producer) Blocked() bool { return len(a.arrivals.due) > 0 }

// TransactionBegan implements [producer.Application].
func (a *Producer) TransactionBegan() {
	if a.transactionEnd != nil {
		a.transactionEnd.Reset(a.transactions.Length)
	}
}

// TransactionFailed implements [producer.Application].
func (a *Producer) TransactionFailed() {
	if a.transactionEnd != nil {
		a.transactionEnd.Stop()
	}
}

// Commits implements [producer.Application].
func (a *Producer) Commits() bool {
	return model.PPM(a.process.Rand().IntN(million)) >= a.transactions.Aborts
}
