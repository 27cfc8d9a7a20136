package promise

import (
	"cmp"
	"slices"

	"github.com/kafkasim/kafkasim/model"
)

func (p *Promise) permitsOfQuorum(kind model.AnomalyKind) string {
	forgetful := kind == model.AnomalyTwoLeaders || kind == model.AnomalyLeaderBehind || kind == model.AnomalyCommittedTruncated
	return when(forgetful, p.metadataLoss())
}

// wipedVoters counts the voters that lost a disk. The controller of a scenario that places none, and ZooKeeper's servers, keep theirs.
func (p *Promise) wipedVoters() (n int) {
	if p.setup.Metadata == model.KRaft && len(p.setup.Voters) > 0 {
		for _, voter := range p.setup.VoterTargets() {
			if p.effects.machines[voter].wiped {
				n++
			}
		}
	}
	return n
}

// metadataLoss is why the quorum may lose committed metadata. Under kraft.version=1 a voter with a new disk has no vote.
func (p *Promise) metadataLoss() string {
	return when(p.wipedVoters() > 0 && !p.setup.Broker.Quorum.Dynamic, EmptyVoter.Reason)
}

// quorumLoss is why the quorum may stay without a leader.
func (p *Promise) quorumLoss() string {
	return cmp.Or(
		when(p.wipedVoters() > 0 && p.setup.Broker.Quorum.Dynamic, NoQuorum.Reason),
		when(p.SplitsVotes(), KAFKA18345.Reason),
		when(p.limits.registrationsTimeOut, RegistrationTimeout.Reason),
	)
}

// SplitsVotes reports whether two voters can lose so many elections that each always waits controller.quorum.election.backoff.max.ms.
func (p *Promise) SplitsVotes() bool {
	return p.setup.Metadata == model.KRaft && !p.setup.Release.Protocol.PreVote && len(p.setup.Voters) > 1 &&
		slices.ContainsFunc(p.setup.VoterTargets(), func(voter model.Target) bool { return p.effects.machines[voter].faults > 0 })
}
