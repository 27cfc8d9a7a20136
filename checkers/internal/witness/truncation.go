package witness

import (
	"cmp"
	"slices"

	"github.com/kafkasim/kafkasim/checkers/internal/causes"
	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/checkers/internal/promise"
	"github.com/kafkasim/kafkasim/model"
)

// lostBefore is the witness that, by the time of a truncation, some leader lacked the write that the truncating replica held at an offset.
func (j *Judge) lostBefore(cut *model.ClusterEvent, offset model.Offset) excuse {
	writes := j.writesAt(cut.Partition, offset)
	held := slices.DeleteFunc(slices.Clone(writes), func(r causes.Placement) bool {
		return !slices.ContainsFunc(cut.Spans, func(s model.Span) bool { return s.First <= offset && offset < s.End && s.Epoch == r.Epoch })
	})
	if len(held) > 0 && !j.checkpointAhead(cut, offset) {
		writes = held
	}
	for _, r := range writes {
		if e, since := j.goneSince(r, committedRecord); e.found() && since <= cut.At {
			return e
		}
		for _, leader := range j.log(cut.Partition).events {
			if leader.Epoch != cut.Epoch {
				continue
			}
			if e := j.lostInGap(r, leader); e.found() {
				return e
			}
		}
	}
	return excuse{}
}

// checkpointAhead reports whether a replica's high watermark passed an offset only when it read its checkpoint at its last start.
// The checkpoint can date from an earlier write at that offset, which was committed and then lost.
func (j *Judge) checkpointAhead(cut *model.ClusterEvent, offset model.Offset) (ahead bool) {
	closedBelow := false
	for _, e := range j.log(cut.Partition).events {
		switch {
		case e.Broker != cut.Broker || e.At > cut.At:
		case e.Kind == model.EventClosed:
			closedBelow = closedBelow && ahead || e.HighWatermark <= offset
		case e.Kind == model.EventLoaded:
			ahead = closedBelow && e.HighWatermark > offset
		}
	}
	return ahead
}

// mayCutFurther reports whether a replica that had to cut lost records could rightly cut from below them: the cut began
// outside its log or between batches, its leader's log began later, or it is of a batch that was lost in part.
func (j *Judge) mayCutFurther(cut *model.ClusterEvent) bool {
	writes := j.log(cut.Partition).writes.at(cut.To)
	return cut.To < cut.LogStart || len(writes) != 1 || j.deleted(cut.Partition, cut.To, cut.At) || j.compactedBy(cut) ||
		j.lostBefore(cut, writes[0].End-1).found()
}

// compactedBy reports whether some replica had compacted the offset at which a cut began.
func (j *Judge) compactedBy(cut *model.ClusterEvent) bool {
	return slices.ContainsFunc(between(j.log(cut.Partition).compactions, -model.Never, cut.At), func(s *model.ClusterStep) bool { return s.End > cut.To })
}

// followsLeaderInGap is the witness that a follower cut its log to match a leader whose own had ended in a gap.
func (j *Judge) followsLeaderInGap(cut *model.ClusterEvent) excuse {
	for _, e := range j.log(cut.Partition).events {
		switch {
		case e.Kind != model.EventBecameLeader || e.Epoch != cut.Epoch:
		case e.LogEnd == cut.To:
			return j.endedInGap(e)
		case len(e.Spans) > 0 && e.Spans[len(e.Spans)-1].End == cut.To:
			return j.holeAt(cut.Partition, func(hole model.Span) bool { return hole.First == cut.To && hole.End == e.LogEnd })
		}
	}
	return excuse{}
}

// epochsOutOfOrder is the witness that a replica wrote in an old epoch on top of later ones, so that it cannot tell where
// to truncate. Or it heard of an old epoch only after it had copied a later one, and cut its log to match that deposed leader.
func (j *Judge) epochsOutOfOrder(cut *model.ClusterEvent) excuse {
	sorted := slices.IsSortedFunc(cut.Spans, func(a, b model.Span) int { return cmp.Compare(a.Epoch, b.Epoch) })
	deposed := slices.ContainsFunc(cut.Spans, func(s model.Span) bool { return s.Epoch > cut.Epoch && s.First <= cut.To && cut.To < s.End })
	return j.truncationFlaw().when(!sorted || deposed)
}

// truncationFlaw names the release's oldest flaw in how a follower finds where to truncate.
func (j *Judge) truncationFlaw() excuse {
	switch {
	case !j.switches.LeaderEpochs:
		return excuse{Rule: promise.KIP101}
	case !j.switches.EpochStepBack:
		return excuse{Rule: promise.Rule{Name: promise.KIP279.Name, Reason: promise.KIP279.Reason + "; " + promise.KIP320.Reason}}
	case !j.switches.FencedFetches:
		return excuse{Rule: promise.KIP320}
	}
	return excuse{}
}

// cutTailReturned is the witness that a power loss undid a replica's earlier truncation, below the offsets that it now cuts.
func (j *Judge) cutTailReturned(cut *model.ClusterEvent) excuse {
	for _, e := range j.log(cut.Partition).events {
		if e.Kind == model.EventTruncated && e.Broker == cut.Broker && e.At < cut.At && e.To < cut.HighWatermark && e.LogEnd > cut.To {
			if fault := j.run.LastFault(index.BrokerTarget(e.Broker), e.At, cut.At, model.PowerLoss); fault != nil {
				return excuse{promise.StaleCheckpoint, fault}
			}
		}
	}
	return excuse{}
}
