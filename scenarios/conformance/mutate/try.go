package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios/conformance/mutate/internal/mutants"
	"github.com/kafkasim/kafkasim/scenarios/conformance/mutate/internal/trial"
)

// slowdownLimit is how many times the unmutated build's time a mutant may take for all its seeds.
const slowdownLimit = 5

// tester builds mutants and runs explore on them.
type tester struct {
	builder   trial.Builder
	request   trial.Request
	scratch   string
	unmutated result
	original  string // the unmutated program
}

// tryAll tries each chosen mutant that still needs a result, and returns the conditions under which it did so.
func tryAll(ctx context.Context, out io.Writer, o options, chosen []mutants.Mutant, results *results, judgements map[string]judgement) (conditions, error) {
	t, err := newTester(o)
	if err != nil {
		return conditions{}, err
	}
	defer remove(t.scratch)
	if err := t.tryUnmutated(ctx, out, results); err != nil {
		return conditions{}, err
	}
	under := t.unmutated.conditions
	var todo []mutants.Mutant
	for _, m := range chosen {
		if o.only || results.needs(m.ID, under, o.keepCaught, judgements[m.ID].harmless) {
			todo = append(todo, m)
		}
	}
	fmt.Fprintf(out, "Trying %d of %d mutants.\n", len(todo), len(chosen))

	var mu sync.Mutex
	done := 0
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(o.parallel)
	for _, m := range todo {
		group.Go(func() error {
			r, err := t.try(ctx, m)
			if err != nil {
				return fmt.Errorf("%s: %w", m.ID, err)
			}
			mu.Lock()
			defer mu.Unlock()
			done++
			fmt.Fprintf(out, "%d/%d %s\n\t%s\n\t%v\n", done, len(todo), m.ID, m.Change(), r)
			return results.add(r)
		})
	}
	return under, group.Wait()
}

func newTester(o options) (t *tester, err error) {
	t = &tester{
		builder: trial.Builder{Root: o.root},
		request: trial.Request{FirstSeed: model.Seed(o.firstSeed), Seeds: o.seeds, RunLimit: o.timeout, Memory: o.memory << 20},
	}
	if o.cache != "" {
		if o.cache, err = filepath.Abs(o.cache); err != nil {
			return nil, err
		}
		t.builder.Cache = filepath.Join(o.cache, "go-build")
		if err := os.MkdirAll(o.cache, 0o750); err != nil {
			return nil, err
		}
	}
	t.scratch, err = os.MkdirTemp(o.cache, "mutants-")
	return t, err
}

// tryUnmutated makes sure that explore finds nothing in the code as it is. Otherwise every mutant would look caught.
func (t *tester) tryUnmutated(ctx context.Context, out io.Writer, results *results) error {
	fmt.Fprintln(out, "Building the unmutated code.")
	program, err := t.builder.Build(ctx, t.scratch, "", nil)
	if err != nil {
		return err
	}
	binary, err := os.ReadFile(program)
	if err != nil {
		return err
	}
	hash := sha256.Sum256(binary)
	under := conditions{Build: fmt.Sprintf("%x", hash[:6]), FirstSeed: uint64(t.request.FirstSeed), Seeds: t.request.Seeds}
	r, ok := results.find(unmutatedID, under)
	if !ok || r.conditions != under {
		r = result{ID: unmutatedID, conditions: under}
		if r.Report, err = trial.Explore(ctx, program, t.request); err != nil {
			return err
		}
		if r.Outcome != trial.Survived {
			return fmt.Errorf("explore must find nothing in the unmutated code, but it gives: %v\nSee kafkasim explore --seed %d --seeds %d", r, under.FirstSeed, under.Seeds)
		}
		if err := results.add(r); err != nil {
			return err
		}
	}
	fmt.Fprintf(out, "Explore finds nothing there in %d seeds, which take %v.\n", r.Runs, r.CPU.Round(time.Second/10))
	t.unmutated, t.original, t.request.TotalLimit = r, program, slowdownLimit*r.CPU+t.request.RunLimit
	return nil
}

func (t *tester) try(ctx context.Context, m mutants.Mutant) (result, error) {
	if err := ctx.Err(); err != nil {
		return result{}, err
	}
	dir, err := os.MkdirTemp(t.scratch, "")
	if err != nil {
		return result{}, err
	}
	defer remove(dir)
	program, err := t.builder.Build(ctx, dir, m.Path(), m.Source())
	if err != nil {
		return result{}, err
	}
	report, err := trial.Explore(ctx, program, t.request)
	if err == nil && report.Scenario != "" {
		report, err = t.confirm(ctx, report)
	}
	return newResult(m, report, t.unmutated), err
}

// confirm runs a mutant's find on the unmutated code. A mutant changes what the hunt learns, so it can
// lead the hunt to a false alarm that the unmutated hunt never drew. Such a find catches nothing.
func (t *tester) confirm(ctx context.Context, report trial.Report) (trial.Report, error) {
	request := t.request
	request.Scenario = report.Scenario
	control, err := trial.Explore(ctx, t.original, request)
	if err == nil && control.Outcome != trial.Survived {
		report.Outcome, report.Detail = trial.Survived, "the hunt ended at a find that the unmutated code shows too: "+control.Detail
	}
	return report, err
}

// remove deletes a folder of builds. If that fails, the results are still right.
func remove(dir string) { _ = os.RemoveAll(dir) }
