package promise

import (
	"cmp"
	"slices"

	"github.com/kafkasim/kafkasim/model"
)

func (p producer) transactional() bool { return p.Config.TransactionalID != "" }

// firstOf returns the first reason that a rule gives for one of the partitions.
func firstOf(parts []*partition, rule func(*partition) string) string {
	for _, part := range parts {
		if reason := rule(part); reason != "" {
			return reason
		}
	}
	return ""
}

// notIntact is why a log may not keep what was committed to it.
func notIntact(part *partition) string { return cmp.Or(part.committedLoss(), part.corruption()) }

// partitions returns the partitions of the producer's topic.
func (p producer) partitions() []*partition { return p.promise.topics[p.Topic].partitions }

// logsLost is why __transaction_state or the producer's topic may lose a decision, a record or a marker of a
// transaction.
func (p producer) logsLost() string {
	state := firstOf(p.coordinators, notIntact)
	return cmp.Or(
		when(state != "", "__transaction_state can lose what a coordinator decided: "+state),
		because(firstOf(p.partitions(), notIntact), "so a transaction could lose records or markers"),
		when(slices.ContainsFunc(p.coordinators, (*partition).servesUncommitted), UncommittedState.Reason),
	)
}

// reusesEpoch is why a leader may take a new batch for a retry, and answer it with an old batch's offset.
func (p producer) reusesEpoch(*partition) string {
	return because(firstOf(p.coordinators, notIntact), "so __transaction_state can hand out a producer epoch again")
}

// servesUncommitted reports whether a coordinator may answer from a write that the next one lacks. That takes two changes
// of leader, and a replica that misses the write and stays eligible: one that was cut off or stopped, or failed twice.
func (part *partition) servesUncommitted() bool {
	return part.leaderMayMove() && part.disruptions() > 1 &&
		part.some(func(r replica) bool { return r.stalls > 0 || r.downs > 1 || r.downs > 0 && !r.crashed })
}

// late reports whether a request of one transaction may be handled during the next.
func (p producer) late() bool {
	return p.promise.topics[p.Topic].delayed || slices.ContainsFunc(p.coordinators, (*partition).delayed) ||
		p.offsets != nil && p.offsets.delayed() || p.effects.delayed ||
		!p.Real && p.timesOutWhenHealthy() || p.Real && p.promise.effects.delaysClient() || p.abandonsQueue()
}

// breaksTransactions is why the producer's transactions may not be atomic, isolated or durable.
func (p producer) breaksTransactions() string {
	if !p.transactional() {
		return ""
	}
	sharedEpoch := !p.promise.setup.Release.Protocol.EpochPerTransaction
	return cmp.Or(
		p.logsLost(),
		when(sharedEpoch && p.late(),
			KAFKA17754.Reason),
		when(!p.promise.setup.Release.Protocol.VerifyTransactions, p.expires()),
	)
}

// hangs is why one of the producer's transactions may stay open for good.
func (p producer) hangs() string {
	if !p.transactional() {
		return ""
	}
	unverified := !p.promise.setup.Release.Protocol.VerifyTransactions
	return because(cmp.Or(
		p.logsLost(),
		firstOf(p.coordinators, (*partition).stuck),
		when(slices.ContainsFunc(p.partitions(), (*partition).refusesAll), TooFewReplicas.Reason),
		when(unverified && p.late(), UnverifiedWrite.Reason),
		when(p.stateTimesOut(), "transaction.timeout.ms, which also limits the coordinator's writes, is within reach of a slow write"),
	), "and a hanging transaction pins the last stable offset")
}

// stableOffsetStuck is why read_committed may never reach the end of a topic.
func (p *Promise) stableOffsetStuck(topic int) string {
	for i := range p.setup.Producers {
		if p.setup.Producers[i].Topic == topic {
			if reason := p.producer(i).hangs(); reason != "" {
				return reason
			}
		}
	}
	return ""
}

// stillWritten is why a group's results may keep coming to a topic for good.
func (p *Promise) stillWritten(topic int) string {
	for i := range p.setup.Groups {
		if output := p.setup.Groups[i].Output; output != nil && p.setup.Producers[*output].Topic == topic {
			if reason := p.group(i).keepsWriting(); reason != "" {
				return reason
			}
		}
	}
	return ""
}

// keepsWriting is why a group may never stop writing results, and so may always have a transaction open.
func (g group) keepsWriting() string {
	return g.ofOutput(func(producer) string { return because(g.stuck(), "so "+g.Name+" can go on writing results for ever") })
}

// unsettled is why a partition may never recover, or never end its transactions.
func (p *Promise) unsettled(part *partition) string {
	reason := cmp.Or(part.stuck(), p.stableOffsetStuck(part.topic), p.stillWritten(part.topic))
	for i := range p.setup.Groups {
		if p.offsets[i] == part {
			reason = cmp.Or(reason, p.group(i).offsetsHang(), p.group(i).keepsWriting())
		}
	}
	return reason
}

// offsetsHang is why the offsets that a group sent in a transaction may stay undecided.
func (g group) offsetsHang() string {
	return g.ofOutput(func(p producer) string {
		return cmp.Or(p.hangs(), when(p.transactional(), because(g.offsetsLoss(), "and the marker that ends a transaction with them")))
	})
}

// permitsInTransactions grades the anomalies of a transactional producer's records. A bump of the producer's epoch
// permits nothing, since the bump aborts the transaction.
func (p producer) permitsInTransactions(kind model.AnomalyKind) string {
	switch kind {
	case model.AnomalyLostWrite, model.AnomalyDuplicate, model.AnomalyReordered,
		model.AnomalyAbortedRead, model.AnomalyPrecommittedRead, model.AnomalyTornTransaction:
		return p.breaksTransactions()
	default:
		return ""
	}
}

// TransactionsTimeOut reports whether a write of a producer's transaction state can time out on a healthy cluster. Its limit is transaction.timeout.ms.
func (p *Promise) TransactionsTimeOut(i int) bool { return p.producer(i).stateTimesOut() }

func (p producer) stateTimesOut() bool {
	return p.transactional() && p.Config.TransactionTimeout <= p.promise.limits.slowest
}
