package witness

import (
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/causes"
	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/checkers/internal/promise"
	"github.com/kafkasim/kafkasim/model"
)

// electedUncleanly names the rule of an unclean election by an instant. That the controller was allowed to hold it is an invariant.
func (j *Judge) electedUncleanly(r causes.Placement, leader *model.ClusterEvent, at time.Duration) excuse {
	if f := j.run.LastOperation(model.ElectUnclean, leader.Partition, at); f != nil && (!f.Refused() || !j.run.Config(leader.Partition).UncleanLeaderElection) {
		return excuse{promise.ForcedElection, f}
	}
	return excuse{promise.UncleanElection, j.unseated(r.Request.Broker, leader)}
}

// clearedELR is the witness that a change of min ISR, between two instants, took replicas out of a partition's ELR or left it without a leader.
func (j *Judge) clearedELR(p model.PartitionID, from, to time.Duration) excuse {
	decisions := j.log(p).decisions
	for _, s := range between(j.changesOf(0), from, to) {
		for i, d := range decisions {
			if i == 0 || d.At != s.At || len(d.ELR) > 0 || len(decisions[i-1].ELR) == 0 && d.Leader != model.NoBroker {
				continue
			}
			for f := range j.run.Operations(model.Reconfigure, p) {
				if index.SetsMinISR(f) && f.At <= s.At {
					return excuse{promise.ELRCleared, f}
				}
			}
		}
	}
	return excuse{}
}

// noCandidates is the witness that a partition has no leader, and that a change of settings has left the controller nobody to elect.
func (j *Judge) noCandidates(last *model.Decision) excuse {
	if last.Leader != model.NoBroker || len(last.ISR)+len(last.ELR) > 0 {
		return excuse{}
	}
	since := last.At // a later decision, such as a reassignment, brings no candidate back
	for _, d := range slices.Backward(j.log(last.Partition).decisions) {
		if len(d.ISR)+len(d.ELR) > 0 {
			break
		}
		since = d.At
	}
	for f := range j.run.Operations(model.Reconfigure, last.Partition) {
		if !j.switches.KeepLastInISR && index.ForbidsUnclean(f) && len(between(j.changesOf(0), max(since, f.At), model.Never)) > 0 {
			return excuse{promise.ISREmptied, f}
		}
	}
	return j.clearedELR(last.Partition, since, last.At).then("and the last known leader, so nobody is elected")
}

// changesOf returns the steps at which a broker, or with 0 the controller, took in changes.
func (j *Judge) changesOf(id model.BrokerID) []*model.ClusterStep {
	j.log(0)
	return slices.DeleteFunc(slices.Clone(j.changes), func(s *model.ClusterStep) bool { return s.Broker != id })
}

// minISROn returns the min.insync.replicas that a broker, or with 0 the controller, had for a partition at an instant.
func (j *Judge) minISROn(id model.BrokerID, p model.PartitionID, at time.Duration) int {
	var node *model.NodeSetup
	if steps := between(j.changesOf(id), -model.Never, at); len(steps) > 0 {
		s := steps[len(steps)-1]
		if j.nodes[s] == nil {
			j.nodes[s] = j.run.Given.Changed(id, j.facts.Changes[s.Index])
		}
		node = j.nodes[s]
	}
	return j.run.ConfigOn(node, p).MinInsyncReplicas
}

// lowestMinISR is the least min.insync.replicas that any broker, or the controller, had for a partition between two instants.
func (j *Judge) lowestMinISR(p model.PartitionID, from, to time.Duration) int {
	lowest := j.minISROn(0, p, from)
	if len(j.facts.Changes) == 0 {
		return lowest
	}
	for id := range model.BrokerID(j.run.Setup.Brokers + 1) {
		lowest = min(lowest, j.minISROn(id, p, from))
		for _, s := range between(j.changesOf(id), from, to) {
			lowest = min(lowest, j.minISROn(id, p, s.At))
		}
	}
	return lowest
}

// committedUnderLowerMinISR is the witness that a leader was elected from the ELR, under a higher min ISR than a record's writer had.
func (j *Judge) committedUnderLowerMinISR(r causes.Placement, leader *model.ClusterEvent) excuse {
	p := leader.Partition
	for _, d := range j.log(p).decisions {
		if d.Leader == leader.Broker && d.Election == model.ElectedFromELR && r.Epoch < d.Epoch && d.Epoch <= leader.Epoch &&
			j.minISROn(r.Request.Broker, p, r.At) < j.minISROn(0, p, d.At) {
			return excuse{promise.MinISRRaised, j.run.LastOperation(model.Reconfigure, p, d.At)}
		}
	}
	return excuse{}
}

// throttled is the witness that a throttled reassignment never ended, and that its new replicas were held back while the partition was still written to.
func (j *Judge) throttled(p model.PartitionID) excuse {
	written := slices.ContainsFunc(j.log(p).writes, func(run []*model.ClusterStep) bool { return j.late(run[len(run)-1].At) })
	for f := range j.run.Operations(model.Reassign, p) {
		if f.Throttle > 0 && f.Answer != nil && f.Answer.At == model.Never && written && j.facts.Probes.Has(model.ProbeThrottled) {
			return excuse{promise.Throttled, f}
		}
	}
	return excuse{}
}

// overtook names who had deleted an offset by an instant: an operator, or retention.
func (j *Judge) overtook(p model.PartitionID, offset model.Offset, by time.Duration) excuse {
	for _, s := range between(j.log(p).deletions, -model.Never, by) {
		if s.End > offset && s.Kind == model.StepDeleteRecords {
			return excuse{promise.RecordsDeleted, j.run.LastOperation(model.DeleteRecords, p, s.At)}
		} else if s.End > offset {
			break
		}
	}
	return excuse{Rule: promise.RetentionOvertook}
}

// keptPosition reports whether, by an instant, some member had brought an offset along from the deleted topic.
func (j *Judge) keptPosition(key finding.Key, offset model.Offset, by time.Duration) bool {
	f := j.consumerFacts(key)
	return j.run.Recreated(key.Partition) && slices.ContainsFunc(slices.Concat(f.moves, f.fetches), func(move *model.ConsumerOp) bool {
		return move.Offset == offset && move.Returned <= by && j.run.KeptPosition(move)
	})
}

// furthestBefore is the highest offset that a member can have reached in the deleted partitions that had the name of a step's.
func (j *Judge) furthestBefore(seek *model.ConsumerOp) (furthest model.Offset) {
	partitions := j.run.History.Partitions
	for old := j.run.Setup.Topics[j.run.TopicOf[seek.Partition]].First; old < seek.Partition; old++ {
		for _, run := range j.log(old).writes {
			if partitions[old].TopicPartition == partitions[seek.Partition].TopicPartition {
				furthest = max(furthest, run[len(run)-1].End)
			}
		}
	}
	return furthest
}

// receivedBeforeRecreation reports whether a record was also written to a deleted partition, where the group received it.
func (j *Judge) receivedBeforeRecreation(key finding.Key, b finding.Breach) bool {
	return j.run.Recreated(key.Partition) && slices.ContainsFunc(j.placementsOf(b.Record), func(r causes.Placement) bool {
		old := key
		old.Partition = r.Request.Partition
		return old != key && len(j.consumerFacts(old).deliveries[b.Record]) > 0
	})
}

// resetPast is the witness that a record's offset had been written when an operator asked for the latest one.
func (j *Judge) resetPast(p model.PartitionID, offset model.Offset, why causes.Reason) excuse {
	commit := j.run.ResetBehind(why.Op)
	written := slices.ContainsFunc(j.writesAt(p, offset), func(r causes.Placement) bool { return r.At <= commit.Invoked })
	return excuse{promise.OffsetsReset, why.Fault}.when(written && offset < commit.Offset)
}

// sentBack is the witness that, between two polls of an offset, a member resumed at or below it because an operator had reset the group.
func (j *Judge) sentBack(key finding.Key, offset model.Offset, from, to time.Duration) excuse {
	if len(j.run.History.OffsetResets) == 0 {
		return excuse{}
	}
	for _, fetch := range j.consumerFacts(key).fetches {
		if commit := j.run.ResetBehind(fetch); commit != nil && fetch.Offset <= offset && from <= commit.Returned && fetch.Returned <= to {
			return excuse{promise.OffsetsReset, j.run.ResetFault(commit)}
		}
	}
	return excuse{}
}

// closedIdle reports whether a broker closed an idle connection between two instants.
func (j *Judge) closedIdle(broker model.BrokerID, from, to time.Duration) bool {
	j.log(0)
	return slices.ContainsFunc(between(j.idleCloses, from, to), func(s *model.ClusterStep) bool { return s.Broker == broker })
}
