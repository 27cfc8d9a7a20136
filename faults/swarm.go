package faults

import (
	"cmp"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// SwarmOptions narrows what [Swarm] draws.
type SwarmOptions struct {
	Verbs []model.Verb // default: every failure, reassign and elect-preferred
	// Operations also draws the other actions of an operator by default. They change settings, and delete records on purpose.
	Operations bool
}

// Swarm draws a plan that hunts for bugs, so its runs must never count toward a rate. It takes only
// a few verbs, so that each comes often, and aims many faults at moments of the protocol.
//
// Every choice comes from choose, which returns a number in [0, n). Lower numbers give
// fewer faults. The first tenth of the duration is left alone.
func Swarm(setup *model.Setup, choose func(n int) int, opts SwarmOptions) []model.Fault {
	const mostVerbs, mostFaults = 5, 10
	next := func() *random { return &random{sim.NewRand(uint64(choose(1<<30)), "swarm"), setup} }
	verbs := make([]model.Verb, 1+choose(mostVerbs))
	for i := range verbs {
		if len(opts.Verbs) > 0 {
			verbs[i] = opts.Verbs[choose(len(opts.Verbs))]
		} else {
			verbs[i] = next().verb()
		}
	}
	// Faults crowd into a stretch, since bugs live where they overlap.
	r := next()
	from := r.between(setup.Duration/10, setup.Duration/2)
	to := min(from+r.logUniform(setup.Duration/32, setup.Duration), setup.Duration-setup.Duration/20)
	// A group that resets to latest skips records if a restarted member goes wrong, so it is struck more often.
	onConsumers := choose(5) == 4 || slices.ContainsFunc(setup.Groups, resetsToLatest) && choose(3) == 2
	repeats := choose(5) == 4
	var plan []model.Fault
	for range 1 + choose(mostFaults) {
		r := next()
		f := r.swarmFault(r.between(from, to), verbs[r.IntN(len(verbs))], onConsumers)
		if f.Target == noTarget {
			continue
		}
		if r.oneIn(3) {
			r.addTrigger(&f, from)
		}
		plan = append(plan, f)
		if f.Verb == model.Corrupt && !f.Triggered() && opts.allow(model.Kill) && r.oneIn(2) {
			// Only recovery checks the log, so the broker has to restart to meet the damage.
			if f.Target.Kind == model.TargetDisk {
				f.Target = broker(model.BrokerID(f.Target.Index))
			}
			plan = append(plan, model.Fault{At: r.between(f.At, to), For: r.length(setup.Duration / 10), Verb: model.Kill, Target: f.Target, Optional: true})
		}
	}
	if repeats && len(plan) > 0 {
		plan = next().repeat(plan[0], min(len(plan), mostFaults)+2)
	}
	if opts.allow(model.PowerLoss) && choose(16) == 15 {
		plan = append(plan, next().tornOutage(from, to))
	}
	if len(setup.Voters) > 1 && choose(2) == 1 {
		plan = append(plan, next().elections(from, to, opts)...)
	}
	if setup.Disks > 1 && choose(2) == 1 {
		plan = append(plan, next().diskFailure(from, to, opts)...)
	}
	if setup.Brokers > 1 && opts.allow(model.Stop) && opts.allow(model.Slow) && choose(16) == 15 {
		plan = append(plan, next().lateProposal()...)
	}
	if setup.Brokers > 1 && opts.allow(model.Stop) && opts.allow(model.Slow) && choose(32) == 31 {
		plan = append(plan, next().lateFetch()...)
	}
	if len(plan) > 0 && choose(16) == 15 {
		if f := &plan[choose(len(plan))]; !instantaneous(f.Verb) && f.Verb != model.FailProcessing {
			f.For = model.Never
		}
	}
	if opts.allow(model.Pause) && choose(4) == 3 {
		plan = append(plan, next().evictions(from)...)
	}
	endings := slices.DeleteFunc([]model.Verb{model.Stop, model.Kill}, func(v model.Verb) bool { return !opts.allow(v) })
	for i := range setup.Groups {
		if group := &setup.Groups[i]; len(endings) > 0 && !group.Real && groupMoments(group) != nil && choose(2) == 1 {
			plan = append(plan, next().restartsInPlace(group, from, to, endings)...)
		}
	}
	for i := range setup.Groups {
		if group := &setup.Groups[i]; group.OnError != "" && !group.Real && opts.allow(model.FailProcessing) {
			for range 1 + choose(3) {
				r := next()
				member := model.Target{Kind: model.TargetConsumer, Name: group.Name, Index: 1 + r.IntN(group.Members)}
				plan = append(plan, model.Fault{At: r.between(from, to), For: r.length(setup.Duration / 3), Verb: model.FailProcessing, Target: member, Optional: true})
			}
		}
	}
	if len(setup.Groups) > 0 && setup.Broker.OffsetsRetention < setup.Duration/2 && len(endings) > 0 && choose(2) == 1 {
		plan = append(plan, next().offsetsExpire(endings)...)
	}
	if opts.Operations && len(opts.Verbs) == 0 && choose(3) == 2 {
		for range 1 + choose(3) {
			plan = append(plan, next().operation(from, to)...)
		}
	}
	slices.SortStableFunc(plan, func(a, b model.Fault) int { return cmp.Compare(a.At, b.At) })
	return plan
}

func (o SwarmOptions) allow(verb model.Verb) bool {
	return len(o.Verbs) == 0 || slices.Contains(o.Verbs, verb)
}

func resetsToLatest(g model.GroupSetup) bool { return g.Config.AutoOffsetReset == model.ResetLatest }

// swarmFault draws a fault's target, length and options. It draws some that the chaos profile does not.
func (r *random) swarmFault(at time.Duration, verb model.Verb, onConsumers bool) model.Fault {
	if verb.Operation() && verb != model.Reassign && verb != model.ElectPreferred {
		return r.action(at, verb)
	}
	f := model.Fault{At: at, Verb: verb, Target: r.targetOf(verb), Optional: true}
	if member := r.consumer(); verb == model.FailProcessing || onConsumers && member != noTarget && strikesClients(verb) && !r.oneIn(4) {
		f.Target = member
	}
	if !instantaneous(verb) {
		f.For = r.length(r.setup.Duration / 3)
	}
	r.addOptions(&f)
	if verb == model.Reset {
		f.From = r.farEnds(f.Target)
	}
	if verb == model.Reassign && len(f.To) < r.setup.Brokers && r.oneIn(3) {
		f.To = slices.Clip(r.brokerOrder()[:len(f.To)+1])
	}
	return f
}

// addTrigger makes a fault wait for a risky step of the protocol, and often strike the machine that takes the
// step.
func (r *random) addTrigger(f *model.Fault, from time.Duration) {
	moments := []model.Probe{
		model.ProbeUnsyncedAppend, model.ProbeCommit, model.ProbeElection, model.ProbeBecomeLeader, model.ProbeFollow,
		model.ProbeISRProposal, model.ProbeISRShrink, model.ProbeISRExpand, model.ProbeTruncation, model.ProbeRecovery,
		model.ProbeFence, model.ProbeRebalance,
	}
	if slices.ContainsFunc(r.setup.Producers, func(p model.ProducerSetup) bool { return p.Config.TransactionalID != "" }) {
		// This is the only moment of a transaction, and it stands against twelve others.
		moments = append(moments, slices.Repeat([]model.Probe{model.ProbeTransactionDecided}, 4)...)
	}
	for i := range r.setup.Groups {
		moments = append(moments, groupMoments(&r.setup.Groups[i])...)
	}
	f.When.Probe = moments[r.IntN(len(moments))]
	if f.When.Probe != model.ProbeUnsyncedAppend && f.When.Probe != model.ProbeCommit {
		f.At = r.between(from, f.At) // the others come seldom
	}
	if r.oneIn(3) {
		f.When.After = r.logUniform(100*time.Microsecond, time.Second)
	}
	byController := slices.Contains([]model.Probe{model.ProbeElection, model.ProbeISRShrink, model.ProbeISRExpand, model.ProbeFence}, f.When.Probe)
	if !f.Verb.Operation() && !byController && !isClient(f.Target) && !isVoter(f.Target) && f.Target.Kind != model.TargetDisk && !r.oneIn(3) {
		f.Target = model.Target{Kind: model.TargetIt}
	}
}

// repeat makes n copies of a fault, each of which starts at about the end of the last. A target such as a leader
// has moved by then, so replicas fail in turn, each before the others recover.
func (r *random) repeat(f model.Fault, n int) []model.Fault {
	period := r.between(r.setup.Duration/30, r.setup.Duration/5)
	if f.At = r.setup.Duration / 10; !instantaneous(f.Verb) {
		f.For = r.between(period*3/4, period*5/4)
	}
	var plan []model.Fault
	for ; len(plan) < n && f.At < r.setup.Duration; f.At += period {
		plan = append(plan, f)
	}
	return plan
}

func strikesClients(verb model.Verb) bool {
	return slices.Contains([]model.Verb{model.Stop, model.Kill, model.PowerLoss, model.Pause, model.Isolate, model.Slow, model.Hold, model.Reset}, verb)
}
