// Package offsetfile keeps committed offsets in one file of a machine's own disk, as
// a simple consumer does. A commit counts only once it is fsynced.
package offsetfile

import (
	"encoding/binary"
	"slices"

	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

const (
	dir       = "offsets"
	entrySize = 12 // an offset and a leader epoch, at the place of each partition id
)

// File is one group's offsets.
type File struct {
	process *sim.Process
	name    string
	durable []byte
	writing bool
	queued  []commit
}

type commit struct {
	offsets []wire.CommittedOffset
	done    func(wire.Error)
}

// Open reads a group's file, if there is one.
func Open(p *sim.Process, group string) *File {
	data, _ := p.ReadFile(dir, group)
	return &File{process: p, name: group, durable: data}
}

// Fetch returns the offsets that are on the disk.
func (f *File) Fetch(ids []model.PartitionID) []wire.CommittedOffset {
	offsets := make([]wire.CommittedOffset, len(ids))
	for i, id := range ids {
		offsets[i] = wire.NotCommitted(id)
		if at := int(id) * entrySize; at < len(f.durable) {
			offsets[i].Offset = model.Offset(binary.BigEndian.Uint64(f.durable[at:]))
			offsets[i].Epoch = model.LeaderEpoch(binary.BigEndian.Uint32(f.durable[at+8:]))
		}
	}
	return offsets
}

// Commit stores offsets, and then calls done. Commits that come during a write share the next.
func (f *File) Commit(offsets []wire.CommittedOffset, done func(wire.Error)) {
	f.queued = append(f.queued, commit{offsets, done})
	f.write()
}

func (f *File) write() {
	if f.writing || len(f.queued) == 0 {
		return
	}
	commits, data := f.queued, slices.Clone(f.durable)
	f.writing, f.queued = true, nil
	for _, c := range commits {
		for _, offset := range c.offsets {
			data = put(data, offset)
		}
	}
	f.process.Replace(dir, f.name, data, func(err error) {
		result := wire.KafkaStorageError
		if err == nil {
			f.durable, result = data, wire.None
		}
		f.writing = false
		for _, c := range commits {
			c.done(result)
		}
		f.write()
	})
}

func put(data []byte, offset wire.CommittedOffset) []byte {
	at := int(offset.Partition) * entrySize
	for len(data) < at+entrySize {
		data = append(data, 0xff) // reads as no offset and no epoch
	}
	binary.BigEndian.PutUint64(data[at:], uint64(offset.Offset))
	binary.BigEndian.PutUint32(data[at+8:], uint32(offset.Epoch))
	return data
}
