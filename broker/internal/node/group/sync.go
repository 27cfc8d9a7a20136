package group

import (
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/rpc"
	"github.com/kafkasim/kafkasim/model"
)

func (c *Coordinator) sync(r *wire.SyncGroupRequest, caller rpc.Caller) {
	m, err := c.findCurrent(r.Membership)
	if err == wire.CoordinatorLoadInProgress || err == wire.None && m.group.state == preparingRebalance {
		err = wire.RebalanceInProgress
	}
	differs := func(given, own string) bool { return given != "" && given != own }
	if r.Group == "" {
		err = wire.InvalidGroupID
	} else if err == wire.None && (differs(r.ProtocolType, m.group.protocolType) || differs(r.Protocol, m.group.protocol)) {
		err = wire.InconsistentGroupProtocol
	}
	if err != wire.None {
		caller.Reply(&wire.SyncGroupResponse{Error: err})
		return
	}
	m.answerSync(wire.RebalanceInProgress) // on a connection that it has given up
	m.syncing, m.owesSync = &caller, false
	switch g := m.group; {
	case g.state == stable:
		m.answerSync(wire.None)
	case m.id == g.leader:
		g.assign(r.Assignments)
	}
}

// assign stores the leader's assignment, and only then tells the members.
func (g *group) assign(assignments []wire.MemberData) {
	for _, a := range assignments {
		if m := g.member(a.Member); m != nil {
			m.assignment = a.Data
		}
	}
	generation := g.generation
	g.store(func(at model.Offset, err wire.Error) {
		if g.state != completingRebalance || g.generation != generation {
			return
		}
		if err == wire.RequestTimedOut {
			err = wire.RebalanceInProgress
		}
		for _, m := range g.members {
			m.answerSync(err)
		}
		if err != wire.None {
			g.process.Tracef("cannot store the assignment of group %s: %v", g.name, err)
			g.prepareRebalance()
			return
		}
		g.process.Tracef("group %s is stable in generation %d", g.name, g.generation)
		g.note(model.GroupStored, at)
		g.enter(stable)
	})
}

func (g *group) onSyncTimer() {
	g.remove(model.GroupMemberTimedOut, "it never asked for its assignment", func(m *member) bool { return m.owesSync })
}
