package raft

import (
	"fmt"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/rpc"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

const electionFile = "quorum-state"

// election is what a voter must remember across a restart, so that it votes once in an epoch.
type election struct {
	wire.QuorumLeader
	vote wire.VoterID
}

// readElection finds nothing on a new disk. Such a voter takes part as if it had never voted.
func readElection(disk sim.FileSystem) (e election) {
	if data, exists := disk.ReadFile(Dir, electionFile); exists {
		if _, err := fmt.Sscan(string(data), &e.Epoch, &e.Leader, &e.vote); err != nil {
			panic("raft: bad quorum-state: " + err.Error()) // the file is replaced whole, so it is never torn
		}
	}
	return e
}

func (v *Voter) writeElection() {
	e := v.election
	if v.config.Bugs.ForgetVote {
		e.vote = 0
	}
	v.electionChanged = false
	v.disk().Replace(Dir, electionFile, fmt.Appendln(nil, e.Epoch, e.Leader, e.vote), v.resume)
}

func (v *Voter) setElection(e election) {
	v.electionChanged, v.election = v.electionChanged || e != v.election, e
}

// electionTimeout is drawn, so that voters seldom stand at the same time.
func (v *Voter) electionTimeout() time.Duration {
	return v.process.Rand().Between(v.config.Quorum.ElectionTimeout, 2*v.config.Quorum.ElectionTimeout)
}

// become changes the voter's role, and drops what it knew of its peers in the last one.
func (v *Voter) become(r role, timeout time.Duration) {
	led := v.role == leader
	v.role, v.deadline, v.hasFetched, v.backingOff = r, v.process.Now()+timeout, false, false
	for _, p := range v.peers {
		if p.parked != nil {
			v.reply(p.parked.caller, &wire.QuorumResponse{Error: wire.NotLeaderOrFollower})
		}
		p.progress = progress{}
		p.roles++
	}
	if led {
		v.note(model.VoterResigned, v.Epoch, v.log.end())
		v.listener.Resigned()
	}
}

// learn takes in the epoch and leader that another voter knows of.
func (v *Voter) learn(known wire.QuorumLeader) {
	if known.Leader == v.id { // only a voter that has lost its disk can hear of its own lead from others
		known.Leader = 0
	}
	e := election{QuorumLeader: known}
	switch {
	case known.Epoch < v.Epoch, known.Epoch == v.Epoch && (known.Leader == 0 || v.Leader != 0):
		return
	case known.Epoch == v.Epoch:
		e.vote = v.vote
	}
	v.setElection(e)
	if known.Leader != 0 {
		v.follow()
	} else if v.role != unattached { // otherwise a voter that keeps standing in vain would keep all others from standing
		v.become(unattached, v.electionTimeout())
	}
}

func (v *Voter) follow() {
	v.process.Tracef("follows voter %d in quorum epoch %d", v.Leader, v.Epoch)
	v.become(follower, v.config.Quorum.FetchTimeout)
	if v.campaigns = 0; v.stopped != nil {
		v.stopped()
	}
}

func (v *Voter) timedOut() {
	preVote := v.config.Switches.PreVote
	switch {
	case v.stopped != nil:
		v.deadline = model.Never
	case v.role == leader:
		v.probe(model.ProbeCheckQuorum)
		v.resign("a majority has stopped fetching")
	case v.role == prospective:
		v.giveUpPreVote()
	case v.role == resigned && preVote:
		v.learn(wire.QuorumLeader{Epoch: v.Epoch + 1})
	case preVote:
		v.process.Tracef("asks for pre-votes in quorum epoch %d", v.Epoch)
		v.become(prospective, v.electionTimeout())
	case v.role == candidate && !v.backingOff:
		v.backOff()
	default:
		v.stand()
	}
}

// giveUpPreVote leaves the epoch as it was, so a voter that was cut off does not unseat a healthy leader.
func (v *Voter) giveUpPreVote() {
	if v.Leader != 0 {
		v.follow()
	} else {
		v.become(unattached, v.electionTimeout())
	}
}

// backOff follows a lost election in a release without pre-vote.
func (v *Voter) backOff() {
	const step, mostDoublings = 100 * time.Millisecond, 20
	wait := step * time.Duration(v.process.Rand().IntN(1<<min(v.campaigns, mostDoublings)))
	v.backingOff, v.deadline = true, v.process.Now()+min(wait, v.config.Quorum.ElectionBackoffMax)
}

func (v *Voter) stand() {
	v.setElection(election{wire.QuorumLeader{Epoch: v.Epoch + 1}, v.id})
	v.process.Tracef("stands for quorum epoch %d, with log end %d", v.Epoch, v.log.end())
	v.become(candidate, v.electionTimeout())
	v.campaigns++
	v.outbox = append(v.outbox, v.noteVote)
}

func (v *Voter) handleVote(r *wire.VoteRequest, caller rpc.Caller) {
	if r.Epoch < v.Epoch {
		v.reply(caller, &wire.QuorumResponse{Error: wire.FencedLeaderEpoch})
		return
	}
	v.learn(wire.QuorumLeader{Epoch: r.Epoch})
	// A majority holds each committed batch, so a candidate that is behind no member of some majority holds them all.
	granted := !r.Log.Behind(v.log.position()) || v.config.Bugs.VoteForShortLog
	switch {
	case r.PreVote && (v.role == leader || v.hasFetched):
		v.probe(model.ProbePreVoteRefused)
		granted = false
	case r.PreVote:
	case v.vote != 0 || v.Leader != 0:
		granted = v.vote == r.Candidate
	case granted:
		v.setElection(election{v.QuorumLeader, r.Candidate})
		v.become(unattached, v.electionTimeout())
		v.outbox = append(v.outbox, v.noteVote)
	}
	v.reply(caller, &wire.QuorumResponse{Granted: granted})
}

func (v *Voter) voteAnswered(p *peer, granted bool) {
	p.answered, p.granted = true, granted
	lost := !v.majority(func(p *peer) bool { return p.granted || !p.answered })
	switch {
	case v.role == prospective && v.majority(func(p *peer) bool { return p.granted }):
		v.stand()
	case v.role == prospective && lost:
		v.giveUpPreVote()
	case lost && !v.config.Switches.PreVote && !v.backingOff:
		v.backOff()
	}
}

// acceptLeader takes a leader's word for its epoch, unless the voter knows of a later one.
func (v *Voter) acceptLeader(claim wire.QuorumLeader) wire.Error {
	if claim.Epoch < v.Epoch {
		return wire.FencedLeaderEpoch
	}
	v.learn(claim)
	return wire.None
}

// handleEndEpoch makes the first successor stand at once. The others wait longer the further down the list they are.
func (v *Voter) handleEndEpoch(r *wire.EndQuorumEpochRequest, caller rpc.Caller) {
	err := v.acceptLeader(r.QuorumLeader)
	if err == wire.None && v.role == follower && v.Leader == r.Leader {
		v.deadline = v.process.Now()
		if place := slices.Index(r.Successors, v.id); place > 0 {
			v.deadline += v.config.Quorum.ElectionBackoffMax >> (len(r.Successors) - place)
		}
	}
	v.reply(caller, &wire.QuorumResponse{Error: err})
}
