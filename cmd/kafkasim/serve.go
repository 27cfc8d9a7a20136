package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/reports"
	"github.com/kafkasim/kafkasim/scenarios"
)

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve [SCENARIO]",
		Short: "Run a cluster in real time, for real clients in any language",
		Long: `Serve runs the cluster of SCENARIO in real time, with one port for each broker, and plays its
faults. Your own clients take the place of its producers and groups. On Ctrl-C it heals the cluster,
reads it back, and reports which of the records that it acknowledged were lost.

Without SCENARIO it serves three fast brokers with no faults, for a test suite. With --control a
test can strike faults, heal, get a report and reset the cluster over HTTP; see docs/serve.md.`,
		Example: `  kafkasim serve --control 127.0.0.1:19090
  kafkasim serve isolated-leader
  kafkasim serve standard --set profile=leader-kill --listen 127.0.0.1:29092`,
		Args: arguments(0, 1),
	}
	var (
		seed *model.Seed
		opts scenarios.ServeOptions
	)
	seedFlag(cmd, &seed, "draw the faults from seed `N` (default: the scenario's)")
	flags := cmd.Flags()
	flags.Var((*once)(&opts.Listen), "listen",
		"put broker 1 at `HOST:PORT`, and the others on the next ports; port 0 takes any that are free (default "+scenarios.DefaultListen+")")
	flags.Var((*once)(&opts.Advertise), "advertise", "tell clients that broker 1 is at `HOST[:PORT]`, and the others on the next ports; or list one for each broker")
	flags.Var((*once)(&opts.Control), "control", "answer HTTP at `HOST:PORT`, which is loopback without HOST")
	failOnLoss := flags.Bool("fail-on-loss", false, "exit with 3 if an acknowledged record was lost or cannot be read, also before a reset")
	security, load, form := securityFlags(cmd), loadFlags(cmd), formFlags(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		scenario, err := loadServed(args, *load)
		if err != nil {
			return err
		}
		if err := security.apply(&opts); err != nil {
			return err
		}
		if seed == nil {
			seed = new(scenario.Seed())
		}
		story := cmd.OutOrStdout()
		if form.json {
			story = cmd.ErrOrStderr()
		}
		opts.Ready = func(brokers []string) {
			fmt.Fprintf(story, "Bootstrap: %s\nPress Ctrl-C to heal the cluster and see what it lost.\n", strings.Join(brokers, ","))
		}
		opts.Controlled = func(url string) { fmt.Fprintln(story, "Control:", url) }
		opts.Narrate = func(at time.Duration, text string) { fmt.Fprintf(story, "%9.3fs  %s\n", at.Seconds(), text) }
		var lostEarlier int64
		var unsoundEarlier bool
		if *failOnLoss {
			opts.BeforeReset = func(run *model.RunReport) {
				lostEarlier, unsoundEarlier = lostEarlier+run.Counts.Lost+run.Counts.Unavailable, unsoundEarlier || failed(run)
				fmt.Fprintf(story, "Before the reset: %d acked, %d lost; verdict %s\n", run.Counts.Acked, run.Counts.Lost, run.Verdict)
			}
		}
		run, err := scenarios.Serve(cmd.Context(), scenario, *seed, opts)
		if err != nil {
			return err
		}
		if nothingWritten(run) {
			fmt.Fprintln(story, "Nothing was written, so there are no records to judge.")
		}
		if form.json || !nothingWritten(run) {
			if err := write(cmd, form, run, reports.WriteServedBrief, reports.WriteServed, reports.WriteRunJSON); err != nil {
				return err
			}
		}
		switch {
		case *failOnLoss && lostEarlier+run.Counts.Lost+run.Counts.Unavailable > 0:
			return errLost
		case unsoundEarlier || failed(run):
			return errFailed
		}
		return nil
	}
	return cmd
}

func loadServed(args []string, opts scenarios.LoadOptions) (*scenarios.Scenario, error) {
	if len(args) == 0 {
		return scenarios.LoadTestCluster(opts)
	}
	return scenarios.Load(args[0], opts)
}

// nothingWritten reports whether no client sent a record, and nothing else went wrong. The counts alone
// would not tell, since a history that could not be checked has none.
func nothingWritten(run *model.RunReport) bool {
	return run.Counts.Offered == 0 && len(run.History.Sends) == 0 && len(run.Anomalies) == 0
}

func failed(run *model.RunReport) bool { return !run.Verdict.Sound() && !nothingWritten(run) }
