package log

import (
	"maps"
	"slices"

	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/record"
	"github.com/kafkasim/kafkasim/model"
)

// rememberedBatches is why an idempotent producer may have only five requests in flight.
const rememberedBatches = 5

// producerStates is what a replica remembers of idempotent producers. All of it
// follows from the log.
type producerStates struct {
	byID map[record.ProducerID]*producerState
	// latest saves a look-up for a producer that writes twice in a row.
	latest   *producerState
	unstable []*transaction       // by first offset; see Log.LastStable
	ongoing  []*transaction       // likewise, from the oldest that has no marker
	aborted  []abortedTransaction // by marker
	// verifying is, by producer, the lowest sequence of the batches that wait to open a transaction under protocol version 1.
	verifying map[record.ProducerID]verification
}

type verification struct {
	epoch  int16
	lowest record.Sequence
}

type producerState struct {
	id        record.ProducerID
	epoch     int16
	batches   []producedBatch  // the last few of this epoch, oldest first
	lastWrite record.Timestamp // of its last batch, which the client sets

	open        *transaction
	lastMarker  model.Offset
	coordinator record.CoordinatorEpoch // of that marker, or -1
}

type producedBatch struct {
	firstSequence, lastSequence record.Sequence
	first, last                 model.Offset
	appendTime                  record.Timestamp
}

// clone returns states that can go on from here by themselves. Transactions that have ended never change, so both share those.
func (ps *producerStates) clone() producerStates {
	c := producerStates{
		byID: make(map[record.ProducerID]*producerState, len(ps.byID)), verifying: maps.Clone(ps.verifying),
		unstable: slices.Clone(ps.unstable), ongoing: slices.Clone(ps.ongoing), aborted: slices.Clip(ps.aborted),
	}
	for id, state := range ps.byID {
		c.byID[id] = new(*state)
		c.byID[id].batches = slices.Clone(state.batches)
	}
	for i, t := range c.ongoing {
		if t.marker == model.NoOffset {
			own := new(*t)
			c.byID[t.producer].open, c.ongoing[i], c.unstable[len(c.unstable)-len(c.ongoing)+i] = own, own, own
		}
	}
	return c
}

// of returns a producer's state, or nil.
func (ps *producerStates) of(id record.ProducerID) *producerState {
	if ps.latest == nil || ps.latest.id != id {
		ps.latest = ps.byID[id]
	}
	return ps.latest
}

// duplicateOf returns where b stands, if it is a retry of a remembered batch.
func (ps *producerStates) duplicateOf(b record.Batch) (Appended, bool) {
	producer := b.Producer()
	if state := ps.of(producer.ID); state != nil && state.epoch == producer.Epoch {
		first, last := b.BaseSequence(), b.LastSequence()
		for _, known := range state.batches {
			if known.firstSequence == first && known.lastSequence == last {
				return Appended{First: known.first, Last: known.last, Duplicate: true, Time: known.appendTime}, true
			}
		}
	}
	return Appended{}, false
}

// check tells whether b may follow what its producer has written.
func (ps *producerStates) check(b record.Batch, switches *model.Protocol, v2 bool) wire.Error {
	producer := b.Producer()
	if producer == record.NoProducer {
		return wire.None
	}
	if len(ps.verifying) > 0 {
		if v, waits := ps.verifying[producer.ID]; waits && b.BaseSequence() > v.lowest && producer.Epoch >= v.epoch {
			return wire.OutOfOrderSequenceNumber
		}
	}
	var expected record.Sequence
	switch state := ps.of(producer.ID); {
	case state != nil && producer.Epoch < state.epoch:
		return wire.InvalidProducerEpoch
	case state != nil && b.Control():
		return state.checkMarker(b.Marker(), v2)
	case state != nil && state.open != nil && !b.Transactional():
		return wire.InvalidTxnState
	case b.BaseSequence() == record.NoSequence: // a coordinator's own write
		return wire.None
	case state == nil && !switches.AcceptUnknownProducer && b.BaseSequence() > 0:
		return wire.UnknownProducerID
	case state == nil:
		if !b.Transactional() || !v2 {
			return wire.None // at any sequence, so a first batch can be overtaken
		}
	case producer.Epoch == state.epoch && len(state.batches) > 0:
		expected = state.batches[len(state.batches)-1].lastSequence.Plus(1)
	}
	if b.BaseSequence() != expected {
		return wire.OutOfOrderSequenceNumber
	}
	return wire.None
}

// apply remembers a batch that stands at an offset.
func (ps *producerStates) apply(b record.Batch, base model.Offset) {
	producer := b.Producer()
	if producer == record.NoProducer {
		return
	}
	state := ps.of(producer.ID)
	if state == nil {
		if ps.byID == nil {
			ps.byID = map[record.ProducerID]*producerState{}
		}
		state = &producerState{id: producer.ID, lastMarker: model.NoOffset, coordinator: -1}
		ps.byID[producer.ID] = state
	}
	if state.lastWrite = b.MaxTimestamp(); state.epoch != producer.Epoch {
		state.epoch, state.batches = producer.Epoch, state.batches[:0]
	}
	if b.Transactional() {
		delete(ps.verifying, producer.ID)
	}
	if b.Control() {
		ps.end(state, b.Marker(), base)
	} else if b.Transactional() {
		ps.begin(state, producer.ID, base)
	}
	if b.BaseSequence() == record.NoSequence {
		return
	}
	if len(state.batches) == rememberedBatches {
		state.batches = state.batches[:copy(state.batches, state.batches[1:])]
	}
	last := base + model.Offset(b.LastOffsetDelta())
	state.batches = append(state.batches, producedBatch{b.BaseSequence(), b.LastSequence(), base, last, appendTime(b)})
}

// Producers describes those that the log remembers, in order of id.
func (l *Log) Producers() (all []wire.ActiveProducer) {
	for _, id := range slices.Sorted(maps.Keys(l.producers.byID)) {
		state := l.producers.byID[id]
		p := wire.ActiveProducer{
			Producer: record.Producer{ID: id, Epoch: state.epoch}, LastSequence: record.NoSequence, LastWrite: state.lastWrite,
			Coordinator: state.coordinator, TransactionStart: model.NoOffset,
		}
		if n := len(state.batches); n > 0 {
			p.LastSequence = state.batches[n-1].lastSequence
		}
		if state.open != nil {
			p.TransactionStart = state.open.first
		}
		all = append(all, p)
	}
	return all
}

// expireProducers forgets the producers whose last batch is older than producer.id.expiration.ms, unless they have a
// transaction open. A retry that arrives afterwards is no longer known for one.
func (l *Log) expireProducers() {
	ps, now, limit := &l.producers, record.TimestampOf(l.process.WallClock()), l.broker.ProducerIDExpiration
	l.expiredAt = now
	var expired []record.ProducerID
	for id, state := range ps.byID {
		if limit > 0 && state.open == nil && int64(now-state.lastWrite) >= limit.Milliseconds() {
			expired = append(expired, id)
		}
	}
	slices.Sort(expired)
	for _, id := range expired {
		l.process.Tracef("%v forgets the idle producer %d", l.name, id)
		l.probe(model.ProbeProducerExpired)
		l.noteStep(model.StepProducerExpired, l.end).ProducerID = int64(id)
		delete(ps.byID, id)
		ps.latest = nil
	}
}
