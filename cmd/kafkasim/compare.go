package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/reports"
	"github.com/kafkasim/kafkasim/scenarios"
)

func compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare [SCENARIO]",
		Short: "Run the same seeds on every combination of settings, and count the loss",
		Long: `Compare runs the same seeds on every combination of the --vary values. A seed fixes a run's faults
and records, so every combination meets the same ones. SCENARIO is a file, or a name from
"kafkasim list". With neither SCENARIO nor --vary, compare runs the standard matrix: three values of
acks and four flush settings, each under four faults.`,
		Example: `  kafkasim compare
  kafkasim compare --html report.html --per-year power-outage=0.1 --per-year leader-kill=6
  kafkasim compare standard --set acks=1 --set auto.leader.rebalance.enable=false \
    --set profile=leader-kill --rare --seeds 1000
  kafkasim compare --broker-config server.properties --producer-config producer.properties
  kafkasim compare --vary acks=1,all --vary min.insync.replicas=1,2 --set profile=leader-isolation`,
		Args: arguments(0, 1),
	}
	vary := cmd.Flags().StringArray("vary", nil, "compare the values of one setting, as `KEY=A,B`; repeatable")
	load, summary := loadFlags(cmd), newSummaryFlags(cmd)
	sweep := sweepFlags(cmd, "start from seed `N` (default: the scenario's)",
		fmt.Sprintf("run `N` seeds on each combination (default %d, or %d on the standard matrix)", scenarios.DefaultSeeds, scenarios.MatrixSeeds))
	precisionFlag(cmd, &sweep.Precision)
	cmd.Flags().BoolVar(&sweep.Throughput, "throughput", false, "also find the highest rate that each configuration sustains")
	cmd.Flags().BoolVar(&sweep.Rare, "rare", false, "measure a rare loss in fewer seeds, by striking when a leader is ahead of its followers and correcting for that")
	shardFlag(cmd, &sweep.Shard)
	exclusive(cmd, "shard", "csv", "markdown", "detail", "html", "svg") // which are for merge

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		scenario, axes, err := subjectOfComparison(args, *vary, *load)
		if err != nil {
			return err
		}
		if err := summary.check(cmd, inputFiles(args, *load)); err != nil {
			return err
		}
		if len(args)+len(*vary) == 0 && sweep.Seeds == 0 && sweep.Precision == 0 {
			sweep.Seeds = scenarios.MatrixSeeds
		}
		sweep.PerYear = summary.perYear
		erase := showProgress(sweep)
		comparison, stopped := scenarios.Compare(cmd.Context(), scenario, axes, *sweep)
		erase()
		if stopped != nil && !errors.Is(stopped, context.Canceled) {
			return stopped
		}
		if sweep.Shard.Count > 0 { // its verdicts are left to merge, or a scheduler would run it again for ever
			return errors.Join(reports.WriteShard(cmd.OutOrStdout(), comparison), stopped)
		}
		if err := summary.report(cmd, comparison); err != nil {
			return err
		}
		if stopped == nil && !comparison.Sound() {
			return errFailed
		}
		return stopped
	}
	return cmd
}

func precisionFlag(cmd *cobra.Command, precision *model.PPM) {
	usage := "add seeds until each share of runs with loss is known to within `MARGIN`, such as 2%; --seeds is then the most"
	cmd.Flags().Func("precision", usage, func(text string) (err error) {
		*precision, err = scenarios.ParsePrecision(text)
		return err
	})
}

func subjectOfComparison(args, vary []string, opts scenarios.LoadOptions) (*scenarios.Scenario, []scenarios.Axis, error) {
	if len(args) == 0 && len(vary) == 0 {
		return scenarios.StandardMatrix(opts)
	}
	var axes []scenarios.Axis
	for _, text := range vary {
		axis, err := scenarios.ParseAxis(text)
		if err != nil {
			return nil, nil, err
		}
		axes = append(axes, axis)
	}
	name := "default"
	if len(args) > 0 {
		name = args[0]
	}
	scenario, err := scenarios.Load(name, opts)
	return scenario, axes, err
}
