package index

import (
	"fmt"
	"slices"

	"github.com/kafkasim/kafkasim/model"
)

// ValidateSteps says how a run's steps, decisions or member events are malformed, if they are.
func (r *Run) ValidateSteps(facts *model.Facts) error {
	h := r.History
	for i := range facts.Steps {
		if !r.validStep(facts, &facts.Steps[i]) {
			return fmt.Errorf("step %d of its facts names something that the run lacks", i)
		}
	}
	if err := each("decision", facts.Decisions, func(d *model.Decision) bool {
		return within(d.Partition, len(h.Partitions)) && !slices.ContainsFunc(d.Replicas, func(id model.BrokerID) bool { return !within(id-1, r.Setup.Brokers) })
	}); err != nil {
		return err
	}
	if err := each("quorum event", facts.Quorum, func(e *model.QuorumEvent) bool {
		return e.End >= 0 && (e.Kind == model.MetadataRead || within(e.Voter-1, max(len(r.Setup.Voters), 1)) && within(e.Vote, max(len(r.Setup.Voters), 1)+1))
	}); err != nil {
		return err
	}
	return each("member event", facts.MemberEvents, func(e *model.MemberEvent) bool {
		return within(e.Group, len(r.Setup.Groups)) && within(e.Member-1, r.Setup.Groups[e.Group].Members)
	})
}

func (r *Run) validStep(facts *model.Facts, s *model.ClusterStep) bool {
	h := r.History
	switch s.Kind {
	case model.StepEvent:
		return within(s.Index, len(facts.Events))
	case model.StepDecision:
		return within(s.Index, len(facts.Decisions))
	case model.StepGroupEvent:
		return within(s.Index, len(facts.GroupEvents)) && within(facts.GroupEvents[s.Index].Group, len(r.Setup.Groups)) && within(s.Partition, len(h.Partitions))
	case model.StepEndTransaction:
		return within(s.Index+1, len(h.Transactions)+1)
	case model.StepChanged:
		return within(s.Index, len(facts.Changes)) && within(s.Broker, r.Setup.Brokers+1)
	case model.StepRegistered, model.StepActive, model.StepInactive, model.StepCleanShutdown, model.StepIdleClose, model.StepDirectoryTimeout:
		return within(s.Broker-1, r.Setup.Brokers)
	case model.StepOffsetDeleted:
		return within(s.Index, len(r.Setup.Groups)) && within(s.Partition, len(h.Partitions))
	case model.StepFollowerEpoch:
		return within(s.Index-1, r.Setup.Brokers) && within(s.Partition, len(h.Partitions))
	case model.StepTransactionState, model.StepPartitionsAdded, model.StepEndRefused:
		return within(s.Broker-1, r.Setup.Brokers) && within(s.Partition, len(h.Partitions))
	case model.StepLeaderWrite, model.StepDuplicate, model.StepRefused, model.StepReceived:
		return within(s.Index+1, len(h.Attempts)+1) && within(s.Partition, len(h.Partitions))
	default:
		return within(s.Partition, len(h.Partitions))
	}
}

// Holes returns the offsets between a replica's log start and its log end that it lacked at one of its events.
func Holes(e *model.ClusterEvent) (holes []model.Span) {
	end := e.LogStart
	for _, span := range append(slices.Clip(e.Spans), model.Span{First: e.LogEnd, End: e.LogEnd}) {
		if span.First > end {
			holes = append(holes, model.Span{First: end, End: span.First, Epoch: model.NoEpoch})
		}
		end = max(end, span.End)
	}
	return holes
}
