package recorder

import (
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// Member is one member of one of the setup's groups.
type Member struct {
	Group  int32 // index into model.Setup.Groups
	Number int32 // from 1
}

// ConsumerOp adds a member's step that has just ended.
func (r *Recorder) ConsumerOp(by Member, op model.ConsumerOp) {
	op.Group, op.Member = by.Group, by.Number
	r.out.History.ConsumerOps = add(r, r.out.History.ConsumerOps, op, op.Invoked)
}

// MemberEvent adds a change in a member that its steps do not show.
func (r *Recorder) MemberEvent(by Member, kind model.MemberEventKind, as wire.Membership, at time.Duration) {
	facts := r.out.Facts
	facts.MemberEvents = append(facts.MemberEvents, model.MemberEvent{
		At: at, Kind: kind, Group: by.Group, Member: by.Number, Generation: int32(as.Generation), Ops: int32(len(r.out.History.ConsumerOps)),
		MemberID: string(as.Member),
	})
}

// Members sets the state of the members at the end of the run.
func (r *Recorder) Members(states []model.MemberState) { r.out.Facts.Members = states }

// GroupEvent adds a step of the broker that coordinates a group from a partition, or with model.NoPartition a step of
// the stand-in for ZooKeeper. It leaves out groups that the setup lacks.
func (r *Recorder) GroupEvent(p *sim.Process, partition model.PartitionID, broker model.BrokerID, name string, e model.GroupEvent) {
	group, known := r.groups[name]
	if !known || !p.Alive() {
		return
	}
	facts := r.out.Facts
	if e.At, e.Group = p.Now(), group; partition != model.NoPartition {
		r.addStep(e.At, model.StepGroupEvent, partition, broker).Index = int32(len(facts.GroupEvents))
	}
	facts.GroupEvents = append(facts.GroupEvents, e)
}

// OffsetDeleted adds the committed deletion of a group's offset. It leaves out groups that the setup lacks.
func (r *Recorder) OffsetDeleted(p *sim.Process, partition model.PartitionID, broker model.BrokerID, name string) {
	if group, known := r.groups[name]; known {
		r.Step(p, model.StepOffsetDeleted, partition, broker).Index = group
	}
}

// CommitID is the place where the offsets of one commit are filed.
type CommitID struct{ first, count int }

// Commit adds a request to commit offsets. Its outcome is unknown until it ends.
func (r *Recorder) Commit(by Member, offsets []wire.CommittedOffset, at time.Duration) CommitID {
	id := CommitID{len(r.out.History.ConsumerOps), len(offsets)}
	for _, offset := range offsets {
		r.ConsumerOp(by, model.ConsumerOp{Kind: model.OpCommit, Partition: offset.Partition, Offset: offset.Offset, Invoked: at, Returned: model.Never})
	}
	return id
}

// CommitEnded completes a commit.
func (r *Recorder) CommitEnded(id CommitID, outcome model.Outcome, at time.Duration) {
	id.end(r.out.History.ConsumerOps, outcome, at)
}

func (id CommitID) end(ops []model.ConsumerOp, outcome model.Outcome, at time.Duration) {
	for i := range id.count {
		op := &ops[id.first+i]
		op.Outcome, op.Returned = outcome, at
	}
}

// OffsetReset adds an operator's request to commit a group's offsets. Its outcome is unknown until it ends.
func (r *Recorder) OffsetReset(group int32, offsets []wire.CommittedOffset, at time.Duration) CommitID {
	h := r.out.History
	id := CommitID{len(h.OffsetResets), len(offsets)}
	for _, offset := range offsets {
		h.OffsetResets = append(h.OffsetResets, model.ConsumerOp{
			Kind: model.OpCommit, Group: group, Partition: offset.Partition, Offset: offset.Offset, Invoked: at, Returned: model.Never,
		})
	}
	return id
}

// OffsetResetEnded completes such a request.
func (r *Recorder) OffsetResetEnded(id CommitID, outcome model.Outcome, at time.Duration) {
	id.end(r.out.History.OffsetResets, outcome, at)
}

// Processed adds an application's finished work on a record.
func (r *Recorder) Processed(by Member, e model.Entry, at time.Duration) {
	h := r.out.History
	h.Processings = add(r, h.Processings, model.Processing{Group: by.Group, Member: by.Number, Record: e.Record, Offset: e.Offset, At: at}, at)
}

// GaveUp adds a record whose processing a member will not try again.
func (r *Recorder) GaveUp(by Member, e model.Entry, action model.ErrorAction, tries int, at time.Duration) {
	h, work := r.out.History, model.Processing{Group: by.Group, Member: by.Number, Record: e.Record, Offset: e.Offset, At: at}
	h.FailedProcessings = append(h.FailedProcessings, model.FailedProcessing{Processing: work, Action: action, Tries: tries})
}

// FinalRead replaces what the final reader has found in a partition so far.
func (r *Recorder) FinalRead(id model.PartitionID, read model.FinalRead) {
	h := r.out.History
	if missing := int(id) + 1 - len(h.FinalReads); missing > 0 {
		h.FinalReads = append(h.FinalReads, make([]model.FinalRead, missing)...)
	}
	h.FinalReads[id] = read
}
