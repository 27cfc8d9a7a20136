package faults

import (
	"cmp"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// Cluster is what an [Injector] needs of the system under test.
type Cluster interface {
	// Resolve returns what a target stands for now: each a broker, a voter, a disk,
	// a producer or a consumer. It is empty if there is nothing, as for the leader of
	// a partition that has none.
	Resolve(model.Target) []model.Target
	// Machine returns the machine of a resolved target.
	Machine(model.Target) *sim.Machine
	// ElectPreferred asks for a partition's first replica to lead it.
	ElectPreferred(partition model.Target)
	// Reassign asks for a partition to be moved to the given replicas.
	Reassign(partition model.Target, to []model.BrokerID)
	// Watch has hit called, from inside the event, each time that a machine hits a probe.
	// The partition is the zero Target for a probe that has none.
	Watch(hit func(where *sim.Machine, probe model.Probe, partition model.Target))
}

// Plan is the faults of one run.
type Plan struct {
	Scripted, Drawn []model.Fault
	// HealAt is when every fault ends. A scripted fault that starts just then strikes, and ends at once.
	// A drawn or optional one strikes nothing then, and nor does any fault that would start later.
	HealAt time.Duration
	// Forever lets a fault whose length is [model.Never] outlast HealAt.
	Forever bool
	// InSync reports whether a fault that waits for the ISRs may start. Without it, such a fault does not wait.
	InSync func() bool
	// VotersKeepDisks makes a wipe of a dedicated voter a power loss, because the voter stands for more than one machine.
	VotersKeepDisks bool
}

// PlanOf returns the faults of one seed of a setup.
func PlanOf(setup *model.Setup, seed model.Seed, inSync func() bool) Plan {
	return Plan{
		Scripted: setup.Faults, Drawn: Draw(setup, seed), HealAt: setup.Duration, Forever: true,
		InSync: inSync, VotersKeepDisks: setup.Metadata == model.ZooKeeper,
	}
}

// Injector carries out a [Plan].
type Injector struct {
	world    *sim.World
	cluster  Cluster
	plan     Plan
	healAt   time.Duration
	cutShort bool         // by Heal
	due      []*injection // those whose time has come, in order
	// waiting is the faults whose trigger has not come. triggered is the faults that start after this event.
	waiting, triggered []*injection
	awaitingISR        []*injection
}

// injection is one fault, and the means to end it.
type injection struct {
	model.AppliedFault
	undo []func()
	late bool // its trigger came, but its wait runs past the healing
}

// Inject schedules the start and the end of every fault. At one instant, faults end
// before others start, and they start in the order written, the scripted ones first.
func Inject(world *sim.World, cluster Cluster, plan Plan) *Injector {
	in := &Injector{world: world, cluster: cluster, plan: plan, healAt: plan.HealAt}
	var all []*injection
	for i, f := range slices.Concat(plan.Scripted, plan.Drawn) {
		next := &injection{AppliedFault: model.AppliedFault{Fault: f, Drawn: i >= len(plan.Scripted)}}
		if f.Triggered() {
			in.waiting = append(in.waiting, next)
		} else {
			all = append(all, next)
		}
	}
	slices.SortStableFunc(all, func(a, b *injection) int { return cmp.Compare(a.At, b.At) })

	// The faults that healing cuts short still end in the order that they would have.
	byEnd := slices.Clone(all)
	slices.SortStableFunc(byEnd, func(a, b *injection) int { return cmp.Compare(a.plannedEnd(), b.plannedEnd()) })
	for _, f := range byEnd {
		if !in.waitsForISR(f) {
			in.scheduleEnd(f)
		}
	}
	for _, f := range all {
		world.At(min(f.At, plan.HealAt), func() {
			if !in.waitsForISR(f) {
				in.start(f)
			} else if in.awaitingISR = append(in.awaitingISR, f); len(in.awaitingISR) == 1 {
				in.startWhenInSync()
			}
		})
	}
	if len(in.waiting) > 0 {
		cluster.Watch(in.hit)
		world.At(plan.HealAt, in.reportUntriggered)
	}
	return in
}

// Heal begins the healing phase now, if that is sooner than planned. A fault whose time
// has not come is dropped.
func (in *Injector) Heal() {
	if in.world.Now() >= in.healAt {
		return
	}
	in.healAt, in.cutShort, in.waiting = in.world.Now(), true, nil
	for _, f := range in.due {
		if !in.lasts(f) {
			f.Ended = min(f.Ended, in.healAt)
			in.end(f)
		}
	}
}

// Applied returns the faults whose time has come, in the order that they fired.
// Ended is when a fault ends, which for one that still lasts lies ahead.
func (in *Injector) Applied() []model.AppliedFault {
	applied := make([]model.AppliedFault, len(in.due))
	for i, f := range in.due {
		applied[i] = f.AppliedFault
	}
	return applied
}

func (f *injection) plannedEnd() time.Duration {
	if f.For == 0 || f.At > model.Never-f.For {
		return model.Never
	}
	return f.At + f.For
}

func (in *Injector) lasts(f *injection) bool { return in.plan.Forever && f.For == model.Never }

func (in *Injector) endOf(f *injection) time.Duration {
	if in.lasts(f) {
		return model.Never
	}
	return min(f.plannedEnd(), in.healAt)
}

func (in *Injector) scheduleEnd(f *injection) {
	if !instantaneous(f.Verb) && !in.lasts(f) {
		in.world.At(in.endOf(f), func() { in.end(f) })
	}
}

func (in *Injector) waitsForISR(f *injection) bool { return f.WaitForISR && in.plan.InSync != nil }

func (in *Injector) start(f *injection) {
	if in.cutShort {
		return
	}
	in.due = append(in.due, f)
	f.Ended = f.At
	if f.late || f.At > in.healAt || f.At == in.healAt && (f.Drawn || f.Optional) {
		in.world.Tracef("fault", "%v: comes too late", f.Fault)
		return
	}
	in.world.Tracef("fault", "%v", f.Fault)
	in.strike(f)
	switch {
	case len(f.Struck) == 0:
		in.world.Tracef("fault", "%v: finds nothing to strike", f.Fault)
	case !slices.Equal(f.Struck, []model.Target{f.Target}):
		in.world.Tracef("fault", "%v is %v", f.Target, f.Struck)
	}
	if len(f.undo) > 0 {
		f.Ended = in.endOf(f)
	}
	if len(f.undo) > 0 && f.At == in.healAt && !in.lasts(f) { // the event that was to end it has passed
		in.world.At(in.healAt, func() { in.end(f) })
	}
}

func (in *Injector) end(f *injection) {
	if len(f.undo) == 0 {
		return
	}
	in.world.Tracef("fault", "ends: %v", f.Fault)
	for _, undo := range f.undo {
		undo()
	}
	f.undo = nil
}
