// Kafkasim measures which records a Kafka configuration loses under which faults, by
// running a simulated cluster. Run it with --help, or see docs/commands.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios"
)

const (
	exitOK       = 0
	exitFailed   = 1 // a violated or inconclusive verdict, an unmet expectation, or a run that broke
	exitBadInput = 2
	exitLost     = 3 // serve --fail-on-loss
)

// helpWidth is the columns that help may take, as reports may.
const helpWidth = 100

// These end a command whose report has already said what went wrong.
var (
	errFailed = errors.New("failed")
	errLost   = errors.New("records were lost")
)

func main() { os.Exit(execute()) }

func execute() int {
	defer runtime.KeepAlive(paceCollector())

	ctx := untilSignal()
	err := rootCommand().ExecuteContext(ctx)
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errFailed):
		return exitFailed
	case errors.Is(err, errLost):
		return exitLost
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(os.Stderr, "kafkasim: interrupted")
		return exitCodeOfSignal(ctx)
	}
	fmt.Fprintln(os.Stderr, "kafkasim:", err)
	if _, broke := brokeOff(err); broke {
		return exitFailed
	}
	return exitBadInput
}

// brokeOff returns the run that ended in err, unless its input is to blame.
func brokeOff(err error) (*scenarios.RunError, bool) {
	_, badInput := errors.AsType[*model.InputError](err)
	run, ok := errors.AsType[*scenarios.RunError](err)
	return run, ok && !badInput
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "kafkasim",
		Short: "Find out which records a Kafka configuration loses, under which faults",
		Long: `kafkasim runs a simulated Kafka cluster, crashes it, and counts the records that were lost.
Each command prints its conclusion first, in at most 40 lines. --detail prints the rest.

The exit code is 0 if nothing was wrong, which includes a loss that Kafka permits. It is 1 if a run
broke a promise of Kafka's, was inconclusive, or missed an expectation. It is 2 on bad input.`,
		Example: `  kafkasim compare                  # what each acks and flush setting loses, under four faults
  kafkasim explain isolated-leader  # why one run lost records, and what prevents that
  kafkasim check compose.yml        # what your own deployment loses, and the smallest fix`,
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages ", fmt.Sprintf(".FlagUsagesWrapped %d ", helpWidth)))
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %q", err, cmd.CommandPath()+" --help")
	})
	root.AddCommand(compareCommand(), mergeCommand(), runCommand(), explainCommand(), testCommand(), shrinkCommand(), listCommand(), showCommand(), serveCommand())
	root.AddCommand(exploreCommand())
	root.AddCommand(importCommand(), checkCommand())
	return root
}

// arguments accepts from least to most arguments, and otherwise shows the command's form.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			problem := "an argument is missing"
			if len(args) > most {
				problem = fmt.Sprintf("%q is one argument too many", args[most])
			}
			return fmt.Errorf("%s; want %s", problem, cmd.UseLine())
		}
		return nil
	}
}

// write prints a report on standard output, in the form that the flags ask for.
func write[R any](cmd *cobra.Command, f *form, report R, brief, full, json func(io.Writer, R) error) error {
	switch {
	case f.json:
		return json(cmd.OutOrStdout(), report)
	case f.detail:
		return full(cmd.OutOrStdout(), report)
	}
	return brief(cmd.OutOrStdout(), report)
}
