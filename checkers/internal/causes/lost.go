package causes

import (
	"iter"
	"slices"
	"sort"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/model"
)

// identify returns why a record was lost. With acks=0 and retention or compaction, clients can tell how many
// records are lost, but not which. If the facts show that rec was only cleaned away, identify replaces rec with a
// record that was presumed cleaned and was in truth lost.
func (an *Analysis) identify(rec *finding.Breach, p model.PartitionID) Reason {
	why := an.WhyLost(rec.Record)
	for rec.Offset == model.NoOffset && why.survived() && len(an.presumed[p]) > 0 {
		other := an.presumed[p][0]
		an.presumed[p] = an.presumed[p][1:]
		if instead := an.WhyLost(other); !instead.survived() && (an.Run.History.Sends[other].Offset == model.NoOffset || an.everLacked(other)) {
			an.lostInstead[rec.Record] = other
			rec.Record, why = other, instead
		}
	}
	return why
}

// Identified returns the record that was in truth lost, where clients took id to be.
func (an *Analysis) Identified(id model.RecordID) model.RecordID {
	if other, replaced := an.lostInstead[id]; replaced {
		return other
	}
	return id
}

func (an *Analysis) everLacked(id model.RecordID) bool {
	r, written := an.Place(id)
	return written && an.EverLacked(r)
}

// EverLacked reports whether some leader began without a record that it had not merely cleaned away.
func (an *Analysis) EverLacked(r Placement) bool {
	for range an.Lacking(r) {
		return true
	}
	return false
}

// survived reports whether the record was written, and no change of leader took it.
func (r Reason) survived() bool {
	return r.LackingLeader == nil && r.Cause != model.CauseNeverWritten && r.Cause != model.CauseCommitUndone
}

// WhyLost follows a record through its partition's leaders. Followers cut their logs to
// match the leader's, so a record is lost when a leader begins without it, and no later one has it.
func (an *Analysis) WhyLost(id model.RecordID) Reason {
	r, written := an.Place(id)
	l := an.LeadersOf(an.Run.History.Sends[id].Partition)
	if _, aborted := l.aborted[id]; aborted {
		return Reason{Cause: model.CauseCommitUndone}
	}
	if len(l.terms) == 0 || !written && an.Run.History.Sends[id].Offset != model.NoOffset {
		return Reason{Cause: model.CauseOther}
	}
	if !written {
		return Reason{Cause: model.CauseNeverWritten}
	}
	l = an.LeadersOf(r.Request.Partition)
	writtenIn := l.writingTerm(r)
	if writtenIn < 0 {
		return Reason{Cause: model.CauseOther}
	}
	_, guessed := an.presumed[r.Request.Partition]
	lacking := l.lackingLeader(r, writtenIn, guessed && an.Run.History.Sends[id].Offset == model.NoOffset || an.Run.Config(r.Request.Partition).Compact)
	if lacking == nil {
		lacking = l.servedWithout(r, writtenIn, an.Run.Final(r.Request.Partition))
	}
	if lacking == nil {
		return an.whyUnread(id, r)
	}
	why := an.whyLacking(l, r, lacking)
	if why.Removal == nil && l.expired(r) || why.Removal != nil && l.cleaned(r, why.Removal) || !an.EverLacked(r) {
		why.Cause = model.CauseExpiredThenCut
	}
	why.writer, why.LackingLeader = r.Request.Broker, lacking
	if why.Cause == model.CauseNotReplicated && an.Run.Setup.Producers[an.Run.History.Sends[id].Producer].Config.Acks == model.AcksAll {
		why.Cause = model.CauseLeaderBehind
	}
	return why
}

// Lacking yields a reason for each leader that began without a written record, whether or not a later one had it again.
func (an *Analysis) Lacking(r Placement) iter.Seq[Reason] {
	return func(yield func(Reason) bool) {
		l := an.LeadersOf(r.Request.Partition)
		for term := range l.Without(r) {
			why := an.whyLacking(l, r, term)
			if why.LackingLeader = term; !yield(why) {
				return
			}
		}
	}
}

// Without yields the events at which later leaders took over without a record, and had not cleaned it away.
func (l *Leaders) Without(r Placement) iter.Seq[*model.ClusterEvent] {
	return func(yield func(*model.ClusterEvent) bool) {
		writtenIn := l.writingTerm(r)
		if writtenIn < 0 {
			return
		}
		for _, term := range l.terms[writtenIn+1:] {
			if !r.In(term) && !l.cleaned(r, term) && !yield(term) {
				return
			}
		}
	}
}

// whyUnread is for a record that the last leader held, and the final read did not return.
func (an *Analysis) whyUnread(id model.RecordID, r Placement) Reason {
	if an.Run.Config(r.Request.Partition).Compact {
		if an.NewestOfKey(id) != id {
			return Reason{Cause: model.CauseCompactedAway}
		}
		if an.Run.Transaction(id) != nil {
			return Reason{Cause: model.CauseCommitUndone} // the cleaner drops what is aborted
		}
	}
	// Earlier damage counts too: followers cannot fetch past it, so the high watermark stays below.
	if fault := an.firstFault(model.Corrupt, model.NoBroker, 0, model.Never); fault != nil {
		return Reason{Cause: model.CauseCorruption, Fault: fault}
	}
	if slices.ContainsFunc(an.Facts.Replicas, func(s model.ReplicaState) bool {
		return s.Partition == r.Request.Partition && s.Leader && s.HighWatermark <= r.Offset && r.Offset < s.LogEnd
	}) {
		return Reason{Cause: model.CauseNeverCommitted}
	}
	return Reason{Cause: model.CauseOther}
}

// NewestOfKey returns the last record that was written with a record's key, and did not certainly fail.
func (an *Analysis) NewestOfKey(id model.RecordID) model.RecordID {
	sends := an.Run.History.Sends
	if an.newest == nil {
		an.newest = map[keyed]model.RecordID{}
		for other := range model.RecordID(len(sends)) {
			of := keyed{sends[other].Partition, sends[other].Key}
			before, known := an.newest[of]
			if outcome, _ := an.Run.Outcome(other); outcome != model.Failed && an.appendOf[other] > 0 && (!known || an.appendOf[other] >= an.appendOf[before]) {
				an.newest[of] = other
			}
		}
	}
	if newest, known := an.newest[keyed{sends[id].Partition, sends[id].Key}]; known {
		return newest
	}
	return id
}

type keyed struct {
	partition model.PartitionID
	key       model.KeyID
}

// whyLacking says why a term's leader began without a record.
func (an *Analysis) whyLacking(l *Leaders, r Placement, lacking *model.ClusterEvent) Reason {
	unclean, replaced := l.electedUncleanly(r, lacking), l.nextElection(r.Epoch)
	held, next := l.LastHeld(r, lacking.Broker, lacking.At)
	if cleaned, after := l.lastCleaned(r, lacking.Broker, lacking.At); cleaned != nil && after != nil && after.At <= lacking.At {
		held, next = cleaned, after
	}
	switch {
	case held != nil && (!unclean || !an.survivesElsewhere(l, r, lacking)):
		return an.whyRemoved(l, r, held, next)
	case held == nil && replaced != nil && replaced.Broker != model.NoBroker && replaced.At <= r.At:
		return Reason{Cause: model.CauseDeposedLeader}
	case unclean:
		return Reason{Cause: model.CauseUncleanElection}
	case l.Committed(r, lacking):
		return Reason{Cause: model.CauseLeaderBehind}
	}
	return Reason{Cause: model.CauseNotReplicated}
}

// survivesElsewhere reports whether a broker other than the lacking leader kept a record until that broker
// truncated its log.
func (an *Analysis) survivesElsewhere(l *Leaders, r Placement, lacking *model.ClusterEvent) bool {
	for broker := range l.Replicas {
		if held, _ := l.LastHeld(r, broker, model.Never); broker != lacking.Broker && held != nil && held.At >= lacking.At {
			return true
		}
	}
	return false
}

// whyRemoved says what took a record from a replica that had it at one event, and not at its next.
func (an *Analysis) whyRemoved(l *Leaders, r Placement, held, next *model.ClusterEvent) Reason {
	why := Reason{Cause: model.CauseOther, Removal: held}
	switch {
	case r.CutBy(held):
		why.Cause = model.CauseLeaderBehind
		if held.To == held.HighWatermark {
			why.Cause = model.CauseWatermarkTruncation
		}
		// A later leader can have had the record again, after this one was cut to match one that lacked it.
		for _, term := range l.terms {
			if term.Epoch == held.Epoch && term.Epoch > r.Epoch && term.At < held.At && !r.In(term) && !l.cleaned(r, term) {
				return an.whyLacking(l, r, term)
			}
		}
	case held.Kind == model.EventDeleted:
		why.Cause = model.CauseLeaderBehind
	case next != nil:
		why.Cause, why.Fault = an.Damage(r, held, next.At)
	}
	return why
}

// Damage returns the fault that took a record from a replica between one of its events and its next start.
func (an *Analysis) Damage(r Placement, held *model.ClusterEvent, reloaded time.Duration) (model.Cause, *model.AppliedFault) {
	var opened time.Duration
	for _, e := range an.LeadersOf(held.Partition).Replicas[held.Broker] {
		if e.Kind == model.EventLoaded && e.At <= held.At {
			opened = e.At
		}
	}
	wipe := an.Run.Wipe(index.BrokerTarget(held.Broker), held.Disk, opened, held.At, reloaded)
	power := an.firstFault(model.PowerLoss, held.Broker, held.At, reloaded)
	corrupt := an.firstFault(model.Corrupt, held.Broker, 0, reloaded)
	switch {
	case wipe != nil:
		return model.CauseDiskLost, wipe
	case power != nil && (corrupt == nil || !r.In(held) || r.Offset >= an.flushedAfter(held, power.At)):
		return model.CauseNotFlushed, power
	case corrupt != nil:
		return model.CauseCorruption, corrupt
	}
	return model.CauseOther, nil
}

// flushedAfter is how far a log was durable by an instant after an event. A clean shutdown flushes a log after it has closed it.
func (an *Analysis) flushedAfter(held *model.ClusterEvent, by time.Duration) model.Offset {
	flushed, known := an.flushed[held]
	if known {
		return flushed
	}
	steps, flushed := an.Facts.Steps, held.Flushed
	for i := sort.Search(len(steps), func(i int) bool { return steps[i].At >= held.At }); i < len(steps) && steps[i].At <= by; i++ {
		if s := &steps[i]; s.Kind == model.StepFlushed && s.Partition == held.Partition && s.Broker == held.Broker {
			flushed = max(flushed, s.End)
		}
	}
	an.flushed[held] = flushed
	return flushed
}
