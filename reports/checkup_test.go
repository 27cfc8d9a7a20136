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
