package replica

import (
	"slices"

	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/model"
)

// proposal is an ISR change on its way to the controller. A leader never changes its
// ISR alone: one that is cut off would then commit on a single copy.
type proposal struct {
	partition *partition
	request   wire.ISRProposal
}

// maximalISR is every replica that the controller may take to be in sync. A joiner
// counts once it is proposed, and a leaver until its removal is confirmed.
func (p *partition) maximalISR() []model.BrokerID {
	if pending := p.leadership.proposal; pending != nil && (len(pending.request.ISR) > len(p.state.ISR) || p.m.config.Bugs.ShrinkISRAlone) {
		return pending.request.ISR
	}
	return p.state.ISR
}

// inSync applies the release's rule for staying in the ISR.
func (p *partition) inSync(f *follower) bool {
	m := p.m
	if m.config.Switches.LagInMessages {
		heard := max(f.lastFetch, f.lastCaughtUp)
		behind := f.logEnd != model.NoOffset && int64(p.log.End()-f.logEnd) > m.config.ReplicaLagMaxMessages
		return m.process.Now()-heard <= m.config.ReplicaLagTimeMax && !behind
	}
	return m.config.Switches.SpareLevelFollowers && f.logEnd == p.log.End() ||
		m.process.Now()-f.lastCaughtUp <= m.config.ReplicaLagTimeMax
}

// aboutToJoin reports whether the high watermark waits for a replica outside the ISR,
// which under steady writes might otherwise never reach it.
func (p *partition) aboutToJoin(f *follower) bool {
	return p.m.config.Switches.WaitForCatchingUp && p.inSync(f) && p.eligible(f)
}

func (p *partition) eligible(f *follower) bool {
	if !p.m.config.Switches.ActiveJoiners {
		return true
	}
	peer := p.m.image.Broker(f.id)
	if p.m.config.ZooKeeper {
		return peer != nil && !peer.Fenced // only the controller knows who is shutting down
	}
	return peer.Active() && (!p.m.config.Switches.ISRBrokerEpochs || peer.Epoch == f.brokerEpoch)
}

func (p *partition) expandISR(f *follower) {
	l := p.leadership
	if slices.Contains(p.state.ISR, f.id) || l.proposal != nil || !p.eligible(f) {
		return
	}
	needed := p.log.HighWatermark()
	if p.m.config.Switches.JoinAtEpochStart {
		// A new leader's high watermark may be stale, so reaching it proves too little (KAFKA-7128).
		needed = max(needed, l.epochStart)
	}
	if f.logEnd >= needed || p.m.config.Bugs.JoinISREarly {
		p.propose(append(slices.Clone(p.state.ISR), f.id))
	}
}

func (p *partition) propose(isr []model.BrokerID) {
	p.m.process.Tracef("%v proposes ISR %v in place of %v", p, isr, p.state.ISR)
	p.probe(model.ProbeISRProposal)
	p.noteProposal(isr)
	request := wire.ISRProposal{Partition: p.id, LeaderEpoch: p.state.LeaderEpoch, PartitionEpoch: p.state.PartitionEpoch, ISR: isr}
	for _, id := range isr {
		epoch := p.m.broker.Epoch()
		if id != p.m.id {
			epoch = p.leadership.follower(id).brokerEpoch
		}
		request.BrokerEpochs = append(request.BrokerEpochs, epoch)
	}
	p.leadership.proposal = &proposal{p, request}
	if !p.m.config.Switches.AlterPartition {
		// The leader waits for ZooKeeper under the lock that appends need too.
		p.log.Lock()
	}
	p.m.proposer.submit(p.leadership.proposal)
}

func (p *partition) dropProposal() {
	if p.leadership.proposal == nil {
		return
	}
	if p.m.walk.awaited == p.leadership.proposal {
		p.m.process.After(0, p.m.walkOn)
	}
	p.leadership.proposal = nil
	if !p.m.config.Switches.AlterPartition {
		p.m.process.After(0, p.log.Unlock)
	}
}

// pending reports whether the leader still waits for this proposal.
func (pr *proposal) pending() bool {
	l := pr.partition.leadership
	return l != nil && l.proposal == pr
}

func (pr *proposal) answered(result wire.ISRResult) {
	p := pr.partition
	if result.Error == wire.None {
		p.apply(result.State)
		return
	}
	p.probe(model.ProbeProposalRefused)
	p.m.process.Tracef("%v is refused ISR %v: %v", p, pr.request.ISR, result.Error)
	// After any other error an earlier attempt may have landed, so the proposal stands
	// until the metadata tells.
	if result.Error == wire.IneligibleReplica || !p.m.config.Switches.AlterPartition {
		p.dropProposal()
	}
}
