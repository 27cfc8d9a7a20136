package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/reports"
	"github.com/kafkasim/kafkasim/scenarios"
)

func exploreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explore [SCENARIO]",
		Short: "Try random faults until one loses records or breaks a promise of Kafka's",
		Long: `Explore tries random faults on SCENARIO, a file or a name from "kafkasim list", until a run loses or
skips records, or breaks a promise of Kafka's. It then shrinks that scenario, and exits with 1.

Without SCENARIO or any setting, explore also draws a cluster, a release, settings and a workload
from each seed, and looks only for broken promises. That tests kafkasim's model of Kafka.`,
		Example: `  kafkasim explore --for 1m
  kafkasim explore mine.yaml --faults kill,isolate -o found.yaml
  kafkasim explore --bug skip-fsync`,
		Args: arguments(0, 1),
	}
	var opts scenarios.ExploreOptions
	flags := cmd.Flags()
	flags.Func("for", "stop after this much real `TIME`, such as 1m", func(text string) (err error) {
		if opts.For, err = time.ParseDuration(text); err != nil || opts.For <= 0 { // to the library, 0 means no limit
			return errors.New("want a time above 0 with its unit, such as 30s or 1m")
		}
		return nil
	})
	flags.Var((*once)(&opts.Bug), "bug", "plant the bug of this `NAME`; see list --bugs")
	verbs := flags.StringSlice("faults", nil, "draw only faults with these `VERBS`, such as kill,isolate")
	flags.BoolVar(&opts.KeepGoing, "keep-going", false, "run every seed, and report the first find of each kind")
	flags.BoolVar(&opts.NoShrink, "no-shrink", false, "do not shrink the scenario of a find")
	found := &output{flag: "--output"}
	flags.VarP(&found.name, "output", "o", "write the first find's scenario to `FILE`")
	load, form := loadFlags(cmd), formFlags(cmd)
	sweep := sweepFlags(cmd, "start from seed `N` (default: the scenario's, or 1)",
		fmt.Sprintf("try `N` seeds (default %d, or with --for as many as fit)", scenarios.DefaultExploreSeeds))
	shardFlag(cmd, &sweep.Shard)
	exclusive(cmd, "shard", "output")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		// To the library, an empty list means every verb.
		if flags.Changed("faults") && len(*verbs) == 0 {
			return errors.New("--faults names no fault; want verbs, such as kill,isolate")
		}
		scenario, err := subjectOfExploration(args, *load)
		if err != nil {
			return err
		}
		if err := checkOutputs(cmd, inputFiles(args, *load), found); err != nil {
			return err
		}
		for _, verb := range *verbs {
			opts.Verbs = append(opts.Verbs, model.Verb(verb))
		}
		erase := showProgress(sweep)
		opts.SweepOptions = *sweep
		exploration, stopped := scenarios.Explore(cmd.Context(), scenario, opts)
		erase()
		if stopped != nil && !errors.Is(stopped, context.Canceled) {
			return stopped
		}
		if sweep.Shard.Count > 0 { // as in compare, the exit status is left to merge
			return cmp.Or(reports.WriteExplorationJSON(cmd.OutOrStdout(), exploration), stopped)
		}
		var unwritten error
		if exploration.Found > 0 {
			unwritten = found.write(func(w io.Writer) error {
				_, err := io.WriteString(w, exploration.Finds[0].Scenario)
				return err
			})
		}
		return cmp.Or(unwritten, reportExploration(cmd, form, exploration), stopped)
	}
	return cmd
}

func reportExploration(cmd *cobra.Command, form *form, e *model.Exploration) error {
	err := write(cmd, form, e, reports.WriteExplorationBrief, reports.WriteExploration, reports.WriteExplorationJSON)
	if err == nil && e.Found > 0 {
		return errFailed
	}
	return err
}

// subjectOfExploration is nil if each seed is to draw its own scenario.
func subjectOfExploration(args []string, opts scenarios.LoadOptions) (*scenarios.Scenario, error) {
	switch {
	case len(args) > 0:
		return scenarios.Load(args[0], opts)
	case changesScenario(opts):
		return scenarios.Load("default", opts)
	}
	return nil, nil
}
