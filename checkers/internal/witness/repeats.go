package witness

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/checkers/internal/promise"
	"github.com/kafkasim/kafkasim/model"
)

// reprocessed is the witness for an extra processing: a poll returned the record once more, after a
// move that had a reason. That commits were as recent as the settings demand is an invariant.
func (j *Judge) reprocessed(key finding.Key, b finding.Breach) excuse {
	group := &j.run.Setup.Groups[key.Group]
	if group.Real {
		return j.byRealClient(key, b)
	}
	f := j.consumerFacts(key)
	if j.receivedBeforeRecreation(key, b) {
		return excuse{promise.TopicRecreated, j.run.CreatedBy(key.Partition)}.then("so a retry is written to the new topic too")
	}
	f.repeats[b.Record]++
	all := f.deliveries[b.Record]
	polled := sort.Search(len(all), func(i int) bool { return all[i].poll.Returned > b.At })
	if polled <= f.repeats[b.Record] {
		return excuse{}
	}
	again, before := all[polled-1], all[polled-2]
	other := 0
	if all[0].offset == b.Offset {
		other = f.otherCopy[b.Record]
	}
	if !b.Severe && other < polled && all[other].offset != b.Offset {
		again.offset, before = b.Offset, all[other] // several members may each have polled both copies
	}
	if again.offset != before.offset {
		if _, written := j.written(key.Partition, model.Entry{Offset: again.offset, Record: b.Record}); written {
			return excuse{Rule: promise.EachCopy}
		}
		return excuse{}
	}
	if again.from == nil || again.from == before.from {
		return excuse{}
	}
	fetch := f.fetchBehind(again.from)
	since := before.poll.Returned
	if index.TransactionalOutput(j.run.Setup, group) {
		since = all[0].poll.Returned // the polls between may have had no result
	}
	switch reset := j.sentBack(key, again.offset, since, again.poll.Returned); {
	case fetch == nil:
		return j.positionLost(key, again.from)
	case reset.found():
		return reset
	case fetch.Offset <= again.offset && j.run.KeptPosition(fetch):
		return excuse{promise.TopicRecreated, j.run.CreatedBy(key.Partition)}
	case fetch.Offset == model.NoOffset && group.Commit != model.CommitWithResult && j.run.DeletedBy(key.Partition, fetch.Returned):
		return excuse{promise.TopicMissing, j.run.LastOperation(model.DeleteTopic, key.Partition, fetch.Returned)}.
			then("so the group's offsets were gone while a broker that had not heard still served its records")
	case group.Commit == model.CommitWithResult:
		return excuse{} // the database ignores an offset that it has passed
	case index.TransactionalOutput(j.run.Setup, group):
		return first(func() excuse { return j.resultRepeated(key, b, fetch) }, func() excuse { return j.unfenced(key, b, before, again) })
	}
	if commit := f.lastAcked(fetch); commit != nil && commit.Offset > again.offset {
		if e := j.offsetsLost(key, fetch, commit.Invoked); e.found() {
			return e.then("and work since the last commit is done again")
		}
	}
	return cmp.Or(j.commitWaited(key, before, again), j.uncommitted(key, before, again))
}

// uncommitted says what came between a member's poll and its commit of that poll.
func (j *Judge) uncommitted(key finding.Key, before, again delivery) excuse {
	poll, repeat := before.poll, again.poll
	target := j.run.MemberTarget(key.Group, poll.Member)
	e := j.nextEvent(key.Group, poll.Member, poll.Returned,
		model.MemberEnded, model.MemberPolledLate, model.MemberOutputFailed, model.MemberLostGeneration, model.MemberInstanceRefused,
		model.MemberOutOfRetries, model.MemberPollFailed)
	if e == nil || e.At > repeat.Returned {
		// The member lived on. Unless it has set out to rejoin, it has yet to hear that the group went on without it.
		if rejoin := j.nextEvent(key.Group, poll.Member, poll.Returned, model.MemberRejoining, model.MemberJoined); rejoin != nil && rejoin.At <= repeat.Returned {
			return excuse{Rule: promise.Reassigned}
		}
		if repeat.Member == poll.Member {
			return excuse{} // a member that has heard nothing has no reason to go back
		}
		if !j.inTwoGenerations(key.Group, before, again) {
			return excuse{}
		}
		return excuse{promise.MemberEvicted, j.run.LastFault(target, poll.Returned, repeat.Returned)}
	}
	fault := j.run.LastFault(target, poll.Returned, e.At)
	switch e.Kind {
	case model.MemberPolledLate:
		return excuse{promise.PollTooSlow, j.run.LastFault(target, poll.Returned, e.At, model.Pause)}
	case model.MemberOutputFailed:
		return excuse{promise.OutputFailed, fault}
	case model.MemberInstanceRefused:
		return excuse{promise.InstanceRefused, fault}
	case model.MemberOutOfRetries, model.MemberPollFailed:
		return j.libraryGaveUp(e, poll)
	case model.MemberLostGeneration:
		if fault == nil || fault.Verb != model.Stop {
			return excuse{promise.MemberEvicted, fault}
		}
	default:
	}
	if ended := j.run.LastFault(target, e.At, e.At, model.Stop, model.Kill, model.PowerLoss, model.Wipe); ended != nil {
		return excuse{promise.MemberRestarted, ended}
	}
	if crash := j.crashAt(e); crash != nil {
		return excuse{promise.ErrorCrashed, crash}
	}
	if stopped := j.run.LastFault(target, 0, e.At, model.Stop); stopped != nil && j.firstEndSince(key.Group, e, stopped.At) {
		return excuse{promise.MemberRestarted, stopped} // its close outlasted the fault
	}
	if j.run.Setup.Groups[key.Group].Config.AutoOffsetReset == model.ResetNone {
		return excuse{Rule: promise.NoResetPolicy}.then("and work since the last commit is done again")
	}
	return excuse{}
}

// crashAt returns the fault for which a member's process ended by its own choice at an event, or nil.
func (j *Judge) crashAt(e *model.MemberEvent) *model.AppliedFault {
	for i := range j.run.History.FailedProcessings {
		if f := &j.run.History.FailedProcessings[i]; f.Action == model.OnErrorCrash && f.Group == e.Group && f.Member == e.Member && f.At == e.At {
			return j.run.FailedBy(f)
		}
	}
	return nil
}

// inTwoGenerations reports whether two members received a record in different generations of their group. A
// coordinator that has lost the group's record begins some generations again.
func (j *Judge) inTwoGenerations(group int32, a, b delivery) bool {
	generation := j.generationOf(group, a)
	if generation != j.generationOf(group, b) {
		return true
	}
	if j.generations == nil {
		j.generations = map[[2]int32]int{}
		for _, e := range j.facts.GroupEvents {
			if e.Kind == model.GroupRebalanced {
				j.generations[[2]int32{e.Group, e.Generation}]++
			}
		}
	}
	return j.generations[[2]int32{group, generation}] > 1
}

// generationOf returns the generation that a member had last joined when it received a record.
func (j *Judge) generationOf(group int32, d delivery) int32 {
	events := j.members.Of(group, d.poll.Member)
	for _, e := range slices.Backward(events[:len(events)-len(j.members.Since(group, d.poll.Member, d.poll.Returned+1))]) {
		if e.Kind == model.MemberJoined {
			return e.Generation
		}
	}
	return -1
}

// firstEndSince reports whether a member's process had not already ended between an instant and one of its events.
func (j *Judge) firstEndSince(group int32, e *model.MemberEvent, since time.Duration) bool {
	end := j.nextEvent(group, e.Member, since, model.MemberEnded)
	return end == nil || end.At >= e.At
}

// resultRepeated is the witness for a second result of a group that commits its offsets in its results' transactions.
func (j *Judge) resultRepeated(key finding.Key, b finding.Breach, fetch *model.ConsumerOp) excuse {
	results := j.resultsOf(key.Group, b.Record)
	for _, result := range results {
		if e := j.brokenTransaction(result); e.found() {
			return e
		}
	}
	f := j.consumerFacts(key)
	firstPoll := f.deliveries[b.Record][0].poll
	if e := j.offsetsLost(key, fetch, firstPoll.Returned); e.found() {
		return e
	}
	// An earlier owner may have found no offset or gone back, and committed from there.
	for _, earlier := range f.fetches {
		if earlier.Offset == model.NoOffset && earlier.Invoked >= firstPoll.Returned && earlier.Returned < fetch.Returned {
			if e := j.offsetsLost(key, earlier, firstPoll.Returned); e.found() {
				return e
			}
		}
	}
	for _, move := range f.moves {
		if move.Returned >= firstPoll.Returned && move.Returned <= fetch.Returned && move.Offset <= b.Offset && f.fetchBehind(move) == nil {
			return j.positionLost(key, move)
		}
	}
	// The next owner read the offset while the old owner's transaction had yet to end, and may have committed that offset again.
	next := fetch
	if i := sort.Search(len(f.fetches), func(i int) bool { return f.fetches[i].Returned >= firstPoll.Returned }); i < len(f.fetches) && f.fetches[i].Offset <= b.Offset {
		next = f.fetches[i]
	}
	undecided := slices.ContainsFunc(results, func(id model.RecordID) bool {
		i := j.run.TransactionIndex(id)
		return i != index.NoTransaction && j.transactions.settledBy[i] >= min(next.Invoked, fetch.Invoked) && j.run.History.Sends[id].Invoked < b.At
	})
	if !j.switches.StableOffsetFetch && (undecided || j.overwrittenByEvicted(key, firstPoll, fetch)) {
		return excuse{Rule: promise.KIP447}
	}
	return excuse{}
}

// unfenced is the witness that a coordinator lost the generation that had replaced a member, before that member's result was committed.
func (j *Judge) unfenced(key finding.Key, b finding.Breach, one, other delivery) excuse {
	p := j.run.OffsetsPartition(key.Group)
	if p == model.NoPartition || one.from == nil || one.poll.Member == other.poll.Member {
		return excuse{}
	}
	var committed time.Duration
	for _, id := range j.resultsOf(key.Group, b.Record) {
		if t := j.run.Transaction(id); t != nil && t.Outcome != model.Failed {
			committed = max(committed, t.Returned)
		}
	}
	from, to := min(one.from.Invoked, other.from.Invoked), max(one.from.Invoked, other.from.Invoked)
	return j.lossWhere(p, func(l loss) bool { return from <= l.writtenAt && l.writtenAt <= to && l.since <= committed }).
		under("__consumer_offsets can lose the generation that fences a member")
}

// overwrittenByEvicted reports whether a member still took a partition for its own after the group had given it to
// another, at some time between a record's first poll and a fetch. Its transaction names no generation, so nothing fences its offsets.
func (j *Judge) overwrittenByEvicted(key finding.Key, firstPoll, fetch *model.ConsumerOp) bool {
	all := j.consumerFacts(key).assignments
	for i, a := range all {
		if next := i + 1; next < len(all) && all[next].from < a.to && all[next].from <= fetch.Returned && a.to >= firstPoll.Returned {
			return true
		}
	}
	return false
}

// resultsOf returns the results that a group sent for a record, in order.
func (j *Judge) resultsOf(group int32, source model.RecordID) []model.RecordID {
	if j.results == nil {
		j.results = map[[2]int32][]model.RecordID{}
		for _, d := range j.run.History.Derivations {
			key := [2]int32{d.Group, int32(d.Source)}
			j.results[key] = append(j.results[key], d.Record)
		}
	}
	return j.results[[2]int32{group, int32(source)}]
}
