package records

import (
	"maps"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/checkers/internal/linear"
	"github.com/kafkasim/kafkasim/model"
)

// proof is how firmly a client saw a record at an offset.
type proof uint8

const (
	noProof proof = iota
	leaderAck
	committed // acknowledged with acks=all, or read
	finalRead
)

// claim is the record that an offset holds, by the firmest and then the latest proof.
type claim struct {
	at     time.Duration
	record model.RecordID
	proof  proof
	// contested says that a client saw another record at this offset. bothCommitted says that
	// both records had been committed.
	contested, bothCommitted bool
}

// table maps one partition's offsets to records.
type table struct {
	dense []claim
	// outliers holds the offsets that a log of these appends reaches only if it is damaged, or took a batch twice.
	outliers  map[model.Offset]*claim
	contested []model.Offset
}

func (t *table) reset(offsets int) {
	t.dense = slices.Grow(t.dense[:0], offsets)[:offsets]
	clear(t.dense)
	t.outliers, t.contested = nil, t.contested[:0]
}

// all yields the claims, the dense ones first and in order of offset.
func (t *table) all(yield func(model.Offset, *claim) bool) {
	for i := range t.dense {
		if !yield(model.Offset(i), &t.dense[i]) {
			return
		}
	}
	for _, offset := range slices.Sorted(maps.Keys(t.outliers)) {
		if offset >= 0 && !yield(offset, t.outliers[offset]) {
			return
		}
	}
}

func (t *table) at(offset model.Offset) *claim {
	if offset >= 0 && offset < model.Offset(len(t.dense)) {
		return &t.dense[offset]
	}
	if t.outliers == nil {
		t.outliers = map[model.Offset]*claim{}
	}
	if t.outliers[offset] == nil {
		t.outliers[offset] = &claim{}
	}
	return t.outliers[offset]
}

func (t *table) claim(e model.Entry, by proof, at time.Duration) {
	c := t.at(e.Offset)
	if c.proof != noProof && c.record != e.Record {
		if !c.contested {
			t.contested = append(t.contested, e.Offset)
		}
		c.contested = true
		c.bothCommitted = c.bothCommitted || min(c.proof, by) >= committed
	}
	if by > c.proof || by == c.proof && at > c.at {
		c.record, c.proof, c.at = e.Record, by, at
	}
}

// fillTable enters every acknowledgement and read of a partition, and reports the
// offsets that were seen with two records.
func (a *Audit) fillTable(p model.PartitionID) {
	offsets, final := len(a.history.Appends), a.history.Final
	if final != nil {
		offsets = max(offsets, int(max(0, min(final.LogEnd, a.history.Longest()))))
	}
	a.table.reset(offsets)
	for _, op := range a.history.Appends {
		if op.Offset >= 0 {
			a.claimAck(model.Entry{Offset: op.Offset, Record: op.Record}, op.Return)
		}
	}
	for _, read := range a.history.Reads {
		a.claimPoll(p, read)
	}
	if final != nil {
		a.claimFinal(p, final)
	}
	slices.Sort(a.table.contested)
	for _, offset := range a.table.contested {
		a.counts.Diverged++
		breach := finding.Breach{Record: finding.NoRecord, Offset: offset, Severe: a.table.at(offset).bothCommitted}
		breach.Detail = "offsets that a leader had acknowledged were given to other records"
		if breach.Severe {
			breach.Detail = "offsets that were committed were given to other records"
		}
		a.found.Add(finding.OnPartition(model.AnomalyDiverged, p), breach)
	}
}

func (a *Audit) claimPoll(p model.PartitionID, read linear.Read) {
	final := a.history.Final
	for _, e := range read.Entries {
		a.table.claim(e, committed, read.Fetched) // a record can wait in the consumer's buffer long after its log has gone
		if !a.checkRead(p, e) {
			continue
		}
		if read.Committed {
			a.records[e.Record].marks |= readCommitted
			a.checkIsolation(p, e, read.Return)
		}
		if final != nil && (e.Offset < final.LogEnd || read.Return <= final.Invoked) || a.run.Unread(p) && a.run.History.Sends[e.Record].Partition == p {
			a.noteIfMissing(p, e)
		}
	}
}

func (a *Audit) claimFinal(p model.PartitionID, final *model.FinalRead) {
	for _, e := range final.Entries {
		a.table.claim(e, finalRead, final.Returned)
		if a.checkRead(p, e) {
			a.checkIsolation(p, e, final.Returned)
		}
	}
	for _, e := range final.Aborted {
		a.table.claim(e, finalRead, final.Returned)
		a.checkRead(p, e)
	}
	for _, offset := range final.Markers {
		a.table.claim(model.Entry{Offset: offset, Record: finding.NoRecord}, finalRead, final.Returned)
	}
}

func (a *Audit) claimAck(e model.Entry, at time.Duration) {
	by := leaderAck
	if a.run.Setup.Producers[a.run.History.Sends[e.Record].Producer].Config.Acks == model.AcksAll {
		by = committed
	}
	a.table.claim(e, by, at)
}

// checkRead reports a record that should not be there to read, and returns whether
// it was ever sent to this partition.
func (a *Audit) checkRead(p model.PartitionID, e model.Entry) bool {
	if !a.run.Offered(e.Record) || !a.sentTo(p, e.Record) {
		a.found.Add(finding.OnPartition(model.AnomalyPhantom, p), finding.Breach{
			Record: e.Record, Offset: e.Offset, Detail: "reads returned records that were never sent to this partition",
		})
		return false
	}
	r := &a.records[e.Record]
	if send := &a.run.History.Sends[e.Record]; !r.is(wasRead) && send.Outcome == model.Failed {
		a.found.Add(finding.OfProducer(model.AnomalyFailedButRead, p, send.Producer), finding.Breach{
			Record: e.Record, Offset: e.Offset, Detail: "records were read although their sends had certainly failed",
		})
	}
	r.marks |= wasRead
	return true
}

func (a *Audit) sentTo(p model.PartitionID, id model.RecordID) bool {
	return a.records[id].is(attempted) && a.records[id].sentTo == p
}

func (a *Audit) noteIfMissing(p model.PartitionID, e model.Entry) {
	if r := &a.records[e.Record]; a.fates[e.Record] != stored && !r.is(listed) {
		r.marks |= listed
		a.readButMissing = append(a.readButMissing, received{p, e})
	}
}
