package witness

import (
	"slices"

	"github.com/kafkasim/kafkasim/checkers/internal/causes"
	"github.com/kafkasim/kafkasim/checkers/internal/promise"
	"github.com/kafkasim/kafkasim/model"
)

// brokenCompaction is a replica's compaction that kept only records which the replica then cut off or lost, or whose commit it did.
// The earlier records of their keys are gone from that replica, and no later record stands in for them.
type brokenCompaction struct {
	*model.ClusterStep
	cut *model.ClusterEvent
	excuse
}

func (j *Judge) brokenCompactions(p model.PartitionID) []brokenCompaction {
	l := j.log(p)
	if l.foundBroken {
		return l.broken
	}
	l.foundBroken = true
	for _, e := range l.events {
		end := e.LogEnd
		if e.Kind == model.EventTruncated {
			end = e.To
		} else if e.Kind != model.EventLoaded {
			continue
		}
		for _, s := range slices.Backward(l.compactions) {
			if s.Broker != e.Broker || s.At > e.At {
				continue
			}
			if needed := l.reliedOn(s); needed > end {
				l.broken = append(l.broken, brokenCompaction{s, e, j.whyCut(e, needed-1).then("after compaction had removed earlier records of the same keys")})
			}
			break
		}
	}
	return l.broken
}

// reliedOn returns the end of what a compaction took for final: its records, and the markers that committed them.
func (l *partitionLog) reliedOn(compaction *model.ClusterStep) model.Offset {
	end, open := compaction.End, map[int64]bool{}
	for s := range l.writes.all {
		switch {
		case s.At > compaction.At:
		case s.Content == model.TransactionalRecords && s.First < compaction.End:
			open[s.ProducerID] = true
		case isMarker(s):
			if open[s.ProducerID] && s.Content == model.CommitMarker {
				end = max(end, s.End)
			}
			delete(open, s.ProducerID)
		}
	}
	return end
}

// whyCut is the witness that a replica gave up a committed offset at one of its events.
func (j *Judge) whyCut(e *model.ClusterEvent, offset model.Offset) excuse {
	return first(
		func() excuse { return j.lostAt(e.Partition, offset, committedRecord) },
		func() excuse { return j.truncationFlaw().when(e.Kind == model.EventTruncated) },
		func() excuse { return j.parsedDamage(e.Partition, e.Broker, offset, e.At) },
	)
}

// compactedThenCut is the witness that a replica's compaction can have removed an offset, in favour of records that the replica then gave up.
func (j *Judge) compactedThenCut(p model.PartitionID, offset model.Offset) excuse {
	for _, c := range j.brokenCompactions(p) {
		if offset < c.End && c.found() {
			return c.excuse
		}
	}
	return excuse{}
}

// compactedLosses returns the writes that such a compaction can have removed.
func (j *Judge) compactedLosses(p model.PartitionID) (losses []loss) {
	for _, c := range j.brokenCompactions(p) {
		for s := range j.log(p).writes.all {
			if s.First < c.End && s.At <= c.cut.At && c.found() {
				losses = append(losses, loss{s.At, c.cut.At, c.excuse})
			}
		}
	}
	return losses
}

// lostInGaps returns the committed writes that an uncleanly elected leader never copied, at offsets that it had compacted away.
func (j *Judge) lostInGaps(p model.PartitionID) (losses []loss) {
	for _, leader := range j.log(p).events {
		if leader.Kind != model.EventBecameLeader || !j.run.Config(p).Compact {
			continue // which saves a pass over all writes
		}
		for s := range j.log(p).writes.all {
			r := j.placement(s, s.First)
			if e := j.lostInGap(r, leader); e.found() && j.causes.LeadersOf(p).Committed(r, leader) {
				losses = append(losses, loss{s.At, max(leader.At, s.At), e})
			}
		}
	}
	return losses
}

// lostInGap is the witness that a leader's gap, which would pass for a write's own compaction, never held that write.
// Either the leader's log ends in an earlier epoch than the write's, or that broker had itself written another batch there.
func (j *Judge) lostInGap(r causes.Placement, leader *model.ClusterEvent) excuse {
	p, end := leader.Partition, r.First+model.Offset(len(r.Request.Records))
	if leader.Kind != model.EventBecameLeader || len(leader.Spans) == 0 || !j.run.Config(p).Compact || r.Epoch >= leader.Epoch || end > leader.LogEnd {
		return excuse{}
	}
	last := leader.Spans[len(leader.Spans)-1]
	own := func(s *model.ClusterStep) bool {
		return s.Broker == leader.Broker && s.Epoch != r.Epoch && s.At <= leader.At
	}
	neverHeld := last.End >= leader.LogEnd && r.Epoch > last.Epoch || !r.In(leader) && slices.ContainsFunc(j.log(p).writes.at(r.Offset), own)
	if !neverHeld || j.uncleanElection(r, leader) == nil {
		return excuse{}
	}
	return excuse{promise.UncleanElection, j.unseated(r.Request.Broker, leader)}
}

// endedInGap is the witness that a leader's own truncation had left its log ending in offsets that compaction had emptied.
// Its next start finds the log's end at its last batch or segment.
func (j *Judge) endedInGap(leader *model.ClusterEvent) excuse {
	for _, e := range j.log(leader.Partition).events {
		if e.Kind == model.EventTruncated && e.Broker == leader.Broker && e.At < leader.At && leader.LogEnd < e.To && j.run.Config(e.Partition).Compact &&
			j.emptied(e, leader.LogEnd) {
			return j.whyCut(e, e.To)
		}
	}
	return excuse{}
}

// emptied reports whether a replica's next event after a truncation shows no record from an offset on.
func (j *Judge) emptied(cut *model.ClusterEvent, offset model.Offset) bool {
	for _, e := range j.log(cut.Partition).events {
		if e.Broker == cut.Broker && e.At > cut.At && e.Kind >= model.EventBecameLeader {
			return !slices.ContainsFunc(e.Spans, func(s model.Span) bool { return s.End > offset })
		}
	}
	return false
}
