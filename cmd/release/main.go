// Release builds all that a release of kafkasim has: a static binary for each platform, the playground's site, and
// their checksums. See docs/releases.md.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"

	"github.com/spf13/cobra"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := command(runGo).ExecuteContext(ctx)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func command(run goCommand) *cobra.Command {
	cmd := &cobra.Command{
		Use:           "release",
		Short:         "Build kafkasim's binaries for Linux, macOS and Windows, the playground's site, and checksums",
		Args:          cobra.NoArgs,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	out := cmd.Flags().String("out", "dist", "write the release into `DIR`, which must be new or empty")
	only := cmd.Flags().StringSlice("only", nil, "build only these `PARTS`, of "+strings.Join(parts(), ", "))
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if !cmd.Flags().Changed("only") {
			*only = parts()
		}
		return release(cmd.Context(), run, *only, *out, cmd.OutOrStdout())
	}
	return cmd
}
