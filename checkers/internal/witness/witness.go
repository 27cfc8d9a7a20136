// Package witness grades each breach by itself.
//
// The promise says which kinds of breach the run's settings and faults allow. That alone would let
// a bug through wherever some rule applies. So a breach is permitted only if the run's facts also
// show a rule's mechanism striking that very record or offset. The facts alone would not do
// either, since a bug could then excuse itself.
package witness

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/causes"
	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/checkers/internal/promise"
	"github.com/kafkasim/kafkasim/model"
)

// excuse is a rule that struck, and the fault that set it off. The zero value is no excuse.
type excuse struct {
	promise.Rule
	fault *model.AppliedFault
}

func (e excuse) found() bool { return e.Name != "" }

// then adds what follows from an excuse to its reason.
func (e excuse) then(effect string) excuse {
	if e.found() {
		e.Reason += ", " + effect
	}
	return e
}

// when keeps an excuse only if a further condition holds.
func (e excuse) when(holds bool) excuse {
	if holds {
		return e
	}
	return excuse{}
}

// under puts an excuse for one of Kafka's other logs under a heading.
func (e excuse) under(heading string) excuse {
	if e.found() {
		e.Reason = heading + ": " + e.Reason
	}
	return e
}

// first tries witnesses in turn.
func first(witnesses ...func() excuse) excuse {
	for _, witness := range witnesses {
		if e := witness(); e.found() {
			return e
		}
	}
	return excuse{}
}

// Judge grades the findings of one run. It indexes the facts only as far as its findings need.
type Judge struct {
	run      *index.Run
	facts    *model.Facts
	switches *model.Protocol
	causes   *causes.Analysis
	promise  *promise.Promise
	members  index.MemberEvents
	// lostMetadata is the excuse of last resort, in a run whose quorum lost committed metadata.
	lostMetadata excuse

	casesOf map[finding.Key][]*causes.Case

	// These are filled when first needed.
	logs                           []partitionLog                          // by partition
	changes, idleCloses, shutdowns []*model.ClusterStep                    // with logs
	nodes                          map[*model.ClusterStep]*model.NodeSetup // after each of changes
	attempts                       *attemptFacts
	transactions                   *transactionFacts
	consumers                      map[finding.Key]*consumerFacts
	work                           map[[2]int32][]*model.Processing // by group and member
	results                        map[[2]int32][]model.RecordID    // by group and source
	generations                    map[[2]int32]int                 // how often each began, by group and generation
	eventsByKind                   map[[3]int32][]int               // places in the member events, by group, member and kind
	firstSends                     map[source]model.RecordID
	lostOffsets                    map[lostOffset]excuse
	stuckGroups                    map[finding.Key]excuse
	hindered                       map[int32]bool // by group
}

// New returns the judge of a run whose facts have valid steps. wipe is the fault that cost the quorum committed metadata, or nil.
func New(analysis *causes.Analysis, promised *promise.Promise, wipe *model.AppliedFault) *Judge {
	j := &Judge{
		run: analysis.Run, facts: analysis.Facts, switches: &analysis.Run.Setup.Release.Protocol, causes: analysis, promise: promised,
		members: index.NewMemberEvents(analysis.Facts), consumers: map[finding.Key]*consumerFacts{}, casesOf: map[finding.Key][]*causes.Case{},
		stuckGroups: map[finding.Key]excuse{}, hindered: map[int32]bool{},
		lostOffsets: map[lostOffset]excuse{}, nodes: map[*model.ClusterStep]*model.NodeSetup{},
	}
	if wipe != nil {
		j.lostMetadata = excuse{promise.EmptyVoter, wipe}.then("after which Kafka promises nothing")
	}
	for _, c := range analysis.Cases {
		j.casesOf[c.Key] = append(j.casesOf[c.Key], c)
	}
	return j
}

// Grade is the judgement of one finding.
type Grade struct {
	Excuses []model.Excuse // the one that covers most first
	// Unexcused is the breaches that break the promise. Allowed says that a rule would allow the
	// first of them, which has no witness.
	Unexcused []finding.Breach
	Allowed   bool
}

// grader gathers the excuses of one finding.
type grader struct {
	Grade
	allowed map[bool]bool // by whether a breach is severe
	places  map[label]int // in Excuses
	offsets [][]model.Offset
}

type label struct {
	excuse
	cause model.Cause
}

// Grade looks for an excuse for each breach of a finding.
func (j *Judge) Grade(key finding.Key, breaches []finding.Breach) Grade {
	g := grader{
		allowed: map[bool]bool{false: j.promise.Permits(key, false) != "", true: j.promise.Permits(key, true) != ""}, places: map[label]int{},
	}
	judge := func(b finding.Breach, cause model.Cause, witness func() excuse) {
		switch {
		case Advancing(j.run.History, key, b):
			g.add(b, label{excuse{Rule: promise.StillAdvancing}, cause})
		case g.allowed[b.Severe] && key.Partition == finding.MetadataLog:
			g.add(b, label{excuse{promise.EmptyVoter, b.Wipe}.when(b.Wipe != nil), cause})
		case g.allowed[b.Severe]:
			g.add(b, label{cmp.Or(witness(), j.lostMetadata.when(j.restsOnMetadata(key, b))), cause})
		default:
			g.add(b, label{})
		}
	}
	cases := j.casesOf[key]
	for _, c := range cases {
		for i, b := range c.Affected {
			judge(b, c.Cause, func() excuse { return j.witnessOfCause(c, i) })
		}
	}
	if cases == nil {
		for _, b := range breaches {
			judge(b, "", func() excuse { return j.witness(key, b) })
		}
	}
	for i := range g.Excuses {
		g.Excuses[i].Offsets = ranges(g.offsets[i])
	}
	slices.SortStableFunc(g.Excuses, func(a, b model.Excuse) int { return cmp.Compare(b.Count, a.Count) })
	return g.Grade
}

// restsOnMetadata reports whether a breach can follow from a loss of metadata. That cannot change a key's hash.
func (j *Judge) restsOnMetadata(key finding.Key, b finding.Breach) bool {
	return j.lostMetadata.found() && (key.Kind != model.AnomalyKeyReordered || j.bothHashRightly(b))
}

func (g *grader) add(b finding.Breach, l label) {
	if !l.found() {
		if len(g.Unexcused) == 0 {
			g.Allowed = g.allowed[b.Severe]
		}
		g.Unexcused = append(g.Unexcused, b)
		return
	}
	i, known := g.places[l]
	if !known {
		i = len(g.Excuses)
		g.places[l], g.offsets = i, append(g.offsets, nil)
		g.Excuses = append(g.Excuses, model.Excuse{Rule: l.Name, Reason: l.Reason, Cause: l.cause})
		if l.fault != nil {
			g.Excuses[i].Fault = describe(l.fault)
		}
	}
	if g.Excuses[i].Count++; b.Offset != model.NoOffset {
		g.offsets[i] = append(g.offsets[i], b.Offset)
	}
}

// describe names the machines that a fault struck, and not its target, so that a replay of the run says the same.
func describe(f *model.AppliedFault) string {
	struck := make([]string, len(f.Struck))
	for i, target := range f.Struck {
		struck[i] = target.String()
	}
	return fmt.Sprintf("%s %s at %v", f.Verb, strings.Join(struck, ", "), f.At.Round(time.Microsecond))
}

func ranges(offsets []model.Offset) (all []model.OffsetRange) {
	slices.Sort(offsets)
	for _, offset := range offsets {
		if n := len(all); n > 0 && offset-1 <= all[n-1].Last {
			all[n-1].Last = offset
		} else {
			all = append(all, model.OffsetRange{First: offset, Last: offset})
		}
	}
	return all
}

// witnessOfCause is for the anomalies that have causes. It looks only for the mechanisms of the
// cause that was found, so that an excuse and a story never disagree.
func (j *Judge) witnessOfCause(c *causes.Case, i int) excuse {
	switch b := c.Affected[i]; c.Kind {
	case model.AnomalyLostWrite:
		if j.run.History.Sends[b.Record].Presumed {
			return j.byRealClient(c.Key, b)
		}
		return j.lost(b.Record, c.Reason)
	case model.AnomalyDuplicate:
		return j.duplicate(c.Key, b, c.Cause)
	default:
		return j.skipped(c.Key, b, c.Reason, &c.Skips[i])
	}
}

func (j *Judge) witness(key finding.Key, b finding.Breach) excuse {
	p := key.Partition
	switch key.Kind {
	case model.AnomalyReadThenLost:
		return j.readThenLost(p, b)
	case model.AnomalyReordered:
		return j.reordered(key, b)
	case model.AnomalyPrecommittedRead:
		return j.misread(b.Record, model.CommitMarker, b.At, j.endedEarly)
	case model.AnomalyAbortedRead:
		return j.misread(b.Record, model.CommitMarker, b.At, j.brokenTransaction)
	case model.AnomalyTornTransaction:
		return j.torn(b.Record)
	case model.AnomalyReprocessed:
		return j.reprocessed(key, b)
	case model.AnomalyPollSkip:
		return j.polledPast(p, b)
	case model.AnomalyForgottenCommit:
		return j.forgotten(key, b.Op)
	case model.AnomalyStaleCommit:
		return j.staleCommit(key, b)
	case model.AnomalyKeyReordered:
		return j.keysMoved(b)
	case model.AnomalyExpired:
		return j.expired(key, b)
	case model.AnomalyUnavailable:
		return j.stuck(p)
	case model.AnomalyDoesNotRecover:
		if key.Group != finding.NoClient {
			return j.groupStuck(key)
		}
		if p == model.NoPartition {
			return cmp.Or(j.noQuorum(), excuse{Rule: promise.TightTimeouts}.when(j.promise.Unstable()))
		}
		return j.stuck(p)
	default:
		return j.ofLog(key, b)
	}
}

// byRealClient is for what a real client's own code decides. The wire shows no more than that it happened.
func (j *Judge) byRealClient(key finding.Key, b finding.Breach) excuse {
	return excuse{Rule: promise.Rule{Name: promise.RealClient, Reason: j.promise.Permits(key, b.Severe)}}
}
