package checkers_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/checkers"
	"github.com/kafkasim/kafkasim/checkers/internal/fixture"
	"github.com/kafkasim/kafkasim/model"
)

// invariant is some steps that break one check when bad is set, and the nearest steps that break none.
type invariant struct {
	name   string
	kind   model.AnomalyKind
	detail string // tells the check from the others of its kind
	tell   func(c *cluster, bad bool)
}

// wrongSteps returns the anomalies of single steps. The stories stop short of a final read, so they have others too.
func wrongSteps(t *testing.T, c *cluster) []model.Anomaly {
	t.Helper()
	report := checkers.Check(c.Run, checkers.Options{})
	require.NotContains(t, report.Reason, "malformed")
	all := model.AnomalyKinds()
	ofSteps := all[slices.Index(all, model.AnomalyEarlyAck):]
	return slices.DeleteFunc(report.Anomalies, func(a model.Anomaly) bool { return !slices.Contains(ofSteps, a.Kind) })
}

func checkInvariants(t *testing.T, invariants []invariant) {
	t.Helper()
	for _, i := range invariants {
		t.Run(i.name, func(t *testing.T) {
			good, bad := newCluster(), newCluster()
			i.tell(good, false)
			require.Empty(t, wrongSteps(t, good))

			i.tell(bad, true)
			found := wrongSteps(t, bad)
			require.Len(t, found, 1)
			require.Equal(t, i.kind, found[0].Kind)
			require.Contains(t, found[0].Detail, i.detail)
			require.Empty(t, found[0].PermittedBy)
		})
	}
}

func TestInvariantsOfAcknowledgements(t *testing.T) {
	checkInvariants(t, []invariant{
		{"at another offset", model.AnomalyEarlyAck, "had not written the batch at that offset", func(c *cluster, bad bool) {
			c.produce(1)
			c.acknowledge(either[model.Offset](bad, 1, 0))
		}},
		{"before the high watermark", model.AnomalyEarlyAck, "the high watermark had not passed", func(c *cluster, bad bool) {
			fixture.Acks(either(bad, model.AcksAll, model.AcksLeader))(c.Setup)
			c.write()
			c.replicate(2, 3)
			c.acknowledge(0)
			c.commit()
		}},
		{"before the fsync", model.AnomalyEarlyAck, "the fsync that flush.messages asks for", func(c *cluster, bad bool) {
			fixture.Acks(model.AcksLeader)(c.Setup)
			c.topic().FlushMessages = either[int64](bad, 1, 2)
			c.write()
			c.acknowledge(0)
			c.fsync(1)
		}},
		{"by the producer alone", model.AnomalyEarlyAck, "no broker had answered with", func(c *cluster, bad bool) {
			c.produce(1)
			c.History.Attempts[0].Outcome = either(bad, model.Unknown, model.Acked)
		}},
		{"with acks=0 and no request", model.AnomalyEarlyAck, "no broker had answered with", func(c *cluster, bad bool) {
			fixture.Acks(model.AcksNone)(c.Setup)
			c.send(timedOut())
			c.History.Attempts = either(bad, nil, c.History.Attempts)
		}},
		{"a write to too small an ISR", model.AnomalyBelowMinISR, "took a batch with acks=all", func(c *cluster, bad bool) {
			c.setISR(either(bad, brokers{1}, brokers{1, 2})...)
			c.write()
		}},
		{"a commit with too small an ISR", model.AnomalyBelowMinISR, "raised the high watermark", func(c *cluster, bad bool) {
			c.withoutELR()
			c.Setup.Release.Protocol.FrozenHighWatermark = bad
			c.write()
			c.setISR(1)
			c.commit()
		}},
		{"too few copies", model.AnomalyBelowMinISR, "fewer replicas than min.insync.replicas held", func(c *cluster, bad bool) {
			c.withoutELR()
			c.write()
			c.replicate(either(bad, nil, brokers{2})...)
			c.setISR(1)
			c.commit()
			c.acknowledge(0)
		}},
	})
}

func TestInvariantsOfTheHighWatermark(t *testing.T) {
	const lacks = "broker 3 could be elected and its log ended at 0"
	checkInvariants(t, []invariant{
		{"past a member of the ISR", model.AnomalyWatermarkAhead, lacks, func(c *cluster, bad bool) {
			c.write()
			c.replicate(either(bad, brokers{2}, brokers{2, 3})...)
			c.commit()
		}},
		{"past a member of the ELR", model.AnomalyWatermarkAhead, lacks, func(c *cluster, bad bool) {
			c.Setup.Release.Protocol.FrozenHighWatermark = false
			c.write()
			c.replicate(either(bad, brokers{2}, brokers{2, 3})...)
			c.setISR(1)
			c.commit()
		}},
		{"past a member that the leader has not heard of", model.AnomalyWatermarkAhead, lacks, func(c *cluster, bad bool) {
			c.setISR(1, 2)
			c.setISR(either(bad, brokers{1, 2, 3}, brokers{1, 2})...)
			c.write()
			c.replicate(2)
			c.commit().Decision--
		}},
		{"past a follower's fsync", model.AnomalyWatermarkAhead, "broker 3 had synced only below 0", func(c *cluster, bad bool) {
			c.topic().FlushMessages = 1
			c.write()
			c.replicate(2, 3)
			c.fsync(either(bad, brokers{1, 2}, brokers{1, 2, 3})...)
			c.commit()
		}},
		{"past another record", model.AnomalyWatermarkAhead, "with another record at offset 0", func(c *cluster, bad bool) {
			c.write()
			c.replicate(3)
			c.elect(2, model.ElectedFromISR, 2, 3)
			c.write()
			if !bad {
				c.truncate(3, 0)
				c.replicate(3)
			}
			c.commit()
		}},
		{"of a follower, past its leader's", model.AnomalyWatermarkAhead, "no leader had gone past 1", func(c *cluster, bad bool) {
			c.produce(1)
			c.write()
			c.replicate(2)
			c.report(model.EventClosed, 2).HighWatermark = either[model.Offset](bad, 2, 1)
		}},
	})
}

func TestInvariantsOfDecisions(t *testing.T) {
	const illegal = model.AnomalyIllegalElection
	checkInvariants(t, []invariant{
		{"a follower takes a batch", illegal, "did not name it as the leader", func(c *cluster, bad bool) {
			c.write().Broker = either[model.BrokerID](bad, 2, 1)
		}},
		{"a new leader in the old epoch", illegal, "the leader epoch did not rise", func(c *cluster, bad bool) {
			c.elect(2, model.ElectedFromISR, 2, 3).Epoch = either[model.LeaderEpoch](bad, 0, 1)
		}},
		{"a leader outside its ISR", illegal, "the leader is not in the ISR", func(c *cluster, bad bool) {
			c.setISR(either(bad, brokers{2, 3}, brokers{1, 3})...)
		}},
		{"an ISR that was proposed for an older state", illegal, "had not asked for that change", func(c *cluster, bad bool) {
			c.setISR(1, 2)
			c.setISR(1, 2, 3)
			c.Facts.Steps[len(c.Facts.Steps)-2].Decision -= either[int32](bad, 1, 0)
		}},
		{"another ISR than was proposed", illegal, "had not asked for that change", func(c *cluster, bad bool) {
			c.setISR(1, 2).ISR = either(bad, brokers{1, 3}, brokers{1, 2})
		}},
		{"an ELR from outside the ISR", illegal, "came from neither the ISR nor the ELR", func(c *cluster, bad bool) {
			c.setISR(1, 2)
			c.setISR(1).ELR = either(bad, brokers{3}, brokers{2})
		}},
		{"an ELR beside enough replicas", illegal, "can move without the ELR", func(c *cluster, bad bool) {
			c.setISR(1, 2).ELR = either(bad, brokers{3}, nil)
		}},
		{"a replica left out of the ELR", illegal, "did not enter it", func(c *cluster, bad bool) {
			c.setISR(1).ELR = either(bad, brokers{2}, brokers{2, 3})
		}},
		{"out of the ELR after a clean shutdown", illegal, "left the ELR", func(c *cluster, bad bool) {
			c.setISR(1)
			c.strike(model.Stop, 3)
			if bad {
				c.take(model.StepCleanShutdown, 3)
			}
			c.setISR(1).ELR = brokers{2}
		}},
		{"an empty ISR without an ELR", illegal, "the last member of an ISR stays", func(c *cluster, bad bool) {
			c.withoutELR()
			c.Setup.Release.Protocol.KeepLastInISR = true
			c.elect(model.NoBroker, model.ElectedNobody, either(bad, nil, brokers{1})...)
		}},
		{"eligible after a crash", illegal, "registered after an unclean shutdown", func(c *cluster, bad bool) {
			c.setISR(1)
			if !bad {
				c.take(model.StepCleanShutdown, 3)
			}
			c.take(model.StepRegistered, 3)
		}},
		{"in the ISR through a restart", illegal, "had never left the ISR", func(c *cluster, bad bool) {
			c.take(model.StepCleanShutdown, 3)
			c.setISR(either(bad, brokers{1, 2, 3}, brokers{1, 2})...)
			c.take(model.StepRegistered, 3)
		}},
	})
}

// crashAll kills every broker, and leaves the partition with no leader and this ELR.
func (c *cluster) crashAll(elr brokers) {
	c.elect(model.NoBroker, model.ElectedNobody)
	for _, id := range (brokers{1, 2, 3}) {
		c.strike(model.Kill, int(id))
	}
	c.setISR().ELR = elr
}

func TestInvariantsOfLag(t *testing.T) {
	// stall has broker 3 hold a record back for some multiple of the limit, and then leave the ISR.
	stall := func(c *cluster, limits time.Duration) {
		c.write()
		c.replicate(2)
		c.now += limits * c.Setup.Broker.ReplicaLagTimeMax
		c.setISR(1, 2)
	}
	checkInvariants(t, []invariant{
		{"for too long", model.AnomalyLateISRShrink, "for broker 3", func(c *cluster, bad bool) { stall(c, either[time.Duration](bad, 3, 2)) }},
		{"unless the leader met a fault", model.AnomalyLateISRShrink, "for broker 3", func(c *cluster, bad bool) {
			c.strike(model.Isolate, either(bad, 3, 1))
			stall(c, 3)
		}},
	})
}

func TestInvariantsOfElections(t *testing.T) {
	const illegal = model.AnomalyIllegalElection
	checkInvariants(t, []invariant{
		{"of a fenced broker", illegal, "the new leader is fenced", func(c *cluster, bad bool) {
			c.take(model.StepInactive, either[model.BrokerID](bad, 2, 1))
			c.elect(2, model.ElectedFromISR, 2, 3)
		}},
		{"from outside the ELR", illegal, "was not in the ELR", func(c *cluster, bad bool) {
			c.setISR(1, either[model.BrokerID](bad, 3, 2))
			c.setISR(1)
			c.elect(2, model.ElectedFromELR, 2)
		}},
		{"of another than the last known leader", illegal, "not the last known one", func(c *cluster, bad bool) {
			c.crashAll(nil)
			leader := either[model.BrokerID](bad, 2, 1)
			c.elect(leader, model.ElectedLastKnown, leader)
		}},
		{"of the last known leader before the ELR", illegal, "other replicas were eligible", func(c *cluster, bad bool) {
			c.crashAll(either(bad, brokers{2, 3}, nil))
			c.elect(1, model.ElectedLastKnown, 1)
		}},
		{"unclean, while that is off", illegal, "unclean.leader.election.enable is off", func(c *cluster, bad bool) {
			c.topic().UncleanLeaderElection = !bad
			c.withoutELR()
			c.setISR(1)
			c.take(model.StepInactive, 1)
			c.elect(2, model.ElectedUnclean, 2)
		}},
		{"unclean, while the ISR lives", illegal, "a member of the ISR or the ELR was alive", func(c *cluster, bad bool) {
			c.withoutELR()
			c.topic().UncleanLeaderElection = true
			c.setISR(1)
			c.take(either(bad, model.StepActive, model.StepInactive), 1)
			c.elect(2, model.ElectedUnclean, 2)
		}},
		{"unclean, while the ELR lives", illegal, "a member of the ISR or the ELR was alive", func(c *cluster, bad bool) {
			c.topic().UncleanLeaderElection = true
			c.setISR(1, 3)
			c.setISR(1)
			c.take(model.StepInactive, 1)
			c.take(either(bad, model.StepActive, model.StepInactive), 3)
			c.elect(2, model.ElectedUnclean, 2).ELR = nil
		}},
		{"of no kind", illegal, "no kind of election", func(c *cluster, bad bool) {
			c.elect(2, either(bad, model.ElectedAtCreation, model.ElectedFromISR), 2, 3)
		}},
	})
}

func TestInvariantsOfJoiningTheISR(t *testing.T) {
	const early, short = model.AnomalyEarlyISRJoin, "broker 3 joined the ISR with log end 0"
	checkInvariants(t, []invariant{
		{"below the high watermark", early, short, func(c *cluster, bad bool) {
			c.setISR(1, 2)
			c.write()
			c.replicate(either(bad, brokers{2}, brokers{2, 3})...)
			c.commit()
			c.setISR(1, 2, 3)
		}},
		{"below the start of the epoch", early, short, func(c *cluster, bad bool) {
			c.Setup.Release.Protocol.JoinAtEpochStart = bad
			c.write()
			c.replicate(2)
			c.elect(2, model.ElectedFromISR, 1, 2)
			c.setISR(1, 2, 3)
		}},
		{"with what an earlier start had", early, short, func(c *cluster, bad bool) {
			c.Setup.Release.Protocol.ISRBrokerEpochs = bad
			c.produce(1)
			c.setISR(1, 2)
			c.restart(model.Wipe, 0, 0)
			c.setISR(1, 2, 3)
		}},
		{"on a request for an earlier start", early, "from before its last start", func(c *cluster, bad bool) {
			c.setISR(1, 2)
			c.setISR(1, 2, 3)
			last := len(c.Facts.Steps) - 1
			decision := c.Facts.Steps[last]
			if c.Facts.Steps = c.Facts.Steps[:last]; bad {
				c.take(model.StepRegistered, 3)
				c.take(model.StepActive, 3)
			}
			*c.take(model.StepDecision, model.NoBroker) = model.ClusterStep{At: c.now, Kind: decision.Kind, Index: decision.Index}
		}},
		{"while fenced", early, "while it was fenced", func(c *cluster, bad bool) {
			c.setISR(1, 2)
			c.take(either(bad, model.StepInactive, model.StepActive), 3)
			c.setISR(1, 2, 3)
		}},
		{"without a leader", early, "had no leader", func(c *cluster, bad bool) {
			c.elect(model.NoBroker, model.ElectedNobody, 1)
			c.setISR(either(bad, brokers{1, 2}, brokers{1})...)
		}},
	})
}

func TestInvariantsOfRecoveryAndTruncation(t *testing.T) {
	checkInvariants(t, []invariant{
		{"a clean shutdown before the fsync", model.AnomalyRecoveryLoss, "durable only below offset 0", func(c *cluster, bad bool) {
			c.produce(1)
			c.report(model.EventClosed, 3).Flushed = 0
			c.fsync(either(bad, nil, brokers{3})...)
			c.take(model.StepCleanShutdown, 3)
		}},
		{"an old high watermark after a clean shutdown", model.AnomalyRecoveryLoss, "had shut down cleanly with 1", func(c *cluster, bad bool) {
			c.produce(1)
			c.report(model.EventClosed, 3).HighWatermark = 1
			c.fsync(3)
			c.take(model.StepCleanShutdown, 3)
			c.report(model.EventLoaded, 3).HighWatermark = either[model.Offset](bad, 0, 1)
		}},
		{"a kill takes the page cache", model.AnomalyRecoveryLoss, "without offset 1, although it had it when it stopped and no power", func(c *cluster, bad bool) {
			c.produce(2)
			c.restart(either(bad, model.Kill, model.PowerLoss), 1, 1)
		}},
		{"a power loss takes what was synced", model.AnomalyRecoveryLoss, "it was on the disk", func(c *cluster, bad bool) {
			c.produce(2)
			c.restart(either(bad, model.PowerLoss, model.Wipe), 1, 0)
		}},
		{"a replica that is still assigned is gone", model.AnomalyRecoveryLoss, "without offset 0", func(c *cluster, bad bool) {
			c.produce(1)
			c.setISR(1, 2).Replicas = either(bad, brokers{1, 2, 3}, brokers{1, 2})
			c.restart(model.Kill, 1, 0)
		}},
		{"a cut of what the leader has", model.AnomalyNeedlessTruncation, "has the same record at offset 0", func(c *cluster, bad bool) {
			c.write()
			c.replicate(2, 3)
			c.write()
			c.replicate(3)
			c.elect(2, model.ElectedFromISR, 2, 3)
			c.truncate(3, either[model.Offset](bad, 0, 1))
		}},
		{"the same cut before KIP-320", model.AnomalyNeedlessTruncation, "has the same record at offset 0", func(c *cluster, bad bool) {
			c.Setup.Release.Protocol.FencedFetches = bad
			c.produce(1)
			c.truncate(3, 0)
		}},
		{"the same cut after corruption", model.AnomalyNeedlessTruncation, "has the same record at offset 0", func(c *cluster, bad bool) {
			c.produce(1)
			if !bad {
				c.take(model.StepCorrupted, 3).End = 1
			}
			c.truncate(3, 0)
		}},
	})
}

func TestInvariantsOfTruncationWithoutEpochs(t *testing.T) {
	const missed, uncut = model.AnomalyMissedTruncation, "had not cut its log from 1 to its high watermark, 0"
	// restart brings broker 3 back with a record that is above its high watermark.
	restart := func(c *cluster, epochs bool) {
		c.Setup.Release.Protocol.LeaderEpochs, c.Setup.Release.Protocol.FencedFetches = epochs, epochs
		c.produce(1)
		c.restart(model.Kill, 0, 1)
	}
	checkInvariants(t, []invariant{
		{"after a start", missed, uncut, func(c *cluster, bad bool) {
			if restart(c, false); !bad {
				c.truncate(3, 0)
				c.replicate(3)
			}
			c.produce(1)
		}},
		{"only without epochs", missed, uncut, func(c *cluster, bad bool) {
			restart(c, !bad)
			c.produce(1)
		}},
	})
}

func TestInvariantsOfRetention(t *testing.T) {
	const early, withinLimits = model.AnomalyEarlyDeletion, "neither retention.ms nor retention.bytes"
	checkInvariants(t, []invariant{
		{"above the high watermark", early, "the high watermark had reached only 1", func(c *cluster, bad bool) {
			c.produce(1)
			c.write()
			c.now += c.topic().Retention
			c.take(model.StepRetention, 1).End = either[model.Offset](bad, 2, 1)
		}},
		{"without the policy", early, "cleanup.policy has no delete", func(c *cluster, bad bool) {
			c.topic().Delete = !bad
			c.produce(1)
			c.now += c.topic().Retention
			c.take(model.StepRetention, 1).End = 1
		}},
		{"too young", early, withinLimits, func(c *cluster, bad bool) {
			c.produce(1)
			c.now += c.topic().Retention - either(bad, time.Second, 0)
			c.take(model.StepRetention, 1).End = 1
		}},
		{"too little left", early, withinLimits, func(c *cluster, bad bool) {
			c.topic().RetentionBytes = 1000
			c.produce(1)
			step := c.take(model.StepRetention, 1)
			step.End, step.Index = 1, either[int32](bad, 999, 1000)
		}},
		{"a follower goes further", early, "retention and operators had reached only 1", func(c *cluster, bad bool) {
			c.produce(2)
			c.now += c.topic().Retention
			c.take(model.StepRetention, 1).End = 1
			c.take(model.StepLogStart, 2).End = either[model.Offset](bad, 2, 1)
		}},
	})
}
