// Package raft is Kafka's variant of Raft (KIP-595), in which followers fetch from the leader.
// It replicates the metadata log among the voters, and does not look inside the log's batches.
//
// Left out: snapshots, changes to the set of voters, and the leader's linger before an append.
package raft

import (
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/config"
	"github.com/kafkasim/kafkasim/broker/internal/recorder"
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/rpc"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// Listener is the state machine on top of the log. It hears only of its own voter's time as leader.
type Listener interface {
	// Committed reports a rise of the high watermark. The first of an epoch covers all earlier epochs.
	Committed()
	// Resigned reports the end of that epoch. What was appended and not committed may still be kept, or not.
	Resigned()
}

type role uint8

const (
	unattached role = iota // it follows no leader, and does not stand yet
	prospective
	candidate
	leader
	follower
	resigned
)

// Voter is one start of a voter.
//
// Like Kafka's, it has one thread, which does nothing else while it waits for the disk. So requests and
// responses queue in an inbox, and what the voter has to say waits in an outbox until its state is durable.
type Voter struct {
	process  *sim.Process
	config   *config.Server
	recorder *recorder.Recorder
	listener Listener
	id       wire.VoterID

	election
	role          role
	log           metadataLog
	highWatermark model.Offset
	peers         []*peer // the other voters

	// deadline is when the present role times out.
	deadline time.Duration
	timer    *sim.Timer
	// hasFetched says that a follower has heard from its leader, and so refuses pre-votes.
	hasFetched bool
	// campaigns counts the elections that the voter has stood in since it last had a leader.
	campaigns  int
	backingOff bool
	epochStart model.Offset   // of a leader: its epoch's first batch
	successors []wire.VoterID // of a resigned leader
	stopped    func()         // set while it shuts down

	electionChanged bool // since it was last written
	busy            bool // with the disk, or with a step
	inbox, outbox   []func()
}

// Start loads a voter's state from its disk. The voter takes its first step in a later event.
func Start(p *sim.Process, cfg *config.Server, id wire.VoterID, rec *recorder.Recorder, listener Listener) *Voter {
	v := &Voter{process: p, config: cfg, recorder: rec, listener: listener, id: id}
	v.timer = p.NewTimer(v.advance)
	for i, machine := range cfg.Addresses.Controllers {
		if other := wire.VoterID(i + 1); other != id {
			v.peers = append(v.peers, v.newPeer(other, machine))
		}
	}
	v.log.open(v.disk())
	v.election = readElection(v.disk())
	v.noteStart()
	switch {
	case len(v.peers) == 0:
		v.stand()
	case v.Leader == id:
		v.become(resigned, v.electionTimeout()) // it no longer knows how far its followers have got
	case v.Leader != 0:
		v.become(follower, cfg.Quorum.FetchTimeout)
	default:
		v.become(unattached, v.electionTimeout())
	}
	v.timer.Reset(0)
	return v
}

func (v *Voter) disk() sim.FileSystem { return v.process.Disk(v.config.MetadataDiskIndex()) }

// Handle takes a request of another voter, and reports whether it was one.
func (v *Voter) Handle(request sim.Message, caller rpc.Caller) bool {
	switch r := request.(type) {
	case *wire.QuorumFetchRequest:
		v.do(func() { v.handleFetch(r, caller) })
	case *wire.VoteRequest:
		v.do(func() { v.handleVote(r, caller) })
	case *wire.BeginQuorumEpochRequest:
		v.do(func() { v.reply(caller, &wire.QuorumResponse{Error: v.acceptLeader(r.QuorumLeader)}) })
	case *wire.EndQuorumEpochRequest:
		v.do(func() { v.handleEndEpoch(r, caller) })
	default:
		return false
	}
	return true
}

// Known is the latest epoch that the voter knows of, and its leader.
func (v *Voter) Known() wire.QuorumLeader { return v.QuorumLeader }

// Leads reports whether the voter leads that epoch.
func (v *Voter) Leads() bool { return v.role == leader }

// HighWatermark is the offset below which the voter knows its log to be committed.
func (v *Voter) HighWatermark() model.Offset { return v.highWatermark }

// Batch returns the data of the batch at an offset, and the position that follows it.
func (v *Voter) Batch(offset model.Offset) (data []byte, end wire.LogPosition) {
	return v.log.data(offset), v.log.positionAt(offset + 1)
}

// Holds reports whether a log that ends at a position is a prefix of the voter's.
func (v *Voter) Holds(p wire.LogPosition) bool {
	return p.End <= v.log.end() && v.log.positionAt(p.End) == p
}

// Append adds a batch to the leader's log, and returns the log's new end. data has no line break and no zero byte.
func (v *Voter) Append(data []byte) model.Offset {
	v.append(newBatch(v.Epoch, data))
	v.advance()
	return v.log.end()
}

// ShutDown calls done once the voter may go. A leader first resigns, and waits a while to see its successor.
func (v *Voter) ShutDown(done func()) {
	const patience = 5 * time.Second
	v.do(func() {
		if v.role != leader && v.role != resigned || len(v.peers) == 0 {
			done()
			return
		}
		if v.stopped = done; v.role == leader {
			v.probe(model.ProbeControllerHandover)
			v.resign("it is shutting down")
		}
		v.process.After(patience, done)
	})
}

func (v *Voter) do(step func()) {
	v.inbox = append(v.inbox, step)
	v.advance()
}

// reply answers a request once the state that the answer rests on is durable.
func (v *Voter) reply(caller rpc.Caller, response *wire.QuorumResponse) {
	response.QuorumLeader = v.QuorumLeader
	v.outbox = append(v.outbox, func() { caller.Reply(response) })
}

// advance is the voter's thread. It works until it has nothing to do, or has to wait for the disk.
func (v *Voter) advance() {
	if v.busy {
		return
	}
	for v.busy = true; v.process.Alive(); {
		// A leader hands a batch out before its own fsync, so that the voters' fsyncs overlap.
		if v.role == leader && !v.electionChanged {
			v.answerFetches()
		}
		switch {
		case v.electionChanged:
			v.writeElection()
			return
		case v.log.dirty:
			v.syncLog()
			return
		case len(v.outbox) > 0:
			pop(&v.outbox)()
		case len(v.inbox) > 0:
			pop(&v.inbox)()
		case v.role == candidate && v.majority(func(p *peer) bool { return p.granted }):
			v.lead()
		case v.process.Now() >= v.deadline:
			v.timedOut()
		default:
			v.timer.Stop()
			v.wakeAt(v.deadline)
			v.sendRequests()
			v.busy = false
			return
		}
	}
}

func pop(queue *[]func()) func() {
	first := (*queue)[0]
	*queue = slices.Delete(*queue, 0, 1)
	return first
}

func (v *Voter) wakeAt(at time.Duration) {
	if at != model.Never {
		v.timer.NoLaterThan(at)
	}
}

// resume goes on after the disk has answered. Kafka halts on any I/O error of the metadata log.
func (v *Voter) resume(err error) {
	if v.check(err) {
		v.busy = false
		v.advance()
	}
}

func (v *Voter) check(err error) bool {
	if err != nil {
		v.process.Exit("its metadata log failed: " + err.Error())
	}
	return err == nil
}

func (v *Voter) append(b wire.MetadataBatch) {
	if v.check(v.log.append(b)) {
		v.note(model.VoterAppended, b.Epoch, v.log.end())
	}
}

func (v *Voter) syncLog() {
	v.log.sync(func(err error) {
		if err == nil {
			v.note(model.VoterSynced, v.Epoch, v.log.durable())
			v.inbox = append(v.inbox, v.advanceHighWatermark)
		}
		v.resume(err)
	})
}

// majority reports whether the voter and the peers that count are more than half of all.
func (v *Voter) majority(counts func(*peer) bool) bool {
	n := 1
	for _, p := range v.peers {
		if counts(p) {
			n++
		}
	}
	return n >= v.quorumSize()
}

func (v *Voter) quorumSize() int { return (len(v.peers)+1)/2 + 1 }
