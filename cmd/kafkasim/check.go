package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/spf13/cobra"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/reports"
	"github.com/kafkasim/kafkasim/scenarios"
)

// checkFlags is the flags of check, some of which are for --replay alone.
type checkFlags struct {
	opts              scenarios.CheckOptions
	imports           *scenarios.ImportOptions
	sweep             *scenarios.SweepOptions
	replay, upgradeTo once
	form              *form
	trace             *bool
	html, save        *output
}

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [FILE|DIR]...",
		Short: "Say which faults make your deployment lose records or stop, and how to fix that",
		Long: "Check puts the deployment that some files describe through every incident and routine operation,\n" +
			"and searches for the smallest change of settings that ends each loss, and each stop of writes\nor reads.\n\n" + deploymentFiles + "\n\n" +
			text.WrapSoft("The incidents are "+choices(scenarios.IncidentNames())+".", helpWidth),
		Example: `  kafkasim check docker-compose.yml application.yml
  kafkasim check . deploy/production
  kafkasim check --bootstrap-server kafka-1:9093 --command-config admin.properties application.yml
  kafkasim check kafka.yaml topics.yaml --survive leader-kill,rack-outage --stay-up rack-outage
  kafkasim check kafka.yaml topics.yaml --only rolling-upgrade --upgrade-to 4.3`,
	}
	f := &checkFlags{imports: importFlags(cmd), form: formFlags(cmd)}
	f.sweep = sweepFlags(cmd, "start from seed `N`, or replay it (default 1)", "run `N` seeds of each incident (default: up to 100, by the deployment's size)")
	listFlag(cmd, &f.opts.Survive, "survive", "exit with 1 if any of these `INCIDENTS` loses or skips records")
	listFlag(cmd, &f.opts.StayUp, "stay-up", "exit with 1 if writes, reads, groups or transactions stop in any of these `INCIDENTS`")
	listFlag(cmd, &f.opts.Only, "only", "run only these `INCIDENTS`, and those of --survive and --stay-up")
	cmd.Flags().Var(&f.upgradeTo, "upgrade-to", "rehearse rolling-upgrade to this `RELEASE` (default: the next one)")
	f.html = outputFlag(cmd, "html", "write the whole report as one web page to `FILE`")
	cmd.Flags().Var(&f.replay, "replay", "run one seed of this `INCIDENT`, and say what happened")
	f.trace = cmd.Flags().Bool("trace", false, "with --replay, print every event of the run first; with --json, on standard error")
	f.save = outputFlag(cmd, "save", "with --replay, write a replay `FILE` for run, explain and shrink")
	exclusive(cmd, "replay", "survive", "stay-up", "only", "seeds", "html")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if f.replay == "" && (*f.trace || f.save.wanted()) {
			return errors.New("--trace and --save are for one run; want --replay INCIDENT too")
		}
		if err := checkOutputs(cmd, f.inputs(cmd.Context(), args), f.html, f.save); err != nil {
			return err
		}
		if f.replay != "" {
			return f.runIncident(cmd, args)
		}
		return f.check(cmd, args)
	}
	return cmd
}

// inputs returns the files that no output may replace. Only an import tells which a directory or another
// file leads to, so one is made first if an output exists, unless it would use up a pipe.
func (f *checkFlags) inputs(ctx context.Context, args []string) []string {
	inputs := slices.Concat(args, []string{f.imports.BrokerConfig, f.imports.ProducerConfig, f.imports.ConsumerConfig, f.imports.CommandConfig})
	exists := func(o *output) bool {
		info, err := os.Stat(string(o.name))
		return err == nil && info.Mode().IsRegular()
	}
	isPipe := func(name string) bool {
		info, err := os.Stat(name)
		return err == nil && !info.IsDir() && !info.Mode().IsRegular()
	}
	if !exists(f.html) && !exists(f.save) || slices.ContainsFunc(inputs[len(args):], isPipe) {
		return inputs
	}
	// The check itself reports a failure.
	if d, err := scenarios.ImportContext(ctx, slices.DeleteFunc(slices.Clone(args), isPipe), *f.imports); err == nil {
		for _, file := range d.Files {
			inputs = append(inputs, file.Name)
		}
	}
	return inputs
}

// listFlag keeps an empty name, for the check to refuse: as a guard, an empty list would pass anything.
func listFlag(cmd *cobra.Command, list *[]string, name, usage string) {
	cmd.Flags().Func(name, usage, func(names string) error {
		*list = append(*list, strings.Split(names, ",")...)
		return nil
	})
}

func (f *checkFlags) check(cmd *cobra.Command, files []string) error {
	erase := showProgress(f.sweep)
	f.opts.Import, f.opts.Seed, f.opts.Seeds, f.opts.Workers, f.opts.Progress = *f.imports, f.sweep.Seed, f.sweep.Seeds, f.sweep.Workers, f.sweep.Progress
	f.opts.UpgradeTo = string(f.upgradeTo)
	f.opts.Warn = func(warning string) { fmt.Fprintln(cmd.ErrOrStderr(), "warning:", warning) }
	checkup, stopped := scenarios.Check(cmd.Context(), files, f.opts)
	erase()
	if checkup == nil || stopped != nil && !errors.Is(stopped, context.Canceled) {
		return stopped
	}
	if err := errors.Join(
		write(cmd, f.form, checkup, reports.WriteCheckupBrief, reports.WriteCheckup, reports.WriteCheckupJSON),
		f.html.write(func(w io.Writer) error { return reports.WriteCheckupHTML(w, checkup) }),
	); err != nil {
		return err
	}
	if stopped == nil && !checkup.Passed() {
		return errFailed
	}
	return stopped
}

func (f *checkFlags) runIncident(cmd *cobra.Command, files []string) error {
	dieOfSignals() // one run has no partial result to wait for
	seed, opts, story := model.Seed(1), scenarios.IncidentOptions{Import: *f.imports, UpgradeTo: string(f.upgradeTo)}, bufio.NewWriter(cmd.OutOrStdout())
	if f.sweep.Seed != nil {
		seed = *f.sweep.Seed
	}
	if f.form.json {
		story.Reset(cmd.ErrOrStderr())
	}
	if *f.trace {
		opts.Run.Trace = story
	}
	run, replay, err := scenarios.RunIncident(files, string(f.replay), seed, opts)
	if err := errors.Join(err, story.Flush()); err != nil {
		return err
	}
	if err := errors.Join(
		write(cmd, f.form, run, reports.WriteRunBrief, reports.WriteRun, reports.WriteRunJSON),
		f.save.write(scenarioText(replay)),
	); err != nil {
		return err
	}
	if !run.Verdict.Sound() {
		return errFailed
	}
	return nil
}
