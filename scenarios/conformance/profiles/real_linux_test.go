package profiles

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios/simtest"
)

var (
	runReal = flag.Bool("real", false, "run the real libraries, which needs Python, Node, a JDK and Maven")
	traces  = flag.String("traces", "", "a directory for the log and the history of each real run")
)

const (
	// startGap keeps the runs, which go side by side and mostly sleep, to about one core.
	startGap = 4 * time.Second
	// patience is well over a dead member's session and the slowest record together, so that neither can pass for a skip.
	patience = 75 * time.Second
	tries    = 3
)

// bench makes real runs.
type bench struct {
	dirs  map[string]string // by language
	turns <-chan time.Time
}

func newBench(t *testing.T) *bench {
	if !*runReal {
		t.Skip("it needs -real")
	}
	b := &bench{dirs: map[string]string{}, turns: time.Tick(startGap)}
	for _, l := range libraries {
		if b.dirs[l.language] == "" {
			install := exec.CommandContext(t.Context(), "./install", l.language)
			install.Stderr = t.Output()
			dir, err := install.Output()
			require.NoError(t, err, l.language)
			b.dirs[l.language] = strings.TrimSpace(string(dir))
		}
	}
	return b
}

// inEach runs subtests side by side, whatever -parallel says.
func inEach(t *testing.T, all []pair, test func(*testing.T, pair)) {
	var running sync.WaitGroup
	for _, p := range all {
		running.Go(func() { t.Run(p.String(), func(t *testing.T) { test(t, p) }) })
	}
	running.Wait()
}

// TestPrograms tries each program without a fault, which gives nothing away that the model has yet to predict.
func TestPrograms(t *testing.T) {
	b := newBench(t)
	var all []pair
	for _, l := range libraries {
		all = append(all, pair{l, incident{name: "no-fault"}})
	}
	inEach(t, all, func(t *testing.T, p pair) {
		got, version := b.run(t, p, 1)
		assert.Equal(t, model.Counts{Offered: 100, Acked: 100}, got)
		assert.Regexp(t, `^\d+\.\d+\.\d+$`, version)
	})
}

// TestRecord runs the libraries, and replaces their recording.
func TestRecord(t *testing.T) {
	b := newBench(t)
	predicted, first, latest := readRecording(t, predictedFile), readRecording(t, firstRealFile), readRecording(t, realFile)
	var saving sync.Mutex
	inEach(t, pairs(), func(t *testing.T, p pair) {
		require.True(t, predicted.has(t, p), "the model has to answer first: run go test -run TestPredict -update, and commit that")
		o := b.measure(t, p)
		saving.Lock()
		defer saving.Unlock()
		if !first.has(t, p) {
			first[o.Pair] = o
			first.write(t, firstRealFile)
		}
		latest[o.Pair] = o
		latest.write(t, realFile)
	})
}

// measure runs all the seeds of a pair, and ends the test unless each gave a result.
func (b *bench) measure(t *testing.T, p pair) outcomes {
	var runs [realSeeds]model.Counts
	var versions [realSeeds]string
	var running sync.WaitGroup
	for i := range runs {
		running.Go(func() {
			t.Run(fmt.Sprint(i+1), func(t *testing.T) { runs[i], versions[i] = b.run(t, p, model.Seed(i+1)) })
		})
	}
	running.Wait()
	require.NotContains(t, versions, "", "a seed gave no result, so the pair is not recorded")
	o := outcomes{Pair: p.String(), Version: versions[0], Checksum: p.checksum(t), Counts: counts{}}
	for _, run := range runs {
		o.Counts.add(run)
	}
	return o
}

// run makes a run again only if a program started too late, whatever came of it.
func (b *bench) run(t *testing.T, p pair, seed model.Seed) (_ model.Counts, version string) {
	for range tries {
		if a, run := b.try(t, p, seed); a.onTime() {
			require.True(t, run.Report.Verdict.Sound(), run.Story)
			return a.correct(run.Report.Counts), a.version
		}
		t.Log("a program was not at work when the first record came due")
	}
	t.Fatal("the machine is too busy")
	return
}

func (b *bench) try(t *testing.T, p pair, seed model.Seed) (*application, simtest.AppRun) {
	<-b.turns

	m := p.model(t)
	setup, err := m.Resolve()
	require.NoError(t, err)
	trace := filepath.Join(cmp.Or(*traces, t.TempDir()), fmt.Sprintf("%s.%s.%d", p.name, p.client, seed))
	log := create(t, trace+".log")
	a := &application{
		library: p.library, dir: b.dirs[p.language], producer: setup.Producers[0], group: setup.Groups[0],
		log: log, began: time.Now(), read: map[place]int{},
	}
	m.Producers[0].Start = 0
	run := simtest.TryApp(t, p.withSeed(t, m, seed), 1, simtest.App{
		RealTime: true, Patience: patience,
		Producers: map[string]simtest.Program{a.producer.Name: a.produce},
		Groups:    map[string]simtest.Program{a.group.Name: a.consume},
	})[0]
	fmt.Fprintln(log, run.Story)
	require.NoError(t, model.HistoryFile{Scenario: m, History: run.Report.History}.Write(create(t, trace+".jsonl")))
	return a, run
}

func create(t *testing.T, path string) *os.File {
	file, err := os.Create(path)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, file.Close()) })
	return file
}
