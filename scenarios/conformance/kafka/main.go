//go:build linux

// Command kafka runs scenarios on real Apache Kafka, and records what it does for the tests that
// hold the model to it. See docs/conformance.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
)

// options are the command's flags.
type options struct {
	cache, out, variant string
	runs, parallel      int
	keep, again, direct bool
}

const (
	suiteDir = "../testdata/conformance"
	usage    = `Usage, in scenarios/conformance: go run ./kafka [flags] [SCENARIO...]

Runs scenario files, or scenarios of the catalog, on real Kafka, each with its variants.
Without any, it runs the suite in ` + suiteDir + ` and the direct checks, and records them in the tree.

`
)

// inputError is an error in what the user gave.
type inputError struct{ error }

func main() {
	log.SetFlags(log.Ltime)
	cache, _ := os.UserCacheDir() // without a home, the folder is relative
	var o options
	flag.StringVar(&o.cache, "cache", filepath.Join(cache, "kafkasim", "kafka"), "the `folder` for Kafka's jars")
	flag.StringVar(&o.out, "out", "", "record the outcomes of the scenarios given in this `folder`")
	flag.StringVar(&o.variant, "variant", "", "run only the variant of this `name`; - is the scenario itself")
	flag.IntVar(&o.runs, "runs", 3, "runs of each")
	flag.IntVar(&o.parallel, "parallel", 1, "clusters at once; each wants two cores and 1.5 GB")
	flag.BoolVar(&o.again, "again", false, "replace what is recorded, instead of adding what is missing")
	flag.BoolVar(&o.direct, "direct", false, "make only the direct checks")
	flag.BoolVar(&o.keep, "keep", false, "keep each run's data and logs")
	flag.Usage = func() {
		fmt.Fprint(os.Stderr, usage)
		flag.PrintDefaults()
	}
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o, flag.Args())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "kafka:", err)
		if errors.As(err, new(inputError)) {
			os.Exit(2)
		}
		os.Exit(1)
	}
}

func run(ctx context.Context, o options, names []string) (err error) {
	if o.runs < 1 || o.parallel < 1 {
		return inputError{fmt.Errorf("-runs is %d and -parallel is %d; want at least 1", o.runs, o.parallel)}
	}
	if o.cache, err = filepath.Abs(o.cache); err != nil {
		return err
	}
	whole := len(names) == 0
	if o.direct && !whole {
		return inputError{errors.New("-direct takes no scenarios")}
	}
	if o.out != "" && whole {
		return inputError{errors.New("-out needs scenarios; without any, the suite is recorded in the tree")}
	}
	if whole {
		if names, _ = filepath.Glob(filepath.Join(suiteDir, "*.yaml")); len(names) == 0 {
			return inputError{fmt.Errorf("%s has no scenarios; run this in scenarios/conformance", suiteDir)}
		}
		o.out = filepath.Join(suiteDir, "real")
	}
	cases, err := loadCases(names, o)
	if err != nil {
		return inputError{err}
	}
	s := &suite{options: o}
	if whole {
		if err := s.recordDirect(ctx); err != nil || o.direct {
			return err
		}
	}
	return s.runCases(ctx, cases)
}
