package promise

import (
	"cmp"

	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/model"
)

// producer is the promise to one producer.
type producer struct {
	promise *Promise
	*model.ProducerSetup
	effects      machine
	coordinators []*partition // of its transactions
	offsets      *partition   // of the group whose output it is, or nil
}

func (p *Promise) producer(i int) producer {
	setup := &p.setup.Producers[i]
	of := producer{promise: p, ProducerSetup: setup, effects: p.effects.client(index.Host(setup), setup.Name), coordinators: p.coordinators[i]}
	if !setup.Flushes() { // it exits after its last record
		of.effects.downs, of.effects.faults = of.effects.downs+1, of.effects.faults+1
	}
	for g := range p.setup.Groups {
		if output := p.setup.Groups[g].Output; output != nil && *output == i {
			of.offsets = p.offsets[g]
		}
	}
	return of
}

func (p producer) permits(kind model.AnomalyKind, part *partition, severe bool) string {
	switch {
	case kind == model.AnomalyUnavailable:
		return p.promise.unsettled(part)
	case p.transactional():
		return p.permitsInTransactions(kind)
	case kind == model.AnomalyLostWrite:
		return p.loss(part)
	case kind != model.AnomalyDuplicate && kind != model.AnomalyReordered:
		return ""
	case severe:
		lostState := because(part.committedLoss(), "and a producer's sequence numbers are lost with its records")
		return cmp.Or(when(p.Config.Idempotence, lostState), part.corruption(), p.expires(), when(part.operated(model.DeleteRecords), SequencesDeleted.Reason))
	case kind == model.AnomalyDuplicate:
		return p.duplicates(part)
	}
	return cmp.Or(p.reorders(), because(part.truncationFlaws(), "so a replica can hold one leader's records and then an earlier leader's"))
}

func (p producer) loss(part *partition) string {
	switch p.Config.Acks {
	case model.AcksNone:
		// An error on any partition closes the connection, and takes what was on it.
		dropped := p.promise.topics[p.Topic].leaderMayReject || p.effects.faults > 0 || p.timesOutWhenHealthy()
		tooLarge := max(p.Size+recordOverhead, p.Config.BatchSize) > min(part.config.MaxMessageBytes, part.config.SegmentBytes)
		return cmp.Or(
			when(dropped, "acks=0 counts a record as sent once it is written to the socket, and a connection or a leader could fail"),
			when(tooLarge, "acks=0 hears of no refusal, and a batch could exceed max.message.bytes"),
			when(part.config.TimestampBeforeMax != model.Never, "acks=0 hears of no refusal, and a record could be older than message.timestamp.before.max.ms"),
			when(part.config.Compact && p.Keys == 0, "acks=0 hears of no refusal, and a compacted topic refuses records without keys"),
			p.neverCommitted(),
		)
	case model.AcksLeader:
		// No follower copies past a damaged batch, so what the leader acknowledges after it is never committed.
		return cmp.Or(part.leaderAckLoss(), part.corruption(), p.neverCommitted())
	case model.AcksAll:
	}
	return part.committedLoss()
}

// neverCommitted is why a record that stays in its leader's log may never become readable.
func (p producer) neverCommitted() string {
	return because(p.promise.quorumLoss(), "so the ISR may never recover, and the high watermark can stay below records that were acknowledged")
}

// breaksLog is why this producer's acknowledgements may fit no single log.
func (p producer) breaksLog(part *partition) string {
	forgetsSequences := p.Config.Idempotence && part.startMayRise() && p.retries() != ""
	return cmp.Or(
		when(p.Config.Acks == model.AcksLeader, cmp.Or(part.leaderAckLoss(), when(p.promise.effects.lasting, LastingFault.Reason), p.promise.quorumLoss())),
		when(forgetsSequences, SequencesDeleted.Reason),
		when(p.retries() != "", p.expires()),
	)
}

// timesOutWhenHealthy reports whether a request may time out on a healthy cluster.
func (p producer) timesOutWhenHealthy() bool {
	limits, config := &p.promise.limits, &p.Config
	timeout := min(config.RequestTimeout, config.AckTimeout, config.DeliveryTimeout-config.Linger)
	// A broker takes a connection's requests one at a time, so they can queue.
	queued := min(int64(config.MaxInFlight), recordsIn(p.ProducerSetup, p.promise.setup.Duration))
	return p.Real || timeout <= limits.slowest || p.promise.closesIdle(&config.ClientConfig) || p.Interval < limits.typical && exceeds(queued, limits.typical, timeout-limits.slowest)
}

// abandonsQueue reports whether the producer may close a connection while its requests queue at the broker, behind
// a request that waits for a dead follower. The broker still handles the queued requests.
func (p producer) abandonsQueue() bool {
	config := &p.Config
	timesOutFirst := config.RequestTimeout <= 2*p.promise.setup.Broker.SessionTimeout || p.promise.effects.controller().faults > 0
	return config.Acks == model.AcksAll && config.MaxInFlight > 1 && timesOutFirst && p.promise.topics[p.Topic].disturbed
}

// retries is why the producer may send a batch again.
func (p producer) retries() string {
	switch {
	case p.Config.Retries == 0 || p.Config.Acks == model.AcksNone:
		return ""
	case p.timesOutWhenHealthy():
		return "the producer's timeouts are within reach of a slow request"
	}
	return when(p.promise.topics[p.Topic].disturbed || p.effects.faults > 0, "a request could fail or time out")
}

// duplicates is why the producer's records may be in the log more than once. It takes a partition only to serve as
// a rule for [Promise.anyProducer].
func (p producer) duplicates(*partition) string {
	if p.transactional() {
		return p.breaksTransactions()
	}
	if p.Config.Idempotence {
		return because(p.retries(), "and idempotence does not span a bump of the producer's epoch")
	}
	return because(p.retries(), "and without idempotence a retry is appended again")
}

func (p producer) reorders() string {
	late := p.promise.topics[p.Topic].delayed || p.effects.faults > 0 || p.timesOutWhenHealthy() || p.abandonsQueue()
	// With acks=0 the producer waits for nothing, so it can leave a backlog at a leader.
	late = late || p.Config.Acks == model.AcksNone && p.promise.topics[p.Topic].leaderMayReject
	overtaken := "and with several requests in flight a later batch can overtake a retry"
	if p.Config.Idempotence {
		overtaken = "and idempotence does not span a bump of the producer's epoch"
	}
	switches := p.promise.setup.Release.ClientSwitches(p.Client)
	return cmp.Or(
		when(switches.IndependentRetries && !p.Config.Idempotence && p.Config.Retries > 0 && (p.promise.topics[p.Topic].disturbed || late), SendBackedOff.Reason),
		when(p.Config.MaxInFlight > 1, because(p.retries(), overtaken)),
		when(p.Config.MaxInFlight > 1 && !p.Config.Idempotence && p.Config.BatchSize > p.promise.setup.Topics[p.Topic].Config.MaxMessageBytes,
			BatchSplit.Reason),
		when(late, LateRequest.Reason),
	)
}
