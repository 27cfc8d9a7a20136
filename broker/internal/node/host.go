package node

import (
	"github.com/kafkasim/kafkasim/broker/internal/metadata"
	"github.com/kafkasim/kafkasim/broker/internal/node/replica"
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/rpc"
	"github.com/kafkasim/kafkasim/model"
)

// host is the broker as its parts see it.
type host Server

// coordinatorHost is the broker as the transaction coordinator sees it.
type coordinatorHost struct {
	*replica.Manager
	*host
}

func (h *host) Epoch() metadata.BrokerEpoch                 { return h.epoch }
func (h *host) Leader(id model.PartitionID) metadata.Leader { return h.cache.Leader(id) }

func (h *host) Verify(from wire.Transactor, id model.PartitionID, done func(wire.Error)) {
	h.verifier.Verify(from, id, done)
}

func (h *host) Elected(id model.PartitionID) {
	switch h.image.TopicOf(id).Name {
	case metadata.OffsetsTopic:
		h.groups.Elected(id)
	case metadata.TransactionTopic:
		h.transactions.Elected(id)
	}
}

func (h *host) Resigned(id model.PartitionID) {
	h.groups.Resigned(id)
	h.transactions.Resigned(id)
}

// DialController returns a channel like Kafka's NodeToControllerChannelManager. It dials the leader that the broker's
// observer of the quorum knows, and sends a request again until its time is up.
func (h *host) DialController() *rpc.Channel { return (*Server)(h).dialController(rpc.BetweenServers) }

func (b *Server) dialController(opts rpc.Options) *rpc.Channel {
	if opts.Port = rpc.ControllerPort; b.config.ZooKeeper {
		opts.Locate = b.config.Addresses.LocateController()
	} else {
		opts.Locate, opts.Resend = b.activeController, true
	}
	return rpc.NewChannel(b.process, nil, opts)
}
