package scenarios_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios"
	"github.com/kafkasim/kafkasim/scenarios/simtest"
)

func explore(t *testing.T, first model.Seed, seeds int, opts scenarios.ExploreOptions) *model.Exploration {
	t.Helper()
	opts.Seed, opts.Seeds, opts.NoShrink = &first, seeds, true
	e, err := scenarios.Explore(t.Context(), nil, opts)
	require.NoError(t, err)
	return e
}

// TestExplore finds no broken promise, and reaches every probe. A quick hunt misses the
// rarest, so scripts may reach those. -sim.seeds=100000 makes it thorough.
func TestExplore(t *testing.T) {
	first, seeds := simtest.Seeds(simtest.Load(t, "default"), seedsFor(600, 4))
	e := explore(t, first, seeds, scenarios.ExploreOptions{KeepGoing: true})
	for _, find := range e.Finds {
		simtest.Errorf(t, find.Seed, "%s; see it with: %s", strings.Join(find.Problems, "; "), find.Reproduce)
	}
	if seeds < 600 {
		return
	}
	scripted := map[model.Probe]string{
		model.ProbeEpochStepBack:       "testdata/epoch-step-back.yaml",
		model.ProbeFollowerExit:        "testdata/follower-exit.yaml",
		model.ProbeMemberFenced:        "testdata/member-fenced.yaml",
		model.ProbeRegistrationTimeout: "testdata/regressions/acks-1-without-a-quorum.yaml",
		model.ProbeDirectoryTimeout:    "testdata/directory-timeout.yaml",
	}
	for _, probe := range e.Unreached() {
		require.Contains(t, scripted, probe, "no run reached %s", probe)
		s := simtest.Load(t, scripted[probe])
		run, err := scenarios.Run(s, s.Seed(), scenarios.RunOptions{})
		require.NoError(t, err)
		assert.True(t, run.Facts.Probes.Has(probe), "%s does not reach %s", scripted[probe], probe)
	}
}

// TestRegressions runs the scenarios of the faults that hunts have found in kafkasim itself.
func TestRegressions(t *testing.T) {
	skipIfShort(t)
	files, err := filepath.Glob("testdata/regressions/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".yaml"), func(t *testing.T) { simtest.Test(t, file) })
	}
}

func TestExploreDoesNotDependOnWorkers(t *testing.T) {
	skipIfShort(t)
	hunt := func(workers int) *model.Exploration {
		opts := scenarios.ExploreOptions{Bug: "skip-truncation"}
		opts.Workers = workers
		return explore(t, 1, 1000, opts)
	}
	one := hunt(1)
	require.Len(t, one.Finds, 1)
	assert.Equal(t, int64(one.Finds[0].Seed), one.Runs, "it stops at the find")
	assert.Equal(t, one, hunt(4))
}
