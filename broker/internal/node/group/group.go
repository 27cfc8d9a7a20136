package group

import (
	"bytes"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/record"
	"github.com/kafkasim/kafkasim/broker/internal/wire/rpc"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

type state uint8

const (
	empty state = iota
	preparingRebalance
	completingRebalance
	stable
	dead
)

type group struct {
	shard   *shard
	process *sim.Process
	name    string

	state        state
	since        record.Timestamp // when it entered that state
	generation   wire.Generation
	protocolType string
	protocol     string
	leader       wire.MemberID
	members      []*member
	// pendingMembers is the ids given to new members that have yet to join with them (KIP-394).
	pendingMembers []wire.MemberID

	joinTimer, syncTimer *sim.Timer
	// delaying says that the first rebalance waits for more members, for at most delayLeft more.
	delaying, newMemberAdded bool
	delayLeft                time.Duration

	// consumers is set if the group runs the consumer protocol. The classic state above then stays empty.
	consumers *consumerGroup

	offsets   map[model.PartitionID]*storedOffset // walked only in the order of [group.partitions]
	undecided []transactionalOffset
	// deleting says that the group's tombstones are being written. It takes no request meanwhile.
	deleting bool
}

type member struct {
	group                            *group
	id                               wire.MemberID
	clientID, instance               string
	sessionTimeout, rebalanceTimeout time.Duration
	protocols                        []wire.GroupProtocol
	assignment                       []byte

	session          *sim.Timer
	isNew, owesSync  bool
	joining, syncing *rpc.Caller // the call that it waits in, if any
}

func newGroup(s *shard, name string) *group {
	g := &group{shard: s, process: s.process, name: name, since: s.timestamp(), offsets: map[model.PartitionID]*storedOffset{}}
	g.joinTimer, g.syncTimer = s.process.NewTimer(g.onJoinTimer), s.process.NewTimer(g.onSyncTimer)
	return g
}

func (g *group) enter(s state) { g.state, g.since = s, g.shard.timestamp() }

// hasMembers reports whether the group has a member, under either protocol.
func (g *group) hasMembers() bool {
	return g.state != empty || g.consumers != nil && len(g.consumers.members) > 0
}

func (g *group) member(id wire.MemberID) *member {
	for _, m := range g.members {
		if m.id == id {
			return m
		}
	}
	return nil
}

// identify returns the member that a request of the classic protocol comes from, or an error.
func (g *group) identify(id wire.MemberID, instance string) (*member, wire.Error) {
	switch m := g.member(id); {
	case g.instanceTaken(instance, id):
		return nil, g.refuseInstance(wire.FencedInstanceID)
	case m == nil || instance != "" && instance != m.instance:
		return nil, wire.UnknownMemberID
	default:
		return m, wire.None
	}
}

func (g *group) add(id wire.MemberID, clientID, instance string) *member {
	m := &member{group: g, id: id, clientID: clientID, instance: instance}
	m.session = g.process.NewTimer(m.onSessionTimeout)
	g.members = append(g.members, m)
	return m
}

// drop removes the members that match, and reports whether there was one.
func (g *group) drop(kind model.GroupEventKind, why string, matches func(*member) bool) bool {
	before := len(g.members)
	g.members = slices.DeleteFunc(g.members, func(m *member) bool {
		if !matches(m) {
			return false
		}
		g.process.Tracef("removes %s from group %s: %s", m.id, g.name, why)
		g.noteMember(kind, m.id)
		m.failRequests(wire.UnknownMemberID)
		return true
	})
	return len(g.members) < before
}

// remove drops the members that match, and lets the others share their partitions.
func (g *group) remove(kind model.GroupEventKind, why string, matches func(*member) bool) {
	if g.drop(kind, why, matches) {
		g.prepareRebalance()
	}
	g.tryCompleteJoin()
}

// unload ends the group on this coordinator, and sends its waiting members elsewhere.
func (g *group) unload() {
	g.enter(dead)
	g.joinTimer.Stop()
	g.syncTimer.Stop()
	for _, m := range g.members {
		m.failRequests(wire.NotCoordinator)
	}
}

func (g *group) rebalanceTimeout() (longest time.Duration) {
	for _, m := range g.members {
		longest = max(longest, m.rebalanceTimeout)
	}
	return longest
}

func (g *group) allSupport(name string) bool {
	return !slices.ContainsFunc(g.members, func(m *member) bool { return m.protocolIndex(name) < 0 })
}

// firstShared is the first of some protocols that every member supports, or "".
func (g *group) firstShared(protocols []wire.GroupProtocol) string {
	for _, p := range protocols {
		if g.allSupport(p.Name) {
			return p.Name
		}
	}
	return ""
}

// selectProtocol lets each member vote for its favourite among those that all support.
func (g *group) selectProtocol() (winner string) {
	votes := map[string]int{}
	for _, m := range g.members {
		vote := g.firstShared(m.protocols)
		if votes[vote]++; votes[vote] > votes[winner] {
			winner = vote
		}
	}
	return winner
}

func (m *member) protocolIndex(name string) int {
	return slices.IndexFunc(m.protocols, func(p wire.GroupProtocol) bool { return p.Name == name })
}

// metadata is what the member tells the group's assignor.
func (m *member) metadata() []byte { return m.protocols[m.protocolIndex(m.group.protocol)].Metadata }

func (m *member) unchanged(protocols []wire.GroupProtocol) bool {
	return slices.EqualFunc(m.protocols, protocols, func(a, b wire.GroupProtocol) bool {
		return a.Name == b.Name && bytes.Equal(a.Metadata, b.Metadata)
	})
}

func (m *member) keepAlive() { m.session.Reset(m.sessionTimeout) }

// onSessionTimeout spares a member that waits for an answer, since it cannot heartbeat.
// The answer starts its session again.
func (m *member) onSessionTimeout() {
	if m.isNew || m.joining == nil && m.syncing == nil {
		m.group.remove(model.GroupMemberTimedOut, "its session timed out", func(other *member) bool { return other == m })
	}
}

func (m *member) failRequests(err wire.Error) {
	m.answerJoin(joinError(m.id, err))
	m.answerSync(err)
	m.session.Stop()
}

func (m *member) answerJoin(response *wire.JoinGroupResponse) {
	if m.joining != nil {
		m.joining.Reply(response)
		m.joining = nil
		m.keepAlive()
	}
}

func (m *member) answerSync(err wire.Error) {
	if m.syncing != nil {
		m.syncing.Reply(&wire.SyncGroupResponse{Error: err, ProtocolType: m.group.protocolType, Protocol: m.group.protocol, Assignment: m.assignment})
		m.syncing = nil
		m.keepAlive()
	}
}

func (c *Coordinator) heartbeat(r *wire.HeartbeatRequest) wire.Error {
	if r.Group == "" {
		return wire.InvalidGroupID
	}
	m, err := c.findCurrent(r.Membership)
	if err == wire.CoordinatorLoadInProgress {
		return wire.None // Kafka answers blindly, so that a failover starts no rebalance
	}
	if err != wire.None {
		return err
	}
	m.keepAlive()
	if m.group.state == preparingRebalance {
		return wire.RebalanceInProgress
	}
	return wire.None
}
