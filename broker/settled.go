package broker

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/kafkasim/kafkasim/broker/internal/metadata"
	"github.com/kafkasim/kafkasim/broker/internal/node/log"
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// Ready returns nil if the cluster is fit to meet its workload: it has settled, and
// every producer can send. Otherwise the error says what it waits for.
func (c *Cluster) Ready() error {
	for straggler := range c.Stragglers() {
		switch {
		case straggler.Partition == model.NoPartition:
			return errors.New(straggler.Reason)
		case straggler.Group < 0:
			return fmt.Errorf("%v: %s", c.image.Name(straggler.Partition), straggler.Reason)
		}
		if group := &c.setup.Groups[straggler.Group]; !group.Real && !c.neverForms(group) {
			return fmt.Errorf("group %s has not begun to read %v", group.Name, c.image.Name(straggler.Partition))
		}
	}
	for i, host := range c.producers {
		setup := &c.setup.Producers[i]
		if host.latest != nil && !host.latest.Ready() && (setup.Config.TransactionalID == "" || c.works(metadata.TransactionTopic)) {
			return fmt.Errorf("producer %s has not found its leaders, or has no producer id", setup.Name)
		}
	}
	return nil
}

// works reports whether the settings let an internal topic exist, and take writes.
func (c *Cluster) works(name string) bool {
	topic := c.image.Topic(name)
	return !topic.Refused && !slices.ContainsFunc(topic.Partitions, func(p metadata.Assignment) bool {
		cfg := c.serverConfig(p.Replicas[0], c.addresses.Broker(p.Replicas[0]))
		return !cfg.Switches.EffectiveMinISR && cfg.TopicConfig(topic).MinInsyncReplicas > len(p.Replicas)
	})
}

func (c *Cluster) neverForms(g *model.GroupSetup) bool {
	transactional := g.Output != nil && c.setup.Producers[*g.Output].Config.TransactionalID != ""
	return g.Style != model.Simple && !g.Config.OffsetsInZooKeeper && !c.works(metadata.OffsetsTopic) || transactional && !c.works(metadata.TransactionTopic)
}

// LeaveOut says which faults healing has not ended. The cluster counts as settled without the parts that they have taken away.
func (c *Cluster) LeaveOut(faults []model.AppliedFault) {
	c.lasting = nil
	for i := range faults {
		if faults[i].Ended == model.Never {
			c.lasting = append(c.lasting, faults[i].Struck...)
		}
	}
}

// leftOut reports whether a fault that never ends has struck a machine, or one of its disks.
func (c *Cluster) leftOut(m *sim.Machine) bool {
	return slices.ContainsFunc(c.lasting, func(t model.Target) bool { return c.Machine(t) == m })
}

// InSync reports whether every broker serves and every replica is in sync.
func (c *Cluster) InSync() bool {
	for i, server := range c.servers {
		if server.Replicas() == nil || !c.image.Broker(model.BrokerID(i+1)).Active() {
			return false
		}
	}
	return !c.image.AnyPartition(func(p *metadata.Partition) bool { return len(p.ISR) < len(p.Replicas) })
}

// Drained reports whether producers and the operator have nothing more to send, and
// nothing on its way: a stalled connection may yet deliver what acks=0 wrote to it.
func (c *Cluster) Drained() bool {
	return (c.operator == nil || c.operator.pending == 0) && c.sentAll() && !c.owesResults() &&
		!slices.ContainsFunc(c.producers, func(host producerHost) bool { return host.machine.Sending(writes) })
}

// owesResults reports whether a member is still at work on records of a deleted topic. Its group lags in
// no partition, and yet it will write their results.
func (c *Cluster) owesResults() bool {
	for _, topic := range c.image.Removed() {
		for g := range c.groups {
			for _, host := range c.groups[g] {
				working := func(p metadata.Assignment) bool { return host.latest.Working(p.ID) }
				if c.setup.Groups[g].Output != nil && host.machine.Running() && !c.leftOut(host.machine) && slices.ContainsFunc(topic.Partitions, working) {
					return true
				}
			}
		}
	}
	return false
}

// sentAll reports whether the producers will make no more requests. Those that they gave up on may still be queued at a broker.
func (c *Cluster) sentAll() bool {
	return !slices.ContainsFunc(c.producers, func(host producerHost) bool {
		return host.latest != nil && !host.latest.Drained() && (host.machine.Running() || !c.leftOut(host.machine))
	})
}

// writes reports whether a request can still change a topic. Reads go on for ever, so
// on a slow network one of them is nearly always on its way.
func writes(request sim.Message) bool {
	switch request.(type) {
	case *wire.ProduceRequest, *wire.InitProducerIDRequest, *wire.AddPartitionsToTxnRequest, *wire.EndTxnRequest:
		return true
	default:
		return false
	}
}

// Stragglers yields what has not settled. A partition has when all its replicas are
// in sync and everything is committed, and a group when it has processed all of that.
func (c *Cluster) Stragglers() iter.Seq[model.Straggler] {
	return func(yield func(model.Straggler) bool) {
		if c.activeController() < 0 && !slices.ContainsFunc(c.addresses.Controllers, c.leftOut) &&
			!yield(model.Straggler{Partition: model.NoPartition, Group: -1, Reason: "the cluster has no active controller"}) {
			return
		}
		for id := range c.image.NextPartitionID() {
			if reason := c.whyUnsettled(id); reason != "" && !yield(model.Straggler{Partition: id, Group: -1, Reason: reason}) {
				return
			}
		}
		for g, setup := range c.setup.Groups {
			for _, name := range c.topicsOf(g) {
				for _, p := range cmp.Or(c.image.Topic(name), &metadata.Topic{}).Partitions {
					if !c.caughtUp(g, p.ID) && !yield(model.Straggler{Partition: p.ID, Group: int32(g), Reason: "group " + setup.Name + " has not caught up"}) {
						return
					}
				}
			}
		}
	}
}

// topicsOf returns the names of the topics that a group must read.
func (c *Cluster) topicsOf(group int) []string {
	if c.realClients != nil {
		return c.realClients.capture.TopicsOf(group)
	}
	names := make([]string, len(c.setup.Groups[group].Topics))
	for i, t := range c.setup.Groups[group].Topics {
		names[i] = c.setup.Topics[t].Name
	}
	return names
}

// Recovering yields what keeps the cluster from serving in full. Unlike [Cluster.Stragglers] it does not wait for writes to end.
func (c *Cluster) Recovering(yield func(model.Straggler) bool) {
	for s := range c.Stragglers() {
		if s.Group < 0 && s.Reason != openTransaction && s.Reason != replicaBehind && !yield(s) {
			return
		}
	}
}

// These are the reasons of stragglers that a healthy partition has while clients write to it.
const openTransaction, replicaBehind = "a transaction is still open", "a replica has not caught up"

func (c *Cluster) whyUnsettled(id model.PartitionID) string {
	state := c.image.Partition(id)
	switch {
	case c.keptByFormerReplica(id):
		return "a broker has not heard that its replica is gone"
	case c.image.TopicOf(id).Refused || c.image.Deleted(id):
		return ""
	case state == nil || state.Leader == model.NoBroker:
		return "it has no leader"
	case len(state.ISR) < len(state.Replicas) && slices.ContainsFunc(state.Replicas, func(b model.BrokerID) bool {
		return !slices.Contains(state.ISR, b) && !c.leftOut(c.addresses.Broker(b))
	}):
		return "a replica is out of sync"
	}
	leader := c.replica(id, state.Leader)
	for _, broker := range state.ISR {
		switch l := c.replica(id, broker); {
		case l == nil || leader == nil:
			return "a replica is down, or has not heard of the latest election"
		case l.LastStable() < l.HighWatermark() && broker == state.Leader:
			return openTransaction
		case c.image.TopicOf(id).Internal(): // groups never stop committing
		case l.End() != leader.End() || l.HighWatermark() != l.End():
			return replicaBehind
		}
	}
	return ""
}

// keptByFormerReplica reports whether a broker still serves a replica that was moved away or deleted. It could pass
// itself off as the leader to the final reader. After a lasting fault it may never hear, and the reader is kept away from it.
func (c *Cluster) keptByFormerReplica(id model.PartitionID) bool {
	if c.operator == nil && c.realClients == nil || len(c.lasting) > 0 || c.activeController() < 0 {
		return false
	}
	state := c.image.Partition(id)
	for i, server := range c.servers {
		if server.Replicas() != nil && (state == nil || !slices.Contains(state.Replicas, model.BrokerID(i+1))) {
			if l, _ := server.Replicas().Inspect(id); l != nil {
				return true
			}
		}
	}
	return false
}

// replica returns a broker's log of a partition, if it serves it in the current leader epoch.
func (c *Cluster) replica(id model.PartitionID, broker model.BrokerID) *log.Log {
	if broker < 1 || c.servers[broker-1].Replicas() == nil {
		return nil
	}
	if l, epoch := c.servers[broker-1].Replicas().Inspect(id); epoch == c.image.Partition(id).LeaderEpoch {
		return l
	}
	return nil
}

func (c *Cluster) caughtUp(group int, id model.PartitionID) bool {
	leader := c.replica(id, c.image.Leader(id).Broker)
	if c.setup.Groups[group].Real {
		return leader != nil && c.realClients.capture.CaughtUp(group, id, leader.HighWatermark(), c.realClients.opts.Patience)
	}
	// An evicted member may still be at work on records whose offsets are committed. An output commits none of those.
	working := func(host memberHost) bool { return host.machine.Running() && host.latest.Working(id) }
	if c.setup.Groups[group].Output == nil && slices.ContainsFunc(c.groups[group], working) {
		return false
	}
	// With acks=0 any member may have results on their way, also one that has since lost the partition.
	sending := func(host memberHost) bool {
		return host.machine.Running() && !c.leftOut(host.machine) && host.machine.Sending(writes)
	}
	if output := c.setup.Groups[group].Output; output != nil && c.setup.Producers[*output].Config.Acks == model.AcksNone && slices.ContainsFunc(c.groups[group], sending) {
		return false
	}
	return leader != nil && slices.ContainsFunc(c.groups[group], func(host memberHost) bool {
		if !host.machine.Running() {
			return false
		}
		position, finished := host.latest.Finished(id)
		return finished && (position == leader.HighWatermark() || position > leader.HighWatermark() && host.latest.PastEnd(id))
	})
}
