package records

import (
	"cmp"
	"slices"

	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/model"
)

// checkOrder counts the extra copies in a partition's final read, and the first copies
// that stand before an earlier record of their producer.
func (a *Audit) checkOrder(p model.PartitionID) {
	final := cmp.Or(a.run.Final(p), &model.FinalRead{})
	start := a.finalStarts[p]
	if a.finalStarts = append(a.finalStarts, start+int32(len(final.Entries))); len(final.Entries) == 0 {
		return
	}
	a.firsts = slices.Grow(a.firsts[:0], len(final.Entries))
	for i, e := range final.Entries {
		if !a.run.Offered(e.Record) {
			continue
		}
		r := &a.records[e.Record]
		if r.first == 0 {
			a.firsts, r.first = append(a.firsts, e), 1+start+int32(i)
		} else {
			a.repeats[e.Record]++
			a.reportDuplicate(p, e, 1+a.repeats[e.Record] > r.appends)
		}
	}
	early := a.overtakers()
	if a.run.Config(p).Compact {
		// Compaction can take part of a retried batch's first copy. What it leaves then seems to precede the rest, whose first copies are gone.
		early = slices.DeleteFunc(early, func(e overtaking) bool { return a.repeats[e.Record] > 0 && a.records[e.overtaken].appends > 1 })
	}
	if len(early) > 0 {
		a.reportReordered(p, early)
	}
}

// firstCopy returns where checkOrder has first met a record.
func (a *Audit) firstCopy(id model.RecordID) (model.PartitionID, model.Entry) {
	first := a.records[id].first
	next, _ := slices.BinarySearch(a.finalStarts, first)
	p := model.PartitionID(next - 1)
	return p, a.run.Final(p).Entries[first-1-a.finalStarts[p]]
}

func (a *Audit) reportDuplicate(p model.PartitionID, e model.Entry, severe bool) {
	detail := "retried records are in the log more than once"
	if severe {
		detail = "records have more copies in the log than chances to land"
	}
	a.counts.Duplicated++
	firstIn, first := a.firstCopy(e.Record)
	a.found.Add(finding.OfProducer(model.AnomalyDuplicate, p, a.run.History.Sends[e.Record].Producer),
		finding.Breach{
			Record: e.Record, Offset: e.Offset, Detail: detail, Severe: severe,
			Other: first, OtherPartition: firstIn,
		})
}

// overtaking is a first copy, and the oldest record of its producer that stands after it.
type overtaking struct {
	model.Entry
	overtaken model.RecordID
}

// overtakers returns the first copies that stand before an earlier record, in log order.
func (a *Audit) overtakers() []overtaking {
	sends := a.run.History.Sends
	a.oldest = a.oldest[:0]
	for range a.run.Setup.Producers {
		a.oldest = append(a.oldest, model.RecordID(len(sends)))
	}
	// The members of a group write side by side, as real clients may, so each start of one has an order of its own.
	starts := map[[2]int32]*model.RecordID{}
	var early []overtaking
	for _, e := range slices.Backward(a.firsts) {
		send := &sends[e.Record]
		oldest := &a.oldest[send.Producer]
		if start := [2]int32{send.Producer, send.Incarnation}; a.run.Setup.Producers[send.Producer].Derived || a.run.Setup.Producers[send.Producer].Real {
			if starts[start] == nil {
				starts[start] = new(*oldest)
			}
			oldest = starts[start]
		}
		if e.Record > *oldest {
			early = append(early, overtaking{e, *oldest})
		} else {
			*oldest = e.Record
		}
	}
	slices.Reverse(early)
	return early
}

func (a *Audit) reportReordered(p model.PartitionID, early []overtaking) {
	outOfSequence := a.outOfSequence()
	for _, e := range early {
		breach := finding.Breach{Record: e.Record, Offset: e.Offset, Severe: outOfSequence[e.Record]}
		_, breach.Other = a.firstCopy(e.overtaken)
		breach.Detail = "records stand before earlier ones of their producer"
		if breach.Severe {
			breach.Detail = "records stand before earlier ones of the same producer epoch"
		}
		a.counts.Reordered++
		a.found.Add(finding.OfProducer(model.AnomalyReordered, p, a.run.History.Sends[e.Record].Producer), breach)
	}
}

// outOfSequence returns the overtakers that sequence numbers should have stopped.
func (a *Audit) outOfSequence() map[model.RecordID]bool {
	type session struct {
		producer, incarnation int32
		epoch                 int16
	}
	oldest, early := map[session]model.RecordID{}, map[model.RecordID]bool{}
	for _, e := range slices.Backward(a.firsts) {
		r, send := &a.records[e.Record], &a.run.History.Sends[e.Record]
		if r.epoch < 0 || r.is(bumped) {
			continue
		}
		s := session{send.Producer, send.Incarnation, r.epoch}
		if id, ok := oldest[s]; ok && id < e.Record {
			early[e.Record] = true
		} else {
			oldest[s] = e.Record
		}
	}
	return early
}
