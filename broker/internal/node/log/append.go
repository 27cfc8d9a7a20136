package log

import (
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/record"
	"github.com/kafkasim/kafkasim/model"
)

// Appended is where a batch stands in the log.
type Appended struct {
	First, Last model.Offset
	Duplicate   bool             // an earlier attempt put it there
	Time        record.Timestamp // its log append time, or 0
}

// AppendAsLeader gives a producer's batch its offsets and writes it. The log must be
// unlocked. If it is locked afterwards, the append is not over until it is unlocked.
// v2 says that the batch follows version 2 of the transaction protocol.
func (l *Log) AppendAsLeader(b record.Batch, epoch model.LeaderEpoch, v2 bool) (Appended, wire.Error) {
	b, err := l.validate(b)
	if err != wire.None {
		return Appended{}, err
	}
	if earlier, found := l.producers.duplicateOf(b); found && !l.broker.Bugs.ForgetSequences {
		l.probe(model.ProbeDuplicateBatch)
		return earlier, wire.None
	}
	bugs := &l.broker.Bugs
	err = l.producers.check(b, &l.broker.Switches, v2)
	if err != wire.None && (err != wire.OutOfOrderSequenceNumber || !bugs.ForgetSequences && !bugs.AcceptAnySequence) {
		return Appended{}, err
	}
	first := l.end
	l.rollIfFull(first, model.Bytes(b.Size()), b.MaxTimestamp())
	if !l.write(b, first, epoch) {
		return Appended{}, wire.KafkaStorageError
	}
	l.finishAppend()
	return Appended{First: first, Last: l.end - 1, Time: appendTime(b)}, wire.None
}

func appendTime(b record.Batch) record.Timestamp {
	if b.LogAppendTime() {
		return b.MaxTimestamp()
	}
	return 0
}

// AppendAsFollower writes a leader's batches as they are, and locks as AppendAsLeader does. As in Kafka, they all go into one segment.
func (l *Log) AppendAsFollower(batches record.Batches) wire.Error {
	size, newest, begun := model.Bytes(0), record.NoTimestamp, false
	for _, b := range batches.All() {
		if !b.Intact() {
			return wire.CorruptMessage
		}
		size, newest = size+model.Bytes(b.Size()), max(newest, b.MaxTimestamp())
	}
	for _, b := range batches.All() {
		if b.BaseOffset() < l.end {
			// Only logs that have diverged meet inside a batch.
			if b = b.From(l.end); b == nil {
				continue
			}
		}
		if !begun {
			begun = true
			l.rollIfFull(b.BaseOffset(), size, newest)
		}
		if !l.write(b, b.BaseOffset(), b.LeaderEpoch()) {
			return wire.KafkaStorageError
		}
		l.noteCopy(b)
	}
	l.finishAppend()
	return wire.None
}

// validate returns the batch as the topic stores it.
func (l *Log) validate(b record.Batch) (record.Batch, wire.Error) {
	if !b.Intact() {
		return nil, wire.CorruptMessage
	}
	if err := l.checkSize(b); err == wire.MessageTooLarge { // as it was received, and again below as it is stored
		return nil, err
	}
	if !l.config.LogAppendTime && !l.timely(b) {
		l.probe(model.ProbeInvalidTimestamp)
		return nil, wire.InvalidTimestamp
	}
	recompress := l.config.Compression != model.CodecProducer && l.config.Compression != b.Codec() && !b.Control()
	if recompress || l.config.Compact {
		records, err := b.Records(nil)
		if err != nil {
			return nil, wire.CorruptMessage
		}
		for i := range records {
			if l.config.Compact && records[i].Key == nil {
				return nil, wire.InvalidRecord
			}
		}
		if recompress {
			b = b.Rewritten(records, l.config.Compression)
		}
	}
	if l.config.LogAppendTime {
		b = b.Stamped(record.TimestampOf(l.process.WallClock()))
	}
	return b, l.checkSize(b)
}

func (l *Log) checkSize(b record.Batch) wire.Error {
	switch size := model.Bytes(b.Size()); {
	case size > l.config.MaxMessageBytes:
		return wire.MessageTooLarge
	case size > l.config.SegmentBytes:
		return wire.RecordListTooLarge
	}
	return wire.None
}

// timely reports whether a batch's timestamps are near enough to the broker's clock. The first record stands for the oldest.
func (l *Log) timely(b record.Batch) bool {
	now := record.TimestampOf(l.process.WallClock())
	return b.MaxTimestamp() == record.NoTimestamp || b.Control() ||
		int64(b.MaxTimestamp()-now) <= l.config.TimestampAfterMax.Milliseconds() && int64(now-b.BaseTimestamp()) <= l.config.TimestampBeforeMax.Milliseconds()
}

func (l *Log) write(b record.Batch, base model.Offset, epoch model.LeaderEpoch) bool {
	if l.Offline() {
		return false
	}
	s := l.active()
	if !l.home.healthy(s.write(b, base, epoch)) {
		return false
	}
	l.BeginEpoch(epoch, base)
	s.note(b, base, epoch, l.config.IndexIntervalBytes)
	l.producers.apply(b, base)
	l.end = s.next
	return true
}

func (l *Log) awaitWrite() {
	if stall := l.home.WriteStall(); stall > 0 {
		l.process.After(stall, l.hold())
	}
}

// finishAppend keeps the appender waiting for the disk, if it has to.
func (l *Log) finishAppend() {
	l.awaitWrite()
	if int64(l.end-l.recoveryPoint) >= l.config.FlushMessages {
		l.flush(l.end, l.hold())
	}
}

func (l *Log) rollIfFull(base model.Offset, size model.Bytes, newest record.Timestamp) {
	if !l.Offline() && l.active().full(size, newest, l.config) {
		l.roll(base)
	}
}

// roll starts a segment. The closed one is synced in the background.
func (l *Log) roll(base model.Offset) {
	l.process.Tracef("%v rolls a segment at offset %d", l.name, base)
	l.probe(model.ProbeRoll)
	l.flush(base, func() {})
	l.segments = append(l.segments, l.openSegment(base))
}

// flush syncs every segment from the recovery point on, and then moves that to upTo.
func (l *Log) flush(upTo model.Offset, done func()) {
	unsynced := l.segments[l.segmentOf(l.recoveryPoint):]
	left, truncations := len(unsynced), l.truncations
	synced := func(err error) {
		l.home.healthy(err)
		if left--; left > 0 {
			return
		}
		if l.Offline() {
			l.process.After(0, done) // once the replica is closed
			return
		}
		if l.truncations == truncations {
			l.recoveryPoint = max(l.recoveryPoint, upTo)
		}
		l.lastFlush = l.process.Now()
		l.noteStep(model.StepFlushed, l.firstUnsynced())
		if l.process.Tracing() {
			l.process.Tracef("%v is flushed below offset %d", l.name, l.recoveryPoint)
		}
		done()
	}
	for _, s := range unsynced {
		l.syncSegment(s, synced)
	}
}

// flushIfOld applies flush.ms. It delays no acknowledgement.
func (l *Log) flushIfOld() {
	if l.end > l.recoveryPoint && l.process.Now()-l.lastFlush >= l.config.FlushInterval {
		l.flush(l.end, func() {})
	}
}
