// Package search looks for runs that fail, and makes the scenario of such a run small. Package
// swarm draws and mutates the scenarios to try, package corpus chooses which to mutate, and
// package shrink chooses the edits to try on a scenario.
package search

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios/internal/input"
	"github.com/kafkasim/kafkasim/scenarios/internal/runner"
	"github.com/kafkasim/kafkasim/scenarios/internal/sweep"
)

// DefaultExploreSeeds is how many seeds [Explore] tries, unless it is given a number or a time.
const DefaultExploreSeeds = 10_000

// ExploreOptions has the fields of scenarios.ExploreOptions, which documents them.
type ExploreOptions struct {
	sweep.Options
	For       time.Duration
	Bug       model.Bug
	Verbs     []model.Verb
	KeepGoing bool
	NoShrink  bool
}

// Explore hunts for broken promises, as scenarios.Explore describes. If s is nil, each seed draws a whole scenario.
func Explore(ctx context.Context, s *runner.Scenario, opts ExploreOptions) (*model.Exploration, error) {
	h, err := newHunt(s, opts)
	if err != nil {
		return nil, err
	}
	if err = h.search(ctx); err == nil && !opts.NoShrink {
		err = h.shrinkFinds(ctx)
	}
	if err != nil && !errors.Is(err, ctx.Err()) {
		return nil, err
	}
	h.Partial = err != nil
	return &h.Exploration, err
}

// hunt is an exploration under way.
type hunt struct {
	model.Exploration
	opts  ExploreOptions
	base  *model.Scenario // with the user's settings; nil if each seed draws its own
	args  []string        // what makes kafkasim hunt in the same way
	seeds sweep.SeedRange
	// found is the scenario of each of the Finds, before shrinking.
	found []*model.Scenario
}

func newHunt(s *runner.Scenario, opts ExploreOptions) (*hunt, error) {
	if err := checkExploreOptions(opts); err != nil {
		return nil, err
	}
	h := &hunt{opts: opts, Exploration: model.Exploration{
		Version: model.ResultVersion, Kind: model.ExplorationKind, Engine: model.EngineVersion, Shard: opts.Shard,
		Bug: opts.Bug, Verbs: opts.Verbs, KeepGoing: opts.KeepGoing, Finds: []model.Find{},
	}}
	var setup *model.Setup
	if s == nil {
		s = &runner.Scenario{Base: model.DefaultScenario()}
	} else {
		config, err := s.Configuration()
		if err != nil {
			return nil, err
		}
		h.Scenario, h.base, h.args, setup = s.String(), config.Scenario, config.Args, config.Setup
		h.Bug = cmp.Or(h.Bug, h.base.Bug)
	}
	if opts.Bug != "" {
		h.args = append(h.args, "--bug", string(opts.Bug))
	}
	for _, verb := range opts.Verbs {
		h.args = append(h.args, "--faults", string(verb))
	}
	most := DefaultExploreSeeds
	if opts.For > 0 {
		most = runner.MaxSeeds
	}
	var err error
	if h.seeds, err = sweep.SeedsOf(s, opts.Options, most); err != nil {
		return nil, err
	}
	h.FirstSeed, h.Seeds = h.seeds.First, h.seeds.N
	if opts.Shard != (model.Shard{}) {
		skipped, own := opts.Shard.Slice(h.seeds.N)
		h.seeds = sweep.SeedRange{First: h.seeds.First + model.Seed(skipped), N: own}
		h.Fingerprint, err = sweep.Fingerprint(setup, h.args, h.KeepGoing, opts.NoShrink)
	}
	return h, err
}

func checkExploreOptions(opts ExploreOptions) error {
	if opts.For < 0 {
		return input.Errorf("for is %v; want a time above 0, such as 1m", opts.For)
	}
	if opts.For > 0 && opts.Shard != (model.Shard{}) {
		return input.Errorf("a shard cannot end by the clock, or merging would leave gaps; give a number of seeds")
	}
	if opts.Bug != "" && !slices.Contains(model.Bugs(), opts.Bug) {
		return input.Errorf("bug is %q; want one of %s", opts.Bug, input.List(model.Bugs()))
	}
	for _, verb := range opts.Verbs {
		if !slices.Contains(model.Verbs(), verb) {
			return input.Errorf("a fault is %q; want one of %s", verb, input.List(model.Verbs()))
		}
	}
	return sweep.CheckShard(opts.Shard)
}
