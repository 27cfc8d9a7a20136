package witness

import (
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/checkers/internal/promise"
	"github.com/kafkasim/kafkasim/model"
)

// ofLog is for the anomalies of a partition that name an offset and no client.
func (j *Judge) ofLog(key finding.Key, b finding.Breach) excuse {
	p := key.Partition
	var e excuse
	switch key.Kind {
	case model.AnomalyDiverged:
		if len(j.writesAt(p, b.Offset)) > 1 {
			e = j.lostAt(p, b.Offset, needing(b.Severe))
		} else {
			e = j.takenForRetry(p, b.Offset)
		}
	case model.AnomalyNotLinearizable:
		e = first(func() excuse { return j.lostAt(p, b.Offset, anyRecord) }, func() excuse { return j.writtenTwice(p, b.Offset) })
		if !e.found() && len(j.writesAt(p, b.Offset)) == 1 {
			e = first(func() excuse { return j.writtenAgainAfterDeletion(p, b.Offset) }, func() excuse { return j.takenForRetry(p, b.Offset) })
		}
		if !e.found() {
			e = j.unreadable(p, b.Offset)
		}
		if !e.found() && slices.ContainsFunc(j.log(p).writes.at(b.Offset), isMarker) {
			e = j.markersRepeat(p) // the log has more markers than its transactions account for
		}
		if !e.found() && j.sentTwiceByRealClient(p, b.Offset) {
			e = j.byRealClient(key, b)
		}
	case model.AnomalyLeaderBehind:
		e = first(
			func() excuse { return j.lackedBy(b.Event, b.Offset) },
			func() excuse { return j.lackedBy(b.Event, b.Other.Offset) },
			func() excuse { return j.cutTailReturned(b.Event) },
			func() excuse { return j.endedInGap(b.Event) },
			func() excuse { return j.committedWhileDeposed(b.Event, b.Other.Offset) },
		)
	case model.AnomalyCommittedTruncated:
		e = first(
			func() excuse { return j.lostBefore(b.Event, b.Offset) },
			func() excuse { return j.lostBefore(b.Event, b.Other.Offset).when(j.mayCutFurther(b.Event)) },
			func() excuse { return j.epochsOutOfOrder(b.Event) },
			func() excuse { return j.followsLeaderInGap(b.Event) },
			func() excuse { return j.cutTailReturned(b.Event) },
		)
	case model.AnomalyReplicasDiverged, model.AnomalyISRBehind:
		switch {
		case key.Kind == model.AnomalyISRBehind:
			e = j.divergedAt(p, b.Offset-1, b.Offset)
		case b.Severe:
			e = j.divergedAt(p, b.Offset)
		default:
			e = j.divergedBy(p, b.Offset)
		}
		if !e.found() && !b.Severe {
			e = j.holeAt(p, func(hole model.Span) bool { return hole.First <= b.Offset && b.Offset < hole.End })
		}
		if !e.found() && key.Kind == model.AnomalyReplicasDiverged && j.leftByLastingFault(j.decisionAt(p, model.Never)).found() {
			e = j.lostAt(p, b.Offset, committedRecord).then("and a fault that never ends keeps a follower from truncating")
		}
		cutThere := func(e *model.ClusterEvent) bool {
			return e.Kind == model.EventTruncated && e.To == b.Offset && e.To == e.HighWatermark
		}
		if !e.found() && key.Kind == model.AnomalyISRBehind && !j.switches.LeaderEpochs && slices.ContainsFunc(j.log(p).events, cutThere) {
			e.Rule = promise.KIP101
		}
	default:
	}
	if e.found() {
		return e
	}
	return j.ofDamagedLog(key, b)
}

// ofDamagedLog is the witness that corruption accounts for such an anomaly.
func (j *Judge) ofDamagedLog(key finding.Key, b finding.Breach) excuse {
	p := key.Partition
	switch key.Kind {
	case model.AnomalyReplicasDiverged:
		// A damaged header can claim later offsets too, or hide the batches that follow it.
		return j.damagedWhere(p, func(d *damage) bool { return d.covers(b.Offset) || d.remains() && d.First <= b.Offset })
	case model.AnomalyISRBehind:
		return first(func() excuse { return j.damagedAt(p, b.Offset) }, func() excuse { return j.inventedOffset(p, b.Offset) })
	case model.AnomalyLeaderBehind, model.AnomalyCommittedTruncated:
		return j.inventedOffset(p, b.Other.Offset)
	case model.AnomalyNotLinearizable:
		return first(func() excuse { return j.inventedOffset(p, b.Offset) }, func() excuse { return j.writtenPastInvented(p, b.Offset) })
	default:
		return excuse{}
	}
}

// committedWhileDeposed is the witness that an earlier leader's high watermark passed an offset only after a later leader had
// begun. Where fetches carry no epoch, it takes those of a still later epoch for acknowledgements.
func (j *Judge) committedWhileDeposed(later *model.ClusterEvent, offset model.Offset) excuse {
	if j.switches.FencedFetches {
		return excuse{}
	}
	for i := range j.facts.Steps {
		if s := &j.facts.Steps[i]; s.Kind == model.StepHighWatermark && s.Partition == later.Partition && s.Epoch < later.Epoch && s.End > offset {
			return j.truncationFlaw().when(s.At > later.At)
		}
	}
	return excuse{}
}

// divergedBy is the witness that two leaders wrote at or below an offset, in a release whose followers can miss that.
func (j *Judge) divergedBy(p model.PartitionID, offset model.Offset) excuse {
	for _, run := range j.log(p).writes {
		if begin := run[0].First; begin <= offset && len(j.writesAt(p, begin)) > 1 {
			return j.truncationFlaw()
		}
	}
	return excuse{}
}

// divergedAt is divergedBy for what needs two leaders to have written at one of these very offsets.
func (j *Judge) divergedAt(p model.PartitionID, offsets ...model.Offset) excuse {
	if slices.ContainsFunc(offsets, func(offset model.Offset) bool {
		// A replica copies a whole batch, so it is enough that the batch began where another leader had written.
		writes := j.writesAt(p, offset)
		return len(writes) > 1 || len(writes) == 1 && len(j.writesAt(p, writes[0].First)) > 1
	}) {
		return j.truncationFlaw()
	}
	return excuse{}
}

// holeAt is the witness that a replica came back from a power loss with a hole in its log that matches.
func (j *Judge) holeAt(p model.PartitionID, matches func(model.Span) bool) excuse {
	closedAt := map[model.BrokerID]time.Duration{}
	for _, e := range j.log(p).events {
		if e.Kind == model.EventClosed {
			closedAt[e.Broker] = e.At
		}
		if e.Kind != model.EventLoaded || !slices.ContainsFunc(index.Holes(e), matches) {
			continue
		}
		if fault := j.run.LastFault(index.BrokerTarget(e.Broker), closedAt[e.Broker], e.At, model.PowerLoss); fault != nil {
			return excuse{promise.Hole, fault}
		}
	}
	return excuse{}
}
