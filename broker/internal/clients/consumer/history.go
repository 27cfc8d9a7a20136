package consumer

import (
	"fmt"
	"strings"
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/model"
)

// entriesPerChunk is how many polled entries share an allocation.
const entriesPerChunk = 512

// record adds a step to the history, unless the process has exited earlier in this event.
func (c *Consumer) record(op model.ConsumerOp) {
	if c.process.Alive() {
		c.recorder.ConsumerOp(c.member, op)
	}
}

func (c *Consumer) note(kind model.MemberEventKind) {
	as := wire.Membership{Generation: wire.NoGeneration}
	if c.group != nil {
		as = c.group.Membership
	}
	c.recorder.MemberEvent(c.member, kind, as, c.process.Now())
}

// Standing returns how the consumer's requests have fared.
func (c *Consumer) Standing() model.MemberState {
	state := c.client.Standing()
	state.Group, state.Member = c.member.Group, c.member.Number
	return state
}

func (c *Consumer) recordOwnership(p *partition, kind model.ConsumerOpKind) {
	now := c.process.Now()
	c.record(model.ConsumerOp{Kind: kind, Partition: p.id, Offset: model.NoOffset, Invoked: now, Returned: now})
	if kind == model.OpAssign {
		c.process.Tracef("takes %v", p.name)
	} else {
		c.process.Tracef("gives up %v", p.name)
	}
}

func (c *Consumer) moved(p *partition, kind model.ConsumerOpKind, invoked time.Duration) {
	to := p.position.Offset
	c.record(model.ConsumerOp{Kind: kind, Partition: p.id, Offset: to, Invoked: invoked, Returned: c.process.Now()})
	if c.commitFirstPosition && kind == model.OpResetLatest && p.committed == model.NoOffset {
		c.commitPosition(p)
	}
	switch name := p.name; {
	case to == model.NoOffset:
	case kind == model.OpFetchCommitted:
		c.process.Tracef("resumes %v at the committed offset, %d", name, to)
	case kind == model.OpResetEarliest:
		c.process.Tracef("resets %v to the earliest offset, %d", name, to)
	case kind == model.OpResetLatest:
		c.process.Tracef("resets %v to the latest offset, %d", name, to)
	case kind == model.OpTruncation:
		c.process.Tracef("finds that %v was truncated, and goes back to offset %d", name, to)
	default:
		c.process.Tracef("moves in %v to offset %d", name, to)
	}
}

// recordPoll dates a poll from when its fetch was sent: the records were read some
// time after that, but perhaps long before they are handed over.
func (c *Consumer) recordPoll(p *partition, from model.Offset, records []fetched) {
	entries := c.roomFor(len(records))
	for i := range records {
		entries[i] = records[i].Entry
	}
	c.record(model.ConsumerOp{Kind: model.OpPoll, Partition: p.id, Offset: from, Entries: entries, Invoked: p.fetchedAt, Returned: c.process.Now()})
}

// roomFor gives a large poll an allocation of its own, since it could leave most of a chunk unused.
func (c *Consumer) roomFor(n int) (entries []model.Entry) {
	if n > entriesPerChunk/8 {
		return make([]model.Entry, n)
	}
	if len(c.entries) < n {
		c.entries = make([]model.Entry, entriesPerChunk)
	}
	entries, c.entries = c.entries[:n:n], c.entries[n:]
	return entries
}

// traceCommit leaves out the successful commits that follow every poll.
func (c *Consumer) traceCommit(offsets []wire.CommittedOffset, err wire.Error) {
	if err == wire.None && !c.commitOnTimer {
		return
	}
	parts := make([]string, len(offsets))
	for i, offset := range offsets {
		parts[i] = fmt.Sprintf("%v at %d", c.partition(offset.Partition).name, offset.Offset)
	}
	if list := strings.Join(parts, ", "); err == wire.None {
		c.process.Tracef("has committed %s", list)
	} else {
		c.process.Tracef("gets %v for its commit of %s", err, list)
	}
}
