package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/reports"
	"github.com/kafkasim/kafkasim/scenarios"
)

func exploreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explore [SCENARIO]",
		Short: "Hunt for broken promises or, in a scenario, for any loss",
		Long: `Explore draws a cluster, a release, settings, a workload and faults from each seed, and hunts for
a broken promise. Given SCENARIO, or any setting, it draws only the faults, and hunts for lost or
skipped records too. Half of the seeds mutate an earlier scenario that reached a rare state.
It stops at its first find, shrinks it, and exits with 1.`,
		Example: `  kafkasim explore --for 1m
  kafkasim explore mine.yaml --faults kill,isolate -o found.yaml
  kafkasim explore --bug skip-fsync`,
		Args: arguments(0, 1),
	}
	var opts scenarios.ExploreOptions
	flags := cmd.Flags()
	flags.DurationVar(&opts.For, "for", 0, "stop after this much real `TIME`, such as 1m")
	flags.Var((*once)(&opts.Bug), "bug", "plant the bug of this `NAME`; see list --bugs")
	verbs := flags.StringSlice("faults", nil, "draw only faults with these `VERBS`, such as kill,isolate")
	flags.BoolVar(&opts.KeepGoing, "keep-going", false, "run every seed, and report the first find of each kind")
	flags.BoolVar(&opts.NoShrink, "no-shrink", false, "report finds as they were drawn")
	found := &output{flag: "--output"}
	flags.VarP(&found.name, "output", "o", "write the first find's scenario to `FILE`")
	load, form := loadFlags(cmd), formFlags(cmd)
	sweep := sweepFlags(cmd, "start from seed `N` (default: the scenario's, or 1)",
		fmt.Sprintf("try `N` seeds (default %d, or with --for as many as fit)", scenarios.DefaultExploreSeeds))
	shardFlag(cmd, &sweep.Shard)
	cmd.MarkFlagsMutuallyExclusive("shard", "output")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		// To the library, these mean no limit.
		if flags.Changed("for") && opts.For == 0 {
			return errors.New("for is 0s; want a time above 0, such as 1m")
		}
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
