package log

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/record"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

func TestEndOfEpoch(t *testing.T) {
	r := newRig(t, 1, defaults())
	r.add(2, "ab")
	r.BeginEpoch(3, 2) // a leader that wrote nothing
	r.unlocked()
	r.add(5, "c")
	r.add(6, "de")
	ends := func(epoch model.LeaderEpoch, end model.Offset) wire.EpochEnd {
		return wire.EpochEnd{Defined: true, Epoch: epoch, End: end}
	}
	for range 2 {
		for asked, want := range map[model.LeaderEpoch]wire.EpochEnd{
			model.NoEpoch: {}, 1: ends(1, 0), 2: ends(2, 2), 3: ends(2, 2), 4: ends(2, 2), 5: ends(5, 3), 6: ends(6, 5), 7: {},
		} {
			require.Equal(t, want, r.EndOfEpoch(asked), "epoch %d", asked)
		}
		r.kill()
	}
	r.TruncateTo(4) // inside the last batch
	require.Equal(t, ends(5, 3), r.EndOfEpoch(r.LatestEpoch()))
	r.BeginEpoch(8, 3)
	r.TruncateTo(3)
	require.Equal(t, model.LeaderEpoch(5), r.LatestEpoch())
	r.losePower(sim.KeepNoPages)
	require.Equal(t, model.NoEpoch, r.LatestEpoch(), "the checkpoint was ahead of the data")
}

// offer appends two records of producer 1.
func (r *rig) offer(epoch int16, sequence record.Sequence) (Appended, wire.Error) {
	defer r.unlocked()
	return r.AppendAsLeader(r.batch(record.Header{Producer: record.Producer{ID: 1, Epoch: epoch}, Sequence: sequence}, "ab", 1), 0, false)
}

func TestSequenceChecks(t *testing.T) {
	for name, c := range map[string]struct {
		epoch    int16
		sequence record.Sequence
		want     Appended
		err      wire.Error
	}{
		"the next":               {1, 12, Appended{First: 12, Last: 13}, wire.None},
		"a gap":                  {1, 13, Appended{}, wire.OutOfOrderSequenceNumber},
		"the last again":         {1, 10, Appended{First: 10, Last: 11, Duplicate: true}, wire.None},
		"the fifth last again":   {1, 2, Appended{First: 2, Last: 3, Duplicate: true}, wire.None},
		"the sixth last again":   {1, 0, Appended{}, wire.OutOfOrderSequenceNumber},
		"an overlap":             {1, 9, Appended{}, wire.OutOfOrderSequenceNumber},
		"an older epoch":         {0, 12, Appended{}, wire.InvalidProducerEpoch},
		"a newer epoch from 0":   {2, 0, Appended{First: 12, Last: 13}, wire.None},
		"a newer epoch, further": {2, 10, Appended{}, wire.OutOfOrderSequenceNumber},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, 1, defaults())
			for i := range record.Sequence(6) {
				r.offer(1, 2*i)
			}
			r.kill()
			at, err := r.offer(c.epoch, c.sequence)
			require.Equal(t, c.err, err)
			require.Equal(t, c.want, at)
			require.Equal(t, max(12, c.want.Last+1), r.End())
		})
	}
}

func TestUnknownProducer(t *testing.T) {
	for accept, want := range map[bool]wire.Error{true: wire.None, false: wire.UnknownProducerID} {
		setup := defaults()
		setup.Release.Protocol.AcceptUnknownProducer = accept
		_, err := newRig(t, 1, setup).offer(0, 4)
		require.Equal(t, want, err)
	}
}

func TestTruncationForgetsSequences(t *testing.T) {
	r := newRig(t, 1, defaults())
	r.offer(0, 0)
	r.offer(0, 2)
	r.TruncateTo(2)
	_, err := r.offer(0, 4)
	require.Equal(t, wire.OutOfOrderSequenceNumber, err)
	at, _ := r.offer(0, 2)
	require.Equal(t, Appended{First: 2, Last: 3}, at)
}

func TestLeaderRefusals(t *testing.T) {
	for want, edit := range map[wire.Error]func(*model.TopicConfig){
		wire.None:               func(c *model.TopicConfig) { c.MaxMessageBytes, c.SegmentBytes = 100, 100 },
		wire.MessageTooLarge:    func(c *model.TopicConfig) { c.MaxMessageBytes = 99 },
		wire.RecordListTooLarge: func(c *model.TopicConfig) { c.SegmentBytes = 99 },
	} {
		r := newRig(t, 1, with(edit))
		_, err := r.AppendAsLeader(r.batch(record.Plain, "a", smallValue), 0, false)
		require.Equal(t, want, err)
	}
}

func TestFollowerTakesNothingOfACorruptFetch(t *testing.T) {
	r := newRig(t, 1, defaults())
	b := r.batch(record.Plain, "a", smallValue)
	fetched := record.Batches(slices.Concat(placed(b, 0, 0), placed(b, 1, 0)))
	fetched[190] ^= 1
	require.Equal(t, wire.CorruptMessage, r.AppendAsFollower(fetched))
	require.Zero(t, r.End())
}

func TestFlushMessages(t *testing.T) {
	for name, c := range map[string]struct {
		every    int64
		batches  []string
		survives string
	}{
		"never":                  {math.MaxInt64, []string{"a", "b", "c"}, ""},
		"every record":           {1, []string{"a", "b", "c"}, "abc"},
		"one short":              {3, []string{"a", "b"}, ""},
		"up to N-1 are unsynced": {3, []string{"a", "b", "c", "d", "e"}, "abc"},
		"it counts records":      {3, []string{"ab", "cd", "ef"}, "abcd"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, 1, with(func(config *model.TopicConfig) { config.FlushMessages = c.every }))
			r.add(0, c.batches...)
			r.losePower(sim.KeepNoPages)
			require.Equal(t, c.survives, r.keys())
		})
	}
}

func TestFollowerWaitsForOneFsyncAFetch(t *testing.T) {
	r := newRig(t, 1, with(func(c *model.TopicConfig) { c.FlushMessages = 1 }))
	r.add(0, "a")
	b, before := r.batch(record.Plain, "b", 1), r.machine.Usage().Fsyncs
	require.Equal(t, wire.None, r.AppendAsFollower(record.Batches(slices.Concat(placed(b, 1, 0), placed(b, 2, 0)))))
	require.True(t, r.Locked())
	r.unlocked()
	require.Equal(t, before+1, r.machine.Usage().Fsyncs)
	r.losePower(sim.KeepNoPages)
	require.Equal(t, "abb", r.keys())
}

// Kafka's log rolls once for an append, so a fetch that exceeds what is left of a segment goes whole into the next.
func TestFollowerRollsOnceAFetch(t *testing.T) {
	r := newRig(t, 1, with(func(c *model.TopicConfig) { c.SegmentBytes = 299 }))
	r.add(0, "a")
	b := r.batch(record.Plain, "b", 1)
	require.Equal(t, wire.None, r.AppendAsFollower(record.Batches(slices.Concat(placed(b, 1, 0), placed(b, 2, 0), placed(b, 3, 0), placed(b, 4, 0), placed(b, 5, 0)))))
	require.Len(t, r.segments, 2)
	require.Equal(t, model.Offset(1), r.active().base)
}

func TestFlushMs(t *testing.T) {
	const s = time.Second
	for name, c := range map[string]struct {
		flush, scheduler, write, crash time.Duration
		survives                       string
	}{
		"before the first run at 30 s":   {s, s, s, 29 * s, ""},
		"alone, at the first run":        {s, model.Never, s, 31 * s, "a"},
		"alone, it never runs again":     {s, model.Never, 31 * s, time.Hour, ""},
		"with the scheduler":             {s, s, 31*s + s/2, 33 * s, "a"},
		"between two runs":               {s, 20 * s, 31 * s, 49 * s, ""},
		"not yet so long since the last": {60 * s, s, 31 * s, 59 * s, ""},
		"so long since the last":         {60 * s, s, 31 * s, 62 * s, "a"},
	} {
		t.Run(name, func(t *testing.T) {
			setup := with(func(config *model.TopicConfig) { config.FlushInterval = c.flush })
			setup.Broker.FlushSchedulerInterval = c.scheduler
			r := newRig(t, 1, setup)
			r.pass(c.write)
			r.add(0, "a")
			r.pass(c.crash - c.write)
			r.losePower(sim.KeepNoPages)
			require.Equal(t, c.survives, r.keys())
		})
	}
}

func TestRollSyncsOnlyTheClosedSegment(t *testing.T) {
	for name, edit := range map[string]func(*model.TopicConfig){
		"segment.bytes": func(c *model.TopicConfig) { c.SegmentBytes = 299 },
		"segment.ms":    func(c *model.TopicConfig) { c.SegmentAge = 1500 * time.Millisecond },
	} {
		r := newRig(t, 1, with(edit))
		for _, key := range []string{"a", "b", "c", "d"} {
			r.add(0, key)
			r.pass(time.Second)
		}
		r.losePower(sim.KeepNoPages)
		require.Equal(t, "ab", r.keys(), name)
	}
}

func TestDiskErrorHaltsTheBroker(t *testing.T) {
	for _, fault := range []func(*sim.Machine) func(){(*sim.Machine).FillDisk, (*sim.Machine).FailDisk} {
		r := newRig(t, 1, with(func(c *model.TopicConfig) { c.FlushMessages = 1 }))
		r.add(0, "a")
		fault(r.machine)
		r.AppendAsLeader(r.batch(record.Plain, "b", 1), 0, false)
		r.pass(100 * time.Millisecond)
		require.False(t, r.process.Alive())
	}
}

func TestLockServesItsHolderAndThenWaitersInTurn(t *testing.T) {
	var k lock
	order := ""
	k.Lock()
	k.Lock()
	k.WhenUnlocked(func() { order += "a"; k.Lock() })
	k.WhenUnlocked(func() { order += "b" })
	k.ResumeWith(func() { order += "h" })
	for _, want := range []string{"", "ha", "hab"} {
		k.Unlock()
		require.Equal(t, want, order)
	}
}
