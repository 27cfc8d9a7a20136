package scenarios

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios/internal/remedy"
)

// ExplainOptions adjusts [Explain]. The zero value is the most thorough.
type ExplainOptions struct {
	// SkipTrials leaves out the search for what would have prevented each story,
	// which runs the seed again up to a few dozen times.
	SkipTrials bool
}

// Explain runs one seed of a scenario, and tells how its records came to be lost, skipped
// or duplicated. For each story it runs the same seed again with changes that bear on
// the cause, until one prevents it. The context is heeded between runs.
func Explain(ctx context.Context, s *Scenario, seed model.Seed, opts ExplainOptions) (*model.RunReport, error) {
	run, err := Run(s, seed, RunOptions{Explain: true})
	if err != nil || opts.SkipTrials {
		return run, err
	}
	config, err := s.configure(s.opts.Variant, nil)
	if err != nil {
		return nil, err
	}
	l := &laboratory{ctx: ctx, scenario: s, config: config, original: run, tried: map[string]*model.Trial{}}
	for i := range run.Stories {
		story := &run.Stories[i]
		if story.Trials = l.search(story); l.err != nil {
			return nil, l.err
		}
	}
	return run, nil
}

// laboratory runs one seed under changes, each set of them once.
type laboratory struct {
	ctx      context.Context
	scenario *Scenario
	config   *configuration
	original *model.RunReport
	tried    map[string]*model.Trial // nil for changes that cannot be made, or change nothing
	err      error
}

// search tries each remedy for the story's cause alone. If none is enough, it tries every
// remedy for the run's causes at once, and then takes away those that are not needed.
func (l *laboratory) search(story *model.Story) []model.Trial {
	trials := []model.Trial{}
	direct := remedy.For(story.Cause, l.config.setup)
	for _, r := range direct {
		if trial, ok := l.try(story.Fate, r); ok {
			if trials = append(trials, trial); trial.Prevents {
				return trials
			}
		}
	}
	all := l.combine(story.Fate, direct, trials)
	best, ok := l.try(story.Fate, all...)
	if !ok || slices.ContainsFunc(trials, func(t model.Trial) bool { return slices.Equal(t.Changes, best.Changes) }) {
		return trials
	}
	for i := len(all) - 1; best.Prevents && i >= 0; i-- {
		fewer := slices.Delete(slices.Clone(all), i, i+1)
		if trial, ok := l.try(story.Fate, fewer...); ok && trial.Prevents {
			all, best = fewer, trial
		}
	}
	return append(trials, best)
}

// combine returns as many remedies for a fate as go together, the mildest first.
// One remedy can bring another cause to light, so the causes in the trials count too.
func (l *laboratory) combine(fate model.Fate, direct []remedy.Remedy, trials []model.Trial) (all []remedy.Remedy) {
	var causes model.CauseCounts
	causes.Add(l.original.Causes.Of(fate))
	for _, trial := range trials {
		causes.Add(trial.Causes.Of(fate))
	}
	candidates := slices.Clone(direct)
	for _, cause := range causes.Sorted() {
		candidates = append(candidates, remedy.For(cause, l.config.setup)...)
	}
	if l.original.Counts.Lost+l.original.Counts.ReadThenLost > 0 {
		candidates = append(candidates, remedy.Durability(l.config.setup)...)
	}
	for _, r := range candidates {
		if more := append(slices.Clone(all), r); !slices.Contains(all, r) && l.configure(more) != nil {
			all = more
		}
	}
	return all
}

// try returns the outcome of some remedies, unless they cannot be applied.
func (l *laboratory) try(fate model.Fate, remedies ...remedy.Remedy) (model.Trial, bool) {
	changes := remedy.Changes(remedies)
	key := strings.Join(changes, "\n")
	trial, known := l.tried[key]
	if !known && l.err == nil {
		if trial, l.err = l.run(l.configure(remedies)); trial != nil {
			trial.Changes = changes
		}
		l.tried[key] = trial
	}
	if trial == nil {
		return model.Trial{}, false
	}
	judged, before := *trial, l.original.Counts
	judged.Prevents = len(trial.Causes.Of(fate)) == 0 && trial.Verdict.Sound() &&
		trial.Counts.Unavailable <= before.Unavailable && trial.Counts.Lost <= before.Lost
	return judged, true
}

func (l *laboratory) run(config *configuration) (*model.Trial, error) {
	if err := l.ctx.Err(); err != nil || config == nil {
		return nil, err
	}
	outcome, err := config.run(l.original.Seed, RunOptions{SkipPorcupine: true})
	if _, refused := errors.AsType[*model.InputError](err); refused { // the cluster does not get ready with these remedies
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	r := outcome.Result
	trial := &model.Trial{Verdict: r.Verdict, Counts: r.Counts, Causes: r.Causes, Metrics: r.Metrics}
	if config.args != nil {
		trial.Reproduce = config.command("run", r.Seed)
	}
	return trial, nil
}

// configure returns nil for remedies that the release or a client refuses, or that are in force already.
func (l *laboratory) configure(remedies []remedy.Remedy) *configuration {
	s := l.scenario
	changed := &Scenario{name: s.name, base: s.base, opts: s.opts, files: s.files, set: slices.Clone(s.set)}
	var upgrade []model.Override
	for _, change := range remedy.Changes(remedies) {
		switch o, err := model.ParseOverride(change); {
		case change == string(remedy.CommitAfter):
			changed.base = remedy.CommittingAfter(s.base)
		case err != nil:
			return nil
		case o.Key == "kafka": // varied, so that the settings and modes that it has dropped are no error
			upgrade = []model.Override{o}
		default:
			changed.set = append(changed.set, o)
		}
	}
	config, err := changed.configure(s.opts.Variant, upgrade)
	if err != nil || sameSetup(*config.setup, *l.config.setup) {
		return nil
	}
	if changed.base != s.base {
		config.args = nil // no flag says this
	}
	return config
}

func sameSetup(a, b model.Setup) bool {
	a.Warnings, a.NotModelled = b.Warnings, b.NotModelled
	return reflect.DeepEqual(a, b)
}
