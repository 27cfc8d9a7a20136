package session

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/kafkasim/kafkasim/cmd/playground/internal/playback"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/reports"
	"github.com/kafkasim/kafkasim/scenarios"
)

// Outcome is what the page shows of a run.
type Outcome struct {
	Conclusion
	Scenario string   `json:"scenario"`
	Seed     string   `json:"seed"`
	Digest   string   `json:"digest"`
	Controls Controls `json:"controls"` // as the run had them
	Warnings []string `json:"warnings"`

	Tracks []playback.Track `json:"tracks"`
	Page   string           `json:"page"` // that of kafkasim run --html
	Share  Share            `json:"share"`
}

// Run runs one seed.
func Run(ctx context.Context, r Request, progress Progress) (*Outcome, error) {
	l, err := r.load()
	if err != nil {
		return nil, err
	}
	clock := &traceClock{duration: l.setup.Duration, progress: progress, percent: -1}
	run, err := scenarios.RunContext(ctx, l.scenario, l.seed, scenarios.RunOptions{Explain: true, Trace: clock})
	if err != nil {
		return nil, err
	}
	progress("Drawing the run", -1)
	o := &Outcome{
		Conclusion: conclude(run), Scenario: run.Scenario, Seed: strconv.FormatUint(uint64(l.seed), 10), Digest: run.Digest,
		Controls: controlsOf(l.setup), Warnings: append([]string{}, l.setup.Warnings...), Tracks: append([]playback.Track{}, playback.Tracks(run)...),
	}
	if l.setup.Bug != "" {
		o.Warnings = append(o.Warnings, fmt.Sprintf("This scenario plants the bug %s, which Kafka does not have.", l.setup.Bug))
	}
	if len(l.setup.NotModelled) > 0 {
		o.Warnings = append(o.Warnings, "These settings are not modelled, and have no effect: "+strings.Join(l.setup.NotModelled, ", "))
	}
	if o.Page, err = runPage(run); err != nil {
		return nil, err
	}
	o.Share, err = shareRun(r, l)
	return o, err
}

func runPage(run *model.RunReport) (string, error) {
	var page strings.Builder
	err := reports.WriteRunHTML(&page, run)
	return page.String(), err
}

// traceClock turns the virtual time at the start of each line of a trace into progress.
type traceClock struct {
	duration time.Duration
	progress Progress
	percent  int
}

func (c *traceClock) Write(line []byte) (int, error) {
	stamp, _, _ := bytes.Cut(bytes.TrimLeft(line, " "), []byte(" "))
	if seconds, err := strconv.ParseFloat(string(stamp), 64); err == nil {
		switch percent := int(min(max(seconds, 0)/c.duration.Seconds(), 1) * 100); {
		case percent <= c.percent:
		case percent == 100:
			c.percent = percent
			c.progress("Waiting for the cluster to settle, and checking the run", -1)
		default:
			c.percent = percent
			c.progress(fmt.Sprintf("Simulating second %s of %s", count(int64(max(seconds, 0))), count(int64(math.Ceil(c.duration.Seconds())))), float64(percent)/100)
		}
	}
	return len(line), nil
}

// Prevention is what would have prevented a run's losses.
type Prevention struct {
	Findings []string `json:"findings"`
	Page     string   `json:"page"` // that of kafkasim explain --html
}

// Prevent runs a seed again with other settings, as kafkasim explain does.
func Prevent(ctx context.Context, r Request) (*Prevention, error) {
	l, err := r.load()
	if err != nil {
		return nil, err
	}
	run, err := scenarios.Explain(ctx, l.scenario, l.seed, scenarios.ExplainOptions{})
	if err != nil {
		return nil, err
	}
	p := &Prevention{Findings: []string{}}
	for i := range run.Stories {
		story := &run.Stories[i]
		if !harms(story.Fate) {
			continue
		}
		subject := fmt.Sprintf("%s %s in %s (%s)", records(story.Count), story.Fate, story.Partition, story.Cause)
		switch n := len(story.Trials); {
		case story.Trials == nil:
			p.Findings = append(p.Findings, subject+": there was no search.")
		case n > 0 && story.Trials[n-1].Prevents:
			p.Findings = append(p.Findings, fmt.Sprintf("%s: %s prevents this on this seed.", subject, strings.Join(story.Trials[n-1].Changes, " with ")))
		default:
			p.Findings = append(p.Findings, subject+": no change that was tried prevents this.")
		}
	}
	p.Page, err = runPage(run)
	return p, err
}

func harms(fate model.Fate) bool {
	return fate == model.FateLost || fate == model.FateSkipped || fate == model.FateDuplicated
}
