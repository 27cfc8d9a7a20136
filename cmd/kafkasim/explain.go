package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/reports"
	"github.com/kafkasim/kafkasim/scenarios"
)

func explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain SCENARIO",
		Short: "Say why records were lost, skipped or duplicated, and what prevents it",
		Long: `Explain runs one seed of SCENARIO, which is a file or a name from "kafkasim list". It tells step by
step how records were lost, skipped or duplicated. It then runs the same seed with other settings,
to find one that prevents the harm. It also tells why sends failed, why writes or reads stopped,
and how records expired.`,
		Example: `  kafkasim explain isolated-leader
  kafkasim explain standard --set profile=power-outage --seed 7 --html outage.html`,
		Args: arguments(1, 1),
	}
	var seed *model.Seed
	var opts scenarios.ExplainOptions
	seedFlag(cmd, &seed, "explain seed `N` (default: the scenario's)")
	cmd.Flags().BoolVar(&opts.SkipTrials, "no-trials", false, "run only once, and look for no setting that prevents the harm")
	page := runPageFlag(cmd)
	load, form := loadFlags(cmd), formFlags(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		dieOfSignals() // there is no partial result to wait for
		if err := checkOutputs(cmd, inputFiles(args, *load), page); err != nil {
			return err
		}
		scenario, err := scenarios.Load(args[0], *load)
		if err != nil {
			return err
		}
		if seed == nil {
			seed = new(scenario.Seed())
		}
		run, err := scenarios.Explain(cmd.Context(), scenario, *seed, opts)
		if err != nil {
			return err
		}
		if err := page.write(runPage(run)); err != nil {
			return err
		}
		if err := write(cmd, form, run, reports.WriteExplanationBrief, reports.WriteExplanation, reports.WriteRunJSON); err != nil {
			return err
		}
		if !run.Verdict.Sound() {
			return errFailed
		}
		return nil
	}
	return cmd
}

func runPageFlag(cmd *cobra.Command) *output {
	return outputFlag(cmd, "html", "draw the run in `FILE`, one page that works offline")
}

func runPage(run *model.RunReport) func(io.Writer) error {
	return func(w io.Writer) error { return reports.WriteRunHTML(w, run) }
}
