// Package swarm draws whole scenarios: a cluster, a release, settings, a workload and
// faults. Each scenario has only some of the features, so that no one of them hides the
// others' bugs, and its timeouts are often short, so that much happens in a brief run.
// [Mutate] makes a scenario from another by a few small changes.
package swarm

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/kafkasim/kafkasim/faults"
	"github.com/kafkasim/kafkasim/model"
)

// Choose returns a number in [0, n). Zero always stands for the simplest choice.
type Choose func(n int) int

// Draw returns a valid scenario, with its faults. Without verbs they may have any.
func Draw(choose Choose, verbs ...model.Verb) *model.Scenario {
	g := &generator{choose: choose, Scenario: model.DefaultScenario()}
	g.cluster()
	g.topics()
	g.producers()
	g.groups()
	g.rareSettings()
	if g.oneIn(6) {
		g.changeOne(idleAndNearby())
	}
	if g.oneIn(5) {
		g.changeOne(scarceResources())
	}
	if g.oneIn(16) {
		g.changeOne(onlyTogether())
	}
	g.applications()
	scenario, err := withFaults(g.Scenario, choose, faults.SwarmOptions{Verbs: verbs, Operations: true})
	if err != nil {
		panic(fmt.Sprintf("swarm: drew an invalid scenario: %v", err))
	}
	return scenario
}

// WithFaults returns a scenario's cluster and workload under drawn faults, in place of
// its own faults and of what it expects of them.
func WithFaults(base *model.Scenario, choose Choose, verbs ...model.Verb) (*model.Scenario, error) {
	return withFaults(base, choose, faults.SwarmOptions{Verbs: verbs})
}

func withFaults(base *model.Scenario, choose Choose, opts faults.SwarmOptions) (*model.Scenario, error) {
	s := base.Clone()
	s.Faults, s.Profile, s.Expect, s.Variants = nil, model.Profile{}, model.Expectation{}, nil
	setup, err := s.Resolve()
	if err != nil {
		return nil, err
	}
	s.Faults = faults.Swarm(setup, choose, opts)
	return s, nil
}

type generator struct {
	*model.Scenario
	choose Choose
	// careful scenarios have the settings under which Kafka promises most, since only a
	// broken promise shows a bug.
	careful bool
}

func (g *generator) oneIn(n int) bool { return g.choose(n) == n-1 }

func pick[T any](g *generator, choices ...T) T { return choices[g.choose(len(choices))] }

// maybe gives a setting one of some values, one time in n.
func (g *generator) maybe(n int, config model.Settings, key string, values ...string) bool {
	chosen := g.oneIn(n)
	if chosen {
		config[key] = pick(g, values...)
	}
	return chosen
}

// since reports whether the scenario's release is this one or later.
func (g *generator) since(release string) bool {
	all := model.Releases()
	return slices.Index(all, g.Kafka) >= slices.Index(all, release)
}

func (g *generator) cluster() {
	releases := model.Releases()
	if g.Kafka = releases[len(releases)-1]; g.oneIn(3) {
		// Only the oldest release has the Scala clients, and judges a follower's lag in messages.
		if g.Kafka = pick(g, releases...); g.oneIn(8) {
			g.Kafka = releases[0]
		}
	}
	g.careful = !g.oneIn(3)
	g.Duration = pick(g, 30*time.Second, 30*time.Second, 20*time.Second, 40*time.Second, 60*time.Second)
	g.Cluster = model.Cluster{Brokers: pick(g, 3, 3, 3, 3, 4, 5, 2, 1), Config: model.Settings{}}
	if g.oneIn(6) {
		g.Cluster.Racks = []string{"a", "b", "c"}[:min(g.Cluster.Brokers, 2+g.choose(2))]
	}
	if g.Cluster.Metadata = model.KRaft; !g.since("2.8") || !g.since("4.0") && g.oneIn(2) {
		g.Cluster.Metadata = model.ZooKeeper
	}
	if g.oneIn(8) {
		g.Hardware.Disk, _ = model.DiskPreset(pick(g, "hdd", "nvme"))
		g.Hardware.Network, _ = model.NetworkPreset(pick(g, "same-zone", "cross-zone", "cross-region"))
	}
	g.brokerSettings(g.Cluster.Config)
	g.topology()
}

func (g *generator) brokerSettings(config model.Settings) {
	if !g.oneIn(4) {
		config["replica.lag.time.max.ms"] = pick(g, "3000", "2000", "6000")
		if g.Cluster.Metadata == model.KRaft {
			config["broker.session.timeout.ms"], config["broker.heartbeat.interval.ms"] = pick(g, "3000", "5000"), "1000"
		} else {
			config["zookeeper.session.timeout.ms"] = pick(g, "3000", "5000")
		}
	}
	if minISR := min(g.Cluster.Brokers, pick(g, 2, 2, 2, 3)); g.careful || g.oneIn(2) {
		config["min.insync.replicas"] = strconv.Itoa(minISR)
	}
	if g.careful {
		config["unclean.leader.election.enable"] = "false"
	} else {
		g.maybe(2, config, "unclean.leader.election.enable", "true")
		g.maybe(6, config, "controlled.shutdown.enable", "false")
		if g.since("4.1") {
			g.maybe(4, config, "eligible.leader.replicas.version", "0")
		}
	}
	g.maybe(3, config, "log.flush.interval.messages", "1", "1", "1", "5", "20")
	g.maybe(8, config, "log.flush.scheduler.interval.ms", "500", "3000")
	g.maybe(4, config, "log.roll.ms", "2000", "7000")
	g.maybe(4, config, "log.flush.offset.checkpoint.interval.ms", "2000")
	g.maybe(6, config, "leader.imbalance.check.interval.seconds", "5")
	g.maybe(8, config, "auto.leader.rebalance.enable", "false")
	g.maybe(8, config, "replica.fetch.wait.max.ms", "100", "1000")
	if g.since("4.0") {
		g.maybe(4, config, "transaction.version", "1")
	}
	if g.since("3.6") {
		g.maybe(6, config, "transaction.partition.verification.enable", "false")
	}
	config["log.retention.check.interval.ms"], config["log.cleaner.backoff.ms"] = "3000", "3000"
	if g.since("0.9") {
		g.maybe(6, config, "replica.fetch.max.bytes", "1048588", "2097152")
	}
}

// rareSettings gives a third of the scenarios an unusual setting, and an eighth one or two extreme ones.
func (g *generator) rareSettings() {
	unusualOnes, extremeOnes := pick(g, 0, 0, 0, 0, 1, 2), 0
	if g.oneIn(8) {
		extremeOnes = pick(g, 1, 2)
	}
	if g.oneIn(8) {
		g.changeOne([]change{{workload: oddBroker}})
	}
	for range unusualOnes {
		g.changeOne(unusual())
	}
	for range extremeOnes {
		g.changeOne(extremes())
	}
	if unusualOnes+extremeOnes > 0 {
		g.addCanary()
	}
}

// smallestMessageLimit is the max.message.bytes that makes producers split their batches.
const smallestMessageLimit = 2000

func (g *generator) topics() {
	g.Topics = nil
	minISR, _ := strconv.Atoi(g.Cluster.Config["min.insync.replicas"])
	for _, name := range []string{"orders", "invoices"}[:pick(g, 1, 1, 2)] {
		topic := model.Topic{Name: name, Partitions: pick(g, 1, 1, 2, 3), Config: model.Settings{}}
		if g.oneIn(12) { // a broker then leads several, so that one request can meet different fates
			topic.Partitions = 7
		}
		topic.Replicas = max(minISR, min(g.Cluster.Brokers, pick(g, 3, 3, 3, 3, 2, 1, 4)))
		switch g.choose(12) {
		case 9:
			topic.Config["segment.ms"], topic.Config["retention.ms"] = "2000", pick(g, "5000", "15000")
		case 10:
			topic.Config["segment.ms"], topic.Config["retention.bytes"] = "2000", "8000"
		case 11:
			topic.Config["segment.ms"], topic.Config["cleanup.policy"] = "2000", "compact"
		}
		if g.Hardware.Network == model.DefaultScenario().Hardware.Network && g.Hardware.Disk == model.DefaultScenario().Hardware.Disk { // on slow hardware, split batches may never get through
			g.maybe(16, topic.Config, "max.message.bytes", strconv.Itoa(smallestMessageLimit))
		}
		g.Topics = append(g.Topics, topic)
	}
}
