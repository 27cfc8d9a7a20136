package invariants

import (
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/model"
)

// group is what the replay knows of one group's coordinators.
type group struct {
	// stored is the last generation whose members were told their assignments. It is nil once the group has been empty.
	stored *generation
	// emptiedAt is when a generation first began without members, if emptied is set.
	emptiedAt time.Duration
	emptied   bool
	latest    map[model.BrokerID]generation // the last that each broker began
}

type generation struct {
	*model.GroupEvent
	epoch model.LeaderEpoch
}

// heldBy reports whether a replica's log has the record of a stored generation, which may be nil.
func (g *generation) heldBy(r *replica) bool {
	return g != nil && g.epoch != model.NoEpoch && r.epochAt(g.Offset) == g.epoch
}

// groupEvent follows a step of the coordinator that leads a partition of __consumer_offsets.
func (c *checker) groupEvent(p *partition, r *replica, e *model.GroupEvent) {
	g, now := &c.groups[e.Group], generation{e, r.epoch}
	switch e.Kind {
	case model.GroupStored:
		now.epoch = r.epochAt(e.Offset)
		g.stored = &now
	case model.GroupRebalanced:
		c.checkGeneration(p, r, e, g.stored)
		c.checkUndone(p, r, e, g.latest[r.broker])
		if g.latest == nil {
			g.latest = map[model.BrokerID]generation{}
		}
		if g.latest[r.broker] = now; e.Members == 0 {
			g.stored = nil // an empty group may be deleted, and begin again from its first generation
		}
		if e.Members == 0 && !g.emptied {
			g.emptied, g.emptiedAt = true, c.now
		}
	case model.GroupOffsetExpired:
		c.checkOffsetExpiry(p, r, e, g)
	case model.GroupMemberLeft, model.GroupMemberTimedOut, model.GroupMemberReplaced: // checkMembers follows these
	}
}

// checkGeneration checks that a coordinator goes on from the generation that its log holds. Otherwise it
// has turned the group's members out for no reason, and their uncommitted work is done again.
func (c *checker) checkGeneration(p *partition, r *replica, e *model.GroupEvent, stored *generation) {
	if stored.heldBy(r) && e.Generation <= stored.Generation && !p.rewritten {
		c.report(model.AnomalyGenerationReused, p, stored.Offset, "broker %d began generation %d of group %s, although its log holds generation %d",
			r.broker, e.Generation, c.run.Setup.Groups[e.Group].Name, stored.Generation)
	}
}

// checkUndone checks that a coordinator takes a generation back only if the write of it was refused. A write that timed
// out is in the log, so the next coordinator would load other members and owners under the same generation.
func (c *checker) checkUndone(p *partition, r *replica, e *model.GroupEvent, last generation) {
	if last.GroupEvent == nil || last.epoch != r.epoch || last.Members == 0 || e.Generation > last.Generation || p.rewritten {
		return
	}
	if (p.refusedAt == nil || *p.refusedAt < last.At) && !c.crashedSince(r.broker, last.At) {
		c.report(model.AnomalyGenerationReused, p, model.NoOffset, "broker %d began generation %d of group %s again, although no write of it was refused",
			r.broker, e.Generation, c.run.Setup.Groups[e.Group].Name)
	}
}

// checkOffsetExpiry checks that a group loses its offsets only once it has been empty for offsets.retention.minutes (KIP-211).
// A consumer that assigns itself partitions is in no generation, so its offsets expire by their own age.
func (c *checker) checkOffsetExpiry(p *partition, r *replica, e *model.GroupEvent, g *group) {
	if !c.switches.OffsetsOutliveCommit || len(g.latest) == 0 || p.rewritten {
		return
	}
	// Under the consumer protocol an offset counts its age from its commit, and only needs the group to be empty now.
	if group := &c.run.Setup.Groups[e.Group]; group.Config.ConsumerProtocol {
		if e.Members > 0 || g.stored.heldBy(r) {
			c.report(model.AnomalyEarlyDeletion, p, model.NoOffset, "broker %d let an offset of group %s expire, although the group had members", r.broker, group.Name)
		}
		return
	}
	oldEnough := c.now + index.ClockSkew(c.run.History.Faults) + time.Millisecond - c.run.Setup.Broker.OffsetsRetention
	own, began := g.latest[r.broker]
	if !g.emptied || g.emptiedAt > oldEnough || g.stored.heldBy(r) || began && own.epoch == r.epoch && own.At >= r.since && (own.Members > 0 || own.At > oldEnough) {
		c.report(model.AnomalyEarlyDeletion, p, model.NoOffset, "broker %d let an offset of group %s expire, although the group had not been empty for offsets.retention.minutes",
			r.broker, c.run.Setup.Groups[e.Group].Name)
	}
}

// checkDeletedOffset checks that an offset whose deletion is committed does not come back, as at the next coordinator.
func (m *member) checkDeletedOffset(fetch *model.ConsumerOp) {
	deleted := lastBefore(m.deletedOffsets[[2]int32{m.group, int32(fetch.Partition)}], fetch.Invoked, func(s *model.ClusterStep) time.Duration { return s.At })
	if deleted == nil || fetch.Offset == model.NoOffset || m.setup.Output != nil {
		return
	}
	// The deletion was written at most offsets.commit.timeout.ms before it was committed.
	written := deleted.At - m.run.Setup.Broker.OffsetsCommitTimeout
	if last, some := m.lastCommits()[committedOffset{m.group, fetch.Partition, fetch.Offset}]; some && last >= written {
		return
	}
	if id := m.run.OffsetsPartition(m.group); id != model.NoPartition {
		if p := &m.partitions[id]; !p.rewritten && !p.corrupted && !p.deposedLingered(deleted.At, deleted.At) {
			m.report(model.AnomalyWrongPosition, fetch, finding.NoRecord, fetch.Offset, "fetched offset %d, although that offset had expired at %v", fetch.Offset, deleted.At.Round(time.Microsecond))
		}
	}
}

type committedOffset struct {
	group     int32
	partition model.PartitionID
	offset    model.Offset
}

// lastCommits returns until when a commit of each offset can have been written, by a member or by an operator.
func (c *checker) lastCommits() map[committedOffset]time.Duration {
	if c.committedUntil != nil {
		return c.committedUntil
	}
	c.committedUntil = map[committedOffset]time.Duration{}
	for _, ops := range [][]model.ConsumerOp{c.run.History.ConsumerOps, c.run.History.OffsetResets} {
		for i := range ops {
			if op := &ops[i]; op.Kind == model.OpCommit {
				key, until := committedOffset{op.Group, op.Partition, op.Offset}, op.Returned
				if op.Outcome == model.Unknown {
					until = model.Never
				}
				c.committedUntil[key] = max(c.committedUntil[key], until)
			}
		}
	}
	return c.committedUntil
}
