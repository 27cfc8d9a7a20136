package invariants

import (
	"sort"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/model"
)

// checkLatePolls checks that a member leaves for max.poll.interval.ms only while its application is at work. It covers
// the applications that go back to poll once they have processed their records, and committed them if they must.
func (m *members) checkLatePolls() {
	if g := m.setup; g.Style != model.PollLoop || g.Output != nil || g.Commit == model.CommitWithResult {
		return
	}
	var steps map[int32]*memberSteps
	for number := range int32(m.setup.Members) {
		for _, e := range m.events.Of(m.group, number+1) {
			if e.Kind != model.MemberPolledLate {
				continue
			}
			if steps == nil {
				steps = m.stepsByMember()
			}
			m.checkLatePoll(e, steps[e.Member])
		}
	}
}

func (m *members) checkLatePoll(e *model.MemberEvent, steps *memberSteps) {
	poll := lastBefore(steps.polls, e.At, func(op *model.ConsumerOp) time.Duration { return op.Returned })
	done := lastBefore(steps.work, e.At, func(p *model.Processing) time.Duration { return p.At })
	if poll == nil || done == nil || done.At < poll.Returned || (model.Entry{Offset: done.Offset, Record: done.Record}) != poll.Entries[len(poll.Entries)-1] {
		return
	}
	commit := lastBefore(steps.commits, e.At, func(op *model.ConsumerOp) time.Duration { return op.Invoked })
	committed := m.setup.Commit != model.CommitAfter || commit != nil && commit.Invoked >= done.At && commit.Outcome == model.Acked && commit.Returned < e.At
	if committed && m.run.LastFault(m.run.MemberTarget(m.group, e.Member), done.At, e.At, model.Pause) == nil {
		m.breach(model.AnomalyNeedlessEviction, poll.Partition, e.At, "member %d left for max.poll.interval.ms, although it had finished its last poll at %v",
			e.Member, done.At.Round(time.Microsecond))
	}
}

// longIdle is far longer than an application needs from the end of its work to its commit.
const longIdle = 10 * time.Second

// checkPromptCommits checks that a poll loop which commits after its work does so at once. Otherwise
// a member that has stopped, and that some timer wakes much later, would only look slow.
func (m *members) checkPromptCommits() {
	g := m.setup
	if g.Style != model.PollLoop || g.Commit != model.CommitAfter && g.Output == nil || g.Config.OffsetsInZooKeeper || index.TransactionalOutput(m.run.Setup, g) {
		return
	}
	all := m.stepsByMember()
	for number := range int32(g.Members) {
		steps, last := all[number+1], -model.Never
		for _, commit := range steps.commits {
			poll := lastBefore(steps.polls, commit.Invoked, func(op *model.ConsumerOp) time.Duration { return op.Returned })
			if poll != nil && poll.Partition == commit.Partition && commit.Offset > poll.Entries[0].Offset {
				if last < poll.Returned && commit.Invoked-poll.Returned > longIdle {
					m.checkIdle(steps, poll, commit)
				}
				last = commit.Invoked
			}
		}
	}
}

// checkIdle judges the time between a poll and the first commit of it.
func (m *members) checkIdle(steps *memberSteps, poll, commit *model.ConsumerOp) {
	events := m.events.Since(m.group, poll.Member, poll.Returned)
	if len(events) > 0 && events[0].At <= commit.Invoked || m.run.LastFault(m.run.MemberTarget(m.group, poll.Member), poll.Returned, commit.Invoked) != nil {
		return
	}
	busyUntil := max(poll.Returned, m.resultsEnd(poll.Returned, commit.Invoked))
	if done := lastBefore(steps.work, commit.Invoked+1, func(p *model.Processing) time.Duration { return p.At }); done != nil {
		busyUntil = max(busyUntil, done.At)
	}
	if commit.Invoked-busyUntil > longIdle {
		m.breach(model.AnomalyCommitOverdue, poll.Partition, commit.Invoked, "member %d committed its poll, although it had finished with that poll at %v",
			poll.Member, busyUntil.Round(time.Microsecond))
	}
}

// resultsEnd returns when the last of the results ended that the group sent between two instants, or the first instant.
func (m *members) resultsEnd(from, to time.Duration) time.Duration {
	h, end := m.run.History, from
	sent := func(i int) *model.Send { return &h.Sends[h.Derivations[i].Record] }
	for i := sort.Search(len(h.Derivations), func(i int) bool { return sent(i).Invoked >= from }); i < len(h.Derivations) && sent(i).Invoked < to; i++ {
		if h.Derivations[i].Group == m.group {
			end = max(end, sent(i).Returned)
		}
	}
	return end
}

// memberSteps is a member's polls that had records, its commits and its processings, on all partitions and in order.
type memberSteps struct {
	polls, commits []*model.ConsumerOp
	work           []*model.Processing
}

func (m *members) stepsByMember() map[int32]*memberSteps {
	h, all := m.run.History, map[int32]*memberSteps{}
	for number := range int32(m.setup.Members) {
		all[number+1] = &memberSteps{}
	}
	for i := range h.ConsumerOps {
		op := &h.ConsumerOps[i]
		switch steps := all[op.Member]; {
		case op.Group != m.group || steps == nil:
		case op.Kind == model.OpPoll && len(op.Entries) > 0:
			steps.polls = append(steps.polls, op)
		case op.Kind == model.OpCommit:
			steps.commits = append(steps.commits, op)
		}
	}
	for i := range h.Processings {
		if p := &h.Processings[i]; p.Group == m.group && all[p.Member] != nil {
			all[p.Member].work = append(all[p.Member].work, p)
		}
	}
	return all
}

// lastBefore returns the last of some steps that came before an instant, or nil.
func lastBefore[T any](steps []*T, instant time.Duration, at func(*T) time.Duration) *T {
	if n := sort.Search(len(steps), func(i int) bool { return at(steps[i]) >= instant }); n > 0 {
		return steps[n-1]
	}
	return nil
}
