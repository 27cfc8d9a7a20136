package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios"
)

// runFiles is the files in which one run can be kept.
type runFiles struct{ save, history *output }

func runFileFlags(cmd *cobra.Command) runFiles {
	return runFiles{
		save:    outputFlag(cmd, "save", "write a replay `FILE`, which run takes too"),
		history: outputFlag(cmd, "history", "write what the clients saw to `FILE`, as JSON Lines"),
	}
}

// write takes what [scenarios.Run] returned. A run that broke off has a replay, but no history.
func (f runFiles) write(s *scenarios.Scenario, run *model.RunReport, runErr error) error {
	if broke, ok := brokeOff(runErr); ok {
		return f.save.write(scenarioText(broke.Replay))
	} else if runErr != nil || !f.save.wanted() && !f.history.wanted() {
		return nil //nolint:nilerr // the caller reports it
	}
	replay, err := scenarios.Record(s, run.Result)
	if err != nil {
		return err
	}
	history := model.HistoryFile{Source: "kafkasim", Scenario: replay, History: run.History}
	return errors.Join(f.save.write(scenarioText(replay)), f.history.write(history.Write))
}

func scenarioText(s *model.Scenario) func(io.Writer) error {
	return func(w io.Writer) error {
		text, err := s.Marshal()
		if err == nil {
			_, err = w.Write(text)
		}
		return err
	}
}

// checkDirectory makes sure, before the work, that a flag's directory exists and takes files.
func checkDirectory(flag, dir string) error {
	if dir == "" {
		return nil
	}
	o := output{flag: flag, name: once(dir), path: filepath.Join(dir, "probe")}
	err := os.MkdirAll(dir, 0o777)
	if err == nil {
		err = o.check(nil, nil)
	}
	if err != nil {
		return o.blame(err)
	}
	return nil
}

// saveFailures takes what [scenarios.Test] returned. It names the files on standard error,
// since a temporary directory would make the report differ from run to run.
func saveFailures(stderr io.Writer, dir string, tests []model.TestReport, testErr error) {
	save := func(label string, replay *model.Scenario) {
		if path, err := scenarios.SaveReplay(dir, label, replay); err != nil {
			fmt.Fprintln(stderr, "warning: no replay file:", err)
		} else {
			dir = filepath.Dir(path)
			fmt.Fprintln(stderr, "replay file:", path)
		}
	}
	if broke, ok := brokeOff(testErr); ok {
		save("test", broke.Replay)
	}
	for i := range tests {
		name := filepath.Base(tests[i].Scenario)
		for _, failure := range tests[i].Failures {
			if failure.Replay != nil {
				save(strings.TrimSuffix(name, filepath.Ext(name))+"-"+tests[i].Variant, failure.Replay)
			}
		}
	}
}
