package witness

import (
	"cmp"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/checkers/internal/promise"
	"github.com/kafkasim/kafkasim/model"
)

// lastingOn returns a fault that struck a machine, never ended and can hold others up, or nil. gone says that
// the machine does nothing at all any more, so that all others can go on as well as they could without it.
func (j *Judge) lastingOn(machine model.Target) (fault *model.AppliedFault, gone bool) {
	for i := range j.run.History.Faults {
		if f := &j.run.History.Faults[i]; index.Lasting(f) && index.Strikes(f, machine) && j.promise.Obstructs(f) {
			// A stopping or paused process still accepts connections, and a paused one may be waiting to stop.
			if fault = f; j.finishedStopping(f, machine) || f.Verb == model.Kill || f.Verb == model.PowerLoss || f.Verb == model.Wipe && f.Target.Kind != model.TargetDisk {
				return f, true
			}
		}
	}
	return fault, false
}

// finishedStopping reports whether a fault asked a broker to stop, and the broker came to the end of its shutdown.
func (j *Judge) finishedStopping(f *model.AppliedFault, machine model.Target) bool {
	j.log(0)
	return f.Verb == model.Stop && slices.ContainsFunc(between(j.shutdowns, f.At, model.Never), func(s *model.ClusterStep) bool {
		return index.BrokerTarget(s.Broker) == machine
	})
}

func (j *Judge) highestMinISR(p model.PartitionID) int {
	return index.HighestMinISR(j.run.Given, &j.run.History.Partitions[p])
}

// leftByLastingFault is the witness that a lasting fault keeps a partition from its leader or its ISR. A broker that is
// simply gone is no excuse while the partition has a leader and enough other replicas, or another candidate in its ISR.
func (j *Judge) leftByLastingFault(last *model.Decision) excuse {
	couldElect := last.Leader == model.NoBroker && slices.ContainsFunc(last.ISR, j.unharmed)
	if couldElect || j.strandsHealthyFollower(last) {
		return excuse{}
	}
	var lost *model.AppliedFault
	left, candidates := 0, 0
	for _, id := range last.Replicas {
		switch fault, gone := j.lastingOn(index.BrokerTarget(id)); {
		case gone && j.addedWhenGone(id, fault, last):
			return excuse{promise.LastingFault, fault}.then("and a late request added that broker to the ISR of an idle partition")
		case gone:
			lost = fault
		case fault != nil:
			return excuse{promise.LastingFault, fault}
		case slices.Contains(last.ISR, id):
			left, candidates = left+1, candidates+1
		default:
			left++
		}
	}
	return excuse{promise.LastingFault, lost}.when(lost != nil && (candidates == 0 || left < j.highestMinISR(last.Partition)))
}

// addedWhenGone reports whether a broker joined an ISR after a fault had taken it for good, which it can before KIP-841.
// It then stays there for as long as nothing is written, since it lacks nothing.
func (j *Judge) addedWhenGone(id model.BrokerID, fault *model.AppliedFault, last *model.Decision) bool {
	leader := j.log(last.Partition).lastLeader()
	return !j.switches.ActiveJoiners && leader != nil && leader.HighWatermark == leader.LogEnd && slices.Contains(last.ISR, id) &&
		slices.ContainsFunc(j.log(last.Partition).decisions, func(d *model.Decision) bool {
			return d.At > fault.At && slices.Contains(d.ISR, id) && !slices.Contains(j.decisionAt(d.Partition, d.At-1).ISR, id)
		})
}

func (j *Judge) unharmed(id model.BrokerID) bool {
	fault, _ := j.lastingOn(index.BrokerTarget(id))
	return fault == nil
}

// strandsHealthyFollower reports whether a follower has stayed behind although no lasting fault lies on it or on its leader.
func (j *Judge) strandsHealthyFollower(last *model.Decision) bool {
	l := j.log(last.Partition)
	leader := l.lastLeader()
	return leader != nil && j.unharmed(leader.Broker) && slices.ContainsFunc(l.replicas, func(r *model.ReplicaState) bool {
		return !r.InSync && r.LogEnd < leader.HighWatermark && j.unharmed(r.Broker)
	})
}

// holdsUpClients drops the excuse of a partition whose lasting fault lies only on replicas that it can do without.
func (j *Judge) holdsUpClients(p model.PartitionID, e excuse) excuse {
	if e.Rule != promise.LastingFault || j.noQuorum().found() {
		return e
	}
	last := j.decisionAt(p, model.Never)
	return e.when(last.Leader == model.NoBroker || len(last.ISR) < j.highestMinISR(p) || j.late(last.At) ||
		slices.ContainsFunc(last.ISR, func(id model.BrokerID) bool { return !j.unharmed(id) }))
}

// noQuorum is the witness that no controller can decide any more, or that a lasting fault stands between a voter and others.
func (j *Judge) noQuorum() excuse {
	voters, absent := j.run.Setup.VoterTargets(), 0
	var last *model.AppliedFault
	for _, voter := range voters {
		fault, gone := j.lastingOn(voter)
		if wipe := j.run.LastFault(voter, 0, model.Never, model.Wipe); wipe != nil && j.run.Setup.Broker.Quorum.Dynamic {
			fault, gone = wipe, true
		}
		if gone || fault != nil && j.onlySilences(voter) {
			absent, last = absent+1, fault
		} else if fault != nil {
			return excuse{promise.LastingFault, fault}
		}
	}
	return cmp.Or(excuse{promise.NoQuorum, last}.when(2*absent >= len(voters)), j.votersKeepExiting(), j.votesKeepSplitting())
}

// awaitsZooKeeper is the witness that a partition's leader looks healthy, and still waits to write some partition's ISR to
// ZooKeeper. Requests for that partition wait meanwhile, and so do those behind them on their connections.
func (j *Judge) awaitsZooKeeper(p model.PartitionID) excuse {
	if p == model.NoPartition || j.switches.AlterPartition {
		return excuse{}
	}
	e, leader := j.noQuorum(), j.decisionAt(p, model.Never).Leader
	return e.when(e.found() && slices.ContainsFunc(j.facts.Steps, func(s model.ClusterStep) bool {
		return s.Kind == model.StepISRProposal && s.Broker == leader && s.At >= j.lastAnsweredDecision(s.Partition)
	}))
}

// lastAnsweredDecision returns when a partition last changed, as far as its leader can have heard.
func (j *Judge) lastAnsweredDecision(p model.PartitionID) time.Duration {
	last := j.decisionAt(p, model.Never)
	if decisions := j.log(p).decisions; len(decisions) > 1 && j.run.LastVoterFault(last.At, last.At) != nil {
		return decisions[len(decisions)-2].At // ZooKeeper made the write, and was struck before it could answer
	}
	return last.At
}

// onlySilences reports whether a voter's lasting faults keep it from all servers alike, which the others must outlive.
func (j *Judge) onlySilences(voter model.Target) bool {
	return !slices.ContainsFunc(j.run.History.Faults, func(f model.AppliedFault) bool {
		silences := f.Verb == model.Pause || f.Verb == model.Isolate && len(f.From) == 0 && !f.OneWay && len(f.Struck) == 1
		return index.Lasting(&f) && index.Strikes(&f, voter) && j.promise.Obstructs(&f) && !silences
	})
}

// votersKeepExiting is the witness that combined nodes still exit for want of a registration, and take their voters with them.
func (j *Judge) votersKeepExiting() excuse {
	return excuse{promise.RegistrationTimeout, j.run.LastVoterFault(0, model.Never)}.when(j.promise.RegistrationsTimeOut() && j.facts.Probes.Has(model.ProbeRegistrationTimeout) &&
		slices.ContainsFunc(j.facts.Quorum, func(e model.QuorumEvent) bool { return e.Kind == model.VoterEnded && j.late(e.At) }))
}

// votesKeepSplitting is the witness that, long after healing, the voters still stand before they can have heard of each other.
func (j *Judge) votesKeepSplitting() excuse {
	split := j.promise.SplitsVotes() && index.VotesSplit(j.facts.Quorum, j.run.Setup.Duration+afterRecovery, model.Never, j.promise.Slowest())
	return excuse{promise.KAFKA18345, j.run.LastVoterFault(0, model.Never)}.when(split)
}

// cutOffForGood is the witness that a lasting fault has taken a group's members, or still hinders their requests.
// A broker that runs on under such a fault can also tell a member that is connected to it what is out of date.
func (j *Judge) cutOffForGood(group int32) excuse {
	setup, hindered := &j.run.Setup.Groups[group], j.stillHindered(group)
	var last *model.AppliedFault
	absent := 0
	for member := range int32(setup.Members) {
		target := j.run.MemberTarget(group, member+1)
		switch fault, gone := j.lastingOn(target); {
		case fault == nil:
		case setup.Style == model.Simple || !gone && (hindered || j.struckForGood(target, model.Pause)):
			return excuse{promise.LastingFault, fault}
		case gone || j.struckForGood(target, model.Stop):
			absent, last = absent+1, fault
		}
	}
	if absent == setup.Members {
		return excuse{promise.LastingFault, last}
	}
	for id := range model.BrokerID(j.run.Setup.Brokers) {
		fault, gone := j.lastingOn(index.BrokerTarget(id + 1))
		connected := func(m model.MemberState) bool { return m.Group == group && slices.Contains(m.Brokers, id+1) }
		if fault != nil && !gone && fault.Verb != model.DiskFull && fault.Verb != model.DiskError && fault.Verb != model.Wipe &&
			(hindered || slices.ContainsFunc(j.facts.Members, connected)) {
			return excuse{promise.LastingFault, fault}
		}
	}
	e := j.noQuorum()
	return e.when(setup.Config.OffsetsInZooKeeper || e.Rule == promise.LastingFault)
}

func (j *Judge) struckForGood(machine model.Target, verb model.Verb) bool {
	return slices.ContainsFunc(j.run.History.Faults, func(f model.AppliedFault) bool {
		return f.Verb == verb && index.Lasting(&f) && index.Strikes(&f, machine)
	})
}
