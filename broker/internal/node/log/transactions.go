package log

import (
	"slices"
	"sort"

	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/record"
	"github.com/kafkasim/kafkasim/model"
)

// transaction is the offsets from a transaction's first record in this log to its marker.
type transaction struct {
	producer record.ProducerID
	first    model.Offset
	marker   model.Offset // model.NoOffset while it is open
}

// abortedTransaction is an entry of Kafka's transaction index.
type abortedTransaction struct {
	transaction
	// stable is the offset below which every transaction had ended with this one, so that no later entry begins there.
	stable model.Offset
}

// LastStable is the offset below which every transaction has a committed marker. One
// that is open holds back all later records, transactional or not.
func (l *Log) LastStable() model.Offset {
	ps := &l.producers
	for len(ps.unstable) > 0 {
		if t := ps.unstable[0]; t.marker == model.NoOffset || t.marker >= l.highWatermark {
			return max(l.start, min(t.first, l.highWatermark))
		}
		ps.unstable = ps.unstable[1:]
	}
	return l.highWatermark
}

// Aborted returns the aborted transactions that overlap the offsets from one up to another.
func (l *Log) Aborted(from, to model.Offset) []wire.AbortedTransaction {
	all := l.producers.aborted
	var found []wire.AbortedTransaction
	for _, t := range all[sort.Search(len(all), func(i int) bool { return all[i].marker >= from }):] {
		if t.first < to {
			found = append(found, wire.AbortedTransaction{Producer: t.producer, First: t.first})
		}
		if t.stable >= to {
			break
		}
	}
	return found
}

// TransactionOf reports whether a producer has a transaction open here, and where its
// last marker stands, so that a caller can tell whether one came in between.
func (l *Log) TransactionOf(p record.Producer) (open bool, lastMarker model.Offset) {
	state := l.producers.byID[p.ID]
	if state == nil {
		return false, model.NoOffset
	}
	return state.open != nil && state.epoch == p.Epoch, state.lastMarker
}

// BeginVerification notes a batch that waits for the coordinator, so that no later one overtakes it when it has to be sent again.
func (l *Log) BeginVerification(b record.Batch) {
	ps, producer := &l.producers, b.Producer()
	if ps.verifying == nil {
		ps.verifying = map[record.ProducerID]verification{}
	}
	if v, waits := ps.verifying[producer.ID]; !waits || producer.Epoch > v.epoch || producer.Epoch == v.epoch && b.BaseSequence() < v.lowest {
		ps.verifying[producer.ID] = verification{producer.Epoch, b.BaseSequence()}
	}
}

// VerificationExpired reports whether the log has forgotten a verification that began at some time. Kafka drops those with its
// idle producers. Otherwise a late answer would let a batch in after the log had forgotten the marker that fences it.
func (l *Log) VerificationExpired(began record.Timestamp) bool {
	limit := l.broker.ProducerIDExpiration
	return limit > 0 && l.expiredAt != 0 && int64(l.expiredAt-began) >= limit.Milliseconds()
}

// inAborted reports whether a batch belongs to an aborted transaction.
func (l *Log) inAborted(b record.Batch) bool {
	return b.Transactional() && !b.Control() && slices.ContainsFunc(l.Aborted(b.BaseOffset(), b.BaseOffset()+1),
		func(t wire.AbortedTransaction) bool { return t.Producer == b.Producer().ID })
}

func (state *producerState) checkMarker(m record.Marker, v2 bool) wire.Error {
	switch {
	case m.Coordinator < state.coordinator:
		return wire.TransactionCoordinatorFenced
	case v2 && m.Producer.Epoch == state.epoch && state.open != nil:
		// A marker carries the epoch of the next transaction, which a late copy must not end.
		return wire.InvalidProducerEpoch
	}
	return wire.None
}

func (ps *producerStates) begin(state *producerState, id record.ProducerID, first model.Offset) {
	if state.open == nil {
		state.open = &transaction{id, first, model.NoOffset}
		ps.unstable, ps.ongoing = append(ps.unstable, state.open), append(ps.ongoing, state.open)
	}
}

func (ps *producerStates) end(state *producerState, m record.Marker, at model.Offset) {
	state.coordinator, state.lastMarker = m.Coordinator, at
	t := state.open
	if t == nil {
		return
	}
	t.marker, state.open = at, nil
	for len(ps.ongoing) > 0 && ps.ongoing[0].marker != model.NoOffset {
		ps.ongoing = ps.ongoing[1:]
	}
	if !m.Commit {
		stable := at + 1
		if len(ps.ongoing) > 0 {
			stable = ps.ongoing[0].first
		}
		ps.aborted = append(ps.aborted, abortedTransaction{*t, stable})
	}
}
