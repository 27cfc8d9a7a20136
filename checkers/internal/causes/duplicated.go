package causes

import (
	"slices"

	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/model"
)

// AttemptsOf returns the attempts that may have written each of some records, in the order sent.
func (an *Analysis) AttemptsOf(affected []finding.Breach) map[model.RecordID][]*model.Attempt {
	attempts := make(map[model.RecordID][]*model.Attempt, len(affected))
	lowest, highest := affected[0].Record, affected[0].Record
	for _, rec := range affected {
		attempts[rec.Record] = nil
		lowest, highest = min(lowest, rec.Record), max(highest, rec.Record)
	}
	for i := range an.Run.History.Attempts {
		attempt := &an.Run.History.Attempts[i]
		for _, id := range attempt.Records {
			if id < lowest || id > highest || attempt.Outcome == model.Failed {
				continue
			}
			if earlier, wanted := attempts[id]; wanted {
				attempts[id] = append(earlier, attempt)
			}
		}
	}
	return attempts
}

func whyDuplicated(attempts []*model.Attempt) model.Cause {
	switch {
	case len(attempts) < 2:
		return model.CauseOther
	case slices.ContainsFunc(attempts, func(a *model.Attempt) bool { return a.ProducerEpoch < 0 }):
		return model.CauseRetry
	case slices.ContainsFunc(attempts, func(a *model.Attempt) bool { return a.ProducerEpoch != attempts[0].ProducerEpoch }):
		return model.CauseEpochBump
	}
	return model.CauseSequenceForgotten
}

// PlacementsOf returns each place where a leader wrote a record, in order of time.
func (an *Analysis) PlacementsOf(id model.RecordID) (placements []Placement) {
	for i := range an.Facts.Appends {
		write := &an.Facts.Appends[i]
		attempt := &an.Run.History.Attempts[write.Attempt]
		for nth, other := range attempt.Records {
			if other == id {
				placements = append(placements, Placement{LeaderAppend: write, Request: attempt, Offset: write.First + model.Offset(nth)})
			}
		}
	}
	return placements
}
