// Package playback replays what a run recorded, and gives the state of one partition at a series of instants.
//
// It decides nothing about Kafka. Logs, leaders and ISRs come from the run's steps, which are complete. Two things are
// recorded only now and then: the kernel's write-back, and a follower's high watermark. So a frame gives bounds for what
// is on disk, and the time at which a follower's high watermark was read.
package playback

import (
	"slices"

	"github.com/kafkasim/kafkasim/model"
)

const maxTracks = 6

// Track is one partition through a run, with one record to follow in it.
type Track struct {
	Title     string  `json:"title"`
	Partition string  `json:"partition"`
	Record    *Record `json:"record"` // nil if none was lost, and the final read found none
	// Highest is the highest log end of any frame.
	Highest model.Offset `json:"highest"`
	Frames  []Frame      `json:"frames"`
	// Fault is the frame of the first fault, or -1. Start is the frame before it.
	Fault int `json:"fault"`
	Start int `json:"start"`
}

// Record is the record that a [Track] follows.
type Record struct {
	ID   model.RecordID `json:"id"`
	Lost bool           `json:"lost"`
	// Frame is where a lost record was lost. If Disappears, that is the frame in which its last copy goes.
	// Otherwise no broker ever wrote the record, or a copy may remain that no leader serves.
	Frame      int  `json:"frame"`
	Disappears bool `json:"disappears"`
}

// Frame is the state of a partition once everything up to an instant has happened.
type Frame struct {
	At model.Micros `json:"at"`
	// Leader, Epoch, ISR and ELR are as the controller last decided them.
	Leader   model.BrokerID    `json:"leader"`
	Epoch    model.LeaderEpoch `json:"epoch"`
	ISR      []model.BrokerID  `json:"isr"`
	ELR      []model.BrokerID  `json:"elr,omitempty"`
	Replicas []Replica         `json:"replicas"`
	// Faults is those in force on machines that have no replica.
	Faults []string `json:"faults,omitempty"`
	// Record says where the followed record is, in words.
	Record string `json:"record,omitempty"`
	// Notes says what has happened since the frame before.
	Notes []string `json:"notes,omitempty"`
}

// Replica is one broker's log.
type Replica struct {
	Broker model.BrokerID `json:"broker"`
	// Open is false while the broker is down, or has not opened the log.
	Open bool `json:"open,omitempty"`
	// Leads is the epoch that the broker believes that it leads, or [model.NoEpoch].
	Leads  model.LeaderEpoch `json:"leads"`
	Faults []string          `json:"faults,omitempty"`

	Start model.Offset `json:"start"`
	End   model.Offset `json:"end"`
	// Holes is the ranges between Start and End that the log lacks, each as its first offset and its end.
	Holes [][2]model.Offset `json:"holes,omitempty"`
	// The offsets below OnDisk are on disk, and those from Cached on are only in the page cache. Of those between,
	// the run does not tell.
	OnDisk model.Offset `json:"onDisk"`
	Cached model.Offset `json:"cached"`
	// Uncertain says that the offsets from OnDisk on may be gone, since no later start of the broker shows what was left.
	Uncertain bool `json:"uncertain,omitempty"`
	// HighWatermark was read at WatermarkAt, which for a follower can be before the frame. It is [model.NoOffset] unless the log is open.
	HighWatermark model.Offset `json:"highWatermark"`
	WatermarkAt   model.Micros `json:"watermarkAt"`

	// Place is where this replica has the followed record, and Offset is at which offset.
	Place  Place        `json:"place,omitempty"`
	Offset model.Offset `json:"offset"`
}

// Place is where a replica keeps a record.
type Place string

// The places.
const (
	Nowhere     Place = ""
	InPageCache Place = "cache"
	OnDisk      Place = "disk"
	CacheOrDisk Place = "cache-or-disk"
	Damaged     Place = "damaged"
	MaybeGone   Place = "unknown"
)

// Tracks returns a track for each story of lost records, and then one for each other partition, up to a limit.
// The run must have been asked to explain itself.
func Tracks(run *model.RunReport) []Track {
	var tracks []Track
	var shown []model.PartitionID
	for i := range run.Stories {
		story := &run.Stories[i]
		if story.Fate != model.FateLost || len(story.Records) == 0 || len(tracks) == maxTracks {
			continue
		}
		// A record that failed before it had a partition cannot be lost, so this one has a partition.
		record := story.Records[0]
		partition := run.History.Sends[record].Partition
		tracks, shown = append(tracks, play(run, partition, record, story)), append(shown, partition)
	}
	for _, partition := range otherPartitions(run, shown) {
		if len(tracks) < maxTracks {
			tracks = append(tracks, play(run, partition, exposedRecord(run, partition), nil))
		}
	}
	return tracks
}

// otherPartitions returns those of the scenario's own topics that are not shown, with those that had the most events first.
func otherPartitions(run *model.RunReport, shown []model.PartitionID) (others []model.PartitionID) {
	events := make([]int, len(run.History.Partitions))
	for i := range run.Facts.Events {
		events[run.Facts.Events[i].Partition]++
	}
	for i, p := range run.History.Partitions {
		if id := model.PartitionID(i); (i < len(run.History.FinalReads) || p.Deleted != nil) && !slices.Contains(shown, id) {
			others = append(others, id)
		}
	}
	slices.SortStableFunc(others, func(a, b model.PartitionID) int { return events[b] - events[a] })
	return others
}

const noRecord model.RecordID = -1

// exposedRecord returns the last record that a partition acknowledged before the first fault, or else its first.
// It passes over any that the final read lacks, since only a story can say what became of those.
func exposedRecord(run *model.RunReport, partition model.PartitionID) model.RecordID {
	if int(partition) >= len(run.History.FinalReads) {
		return noRecord
	}
	found, fault := noRecord, firstFault(run)
	for _, entry := range run.History.FinalReads[partition].Entries {
		send := &run.History.Sends[entry.Record]
		if send.Outcome == model.Acked && (found == noRecord || micros(send.Returned) < fault) {
			found = entry.Record
		}
	}
	return found
}

// firstFault is -1 in a run without faults.
func firstFault(run *model.RunReport) model.Micros {
	first := model.Micros(-1)
	for i := range run.Faults {
		if f := &run.Faults[i]; len(f.Struck) > 0 && (first < 0 || micros(f.At) < first) {
			first = micros(f.At)
		}
	}
	return first
}
