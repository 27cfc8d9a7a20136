package checkers_test

import (
	"testing"

	"github.com/kafkasim/kafkasim/model"
)

// as adds an event of a member, under the member id "a" for member 1 and "b" for member 2.
func (c *cluster) as(member int32, kind model.MemberEventKind) {
	c.memberEvent(kind)
	e := &c.Facts.MemberEvents[len(c.Facts.MemberEvents)-1]
	e.Member, e.MemberID = member, string('a'+member-1)
}

func (c *cluster) underConsumerProtocol(instance string) {
	g := &c.Setup.Groups[0]
	g.Members, g.Config.ConsumerProtocol, g.Config.InstanceID = 2, true, instance
	c.as(1, model.MemberFoundCoordinator)
	c.as(2, model.MemberFoundCoordinator)
}

func TestInvariantsOfTheConsumerProtocol(t *testing.T) {
	const two, held = model.AnomalyTwoOwners, "although member 1 held it"
	// handOver gives member 2 the partition of member 1, with something in between unless bad is set.
	handOver := func(between func(*cluster)) func(*cluster, bool) {
		return func(c *cluster, bad bool) {
			c.underConsumerProtocol("")
			c.step(1, model.OpAssign, model.NoOffset)
			if !bad {
				between(c)
			}
			c.step(2, model.OpAssign, model.NoOffset)
		}
	}
	timeOut := func(c *cluster, id string) {
		c.coordinate(model.GroupEvent{Kind: model.GroupMemberTimedOut, MemberID: id})
	}
	checkInvariants(t, []invariant{
		{"after a revocation", two, held, handOver(func(c *cluster) { c.step(1, model.OpRevoke, model.NoOffset) })},
		{"after the owner's death", two, held, handOver(func(c *cluster) { c.as(1, model.MemberEnded) })},
		{"after the owner's removal", two, held, handOver(func(c *cluster) { timeOut(c, "a") })},
		{"by a member that is out itself", two, held, handOver(func(c *cluster) { timeOut(c, "b") })},
		{"a removal before the owner joined again", two, held, func(c *cluster, bad bool) {
			c.underConsumerProtocol("")
			if timeOut(c, "a"); bad {
				c.as(1, model.MemberLostGeneration)
			}
			c.step(1, model.OpAssign, model.NoOffset)
			c.step(2, model.OpAssign, model.NoOffset)
		}},
		{"a position from before a fencing", model.AnomalyWrongPosition, "had been out of the group", func(c *cluster, bad bool) {
			c.underConsumerProtocol("")
			c.produce(1)
			c.assign(0)
			if c.as(1, model.MemberLostGeneration); !bad {
				c.step(1, model.OpRevoke, model.NoOffset)
				c.assign(0)
			}
			c.as(1, model.MemberJoined)
			c.consume(0)
		}},
		{"a commit from before a rise of the epoch", model.AnomalyNeedlessFailure, "its partitions had not changed", func(c *cluster, bad bool) {
			c.underConsumerProtocol("")
			c.Setup.Release.Protocol.CommitsByAssignment = true
			c.as(1, model.MemberJoined)
			if c.step(1, model.OpCommit, 0).Outcome = model.Failed; !bad {
				c.as(1, model.MemberRejoining)
			}
			c.as(1, model.MemberCommitStale)
			c.History.ConsumerOps[0].Returned = c.now
		}},
		{"offsets of a group with members", model.AnomalyEarlyDeletion, "had members", func(c *cluster, bad bool) {
			c.underConsumerProtocol("")
			c.Setup.Release.Protocol.OffsetsOutliveCommit = true
			c.coordinate(model.GroupEvent{Kind: model.GroupRebalanced, Generation: 1})
			c.coordinate(model.GroupEvent{Kind: model.GroupOffsetExpired, Members: either[int32](bad, 1, 0)})
		}},
	})
}

func TestInvariantsOfStaticMembers(t *testing.T) {
	checkInvariants(t, []invariant{
		{"a leave", model.AnomalyNeedlessEviction, "left the group", func(c *cluster, bad bool) {
			c.Setup.Groups[0].Config.InstanceID = either(bad, "billing", "")
			c.coordinate(model.GroupEvent{Kind: model.GroupMemberLeft, MemberID: "a"})
		}},
		{"a successor", model.AnomalyNeedlessEviction, "had not left", func(c *cluster, bad bool) {
			c.underConsumerProtocol("billing")
			c.as(1, either(bad, model.MemberEnded, model.MemberLostGeneration))
			c.coordinate(model.GroupEvent{Kind: model.GroupMemberReplaced, MemberID: "a"})
		}},
	})
}

func TestInvariantsOfMembership(t *testing.T) {
	const needless, unremoved = model.AnomalyNeedlessEviction, "no coordinator had removed it"
	// forget has a coordinator call member 1 unknown, with something in between unless bad is set.
	forget := func(between func(*cluster)) func(*cluster, bool) {
		return func(c *cluster, bad bool) {
			if c.as(1, model.MemberJoined); !bad {
				between(c)
			}
			c.as(1, model.MemberUnknown)
		}
	}
	checkInvariants(t, []invariant{
		{"after a removal", needless, unremoved, forget(func(c *cluster) {
			c.coordinate(model.GroupEvent{Kind: model.GroupMemberTimedOut, MemberID: "a"})
		})},
		{"a late poll of an idle member", needless, "had finished its last poll", func(c *cluster, bad bool) {
			c.produce(1)
			c.assign(0)
			if c.poll(0, 0); bad {
				c.process(0, 0)
			}
			c.as(1, model.MemberPolledLate)
		}},
		{"after the member has left", needless, unremoved, forget(func(c *cluster) { c.as(1, model.MemberLostGeneration) })},
	})
}
