// Command mutate makes small changes to the protocol code, and counts how many of them explore catches.
// See docs/mutation.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/kafkasim/kafkasim/scenarios/conformance/mutate/internal/mutants"
)

const usage = `Usage, in scenarios/conformance: go run ./mutate [flags] [--only ID...]

Makes small changes to the protocol code, and counts how many of them explore catches.
Run the same command again to resume. See docs/mutation.md.

`

// options are the command's flags.
type options struct {
	root, cache, results, since               string
	mutants, seeds, parallel                  int
	seed, firstSeed, memory                   uint64
	timeout                                   time.Duration
	only, list, keepCaught, report, writePage bool
	ids                                       []string
}

func main() {
	log.SetFlags(0)
	cache, _ := os.UserCacheDir() // without a home, the folder is relative
	o := options{root: "../.."}
	flag.IntVar(&o.mutants, "mutants", 200, "try the first `N` mutants that compile")
	flag.Uint64Var(&o.seed, "seed", 1, "order the mutants by this `number`")
	flag.IntVar(&o.seeds, "seeds", 3000, "give explore `N` seeds for each mutant")
	flag.Uint64Var(&o.firstSeed, "first-seed", 1, "start explore from seed `N`")
	flag.StringVar(&o.since, "since", "", "take only mutants of the lines that have changed since this `commit`")
	flag.BoolVar(&o.only, "only", false, "try only the mutants whose ids follow, even if they have results")
	flag.BoolVar(&o.list, "list", false, "print every possible mutant, in order, and try none")
	flag.StringVar(&o.results, "results", "mutate.out", "add results to this `file`, and resume from it")
	flag.BoolVar(&o.keepCaught, "keep-caught", false, "after the code has changed, do not try again what was caught before, or is judged harmless")
	flag.BoolVar(&o.report, "report", false, "score the results so far, and try no mutant")
	flag.BoolVar(&o.writePage, "write-doc", false, "write the score into docs/mutation.md")
	flag.IntVar(&o.parallel, "parallel", runtime.GOMAXPROCS(0), "try `N` mutants at once")
	flag.DurationVar(&o.timeout, "timeout", 30*time.Second, "call a mutant hung if one run takes this much processor `time`")
	flag.Uint64Var(&o.memory, "memory", 2048, "call a mutant crashed if it takes this many `MiB`")
	flag.StringVar(&o.cache, "cache", filepath.Join(cache, "kafkasim", "mutate"), "build in this `folder`")
	flag.Usage = func() {
		fmt.Fprint(flag.CommandLine.Output(), usage)
		flag.PrintDefaults()
	}
	flag.Parse()
	o.ids = flag.Args()

	// Catching SIGPIPE lets the command delete its builds when its output is cut off.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGPIPE)
	err := run(ctx, os.Stdout, o)
	if err != nil && ctx.Err() != nil {
		err = errors.New("interrupted; run the same command again to resume")
	}
	stop()
	if err != nil {
		log.Fatal("mutate: ", err)
	}
}

func (o options) validate() error {
	switch _, err := os.Stat(filepath.Join(o.root, judgementsFile)); {
	case err != nil:
		return fmt.Errorf("run this command in scenarios/conformance: %w", err)
	case o.only != (len(o.ids) > 0):
		return errors.New("--only and ids go together, after every other flag")
	case (o.only || o.since != "") && o.writePage:
		return errors.New("--write-doc needs a sample of all the code, so it cannot go with --only or --since")
	case min(o.mutants, o.seeds, o.parallel) < 1 || o.timeout <= 0 || o.memory == 0:
		return errors.New("--mutants, --seeds, --parallel, --timeout and --memory must be above 0")
	}
	return nil
}

func run(ctx context.Context, out io.Writer, o options) error {
	if err := o.validate(); err != nil {
		return err
	}
	judgements, err := readJudgements(filepath.Join(o.root, judgementsFile))
	if err != nil {
		return err
	}
	all, err := mutants.Load(ctx, o.root)
	if err != nil {
		return err
	}
	mutants.Order(all, o.seed)
	candidates := all
	if o.since != "" {
		if candidates, err = changedSince(ctx, o.root, o.since, all); err != nil {
			return err
		}
	}
	chosen, err := choose(candidates, o)
	if err != nil {
		return err
	}
	if o.list {
		for _, m := range chosen {
			fmt.Fprintf(out, "%s\tline %d\t%s\n", m.ID, m.Line, m.Change())
		}
		return nil
	}
	results, err := readResults(o.results)
	if err != nil {
		return err
	}
	under := results.latestConditions(conditions{FirstSeed: o.firstSeed, Seeds: o.seeds})
	if !o.report {
		if under, err = tryAll(ctx, out, o, chosen, results, judgements); err != nil {
			return err
		}
	}
	s := newScore(all, chosen, results, under, judgements)
	s.print(out)
	if o.writePage {
		return writePage(filepath.Join(o.root, pageFile), s, o.seed)
	}
	return nil
}

// choose returns the mutants that the flags ask for.
func choose(all []mutants.Mutant, o options) ([]mutants.Mutant, error) {
	if !o.only && o.list {
		return all, nil
	} else if !o.only {
		return mutants.First(all, o.mutants), nil
	}
	var chosen []mutants.Mutant
	for _, id := range slices.Compact(slices.Sorted(slices.Values(o.ids))) {
		i := slices.IndexFunc(all, func(m mutants.Mutant) bool { return m.ID == id })
		if i < 0 {
			return nil, fmt.Errorf("no mutant has the id %q; --list prints them all", id)
		}
		if err := all[i].Check(); err != nil {
			return nil, fmt.Errorf("%s does not compile: %w", id, err)
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}
