package invariants

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/model"
)

// event follows a step in the life of a replica.
func (c *checker) event(e *model.ClusterEvent) {
	if e.Kind == model.EventElected || e.Kind == model.EventISRShrank || e.Kind == model.EventISRGrew {
		return // the decision says more
	}
	p := &c.partitions[e.Partition]
	r := p.replica(e.Broker)
	if r.take(e); e.Kind == model.EventBecameLeader || e.Kind == model.EventStoppedLeading || e.Kind == model.EventClosed {
		p.terms = append(p.terms, e)
	}
	c.followCuts(p, r, e)
	switch e.Kind {
	case model.EventLoaded:
		c.loaded(p, r, e)
	case model.EventBecameLeader:
		r.epoch, r.since, r.epochStart, r.highWatermark = e.Epoch, e.At, e.LogEnd, e.HighWatermark
		p.leader, p.rewritten = r, p.rewritten || e.LogEnd < p.committed() || p.replacesCommitted(r) || index.Holes(e) != nil
	case model.EventTruncated:
		c.checkTruncation(p, r, e)
		r.cut(e.To)
		if e.Epoch > r.cutEpoch {
			r.cutEpoch, r.heldSinceCut = e.Epoch, r.end
		}
		r.waiting = nil
	case model.EventClosed:
		r.closed, r.durable = e, e.Flushed // a broker that shuts down may yet acknowledge what an fsync under way covers
	case model.EventDeleted:
		r.cut(0)
	default:
	}
	if e.HighWatermark > max(p.committed(), e.LogStart) {
		c.report(model.AnomalyWatermarkAhead, p, e.HighWatermark-1, "broker %d had the high watermark %d, although no leader had gone past %d",
			e.Broker, e.HighWatermark, p.committed())
	}
}

func (c *checker) loaded(p *partition, r *replica, e *model.ClusterEvent) {
	if r.closed != nil {
		c.checkRecovery(p, r, e)
		c.checkCheckpoint(p, r, e)
		c.checkOfflineAtStart(p, r, e)
	}
	// A broker does not sync what it finds in the page cache, so flush.messages promises nothing for that.
	r.closed, r.closedCleanly, r.waiting, r.loadedAt, r.flushed = nil, false, nil, e.At, e.LogEnd
	r.confirm()
	p.deletedBelow = max(p.deletedBelow, e.LogStart)
	if int(e.Broker) <= len(c.brokers) && e.Broker >= 1 {
		if b := &c.brokers[e.Broker-1]; !b.unclean {
			b.unclean, b.loadedAt = true, e.At
		}
	}
}

// checkRecovery checks that a replica starts with all that was left on its machine. A power loss
// can take only what the simulated disk had not made durable, and nothing else takes anything.
func (c *checker) checkRecovery(p *partition, r *replica, loaded *model.ClusterEvent) {
	target, closed := index.BrokerTarget(loaded.Broker), r.closed
	if c.run.Wipe(target, closed.Disk, r.loadedAt, closed.At, loaded.At) != nil || c.wasUnassigned(p, closed) {
		return
	}
	end, what := closed.LogEnd, "no power was lost"
	if c.run.LastFault(target, closed.At, loaded.At, model.PowerLoss) != nil {
		end, what = closed.Flushed, "it was on the disk"
	}
	for _, span := range closed.Spans {
		first, last := max(span.First, closed.LogStart, min(loaded.LogStart, p.deletedBelow)), min(span.End, end)-1
		// Compaction leaves gaps that spans do not show, so there only the log's end is known.
		for _, offset := range []model.Offset{first, last} {
			if first <= last && (offset >= loaded.LogEnd || !p.config.Compact && epochAt(loaded.Spans, offset) != span.Epoch) {
				c.report(model.AnomalyRecoveryLoss, p, offset, "broker %d started without offset %d, although it had it when it stopped and %s", loaded.Broker, offset, what)
				return
			}
		}
	}
}

// checkCleanShutdown checks that a broker's log is durable before the broker says so. Its next start verifies nothing, and the controller still trusts it.
func (c *checker) checkCleanShutdown(p *partition, id model.BrokerID) {
	for _, r := range p.replicas {
		// A replica that was moved away or deleted while its broker was down stays closed for good.
		if r.broker != id || r.closed == nil || r.closed.At < c.brokers[id-1].loadedAt || c.wasUnassigned(p, r.closed) || c.run.DeletedBy(p.id, c.now) {
			continue
		}
		if r.closedCleanly = true; r.durable < r.closed.LogEnd {
			c.report(model.AnomalyRecoveryLoss, p, r.durable, "broker %d marked its shutdown as clean, although its log was durable only below offset %d", id, r.durable)
		}
	}
}

// checkCheckpoint checks that a replica starts with its high watermark after a clean shutdown. A follower without leader epochs cuts its log there.
func (c *checker) checkCheckpoint(p *partition, r *replica, loaded *model.ClusterEvent) {
	if r.closedCleanly && loaded.HighWatermark < min(r.closed.HighWatermark, loaded.LogEnd) && !c.crashedSince(r.broker, r.closed.At) &&
		c.run.Wipe(index.BrokerTarget(r.broker), r.closed.Disk, r.loadedAt, r.closed.At, loaded.At) == nil && !c.wasUnassigned(p, r.closed) {
		c.report(model.AnomalyRecoveryLoss, p, loaded.HighWatermark, "broker %d started with high watermark %d, although it had shut down cleanly with %d",
			r.broker, loaded.HighWatermark, r.closed.HighWatermark)
	}
}

// wasUnassigned reports whether a replica has been moved off its broker since it was closed, so that the broker may have deleted it.
func (c *checker) wasUnassigned(p *partition, closed *model.ClusterEvent) bool {
	for _, d := range slices.Backward(p.decisions) {
		if !slices.Contains(d.Replicas, closed.Broker) {
			return true
		}
		if d.Epoch < closed.Epoch {
			break
		}
	}
	return false
}

// checkTruncation checks that a follower cuts only what its leader does not have. Before KIP-320
// a follower has other reasons to cut, and the promise covers what comes of them.
func (c *checker) checkTruncation(p *partition, r *replica, e *model.ClusterEvent) {
	d := p.latest()
	if !c.switches.FencedFetches || d == nil || d.Epoch != e.Epoch || d.Leader == model.NoBroker {
		return
	}
	if r.epochStart == e.To && r.epoch > r.epochAt(e.To) && r.loadedAt > r.since {
		return // its checkpoint of epochs may still name one that it began there, and wrote nothing in
	}
	leader := p.replica(d.Leader)
	if epoch := r.epochAt(e.To); leader.epoch == e.Epoch && epoch != model.NoEpoch && epoch == leader.epochAt(e.To) && e.To >= leader.start {
		c.report(model.AnomalyNeedlessTruncation, p, e.To, "broker %d cut its log from %d to %d, although its leader, broker %d, has the same record at offset %[3]d",
			r.broker, e.LogEnd, e.To, leader.broker)
	}
}

// followCuts checks that a follower without leader epochs cuts its log to its high watermark. The rule for KIP-101
// excuses the divergence that is left after that cut, and would also hide a follower that never made it.
func (c *checker) followCuts(p *partition, r *replica, e *model.ClusterEvent) {
	if e.Kind == model.EventTruncated && e.To > e.HighWatermark {
		c.checkCut(p, r)
	}
	r.mustCut = nil
	if (e.Kind == model.EventLoaded || e.Kind == model.EventStoppedLeading) && e.HighWatermark < e.LogEnd &&
		!cmp.Or(c.nodes[r.broker], c.run.Given.Node(r.broker)).Release.Protocol.LeaderEpochs {
		r.mustCut = e
	}
}

// checkCut is called when a replica shows that it follows a leader.
func (c *checker) checkCut(p *partition, r *replica) {
	if e := r.mustCut; e != nil {
		r.mustCut = nil
		c.report(model.AnomalyMissedTruncation, p, e.HighWatermark, "broker %d followed a leader, although it had not cut its log from %d to its high watermark, %d",
			r.broker, e.LogEnd, e.HighWatermark)
	}
}

// checkRetention checks that a replica deletes only what is committed, and too old or too much.
func (c *checker) checkRetention(p *partition, r *replica, s *model.ClusterStep) {
	config := r.config
	switch {
	case s.End <= p.deletedBelow && s.End <= r.start: // the segments lay below the log start already
	case s.End > max(p.committed(), r.start):
		c.report(model.AnomalyEarlyDeletion, p, s.End-1, "broker %d deleted the offsets below %d, although the high watermark had reached only %d", r.broker, s.End, p.committed())
	case !config.Delete:
		c.report(model.AnomalyEarlyDeletion, p, s.End-1, "broker %d deleted the offsets below %d, although cleanup.policy has no delete", r.broker, s.End)
	case config.RetentionBytes != math.MaxInt64 && int64(s.Index) >= min(int64(config.RetentionBytes), math.MaxInt32):
	case p.config.Compact && c.mayHaveExpired(p, r, r.start): // compaction may have left a segment only its oldest record
	case !c.mayHaveExpired(p, r, s.End-1):
		c.report(model.AnomalyEarlyDeletion, p, s.End-1, "broker %d deleted the offsets below %d, although neither retention.ms nor retention.bytes was exceeded", r.broker, s.End)
	}
	r.start, p.deletedBelow = max(r.start, s.End), max(p.deletedBelow, s.End)
}

// mayHaveExpired reports whether the record at an offset of a replica can be older than retention.ms.
func (c *checker) mayHaveExpired(p *partition, r *replica, offset model.Offset) bool {
	if r.config.Retention == model.Never {
		return false
	}
	// A batch is no newer than its append. So the search goes back from now only until an append is old enough.
	oldEnough := c.now + index.ClockSkew(c.run.History.Faults) - r.config.Retention
	appends := c.facts.Appends[:c.appends]
	for _, write := range appends[sort.Search(len(appends), func(i int) bool { return appends[i].At > oldEnough }):] {
		attempt := &c.run.History.Attempts[write.Attempt]
		if attempt.Partition == p.id && write.First <= offset && offset < write.First+model.Offset(len(attempt.Records)) && write.Epoch == r.epochAt(offset) {
			send := &c.run.History.Sends[attempt.Records[offset-write.First]]
			return send.Invoked <= oldEnough || c.run.Setup.Producers[send.Producer].Real // a real client chooses its timestamps
		}
	}
	return true
}

// checkLogStart checks that a follower gives up only offsets that some replica's retention has deleted.
func (c *checker) checkLogStart(p *partition, r *replica, s *model.ClusterStep) {
	if s.End > p.deletedBelow {
		c.report(model.AnomalyEarlyDeletion, p, s.End-1, "broker %d raised its log start to %d, although retention and operators had reached only %d", r.broker, s.End, p.deletedBelow)
	}
	if r.start = s.End; r.end <= s.End {
		r.spans, r.end, r.flushed = r.spans[:0], s.End, s.End
		r.confirm()
	}
}
