package witness

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/causes"
	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/checkers/internal/promise"
	"github.com/kafkasim/kafkasim/model"
)

// partitionLog is one partition's share of the facts.
type partitionLog struct {
	writes                            writes                         // the leaders'
	copies                            map[model.BrokerID]writes      // each replica's, as leader or follower
	markers                           map[int64][]*model.ClusterStep // by producer id
	deletions, logStarts, compactions []*model.ClusterStep
	duplicates, refusals, outOfRange  []*model.ClusterStep
	replays, expiries                 []*model.ClusterStep // by coordinators
	damages                           []damage
	decisions                         []*model.Decision
	events                            []*model.ClusterEvent
	replicas                          []*model.ReplicaState // at the end

	losses      []loss // of committed writes, once needed
	foundLosses bool
	broken      []brokenCompaction // once needed
	foundBroken bool
	stuck       map[bool]excuse // once needed, by whether open transactions count
}

func (j *Judge) log(p model.PartitionID) *partitionLog {
	if j.logs == nil {
		j.indexLogs()
	}
	return &j.logs[p]
}

func (j *Judge) indexLogs() {
	j.logs = make([]partitionLog, len(j.run.History.Partitions))
	for p := range j.logs {
		j.logs[p].copies, j.logs[p].markers = map[model.BrokerID]writes{}, map[int64][]*model.ClusterStep{}
		j.logs[p].stuck = map[bool]excuse{}
	}
	var corruptions []*model.ClusterStep
	for i := range j.facts.Steps {
		s := &j.facts.Steps[i]
		if s.Partition == model.NoPartition {
			continue
		}
		switch l := &j.logs[s.Partition]; s.Kind {
		case model.StepLeaderWrite:
			if l.writes, l.copies[s.Broker] = l.writes.with(s), l.copies[s.Broker].with(s); isMarker(s) {
				l.markers[s.ProducerID] = append(l.markers[s.ProducerID], s)
			}
		case model.StepFollowerWrite:
			l.copies[s.Broker] = l.copies[s.Broker].with(s)
		case model.StepCorrupted:
			corruptions = append(corruptions, s)
		case model.StepCompacted:
			l.compactions = append(l.compactions, s)
		case model.StepReplayed:
			l.replays = append(l.replays, s)
		case model.StepLogStart:
			l.logStarts = append(l.logStarts, s)
		case model.StepRetention:
			l.deletions = append(l.deletions, s)
		case model.StepDuplicate:
			if s.Index >= 0 {
				l.duplicates = append(l.duplicates, s)
			}
		case model.StepRefused:
			l.refusals = append(l.refusals, s)
		case model.StepOutOfRange, model.StepUnknownEpoch:
			l.outOfRange = append(l.outOfRange, s)
		case model.StepGroupEvent:
			if j.facts.GroupEvents[s.Index].Kind == model.GroupOffsetExpired {
				l.expiries = append(l.expiries, s)
			}
		case model.StepDecision:
			l.decisions = append(l.decisions, &j.facts.Decisions[s.Index])
		case model.StepEvent:
			l.events = append(l.events, &j.facts.Events[s.Index])
		default:
		}
	}
	for _, s := range corruptions {
		l := &j.logs[s.Partition]
		l.damages = append(l.damages, j.newDamage(s, l))
	}
	for i := range j.facts.Replicas {
		l := &j.logs[j.facts.Replicas[i].Partition]
		l.replicas = append(l.replicas, &j.facts.Replicas[i])
	}
}

// writes is a partition's writes, in runs that each have one epoch. Offsets rise within a run.
type writes [][]*model.ClusterStep

// with looks for a write's run from the end, since a deposed leader may go on beside its successor.
func (w writes) with(s *model.ClusterStep) writes {
	for i, run := range slices.Backward(w) {
		if last := run[len(run)-1]; last.Epoch == s.Epoch {
			if last.End <= s.First {
				w[i] = append(run, s)
				return w
			}
			break
		}
	}
	return append(w, []*model.ClusterStep{s})
}

func (w writes) all(yield func(*model.ClusterStep) bool) {
	for _, run := range w {
		for _, s := range run {
			if !yield(s) {
				return
			}
		}
	}
}

func (w writes) at(offset model.Offset) (found []*model.ClusterStep) {
	for _, run := range w {
		if i := sort.Search(len(run), func(i int) bool { return run[i].End > offset }); i < len(run) && run[i].First <= offset {
			found = append(found, run[i])
		}
	}
	return found
}

// writesAt returns every write that a leader ever made at an offset.
func (j *Judge) writesAt(p model.PartitionID, offset model.Offset) (found []causes.Placement) {
	for _, s := range j.log(p).writes.at(offset) {
		found = append(found, j.placement(s, offset))
	}
	return found
}

// placementsOf returns each place where a leader wrote a record, in order of time.
func (j *Judge) placementsOf(id model.RecordID) (found []causes.Placement) {
	if !j.run.Offered(id) {
		return nil
	}
	for _, i := range j.attemptsOf(id) {
		if s := j.attemptFacts().handled[i]; s != nil && s.Kind == model.StepLeaderWrite {
			found = append(found, j.placement(s, s.First+model.Offset(slices.Index(j.run.History.Attempts[i].Records, id))))
		}
	}
	slices.SortStableFunc(found, func(a, b causes.Placement) int { return cmp.Compare(a.At, b.At) })
	return found
}

// placement is one offset of a write. A coordinator's own batch gets a request that stands for it.
func (j *Judge) placement(s *model.ClusterStep, offset model.Offset) causes.Placement {
	r := causes.Placement{LeaderAppend: &model.LeaderAppend{At: s.At, Attempt: s.Index, Epoch: s.Epoch, First: s.First, ProducerID: s.ProducerID}, Offset: offset, Content: s.Content}
	if s.Index >= 0 {
		r.Request = &j.run.History.Attempts[s.Index]
	} else {
		r.Request = &model.Attempt{Partition: s.Partition, Broker: s.Broker, Records: slices.Repeat([]model.RecordID{finding.NoRecord}, int(s.End-s.First))}
	}
	return r
}

// written returns the write that put a record at an offset, if there was one.
func (j *Judge) written(p model.PartitionID, e model.Entry) (causes.Placement, bool) {
	for _, r := range slices.Backward(j.writesAt(p, e.Offset)) {
		if nth := int(e.Offset - r.First); nth < len(r.Request.Records) && r.Request.Records[nth] == e.Record {
			return r, true
		}
	}
	return causes.Placement{}, false
}

// deleted reports whether some replica's retention had deleted an offset by an instant.
func (j *Judge) deleted(p model.PartitionID, offset model.Offset, by time.Duration) bool {
	return slices.ContainsFunc(j.log(p).deletions, func(s *model.ClusterStep) bool { return s.At <= by && s.End > offset })
}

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
		if !e.found() && j.sentTwiceByRealClient(p, b.Offset) {
			e = j.byRealClient(key, b)
		}
	case model.AnomalyLeaderBehind:
		e = first(
			func() excuse { return j.lackedBy(b.Event, b.Offset) },
			func() excuse { return j.lackedBy(b.Event, b.Other.Offset) },
			func() excuse { return j.cutTailReturned(b.Event) },
		)
	case model.AnomalyCommittedTruncated:
		e = first(
			func() excuse { return j.lostAt(p, b.Offset, committedRecord) },
			func() excuse { return j.lostAt(p, b.Other.Offset, committedRecord) },
			func() excuse { return j.epochsOutOfOrder(b.Event) },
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
		return j.damagedWhere(p, func(d *damage) bool { return d.covers(b.Offset) || d.remains && d.First <= b.Offset })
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

// writtenTwice is the witness that a leader had lost a producer's sequence numbers, and so wrote a batch at an offset again.
func (j *Judge) writtenTwice(p model.PartitionID, offset model.Offset) excuse {
	for _, r := range j.writesAt(p, offset) {
		if r.Attempt < 0 {
			continue
		}
		copies := j.placementsOf(r.Request.Records[offset-r.First])
		for i := 1; i < len(copies); i++ {
			if e := j.sequenceLost(copies[i-1], copies[i]); e.found() {
				return e
			}
		}
	}
	return excuse{}
}

// epochsOutOfOrder is the witness that a replica wrote in an old epoch on top of later ones, so that it cannot tell where to truncate.
func (j *Judge) epochsOutOfOrder(cut *model.ClusterEvent) excuse {
	if slices.IsSortedFunc(cut.Spans, func(a, b model.Span) int { return cmp.Compare(a.Epoch, b.Epoch) }) {
		return excuse{}
	}
	return j.truncationFlaw()
}

// sentTwiceByRealClient reports whether a real producer sent the record at an offset in several batches. Such
// records are known only by their values, so the history cannot tell which send a copy belongs to.
func (j *Judge) sentTwiceByRealClient(p model.PartitionID, offset model.Offset) bool {
	return slices.ContainsFunc(j.writesAt(p, offset), func(r causes.Placement) bool {
		id := r.Request.Records[offset-r.First]
		return j.run.Offered(id) && j.run.Setup.Producers[j.run.History.Sends[id].Producer].Real && len(j.attemptsOf(id)) > 1
	})
}

// takenForRetry is the witness that a leader answered a new batch with the offset of an old one. That happens
// when a coordinator has lost a producer's later epochs, and hands out one that the leader has seen.
func (j *Judge) takenForRetry(p model.PartitionID, offset model.Offset) excuse {
	if p == model.NoPartition {
		return excuse{}
	}
	attempts := j.run.History.Attempts
	for _, r := range j.writesAt(p, offset) {
		for _, s := range j.log(p).duplicates {
			if a := &attempts[s.Index]; s.First == r.First && r.Attempt >= 0 && len(a.Records) > 0 && a.Records[0] != r.Request.Records[0] {
				if e := j.coordinatorLoss(j.run.History.Sends[a.Records[0]].Producer, func(l loss) bool { return l.since <= s.At }); e.found() {
					return e
				}
			}
		}
	}
	return excuse{}
}

// writtenAgainAfterDeletion is the witness for a log that is too long at an offset: a batch up to there was
// written again once retention had deleted its first copy.
func (j *Judge) writtenAgainAfterDeletion(p model.PartitionID, offset model.Offset) excuse {
	for s := range j.log(p).writes.all {
		if s.Index < 0 || s.First > offset {
			continue
		}
		copies := j.placementsOf(j.run.History.Attempts[s.Index].Records[0])
		for i := 1; i < len(copies); i++ {
			if j.deleted(p, copies[i-1].Offset, copies[i].At) {
				return excuse{Rule: promise.SequencesDeleted}
			}
		}
	}
	return excuse{}
}

// sequenceLost is the witness that a leader no longer had a batch when it wrote the batch again.
func (j *Judge) sequenceLost(earlier, later causes.Placement) excuse {
	if e := j.gone(earlier, anyRecord); e.found() {
		return e.then("and a producer's sequence numbers are lost with its records")
	}
	if j.deleted(earlier.Request.Partition, earlier.Offset, later.At) {
		return excuse{Rule: promise.SequencesDeleted}
	}
	// A leader replays its log to learn sequence numbers. That takes a damaged header at its word, or ends there.
	return j.damagedWhere(later.Request.Partition, func(d *damage) bool {
		return d.Broker == later.Request.Broker && d.parsedAt <= later.At && earlier.At <= d.parsedAt && d.First <= later.Offset && earlier.First < d.End
	})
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
