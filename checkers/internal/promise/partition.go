package promise

import (
	"cmp"
	"slices"

	"github.com/kafkasim/kafkasim/model"
)

// internalTopic is the topic index of a partition of __consumer_offsets.
const internalTopic = -1

// partition is what the faults could do to one partition.
type partition struct {
	promise *Promise
	topic   int
	config  *model.TopicConfig
	// replicas is every broker that ever held it, from its first leader on.
	replicas []replica
	fewest   int // the fewest replicas that it was ever assigned
	actions  int // of an operator
	// controller is the harm to the controller, which every partition shares.
	controller machine
}

// replica is the harm to one of a partition's brokers.
type replica struct {
	machine
	id model.BrokerID
	// falls is how often the controller may have taken the broker for dead.
	falls int
}

func (p *Promise) newPartition(of *model.Partition, topic int, config *model.TopicConfig) partition {
	actions := p.harm.actions[of.TopicPartition]
	part := partition{
		promise: p, topic: topic, config: config,
		fewest: len(of.Replicas), actions: len(actions), controller: p.harm.controller(),
	}
	brokers := slices.Clone(of.Replicas)
	for _, action := range actions {
		if action.Verb != model.Reassign {
			continue
		}
		part.fewest = min(part.fewest, len(action.To))
		for _, id := range action.To {
			if !slices.Contains(brokers, id) {
				brokers = append(brokers, id)
			}
		}
	}
	for _, id := range brokers {
		m := p.harm.broker(id)
		part.replicas = append(part.replicas, replica{m, id, p.falls(m)})
	}
	return part
}

func (p *Promise) falls(broker machine) int {
	falls, config := broker.downs, &p.setup.Broker
	// Backing off can stretch a silence to twice its length.
	silence := 2*(broker.silence+p.harm.controller().silence) + config.HeartbeatInterval + p.limits.slowest
	if silence >= config.SessionTimeout {
		falls += broker.stalls + p.harm.controller().faults
	}
	if p.limits.unstable != "" {
		falls += 2
	}
	return falls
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

// leaderMayFall reports whether the first leader may have lost office. Until it does,
// its log only grows.
func (part *partition) leaderMayFall() bool { return part.replicas[0].falls > 0 || part.actions > 0 }

// leaderMayMove reports whether another broker may have come to lead.
func (part *partition) leaderMayMove() bool { return len(part.replicas) > 1 && part.leaderMayFall() }

// upsets counts the events that can each change the leader or restart a follower.
func (part *partition) upsets() int {
	n := part.actions
	for _, r := range part.replicas {
		n += r.falls
	}
	return n
}

// disturbed reports whether a request to the partition may have failed or timed out.
func (part *partition) disturbed() bool {
	return part.upsets() > 0 || part.promise.limits.lagging != "" || part.some(func(r replica) bool { return r.faults > 0 })
}

// delayed reports whether a request to the partition may have been handled late.
func (part *partition) delayed() bool {
	return part.promise.limits.unstable != "" || part.some(func(r replica) bool { return r.delayed })
}

// zombie reports whether a deposed leader may have gone on serving clients.
func (part *partition) zombie() bool {
	return part.leaderMayMove() && (part.delayed() || part.controller.faults > 0)
}

// minISR is the effective min.insync.replicas.
func (part *partition) minISR() int { return min(part.config.MinInsyncReplicas, part.fewest) }

// damage is why the partition's bytes may be wrong.
func (part *partition) damage() string {
	return when(part.some(func(r replica) bool { return r.corrupted }),
		"a replica was corrupted at rest, which Kafka does not repair, and a batch's CRC does not cover its offset")
}

// gap is why a replica may lack a stretch of its log that is followed by a later segment.
func (part *partition) gap() string {
	return when(part.promise.limits.rolls(part.config) && part.some(func(r replica) bool { return r.lostPower && r.losesData(part.config) }),
		"a replica lost power, and recovery does not notice a segment that ends early on a batch boundary")
}

// staleCheckpoint is why a replica's high watermark may cover records that were never committed.
func (part *partition) staleCheckpoint() string {
	return when(part.leaderMayMove() && part.some(func(r replica) bool { return r.lostPower && r.falls > 1 }),
		"a truncation is not fsynced, so a power loss can bring back a cut tail under a later high watermark checkpoint")
}

// divergence is why replicas may disagree for good. Loss is no excuse: followers
// truncate to match even a leader that lost data.
func (part *partition) divergence() string {
	return cmp.Or(part.truncationFlaws(), part.damage())
}

// followerExits reports whether a follower may find itself ahead of its leader, and halt its broker.
func (part *partition) followerExits() bool {
	return part.promise.setup.Release.Protocol.FollowerAheadExits && !part.config.UncleanLeaderElection &&
		len(part.replicas) > 1 && part.committedLoss() != ""
}

// awaitsElection is why a partition may stay without a leader, although its last replica is back.
func (part *partition) awaitsElection() string {
	setup := part.promise.setup
	balanced := setup.Broker.AutoLeaderRebalance && setup.Broker.LeaderImbalanceCheckInterval < patience
	swept := part.config.UncleanLeaderElection && setup.Broker.UncleanElectionInterval < patience
	if !setup.Release.Protocol.DirectoryIDs || balanced || swept {
		return ""
	}
	for i, r := range part.replicas {
		if r.wiped && part.alone(i, r.stalls > 0 || r.corrupted, func(replica) bool { return true }) {
			return "a replica on a new disk cannot lead until the next election (KIP-858), and the controller holds none by itself in time"
		}
	}
	return ""
}

// stuck is why the partition may never recover.
func (part *partition) stuck() string {
	limits := &part.promise.limits
	return cmp.Or(
		part.damage(),
		when(part.some(func(r replica) bool { return r.halts }), "in this release a broker halts if one of its followers is ahead of its leader"),
		because(part.truncationFlaws(), "and a follower that has diverged may never fetch again"),
		because(part.gap(), "so nobody may get past a gap at the log's end until the next write"),
		part.awaitsElection(),
		limits.unstable,
		limits.lagging,
	)
}
