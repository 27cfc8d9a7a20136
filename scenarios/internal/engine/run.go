// Package engine runs one seed of a resolved scenario through its four phases (start, work,
// heal and settle), and has the checkers judge the history. It knows nothing of files, flags
// or other seeds.
//
// [Run] does all of this with simulated clients. Package realclients keeps its own clock, so
// it calls the steps in phases.go and settle.go one by one.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/kafkasim/kafkasim/broker"
	"github.com/kafkasim/kafkasim/checkers"
	"github.com/kafkasim/kafkasim/faults"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// Options adjusts a run without changing it. scenarios.RunOptions documents the fields that it shares.
type Options struct {
	Trace         io.Writer
	TraceMessages bool
	SkipPorcupine bool
	Explain       bool
	// Context, if set, ends the run early, with the context's own error.
	Context context.Context
}

// Until returns the options of a run that ends when a context does.
func (o Options) Until(ctx context.Context) Options {
	o.Context = ctx
	return o
}

// Outcome is a run's result, with the evidence that the result rests on.
type Outcome struct {
	Result   model.Result
	History  *model.History
	Facts    *model.Facts
	Outages  []model.Outage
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

// Run runs one seed and judges it.
func Run(setup *model.Setup, seed model.Seed, opts Options) (*Outcome, error) {
	return runOver(memory{}, setup, seed, opts)
}

// runOver does not wait for a run whose context has ended. The world stops by itself, but the checkers of
// a large run take seconds to finish. It does wait for a traced run, which must not write after the return.
func runOver(old memory, setup *model.Setup, seed model.Seed, opts Options) (*Outcome, error) {
	if opts.Context == nil {
		opts.Context = context.Background()
	}
	if err := opts.Context.Err(); err != nil {
		return nil, err
	}
	if opts.Context.Done() == nil || opts.Trace != nil {
		return simulate(old, setup, seed, opts)
	}
	var outcome *Outcome
	done := make(chan error, 1)
	go func() {
		var err error
		outcome, err = simulate(old, setup, seed, opts)
		done <- err
	}()
	select {
	case err := <-done:
		return outcome, err
	case <-opts.Context.Done():
		return nil, opts.Context.Err()
	}
}

func simulate(old memory, setup *model.Setup, seed model.Seed, opts Options) (outcome *Outcome, err error) {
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
	if err := WarmUp(s.world, s.cluster); errors.Is(err, sim.ErrStopped) {
		return nil, opts.Context.Err()
	} else if err != nil {
		return nil, fmt.Errorf("seed %d: %w", seed, err)
	}
	injector := faults.Inject(s.world, s.cluster, faults.PlanOf(setup, seed, s.cluster.InSync))
	stopped := s.workAndSettle(injector)
	if err := opts.Context.Err(); err != nil {
		return nil, err
	}

	outcome = &Outcome{}
	outcome.History, outcome.Facts = s.cluster.Evidence(cmp.Or(s.timeline, &model.Timeline{}).Samples)
	outcome.History.Faults = injector.Applied()
	run := checkers.Run{Setup: setup, History: outcome.History, Facts: outcome.Facts}
	end, endedAt := End(s.world, run.History), s.world.Now()
	s.world, s.cluster = nil, nil // so that the checkers can have the logs' memory
	report := checkers.Check(run, checkers.Options{SkipPorcupine: opts.SkipPorcupine, Explain: opts.Explain})
	if outcome.Stories, outcome.Timeline = report.Stories, s.timeline; opts.Explain {
		s.timeline.End, s.timeline.Witnesses, s.timeline.Outages = endedAt, report.Witnesses, report.Outages
	}
	outcome.Outages = report.Outages
	outcome.Result = Result(end, seed, run, report, s.usage, stopped)
	return outcome, nil
}

func newWorld(setup *model.Setup, seed model.Seed, opts Options, scratch []byte) *sim.World {
	options := WorldOptions(setup, seed)
	options.Trace, options.TraceMessages, options.Scratch = opts.Trace, opts.TraceMessages, scratch
	if opts.Context != nil {
		options.Stop = opts.Context.Done()
	}
	return sim.NewWorld(options)
}

// workAndSettle runs the workload and its faults, lets the healed cluster settle, and reads it back.
func (s *simulation) workAndSettle(injector *faults.Injector) error {
	before := s.cluster.Usage()
	if err := s.work(); err != nil {
		return err
	}
	s.cluster.LeaveOut(injector.Applied())
	s.world.Tracef("run", "the faults are healed; waiting for the cluster to settle")
	healed := Healed{Setup: s.setup, World: s.world, Cluster: s.cluster, Faults: injector.Applied(), Advance: s.advance, Stragglers: s.cluster.Stragglers()}
	var err error
	if s.cluster.History().Unsettled, err = healed.Settle(); err != nil {
		return err
	}
	s.usage = UsageSince(s.cluster, before)
	return healed.ReadBack()
}
