package promise

import (
	"cmp"

	"github.com/kafkasim/kafkasim/model"
)

// leaderAckLoss is why a record that only its leader acknowledged may be lost.
func (part *partition) leaderAckLoss() string {
	return cmp.Or(
		when(part.leaderMayMove(), "acks=1 waits for no follower, and leadership could move to one that lacked the record"),
		part.committedLoss(),
	)
}

// committedLoss is why a record below the high watermark may be lost. Such a record was acknowledged with
// acks=all, or read. The answer lists every rule that applies.
func (part *partition) committedLoss() string {
	if !part.leaderMayBeLost() {
		return ""
	}
	return all(part.lastReplicaStanding(), part.uncleanElection(), part.truncationFlaws(), part.joinFlaws(), part.hole(), part.staleMinISR())
}

// hole is why a replica may rejoin the ISR, and lead, without records from the middle of its log.
func (part *partition) hole() string {
	// The segment after a roll must reach the disk before the end of the one that it closed.
	overtaken := func(r replica) bool { return r.lostPower && (r.keptSomePages || r.failedSync || r.stalls > 0) }
	return when(part.leaderMayMove() && part.some(overtaken), because(part.gap(), "so it can rejoin the ISR with a hole in its log, and lead"))
}

// mayBeLastInISR reports whether the ISR may have shrunk to replica i. Either i was a stalled leader and removed
// healthy followers, which shrinksISR says, or every other replica left through a fault of its own. inTime says
// whether another replica's faults came early enough to count.
func (part *partition) mayBeLastInISR(i int, shrinksISR bool, inTime func(replica) bool) bool {
	limits, broker := &part.promise.limits, &part.promise.setup.Broker
	// After one failed fetch a healthy follower can wait for longer than its leader does.
	backsOff := broker.ReplicaFetchBackoff+limits.slowest >= broker.ReplicaLagTimeMax && part.some(func(r replica) bool { return r.faults > 0 })
	if shrinksISR || backsOff || limits.unstable != "" || limits.lagging != "" || part.of.Created != nil && part.disruptions() > 1 {
		return true
	}
	// A reassignment adds replicas that start outside the ISR.
	out := 0
	for j, r := range part.replicas {
		// A stalled leader can remove a healthy follower from the ISR, and then leave the ISR through a second
		// fault.
		if j != i && r.stalls > 0 && r.stalls+r.downs > 1 && inTime(r) {
			return true
		}
		if j != i && r.fencings+r.stalls > 0 && inTime(r) {
			out++
		}
	}
	return out >= part.fewestReplicas-1
}

// lastReplicaStanding is why a replica that lost data may lead again, and the others
// truncate to match it.
func (part *partition) lastReplicaStanding() string {
	setup := part.promise.setup
	exposed := false
	for i, r := range part.replicas {
		if !r.losesData(part.config) {
			continue
		}
		// Once r is fenced while other replicas are in the ISR, their later faults cannot make r the last.
		inTime := func(other replica) bool {
			return r.corrupted || part.controller.faults > 0 || other.first-r.lastLoss <= 2*setup.Broker.SessionTimeout
		}
		exposed = exposed || part.mayBeLastInISR(i, r.stalls > 0 || r.corrupted, inTime)
	}
	eligible := setup.Broker.EligibleLeaderReplicas && setup.Metadata == model.KRaft
	switch {
	case !exposed:
		return ""
	case part.fewestReplicas == 1:
		return OnlyReplica.Reason
	case part.minISR() == 1:
		return MinISROfOne.Reason
	case part.some(func(r replica) bool { return r.corrupted && r.downs > 0 }):
		return TrustedCorrupt.Reason
	case !eligible:
		return LastInISR.Reason
	case part.clearedELR() != "":
		return ELRCleared.Reason
	}
	return when(part.count(part.mayReturnUnclean) >= part.minISR(), LastKnownLeader.Reason)
}

// mayReturnUnclean reports whether the controller may take a start of a broker for one after an unclean shutdown. A broker
// that ends after it has registered, and before it has opened its logs, leaves the mark of an older epoch. Either it is
// stopped again, or it gives up waiting for the answer.
func (part *partition) mayReturnUnclean(r replica) bool {
	starting := 2*(part.promise.setup.Broker.SessionTimeout+r.silence+part.controller.silence) + part.promise.limits.slowest
	limit := part.promise.setup.Broker.RegistrationTimeout
	givesUp := r.downs > 0 && r.stalls+part.controller.faults > 0 && (part.promise.limits.registrationsTimeOut || 0 < limit && limit <= starting)
	return r.crashed || givesUp || r.stoppedAgain && (r.shortestLife <= starting || part.controller.downs > 0)
}

// uncleanElection is why a replica from outside the ISR may lead.
func (part *partition) uncleanElection() string {
	forced := part.operated(model.ElectUnclean)
	if !part.config.UncleanLeaderElection && !forced || len(part.replicas) == 1 {
		return ""
	}
	// If the high watermark waits for every replica, then every replica that kept its data has all committed
	// records.
	if part.promise.setup.Release.Protocol.FrozenHighWatermark && part.minISR() == len(part.replicas) &&
		!part.some(func(r replica) bool { return r.losesData(part.config) }) {
		return ""
	}
	broker := &part.promise.setup.Broker
	for i, r := range part.replicas {
		// It takes one fault for leader r to remove its followers from the ISR, and another for r to be fenced.
		// One network cut can do both, if it ends in time for r's ISR change and too late for r's heartbeat.
		// A longer delay can too, since some requests still get through it.
		both := broker.ReplicaLagTimeMax <= min(r.silence, broker.SessionTimeout)+broker.ReplicaFetchWaitMax && (r.silence <= broker.SessionTimeout || r.partial)
		shrinksISR := (r.stalls > 0 || r.corrupted) && (r.faults > 1 || both)
		if r.fencings > 0 && part.mayBeLastInISR(i, shrinksISR, func(replica) bool { return true }) {
			return cmp.Or(when(forced, ForcedElection.Reason), UncleanElection.Reason)
		}
	}
	return ""
}

// truncationFlaws names the release's flaws in how a follower finds where to truncate. Each flaw needs a change of
// leader and one more disruption.
func (part *partition) truncationFlaws() string {
	protocol := &part.promise.setup.Release.Protocol
	switch {
	case !part.leaderMayMove() || part.disruptions() < 2:
		return ""
	case !protocol.LeaderEpochs:
		return KIP101.Reason
	}
	return all(
		when(!protocol.EpochStepBack, KIP279.Reason),
		when(!protocol.FencedFetches, KIP320.Reason),
	)
}

// joinFlaws names the release's flaws that admit a replica to the ISR without what is committed.
func (part *partition) joinFlaws() string {
	if !part.leaderMayMove() || part.disruptions() < 2 {
		return ""
	}
	setup := part.promise.setup
	protocol := &setup.Release.Protocol
	lateRequest := (part.delayed() || part.controller.faults > 0) &&
		part.some(func(r replica) bool { return r.losesData(part.config) })
	return all(
		when(!protocol.JoinAtEpochStart, KAFKA7128.Reason),
		when(!protocol.AlterPartition && (part.delayed() || part.controller.faults > 0), KIP497.Reason),
		when(lateRequest && (!protocol.ISRBrokerEpochs || setup.Metadata == model.ZooKeeper),
			KIP903.Reason),
	)
}
