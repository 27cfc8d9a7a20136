package consumer

import (
	"math"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkasim/kafkasim/broker/internal/clients"
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/model"
)

// joinGrace is how much longer than the rebalance timeout a client waits for its join.
const joinGrace = 5 * time.Second

type joinState uint8

const (
	unjoined  joinState = iota // it has to join, at its next poll
	preparing                  // it commits and gives up partitions
	prepared
	joining
	syncing
	synced // it has its assignment, which takes effect at its next poll
	stable
)

// classic takes a member through the rebalances of the classic protocol, as Java's ConsumerCoordinator does.
// Its steps are taken inside poll. Only heartbeats go on while the application works.
type classic struct {
	membership

	state      joinState
	unresolved bool // the assignment has partitions that the member has no metadata for
	mustRejoin bool
	request    *wire.JoinGroupRequest // the last one sent
	// joined is the answer to that request, for as long as the group's leader lacks the metadata to assign partitions.
	joined    *wire.JoinGroupResponse
	notBefore time.Duration
	failures  int
	// assignment is the last one received, in assignedIn.
	assignment []kmsg.ConsumerMemberAssignmentTopic
	assignedIn wire.Generation

	// assignedFor is how many partitions each topic had when this member last assigned them as the leader. It is nil for a follower.
	assignedFor  []int
	topicChanges int

	heartbeating bool
	beat         *wire.HeartbeatRequest                    // the last one sent, which serves again until the membership changes
	answered     func(*wire.HeartbeatResponse, wire.Error) // bound once, to save an allocation a heartbeat
	lastHeard    time.Duration
}

func newClassic(c *Consumer, name string, commitsEachPoll model.CommitMode) *membership {
	g := &classic{notBefore: c.process.Now(), assignedIn: wire.NoGeneration}
	g.answered = g.onHeartbeat
	g.init(c, name, g)
	switch switches := &c.config.Switches; {
	case switches.CommitWaitsForGeneration && commitsEachPoll != "":
		c.reader, g.coordinator.Kept = &groupReader{classic: g}, g.hasAssignment
	case switches.RestartAfterRetries && commitsEachPoll == model.CommitAfter:
		c.runner, g.coordinator.Kept = &runner{classic: g, pausedUntil: c.process.Now()}, g.hasAssignment
	}
	return &g.membership
}

func (g *classic) hasAssignment() bool { return g.state >= synced }

// revokeAll gives up every partition, except that a [groupReader] decides for itself when to.
func (g *classic) revokeAll() {
	if g.consumer.reader == nil {
		g.consumer.own(nil)
	}
}

func (g *classic) foundCoordinator() { g.lastHeard = g.consumer.process.Now() }

func (g *classic) rebalancing() bool { return g.state != stable }

func (g *classic) stable() bool { return g.state == stable && !g.mustRejoin }

func (g *classic) cooperative() bool {
	return g.consumer.settings.Assignor == model.AssignCooperativeSticky
}

// joinTimeout is an ordinary request's if the poll interval has no bound, as in the Scala
// consumer. Such a join would otherwise wait for ever on a machine that had lost power.
func (g *classic) joinTimeout() time.Duration {
	settings := g.consumer.settings
	if settings.MaxPollInterval >= math.MaxInt32*time.Millisecond {
		return settings.RequestTimeout
	}
	return max(settings.RequestTimeout, settings.MaxPollInterval+joinGrace)
}

// poll takes the next step of a rebalance, and reports whether the member may go on
// reading the partitions that it still has.
func (g *classic) poll() bool {
	if g.state == syncing && g.joined != nil {
		g.sync()
	}
	if g.state == synced {
		g.completeJoin()
	}
	if g.stable() && g.unresolved {
		g.takeAssignment()
	}
	if changes := g.consumer.client.Changes(); g.state == stable && g.topicChanges != changes {
		g.topicChanges = changes
		g.mustRejoin = g.mustRejoin || g.assignedFor != nil && !slices.Equal(g.assignedFor, g.partitionCounts())
	}
	if g.state == unjoined || g.state == stable && g.mustRejoin {
		g.prepareJoin()
	}
	if g.state == prepared {
		g.join()
	}
	return g.state != preparing
}

// prepareJoin commits what the style would, while the old generation still may.
func (g *classic) prepareJoin() {
	g.state = preparing
	g.consumer.note(model.MemberRejoining)
	g.consumer.commitOnRevoke(g.consumer.settings.MaxPollInterval, func() {
		if !g.cooperative() || g.Generation == wire.NoGeneration {
			g.revokeAll()
		}
		g.state = prepared
		g.consumer.wake()
	})
}

func (g *classic) join() {
	c := g.consumer
	if g.Generation == wire.NoGeneration {
		g.revokeAll() // others may have had its partitions since
	}
	if c.process.Now() < g.notBefore {
		c.alarm.NoLaterThan(g.notBefore)
		return
	}
	if !g.coordinator.Known() {
		return
	}
	g.state, g.mustRejoin = joining, false
	request := &wire.JoinGroupRequest{
		Group: g.Group, Member: g.Member, Instance: g.Instance, ClientID: g.clientID(),
		RequireKnownMember: c.config.Switches.KnownMemberIDs,
		SessionTimeout:     c.settings.SessionTimeout, RebalanceTimeout: c.settings.MaxPollInterval,
		ProtocolType: "consumer",
		Protocols:    []wire.GroupProtocol{{Name: string(c.settings.Assignor), Metadata: g.subscription()}},
	}
	g.request = request
	clients.Call(g.coordinator, request, g.joinTimeout(), func(r *wire.JoinGroupResponse) wire.Error { return r.Error },
		func(r *wire.JoinGroupResponse, err wire.Error) {
			if g.state == joining && g.request == request { // or else it has left meanwhile
				g.onJoined(r, err)
			}
		})
}

func (g *classic) onJoined(r *wire.JoinGroupResponse, err wire.Error) {
	switch {
	case err == wire.MemberIDRequired:
		g.Member, g.state = r.Member, prepared
		g.consumer.wake()
	case err != wire.None:
		g.retryJoin(err)
	default:
		g.Member, g.Generation, g.state = r.Member, r.Generation, syncing
		g.lastHeard = g.consumer.process.Now()
		g.heartbeatTimer.Reset(g.consumer.settings.HeartbeatInterval)
		g.consumer.client.AddPartitions(r.Topics)
		g.joined = r
		g.sync()
	}
}

// sync asks for the member's assignment. The group's leader sends everyone's with that
// request, so it first waits until it knows the partitions of every topic.
func (g *classic) sync() {
	c, request := g.consumer, &wire.SyncGroupRequest{Membership: g.Membership}
	if g.assignedFor = nil; g.joined.Leader == g.joined.Member {
		if slices.ContainsFunc(c.config.Topics, func(topic string) bool { return c.client.PartitionsOf(topic) == nil && !c.client.Missing(topic) }) {
			c.client.Refresh()
			return
		}
		request.Assignments, g.assignedFor = g.assign(g.joined.Members), g.partitionCounts()
	}
	if g.joined = nil; !g.coordinator.Known() {
		g.retryJoin(wire.CoordinatorNotAvailable)
		return
	}
	clients.Call(g.coordinator, request, c.settings.RequestTimeout, func(r *wire.SyncGroupResponse) wire.Error { return r.Error }, g.onSynced)
}

func (g *classic) onSynced(r *wire.SyncGroupResponse, err wire.Error) {
	switch {
	case g.state != syncing:
	case err != wire.None:
		g.retryJoin(err)
	default:
		g.state, g.failures = synced, 0
		g.assignment, g.assignedIn = decodeAssignment(r.Assignment), g.Generation
		g.consumer.wake()
	}
}

func (g *classic) retryJoin(err wire.Error) {
	c := g.consumer
	c.process.Tracef("fails to join its group: %v", err)
	g.handleError(g.Membership, err)
	g.state = prepared
	if err.Retriable() || err == wire.InconsistentGroupProtocol || err == wire.UnknownServerError {
		g.notBefore = c.process.Now() + c.client.RetryBackoff(g.failures)
		g.failures++
	}
	c.wake()
}

// completeJoin applies the assignment. A cooperative member that must revoke a partition
// joins again, so that the next generation can assign the partition to another member.
func (g *classic) completeJoin() {
	if c := g.consumer; c.reader != nil {
		c.own(nil)
	} else if c.runner != nil {
		c.runner.joined()
	}
	g.state = stable
	g.consumer.note(model.MemberJoined)
	g.consumer.process.Tracef("is in generation %d of its group", g.Generation)
	g.takeAssignment()
	g.consumer.restartAutoCommit()
}

// takeAssignment takes the assigned partitions that the member has metadata for, and asks for that of the rest. Those may be
// new, or their topic may have been deleted.
func (g *classic) takeAssignment() {
	ids, complete := g.resolve(g.assignment)
	if g.unresolved = !complete; g.unresolved {
		g.consumer.client.Refresh()
	}
	if g.consumer.own(ids) {
		g.mustRejoin = true
	}
}

// handleError acts on the error of a request, unless the member has moved on since it sent it.
func (g *classic) handleError(sent wire.Membership, err wire.Error) {
	if sent != g.Membership {
		return
	}
	switch err {
	case wire.RebalanceInProgress:
		if g.state == synced || g.state == stable {
			g.mustRejoin = true
			g.consumer.wake()
		}
	case wire.IllegalGeneration:
		g.resetGeneration(g.Member, err.String())
	case wire.UnknownMemberID:
		g.consumer.note(model.MemberUnknown)
		g.resetGeneration("", err.String())
	case wire.FencedInstanceID:
		g.refused(err)
		g.resetGeneration("", err.String())
	}
}

// resetGeneration forgets the generation. The partitions are given up at the next poll.
func (g *classic) resetGeneration(keep wire.MemberID, why string) {
	g.consumer.process.Tracef("is out of its group: %s", why)
	g.consumer.note(model.MemberLostGeneration)
	g.Member, g.Generation = keep, wire.NoGeneration
	if g.state >= syncing {
		g.state = unjoined
	}
	g.consumer.wake()
}

// leave tells the coordinator, if it is known, and then calls done. It never tries again.
// A static member tells nobody, so its partitions wait for it until its session ends.
func (g *classic) leave(why string, done func()) {
	request := &wire.LeaveGroupRequest{Group: g.Group, Member: g.Member}
	g.resetGeneration("", why)
	if g.state == joining {
		g.state = unjoined
	}
	if request.Member == "" || g.keepsPlace() || !g.coordinator.Known() {
		done()
		return
	}
	clients.Call(g.coordinator, request, g.consumer.settings.RequestTimeout,
		func(r *wire.LeaveGroupResponse) wire.Error { return r.Error },
		func(*wire.LeaveGroupResponse, wire.Error) { done() })
}

// heartbeat runs on its timer while the member has a generation and a coordinator.
func (g *classic) heartbeat() {
	c := g.consumer
	if g.Generation == wire.NoGeneration || g.state == joining || !g.coordinator.Known() {
		return
	}
	if c.process.Now()-g.lastHeard >= c.settings.SessionTimeout {
		g.coordinator.Forget("no heartbeat was answered for a whole session")
		return
	}
	g.heartbeatTimer.Reset(max(c.settings.HeartbeatInterval, time.Millisecond))
	if c.runner != nil && c.runner.paused() {
		c.heartbeatDue = true
		return
	}
	if g.heartbeating || c.reader != nil && !c.reader.mayHeartbeat() {
		return
	}
	g.heartbeating = true
	if g.beat == nil || g.beat.Membership != g.Membership {
		g.beat = &wire.HeartbeatRequest{Membership: g.Membership}
	}
	clients.Call(g.coordinator, g.beat, c.settings.RequestTimeout, func(r *wire.HeartbeatResponse) wire.Error { return r.Error }, g.answered)
}

func (g *classic) onHeartbeat(_ *wire.HeartbeatResponse, err wire.Error) {
	if !g.heartbeating {
		panic("consumer: an answer to a heartbeat that was not under way")
	}
	g.heartbeating, g.lastHeard = false, g.consumer.process.Now()
	g.handleError(g.beat.Membership, err)
	if c := g.consumer; c.reader != nil {
		c.reader.heartbeatEnded(err)
	} else if c.runner != nil {
		c.runner.heartbeatEnded(err)
	}
}
