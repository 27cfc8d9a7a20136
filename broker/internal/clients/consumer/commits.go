package consumer

import (
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/recorder"
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/model"
)

// fetchCommitted starts newly assigned partitions at the group's offsets.
func (c *Consumer) fetchCommitted() {
	var ids []model.PartitionID
	var sent []asked
	for _, p := range c.pending.inOrder() {
		if p.state != initializing || p.asking || !c.store.Reachable() {
			continue
		}
		if c.process.Now() < p.notBefore {
			c.alarm.NoLaterThan(p.notBefore)
			continue
		}
		p.asking, ids, sent = true, append(ids, p.id), append(sent, asked{p, p.version})
	}
	if len(ids) > 0 {
		c.askStore(ids, sent)
	}
}

func (c *Consumer) askStore(ids []model.PartitionID, sent []asked) {
	invoked := c.process.Now()
	c.store.Fetch(ids, func(offsets []wire.CommittedOffset, err wire.Error) {
		for i, p := range sent {
			switch {
			case !p.current():
			case err != wire.None:
				p.asking = false
				c.backOff(p.partition)
			default:
				c.startAt(p.partition, offsets[i], invoked)
			}
		}
		c.wake()
	})
}

func (c *Consumer) startAt(p *partition, committed wire.CommittedOffset, invoked time.Duration) {
	p.committed, p.failures = committed.Offset, 0
	c.seek(p, Position{committed.Offset, committed.Epoch})
	c.moved(p, model.OpFetchCommitted, invoked)
	if committed.Offset == model.NoOffset {
		c.resetByPolicy(p, "there is no committed offset")
	}
}

// Positions returns the offsets that an application stores with its results, or sends in their transaction.
// The library does not hear what becomes of them, so it cannot leave out those that have not changed.
func (c *Consumer) Positions() []wire.CommittedOffset { return c.offsets(false) }

// committable returns the offsets that a commit would store now.
func (c *Consumer) committable() []wire.CommittedOffset { return c.offsets(true) }

func (c *Consumer) offsets(onlyChanged bool) []wire.CommittedOffset {
	var offsets []wire.CommittedOffset
	for i, p := range c.partitions {
		if !p.positioned() {
			continue
		}
		at := c.app.Committable(p.id, p.position)
		if c.leavesOut(p, onlyChanged && at.Offset == p.committed) {
			continue
		}
		if !c.settings.DetectTruncation {
			at.Epoch = model.NoEpoch
		}
		if offsets == nil {
			offsets = make([]wire.CommittedOffset, 0, len(c.partitions)-i)
		}
		offsets = append(offsets, wire.CommittedOffset{Partition: p.id, Offset: at.Offset, Epoch: at.Epoch})
	}
	return offsets
}

// leavesOut reports whether a commit skips a partition. A consumer with its offsets in
// ZooKeeper writes only those that have changed, since each is a write of its own.
func (c *Consumer) leavesOut(p *partition, unchanged bool) bool {
	if c.config.Switches.CommitOnlyDelivered {
		return unchanged || !p.delivered
	}
	return c.settings.OffsetsInZooKeeper && unchanged
}

// fenced reports whether the member knows that the coordinator would refuse its commits.
func (c *Consumer) fenced() bool {
	return c.group != nil && !c.settings.OffsetsInZooKeeper && c.group.Generation == wire.NoGeneration
}

// commit sends one request, which stands in the history as unknown until it is answered.
func (c *Consumer) commit(offsets []wire.CommittedOffset, done func(wire.Error)) {
	var recorded recorder.CommitID
	if c.process.Alive() {
		recorded = c.recorder.Commit(c.member, offsets, c.process.Now())
	}
	c.store.Commit(offsets, func(err wire.Error) {
		if !c.process.Alive() {
			return
		}
		c.recorder.CommitEnded(recorded, OutcomeOf(err), c.process.Now())
		if err == wire.StaleMemberEpoch {
			c.note(model.MemberCommitStale)
		}
		for _, offset := range offsets {
			if err == wire.None {
				c.partition(offset.Partition).committed = offset.Offset
			}
		}
		if c.process.Tracing() {
			c.traceCommit(offsets, err)
		}
		done(err)
	})
}

// OutcomeOf counts a commit as failed only if its error always comes before the append.
func OutcomeOf(err wire.Error) model.Outcome {
	switch err {
	case wire.None:
		return model.Acked
	case wire.CoordinatorLoadInProgress, wire.IllegalGeneration, wire.UnknownMemberID, wire.RebalanceInProgress,
		wire.StaleMemberEpoch, wire.FencedInstanceID:
		return model.Failed
	default:
		return model.Unknown
	}
}

// CommitSync commits, and tries again after retriable errors for as long as default.api.timeout.ms.
// A [groupReader] has tries of its own, and a [runner] makes one.
func (c *Consumer) CommitSync(done func(ok bool)) {
	switch {
	case c.reader != nil:
		c.reader.commit(done)
	case c.runner != nil:
		c.commitSync(c.committable(), 0, wire.Error.Retriable, done)
	default:
		c.commitSync(c.committable(), c.settings.DefaultAPITimeout, wire.Error.Retriable, done)
	}
}

// commitSync commits, and tries again after the errors that it is told are retriable, until a timeout has passed.
func (c *Consumer) commitSync(offsets []wire.CommittedOffset, timeout time.Duration, retriable func(wire.Error) bool, done func(ok bool)) {
	began, retries := c.process.Now(), 0
	var attempt func()
	finish := func(err wire.Error) {
		if !retriable(err) || c.process.Now()-began >= timeout {
			done(err == wire.None)
			return
		}
		c.process.After(c.client.RetryBackoff(retries), attempt)
		retries++
	}
	attempt = func() {
		switch {
		case len(offsets) == 0:
			done(true)
		case c.fenced():
			done(false)
		case !c.store.Reachable():
			finish(wire.CoordinatorNotAvailable)
		default:
			c.commit(offsets, finish)
		}
	}
	attempt()
}

// commitPosition holds up poll until one partition's position is committed, or cannot be.
func (c *Consumer) commitPosition(p *partition) {
	c.firstCommits++
	offsets := []wire.CommittedOffset{{Partition: p.id, Offset: p.position.Offset, Epoch: model.NoEpoch}}
	c.commitSync(offsets, c.settings.DefaultAPITimeout, wire.Error.Retriable, func(bool) {
		c.firstCommits--
		c.wake()
	})
}

func (c *Consumer) commitOnRevoke(timeout time.Duration, done func()) {
	if !c.commitOnTimer {
		done()
		return
	}
	c.commitSync(c.committable(), timeout, wire.Error.Retriable, func(bool) { done() })
}

func (c *Consumer) restartAutoCommit() {
	if c.commitOnTimer {
		c.commitDue = false
		c.commitTimer.Reset(max(c.settings.AutoCommitInterval, time.Millisecond))
	}
}

// onCommitTimer commits at once, unless it is Java's auto-commit, which waits for a poll.
func (c *Consumer) onCommitTimer() {
	c.commitDue = true
	if c.settings.AutoCommit && !c.settings.BackgroundCommit {
		c.poll()
	} else {
		c.autoCommit()
	}
}

// autoCommit commits if that is due, and does not wait for the answer.
func (c *Consumer) autoCommit() {
	if !c.commitDue || c.committing || c.fenced() || c.Rebalancing() || !c.store.Reachable() {
		return
	}
	c.restartAutoCommit()
	if offsets := c.committable(); len(offsets) > 0 {
		c.committing = true
		c.commit(offsets, c.onAutoCommitted)
	}
}

func (c *Consumer) onAutoCommitted(err wire.Error) {
	c.committing = false
	if err.Retriable() && c.config.Switches.RetryAutoCommit {
		c.commitTimer.Reset(c.client.RetryBackoff(0))
	} else if c.commitDue {
		c.commitTimer.Reset(0)
	}
}
