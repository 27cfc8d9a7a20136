package main

import (
	"bufio"
	"errors"

	"github.com/spf13/cobra"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/reports"
	"github.com/kafkasim/kafkasim/scenarios"
)

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run SCENARIO",
		Short: "Run a scenario once, and say what happened",
		Long: `Run runs SCENARIO once. SCENARIO is a file, or a name from "kafkasim list". The seed fixes every
random choice, so the same seed gives the same run. If SCENARIO is a replay file that --save wrote,
the report also says whether the run is still the same.`,
		Example: `  kafkasim run reference
  kafkasim run standard --set acks=1 --set profile=leader-isolation --seed 7 --trace`,
		Args: arguments(1, 1),
	}
	var seed *model.Seed
	seedFlag(cmd, &seed, "run seed `N` (default: the scenario's)")
	trace := cmd.Flags().Bool("trace", false, "print every event of the run first; with --json, on standard error")
	messages := cmd.Flags().Bool("trace-messages", false, "like --trace, with every message too")
	files := runFileFlags(cmd)
	page := runPageFlag(cmd)
	load, form := loadFlags(cmd), formFlags(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		dieOfSignals() // one run has no partial result to wait for
		if err := checkOutputs(cmd, inputFiles(args, *load), files.save, files.history, page); err != nil {
			return err
		}
		scenario, err := scenarios.Load(args[0], *load)
		if err != nil {
			return err
		}
		if seed == nil {
			seed = new(scenario.Seed())
		}
		story := bufio.NewWriter(cmd.OutOrStdout())
		if form.json {
			story.Reset(cmd.ErrOrStderr())
		}
		opts := scenarios.RunOptions{TraceMessages: *messages, Explain: page.wanted()}
		if *trace || *messages {
			opts.Trace = story
		}
		run, err := scenarios.Run(scenario, *seed, opts)
		if err := errors.Join(err, story.Flush(), files.write(scenario, run, err)); err != nil {
			return err
		}
		if err := page.write(runPage(run)); err != nil {
			return err
		}
		if err := write(cmd, form, run, reports.WriteRunBrief, reports.WriteRun, reports.WriteRunJSON); err != nil {
			return err
		}
		if !run.Verdict.Sound() {
			return errFailed
		}
		return nil
	}
	return cmd
}
