//go:build unix

// Command explore is the program that is built from each mutant. It hunts as kafkasim explore --no-shrink --workers 1
// does, and also reports each run's digest and the totals. Its argument is a [trial.Request], and it prints a [trial.Report].
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios"
	"github.com/kafkasim/kafkasim/scenarios/conformance/mutate/internal/trial"
	"github.com/kafkasim/kafkasim/scenarios/internal/engine"
)

// hunt is what the runs so far have come to. The goroutine that watches the limits shares it.
type hunt struct {
	sync.Mutex
	report     trial.Report
	runStarted time.Duration // in processor time
}

func main() {
	var request trial.Request
	if len(os.Args) != 2 || json.Unmarshal([]byte(os.Args[1]), &request) != nil {
		log.Fatal("want one argument, a request in JSON")
	}
	// A sweep keeps little alive, so without these untouched bytes the collector would run all the time.
	ballast := make([]byte, 192<<20)
	debug.SetGCPercent(25)

	h := &hunt{}
	go h.watch(request)
	if request.Scenario != "" {
		h.replay(request.Scenario)
	}
	exploration, err := scenarios.Explore(context.Background(), nil, scenarios.ExploreOptions{
		SweepOptions: scenarios.SweepOptions{Seed: &request.FirstSeed, Seeds: request.Seeds, Workers: 1, Observe: h.observe},
		NoShrink:     true,
	})
	if err != nil {
		log.Fatal(err)
	}
	runtime.KeepAlive(ballast)
	h.Lock()
	if exploration.Found == 0 {
		h.exit(trial.Survived, "")
	}
	h.report.Scenario = exploration.Finds[0].Scenario
	h.exit(outcomeOf(exploration.Finds[0].Finding))
}

// replay runs a find's scenario, and ends the program.
func (h *hunt) replay(file string) {
	parsed, err := model.ParseScenario("find", []byte(file))
	if err != nil {
		log.Fatal(err)
	}
	s, err := scenarios.New("find", parsed, scenarios.LoadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	report, err := scenarios.Run(s, parsed.Seed, scenarios.RunOptions{})
	h.Lock()
	switch {
	case err != nil:
		h.exit(trial.Inconclusive, err.Error())
	case !report.Verdict.Sound():
		h.exit(outcomeOf(report.Finding()))
	}
	h.exit(trial.Survived, "")
}

func (h *hunt) observe(_ int, result model.Result) {
	h.Lock()
	defer h.Unlock()
	h.report.Runs++
	h.report.Totals.Add(result.Counts)
	h.report.Digests = append(h.report.Digests, result.Digest)
	h.runStarted = processorTime()
}

func outcomeOf(finding model.Finding) (outcome trial.Outcome, detail string) {
	switch {
	case finding.Verdict == model.Violated:
		return trial.Violated, string(finding.Anomaly)
	case strings.HasPrefix(finding.Reason, engine.ErrNotReady.Error()):
		return trial.NotReady, finding.Reason
	case strings.HasPrefix(finding.Reason, "a bug in kafkasim"):
		return trial.Crashed, finding.Reason
	default:
		return trial.Inconclusive, finding.Reason
	}
}

// exit prints the report and ends the program. The caller holds the lock.
func (h *hunt) exit(outcome trial.Outcome, detail string) {
	h.report.Outcome, h.report.Detail, h.report.CPU = outcome, detail, processorTime()
	if err := json.NewEncoder(os.Stdout).Encode(h.report); err != nil {
		log.Fatal(err)
	}
	os.Exit(0)
}
