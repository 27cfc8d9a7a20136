package checkers_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/checkers"
	"github.com/kafkasim/kafkasim/checkers/internal/fixture"
	"github.com/kafkasim/kafkasim/model"
)

// event adds a broker's event, at which its log holds spans.
func (s *story) event(kind model.ClusterEventKind, broker model.BrokerID, epoch model.LeaderEpoch, spans ...model.Span) *model.ClusterEvent {
	if s.Facts == nil {
		s.Facts = &model.Facts{}
	}
	e := model.ClusterEvent{At: s.tick(), Kind: kind, Broker: broker, Epoch: epoch, Spans: spans}
	if len(spans) > 0 {
		e.LogEnd = spans[len(spans)-1].End
	}
	s.Facts.Events = append(s.Facts.Events, e)
	return &s.Facts.Events[len(s.Facts.Events)-1]
}

// written sends a record, which a leader appends and acknowledges.
func (s *story) written(broker model.BrokerID, epoch model.LeaderEpoch, offset model.Offset) {
	s.acked(offset)
	last := len(s.History.Attempts) - 1
	s.History.Attempts[last].Broker = broker
	s.Facts.Appends = append(s.Facts.Appends, model.LeaderAppend{At: s.now, Attempt: int32(last), Epoch: epoch, First: offset})
}

func (s *story) strike(verb model.Verb, broker int) {
	s.fault(verb, fixture.Broker(broker))
	f := &s.History.Faults[len(s.History.Faults)-1]
	f.At, f.Ended = s.tick(), s.now
}

// causes also checks that the stories agree with them.
func (s *story) causes(t *testing.T) model.Causes {
	t.Helper()
	report := checkers.Check(s.Run, checkers.Options{Explain: true})
	told := map[model.Fate]model.CauseCounts{}
	for _, story := range report.Stories {
		counts := told[story.Fate]
		counts.Add(model.CauseCounts{story.Cause: story.Count})
		told[story.Fate] = counts
		require.NotEmpty(t, story.Steps)
	}
	require.Equal(t, report.Causes, model.Causes{Lost: told[model.FateLost], Skipped: told[model.FateSkipped], Duplicated: told[model.FateDuplicated]})
	return report.Causes
}

// Broker 1 writes a record in epoch 0, and broker 2 begins epoch 1 without it.
func TestWhyALeaderLackedARecord(t *testing.T) {
	record := model.Span{First: 0, End: 1}
	restart := func(flushed model.Offset, verbs ...model.Verb) func(*story) {
		return func(s *story) {
			s.event(model.EventClosed, 2, 0, record).Flushed = flushed
			for _, verb := range verbs {
				s.strike(verb, 2)
			}
			s.event(model.EventLoaded, 2, 0)
		}
	}
	for name, c := range map[string]struct {
		election model.Election
		between  func(*story)
		want     model.Cause
	}{
		"it never had it":            {model.ElectedFromISR, func(*story) {}, model.CauseNotReplicated},
		"nor was it in the ISR":      {model.ElectedUnclean, func(*story) {}, model.CauseUncleanElection},
		"although it was committed":  {model.ElectedFromISR, func(s *story) { s.event(model.EventStoppedLeading, 1, 0, record).HighWatermark = 1 }, model.CauseLeaderBehind},
		"power":                      {model.ElectedFromISR, restart(0, model.PowerLoss), model.CauseNotFlushed},
		"power, then the disk":       {model.ElectedFromISR, restart(0, model.PowerLoss, model.Wipe), model.CauseDiskLost},
		"power, with bad bytes":      {model.ElectedFromISR, restart(0, model.Corrupt, model.PowerLoss), model.CauseNotFlushed},
		"the same, once flushed":     {model.ElectedFromISR, restart(1, model.Corrupt, model.PowerLoss), model.CauseCorruption},
		"a kill takes nothing":       {model.ElectedFromISR, restart(0, model.Kill), model.CauseOther},
		"unclean, with no copy left": {model.ElectedUnclean, restart(0, model.PowerLoss), model.CauseNotFlushed},
		"it cut its log":             {model.ElectedFromISR, func(s *story) { s.event(model.EventTruncated, 2, 0, record) }, model.CauseWatermarkTruncation},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory()
			s.withoutGroups()
			fixture.Acks(model.AcksLeader)(s.Setup)
			s.event(model.EventBecameLeader, 1, 0)
			s.written(1, 0, 0)
			c.between(s)
			s.event(model.EventElected, 2, 1).Election = c.election
			s.event(model.EventBecameLeader, 2, 1)
			s.final(0)
			require.Equal(t, model.CauseCounts{c.want: 1}, s.causes(t).Lost)
		})
	}
}

func TestARecordThatCameBackIsLostByItsLastLoss(t *testing.T) {
	s, record := newStory(), model.Span{First: 0, End: 1}
	s.withoutGroups()
	s.event(model.EventBecameLeader, 1, 0)
	s.written(1, 0, 0)
	s.event(model.EventElected, 2, 1).Election = model.ElectedUnclean
	s.event(model.EventBecameLeader, 2, 1)
	s.event(model.EventElected, 1, 2).Election = model.ElectedUnclean
	s.event(model.EventBecameLeader, 1, 2, record)
	s.event(model.EventClosed, 1, 2, record)
	s.strike(model.Wipe, 1)
	s.event(model.EventLoaded, 1, 3)
	s.event(model.EventBecameLeader, 1, 3)
	s.final(0)
	require.Equal(t, model.CauseCounts{model.CauseDiskLost: 1}, s.causes(t).Lost)
}

func TestARecordThatWasWrittenAsItsLeaderTookOver(t *testing.T) {
	s := newStory()
	s.withoutGroups()
	s.event(model.EventBecameLeader, 1, 0)
	s.written(1, 0, 0)
	s.Facts.Events[0].At = s.Facts.Appends[0].At
	s.event(model.EventClosed, 1, 0, model.Span{First: 0, End: 1})
	s.strike(model.Wipe, 1)
	s.event(model.EventLoaded, 1, 1)
	s.event(model.EventBecameLeader, 1, 1)
	s.final(0)
	require.Equal(t, model.CauseCounts{model.CauseDiskLost: 1}, s.causes(t).Lost)
}

func TestNoCauseIsMadeUp(t *testing.T) {
	s := newStory()
	s.withoutGroups()
	s.acked(0)
	s.final(0)
	require.Equal(t, model.CauseCounts{model.CauseOther: 1}, s.causes(t).Lost, "without facts")
	s.event(model.EventBecameLeader, 1, 0)
	require.Equal(t, model.CauseCounts{model.CauseOther: 1}, s.causes(t).Lost, "an offset that no append matches")
}

// The log holds records 0 and 1, and the group processes only the second.
func TestWhyAGroupSkippedARecord(t *testing.T) {
	for want, tell := range map[model.Cause]func(*story){
		model.CauseCommittedEarly: func(s *story) {
			s.poll(0, 0)
			s.step(1, model.OpCommit, 1)
			s.step(1, model.OpAssign, model.NoOffset)
			s.step(1, model.OpFetchCommitted, 1)
		},
		model.CauseCommitFailed: func(s *story) {
			s.poll(0, 0)
			s.step(1, model.OpCommit, 1).Outcome = model.Failed
		},
		model.CauseResetToLatest: func(s *story) {
			s.poll(0, 0) // it would have come again, but for the reset
			s.step(1, model.OpAssign, model.NoOffset)
			s.step(1, model.OpFetchCommitted, model.NoOffset)
			s.step(1, model.OpResetLatest, 1)
		},
		model.CauseLogStartMovedBack: func(s *story) { s.step(1, model.OpResetEarliest, 1) },
		model.CauseOther:             func(*story) {},
	} {
		t.Run(string(want), func(t *testing.T) {
			s := newStory()
			s.Setup.Groups[0].Commit = model.CommitBefore
			s.event(model.EventBecameLeader, 1, 0)
			s.written(1, 0, 0)
			s.written(1, 0, 1)
			tell(s)
			s.poll(1, 1)
			s.step(1, model.OpCommit, 2)
			s.process(1, 1)
			s.final(0, 0, 1)
			require.Equal(t, model.CauseCounts{want: 1}, s.causes(t).Skipped)
		})
	}
}

func TestWhyARecordWasDuplicated(t *testing.T) {
	for want, epoch := range map[model.Cause]int16{model.CauseRetry: 0, model.CauseSequenceForgotten: 0, model.CauseEpochBump: 1} {
		s := newStory()
		s.withoutGroups()
		s.Setup.Producers[0].Config.Idempotence = want != model.CauseRetry
		s.send(timedOut(), try{outcome: model.Acked, offset: 1, epoch: epoch})
		s.final(0, 0, 0)
		require.Equal(t, model.CauseCounts{want: 1}, s.causes(t).Duplicated)
	}
}

func TestCompactionSharesTheBlameForALostRecord(t *testing.T) {
	s := newStory()
	s.withoutGroups()
	s.topic().Compact = true
	s.event(model.EventBecameLeader, 1, 0)
	s.written(1, 0, 0)
	s.written(1, 0, 1)
	s.History.Sends[0].Key, s.History.Sends[1].Key = 7, 7
	s.event(model.EventClosed, 1, 0, model.Span{First: 1, End: 2})
	s.strike(model.PowerLoss, 1)
	s.event(model.EventLoaded, 1, 1).LogEnd = 1
	s.event(model.EventBecameLeader, 1, 1).LogEnd = 1
	s.final(0, gap)
	require.Equal(t, model.CauseCounts{model.CauseCompactedAway: 1, model.CauseNotFlushed: 1}, s.causes(t).Lost)
}

// The database had stored an offset past a marker, which no poll shows, before the log was cut.
func TestADatabaseIgnoresAResultAtAReusedOffset(t *testing.T) {
	s := newStory()
	s.Setup.Groups[0].Commit = model.CommitWithResult
	s.event(model.EventBecameLeader, 1, 0)
	s.event(model.EventBecameLeader, 2, 1)
	s.written(2, 1, 0)
	s.poll(0, 0)
	s.final(0, 0)
	require.Equal(t, model.CauseCounts{model.CauseOffsetReused: 1}, s.causes(t).Skipped)
}
