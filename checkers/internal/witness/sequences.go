package witness

import (
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/causes"
	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/checkers/internal/promise"
	"github.com/kafkasim/kafkasim/model"
)

// writtenTwice is the witness that a leader had lost a producer's sequence numbers, and so wrote a batch at an offset again.
func (j *Judge) writtenTwice(p model.PartitionID, offset model.Offset) excuse {
	for _, r := range j.writesAt(p, offset) {
		if r.Attempt < 0 {
			continue
		}
		copies := j.placementsOf(r.Request.Records[offset-r.First])
		for i := 1; i < len(copies); i++ {
			if e := j.sequenceLost(copies[i-1], copies[i]); e.found() {
				return e
			}
		}
	}
	return excuse{}
}

// sentTwiceByRealClient reports whether a real producer sent the record at an offset in several batches. Such
// records are known only by their values, so the history cannot tell which send a copy belongs to.
func (j *Judge) sentTwiceByRealClient(p model.PartitionID, offset model.Offset) bool {
	return slices.ContainsFunc(j.writesAt(p, offset), func(r causes.Placement) bool {
		id := r.Request.Records[offset-r.First]
		return j.run.Offered(id) && j.run.Setup.Producers[j.run.History.Sends[id].Producer].Real && len(j.attemptsOf(id)) > 1
	})
}

// takenForRetry is the witness that a leader answered a new batch with the offset of an old one. That happens
// when a coordinator has lost a producer's later epochs, and hands out one that the leader has seen.
func (j *Judge) takenForRetry(p model.PartitionID, offset model.Offset) excuse {
	if p == model.NoPartition {
		return excuse{}
	}
	attempts := j.run.History.Attempts
	for _, r := range j.writesAt(p, offset) {
		for _, s := range j.log(p).duplicates {
			if a := &attempts[s.Index]; s.First == r.First && r.Attempt >= 0 && len(a.Records) > 0 && a.Records[0] != r.Request.Records[0] {
				if e := j.coordinatorLoss(j.run.History.Sends[a.Records[0]].Producer, func(l loss) bool { return l.since <= s.At }); e.found() {
					return e
				}
			}
		}
	}
	return excuse{}
}

// writtenAgainAfterDeletion is the witness for a log that is too long at an offset: a batch up to there was
// written again once retention had deleted its first copy, or its producer had expired.
func (j *Judge) writtenAgainAfterDeletion(p model.PartitionID, offset model.Offset) excuse {
	for s := range j.log(p).writes.all {
		if s.Index < 0 || s.First > offset {
			continue
		}
		copies := j.placementsOf(j.run.History.Attempts[s.Index].Records[0])
		for i := 1; i < len(copies); i++ {
			if j.deleted(p, copies[i-1].Offset, copies[i].At) {
				return excuse{Rule: promise.SequencesDeleted}
			}
			if e := j.expiredBetween(copies[i-1], copies[i]); e.found() {
				return e
			}
		}
	}
	return excuse{}
}

// sequenceLost is the witness that a leader no longer had a batch when it wrote the batch again.
func (j *Judge) sequenceLost(earlier, later causes.Placement) excuse {
	if e := j.expiredBetween(earlier, later); e.found() {
		return e
	}
	if e := j.gone(earlier, anyRecord); e.found() {
		return e.then("and a producer's sequence numbers are lost with its records")
	}
	last := earlier.First + model.Offset(len(earlier.Request.Records)-1)
	if j.deleted(earlier.Request.Partition, last, later.At) && j.startedPast(later.Request, last, later.At) {
		return excuse{Rule: promise.SequencesDeleted}
	}
	// A leader replays its log to learn sequence numbers. That takes a damaged header at its word, or ends there.
	return j.damagedWhere(later.Request.Partition, func(d *damage) bool {
		return d.Broker == later.Request.Broker && d.parsedAt <= later.At && earlier.At <= d.parsedAt && d.First <= later.Offset && earlier.First < d.End &&
			j.damagesProducer(d, earlier)
	})
}

// damagesProducer reports whether one of some damaged batches came from the producer of a write, or is a marker that can be its own.
func (j *Judge) damagesProducer(d *damage, of causes.Placement) bool {
	h := j.run.History
	for s := range j.log(d.Partition).writes.all {
		if s.First < d.End && d.First < s.End && (s.Index < 0 || h.Sends[h.Attempts[s.Index].Records[0]].Producer == h.Sends[of.Request.Records[0]].Producer) {
			return true
		}
	}
	return false
}

// startedPast reports whether the log that a request went to had, by an instant, begun after an offset. What other replicas deleted does not count.
func (j *Judge) startedPast(request *model.Attempt, offset model.Offset, by time.Duration) bool {
	l := j.log(request.Partition)
	past := func(s *model.ClusterStep) bool { return s.Broker == request.Broker && s.End > offset && s.At <= by }
	return j.run.DeletedBy(request.Partition, by) || slices.ContainsFunc(l.deletions, past) || slices.ContainsFunc(l.logStarts, past) ||
		slices.ContainsFunc(l.events, func(e *model.ClusterEvent) bool {
			return e.Broker == request.Broker && e.LogStart > offset && e.At <= by
		})
}

// expiredBetween is the witness that a leader forgot a producer between two writes of its batch. The first attempt can be the one that arrives last.
func (j *Judge) expiredBetween(earlier, later causes.Placement) excuse {
	if j.causes.ExpiryBefore(later.Request, earlier.At) == nil && j.causes.ExpiryBefore(earlier.Request, later.At) == nil {
		return excuse{}
	}
	return excuse{promise.ProducerExpired, j.failedBy(earlier.Request, later.At)}
}

// outOfSequence is the witness for a record that overtook another of the same producer epoch. A leader
// takes any sequence number once it has lost the producer's earlier batches.
func (j *Judge) outOfSequence(key finding.Key, b finding.Breach, behind causes.Placement) excuse {
	ahead, _ := j.written(key.Partition, model.Entry{Offset: b.Offset, Record: b.Record})
	if j.causes.ExpiryBefore(ahead.Request, 0) != nil || j.causes.ExpiryBefore(behind.Request, ahead.At) != nil {
		return excuse{Rule: promise.ProducerExpired}
	}
	return j.lossWhere(key.Partition, func(l loss) bool { return l.since <= ahead.At }).then("and a producer's sequence numbers are lost with its records")
}

// writtenAfterExpiry is the witness that a leader took a record of a transaction which the coordinator had aborted.
// The abort's marker fences the producer's epoch, but only until the leader forgets the producer.
func (j *Judge) writtenAfterExpiry(i int32) excuse {
	t := &j.run.History.Transactions[i]
	for _, id := range t.Records {
		for _, r := range j.placementsOf(id) {
			expiry := j.causes.ExpiryBefore(r.Request, t.Begun)
			aborted := func(marker *model.ClusterStep) bool {
				return marker.Content == model.AbortMarker && marker.At <= expiry.At
			}
			if expiry != nil && !j.switches.VerifyTransactions && slices.ContainsFunc(j.markersSince(r.Request.Partition, r.ProducerID, t.Begun), aborted) {
				return excuse{Rule: promise.ProducerExpired}.then("and with them the epoch that fenced an aborted transaction")
			}
		}
	}
	return excuse{}
}
