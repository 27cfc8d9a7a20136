package witness

import (
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/causes"
	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/model"
)

// need says which rules may account for the loss of a record.
type need bool

const (
	// committedRecord takes only the rules by which Kafka loses what is below the high watermark.
	committedRecord need = true
	// anyRecord also takes a change of leader before the record was committed.
	anyRecord need = false
)

func needing(committed bool) need { return need(committed) }

// lost is the witness for an acknowledged record that the final read lacks, for the reason given.
func (j *Judge) lost(id model.RecordID, why causes.Reason) excuse {
	send := &j.run.History.Sends[id]
	config := &j.run.Setup.Producers[send.Producer].Config
	r, written := j.causes.Place(id)
	switch {
	case why.Cause == model.CauseCommitUndone:
		if e := j.wronglyAborted(id); e.found() || !written {
			return e
		}
		return j.mistaken(r)
	case why.Cause == model.CauseNeverWritten && config.Acks == model.AcksNone:
		return j.neverWritten(id)
	case !written:
		return j.takenForRetry(send.Partition, send.Offset)
	case why.LackingLeader != nil:
		n := needing(config.Acks == model.AcksAll)
		if e := j.lacking(r, why, n); e.found() && why.Cause != model.CauseExpiredThenCut {
			return e
		}
		return first(func() excuse { return j.gone(r, n) }, func() excuse { return j.mistaken(r) })
	case send.Offset == model.NoOffset && (j.run.Superseded(send.Partition, model.Entry{Offset: r.Offset, Record: id}) || j.deleted(send.Partition, r.Offset, model.Never)):
		return j.misnamed(r)
	case why.Cause == model.CauseCompactedAway:
		if e := first(
			func() excuse { return j.compactedAway(id) },
			func() excuse { return j.compactedThenCut(send.Partition, r.Offset) },
			func() excuse { return j.wronglyAborted(id) }, // the cleaner drops what is aborted, whatever its key
		); e.found() {
			return e
		}
	case why.Cause == model.CauseCorruption:
		if e := j.damagedAt(r.Request.Partition, r.Offset); e.found() {
			return e // readers pass over a batch whose damaged header ends it below their position
		}
	}
	// A follower that has diverged can hold the high watermark inside a batch, and a fetch returns only whole batches.
	lastOfBatch := r.First + model.Offset(len(r.Request.Records)-1)
	return first(func() excuse { return j.mistaken(r) }, func() excuse { return j.unreadable(r.Request.Partition, lastOfBatch) })
}

// compactedAway is the witness that a later record of a record's key was lost, or aborted after it had been committed.
func (j *Judge) compactedAway(id model.RecordID) excuse {
	if !j.run.Offered(id) || j.causes.WhyLost(id).Cause != model.CauseCompactedAway {
		return excuse{}
	}
	newest := j.causes.NewestOfKey(id)
	r, _ := j.causes.Place(newest)
	return first(func() excuse { return j.gone(r, committedRecord) }, func() excuse { return j.brokenTransaction(newest) }).
		then("after compaction had removed an earlier record of its key")
}

// mistaken is the witness for a record that was cleaned away from an offset at which another record had been lost.
func (j *Judge) mistaken(r causes.Placement) excuse {
	p := r.Request.Partition
	if !j.deleted(p, r.Offset, model.Never) && !j.run.Config(p).Compact {
		return excuse{}
	}
	return first(func() excuse { return j.lostAt(p, r.Offset, anyRecord) }, func() excuse { return j.takenForRetry(p, r.Offset) }).
		then("and once an offset is cleaned away, clients cannot tell which of its records was the lost one")
}

// misnamed is mistaken for a record that was sent with acks=0. Such a record is named on a guess, so any reused offset can be to blame.
func (j *Judge) misnamed(r causes.Placement) excuse {
	e, p := j.mistaken(r), r.Request.Partition
	for _, run := range j.log(p).writes {
		if !e.found() && len(j.writesAt(p, run[0].First)) > 1 {
			e = j.mistaken(j.placement(run[0], run[0].First))
		}
	}
	return first(func() excuse { return e }, func() excuse { return j.compactedThenCut(p, r.Offset) })
}

// unreadable is the witness for a record that the last leader held and the final read did not
// return: it lies above a high watermark that is held back for good.
func (j *Judge) unreadable(p model.PartitionID, offset model.Offset) excuse {
	if final := j.run.Final(p); final == nil || offset < final.LogEnd {
		return excuse{}
	}
	return j.stuck(p).then("so the high watermark stays below records that were acknowledged")
}

func (j *Judge) readThenLost(p model.PartitionID, b finding.Breach) excuse {
	r, written := j.written(p, model.Entry{Offset: b.Offset, Record: b.Record})
	if !written {
		return excuse{}
	}
	if e := j.gone(r, committedRecord); e.found() {
		return e
	}
	why := j.causes.WhyLost(b.Record)
	if why.LackingLeader == nil {
		return j.lost(b.Record, why)
	}
	return j.mistaken(r).when(why.Cause == model.CauseExpiredThenCut)
}

// lostAt is the witness that some write at an offset was lost. A broker that keeps restarting
// raises the same question thousands of times, and each answer goes through every election.
func (j *Judge) lostAt(p model.PartitionID, offset model.Offset, n need) excuse {
	asked := lostOffset{p, offset, n}
	e, known := j.lostOffsets[asked]
	if known {
		return e
	}
	for _, r := range j.writesAt(p, offset) {
		if e = j.gone(r, n); e.found() {
			break
		}
	}
	j.lostOffsets[asked] = e
	return e
}

type lostOffset struct {
	partition model.PartitionID
	offset    model.Offset
	need      need
}

// lackedBy is the witness for why one leader began without some write at an offset. What another leader lacked is no excuse.
func (j *Judge) lackedBy(leader *model.ClusterEvent, offset model.Offset) excuse {
	for _, r := range j.writesAt(leader.Partition, offset) {
		for why := range j.causes.Lacking(r) {
			if why.LackingLeader != leader {
				continue
			}
			if e := j.lacking(r, why, committedRecord); e.found() {
				return e
			}
		}
	}
	return excuse{}
}

// gone is the witness that some leader began without a record, if only for a time.
func (j *Judge) gone(r causes.Placement, n need) excuse {
	e, _ := j.goneSince(r, n)
	return e
}

// goneSince is [Judge.gone], with the earliest instant at which a leader lacked the record.
// A broker can take office late, after the leader of a later epoch has.
func (j *Judge) goneSince(r causes.Placement, n need) (earliest excuse, since time.Duration) {
	for why := range j.causes.Lacking(r) {
		at := max(why.LackingLeader.At, r.At) // a deposed leader's write is lost as it is made
		if earliest.found() && at >= since {
			break
		}
		if e := j.lacking(r, why, n); e.found() {
			earliest, since = e, at
		}
	}
	return earliest, since
}

// loss is a committed write that a leader began without.
type loss struct {
	writtenAt, since time.Duration
	excuse
}

// lossWhere is the witness that a partition lost a committed write that matches. It is for Kafka's own
// records, such as commits, markers and a transaction's state, which the history does not place.
func (j *Judge) lossWhere(p model.PartitionID, matches func(loss) bool) excuse {
	l := j.log(p)
	if !l.foundLosses {
		l.foundLosses = true
		for s := range l.writes.all {
			e, since := j.goneSince(j.placement(s, s.End-1), committedRecord)
			if !e.found() && s.First < s.End-1 { // a replica that has diverged can hold the end of a batch alone
				e, since = j.goneSince(j.placement(s, s.First), committedRecord)
			}
			if e.found() {
				l.losses = append(l.losses, loss{s.At, since, e})
			}
		}
		l.losses = slices.Concat(l.losses, j.skippedAtLoad(p), j.compactedLosses(p), j.lostInGaps(p), j.replayedThenLost(p))
	}
	if i := slices.IndexFunc(l.losses, matches); i >= 0 {
		return l.losses[i].excuse
	}
	return excuse{}
}
