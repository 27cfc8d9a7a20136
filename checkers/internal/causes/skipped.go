package causes

import (
	"cmp"
	"slices"

	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/model"
)

// progress is how one group went past the records that it skipped in one partition.
type progress struct {
	*Analysis
	finding.Key
	affected []finding.Breach // by offset
	steps    []SkipSteps      // one for each of affected
	// results is the last record that the group sent for each input.
	results       map[model.RecordID]model.RecordID
	firstPosition *model.ConsumerOp   // the step that first gave the group a position
	lastPoll      *model.ConsumerOp   // of any member
	carried       []*model.ConsumerOp // see [index.Run.CarriedCommits]
	moves         map[*model.ConsumerOp]Reason
	crashes       map[crash]bool
}

// SkipSteps is the latest step of each kind that took the group past one record's offset.
type SkipSteps struct {
	reset     *model.ConsumerOp // the last reset that passed it
	revisited bool              // a poll or a jump has come to its offset since that reset
	Received  *model.ConsumerOp // a poll that returned the record
	Committed *model.ConsumerOp // the first commit past it by the member that received it
	Replaced  *model.ConsumerOp // a poll that returned another record there
	Jumped    *model.ConsumerOp // a step that went past it, with nothing there
	// dropped says that the member polled again with no commit confirmed, although it commits first.
	dropped bool
	// resumed is a fetch of an offset that an operator had committed past it, if no poll has returned it since.
	resumed *model.ConsumerOp
	Result  model.RecordID // the record's result, in a group with an output
}

// cursor is one member's place in the partition.
type cursor struct {
	member      int32
	position    model.Offset
	uncommitted []int // indexes of the skipped records that the member has received and not committed
	unconfirmed []int // those of its last poll, until a commit is acknowledged
}

func (an *Analysis) followGroup(key finding.Key, affected []finding.Breach) *progress {
	p := &progress{Analysis: an, Key: key, affected: affected, steps: make([]SkipSteps, len(affected)), moves: map[*model.ConsumerOp]Reason{}, crashes: map[crash]bool{}}
	p.carried = an.Run.CarriedCommits(key.Partition, key.Group)
	cursors := map[int32]*cursor{}
	var furthest model.Offset
	for _, i := range an.Run.ConsumerOps.Of(int(key.Partition)) {
		op := &an.Run.History.ConsumerOps[i]
		if op.Group != key.Group {
			continue
		}
		if cursors[op.Member] == nil || op.Kind == model.OpAssign {
			cursors[op.Member] = &cursor{member: op.Member, position: model.NoOffset}
		}
		c := cursors[op.Member]
		if op.Kind == model.OpCommit && len(c.unconfirmed) > 0 && p.polledSince(p.steps[c.unconfirmed[0]].Received, int(i)) {
			p.drop(c)
		}
		p.step(c, op, furthest)
		if furthest = max(furthest, c.position); p.firstPosition == nil && c.position != model.NoOffset {
			p.firstPosition = op
		}
	}
	if an.Run.Setup.Groups[key.Group].Output != nil {
		p.results = map[model.RecordID]model.RecordID{}
		for _, d := range an.Run.History.Derivations {
			if d.Group == key.Group {
				p.results[d.Source] = d.Record
			}
		}
	}
	return p
}

// step follows a member through one op. No member has yet been at or past furthest.
func (p *progress) step(c *cursor, op *model.ConsumerOp, furthest model.Offset) {
	switch op.Kind {
	case model.OpPoll:
		p.poll(c, op)
		p.lastPoll = op
	case model.OpCommit:
		if op.Outcome != model.Failed {
			p.commit(c, op)
		}
	case model.OpResetLatest, model.OpResetEarliest, model.OpSeek:
		for i, end := p.between(c.position, op.Offset); i < end; i++ {
			p.steps[i].reset, p.steps[i].revisited = op, false
		}
		c.position = op.Offset
	case model.OpFetchCommitted:
		if p.Run.ResetBehind(op) != nil {
			p.passByReset(op)
		}
		if p.Run.KeptPosition(op) {
			p.passByCarriedCommit(op)
		} else {
			p.jump(furthest, op.Offset, op)
		}
		c.position, c.uncommitted = op.Offset, nil
	case model.OpTruncation:
		p.jump(c.position, op.Offset, op) // polls move a member past aborted records, and the history does not show that
		c.position = op.Offset
	case model.OpRevoke:
		p.drop(c)
	case model.OpAssign:
	}
}

// passByReset marks the records that the group had yet to get past, when a member resumed at an operator's offset.
func (p *progress) passByReset(fetch *model.ConsumerOp) {
	for i, end := p.between(0, fetch.Offset); i < end; i++ {
		if m := &p.steps[i]; m.Committed == nil && (m.Received != nil || m.reset == nil && m.Replaced == nil && m.Jumped == nil) {
			m.resumed = fetch
		}
	}
}

// passByCarriedCommit marks the records that the group had yet to get past, when a member resumed at an offset of the deleted topic.
func (p *progress) passByCarriedCommit(fetch *model.ConsumerOp) {
	for i, end := p.between(0, fetch.Offset); i < end; i++ {
		if m := &p.steps[i]; m.Committed == nil && (m.reset == nil || m.revisited) && m.Replaced == nil && m.Jumped == nil {
			m.reset, m.revisited = fetch, false
		}
	}
}

// between returns the indexes of the skipped records from one offset to below another.
func (p *progress) between(from, to model.Offset) (first, end int) {
	compare := func(h finding.Breach, offset model.Offset) int { return cmp.Compare(h.Offset, offset) }
	first, _ = slices.BinarySearchFunc(p.affected, from, compare)
	end, _ = slices.BinarySearchFunc(p.affected, to, compare)
	return first, end
}

func (p *progress) jump(from, to model.Offset, op *model.ConsumerOp) {
	if from == model.NoOffset || from >= to {
		return
	}
	for i, end := p.between(from, to); i < end; i++ {
		p.steps[i].revisited, p.steps[i].Jumped = true, op
	}
}

func (p *progress) poll(c *cursor, op *model.ConsumerOp) {
	p.drop(c)
	for _, e := range op.Entries {
		p.jump(c.position, e.Offset, op)
		c.position = e.Offset + 1
		if e.Offset < p.affected[0].Offset || e.Offset > p.affected[len(p.affected)-1].Offset {
			continue
		}
		for i, end := p.between(e.Offset, e.Offset+1); i < end; i++ {
			m := &p.steps[i]
			if m.revisited = true; e.Record == p.affected[i].Record {
				m.Received, m.Committed, m.dropped, m.resumed = op, nil, false, nil
				c.uncommitted, c.unconfirmed = append(c.uncommitted, i), append(c.unconfirmed, i)
			} else {
				m.Replaced = op
			}
		}
	}
}

func (p *progress) commitsFirst() bool {
	return p.Run.Setup.Groups[p.Group].Commit == model.CommitBefore
}

// polledSince reports whether a member polled again, on any partition, between a poll and a later step of the history.
func (p *progress) polledSince(poll *model.ConsumerOp, step int) bool {
	for i := step - 1; i >= 0; i-- {
		if op := &p.Run.History.ConsumerOps[i]; op.Kind == model.OpPoll && op.Group == poll.Group && op.Member == poll.Member {
			return op.Returned > poll.Returned
		}
	}
	return false
}

// drop notes that a member has lived to move on from its last poll.
func (p *progress) drop(c *cursor) {
	for _, i := range c.unconfirmed {
		if m := &p.steps[i]; m.Received.Member == c.member { // otherwise another member has received it since
			m.dropped = p.commitsFirst()
		}
	}
	c.unconfirmed = nil
}

func (p *progress) commit(c *cursor, op *model.ConsumerOp) {
	if op.Outcome == model.Acked {
		c.unconfirmed = nil
	}
	// A commit that is retried from the deleted topic takes the group past records only once it is fetched.
	if !slices.ContainsFunc(p.carried, func(old *model.ConsumerOp) bool { return old.Offset == op.Offset }) {
		p.jump(c.position, op.Offset, op)
		p.commitKeptPosition(c, op)
	}
	for len(c.uncommitted) > 0 && p.affected[c.uncommitted[0]].Offset < op.Offset {
		p.steps[c.uncommitted[0]].Committed, c.uncommitted = op, c.uncommitted[1:]
	}
	p.commitAfterRejoin(op)
}

// commitKeptPosition handles a late commit of the position that a member kept from a deleted topic. The member may
// have moved back since, but the commit takes the group past the records again, so the kept position stays their cause.
func (p *progress) commitKeptPosition(c *cursor, commit *model.ConsumerOp) {
	for i, end := p.between(c.position, commit.Offset); i < end; i++ {
		if m := &p.steps[i]; m.reset != nil && m.reset.Member == commit.Member && m.reset.Offset == commit.Offset && m.Received == nil && p.Run.KeptPosition(m.reset) {
			m.revisited = false
		}
	}
}

// unsettled reports whether the run ended with the group behind on the partition.
func (p *progress) unsettled() bool {
	return slices.ContainsFunc(p.Run.History.Unsettled, func(s model.Straggler) bool { return s.Group == p.Group && s.Partition == p.Partition })
}

func (p *progress) whySkipped(i int) Reason {
	m := &p.steps[i]
	result, sent := p.results[p.affected[i].Record]
	m.Result = result
	switch skips := p.Run.Skips(p.Group, p.affected[i].Record); {
	case len(skips) > 0 && (!sent || !p.acked(result)):
		return Reason{Cause: model.CauseProcessingFailed, Fault: p.Run.FailedBy(skips[len(skips)-1])}
	case !p.affected[i].Severe, sent && m.Committed == nil && !p.acked(result) && p.unsettled():
		return Reason{Cause: model.CauseNeverCaughtUp}
	case m.resumed != nil && (!sent || !p.acked(result)):
		return Reason{Cause: model.CauseOffsetsReset, Op: m.resumed, Fault: p.Run.ResetFault(p.Run.ResetBehind(m.resumed))}
	case m.reset != nil && (!m.revisited || p.cameTooLate(m, sent)):
		return p.whyMoved(m.reset)
	case sent && (m.Committed != nil || m.Replaced == nil || p.acked(result)):
		return Reason{Cause: model.CauseResultLost}
	case m.Committed != nil && (m.dropped || p.commitsFirst() && m.Committed.Outcome != model.Acked && p.interruption(m.Received, m.Committed) == nil):
		return Reason{Cause: model.CauseCommitFailed}
	case m.Committed != nil:
		return Reason{Cause: model.CauseCommittedEarly, Fault: p.interruption(m.Received, m.Committed)}
	case m.Replaced != nil:
		return p.whyPassed(i, m.Replaced)
	case m.Received != nil && p.commitsFirst():
		return Reason{Cause: model.CauseCommitFailed}
	case m.Jumped != nil:
		return p.whyPassed(i, m.Jumped)
	case m.Received != nil && p.Run.Setup.Groups[p.Group].Commit == model.CommitWithResult:
		return p.whyPassed(i, m.Received) // only a higher offset of its own makes the database ignore a result
	case m.Received == nil && p.writtenAfterLastPoll(i):
		m.Jumped = p.lastPoll // the member went on past markers or aborted records, and no later step shows how far
		return p.whyPassed(i, m.Jumped)
	}
	return Reason{Cause: model.CauseOther}
}

func (p *progress) writtenAfterLastPoll(i int) bool {
	r, written := p.Place(p.affected[i].Record)
	return written && p.lastPoll != nil && p.lastPoll.Returned < r.At
}

// whyMoved is for a record that a reset or a seek took the group past.
func (p *progress) whyMoved(move *model.ConsumerOp) Reason {
	why, known := p.moves[move]
	switch {
	case known:
	case p.Run.KeptPosition(move):
		why = Reason{Cause: model.CauseTopicRecreated, Op: move, Fault: p.Run.CreatedBy(p.Partition)}
	case move.Kind != model.OpResetLatest:
		why = Reason{Cause: model.CauseLogStartMovedBack, Op: move}
	case move == p.firstPosition && p.Run.CreatedBy(p.Partition) != nil && !p.resetBefore(move):
		why = Reason{Cause: model.CauseNewPartition, Op: move, Fault: p.Run.CreatedBy(p.Partition)}
	default:
		why = Reason{Cause: model.CauseResetToLatest, Op: move}
	}
	p.moves[move] = why
	return why
}

// resetBefore reports whether an operator had given the group an offset in the partition before a move.
func (p *progress) resetBefore(move *model.ConsumerOp) bool {
	return slices.ContainsFunc(p.Run.History.OffsetResets, func(op model.ConsumerOp) bool {
		return op.Group == p.Group && op.Partition == p.Partition && op.Outcome == model.Acked && op.Returned <= move.Invoked
	})
}

// cameTooLate reports whether a poll that followed a reset past a record could no longer count. Its member had been
// replaced, or its result was refused, or the database had already passed that offset.
func (p *progress) cameTooLate(m *SkipSteps, sent bool) bool {
	replaced := m.Received != nil && m.Received.Member != m.reset.Member && m.reset.Kind == model.OpResetLatest
	return m.Committed == nil && (replaced || sent && !p.acked(m.Result) || p.Run.Setup.Groups[p.Group].Commit == model.CommitWithResult)
}

// interruption returns the fault that ended a member's process after it had committed a poll, or nil.
func (p *progress) interruption(poll, commit *model.ConsumerOp) *model.AppliedFault {
	group := &p.Run.Setup.Groups[p.Group]
	member := model.Target{Kind: model.TargetConsumer, Name: group.Name, Index: int(poll.Member)}
	var first *model.AppliedFault
	for i := range p.Run.History.Faults {
		f := &p.Run.History.Faults[i]
		crashes := f.Verb == model.FailProcessing && f.Ended >= commit.Invoked && p.crashedDuring(f, poll.Member)
		if (crashes || index.EndsProcess(f.Verb) && f.At >= commit.Invoked) && slices.Contains(f.Struck, member) && (first == nil || f.At < first.At) {
			first = f
		}
	}
	return first
}

// crashedDuring reports whether a member exited because its processing failed, while a fault was in force.
func (p *progress) crashedDuring(f *model.AppliedFault, member int32) bool {
	crashed, known := p.crashes[crash{f, member}]
	if !known {
		crashed = slices.ContainsFunc(p.Run.History.FailedProcessings, func(failed model.FailedProcessing) bool {
			return failed.Action == model.OnErrorCrash && failed.Group == p.Group && failed.Member == member && f.At <= failed.At && failed.At <= f.Ended
		})
		p.crashes[crash{f, member}] = crashed
	}
	return crashed
}

type crash struct {
	fault  *model.AppliedFault
	member int32
}

func (p *progress) acked(id model.RecordID) bool {
	outcome, _ := p.Run.Outcome(id)
	return outcome == model.Acked
}

// whyPassed is for a record that was not at its offset when op took the group past it.
func (p *progress) whyPassed(i int, op *model.ConsumerOp) Reason {
	l := p.LeadersOf(p.Partition)
	r, written := p.Place(p.affected[i].Record)
	if fault := p.firstFault(model.Corrupt, model.NoBroker, 0, op.Returned); fault != nil && written && r.At <= op.Returned && op != p.steps[i].Replaced {
		return Reason{Cause: model.CauseCorruption, Fault: fault}
	}
	// The group read a log other than the final one, which takes a change of leader.
	if written && len(l.terms) > 1 {
		if writtenIn := l.writingTerm(r); writtenIn >= 0 {
			return Reason{Cause: model.CauseOffsetReused, WritingTerm: l.terms[writtenIn]}
		}
	}
	return Reason{Cause: model.CauseOther}
}
