package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/reports"
	"github.com/kafkasim/kafkasim/scenarios"
)

func shrinkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "shrink SCENARIO",
		Short: "Find a small scenario that fails in the same way",
		Long: `Shrink removes and weakens the faults of one seed of SCENARIO, and cuts its time, clients and
cluster, for as long as the run goes wrong in the same way. It writes the result as a replay file.

If Kafka permits what went wrong, the settings, the release and the replicas stay as they are. If
the run broke a promise of Kafka's, shrink also removes the settings that play no part.`,
		Example: `  kafkasim shrink standard --set acks=1 --set profile=chaos --seed 7 -o small.yaml`,
		Args:    arguments(1, 1),
	}
	var (
		seed *model.Seed
		opts scenarios.ShrinkOptions
		file = &output{flag: "-o"}
	)
	seedFlag(cmd, &seed, "shrink seed `N` (default: the scenario's)")
	cmd.Flags().VarP(&file.name, "output", "o", "write the scenario to `FILE` (default: standard output)")
	cmd.Flags().Var((*once)(&opts.Anomaly), "anomaly", "keep the anomaly of this `KIND` (default: the run's first)")
	cmd.Flags().BoolVar(&opts.KeepSettings, "keep-settings", false, "keep every broker, and the settings of a violation too")
	countFlag(cmd, &opts.MaxRuns, "max-runs", scenarios.MaxSeeds, fmt.Sprintf("spend at most `N` runs (default %d)", scenarios.DefaultShrinkRuns))
	countFlag(cmd, &opts.Workers, "workers", scenarios.MaxWorkers, "do `N` runs at once (default: one for each processor)")
	load, form := loadFlags(cmd), formFlags(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		file.name = cmp.Or(file.name, "-")
		if err := checkOutputs(cmd, inputFiles(args, *load), file); err != nil {
			return err
		}
		scenario, err := scenarios.Load(args[0], *load)
		if err != nil {
			return err
		}
		var bar scenarios.SweepOptions
		erase := showProgress(&bar)
		if opts.Progress = bar.Progress; !file.isStdout() {
			opts.Name = string(file.name)
		}
		shrunk, err := scenarios.Shrink(cmd.Context(), scenario, *cmp.Or(seed, new(scenario.Seed())), opts)
		if erase(); err != nil {
			return err
		}
		if err := file.write(scenarioText(shrunk.Scenario)); err != nil {
			return err
		}
		if err := write(cmd, form, shrunk, reports.WriteShrinkBrief, reports.WriteShrink, reports.WriteShrinkJSON); err != nil {
			return err
		}
		if !shrunk.Finding.Verdict.Sound() {
			return errFailed
		}
		return nil
	}
	return cmd
}
