package node

import (
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/record"
	"github.com/kafkasim/kafkasim/broker/internal/wire/rpc"
)

const (
	idBlockSize       = 1000
	prefetchAfter     = idBlockSize * 9 / 10
	allocationTimeout = time.Minute
)

// producerIDs is the ids that one start of a broker has left to hand out.
type producerIDs struct {
	next, end record.ProducerID
	nextBlock int64 // 0 until the controller has granted it
	asking    bool
	allocator *rpc.Channel
}

// NewProducerID asks the controller for a block at the first call, and again when most of the block is used.
// In ZooKeeper mode a broker takes a block as it starts, for which its epoch stands.
func (h *host) NewProducerID() (record.ProducerID, wire.Error) {
	ids := &h.producerIDs
	if h.config.ZooKeeper {
		ids.next++
		return record.ProducerID(h.epoch)*1_000_000 + ids.next, wire.None
	}
	if ids.next == ids.end && ids.nextBlock > 0 {
		ids.next, ids.end, ids.nextBlock = record.ProducerID(ids.nextBlock*idBlockSize), record.ProducerID((ids.nextBlock+1)*idBlockSize), 0
	}
	if ids.end-ids.next <= idBlockSize-prefetchAfter && ids.nextBlock == 0 && !ids.asking {
		h.askForBlock()
	}
	if ids.next == ids.end {
		return record.NoProducer.ID, wire.CoordinatorLoadInProgress
	}
	ids.next++
	return ids.next - 1, wire.None
}

func (h *host) askForBlock() {
	ids := &h.producerIDs
	if ids.asking = true; ids.allocator == nil {
		ids.allocator = h.DialController()
	}
	rpc.Call(ids.allocator, &wire.AllocateProducerIDsRequest{Broker: h.id, Epoch: h.epoch}, allocationTimeout, func(r *wire.AllocateProducerIDsResponse, err error) {
		if ids.asking = false; err == nil {
			ids.nextBlock = r.Block
		}
	})
}
