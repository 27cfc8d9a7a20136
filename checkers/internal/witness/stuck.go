package witness

import (
	"cmp"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/checkers/internal/promise"
	"github.com/kafkasim/kafkasim/model"
)

// afterRecovery is how long after healing a failure counts as one that keeps coming back. A healed
// cluster gets at least three times as long to settle.
const afterRecovery = 5 * time.Minute

func (j *Judge) late(at time.Duration) bool { return at >= j.run.Setup.Duration+afterRecovery }

// Advancing reports whether a breach is only that the run was cut off before a slow part had finished.
func Advancing(history *model.History, key finding.Key, b finding.Breach) bool {
	group := key.Group
	switch {
	case key.Kind == model.AnomalyUnavailable:
		group = finding.NoClient
	case key.Kind != model.AnomalyDoesNotRecover && (key.Kind != model.AnomalySkipped || b.Severe):
		return false
	}
	return slices.ContainsFunc(history.Unsettled, func(s model.Straggler) bool {
		return s.Advancing && s.Group == group && (s.Partition == key.Partition || s.Partition == model.NoPartition)
	})
}

// stuck is the witness for a partition that did not recover, or never served the final read.
func (j *Judge) stuck(p model.PartitionID) excuse { return j.stuckFor(p, true) }

// stuckFor is stuck for a client that waits for the partition's transactions to end, or for one that does not.
func (j *Judge) stuckFor(p model.PartitionID, stable bool) excuse {
	if p == model.NoPartition || j.run.Deleted(p) {
		return excuse{}
	}
	if index.NeverCreated(j.run.Setup, &j.run.History.Partitions[p]) {
		return excuse{Rule: promise.NeverCreated}
	}
	l := j.log(p)
	e, known := l.stuck[stable]
	if !known {
		l.stuck[stable] = excuse{} // groups and their outputs can lead back here
		e = j.whyStuck(p, stable)
		l.stuck[stable] = e
	}
	return e
}

func (j *Judge) whyStuck(p model.PartitionID, stable bool) excuse {
	l, last := j.log(p), j.decisionAt(p, model.Never)
	leader := l.lastLeader()
	behind := func(r *model.ReplicaState) bool { return r.LogEnd != leader.LogEnd || r.HighWatermark != leader.LogEnd }
	unhealthy := leader == nil || len(last.ISR) < len(last.Replicas) || len(l.replicas) < len(last.Replicas) || slices.ContainsFunc(l.replicas, behind)
	if j.run.Own(p) && j.run.Final(p) == nil {
		if e := cmp.Or(j.blockingDamage(p), j.leftByLastingFault(last), j.awaitsZooKeeper(p)); e.found() {
			return e
		}
	}
	// The last stable offset is never below the log start, so retention can hide an open transaction.
	open := stable && leader != nil && (leader.LastStable < leader.HighWatermark || leader.LastStable == leader.LogStart && j.unended(p))
	if (open || !j.run.Own(p)) && j.lacksReplicas(p) {
		return excuse{Rule: promise.TooFewReplicas}
	}
	if open {
		if fault, _ := j.lastingOn(index.BrokerTarget(leader.Broker)); fault != nil && fault.Verb == model.Pause {
			return excuse{promise.LastingFault, fault} // the leader looks healthy, and takes no marker
		}
		if e := j.hanging(leader); e.found() {
			return e.then("and a hanging transaction pins the last stable offset")
		}
	}
	if e := j.stillWritten(p); e.found() {
		return e
	}
	if j.late(last.At) && j.promise.Unstable() || unhealthy && j.promise.ReplicaFetchesTimeOut() {
		return excuse{Rule: promise.TightTimeouts}
	}
	if !unhealthy && !j.late(last.At) {
		return excuse{}
	}
	return first(
		func() excuse { return j.leftByLastingFault(last) },
		j.noQuorum,
		func() excuse { return j.halts(p) },
		func() excuse { return j.awaitsElection(last) },
		func() excuse { return j.noCandidates(last) },
		func() excuse { return j.throttled(p) },
		func() excuse { return j.blockingDamage(p) },
		func() excuse { return j.cannotFetch(p, leader) },
		func() excuse { return j.gapAtEnd(p) },
		func() excuse { return j.outpaced(p, leader) },
	)
}

// lacksReplicas reports whether a partition ends with fewer replicas than acks=all needs.
func (j *Judge) lacksReplicas(p model.PartitionID) bool {
	return !j.switches.EffectiveMinISR && len(j.decisionAt(p, model.Never).Replicas) < j.highestMinISR(p)
}

// outpaced is the witness that a replica is outside the ISR, although every replica still appends and none cuts its log.
func (j *Judge) outpaced(p model.PartitionID, leader *model.ReplicaState) excuse {
	l := j.log(p)
	idle := func(r *model.ReplicaState) bool {
		runs := l.copies[r.Broker]
		return !slices.ContainsFunc(runs, func(run []*model.ClusterStep) bool { return j.late(run[len(run)-1].At) })
	}
	return excuse{Rule: promise.SlowFollower}.when(j.promise.Lagging() && leader != nil && len(l.replicas) == len(j.decisionAt(p, model.Never).Replicas) &&
		slices.ContainsFunc(l.replicas, func(r *model.ReplicaState) bool { return !r.InSync }) && !slices.ContainsFunc(l.replicas, idle) &&
		!slices.ContainsFunc(l.events, func(e *model.ClusterEvent) bool { return e.Kind == model.EventTruncated && j.late(e.At) }))
}

// cannotFetch is the witness that a replica's log ends where it has diverged from its leader's, or at a hole.
func (j *Judge) cannotFetch(p model.PartitionID, leader *model.ReplicaState) excuse {
	if leader == nil {
		return excuse{}
	}
	for _, r := range j.log(p).replicas {
		if e := j.inventedOffset(p, r.LogEnd-1); e.found() {
			return e
		}
		if e := j.divergedAt(p, r.LogEnd-1, r.LogEnd); e.found() && !continues(leader, r) {
			return e.then("and a follower that has diverged may never fetch again")
		}
		if e := j.holeAt(p, func(h model.Span) bool { return h.First <= r.LogEnd && r.LogEnd <= h.End }); e.found() {
			return e.then("so nobody may get past a gap at the log's end until the next write")
		}
	}
	return excuse{}
}

// continues reports whether a leader has a replica's last batch, and goes on from there without a gap, so that the replica's next fetch would succeed.
func continues(leader, r *model.ReplicaState) bool {
	if len(r.Batches) == 0 {
		return false
	}
	i := slices.Index(leader.Batches, r.Batches[len(r.Batches)-1])
	return i >= 0 && (i == len(leader.Batches)-1 || leader.Batches[i+1].First == r.LogEnd)
}

// gapAtEnd is the witness that the last leader's log ends in offsets that hold no batch, which no fetch gets past.
func (j *Judge) gapAtEnd(p model.PartitionID) excuse {
	leader := j.log(p).lastLeader()
	if leader == nil || len(leader.Batches) > 0 && leader.Batches[len(leader.Batches)-1].Last+1 >= leader.LogEnd {
		return excuse{}
	}
	return first(
		func() excuse { return j.holeAt(p, func(hole model.Span) bool { return hole.End >= leader.LogEnd }) },
		func() excuse { return j.compactedThenCut(p, leader.LogEnd-1) },
	).then("so nobody may get past a gap at the log's end until the next write")
}

// lastLeader returns the leader's state at the end of the run, or nil.
func (l *partitionLog) lastLeader() *model.ReplicaState {
	if i := slices.IndexFunc(l.replicas, func(r *model.ReplicaState) bool { return r.Leader }); i >= 0 {
		return l.replicas[i]
	}
	return nil
}

func (l *partitionLog) hasOpenTransaction() bool {
	leader := l.lastLeader()
	return leader != nil && leader.LastStable < leader.HighWatermark
}

// halts is the witness that a broker of a partition keeps halting, because one of its followers is ahead of its leader.
func (j *Judge) halts(p model.PartitionID) excuse {
	again := slices.ContainsFunc(j.log(p).events, func(e *model.ClusterEvent) bool { return e.Kind == model.EventClosed && j.late(e.At) })
	if again && j.switches.FollowerAheadExits && j.facts.Probes.Has(model.ProbeFollowerExit) {
		return excuse{Rule: promise.BrokerHalts}
	}
	return excuse{}
}

// awaitsElection is the witness that a partition has no leader, and that a replica which could lead is on a new disk.
func (j *Judge) awaitsElection(last *model.Decision) excuse {
	if last.Leader != model.NoBroker || !j.switches.DirectoryIDs {
		return excuse{}
	}
	wipe := func(id model.BrokerID) *model.AppliedFault {
		return j.run.LastFault(index.BrokerTarget(id), 0, model.Never, model.Wipe)
	}
	if slices.ContainsFunc(last.ISR, func(id model.BrokerID) bool { return wipe(id) == nil }) {
		return excuse{} // the controller could have elected that replica
	}
	for _, id := range last.Replicas {
		if fault := wipe(id); fault != nil {
			return excuse{promise.AwaitsElection, fault}
		}
	}
	return excuse{}
}

// stillWritten is the witness that a group which never catches up keeps writing its results, or their offsets, to a partition.
func (j *Judge) stillWritten(p model.PartitionID) excuse {
	if !j.writtenLate(p) {
		return excuse{}
	}
	if e := j.markersRepeat(p); e.found() {
		return e
	}
	for g := range j.run.Setup.Groups {
		group := &j.run.Setup.Groups[g]
		if group.Output == nil || j.run.OffsetsPartition(int32(g)) != p && (!j.run.Own(p) || j.run.Setup.Producers[*group.Output].Topic != j.run.TopicOf[p]) {
			continue
		}
		for _, s := range j.run.History.Unsettled {
			if s.Group != int32(g) {
				continue
			}
			e := excuse{Rule: promise.StillAdvancing}
			if !s.Advancing {
				e = j.groupStuck(finding.OfGroup(model.AnomalyDoesNotRecover, s.Partition, s.Group))
			}
			if e.found() {
				return e.then("so " + group.Name + " can go on writing results for ever")
			}
		}
	}
	return excuse{}
}

func (j *Judge) writtenLate(p model.PartitionID) bool {
	return slices.ContainsFunc(j.log(p).writes, func(run []*model.ClusterStep) bool { return j.late(run[len(run)-1].At) })
}

// markersRepeat is the witness that a partition still gets markers, for a transaction that cannot end because its coordinator's partition is stuck.
func (j *Judge) markersRepeat(p model.PartitionID) excuse {
	runs := j.log(p).writes
	if last := runs[len(runs)-1]; !j.run.Own(p) || !isMarker(last[len(last)-1]) {
		return excuse{}
	}
	for i := range j.run.Setup.Producers {
		for _, coordinator := range j.coordinatorsOf(int32(i)) {
			if e := j.stuck(coordinator); e.found() && j.run.Setup.Producers[i].Topic == j.run.TopicOf[p] {
				return e.then("so a transaction's markers are sent again and again")
			}
		}
	}
	return excuse{}
}

// groupStuck is the witness for a group that never caught up with a partition.
func (j *Judge) groupStuck(key finding.Key) excuse {
	key.Kind = model.AnomalyDoesNotRecover
	e, known := j.stuckGroups[key]
	if !known {
		j.stuckGroups[key] = excuse{} // its output's partitions can lead back here
		e = j.whyGroupStuck(key)
		j.stuckGroups[key] = e
	}
	return e
}

func (j *Judge) whyGroupStuck(key finding.Key) excuse {
	group := &j.run.Setup.Groups[key.Group]
	if group.Real {
		return j.byRealClient(key, finding.Breach{})
	}
	if e := cmp.Or(j.cutOffForGood(key.Group), j.memberKeepsFailing(key.Group)); e.found() {
		return e
	}
	if e := j.waitsForStuck(key); e.found() {
		return e
	}
	if e := cmp.Or(j.neverAssigned(key), j.assignedTwice(key)); e.found() {
		return e
	}
	if j.promise.FetchesTimeOut(key.Group) && j.stillHindered(key.Group) {
		return excuse{Rule: promise.TightTimeouts}
	}
	if key.Partition != model.NoPartition {
		if e := cmp.Or(j.gapAtEnd(key.Partition), j.damageInRack(key.Partition, group.Config.Rack), j.hangingInRack(key.Partition, &group.Config)); e.found() {
			return e
		}
	}
	return j.transactionStuck(group)
}

// stillHindered reports whether a group's requests were still failing or waiting, long after healing. A group that
// has simply stopped asking is not excused by what might have stood in its way.
func (j *Judge) stillHindered(g int32) bool {
	hindered, known := j.hindered[g]
	if !known {
		hindered = j.findHindrance(g)
		j.hindered[g] = hindered
	}
	return hindered
}

func (j *Judge) findHindrance(g int32) bool {
	group := &j.run.Setup.Groups[g]
	for member := range int32(group.Members) {
		if len(j.members.Since(g, member+1, j.run.Setup.Duration+afterRecovery)) > 0 {
			return true // it still restarts, rejoins or looks for its coordinator
		}
	}
	return slices.ContainsFunc(j.facts.Members, func(m model.MemberState) bool { return m.Group == g && j.late(m.HinderedAt) }) ||
		group.Output != nil && (j.outputWaits(int32(*group.Output)) || j.neverArrived(int32(*group.Output)))
}

// neverArrived reports whether a producer's last batch to some broker has acks=0 and was never handled, so that it may still be on its way.
func (j *Judge) neverArrived(producer int32) bool {
	h, seen := j.run.History, map[route]bool{}
	for i := range slices.Backward(h.Attempts) {
		a := &h.Attempts[i]
		if len(a.Records) == 0 || h.Sends[a.Records[0]].Producer != producer || seen[j.routeOf(a)] {
			continue
		}
		if seen[j.routeOf(a)] = true; j.attemptFacts().handled[i] == nil {
			return j.run.Setup.Producers[producer].Config.Acks == model.AcksNone
		}
	}
	return false
}

// hangingInRack is the witness that a transaction hangs on the follower that a group reads from. Its leader
// may know nothing of that, if the leader's log began afresh after the transaction's records.
func (j *Judge) hangingInRack(p model.PartitionID, config *model.ConsumerConfig) excuse {
	racks := j.run.Setup.Racks
	for _, r := range j.log(p).replicas {
		if config.ReadCommitted && len(racks) > 0 && racks[r.Broker-1] == config.Rack && r.LastStable < r.HighWatermark {
			return j.hanging(r).when(j.facts.Probes.Has(model.ProbeFollowerRead)).then("and a hanging transaction pins a follower's last stable offset")
		}
	}
	return excuse{}
}

// resultsWithoutPartition is the witness that a producer which never gives a record up still holds one for a partition that its recreated topic lacks.
func (j *Judge) resultsWithoutPartition(producer int) excuse {
	setup, h := &j.run.Setup.Producers[producer], j.run.History
	topic := &j.run.Setup.Topics[setup.Topic]
	highest := h.Partitions[topic.First+model.PartitionID(len(topic.Assignment)-1)].Partition
	for i := range h.Sends {
		if s := &h.Sends[i]; int(s.Producer) == producer && s.Returned == model.Never && setup.Config.DeliveryTimeout == model.Never &&
			s.Partition != model.NoPartition && h.Partitions[s.Partition].Partition > highest {
			return excuse{promise.TopicMissing, j.run.LastOperation(model.DeleteTopic, s.Partition, model.Never)}
		}
	}
	return excuse{}
}

// waitsForStuck is the witness that a partition which a group needs is stuck: its input, its coordinator's, or one for its results.
func (j *Judge) waitsForStuck(key finding.Key) excuse {
	setup, group := j.run.Setup, &j.run.Setup.Groups[key.Group]
	e := j.stuckFor(key.Partition, group.Config.ReadCommitted)
	if !e.found() || !group.Config.ReadCommitted || !j.log(key.Partition).hasOpenTransaction() { // that holds the group up however healthy the ISR is
		e = j.holdsUpClients(key.Partition, e)
	}
	if !e.found() && group.Style != model.Simple {
		p := j.run.OffsetsPartition(key.Group)
		e = cmp.Or(j.holdsUpClients(p, j.stuck(p)), j.awaitsZooKeeper(p)).when(j.stillHindered(key.Group))
	}
	if group.Output == nil {
		return e
	}
	if p := j.run.OffsetsPartition(key.Group); !e.found() && p != model.NoPartition && index.TransactionalOutput(setup, group) {
		e = j.replayedDamage(p).then("so the coordinator can miss a marker, and wait for it for ever")
	}
	topic := &setup.Topics[setup.Producers[*group.Output].Topic]
	if last := topic.First + model.PartitionID(len(topic.Assignment)-1); !e.found() && j.run.Deleted(last) {
		return excuse{promise.TopicMissing, j.run.LastOperation(model.DeleteTopic, last, model.Never)}
	}
	if !e.found() {
		e = j.resultsWithoutPartition(*group.Output)
	}
	needs := j.coordinatorsOf(int32(*group.Output))
	for i := range topic.Assignment {
		needs = append(needs, topic.First+model.PartitionID(i))
	}
	for _, p := range needs {
		if !e.found() && (!j.run.Own(p) || j.outputWaits(int32(*group.Output))) {
			e = j.holdsUpClients(p, j.stuck(p))
		}
		if !e.found() && j.lacksReplicas(p) && (index.TransactionalOutput(setup, group) || j.stillRefused(int32(*group.Output), p)) {
			e = excuse{Rule: promise.TooFewReplicas}
		}
	}
	return e
}

// outputWaits reports whether a group's producer ended the run with something undone: a record without an answer, a
// transaction that it had not seen committed, or a failure as the last thing that became of a record.
func (j *Judge) outputWaits(producer int32) bool {
	h, failedLast := j.run.History, true // a producer that never sent can be waiting for metadata
	for i := range h.Sends {
		if s := &h.Sends[i]; s.Producer == producer {
			outcome, _ := j.run.Outcome(model.RecordID(i))
			if failedLast = outcome != model.Acked; s.Returned == model.Never || failedLast && j.late(s.Returned) {
				return true
			}
		}
	}
	return failedLast
}

// stillRefused reports whether a producer that never gives a record up was still told, long after healing, that a partition has too few replicas.
func (j *Judge) stillRefused(producer int32, p model.PartitionID) bool {
	h := j.run.History
	return slices.ContainsFunc(h.Attempts, func(a model.Attempt) bool {
		if a.Partition != p || a.Error != "NOT_ENOUGH_REPLICAS" || !j.late(a.Invoked) || len(a.Records) == 0 {
			return false
		}
		send := &h.Sends[a.Records[0]]
		return send.Producer == producer && send.Returned == model.Never
	})
}

// transactionStuck is the witness that the coordinator of a group's output lost state. It may then go back to an older
// producer epoch, whose markers the partitions refuse.
func (j *Judge) transactionStuck(group *model.GroupSetup) excuse {
	if group.Output == nil || !j.markerRefused() {
		return excuse{}
	}
	return j.coordinatorLoss(int32(*group.Output), func(loss) bool { return true }).then("so a transaction can never end")
}

// memberKeepsFailing is the witness that a member was still dying, or losing its partitions, long after every fault had ended.
func (j *Judge) memberKeepsFailing(g int32) excuse {
	group := &j.run.Setup.Groups[g]
	for member := range int32(group.Members) {
		for _, e := range j.members.Since(g, member+1, j.run.Setup.Duration+afterRecovery) {
			switch {
			case e.Kind == model.MemberEnded && group.Config.AutoOffsetReset == model.ResetNone:
				return excuse{Rule: promise.NoResetPolicy}
			case e.Kind == model.MemberPolledLate:
				return excuse{Rule: promise.PollTooSlow}
			case e.Kind == model.MemberOutputFailed:
				return excuse{Rule: promise.OutputKeepsFailing}
			case e.Kind == model.MemberLostGeneration && j.promise.EvictsBySettings(g):
				return excuse{Rule: promise.TightTimeouts}
			}
		}
	}
	return excuse{}
}
