package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/reports"
)

// summaryFlags says how to report a comparison, whether it was run here or merged.
type summaryFlags struct {
	*form
	csv, markdown *bool
	html, svg     *output
	perYear       map[model.ProfileName]float64
}

func newSummaryFlags(cmd *cobra.Command) *summaryFlags {
	f := &summaryFlags{
		form:     formFlags(cmd),
		csv:      cmd.Flags().Bool("csv", false, "print CSV"),
		markdown: cmd.Flags().Bool("markdown", false, "print Markdown"),
		html:     outputFlag(cmd, "html", "write the report as one web page to `FILE`"),
		svg:      outputFlag(cmd, "svg", "write the heat map as a picture to `FILE`"),
	}
	exclusive(cmd, "json", "csv", "markdown")
	exclusive(cmd, "csv", "markdown")
	cmd.Flags().Func("per-year", "add yearly figures for so many incidents a year, as `PROFILE=N`; repeatable", f.addPerYear)
	return f
}

func (f *summaryFlags) addPerYear(text string) error {
	for pair := range strings.SplitSeq(text, ",") {
		key, value, _ := strings.Cut(pair, "=")
		name := model.ProfileName(strings.TrimSpace(key))
		n, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
		if err != nil {
			return errors.New("want PROFILE=N, such as power-outage=0.1")
		}
		if _, twice := f.perYear[name]; twice {
			return fmt.Errorf("%q is given twice", name)
		}
		if f.perYear == nil {
			f.perYear = map[model.ProfileName]float64{}
		}
		f.perYear[name] = n
	}
	return nil
}

func (f *summaryFlags) check(cmd *cobra.Command, inputs []string) error {
	return checkOutputs(cmd, inputs, f.html, f.svg)
}

// report prints before it writes any file, so that a full disk cannot take the result with it.
func (f *summaryFlags) report(cmd *cobra.Command, c *model.Comparison) error {
	s, err := reports.Summarize(c)
	if err != nil {
		return err
	}
	switch out := cmd.OutOrStdout(); {
	case f.json:
		err = s.WriteJSON(out)
	case *f.csv:
		err = s.WriteCSV(out)
	case *f.markdown:
		err = s.WriteMarkdown(out)
	case f.detail:
		err = s.WriteText(out, reports.TextOptions{Detail: true, Color: takesColor(out)})
	default:
		err = s.WriteBrief(out, reports.TextOptions{Color: takesColor(out)})
	}
	if c.Rows[0].Runs == 0 { // nothing that is worth an earlier report's place
		return err
	}
	return errors.Join(err, f.html.write(s.WriteHTML), f.svg.write(s.WriteSVG))
}

func takesColor(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}
