package raft

import (
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/rpc"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// peer is another voter.
type peer struct {
	id      wire.VoterID
	channel *rpc.Channel
	// roles counts the local voter's changes of role. Of a response to an earlier role, only its epoch and leader count.
	roles int
	progress
}

// progress is what a voter knows of a peer in its present role.
type progress struct {
	asking   bool // a request is under way
	failed   bool
	failedAt time.Duration
	// answered says that the peer has voted, or has acknowledged the start or the end of the epoch.
	answered, granted bool

	// These are a leader's.
	logEnd    model.Offset
	lastFetch time.Duration
	announced time.Duration
	parked    *parkedFetch
}

func (v *Voter) newPeer(id wire.VoterID, machine *sim.Machine) *peer {
	return &peer{id: id, channel: rpc.NewChannel(v.process, machine, rpc.ToVoter)}
}

func (v *Voter) peer(id wire.VoterID) *peer {
	return v.peers[slices.IndexFunc(v.peers, func(p *peer) bool { return p.id == id })]
}

// sendRequests asks each peer for what the voter's role needs of it, and sets the timer for what has to wait.
func (v *Voter) sendRequests() {
	for _, p := range v.peers {
		if p.parked != nil {
			v.wakeAt(p.parked.deadline)
		}
		if retryAt := p.failedAt + max(v.config.Quorum.RetryBackoff, time.Millisecond); p.failed && retryAt > v.process.Now() {
			v.wakeAt(retryAt)
		} else if !p.asking {
			v.ask(p)
		}
	}
}

func (v *Voter) ask(p *peer) {
	switch {
	case v.role == follower && p.id == v.Leader:
		v.call(p, &wire.QuorumFetchRequest{Voter: v.id, Epoch: v.Epoch, Log: v.log.position(), MaxWait: wire.QuorumFetchMaxWait}, v.fetched)
	case v.role == leader:
		// A voter that has lost its disk, or its way, finds the leader by this.
		if due := max(p.lastFetch, p.announced) + v.config.Quorum.FetchTimeout/2; p.answered && due > v.process.Now() {
			v.wakeAt(due)
			return
		}
		p.announced = v.process.Now()
		v.call(p, &wire.BeginQuorumEpochRequest{QuorumLeader: v.QuorumLeader}, func(*wire.QuorumResponse) { p.answered = true })
	case p.answered || v.backingOff:
	case v.role == prospective || v.role == candidate:
		request := &wire.VoteRequest{Candidate: v.id, Epoch: v.Epoch, Log: v.log.position(), PreVote: v.role == prospective}
		v.call(p, request, func(r *wire.QuorumResponse) { v.voteAnswered(p, r.Granted) })
	case v.role == resigned:
		v.call(p, &wire.EndQuorumEpochRequest{QuorumLeader: v.QuorumLeader, Successors: v.successors}, func(*wire.QuorumResponse) { p.answered = true })
	}
}

// call gives use the response, if it has no error and the voter's role is still the same.
func (v *Voter) call(p *peer, request sim.Message, use func(*wire.QuorumResponse)) {
	roles := p.roles
	p.asking = true
	rpc.Call(p.channel, request, v.config.Quorum.RequestTimeout, func(r *wire.QuorumResponse, err error) {
		v.do(func() {
			if err == nil {
				v.learn(r.QuorumLeader)
			}
			if p.roles != roles {
				return
			}
			if p.asking, p.failed, p.failedAt = false, err != nil || r.Error != wire.None, v.process.Now(); !p.failed {
				use(r)
			}
		})
	})
}

// fetched appends what the leader has sent. The next fetch leaves only once that is synced.
func (v *Voter) fetched(r *wire.QuorumResponse) {
	v.hasFetched, v.deadline = true, v.process.Now()+v.config.Quorum.FetchTimeout
	if r.Diverged {
		v.truncate(min(r.Shared.End, v.log.endOfEpoch(r.Shared.Epoch).End))
		return
	}
	for _, b := range r.Batches {
		v.append(b)
	}
	v.log.dirty = v.log.dirty && !v.config.Bugs.SkipMetadataFsync
	v.highWatermark = max(v.highWatermark, min(r.HighWatermark, v.log.end()))
}

// truncate differs from a data replica's, which obeys its leader even below its high watermark.
func (v *Voter) truncate(end model.Offset) {
	if end < v.highWatermark {
		v.process.Exit("its leader lacks metadata that was committed")
		return
	}
	v.process.Tracef("truncates its metadata log from offset %d to %d", v.log.end(), end)
	v.probe(model.ProbeMetadataTruncation)
	v.log.truncate(end)
	v.note(model.VoterTruncated, v.Epoch, end)
}
