package invariants

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/model"
)

// change holds a broker, or with 0 the controller, to its new settings from this step on.
func (c *checker) change(id model.BrokerID, changes model.Changes) {
	if c.nodes == nil {
		c.nodes = map[model.BrokerID]*model.NodeSetup{}
	}
	if c.nodes[id] = c.run.Given.Changed(id, changes); id == 0 {
		c.changes, c.changedAt = changes, c.now
	}
	for i := range c.partitions {
		for _, r := range c.partitions[i].replicas {
			if r.broker == id {
				r.config = c.configOn(id, &c.partitions[i])
				r.confirm()
			}
		}
	}
}

// configOn returns a partition's settings as a broker, or with 0 the controller, now has them.
func (c *checker) configOn(id model.BrokerID, p *partition) *model.TopicConfig {
	return c.run.ConfigOn(c.nodes[id], p.id)
}

// clearsELR reports whether a decision only empties the ELR, in the same step as a change of min ISR.
func (c *checker) clearsELR(p *partition, before, d *model.Decision) bool {
	if c.nodes[0] == nil || c.changedAt != c.now || len(d.ELR) > 0 || !slices.Equal(d.ISR, before.ISR) {
		return false
	}
	for f := range c.run.Operations(model.Reconfigure, p.id) {
		if index.SetsMinISR(f) && c.underWay(f) {
			return true
		}
	}
	return false
}

// underWay reports whether an operator's action has begun. A try that the operator gave up on can still arrive after the answer to a later one.
func (c *checker) underWay(f *model.AppliedFault) bool {
	return f.At <= c.now && (f.Answer == nil || c.now <= f.Answer.At || c.run.LastVoterFault(f.At, c.now) != nil)
}

// allowsUnclean reports whether the controller's settings allow an unclean election. Under KRaft that takes a release that acts on the setting.
func (c *checker) allowsUnclean(p *partition) bool {
	return c.configOn(0, p).UncleanLeaderElection || slices.ContainsFunc(c.run.History.Faults, func(f model.AppliedFault) bool {
		return f.Verb == model.Upgrade && len(f.Struck) > 0 && f.At <= c.now &&
			c.run.ConfigOn(c.run.Given.Changed(0, c.changes.With(f.Fault)), p.id).UncleanLeaderElection
	})
}

// forced reports whether an operator is asking for an unclean election of a partition that has no leader.
func (c *checker) forced(p *partition, before *model.Decision) bool {
	for f := range c.run.Operations(model.ElectUnclean, p.id) {
		if before.Leader == model.NoBroker && c.underWay(f) {
			return true
		}
	}
	return false
}

// checkDeleteRecords checks that a leader deletes only what is committed, and what an operator has named.
func (c *checker) checkDeleteRecords(p *partition, r *replica, s *model.ClusterStep) {
	asked := false
	for f := range c.run.Operations(model.DeleteRecords, p.id) {
		asked = asked || f.At <= c.now && (f.Before == s.End || f.Before == model.NoOffset)
	}
	if !asked || s.End > max(r.highWatermark, r.start) || !r.config.Delete {
		c.report(model.AnomalyEarlyDeletion, p, s.End-1, "broker %d deleted the records before offset %d, although no operator had asked for that, "+
			"or its high watermark of %d or its cleanup.policy forbids it", r.broker, s.End, r.highWatermark)
	}
	r.start, p.deletedBelow = max(r.start, s.End), max(p.deletedBelow, s.End)
}

// checkProducerExpiry checks that a replica forgets a producer only once that producer's last batch there is old enough.
func (c *checker) checkProducerExpiry(p *partition, r *replica, s *model.ClusterStep) {
	if r.forgot == nil {
		r.forgot = map[int64]time.Duration{}
	}
	r.forgot[s.ProducerID] = c.now
	limit := cmp.Or(c.nodes[r.broker], c.run.Given.Node(r.broker)).Broker.ProducerIDExpiration
	for _, last := range slices.Backward(*p.batchesOf(s.ProducerID)) {
		if last.last >= s.End || r.epochAt(last.last) != last.leaderEpoch {
			continue
		}
		// A record gets its timestamp after it came due. A real client chooses its own.
		send := &c.run.History.Sends[c.run.History.Attempts[last.attempt].Records[0]]
		if age := c.now + index.ClockSkew(c.run.History.Faults) + time.Millisecond - send.Invoked; age < limit && !c.run.Setup.Producers[send.Producer].Real {
			c.report(model.AnomalyEarlyDeletion, p, last.last, "broker %d forgot a producer whose last batch was at most %v old, although producer.id.expiration.ms is %v",
				r.broker, age.Round(time.Millisecond), limit)
		}
		return
	}
}

// checkForcedElections checks that the controller finds a candidate for an operator's unclean election, if a replica could
// lead all the while. A voter that a fault has struck can be out of date, and a broker can be active without its disk.
func (c *checker) checkForcedElections() {
	if !slices.ContainsFunc(c.run.History.Faults, func(f model.AppliedFault) bool { return f.Verb == model.ElectUnclean }) {
		return
	}
	for i := range c.partitions {
		p := &c.partitions[i]
		for f := range c.run.Operations(model.ElectUnclean, p.id) {
			if !f.Refused() || f.Answer.Error != "ELIGIBLE_LEADERS_NOT_AVAILABLE" || c.run.Recreated(p.id) || c.run.Deleted(p.id) ||
				c.run.LastVoterFault(0, f.Answer.At) != nil || len(p.decisions) == 0 {
				continue
			}
			for _, id := range p.decisions[0].Replicas {
				moved := slices.ContainsFunc(p.decisions, func(d *model.Decision) bool { return !slices.Contains(d.Replicas, id) })
				diskless := c.run.LastFault(index.BrokerTarget(id), 0, f.Answer.At, model.Wipe, model.DiskFull, model.DiskError) != nil
				if c.now = f.Answer.At; !moved && !diskless && p.decisions[0].At < f.At && c.activeThroughout(id, f.At, f.Answer.At) {
					c.report(model.AnomalyIllegalElection, p, model.NoOffset, "the controller had found no replica for a forced election, although broker %d was active", id)
					break
				}
			}
		}
	}
}

func (c *checker) activeThroughout(id model.BrokerID, from, to time.Duration) bool {
	steps := c.activity[id]
	n := sort.Search(len(steps), func(i int) bool { return steps[i].At > to })
	return n > 0 && steps[n-1].Kind == model.StepActive && steps[n-1].At < from
}
