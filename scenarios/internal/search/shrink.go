package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios/internal/engine"
	"github.com/kafkasim/kafkasim/scenarios/internal/input"
	"github.com/kafkasim/kafkasim/scenarios/internal/ordered"
	"github.com/kafkasim/kafkasim/scenarios/internal/runner"
	"github.com/kafkasim/kafkasim/scenarios/internal/search/shrink"
)

// DefaultShrinkRuns is how many runs [Shrink] may spend unless it is told otherwise.
const DefaultShrinkRuns = 2000

// ShrinkOptions has the fields of scenarios.ShrinkOptions, which documents them.
type ShrinkOptions struct {
	Anomaly      model.AnomalyKind
	KeepSettings bool
	MaxRuns      int
	Workers      int
	Name         string
	Progress     func(done, total int64)
}

// Shrink returns a small scenario whose run has the same finding as one seed of s.
func Shrink(ctx context.Context, s *runner.Scenario, seed model.Seed, opts ShrinkOptions) (*model.ShrinkReport, error) {
	search, err := opts.search(ctx, seed)
	if err != nil {
		return nil, err
	}
	start, err := startOfSearch(s, seed)
	if err != nil {
		return nil, err
	}
	if start.Result, start.Applied = search.Run(start.Setup); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if recorded := start.Replay; recorded != nil && opts.Anomaly == "" && recorded.Finding.In(start.Result) {
		opts.Anomaly = recorded.Finding.Anomaly
	}
	if search.Finding, err = findingToKeep(start.Result, opts.Anomaly); err != nil {
		return nil, fmt.Errorf("seed %d of %s: %w", seed, s.String(), err)
	}
	outcome, err := shrink.Search(ctx, start, search)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}

	small := outcome.Best.Scenario
	small.Description = shrunkFrom(seed, s.Name, search.Finding)
	small.Record(outcome.Best.Result)
	if search.Finding.Anomaly != "" { // it need not be the run's first
		small.Replay.Finding, small.Expect = search.Finding, search.Finding.Expectation()
	}
	report := &model.ShrinkReport{
		Scenario: small, Finding: search.Finding, Runs: outcome.Runs, Minimal: outcome.Minimal,
		Before: extent(start), After: extent(outcome.Best),
	}
	saved, err := runner.New(cmp.Or(opts.Name, "shrunk.yaml"), small, runner.Options{})
	if err != nil {
		return nil, err
	}
	report.Run, err = saved.Run(seed, engine.Options{Context: ctx})
	if broke, ok := errors.AsType[*runner.RunError](err); ok {
		report.Error, err = broke.Error(), nil
	}
	return report, err
}

func shrunkFrom(seed model.Seed, name string, finding model.Finding) string {
	return fmt.Sprintf("Shrunk from seed %d of %s: %s.", seed, filepath.Base(name), finding)
}

func (o ShrinkOptions) search(ctx context.Context, seed model.Seed) (shrink.Options, error) {
	workers, err := ordered.Workers(o.Workers)
	if err != nil {
		return shrink.Options{}, err
	}
	search := shrink.Options{
		MaxRuns: cmp.Or(o.MaxRuns, DefaultShrinkRuns), KeepSettings: o.KeepSettings, Workers: workers,
		Run: func(setup *model.Setup) (model.Result, []model.AppliedFault) {
			outcome, err := engine.Run(setup, seed, engine.Options{Context: ctx})
			if err != nil {
				return runner.BrokenResult(seed, err), nil
			}
			return outcome.Result, outcome.History.Faults
		},
	}
	if o.Progress != nil {
		search.Progress = func(runs int) { o.Progress(int64(runs), int64(search.MaxRuns)) }
	}
	if search.MaxRuns < 1 {
		return search, input.Errorf("the most runs is %d; want at least 1", search.MaxRuns)
	}
	return search, nil
}

func findingToKeep(result model.Result, kind model.AnomalyKind) (model.Finding, error) {
	finding := result.Finding()
	asked := model.Finding{Verdict: result.Verdict, Anomaly: kind}
	switch {
	case result.Verdict == model.Held:
		return finding, input.Errorf("the run has no anomaly, so there is nothing to shrink; want a seed that has one")
	case kind == "":
		return finding, nil
	case !asked.In(result):
		return finding, input.Errorf("the run has no %s anomaly of the kind %q; its finding is %s", result.Verdict, kind, finding)
	}
	return asked, nil
}

func extent(t *shrink.Trial) model.Extent {
	e := model.Extent{
		Faults: len(t.Faults), Duration: model.Micros(t.Setup.Duration.Microseconds()), Records: t.Result.Counts.Offered,
		Brokers: t.Setup.Brokers, Clients: len(t.Producers), Events: t.Result.Events,
	}
	for i := range t.Setup.Topics {
		e.Partitions += len(t.Setup.Topics[i].Assignment)
	}
	for i := range t.Setup.Groups {
		e.Clients += t.Setup.Groups[i].Members
	}
	return e
}

// startOfSearch returns a run's scenario as it is read back from its text, so that what
// the search runs is what a saved file says.
func startOfSearch(s *runner.Scenario, seed model.Seed) (*shrink.Trial, error) {
	config, err := s.Configuration()
	if err != nil {
		return nil, err
	}
	text, err := config.Standalone(seed).Marshal()
	if err != nil {
		return nil, err
	}
	start := &shrink.Trial{}
	if start.Scenario, err = model.ParseScenario(s.Name, text); err != nil {
		return nil, err
	}
	start.Setup, err = start.Resolve()
	return start, err
}
