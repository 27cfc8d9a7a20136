package raft

import "github.com/kafkasim/kafkasim/model"

// This file tells the recorder what a voter does. Nothing here bears on the protocol.

func (v *Voter) note(kind model.QuorumEventKind, epoch model.LeaderEpoch, end model.Offset) {
	if v.process.Alive() {
		v.recorder.Quorum(v.process, model.QuorumEvent{Kind: kind, Voter: int32(v.id), Epoch: epoch, End: end, Vote: int32(v.vote)})
	}
}

func (v *Voter) noteStart() {
	e := model.QuorumEvent{Kind: model.VoterStarted, Voter: int32(v.id), Epoch: v.Epoch, End: v.log.end(), Vote: int32(v.vote)}
	for end := model.Offset(0); end < v.log.end(); {
		next := v.log.endOfEpoch(v.log.batches[end].Epoch)
		next.End = max(next.End, end+1) // epochs can be out of order in a log that a planted bug has spoilt
		e.Spans, end = append(e.Spans, model.Span{First: end, End: next.End, Epoch: next.Epoch}), next.End
	}
	v.recorder.Quorum(v.process, e)
	v.process.AtDeath(func() { v.recorder.Quorum(v.process, model.QuorumEvent{Kind: model.VoterEnded, Voter: int32(v.id)}) })
}

func (v *Voter) noteVote() {
	v.note(model.VoterVoted, v.Epoch, v.log.end())
	if v.vote != v.id {
		v.process.Tracef("votes for voter %d in quorum epoch %d", v.vote, v.Epoch)
		v.probe(model.ProbeVote)
	}
}

func (v *Voter) probe(probe model.Probe) { v.recorder.Probe(v.process, probe, model.NoPartition) }
