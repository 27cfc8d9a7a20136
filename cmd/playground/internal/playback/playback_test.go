package playback

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios"
)

func explained(t *testing.T, name string, seed model.Seed, set ...string) *model.RunReport {
	t.Helper()
	s, err := scenarios.Load(name, scenarios.LoadOptions{Set: set})
	require.NoError(t, err)
	run, err := scenarios.Run(s, seed, scenarios.RunOptions{Explain: true, SkipPorcupine: true})
	require.NoError(t, err)
	return run
}

func frameAt(t Track, at time.Duration) Frame {
	return t.Frames[slices.IndexFunc(t.Frames, func(f Frame) bool { return f.At > micros(at) })-1]
}

func places(f Frame) (all []Place) {
	for _, r := range f.Replicas {
		all = append(all, r.Place)
	}
	return all
}

func TestAPowerOutageTakesThePageCaches(t *testing.T) {
	track := Tracks(explained(t, "power-outage", 1))[0]
	require.True(t, track.Record.Disappears)
	before, gone := track.Frames[track.Record.Frame-1], track.Frames[track.Record.Frame]
	assert.Equal(t, micros(10*time.Second), gone.At)
	assert.Equal(t, before, track.Frames[track.Start])
	assert.Equal(t, "Record 0 is acknowledged. It is only in the page cache on brokers 1, 2 and 3.", before.Record)
	assert.Equal(t, "Record 0 is acknowledged. No broker has it.", gone.Record)
	assert.Equal(t, model.Offset(240), before.Replicas[0].HighWatermark)
	for i := range 3 {
		assert.Equal(t, []model.Offset{0, 0, 240}, []model.Offset{before.Replicas[i].OnDisk, before.Replicas[i].Cached, before.Replicas[i].End})
		assert.Equal(t, Replica{
			Broker: model.BrokerID(i + 1), Leads: model.NoEpoch, Faults: []string{"power-loss"}, HighWatermark: model.NoOffset, Offset: model.NoOffset,
		}, gone.Replicas[i])
	}
}

func TestFlushedRecordsOutliveThePowerOutage(t *testing.T) {
	track := Tracks(explained(t, "power-outage", 1, "flush.messages=1"))[0]
	assert.Equal(t, &Record{ID: 239}, track.Record)
	assert.Equal(t, []Place{OnDisk, OnDisk, OnDisk}, places(frameAt(track, 15*time.Second)))
}

func TestAKillKeepsThePageCache(t *testing.T) {
	run := explained(t, "all-brokers-killed", 1)
	down := frameAt(Tracks(run)[0], run.Faults[0].At)
	assert.False(t, down.Replicas[0].Open)
	assert.Equal(t, []Place{InPageCache, InPageCache, InPageCache}, places(down))
}

func TestADeposedLeaderKeepsItsRecordsUntilItTruncates(t *testing.T) {
	run := explained(t, "isolated-leader", 1)
	track := Tracks(run)[0]
	split := frameAt(track, 20*time.Second)
	assert.Equal(t, model.BrokerID(2), split.Leader)
	assert.Equal(t, []model.LeaderEpoch{0, 1, model.NoEpoch}, []model.LeaderEpoch{split.Replicas[0].Leads, split.Replicas[1].Leads, split.Replicas[2].Leads})
	assert.Equal(t, []Place{InPageCache, Nowhere, Nowhere}, places(split))
	assert.Equal(t, "Record 125 is acknowledged. It is only in the page cache on broker 1. The leader does not have it.", split.Record)

	cut := run.Facts.Events[slices.IndexFunc(run.Facts.Events, func(e model.ClusterEvent) bool { return e.Kind == model.EventTruncated && e.Partition == 0 })]
	assert.True(t, track.Record.Disappears)
	assert.Equal(t, micros(cut.At), track.Frames[track.Record.Frame].At)
}

func TestARecordThatNoBrokerWroteDoesNotDisappear(t *testing.T) {
	run := explained(t, "acks-0-in-flight", 1)
	track := Tracks(run)[slices.IndexFunc(run.Stories, func(s model.Story) bool { return s.Cause == model.CauseNeverWritten })]
	assert.True(t, track.Record.Lost)
	assert.False(t, track.Record.Disappears)
	assert.False(t, slices.ContainsFunc(track.Frames, hasCopy))
}

// A leader that loses power and returns in the same epoch writes new records at the offsets of those that it lost.
func TestAnotherRecordAtTheSameOffsetAndEpochIsNotTheFollowedOne(t *testing.T) {
	run := &model.RunReport{
		Timeline: &model.Timeline{},
		History:  &model.History{Partitions: make([]model.Partition, 1), Attempts: []model.Attempt{{Records: []model.RecordID{0}}, {Records: []model.RecordID{1}}}},
		Facts: &model.Facts{
			Events: []model.ClusterEvent{{Kind: model.EventLoaded, Broker: 1}, {Kind: model.EventLoaded, Broker: 2}},
			Steps: []model.ClusterStep{
				{Kind: model.StepEvent, Index: 0}, {Kind: model.StepEvent, Index: 1},
				{Kind: model.StepLeaderWrite, Broker: 1, End: 1, Index: 0}, {Kind: model.StepFollowerWrite, Broker: 2, End: 1},
				{Kind: model.StepEvent, Index: 0},
				{Kind: model.StepLeaderWrite, Broker: 1, End: 1, Index: 1},
			},
		},
	}
	for record, want := range [][]Place{{Nowhere, InPageCache}, {InPageCache, Nowhere}} {
		p := newReplay(run, 0, model.RecordID(record))
		p.advance(0)
		assert.Equal(t, want, places(p.frame(0)))
	}
}

// A broker that is down is not sampled, so the kernel's write-back on it shows only at its next start.
func TestWhatARunDoesNotTellIsNotGuessed(t *testing.T) {
	track := func(faults string) Track {
		scenario, err := model.ParseScenario("down", []byte("version: 1\ncluster: {brokers: 1}\ngroups: {}\nproducers: {p: {records: 10}}\nfaults: "+faults))
		require.NoError(t, err)
		s, err := scenarios.New("down", scenario, scenarios.LoadOptions{})
		require.NoError(t, err)
		run, err := scenarios.Run(s, 1, scenarios.RunOptions{Explain: true})
		require.NoError(t, err)
		return play(run, 0, 0, nil)
	}
	killed := track("[{at: 5s, kill: broker/1, for: 50s}]")
	assert.Equal(t, []Place{InPageCache}, places(frameAt(killed, 5*time.Second)))
	assert.Equal(t, []Place{CacheOrDisk}, places(frameAt(killed, 20*time.Second)))
	assert.Equal(t, []Place{OnDisk}, places(frameAt(killed, 59*time.Second)))

	// The next start finds nothing, but that does not tell what the power loss had left before the wipe.
	wiped := track("[{at: 5s, kill: broker/1}, {at: 45s, power-loss: broker/1}, {at: 50s, wipe: broker/1}]")
	assert.Equal(t, []Place{CacheOrDisk}, places(frameAt(wiped, 40*time.Second)))
	assert.Equal(t, []Place{MaybeGone}, places(frameAt(wiped, 46*time.Second)))
	assert.Equal(t, []Place{Nowhere}, places(frameAt(wiped, 51*time.Second)))
}

// runs yields the catalog's stories, and then runs with faults of every kind.
func runs(t *testing.T, check func(*testing.T, *model.RunReport)) {
	seeds := model.Seed(25)
	if testing.Short() {
		seeds = 3
	}
	for _, name := range scenarios.CatalogNames() {
		s, err := scenarios.Load(name, scenarios.LoadOptions{})
		require.NoError(t, err)
		m, err := s.Model()
		require.NoError(t, err)
		if len(m.Faults) > 0 && m.Duration <= 2*time.Minute && !slices.ContainsFunc(m.Producers, func(p model.Producer) bool { return p.Rate > 200 }) && !testing.Short() {
			t.Run(name, func(t *testing.T) { check(t, explained(t, name, s.Seed())) })
		}
	}
	for seed := range seeds {
		for _, kafka := range []string{"0.10.2", "2.8", "4.1"} {
			set := []string{"profile=chaos", "acks=1", "kafka=" + kafka, []string{"flush.messages=7", "segment.bytes=1048576", "disks=2"}[seed%3]}
			t.Run(fmt.Sprint(set, seed), func(t *testing.T) { check(t, explained(t, "standard", seed, set...)) })
		}
	}
}

// The samples are read from the brokers' own logs, and the final read is a client's. Neither comes from the steps.
func TestTheReplayAgreesWithWhatTheRunSaw(t *testing.T) {
	runs(t, func(t *testing.T, run *model.RunReport) {
		checkAgainstSamples(t, run)
		for _, track := range Tracks(run) {
			checkTrack(t, run, track)
		}
	})
}

// checkAgainstSamples withholds every other sample from the replay, and holds the replay to those.
func checkAgainstSamples(t *testing.T, whole *model.RunReport) {
	run, timeline := *whole, *whole.Timeline
	run.Timeline, timeline.Samples = &timeline, nil
	var withheld []model.ReplicaSample
	var last time.Duration
	keep := true
	for _, s := range whole.Timeline.Samples {
		if s.At != last {
			keep, last = !keep, s.At
		}
		if keep {
			timeline.Samples = append(timeline.Samples, s)
		} else if s.Partition == 0 {
			withheld = append(withheld, s)
		}
	}
	p := newReplay(&run, 0, noRecord)
	for _, s := range withheld {
		at := micros(s.At)
		p.advance(at)
		if i := slices.IndexFunc(run.Facts.Steps, func(step model.ClusterStep) bool { return step.At > s.At }); i >= 0 && micros(run.Facts.Steps[i].At) == at {
			continue // the frame is rightly a little later than the sample
		}
		r := p.replica(s.Broker)
		v := p.view(r, at, true)
		if r.wiped {
			continue // the process has yet to notice
		}
		if !v.Open || v.End != s.LogEnd || v.OnDisk > max(s.Flushed, v.Start) || v.Cached < s.Flushed || v.Leads != model.NoEpoch && v.HighWatermark != s.HighWatermark {
			t.Fatalf("the replay has %+v, and the broker had %+v", v, s)
		}
	}
}

func checkTrack(t *testing.T, run *model.RunReport, track Track) {
	for i, f := range track.Frames {
		for _, r := range f.Replicas {
			if !slices.IsSorted([]model.Offset{r.Start, r.OnDisk, r.Cached, r.End}) || r.HighWatermark > r.End {
				t.Fatalf("%s at %s: the offsets of %+v are out of order", track.Title, f.At.Instant(), r)
			}
		}
		require.True(t, i == 0 || track.Frames[i-1].At < f.At)
	}
	if track.Record == nil {
		return
	}
	end := track.Frames[len(track.Frames)-1]
	leader := slices.IndexFunc(end.Replicas, func(r Replica) bool { return r.Broker == end.Leader })
	if leader < 0 {
		return
	}
	place := end.Replicas[leader].Place
	if !track.Record.Lost {
		assert.NotEqual(t, Nowhere, place, track.Title)
		return
	}
	story := run.Stories[slices.IndexFunc(run.Stories, func(s model.Story) bool { return s.Fate == model.FateLost && s.Records[0] == track.Record.ID })]
	if story.Cause != model.CauseCommitUndone && story.Cause != model.CauseCorruption {
		assert.Contains(t, []Place{Nowhere, MaybeGone}, place, track.Title)
	}
	// A story tells when the last copy of any of its records went, which the checkers work out in their own way.
	if i := slices.IndexFunc(story.Steps, func(s model.Step) bool { return s.Decisive != "" }); i >= 0 && track.Record.Disappears {
		assert.LessOrEqual(t, track.Frames[track.Record.Frame].At, story.Steps[i].At, track.Title)
		if story.Count == 1 {
			assert.Equal(t, story.Steps[i].At, track.Frames[track.Record.Frame].At, track.Title)
		}
	}
}

func TestATrackStaysSmall(t *testing.T) {
	run := explained(t, "standard", 1, "brokers=30", "replicas=30", "partitions=8", "profile=rolling-restart", "rate=2")
	tracks := Tracks(run)
	assert.Len(t, tracks, maxTracks)
	assert.Less(t, len(tracks[0].Frames)*30, 2*maxReplicaFrames)
}
