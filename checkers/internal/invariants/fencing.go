package invariants

import (
	"math"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/model"
)

// coordinated is a producer id at one transaction coordinator.
type coordinated struct {
	broker   model.BrokerID
	producer int64
}

// transactionStep holds a transaction coordinator's answers to the state that it last loaded or replicated.
func (c *checker) transactionStep(s *model.ClusterStep) {
	key, p := coordinated{s.Broker, s.ProducerID}, &c.partitions[s.Partition]
	switch state := c.transactions[key]; {
	case s.Kind == model.StepTransactionState:
		c.transactions[key] = s
	case state == nil || state.Index >= math.MaxInt16-1: // an id whose epochs have run out is replaced, and no step says so
	case s.Kind == model.StepPartitionsAdded && s.Index != state.Index:
		c.report(model.AnomalyMissedFencing, p, model.NoOffset, "broker %d let a producer of epoch %d write in a transaction, although its id had epoch %d",
			s.Broker, s.Index, state.Index)
	case s.Kind == model.StepEndRefused && s.Index == state.Index && s.Content == state.Content:
		c.report(model.AnomalyNeedlessFailure, p, model.NoOffset, "broker %d refused to end a transaction, although it had ended that transaction in the same way", s.Broker)
	}
}

// start is the broker epoch of a follower, as one leader has counted its fetches.
type start struct {
	epoch model.Offset
	since time.Duration
}

// checkFollowerEpoch checks that a leader counts no fetch from before a follower's restart (KIP-903). A leader
// asks to add a follower to the ISR only once it knows that follower's start, so from then on it can tell.
func (c *checker) checkFollowerEpoch(p *partition, leader *replica, s *model.ClusterStep) {
	id := model.BrokerID(s.Index)
	latest, known := leader.followers[id]
	switch d := p.latest(); {
	case !known || s.End > latest.epoch || latest.since < leader.since:
		if leader.followers == nil {
			leader.followers = map[model.BrokerID]start{}
		}
		leader.followers[id] = start{s.End, c.now}
	case s.End < latest.epoch && d != nil && d.Epoch == s.Epoch && slices.Contains(d.ISR, id) && p.joinedSince(id, latest.since):
		c.report(model.AnomalyMissedFencing, p, model.NoOffset, "broker %d counted a fetch from an earlier start of broker %d, which was back in the ISR (KIP-903)", leader.broker, id)
	}
}

// joinedSince reports whether a member of the ISR was outside it at some time since an instant.
func (p *partition) joinedSince(id model.BrokerID, since time.Duration) bool {
	for _, d := range slices.Backward(p.decisions) {
		if !slices.Contains(d.ISR, id) {
			return true
		}
		if d.At <= since {
			break
		}
	}
	return false
}
