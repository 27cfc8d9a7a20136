package checkers

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/causes"
	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/checkers/internal/promise"
	"github.com/kafkasim/kafkasim/checkers/internal/witness"
	"github.com/kafkasim/kafkasim/model"
)

// grade turns the findings into anomalies, each with the excuses that its breaches have.
func (c *checker) grade(analysis *causes.Analysis) []model.Anomaly {
	findings := c.found.Sorted()
	anomalies := make([]model.Anomaly, len(findings))
	if len(findings) == 0 {
		return anomalies
	}
	setup, history := c.run.Setup, c.run.History
	promised := c.promise()
	var judge *witness.Judge
	if c.hasSteps() {
		judge = witness.New(analysis, promised, c.metadata.Wipe)
	}
	for i, f := range findings {
		a := &anomalies[i]
		*a = model.Anomaly{Kind: f.Kind, Count: f.Count, Records: f.Records, Offsets: f.Offsets, Detail: f.Detail}
		breaches := c.found.Breaches(f.Key)
		switch {
		case judge != nil:
			applyGrade(a, judge.Grade(f.Key, breaches))
		case !slices.ContainsFunc(breaches, func(b finding.Breach) bool { return !witness.Advancing(history, f.Key, b) }):
			a.PermittedBy = promise.StillAdvancing.Reason
		default:
			a.PermittedBy = promised.Permits(f.Key, f.Severe)
		}
		if f.Partition != model.NoPartition {
			a.Partition = c.partitionName(f.Partition)
		}
		switch {
		case f.Producer != finding.NoClient:
			a.Client = setup.Producers[f.Producer].Name
		case f.Group != finding.NoClient:
			a.Client = setup.Groups[f.Group].Name
		}
	}
	return anomalies
}

// promise works out the run's promise when it is first needed, which in most runs is never.
func (c *checker) promise() *promise.Promise {
	if history := c.run.History; c.promised == nil {
		var settled time.Duration
		for i := range history.FinalReads {
			settled = max(settled, history.FinalReads[i].Invoked)
		}
		c.promised = promise.New(c.run.Given, history.Partitions, history.Faults, settled)
	}
	return c.promised
}

// applyGrade permits an anomaly only if every breach has an excuse. Otherwise its proof is the breaches that have none.
func applyGrade(a *model.Anomaly, grade witness.Grade) {
	a.Excuses = grade.Excuses
	if len(grade.Unexcused) == 0 {
		var reasons []string
		for _, e := range grade.Excuses {
			if !slices.Contains(reasons, e.Reason) {
				reasons = append(reasons, e.Reason)
			}
		}
		a.PermittedBy = strings.Join(reasons, "; ")
		return
	}
	var unexcused finding.Set
	for _, b := range grade.Unexcused {
		unexcused.Add(finding.Key{}, b)
	}
	proof := unexcused.Sorted()[0]
	a.Records, a.Offsets, a.Detail = proof.Records, proof.Offsets, proof.Detail
	switch {
	case grade.Allowed:
		a.Detail += fmt.Sprintf(". The settings and faults allow that, but for %d of them the run shows no mechanism that did it", proof.Count)
	case len(grade.Excuses) > 0:
		a.Detail += fmt.Sprintf(". No rule allows %d of them", proof.Count)
	}
}
