package log

import (
	"fmt"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/wire/record"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

const indexEntrySize = 8

// segment is one file of a log, and its sparse index.
type segment struct {
	file           *sim.File
	base, next     model.Offset // next follows its last batch
	size           int          // of what its file holds, which is what positions count
	bytes, indexed model.Bytes  // of its batches with all that they omit, and of those before the last index entry
	count          int          // of batches
	index          []indexEntry
	last           indexEntry // of its last batch, where most reads begin
	indexFiles     indexFiles
	// afterHole says that recovery found the segment before this one shorter than the offsets between them. It is for the run's facts.
	afterHole bool
	spans     []model.Span

	firstTimestamp, maxTimestamp record.Timestamp
	jitter                       time.Duration
}

// indexEntry is where the batch with a base offset begins.
type indexEntry struct {
	offset   model.Offset
	position int
}

func segmentName(base model.Offset) string { return fmt.Sprintf("%020d.log", base) }

func parseSegmentName(name string) (model.Offset, bool) {
	digits, isSegment := strings.CutSuffix(name, ".log")
	base, err := strconv.ParseInt(digits, 10, 64)
	return model.Offset(base), isSegment && err == nil
}

func (s *segment) batches() record.Batches { return s.file.Bytes() }

// write appends a batch to the file. A follower's has its offset and epoch already.
func (s *segment) write(b record.Batch, base model.Offset, epoch model.LeaderEpoch) error {
	var err error
	if b.BaseOffset() == base && b.LeaderEpoch() == epoch {
		err = s.file.Append(b)
	} else {
		var head record.Placement
		err = s.file.Append(b.Place(&head, base, epoch))
	}
	if omitted := b.Size() - len(b); omitted > 0 && err == nil {
		s.file.Omit(int64(omitted))
	}
	return err
}

// note accounts for a batch that now stands at the end of the file, from offset base.
func (s *segment) note(b record.Batch, base model.Offset, epoch model.LeaderEpoch, indexInterval model.Bytes) {
	if s.size == 0 {
		s.firstTimestamp = b.MaxTimestamp()
	}
	s.last = indexEntry{base, s.size}
	if s.bytes-s.indexed > indexInterval {
		s.index, s.indexed = append(s.index, s.last), s.bytes
		s.indexFiles.add(max(s.maxTimestamp, b.MaxTimestamp()))
	}
	s.size, s.bytes = s.size+len(b), s.bytes+model.Bytes(b.Size())
	s.count++
	s.next = base + model.Offset(b.LastOffsetDelta()) + 1
	s.spans = extend(s.spans, model.Span{First: base, End: s.next, Epoch: epoch})
	s.maxTimestamp = max(s.maxTimestamp, b.MaxTimestamp())
}

// find returns the first batch that ends at or after an offset, and the file from there
// on. If there is none, the rest is what follows the batches that can be parsed.
func (s *segment) find(offset model.Offset) (rest record.Batches, first record.Batch) {
	position := 0
	if offset >= s.last.offset {
		position = s.last.position
	} else if i := sort.Search(len(s.index), func(i int) bool { return s.index[i].offset > offset }); i > 0 {
		position = s.index[i-1].position
	}
	for rest = s.batches()[position:]; ; rest = rest[len(first):] {
		if first = rest.First(); first == nil || first.LastOffset() >= offset {
			return rest, first
		}
	}
}

// full reports whether an append of so many bytes, with this newest timestamp, must go into a new segment.
func (s *segment) full(size model.Bytes, newest record.Timestamp, config *model.TopicConfig) bool {
	if s.size == 0 {
		return false
	}
	age := int64(newest - s.firstTimestamp)
	return s.bytes+size > config.SegmentBytes ||
		age > (config.SegmentAge-s.jitter).Milliseconds() ||
		model.Bytes(len(s.index)) >= config.SegmentIndexBytes/indexEntrySize
}
