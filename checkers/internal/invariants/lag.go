package invariants

import (
	"cmp"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/model"
)

// checkLag checks that a leader has not waited for ever on a follower that fell behind. Writes with acks=all
// would time out, and be sent again, although the other replicas could take them.
//
// It is called before each follower's write and each decision, either of which can end such a wait.
func (c *checker) checkLag(p *partition) {
	if leader := p.leader; leader != nil && c.now-leader.waitingSince > c.longWait && leader.end > leader.highWatermark {
		c.checkLongWait(p, leader)
	}
}

func (c *checker) checkLongWait(p *partition, leader *replica) {
	lag := cmp.Or(c.nodes[leader.broker], c.run.Given.Node(leader.broker)).Broker.ReplicaLagTimeMax
	d := p.latest()
	// Before 0.9 a follower that keeps fetching stays in sync, unless it is many messages behind.
	if d == nil || d.Leader != leader.broker || d.Epoch != leader.epoch || c.switches.LagInMessages {
		return
	}
	// A leader looks every half of the limit. Before 2.7 it then writes the changes to ZooKeeper one by one, and skips a look while it does.
	hardware := &c.run.Setup.Hardware
	const omittedPartitions, margin = 100, 2 * time.Second
	write := 2 * (hardware.Network.Latency + hardware.Network.Jitter + hardware.Network.Handling + hardware.Disk.Fsync)
	waited := c.now - max(leader.waitingSince, leader.since, d.At, c.lastBrokerStep)
	if (waited-margin-time.Duration(len(c.partitions)+omittedPartitions)*write)/2 <= lag {
		return
	}
	i := slices.IndexFunc(d.ISR, func(id model.BrokerID) bool { return p.replica(id).end <= leader.highWatermark })
	if i >= 0 && c.reachesController(leader.broker) && !slices.ContainsFunc(d.ISR, func(id model.BrokerID) bool { return !c.active(id) }) {
		c.report(model.AnomalyLateISRShrink, p, leader.highWatermark, "broker %d had waited %v for broker %d, which was still in the ISR, although replica.lag.time.max.ms is %v",
			leader.broker, waited.Round(time.Millisecond), d.ISR[i], lag)
		leader.waitingSince = c.now
	}
}

// reachesController reports whether nothing can have held up a broker's requests to the controller so far. A request
// on a dead connection waits long after the fault has ended.
func (c *checker) reachesController(id model.BrokerID) bool {
	return c.run.LastFault(index.BrokerTarget(id), 0, c.now) == nil && c.run.LastVoterFault(0, c.now) == nil && !c.promise().Unstable()
}
