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

// tornOutage cuts the power of every broker, and keeps some of their dirty pages. No replica
// can then make up for what another's recovery throws away.
func (r *random) tornOutage(from, to time.Duration) model.Fault {
	f := model.Fault{At: r.between(from, to), For: r.length(r.setup.Duration / 10), Verb: model.PowerLoss, Target: allBrokers, Optional: true}
	if f.Pages = model.PagesPrefix; r.oneIn(2) {
		f.Pages = model.PagesRandom
	}
	return f
}

// elections takes the active controller away, and then strikes voters at the steps of the elections that follow.
func (r *random) elections(from, to time.Duration, opts SwarmOptions) (plan []model.Fault) {
	verbs := []model.Verb{model.Kill, model.PowerLoss, model.PowerLoss, model.Isolate, model.Isolate, model.Pause, model.Stop, model.SlowDisk, model.Wipe}
	if verbs = slices.DeleteFunc(verbs, func(v model.Verb) bool { return !opts.allow(v) }); len(verbs) == 0 {
		return nil
	}
	steps := []model.Probe{0, 0, model.ProbeVote, model.ProbeQuorumElection, model.ProbeControllerActive}
	at := r.between(from, to)
	for i := range 2 + r.IntN(3) {
		f := model.Fault{At: at, For: r.length(r.setup.Duration / 4), Verb: verbs[r.IntN(len(verbs))], Target: controller, Optional: true}
		switch step := steps[r.IntN(len(steps))]; {
		case i == 0:
		case step == 0: // a voter that is away beforehand falls behind
			f.At, f.Target = r.between(max(from, at-5*time.Second), at+time.Microsecond), r.voter()
		default:
			f.When.Probe, f.Target = step, model.Target{Kind: model.TargetIt}
		}
		r.addOptions(&f)
		plan = append(plan, f)
	}
	return plan
}

// diskFailure strikes one of a broker's disks, at times while the controller cannot hear of it, or
// during an fsync. Or the broker then restarts, and has to do without that disk.
func (r *random) diskFailure(from, to time.Duration, opts SwarmOptions) []model.Fault {
	verbs := [...]model.Verb{model.Wipe, model.DiskError, model.DiskFull}
	f := model.Fault{At: r.between(from, to), For: r.length(r.setup.Duration / 3), Verb: verbs[r.IntN(len(verbs))], Target: r.disk(), Optional: true}
	switch {
	case !opts.allow(f.Verb):
		return nil
	case opts.allow(model.Isolate) && r.oneIn(4):
		cut := model.Fault{At: f.At, For: f.For, Verb: model.Isolate, Target: broker(model.BrokerID(f.Target.Index)), From: []model.Target{allVoters}, Optional: true}
		return []model.Fault{cut, f}
	case opts.allow(model.Kill) && r.oneIn(3):
		f.For = roundedLength(r.setup.Duration) // the next start waits for the broker's session to end
		at := min(f.At+r.length(time.Second), to)
		return []model.Fault{f, {At: at, For: r.length(time.Second), Verb: model.Kill, Target: broker(model.BrokerID(f.Target.Index)), Optional: true}}
	case r.oneIn(3):
		f.When.Probe = model.ProbeUnsyncedAppend
	}
	return []model.Fault{f}
}

// lateProposal restarts a broker, and again as a leader asks to add it to an ISR. That request is delayed until the broker is
// back (KIP-903). Each start waits for the last session to end, so the plan begins early.
func (r *random) lateProposal() []model.Fault {
	first := model.Fault{At: r.setup.Duration / 10, For: r.length(time.Second), Verb: model.Stop, Target: r.broker(), Optional: true}
	again := first
	again.At, again.When.Probe = min(first.At+first.For, r.setup.Duration), model.ProbeISRProposal
	// A hold would miss the request if its connection has yet to be made.
	back := min(r.setup.Broker.SessionTimeout, r.setup.Duration) + r.setup.Hardware.Startup.Process + first.For
	delay := model.Fault{
		At: again.At, When: again.When, For: time.Millisecond, By: roundedLength(r.between(back, back+2*time.Second)),
		Verb: model.Slow, Target: model.Target{Kind: model.TargetIt}, From: []model.Target{allVoters}, Optional: true,
	}
	return []model.Fault{first, delay, again}
}

// evictions pauses the members of a group in turn, each for longer than its session. A member
// then wakes with work in hand for partitions that another has taken over.
func (r *random) evictions(from time.Duration) []model.Fault {
	if len(r.setup.Groups) == 0 {
		return nil
	}
	group := &r.setup.Groups[r.IntN(len(r.setup.Groups))]
	session := group.Config.SessionTimeout
	if group.Members < 2 || session > r.setup.Duration/2 {
		return nil
	}
	var plan []model.Fault
	for at := from; len(plan) < min(group.Members, 3) && at+session < r.setup.Duration; {
		member := model.Target{Kind: model.TargetConsumer, Name: group.Name, Index: len(plan) + 1}
		f := model.Fault{At: at, For: roundedLength(r.between(session, 2*session)), Verb: model.Pause, Target: member, Optional: true}
		plan, at = append(plan, f), at+f.For+r.between(0, session/2)
	}
	return plan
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
