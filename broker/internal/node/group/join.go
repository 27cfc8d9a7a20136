package group

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/rpc"
	"github.com/kafkasim/kafkasim/model"
)

const (
	// newMemberJoinTimeout is how long a new member may wait in its first join.
	newMemberJoinTimeout = 5 * time.Minute
	// minJoinWait keeps a group whose members have no rebalance timeout from looking for them without a pause.
	minJoinWait = 100 * time.Millisecond
	// maxProtocols bounds the work of finding a protocol that all members support. Clients offer a handful.
	maxProtocols = 100
	// memberSuffix ends each member id that the coordinator makes.
	memberSuffix     = "-%08x"
	memberSuffixSize = 9
)

func joinError(id wire.MemberID, err wire.Error) *wire.JoinGroupResponse {
	return &wire.JoinGroupResponse{Error: err, Member: id, Generation: wire.NoGeneration}
}

func (c *Coordinator) join(r *wire.JoinGroupRequest, caller rpc.Caller) {
	if err := c.checkJoin(r); err != wire.None {
		caller.Reply(joinError(r.Member, err))
		return
	}
	g, err := c.find(r.Group, r.Member == "")
	if g != nil && g.consumers != nil && !g.hasMembers() {
		err = g.becomeClassic()
	}
	switch {
	case err != wire.None:
		caller.Reply(joinError(r.Member, err))
	case g == nil:
		caller.Reply(joinError(r.Member, wire.UnknownMemberID))
	case g.consumers != nil || g.firstShared(r.Protocols) == "" || len(g.members) > 0 && r.ProtocolType != g.protocolType:
		caller.Reply(joinError(r.Member, wire.InconsistentGroupProtocol))
	case r.Member == "" && g.staticMember(r.Instance) != nil:
		g.replace(g.staticMember(r.Instance), r, caller)
	case g.instanceTaken(r.Instance, r.Member):
		caller.Reply(joinError(r.Member, g.refuseInstance(wire.FencedInstanceID)))
	case r.Member == "" && r.RequireKnownMember && r.Instance == "":
		caller.Reply(joinError(g.addPendingMember(r), wire.MemberIDRequired))
	case r.Member == "":
		g.admit(g.newMemberID(r), r, caller)
	case g.removePendingMember(r.Member):
		g.admit(r.Member, r, caller)
	case g.member(r.Member) == nil || r.Instance != "" && g.staticMember(r.Instance) == nil:
		caller.Reply(joinError(r.Member, wire.UnknownMemberID))
	default:
		g.rejoin(g.member(r.Member), r, caller)
	}
}

// checkJoin refuses a request that no group would take, before it can create one.
func (c *Coordinator) checkJoin(r *wire.JoinGroupRequest) wire.Error {
	tooLong := func(p wire.GroupProtocol) bool { return len(p.Name) > maxName }
	switch {
	case r.Group == "":
		return wire.InvalidGroupID
	case r.BoundedSession && (r.SessionTimeout < c.config.GroupMinSessionTimeout || r.SessionTimeout > c.config.GroupMaxSessionTimeout):
		return wire.InvalidSessionTimeout
	case r.ProtocolType == "" || len(r.Protocols) == 0:
		return wire.InconsistentGroupProtocol
	case len(r.Protocols) > maxProtocols, slices.ContainsFunc(r.Protocols, tooLong), max(len(r.ProtocolType), len(r.Instance)+memberSuffixSize) > maxName:
		return wire.InvalidRequest
	}
	return wire.None
}

// newMemberID begins a static member's id with its instance id, so that the assignors keep such members in one order.
func (g *group) newMemberID(r *wire.JoinGroupRequest) wire.MemberID {
	return g.memberIDAfter(cmp.Or(r.Instance, r.ClientID))
}

func (g *group) memberIDAfter(prefix string) wire.MemberID {
	return wire.MemberID(prefix + fmt.Sprintf(memberSuffix, uint32(g.process.Rand().Uint64())))
}

func (g *group) addPendingMember(r *wire.JoinGroupRequest) wire.MemberID {
	id := g.newMemberID(r)
	g.pendingMembers = append(g.pendingMembers, id)
	g.process.After(r.SessionTimeout, func() {
		if g.removePendingMember(id) {
			g.tryCompleteJoin()
		}
	})
	return id
}

func (g *group) removePendingMember(id wire.MemberID) bool {
	i := slices.Index(g.pendingMembers, id)
	if i >= 0 {
		g.pendingMembers = slices.Delete(g.pendingMembers, i, i+1)
	}
	return i >= 0
}

func (g *group) admit(id wire.MemberID, r *wire.JoinGroupRequest, caller rpc.Caller) {
	g.process.Tracef("adds %s to group %s", id, g.name)
	g.protocolType = r.ProtocolType
	g.newMemberAdded = g.state == preparingRebalance && g.generation == 0
	m := g.add(id, r.ClientID, r.Instance)
	m.isNew = true
	m.session.Reset(newMemberJoinTimeout)
	g.awaitJoin(m, r, caller)
}

// rejoin repeats the last answer to a member that has nothing new to say. The leader of
// a stable group always starts a rebalance, since the topics may have changed.
func (g *group) rejoin(m *member, r *wire.JoinGroupRequest, caller rpc.Caller) {
	if m.unchanged(r.Protocols) && (g.state == completingRebalance || g.state == stable && m.id != g.leader) {
		caller.Reply(g.joinResponse(m))
		return
	}
	g.awaitJoin(m, r, caller)
}

func (g *group) awaitJoin(m *member, r *wire.JoinGroupRequest, caller rpc.Caller) {
	m.holdJoin(r, caller)
	g.prepareRebalance()
	g.tryCompleteJoin()
}

func (m *member) holdJoin(r *wire.JoinGroupRequest, caller rpc.Caller) {
	if m.joining != nil { // from a connection that it has given up
		m.joining.Reply(joinError(m.id, wire.RebalanceInProgress))
	}
	m.joining, m.protocols = &caller, r.Protocols
	m.sessionTimeout, m.rebalanceTimeout = r.SessionTimeout, r.RebalanceTimeout
}

// prepareRebalance opens the join phase, unless it is open.
func (g *group) prepareRebalance() {
	if g.state == preparingRebalance {
		return
	}
	g.process.Tracef("rebalances group %s after generation %d", g.name, g.generation)
	g.probe(model.ProbeRebalance)
	for _, m := range g.members {
		m.answerSync(wire.RebalanceInProgress)
	}
	g.syncTimer.Stop()
	wait := g.rebalanceTimeout()
	if g.delaying = g.state == empty; g.delaying {
		delay := g.shard.config.GroupInitialRebalanceDelay
		wait, g.delayLeft = delay, max(wait-delay, 0)
	}
	g.joinTimer.Reset(wait)
	g.enter(preparingRebalance)
}

func (g *group) tryCompleteJoin() {
	if g.state == preparingRebalance && !g.delaying && len(g.pendingMembers) == 0 && !slices.ContainsFunc(g.members, absent) {
		g.completeJoin()
	}
}

func absent(m *member) bool { return m.joining == nil }

func (g *group) onJoinTimer() {
	if g.delaying && g.newMemberAdded && g.delayLeft > 0 {
		delay := min(g.shard.config.GroupInitialRebalanceDelay, g.delayLeft)
		g.newMemberAdded, g.delayLeft = false, g.delayLeft-delay
		g.joinTimer.Reset(delay)
		return
	}
	g.completeJoin()
}

// completeJoin begins the next generation with the members that have joined, and with the static ones that have not.
func (g *group) completeJoin() {
	g.joinTimer.Stop()
	if slices.ContainsFunc(g.members, func(m *member) bool { return m.syncing != nil }) {
		panic("group: a SyncGroup has waited during a join phase, so its member could not hear of the rebalance")
	}
	g.drop(model.GroupMemberTimedOut, "it did not join again in time", func(m *member) bool { return absent(m) && m.instance == "" })
	firstJoined := slices.IndexFunc(g.members, func(m *member) bool { return !absent(m) })
	if firstJoined < 0 && len(g.members) > 0 { // nobody could lead, so the group waits for a join or for the end of the sessions
		g.delaying = false
		g.joinTimer.Reset(max(g.rebalanceTimeout(), minJoinWait))
		return
	}
	g.generation++
	g.protocol = g.selectProtocol()
	g.note(model.GroupRebalanced, model.NoOffset)
	g.process.Tracef("begins generation %d of group %s with %d members", g.generation, g.name, len(g.members))
	if len(g.members) == 0 {
		g.leader = ""
		g.enter(empty)
		g.store(func(model.Offset, wire.Error) {}) // if this is lost, the next coordinator expires the members again
		return
	}
	if leader := g.member(g.leader); leader == nil || absent(leader) {
		g.leader = g.members[firstJoined].id
	}
	g.enter(completingRebalance)
	for _, m := range g.members {
		m.isNew, m.owesSync, m.assignment = false, true, nil
		if absent(m) {
			m.keepAlive()
		}
		m.answerJoin(g.joinResponse(m))
	}
	g.syncTimer.Reset(g.rebalanceTimeout())
}

func (g *group) joinResponse(to *member) *wire.JoinGroupResponse {
	r := &wire.JoinGroupResponse{Generation: g.generation, ProtocolType: g.protocolType, Protocol: g.protocol, Leader: g.leader, Member: to.id}
	if g.shard.DescribesTopics {
		r.Topics = wire.DescribeAllTopics(g.shard.image)
	}
	if to.id == g.leader {
		for _, m := range g.members {
			r.Members = append(r.Members, wire.MemberData{Member: m.id, Instance: m.instance, Data: m.metadata()})
		}
	}
	return r
}
