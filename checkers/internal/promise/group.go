package promise

import (
	"cmp"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/model"
)

// everyPass is 100% of a spout's attempts to process a record.
const everyPass model.PPM = 1_000_000

// group is the promise to one consumer group.
type group struct {
	promise *Promise
	*model.GroupSetup
	effects machine // of the faults on any of the group's members
	// offsets is the group's partition of __consumer_offsets, or nil if the group has no coordinator.
	offsets *partition
}

func (p *Promise) group(i int) group {
	setup := &p.setup.Groups[i]
	g := group{p, setup, p.effects.client(model.TargetConsumer, setup.Name), p.offsets[i]}
	if setup.Style == model.Simple {
		g.offsets = nil
	}
	if g.effects.failedWork && setup.OnError == model.OnErrorCrash { // it can die any number of times
		g.effects.downs, g.effects.faults = g.effects.downs+2, g.effects.faults+2
	}
	return g
}

func (g group) permits(kind model.AnomalyKind, part *partition, severe bool) string {
	if reason := g.causedByClient(kind); reason != "" {
		return reason
	}
	switch kind {
	case model.AnomalyPollSkip:
		return cmp.Or(part.committedLoss(), part.corruption())
	case model.AnomalyNonmonotonicPoll:
		return part.corruption()
	case model.AnomalyForgottenCommit:
		return g.forgetsCommits()
	case model.AnomalyStaleCommit:
		return cmp.Or(when(g.Config.OffsetsInZooKeeper && g.rebalances() != "", ZooKeeperCommit.Reason), g.offsetsLoss())
	case model.AnomalySkipped:
		return cmp.Or(when(!severe, g.stuck()), g.skips(part), g.ofOutput(producer.losesResults), g.offsetsReset(), part.recreated())
	case model.AnomalyReprocessed:
		return cmp.Or(when(!severe, g.promise.anyProducer(part, producer.duplicates)), g.reprocesses(part, severe), g.offsetsReset(), part.recreated())
	case model.AnomalyKeyReordered:
		return when(part.operated(model.AddPartitions), KeysMoved.Reason)
	case model.AnomalyExpired:
		return when(g.promise.limits.deletes(part.config), Expiry.Reason)
	default:
		return ""
	}
}

// evictedBySettings is why settings alone may evict a member.
func (g group) evictedBySettings() string {
	config, slowest := &g.Config, g.promise.limits.slowest
	switch {
	case g.Style == model.Simple:
		return ""
	case g.pollOutlasts(slowest):
		return "processing one poll's records can outlast max.poll.interval.ms"
	case g.Members > 1 && g.pollOutlasts(config.HeartbeatInterval+slowest):
		return "a rebalance waits only max.poll.interval.ms, and a member may not hear of it and finish its poll by then"
	case g.promise.setup.Release.ClientSwitches(g.Client).HeartbeatBetweenRecords && config.SessionTimeout-config.HeartbeatInterval <= g.Processing+slowest:
		return "the library sends no heartbeat during a record, and one record can outlast the session"
	case min(config.SessionTimeout-config.HeartbeatInterval, config.RequestTimeout) <= slowest:
		return "the group's timeouts are within reach of a slow heartbeat"
	}
	return ""
}

// pollOutlasts reports whether a delay and the processing of one poll's records can reach max.poll.interval.ms.
func (g group) pollOutlasts(delay time.Duration) bool {
	limit, perRecord := g.Config.MaxPollInterval, g.Processing
	if g.Output != nil {
		// The member also waits for its results, and for the writes that open and end their transaction.
		const transactionWrites = 5
		write := g.promise.limits.typical
		delay, perRecord = delay+transactionWrites*write, max(perRecord, write)
	}
	return limit != model.Never && (limit <= delay || exceeds(min(int64(g.Config.MaxPollRecords), g.records()), perRecord, limit-delay))
}

func (g group) fetchesTimeOut() bool {
	broker := &g.promise.setup.Broker
	limit := min(g.Config.RequestTimeout, cmp.Or(broker.ConnectionsMaxIdle, model.Never))
	if broker.RackAwareFetching && g.Config.Rack != "" {
		limit = min(limit, g.Config.MetadataMaxAge) // the choice of a follower can lapse while that broker holds an earlier fetch
	}
	return limit <= g.Config.FetchMaxWait+g.promise.limits.slowest
}

// FetchesTimeOut reports whether a group's request timeout can run out while a healthy broker holds its fetch.
func (p *Promise) FetchesTimeOut(group int32) bool { return p.group(int(group)).fetchesTimeOut() }

// EvictsBySettings reports whether the settings can cost a member of a group its generation with no fault at all.
func (p *Promise) EvictsBySettings(group int32) bool {
	return p.group(int(group)).evictedBySettings() != "" || p.Unstable()
}

// evicts is why a living member may lose its partitions.
func (g group) evicts() string {
	if g.Style == model.Simple {
		return ""
	}
	coordinator := g.offsets != nil && g.offsets.disturbed() ||
		g.Config.OffsetsInZooKeeper && g.promise.effects.controller().faults > 0
	return cmp.Or(
		g.evictedBySettings(), g.topicsChange(),
		when(g.promise.closesIdle(&g.Config.ClientConfig), "a broker could close a member's connection while it waits"),
		when(g.effects.faults > g.effects.downs || g.effects.faults > 0 && g.Members > 1, "a fault on a member could make the group rebalance"),
		when(coordinator, "a fault on the coordinator could make the group rebalance"),
		// Any broker may be the one that a member asks for its coordinator.
		when(g.promise.effects.cutsClients, "a fault on a member's links could make the group rebalance"),
	)
}

// rebalances is why a member may have to start from the committed offset.
func (g group) rebalances() string {
	return cmp.Or(when(g.effects.downs > 0, "a member restarted"), g.evicts(), g.ofOutput(producer.fails), g.diesOutOfRange())
}

// diesOutOfRange is why a member may die because its position in one partition is out of range. The member then
// drops its uncommitted work on the other partitions too.
func (g group) diesOutOfRange() string {
	if g.Config.AutoOffsetReset != model.ResetNone {
		return ""
	}
	outOfRange := func(part *partition) bool {
		return g.invalidPosition(part) != "" || part.startMayRise() || part.replaced()
	}
	return when(slices.ContainsFunc(g.Topics, func(t int) bool { return slices.ContainsFunc(g.promise.topics[t].partitions, outOfRange) }),
		"with auto.offset.reset=none a member dies if a log is cut below its position")
}

func (g group) offsetsLoss() string {
	if g.offsets == nil || g.Config.OffsetsInZooKeeper {
		return ""
	}
	loss := cmp.Or(g.offsets.committedLoss(), g.offsets.corruption())
	return when(loss != "", "__consumer_offsets can lose commits: "+loss)
}

// forgetsCommits is why a member may fetch something other than the last commit.
func (g group) forgetsCommits() string {
	switch {
	case g.Style == model.Simple:
		return when(g.effects.wiped || g.effects.corrupted || g.effects.failedSync, OffsetsDiskLost.Reason)
	case g.Config.OffsetsInZooKeeper:
		return ""
	}
	expire := g.promise.setup.Broker.OffsetsRetention <= g.promise.limits.maxAge
	zombie := g.offsets != nil && g.offsets.zombie() && (g.Real || g.Members > 1)
	return cmp.Or(
		g.offsetsLoss(),
		when(expire && !g.promise.setup.Release.Protocol.OffsetsOutliveCommit,
			KIP211.Reason),
		when(expire, OffsetsExpired.Reason),
		when(zombie, DeposedCoordinator.Reason),
	)
}

// invalidPosition is why a member's position may stop matching the log.
func (g group) invalidPosition(part *partition) string {
	fenced := g.promise.setup.Release.Protocol.FencedFetches && g.Config.DetectTruncation
	return cmp.Or(
		because(part.committedLoss(), "so the group's position could point into a log that is gone"),
		part.corruption(),
		when(!fenced && part.zombie(), DeposedLeader.Reason),
		when(part.startMayRise() && part.leaderMayMove() || part.operated(model.DeleteRecords) && part.leaderMayBeLost(), LogStartMoved.Reason),
	)
}

func (g group) skips(part *partition) string {
	died := cmp.Or(when(g.effects.downs > 0, "a member died"), g.diesOutOfRange())
	auto := g.Commit == model.CommitAuto && g.Config.AutoCommit
	latest := g.Config.AutoOffsetReset == model.ResetLatest
	return cmp.Or(
		when(g.Commit == model.CommitBefore, because(cmp.Or(died, g.evicts(), when(g.effects.faults > 0, "a commit could fail")), "and the group commits before it processes")),
		when(g.effects.failedWork && g.OnError == model.OnErrorSkip, ErrorSkipped.Reason),
		when(auto && g.Config.BackgroundCommit, because(died, "and background auto-commit covers records that are not yet processed")),
		when(g.Style == model.Spout && g.Commit != model.CommitAfter, because(g.rebalances(), "and the spout commits records that are still in its pipeline")),
		when(latest, because(g.rebalances(), "and with no committed offset auto.offset.reset=latest jumps to the end")),
		when(latest && part.of.Created != nil, NewPartition.Reason),
		when(latest && part.startMayRise(), "retention can overtake the group, and auto.offset.reset=latest then jumps to the end"),
		g.invalidPosition(part),
	)
}

func (g group) reprocesses(part *partition, severe bool) string {
	if g.exactlyOnce() {
		return g.repeatsResults(part, severe)
	}
	resumes := g.rebalances()
	if g.Commit == model.CommitBefore && g.Style != model.Spout {
		// A member that commits before it processes repeats nothing by dying. Only a commit that failed or was
		// forgotten makes the group repeat work.
		resumes = cmp.Or(g.evicts(), when(g.forgetsCommits() != "", resumes))
	}
	return cmp.Or(
		when(len(g.Rewinds) > 0, Rewind.Reason),
		when(g.Style == model.Spout && g.Pipeline.Failures > 0, "the spout replays records that fail"),
		because(resumes, "and work since the last commit is done again"),
		g.invalidPosition(part),
	)
}

// stuck is why the group may never catch up.
func (g group) stuck() string {
	reason := cmp.Or(
		when(g.Real, "a real consumer's own code and settings decide whether it catches up"),
		g.evictedBySettings(),
		when(g.Config.AutoOffsetReset == model.ResetNone, NoResetPolicy.Reason),
		when(g.fetchesTimeOut(), "the group's request timeout is within reach of a slow fetch"),
		when(g.overloaded(), "records arrive faster than a member processes them"),
		when(g.transactionOutlasts(), "the results of one poll can take longer than transaction.timeout.ms"),
		g.blocked(),
		when(g.Config.InstanceID != "" && g.Config.Assignor == model.AssignCooperativeSticky && g.Members > 1 && g.rebalances() != "", StaticCooperative.Reason),
		when(g.Config.InstanceID != "" && !g.Config.ConsumerProtocol && g.effects.downs > 0 && g.topicsChange() != "", StaticLeader.Reason),
		when(!g.Config.ConsumerProtocol && g.topicsChange() != "" && (g.effects.faults > 0 || g.offsets != nil && g.offsets.disturbed()), AssignedTwice.Reason),
	)
	for _, t := range g.Topics {
		reason = cmp.Or(reason, g.promise.topics[t].stuck, g.promise.stillWritten(t))
	}
	if g.offsets == nil {
		return reason
	}
	return cmp.Or(reason, g.offsets.stuck())
}

// records returns about how many records the group has to process.
func (g group) records() int64 {
	setup := g.promise.setup
	var records int64
	for i := range setup.Producers {
		if p := &setup.Producers[i]; slices.Contains(g.Topics, p.Topic) {
			records += recordsIn(p, setup.Duration-p.Start)
		}
	}
	return records
}

// transactionOutlasts reports whether the transaction that holds the results of one poll can time out on a healthy cluster.
func (g group) transactionOutlasts() bool {
	if !index.TransactionalOutput(g.promise.setup, g.GroupSetup) {
		return false
	}
	config, perRecord := &g.promise.setup.Producers[*g.Output].Config, g.Processing
	if config.BatchSize == 0 { // each result is a request of its own, and waits for the one before
		perRecord = max(perRecord, g.promise.limits.typical)
	}
	return exceeds(min(int64(g.Config.MaxPollRecords), g.records()), perRecord, config.TransactionTimeout)
}

// overloaded reports whether one member, given all the records, needs longer than the workload lasts and longer
// than five minutes. Such a group may not catch up while the run settles, since faults can make it process the
// records several times.
func (g group) overloaded() bool {
	const backlog = 5 * time.Minute // a third of the least time for settling
	rounds := g.records()
	if g.Style == model.Spout {
		passes := rounds * int64(everyPass) / int64(max(everyPass-g.Pipeline.Failures, 1))
		rounds = passes / int64(max(g.Pipeline.MaxPending, 1))
	}
	return exceeds(rounds, g.Processing, max(g.promise.setup.Duration, backlog))
}
