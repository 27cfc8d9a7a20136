package swarm

import (
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/model"
)

// topology gives some clusters a quorum, several log directories or a broker that differs.
func (g *generator) topology() {
	c := &g.Cluster
	if g.oneIn(3) {
		g.quorum()
	}
	if g.oneIn(5) {
		if c.Disks = pick(g, 2, 2, 3); c.Metadata == model.KRaft {
			g.maybe(4, c.Config, "metadata.log.dir", "/metadata")
			if g.since("3.8") {
				g.maybe(2, c.Config, "log.dir.failure.timeout.ms", "1000", "4000")
			}
		}
	}
	if c.Metadata == model.KRaft {
		g.maybe(8, c.Config, "initial.broker.registration.timeout.ms", "12000")
	}
	// A process that starts at once leaves more of a short run to the faults, and meets what is still on its way to the last one.
	g.Hardware.Startup = pick(g, g.Hardware.Startup, model.Startup{Process: time.Millisecond}, model.Startup{Process: 300 * time.Millisecond, Log: 50 * time.Millisecond})
}

func (g *generator) quorum() {
	c := &g.Cluster
	if c.Controllers.Count = pick(g, 3, 3, 3, 3, 5, 2, 1); c.Metadata == model.ZooKeeper {
		return
	}
	if g.oneIn(3) {
		for id := range min(c.Controllers.Count, c.Brokers) {
			c.Controllers.Combined = append(c.Controllers.Combined, model.BrokerID(id+1))
		}
		c.Controllers.Count -= len(c.Controllers.Combined)
	}
	if g.since("3.9") {
		g.maybe(5, c.Config, "kraft.version", "1")
	}
	if c.Controllers.Count+len(c.Controllers.Combined) > 1 && g.oneIn(3) {
		g.set(&c.Config, "controller.quorum.fetch.timeout.ms=1200|4000 controller.quorum.election.timeout.ms=300|1000")
	}
}

// oddBroker makes one broker differ from the others.
func oddBroker(g *generator, _ *model.Producer, _ *model.Group) {
	n := model.Node{Broker: model.BrokerID(1 + g.choose(g.Cluster.Brokers))}
	switch g.choose(4) {
	case 0:
		minISR := "min.insync.replicas=1|2"
		if slices.ContainsFunc(g.Topics, func(t model.Topic) bool { return t.Replicas < 2 }) {
			minISR = "min.insync.replicas=1" // or nothing would ever be acknowledged
		}
		g.set(&n.Config, pick(g, "log.flush.interval.messages=1|1000", minISR, "replica.lag.time.max.ms=1500|20000",
			"controlled.shutdown.enable=false", "log.roll.ms=1000 log.retention.ms=4000", "replica.fetch.wait.max.ms=50|1000"))
	case 1:
		n.Kafka = pick(g, model.Releases()...)
	case 2:
		n.Hardware.Disk, _ = model.DiskPreset(pick(g, "hdd", "nvme"))
		n.Hardware.Startup = model.Startup{Process: pick(g, time.Millisecond, 8*time.Second)}
	default:
		n.Disks = 1 + g.choose(3)
	}
	g.Cluster.Nodes = append(g.Cluster.Nodes, n)
}
