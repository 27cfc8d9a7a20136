package control

import (
	"maps"
	"slices"

	"github.com/kafkasim/kafkasim/broker/internal/metadata"
	"github.com/kafkasim/kafkasim/model"
)

// partitionChange works out a partition's next state, as Kafka's PartitionChangeBuilder
// does. The caller edits next, and apply derives the rest.
type partitionChange struct {
	c      *Controller
	config *model.TopicConfig
	old    *metadata.Partition
	next   metadata.Partition

	preferred       bool           // try the first replica before the current leader
	clean           bool           // never elect from outside the ISR for unclean.leader.election.enable
	forced          bool           // elect from outside the ISR, whatever that setting says
	byLeader        bool           // the leader proposed the ISR
	uncleanShutdown model.BrokerID // a broker that has just come back from one
}

func (c *Controller) newChange(p *metadata.Partition) *partitionChange {
	return &partitionChange{c: c, config: c.topicConfig(p.ID), old: p, next: *p}
}

// apply decides the change, unless it changes nothing.
func (ch *partitionChange) apply() {
	old, next := ch.old, &ch.next
	ch.completeReassignment()
	ch.updateELR()
	ch.elect()
	switch eligible := ch.c.image.Features().EligibleLeaderReplicas; {
	case next.Leader != model.NoBroker:
		next.LastKnownLeader = 0
	case eligible && old.Leader != model.NoBroker:
		next.LastKnownLeader = old.Leader
	case !eligible && len(next.ISR) == 0 && (ch.c.config.Switches.KeepLastInISR || !ch.config.UncleanLeaderElection):
		// The last member stays listed, and will lead whatever its disk then holds.
		next.ISR = old.ISR
	}
	if next.Leader == old.Leader && slices.Equal(next.ISR, old.ISR) && slices.Equal(next.ELR, old.ELR) &&
		slices.Equal(next.Replicas, old.Replicas) && slices.Equal(next.Target, old.Target) && maps.Equal(next.Directories, old.Directories) {
		return
	}
	next.PartitionEpoch++
	if ch.needsLeaderEpoch() {
		next.LeaderEpoch++
	}
	ch.c.decide(metadata.Record{Partition: next})
}

func (ch *partitionChange) needsLeaderEpoch() bool {
	old, next := ch.old, &ch.next
	shrinkCounts := !ch.c.config.Switches.ShrinkKeepsLeaderEpoch
	if ch.c.config.ZooKeeper {
		shrinkCounts = !ch.byLeader
	}
	return next.Leader != old.Leader || !metadata.ContainsAll(next.Replicas, old.Replicas) || shrinkCounts && !metadata.ContainsAll(next.ISR, old.ISR)
}

func (ch *partitionChange) completeReassignment() {
	if next := &ch.next; next.Target != nil && metadata.ContainsAll(next.ISR, next.Target) {
		next.Replicas, next.ISR, next.Target, next.Adding = next.Target, next.Target, nil, nil
	}
}

// updateELR remembers who leaves an ISR that is below min ISR. The high watermark
// cannot move in such an ISR, so they still hold all that is committed (KIP-966).
func (ch *partitionChange) updateELR() {
	old, next := ch.old, &ch.next
	next.ELR = nil
	if !ch.c.image.Features().EligibleLeaderReplicas || len(next.ISR) >= min(ch.config.MinInsyncReplicas, len(next.Replicas)) {
		return
	}
	for _, id := range next.Replicas {
		if (slices.Contains(old.ELR, id) || slices.Contains(old.ISR, id)) && !slices.Contains(next.ISR, id) && id != ch.uncleanShutdown {
			next.ELR = append(next.ELR, id)
		}
	}
}

func (ch *partitionChange) elect() {
	next := &ch.next
	leader, how := ch.choose()
	if leader == next.Leader {
		return
	}
	next.Leader, next.Election = leader, how
	switch how {
	case model.ElectedFromELR:
		next.ISR, next.ELR = []model.BrokerID{leader}, without(next.ELR, leader)
	case model.ElectedLastKnown, model.ElectedUnclean:
		next.ISR, next.ELR = []model.BrokerID{leader}, nil
	default:
	}
}

// choose tries candidates in assignment order.
func (ch *partitionChange) choose() (model.BrokerID, model.Election) {
	next := &ch.next
	usable := func(id model.BrokerID) bool { return ch.c.mayLead(ch.old, id) }
	firstOf := func(candidates ...model.BrokerID) model.BrokerID {
		for _, id := range next.Replicas {
			if slices.Contains(candidates, id) && usable(id) {
				return id
			}
		}
		return model.NoBroker
	}
	if first := next.Replicas[0]; ch.preferred && slices.Contains(next.ISR, first) && usable(first) {
		return first, model.ElectedFromISR
	}
	// A leader that is shutting down goes on leading until it is taken out of the ISR.
	// A quorum that has lost part of its log can lack that broker's registration.
	if leader := ch.c.image.Broker(next.Leader); slices.Contains(next.ISR, next.Leader) && leader != nil && !leader.Fenced {
		return next.Leader, next.Election
	}
	if id := firstOf(next.ISR...); id != model.NoBroker {
		return id, model.ElectedFromISR
	}
	if id := firstOf(next.ELR...); len(next.ISR) == 0 && id != model.NoBroker {
		return id, model.ElectedFromELR
	}
	// This one is unclean, and happens even with unclean election off.
	if id := firstOf(next.LastKnownLeader); len(next.ISR)+len(next.ELR) == 0 && id != model.NoBroker {
		return id, model.ElectedLastKnown
	}
	if id := firstOf(next.Replicas...); (ch.forced || ch.config.UncleanLeaderElection && !ch.clean) && id != model.NoBroker {
		return id, model.ElectedUnclean
	}
	return model.NoBroker, model.ElectedNobody
}
