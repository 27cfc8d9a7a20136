package consumer

import (
	"math"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/metadata"
	"github.com/kafkasim/kafkasim/broker/internal/recorder"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// reader reads each partition once. It looks up the high watermark and then the
// earliest offset, and starts over if the log changes under it. It reads committed
// records, so a transaction that never ends keeps it from finishing.
type reader struct {
	*fetcher
	reads metadata.Table[model.FinalRead]
	left  int
	done  func()
}

// likelyFetch is how many records are worth making room for before the first fetch.
const likelyFetch = 4096

// These bound the room that is made for a partition's records before they come, since
// compaction may have left few of the offsets between the log's start and its end.
const presizedRecords, presizedGrowth = 1 << 16, 32

// ReadAll reads each of [ReadOptions.Partitions] from the log's start to the latest offset, records
// what it finds, and then calls done. It never gives up: a partition that it has not finished stays unserved.
func ReadAll(p *sim.Process, rec *recorder.Recorder, opts ReadOptions, done func()) {
	r := &reader{done: done}
	r.fetcher = newFetcher(p, rec, opts, r)
	var ids []model.PartitionID
	for _, known := range r.client.Partitions() {
		ids = append(ids, known.ID)
	}
	r.addPartitions(ids...)
	r.left, r.onNothing = len(r.partitions), r.crossLastGap
	for _, partition := range r.partitions {
		r.begin(partition)
	}
	if r.left == 0 { // every topic has been deleted
		done()
	}
}

func (r *reader) record(p *partition) { r.recorder.FinalRead(p.id, r.reads.Get(p.id)) }

func (r *reader) begin(p *partition) {
	*r.reads.At(p.id) = model.FinalRead{LogStart: model.NoOffset, LogEnd: model.NoOffset, Invoked: r.process.Now(), Returned: model.Never}
	r.record(p)
	p.hidden = &hidden{}
	p.startReset(reset{kind: model.OpResetLatest})
}

func (r *reader) moved(p *partition, kind model.ConsumerOpKind, _ time.Duration) {
	switch read := r.reads.At(p.id); {
	case kind == model.OpResetLatest:
		read.LogEnd = p.position.Offset
		r.record(p)
		p.startReset(reset{kind: model.OpResetEarliest})
	case read.LogStart == model.NoOffset && p.position.Offset <= read.LogEnd:
		read.LogStart = p.position.Offset
		p.buffer = slices.Grow(p.buffer[:0], int(min(read.LogEnd-read.LogStart, likelyFetch)))
		r.finishIfAtEnd(p)
	default:
		r.begin(p)
	}
}

func (r *reader) poll() {
	r.updatePositions()
	for p := r.next(); p != nil; p = r.next() {
		read := r.reads.At(p.id)
		if n, offsets := len(read.Entries), read.LogEnd-read.LogStart; n+len(p.buffer) > cap(read.Entries) && (read.Entries == nil || model.Offset(cap(read.Entries)) < offsets) {
			read.Entries = append(make([]model.Entry, 0, min(offsets, model.Offset(max(presizedRecords, presizedGrowth*n)))), read.Entries...)
		}
		for _, record := range p.take(math.MaxInt) {
			if record.Offset < read.LogEnd {
				read.Entries = append(read.Entries, record.Entry)
			}
		}
		r.finishIfAtEnd(p)
	}
	r.sendFetches(nil)
}

// crossLastGap ends the read of a log whose last offsets hold nothing, as when a power loss
// took the tail of a segment and left the empty one after it. Those records are lost, not unavailable.
func (r *reader) crossLastGap(s *session) {
	for _, p := range r.partitions {
		member, fetched := s.members[p.id]
		if end := r.reads.At(p.id).LogEnd; fetched && member.current() && p.state == fetching && p.hidden.lastStable >= end {
			p.position.Offset = end
			r.finishIfAtEnd(p)
		}
	}
}

func (r *reader) finishIfAtEnd(p *partition) {
	read := r.reads.At(p.id)
	if p.position.Offset < read.LogEnd {
		r.record(p)
		return
	}
	read.Aborted = slices.DeleteFunc(p.hidden.aborted, func(e model.Entry) bool { return e.Offset >= read.LogEnd })
	read.Markers = slices.DeleteFunc(p.hidden.markers, func(at model.Offset) bool { return at >= read.LogEnd })
	read.Served, read.Returned = true, r.process.Now()
	r.record(p)
	r.process.Tracef("has read %v: %d records from offset %d to %d", p.name, len(read.Entries), read.LogStart, read.LogEnd)
	p.enter(unassigned)
	if r.left--; r.left == 0 {
		r.done()
	}
}
