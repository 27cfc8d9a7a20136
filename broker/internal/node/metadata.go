package node

import (
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/metadata"
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/rpc"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// A broker acts on a decision one step after it arrives. The range stands for the
// quorum's 25 ms of linger, its round of replication, and the broker's own queue.
const (
	minStep = 5 * time.Millisecond
	maxStep = 50 * time.Millisecond
)

func (b *Server) step() time.Duration {
	return b.unlessInstant(b.process.Rand().Between(minStep, maxStep))
}

// unlessInstant makes a step a hundredth as long on the hardware for tests. That is still longer than a message takes there.
func (b *Server) unlessInstant(step time.Duration) time.Duration {
	if b.config.Instant {
		return step / 100
	}
	return step
}

// metadataFollower keeps the broker's own copy of the controller's decisions, which is always a little late.
type metadataFollower struct {
	image metadata.Image
	// cache is what clients are told. In ZooKeeper mode it trails the image, since
	// the controller sends UpdateMetadata only when LeaderAndIsr has been answered.
	cache *metadata.Image
	// dropped counts the deleted topics whose replicas have been removed.
	dropped int
}

func (b *Server) followMetadata() {
	if b.config.ZooKeeper {
		b.cache = &metadata.Image{}
		rpc.ServeOn(b.process, rpc.ControllerPort, func(request sim.Message, caller rpc.Caller) {
			b.receiveMetadata(request.(*wire.MetadataUpdate), func() { caller.Reply(&wire.MetadataApplied{Applied: b.cache.Offset()}) })
		})
		return
	}
	b.cache = &b.image
	b.observeQuorum()
}

func (b *Server) receiveMetadata(update *wire.MetadataUpdate, done func()) {
	tellClients := func() {
		update.ApplyTo(b.cache)
		done()
	}
	b.process.After(b.step(), func() {
		b.applyMetadata(update)
		if b.config.ZooKeeper && b.state >= running {
			b.process.After(b.step(), tellClients)
		} else {
			tellClients()
		}
	})
}

// applyMetadata acts only on each partition's latest state, as KRaft acts on a delta. In
// ZooKeeper mode every decision is a request of its own, unless the broker's session lapsed.
func (b *Server) applyMetadata(update *wire.MetadataUpdate) {
	alterations := b.image.Alterations()
	records := update.ApplyTo(&b.image)
	if len(records) == 0 {
		return
	}
	if changes, news := b.config.Update(&b.image, b.id); news {
		b.recorder.Changes(b.process, b.id, changes)
	}
	if b.image.Alterations() != alterations {
		b.process.Tracef("takes in changed settings")
		b.recorder.Probe(b.process, model.ProbeReconfigured, model.NoPartition)
		b.logs.Reconfigure()
	}
	if b.state == starting && b.config.ZooKeeper && b.image.Broker(b.id) != nil && b.image.Broker(b.id).Incarnation == b.incarnation {
		b.recoverLogs()
	}
	if b.state < recovered || b.state == closing {
		return
	}
	lapsed := func(r metadata.Record) bool { return r.Broker != nil && r.Broker.ID == b.id && r.Broker.Fenced }
	each := b.config.ZooKeeper && !slices.ContainsFunc(records, lapsed)
	for _, r := range records {
		if p := r.Partition; p != nil && (each && b.image.Exists(p.ID) || b.image.Partition(p.ID) == p) {
			b.apply(p)
		} else if r.RemoveTopic != "" {
			b.dropDeleted()
		}
	}
}

// dropDeleted removes what the broker has of deleted topics, also of those that were deleted while it was down.
func (b *Server) dropDeleted() {
	var ids []model.PartitionID
	for _, topic := range b.image.Removed()[b.dropped:] {
		for _, p := range topic.Partitions {
			ids = append(ids, p.ID)
		}
	}
	b.dropped = len(b.image.Removed())
	slices.Sort(ids)
	for _, id := range ids {
		b.replicas.Delete(id)
	}
}

func (b *Server) apply(p *metadata.Partition) {
	b.replicas.Apply(p)
	if b.misplaced(p) {
		b.queueAssignments()
	}
}

// assigned returns the partitions of which the broker holds a replica.
func (b *Server) assigned() []model.PartitionID {
	var ids []model.PartitionID
	for p := range b.image.Partitions() {
		if slices.Contains(p.Replicas, b.id) {
			ids = append(ids, p.ID)
		}
	}
	return ids
}
