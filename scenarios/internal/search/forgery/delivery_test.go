package forgery

import (
	"math"
	"reflect"
	"slices"

	"github.com/kafkasim/kafkasim/model"
)

// doneOnce reports whether a group did its work on a record exactly once, and whether any result of that work is in a final read.
func (o *original) doneOnce(p polled) bool {
	if o.work[groupRecord{p.op.Group, p.Record}] != 1 {
		return false
	}
	return o.Setup.Groups[p.op.Group].Output == nil || o.resultOf(p) >= 0
}

// resultOf returns the index of the derivation whose result for a record is in a final read, or -1.
func (o *original) resultOf(p polled) int {
	return slices.IndexFunc(o.History.Derivations, func(d model.Derivation) bool {
		return d.Source == p.Record && d.Group == p.op.Group && o.storedAs[d.Record] != stored{}
	})
}

func (f *forger) chooseDone() (polled, bool) {
	return choose(f, f.polls(), func(p polled) bool { return f.isStored(p.Entry) && f.doneOnce(p) })
}

func (f *forger) skipUnpolled() bool {
	p, found := f.chooseDone()
	if found {
		f.removeFromPolls(p.op.Group, p.Record)
		f.removeWork(p.op.Group, p.Record)
	}
	return found
}

func (f *forger) skipPolled() bool {
	p, found := f.chooseDone()
	if found {
		f.removeWork(p.op.Group, p.Record)
	}
	return found
}

// skipByReset puts a reset to the latest offset in the place of a poll.
func (f *forger) skipByReset() bool {
	p, found := f.chooseDone()
	if !found {
		return false
	}
	reset := *p.op
	reset.Kind, reset.Entries, reset.Offset = model.OpResetLatest, nil, p.op.Entries[len(p.op.Entries)-1].Offset+1
	f.replaceOp(p.at, reset)
	for _, e := range p.op.Entries {
		f.removeFromPolls(p.op.Group, e.Record)
		f.removeWork(p.op.Group, e.Record)
	}
	return true
}

func (f *forger) repeatWork(p polled) {
	h := &f.history
	if i := f.resultOf(p); i >= 0 {
		h.Derivations = slices.Insert(h.Derivations, i, h.Derivations[i])
		return
	}
	i := slices.IndexFunc(h.Processings, func(done model.Processing) bool { return done.Group == p.op.Group && done.Record == p.Record })
	h.Processings = slices.Insert(h.Processings, i, h.Processings[i])
}

func (f *forger) processTwice() bool {
	p, found := f.chooseDone()
	if found {
		f.repeatWork(p)
	}
	return found
}

// goBack has a member fetch an offset and repeat a poll, with no rebalance, restart or failure.
func (f *forger) goBack() bool {
	p, found := f.chooseDone()
	if !found {
		return false
	}
	fetch, again := *p.op, *p.op
	fetch.Kind, fetch.Entries, fetch.Invoked, again.Invoked = model.OpFetchCommitted, nil, p.op.Returned, p.op.Returned
	f.replaceOp(p.at, *p.op, fetch, again)
	f.repeatWork(p)
	return true
}

// raiseLogStart moves the final read's log start past a record that a group is then denied, although no replica deleted it.
func (f *forger) raiseLogStart() bool {
	p, found := choose(f, f.polls(), func(p polled) bool {
		if !f.isStored(p.Entry) || f.outcome(p.Record) != model.Acked || !f.doneOnce(p) {
			return false
		}
		// A record that retention cannot have taken would count as lost, and not as expired.
		topic, age := f.topic(p.op.Partition), f.History.FinalReads[p.op.Partition].Returned-f.History.Sends[p.Record].Invoked
		return topic.Delete && (topic.RetentionBytes != math.MaxInt64 || age >= topic.Retention)
	})
	if !found {
		return false
	}
	final, gone := &f.history.FinalReads[p.op.Partition], func(e model.Entry) bool { return e.Offset <= p.Offset }
	final.LogStart, final.Entries, final.Aborted = p.Offset+1, without(final.Entries, gone), without(final.Aborted, gone)
	f.removeFromPolls(p.op.Group, p.Record)
	f.removeWork(p.op.Group, p.Record)
	return true
}

// skipBeforeExpiry has a group's polls pass over a record that retention deletes only later. In a
// compacted topic polls may lawfully pass over records, so that would be no made-up anomaly.
func (f *forger) skipBeforeExpiry() bool {
	p, found := choose(f, f.polls(), func(p polled) bool {
		if int(p.op.Partition) >= len(f.History.FinalReads) {
			return false // nobody reads a deleted topic at the end
		}
		if slices.ContainsFunc(f.History.Faults, func(fault model.AppliedFault) bool { return fault.Verb == model.DeleteRecords }) {
			return false // an operator may have raised the log start, and then no record counts as expired
		}
		final, topic := &f.History.FinalReads[p.op.Partition], f.topic(p.op.Partition)
		return final.Served && p.Offset < final.LogStart && topic.Delete && !topic.Compact && f.work[groupRecord{p.op.Group, p.Record}] == 1 &&
			int(p.Record) < len(f.History.Sends) && p.Record >= 0 && f.outcome(p.Record) == model.Acked && f.pollsOn(p)
	})
	if found {
		f.removeFromPolls(p.op.Group, p.Record)
		f.removeWork(p.op.Group, p.Record)
	}
	return found
}

// moveKey gives a record the key of a later one from another partition, which its group processed just before it.
func (f *forger) moveKey() bool {
	h := &f.history
	var places []int
	for i := 1; i < len(h.Processings); i++ {
		first, second := h.Processings[i-1], h.Processings[i]
		later, earlier := &h.Sends[first.Record], &h.Sends[second.Record]
		grew := slices.ContainsFunc(h.Partitions, func(p model.Partition) bool {
			return p.Created != nil && p.Topic == h.Partitions[later.Partition].Topic
		})
		sameSource := later.Producer == earlier.Producer && later.Incarnation == earlier.Incarnation && later.Key != model.NoKey &&
			f.producer(first.Record).KeyHash != model.HashNone // a partitioner that ignores keys promises them no order
		if grew && sameSource && first.Group == second.Group && first.Record > second.Record && later.Partition != earlier.Partition &&
			f.work[groupRecord{first.Group, first.Record}] == 1 && f.work[groupRecord{second.Group, second.Record}] == 1 {
			places = append(places, i)
		}
	}
	i, found := choose(f, places, func(i int) bool {
		later, earlier := &h.Sends[h.Processings[i-1].Record], &h.Sends[h.Processings[i].Record]
		return !f.hadKey(earlier.Partition, later)
	})
	if found {
		h.Sends[h.Processings[i].Record].Key = h.Sends[h.Processings[i-1].Record].Key
	}
	return found
}

// hadKey reports whether a send's key belonged in a partition at some size of their topic. One more record there is no bug's work.
func (f *forger) hadKey(p model.PartitionID, send *model.Send) bool {
	partitions, hash := f.history.Partitions, f.Setup.Producers[send.Producer].Config.KeyHash
	for i, last := range partitions {
		sameSize := i+1 < len(partitions) && partitions[i+1].Topic == last.Topic && reflect.DeepEqual(partitions[i+1].Created, last.Created)
		if last.Topic == partitions[p].Topic && !sameSize && hash.Partition(send.Key.AppendBytes(nil), int(last.Partition)+1) == int(partitions[p].Partition) {
			return true
		}
	}
	return false
}
