package records

import (
	"math"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/model"
)

// markersEach is far more than the markers that a transaction leaves in one partition. No client
// sees how often a coordinator sends one again, so this only bounds what a damaged offset can claim.
const markersEach = 64

// mostMarkers also allows a marker for each second of the run, since a coordinator that keeps halting sends one at each start.
func (a *Audit) mostMarkers(p model.PartitionID) int {
	most := markersEach * int64(a.run.TransactionsOn(p))
	if final := a.run.Final(p); final != nil && most > 0 {
		most += int64(min(max(final.Returned, 0), 24*time.Hour) / time.Second)
	}
	return int(min(most, math.MaxInt32))
}

// checkIsolation reports a record that a read_committed reader should not have had at that time.
func (a *Audit) checkIsolation(p model.PartitionID, e model.Entry, at time.Duration) {
	t, r := a.run.Transaction(e.Record), &a.records[e.Record]
	if t == nil || r.is(reportedDirty) {
		return
	}
	var kind model.AnomalyKind
	breach := finding.Breach{Record: e.Record, Offset: e.Offset, At: at}
	switch {
	case t.Outcome == model.Failed:
		kind, breach.Detail = model.AnomalyAbortedRead, "read_committed returned records of transactions that never asked to commit"
	case at < t.Invoked:
		kind, breach.Detail = model.AnomalyPrecommittedRead, "read_committed returned records before their transactions asked to commit"
	default:
		return
	}
	r.marks |= reportedDirty
	a.found.Add(finding.OfProducer(kind, p, t.Producer), breach)
}

// checkAtomicity reports each transaction that the final reads show in part.
func (a *Audit) checkAtomicity() {
	h := a.run.History
	for i := range h.Transactions {
		t := &h.Transactions[i]
		shown := slices.IndexFunc(t.Records, func(id model.RecordID) bool { return a.fates[id] == stored })
		hidden := slices.IndexFunc(t.Records, func(id model.RecordID) bool { return a.Presence(id) == Absent })
		if shown < 0 || hidden < 0 {
			continue
		}
		id := t.Records[hidden]
		p := h.Sends[id].Partition
		if p == model.NoPartition {
			p = h.Sends[t.Records[shown]].Partition
		}
		a.found.Add(finding.OfProducer(model.AnomalyTornTransaction, p, t.Producer), finding.Breach{
			Record: id, Offset: h.Sends[id].Offset, Detail: "the final read has some records of a transaction, and lacks these",
		})
	}
}

// Presence is whether a record took effect, by the final read.
type Presence uint8

// The values of Presence.
const (
	Absent    Presence = iota
	Present            // or it was, until retention, compaction or an operator took it
	Undecided          // the final read cannot say
)

// Presence returns whether a record took effect.
func (a *Audit) Presence(id model.RecordID) Presence {
	outcome, _ := a.run.Outcome(id)
	p, fate := a.run.History.Sends[id].Partition, a.fates[id]
	switch {
	case fate == stored:
		return Present
	case fate == aborted || outcome == model.Failed || p == model.NoPartition:
		return Absent
	case fate != missing && outcome == model.Acked:
		return Present
	}
	// A record that nobody saw may have landed, and been removed.
	final := a.run.Final(p)
	if final == nil || a.heldBack(id) || outcome == model.Unknown && (final.LogStart > 0 || a.run.Config(p).Compact) {
		return Undecided
	}
	return Absent
}

// checkCycles reports transactions that each read what another of them wrote (G1c). Kafka lets
// the writes of transactions interleave, so the order of writes makes no dependency.
func (a *Audit) checkCycles() {
	h := a.run.History
	var writers, readers []int32 // the ends of each dependency
	for _, d := range h.Derivations {
		writer, reader := a.run.TransactionIndex(d.Source), a.run.TransactionIndex(d.Record)
		if writer != index.NoTransaction && reader != index.NoTransaction && a.fates[d.Record] == stored {
			writers, readers = append(writers, writer), append(readers, reader)
		}
	}
	if len(writers) == 0 {
		return
	}
	after, before := pastCycles(len(h.Transactions), writers, readers), pastCycles(len(h.Transactions), readers, writers)
	for i := range h.Transactions {
		if t := &h.Transactions[i]; after[i] > 0 && before[i] > 0 {
			a.found.Add(finding.OfProducer(model.AnomalyTransactionCycle, model.NoPartition, t.Producer), finding.Breach{
				Record: t.Records[0], Offset: model.NoOffset, Detail: "transactions read each other's records, in a cycle",
			})
		}
	}
}

// pastCycles peels off the nodes that nothing leads to, and returns how many edges still lead
// to each: some only to those that a cycle reaches.
func pastCycles(nodes int, from, to []int32) []int32 {
	edges := index.NewBuckets(nodes, len(from), func(i int) int { return int(from[i]) })
	waiting := make([]int32, nodes)
	for _, node := range to {
		waiting[node]++
	}
	var free []int32
	for node, n := range waiting {
		if n == 0 {
			free = append(free, int32(node))
		}
	}
	for i := 0; i < len(free); i++ {
		for _, edge := range edges.Of(int(free[i])) {
			if waiting[to[edge]]--; waiting[to[edge]] == 0 {
				free = append(free, to[edge])
			}
		}
	}
	return waiting
}
