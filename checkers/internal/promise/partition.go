package promise

import (
	"cmp"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/model"
)

// internalTopic is the topic index of a partition of __consumer_offsets.
const internalTopic = -1

// partition is what the faults could do to one partition.
type partition struct {
	promise *Promise
	topic   int
	config  *model.TopicConfig
	of      *model.Partition
	// replicas is every broker that ever held the partition. The first is the partition's first leader.
	replicas       []replica
	fewestReplicas int                   // the fewest replicas that the partition was ever assigned
	actions        int                   // how many reassignments and elections an operator asked for
	operations     []*model.AppliedFault // all that operators asked for it or its topic
	// controller is what the faults did to the controller, which every partition shares.
	controller machine
}

// replica is what the faults did to one of a partition's brokers.
type replica struct {
	machine
	id model.BrokerID
	// fencings is how often the controller may have fenced the broker, because it ended or its session timed out.
	fencings int
}

func (p *Promise) newPartition(of *model.Partition, topic int, config *model.TopicConfig) partition {
	part := partition{
		promise: p, topic: topic, config: config, of: of,
		fewestReplicas: len(of.Replicas), controller: p.effects.controller(),
	}
	brokers := slices.Clone(of.Replicas)
	for _, action := range p.effects.operations {
		if !index.Names(action, of) {
			continue
		}
		if part.operations = append(part.operations, action); action.Target.Kind == model.TargetPartition && action.Verb != model.DeleteRecords {
			part.actions++
		}
		if action.Verb != model.Reassign {
			continue
		}
		part.fewestReplicas = min(part.fewestReplicas, len(action.To))
		for _, id := range action.To {
			if !slices.Contains(brokers, id) {
				brokers = append(brokers, id)
			}
		}
	}
	for _, id := range brokers {
		m := p.effects.broker(id)
		part.replicas = append(part.replicas, replica{m, id, p.fencings(m)})
	}
	return part
}

// zooKeeperRedial is the longest that ZooKeeper's client waits between dials, while the session runs on a server that is back.
const zooKeeperRedial = 2 * time.Second

// fencings returns how often the controller may have fenced a broker.
func (p *Promise) fencings(broker machine) int {
	fencings, config := broker.downs, &p.setup.Broker
	// Backing off can stretch a silence to twice its length.
	silence := 2*(broker.silence+p.effects.controller().silence) + config.HeartbeatInterval + p.limits.slowest
	if p.setup.Metadata == model.ZooKeeper && p.effects.controller().downs > 0 {
		silence += zooKeeperRedial
	}
	if silence >= config.SessionTimeout {
		fencings += broker.stalls + p.effects.controller().faults
	}
	if p.limits.unstable != "" {
		fencings += 2
	}
	return fencings
}

func (part *partition) count(is func(replica) bool) int {
	n := 0
	for _, r := range part.replicas {
		if is(r) {
			n++
		}
	}
	return n
}

func (part *partition) some(is func(replica) bool) bool {
	return slices.ContainsFunc(part.replicas, is)
}

// leaderMayBeLost reports whether the first leader may have stopped leading. As long as that broker leads, the
// partition's log only grows.
func (part *partition) leaderMayBeLost() bool {
	return part.replicas[0].fencings > 0 || part.actions > 0
}

// leaderMayMove reports whether another broker may have come to lead.
func (part *partition) leaderMayMove() bool { return len(part.replicas) > 1 && part.leaderMayBeLost() }

// disruptions counts the events that can each change the leader or restart a follower.
func (part *partition) disruptions() int {
	n := part.actions
	for _, r := range part.replicas {
		n += r.fencings
	}
	return n
}

// disturbed reports whether a request to the partition may have failed or timed out.
func (part *partition) disturbed() bool {
	return part.disruptions() > 0 || part.replaced() || part.promise.limits.lagging != "" || part.some(func(r replica) bool { return r.faults > 0 })
}

// delayed reports whether a request to the partition may have been handled late.
func (part *partition) delayed() bool {
	// Before KIP-497, appends wait while their leader writes a change of the ISR to ZooKeeper.
	awaitsZooKeeper := !part.promise.setup.Release.Protocol.AlterPartition && part.controller.faults > 0 && part.disturbed()
	return part.promise.limits.unstable != "" || awaitsZooKeeper || part.some(func(r replica) bool { return r.delayed })
}

// zombie reports whether a leader may have gone on serving clients after the controller had replaced it.
func (part *partition) zombie() bool {
	return part.leaderMayMove() && (part.delayed() || part.controller.faults > 0)
}

// minISR is the effective min.insync.replicas.
func (part *partition) minISR() int { return min(part.config.MinInsyncReplicas, part.fewestReplicas) }

// refusesAll reports whether a leader may never have enough replicas for acks=all.
func (part *partition) refusesAll() bool {
	return !part.promise.setup.Release.Protocol.EffectiveMinISR && index.HighestMinISR(part.promise.given, part.of) > part.fewestReplicas
}

// corruption is why the partition's bytes may be wrong.
func (part *partition) corruption() string {
	return when(part.some(func(r replica) bool { return r.corrupted }),
		Corruption.Reason)
}

// gap is why a replica may lack a stretch of its log that is followed by a later segment.
func (part *partition) gap() string {
	return when(part.promise.limits.rolls(part.config) && part.some(func(r replica) bool { return r.lostPower && r.losesData(part.config) }),
		Hole.Reason)
}

// staleCheckpoint is why a replica's high watermark may cover records that were never committed.
func (part *partition) staleCheckpoint() string {
	return when(part.leaderMayMove() && part.some(func(r replica) bool { return r.lostPower && r.fencings > 1 }),
		StaleCheckpoint.Reason)
}

// divergence is why replicas may disagree for good. A loss of data is not such a reason, since followers truncate
// to match even a leader that lost data.
func (part *partition) divergence() string {
	// A leader that has dropped its followers fails only once before one of them is elected.
	unclean := !part.promise.setup.Release.Protocol.LeaderEpochs && part.uncleanElection() != ""
	return cmp.Or(part.truncationFlaws(), when(unclean, KIP101.Reason), part.corruption())
}

// followerExits reports whether a follower may find itself ahead of its leader, and halt its broker.
func (part *partition) followerExits() bool {
	return part.promise.setup.Release.Protocol.FollowerAheadExits && !part.config.UncleanLeaderElection &&
		len(part.replicas) > 1 && part.committedLoss() != ""
}

// awaitsElection is why a partition may stay without a leader, although its last replica is back.
func (part *partition) awaitsElection() string {
	setup := part.promise.setup
	preferredElectionDue := setup.Broker.AutoLeaderRebalance && setup.Broker.LeaderImbalanceCheckInterval < leastSettling
	uncleanElectionDue := part.config.UncleanLeaderElection && setup.Broker.UncleanElectionInterval < leastSettling
	if !setup.Release.Protocol.DirectoryIDs || preferredElectionDue || uncleanElectionDue {
		return ""
	}
	for i, r := range part.replicas {
		if r.wiped && part.mayBeLastInISR(i, r.stalls > 0 || r.corrupted, func(replica) bool { return true }) {
			return AwaitsElection.Reason
		}
	}
	return ""
}

// stuck is why the partition may never recover.
func (part *partition) stuck() string {
	limits := &part.promise.limits
	return cmp.Or(
		part.corruption(),
		when(part.some(func(r replica) bool { return r.halts }), BrokerHalts.Reason),
		because(part.truncationFlaws(), "and a follower that has diverged may never fetch again"),
		because(part.gap(), "so nobody may get past a gap at the log's end until the next write"),
		when(part.config.Compact && part.topic != internalTopic, because(part.committedLoss(), "after compaction, so the log can end in a gap until the next write")),
		part.awaitsElection(),
		when(part.leaderMayBeLost(), cmp.Or(part.clearedELR(), part.emptiedISR())),
		when(slices.ContainsFunc(part.operations, func(f *model.AppliedFault) bool { return f.Throttle > 0 }), Throttled.Reason),
		when(part.promise.effects.lasting, LastingFault.Reason),
		part.promise.quorumLoss(),
		when(index.NeverCreated(part.promise.setup, part.of), NeverCreated.Reason),
		when(part.topic == internalTopic && part.refusesAll(), TooFewReplicas.Reason),
		limits.unstable,
		limits.lagging,
	)
}
