package engine

import (
	"maps"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

const (
	// recoveryLimit is the virtual time that a healed cluster gets to take its next step. It
	// is enough for timeouts, periods and backoffs up to the usual lengths below, one after another.
	recoveryLimit = 15 * time.Minute
	usualTimeout  = time.Minute
	usualPeriod   = 5 * time.Minute
	usualBackoff  = 10 * time.Second

	// A timeout can run out twice, since the first try after healing can still go to the wrong broker.
	timeoutsPerStep = 2
	// A backoff is paid at each exchange, and a member needs about this many from a lost connection to its next record.
	backoffsPerStep = 10
)

// SettleLimit is the least virtual time that a healed cluster and its clients get to settle.
func SettleLimit(setup *model.Setup, history *model.History) time.Duration {
	var producing, consuming time.Duration
	for _, p := range setup.Producers {
		producing = max(producing, min(p.Config.DeliveryTimeout, time.Hour)+min(p.Config.MaxBlock, time.Hour))
	}
	// A group may commit after each poll, and a transaction takes this many steps to do so.
	const commitSteps = 32
	hardware := &setup.Hardware
	slowCommit := commitSteps * (hardware.Network.Latency + hardware.Network.Jitter + hardware.Disk.Fsync)
	for _, g := range setup.Groups {
		// A group may have to process everything twice, after a reset.
		each := g.Processing + slowCommit/time.Duration(max(g.Config.MaxPollRecords, 1))
		backlog := min(2*time.Duration(len(history.Sends)), 24*time.Hour/max(each, 1)) * each
		consuming = max(consuming, backlog+min(g.Config.MaxPollInterval, time.Hour))
	}
	return recoveryLimit + producing + consuming
}

// transactionSkew is how much later than its timeout a transaction can be aborted, because a clock that had jumped stamped its start.
func transactionSkew(setup *model.Setup, faults []model.AppliedFault) (skew time.Duration) {
	if !slices.ContainsFunc(setup.Producers, func(p model.ProducerSetup) bool { return p.Config.TransactionalID != "" }) {
		return 0
	}
	for i := range faults {
		if f := &faults[i]; f.Verb == model.ClockJump && len(f.Struck) > 0 {
			skew = min(skew+min(f.By.Abs(), overtime), overtime)
		}
	}
	return skew
}

// patience is how long a healthy system may go without advancing. It counts only the settings of the parts that
// are waited for, so that a long timeout of one client does not hide that another is stuck.
func patience(setup *model.Setup, stragglers []model.Straggler, drained bool) time.Duration {
	var brokers, producers, groups waits
	brokers.ofBrokers(setup)
	partitions := false
	for _, s := range stragglers {
		if s.Group < 0 {
			partitions = true
			continue
		}
		var w waits
		w.ofGroup(setup, &setup.Groups[s.Group])
		groups = max(groups, w)
	}
	if partitions {
		brokers.ofElections(&setup.Broker)
	}
	for i := range setup.Producers {
		var w waits
		p := &setup.Producers[i]
		if !drained && !p.Derived {
			w.ofProducer(&p.Config)
		}
		if p.Config.TransactionalID != "" { // a producer that died leaves its transaction open
			w.timeouts(p.Config.TransactionTimeout, setup.Broker.TransactionAbortInterval)
		}
		producers = max(producers, w)
	}
	return recoveryLimit + time.Duration(brokers+producers+groups)
}

// waits is the time that some settings can hold one step of recovery up, beyond what [recoveryLimit] allows for.
type waits time.Duration

func (w *waits) add(times, usual time.Duration, settings []time.Duration) {
	for _, d := range settings {
		if d != model.Never { // what is switched off never ends a wait
			*w += waits(times * min(max(d-usual, 0), 2*overtime))
		}
	}
}

func (w *waits) timeouts(settings ...time.Duration) { w.add(timeoutsPerStep, usualTimeout, settings) }
func (w *waits) periods(settings ...time.Duration)  { w.add(timeoutsPerStep, usualPeriod, settings) }
func (w *waits) backoffs(settings ...time.Duration) { w.add(backoffsPerStep, usualBackoff, settings) }

// ofBrokers adds the waits of the slowest broker, and of the quorum.
func (w *waits) ofBrokers(setup *model.Setup) {
	var longest waits
	for _, id := range append(slices.Collect(maps.Keys(setup.Nodes)), 0) {
		var one waits
		node := setup.Node(id)
		b, hardware := &node.Broker, &node.Hardware
		one.timeouts(b.SessionTimeout, b.ReplicaLagTimeMax, b.ReplicaSocketTimeout, hardware.Startup.Process, loadingExisting(setup, hardware))
		one.backoffs(b.HeartbeatInterval, b.ReplicaFetchBackoff, b.ReplicaFetchWaitMax, hardware.Startup.Log)
		one.backoffs(2*(hardware.Network.Latency+hardware.Network.Jitter+hardware.Network.Handling) + hardware.Disk.Fsync)
		longest = max(longest, one)
	}
	*w += longest
	quorum := &setup.Broker.Quorum
	w.backoffs(quorum.FetchTimeout, quorum.ElectionTimeout, quorum.ElectionBackoffMax, quorum.RequestTimeout, quorum.RetryBackoff)
}

// loadingExisting is the most that a broker's start takes for the existing data. It opens each segment, and verifies one of each log.
func loadingExisting(setup *model.Setup, hardware *model.Hardware) time.Duration {
	var total time.Duration
	for i := range setup.Topics {
		t := &setup.Topics[i]
		opening := min(time.Duration(t.Existing/t.Config.SegmentBytes), overtime/max(hardware.Startup.Log, 1)) * hardware.Startup.Log
		verifying := sim.TransferTime(int64(min(t.Existing, t.Config.SegmentBytes)), int64(hardware.Disk.Bandwidth))
		total = min(total+time.Duration(len(t.Assignment))*min(opening+verifying, overtime), overtime)
	}
	return total
}

// ofElections adds the controller's periodic tasks, which are all that elects a leader for some partitions.
func (w *waits) ofElections(b *model.BrokerConfig) {
	if w.periods(b.UncleanElectionInterval); b.AutoLeaderRebalance {
		w.periods(b.LeaderImbalanceCheckInterval)
	}
}

func (w *waits) ofClient(c *model.ClientConfig) {
	w.timeouts(c.RequestTimeout, c.ConnectTimeout)
	w.periods(c.MetadataMaxAge)
	w.backoffs(max(c.RetryBackoff, c.RetryBackoffMax), max(c.ReconnectBackoff, c.ReconnectBackoffMax))
}

func (w *waits) ofProducer(c *model.ProducerConfig) {
	w.ofClient(&c.ClientConfig)
	w.timeouts(c.Linger)
	if c.AckTimeout != c.RequestTimeout {
		w.timeouts(c.AckTimeout)
	}
	w.limits(c.DeliveryTimeout, c.QueueTimeout, c.MaxBlock)
}

// limits adds the settings after which a client gives up. Users set them to the largest value to mean never,
// and nothing waits for that.
func (w *waits) limits(settings ...time.Duration) {
	for _, d := range settings {
		if d < overtime {
			w.periods(d)
		}
	}
}

func (w *waits) ofGroup(setup *model.Setup, g *model.GroupSetup) {
	c := &g.Config
	w.ofClient(&c.ClientConfig)
	w.timeouts(c.SessionTimeout, c.HeartbeatInterval, c.DefaultAPITimeout)
	w.timeouts(setup.Broker.GroupInitialRebalanceDelay, setup.Broker.OffsetsCommitTimeout)
	if c.ConsumerProtocol {
		w.timeouts(setup.Broker.ConsumerGroups.AssignmentInterval)
	}
	w.limits(c.MaxPollInterval) // it is also how long a member waits for the answer to JoinGroup
	w.backoffs(c.FetchMaxWait, g.Processing)
	if g.Output != nil {
		w.ofProducer(&setup.Producers[*g.Output].Config)
	}
}
