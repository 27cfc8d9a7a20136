package witness

import (
	"cmp"
	"sort"

	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/checkers/internal/promise"
	"github.com/kafkasim/kafkasim/model"
)

// commitWaited is the witness that a member committed this very record only after it had joined another generation,
// and that the record's next reader had asked for the committed offset by the time that commit was confirmed.
func (j *Judge) commitWaited(key finding.Key, before, again delivery) excuse {
	f, poll := j.consumerFacts(key), before.poll
	joined := j.nextEvent(key.Group, poll.Member, poll.Returned+1, model.MemberJoined)
	if joined == nil {
		return excuse{}
	}
	for _, commit := range f.commits[sort.Search(len(f.commits), func(i int) bool { return f.commits[i].Invoked >= joined.At }):] {
		if commit.Member != poll.Member {
			continue
		}
		// A member that is given the record again commits it again.
		first := again.poll.Member != poll.Member || commit.Invoked < again.poll.Returned
		return excuse{Rule: promise.CommitWaited}.when(first && j.run.CommitsLastRecord(poll, commit) && f.fetchBehind(again.from).Invoked <= commit.Returned)
	}
	return excuse{}
}

// libraryGaveUp is the witness for an event at which a member's library gave up, after a poll that it had not committed.
// The event counts only in a library that has the mechanism.
func (j *Judge) libraryGaveUp(e *model.MemberEvent, poll *model.ConsumerOp) excuse {
	fault := j.run.LastFault(j.run.MemberTarget(e.Group, e.Member), poll.Returned, e.At)
	if p := j.run.OffsetsPartition(e.Group); p != model.NoPartition {
		fault = cmp.Or(fault, j.run.LastFault(index.BrokerTarget(j.decisionAt(p, poll.Returned).Leader), poll.Returned, e.At))
	}
	switches := j.run.Setup.Release.ClientSwitches(j.run.Setup.Groups[e.Group].Client)
	if e.Kind == model.MemberOutOfRetries {
		return excuse{promise.ConsumerRestarted, fault}.when(switches.RestartAfterRetries)
	}
	return excuse{promise.PollFailed, fault}.when(switches.PollRaisesConnectionError)
}
