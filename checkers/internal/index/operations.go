package index

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/kafkasim/kafkasim/model"
)

// asRun returns a setup with what operators made of it during a run. Each topic has all the partitions that it ever had, those of a
// deleted topic of its name too. Nodes also has, under ids that no broker has, each state that a change left some broker in.
func asRun(given *model.Setup, h *model.History) *model.Setup {
	if !slices.ContainsFunc(h.Faults, func(f model.AppliedFault) bool { return f.Verb.Operation() }) {
		return given
	}
	setup, next := *given, 0
	setup.Topics = slices.Clone(given.Topics)
	for t := range setup.Topics {
		topic := &setup.Topics[t]
		topic.First, topic.Assignment = model.PartitionID(next), slices.Clip(topic.Assignment)
		for next += len(topic.Assignment); next < len(h.Partitions) && h.Partitions[next].Topic == topic.Name; next++ {
			topic.Assignment = append(topic.Assignment, h.Partitions[next].Replicas)
		}
	}
	setup.Nodes = map[model.BrokerID]*model.NodeSetup{}
	maps.Copy(setup.Nodes, given.Nodes)
	var soFar model.Changes
	for i := range h.Faults {
		f := &h.Faults[i]
		if f.Verb != model.Reconfigure && f.Verb != model.Upgrade || len(f.Struck) == 0 || f.Verb == model.Reconfigure && !MayHaveChanged(f) {
			continue
		}
		// A change also counts alone, since a deleted topic takes with it the settings that hid the brokers'.
		soFar = soFar.With(f.Fault)
		for _, id := range append(slices.Collect(maps.Keys(given.Nodes)), 0) {
			for _, changes := range []model.Changes{soFar, model.Changes{}.With(f.Fault)} {
				setup.Nodes[model.BrokerID(-1-len(setup.Nodes))] = given.Changed(id, changes)
			}
		}
	}
	return &setup
}

// Operations yields the operators' actions with a verb that were sent for a partition: those that name it, or its topic.
// One that was refused counts too, since an earlier try of it may have taken effect.
func (r *Run) Operations(verb model.Verb, p model.PartitionID) iter.Seq[*model.AppliedFault] {
	return func(yield func(*model.AppliedFault) bool) {
		for i := range r.History.Faults {
			if f := &r.History.Faults[i]; f.Verb == verb && Names(f, &r.History.Partitions[p]) && !yield(f) {
				return
			}
		}
	}
}

// Names reports whether an operator's action was sent for a partition, for its topic, or for the settings of brokers.
func Names(f *model.AppliedFault, p *model.Partition) bool {
	switch t := f.Target; {
	case len(f.Struck) == 0:
		return false
	case t.Kind == model.TargetPartition:
		return t.Name == p.Topic && t.Index == int(p.Partition)
	case t.Kind == model.TargetTopic:
		return t.Name == p.Topic
	default:
		return f.Verb == model.Reconfigure
	}
}

// LastOperation returns the last of [Run.Operations] that had begun by an instant, or nil. One that took effect beats one that was refused.
func (r *Run) LastOperation(verb model.Verb, p model.PartitionID, by time.Duration) (last *model.AppliedFault) {
	for f := range r.Operations(verb, p) {
		if f.At <= by && (last == nil || last.Refused() || !f.Refused()) {
			last = f
		}
	}
	return last
}

// MayHaveChanged reports whether a change of settings can have taken effect. One that was refused because
// its topic had gone can have done so in an earlier try, whose answer was lost.
func MayHaveChanged(f *model.AppliedFault) bool {
	return !f.Refused() || f.Answer.Error == "UNKNOWN_TOPIC_OR_PARTITION"
}

// SetsMinISR reports whether a fault is a change of min.insync.replicas.
func SetsMinISR(f *model.AppliedFault) bool {
	_, sets := f.Config["min.insync.replicas"]
	return sets && MayHaveChanged(f)
}

// ForbidsUnclean reports whether a change can have turned unclean elections off.
func ForbidsUnclean(f *model.AppliedFault) bool {
	value, sets := f.Config["unclean.leader.election.enable"]
	return sets && !strings.EqualFold(value, "true") && MayHaveChanged(f)
}

// Deleted reports whether an operator deleted a partition's topic.
func (r *Run) Deleted(p model.PartitionID) bool { return r.History.Partitions[p].Deleted != nil }

// Unread reports whether a partition's topic was deleted with nobody having looked at what it held.
func (r *Run) Unread(p model.PartitionID) bool { return r.Deleted(p) && r.Final(p) == nil }

// DeletedBy reports whether an operator had deleted a partition's topic by an instant.
func (r *Run) DeletedBy(p model.PartitionID, at time.Duration) bool {
	return r.Deleted(p) && *r.History.Partitions[p].Deleted <= at
}

// CreatedBy returns the action that made a partition during the run, or nil.
func (r *Run) CreatedBy(p model.PartitionID) *model.AppliedFault {
	partition := &r.History.Partitions[p]
	if partition.Created == nil {
		return nil
	}
	if first := r.History.Partitions[p-model.PartitionID(partition.Partition)].Created; first != nil && *first == *partition.Created {
		return r.LastOperation(model.CreateTopic, p, *partition.Created)
	}
	addedWith := func(number int) bool {
		q := p + model.PartitionID(number-int(partition.Partition))
		if q < p || !r.Own(q) {
			return false
		}
		other := &r.History.Partitions[q]
		return int(other.Partition) == number && other.Created != nil && *other.Created == *partition.Created
	}
	// Two requests can be under way at once, and one can be refused after an earlier try of it has taken effect.
	// So the request is known by the number of partitions that the topic had afterwards.
	var made *model.AppliedFault
	for f := range r.Operations(model.AddPartitions, p) {
		if f.At <= *partition.Created && addedWith(f.Partitions-1) && !addedWith(f.Partitions) && (made == nil || made.Refused() || !f.Refused()) {
			made = f
		}
	}
	return cmp.Or(made, r.LastOperation(model.AddPartitions, p, *partition.Created))
}

// Recreated reports whether a partition belongs to a topic that was created in the place of a deleted one.
func (r *Run) Recreated(p model.PartitionID) bool {
	first := p - model.PartitionID(r.History.Partitions[p].Partition)
	return r.Own(p) && first > r.Setup.Topics[r.TopicOf[p]].First
}

// KeptPosition reports whether a step is a member going on, in a topic that was created again, from its position in the deleted one.
// Just before the step, the member gave up a deleted partition of the same name and took this one. Or the step fetched one of [Run.CarriedCommits].
func (r *Run) KeptPosition(op *model.ConsumerOp) bool {
	if op.Kind == model.OpFetchCommitted {
		return slices.ContainsFunc(r.CarriedCommits(op.Partition, op.Group), func(c *model.ConsumerOp) bool { return c.Offset == op.Offset && c.Invoked <= op.Returned })
	}
	if op.Kind != model.OpSeek || !r.Recreated(op.Partition) {
		return false
	}
	ops, partitions := r.History.ConsumerOps, r.History.Partitions
	for old := r.Setup.Topics[r.TopicOf[op.Partition]].First; old < op.Partition; old++ {
		if partitions[old].TopicPartition == partitions[op.Partition].TopicPartition && slices.ContainsFunc(r.ConsumerOps.Of(int(old)), func(i int32) bool {
			return ops[i].Kind == model.OpRevoke && ops[i].Group == op.Group && ops[i].Member == op.Member && ops[i].Returned == op.Returned
		}) {
			return true
		}
	}
	return false
}

// CarriedCommits returns a group's commits, and an operator's for it, for deleted partitions that can have been stored for a later one of the same name.
// Their outcome for this partition is unknown.
func (r *Run) CarriedCommits(p model.PartitionID, group int32) (commits []*model.ConsumerOp) {
	if !r.Recreated(p) {
		return nil
	}
	partitions := r.History.Partitions
	for old := r.Setup.Topics[r.TopicOf[p]].First; old < p; old++ {
		if partitions[old].TopicPartition != partitions[p].TopicPartition {
			continue
		}
		carry := func(op model.ConsumerOp) {
			if op.Kind == model.OpCommit && op.Partition == old && op.Group == group &&
				(op.Outcome == model.Unknown || op.Outcome == model.Acked && op.Returned >= *partitions[p].Created) {
				op.Outcome = model.Unknown
				commits = append(commits, &op)
			}
		}
		for _, i := range r.ConsumerOps.Of(int(old)) {
			carry(r.History.ConsumerOps[i])
		}
		for _, op := range r.History.OffsetResets {
			carry(op)
		}
	}
	return commits
}

// ResetBehind returns the operator's commit whose offset a member fetched, or nil.
func (r *Run) ResetBehind(fetch *model.ConsumerOp) *model.ConsumerOp {
	for i := range slices.Backward(r.History.OffsetResets) {
		if c := &r.History.OffsetResets[i]; fetch.Kind == model.OpFetchCommitted && c.Group == fetch.Group && c.Partition == fetch.Partition &&
			c.Offset == fetch.Offset && c.Outcome != model.Failed && c.Invoked <= fetch.Returned {
			return c
		}
	}
	return nil
}

// ResetFault returns the action that made an operator's commit.
func (r *Run) ResetFault(commit *model.ConsumerOp) *model.AppliedFault {
	return r.LastFault(model.Target{Kind: model.TargetGroup, Name: r.Setup.Groups[commit.Group].Name}, 0, commit.Invoked, model.ResetOffsets)
}

// ConfigOn returns the settings of a partition's topic on a node, which may be nil for any as the run began.
func (r *Run) ConfigOn(node *model.NodeSetup, p model.PartitionID) *model.TopicConfig {
	if node != nil && node.Topics[r.History.Partitions[p].Topic] != nil {
		return node.Topics[r.History.Partitions[p].Topic]
	}
	if !r.Own(p) {
		return InternalConfig(r.AtStart, &r.History.Partitions[p])
	}
	return &r.AtStart.Topics[r.TopicOf[p]].Config
}
