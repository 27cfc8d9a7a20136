package control

import (
	"encoding/json"
	"slices"

	"github.com/kafkasim/kafkasim/broker/internal/control/raft"
	"github.com/kafkasim/kafkasim/broker/internal/metadata"
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/model"
)

// batch is what the controller appends to the quorum's log in one step, as JSON.
type batch struct {
	Records []metadata.Record `json:",omitempty"`
	Write   *groupWrite       `json:",omitempty"`
}

// metadataLog is the contents of a voter's log. It reads them only while the voter leads.
type metadataLog struct {
	voter    *raft.Voter
	snapshot []metadata.Record

	// These hold what is committed below the offset read.
	read      model.Offset
	records   []metadata.Record
	positions []wire.LogPosition // that follows the batch of each record
	compacted metadata.Compacted
	groups    groupStore

	open        []metadata.Record // of the decision under way
	uncommitted []appended
	ready       []func(committed bool) // those whose batch has just been committed
}

// appended is a batch of the active controller's own, with those who wait for it to be committed.
type appended struct {
	batch
	waiting []func(committed bool)
}

func (l *metadataLog) add(r metadata.Record) { l.open = append(l.open, r) }

// endDecision appends the records that were added as one batch, so that they are kept or lost together.
func (l *metadataLog) endDecision() {
	if records := l.open; len(records) > 0 {
		l.open = nil
		l.append(batch{Records: records})
	}
}

// append takes the zero batch for a no-op record.
func (l *metadataLog) append(b batch) {
	var data []byte
	if b.Records != nil || b.Write != nil {
		var err error
		if data, err = json.Marshal(b); err != nil {
			panic("control: cannot encode a batch: " + err.Error())
		}
	}
	l.uncommitted = append(l.uncommitted, appended{batch: b})
	l.voter.Append(data)
}

// whenCommitted calls done once all that has been appended is committed, or the voter has ceased to lead.
func (l *metadataLog) whenCommitted(done func(committed bool)) {
	if len(l.uncommitted) == 0 {
		done(true)
		return
	}
	last := &l.uncommitted[len(l.uncommitted)-1]
	last.waiting = append(last.waiting, done)
}

// readCommitted takes in the batches below the high watermark, and reports whether any had records.
func (l *metadataLog) readCommitted() bool {
	before := len(l.records)
	for ; l.read < l.voter.HighWatermark(); l.read++ {
		data, position := l.voter.Batch(l.read)
		var b batch
		if len(l.uncommitted) > 0 {
			b, l.ready = l.uncommitted[0].batch, append(l.ready, l.uncommitted[0].waiting...)
			l.uncommitted = slices.Delete(l.uncommitted, 0, 1)
		} else if len(data) > 0 && json.Unmarshal(data, &b) != nil {
			panic("control: cannot decode a whole batch")
		}
		for _, r := range b.Records {
			l.records, l.positions = append(l.records, r), append(l.positions, position)
		}
		if b.Write != nil {
			l.groups.apply(b.Write)
		}
	}
	return len(l.records) > before
}

func (l *metadataLog) resumeWaiters() {
	ready := l.ready
	l.ready = nil
	for _, done := range ready {
		done(true)
	}
}

func (l *metadataLog) dropUncommitted() {
	dropped := l.uncommitted
	l.uncommitted = nil
	for _, a := range dropped {
		for _, done := range a.waiting {
			done(false)
		}
	}
}

// since returns the committed records from an offset on. There must be some.
func (l *metadataLog) since(from metadata.Offset) *wire.MetadataUpdate {
	update := &wire.MetadataUpdate{From: from, Records: slices.Clip(l.records[from:]), Position: l.positions[len(l.records)-1]}
	if from == 0 {
		l.compacted.Extend(update.Records)
		update.Snapshot, update.Compacted = l.snapshot, l.compacted
	}
	return update
}
