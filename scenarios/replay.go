package scenarios

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/google/renameio/v2/maybe"

	"github.com/kafkasim/kafkasim/faults"
	"github.com/kafkasim/kafkasim/model"
)

// Record returns the replay file of a run of s: a scenario that needs no flag, variant, profile or
// other file, with what the run came to, which it also expects. For a run of a comparison, give
// the levels of its row.
func Record(s *Scenario, result model.Result, levels ...Level) (*model.Scenario, error) {
	config, err := s.configureRow(levels)
	if err != nil {
		return nil, err
	}
	return config.record(result), nil
}

func (c *configuration) record(result model.Result) *model.Scenario {
	replay := c.standalone(result.Seed)
	spellOut(replay, c.setup)
	replay.Record(result)
	replay.Description = fmt.Sprintf("Seed %d of %s: %s.", result.Seed, filepath.Base(c.args[0]), result.Finding())
	return replay
}

// recordFailure keeps what the scenario expects, so that a test of the file fails likewise.
func (c *configuration) recordFailure(result model.Result) *model.Scenario {
	replay := c.record(result)
	replay.Expect = c.scenario.Clone().Expect
	// That some run of many shows a thing says nothing of this one.
	maps.DeleteFunc(replay.Expect.Figures, func(name string, b model.Bound) bool {
		n, _ := result.Figure(name)
		return b.Some && n == 0
	})
	maps.DeleteFunc(replay.Expect.Anomalies, func(kind model.AnomalyKind, b model.Bound) bool {
		return b.Some && replay.Replay.Anomalies[kind] == 0
	})
	return replay
}

// standalone returns c's scenario with the faults that a seed draws in place of its profile.
func (c *configuration) standalone(seed model.Seed) *model.Scenario {
	s := c.scenario.Clone()
	for _, f := range faults.Draw(c.setup, seed) {
		f.Optional = true // as every drawn fault is
		s.Faults = append(s.Faults, f)
	}
	s.Kafka, s.Seed, s.Duration = c.setup.Release.Name, seed, c.setup.Duration
	s.Profile, s.Variants = model.Profile{}, nil
	return s
}

// spellOut fills in the defaults of the workload. It leaves those that follow from a
// setting, such as a group's way to commit, so that the setting can still be changed.
func spellOut(s *model.Scenario, setup *model.Setup) {
	for i := range s.Topics {
		if t, assignment := &s.Topics[i], setup.Topics[i].Assignment; len(t.Assignment) == 0 {
			t.Partitions, t.Replicas = len(assignment), len(assignment[0])
		}
	}
	for i := range s.Producers {
		p, resolved := &s.Producers[i], &setup.Producers[i]
		p.Topic, p.Arrivals, p.Size = setup.Topics[resolved.Topic].Name, resolved.Arrivals, resolved.Size
		p.Client, p.Rate = cmp.Or(p.Client, model.ClientJava), cmp.Or(p.Rate, float64(time.Second)/float64(resolved.Interval))
	}
	for i := range s.Groups {
		g, resolved := &s.Groups[i], &setup.Groups[i]
		g.Members, g.Processing, g.Style, g.Topics = resolved.Members, new(resolved.Processing), resolved.Style, nil
		for _, topic := range resolved.Topics {
			g.Topics = append(g.Topics, setup.Topics[topic].Name)
		}
	}
}

// brokenResult stands for a run that broke off. Its reason is the error without the stack.
func brokenResult(seed model.Seed, err error) model.Result {
	message, _, _ := strings.Cut(err.Error(), "\n")
	return model.Result{Seed: seed, Verdict: model.Inconclusive, Reason: strings.TrimPrefix(message, fmt.Sprintf("seed %d: ", seed))}
}

// replayed compares a run with the one that s records, unless the user asked for another run.
func (s *Scenario) replayed(result model.Result) *model.Replayed {
	if s.base.Replay == nil || result.Seed != s.base.Seed || s.opts.Variant != "" || len(s.files)+len(s.set) > 0 {
		return nil
	}
	return s.base.Replay.Compare(result)
}

var unsafeInName = regexp.MustCompile(`[^\w.-]+`)

// SaveReplay writes a replay file into a directory, which it makes if need be, and returns
// its path. An empty dir stands for a new temporary one. The file appears whole or not at all.
// Its name has the label, the seed and the digest, so it replaces only a file of the same run.
func SaveReplay(dir, label string, replay *model.Scenario) (path string, err error) {
	const longestLabel = 100
	text, err := replay.Marshal()
	if err != nil {
		return "", err
	}
	if dir == "" {
		dir, err = os.MkdirTemp("", "kafkasim-")
	} else {
		err = os.MkdirAll(dir, 0o777)
	}
	if err != nil {
		return "", err
	}
	label = strings.Trim(unsafeInName.ReplaceAllString(label, "-"), ".-")
	digest := "broken"
	if replay.Replay != nil {
		digest = cmp.Or(unsafeInName.ReplaceAllString(replay.Replay.Digest, ""), digest)
	}
	path = filepath.Join(dir, fmt.Sprintf("%.*s-seed%d-%.8s.yaml", longestLabel, cmp.Or(label, "replay"), replay.Seed, digest))
	return path, maybe.WriteFile(path, text, 0o666)
}
