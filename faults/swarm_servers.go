package faults

import (
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/model"
)

// This file draws the faults on servers that show a bug only together, and that chance would seldom combine.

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
	case opts.allow(model.DiskError) && r.flushesEachWrite() && r.oneIn(2):
		// Only an fsync that is under way can fail between a leader's append and its answer.
		leader := r.partition(model.TargetLeader)
		f.Verb, f.Target = model.DiskError, model.Target{Kind: model.TargetIt}
		f.When = model.Trigger{Probe: model.ProbeUnsyncedAppend, Partition: model.Target{Kind: model.TargetPartition, Name: leader.Name, Index: leader.Index}, Where: leader}
	case opts.allow(model.Isolate) && r.oneIn(4):
		cut := model.Fault{At: f.At, For: f.For, Verb: model.Isolate, Target: broker(model.BrokerID(f.Target.Index)), From: []model.Target{allVoters}, Optional: true}
		return []model.Fault{cut, f}
	case opts.allow(model.Kill) && r.oneIn(2):
		if opts.allow(model.Wipe) && r.oneIn(2) { // only a dead disk cannot even be read at the start
			f.Verb = model.Wipe
		}
		f.For = roundedLength(r.setup.Duration) // the next start waits for the broker's session to end
		at := min(f.At+r.length(time.Second), to)
		return []model.Fault{f, {At: at, For: r.length(time.Second), Verb: model.Kill, Target: broker(model.BrokerID(f.Target.Index)), Optional: true}}
	case r.oneIn(2):
		f.When.Probe = model.ProbeUnsyncedAppend
	}
	return []model.Fault{f}
}

func (r *random) flushesEachWrite() bool {
	return slices.ContainsFunc(r.setup.Topics, func(t model.TopicSetup) bool { return t.Config.FlushMessages == 1 })
}

// lateProposal restarts a broker, and again as a leader asks to add it to an ISR. That request is delayed until the broker is
// back (KIP-903). Each start waits for the last session to end, so the plan begins early.
func (r *random) lateProposal() []model.Fault {
	first := model.Fault{At: r.setup.Duration / 10, For: r.length(time.Second), Verb: model.Stop, Target: r.broker(), Optional: true}
	again := first
	again.At, again.When.Probe = min(first.At+first.For, r.setup.Duration), model.ProbeISRProposal
	// A hold would miss the request if its connection has yet to be made.
	back := r.restartTime() + first.For
	delay := model.Fault{
		At: again.At, When: again.When, For: time.Millisecond, By: roundedLength(r.between(back, back+2*time.Second)),
		Verb: model.Slow, Target: model.Target{Kind: model.TargetIt}, From: []model.Target{allVoters}, Optional: true,
	}
	return []model.Fault{first, delay, again}
}

// lateFetch restarts a follower, and delays its last fetch until it can be back in the ISR (KIP-903).
func (r *random) lateFetch() []model.Fault {
	follower := r.broker()
	when := model.Trigger{Probe: model.ProbeUnsyncedAppend, Where: follower} // its next fetch follows at once, or after an fsync
	delay := model.Fault{
		At: r.setup.Duration / 10, When: when, For: roundedLength(time.Millisecond + 4*r.setup.Hardware.Disk.Fsync),
		Verb: model.Slow, Target: follower, From: []model.Target{allBrokers}, Optional: true,
	}
	when.After = delay.For
	stop := model.Fault{At: delay.At, When: when, For: r.length(time.Second), Verb: model.Stop, Target: follower, Optional: true}
	back := r.restartTime() + stop.For
	delay.By = roundedLength(r.between(back, back+5*time.Second))
	return []model.Fault{delay, stop}
}

// restartTime is how long a broker can need to register again, since it has to wait for its last session to end.
func (r *random) restartTime() time.Duration {
	return min(r.setup.Broker.SessionTimeout, r.setup.Duration) + r.setup.Hardware.Startup.Process
}
