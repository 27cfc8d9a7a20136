// Package log is a broker's storage: each replica's record batches in segment files,
// its leader epochs and producer state, and the checkpoints of the log directories.
//
// An append is a write into the page cache. Only the flush settings, a roll, a clean
// shutdown and the kernel make it durable. Indexes and producer state are kept in
// memory, and rebuilt from the segments at each start.
package log

import (
	"fmt"
	"iter"
	"sort"
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/config"
	"github.com/kafkasim/kafkasim/broker/internal/metadata"
	"github.com/kafkasim/kafkasim/broker/internal/recorder"
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/record"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// Log is one replica of a partition.
type Log struct {
	lock
	// BeforeCleanup, if set, is told before retention or compaction changes or locks the log.
	BeforeCleanup func()

	process  *sim.Process
	broker   *config.Server
	image    *metadata.Image
	recorder *recorder.Recorder

	serial int // counts the logs that the broker has opened
	id     model.PartitionID
	name   model.TopicPartition
	home   *directory
	dir    string
	config *model.TopicConfig

	segments  []*segment // never empty; the last takes the writes
	existing  *sim.File  // nil if it has none
	epochs    epochCache
	producers producerStates
	expiredAt record.Timestamp // when it last looked for idle producers, or 0

	start, highWatermark, end model.Offset
	// recoveryPoint is the offset below which the log is known to be on the disk.
	recoveryPoint model.Offset
	lastFlush     time.Duration
	truncations   int          // tells a flush that what it wrote is gone
	cleanedTo     model.Offset // by compaction
	// syncedBelow saves [Log.firstUnsynced] from looking again at the closed segments that it has found whole on the disk.
	syncedBelow model.Offset
}

// Offline reports whether the log's directory has failed.
func (l *Log) Offline() bool { return l.home.offline }

// Disk is the log's directory, from 1, for the run's facts.
func (l *Log) Disk() int { return l.home.index + 1 }

// Config is the topic's settings on this broker.
func (l *Log) Config() *model.TopicConfig { return l.config }

// Start is the log start offset.
func (l *Log) Start() model.Offset { return l.start }

// End is the offset of the next record to be appended.
func (l *Log) End() model.Offset { return l.end }

// HighWatermark is the offset below which this replica takes records to be committed.
func (l *Log) HighWatermark() model.Offset { return l.highWatermark }

// SetHighWatermark moves the high watermark, but not below the log's start.
func (l *Log) SetHighWatermark(offset model.Offset) {
	if offset > l.end {
		panic(fmt.Sprintf("log: high watermark %d of %s is past log end %d", offset, l.dir, l.end))
	}
	l.highWatermark = max(offset, l.start)
}

// Batches yields every batch that can be parsed, in order.
func (l *Log) Batches() iter.Seq[record.Batch] {
	return func(yield func(record.Batch) bool) {
		for _, s := range l.segments {
			for _, b := range s.batches()[:s.size].All() {
				if !yield(b) {
					return
				}
			}
		}
	}
}

// Summary identifies each batch, for the replica invariants.
func (l *Log) Summary() []model.BatchSummary {
	count := 0
	for _, s := range l.segments {
		count += s.count
	}
	summary := make([]model.BatchSummary, 0, count)
	for b := range l.Batches() {
		summary = append(summary, model.BatchSummary{First: b.BaseOffset(), Last: b.LastOffset(), Epoch: b.LeaderEpoch(), CRC: b.CRC()})
	}
	return summary
}

// Read returns batches of one segment, from the one that holds an offset to the last
// that ends below limit. They fit in maxBytes, unless atLeastOne is set and the first does not.
func (l *Log) Read(from, limit model.Offset, maxBytes model.Bytes, atLeastOne bool) (record.Batches, wire.Error) {
	if from < l.start || from > l.end {
		return nil, wire.OffsetOutOfRange
	}
	if from >= limit {
		return nil, wire.None
	}
	for _, s := range l.segments[l.segmentOf(from):] {
		data, first := s.find(from)
		if len(data) == 0 {
			continue // compaction or a power loss left a gap
		}
		if first == nil {
			return nil, wire.CorruptMessage
		}
		size, bytes := 0, model.Bytes(0)
		for b := first; b != nil && below(b, limit); b = data[size:].First() {
			if bytes += model.Bytes(b.Size()); bytes > maxBytes && (size > 0 || !atLeastOne) {
				break
			}
			if size += len(b); size == len(data) {
				break
			}
		}
		return data[:size:size], wire.None
	}
	return nil, wire.None
}

// below reports whether a batch lies below an offset. After logs have diverged, a high watermark can lie inside
// a batch. Kafka limits a read by its position in the file, so damage to a batch's last offset does not hide the batch.
func below(b record.Batch, limit model.Offset) bool {
	return b.LastOffset() < limit || b.BaseOffset() < limit && !b.Intact()
}

// InClosedSegment reports whether a read from an offset cannot grow by waiting.
func (l *Log) InClosedSegment(offset model.Offset) bool { return offset < l.active().base }

func (l *Log) probe(probe model.Probe) { l.recorder.Probe(l.process, probe, l.id) }

func (l *Log) announceCleanup() {
	if l.BeforeCleanup != nil {
		l.BeforeCleanup()
	}
}

func (l *Log) active() *segment { return l.segments[len(l.segments)-1] }

// segmentOf returns the index of the segment that would hold an offset.
func (l *Log) segmentOf(offset model.Offset) int {
	if offset >= l.active().base {
		return len(l.segments) - 1
	}
	return max(0, sort.Search(len(l.segments), func(i int) bool { return l.segments[i].base > offset })-1)
}

func (l *Log) openSegment(base model.Offset) *segment {
	s := &segment{file: l.home.Open(l.dir, segmentName(base)), base: base, next: base}
	if jitter := min(l.config.SegmentJitter, l.config.SegmentAge); jitter > 0 {
		s.jitter = l.process.Rand().Between(0, jitter)
	}
	return s
}

func (l *Log) removeSegments(segments []*segment) {
	for _, s := range segments {
		l.home.Remove(l.dir, segmentName(s.base))
		l.home.m.Scans.forgetSegment(l.dir, s.base)
	}
}
