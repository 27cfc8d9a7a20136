package invariants

import (
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/model"
)

// member is one consumer on one partition.
type member struct {
	*checker
	group, number int32
	setup         *model.GroupSetup
	partition     *partition
	work          *work
	events        []*model.MemberEvent // those still to come

	position model.Offset      // or model.NoOffset
	moved    *model.ConsumerOp // the last step that set the position
	polled   model.Offset      // follows the last record polled since the position last moved by itself; or model.NoOffset
	furthest model.Offset      // the highest position of this assignment
	commits  int               // how many of the partition's commits precede the last poll
	lostIt   bool              // the member has been out of the group during this assignment
	committer
}

// checkConsumers follows each simulated consumer through its steps on each partition.
func (c *checker) checkConsumers(events index.MemberEvents) {
	ops, done := c.run.History.ConsumerOps, newWork(c.run)
	for p := range c.run.TopicOf {
		if c.partitions[p].corrupted {
			continue
		}
		members := map[[2]int32]*member{}
		var m *member
		for _, i := range c.run.ConsumerOps.Of(p) {
			op := &ops[i]
			if m == nil || m.group != op.Group || m.number != op.Member {
				key := [2]int32{op.Group, op.Member}
				if members[key] == nil {
					members[key] = &member{
						checker: c, group: op.Group, number: op.Member, setup: &c.run.Setup.Groups[op.Group], partition: &c.partitions[p],
						work: done, events: events.Of(op.Group, op.Member), position: model.NoOffset, polled: model.NoOffset,
					}
				}
				m = members[key]
			}
			if m.setup.Real {
				continue // the wire shows neither its assignments nor its seeks
			}
			for ; len(m.events) > 0 && m.events[0].Ops <= i; m.events = m.events[1:] {
				m.event(m.events[0])
			}
			m.step(op)
		}
	}
}

func (m *member) report(kind model.AnomalyKind, op *model.ConsumerOp, record model.RecordID, offset model.Offset, format string, args ...any) {
	at := op.Returned
	if op.Kind == model.OpCommit {
		at = op.Invoked
	}
	m.found.Add(finding.OfGroup(kind, m.partition.id, m.group), finding.Breach{
		Record: record, Offset: offset, Detail: fmt.Sprintf("at %v member %d ", at.Round(time.Microsecond), m.number) + fmt.Sprintf(format, args...),
	})
}

func (m *member) step(op *model.ConsumerOp) {
	switch op.Kind {
	case model.OpPoll:
		m.poll(op)
	case model.OpCommit:
		m.commit(op)
	case model.OpAssign, model.OpRevoke:
		if op.Kind == model.OpRevoke {
			m.checkCommittedOnRevoke(op)
		}
		m.moveTo(nil, model.NoOffset)
		m.furthest, m.lostIt = model.NoOffset, false
	default:
		if problem := m.whyNotMove(op); problem != "" {
			m.report(model.AnomalyWrongPosition, op, finding.NoRecord, op.Offset, "moved to offset %d, although %s", op.Offset, problem)
		}
		if m.run.GivesBack(op) {
			m.checkFinished(op, "went back only to")
		}
		if op.Kind == model.OpFetchCommitted {
			m.stored = op.Offset
			m.checkDeletedOffset(op)
		}
		m.moveTo(op, op.Offset)
	}
}

func (m *member) moveTo(op *model.ConsumerOp, offset model.Offset) {
	m.moved, m.position, m.polled, m.furthest = op, offset, model.NoOffset, max(m.furthest, offset)
	m.forgetPolls()
}

// whyNotMove says why a member had no reason to move its position, or returns "".
func (m *member) whyNotMove(op *model.ConsumerOp) string {
	switch op.Kind {
	case model.OpFetchCommitted:
		return when(m.moved != nil && !m.outputFailed, "it had a position, and had neither lost the partition nor failed to write its results")
	case model.OpSeek:
		if m.run.GivesBack(op) && m.setup.Style != model.SpringListener {
			return when(op.Offset >= m.polled, "it had not polled that far")
		}
		if m.run.GivesBack(op) {
			return when(op.Offset >= m.polled || m.run.LastFault(m.run.MemberTarget(m.group, m.number), m.moved.Returned, op.Returned, model.FailProcessing) == nil,
				"no record of its last poll had failed")
		}
		return when(!m.run.KeptPosition(op) && !slices.ContainsFunc(m.setup.Rewinds, func(r model.Rewind) bool { return r.At <= op.Returned && r.To <= op.Offset }),
			"the application had not asked to seek there")
	case model.OpTruncation:
		return when(m.position == model.NoOffset, "it had no position to be truncated")
	}
	policy := m.setup.Config.AutoOffsetReset
	if op.Returned < 0 && policy == model.ResetNone {
		policy = model.ResetEarliest // a group has to begin somewhere
	}
	if m.position != model.NoOffset && m.run.Setup.Release.ClientSwitches(m.setup.Client).WaitPastLogEnd {
		if policy = model.ResetEarliest; op.Offset <= m.position {
			return "its library waits at a position that is past the log's end"
		}
	}
	switch {
	case policy == model.ResetNone || (policy == model.ResetLatest) != (op.Kind == model.OpResetLatest):
		return "auto.offset.reset is " + string(policy)
	case m.moved == nil:
		return "it had not asked for the committed offset"
	case m.position != model.NoOffset && !m.wasRefused(op):
		return fmt.Sprintf("its position was %d, and no broker had found that out of range", m.position)
	}
	return ""
}

// wasRefused reports whether a leader has refused the member's position since the member reached it.
func (m *member) wasRefused(reset *model.ConsumerOp) bool {
	refusals := m.partition.refusals
	for _, s := range refusals[sort.Search(len(refusals), func(i int) bool { return refusals[i].At >= m.moved.Invoked }):] {
		if s.At > reset.Invoked {
			break
		}
		// A poll also moves past markers and aborted records, which the history does not show.
		if s.Kind == model.StepUnknownEpoch || s.First >= m.position {
			return true
		}
	}
	return false
}

func (m *member) poll(op *model.ConsumerOp) {
	if len(op.Entries) == 0 {
		return
	}
	last := op.Entries[len(op.Entries)-1]
	if m.position == model.NoOffset {
		m.report(model.AnomalyWrongPosition, op, last.Record, op.Offset, "polled from offset %d, although it had no position", op.Offset)
	}
	if m.lostIt && !m.noGeneration && m.setup.Config.ConsumerProtocol {
		m.report(model.AnomalyWrongPosition, op, last.Record, op.Offset, "polled on from offset %d, although it had been out of the group since it took the partition", op.Offset)
	}
	commits := m.partition.commits
	for m.commits < len(commits) && commits[m.commits].at <= op.Returned {
		m.commits++
	}
	if m.commits == 0 || commits[m.commits-1].end <= last.Offset {
		m.report(model.AnomalyUncommittedRead, op, last.Record, last.Offset, "received offset %d, although no leader's high watermark had passed it", last.Offset)
	}
	m.checkCommitDue(op)
	m.moved, m.position, m.polled, m.furthest = op, last.Offset+1, last.Offset+1, max(m.furthest, last.Offset+1)
}
