package records

import (
	"slices"

	"github.com/kafkasim/kafkasim/checkers/internal/linear"
	"github.com/kafkasim/kafkasim/model"
)

// collectOperations turns a partition's attempts and polls into operations on a log.
func (a *Audit) collectOperations(p model.PartitionID) {
	h := a.run.History
	sends, steps := a.run.Sends.Of(int(p)), a.run.ConsumerOps.Of(int(p))
	a.history = linear.History{
		Appends:   slices.Grow(a.history.Appends[:0], len(sends)+len(sends)/16),
		Reads:     slices.Grow(a.history.Reads[:0], len(steps)),
		Final:     a.run.Final(p),
		Compacted: a.run.Config(p).Compact,
		Markers:   a.mostMarkers(p),
	}
	unanswered := map[model.RecordID]*model.Attempt{}
	for _, i := range a.run.Attempts.Of(int(p)) {
		attempt := a.datedFromFirst(&h.Attempts[i], unanswered)
		for nth, id := range attempt.Records {
			a.addAttempt(id, attempt, model.Offset(nth))
		}
	}
	for _, id := range sends {
		// A history may lack attempts. The send then stands for its only one.
		if send := &h.Sends[id]; !a.records[id].is(attempted) {
			a.addAttempt(model.RecordID(id), &model.Attempt{
				Partition: p, Outcome: send.Outcome, Offset: send.Offset, ProducerEpoch: -1,
				Invoked: send.Invoked, Returned: send.Returned,
			}, 0)
		}
	}
	for _, i := range steps {
		if op := &h.ConsumerOps[i]; op.Kind == model.OpPoll {
			a.history.Reads = append(a.history.Reads, linear.Read{
				Entries: op.Entries, Return: op.Returned, Fetched: op.Invoked, Committed: a.run.Setup.Groups[op.Group].Config.ReadCommitted,
			})
		}
	}
}

// datedFromFirst is for a real client's idempotent batch that repeats records of other batches, and so has no epoch in the
// history. A broker can still answer its retry with the offset of an earlier attempt, so the append began with the first.
// unanswered has those first attempts, by their first record.
func (a *Audit) datedFromFirst(attempt *model.Attempt, unanswered map[model.RecordID]*model.Attempt) *model.Attempt {
	if attempt.ProducerEpoch >= 0 || len(attempt.Records) == 0 {
		return attempt
	}
	id := attempt.Records[0]
	if producer := &a.run.Setup.Producers[a.run.History.Sends[id].Producer]; !producer.Real || !producer.Config.Idempotence {
		return attempt
	}
	dated := *attempt
	if first := unanswered[id]; first != nil && slices.Equal(first.Records, attempt.Records) {
		dated.Invoked = first.Invoked
	}
	if unanswered[id] = &dated; attempt.Outcome == model.Acked {
		delete(unanswered, id)
	}
	return &dated
}

// addAttempt adds the nth record of an attempt. Without idempotence each attempt is an
// append of its own; with it, those of one producer epoch are one append.
func (a *Audit) addAttempt(id model.RecordID, attempt *model.Attempt, nth model.Offset) {
	r := &a.records[id]
	if r.is(attempted) && r.epoch != attempt.ProducerEpoch {
		r.marks, r.current = r.marks|bumped, 0
	}
	if r.sentTo != attempt.Partition || attempt.ProducerEpoch < 0 {
		r.current = 0
	}
	r.marks, r.epoch, r.sentTo = r.marks|attempted, attempt.ProducerEpoch, attempt.Partition
	if attempt.Outcome == model.Failed {
		return
	}
	if r.current == 0 {
		a.history.Appends = append(a.history.Appends, linear.Append{Record: id, Offset: model.NoOffset, Call: attempt.Invoked})
		r.current = int32(len(a.history.Appends))
		r.appends++
	}
	if attempt.Outcome != model.Acked || attempt.Offset < 0 {
		return
	}
	op, offset := &a.history.Appends[r.current-1], attempt.Offset+nth
	switch op.Offset {
	case model.NoOffset:
		op.Offset, op.Return = offset, attempt.Returned
	case offset:
		op.Return = min(op.Return, attempt.Returned)
	default: // a leader appended the record twice within one producer epoch
		a.history.Appends = append(a.history.Appends,
			linear.Append{Record: id, Offset: offset, Call: attempt.Invoked, Return: attempt.Returned})
	}
}
