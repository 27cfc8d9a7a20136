// Package quorum checks the metadata log. It replays what each voter did, and holds the quorum to Raft's
// rules at each step: one vote and one leader in an epoch, a commit only of what a majority has on
// its disks, and no leader without all that is committed.
package quorum

import (
	"fmt"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/checkers/internal/linear"
	"github.com/kafkasim/kafkasim/model"
)

// Outcome is what the other checkers need to know of the metadata log.
type Outcome struct {
	// History is the log's appends and reads, up to any breach.
	History linear.History
	// Wipe, if not nil, emptied a voter's disk, and at LostAt the quorum lost or forked committed metadata because of that.
	Wipe   *model.AppliedFault
	LostAt time.Duration
}

// term is one epoch's leader.
type term struct {
	epoch  model.LeaderEpoch
	leader int32
	log    log
	// appends is the place in the history of each of the term's appends, from the offset start on.
	start     model.Offset
	appends   []int
	committed model.Offset
}

type ballot struct {
	epoch            model.LeaderEpoch
	voter, candidate int32
}

type checker struct {
	run   *index.Run
	found *finding.Set
	now   time.Duration
	// broken ends the replay at the first breach, after which a log's epochs no longer say what it holds.
	broken bool

	voters  []voter
	ballots map[ballot]bool
	terms   map[model.LeaderEpoch]*term
	epochs  []model.LeaderEpoch // of the terms, sorted
	// furthest is the term with the highest high watermark.
	furthest *term
	Outcome
}

// Check replays a run's quorum events, which must be valid.
func Check(run *index.Run, events []model.QuorumEvent, found *finding.Set) Outcome {
	c := &checker{run: run, found: found, ballots: map[ballot]bool{}, terms: map[model.LeaderEpoch]*term{}, furthest: &term{}}
	for i, target := range run.Setup.VoterTargets() {
		c.voters = append(c.voters, voter{id: int32(i + 1), machine: target, synced: map[model.LeaderEpoch]model.Offset{}})
	}
	for i := 0; i < len(events) && !c.broken; i++ {
		c.replay(&events[i])
	}
	if !c.broken {
		c.readToEnd()
	}
	return c.Outcome
}

func (c *checker) replay(e *model.QuorumEvent) {
	if c.now = e.At; e.Kind == model.MetadataRead {
		c.read(e)
		return
	}
	switch v := &c.voters[e.Voter-1]; e.Kind {
	case model.VoterStarted:
		c.started(v, e)
	case model.VoterEnded:
		v.endedAt = e.At
	case model.VoterVoted:
		c.voted(v, e)
	case model.VoterElected:
		c.elected(v, e)
	case model.VoterAppended:
		c.appended(v, e)
	case model.VoterSynced:
		v.sync(e)
	case model.VoterTruncated:
		c.truncated(v, e)
	case model.VoterCommitted:
		c.commit(v, e)
	default:
	}
}

// report adds a breach at the event being replayed. wipe is the fault that accounts for it, or nil.
func (c *checker) report(kind model.AnomalyKind, offset model.Offset, wipe *model.AppliedFault, format string, args ...any) {
	if c.broken {
		return
	}
	c.broken, c.Wipe, c.LostAt = true, wipe, c.now
	c.found.Add(finding.OnPartition(kind, finding.MetadataLog), finding.Breach{
		Record: finding.NoRecord, Offset: offset, Wipe: wipe, Detail: fmt.Sprintf("at %v ", c.now.Round(time.Microsecond)) + fmt.Sprintf(format, args...),
	})
}

// count returns how many voters match, and whether they are a majority.
func (c *checker) count(matches func(*voter) bool) (n int, majority bool) {
	for i := range c.voters {
		if matches(&c.voters[i]) {
			n++
		}
	}
	return n, 2*n > len(c.voters)
}

func (c *checker) elects(v *voter, t *term) bool { return c.ballots[ballot{t.epoch, v.id, t.leader}] }

func (c *checker) elected(v *voter, e *model.QuorumEvent) {
	t := &term{epoch: e.Epoch, leader: v.id, log: slices.Clone(v.log), start: v.log.end()}
	if votes, enough := c.count(func(v *voter) bool { return c.elects(v, t) }); !enough {
		c.report(model.AnomalyIllegalElection, model.NoOffset, nil, "voter %d began to lead epoch %d with %d of %d votes", v.id, t.epoch, votes, len(c.voters))
	}
	place, taken := slices.BinarySearch(c.epochs, t.epoch)
	// A vote can be late, so a leader may take office after one of a later epoch, whose commits it need not have.
	for _, epoch := range slices.Backward(c.epochs[:place]) {
		if before := c.terms[epoch]; before.committed > 0 {
			c.checkHolds(t, before)
			break
		}
	}
	if taken {
		c.report(model.AnomalyTwoLeaders, model.NoOffset, c.forgotEpoch(t), "voter %d began to lead epoch %d, which voter %d had led already", v.id, t.epoch, c.terms[t.epoch].leader)
	}
	c.terms[t.epoch], c.epochs = t, slices.Insert(c.epochs, place, t.epoch)
}

// checkHolds checks that a term's leader began with all that an earlier term has committed.
func (c *checker) checkHolds(t, earlier *term) {
	last := earlier.committed - 1
	if t.log.epochAt(last) == earlier.epoch {
		return
	}
	wipe := c.wipeOfElector(t, func(v *voter) bool { return v.synced[earlier.epoch] > last })
	c.report(model.AnomalyLeaderBehind, last, wipe, "voter %d led epoch %d without offset %d, which the leader of epoch %d committed", t.leader, t.epoch, last, earlier.epoch)
}

// wipeOfElector is the witness that one of a term's majority had lost its disk, and with it what matches.
func (c *checker) wipeOfElector(t *term, forgot func(*voter) bool) *model.AppliedFault {
	for i := range c.voters {
		if v := &c.voters[i]; v.wipe != nil && c.elects(v, t) && forgot(v) {
			return v.wipe
		}
	}
	return nil
}

func (c *checker) forgotEpoch(t *term) *model.AppliedFault {
	return c.wipeOfElector(t, func(v *voter) bool { return v.forgottenEpoch >= t.epoch })
}

func (c *checker) commit(v *voter, e *model.QuorumEvent) {
	t, last := c.terms[e.Epoch], e.End-1
	holders, enough := c.count(func(v *voter) bool { return v.synced[e.Epoch] >= e.End })
	switch {
	case t == nil || t.leader != v.id:
		c.report(model.AnomalyIllegalElection, last, nil, "voter %d raised the high watermark in epoch %d, which it did not lead", v.id, e.Epoch)
	case t.log.epochAt(last) != t.epoch:
		c.report(model.AnomalyWatermarkAhead, last, nil, "voter %d raised the high watermark to %d before a batch of its own epoch, %d, was committed", v.id, e.End, t.epoch)
	case !enough:
		c.report(model.AnomalyWatermarkAhead, last, nil, "voter %d raised the high watermark to %d, although only %d of %d voters had that on their disks", v.id, e.End, holders, len(c.voters))
	}
	if c.broken {
		return
	}
	from := max(t.committed, t.start)
	t.committed = e.End
	place, _ := slices.BinarySearch(c.epochs, t.epoch)
	for _, epoch := range c.epochs[place+1:] {
		c.checkHolds(c.terms[epoch], t)
	}
	for offset := from; offset < e.End && !c.broken; offset++ {
		acknowledged := &c.History.Appends[t.appends[offset-t.start]]
		acknowledged.Offset, acknowledged.Return = offset, c.now
	}
	if t.committed > c.furthest.committed {
		c.furthest = t
	}
}

// batchAt names the append that the leader of an epoch made at an offset.
func (c *checker) batchAt(epoch model.LeaderEpoch, offset model.Offset) model.Entry {
	if t := c.terms[epoch]; t != nil && offset >= t.start && int(offset-t.start) < len(t.appends) {
		return model.Entry{Offset: offset, Record: model.RecordID(t.appends[offset-t.start])}
	}
	return model.Entry{Offset: offset, Record: finding.NoRecord}
}

func (c *checker) read(e *model.QuorumEvent) {
	if last := e.End - 1; last >= c.furthest.committed {
		c.report(model.AnomalyUncommittedRead, last, nil, "a broker read offset %d, although the high watermark had reached only %d", last, c.furthest.committed)
	} else {
		c.History.Reads = append(c.History.Reads, linear.Read{Entries: []model.Entry{c.batchAt(e.Epoch, last)}, Return: e.At})
	}
}

// readToEnd adds a read of all that is committed, from the log of the leader that got furthest.
func (c *checker) readToEnd() {
	read := linear.Read{Return: c.now}
	for _, span := range c.furthest.log {
		for offset := span.First; offset < min(span.End, c.furthest.committed); offset++ {
			read.Entries = append(read.Entries, c.batchAt(span.Epoch, offset))
		}
	}
	c.History.Reads = append(c.History.Reads, read)
}
