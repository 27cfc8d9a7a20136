package main

import (
	"errors"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"kafkasim": main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:  "testdata",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "capture": capture},
	})
}

// exits runs a program and requires an exit code: exits CODE PROGRAM ARGS...
// Code 2, bad input, must also leave standard output empty and say why. A default report must be brief.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d; want %s", code, args[0])
	}
	if code == exitBadInput && (ts.ReadFile("stdout") != "" || !strings.Contains(ts.ReadFile("stderr"), "kafkasim: ")) {
		ts.Fatalf("bad input must print a message and no result")
	}
	if args[1] == "kafkasim" && code != exitBadInput && len(args) > 2 {
		requireBrief(ts, args[2:])
	}
}

// conclusions is how the default report of each command may begin.
var conclusions = map[string]string{
	"run":     runConclusion,
	"explain": runConclusion,
	"compare": comparisonConclusion,
	"merge":   comparisonConclusion + "|" + huntConclusion,
	"explore": huntConclusion,
	"check":   runConclusion + `|PASSED: |FAILED: |This deployment |Consumers miss |Committed offsets |Acknowledged records |Writes|Reads|Neither |The check could not`,
	"test":    `(All )?\d+ tests? passed|FAILED: `,
	"shrink":  `The smallest scenario`,
	"list":    `\d+ scenarios?\.|kafkasim can plant`,
}

const (
	runConclusion        = `VIOLATED: |INCONCLUSIVE: |No record was |[\d,]+ of [\d,]+ acknowledged|Of [\d,]+ acknowledged`
	comparisonConclusion = `FAILED: |This configuration |No configuration |Of \d+ configurations|\d+ of \d+ configurations|\d+ runs? .*cannot tell|In a year |There is no conclusion`
	huntConclusion       = `FOUND in |Found nothing`
)

// requireBrief holds help to 100 columns, and a default report to 40 lines of them with its conclusion first.
func requireBrief(ts *testscript.TestScript, args []string) {
	out, conclusion := ts.ReadFile("stdout"), conclusions[args[0]]
	has := func(flags ...string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(flags, arg) })
	}
	help := has("--help")
	document := has("--detail", "--json", "--csv", "--markdown", "--shard", "--trace", "--trace-messages", "-") || args[0] == "shrink" && !has("-o")
	if !help && (document || conclusion == "") {
		return
	}
	for line := range strings.Lines(out) {
		if utf8.RuneCountInString(strings.TrimSuffix(line, "\n")) > 100 {
			ts.Fatalf("this line is wider than 100 columns: %s", line)
		}
	}
	if !help && (strings.Count(out, "\n") > 40 || !regexp.MustCompile(`\A(`+conclusion+`)`).MatchString(out)) {
		ts.Fatalf("the report must start with its conclusion, and have at most 40 lines")
	}
}

// capture sets a variable to what a pattern's group matches in standard output: capture NAME PATTERN
func capture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("standard output has no match for %s", args[1])
	}
	ts.Setenv(args[0], match[1])
}
