package producer

import (
	"cmp"
	"slices"

	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/record"
	"github.com/kafkasim/kafkasim/broker/internal/wire/rpc"
	"github.com/kafkasim/kafkasim/model"
)

// idempotence is the producer's identity, as Java's TransactionManager keeps it.
type idempotence struct {
	identity record.Producer
	asking   bool
	// toRenumber is the queues whose sequences broke. They get the next epoch.
	toRenumber []*queue
}

// sequences is one partition's numbering.
type sequences struct {
	producer record.Producer // the identity that it numbers under
	next     record.Sequence
	acked    record.Sequence // follows the last acknowledged batch
	// unresolved says that a batch timed out which may have used its numbers.
	unresolved     bool
	unresolvedNext record.Sequence
}

func (p *Producer) identified() bool {
	return !p.settings.Idempotence || p.identity != record.NoProducer
}

// prepareSequences reports whether batches can be numbered, and mends broken sequences.
func (p *Producer) prepareSequences() bool {
	if !p.settings.Idempotence || p.Transactional() {
		return p.identified()
	}
	if !p.identified() {
		p.askForID()
		return false
	}
	for _, q := range p.active {
		if q.unresolved && len(q.numbered()) == 0 {
			if q.unresolved = false; q.next != q.acked {
				p.toRenumber = append(p.toRenumber, q)
			}
		}
	}
	if len(p.toRenumber) > 0 {
		p.bumpEpoch()
	}
	return true
}

func (p *Producer) askForID() {
	if p.asking || !p.client.Bootstrapped() {
		return
	}
	channel := p.client.LeastLoaded()
	if channel == nil {
		p.wake.Reset(p.client.RetryBackoff(0))
		return
	}
	p.asking = true
	rpc.Call(channel, &wire.InitProducerIDRequest{}, p.settings.RequestTimeout, func(r *wire.TxnResponse, err error) {
		if err == nil && r.Error != wire.None { // the broker has no block of ids yet
			p.process.After(p.client.RetryBackoff(0), func() {
				p.asking = false
				p.send()
			})
			return
		}
		if p.asking = false; err == nil {
			p.identity = r.Producer
			// About half the time Java asks on its connection to the bootstrap address, and then has none to this broker yet.
			if onBootstrap := p.process.Now()%2 == 0; onBootstrap && p.Empty() {
				channel.Hangup()
			}
		}
		p.wake.Reset(0)
	})
}

// bumpEpoch starts the broken sequences again from 0, and tells the application
// nothing. Brokers do not look for duplicates across epochs (KIP-360).
func (p *Producer) bumpEpoch() {
	if p.identity.Epoch++; p.identity.Exhausted() {
		p.identity = record.Producer{ID: p.identity.ID + 1<<40} // stands for asking for a new id
	}
	p.recorder.Probe(p.process, model.ProbeEpochBump, model.NoPartition)
	p.process.Tracef("bumps its producer epoch to %d", p.identity.Epoch)
	for _, q := range p.toRenumber {
		if q.producer == p.identity {
			continue
		}
		batches := q.numbered()
		if !p.config.Switches.BumpEpoch {
			// The client took a new producer id then, and could not send these under it.
			for _, b := range batches {
				p.giveUp(b, model.Cause(wire.OutOfOrderSequenceNumber.String()), "its sequence is broken")
			}
			batches = nil
		}
		q.sequences = sequences{producer: p.identity}
		for _, b := range batches {
			b.bytes, b.renumbered = b.bytes.Renumbered(q.producer, q.next), true
			q.next += record.Sequence(len(b.records))
		}
	}
	p.toRenumber = p.toRenumber[:0]
}

// numbered returns the batches that have sequence numbers and no outcome, in order.
func (q *queue) numbered() []*batch {
	batches := slices.Clone(q.inFlight)
	for _, b := range q.waiting {
		if !b.sealed() {
			break
		}
		batches = append(batches, b)
	}
	slices.SortFunc(batches, func(a, b *batch) int { return cmp.Compare(a.bytes.BaseSequence(), b.bytes.BaseSequence()) })
	return batches
}

// sequenceAllows reports whether a queue's first waiting batch may be sent. Retries go
// one at a time, in order.
func (p *Producer) sequenceAllows(b *batch) bool {
	q := b.queue
	switch {
	case !p.settings.Idempotence:
		return true
	case b.sealed():
		return !slices.ContainsFunc(q.inFlight, func(other *batch) bool { return other.bytes.BaseSequence() < b.bytes.BaseSequence() })
	default:
		return !q.unresolved && (q.producer == p.identity && q.next > 0 || len(q.inFlight) == 0)
	}
}

func (p *Producer) number(b *batch) (record.Producer, record.Sequence) {
	q := b.queue
	if q.producer != p.identity {
		q.sequences = sequences{producer: p.identity}
	}
	first := q.next
	q.next += record.Sequence(len(b.records))
	return q.producer, first
}

func (p *Producer) sequenceAcked(b *batch) {
	if q := b.queue; p.settings.Idempotence && b.bytes.Producer() == q.producer {
		q.acked = max(q.acked, b.bytes.LastSequence()+1)
	}
}

// sequenceRetriable reports whether a batch that broke the sequence is sent again. If
// it is the oldest, the log has lost acknowledged records or a batch before it expired.
func (p *Producer) sequenceRetriable(b *batch, err wire.Error) bool {
	if err != wire.OutOfOrderSequenceNumber && err != wire.UnknownProducerID {
		return false
	}
	q, first := b.queue, b.bytes.BaseSequence()
	if p.config.Switches.NoGaps && p.config.Switches.BumpEpoch && !p.Transactional() && !b.renumbered && b == q.oldest() {
		p.toRenumber = append(p.toRenumber, q) // it may never time out, and no earlier batch is left to fill the gap
		return true
	}
	if !q.unresolved && (b.renumbered || first != q.acked) {
		return true
	}
	if !p.config.Switches.BumpEpoch || p.Transactional() {
		return false
	}
	if !q.unresolved || first == q.unresolvedNext {
		p.toRenumber = append(p.toRenumber, q)
	}
	return true
}

// sequenceFailed follows a batch that is refused for good. One that only ran out of retries
// may be in the log, so the sequence stands until a later batch is refused for it.
func (p *Producer) sequenceFailed(b *batch, err wire.Error) {
	if p.settings.Idempotence && (b.attempts <= p.settings.Retries || err == wire.OutOfOrderSequenceNumber) {
		p.toRenumber = append(p.toRenumber, b.queue)
	}
}

func (p *Producer) sequenceExpired(b *batch) {
	if q := b.queue; p.settings.Idempotence && b.sealed() {
		q.unresolved, q.unresolvedNext = true, max(q.unresolvedNext, b.bytes.LastSequence()+1)
	}
}
