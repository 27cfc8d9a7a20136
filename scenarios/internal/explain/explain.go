// Package explain finds what would have prevented each story of a run. It runs the same seed
// again with the settings that bear on the story's cause, since only a run can say whether they help.
package explain

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios/internal/engine"
	"github.com/kafkasim/kafkasim/scenarios/internal/runner"
)

// Run runs one seed of a scenario, and gives each story in the report its trials.
func Run(ctx context.Context, s *runner.Scenario, seed model.Seed) (*model.RunReport, error) {
	run, err := s.Run(seed, engine.Options{Explain: true, Context: ctx})
	if err != nil {
		return run, err
	}
	config, err := s.Configuration()
	if err != nil {
		return nil, err
	}
	rr := &rerunner{ctx: ctx, scenario: s, config: config, original: run, tried: map[string]*model.Trial{}}
	for i := range run.Stories {
		story := &run.Stories[i]
		if len(run.Causes.Of(story.Fate)) == 0 { // only loss, skips and duplicates have remedies to try
			continue
		}
		if story.Trials = rr.search(story); rr.err != nil {
			return nil, rr.err
		}
	}
	return run, nil
}

// rerunner runs one seed again under sets of remedies, and runs each set only once.
type rerunner struct {
	ctx      context.Context
	scenario *runner.Scenario
	config   *runner.Configuration
	original *model.RunReport
	tried    map[string]*model.Trial // nil for changes that cannot be made, or change nothing
	err      error
}

// search tries each remedy for the story's cause alone. If none is enough, it tries every
// remedy for the run's causes at once, and then takes away those that are not needed.
func (rr *rerunner) search(story *model.Story) []model.Trial {
	trials := []model.Trial{}
	direct := remediesFor(story.Cause, rr.config.Setup)
	for _, r := range direct {
		if trial, ok := rr.try(story.Fate, r); ok {
			if trials = append(trials, trial); trial.Prevents {
				return trials
			}
		}
	}
	all := rr.combine(story.Fate, direct, trials)
	best, ok := rr.try(story.Fate, all...)
	if !ok || slices.ContainsFunc(trials, func(t model.Trial) bool { return slices.Equal(t.Changes, best.Changes) }) {
		return trials
	}
	for i := len(all) - 1; best.Prevents && i >= 0; i-- {
		fewer := slices.Delete(slices.Clone(all), i, i+1)
		if trial, ok := rr.try(story.Fate, fewer...); ok && trial.Prevents {
			all, best = fewer, trial
		}
	}
	return append(trials, best)
}

// combine returns as many remedies for a fate as go together, the mildest first.
// One remedy can bring another cause to light, so the causes in the trials count too.
func (rr *rerunner) combine(fate model.Fate, direct []remedy, trials []model.Trial) (all []remedy) {
	var causes model.CauseCounts
	causes.Add(rr.original.Causes.Of(fate))
	for _, trial := range trials {
		causes.Add(trial.Causes.Of(fate))
	}
	candidates := slices.Clone(direct)
	for _, cause := range causes.Sorted() {
		candidates = append(candidates, remediesFor(cause, rr.config.Setup)...)
	}
	if rr.original.Counts.Lost+rr.original.Counts.ReadThenLost > 0 {
		candidates = append(candidates, durabilityRemedies(rr.config.Setup)...)
	}
	for _, r := range candidates {
		if more := append(slices.Clone(all), r); !slices.Contains(all, r) && rr.configure(more) != nil {
			all = more
		}
	}
	return all
}

// try returns the outcome of some remedies, unless they cannot be applied.
func (rr *rerunner) try(fate model.Fate, remedies ...remedy) (model.Trial, bool) {
	changes := asShown(remedies, rr.config.Setup)
	key := strings.Join(changes, "\n")
	trial, known := rr.tried[key]
	if !known && rr.err == nil {
		if trial, rr.err = rr.run(rr.configure(remedies)); trial != nil {
			trial.Changes = changes
		}
		rr.tried[key] = trial
	}
	if trial == nil {
		return model.Trial{}, false
	}
	judged, before := *trial, rr.original.Counts
	judged.Prevents = len(trial.Causes.Of(fate)) == 0 && trial.Verdict.Sound() &&
		trial.Counts.Unavailable <= before.Unavailable && trial.Counts.Lost <= before.Lost
	return judged, true
}

func (rr *rerunner) run(config *runner.Configuration) (*model.Trial, error) {
	if err := rr.ctx.Err(); err != nil || config == nil {
		return nil, err
	}
	outcome, err := config.Run(rr.original.Seed, engine.Options{SkipPorcupine: true, Context: rr.ctx})
	if _, refused := errors.AsType[*model.InputError](err); refused { // the cluster does not get ready with these remedies
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	r := outcome.Result
	trial := &model.Trial{Verdict: r.Verdict, Writes: r.Writes, Reads: r.Reads, Counts: r.Counts, Causes: r.Causes, Metrics: r.Metrics}
	if config.Args != nil {
		trial.Reproduce = config.Command("run", r.Seed)
	}
	return trial, nil
}

// configure returns nil for remedies that the release or a client refuses, or that are in force already.
func (rr *rerunner) configure(remedies []remedy) *runner.Configuration {
	s := rr.scenario
	changed := s.Quiet()
	var upgrade []model.Override
	for _, change := range changesOf(remedies) {
		switch o, err := model.ParseOverride(asSet(change, rr.config.Setup)); {
		case change == string(commitAfter):
			changed.Base = committingAfter(s.Base)
		case err != nil:
			return nil
		case o.Key == "kafka": // varied, so that the settings and modes that it has dropped are no error
			upgrade = []model.Override{o}
		default:
			changed.Set = append(changed.Set, o)
		}
	}
	config, err := changed.Configure(s.Variant, upgrade)
	if err != nil || sameSetup(*config.Setup, *rr.config.Setup) {
		return nil
	}
	if changed.Base != s.Base {
		config.Args = nil // no flag says this
	}
	return config
}

func sameSetup(a, b model.Setup) bool {
	a.Warnings, a.NotModelled = b.Warnings, b.NotModelled
	return reflect.DeepEqual(a, b)
}
