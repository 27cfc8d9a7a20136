package index

import "github.com/kafkasim/kafkasim/model"

// mayGiveBack reports whether a group's members can stop within a poll, and have the rest of it delivered again.
// Spring's error handler does so after a record has failed, and kafkajs after a heartbeat has.
func (r *Run) mayGiveBack(group int32) bool {
	g := &r.Setup.Groups[group]
	return g.Style == model.SpringListener || !g.Real && len(g.Rewinds) == 0 && r.libraryOf(group).RestartAfterRetries
}

// GivesBack reports whether a step is the seek by which a member has the rest of a poll delivered again.
func (r *Run) GivesBack(op *model.ConsumerOp) bool {
	return op.Kind == model.OpSeek && r.mayGiveBack(op.Group) && !r.KeptPosition(op)
}

// Kept returns a function that gives those entries of one of a partition's polls that its member did not give back.
func (r *Run) Kept(p model.PartitionID) func(poll *model.ConsumerOp) []model.Entry {
	last, from := map[[2]int32]*model.ConsumerOp{}, map[*model.ConsumerOp]model.Offset{}
	for _, i := range r.ConsumerOps.Of(int(p)) {
		switch op := &r.History.ConsumerOps[i]; {
		case !r.mayGiveBack(op.Group):
		case op.Kind == model.OpPoll:
			last[[2]int32{op.Group, op.Member}] = op
		case r.GivesBack(op):
			from[last[[2]int32{op.Group, op.Member}]] = op.Offset
		}
	}
	return func(poll *model.ConsumerOp) []model.Entry {
		entries := poll.Entries
		for offset, some := from[poll]; some && len(entries) > 0 && entries[len(entries)-1].Offset >= offset; {
			entries = entries[:len(entries)-1]
		}
		return entries
	}
}

// Skips returns the times that a group's error handling went on without a record, in order.
func (r *Run) Skips(group int32, id model.RecordID) []*model.FailedProcessing {
	if r.skips == nil {
		r.skips = map[[2]int32][]*model.FailedProcessing{}
		for i := range r.History.FailedProcessings {
			if f := &r.History.FailedProcessings[i]; f.Action == model.OnErrorSkip {
				key := [2]int32{f.Group, int32(f.Record)}
				r.skips[key] = append(r.skips[key], f)
			}
		}
	}
	return r.skips[[2]int32{group, int32(id)}]
}

// FailedBy returns the fault that made a member give a record up, or nil if there was none or the group is not set to act as it did.
func (r *Run) FailedBy(f *model.FailedProcessing) *model.AppliedFault {
	if g := &r.Setup.Groups[f.Group]; f.Action != g.OnError || f.Tries != g.Tries() {
		return nil
	}
	return r.LastFault(r.MemberTarget(f.Group, f.Member), f.At, f.At, model.FailProcessing)
}
