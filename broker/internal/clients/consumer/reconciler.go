package consumer

import (
	"fmt"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/clients"
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/model"
)

// warmUpHeartbeat is the longest wait between heartbeats before time 0, by when the group must be stable.
const warmUpHeartbeat = 500 * time.Millisecond

// reconciler keeps a member in a group under the consumer protocol (KIP-848), as Java's ConsumerMembershipManager does.
// Heartbeats bring assignments while the application works. The partitions change hands inside poll,
// as they do for an application with a rebalance listener.
type reconciler struct {
	membership

	// lost says that the member is out of the group, and must give up all its partitions before it joins again.
	lost bool
	// assignment is the last one received. changed says that the member has yet to set about it.
	assignment []model.PartitionID
	changed    bool
	// next is the assignment that the member is moving to, if moving is set. It gets there once committing is over.
	next               []model.PartitionID
	moving, committing bool

	request  *wire.ConsumerGroupHeartbeatRequest // the one under way, or nil
	sequence int64
	failures int
	ackDue   bool // the partitions have changed since that request was sent
}

func newReconciler(c *Consumer, name string) *membership {
	g := &reconciler{}
	g.init(c, name, g)
	// The id is the process's own for life (KIP-1082). It is random in Kafka, so it must not sort by the member's number.
	g.Member = wire.MemberID(fmt.Sprintf("%08x-%s", uint32(c.process.Rand().Uint64()), g.clientID()))
	return &g.membership
}

func (g *reconciler) rebalancing() bool { return g.Generation == wire.NoGeneration }

func (g *reconciler) stable() bool { return !g.rebalancing() && !g.changed && !g.moving }

func (g *reconciler) foundCoordinator() {}

// handleError leaves a refused commit to the application. Only a heartbeat tells the member that it is out of the group.
func (g *reconciler) handleError(wire.Membership, wire.Error) {}

// poll never holds up the partitions that the member keeps.
func (g *reconciler) poll() bool {
	if g.lost && !g.committing {
		if !g.consumer.config.Bugs.KeepLostPartitions {
			g.consumer.own(nil)
		}
		g.lost = false
		g.heartbeatTimer.Reset(0)
	}
	g.completeMove()
	if g.changed && !g.moving {
		g.beginMove()
		g.completeMove()
	}
	return !g.lost
}

// beginMove stops reading the partitions that the assignment lacks, and commits them if the style would.
// It waits until the member has metadata for every partition of the assignment.
func (g *reconciler) beginMove() {
	c := g.consumer
	if slices.ContainsFunc(g.assignment, func(id model.PartitionID) bool { return !c.client.Knows(id) }) {
		c.client.Refresh()
		return
	}
	g.next, g.changed, g.moving = g.assignment, false, true
	c.note(model.MemberRejoining)
	kept := func(id model.PartitionID) bool {
		_, found := slices.BinarySearch(g.next, id)
		return found
	}
	var offsets []wire.CommittedOffset
	if c.commitOnTimer && !c.config.Bugs.RevokeWithoutCommit {
		// The other partitions go in an ordinary auto-commit, since a retry of this one could move their offsets back.
		offsets = slices.DeleteFunc(c.committable(), func(o wire.CommittedOffset) bool { return kept(o.Partition) })
	}
	c.commitDue = c.commitOnTimer
	for _, p := range c.partitions {
		if p.state != unassigned && !kept(p.id) {
			p.enter(revoking)
		}
	}
	g.committing = true
	retriable := func(err wire.Error) bool { return err.Retriable() || err == wire.StaleMemberEpoch }
	c.commitSync(offsets, c.settings.MaxPollInterval, retriable, func(bool) { // the member goes on even if the commit fails
		g.committing = false
		c.wake()
	})
}

// completeMove gives partitions up and takes the new ones, and then tells the coordinator at once.
func (g *reconciler) completeMove() {
	if !g.moving || g.committing {
		return
	}
	c := g.consumer
	g.moving, g.ackDue = false, true
	c.own(g.next)
	c.note(model.MemberJoined)
	c.process.Tracef("has %d partitions in epoch %d of its group", len(g.next), g.Generation)
	g.heartbeatTimer.Reset(0)
}

// owned includes the partitions that the member is about to take, or the coordinator could give them to another meanwhile.
func (g *reconciler) owned() []model.PartitionID {
	ids := slices.Clone(g.assignment)
	if g.moving {
		ids = append(ids, g.next...)
	}
	for _, p := range g.consumer.partitions {
		if p.state != unassigned {
			ids = append(ids, p.id)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (g *reconciler) send(epoch wire.Generation, done func(*wire.ConsumerGroupHeartbeatResponse, wire.Error)) *wire.ConsumerGroupHeartbeatRequest {
	c := g.consumer
	g.sequence++
	request := &wire.ConsumerGroupHeartbeatRequest{
		Membership: g.Membership, Sequence: g.sequence,
		RebalanceTimeout: c.settings.MaxPollInterval, Topics: c.config.Topics, Owned: g.owned(),
	}
	if c.settings.NamesAssignor {
		request.Assignor = c.settings.Assignor
	}
	request.Generation = epoch
	clients.Call(g.coordinator, request, c.settings.RequestTimeout, func(r *wire.ConsumerGroupHeartbeatResponse) wire.Error { return r.Error }, done)
	return request
}

// heartbeat runs on its timer, and joins the group if the member has no epoch.
func (g *reconciler) heartbeat() {
	if g.lost || g.fatal != wire.None || g.request != nil || !g.coordinator.Known() {
		return
	}
	sequence := g.sequence + 1
	g.ackDue = false
	g.request = g.send(max(g.Generation, wire.JoinEpoch), func(r *wire.ConsumerGroupHeartbeatResponse, err wire.Error) {
		if g.request != nil && g.request.Sequence == sequence { // or else the member has left meanwhile
			g.request = nil
			g.onHeartbeat(r, err)
		}
	})
}

func (g *reconciler) onHeartbeat(r *wire.ConsumerGroupHeartbeatResponse, err wire.Error) {
	c := g.consumer
	switch err {
	case wire.None:
		if g.rebalancing() || !slices.Equal(r.Assignment, g.assignment) {
			g.assignment, g.changed = r.Assignment, true
			c.wake()
		}
		g.Generation, g.failures = r.Epoch, 0
		g.heartbeatTimer.Reset(g.nextHeartbeat(r.HeartbeatInterval))
	case wire.UnknownMemberID, wire.GroupIDNotFound:
		c.note(model.MemberUnknown)
		g.lose(err.String())
	case wire.FencedMemberEpoch:
		g.lose(err.String())
	case wire.UnreleasedInstanceID, wire.FencedInstanceID:
		g.refused(err)
		g.lose(err.String())
	default:
		g.heartbeatTimer.Reset(c.client.RetryBackoff(g.failures))
		g.failures++
	}
}

// nextHeartbeat puts the first heartbeat after time 0 anywhere in the interval, as it is in a group that has long been running.
func (g *reconciler) nextHeartbeat(interval time.Duration) time.Duration {
	p := g.consumer.process
	switch now := p.Now(); {
	case g.ackDue:
		return 0
	case now >= 0 || interval <= warmUpHeartbeat:
		return interval
	case now+warmUpHeartbeat < 0:
		return warmUpHeartbeat
	default:
		return p.Rand().Between(-now, interval)
	}
}

// lose forgets the epoch and the assignment. The partitions are given up at the next poll, without a commit.
func (g *reconciler) lose(why string) {
	c := g.consumer
	c.process.Tracef("is out of its group: %s", why)
	c.note(model.MemberLostGeneration)
	g.Generation, g.request, g.lost = wire.NoGeneration, nil, true
	g.assignment, g.changed, g.moving = nil, false, false
	c.wake()
}

// leave tells the coordinator, if it is known, and then calls done. It never tries again.
func (g *reconciler) leave(why string, done func()) {
	g.lose(why)
	if !g.coordinator.Known() || g.fatal != wire.None {
		done()
		return
	}
	epoch := wire.LeaveEpoch
	if g.keepsPlace() {
		epoch = wire.StaticLeaveEpoch
	}
	g.send(epoch, func(*wire.ConsumerGroupHeartbeatResponse, wire.Error) { done() })
}
