package raft

import (
	"cmp"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/rpc"
	"github.com/kafkasim/kafkasim/model"
)

// maxFetchBatches stands for the limit on the bytes of one fetch.
const maxFetchBatches = 1000

// parkedFetch is a voter's fetch that waits for a batch, or for the high watermark to rise.
type parkedFetch struct {
	caller        rpc.Caller
	from          model.Offset
	highWatermark model.Offset // before the fetch arrived
	deadline      time.Duration
}

// lead begins an epoch with an empty batch. Earlier batches count as committed only once that one is.
func (v *Voter) lead() {
	v.process.Tracef("leads quorum epoch %d from offset %d", v.Epoch, v.log.end())
	v.setElection(election{wire.QuorumLeader{Epoch: v.Epoch, Leader: v.id}, v.id})
	v.become(leader, 0)
	for _, p := range v.peers {
		p.lastFetch = v.process.Now()
	}
	v.resetCheckQuorum()
	v.epochStart, v.campaigns = v.log.end(), 0
	v.note(model.VoterElected, v.Epoch, v.log.end())
	v.probe(model.ProbeQuorumElection)
	v.append(newBatch(v.Epoch, nil))
}

func (v *Voter) resign(why string) {
	v.process.Tracef("resigns from quorum epoch %d: %s", v.Epoch, why)
	v.successors = nil
	for _, p := range slices.SortedStableFunc(slices.Values(v.peers), func(a, b *peer) int { return cmp.Compare(b.logEnd, a.logEnd) }) {
		v.successors = append(v.successors, p.id)
	}
	v.become(resigned, v.electionTimeout())
}

// reachedBy returns the highest figure that so many voters have reached, given the leader's own.
func reachedBy[T cmp.Ordered](voters int, own T, peers []*peer, of func(*peer) T) T {
	figures := append(make([]T, 0, 8), own)
	for _, p := range peers {
		figures = append(figures, of(p))
	}
	slices.Sort(figures)
	return figures[len(figures)-voters]
}

// resetCheckQuorum sets when the leader resigns unless a majority fetches again. Without that, a leader
// that is cut off would go on answering the brokers that can still reach it.
func (v *Voter) resetCheckQuorum() {
	if v.deadline = model.Never; v.config.Switches.CheckQuorum && len(v.peers) > 0 {
		heard := reachedBy(v.quorumSize(), v.process.Now(), v.peers, func(p *peer) time.Duration { return p.lastFetch })
		v.deadline = heard + v.config.Quorum.FetchTimeout*3/2
	}
}

func (v *Voter) handleFetch(r *wire.QuorumFetchRequest, caller rpc.Caller) {
	switch {
	case r.Epoch < v.Epoch:
		v.reply(caller, &wire.QuorumResponse{Error: wire.FencedLeaderEpoch})
		return
	case r.Epoch > v.Epoch:
		v.reply(caller, &wire.QuorumResponse{Error: wire.UnknownLeaderEpoch})
		return
	case v.role != leader:
		v.reply(caller, &wire.QuorumResponse{Error: wire.NotLeaderOrFollower})
		return
	}
	p := v.peer(r.Voter)
	if !v.Holds(r.Log) && (!v.config.Bugs.SkipMetadataTruncation || r.Log.End > v.log.end()) {
		v.reply(caller, &wire.QuorumResponse{Diverged: true, Shared: v.log.endOfEpoch(r.Log.Epoch)})
		return
	}
	if p.parked != nil { // the voter has given that fetch up
		p.parked.caller.Disconnect()
	}
	p.parked = &parkedFetch{caller, r.Log.End, v.highWatermark, v.process.Now() + r.MaxWait}
	p.logEnd, p.lastFetch, p.answered = r.Log.End, v.process.Now(), true
	v.resetCheckQuorum()
	v.advanceHighWatermark()
}

func (v *Voter) answerFetches() {
	for _, p := range v.peers {
		f := p.parked
		if f == nil || f.from == v.log.end() && f.highWatermark == v.highWatermark && v.process.Now() < f.deadline {
			continue
		}
		end := min(v.log.end(), f.from+maxFetchBatches)
		p.parked = nil
		f.caller.Reply(&wire.QuorumResponse{QuorumLeader: v.QuorumLeader, Batches: v.log.batches[f.from:end:end], HighWatermark: v.highWatermark})
	}
}

// advanceHighWatermark commits what a majority has synced. A batch of an earlier epoch can be on a majority
// and still be replaced by a candidate with a later epoch, so it commits only with one of this epoch.
func (v *Voter) advanceHighWatermark() {
	if v.role != leader {
		return
	}
	needed, bugs := v.quorumSize(), &v.config.Bugs
	if bugs.CommitOnMinority {
		needed = max(needed-1, 1)
	}
	end := reachedBy(needed, v.log.synced, v.peers, func(p *peer) model.Offset { return p.logEnd })
	if end <= v.highWatermark || end <= v.epochStart && !bugs.CommitOldEpoch {
		return
	}
	v.highWatermark = end
	v.note(model.VoterCommitted, v.Epoch, end)
	v.listener.Committed()
}
