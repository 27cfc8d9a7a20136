package checkers_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/checkers"
	"github.com/kafkasim/kafkasim/model"
)

func (c *cluster) transactionStep(kind model.StepKind, epoch int32, content model.BatchContent) {
	step := c.take(kind, 1)
	step.Index, step.Content = epoch, content
}

func TestInvariantsOfTransactionCoordinators(t *testing.T) {
	const refusal = "had ended that transaction in the same way"
	checkInvariants(t, []invariant{
		{"an old epoch", model.AnomalyMissedFencing, "although its id had epoch 2", func(c *cluster, bad bool) {
			c.transactionStep(model.StepTransactionState, 1, model.PlainRecords)
			c.transactionStep(model.StepTransactionState, 2, model.AbortMarker)
			c.transactionStep(model.StepPartitionsAdded, either[int32](bad, 1, 2), model.PlainRecords)
		}},
		{"a repeated commit, or one after an abort", model.AnomalyNeedlessFailure, refusal, func(c *cluster, bad bool) {
			c.transactionStep(model.StepTransactionState, 2, either(bad, model.CommitMarker, model.AbortMarker))
			c.transactionStep(model.StepEndRefused, 2, model.CommitMarker)
		}},
		{"a repeated commit, or one of an earlier transaction", model.AnomalyNeedlessFailure, refusal, func(c *cluster, bad bool) {
			c.transactionStep(model.StepTransactionState, 2, model.CommitMarker)
			c.transactionStep(model.StepEndRefused, either[int32](bad, 2, 1), model.CommitMarker)
		}},
	})
}

func TestInvariantsOfFetchesFromAnEarlierStart(t *testing.T) {
	fetch := func(c *cluster, brokerEpoch model.Offset) {
		step := c.take(model.StepFollowerEpoch, 1)
		step.Index, step.End = 3, brokerEpoch
	}
	checkInvariants(t, []invariant{
		{"once the follower is back", model.AnomalyMissedFencing, "an earlier start of broker 3", func(c *cluster, bad bool) {
			fetch(c, 5)
			c.setISR(1, 2)
			if fetch(c, 9); bad {
				c.setISR(1, 2, 3)
			}
			fetch(c, 5)
		}},
	})
}

func TestInvariantsOfCatchingUp(t *testing.T) {
	// catchUp has a follower copy 20 batches, so many with each fetch.
	catchUp := func(c *cluster, perFetch model.Offset) {
		c.Setup.Broker.ReplicaFetchMaxBytes, c.Setup.Broker.ReplicaFetchResponseMaxBytes = 1<<20, 10<<20
		for range 20 {
			c.write()
		}
		for offset := range model.Offset(20) {
			step := c.take(model.StepFollowerWrite, 2)
			if step.First, step.End = offset, offset+1; offset%perFetch > 0 {
				step.At = c.Facts.Steps[len(c.Facts.Steps)-2].At
			}
		}
	}
	const single = "one batch with each of 15 fetches"
	checkInvariants(t, []invariant{
		{"two batches are enough", model.AnomalyNeedlessLag, single, func(c *cluster, bad bool) { catchUp(c, either[model.Offset](bad, 1, 2)) }},
		{"a small fetch", model.AnomalyNeedlessLag, single, func(c *cluster, bad bool) {
			catchUp(c, 1)
			c.Setup.Broker.ReplicaFetchMaxBytes = either[model.Bytes](bad, 1<<20, 1)
		}},
	})
}

func TestInvariantsOfLogDirectories(t *testing.T) {
	const unhindered = "nothing had kept it from telling the controller"
	checkInvariants(t, []invariant{
		{"a shutdown", model.AnomalyNeedlessFailure, unhindered, func(c *cluster, bad bool) {
			c.Setup.Broker.DirectoryFailureTimeout = 30 * time.Second
			c.strike(model.DiskError, 3)
			if !bad {
				c.strike(model.Isolate, 3)
			}
			c.take(model.StepDirectoryTimeout, 3)
		}},
		{"a start without a disk", model.AnomalyRecoveryLoss, "made its replica anew", func(c *cluster, bad bool) {
			c.Facts.Events[2].At = -time.Second // broker 3 had the replica from the start
			c.strike(model.Wipe, 3)
			wipe := &c.History.Faults[0]
			wipe.Struck, wipe.Ended = []model.Target{{Kind: model.TargetDisk, Index: 3, Disk: 2}}, either(bad, time.Hour, c.now)
			c.report(model.EventClosed, 3).Disk = 2
			c.report(model.EventLoaded, 3).Disk = 1
		}},
	})
}

func TestAReportSaysThatFailuresWentUnchecked(t *testing.T) {
	const unchecked = "whether each failure had a reason"
	c := newCluster()
	c.Setup.Broker.DirectoryFailureTimeout = 30 * time.Second
	c.take(model.StepDirectoryTimeout, 3)
	require.NotContains(t, strings.Join(checkers.Check(c.Run, checkers.Options{}).Unchecked, " "), unchecked)

	c.Setup.Broker.SessionTimeout = c.Setup.Broker.HeartbeatInterval
	require.Empty(t, wrongSteps(t, c))
	require.Contains(t, strings.Join(checkers.Check(c.Run, checkers.Options{}).Unchecked, " "), unchecked)
}

func TestInvariantsOfExpiredOffsets(t *testing.T) {
	// expire deletes a committed offset, and has the member fetch that offset after something else, unless bad is set.
	expire := func(between func(*cluster)) func(*cluster, bool) {
		return func(c *cluster, bad bool) {
			c.produce(1)
			if c.take(model.StepOffsetDeleted, 1); !bad {
				between(c)
			}
			c.assign(1)
		}
	}
	checkInvariants(t, []invariant{
		{"unless an operator has set it again", model.AnomalyWrongPosition, "that offset had expired", expire(func(c *cluster) {
			c.History.OffsetResets = []model.ConsumerOp{{Kind: model.OpCommit, Offset: 1, Outcome: model.Acked, Invoked: c.tick(), Returned: c.tick()}}
		})},
	})
}
