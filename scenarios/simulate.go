package scenarios

import (
	"fmt"
	"io"
	"runtime/debug"
	"slices"

	"github.com/kafkasim/kafkasim/broker"
	"github.com/kafkasim/kafkasim/checkers"
	"github.com/kafkasim/kafkasim/faults"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios/internal/phases"
	"github.com/kafkasim/kafkasim/sim"
)

// RunOptions adjusts a run without changing it.
type RunOptions struct {
	// Trace, if set, gets a line for each step that a machine takes.
	Trace io.Writer
	// TraceMessages adds a line for each message delivered.
	TraceMessages bool
	// SkipPorcupine checks linearizability by the linear pass alone, unless that finds something.
	SkipPorcupine bool
	// Explain fills in the report's Stories, without their trials, and its Timeline.
	Explain bool
}

// evidence is a run's result, with what it rests on.
type evidence struct {
	Result   model.Result
	History  *model.History
	Facts    *model.Facts
	Stories  []model.Story
	Timeline *model.Timeline
}

// simulation is one run on its way through the four phases.
type simulation struct {
	setup    *model.Setup
	world    *sim.World
	cluster  *broker.Cluster
	usage    sim.Usage       // from time 0 until the cluster has settled
	timeline *model.Timeline // nil unless asked for
}

// simulate runs one seed and judges it.
func simulate(setup *model.Setup, seed model.Seed, opts RunOptions) (*evidence, error) {
	return simulateOver(memory{}, setup, seed, opts)
}

func simulateOver(old memory, setup *model.Setup, seed model.Seed, opts RunOptions) (outcome *evidence, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			outcome, err = nil, fmt.Errorf("seed %d: a bug in kafkasim: %v\n%s", seed, cause, debug.Stack())
		}
	}()
	s := &simulation{setup: setup, world: newWorld(setup, seed, opts, old.files)}
	s.cluster = broker.NewCluster(s.world, setup, broker.Options{OldHistory: old.history, OldFacts: old.facts})
	if opts.Explain {
		s.timeline = newTimeline(setup)
	}
	if err := phases.WarmUp(s.world, s.cluster); err != nil {
		return nil, fmt.Errorf("seed %d: %w", seed, err)
	}
	injector := faults.Inject(s.world, s.cluster, faults.Plan{Scripted: setup.Faults, Drawn: faults.Draw(setup, seed), HealAt: setup.Duration})
	stopped := s.workAndSettle()

	outcome = &evidence{History: s.cluster.History(), Facts: s.cluster.Facts()}
	outcome.History.Faults = injector.Applied()
	run := checkers.Run{Setup: setup, History: outcome.History, Facts: outcome.Facts}
	end, endedAt := phases.End(s.world, run.History), s.world.Now()
	s.world, s.cluster = nil, nil // so that the checkers can have the logs' memory
	report := checkers.Check(run, checkers.Options{SkipPorcupine: opts.SkipPorcupine, Explain: opts.Explain})
	if outcome.Stories, outcome.Timeline = report.Stories, s.timeline; opts.Explain {
		s.timeline.End, s.timeline.Witnesses = endedAt, report.Witnesses
	}
	outcome.Result = phases.Result(end, seed, run, report, s.usage, stopped)
	return outcome, nil
}

func newWorld(setup *model.Setup, seed model.Seed, opts RunOptions, scratch []byte) *sim.World {
	options := phases.WorldOptions(setup, seed)
	options.Trace, options.TraceMessages, options.Scratch = opts.Trace, opts.TraceMessages, scratch
	return sim.NewWorld(options)
}

// workAndSettle runs the workload and its faults, lets the healed cluster settle, and reads it back.
func (s *simulation) workAndSettle() error {
	before := s.cluster.Usage()
	if err := s.work(); err != nil {
		return err
	}
	s.world.Tracef("run", "every fault has ended; waiting for the cluster to settle")
	settled := func() bool { return phases.Settled(s.cluster) }
	if err := phases.Await(s.world, s.advance, phases.SettleLimit(s.setup, s.cluster.History()), settled); err != nil {
		return err
	}
	s.usage = phases.UsageSince(s.cluster, before)
	s.cluster.History().Unsettled = slices.Collect(s.cluster.Stragglers())
	return phases.ReadBack(s.world, s.advance, s.cluster)
}
