package quorum_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/checkers/internal/linear"
	"github.com/kafkasim/kafkasim/checkers/internal/quorum"
	"github.com/kafkasim/kafkasim/model"
)

type events = []model.QuorumEvent

func step(kind model.QuorumEventKind, voter int32, epoch model.LeaderEpoch, end model.Offset) events {
	return events{{Kind: kind, Voter: voter, Epoch: epoch, End: end}}
}

func votes(epoch model.LeaderEpoch, candidate int32, voters ...int32) (all events) {
	for _, voter := range voters {
		all = append(all, model.QuorumEvent{Kind: model.VoterVoted, Voter: voter, Epoch: epoch, Vote: candidate})
	}
	return all
}

func elects(epoch model.LeaderEpoch, leader, other int32) events {
	return append(votes(epoch, leader, leader, other), step(model.VoterElected, leader, epoch, 0)...)
}

// stores has each voter append and sync the batch below end.
func stores(epoch model.LeaderEpoch, end model.Offset, voters ...int32) (all events) {
	for _, voter := range voters {
		all = slices.Concat(all, step(model.VoterAppended, voter, epoch, end), step(model.VoterSynced, voter, epoch, end))
	}
	return all
}

func commits(leader int32, epoch model.LeaderEpoch, end model.Offset) events {
	return step(model.VoterCommitted, leader, epoch, end)
}

func restarts(voter int32, epoch model.LeaderEpoch, vote int32, log ...model.Span) events {
	return events{{Kind: model.VoterEnded, Voter: voter}, {Kind: model.VoterStarted, Voter: voter, Epoch: epoch, Vote: vote, Spans: log}}
}

// check gives the events a second each. Before them voter 1 leads epoch 1, and has committed offset 0 with voter 2.
func check(t *testing.T, faults []model.AppliedFault, then ...events) ([]model.AnomalyKind, quorum.Outcome) {
	t.Helper()
	all := slices.Concat(elects(1, 1, 2), stores(1, 1, 1, 2), commits(1, 1, 1), slices.Concat(then...))
	for i := range all {
		all[i].At = time.Duration(i+1) * time.Second
	}
	run := &index.Run{Setup: &model.Setup{Voters: make([]model.Voter, 3)}, History: &model.History{Faults: faults}}
	run.Given = run.Setup
	var found finding.Set
	outcome := quorum.Check(run, all, &found)
	var kinds []model.AnomalyKind
	for _, f := range found.Sorted() {
		kinds = append(kinds, f.Kind)
	}
	return kinds, outcome
}

func TestEachRuleHasABreachAndANearestRunThatKeepsIt(t *testing.T) {
	first, join := model.Span{End: 1, Epoch: 1}, slices.Concat[events]
	for name, c := range map[string]struct {
		want       model.AnomalyKind
		bad, sound events
	}{
		"a leader needs a majority": {
			model.AnomalyIllegalElection, join(votes(2, 2, 2), step(model.VoterElected, 2, 2, 0)), elects(2, 2, 3),
		},
		"a voter votes once in an epoch": {
			model.AnomalyIllegalElection,
			join(votes(2, 1, 1), votes(2, 2, 2, 3), votes(2, 1, 3)), join(votes(2, 1, 1), votes(2, 2, 2, 3), votes(3, 1, 1, 3)),
		},
		"no vote goes to a shorter log": {
			model.AnomalyIllegalElection, votes(2, 3, 3, 2), join(stores(1, 1, 3), votes(2, 3, 3, 2)),
		},
		"only the leader commits": {
			model.AnomalyIllegalElection, join(stores(1, 2, 1, 2), commits(2, 1, 2)), join(stores(1, 2, 1, 2), commits(1, 1, 2)),
		},
		"a commit needs a majority of disks": {
			model.AnomalyWatermarkAhead,
			join(stores(1, 2, 1), step(model.VoterAppended, 2, 1, 2), commits(1, 1, 2)), join(stores(1, 2, 1, 2), commits(1, 1, 2)),
		},
		"an old epoch's batch commits only with a new one": {
			model.AnomalyWatermarkAhead,
			join(stores(1, 2, 1, 2), elects(2, 2, 1), commits(2, 2, 2)), join(stores(1, 2, 1, 2), elects(2, 2, 1), stores(2, 3, 2, 1), commits(2, 2, 3)),
		},
		"a broker reads only what is committed": {
			model.AnomalyUncommittedRead, join(stores(1, 2, 1, 2), step(model.MetadataRead, 0, 1, 2)), join(stores(1, 2, 1, 2), step(model.MetadataRead, 0, 1, 1)),
		},
		"a follower copies only onto its leader's log": {
			model.AnomalyReplicasDiverged,
			join(stores(1, 2, 1), elects(2, 2, 3), stores(2, 2, 2), stores(2, 3, 2, 1)),
			join(stores(1, 2, 1), elects(2, 2, 3), stores(2, 2, 2), step(model.VoterTruncated, 1, 2, 1), stores(2, 2, 1)),
		},
		"nobody cuts what is committed": {
			model.AnomalyCommittedTruncated, step(model.VoterTruncated, 2, 1, 0), step(model.VoterTruncated, 2, 1, 1),
		},
		"a vote outlasts a restart":   {model.AnomalyRecoveryLoss, restarts(2, 1, 0, first), restarts(2, 1, 1, first)},
		"an epoch outlasts a restart": {model.AnomalyRecoveryLoss, restarts(2, 0, 0, first), restarts(2, 2, 0, first)},
		"a synced batch outlasts a restart": {
			model.AnomalyRecoveryLoss, restarts(2, 1, 1), join(step(model.VoterAppended, 1, 1, 2), restarts(1, 1, 1, first)),
		},
	} {
		kinds, _ := check(t, nil, c.bad)
		assert.Equal(t, []model.AnomalyKind{c.want}, kinds, name)
		kinds, outcome := check(t, nil, c.sound)
		assert.Empty(t, kinds, name)
		_, breach := linear.Resolve(outcome.History)
		assert.Nil(t, breach, name)
	}
}

func TestOnlyTheWipeOfAnElectorAccountsForLostMetadata(t *testing.T) {
	wipeOf := func(voter int) []model.AppliedFault {
		return []model.AppliedFault{{Fault: model.Fault{Verb: model.Wipe}, Struck: []model.Target{{Kind: model.TargetVoter, Index: voter}}, Ended: time.Hour}}
	}
	for epoch, want := range map[model.LeaderEpoch]model.AnomalyKind{1: model.AnomalyTwoLeaders, 2: model.AnomalyLeaderBehind} {
		kinds, outcome := check(t, wipeOf(2), restarts(2, 0, 0), elects(epoch, 3, 2))
		assert.Equal(t, []model.AnomalyKind{want}, kinds)
		require.NotNil(t, outcome.Wipe)
	}
	kinds, outcome := check(t, wipeOf(3), restarts(2, 0, 0), elects(2, 3, 2))
	assert.Equal(t, []model.AnomalyKind{model.AnomalyRecoveryLoss}, kinds)
	assert.Nil(t, outcome.Wipe)
}
