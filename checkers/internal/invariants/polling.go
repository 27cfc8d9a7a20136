package invariants

import (
	"slices"
	"sort"
	"time"

	"github.com/kafkasim/kafkasim/model"
)

// checkLatePolls checks that a member leaves for max.poll.interval.ms only while its application is at work. It covers
// the applications that go back to poll once they have processed their records, and committed them if they must.
func (m *members) checkLatePolls(number int32) {
	g, events := m.setup, m.events.Of(m.group, number)
	if g.Style != model.PollLoop || g.Output != nil || g.Commit == model.CommitWithResult ||
		!slices.ContainsFunc(events, func(e *model.MemberEvent) bool { return e.Kind == model.MemberPolledLate }) {
		return
	}
	polls, commits, work := m.stepsOf(number)
	for _, e := range events {
		if e.Kind != model.MemberPolledLate {
			continue
		}
		poll := lastBefore(polls, e.At, func(op *model.ConsumerOp) time.Duration { return op.Returned })
		done := lastBefore(work, e.At, func(p *model.Processing) time.Duration { return p.At })
		if poll == nil || done == nil || done.At < poll.Returned || (model.Entry{Offset: done.Offset, Record: done.Record}) != poll.Entries[len(poll.Entries)-1] {
			continue
		}
		commit := lastBefore(commits, e.At, func(op *model.ConsumerOp) time.Duration { return op.Invoked })
		committed := g.Commit != model.CommitAfter || commit != nil && commit.Invoked >= done.At && commit.Outcome == model.Acked && commit.Returned < e.At
		if committed && m.run.LastFault(m.run.MemberTarget(m.group, number), done.At, e.At, model.Pause) == nil {
			m.breach(model.AnomalyNeedlessEviction, poll.Partition, e.At, "member %d left for max.poll.interval.ms, although it had finished its last poll at %v",
				number, done.At.Round(time.Microsecond))
		}
	}
}

// stepsOf returns a member's polls that had records, its commits and its processings, on all partitions and in order.
func (m *members) stepsOf(number int32) (polls, commits []*model.ConsumerOp, work []*model.Processing) {
	h := m.run.History
	for i := range h.ConsumerOps {
		switch op := &h.ConsumerOps[i]; {
		case op.Group != m.group || op.Member != number:
		case op.Kind == model.OpPoll && len(op.Entries) > 0:
			polls = append(polls, op)
		case op.Kind == model.OpCommit:
			commits = append(commits, op)
		}
	}
	for i := range h.Processings {
		if p := &h.Processings[i]; p.Group == m.group && p.Member == number {
			work = append(work, p)
		}
	}
	return polls, commits, work
}

// lastBefore returns the last of some steps that came before an instant, or nil.
func lastBefore[T any](steps []*T, instant time.Duration, at func(*T) time.Duration) *T {
	if n := sort.Search(len(steps), func(i int) bool { return at(steps[i]) >= instant }); n > 0 {
		return steps[n-1]
	}
	return nil
}
