package invariants

import (
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/model"
)

// broker is what the replay knows of one broker.
type broker struct {
	active bool // the controller lets it lead
	// unclean says that it has opened its logs, and has not flushed them for a shutdown since.
	unclean  bool
	loadedAt time.Duration // when it opened its logs
	// clean says that it has flushed its logs for a shutdown since it last registered.
	clean bool
	// registeredAt is when the controller registered its last two starts, the earlier first.
	registeredAt [2]time.Duration
}

func (c *checker) active(id model.BrokerID) bool {
	return id >= 1 && int(id) <= len(c.brokers) && c.brokers[id-1].active
}

func (c *checker) brokerStep(s *model.ClusterStep) {
	b := &c.brokers[s.Broker-1]
	if s.Kind != model.StepCleanShutdown {
		c.activity[s.Broker] = append(c.activity[s.Broker], s)
	}
	switch c.lastBrokerStep = c.now; s.Kind {
	case model.StepCleanShutdown:
		b.unclean, b.clean = false, true
		for i := range c.partitions {
			c.checkCleanShutdown(&c.partitions[i], s.Broker)
		}
	case model.StepRegistered:
		for i := range c.partitions {
			c.checkReturn(&c.partitions[i], s.Broker, b.unclean)
		}
		*b = broker{registeredAt: [2]time.Duration{b.registeredAt[1], c.now}}
	default:
		b.active = s.Kind == model.StepActive
	}
}

// checkReturn checks that a broker that starts again, perhaps with less than it had, is not trusted for its past.
func (c *checker) checkReturn(p *partition, id model.BrokerID, unclean bool) {
	d := p.latest()
	switch {
	case d == nil || c.run.DeletedBy(p.id, c.now):
	case unclean && c.run.Setup.Broker.EligibleLeaderReplicas && (slices.Contains(d.ELR, id) || slices.Contains(d.ISR, id)):
		c.report(model.AnomalyIllegalElection, p, model.NoOffset,
			"broker %d registered after an unclean shutdown and could still be elected, with ISR %v and ELR %v (KIP-966)", id, d.ISR, d.ELR)
	case c.switches.ActiveJoiners && len(d.ISR) > 1 && slices.Contains(d.ISR, id):
		c.report(model.AnomalyIllegalElection, p, model.NoOffset, "broker %d registered after a restart and had never left the ISR %v", id, d.ISR)
	}
}

func (c *checker) decision(d *model.Decision) {
	p := &c.partitions[d.Partition]
	c.checkLag(p)
	if before := p.latest(); before != nil {
		if problem := c.whyIllegal(p, before, d); problem != "" {
			c.report(model.AnomalyIllegalElection, p, model.NoOffset, "the controller went from leader %d, ISR %v and ELR %v to leader %d, ISR %v and ELR %v, although %s",
				before.Leader, before.ISR, before.ELR, d.Leader, d.ISR, d.ELR, problem)
		}
		c.checkJoiners(p, before, d)
	}
	if p.decisions = append(p.decisions, d); d.Leader != model.NoBroker {
		p.lastLeader = d.Leader
	}
}

// whyIllegal says what is wrong with a decision, or returns "".
func (c *checker) whyIllegal(p *partition, before, d *model.Decision) string {
	wasEligible := func(id model.BrokerID) bool {
		return slices.Contains(before.ISR, id) || slices.Contains(before.ELR, id)
	}
	switch {
	case d.Epoch < before.Epoch || d.Epoch == before.Epoch && d.Leader != before.Leader:
		return "the leader epoch did not rise"
	case slices.ContainsFunc(d.ELR, func(id model.BrokerID) bool { return !wasEligible(id) }):
		return "a member of the ELR came from neither the ISR nor the ELR"
	case len(d.ELR) > 0 && len(d.ISR) >= c.minISR(c.configOn(0, p), d):
		return "the high watermark can move without the ELR"
	case c.dropsEligible(p, before, d):
		return "a replica that holds all that is committed left the ELR, or did not enter it"
	case len(d.ISR) == 0 && len(before.ISR) > 0 && c.switches.KeepLastInISR && !c.run.Setup.Broker.EligibleLeaderReplicas:
		return "the last member of an ISR stays in it"
	case d.Leader == model.NoBroker:
		return ""
	case !slices.Contains(d.ISR, d.Leader):
		return "the leader is not in the ISR"
	case d.Leader == before.Leader:
		return when(c.unasked(p, before, d), "the leader had not asked for that change since the decision before")
	case !c.active(d.Leader):
		return "the new leader is fenced or shutting down"
	}
	return c.whyNotElectable(p, before, d)
}

// unasked reports whether a decision adds or drops a member of the ISR that the leader did not name. By itself the
// controller takes out only brokers that are fenced or shutting down, and replicas that are offline or no longer assigned.
func (c *checker) unasked(p *partition, before, d *model.Decision) bool {
	return slices.ContainsFunc(d.Replicas, func(id model.BrokerID) bool {
		was, is := slices.Contains(before.ISR, id), slices.Contains(d.ISR, id)
		return (is && !was || was && !is && c.active(id) && !c.offline(p, id)) && p.replica(id).proposedAfter < len(p.decisions)
	})
}

// offline reports whether a broker with several log directories can have closed a replica, or never made it, because its directory failed.
func (c *checker) offline(p *partition, id model.BrokerID) bool {
	return (p.replica(id).closed != nil || p.replica(id).loadedAt == 0) && c.run.Given.Node(id).Disks > 1 &&
		c.run.LastFault(index.BrokerTarget(id), 0, c.now, model.DiskFull, model.DiskError, model.Wipe) != nil
}

// dropsEligible reports whether a decision forgets a replica that could lead without loss. The high watermark cannot
// move while the ISR is too small, so such a replica stays eligible until it comes back from an unclean shutdown (KIP-966).
func (c *checker) dropsEligible(p *partition, before, d *model.Decision) bool {
	beganAfresh := d.Leader != before.Leader && (d.Election == model.ElectedLastKnown || d.Election == model.ElectedUnclean)
	if !c.run.Setup.Broker.EligibleLeaderReplicas || len(d.ISR) >= c.minISR(c.configOn(0, p), d) || beganAfresh || c.clearsELR(p, before, d) {
		return false
	}
	return slices.ContainsFunc(d.Replicas, func(id model.BrokerID) bool {
		dropped := !slices.Contains(d.ISR, id) && !slices.Contains(d.ELR, id)
		return dropped && (slices.Contains(before.ISR, id) || slices.Contains(before.ELR, id) && !c.mayReturnUnclean(id))
	})
}

// mayReturnUnclean reports whether a broker's process can have ended without leaving the mark of a clean shutdown.
func (c *checker) mayReturnUnclean(id model.BrokerID) bool {
	// A request to register can outlive its sender, so the start before the last counts too.
	b := &c.brokers[id-1]
	return c.crashedSince(id, b.registeredAt[0]) || !b.clean && c.run.LastFault(index.BrokerTarget(id), b.registeredAt[0], c.now, model.Stop) != nil
}

func (c *checker) crashedSince(id model.BrokerID, since time.Duration) bool {
	return c.run.LastFault(index.BrokerTarget(id), since, c.now, model.Kill, model.PowerLoss, model.Wipe, model.DiskFull, model.DiskError) != nil
}

// whyNotElectable holds a new leader to the order of candidates: the ISR, the ELR, the last known leader, and then anyone.
func (c *checker) whyNotElectable(p *partition, before, d *model.Decision) string {
	// The decision that elects can also take one broker out of the ISR or the ELR.
	isrLeft := len(before.ISR) > 1
	switch d.Election {
	case model.ElectedFromISR:
		return "" // checkJoiners sees to a leader that has only just joined
	case model.ElectedFromELR:
		return when(isrLeft || !slices.Contains(before.ELR, d.Leader), "the new leader was not in the ELR, or the ISR was not empty")
	case model.ElectedLastKnown:
		return when(!c.run.Setup.Broker.EligibleLeaderReplicas || d.Leader != p.lastLeader || len(before.ISR)+len(before.ELR) > 1,
			"the new leader was not the last known one, or other replicas were eligible")
	case model.ElectedUnclean:
		if !c.allowsUnclean(p) && !c.forced(p, before) {
			return "unclean.leader.election.enable is off, and no operator had asked for that"
		}
		// A broker on a new disk may be active and still unable to lead (KIP-858).
		return when(slices.ContainsFunc(slices.Concat(before.ISR, before.ELR), func(id model.BrokerID) bool {
			return c.active(id) && c.run.LastFault(index.BrokerTarget(id), 0, c.now, model.Wipe) == nil && !c.offline(p, id)
		}), "a member of the ISR or the ELR was alive")
	default:
		return "no kind of election chose that leader"
	}
}

// checkJoiners checks that a replica that enters the ISR, other than by an election, holds all that is committed.
func (c *checker) checkJoiners(p *partition, before, d *model.Decision) {
	if d.Leader != before.Leader && d.Election != model.ElectedFromISR {
		return
	}
	for _, id := range d.ISR {
		if slices.Contains(before.ISR, id) {
			continue
		}
		if before.Leader == model.NoBroker {
			c.report(model.AnomalyEarlyISRJoin, p, model.NoOffset, "broker %d joined the ISR while the partition had no leader", id)
			continue
		}
		leader, joiner := p.replica(before.Leader), p.replica(id)
		needed, has := leader.highWatermark, joiner.held
		if c.switches.JoinAtEpochStart {
			needed = max(needed, leader.epochStart) // KAFKA-7128
		}
		if c.switches.ISRBrokerEpochs {
			has = joiner.end // no request can speak for an earlier start of the broker (KIP-903)
		}
		if has < needed {
			c.report(model.AnomalyEarlyISRJoin, p, has, "broker %d joined the ISR with log end %d, although its leader needed it to reach %d", id, has, needed)
		} else if c.switches.ISRBrokerEpochs && c.run.Setup.Metadata == model.KRaft && joiner.proposedAt < c.brokers[id-1].registeredAt[1] {
			c.report(model.AnomalyEarlyISRJoin, p, model.NoOffset, "broker %d joined the ISR on a request from before its last start (KIP-903)", id)
		} else if c.switches.ActiveJoiners && !c.active(id) {
			c.report(model.AnomalyEarlyISRJoin, p, model.NoOffset, "broker %d joined the ISR while it was fenced or shutting down (KIP-841)", id)
		}
	}
}

func when(applies bool, problem string) string {
	if applies {
		return problem
	}
	return ""
}
