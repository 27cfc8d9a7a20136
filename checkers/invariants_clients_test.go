package checkers_test

import (
	"testing"
	"time"

	"github.com/kafkasim/kafkasim/model"
)

func TestInvariantsOfSequences(t *testing.T) {
	const broken = model.AnomalySequenceBroken
	// second appends two batches. The first has sequence 0 of the producer's epoch 1.
	second := func(c *cluster, epoch int16, sequence int32) {
		c.produce(2)
		appends := c.Facts.Appends
		appends[0].ProducerEpoch, appends[1].ProducerEpoch, appends[1].Sequence = 1, epoch, sequence
	}
	checkInvariants(t, []invariant{
		{"a batch twice", broken, "sequence 0 of a producer's epoch 1", func(c *cluster, bad bool) { second(c, 1, either[int32](bad, 0, 1)) }},
		{"a gap", broken, "sequence 2 of a producer's epoch 1", func(c *cluster, bad bool) { second(c, 1, either[int32](bad, 2, 1)) }},
		{"an old epoch", broken, "sequence 0 of a producer's epoch 0", func(c *cluster, bad bool) { second(c, either[int16](bad, 0, 2), 0) }},
		{"a new epoch not from 0", broken, "sequence 1 of a producer's epoch 2", func(c *cluster, bad bool) { second(c, 2, either[int32](bad, 1, 0)) }},
		{"a batch that the new leader has", broken, "broker 2 appended sequence 0", func(c *cluster, bad bool) {
			c.write()
			c.replicate(either(bad, brokers{2}, nil)...)
			c.elect(2, model.ElectedFromISR, 2, 3)
			c.write()
			c.Facts.Appends[1].Sequence = 0
		}},
	})
}

func TestInvariantsOfRetries(t *testing.T) {
	const needless, timeout, outOfOrder = model.AnomalyNeedlessRetry, "REQUEST_TIMED_OUT", "OUT_OF_ORDER_SEQUENCE_NUMBER"
	// retry sends a record twice, and returns the first attempt.
	retry := func(c *cluster, failure string, epoch int16) *model.Attempt {
		c.send(refused(), try{model.Unknown, model.NoOffset, epoch})
		c.History.Attempts[0].Error = failure
		return &c.History.Attempts[0]
	}
	checkInvariants(t, []invariant{
		{"without a failure", needless, "had not failed", func(c *cluster, bad bool) { retry(c, either(bad, "", timeout), 0) }},
		{"before the answer", needless, "still under way", func(c *cluster, bad bool) {
			retry(c, timeout, 0).Returned += either(bad, time.Second, 0)
		}},
		{"too often", needless, "retries is 0", func(c *cluster, bad bool) {
			c.Setup.Producers[0].Config.Retries = either(bad, 0, 1)
			retry(c, timeout, 0)
		}},
		{"beside the batch before it", needless, "one batch at a time", func(c *cluster, bad bool) {
			c.produce(1)
			c.send(refused(), timedOut())
			c.History.Attempts[1].Error = timeout
			c.History.Attempts[0].Returned += either(bad, time.Second, 0)
			c.History.Sends[0].Returned = c.History.Attempts[0].Returned
		}},
		{"a split is no retry", needless, "retries is 0", func(c *cluster, bad bool) {
			c.Setup.Producers[0].Config.Retries = 0
			retry(c, either(bad, timeout, "MESSAGE_TOO_LARGE"), 0)
		}},
		{"a bump after a timeout", needless, "raised its epoch to 1", func(c *cluster, bad bool) {
			retry(c, either(bad, timeout, outOfOrder), 1)
		}},
		{"a bump for a batch that only overtook another", needless, "raised its epoch to 1", func(c *cluster, bad bool) {
			c.produce(1)
			c.send(refused(), try{model.Unknown, model.NoOffset, 1})
			c.History.Attempts[1].Error = outOfOrder
			c.History.Sends[0].Returned += either(bad, time.Second, 0)
		}},
		{"no bump although nothing can fill the gap", needless, "again in the same epoch", func(c *cluster, bad bool) {
			c.produce(1)
			c.send(refused(), try{model.Unknown, model.NoOffset, either[int16](bad, 0, 1)})
			c.History.Attempts[1].Error = outOfOrder
		}},
		{"no bump after the batch before timed out", needless, "again in the same epoch", func(c *cluster, bad bool) {
			c.send(timedOut())
			c.send(refused(), timedOut())
			c.History.Attempts[1].Error = outOfOrder
			c.History.Failures = []model.Failure{{Cause: either(bad, model.CauseDeliveryTimeout, timeout), Records: []model.RecordID{0}}}
		}},
		{"two bumps for one batch given up", needless, "raised its epoch to 2", func(c *cluster, bad bool) {
			c.send(timedOut())
			c.produce(2)
			c.History.Attempts[1].ProducerEpoch, c.History.Attempts[2].ProducerEpoch = 1, either[int16](bad, 2, 1)
		}},
	})
}

func TestInvariantsOfFailures(t *testing.T) {
	const needless, silent, unfaulted = model.AnomalyNeedlessFailure, "had sent nothing", "no fault had struck"
	// fail offers a record, whose one attempt is refused, and ends it for a cause after a wait.
	fail := func(c *cluster, cause model.Cause, wait time.Duration) *model.Send {
		send := c.send(refused())
		send.Returned += wait
		c.History.Failures = []model.Failure{{Cause: cause, Records: []model.RecordID{0}}}
		return send
	}
	checkInvariants(t, []invariant{
		{"a timeout after a long silence", needless, silent, func(c *cluster, bad bool) {
			fail(c, model.CauseDeliveryTimeout, either(bad, time.Minute, 35*time.Second))
		}},
		{"a silence for want of a leader", needless, silent, func(c *cluster, bad bool) {
			if fail(c, model.CauseDeliveryTimeout, time.Minute); !bad {
				c.elect(model.NoBroker, model.ElectedNobody)
			}
		}},
		{"a silence while a broker is down", needless, silent, func(c *cluster, bad bool) {
			if fail(c, model.CauseDeliveryTimeout, time.Minute); !bad {
				c.report(model.EventClosed, 3)
			}
		}},
		{"a record that never has an outcome", needless, "still had no outcome", func(c *cluster, bad bool) {
			c.send(timedOut()).Returned = model.Never
			c.now += either(bad, time.Minute, time.Second)
			c.final(0)
		}},
		{"a fencing before any fault", needless, unfaulted, func(c *cluster, bad bool) {
			if !bad {
				c.strike(model.Pause, 1)
			}
			fail(c, "INVALID_PRODUCER_EPOCH", 0)
		}},
		{"a fencing of an id that can expire", needless, unfaulted, func(c *cluster, bad bool) {
			c.Setup.Broker.TransactionalIDExpiration = either(bad, 168*time.Hour, time.Second)
			fail(c, "INVALID_PRODUCER_ID_MAPPING", 0)
		}},
	})
}

func TestInvariantsOfPositions(t *testing.T) {
	const wrong = model.AnomalyWrongPosition
	checkInvariants(t, []invariant{
		{"a read above the high watermark", model.AnomalyUncommittedRead, "received offset 0", func(c *cluster, bad bool) {
			c.assign(0)
			c.write()
			c.replicate(2, 3)
			if !bad {
				c.commit()
			}
			c.consume(0)
			c.commit()
		}},
		{"out of range within the log", wrong, "offset 1 is out of range", func(c *cluster, bad bool) {
			c.produce(1)
			c.take(model.StepOutOfRange, 1).First = either[model.Offset](bad, 1, 2)
		}},
		{"a poll from nowhere", wrong, "it had no position", func(c *cluster, bad bool) {
			c.produce(1)
			c.assign(either(bad, model.NoOffset, 0))
			c.consume(0)
		}},
		{"back to the committed offset", wrong, "had neither lost the partition", func(c *cluster, bad bool) {
			c.assign(0)
			if !bad {
				c.memberEvent(model.MemberOutputFailed)
			}
			c.step(1, model.OpFetchCommitted, 0)
		}},
		{"a seek before its time", wrong, "had not asked to seek", func(c *cluster, bad bool) {
			c.Setup.Groups[0].Rewinds = []model.Rewind{{At: either(bad, time.Second, 0)}}
			c.assign(1)
			c.step(1, model.OpSeek, 0)
		}},
		{"a truncation of nothing", wrong, "no position to be truncated", func(c *cluster, bad bool) {
			c.assign(either(bad, model.NoOffset, 1))
			c.step(1, model.OpTruncation, 0)
		}},
		{"a reset to the wrong end", wrong, "auto.offset.reset is earliest", func(c *cluster, bad bool) {
			c.assign(model.NoOffset)
			c.step(1, either(bad, model.OpResetLatest, model.OpResetEarliest), 0)
		}},
		{"a reset without a policy", wrong, "auto.offset.reset is none", func(c *cluster, bad bool) {
			c.Setup.Groups[0].Config.AutoOffsetReset = either(bad, model.ResetNone, model.ResetEarliest)
			c.assign(model.NoOffset)
			c.step(1, model.OpResetEarliest, 0)
		}},
		{"a reset before the offset fetch", wrong, "had not asked for the committed offset", func(c *cluster, bad bool) {
			c.step(1, model.OpAssign, model.NoOffset)
			if !bad {
				c.step(1, model.OpFetchCommitted, model.NoOffset)
			}
			c.step(1, model.OpResetEarliest, 0)
		}},
		{"a reset from a committed offset", wrong, "no broker had found that out of range", func(c *cluster, bad bool) {
			c.assign(5)
			if !bad {
				c.take(model.StepOutOfRange, 1).First = 5
			}
			c.step(1, model.OpResetEarliest, 0)
		}},
	})
}

// reading starts a cluster with two records, of which member 1 has processed the first.
func (c *cluster) reading(commit model.CommitMode) {
	g := &c.Setup.Groups[0]
	g.Commit, g.Config.AutoCommit, g.Config.AutoCommitInterval = commit, commit == model.CommitAuto, 5*time.Second
	c.produce(2)
	c.assign(0)
	c.consume(0)
}

func TestInvariantsOfWhatACommitCovers(t *testing.T) {
	const ahead = model.AnomalyCommitAhead
	checkInvariants(t, []invariant{
		{"unfinished work", ahead, "had not finished with offset 1", func(c *cluster, bad bool) {
			c.reading(model.CommitAuto)
			c.Setup.Groups[0].Config.BackgroundCommit = !bad
			c.poll(1, 1)
			c.step(1, model.OpCommit, 2)
			c.process(1, 1)
		}},
		{"a record that never came", ahead, "had never received offset 1", func(c *cluster, bad bool) {
			c.reading(model.CommitAfter)
			c.step(1, model.OpCommit, 2)
			c.final(0, 0, either(bad, 1, gap))
		}},
		{"less than was polled", model.AnomalyCommitOverdue, "had polled up to 1", func(c *cluster, bad bool) {
			c.reading(model.CommitAfter)
			c.step(1, model.OpCommit, either[model.Offset](bad, 0, 1))
		}},
	})
}

func TestInvariantsOfWhenACommitIsDue(t *testing.T) {
	const overdue, polled = model.AnomalyCommitOverdue, "polled again"
	// late polls again after the commit interval has passed, with something in between unless bad is set.
	late := func(between func(*cluster)) func(*cluster, bool) {
		return func(c *cluster, bad bool) {
			c.reading(model.CommitAuto)
			if !bad {
				between(c)
			}
			c.now += 6 * time.Second
			c.consume(1)
		}
	}
	checkInvariants(t, []invariant{
		{"after each poll", overdue, polled, func(c *cluster, bad bool) {
			c.reading(model.CommitAfter)
			if !bad {
				c.step(1, model.OpCommit, 1)
			}
			c.consume(1)
		}},
		{"as soon as the work is done", overdue, "had finished with that poll", func(c *cluster, bad bool) {
			c.reading(model.CommitAfter)
			c.now += either(bad, 11*time.Second, time.Second)
			c.step(1, model.OpCommit, 1)
		}},
		{"within the interval", overdue, polled, late(func(c *cluster) { c.Setup.Groups[0].Config.AutoCommitInterval = 7 * time.Second })},
		{"unless it failed", overdue, polled, late(func(c *cluster) { c.step(1, model.OpCommit, 1).Outcome = model.Failed })},
		{"unless there is no coordinator", overdue, polled, late(func(c *cluster) { c.memberEvent(model.MemberLostCoordinator) })},
		{"unless the member is rejoining", overdue, polled, late(func(c *cluster) { c.memberEvent(model.MemberRejoining) })},
		{"unless the member was paused", overdue, polled, late(func(c *cluster) {
			c.fault(model.Pause, model.Target{Kind: model.TargetConsumer, Name: "billing", Index: 1})
			c.History.Faults[0].At = c.tick()
		})},
		{"before a revocation", overdue, "gave the partition up", func(c *cluster, bad bool) {
			c.reading(model.CommitAuto)
			if !bad {
				c.step(1, model.OpCommit, 1)
			}
			c.step(1, model.OpRevoke, model.NoOffset)
		}},
	})
}

func TestInvariantsOfCoordinators(t *testing.T) {
	rebalance := func(c *cluster, generation, members int32) {
		c.coordinate(model.GroupEvent{Kind: model.GroupRebalanced, Generation: generation, Members: members})
	}
	expire := func(c *cluster, after time.Duration) {
		c.Setup.Release.Protocol.OffsetsOutliveCommit = true
		c.now += after
		c.coordinate(model.GroupEvent{Kind: model.GroupOffsetExpired})
	}
	checkInvariants(t, []invariant{
		{"a generation that the log holds", model.AnomalyGenerationReused, "its log holds generation 4", func(c *cluster, bad bool) {
			c.produce(1)
			c.coordinate(model.GroupEvent{Kind: model.GroupStored, Generation: 4, Members: 1})
			c.elect(2, model.ElectedFromISR, 2, 3)
			rebalance(c, either[int32](bad, 4, 5), 1)
		}},
		{"offsets of a live group", model.AnomalyEarlyDeletion, "had not been empty", func(c *cluster, bad bool) {
			rebalance(c, 1, 0)
			rebalance(c, 2, either[int32](bad, 1, 0))
			expire(c, c.Setup.Broker.OffsetsRetention)
		}},
		{"offsets of a group that has just emptied", model.AnomalyEarlyDeletion, "had not been empty", func(c *cluster, bad bool) {
			rebalance(c, 1, 0)
			expire(c, c.Setup.Broker.OffsetsRetention-either(bad, time.Second, 0))
		}},
	})
}
