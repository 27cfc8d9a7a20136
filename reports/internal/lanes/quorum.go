package lanes

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kafkasim/kafkasim/model"
)

// controllerLane has what the controllers decided. It is also the machine of a scenario that places no voters.
const controllerLane = "controller"

// voters returns the machine of each voter.
func (d *drawing) voters() []string {
	if len(d.run.Timeline.Voters) == 0 {
		return []string{controllerLane}
	}
	return d.run.Timeline.Voters
}

// span is a time in which some state holds.
type span[T comparable] struct {
	state    T
	from, to time.Duration
}

// spans joins the quorum's periods that have the same state, from time 0 on.
func spans[T comparable](d *drawing, stateOf func(model.QuorumPeriod) T) (all []span[T]) {
	for _, p := range d.quorum {
		if n := len(all); n == 0 || all[n-1].state != stateOf(p) {
			if n > 0 {
				all[n-1].to = p.From
			}
			all = append(all, span[T]{stateOf(p), p.From, d.end})
		}
	}
	return few(d, slices.DeleteFunc(all, func(s span[T]) bool { return s.to <= 0 || s.from >= d.end }))
}

func (d *drawing) zooKeeper() bool { return d.run.Conditions.Metadata == model.ZooKeeper }

// activeController draws which voter led the quorum. ZooKeeper's own leader is not modelled, so there it draws only whether one serves.
func (d *drawing) activeController() {
	if len(d.quorum) == 0 {
		return
	}
	d.text("row", left-6, d.y+11, "quorum")
	for _, s := range spans(d, func(p model.QuorumPeriod) string {
		switch {
		case p.Active == 0:
			return ""
		case d.zooKeeper():
			return "ZooKeeper serves"
		}
		return d.voters()[p.Active-1] + " is active"
	}) {
		switch {
		case s.state != "":
			machine := strings.TrimSuffix(s.state, " is active")
			d.bar("active", s.from, s.to, 14, s.state, s.state, machine, machine[strings.LastIndex(machine, "/")+1:])
		case d.zooKeeper():
			d.bar("absent", s.from, s.to, 14, "ZooKeeper does not serve", "ZooKeeper does not serve", "none")
		default:
			d.bar("absent", s.from, s.to, 14, "no active controller", "no active controller", "none")
		}
	}
	d.y += 16
}

// dedicatedVoters gives a lane to each voter that has a machine of its own.
func (d *drawing) dedicatedVoters() {
	drawn := 0
	for _, machine := range d.run.Timeline.Voters {
		if !strings.HasPrefix(machine, controllerLane) {
			continue
		}
		if drawn++; drawn > maxVoters {
			d.chart.Omitted++
			continue
		}
		d.lane(machine, func() { d.voter(machine) })
	}
}

// voter draws a machine's part in the quorum, if it has one.
func (d *drawing) voter(machine string) {
	id := slices.Index(d.run.Timeline.Voters, machine) + 1
	if id == 0 || len(d.quorum) == 0 {
		return
	}
	const absent, voting model.LeaderEpoch = -2, -1
	d.text("row", left-6, d.y+11, "voter")
	for _, s := range spans(d, func(p model.QuorumPeriod) model.LeaderEpoch {
		switch {
		case slices.Contains(p.Absent, id):
			return absent
		case p.Active == id && !d.zooKeeper():
			return p.Epoch
		}
		return voting
	}) {
		switch s.state {
		case absent:
		case voting:
			d.bar("voting", s.from, s.to, 14, "takes part in the quorum")
		default:
			epoch := fmt.Sprintf("epoch %d", s.state)
			d.bar("active", s.from, s.to, 14, "active controller in "+epoch, "active, "+epoch, epoch)
		}
	}
	d.y += 16
}
