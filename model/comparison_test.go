package model

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRowSumsItsRuns(t *testing.T) {
	var row Row
	row.Add(Result{Seed: 1, Verdict: Held, Counts: Counts{Acked: 10}, Metrics: Metrics{AckP99: 5, Truncations: 1}})
	row.Add(Result{Seed: 2, Verdict: Permitted, Counts: Counts{Acked: 10, Lost: 4}, Metrics: Metrics{AckP99: 7}})
	row.Add(Result{Seed: 3, Verdict: Permitted, Counts: Counts{Acked: 10, Lost: 4}})

	assert.Equal(t, Row{
		Runs:         3,
		RunsWithLoss: 2,
		Verdicts:     VerdictCounts{Held: 1, Permitted: 2},
		Counts:       Counts{Acked: 30, Lost: 8},
		MetricSums:   Metrics{AckP99: 12, Truncations: 1},
		Worst:        WorstRun{Seed: 2, Verdict: Permitted, Lost: 4},
	}, row)
	assert.True(t, (&Comparison{Rows: []Row{row}}).Sound())
}

func TestUnsoundRunIsWorseThanAnyLoss(t *testing.T) {
	var row Row
	row.Add(Result{Seed: 1, Verdict: Permitted, Counts: Counts{Lost: 1000}})
	row.Add(Result{Seed: 2, Verdict: Inconclusive})
	assert.Equal(t, Seed(2), row.Worst.Seed)
	assert.False(t, (&Comparison{Rows: []Row{row}}).Sound())

	row.Add(Result{Seed: 3, Verdict: Violated})
	row.Add(Result{Seed: 4, Verdict: Inconclusive, Counts: Counts{Lost: 5}})
	assert.Equal(t, Seed(3), row.Worst.Seed)
}

func TestConditionsOmitWhatTopicsDifferIn(t *testing.T) {
	setup := Setup{Topics: []TopicSetup{
		{Assignment: [][]BrokerID{{1, 2, 3}}, Config: TopicConfig{MinInsyncReplicas: 2}},
		{Assignment: [][]BrokerID{{2, 3, 1}}, Config: TopicConfig{MinInsyncReplicas: 1}},
	}}
	assert.Equal(t, 3, setup.Conditions().Replicas)
	assert.Zero(t, setup.Conditions().MinISR)
}

func TestRowKeepsTheWorstServiceAndTheCausesOfFailedSends(t *testing.T) {
	timedOut := []FailedSends{{Outcome: Failed, Cause: CauseDeliveryTimeout, Count: 4}, {Outcome: Unknown, Cause: CauseDeliveryTimeout, Count: 1}}
	var row, shard Row
	row.Add(Result{Writes: ServiceStops, Reads: ServiceContinues, Counts: Counts{Failed: 4, Unknown: 1}, Failures: timedOut})
	shard.Add(Result{Writes: ServicePauses, Reads: ServicePauses, Counts: Counts{Failed: 4, Unknown: 1}, Failures: timedOut})
	row.merge(&shard)

	assert.Equal(t, []Service{ServiceStops, ServicePauses}, []Service{row.Writes, row.Reads})
	assert.Equal(t, []int64{1, 0}, []int64{row.RunsWritesStop, row.RunsReadsStop})
	assert.Equal(t, CauseCounts{CauseDeliveryTimeout: 8}, row.FailedCauses)
	assert.Equal(t, CauseCounts{CauseDeliveryTimeout: 2}, row.UnknownCauses)
	assert.True(t, row.consistent())

	for name, damage := range map[string]func(*Row){
		"a stop that no run had":       func(r *Row) { r.RunsWritesStop = 0 },
		"a stop that the word hides":   func(r *Row) { r.Writes = ServiceContinues },
		"a stop that has no word":      func(r *Row) { r.Writes, r.Reads = "", "" },
		"more stops than runs":         func(r *Row) { r.RunsWritesStop = 3 },
		"fewer than no stops":          func(r *Row) { r.RunsReadsStop = -1 },
		"an unknown word":              func(r *Row) { r.Reads = "fine" },
		"writes without reads":         func(r *Row) { r.Reads = "" },
		"more causes than failed ones": func(r *Row) { r.FailedCauses = CauseCounts{CauseTooLarge: 9} },
	} {
		damaged := row
		damage(&damaged)
		assert.False(t, damaged.consistent(), name)
	}

	older := row
	older.Writes, older.Reads, older.RunsWritesStop, older.FailedCauses, older.UnknownCauses = "", "", 0, nil, nil
	assert.True(t, older.consistent())
}
