package checkers_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/checkers"
	"github.com/kafkasim/kafkasim/checkers/internal/fixture"
	"github.com/kafkasim/kafkasim/model"
)

// pair is a failing history, told when bad is set, and its nearest passing one.
type pair struct {
	name   string
	kinds  []string
	counts model.Counts // of the failing one, without those of outcomes
	tell   func(s *story, bad bool)
}

func kinds(report checkers.Report) []string {
	var all []string
	for _, a := range report.Anomalies {
		all = append(all, string(a.Kind))
	}
	return all
}

func anomalyCounts(c model.Counts) model.Counts {
	c.Offered, c.Acked, c.Failed, c.Unknown = 0, 0, 0, 0
	return c
}

func checkPairs(t *testing.T, prepare func(*story), pairs []pair) {
	t.Helper()
	for _, p := range pairs {
		t.Run(p.name, func(t *testing.T) {
			for _, bad := range []bool{true, false} {
				s := newStory()
				prepare(s)
				p.tell(s, bad)
				report := checkers.Check(s.Run, checkers.Options{})
				require.Equal(t, either(bad, p.kinds, nil), kinds(report))
				require.Equal(t, either(bad, p.counts, model.Counts{}), anomalyCounts(report.Counts))
				require.Equal(t, bad, report.Verdict != model.Held, report.Reason)
				require.Equal(t, report, checkers.Check(s.Run, checkers.Options{SkipPorcupine: true}))
			}
		})
	}
}

func TestLogAnomalies(t *testing.T) {
	checkPairs(t, (*story).withoutGroups, []pair{
		{"lost tail", []string{"lost-write", "not-linearizable"}, model.Counts{Lost: 1}, func(s *story, bad bool) {
			s.acked(0)
			s.send(either(bad, ackedAt(1), timedOut()))
			s.final(0, 0)
		}},
		{"offset reused", []string{"lost-write", "diverged", "not-linearizable"}, model.Counts{Lost: 1, Diverged: 1}, func(s *story, bad bool) {
			s.send(either(bad, ackedAt(0), timedOut()))
			s.acked(0)
			s.final(0, 1)
		}},
		{"read then lost", []string{"read-then-lost", "not-linearizable"}, model.Counts{ReadThenLost: 1}, func(s *story, bad bool) {
			s.acked(0)
			s.send(timedOut())
			if !bad {
				s.final(0, 0) // the record lands after the final read
			}
			s.poll(0, 0, 1)
			if bad {
				s.final(0, 0)
			}
		}},
		{"retry landed twice", []string{"duplicate"}, model.Counts{Duplicated: 1}, func(s *story, bad bool) {
			fixture.Acks(model.AcksAll)(s.Setup)
			s.send(timedOut(), ackedAt(either[model.Offset](bad, 1, 0)))
			s.final(0, either(bad, []model.RecordID{0, 0}, []model.RecordID{0})...)
		}},
		{"overtaken", []string{"reordered"}, model.Counts{Reordered: 2}, func(s *story, bad bool) {
			s.send(timedOut())
			s.acked(either(bad, []model.Offset{0, 1}, []model.Offset{1, 2})...)
			s.final(0, either(bad, []model.RecordID{1, 2, 0}, []model.RecordID{0, 1, 2})...)
		}},
		{"order is per producer", []string{"reordered"}, model.Counts{Reordered: 1}, func(s *story, bad bool) {
			s.Setup.Producers = append(s.Setup.Producers, s.Setup.Producers[0])
			s.send(timedOut()).Producer = either[int32](bad, 0, 1)
			s.acked(0)
			s.final(0, 1, 0)
		}},
		{"failed but read", []string{"failed-but-read", "not-linearizable"}, model.Counts{}, func(s *story, bad bool) {
			s.send(either(bad, refused(), timedOut()))
			s.acked(1)
			s.final(0, 0, 1)
		}},
		{"phantom", []string{"phantom", "not-linearizable"}, model.Counts{}, func(s *story, bad bool) {
			s.send(timedOut())
			s.acked(1)
			s.final(0, either[model.RecordID](bad, 99, 0), 1)
		}},
		{"read before it was sent", []string{"not-linearizable"}, model.Counts{}, func(s *story, bad bool) {
			if bad {
				s.poll(0, 0)
			}
			s.acked(0)
			s.final(0, 0)
		}},
		{"a wild offset", []string{"not-linearizable"}, model.Counts{}, func(s *story, bad bool) {
			s.acked(0)
			s.poll(either[model.Offset](bad, 1<<60, 0), 0)
			s.final(0, 0)
		}},
		{"unavailable is not lost", []string{"unavailable", "does-not-recover"}, model.Counts{Unavailable: 2}, func(s *story, bad bool) {
			s.acked(0, 1)
			s.poll(0, 0)
			s.final(0, 0, 1)
			if bad {
				s.History.FinalReads[0] = model.FinalRead{}
				s.History.Unsettled = []model.Straggler{{Group: -1, Reason: "no leader"}}
			}
		}},
	})
}

func TestRemovedIsNotLost(t *testing.T) {
	lost := []string{"lost-write"}
	checkPairs(t, (*story).withoutGroups, []pair{
		{"the final read cannot judge a later write", []string{"lost-write", "not-linearizable"}, model.Counts{Lost: 1}, func(s *story, bad bool) {
			s.acked(0)
			s.final(0, 0)
			if s.acked(1); bad {
				s.final(0, 0)
			}
		}},
		{"retention takes only what is old", lost, model.Counts{Lost: 1}, func(s *story, bad bool) {
			s.topic().Retention = time.Minute
			s.acked(0, 1)
			s.now += either(bad, time.Second, time.Minute)
			s.final(1, 1)
		}},
		{"overwritten before retention", []string{"lost-write", "diverged", "not-linearizable"}, model.Counts{Lost: 1, Diverged: 1}, func(s *story, bad bool) {
			s.topic().RetentionBytes = 1
			s.acked(0, either[model.Offset](bad, 0, 1))
			s.final(either[model.Offset](bad, 1, 2))
		}},
		{"compaction needs a later record of the key", lost, model.Counts{Lost: 1}, func(s *story, bad bool) {
			s.topic().Compact = true
			s.send(ackedAt(0)).Key = 7
			s.send(ackedAt(1)).Key = either[model.KeyID](bad, 8, 7)
			s.final(0, gap, 1)
		}},
		{"acks=0 needs a deleted offset of its own", lost, model.Counts{Lost: 1}, func(s *story, bad bool) {
			fixture.Acks(model.AcksNone)(s.Setup)
			s.topic().RetentionBytes = 1
			for range 3 {
				s.send(timedOut())
			}
			s.final(either[model.Offset](bad, 1, 2), 2)
		}},
		{"acks=0 needs an offset at which a leader wrote it", lost, model.Counts{Lost: 1}, func(s *story, bad bool) {
			fixture.Acks(model.AcksNone)(s.Setup)
			s.topic().RetentionBytes = 1
			s.send(timedOut())
			s.send(timedOut())
			s.Facts = &model.Facts{Appends: []model.LeaderAppend{{Attempt: 0, First: 0}, {Attempt: 1, First: 1}}[either(bad, 1, 0):]}
			s.final(1, 1)
		}},
		{"acks=0 needs a gap before its key's last record", lost, model.Counts{Lost: 1}, func(s *story, bad bool) {
			fixture.Acks(model.AcksNone)(s.Setup)
			s.topic().Compact = true
			for _, key := range []model.KeyID{7, 7, 8, 8} {
				s.send(timedOut()).Key = key
			}
			s.final(0, either(bad, []model.RecordID{gap, 1, 3}, []model.RecordID{gap, 1, gap, 3})...)
		}},
	})
}

func TestGroupAnomalies(t *testing.T) {
	threeRecords := func(s *story) {
		s.acked(0, 1, 2)
		s.final(0, 0, 1, 2)
		s.step(1, model.OpAssign, model.NoOffset)
		s.step(1, model.OpFetchCommitted, model.NoOffset)
		s.step(1, model.OpResetEarliest, 0)
	}
	checkPairs(t, threeRecords, []pair{
		{"skipped", []string{"skipped"}, model.Counts{Skipped: 1}, func(s *story, bad bool) {
			s.process(2, 2) // out of order, as in a spout
			s.process(0, 0, either(bad, gap, 1))
		}},
		{"reprocessed", []string{"reprocessed"}, model.Counts{Reprocessed: 2}, func(s *story, bad bool) {
			s.process(0, 0, 1, 2)
			s.process(1, either(bad, []model.RecordID{1, 2}, nil)...)
		}},
		{"expired", []string{"expired"}, model.Counts{Expired: 1}, func(s *story, bad bool) {
			s.topic().RetentionBytes = 1
			s.final(2, 2)
			s.process(0, 0, either(bad, gap, 1), 2)
		}},
		{"expired counts a record once", []string{"expired", "expired"}, model.Counts{Expired: 3}, func(s *story, bad bool) {
			s.Setup.Groups = append(s.Setup.Groups, s.Setup.Groups[0])
			s.topic().RetentionBytes = 1
			s.final(3)
			if !bad {
				s.Setup.Groups[0].Topics, s.Setup.Groups[1].Topics = nil, nil
			}
		}},
	})
	checkPairs(t, func(s *story) { threeRecords(s); s.withoutGroups() }, stepPairs())
}

func stepPairs() []pair {
	forgotten := []string{"forgotten-commit"}
	return []pair{
		{"poll skips", []string{"poll-skip"}, model.Counts{}, func(s *story, bad bool) {
			s.poll(0, 0)
			if !bad {
				s.step(1, model.OpResetLatest, 2)
			}
			s.poll(2, 2)
		}},
		{"gap inside a poll", []string{"poll-skip"}, model.Counts{}, func(s *story, bad bool) {
			s.topic().Compact = true
			s.History.Sends[1].Key, s.History.Sends[2].Key = 7, either[model.KeyID](bad, 8, 7)
			s.poll(0, 0, gap, 2)
			s.final(0, 0, 1, 2) // from a replica that has not compacted yet
		}},
		{"poll goes back", []string{"nonmonotonic-poll"}, model.Counts{}, func(s *story, bad bool) {
			s.poll(0, 0, 1)
			if !bad {
				s.step(1, model.OpSeek, 1)
			}
			s.poll(1, 1)
		}},
		{"commit replaced", forgotten, model.Counts{}, func(s *story, bad bool) {
			s.step(1, model.OpCommit, 1)
			s.step(1, model.OpCommit, 2).Outcome = either(bad, model.Acked, model.Unknown)
			s.step(2, model.OpFetchCommitted, 1)
		}},
		{"unknown commit lands late", forgotten, model.Counts{}, func(s *story, bad bool) {
			s.step(1, model.OpCommit, 1).Outcome = either(bad, model.Failed, model.Unknown)
			s.step(1, model.OpCommit, 2)
			s.step(2, model.OpFetchCommitted, 1)
		}},
		{"every commit gone", forgotten, model.Counts{}, func(s *story, bad bool) {
			s.step(1, model.OpCommit, 1).Returned += either(bad, 0, time.Second)
			s.step(2, model.OpFetchCommitted, model.NoOffset)
		}},
		{"evicted member commits", []string{"stale-commit"}, model.Counts{}, func(s *story, bad bool) {
			s.step(2, model.OpAssign, model.NoOffset)
			s.step(2, model.OpCommit, 3)
			if !bad {
				s.step(1, model.OpAssign, model.NoOffset)
			}
			s.step(1, model.OpCommit, 1)
		}},
	}
}

func TestReplicaInvariants(t *testing.T) {
	healthy := func(s *story) {
		s.withoutGroups()
		s.acked(0, 1)
		s.final(0, 0, 1)
		s.Facts = &model.Facts{Events: []model.ClusterEvent{
			{Kind: model.EventBecameLeader, Broker: 1},
			{Kind: model.EventElected, Broker: 2, Epoch: 1},
			{Kind: model.EventBecameLeader, Broker: 2, Epoch: 1, LogEnd: 1},
			{Kind: model.EventStoppedLeading, Broker: 1, LogEnd: 5, HighWatermark: 1},
			{Kind: model.EventTruncated, Broker: 1, LogEnd: 5, HighWatermark: 1, To: 1},
		}}
		for id := range model.BrokerID(2) {
			s.Facts.Replicas = append(s.Facts.Replicas, model.ReplicaState{
				Broker: id + 1, Leader: id == 1, InSync: true, HighWatermark: 2, LogEnd: 2,
				Batches: []model.BatchSummary{{CRC: 5}, {First: 1, Last: 1, Epoch: 1, CRC: 6}},
			})
		}
	}
	diverged := []string{"replicas-diverged"}
	checkPairs(t, healthy, []pair{
		{"two leaders", []string{"two-leaders"}, model.Counts{}, func(s *story, bad bool) {
			s.Facts.Events[1].Broker = either[model.BrokerID](bad, 3, 2)
		}},
		{"a deposed leader committed more", []string{"leader-behind"}, model.Counts{}, func(s *story, bad bool) {
			s.Facts.Events[3].HighWatermark = either[model.Offset](bad, 2, 1)
		}},
		{"committed offsets cut", []string{"committed-truncated"}, model.Counts{}, func(s *story, bad bool) {
			s.Facts.Events[4].To = either[model.Offset](bad, 0, 1)
		}},
		{"watermark past the end", []string{"watermark-past-end"}, model.Counts{}, func(s *story, bad bool) {
			s.Facts.Replicas[0].HighWatermark = either[model.Offset](bad, 3, 2)
		}},
		{"short replica in the ISR", []string{"isr-behind"}, model.Counts{}, func(s *story, bad bool) {
			r := &s.Facts.Replicas[0]
			r.InSync, r.HighWatermark, r.LogEnd, r.Batches = bad, 1, 1, r.Batches[:1]
		}},
		{"different batches", diverged, model.Counts{}, func(s *story, bad bool) {
			s.Facts.Replicas[0].Batches[1].CRC++
			s.Facts.Replicas[0].HighWatermark = either[model.Offset](bad, 2, 1)
		}},
		{"a missing batch", diverged, model.Counts{}, func(s *story, bad bool) {
			s.Facts.Replicas[0].Batches = s.Facts.Replicas[0].Batches[1:]
			s.topic().Compact = !bad
		}},
		{"compacted batches keep their epoch", diverged, model.Counts{}, func(s *story, bad bool) {
			s.topic().Compact = true
			s.Facts.Replicas[0].Batches[1] = model.BatchSummary{First: 1, Last: 1, Epoch: either[model.LeaderEpoch](bad, 0, 1)}
		}},
	})
}

func TestALastingFaultHoldsBackOnlyWhatWasWrittenAboveTheHighWatermark(t *testing.T) {
	s := newStory()
	fixture.Acks(model.AcksNone)(s.Setup)
	for range 3 {
		s.send(timedOut())
	}
	s.final(0, 0)
	s.process(0, 0)
	s.fault(model.Pause, fixture.Broker(2))
	s.History.Faults[0].Ended = model.Never
	s.History.Unsettled = []model.Straggler{{Group: -1, Reason: "its high watermark is behind"}}
	require.Equal(t, model.Counts{Unavailable: 2}, anomalyCounts(checkers.Check(s.Run, checkers.Options{}).Counts), "clients cannot tell")

	s.Facts = &model.Facts{Appends: []model.LeaderAppend{{Attempt: 0, First: 0}, {Attempt: 2, First: 1}}}
	require.Equal(t, model.Counts{Lost: 1, Unavailable: 1}, anomalyCounts(checkers.Check(s.Run, checkers.Options{}).Counts))
}
