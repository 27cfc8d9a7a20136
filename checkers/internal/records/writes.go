package records

import (
	"iter"
	"slices"

	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/model"
)

// writes says where leaders wrote records, which no client learns under acks=0. The audit uses that
// only to take fewer records for cleaned away or unavailable, so the facts cannot hide a loss that the history shows.
type writes struct {
	run     *index.Run
	appends []model.LeaderAppend

	// These are filled when first needed.
	byPartition *index.Buckets
	above       map[model.PartitionID]map[model.RecordID]bool
}

// lastFirst yields each record that a leader wrote to a partition, starting with the last batch.
func (w *writes) lastFirst(p model.PartitionID) iter.Seq[model.Entry] {
	attempts := w.run.History.Attempts
	if w.byPartition == nil {
		buckets := index.NewBuckets(len(w.run.History.Partitions), len(w.appends), func(i int) int {
			if attempt := int(w.appends[i].Attempt); attempt >= 0 && attempt < len(attempts) {
				return int(attempts[attempt].Partition)
			}
			return -1
		})
		w.byPartition = &buckets
	}
	return func(yield func(model.Entry) bool) {
		for _, i := range slices.Backward(w.byPartition.Of(int(p))) {
			for nth, id := range attempts[w.appends[i].Attempt].Records {
				if !yield(model.Entry{Offset: w.appends[i].First + model.Offset(nth), Record: id}) {
					return
				}
			}
		}
	}
}

// aboveFinalRead reports whether a record was written at an offset that a partition's final read did not reach.
func (w *writes) aboveFinalRead(p model.PartitionID, id model.RecordID) bool {
	if w.above == nil {
		w.above = map[model.PartitionID]map[model.RecordID]bool{}
	}
	if w.above[p] == nil {
		w.above[p] = map[model.RecordID]bool{}
		for e := range w.lastFirst(p) {
			if e.Offset >= w.run.Final(p).LogEnd {
				w.above[p][e.Record] = true
			}
		}
	}
	return w.above[p][id]
}
