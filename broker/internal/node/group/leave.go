package group

import (
	"slices"

	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/rpc"
	"github.com/kafkasim/kafkasim/model"
)

// leave serves a member that leaves, and an admin client that removes members of either protocol.
func (c *Coordinator) leave(r *wire.LeaveGroupRequest, caller rpc.Caller) {
	leaving := r.Members
	if leaving == nil {
		leaving = []wire.MemberIdentity{{Member: r.Member}}
	}
	errs := slices.Repeat([]wire.Error{wire.UnknownMemberID}, len(leaving))
	answer := func(err wire.Error) {
		if err == wire.None && r.Members == nil {
			err = errs[0]
		}
		caller.Reply(&wire.LeaveGroupResponse{Error: err, Members: errs[:len(r.Members)]})
	}
	switch g, err := c.find(r.Group, false); {
	case r.Group == "":
		answer(wire.InvalidGroupID)
	case g == nil:
		answer(err)
	case g.consumers != nil:
		g.consumers.removeMembers(leaving, errs, answer)
	default:
		g.removeMembers(leaving, errs)
		answer(wire.None)
	}
}

// removeMembers starts one rebalance for all who leave, and sets each one's error.
func (g *group) removeMembers(leaving []wire.MemberIdentity, errs []wire.Error) {
	var gone []*member
	for i, who := range leaving {
		if static := g.staticMember(who.Instance); static != nil && who.Member == "" {
			who.Member = static.id
		}
		if g.removePendingMember(who.Member) {
			errs[i] = wire.None
			continue
		}
		if m, err := g.identify(who.Member, who.Instance); !slices.Contains(gone, m) {
			if errs[i] = err; err == wire.None {
				gone = append(gone, m)
			}
		}
	}
	if slices.Contains(errs, wire.None) {
		g.remove(model.GroupMemberLeft, "it leaves", func(m *member) bool { return slices.Contains(gone, m) })
	}
}

// removeMembers sets each member's error, and calls done once the removals are committed.
func (cg *consumerGroup) removeMembers(leaving []wire.MemberIdentity, errs []wire.Error, done func(wire.Error)) {
	before := cg.snapshot()
	for i, who := range leaving {
		m := cg.member(who.Member)
		if who.Instance != "" {
			m = cg.staticMember(who.Instance)
		}
		switch {
		case m == nil:
		case who.Member != "" && who.Member != m.id:
			errs[i] = cg.group.refuseInstance(wire.FencedInstanceID)
		default:
			errs[i] = wire.None
			cg.remove(m.id, model.GroupMemberLeft, "an admin client removes it")
		}
	}
	if cg.differsFrom(&before) {
		cg.store(before, done)
	} else {
		cg.afterWrites(done)
	}
}
