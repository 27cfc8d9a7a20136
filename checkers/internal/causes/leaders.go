package causes

import (
	"cmp"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/model"
)

// Leaders is the successive leaders of one partition, and what its replicas held along the way. A term is the time
// for which a broker leads without a break. One leader epoch has two terms if its leader restarts in it.
type Leaders struct {
	// terms is the event that began each term. Brokers learn of elections late, so terms are in order of epoch,
	// and in order of time only within an epoch.
	terms     []*model.ClusterEvent
	elections []*model.ClusterEvent
	// Replicas is each broker's own events. A replica gives up a record only right after one of these events.
	Replicas map[model.BrokerID][]*model.ClusterEvent
	aborted  map[model.RecordID]model.Offset // by the final read

	deletes, compacts bool // from the cleanup policy
}

// Placement is a record at the offset where a leader appended it.
type Placement struct {
	*model.LeaderAppend
	Request *model.Attempt // the attempt that carried the record
	Offset  model.Offset
	Content model.BatchContent // known only where the placement comes from a step
}

// LeadersOf returns the leaders of a partition.
func (an *Analysis) LeadersOf(p model.PartitionID) *Leaders {
	if an.leaders == nil {
		an.indexLeaders()
	}
	l := an.leaders[p]
	if l == nil {
		return &Leaders{}
	}
	if final := an.Run.Final(p); l.aborted == nil && final != nil {
		l.aborted = map[model.RecordID]model.Offset{}
		for _, e := range final.Aborted {
			l.aborted[e.Record] = e.Offset
		}
	}
	return l
}

func (an *Analysis) indexLeaders() {
	an.leaders = map[model.PartitionID]*Leaders{}
	var terms []*model.ClusterEvent
	for i := range an.Facts.Events {
		e := &an.Facts.Events[i]
		l := an.leaders[e.Partition]
		if l == nil {
			l = &Leaders{Replicas: map[model.BrokerID][]*model.ClusterEvent{}}
			if e.Partition >= 0 && int(e.Partition) < len(an.Run.History.Partitions) {
				config := an.Run.Config(e.Partition)
				l.deletes, l.compacts = config.Delete, config.Compact
			}
			an.leaders[e.Partition] = l
		}
		switch e.Kind {
		case model.EventElected:
			l.elections = append(l.elections, e)
		case model.EventISRShrank, model.EventISRGrew:
		case model.EventBecameLeader:
			terms = append(terms, e)
			fallthrough
		default:
			l.Replicas[e.Broker] = append(l.Replicas[e.Broker], e)
		}
	}
	slices.SortStableFunc(terms, func(a, b *model.ClusterEvent) int { return cmp.Compare(a.Epoch, b.Epoch) })
	for _, e := range terms {
		an.leaders[e.Partition].terms = append(an.leaders[e.Partition].terms, e)
	}
}

// Place returns where a record was written: at the offset that was acknowledged, or else last.
func (an *Analysis) Place(id model.RecordID) (Placement, bool) {
	if an.appendOf == nil {
		an.indexAppends()
	}
	if an.appendOf[id] == 0 {
		return Placement{}, false
	}
	write := &an.Facts.Appends[an.appendOf[id]-1]
	attempt := &an.Run.History.Attempts[write.Attempt]
	nth, found := slices.BinarySearch(attempt.Records, id)
	if !found {
		nth = slices.Index(attempt.Records, id)
	}
	return Placement{LeaderAppend: write, Request: attempt, Offset: write.First + model.Offset(nth)}, true
}

func (an *Analysis) indexAppends() {
	h := an.Run.History
	an.appendOf = make([]int32, len(h.Sends))
	acked := make([]bool, len(h.Sends))
	for i, write := range an.Facts.Appends {
		if write.Attempt < 0 || int(write.Attempt) >= len(h.Attempts) {
			continue
		}
		for nth, id := range h.Attempts[write.Attempt].Records {
			// A deposed leader may write a record at the very offset that its successor acknowledges.
			match := h.Sends[id].Offset == write.First+model.Offset(nth)
			if !acked[id] || match && an.outranks(&write, &an.Facts.Appends[an.appendOf[id]-1]) {
				an.appendOf[id], acked[id] = int32(i)+1, match
			}
		}
	}
}

// outranks reports whether a write, rather than an earlier one at the same offset, is the one that was acknowledged.
// Neither attempt has the answer if it went to a retry that the leader took for a duplicate.
func (an *Analysis) outranks(write, earlier *model.LeaderAppend) bool {
	attempts := an.Run.History.Attempts
	return attempts[write.Attempt].Outcome == model.Acked || attempts[earlier.Attempt].Outcome != model.Acked && write.Epoch > earlier.Epoch
}

// In reports whether a replica held the record at one of its events.
func (r Placement) In(e *model.ClusterEvent) bool {
	// A damaged header can stretch a span past the log end.
	return e.At >= r.At && r.Offset < e.LogEnd && slices.ContainsFunc(e.Spans, func(s model.Span) bool {
		return s.Epoch == r.Epoch && r.within(s)
	})
}

// cleaned reports whether retention or compaction had removed a record's offset from a replica by one of its events.
func (l *Leaders) cleaned(r Placement, e *model.ClusterEvent) bool {
	return e.At >= r.At && (l.deletes && r.Offset < e.LogStart || l.compacts && l.passedOver(r, e))
}

// passedOver reports whether a replica's log has a gap at a record's offset, which did not come about while its broker was down.
func (l *Leaders) passedOver(r Placement, e *model.ClusterEvent) bool {
	if r.Offset >= e.LogEnd || slices.ContainsFunc(e.Spans, r.within) {
		return false
	}
	if l.deletes && r.Offset < e.LogStart {
		return true
	}
	held, next := l.LastHeld(r, e.Broker, e.At)
	return held == nil || held.Kind != model.EventClosed || next == nil || r.Offset < held.Flushed || r.Offset >= next.LogEnd
}

func (r Placement) within(s model.Span) bool { return s.First <= r.Offset && r.Offset < s.End }

// CutBy reports whether a truncation removes the record. A truncation removes whole batches.
func (r Placement) CutBy(e *model.ClusterEvent) bool {
	return e.Kind == model.EventTruncated && e.To < r.First+model.Offset(len(r.Request.Records))
}

// writingTerm returns the index of the term in which a record was written, or -1.
func (l *Leaders) writingTerm(r Placement) int {
	for i, term := range slices.Backward(l.terms) {
		if term.Epoch == r.Epoch && term.At <= r.At {
			return i
		}
	}
	return -1
}

// lackingLeader returns the term from which on no leader had a record, or nil if the last leader had it. If
// retention or compaction may have removed the record, a leader with nothing at its offset does not count.
func (l *Leaders) lackingLeader(r Placement, writtenIn int, cleanable bool) *model.ClusterEvent {
	var lacking *model.ClusterEvent
	for _, term := range l.terms[writtenIn+1:] {
		switch {
		case r.In(term):
			lacking = nil
		case cleanable && l.passedOver(r, term):
		case term.Epoch == r.Epoch:
			return term // it writes these offsets anew in the same epoch, so spans say no more
		case lacking == nil:
			lacking = term
		}
	}
	return lacking
}

// servedWithout returns a term that lacked a record and went on during the final read, or nil. A later
// leader can have the record again, where replicas have diverged.
func (l *Leaders) servedWithout(r Placement, writtenIn int, final *model.FinalRead) *model.ClusterEvent {
	for _, term := range l.terms[writtenIn+1:] {
		if final == nil || term.At > final.Returned || r.In(term) || l.cleaned(r, term) {
			continue
		}
		if !slices.ContainsFunc(l.Replicas[term.Broker], func(e *model.ClusterEvent) bool {
			return e.Kind == model.EventStoppedLeading && term.At <= e.At && e.At < final.Invoked && e.Epoch == term.Epoch
		}) {
			return term
		}
	}
	return nil
}

// LastHeld returns the last event before an instant at which a broker had a record, and that broker's next event.
// A queued write can be appended in the same instant in which its broker becomes leader, so that event does not end the search.
func (l *Leaders) LastHeld(r Placement, broker model.BrokerID, before time.Duration) (held, next *model.ClusterEvent) {
	for _, e := range l.Replicas[broker] {
		if held != nil && next == nil {
			next = e
		}
		if e.At > before || e.At > r.At && e.Kind == model.EventBecameLeader && e.Epoch == r.Epoch && !r.In(e) {
			break
		}
		if r.In(e) {
			held, next = e, nil
		}
	}
	return held, next
}

// lastCleaned is LastHeld for a record that the broker had cleaned away. Such a log lacks
// nothing until a fault sets it back below the record's offset.
func (l *Leaders) lastCleaned(r Placement, broker model.BrokerID, before time.Duration) (cleaned, next *model.ClusterEvent) {
	for _, e := range l.Replicas[broker] {
		if cleaned != nil && next == nil {
			next = e
		}
		if e.At > before {
			break
		}
		if l.cleaned(r, e) {
			cleaned, next = e, nil
		} else if r.In(e) {
			cleaned = nil
		}
	}
	return cleaned, next
}

// Election returns the controller's latest choice up to an epoch, or nil.
func (l *Leaders) Election(epoch model.LeaderEpoch) *model.ClusterEvent {
	for _, e := range slices.Backward(l.elections) {
		if e.Epoch <= epoch {
			return e
		}
	}
	return nil
}

// electedUncleanly reports whether a leader's last election was unclean and after a record's epoch. To be
// elected again as the last known leader does not count as another election.
func (l *Leaders) electedUncleanly(r Placement, leader *model.ClusterEvent) bool {
	for _, e := range slices.Backward(l.elections) {
		if e.Epoch <= leader.Epoch && e.Broker != model.NoBroker && e.Election != model.ElectedLastKnown {
			return e.Epoch > r.Epoch && e.Broker == leader.Broker && e.Election == model.ElectedUnclean
		}
	}
	return false
}

// nextElection returns the first election after an epoch, or nil.
func (l *Leaders) nextElection(epoch model.LeaderEpoch) *model.ClusterEvent {
	for _, e := range l.elections {
		if e.Epoch > epoch {
			return e
		}
	}
	return nil
}

// Committed reports whether a leader's high watermark had passed a record, in an epoch up to that of the lacking
// leader.
func (l *Leaders) Committed(r Placement, lacking *model.ClusterEvent) bool {
	for _, events := range l.Replicas {
		for _, e := range events {
			if e.Kind == model.EventStoppedLeading && e.Epoch <= lacking.Epoch && e.HighWatermark > r.Offset && (r.In(e) || e.Epoch == r.Epoch && l.cleaned(r, e)) {
				return true
			}
		}
	}
	return false
}

// StruckBy returns the brokers that a fault struck, of those that ever had a replica.
func (l *Leaders) StruckBy(f *model.AppliedFault) (brokers []model.BrokerID) {
	for _, t := range f.Struck {
		if id := model.BrokerID(t.Index); index.MachineOf(t).Kind == model.TargetBroker && l.Replicas[id] != nil {
			brokers = append(brokers, id)
		}
	}
	return brokers
}

// expired reports whether retention had taken a record by its leader's next event, and no replica
// is known to have had it since. Between two events a leader gives up records in no other way.
func (l *Leaders) expired(r Placement) bool {
	for broker := range l.Replicas {
		if held, _ := l.LastHeld(r, broker, model.Never); held != nil {
			return false
		}
	}
	return slices.ContainsFunc(l.Replicas[r.Request.Broker], func(e *model.ClusterEvent) bool {
		return e.At >= r.At && e.Epoch == r.Epoch && e.LogEnd > r.Offset
	})
}

// Vanished reports whether a broker that wrote a record to its log at an instant lacked the record by the time that it
// began a term, although it had neither cut the record off, nor deleted its log, nor started without the record.
func (l *Leaders) Vanished(r Placement, writtenAt time.Duration, term *model.ClusterEvent) bool {
	for _, e := range l.Replicas[term.Broker] {
		switch held := r.In(e) || l.cleaned(r, e); {
		case e.At < writtenAt || e.At == writtenAt && !held:
		case !held:
			return e.Kind != model.EventLoaded
		case e == term || e.Kind == model.EventDeleted || r.CutBy(e):
			return false
		}
	}
	return false
}
