package model

import (
	"slices"
	"time"
)

// Timeline is what a picture of a run needs, beside its [History] and [Facts].
type Timeline struct {
	End time.Duration // of the final read
	// Producers is the machine of each of Setup.Producers, or "" for a group's output.
	Producers []string
	Members   [][]string // the machines of each of Setup.Groups
	// Samples is the serving replicas of the setup's own topics, in order of time.
	Samples   []ReplicaSample
	Witnesses []Witness
	Outages   []Outage
	// Voters is the machine of each voter, if the scenario places any.
	Voters []string
}

// ReplicaSample is a replica's offsets at one instant.
type ReplicaSample struct {
	At        time.Duration
	Partition PartitionID
	Broker    BrokerID
	// Everything below Flushed is on the disk.
	LogEnd, HighWatermark, Flushed Offset
}

// Witness is a few operations on a partition that no single log explains.
type Witness struct {
	Partition PartitionID
	Offset    Offset
	Reason    string
	// Page is porcupine's view of them: a whole HTML document, with none of the user's text.
	// It is empty if the breach does not show among the offsets nearby.
	Page string
}

// QuorumPeriod is the state of the quorum from an instant until the next period begins.
// It is exported only to wire kafkasim's packages together.
type QuorumPeriod struct {
	From time.Duration
	// Active is the voter, from 1, that leads the latest Epoch and can reach a majority. It is 0 if none does.
	Active int
	Epoch  LeaderEpoch
	// Absent is the voters that are down or paused, or that a fault cuts off from the latest leader while that leader runs.
	Absent []int
}

// QuorumPeriods returns who the active controller was through a run, given the machine of each voter.
// It is exported only to wire kafkasim's packages together.
func (f *Facts) QuorumPeriods(voters []string, faults []AppliedFault) (periods []QuorumPeriod) {
	events := slices.DeleteFunc(slices.Clone(f.Quorum), func(e QuorumEvent) bool {
		return e.Kind != VoterStarted && e.Kind != VoterEnded && e.Kind != VoterElected && e.Kind != VoterResigned
	})
	if len(events) == 0 {
		return nil
	}
	q := quorumReplay{voters: voters, running: make([]bool, len(voters))}
	instants := mapSlice(events, func(e QuorumEvent) time.Duration { return e.At })
	for _, fault := range faults {
		if fault.Verb == Pause || fault.Verb == Isolate {
			q.faults, instants = append(q.faults, fault), append(instants, fault.At, fault.Ended)
		}
	}
	slices.Sort(instants)
	for _, at := range slices.Compact(instants) {
		for ; len(events) > 0 && events[0].At <= at; events = events[1:] {
			q.replay(events[0])
		}
		now, n := q.period(at), len(periods)
		if at != Never && (n == 0 || periods[n-1].Active != now.Active || periods[n-1].Epoch != now.Epoch || !slices.Equal(periods[n-1].Absent, now.Absent)) {
			periods = append(periods, now)
		}
	}
	return periods
}

type quorumReplay struct {
	voters  []string
	faults  []AppliedFault // pauses and isolations, of which a voter's events say nothing
	running []bool
	leader  int
	epoch   LeaderEpoch
}

func (q *quorumReplay) replay(e QuorumEvent) {
	switch voter := int(e.Voter); {
	case voter < 1 || voter > len(q.voters):
	case e.Kind == VoterElected:
		// Epochs begin again when voters have lost their disks, so any election counts once nobody leads.
		if q.leader == 0 || e.Epoch >= q.epoch {
			q.leader, q.epoch = voter, e.Epoch
		}
	default:
		if q.running[voter-1] = e.Kind != VoterEnded; voter == q.leader {
			q.leader = 0
		}
	}
}

func (q *quorumReplay) period(at time.Duration) QuorumPeriod {
	p := QuorumPeriod{From: at}
	for i, machine := range q.voters {
		if !q.running[i] || slices.ContainsFunc(q.faults, func(f AppliedFault) bool { return f.At <= at && at < f.Ended && q.silences(&f, machine) }) {
			p.Absent = append(p.Absent, i+1)
		}
	}
	if q.leader != 0 && !slices.Contains(p.Absent, q.leader) && 2*len(p.Absent) < len(q.voters) {
		p.Active, p.Epoch = q.leader, q.epoch
	}
	return p
}

// silences reports whether a fault keeps a voter from its work with the leader.
func (q *quorumReplay) silences(f *AppliedFault, voter string) bool {
	names := func(targets []Target, machine string) bool {
		return slices.ContainsFunc(targets, func(t Target) bool { return t.String() == machine })
	}
	if f.Verb == Pause || q.leader == 0 || q.voters[q.leader-1] == voter {
		return f.Verb == Pause && names(f.Struck, voter)
	}
	cuts := func(near, far string) bool {
		// The servers of an isolated rack still reach each other.
		fromAll := (len(f.From) == 0 || slices.Contains(f.From, Target{Kind: TargetVoters})) && (f.Target.Kind != TargetRack || !names(f.Struck, far))
		return names(f.Struck, near) && (fromAll || names(f.From, far))
	}
	leader := q.voters[q.leader-1]
	return cuts(leader, voter) || cuts(voter, leader)
}
