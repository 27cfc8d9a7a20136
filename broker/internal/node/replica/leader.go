package replica

import (
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/metadata"
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/model"
)

// longAgo is before any run, and safe to subtract from.
const longAgo = -100 * 365 * 24 * time.Hour

// leadership is what a replica keeps while it leads.
type leadership struct {
	epochStart model.Offset
	followers  []follower
	proposal   *proposal // the ISR change that the controller has not confirmed

	awaitingCommit []commitWait
	deletions      []*delayedDeletion
	// Parked fetches: followers wait for the log end, consumers for the high watermark.
	followerFetches, consumerFetches []*fetchSession
	idle                             []*sessionEntry // in the fetch sessions that skip this partition
	advanceQueued                    bool
}

// follower is what a leader knows of another replica, all of it from fetches.
type follower struct {
	id          model.BrokerID
	brokerEpoch metadata.BrokerEpoch
	logEnd      model.Offset // model.NoOffset until it fetches
	logStart    model.Offset

	lastCaughtUp, lastFetch time.Duration
	leaderEndAtLastFetch    model.Offset
}

// lead makes the replica the leader, or takes in a change of the ISR or the replicas. A new leader
// keeps its whole log, and starts from the high watermark that it had as a follower.
func (p *partition) lead(newEpoch bool) {
	if p.leadership == nil {
		p.leadership = &leadership{}
	}
	l := p.leadership
	p.dropProposal()
	if newEpoch {
		p.m.process.Tracef("%v leads epoch %d from offset %d, with high watermark %d and ISR %v",
			p, p.state.LeaderEpoch, p.log.End(), p.log.HighWatermark(), p.state.ISR)
		p.note(model.EventBecameLeader, 0)
		p.probe(model.ProbeBecomeLeader)
		l.epochStart, l.followers = p.log.End(), nil
		if p.m.config.Switches.EpochAtElection {
			p.log.BeginEpoch(p.state.LeaderEpoch, l.epochStart)
		}
	}
	l.followers = slices.DeleteFunc(l.followers, func(f follower) bool { return !slices.Contains(p.state.Replicas, f.id) })
	for _, id := range p.state.Replicas {
		if id != p.m.id && l.follower(id) == nil {
			f := follower{id: id, brokerEpoch: metadata.NoBrokerEpoch, logEnd: model.NoOffset, lastCaughtUp: longAgo, lastFetch: longAgo}
			if slices.Contains(p.state.ISR, id) {
				f.lastCaughtUp = p.m.process.Now()
			}
			l.followers = append(l.followers, f)
		}
	}
	if newEpoch {
		p.m.broker.Elected(p.id)
		wakeFetches(&l.followerFetches)
		wakeFetches(&l.consumerFetches)
	}
	p.advanceHighWatermark()
}

// resign ends the leadership. Writes that wait for the high watermark fail, but their records stay in the log.
func (p *partition) resign() {
	l := p.leadership
	if l == nil {
		return
	}
	p.markActive()
	p.m.process.Tracef("%v stops leading, with log end %d and high watermark %d", p, p.log.End(), p.log.HighWatermark())
	p.note(model.EventStoppedLeading, 0)
	p.dropProposal()
	p.leadership = nil
	waits := l.awaitingCommit
	l.awaitingCommit = nil
	err := wire.NotLeaderOrFollower
	if p.log.Offline() {
		err = wire.KafkaStorageError
	}
	for _, w := range waits {
		w.finish(err)
	}
	for _, d := range l.deletions {
		d.finish(wire.Refusal(err, "broker %d ceased to lead", p.m.id))
	}
	wakeFetches(&l.followerFetches)
	wakeFetches(&l.consumerFetches)
	p.m.broker.Resigned(p.id)
}

func (l *leadership) follower(id model.BrokerID) *follower {
	for i := range l.followers {
		if l.followers[i].id == id {
			return &l.followers[i]
		}
	}
	return nil
}

// fetched takes a fetch offset as the follower's log end. There is no other acknowledgement.
func (p *partition) fetched(f *follower, offset model.Offset, brokerEpoch metadata.BrokerEpoch) {
	if offset != f.logEnd || brokerEpoch != f.brokerEpoch {
		p.markActive() // a late request on an old connection can do this to an idle partition
		p.noteFollowerEpoch(f, brokerEpoch)
	}
	now, leaderEnd := p.m.process.Now(), p.log.End()
	if offset >= leaderEnd {
		f.lastCaughtUp = now
	} else if offset >= f.leaderEndAtLastFetch {
		f.lastCaughtUp = max(f.lastCaughtUp, f.lastFetch)
	}
	f.logEnd, f.brokerEpoch, f.lastFetch, f.leaderEndAtLastFetch = offset, brokerEpoch, now, leaderEnd
	p.expandISR(f)
	p.advanceHighWatermark()
}

// minISR is the least ISR with which the partition takes acks=all.
func (p *partition) minISR() int {
	if p.m.config.Switches.EffectiveMinISR {
		return min(p.log.Config().MinInsyncReplicas, len(p.state.Replicas))
	}
	return p.log.Config().MinInsyncReplicas
}

// advanceHighWatermark commits what every replica that may be in the ISR has fetched.
func (p *partition) advanceHighWatermark() {
	l := p.leadership
	if l == nil || p.log.HighWatermark() == p.log.End() {
		return
	}
	if p.log.Locked() {
		if !l.advanceQueued {
			l.advanceQueued = true
			p.log.WhenUnlocked(func() {
				l.advanceQueued = false
				p.advanceHighWatermark()
			})
		}
		return
	}
	// Freezing is what lets a replica that left a small ISR stay eligible to lead (KIP-966).
	if p.m.config.Switches.FrozenHighWatermark && len(p.state.ISR) < p.minISR() {
		return
	}
	mark, isr := p.log.End(), p.maximalISR()
	for i := range l.followers {
		if f := &l.followers[i]; f.logEnd < mark && (slices.Contains(isr, f.id) || p.aboutToJoin(f)) {
			mark = f.logEnd
		}
	}
	if mark > p.log.HighWatermark() {
		p.log.SetHighWatermark(mark)
		p.noteHighWatermark()
		p.probe(model.ProbeCommit)
		p.committed()
	}
}

// committed answers those who waited for the high watermark to move.
func (p *partition) committed() {
	l := p.leadership
	if p.m.process.Tracing() {
		p.m.process.Tracef("%v commits below offset %d", p, p.log.HighWatermark())
	}
	result := wire.None
	if len(p.maximalISR()) < p.minISR() {
		p.probe(model.ProbeShrankAfterAppend)
		result = wire.NotEnoughReplicasAfterAppend
	}
	for i := 0; i < len(l.awaitingCommit); {
		w := l.awaitingCommit[i]
		if w.last >= p.log.HighWatermark() {
			i++
			continue
		}
		l.awaitingCommit = slices.Delete(l.awaitingCommit, i, i+1)
		w.finish(result)
	}
	wakeFetches(&l.consumerFetches)
}
