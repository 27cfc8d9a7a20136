// Package invariants checks each step of the protocol at the moment that it was taken.
//
// A wrong step seldom loses a record by itself: it takes a crash at just the wrong time as well.
// These checks need no such luck. They replay the run's facts to know what every replica held,
// and hold the leaders, the controller, the logs and the clients to the rules of their release.
// No setting and no fault permits a breach.
package invariants

import (
	"fmt"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/checkers/internal/promise"
	"github.com/kafkasim/kafkasim/model"
)

// checker is the state of one replay.
type checker struct {
	run      *index.Run
	facts    *model.Facts
	found    *finding.Set
	switches *model.Protocol
	now      time.Duration

	partitions     []partition
	brokers        []broker      // from broker 1
	longWait       time.Duration // the least replica.lag.time.max.ms
	capsMinISR     bool          // some broker lowers min.insync.replicas to the number of replicas
	lastBrokerStep time.Duration
	activity       map[model.BrokerID][]*model.ClusterStep // the steps at which the controller registered, fenced or unfenced each broker
	appends        int                                     // how many of facts.Appends have been replayed
	attempts       []attempt
	timedOut       *timeouts // once needed
	groups         []group
	transactions   map[coordinated]*model.ClusterStep // the latest state of each
	deletedOffsets map[[2]int32][]*model.ClusterStep  // by group and partition
	committedUntil map[committedOffset]time.Duration  // once needed
	skipped        Skipped
	promise        func() *promise.Promise // made when first needed
	// nodes is what the controller, at 0, and each broker now run with. It is nil for one that no operator has changed.
	nodes     map[model.BrokerID]*model.NodeSetup
	changes   model.Changes // the controller's
	changedAt time.Duration
}

// Skipped is what [Check] could not check.
type Skipped struct {
	// Corrupted is the partitions that a fault corrupted. Their brokers are checked only up to that fault, since damaged bytes can claim any offset.
	Corrupted []model.PartitionID
	// Rewritten is the partitions that lost committed records, and that a group may use. Some checks of groups need a log that has only grown.
	Rewritten []model.PartitionID
	// Failures says that something failed with no fault to account for it, under settings or a load that can fail by themselves.
	Failures bool
}

// Check checks a run whose facts have valid steps. The promise says what the settings and the load can do with no fault at all.
// If until is not model.Never, only the steps before it are checked, and no client.
func Check(run *index.Run, facts *model.Facts, until time.Duration, promised func() *promise.Promise, found *finding.Set) Skipped {
	c := &checker{
		run: run, facts: facts, found: found, switches: &run.Setup.Release.Protocol,
		partitions: make([]partition, len(run.History.Partitions)), brokers: make([]broker, run.Setup.Brokers),
		attempts: make([]attempt, len(run.History.Attempts)), groups: make([]group, len(run.Setup.Groups)), promise: promised,
		activity: map[model.BrokerID][]*model.ClusterStep{}, transactions: map[coordinated]*model.ClusterStep{}, deletedOffsets: map[[2]int32][]*model.ClusterStep{},
		longWait: run.Setup.Broker.ReplicaLagTimeMax, capsMinISR: run.Given.Release.Protocol.EffectiveMinISR,
	}
	for i := range c.partitions {
		c.partitions[i] = partition{id: model.PartitionID(i), config: run.Config(model.PartitionID(i)), replay: c}
	}
	for _, node := range run.Given.Nodes {
		c.capsMinISR = c.capsMinISR || node.Release.Protocol.EffectiveMinISR
	}
	for i := range facts.Steps {
		if facts.Steps[i].At >= until {
			break
		}
		c.replay(&facts.Steps[i])
	}
	if until != model.Never {
		return Skipped{}
	}
	c.checkForcedElections()
	c.checkAcknowledgements()
	c.checkProducers()
	c.checkFailures()
	events := index.NewMemberEvents(facts)
	c.checkConsumers(events)
	c.checkMembers(events)
	for i := range c.partitions {
		if c.partitions[i].corrupted {
			c.skipped.Corrupted = append(c.skipped.Corrupted, model.PartitionID(i))
		} else if c.partitions[i].rewritten && len(run.Setup.Groups) > 0 && len(run.History.Partitions[i].Producers) == 0 {
			c.skipped.Rewritten = append(c.skipped.Rewritten, model.PartitionID(i))
		}
	}
	return c.skipped
}

func (c *checker) replay(s *model.ClusterStep) {
	c.now = s.At
	switch s.Kind {
	case model.StepEvent:
		c.event(&c.facts.Events[s.Index])
	case model.StepDecision:
		c.decision(&c.facts.Decisions[s.Index])
	case model.StepRegistered, model.StepActive, model.StepInactive, model.StepCleanShutdown:
		c.brokerStep(s)
	case model.StepChanged:
		c.change(s.Broker, c.facts.Changes[s.Index])
	case model.StepRefused:
		c.partitions[s.Partition].refusedAt = &s.At
	case model.StepTransactionState, model.StepPartitionsAdded, model.StepEndRefused:
		c.transactionStep(s)
	case model.StepOffsetDeleted:
		key := [2]int32{s.Index, int32(s.Partition)}
		c.deletedOffsets[key] = append(c.deletedOffsets[key], s)
	case model.StepDirectoryTimeout:
		c.checkDirectoryTimeout(s.Broker)
	case model.StepEndTransaction, model.StepReceived, model.StepIdleClose:
	default:
		p := &c.partitions[s.Partition]
		c.replicaStep(p, p.replica(s.Broker), s)
	}
}

func (c *checker) replicaStep(p *partition, r *replica, s *model.ClusterStep) {
	switch s.Kind {
	case model.StepLeaderWrite:
		c.checkSequence(p, r, s)
		if r.end == r.highWatermark {
			r.waitingSince = c.now
		}
		r.write(s)
		c.accepted(p, r, s)
	case model.StepDuplicate:
		c.accepted(p, r, s)
	case model.StepFollowerWrite:
		c.checkLag(p)
		c.checkCatchUp(p, r, s)
		c.checkCut(p, r)
		r.write(s)
	case model.StepHighWatermark:
		c.highWatermark(p, r, s)
	case model.StepISRProposal:
		moved := p.replica(model.BrokerID(s.Index))
		moved.proposedAfter, moved.proposedAt = max(moved.proposedAfter, int(s.Decision)+1), c.now
	case model.StepFollowerEpoch:
		c.checkFollowerEpoch(p, r, s)
	case model.StepFlushed:
		r.flushed, r.durable = s.End, s.End
		r.confirm()
		c.release(p, r)
	case model.StepRetention:
		c.checkRetention(p, r, s)
	case model.StepDeleteRecords:
		c.checkDeleteRecords(p, r, s)
	case model.StepProducerExpired:
		c.checkProducerExpiry(p, r, s)
	case model.StepLogStart:
		c.checkLogStart(p, r, s)
	case model.StepOutOfRange:
		c.checkOutOfRange(p, r, s)
	case model.StepUnknownEpoch:
		p.refusals = append(p.refusals, s)
	case model.StepGroupEvent:
		c.groupEvent(p, r, &c.facts.GroupEvents[s.Index])
	case model.StepCorrupted:
		p.corrupted = true
	default:
	}
}

// report adds a breach by a partition's brokers, or by the controller, at the step being replayed.
func (c *checker) report(kind model.AnomalyKind, p *partition, offset model.Offset, format string, args ...any) {
	if !p.corrupted {
		c.found.Add(finding.OnPartition(kind, p.id), finding.Breach{Record: finding.NoRecord, Offset: offset, Detail: dated(c.now, format, args...)})
	}
}

func dated(at time.Duration, format string, args ...any) string {
	return fmt.Sprintf("at %v ", at.Round(time.Microsecond)) + fmt.Sprintf(format, args...)
}
