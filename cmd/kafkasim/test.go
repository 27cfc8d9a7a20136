package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/reports"
	"github.com/kafkasim/kafkasim/scenarios"
)

func testCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test [SCENARIO]...",
		Short: "Check that scenarios do what their \"expect\" says, over many seeds",
		Long: `Test runs each SCENARIO and its variants on all their seeds, and fails if a run misses the
scenario's "expect" or breaks a promise of Kafka's. SCENARIO is a file, or a name from
"kafkasim list". Without a SCENARIO, every built-in scenario is tested.`,
		Example: `  kafkasim test
  kafkasim test mine.yaml --seeds 500`,
	}
	load, form := loadFlags(cmd), formFlags(cmd)
	junit := outputFlag(cmd, "junit", "write JUnit XML to `FILE`")
	sweep := sweepFlags(cmd, "run seed `N` alone or, with --seeds, start from it", "run `N` seeds of each (default: the scenario's)")
	var replays once
	cmd.Flags().Var(&replays, "save", "write the replay files of failed runs into `DIR` (default: a temporary one)")

	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		if len(names) == 0 {
			names = scenarios.CatalogNames()
			// The catalog's stories use unwise settings on purpose, and their warnings would bury the result.
			if !form.detail && !changesScenario(*load) {
				load.Warn = func(string) {}
			}
		}
		if err := checkDirectory("--save", string(replays)); err != nil {
			return err
		}
		var loaded []*scenarios.Scenario
		warn, said := load.Warn, map[string]bool{}
		for _, name := range names {
			load.Warn = func(warning string) {
				if !said[warning] {
					said[warning] = true
					warn(name + ": " + warning)
				}
			}
			scenario, err := scenarios.Load(name, *load)
			if err != nil {
				return err
			}
			loaded = append(loaded, scenario)
		}
		if err := checkOutputs(cmd, inputFiles(names, *load), junit); err != nil {
			return err
		}
		erase := showProgress(sweep)
		tests, stopped := scenarios.Test(cmd.Context(), loaded, *sweep)
		erase()
		// The files are saved before a closed pipe can end the command, and named once a terminal has shown the conclusion.
		var saved strings.Builder
		saveFailures(&saved, string(replays), tests, stopped)
		defer fmt.Fprint(cmd.ErrOrStderr(), saved.String())
		if stopped != nil && !errors.Is(stopped, context.Canceled) {
			return stopped
		}
		if err := write(cmd, form, tests, reports.WriteTestsBrief, reports.WriteTests, reports.WriteTestsJSON); err != nil {
			return err
		}
		if err := junit.write(func(w io.Writer) error { return reports.WriteTestsJUnit(w, tests) }); err != nil {
			return err
		}
		if stopped == nil && slices.ContainsFunc(tests, func(t model.TestReport) bool { return !t.Passed() }) {
			return errFailed
		}
		return stopped
	}
	return cmd
}
