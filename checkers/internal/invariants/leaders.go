package invariants

import (
	"fmt"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/model"
)

// attempt is what the leaders did with one attempt of the history.
type attempt struct {
	accepted *model.ClusterStep // nil if no leader took the batch
	// safeAt is when the batch first had what its acks ask for, if safe is set.
	safeAt time.Duration
	safe   bool
	// tooFew says that fewer replicas than min.insync.replicas held the batch when it was committed.
	tooFew bool
}

// minISR is the least ISR with which a partition takes acks=all, under the settings that a broker or the controller now has.
func (c *checker) minISR(config *model.TopicConfig, d *model.Decision) int {
	if c.capsMinISR {
		return min(config.MinInsyncReplicas, len(d.Replicas))
	}
	return config.MinInsyncReplicas
}

// actedOn returns the decision that a leader acts on in a step, or nil.
func (p *partition) actedOn(s *model.ClusterStep) *model.Decision {
	if s.Decision < 0 || int(s.Decision) >= len(p.decisions) {
		return nil
	}
	return p.decisions[s.Decision]
}

// accepted follows a leader's append of a batch, or its finding that it has the batch already.
func (c *checker) accepted(p *partition, r *replica, s *model.ClusterStep) {
	switch d := p.actedOn(s); {
	case d == nil || d.Leader != r.broker:
		c.report(model.AnomalyIllegalElection, p, s.First, "broker %d took a batch, although its metadata did not name it as the leader", r.broker)
	case s.Acks == model.AcksAll && len(d.ISR) < c.minISR(r.config, d):
		c.report(model.AnomalyBelowMinISR, p, s.First, "broker %d took a batch with acks=all, although its ISR was %v and min.insync.replicas is %d",
			r.broker, d.ISR, c.minISR(r.config, d))
	}
	if s.Index < 0 || s.Acks == model.AcksNone {
		return
	}
	c.attempts[s.Index].accepted = s
	if !c.markIfSafe(p, r, s) {
		r.waiting = append(r.waiting, s)
	}
}

// markIfSafe reports whether a leader may now acknowledge a batch.
func (c *checker) markIfSafe(p *partition, r *replica, s *model.ClusterStep) bool {
	limit := r.highWatermark
	if s.Acks != model.AcksAll {
		limit = max(r.confirmable(), r.flushed) // the fsync may end after the replica is deleted
	}
	if s.End > limit {
		return false
	}
	a := &c.attempts[s.Index]
	a.safe, a.safeAt = true, c.now
	if d := p.actedOn(s); s.Acks == model.AcksAll && s.Kind == model.StepLeaderWrite && d != nil {
		holders := 0
		for _, other := range p.replicas {
			if other.held >= s.End {
				holders++
			}
		}
		// A reassignment to fewer replicas can lower the effective minimum while the batch waits.
		a.tooFew = holders < min(c.minISR(r.config, d), c.minISR(r.config, p.latest()))
	}
	return true
}

func (c *checker) release(p *partition, r *replica) {
	waiting := r.waiting[:0]
	for _, s := range r.waiting {
		if !c.markIfSafe(p, r, s) {
			waiting = append(waiting, s)
		}
	}
	r.waiting = waiting
}

// highWatermark checks that every replica that could be elected holds what a leader commits.
func (c *checker) highWatermark(p *partition, r *replica, s *model.ClusterStep) {
	if r.highWatermark, r.waitingSince = s.End, c.now; s.End > p.committed() {
		if p.commits == nil && c.run.Own(s.Partition) {
			p.commits = make([]commit, 0, len(c.run.Attempts.Of(int(s.Partition))))
		}
		p.commits, p.committedIn = append(p.commits, commit{c.now, s.End}), r.epochAt(s.End-1)
	}
	if next := p.leader; next != nil && next.epoch > r.epoch { // a deposed leader that is alone in its ISR commits what its successor lacks
		p.rewritten = p.rewritten || s.End > next.epochStart || next.epochAt(s.End-1) != r.epochAt(s.End-1)
	}
	c.release(p, r)
	own := p.actedOn(s)
	if own == nil {
		return
	}
	if c.switches.FrozenHighWatermark && len(own.ISR) < c.minISR(r.config, own) {
		c.report(model.AnomalyBelowMinISR, p, s.End-1, "broker %d raised the high watermark to %d, although its ISR was %v and min.insync.replicas is %d (KIP-966)",
			r.broker, s.End, own.ISR, c.minISR(r.config, own))
	}
	// The controller may be ahead of the leader. Within the leader's epoch, its latest word decides who could lead next.
	d, rest := own, p.decisions[s.Decision+1:]
	// Before KIP-497, a leader that has been replaced no longer learns whether its last write to ZooKeeper landed.
	for len(rest) > 0 && rest[0].Epoch == own.Epoch && (c.switches.AlterPartition || p.latest().Epoch == own.Epoch) {
		d, rest = rest[0], rest[1:]
	}
	for _, id := range d.ISR {
		if len(rest) == 0 || !droppedIn(rest, id) {
			c.checkHolds(p, r, p.replica(id), len(rest) == 0)
		}
	}
	if len(own.ISR) >= c.minISR(r.config, own) && r.config.MinInsyncReplicas < c.configOn(0, p).MinInsyncReplicas {
		return // the controller keeps an ELR under a higher min ISR, which this leader has yet to hear of
	}
	for _, id := range d.ELR {
		if !droppedIn(rest, id) {
			c.checkHolds(p, r, p.replica(id), false)
		}
	}
}

// droppedIn reports whether one of some decisions left a replica out of both the ISR and the ELR.
func droppedIn(decisions []*model.Decision, id model.BrokerID) bool {
	return slices.ContainsFunc(decisions, func(d *model.Decision) bool { return !slices.Contains(d.ISR, id) && !slices.Contains(d.ELR, id) })
}

// checkHolds checks one replica against its leader's high watermark. current says that no other leader has been elected since.
func (c *checker) checkHolds(p *partition, leader, r *replica, current bool) {
	last := leader.highWatermark - 1
	switch {
	case r.held <= last || c.switches.FencedFetches && r.cutEpoch == leader.epoch && r.cutEpoch > 0 && r.heldSinceCut <= last:
		c.report(model.AnomalyWatermarkAhead, p, last, "broker %d raised the high watermark to %d, although broker %d could be elected and its log ended at %d",
			leader.broker, last+1, r.broker, r.end)
	case r.confirmed <= last:
		c.report(model.AnomalyWatermarkAhead, p, last, "broker %d raised the high watermark to %d, although flush.messages is %d and broker %d had synced only below %d",
			leader.broker, last+1, r.config.FlushMessages, r.broker, r.flushed)
	case r != leader && current && c.switches.FencedFetches && r.loadedAt < leader.since && leader.epoch > 0: // one epoch cannot diverge
		if theirs := r.epochAt(last); theirs != model.NoEpoch && theirs != leader.epochAt(last) && leader.epochAt(last) != model.NoEpoch {
			c.report(model.AnomalyWatermarkAhead, p, last, "broker %d raised the high watermark to %d, although broker %d is in the ISR with another record at offset %d",
				leader.broker, last+1, r.broker, last)
		}
	}
}

// checkAcknowledgements checks that no acknowledgement came before its batch was as safe as its acks ask.
func (c *checker) checkAcknowledgements() {
	attempts := c.run.History.Attempts
	for i := range attempts {
		sent, a := &attempts[i], &c.attempts[i]
		if sent.Outcome != model.Acked || len(sent.Records) == 0 || c.partitions[sent.Partition].corrupted {
			continue
		}
		var problem string
		kind := model.AnomalyEarlyAck
		switch {
		case a.accepted == nil || a.accepted.First != sent.Offset:
			problem = "it had not written the batch at that offset"
		case (!a.safe || a.safeAt > sent.Returned) && a.accepted.Acks == model.AcksAll:
			problem = "acks is all and the high watermark had not passed the batch"
		case !a.safe || a.safeAt > sent.Returned:
			problem = "the fsync that flush.messages asks for had not ended"
		case a.tooFew:
			kind, problem = model.AnomalyBelowMinISR, "fewer replicas than min.insync.replicas held the batch"
		default:
			continue
		}
		c.found.Add(finding.OnPartition(kind, sent.Partition), finding.Breach{
			Record: sent.Records[0], Offset: sent.Offset,
			Detail: fmt.Sprintf("broker %d acknowledged offset %d by %v, although %s", sent.Broker, sent.Offset, sent.Returned.Round(time.Microsecond), problem),
		})
	}
}

// checkOutOfRange checks a leader's answer to a consumer, which will make the consumer reset its position.
func (c *checker) checkOutOfRange(p *partition, r *replica, s *model.ClusterStep) {
	p.refusals = append(p.refusals, s)
	if r.start <= s.First && s.First <= r.end {
		c.report(model.AnomalyWrongPosition, p, s.First, "broker %d told a consumer that offset %d is out of range, although its log ran from %d to %d",
			r.broker, s.First, r.start, r.end)
	}
}

// batch is an idempotent producer's batch, as a leader wrote it.
type batch struct {
	last          model.Offset
	written       time.Duration
	attempt       int32
	leaderEpoch   model.LeaderEpoch
	nextSequence  int32
	producerEpoch int16
}

// checkSequence checks that a batch follows the last one of its producer in the leader's log.
// So no batch of one producer, epoch and sequence stands twice in a log, and none overtakes another.
func (c *checker) checkSequence(p *partition, r *replica, s *model.ClusterStep) {
	if s.Index < 0 || c.appends >= len(c.facts.Appends) {
		return
	}
	write := &c.facts.Appends[c.appends]
	if c.appends++; write.ProducerID < 0 {
		return
	}
	written := p.batchesOf(write.ProducerID)
	for _, before := range slices.Backward(*written) {
		// Retention and compaction can take a producer's state with its batches.
		if forgot, expired := r.forgot[write.ProducerID]; expired && forgot >= before.written || before.last < r.start || p.config.Compact && before.leaderEpoch != s.Epoch {
			break
		}
		if r.epochAt(before.last) != before.leaderEpoch {
			continue
		}
		if write.ProducerEpoch < before.producerEpoch || write.ProducerEpoch == before.producerEpoch && write.Sequence != before.nextSequence ||
			write.ProducerEpoch > before.producerEpoch && write.Sequence != 0 {
			c.report(model.AnomalySequenceBroken, p, s.First,
				"broker %d appended sequence %d of a producer's epoch %d, although that producer's last batch in the log ended before sequence %d of epoch %d",
				r.broker, write.Sequence, write.ProducerEpoch, before.nextSequence, before.producerEpoch)
		}
		break
	}
	*written = append(*written, batch{s.End - 1, s.At, s.Index, s.Epoch, write.Sequence + int32(s.End-s.First), write.ProducerEpoch})
}

func (p *partition) batchesOf(producer int64) *[]batch {
	written := p.batches[producer]
	if written == nil {
		written = new([]batch)
		if p.batches == nil {
			p.batches = map[int64]*[]batch{}
			if run := p.replay.run; run.Own(p.id) { // most partitions have one producer, so the first gets room for all batches
				*written = make([]batch, 0, len(run.Attempts.Of(int(p.id))))
			}
		}
		p.batches[producer] = written
	}
	return written
}
