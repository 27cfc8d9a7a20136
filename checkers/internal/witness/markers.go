package witness

import (
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/causes"
	"github.com/kafkasim/kafkasim/model"
)

func isMarker(s *model.ClusterStep) bool {
	return s.Content == model.CommitMarker || s.Content == model.AbortMarker
}

// markersSince returns the markers that a partition's leaders wrote for a producer id, from an instant on.
func (j *Judge) markersSince(p model.PartitionID, producerID int64, at time.Duration) []*model.ClusterStep {
	return between(j.log(p).markers[producerID], at, model.Never)
}

// markersEnding returns the markers that can have ended the transaction of a write. That is its producer's
// next marker, and the one after each that some leader lacked.
func (j *Judge) markersEnding(r causes.Placement) (ending []*model.ClusterStep) {
	for _, marker := range j.markersSince(r.Request.Partition, r.ProducerID, r.At) {
		if marker.First <= r.Offset {
			continue
		}
		if ending = append(ending, marker); !j.causes.EverLacked(j.placement(marker, marker.First)) {
			break
		}
	}
	return ending
}

// unended reports whether a partition has a transaction's write that no marker followed.
func (j *Judge) unended(p model.PartitionID) bool {
	for s := range j.log(p).writes.all {
		if s.Content == model.TransactionalRecords && len(j.markersSince(p, s.ProducerID, s.At)) == 0 {
			return true
		}
	}
	return false
}

// endedBy reports whether a marker of some kind can have ended the transaction of a write by an instant.
func (j *Judge) endedBy(r causes.Placement, kind model.BatchContent, by time.Duration) bool {
	return slices.ContainsFunc(j.markersEnding(r), func(marker *model.ClusterStep) bool { return marker.Content == kind && marker.At <= by })
}

// misread is the witness that a reader, by an instant, rightly took a record for committed or for aborted, against its producer's
// will. Either such a marker followed the record, for the reason that why gives, or a replica had the transaction's batches wrong.
func (j *Judge) misread(id model.RecordID, as model.BatchContent, by time.Duration, why func(model.RecordID) excuse) excuse {
	for _, r := range j.placementsOf(id) {
		if j.endedBy(r, as, by) {
			if e := why(id); e.found() {
				return e
			}
		}
		if e := j.damagedTransaction(r, by); e.found() {
			return e
		}
	}
	return excuse{}
}

// wronglyAborted is the witness that readers pass over a record, although its producer did not abort it.
func (j *Judge) wronglyAborted(id model.RecordID) excuse {
	return j.misread(id, model.AbortMarker, model.Never, j.brokenTransaction)
}

// damagedTransaction is the witness that a replica rebuilt what it knows of a write's transaction from damaged bytes. The
// damage must lie between the markers on either side of the write.
func (j *Judge) damagedTransaction(r causes.Placement, by time.Duration) excuse {
	p := r.Request.Partition
	if len(j.log(p).damages) == 0 || r.Content != model.TransactionalRecords {
		return excuse{}
	}
	first, last := model.Offset(0), r.Offset
	for _, marker := range j.log(p).markers[r.ProducerID] {
		if marker.At <= r.At && marker.First < r.Offset {
			first = marker.First
		}
	}
	for _, marker := range j.markersEnding(r) {
		last = max(last, marker.First)
	}
	return j.damagedWhere(p, func(d *damage) bool { return d.parsedAt <= by && d.First <= last && first < d.End })
}

// markerRefused reports whether a partition refused the last marker that it got for some producer id.
func (j *Judge) markerRefused() bool {
	for p := range j.run.History.Partitions {
		l := j.log(model.PartitionID(p))
		for _, s := range l.refusals {
			if isMarker(s) && len(j.markersSince(s.Partition, s.ProducerID, s.At)) == 0 {
				return true
			}
		}
	}
	return false
}
