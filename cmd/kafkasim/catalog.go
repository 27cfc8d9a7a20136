package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/reports"
	"github.com/kafkasim/kafkasim/scenarios"
)

func listCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list [WORD]",
		Short: "List the built-in scenarios, or those that mention a word",
		Example: `  kafkasim list
  kafkasim list power`,
		Args: arguments(0, 1),
	}
	form := formFlags(cmd)
	bugs := cmd.Flags().Bool("bugs", false, "list the bugs that explore can plant")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		word := strings.ToLower(strings.Join(args, ""))
		lacks := func(name, description string) bool {
			return !strings.Contains(strings.ToLower(name+" "+description), word)
		}
		if *bugs {
			found := slices.DeleteFunc(slices.Clone(model.Bugs()), func(b model.Bug) bool { return lacks(string(b), b.Description()) })
			if len(found) == 0 {
				return fmt.Errorf(`no bug mentions %q; "kafkasim list --bugs" shows all`, args[0])
			}
			return write(cmd, form, found, reports.WriteBugsBrief, describeBugs, reports.WriteBugsJSON)
		}
		entries, err := scenarios.Catalog()
		if err != nil {
			return err
		}
		if entries = slices.DeleteFunc(entries, func(e model.CatalogEntry) bool { return lacks(e.Name, e.Description) }); len(entries) == 0 {
			return fmt.Errorf(`no scenario mentions %q; "kafkasim list" shows all`, args[0])
		}
		return write(cmd, form, entries, reports.WriteCatalogBrief, reports.WriteCatalog, reports.WriteCatalogJSON)
	}
	return cmd
}

func describeBugs(w io.Writer, bugs []model.Bug) error {
	var entries []model.CatalogEntry
	for _, bug := range bugs {
		entries = append(entries, model.CatalogEntry{Name: string(bug), Description: bug.Description()})
	}
	return reports.WriteCatalog(w, entries)
}

func showCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "show NAME",
		Short:   "Print the file of a built-in scenario, to start your own from",
		Example: "  kafkasim show reference > mine.yaml",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			source, err := scenarios.CatalogFile(args[0])
			if err != nil {
				return err
			}
			_, err = cmd.OutOrStdout().Write(source)
			return err
		},
	}
}
