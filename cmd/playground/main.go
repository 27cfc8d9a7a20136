// Playground builds kafkasim's page for browsers, and serves it on loopback or writes it as a static site.
// See docs/playground.md.
package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/kafkasim/kafkasim/cmd/playground/internal/site"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := command(site.Build).ExecuteContext(ctx)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "playground:", err)
		os.Exit(1)
	}
}

func command(build func(context.Context) (site.Files, error)) *cobra.Command {
	cmd := &cobra.Command{
		Use:           "playground",
		Short:         "Build kafkasim's playground, and serve it to a browser on this machine",
		Args:          cobra.NoArgs,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	out := cmd.Flags().String("out", "", "write a static site into `DIR`, and serve nothing")
	port := cmd.Flags().Uint16("port", 19080, "serve on this `PORT` of 127.0.0.1; 0 takes any free one")
	cmd.MarkFlagsMutuallyExclusive("out", "port")

	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		// A mistake in the flags shows before the build, which can take a minute.
		var listener net.Listener
		if !cmd.Flags().Changed("out") {
			if listener, err = net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(int(*port)))); err != nil {
				return fmt.Errorf("%w; choose another port with --port", err)
			}
			defer func() { _ = listener.Close() }() // the server may have closed it
		} else if *out == "" {
			return fmt.Errorf("--out is %q; want a directory", *out)
		}
		fmt.Fprintln(cmd.ErrOrStderr(), "Compiling the simulator for browsers. The first time can take a minute or two.")
		files, err := build(cmd.Context())
		if err != nil {
			return err
		}
		if listener != nil {
			fmt.Fprintf(cmd.OutOrStdout(), "The playground is at http://%s/ (Ctrl-C stops it).\n", listener.Addr())
			return serve(cmd.Context(), listener, files)
		}
		if err := files.Write(*out); err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "The playground is in %s. Any host of static files can serve it.\n", *out)
		return nil
	}
	return cmd
}

func serve(ctx context.Context, listener net.Listener, files site.Files) error {
	server := &http.Server{Handler: files, ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })() // the process is about to end
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	return nil
}
