package forgery

import (
	"slices"

	"github.com/kafkasim/kafkasim/model"
)

// forgetCommit makes a fetch find no offset, where it had found the group's last acknowledged commit.
func (f *forger) forgetCommit() bool {
	ops := f.History.ConsumerOps
	at, found := choose(f, indexes(len(ops)), func(i int) bool {
		fetch := &ops[i]
		if deleted := f.History.Partitions[max(fetch.Partition, 0)].Deleted; fetch.Kind != model.OpFetchCommitted || deleted != nil && *deleted <= fetch.Returned {
			return false // a deleted topic's offsets go with it
		}
		for _, op := range slices.Backward(ops[:i]) {
			if op.Kind == model.OpCommit && op.Outcome == model.Acked && op.Group == fetch.Group && op.Partition == fetch.Partition && op.Returned < fetch.Invoked {
				return op.Offset == fetch.Offset
			}
		}
		return false
	})
	if found {
		f.history.ConsumerOps[at].Offset = model.NoOffset
	}
	return found
}

// commitUnfenced accepts a commit of an earlier owner after one of the present owner. ZooKeeper fences
// no commit, so there such a commit would be no made-up anomaly.
func (f *forger) commitUnfenced() bool {
	ops := f.History.ConsumerOps
	var byOwners []int
	owns := map[[3]int32]bool{}
	for i, op := range ops {
		switch who := [3]int32{op.Group, op.Member, int32(op.Partition)}; {
		case op.Kind == model.OpAssign || op.Kind == model.OpRevoke:
			owns[who] = op.Kind == model.OpAssign
		case op.Kind == model.OpCommit && op.Outcome == model.Acked && owns[who]:
			byOwners = append(byOwners, i)
		}
	}
	at, found := choose(f, byOwners, func(i int) bool {
		group := &f.Setup.Groups[ops[i].Group]
		return group.Members > 1 && group.Style != model.Simple && !group.Config.OffsetsInZooKeeper
	})
	if !found {
		return false
	}
	commit, stale := ops[at], ops[at]
	stale.Member = commit.Member%int32(f.Setup.Groups[commit.Group].Members) + 1
	assign, revoke := stale, stale
	assign.Kind, assign.Offset, assign.Invoked, assign.Returned = model.OpAssign, model.NoOffset, commit.Invoked-1, commit.Invoked-1
	stale.Invoked, stale.Returned = commit.Returned+1, commit.Returned+1
	revoke.Kind, revoke.Offset, revoke.Invoked, revoke.Returned = model.OpRevoke, model.NoOffset, stale.Returned, stale.Returned
	f.replaceOp(at, assign, commit, stale, revoke)
	return true
}
