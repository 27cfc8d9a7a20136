package records

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/model"
)

// cleaning is what retention and compaction may have removed from one partition.
type cleaning struct {
	logStart model.Offset
	// oldBefore is the instant before which a record must have come due for retention to take it.
	oldBefore time.Duration
	newest    map[model.KeyID]model.Offset // of each key in the final read, under compaction
	deletions []deletion
}

// deletion is an operator's removal of the offsets below before, of the records that had come due by an instant.
type deletion struct {
	before model.Offset
	by     time.Duration
}

// deletedBelow returns the offset below which an operator can have deleted a record.
func (c cleaning) deletedBelow(send *model.Send) (below model.Offset) {
	for _, d := range c.deletions {
		if send.Invoked <= d.by {
			below = max(below, d.before)
		}
	}
	return below
}

// limits returns the offsets below which retention, and compaction, can have removed a record.
func (c cleaning) limits(send *model.Send) (retention, compaction model.Offset) {
	if send.Invoked <= c.oldBefore {
		retention = c.logStart
	}
	return retention, c.newest[send.Key]
}

// fateAt returns what became of a record that was at an offset and is not in the final read.
func (c cleaning) fateAt(offset model.Offset, send *model.Send) fate {
	switch retention, compaction := c.limits(send); {
	case offset < c.deletedBelow(send):
		return deleted
	case offset < retention:
		return expired
	case offset < compaction:
		return compacted
	}
	return missing
}

func (a *Audit) cleaningOf(p model.PartitionID) cleaning {
	config, final := a.run.Config(p), a.run.Final(p)
	if a.run.Unread(p) {
		return cleaning{deletions: []deletion{{math.MaxInt64, model.Never}}}
	}
	c := cleaning{newest: a.run.Newest(p)}
	for f := range a.run.Operations(model.DeleteRecords, p) {
		d := deletion{final.LogStart, model.Never}
		if f.Before != model.NoOffset {
			d.before = min(d.before, f.Before)
		}
		if f.Answer != nil {
			d.by = f.Answer.At
		}
		if config.Delete {
			c.deletions = append(c.deletions, d)
		}
	}
	// A risen log start alone is no excuse: a power cut can take a first segment too.
	switch {
	case !config.Delete:
	case config.RetentionBytes != math.MaxInt64:
		c.logStart, c.oldBefore = final.LogStart, model.Never
	case config.Retention != model.Never:
		c.logStart, c.oldBefore = final.LogStart, final.Returned+a.clockSkew-config.Retention
	}
	return c
}

// markRemoved finds the records that retention, compaction or an operator took. A record whose
// offset went to another was lost first, and is not among them.
func (a *Audit) markRemoved(p model.PartitionID) {
	config, final := a.run.Config(p), a.run.Final(p)
	if !a.run.Unread(p) && (final == nil || final.LogStart == 0 && !config.Compact) {
		return
	}
	c := a.cleaningOf(p)
	blind := slices.ContainsFunc(a.run.Setup.Producers, func(producer model.ProducerSetup) bool { return producer.Config.Acks == model.AcksNone })
	var holes []model.Offset
	for offset, claim := range a.table.all {
		switch {
		case claim.proof == noProof:
			holes = append(holes, offset)
		case a.run.Offered(claim.record) && a.run.Unread(p) && a.run.History.Sends[claim.record].Partition != p:
			// It was sent again to the topic that took this one's place, and is judged there.
		case a.run.Offered(claim.record) && a.fates[claim.record] == missing:
			fate, t := c.fateAt(offset, &a.run.History.Sends[claim.record]), a.run.Transaction(claim.record)
			if fate == missing && config.Compact && t != nil && t.Outcome != model.Acked {
				fate = aborted // the cleaner drops these, whatever their keys
			}
			a.fates[claim.record] = fate
			// Its offset may since have gone to a record that nobody saw there.
			if fate == missing {
				holes = append(holes, offset)
			}
			if blind && fate >= expired && !a.run.Unread(p) && a.run.History.Sends[claim.record].Outcome == model.Acked {
				a.presume(p, claim.record)
			}
		}
	}
	if !a.run.Unread(p) {
		a.fillHoles(p, c, holes)
		return
	}
	// Nobody can tell what a deleted partition held of the records that were seen at no offset.
	for _, id := range a.run.Sends.Of(int(p)) {
		if r, send := &a.records[id], &a.run.History.Sends[id]; a.fates[id] == missing && !r.is(wasRead) && send.Outcome != model.Failed && send.Offset < 0 {
			a.fates[id] = deleted
		}
	}
}

// unplaced reports whether a record is missing, and was acknowledged without anybody seeing it at an offset, as under acks=0.
func (a *Audit) unplaced(id model.RecordID) bool {
	send := &a.run.History.Sends[id]
	return a.fates[id] == missing && !a.records[id].is(wasRead) && send.Outcome == model.Acked && send.Offset < 0
}

// fillHoles takes each unplaced record that can have a removed offset of its own to have had it, so
// the rest are certainly lost. holes is in order.
func (a *Audit) fillHoles(p model.PartitionID, c cleaning, holes []model.Offset) {
	if a.writes != nil {
		a.fillHolesAsWritten(p, c, holes)
		return
	}
	type candidate struct {
		id    int32
		limit model.Offset
	}
	var candidates []candidate
	sends := a.run.History.Sends
	for _, id := range a.run.Sends.Of(int(p)) {
		if a.unplaced(model.RecordID(id)) {
			retention, compaction := c.limits(&sends[id])
			candidates = append(candidates, candidate{id, max(retention, compaction, c.deletedBelow(&sends[id]))})
		}
	}
	// Serving the tightest limit first places as many as can be placed.
	slices.SortFunc(candidates, func(x, y candidate) int {
		return cmp.Or(cmp.Compare(x.limit, y.limit), cmp.Compare(x.id, y.id))
	})
	for _, candidate := range candidates {
		if len(holes) > 0 && holes[0] < candidate.limit {
			a.fates[candidate.id] = c.fateAt(holes[0], &sends[candidate.id])
			holes = holes[1:]
			a.presume(p, model.RecordID(candidate.id))
		}
	}
}

// fillHolesAsWritten gives a record only an offset at which a leader wrote it. Otherwise the removed offset of a
// marker, or of a record that timed out, would hide the loss of a record that never reached a broker.
// Where several records were written at one offset, the last is a best guess.
func (a *Audit) fillHolesAsWritten(p model.PartitionID, c cleaning, holes []model.Offset) {
	if len(holes) == 0 || !slices.ContainsFunc(a.run.Sends.Of(int(p)), func(id int32) bool { return a.unplaced(model.RecordID(id)) }) {
		return
	}
	taken := make([]bool, len(holes))
	for e := range a.writes.lastFirst(p) {
		if !a.unplaced(e.Record) {
			continue
		}
		hole, found := slices.BinarySearch(holes, e.Offset)
		if fate := c.fateAt(e.Offset, &a.run.History.Sends[e.Record]); found && !taken[hole] && fate != missing {
			a.fates[e.Record], taken[hole] = fate, true
			a.presume(p, e.Record)
		}
	}
}

func (a *Audit) presume(p model.PartitionID, id model.RecordID) {
	if a.Presumed == nil {
		a.Presumed = map[model.PartitionID][]model.RecordID{}
	}
	a.Presumed[p] = append(a.Presumed[p], id)
}
