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

const (
	// Kafka's AssignmentsManager gathers replicas for so long before it reports them.
	assignmentDelay       = 500 * time.Millisecond
	promptAssignmentDelay = 100 * time.Millisecond
	assignmentTimeout     = 30 * time.Second // request.timeout.ms
	// These bound the time from opening the replicas to asking to be unfenced, as measured on Kafka 4.3.2. That
	// time decides whether the controller hears of the new log directory before it unfences the broker.
	minRestOfStart = 40 * time.Millisecond
	maxRestOfStart = 130 * time.Millisecond
)

// assignments tells the controller which log directory each replica is in, and which directories have failed (KIP-858).
type assignments struct {
	assigner  *rpc.Channel
	assignNow *sim.Timer
	// reported is how many failed directories the controller is known to have heard of, and sent how many the last heartbeat named.
	reported, sent int
}

// misplaced reports whether a partition's state has the broker's replica in another directory than its own.
func (b *Server) misplaced(p *metadata.Partition) bool {
	directory, open := b.logs.DirectoryOf(p.ID)
	return open && p.Directories[b.id] != directory && slices.Contains(p.Replicas, b.id)
}

func (b *Server) queueAssignments() {
	if b.assigner == nil {
		b.assigner, b.assignNow = b.dialController(rpc.BetweenServers), b.process.NewTimer(b.sendAssignments)
	}
	delay := assignmentDelay
	if b.config.Switches.PromptAssignments {
		delay = promptAssignmentDelay
	}
	b.assignNow.NoLaterThan(b.process.Now() + delay)
}

func (b *Server) sendAssignments() {
	request := &wire.AssignReplicasToDirsRequest{Broker: b.id, Epoch: b.epoch}
	for p := range b.image.Partitions() {
		if b.misplaced(p) {
			directory, _ := b.logs.DirectoryOf(p.ID)
			request.Replicas = append(request.Replicas, wire.ReplicaDirectory{Partition: p.ID, Directory: directory})
		}
	}
	if len(request.Replicas) == 0 {
		return
	}
	b.process.Tracef("reports which log directories its replicas are in")
	rpc.Call(b.assigner, request, assignmentTimeout, func(r *wire.AssignReplicasToDirsResponse, err error) {
		if err != nil || r.Error != wire.None {
			b.queueAssignments()
		}
	})
}

// directoryFailed closes the directory's replicas, and tells the controller at once. A broker that cannot tell
// it shuts down, since the partitions that it led would otherwise stay without a working leader.
func (b *Server) directoryFailed() {
	b.replicas.CloseOffline()
	b.contactControllerSoon()
	_, offline := b.logs.Directories()
	b.process.After(b.config.DirectoryFailureTimeout, func() {
		if b.registered && b.reported < len(offline) && b.state < shuttingDown {
			b.process.Tracef("shuts down, since the controller has not heard of its failed log directory")
			b.recorder.Probe(b.process, model.ProbeDirectoryTimeout, model.NoPartition)
			b.recorder.Step(b.process, model.StepDirectoryTimeout, model.NoPartition, b.id)
			b.shutDown()
		}
	})
}

// addFailures names what has failed in a heartbeat. Under KRaft before 3.7 there is no way to say it.
func (b *Server) addFailures(r *wire.BrokerHeartbeatRequest) {
	if b.logs.AllOnline() {
		return
	}
	_, r.OfflineDirectories = b.logs.Directories()
	if b.sent = len(r.OfflineDirectories); b.config.ZooKeeper {
		r.OfflineReplicas = slices.DeleteFunc(b.assigned(), func(id model.PartitionID) bool { return !b.logs.Offline(id) })
	}
}
