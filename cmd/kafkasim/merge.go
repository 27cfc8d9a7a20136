package main

import (
	"fmt"
	"math"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios"
)

func shardFlag(cmd *cobra.Command, shard *model.Shard) {
	cmd.Flags().Func("shard", "run slice `I/N` of the seeds, from 0/N, and print JSON for merge", func(text string) (err error) {
		*shard, err = scenarios.ParseShard(text)
		return err
	})
}

func mergeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "merge FILE...",
		Short: "Join the output of --shard runs into what one machine would have printed",
		Long: `Merge joins the shards of one sweep, in any order. A FILE may hold several. It refuses shards
that are missing, repeated, cut short, or of another scenario or engine version.`,
		Example: `  parallel 'kafkasim compare --seeds 1000 --shard {}/4 > shard-{}.json' ::: 0 1 2 3
  kafkasim merge shard-*.json --html report.html`,
		Args: arguments(1, math.MaxInt),
	}
	summary := newSummaryFlags(cmd)

	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		dieOfSignals() // half a merge is no result
		if err := summary.check(cmd, files); err != nil {
			return err
		}
		merged, err := scenarios.Merge(files...)
		if err != nil {
			return err
		}
		if merged.Exploration != nil {
			return mergedExploration(cmd, summary.form, merged.Exploration)
		}
		if summary.perYear != nil {
			merged.Comparison.PerYear = summary.perYear
		}
		if err := summary.report(cmd, merged.Comparison); err != nil {
			return err
		}
		if !merged.Comparison.Sound() {
			return errFailed
		}
		return nil
	}
	return cmd
}

func mergedExploration(cmd *cobra.Command, form *form, e *model.Exploration) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Name != "json" && flag.Name != "detail" {
			err = fmt.Errorf("--%s is for shards of compare, and these are of explore", flag.Name)
		}
	})
	if err != nil {
		return err
	}
	return reportExploration(cmd, form, e)
}
