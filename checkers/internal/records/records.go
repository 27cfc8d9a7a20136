// Package records follows every record from its send to the final read: whether it
// stayed, how many copies it has, in what order, at which offsets clients saw it, and
// whether it shared the fate of its transaction.
package records

import (
	"cmp"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/checkers/internal/linear"
	"github.com/kafkasim/kafkasim/model"
)

// fate is where a record is at the end.
type fate uint8

const (
	missing fate = iota
	stored
	aborted   // it is in the log, and read_committed passes over it
	expired   // retention deleted it
	compacted // a later record of its key replaced it
	deleted   // an operator deleted it
)

// record is what the audit needs of one record while it works. A run may have tens of millions, so it is kept small.
type record struct {
	sentTo  model.PartitionID // of its latest attempt so far
	current int32             // 1 + the index of its append in the current producer epoch, or 0
	appends int32             // appends that a leader could have made
	first   int32             // 1 + the place of its first copy among the entries of all final reads, or 0
	epoch   int16
	marks   mark
}

// mark is a set of things that have happened to a record.
type mark uint8

const (
	attempted     mark = 1 << iota
	bumped             // it was sent under several producer epochs
	wasRead            // by a consumer or the final read
	listed             // it is in Audit.readButMissing
	readCommitted      // a read_committed consumer received it
	reportedDirty      // it is reported as read outside a committed transaction
)

func (r *record) is(m mark) bool { return r.marks&m != 0 }

// received is a record that a consumer received.
type received struct {
	partition model.PartitionID
	model.Entry
}

// Audit is the fate of every record of a run.
type Audit struct {
	run         *index.Run
	found       *finding.Set
	counts      *model.Counts
	fates       []fate // by record
	records     []record
	repeats     map[model.RecordID]int32 // how many copies follow the first in the final reads
	finalStarts []int32                  // by partition, how many entries the final reads before it have
	clockSkew   time.Duration
	unrecovered map[model.PartitionID]bool // once needed
	writes      *writes                    // nil in a run without facts
	// readButMissing is the records that a consumer received and that are in no final read.
	readButMissing []received
	// Presumed is, by partition, the records taken to be cleaned away, where acks=0 leaves that in doubt.
	Presumed map[model.PartitionID][]model.RecordID
	table    table
	history  linear.History
	firsts   []model.Entry    // scratch space of checkOrder
	oldest   []model.RecordID // likewise, by producer
}

// Check audits a run, and adds to found and counts. It shows visit each partition's
// operations, which are valid only during the call. facts may be nil.
func Check(run *index.Run, facts *model.Facts, found *finding.Set, counts *model.Counts, visit func(model.PartitionID, linear.History)) *Audit {
	a := &Audit{run: run, found: found, counts: counts, finalStarts: []int32{0}, repeats: map[model.RecordID]int32{}}
	a.fates, a.records = make([]fate, len(run.History.Sends)), make([]record, len(run.History.Sends))
	if facts != nil && len(facts.Appends) > 0 {
		a.writes = &writes{run: run, appends: facts.Appends}
	}
	a.clockSkew = index.ClockSkew(run.History.Faults)
	partitions := model.PartitionID(len(run.TopicOf))
	for p := range partitions {
		a.markStored(p)
	}
	for p := range partitions {
		a.collectOperations(p)
		visit(p, a.history)
		a.fillTable(p)
		a.markRemoved(p)
	}
	a.table, a.history = table{}, linear.History{}
	// A client may retry on another partition, so judging waits until all are known.
	for p := range partitions {
		a.checkOrder(p)
	}
	a.countSends()
	a.countReadThenLost()
	a.checkAtomicity()
	a.checkCycles()
	a.records, a.firsts = nil, nil // later checks ask only for fates, and need the memory
	return a
}

// Expired reports whether retention deleted a record.
func (a *Audit) Expired(id model.RecordID) bool { return a.fates[id] == expired }

// Removed reports whether retention or an operator took a record from a partition.
func (a *Audit) Removed(p model.PartitionID, id model.RecordID) bool {
	return a.fates[id] == expired || a.fates[id] == deleted || a.fates[id] == stored && a.run.Deleted(p)
}

// Deleted returns the records that an operator deleted from a partition, of those that acks=all had acknowledged, in order of offset.
func (a *Audit) Deleted(p model.PartitionID) (entries []model.Entry) {
	for _, i := range a.run.Sends.Of(int(p)) {
		id, send := model.RecordID(i), &a.run.History.Sends[i]
		if a.fates[id] != deleted || send.Offset < 0 || a.run.Setup.Producers[send.Producer].Config.Acks != model.AcksAll {
			continue
		}
		if outcome, _ := a.run.Outcome(id); outcome == model.Acked {
			entries = append(entries, model.Entry{Offset: send.Offset, Record: id})
		}
	}
	slices.SortStableFunc(entries, func(a, b model.Entry) int { return cmp.Compare(a.Offset, b.Offset) })
	return entries
}

func (a *Audit) markStored(p model.PartitionID) {
	if final := a.run.Final(p); final != nil {
		for _, e := range final.Aborted {
			if a.run.Offered(e.Record) && a.fates[e.Record] != stored {
				a.fates[e.Record] = aborted
			}
		}
		for _, e := range final.Entries {
			if a.run.Offered(e.Record) {
				a.fates[e.Record] = stored
			}
		}
	}
}

func (a *Audit) countSends() {
	sends := a.run.History.Sends
	a.counts.Offered = int64(len(sends))
	for id := range sends {
		switch outcome, _ := a.run.Outcome(model.RecordID(id)); outcome {
		case model.Acked:
			a.counts.Acked++
			a.checkStayed(model.RecordID(id), &sends[id])
		case model.Failed:
			a.counts.Failed++
		case model.Unknown:
			a.counts.Unknown++
		}
	}
}

func (a *Audit) checkStayed(id model.RecordID, send *model.Send) {
	fate := a.fates[id]
	if fate == deleted || fate == stored && a.run.Deleted(send.Partition) {
		a.counts.Deleted++
	}
	if fate != missing && fate != aborted || fate == missing && a.pastFinalRead(id, send) {
		return
	}
	kind, count, detail := model.AnomalyLostWrite, &a.counts.Lost, "acknowledged records are missing from the final read"
	if send.Presumed && (send.Partition == model.NoPartition || a.run.Final(send.Partition) != nil) {
		detail = "records that the application took for acknowledged, though no broker had said so, are missing from the final read"
	} else if fate == aborted {
		detail = "records of committed transactions are aborted in the log"
	} else if send.Partition != model.NoPartition && a.run.Unread(send.Partition) {
		detail = "the offsets of acknowledged records had gone to other records before their topic was deleted"
	} else if send.Partition != model.NoPartition && a.run.Final(send.Partition) == nil {
		kind, count, detail = model.AnomalyUnavailable, &a.counts.Unavailable, "the partition never served the final read"
	} else if a.heldBack(id) {
		kind, count, detail = model.AnomalyUnavailable, &a.counts.Unavailable, "a fault that never ends keeps the high watermark below acknowledged records"
	}
	*count++
	a.found.Add(finding.OfProducer(kind, send.Partition, send.Producer),
		finding.Breach{Record: id, Offset: send.Offset, Detail: detail, Severe: kind == model.AnomalyLostWrite && !send.Presumed})
}

// heldBack reports whether a record may lie above the high watermark of a partition that cannot recover from a lasting fault.
func (a *Audit) heldBack(id model.RecordID) bool {
	send := &a.run.History.Sends[id]
	if a.unrecovered == nil {
		a.unrecovered = map[model.PartitionID]bool{}
		lasting := slices.ContainsFunc(a.run.History.Faults, func(f model.AppliedFault) bool { return index.Lasting(&f) })
		// A quorum that has lost its voters' disks is gone for good too.
		lasting = lasting || slices.ContainsFunc(a.run.History.Unsettled, func(s model.Straggler) bool {
			return s.Partition == model.NoPartition && s.Group == finding.NoClient && a.run.Setup.Broker.Quorum.Dynamic
		})
		for _, s := range a.run.History.Unsettled {
			a.unrecovered[s.Partition] = a.unrecovered[s.Partition] || lasting && s.Group == finding.NoClient && s.Partition != model.NoPartition
		}
	}
	switch {
	case !a.unrecovered[send.Partition]:
		return false
	case send.Offset != model.NoOffset:
		return send.Offset >= a.run.Final(send.Partition).LogEnd
	}
	return a.writes == nil || a.writes.aboveFinalRead(send.Partition, id)
}

// pastFinalRead reports whether a record came too late for the final read to judge. That
// happens when a group that never settled is still writing its results.
func (a *Audit) pastFinalRead(id model.RecordID, send *model.Send) bool {
	if send.Partition == model.NoPartition {
		return false
	}
	final := a.run.Final(send.Partition)
	if final == nil || send.Offset != model.NoOffset && send.Offset < final.LogEnd {
		return false
	}
	// With acks 0 or 1, an acknowledgement can come this long before the high watermark follows.
	const replication = 5 * time.Second
	_, acked := a.run.Outcome(id)
	busy := a.run.Setup.Producers[send.Producer].Derived && len(a.run.History.Unsettled) > 0
	return acked != model.Never && (acked > final.Invoked || busy && acked > final.Invoked-replication)
}

func (a *Audit) countReadThenLost() {
	for _, s := range a.readButMissing {
		if fate := a.fates[s.Record]; fate == missing || fate == aborted && a.records[s.Record].is(readCommitted) {
			a.counts.ReadThenLost++
			a.found.Add(finding.OnPartition(model.AnomalyReadThenLost, s.partition), finding.Breach{
				Record: s.Record, Offset: s.Offset,
				Detail: "records that a consumer received are missing from the final read",
			})
		}
	}
}
