package consumer

import (
	"fmt"

	"github.com/kafkasim/kafkasim/broker/internal/clients"
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// membership is a consumer's place in its group, under either protocol.
type membership struct {
	protocol
	wire.Membership
	consumer       *Consumer
	coordinator    *clients.Coordinator
	heartbeatTimer *sim.Timer
	// fatal is the error that the application's next poll throws, which ends the process.
	fatal wire.Error
}

// protocol is how a member comes by its partitions.
type protocol interface {
	// poll takes the steps that need the application's thread, and reports whether the member may go on reading.
	poll() bool
	// stable reports whether the member knows of no change to come.
	stable() bool
	rebalancing() bool
	foundCoordinator()
	heartbeat()
	// handleError acts on the error of a request, unless the member has moved on since it sent it.
	handleError(sent wire.Membership, err wire.Error)
	leave(why string, done func())
}

// init begins the search for the coordinator.
func (g *membership) init(c *Consumer, name string, p protocol) {
	g.protocol, g.consumer = p, c
	g.Membership = wire.Membership{Group: name, Generation: wire.NoGeneration}
	if c.settings.InstanceID != "" {
		g.Instance = fmt.Sprintf("%s-%d", c.settings.InstanceID, c.member.Number)
	}
	g.heartbeatTimer = c.process.NewTimer(func() {
		if c.heartbeatDue = c.config.Switches.HeartbeatBetweenRecords && !c.polling; !c.heartbeatDue {
			p.heartbeat()
		}
	})
	find := &wire.FindCoordinatorRequest{Key: g.Group}
	if c.settings.OffsetsInZooKeeper {
		find = nil
	}
	g.coordinator = c.client.NewCoordinator(find, func() {
		c.note(model.MemberFoundCoordinator)
		g.foundCoordinator()
		g.heartbeatTimer.Reset(0)
		c.wake()
	})
	g.coordinator.OnLost = func(why string) {
		c.note(model.MemberLostCoordinator)
		// A commit that timed out waiting for followers is no failure of the heartbeats, which are what ends a session.
		if c.config.Switches.RejoinAfterCoordinatorLoss && g.Generation != wire.NoGeneration && why != wire.RequestTimedOut.String() {
			p.handleError(g.Membership, wire.IllegalGeneration)
		}
	}
	if c.config.Switches.PollRaisesConnectionError {
		g.raiseFromPoll()
	}
}

func (g *membership) clientID() string {
	return fmt.Sprintf("%s-%d", g.Group, g.consumer.member.Number)
}

// keepsPlace reports whether the member's partitions should wait for it when it goes.
func (g *membership) keepsPlace() bool {
	return g.Instance != "" && !g.consumer.config.Bugs.StaticMemberLeaves
}

// refused follows FENCED_INSTANCE_ID or UNRELEASED_INSTANCE_ID, from which a consumer does not recover.
func (g *membership) refused(err wire.Error) {
	g.fatal = err
	g.consumer.note(model.MemberInstanceRefused)
	g.consumer.wake()
}
