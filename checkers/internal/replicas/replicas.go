// Package replicas checks the invariants of replication, from facts that no client sees.
package replicas

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/model"
)

// Check checks every partition's events and final state, or says how the facts are malformed.
func Check(run *index.Run, facts *model.Facts, found *finding.Set) error {
	n, stray := len(run.History.Partitions), error(nil)
	key := func(p model.PartitionID) int {
		if p < 0 || int(p) >= n {
			stray = fmt.Errorf("its facts name partition %d; it has %d", p, n)
			return -1
		}
		return int(p)
	}
	events := index.NewBuckets(n, len(facts.Events), func(i int) int { return key(facts.Events[i].Partition) })
	states := index.NewBuckets(n, len(facts.Replicas), func(i int) int { return key(facts.Replicas[i].Partition) })
	for p := range n {
		c := partition{id: model.PartitionID(p), found: found, compact: run.Config(model.PartitionID(p)).Compact}
		c.checkEvents(pick(facts.Events, events.Of(p)))
		c.checkStates(pick(facts.Replicas, states.Of(p)), c.compact)
	}
	return stray
}

func pick[T any](items []T, indexes []int32) []*T {
	picked := make([]*T, len(indexes))
	for i, at := range indexes {
		picked[i] = &items[at]
	}
	return picked
}

// partition reports the breaches of one partition.
type partition struct {
	id      model.PartitionID
	found   *finding.Set
	compact bool
}

func (p partition) report(kind model.AnomalyKind, offset model.Offset, detail string) {
	p.found.Add(finding.OnPartition(kind, p.id), finding.Breach{Record: finding.NoRecord, Offset: offset, Detail: detail})
}

// reportMissing reports that after an event a replica lacked the committed offsets from first to below end.
func (p partition) reportMissing(kind model.AnomalyKind, e *model.ClusterEvent, first, end model.Offset, detail string) {
	p.found.Add(finding.OnPartition(kind, p.id), finding.Breach{
		Record: finding.NoRecord, Offset: first, Detail: detail, Event: e, Other: model.Entry{Offset: end - 1, Record: finding.NoRecord},
	})
}

func (p partition) checkWatermark(broker model.BrokerID, highWatermark, logEnd model.Offset) {
	if highWatermark > logEnd {
		p.report(model.AnomalyWatermarkPastEnd, highWatermark,
			fmt.Sprintf("broker %d had high watermark %d and log end %d", broker, highWatermark, logEnd))
	}
}

func (p partition) checkEvents(events []*model.ClusterEvent) {
	terms := events[:0]
	for _, e := range events {
		switch e.Kind {
		case model.EventElected:
			terms = append(terms, e)
		case model.EventBecameLeader, model.EventStoppedLeading:
			terms = append(terms, e)
			p.checkWatermark(e.Broker, e.HighWatermark, e.LogEnd)
		case model.EventTruncated:
			p.checkWatermark(e.Broker, e.HighWatermark, e.LogEnd)
			if max(e.To, e.LogStart) < e.HighWatermark && !p.compactedAway(e, terms) {
				p.reportMissing(model.AnomalyCommittedTruncated, e, e.To, e.HighWatermark,
					fmt.Sprintf("broker %d cut its log to %d at %v, below its high watermark %d", e.Broker, e.To, e.At.Round(time.Microsecond), e.HighWatermark))
			}
		case model.EventISRShrank, model.EventISRGrew, model.EventLoaded, model.EventClosed, model.EventDeleted:
		}
	}
	// Brokers learn of elections late, so terms follow one another by epoch, not by time.
	slices.SortStableFunc(terms, func(a, b *model.ClusterEvent) int { return cmp.Compare(a.Epoch, b.Epoch) })
	p.checkOneLeader(terms)
	p.checkSuccession(terms)
}

// compactedAway reports whether compaction had left a follower's leader none of the committed offsets that the follower
// cuts. A leader that copied such a log never learnt of their epoch, so its followers take that epoch for a divergence.
func (p partition) compactedAway(cut *model.ClusterEvent, terms []*model.ClusterEvent) bool {
	if p.compact && !slices.ContainsFunc(cut.Spans, func(s model.Span) bool { return s.End > cut.To }) {
		return true // the follower has none of them either
	}
	// The follower cuts where the epoch before ends, and its own compaction can have left a gap there.
	first := slices.IndexFunc(cut.Spans, func(s model.Span) bool { return s.End > cut.To })
	atEpochEnd := first >= 0 && cut.Spans[first].First >= cut.To &&
		(first == 0 || cut.Spans[first-1].End == cut.To || cut.Spans[first].Epoch != cut.Spans[first-1].Epoch)
	return p.compact && atEpochEnd && slices.ContainsFunc(terms, func(term *model.ClusterEvent) bool {
		return term.Kind == model.EventBecameLeader && term.Epoch == cut.Epoch &&
			slices.ContainsFunc(index.Holes(term), func(hole model.Span) bool {
				return hole.First <= max(cut.To, term.LogStart) && cut.HighWatermark <= hole.End // retention can have taken the first of them
			})
	})
}

func (p partition) checkOneLeader(terms []*model.ClusterEvent) {
	var holder *model.ClusterEvent
	for _, e := range terms {
		switch {
		case e.Kind == model.EventStoppedLeading || e.Broker == model.NoBroker:
		case holder == nil || holder.Epoch != e.Epoch:
			holder = e
		case holder.Broker != e.Broker:
			p.report(model.AnomalyTwoLeaders, model.NoOffset,
				fmt.Sprintf("brokers %d and %d both led epoch %d", holder.Broker, e.Broker, e.Epoch))
			holder = e
		}
	}
}

// checkSuccession checks that each leader begins with what earlier leaders committed.
func (p partition) checkSuccession(terms []*model.ClusterEvent) {
	// succeeded is when a leader of a later epoch than each event's had first taken office.
	succeeded, first := make([]time.Duration, len(terms)), model.Never
	for i, e := range slices.Backward(terms) {
		if succeeded[i] = first; i+1 < len(terms) && terms[i+1].Epoch == e.Epoch {
			succeeded[i] = succeeded[i+1]
		}
		if e.Kind == model.EventBecameLeader {
			first = min(first, e.At)
		}
	}
	var committed, inherited model.Offset
	for i, e := range terms {
		if e.Kind == model.EventElected {
			continue
		}
		if e.Kind == model.EventBecameLeader && e.LogEnd < committed {
			p.reportMissing(model.AnomalyLeaderBehind, e, e.LogEnd, committed,
				fmt.Sprintf("broker %d began epoch %d at %v with log end %d, but the high watermark had reached %d",
					e.Broker, e.Epoch, e.At.Round(time.Microsecond), e.LogEnd, committed))
			committed = e.LogEnd // its successors are not to blame
		}
		// A broker that hears of an old election late may already have a later leader's records, or its high watermark.
		if e.Kind == model.EventBecameLeader {
			if inherited = 0; e.At > succeeded[i] {
				inherited = e.HighWatermark
			}
		}
		if e.HighWatermark > inherited && !slices.ContainsFunc(e.Spans, func(s model.Span) bool { return s.Epoch > e.Epoch }) {
			committed = max(committed, e.HighWatermark)
		}
	}
}
