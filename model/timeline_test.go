package model

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestQuorumPeriods(t *testing.T) {
	voter := func(n int) Target { return Target{Kind: TargetVoter, Index: n} }
	event := func(at time.Duration, kind QuorumEventKind, voter int32, epoch LeaderEpoch) QuorumEvent {
		return QuorumEvent{At: at, Kind: kind, Voter: voter, Epoch: epoch}
	}
	fault := func(verb Verb, target Target, ended time.Duration, struck ...Target) []AppliedFault {
		return []AppliedFault{{Fault: Fault{At: 10, Verb: verb, Target: target}, Struck: struck, Ended: ended}}
	}
	for name, c := range map[string]struct {
		events []QuorumEvent
		faults []AppliedFault
		want   []QuorumPeriod
	}{
		"the leader dies and another is elected": {
			events: []QuorumEvent{event(10, VoterEnded, 1, 0), event(12, VoterElected, 2, 2)},
			want:   []QuorumPeriod{{From: 10, Absent: []int{1}}, {From: 12, Active: 2, Epoch: 2, Absent: []int{1}}},
		},
		"a leader without a majority is not active, although it never resigns": {
			events: []QuorumEvent{event(10, VoterEnded, 2, 0), event(11, VoterEnded, 3, 0)},
			want:   []QuorumPeriod{{From: 10, Active: 1, Epoch: 1, Absent: []int{2}}, {From: 11, Absent: []int{2, 3}}},
		},
		"the leader is paused": {
			faults: fault(Pause, voter(1), 20, voter(1)),
			want:   []QuorumPeriod{{From: 10, Absent: []int{1}}, {From: 20, Active: 1, Epoch: 1}},
		},
		"the leader is isolated for ever, and resigns after its successor's election": {
			events: []QuorumEvent{event(12, VoterElected, 2, 2), event(13, VoterResigned, 1, 1)},
			faults: fault(Isolate, voter(1), Never, voter(1)),
			want:   []QuorumPeriod{{From: 10, Absent: []int{2, 3}}, {From: 12, Active: 2, Epoch: 2, Absent: []int{1}}},
		},
		"an isolated rack has a majority": {
			faults: fault(Isolate, Target{Kind: TargetRack, Name: "a"}, Never, voter(1), voter(2)),
			want:   []QuorumPeriod{{From: 10, Active: 1, Epoch: 1, Absent: []int{3}}},
		},
	} {
		start := []QuorumEvent{event(0, VoterStarted, 1, 0), event(0, VoterStarted, 2, 0), event(0, VoterStarted, 3, 0), event(0, VoterElected, 1, 1)}
		facts := Facts{Quorum: append(start, c.events...)}
		want := append([]QuorumPeriod{{Active: 1, Epoch: 1}}, c.want...)
		assert.Equal(t, want, facts.QuorumPeriods([]string{"controller/1", "controller/2", "controller/3"}, c.faults), name)
	}
}
