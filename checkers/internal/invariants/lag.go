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

// fetches is what a follower's latest fetches have brought. A follower appends all the batches of one fetch in one instant.
type fetches struct {
	at        time.Duration // of its last append
	leaderEnd model.Offset  // at that time, so the next fetch could bring this much
	// short counts the fetches in a row that brought one batch and left more behind. largest is the most records in those batches.
	short   int
	largest model.Offset
}

// checkCatchUp checks that a follower which is behind copies several batches with a fetch. One that copied too
// slowly would lose no committed record, but every figure for acks=1 and for the ISR would be wrong.
func (c *checker) checkCatchUp(p *partition, r *replica, s *model.ClusterStep) {
	const tooMany = 16
	f, leader := &r.fetches, p.leader
	if leader == nil {
		return
	}
	if f.at == c.now || s.End >= f.leaderEnd || leader.epochAt(s.First) != s.Epoch {
		*f = fetches{at: c.now, leaderEnd: leader.end}
		return
	}
	*f = fetches{c.now, leader.end, f.short + 1, max(f.largest, s.End-s.First)}
	if f.short == tooMany && c.twoBatchesFit(p, f.largest) {
		c.report(model.AnomalyNeedlessLag, p, s.First, "broker %d had copied one batch with each of %d fetches, although its leader had more, and the fetches had room", r.broker, tooMany-1)
	}
}

// twoBatchesFit reports whether a fetch has room for two batches of so many records, and would seldom find them in different segments.
func (c *checker) twoBatchesFit(p *partition, records model.Offset) bool {
	const overhead, longSegment, largeIndex = 200, 24 * time.Hour, 1 << 20
	setup, config := c.run.Setup, p.config
	var size model.Bytes
	for i := range setup.Producers {
		if size = max(size, 2*model.Bytes(records)*(setup.Producers[i].Size+overhead)); setup.Producers[i].Real {
			return false
		}
	}
	room := setup.Broker.ReplicaFetchMaxBytes
	return c.run.Own(p.id) && len(c.nodes) == 0 && len(c.run.Given.Nodes) == 0 && !config.Compact &&
		size <= room && room <= setup.Broker.ReplicaFetchResponseMaxBytes/model.Bytes(len(c.partitions)) &&
		config.SegmentBytes >= 2*room && config.SegmentAge >= longSegment && config.SegmentIndexBytes >= largeIndex
}
