package reports

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kafkasim/kafkasim/model"
)

func TestCheckupCountsTheStopsOfWritesAndReadsApart(t *testing.T) {
	const stop, pause = model.ServiceStops, model.ServicePauses
	for want, row := range map[string]model.Row{
		"writes STOP in 1 and reads in 27 of 50 runs":  {Runs: 50, Writes: stop, Reads: stop, RunsWritesStop: 1, RunsReadsStop: 27},
		"writes and reads STOP in 5 of 50 runs":        {Runs: 50, Writes: stop, Reads: stop, RunsWritesStop: 5, RunsReadsStop: 5},
		"reads pause and writes STOP in 3 of 50 runs":  {Runs: 50, Writes: stop, Reads: pause, RunsWritesStop: 3},
		"writes pause and reads STOP in 27 of 50 runs": {Runs: 50, Writes: pause, Reads: stop, RunsReadsStop: 27},
		"writes and reads pause":                       {Runs: 50, Writes: pause, Reads: pause},
		"":                                             {Runs: 50}, // as stored before service was measured
	} {
		assert.Equal(t, want, incidentService(&model.IncidentCheck{Tally: model.Tally{Row: row}}))
	}
}

func TestAPriceNamesTheIncidentThatHasIt(t *testing.T) {
	fixed := func(incident string, sums model.Metrics, counts model.Counts) *model.IncidentCheck {
		row := &model.IncidentCheck{Incident: incident, Fix: &model.Fix{}}
		row.Runs, row.Fix.Same.Runs, row.Fix.Same.MetricSums, row.Fix.Same.Counts = 2, 2, sums, counts
		return row
	}
	fix := fixGroup{rows: []*model.IncidentCheck{
		fixed("leader-kill", model.Metrics{}, model.Counts{Reprocessed: 8}),
		fixed("leader-isolation", model.Metrics{WithoutWrites: 60e6}, model.Counts{Failed: 10}),
	}}
	assert.Equal(t, "in leader-isolation a mean of 30 s without writes (was 0), 5 unacknowledged sends (was 0), "+
		"in leader-kill a mean of 4 records reprocessed (was 0)", notablePrice(fix))
}
