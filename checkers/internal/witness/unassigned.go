package witness

import (
	"cmp"
	"slices"
	"sort"

	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/checkers/internal/promise"
	"github.com/kafkasim/kafkasim/model"
)

// neverAssigned is the witness that a classic group's last generation gave a partition to nobody, and that a static member's
// successor then took its place without the rebalance that was due. The partition was withheld from a cooperative member, or is new.
func (j *Judge) neverAssigned(key finding.Key) excuse {
	config := &j.run.Setup.Groups[key.Group].Config
	if config.InstanceID == "" || config.ConsumerProtocol || key.Partition == model.NoPartition {
		return excuse{}
	}
	due := excuse{Rule: promise.StaticCooperative}.when(config.Assignor == model.AssignCooperativeSticky)
	if made := j.run.CreatedBy(key.Partition); made != nil && len(j.consumerFacts(key).assignments) == 0 && j.joinedSinceCreation(key) {
		due = excuse{promise.StaticLeader, made}
	}
	var replaced *model.GroupEvent
	for i := range slices.Backward(j.facts.GroupEvents) {
		switch e := &j.facts.GroupEvents[i]; {
		case e.Group != key.Group:
		case e.Kind == model.GroupMemberReplaced:
			replaced = e
		case e.Kind == model.GroupRebalanced && e.Members == 0 && j.byDeposed(i): // no member has heard of that generation
		case e.Kind == model.GroupRebalanced && replaced != nil:
			since := e.At
			if replaced.Generation < e.Generation { // the coordinator went back to a generation that lacked the partition
				since = replaced.At
				lost := j.lossWhere(j.run.OffsetsPartition(key.Group), func(l loss) bool { return e.At <= l.writtenAt && l.since <= replaced.At }).
					then("and static members take up an older generation's assignments without a rebalance")
				// If the later generations could not be stored, nothing was lost, and the older one is from before the partition.
				due = cmp.Or(lost, due.when(due.Rule == promise.StaticLeader))
			}
			held := func(a assignment) bool { return a.to == model.Never || a.from > since }
			return due.when(!slices.ContainsFunc(j.consumerFacts(key).assignments, held))
		case e.Kind == model.GroupRebalanced:
			return excuse{}
		}
	}
	return excuse{}
}

// assignedTwice is the witness that nobody has owned a new partition, and that a member lost its coordinator in the middle of the
// group's last rebalance. A leader that joins the same generation again assigns again, and takes it that its second assignment counts.
func (j *Judge) assignedTwice(key finding.Key) excuse {
	if key.Partition == model.NoPartition || j.run.CreatedBy(key.Partition) == nil || len(j.consumerFacts(key).assignments) > 0 {
		return excuse{}
	}
	began := model.Never
	for i := range j.facts.GroupEvents {
		if e := &j.facts.GroupEvents[i]; e.Group == key.Group && e.Kind == model.GroupRebalanced && e.Members > 0 {
			began = e.At
		}
	}
	for member := range int32(j.run.Setup.Groups[key.Group].Members) {
		lost, joined := j.nextEvent(key.Group, member+1, began, model.MemberLostCoordinator), j.nextEvent(key.Group, member+1, began, model.MemberJoined)
		if lost != nil && joined != nil && lost.At < joined.At && *j.run.History.Partitions[key.Partition].Created < joined.At {
			return excuse{promise.AssignedTwice, j.run.CreatedBy(key.Partition)}
		}
	}
	return excuse{}
}

// byDeposed reports whether one of the facts' group events is the step of a coordinator that another had replaced by then.
func (j *Judge) byDeposed(event int) bool {
	steps, at := j.facts.Steps, j.facts.GroupEvents[event].At
	for i := sort.Search(len(steps), func(i int) bool { return steps[i].At >= at }); i < len(steps) && steps[i].At == at; i++ {
		if s := &steps[i]; s.Kind == model.StepGroupEvent && int(s.Index) == event {
			return j.decisionAt(s.Partition, at).Leader != s.Broker
		}
	}
	return false
}

// joinedSinceCreation reports whether a member joined its group after a partition was made. A successor that joined
// earlier did not find the partition, so as the group's leader it has to notice the change.
func (j *Judge) joinedSinceCreation(key finding.Key) bool {
	for member := range int32(j.run.Setup.Groups[key.Group].Members) {
		if j.nextEvent(key.Group, member+1, *j.run.History.Partitions[key.Partition].Created, model.MemberJoined) != nil {
			return true
		}
	}
	return false
}
