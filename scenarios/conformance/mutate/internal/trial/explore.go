// Package trial builds one mutant and has explore hunt in it.
package trial

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/kafkasim/kafkasim/model"
)

// Request is the argument of the program in ../explore, as JSON.
type Request struct {
	FirstSeed model.Seed
	Seeds     int
	// Scenario, if set, is a scenario file to run once, in place of the hunt.
	Scenario string
	// The times are processor time, so that a busy machine cannot make a mutant look hung.
	RunLimit   time.Duration // for one run
	TotalLimit time.Duration // for all runs; 0 means none
	Memory     uint64        // in bytes
}

// Outcome is what became of a mutant.
type Outcome string

// The outcomes. All but the last count as caught, and only the first is the checkers' merit.
const (
	Violated     Outcome = "violated"
	Crashed      Outcome = "crashed" // a panic, or the limit on memory
	Hung         Outcome = "hung"
	NotReady     Outcome = "not-ready"
	Inconclusive Outcome = "inconclusive"
	Survived     Outcome = "survived"
)

// Report is what that program prints, as JSON.
type Report struct {
	Outcome Outcome `json:"outcome"`
	// Runs includes the run that ended the hunt.
	Runs int `json:"runs"`
	// Detail is the kind of anomaly, or why the hunt ended early.
	Detail  string        `json:"detail,omitempty"`
	CPU     time.Duration `json:"cpu_ns"`
	Totals  model.Counts  `json:"totals,omitzero"`
	Digests []string      `json:"digests,omitempty"` // of each run
	// Scenario is the scenario file of the find, if there is one.
	Scenario string `json:"scenario,omitempty"`
}

// wallLimit ends a program that has somehow escaped its own limits.
const wallLimit = 2 * time.Hour

// Explore runs a program that [Builder.Build] made. An error is a failure of the machine, and says nothing about the mutant.
func Explore(ctx context.Context, program string, request Request) (report Report, err error) {
	ctx, cancel := context.WithTimeout(ctx, wallLimit)
	defer cancel()
	argument, err := json.Marshal(request)
	if err != nil {
		return report, err
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, string(argument))
	// With one processor, the collector takes no time from the mutants beside this one.
	cmd.Env, cmd.Stderr = append(os.Environ(), "GOMAXPROCS=1"), &stderr
	stdout, err := cmd.Output()
	// Go exits with 2 after a failure that no code can recover from, such as a stack overflow.
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 2 {
		first, _, _ := strings.Cut(stderr.String(), "\n")
		return Report{Outcome: Crashed, Detail: first}, nil
	} else if err != nil {
		return report, fmt.Errorf("explore: %w\n%s", err, &stderr)
	}
	err = json.Unmarshal(stdout, &report)
	return report, err
}
