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

// consumerFacts is one group's steps on one partition.
type consumerFacts struct {
	deliveries map[model.RecordID][]delivery
	// otherCopy is, for a record that was received at several offsets, its first delivery at another offset than its first.
	otherCopy map[model.RecordID]int
	// before is, for each step that set a position, the member's last poll or move of that assignment.
	before      map[*model.ConsumerOp]*model.ConsumerOp
	moves       []*model.ConsumerOp // the resets, seeks and truncations
	fetches     []*model.ConsumerOp // of the committed offset
	commits     []*model.ConsumerOp // those that were acknowledged, an operator's too
	assignments []assignment        // in order
	// repeats counts the extra processings of each record that have been graded.
	repeats map[model.RecordID]int
	// withResults is the offsets that went with a result or a transaction, in the order confirmed, once needed.
	withResults      []hiddenCommit
	foundWithResults bool

	jumps      []jump // by first offset, once needed
	foundJumps bool
}

// assignment is the time for which a member took a partition for its own.
type assignment struct{ from, to time.Duration }

// delivery is a record in a poll, and the move from which the member had been reading.
type delivery struct {
	poll, from *model.ConsumerOp
	offset     model.Offset
}

func (j *Judge) consumerFacts(key finding.Key) *consumerFacts {
	key.Kind = ""
	if f := j.consumers[key]; f != nil {
		return f
	}
	f := &consumerFacts{
		deliveries: map[model.RecordID][]delivery{}, before: map[*model.ConsumerOp]*model.ConsumerOp{}, repeats: map[model.RecordID]int{},
		otherCopy: map[model.RecordID]int{},
	}
	last, from := map[int32]*model.ConsumerOp{}, map[int32]*model.ConsumerOp{}
	current, kept := map[int32]int{}, j.run.Kept(key.Partition)
	for _, i := range j.run.ConsumerOps.Of(int(key.Partition)) {
		switch op := &j.run.History.ConsumerOps[i]; {
		case op.Group != key.Group:
		case op.Kind == model.OpCommit:
			if op.Outcome == model.Acked {
				f.commits = append(f.commits, op)
			}
		case op.Kind == model.OpPoll:
			for _, e := range kept(op) {
				earlier := f.deliveries[e.Record]
				if len(earlier) > 0 && earlier[0].offset != e.Offset && f.otherCopy[e.Record] == 0 {
					f.otherCopy[e.Record] = len(earlier)
				}
				f.deliveries[e.Record] = append(earlier, delivery{op, from[op.Member], e.Offset})
			}
			last[op.Member] = op
		case j.run.GivesBack(op):
			last[op.Member] = op
		case op.Kind == model.OpAssign || op.Kind == model.OpRevoke:
			last[op.Member], from[op.Member] = nil, nil
			if op.Kind == model.OpAssign {
				current[op.Member], f.assignments = len(f.assignments), append(f.assignments, assignment{op.Invoked, j.processEnd(op)})
			} else if i, known := current[op.Member]; known {
				f.assignments[i].to = min(f.assignments[i].to, op.Invoked)
			}
		default:
			f.before[op], last[op.Member], from[op.Member] = last[op.Member], op, op
			if op.Kind == model.OpFetchCommitted {
				f.fetches = append(f.fetches, op)
			} else {
				f.moves = append(f.moves, op)
			}
		}
	}
	for i := range j.run.History.OffsetResets {
		if op := &j.run.History.OffsetResets[i]; op.Group == key.Group && op.Partition == key.Partition && op.Outcome == model.Acked {
			f.commits = slices.Insert(f.commits, sort.Search(len(f.commits), func(i int) bool { return f.commits[i].Invoked > op.Invoked }), op)
		}
	}
	j.consumers[key] = f
	return f
}

// processEnd returns when the process that took a step ended, or model.Never.
func (j *Judge) processEnd(op *model.ConsumerOp) time.Duration {
	if end := j.nextEvent(op.Group, op.Member, op.Returned, model.MemberEnded); end != nil {
		return end.At
	}
	return model.Never
}

// positionAfter is the least position that a step leaves a member at.
func positionAfter(op *model.ConsumerOp) model.Offset {
	if n := len(op.Entries); n > 0 {
		return op.Entries[n-1].Offset + 1
	}
	return op.Offset
}

// fetchBehind returns the request for the committed offset that a move carries out, or nil if
// the move has another reason. A reset carries one out if that found no offset.
func (f *consumerFacts) fetchBehind(move *model.ConsumerOp) *model.ConsumerOp {
	if move.Kind == model.OpFetchCommitted {
		return move
	}
	if before := f.before[move]; move.Kind != model.OpSeek && before != nil && before.Kind == model.OpFetchCommitted && before.Offset == model.NoOffset {
		return before
	}
	return nil
}

// positionLost is the witness that the log did not have the position that a member moved from.
func (j *Judge) positionLost(key finding.Key, move *model.ConsumerOp) excuse {
	p, before := key.Partition, j.consumerFacts(key).before[move]
	if move.Kind == model.OpSeek {
		return excuse{Rule: promise.Rewind}
	}
	if before == nil {
		return excuse{}
	}
	if before.Kind != model.OpPoll && j.keptPosition(key, before.Offset, move.Invoked) {
		return excuse{promise.TopicRecreated, j.run.CreatedBy(p)}
	}
	// A rewind goes to any offset below the position, so it can lead from one offset that the log lacks to another.
	if earlier := j.consumerFacts(key).before[before]; before.Kind == model.OpSeek && earlier != nil && earlier.Kind != model.OpPoll &&
		j.keptPosition(key, earlier.Offset, move.Invoked) {
		return excuse{promise.TopicRecreated, j.run.CreatedBy(p)}
	}
	position := positionAfter(before)
	// An operator commits an offset without its leader epoch, so nothing tells the member that its own metadata is older.
	hasEpoch := j.switches.FencedFetches && j.run.Setup.Groups[key.Group].Config.DetectTruncation && j.run.ResetBehind(before) == nil
	refusals := j.log(p).outOfRange
	recent := between(refusals, before.Invoked, move.Returned)
	for _, s := range recent {
		if s.Kind != model.StepOutOfRange || s.At > move.Invoked || s.First < positionAfter(before) {
			continue
		}
		// Polls move a member past aborted records unseen, and the refusal can also be another member's.
		if position = max(position, s.First); j.deleted(p, s.First, s.At) {
			return j.overtook(p, s.First, s.At)
		}
		if d := j.decisionAt(p, s.At); j.deposed(s, d) && !hasEpoch {
			return excuse{promise.DeposedLeader, j.run.LastFault(index.BrokerTarget(s.Broker), 0, d.At)}
		}
	}
	// A member resets only once a leader has told it that the log lacks its position, or its epoch.
	told := func(s *model.ClusterStep) bool { return s.At <= move.Returned && s.First == position }
	if move.Kind != model.OpTruncation && len(recent) == 0 && !slices.ContainsFunc(refusals, told) {
		return excuse{}
	}
	return first(
		func() excuse { return j.lostAt(p, position-1, committedRecord) },
		func() excuse { return j.lostAt(p, position, committedRecord) },
		func() excuse { return j.lostAt(p, move.Offset, committedRecord) },
		func() excuse { return j.inventedOffset(p, position-1) },
	).then("so the group's position could point into a log that is gone")
}

// deposed reports whether the broker that took a step had lost the leadership by a decision. It either had not
// heard of that, or had become a follower, which also answers a consumer that names its rack.
func (j *Judge) deposed(s *model.ClusterStep, d *model.Decision) bool {
	return d.Epoch > s.Epoch || d.Leader != s.Broker && slices.ContainsFunc(j.log(s.Partition).decisions, func(earlier *model.Decision) bool {
		return earlier.Leader == s.Broker && earlier.Epoch < d.Epoch
	})
}

// passedInAnotherLog is the witness that a group went past a record in a log that had nothing or something
// else at its offset, or that had it as aborted.
func (j *Judge) passedInAnotherLog(p model.PartitionID, b finding.Breach) excuse {
	return first(
		func() excuse {
			return j.lostAt(p, b.Offset, committedRecord).then("so the group's position could point into a log that is gone")
		},
		func() excuse { return j.compactedThenCut(p, b.Offset) },
		func() excuse { return j.wronglyAborted(b.Record) },
	)
}

// polledPast is the witness for an offset that a member's polls went past. A poll returns whatever record a lost
// log had there, so the loss is an excuse only if that log had a gap, a marker or an aborted record.
func (j *Judge) polledPast(p model.PartitionID, b finding.Breach) excuse {
	hole := func(h model.Span) bool { return h.First <= b.Offset && b.Offset < h.End }
	hidden := func(r causes.Placement) bool {
		return r.Content != model.PlainRecords && (r.Content != model.TransactionalRecords || j.endedBy(r, model.AbortMarker, model.Never))
	}
	if j.run.Config(p).Compact || slices.ContainsFunc(j.writesAt(p, b.Offset), hidden) || j.holeAt(p, hole).found() {
		return j.passedInAnotherLog(p, b)
	}
	return j.wronglyAborted(b.Record)
}

// skipped is the witness for a record that a group never processed, for the reason given.
func (j *Judge) skipped(key finding.Key, b finding.Breach, why causes.Reason, steps *causes.SkipSteps) excuse {
	p, group := key.Partition, &j.run.Setup.Groups[key.Group]
	switch {
	case why.Cause == model.CauseNeverCaughtUp:
		return j.groupStuck(key)
	case group.Real:
		return j.byRealClient(key, b)
	}
	switch why.Cause {
	case model.CauseCommittedEarly:
		return j.committedEarly(key, b, steps.Received, why.Fault)
	case model.CauseProcessingFailed:
		return excuse{promise.ErrorSkipped, why.Fault}.when(why.Fault != nil)
	case model.CauseCommitFailed:
		return j.commitFailed(key, steps.Received)
	case model.CauseResetToLatest:
		return j.resetToLatest(key, b, why.Op)
	case model.CauseNewPartition:
		e := j.resetToLatest(key, b, why.Op)
		return excuse{promise.NewPartition, why.Fault}.when(e.Rule == promise.NoCommitLatest)
	case model.CauseTopicRecreated:
		return excuse{promise.TopicRecreated, why.Fault}.when(b.Offset < why.Op.Offset && why.Op.Offset <= j.furthestBefore(why.Op))
	case model.CauseOffsetsReset:
		return j.resetPast(key.Partition, b.Offset, why)
	case model.CauseLogStartMovedBack:
		if j.deleted(p, b.Offset, why.Op.Returned) {
			return excuse{Rule: promise.LogStartMoved}
		}
		return j.passedInAnotherLog(p, b)
	case model.CauseResultLost:
		for _, result := range slices.Backward(j.resultsOf(key.Group, b.Record)) {
			if e := j.resultLost(result); e.found() {
				return e
			}
		}
		if outcome, _ := j.run.Outcome(steps.Result); outcome != model.Acked && steps.Committed == nil {
			return j.passedInAnotherLog(p, b) // an offset that was committed for a lost log led the group past the record
		}
	case model.CauseOffsetReused, model.CauseCorruption:
		if steps.Received == nil && steps.Jumped != nil && steps.Jumped.Kind == model.OpPoll {
			return j.polledPast(p, b)
		}
		return j.passedInAnotherLog(p, b)
	default:
	}
	return excuse{}
}

// committedEarly is the witness that a member's process ended while it held a record whose offset it had committed.
func (j *Judge) committedEarly(key finding.Key, b finding.Breach, poll *model.ConsumerOp, fault *model.AppliedFault) excuse {
	group := &j.run.Setup.Groups[key.Group]
	end := j.nextEvent(key.Group, poll.Member, poll.Returned, model.MemberEnded)
	if lasting, _ := j.lastingOn(j.run.MemberTarget(key.Group, poll.Member)); end == nil && lasting != nil && lasting.Verb == model.Pause {
		end = &model.MemberEvent{At: lasting.At} // a member that is paused for ever holds its records as if it had died
	}
	switch {
	case end == nil:
		return excuse{}
	case group.Style == model.Spout && group.Commit != model.CommitAfter:
		return excuse{promise.SpoutCommit, fault}
	case group.Style == model.Spout || j.workedPast(key, poll, b.Offset, end.At):
		return excuse{}
	case group.Commit == model.CommitBefore:
		return excuse{promise.CommitBefore, fault}
	case group.Config.BackgroundCommit && group.Config.AutoCommit:
		return excuse{promise.BackgroundCommit, fault}
	}
	return excuse{}
}

// workedPast reports whether a member processed a later record of a partition, between a poll and the end of its process.
func (j *Judge) workedPast(key finding.Key, poll *model.ConsumerOp, offset model.Offset, until time.Duration) bool {
	work := j.workOf(key.Group, poll.Member)
	from, _ := slices.BinarySearchFunc(work, poll.Returned, func(p *model.Processing, at time.Duration) int { return cmp.Compare(p.At, at) })
	for _, p := range work[from:] {
		if p.At > until {
			break
		}
		if p.Offset > offset && j.run.Offered(p.Record) && j.run.History.Sends[p.Record].Partition == key.Partition {
			return true
		}
	}
	return false
}

// workOf returns a member's processings, in order.
func (j *Judge) workOf(group, member int32) []*model.Processing {
	if j.work == nil {
		j.work = map[[2]int32][]*model.Processing{}
		for i := range j.run.History.Processings {
			p := &j.run.History.Processings[i]
			j.work[[2]int32{p.Group, p.Member}] = append(j.work[[2]int32{p.Group, p.Member}], p)
		}
	}
	return j.work[[2]int32{group, member}]
}

// commitFailed is the witness that a member dropped the whole of a poll, because no commit of it was confirmed.
func (j *Judge) commitFailed(key finding.Key, poll *model.ConsumerOp) excuse {
	commits := j.consumerFacts(key).commits
	from := func(at time.Duration) int {
		return sort.Search(len(commits), func(i int) bool { return commits[i].Invoked >= at })
	}
	confirmed := slices.ContainsFunc(commits[from(poll.Returned):from(poll.Returned+1)], func(c *model.ConsumerOp) bool {
		return c.Member == poll.Member && c.Offset >= positionAfter(poll)
	})
	if confirmed || j.run.Setup.Groups[key.Group].Commit != model.CommitBefore {
		return excuse{}
	}
	return excuse{Rule: promise.CommitBeforeFailed}
}

// nextEvent returns a member's first event of some kinds from an instant on, or nil.
func (j *Judge) nextEvent(group, member int32, from time.Duration, kinds ...model.MemberEventKind) (next *model.MemberEvent) {
	if j.eventsByKind == nil {
		j.eventsByKind = map[[3]int32][]int{}
		for i, e := range j.facts.MemberEvents {
			key := [3]int32{e.Group, e.Member, int32(e.Kind)}
			j.eventsByKind[key] = append(j.eventsByKind[key], i)
		}
	}
	all := j.facts.MemberEvents
	first := len(all)
	for _, kind := range kinds {
		events := j.eventsByKind[[3]int32{group, member, int32(kind)}]
		if i := sort.Search(len(events), func(i int) bool { return all[events[i]].At >= from }); i < len(events) && events[i] < first {
			first, next = events[i], &all[events[i]]
		}
	}
	return next
}

// resetToLatest is the witness that a record was in the log when a member jumped to its end, and that the member had to.
func (j *Judge) resetToLatest(key finding.Key, b finding.Breach, reset *model.ConsumerOp) excuse {
	if !slices.ContainsFunc(j.writesAt(key.Partition, b.Offset), func(r causes.Placement) bool { return r.At <= reset.Returned }) {
		return excuse{}
	}
	fetch := j.consumerFacts(key).fetchBehind(reset)
	if fetch == nil {
		return j.positionLost(key, reset)
	}
	if since, committed := j.lastCommit(key, fetch); committed {
		return j.offsetsLost(key, fetch, since).then("and with no committed offset auto.offset.reset=latest jumps to the end")
	}
	return excuse{promise.NoCommitLatest, j.run.LastFault(j.run.MemberTarget(key.Group, reset.Member), 0, reset.Returned)}
}

// resultLost is the witness that the result for a record is gone.
func (j *Judge) resultLost(result model.RecordID) excuse {
	e := j.brokenTransaction(result)
	if outcome, _ := j.run.Outcome(result); outcome == model.Acked && !e.found() {
		result = j.causes.Identified(result)
		e = j.lost(result, j.causes.WhyLost(result))
	}
	return e.under("results can be lost")
}
