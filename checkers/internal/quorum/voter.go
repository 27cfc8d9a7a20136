package quorum

import (
	"slices"
	"sort"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/linear"
	"github.com/kafkasim/kafkasim/model"
)

// log is the epochs of a metadata log. With one leader in an epoch, an offset and its epoch name a batch.
type log []model.Span

func (l log) end() model.Offset {
	if len(l) == 0 {
		return 0
	}
	return l[len(l)-1].End
}

// epochAt returns model.NoEpoch for an offset that the log lacks.
func (l log) epochAt(offset model.Offset) model.LeaderEpoch {
	if i := sort.Search(len(l), func(i int) bool { return l[i].End > offset }); i < len(l) && offset >= 0 {
		return l[i].Epoch
	}
	return model.NoEpoch
}

func (l log) lastEpoch() model.LeaderEpoch { return l.epochAt(l.end() - 1) }

func (l *log) append(epoch model.LeaderEpoch) {
	if l.lastEpoch() != epoch {
		*l = append(*l, model.Span{First: l.end(), End: l.end(), Epoch: epoch})
	}
	(*l)[len(*l)-1].End++
}

func (l *log) cut(end model.Offset) {
	if *l = slices.DeleteFunc(*l, func(s model.Span) bool { return s.First >= end }); l.end() > end {
		(*l)[len(*l)-1].End = end
	}
}

// voter is what the replay knows of one voter. It keeps its last state while the voter is down.
type voter struct {
	id                 int32
	machine            model.Target
	startedAt, endedAt time.Duration
	log                log
	durable            model.Offset
	// synced is, by epoch, the furthest that the voter has ever had that epoch's batches on its disk.
	synced map[model.LeaderEpoch]model.Offset
	// epoch is the latest that it has acted in. vote is its last, and campaigns is where its log ended each time that it stood.
	epoch     model.LeaderEpoch
	vote      ballot
	campaigns map[model.LeaderEpoch]model.Span
	// wipe is the last fault that emptied its disk, and forgottenEpoch the latest epoch that it knew before any.
	wipe           *model.AppliedFault
	forgottenEpoch model.LeaderEpoch
}

func (v *voter) sync(e *model.QuorumEvent) {
	v.durable, v.epoch = e.End, max(v.epoch, e.Epoch)
	epoch := v.log.epochAt(e.End - 1)
	v.synced[epoch] = max(v.synced[epoch], e.End)
}

// started checks that a voter comes back with its vote, and with all that was on its disk.
func (c *checker) started(v *voter, e *model.QuorumEvent) {
	disk, found := 1, log(slices.Clone(e.Spans))
	if v.machine.Kind == model.TargetBroker && c.run.Given.Node(model.BrokerID(v.machine.Index)).Broker.MetadataDisk {
		disk = 0 // no fault strikes that disk alone
	}
	switch wipe := c.run.Wipe(v.machine, disk, v.startedAt, v.endedAt, e.At); {
	case wipe != nil && len(found) == 0 && e.Epoch == 0:
		v.wipe, v.forgottenEpoch, v.epoch, v.vote = wipe, max(v.forgottenEpoch, v.epoch), 0, ballot{}
	case e.Epoch < v.epoch:
		c.report(model.AnomalyRecoveryLoss, model.NoOffset, nil, "voter %d started in epoch %d, although it had acted in epoch %d", v.id, e.Epoch, v.epoch)
	case e.Epoch == v.vote.epoch && e.Vote != v.vote.candidate:
		c.report(model.AnomalyRecoveryLoss, model.NoOffset, nil, "voter %d started without its vote for voter %d in epoch %d", v.id, v.vote.candidate, e.Epoch)
	case found.epochAt(v.durable-1) != v.log.epochAt(v.durable-1):
		c.report(model.AnomalyRecoveryLoss, v.durable-1, nil, "voter %d started without offset %d, although it was on the disk", v.id, v.durable-1)
	}
	v.log, v.durable, v.startedAt = found, min(v.durable, found.end()), e.At
}

func (c *checker) voted(v *voter, e *model.QuorumEvent) {
	vote, own := ballot{e.Epoch, v.id, e.Vote}, model.Span{End: v.log.end(), Epoch: v.log.lastEpoch()}
	if vote.candidate == v.id {
		if v.campaigns == nil {
			v.campaigns = map[model.LeaderEpoch]model.Span{}
		}
		// A voter that lost its disk can stand twice in an epoch, and its first request may still be on its way.
		if earlier, stood := v.campaigns[e.Epoch]; !stood || behind(earlier, own) {
			v.campaigns[e.Epoch] = own
		}
	}
	theirs, stood := c.voters[max(vote.candidate, 1)-1].campaigns[e.Epoch]
	switch {
	case !stood || e.Epoch < v.epoch:
		c.report(model.AnomalyIllegalElection, model.NoOffset, nil, "voter %d voted for voter %d in epoch %d, which was over or in which that voter did not stand", v.id, e.Vote, e.Epoch)
	case e.Epoch == v.vote.epoch && vote != v.vote:
		c.report(model.AnomalyIllegalElection, model.NoOffset, nil, "voter %d voted for both voter %d and voter %d in epoch %d", v.id, v.vote.candidate, e.Vote, e.Epoch)
	case behind(theirs, own):
		c.report(model.AnomalyIllegalElection, model.NoOffset, nil, "voter %d, whose log ended at %d in epoch %d, voted for voter %d, whose log ended at %d in epoch %d",
			v.id, own.End, own.Epoch, e.Vote, theirs.End, theirs.Epoch)
	}
	v.vote, v.epoch, c.ballots[vote] = vote, max(v.epoch, e.Epoch), true
}

func behind(a, b model.Span) bool { return a.Epoch < b.Epoch || a.Epoch == b.Epoch && a.End < b.End }

// appended checks that a follower's log agrees with its leader's below the batch that it copies.
func (c *checker) appended(v *voter, e *model.QuorumEvent) {
	t, offset := c.terms[e.Epoch], e.End-1
	if t != nil && t.leader == v.id && offset == t.log.end() {
		t.log.append(t.epoch)
		t.appends = append(t.appends, len(c.History.Appends))
		c.History.Appends = append(c.History.Appends, linear.Append{Record: model.RecordID(len(c.History.Appends)), Offset: model.NoOffset, Call: e.At})
	}
	if t == nil || offset != v.log.end() || t.log.epochAt(offset) != e.Epoch || t.log.epochAt(offset-1) != v.log.lastEpoch() {
		c.report(model.AnomalyReplicasDiverged, offset, nil, "voter %d appended a batch of epoch %d at offset %d, although its log differs from that leader's below it", v.id, e.Epoch, offset)
	}
	v.log.append(e.Epoch)
}

func (c *checker) truncated(v *voter, e *model.QuorumEvent) {
	if t := c.furthest; e.End < min(t.committed, v.log.end()) && v.log.epochAt(e.End) == t.log.epochAt(e.End) {
		var wipe *model.AppliedFault
		if leader := c.terms[e.Epoch]; leader != nil {
			wipe = c.forgotEpoch(leader)
		}
		c.report(model.AnomalyCommittedTruncated, e.End, wipe, "voter %d cut its log to %d, although the high watermark had reached %d", v.id, e.End, t.committed)
	}
	v.log.cut(e.End)
	v.durable = min(v.durable, e.End)
}
