package invariants

import (
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/model"
)

// removals is what the coordinators did to members, by member id, in order.
type removals map[string][]*model.GroupEvent

// checkMembers checks who is in a group, and who owns what under the consumer protocol (KIP-848). It sets what
// the coordinators did against what the members did, so that neither side vouches for itself.
func (c *checker) checkMembers(events index.MemberEvents) {
	for g := range c.run.Setup.Groups {
		setup := &c.run.Setup.Groups[g]
		if setup.Real {
			continue
		}
		// A coordinator whose log has lost records has forgotten who holds what.
		if offsets := c.run.OffsetsPartition(int32(g)); offsets != model.NoPartition {
			if p := &c.partitions[offsets]; p.rewritten || p.corrupted {
				continue
			}
		}
		m := members{checker: c, group: int32(g), setup: setup, events: events, removed: removals{}}
		for i := range c.facts.GroupEvents {
			if e := &c.facts.GroupEvents[i]; e.Group == m.group && e.MemberID != "" {
				m.removed[e.MemberID] = append(m.removed[e.MemberID], e)
				m.checkEviction(e)
			}
		}
		for number := range int32(setup.Members) {
			m.checkKnown(number + 1)
		}
		m.checkLatePolls()
		m.checkPromptCommits()
		if setup.Config.ConsumerProtocol {
			m.checkStaleCommits()
			for p := range c.run.TopicOf {
				m.checkOwners(model.PartitionID(p))
			}
		}
	}
}

// members is the members of one group.
type members struct {
	*checker
	group   int32
	setup   *model.GroupSetup
	events  index.MemberEvents
	removed removals
}

func (m *members) breach(kind model.AnomalyKind, p model.PartitionID, at time.Duration, format string, args ...any) {
	m.found.Add(finding.OfGroup(kind, p, m.group), finding.Breach{
		Record: finding.NoRecord, Offset: model.NoOffset, Detail: dated(at, format, args...),
	})
}

// checkEviction checks that a static member keeps its place until a timeout. Under the consumer
// protocol, a successor may take that place only once the member has given it up.
func (m *members) checkEviction(e *model.GroupEvent) {
	p := m.run.OffsetsPartition(m.group)
	switch {
	case m.setup.Config.InstanceID == "":
	case e.Kind == model.GroupMemberLeft:
		m.breach(model.AnomalyNeedlessEviction, p, e.At, "the static member %s left the group, although its partitions should wait for it", e.MemberID)
	case e.Kind == model.GroupMemberReplaced && m.setup.Config.ConsumerProtocol && !m.hadLeft(e):
		m.breach(model.AnomalyNeedlessEviction, p, e.At, "another process took the place of the static member %s, which had not left", e.MemberID)
	}
}

// checkKnown checks that a coordinator knows a member until one has removed it. A member gets its assignment only
// once the group's record is committed, so every later coordinator loads that member.
func (m *members) checkKnown(number int32) {
	p := m.run.OffsetsPartition(m.group)
	if p == model.NoPartition || m.setup.Config.OffsetsInZooKeeper {
		return
	}
	var joined *model.MemberEvent
	setOut, since := -model.Never, -model.Never
	for _, e := range m.events.Of(m.group, number) {
		switch {
		case e.Kind == model.MemberJoined && (joined == nil || joined.MemberID != e.MemberID):
			joined, since = e, setOut
		case e.Kind == model.MemberLostGeneration || e.Kind == model.MemberEnded:
			joined, setOut = nil, e.At
		case e.Kind != model.MemberUnknown || joined == nil || joined.MemberID != e.MemberID:
		case m.removedBetween(e.MemberID, since, e.At) || m.partitions[p].deposedLingered(since, joined.At):
		default:
			m.breach(model.AnomalyNeedlessEviction, p, e.At, "member %d was told that the group does not know it, although no coordinator had removed it", number)
		}
	}
}

// checkStaleCommits checks that a member's commit survives a rise of its epoch, for partitions that it has held all along (KIP-1251).
func (m *members) checkStaleCommits() {
	p := m.run.OffsetsPartition(m.group)
	deletes := func(f model.AppliedFault) bool { return f.Verb == model.DeleteTopic }
	if p == model.NoPartition || !m.switches.CommitsByAssignment || len(m.nodes) > 0 || slices.ContainsFunc(m.run.History.Faults, deletes) {
		return
	}
	for number := range int32(m.setup.Members) {
		var joined *model.MemberEvent // while the member has neither set out to change its partitions nor left
		since := -model.Never
		for _, e := range m.events.Of(m.group, number+1) {
			switch e.Kind {
			case model.MemberJoined:
				joined = e
			case model.MemberRejoining:
				joined = nil
			case model.MemberLostGeneration, model.MemberEnded:
				joined, since = nil, e.At
			case model.MemberCommitStale:
				if joined != nil && m.commitBegan(e) > joined.At && !m.removedBetween(e.MemberID, since, e.At) && !m.partitions[p].deposedLingered(since, e.At) {
					m.breach(model.AnomalyNeedlessFailure, p, e.At, "member %d had a commit refused for its epoch, although its partitions had not changed", number+1)
				}
			default:
			}
		}
	}
}

// commitBegan returns when the commit was sent whose refusal an event tells of.
func (m *members) commitBegan(refusal *model.MemberEvent) time.Duration {
	ops := m.run.History.ConsumerOps
	for _, op := range slices.Backward(ops[:min(max(int(refusal.Ops), 0), len(ops))]) {
		if op.Kind == model.OpCommit && op.Group == m.group && op.Member == refusal.Member && op.Returned == refusal.At {
			return op.Invoked
		}
	}
	return -model.Never
}

// removedBetween reports whether a coordinator removed or replaced a member between two instants.
func (m *members) removedBetween(id string, from, to time.Duration) bool {
	return slices.ContainsFunc(m.removed[id], func(e *model.GroupEvent) bool { return from <= e.At && e.At <= to })
}

// deposedLingered reports whether a broker still led a partition after one instant, in an older epoch than another broker had by a later one.
// As a coordinator, it has not heard of the members that joined its successor.
func (p *partition) deposedLingered(after, by time.Duration) bool {
	newest, deposed := model.NoEpoch, map[model.BrokerID]bool{}
	for _, e := range p.terms {
		if e.Kind == model.EventBecameLeader && e.At <= by {
			newest = max(newest, e.Epoch)
		}
	}
	for _, e := range p.terms {
		switch {
		case e.Kind == model.EventBecameLeader && e.Epoch < newest:
			deposed[e.Broker] = true
		case e.Kind != model.EventBecameLeader && e.At < after:
			delete(deposed, e.Broker)
		}
	}
	return len(deposed) > 0
}

// hadLeft reports whether the member that a coordinator acted on had given up its epoch by then.
func (m *members) hadLeft(e *model.GroupEvent) bool {
	return slices.ContainsFunc(m.facts.MemberEvents, func(own model.MemberEvent) bool {
		return own.Kind == model.MemberLostGeneration && own.MemberID == e.MemberID && own.At <= e.At
	})
}

// holding is a member's hold on a partition, from one of the history's steps.
type holding struct {
	member int32
	op     int32
}

// checkOwners checks that a member takes a partition only after every other has given it up, has died, or was removed from the group.
// A removed member does not know at once, so either of two owners may be the one that is out.
func (m *members) checkOwners(p model.PartitionID) {
	var holders []holding
	for _, i := range m.run.ConsumerOps.Of(int(p)) {
		op := &m.run.History.ConsumerOps[i]
		if op.Group != m.group || op.Kind != model.OpAssign && op.Kind != model.OpRevoke {
			continue
		}
		holders = slices.DeleteFunc(holders, func(h holding) bool { return h.member == op.Member || m.ended(h, i) })
		if op.Kind == model.OpRevoke {
			continue
		}
		taken := holding{op.Member, i}
		for _, h := range holders {
			if !m.wasRemoved(h, op.Returned) && !m.wasRemoved(taken, op.Returned) {
				m.breach(model.AnomalyTwoOwners, p, op.Returned, "member %d took the partition, although member %d held it and both were in the group", op.Member, h.member)
			}
		}
		holders = append(holders, taken)
	}
}

// ended reports whether the holder's process had ended before a step of the history. A static member that polls too
// late counts too: it stays in the group, and its leaving releases the partitions that it had been told to give up.
func (m *members) ended(h holding, before int32) bool {
	for _, e := range m.events.Since(m.group, h.member, m.run.History.ConsumerOps[h.op].Returned) {
		if e.Ops > before {
			break
		}
		if (e.Kind == model.MemberEnded || e.Kind == model.MemberPolledLate && m.setup.Config.InstanceID != "") && e.Ops > h.op {
			return true
		}
	}
	return false
}

// wasRemoved reports whether a coordinator had removed or replaced the holder by an instant, since the holder last set out to join.
func (m *members) wasRemoved(h holding, by time.Duration) bool {
	id, joined := "", -model.Never
	for _, e := range m.events.Of(m.group, h.member) {
		if e.Ops > h.op {
			break
		}
		if id = e.MemberID; e.Kind == model.MemberLostGeneration {
			joined = e.At
		}
	}
	return m.removedBetween(id, joined, by)
}
