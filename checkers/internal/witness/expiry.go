package witness

import (
	"cmp"
	"slices"
	"sort"

	"github.com/kafkasim/kafkasim/checkers/internal/causes"
	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/checkers/internal/promise"
	"github.com/kafkasim/kafkasim/model"
)

// jump is the offsets from first to below end, which a member's polls went past.
type jump struct{ first, end model.Offset }

// expired is the witness that retention deleted a record before a group came to it. A member that asks for a deleted
// offset is told so, and resets. So if polls went straight past the record, its later deletion is no excuse.
func (j *Judge) expired(key finding.Key, b finding.Breach) excuse {
	p, offset := key.Partition, b.Offset
	// A record that was sent with acks=0 has no offset, and may be named on a guess.
	r, written := j.causes.Place(b.Record)
	if written && offset == model.NoOffset {
		offset = r.Offset
	}
	if j.jumped(key, offset) && !j.run.Config(p).Compact {
		return first(func() excuse { return j.lostAt(p, offset, anyRecord) }, func() excuse { return j.wronglyAborted(b.Record) })
	}
	gone := func(at model.Offset) bool { return j.deleted(p, at, model.Never) && j.lastLeaderGaveUp(p, at) }
	// Retention may have taken one copy of a record, and compaction the one that was acknowledged.
	if gone(offset) || j.run.Config(p).Compact && slices.ContainsFunc(j.placementsOf(b.Record), func(r causes.Placement) bool { return gone(r.Offset) }) {
		return excuse{Rule: promise.Expiry}
	}
	// With acks=0 the records that expired are named on a guess, which can fall on one that compaction took.
	compacted := func(s *model.ClusterStep) bool { return s.End > offset }
	if b.Offset == model.NoOffset && len(j.log(p).deletions) > 0 && slices.ContainsFunc(j.log(p).compactions, compacted) {
		return excuse{Rule: promise.Expiry}
	}
	// A lost record can pass for an expired one. Another record's loss at its offset is no excuse.
	if own, found := j.written(p, model.Entry{Offset: offset, Record: b.Record}); found {
		return j.gone(own, anyRecord)
	}
	return j.lostAt(p, offset, anyRecord)
}

// lastLeaderGaveUp reports whether a broker that can have served the final read had by then given an offset up.
// A leader that the controller has replaced serves until it hears of that, and its successor may never hear either.
func (j *Judge) lastLeaderGaveUp(p model.PartitionID, offset model.Offset) bool {
	l := j.log(p)
	if l.finalLeaders == nil {
		l.finalLeaders = leadersDuring(l.events, j.run.Final(p))
	}
	return slices.ContainsFunc(l.finalLeaders, func(leader model.BrokerID) bool { return j.gaveUp(p, leader, offset) })
}

// leadersDuring returns the brokers that led at some time during a final read.
func leadersDuring(events []*model.ClusterEvent, final *model.FinalRead) []model.BrokerID {
	leaders := []model.BrokerID{}
	for _, e := range events {
		switch {
		case e.Kind == model.EventBecameLeader && e.At <= final.Returned && !slices.Contains(leaders, e.Broker):
			leaders = append(leaders, e.Broker)
		case e.Kind == model.EventStoppedLeading && e.At < final.Invoked:
			leaders = slices.DeleteFunc(leaders, func(id model.BrokerID) bool { return id == e.Broker })
		}
	}
	return leaders
}

// gaveUp reports whether a broker had deleted an offset by the final read, or followed a leader that had.
// A deletion counts only if no restart or truncation has brought that broker's log start back since.
func (j *Judge) gaveUp(p model.PartitionID, leader model.BrokerID, offset model.Offset) bool {
	l, final, since := j.log(p), j.run.Final(p), -model.Never
	for _, e := range l.events {
		if e.Broker == leader && e.At <= final.Invoked && e.Kind >= model.EventBecameLeader && e.LogStart <= offset {
			since = e.At
		}
	}
	past := func(s *model.ClusterStep) bool {
		return s.Broker == leader && s.End > offset && since <= s.At && s.At <= final.Returned
	}
	return slices.ContainsFunc(l.deletions, past) || slices.ContainsFunc(l.logStarts, past)
}

// jumped reports whether a group's polls went past an offset with no reset or seek.
func (j *Judge) jumped(key finding.Key, offset model.Offset) bool {
	f := j.consumerFacts(key)
	if !f.foundJumps {
		f.jumps, f.foundJumps = j.findJumps(key), true
	}
	i := sort.Search(len(f.jumps), func(i int) bool { return f.jumps[i].first > offset }) - 1
	return i >= 0 && offset < f.jumps[i].end
}

func (j *Judge) findJumps(key finding.Key) (jumps []jump) {
	if j.run.Setup.Groups[key.Group].Real {
		return nil // the wire does not show a real consumer's seeks
	}
	positions := map[int32]model.Offset{}
	for _, i := range j.run.ConsumerOps.Of(int(key.Partition)) {
		switch op := &j.run.History.ConsumerOps[i]; {
		case op.Group != key.Group || op.Kind == model.OpCommit:
		case op.Kind == model.OpAssign || op.Kind == model.OpRevoke || op.Offset == model.NoOffset:
			delete(positions, op.Member)
		case op.Kind != model.OpPoll:
			positions[op.Member] = op.Offset
		default:
			for _, e := range op.Entries {
				if position, known := positions[op.Member]; known && position < e.Offset {
					jumps = append(jumps, jump{position, e.Offset})
				}
				positions[op.Member] = e.Offset + 1
			}
		}
	}
	slices.SortStableFunc(jumps, func(a, b jump) int { return cmp.Compare(a.first, b.first) })
	return jumps
}
