// Package transaction is the transaction coordinator. It keeps each transactional id's
// state in __transaction_state, and ends a transaction in two steps: it replicates the
// decision, and then writes a marker to every partition that took part.
//
// Left out: the two-phase commit of KIP-939.
package transaction

import (
	"iter"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/config"
	"github.com/kafkasim/kafkasim/broker/internal/metadata"
	"github.com/kafkasim/kafkasim/broker/internal/periodic"
	"github.com/kafkasim/kafkasim/broker/internal/recorder"
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/record"
	"github.com/kafkasim/kafkasim/broker/internal/wire/rpc"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// loadTime is how long it typically takes to replay a partition of the state.
const loadTime = 10 * time.Millisecond

// Broker is what the coordinator needs from the broker around it.
type Broker interface {
	// Append writes as leader with acks=all, and calls done later.
	Append(id model.PartitionID, b record.Batch, timeout time.Duration, done func(model.Offset, wire.Error))
	Batches(id model.PartitionID) iter.Seq[record.Batch]
	DescribeProducers(*wire.DescribeProducersRequest) *wire.DescribeProducersResponse
	// Leader is who leads a partition, by the broker's metadata.
	Leader(id model.PartitionID) metadata.Leader
	// NewProducerID fails while the broker waits for a block of ids.
	NewProducerID() (record.ProducerID, wire.Error)
}

// Coordinator serves the transactional ids whose state partitions its broker leads.
type Coordinator struct {
	process  *sim.Process
	config   *config.Server
	image    *metadata.Image
	recorder *recorder.Recorder
	broker   Broker
	shards   []*shard
	markers  *rpc.Peers
}

// shard is one state partition, for one leader epoch.
type shard struct {
	*Coordinator
	id      model.PartitionID
	epoch   record.CoordinatorEpoch
	loaded  bool
	ended   bool
	entries []*entry // in the order that they were made
	byID    map[string]*entry
}

// NewCoordinator returns a coordinator of nothing.
func NewCoordinator(p *sim.Process, cfg *config.Server, image *metadata.Image, rec *recorder.Recorder, broker Broker) *Coordinator {
	c := &Coordinator{process: p, config: cfg, image: image, recorder: rec, broker: broker, markers: rpc.NewPeers(p, cfg.Addresses.Brokers)}
	if interval := cfg.TransactionAbortInterval; interval != model.Never {
		periodic.Every(p, interval, interval, c.abortTimedOut)
		if period := cfg.TransactionalIDExpirationCheckInterval; period > 0 {
			p.Every(period, period, c.expireIDs)
		}
	}
	return c
}

// Elected says that the broker leads a state partition, in a new epoch.
func (c *Coordinator) Elected(id model.PartitionID) {
	c.Resigned(id)
	// With ZooKeeper, what the broker tells clients still names the last epoch.
	s := &shard{Coordinator: c, id: id, epoch: record.CoordinatorEpoch(c.image.Leader(id).Epoch), byID: map[string]*entry{}}
	c.shards = append(c.shards, s)
	c.process.After(c.process.Rand().Latency(loadTime), s.load)
}

// Resigned says that it no longer does.
func (c *Coordinator) Resigned(id model.PartitionID) {
	c.shards = slices.DeleteFunc(c.shards, func(s *shard) bool {
		s.ended = s.id == id
		return s.ended
	})
}

// Handle answers a request, now or later, and reports whether it was the coordinator's.
func (c *Coordinator) Handle(request sim.Message, caller rpc.Caller) bool {
	answer := func(err wire.Error, producer record.Producer) {
		c.noteAnswer(request, err)
		caller.Reply(&wire.TxnResponse{Error: err, Producer: producer})
	}
	switch r := request.(type) {
	case *wire.InitProducerIDRequest:
		c.initProducerID(r, answer)
	case *wire.AddPartitionsToTxnRequest:
		c.addPartitions(r, answer)
	case *wire.EndTxnRequest:
		c.endTxn(r, answer)
	case *wire.DescribeTransactionsRequest:
		caller.Reply(c.describe(r))
	case *wire.ListTransactionsRequest:
		caller.Reply(c.list(r))
	case *wire.DescribeProducersRequest:
		caller.Reply(c.broker.DescribeProducers(r))
	default:
		return false
	}
	return true
}

// find returns an id's shard, and its entry if it has one.
func (c *Coordinator) find(id string) (*shard, *entry, wire.Error) {
	partition := c.image.TransactionPartition(id)
	i := slices.IndexFunc(c.shards, func(s *shard) bool { return s.id == partition })
	switch {
	case id == "":
		return nil, nil, wire.InvalidRequest
	case i < 0:
		return nil, nil, wire.NotCoordinator
	case !c.shards[i].loaded:
		return nil, nil, wire.CoordinatorLoadInProgress
	}
	return c.shards[i], c.shards[i].byID[id], wire.None
}

func (s *shard) add(id string, st state) *entry {
	e := &entry{state: st, shard: s, id: id}
	s.entries, s.byID[id] = append(s.entries, e), e
	return e
}

func (c *Coordinator) now() record.Timestamp { return record.TimestampOf(c.process.WallClock()) }
