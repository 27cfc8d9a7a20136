package promise_test

import (
	"testing"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/checkers/internal/fixture"
	"github.com/kafkasim/kafkasim/model"
)

// output is billing's transactional output, and then some changes.
func output(changes ...edit) edits { return append(edits{fixture.Output}, changes...) }

func sharedEpoch(s *model.Setup) { s.Release.Protocol.EpochPerTransaction = false }
func unverified(s *model.Setup)  { s.Release.Protocol.VerifyTransactions = false }
func unstable(s *model.Setup)    { s.Release.Protocol.StableOffsetFetch = false }
func atLeastOnce(s *model.Setup) { s.Producers[1].Config.TransactionalID = "" }

// flushAllBut leaves one log open to a power outage.
func flushAllBut(config func(*model.Setup) *model.TopicConfig) edit {
	return func(s *model.Setup) {
		for _, c := range []*model.TopicConfig{&s.Topics[0].Config, &s.Topics[1].Config, &s.OffsetsTopic, &s.TransactionTopic} {
			if c != config(s) {
				c.FlushMessages = 1
			}
		}
	}
}

func stateLog(s *model.Setup) *model.TopicConfig   { return &s.TransactionTopic }
func offsetsLog(s *model.Setup) *model.TopicConfig { return &s.OffsetsTopic }
func outputLog(s *model.Setup) *model.TopicConfig  { return &s.Topics[1].Config }

func TestAtomicity(t *testing.T) {
	for _, kind := range []model.AnomalyKind{
		model.AnomalyAbortedRead, model.AnomalyPrecommittedRead, model.AnomalyTornTransaction,
		model.AnomalyLostWrite, model.AnomalyDuplicate, model.AnomalyReordered,
	} {
		checkRows(t, finding.OfProducer(kind, 1, 1), false, []row{
			{"no fault", output(sharedEpoch), nil, ""},
			{"all killed", output(sharedEpoch), onAll(model.Kill), ""},
			{"a delay", output(), faults{on(model.Hold, 1)}, ""},
			{"a delay before KIP-890", output(sharedEpoch), faults{on(model.Hold, 1)}, "KAFKA-17754"},
			{"a member's delay before KIP-890", output(sharedEpoch), onMember(model.Hold), "KAFKA-17754"},
			{"state lost", output(flushAllBut(stateLog)), onAll(model.PowerLoss), "__transaction_state"},
			{"data lost", output(flushAllBut(outputLog)), onAll(model.PowerLoss), "records or markers"},
			{"offsets lost", output(flushAllBut(offsetsLog)), onAll(model.PowerLoss), ""},
		})
	}
	checkRows(t, finding.OfProducer(model.AnomalyTransactionCycle, model.NoPartition, 1), false, []row{
		{"everything lost", output(sharedEpoch), onAll(model.Wipe), ""},
	})
}

func TestHangingTransactions(t *testing.T) {
	const offsets = 2
	for _, key := range []finding.Key{
		finding.OfProducer(model.AnomalyUnavailable, 1, 1),
		finding.OnPartition(model.AnomalyDoesNotRecover, 1),
		finding.OnPartition(model.AnomalyDoesNotRecover, offsets),
		finding.OfGroup(model.AnomalyDoesNotRecover, 0, 0),
	} {
		checkRows(t, key, false, []row{
			{"a delay", output(sharedEpoch), faults{on(model.Hold, 1)}, ""},
			{"a delay before verification", output(sharedEpoch, unverified), faults{on(model.Hold, 1)}, "last stable offset"},
			{"state lost", output(flushAllBut(stateLog)), onAll(model.PowerLoss), "last stable offset"},
			{"no transactions", output(atLeastOnce), onAll(model.PowerLoss), ""},
		})
	}
	checkRows(t, finding.OnPartition(model.AnomalyDoesNotRecover, 0), false, []row{
		{"the input has no transactions", output(), onAll(model.PowerLoss), ""},
	})
}

func TestExactlyOnce(t *testing.T) {
	withResult := group(func(g *model.GroupSetup) {
		g.Commit, g.Rewinds = model.CommitWithResult, []model.Rewind{{At: time.Second}}
	})
	checkRows(t, finding.OfGroup(model.AnomalyReprocessed, 0, 0), true, []row{
		{"member killed", output(), onMember(model.Kill), ""},
		{"member paused", output(), onMember(model.Pause), ""},
		{"member paused before KIP-447", output(unstable), onMember(model.Pause), "KIP-447"},
		{"a delay before KIP-890", output(sharedEpoch), onMember(model.Hold), "KAFKA-17754"},
		{"offsets lost", output(flushAllBut(offsetsLog)), onAll(model.PowerLoss), "__consumer_offsets"},
		{"at least once", output(atLeastOnce), onMember(model.Kill), "done again"},
		{"at least once, no fault", output(atLeastOnce), nil, ""},
		{"with the result", withResult, append(onMember(model.Kill), onAll(model.Wipe)...), ""},
	})
	leaderAck := func(s *model.Setup) { s.Producers[1].Config.Acks = model.AcksLeader }
	checkRows(t, finding.OfGroup(model.AnomalySkipped, 0, 0), true, []row{
		{"member killed", output(), onMember(model.Kill), ""},
		{"at least once", output(atLeastOnce), faults{on(model.Kill, 1)}, ""},
		{"results with acks=1", output(atLeastOnce, leaderAck), faults{on(model.Kill, 1)}, "results can be lost"},
		{"state lost", output(flushAllBut(stateLog)), onAll(model.PowerLoss), "results can be lost"},
	})
}
