package control

import (
	"maps"
	"slices"

	"github.com/kafkasim/kafkasim/broker/internal/metadata"
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/model"
)

// assignReplicasToDirs records which log directory a broker keeps some replicas in (KIP-858). Kafka
// tries an election in the same step, but checks the candidates against their old directories. So a partition
// whose only candidate is this replica stays without a leader until something else causes an election.
func (c *Controller) assignReplicasToDirs(r *wire.AssignReplicasToDirsRequest) *wire.AssignReplicasToDirsResponse {
	if !c.registered(r.Broker, r.Epoch) {
		return &wire.AssignReplicasToDirsResponse{Error: wire.StaleBrokerEpoch}
	}
	for _, a := range r.Replicas {
		if p := c.image.Partition(a.Partition); p != nil {
			change := c.newChange(p)
			change.clean = true
			setDirectory(&change.next, r.Broker, a.Directory)
			change.apply()
		}
	}
	c.dropOfflineReplicas(r.Broker) // a directory can fail before the controller has heard what is in it
	return &wire.AssignReplicasToDirsResponse{}
}

// assignDirectories places new replicas. Only a broker with several directories has a choice to make, and to report.
func (c *Controller) assignDirectories(p *metadata.Partition, brokers ...model.BrokerID) {
	for _, id := range brokers {
		if b := c.image.Broker(id); b != nil && len(b.Directories) == 1 {
			setDirectory(p, id, b.Directories[0])
		} else if b != nil && len(b.Directories) > 1 {
			setDirectory(p, id, metadata.Unassigned)
		}
	}
}

func setDirectory(p *metadata.Partition, id model.BrokerID, directory metadata.DirectoryID) {
	if directory != p.Directories[id] {
		directories := map[model.BrokerID]metadata.DirectoryID{}
		maps.Copy(directories, p.Directories)
		directories[id] = directory
		p.Directories = directories
	}
}

// takeOffline acts on a broker's news of failed directories. The broker stays unfenced, and serves its other replicas.
func (c *Controller) takeOffline(r *wire.BrokerHeartbeatRequest) {
	old := c.image.Broker(r.Broker)
	online := slices.DeleteFunc(slices.Clone(old.Directories), func(d metadata.DirectoryID) bool { return slices.Contains(r.OfflineDirectories, d) })
	if len(online) == len(old.Directories) && slices.Equal(r.OfflineReplicas, old.OfflineReplicas) {
		return
	}
	c.process.Tracef("learns that a log directory of broker %d has failed", r.Broker)
	c.change(r.Broker, func(b *metadata.Broker) { b.Directories, b.OfflineReplicas = online, r.OfflineReplicas })
	c.dropOfflineReplicas(r.Broker)
}

func (c *Controller) dropOfflineReplicas(id model.BrokerID) {
	c.leaveISRs(id, func(p *metadata.Partition) bool { return !c.image.Broker(id).Holds(p) })
}

// mayLead reports whether a replica's broker is active, and still has the directory that the replica is in.
func (c *Controller) mayLead(p *metadata.Partition, id model.BrokerID) bool {
	return c.active(id) && c.image.Broker(id).Holds(p)
}
