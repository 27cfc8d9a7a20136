package replica

import (
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/node/log"
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/record"
	"github.com/kafkasim/kafkasim/broker/internal/wire/rpc"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// delayedProduce is a produce request in hand: first its local appends, and then,
// with acks=all, the wait for the high watermark. An error never undoes an append.
type delayedProduce struct {
	m        *Manager
	timer    *sim.Timer
	request  *wire.ProduceRequest
	response *wire.ProduceResponse
	caller   rpc.Caller
	done     func(wire.ProduceResult) // in place of caller, for the broker's own writes

	appending, waiting int
	v2                 bool // the request follows version 2 of the transaction protocol

	// blocked says that the request's thread waits for one partition's log. The batches of later are appended after that,
	// and the fetches of written are woken when the thread has done them all.
	blocked bool
	later   []guarded
	written []*leadership
}

// guarded is a batch of a request, with its verification guard.
type guarded struct {
	index int
	guard model.Offset
}

// commitWait is one batch of a delayedProduce, waiting for the high watermark.
type commitWait struct {
	produce *delayedProduce
	index   int
	last    model.Offset
}

// Produce handles a produce request.
func (m *Manager) Produce(request *wire.ProduceRequest, caller rpc.Caller) {
	m.noteReceipt(request)
	d := m.newProduce(request)
	d.caller = caller
	d.start()
}

// Append writes a coordinator's batch with acks=all. It calls done once, and not before it returns.
func (m *Manager) Append(id model.PartitionID, b record.Batch, timeout time.Duration, done func(model.Offset, wire.Error)) {
	m.AppendFor(wire.Transactor{}, id, b, timeout, done)
}

// AppendFor is Append for a batch of offsets or a marker. With a transactional id, it first asks that id's coordinator.
func (m *Manager) AppendFor(from wire.Transactor, id model.PartitionID, b record.Batch, timeout time.Duration, done func(model.Offset, wire.Error)) {
	d := m.newProduce(&wire.ProduceRequest{
		TransactionalID: from.TransactionalID, BeforeV2: from.BeforeV2, KnowsAbortable: from.KnowsAbortable,
		Acks: model.AcksAll, Timeout: timeout, Partitions: []wire.ProducePartition{{Partition: id, Batch: b}},
	})
	d.done = func(r wire.ProduceResult) { m.process.After(0, func() { done(r.BaseOffset, r.Error) }) }
	d.start()
}

func (m *Manager) newProduce(request *wire.ProduceRequest) *delayedProduce {
	var d *delayedProduce
	if n := len(m.spareProduces); n > 0 {
		d, m.spareProduces = m.spareProduces[n-1], m.spareProduces[:n-1]
	} else {
		d = &delayedProduce{m: m}
		d.timer = m.process.NewTimer(d.expire)
	}
	d.request, d.response, d.done = request, request.NewResponse(), nil
	d.v2 = m.image.Features().TransactionV2 && !request.BeforeV2
	return d
}

func (d *delayedProduce) start() {
	d.appending = len(d.request.Partitions) + 1
	for i := range d.request.Partitions {
		if d.request.TransactionalID != "" && d.m.config.Switches.VerifyTransactions {
			d.verify(i)
		} else {
			d.append(i, unguarded)
		}
	}
	d.appendEnded()
}

// unguarded stands for the guard of a batch that needs no check of its transaction at the append.
const unguarded model.Offset = -2

// verify asks the transaction coordinator before a batch opens a transaction in its partition (KIP-890). The
// offset of the producer's last marker serves as Kafka's verification guard: if a newer marker is written before
// the append, the coordinator's answer is out of date and the leader refuses the batch.
func (d *delayedProduce) verify(i int) {
	part := &d.request.Partitions[i]
	p := d.m.leading(part.Partition, model.NoEpoch)
	if p == nil {
		d.append(i, unguarded)
		return
	}
	from := d.request.Transactor(part.Batch.Producer())
	open, guard := p.log.TransactionOf(from.Producer)
	if open {
		d.append(i, guard)
		return
	}
	if !d.v2 {
		p.log.BeginVerification(part.Batch)
	}
	began := record.TimestampOf(d.m.process.WallClock())
	d.m.broker.Verify(from, part.Partition, func(err wire.Error) {
		if open, _ := p.log.TransactionOf(from.Producer); err == wire.None && !open && p.log.VerificationExpired(began) {
			err = wire.InvalidTxnState
		}
		switch {
		case err != wire.None:
			p.probe(model.ProbeUnverifiedWrite)
			d.refuse(i, err)
		case d.v2: // a marker raises the epoch, which is guard enough
			d.append(i, unguarded)
		default:
			d.append(i, guard)
		}
	})
}

// block makes the request's thread wait, and returns the function that ends the wait with some work.
func (d *delayedProduce) block(then func()) func() {
	if !d.m.config.Threaded || d.done != nil {
		return then
	}
	d.blocked, d.appending = true, d.appending+1
	d.m.threads.held++
	return func() {
		d.blocked = false
		for then(); !d.blocked && len(d.later) > 0; {
			next := d.later[0]
			d.later = slices.Delete(d.later, 0, 1)
			d.append(next.index, next.guard)
		}
		d.m.releaseThread()
		if !d.blocked {
			for _, l := range d.written {
				wakeFetches(&l.followerFetches)
			}
			d.written = d.written[:0]
		}
		d.appendEnded()
	}
}

func (d *delayedProduce) append(i int, guard model.Offset) {
	if d.blocked {
		d.later = append(d.later, guarded{i, guard})
		return
	}
	part := &d.request.Partitions[i]
	p := d.m.leading(part.Partition, model.NoEpoch)
	if p == nil {
		d.refuse(i, d.m.refusal(part.Partition, model.NoEpoch))
		return
	}
	if p.log.Locked() {
		p.log.WhenUnlocked(d.block(func() { d.append(i, guard) }))
		return
	}
	at, err := p.appendAsLeader(part.Batch, d.request.Acks, guard, d.v2)
	if err != wire.None {
		d.refuse(i, err)
		return
	}
	p.noteAppend(part, d.request.Acks, at)
	d.response.Partitions[i] = wire.ProduceResult{Partition: p.id, BaseOffset: at.First, LogStart: p.log.Start(), LogAppendTime: at.Time}
	if l := p.leadership; p.log.Locked() {
		p.log.ResumeWith(d.block(func() { d.appended(i, p, l, at.Last) }))
	} else {
		d.appended(i, p, l, at.Last)
	}
}

func (d *delayedProduce) refuse(i int, err wire.Error) {
	d.m.noteRefusal(&d.request.Partitions[i], d.request.Acks)
	d.response.Partitions[i] = wire.ProduceResult{Partition: d.request.Partitions[i].Partition, BaseOffset: model.NoOffset}
	d.fail(i, err)
	d.appendEnded()
}

func (p *partition) appendAsLeader(b record.Batch, acks model.Acks, guard model.Offset, v2 bool) (log.Appended, wire.Error) {
	if guard != unguarded {
		if open, lastMarker := p.log.TransactionOf(b.Producer()); lastMarker != guard && !open {
			return log.Appended{}, wire.InvalidTxnState
		}
	}
	if acks == model.AcksAll && len(p.state.ISR) < p.minISR() {
		p.probe(model.ProbeTooFewReplicas)
		return log.Appended{}, wire.NotEnoughReplicas
	}
	p.markActive()
	at, err := p.log.AppendAsLeader(b, p.state.LeaderEpoch, v2)
	if err == wire.None && !at.Duplicate {
		p.probe(model.ProbeUnsyncedAppend)
	}
	if err == wire.None && p.m.process.Tracing() {
		what := "appends"
		if at.Duplicate {
			what = "already has the batch at"
		}
		p.m.process.Tracef("%v %s offsets %d-%d", p, what, at.First, at.Last)
	}
	return at, err
}

// appended follows a local append, and its flush if it had one. By then l may have ended.
func (d *delayedProduce) appended(i int, p *partition, l *leadership, last model.Offset) {
	switch {
	case p.log.Offline():
		d.fail(i, wire.KafkaStorageError)
	case d.request.Acks != model.AcksAll || d.m.config.Bugs.AckBeforeReplication:
	case p.leadership != l:
		d.fail(i, wire.NotLeaderOrFollower)
	case last >= p.log.HighWatermark():
		d.waiting++
		l.awaitingCommit = append(l.awaitingCommit, commitWait{d, i, last})
	}
	if len(d.later) > 0 {
		d.written = append(d.written, l)
	} else {
		wakeFetches(&l.followerFetches)
	}
	p.advanceHighWatermark()
	d.appendEnded()
}

func (d *delayedProduce) appendEnded() {
	if d.appending--; d.appending > 0 {
		return
	}
	if d.waiting > 0 {
		d.timer.Reset(d.request.Timeout)
	} else {
		d.answer()
	}
}

func (w commitWait) finish(err wire.Error) {
	d := w.produce
	if err != wire.None {
		d.fail(w.index, err)
	}
	if d.waiting--; d.waiting == 0 && d.appending == 0 {
		d.answer()
	}
}

func (d *delayedProduce) fail(i int, err wire.Error) {
	result := &d.response.Partitions[i]
	result.Error, result.CurrentLeader = err, d.m.hint(result.Partition, err)
}

func (d *delayedProduce) expire() {
	for _, part := range d.request.Partitions {
		if p := d.m.leading(part.Partition, model.NoEpoch); p != nil {
			p.leadership.awaitingCommit = slices.DeleteFunc(p.leadership.awaitingCommit, func(w commitWait) bool {
				if w.produce == d {
					p.probe(model.ProbeProduceTimeout)
					d.fail(w.index, wire.RequestTimedOut)
				}
				return w.produce == d
			})
		}
	}
	d.waiting = 0
	d.answer()
}

func (d *delayedProduce) answer() {
	d.timer.Stop()
	switch failed := func(r wire.ProduceResult) bool { return r.Error != wire.None }; {
	case d.done != nil:
		d.done(d.response.Partitions[0])
	case d.request.Acks != model.AcksNone:
		d.caller.Reply(d.response)
	case slices.ContainsFunc(d.response.Partitions, failed):
		d.caller.Disconnect() // the only way to tell a producer that expects no answer
	default:
		d.caller.Skip()
	}
	d.request, d.response = nil, nil
	d.m.spareProduces = append(d.m.spareProduces, d)
}
