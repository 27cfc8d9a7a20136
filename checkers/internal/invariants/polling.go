package invariants

import (
	"sort"
	"time"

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
