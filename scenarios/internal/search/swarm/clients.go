package swarm

import (
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/model"
)

func (g *generator) producers() {
	g.Producers = nil
	for i, name := range []string{"checkout", "returns"}[:pick(g, 1, 1, 1, 2)] {
		topic := &g.Topics[i%len(g.Topics)]
		p := model.Producer{
			Name: name, Topic: topic.Name, Arrivals: model.Even, Config: model.Settings{},
			Rate: pick(g, 10.0, 5, 20, 40), Size: pick[model.Bytes](g, 100, 20, 700),
		}
		if g.oneIn(10) { // a record that spans pages can lose one from its middle, which only the CRC shows
			p.Rate, p.Size = 5, 5000
		}
		if p.Rate >= 10 && g.oneIn(2) {
			p.Arrivals = model.Poisson
		}
		if g.oneIn(2) || topic.Config["cleanup.policy"] == "compact" {
			p.Keys = pick(g, 10, 200)
		}
		switch {
		case !g.since("0.9") && !g.oneIn(3):
			g.scalaProducer(&p, topic)
		case g.since("0.11") && g.oneIn(8):
			g.librdkafkaProducer(&p)
		default:
			g.javaProducer(&p)
		}
		g.Producers = append(g.Producers, p)
	}
	mayFail := func(p model.Producer) bool {
		return p.Config["transactional.id"] != "" || p.Size > smallestMessageLimit
	}
	if !slices.ContainsFunc(g.Producers, func(p model.Producer) bool { return !mayFail(p) }) {
		g.addCanary()
	}
}

const canary = "canary"

// addCanary adds a producer of a single record, with default settings. The other producers'
// sends may all fail or abort, and a run that acknowledges nothing is inconclusive.
func (g *generator) addCanary() {
	if !g.hasCanary() {
		g.Producers = append(g.Producers, model.Producer{Name: canary, Topic: g.Topics[0].Name, Arrivals: model.Even, Records: 1, Keys: 1})
	}
}

func (g *generator) hasCanary() bool { return g.Producers[len(g.Producers)-1].Name == canary }

func (g *generator) scalaProducer(p *model.Producer, topic *model.Topic) {
	p.Client, p.Config["request.required.acks"] = model.ClientScala, pick(g, "-1", "1", "0")
	if g.oneIn(2) {
		g.set(&p.Config, "producer.type=async queue.buffering.max.ms=200|1000 batch.num.messages=200|5")
	}
	g.maybe(3, p.Config, "message.send.max.retries", "0", "20")
	g.maybe(3, p.Config, "topic.metadata.refresh.interval.ms", "2000")
	if g.oneIn(3) { // it chooses another partition only when one has no leader, which seldom lasts where there are other replicas
		topic.Replicas, topic.Config["min.insync.replicas"] = 1, "1"
	}
}

func (g *generator) librdkafkaProducer(p *model.Producer) {
	p.Client = model.ClientLibrdkafka
	switch {
	case g.oneIn(5):
		g.transactions(p)
	case g.oneIn(2):
		p.Config["enable.idempotence"] = "true"
	case !g.careful:
		p.Config["acks"] = pick(g, "all", "1", "0")
	}
	if p.Config["transactional.id"] == "" {
		g.maybe(3, p.Config, "delivery.timeout.ms", "6000", "15000")
	}
	g.maybe(3, p.Config, "socket.timeout.ms", "2000", "5000")
	g.maybe(3, p.Config, "linger.ms", "0", "200")
	g.maybe(4, p.Config, "batch.num.messages", "1", "3")
	g.maybe(4, p.Config, "partitioner", "murmur2_random", "random")
}

func (g *generator) transactions(p *model.Producer) {
	p.Config["transactional.id"] = p.Name
	g.maybe(2, p.Config, "transaction.timeout.ms", "5000")
	p.Transactions = model.Transactions{Length: pick(g, time.Second, 200*time.Millisecond), Aborts: pick[model.PPM](g, 0, 200_000)}
}

func (g *generator) javaProducer(p *model.Producer) {
	config := p.Config
	switch modern := g.since("0.11"); {
	case modern && g.oneIn(4):
		g.transactions(p)
	case modern && (g.careful || g.oneIn(3)):
		config["acks"], config["enable.idempotence"] = "all", "true"
		g.maybe(8, config, "retries", "1", "3")
	default:
		if config["acks"] = "all"; !g.careful {
			config["acks"] = pick(g, "all", "1", "0")
		}
		if modern {
			config["enable.idempotence"] = "false"
		}
		config["retries"] = pick(g, "100", "0", "2")
	}
	if g.since("1.0") || config["transactional.id"] == "" && config["enable.idempotence"] != "true" {
		g.maybe(4, config, "max.in.flight.requests.per.connection", "1", "2")
	}
	if g.since("0.9") && g.maybe(2, config, "request.timeout.ms", "2000", "5000") && g.since("2.1") {
		g.maybe(3, config, "delivery.timeout.ms", "6000", "15000")
	}
	g.maybe(3, config, "linger.ms", "0", "200", "200", "500")
	g.maybe(6, config, "batch.size", "0", "1000")
	g.maybe(12, config, "buffer.memory", "40000")
	g.maybe(16, config, "compression.type", "snappy", "lz4", "gzip")
	g.maybe(6, config, "metadata.max.age.ms", "2000")
}

func (g *generator) groups() {
	g.Groups = nil
	for _, name := range []string{"billing", "audit"}[:pick(g, 1, 1, 1, 1, 2, 0)] {
		group := model.Group{Name: name, Members: pick(g, 1, 2, 2, 3), Config: model.Settings{"auto.offset.reset": "earliest"}}
		if g.oneIn(2) {
			group.Processing = new(pick(g, 10*time.Millisecond, 0, 20*time.Millisecond, 40*time.Millisecond))
		}
		if g.careful {
			g.maybe(6, group.Config, "auto.offset.reset", "latest")
		} else {
			g.maybe(2, group.Config, "auto.offset.reset", "latest", "latest", "latest", "none")
		}
		g.maybe(2, group.Config, "auto.commit.interval.ms", "500", "100")
		switch {
		case !g.since("0.9"):
			g.scalaConsumer(&group)
		case g.oneIn(8):
			g.librdkafkaConsumer(&group)
		default:
			g.javaConsumer(&group)
		}
		g.membership(&group)
		if n := len(g.Topics); group.Output == nil && n > 2 && g.oneIn(2) { // its partitions' ids then have a gap
			group.Topics = []string{g.Topics[0].Name, g.Topics[n-1].Name}
		}
		g.Groups = append(g.Groups, group)
	}
}

func (g *generator) scalaConsumer(group *model.Group) {
	if group.Config["auto.offset.reset"] == "earliest" {
		group.Config["auto.offset.reset"] = "smallest"
	} else {
		group.Config["auto.offset.reset"] = "largest"
	}
	g.maybe(2, group.Config, "offsets.storage", "kafka")
	g.maybe(4, group.Config, "partition.assignment.strategy", "roundrobin")
	if g.oneIn(2) {
		g.application(group)
	}
}

func (g *generator) librdkafkaConsumer(group *model.Group) {
	group.Client, group.Config["session.timeout.ms"] = model.ClientLibrdkafka, pick(g, "10000", "6000")
	if group.Config["auto.offset.reset"] == "none" {
		group.Config["auto.offset.reset"] = "error"
	}
	g.maybe(2, group.Config, "enable.auto.offset.store", "false")
	g.maybe(4, group.Config, "partition.assignment.strategy", "cooperative-sticky", "roundrobin")
	g.maybe(6, group.Config, "isolation.level", "read_uncommitted")
	if g.oneIn(2) {
		g.application(group)
	}
}

func (g *generator) javaConsumer(group *model.Group) {
	config := group.Config
	if !g.oneIn(4) {
		config["session.timeout.ms"], config["heartbeat.interval.ms"] = "6000", "1000"
	}
	if g.since("0.10.2") {
		g.maybe(4, config, "max.poll.records", "1", "10")
	}
	const assignors = "org.apache.kafka.clients.consumer."
	if g.since("2.4") {
		g.maybe(3, config, "partition.assignment.strategy", assignors+"CooperativeStickyAssignor", assignors+"StickyAssignor")
	}
	g.maybe(8, config, "partition.assignment.strategy", assignors+"RoundRobinAssignor")
	if g.since("0.11") && !g.oneIn(4) {
		config["isolation.level"] = "read_committed"
	}
	if g.application(group); !g.since("0.10.1") && group.Processing != nil {
		group.Processing = new(min(*group.Processing, slowestUnboundedPoll))
	}
}

// slowestUnboundedPoll is the most processing time for a record where one poll returns the whole backlog.
// A slower member is evicted at every poll, and reads everything again for as long as the run may settle.
const slowestUnboundedPoll = time.Millisecond

// application draws how a group processes its records, and when it commits.
func (g *generator) application(group *model.Group) {
	switch g.choose(12) {
	case 3, 4:
		group.Commit = model.CommitAfter
	case 5:
		group.Commit = model.CommitBefore
	case 6:
		group.Style, group.Commit = model.Simple, pick(g, model.CommitAfter, model.CommitAfter, model.CommitBefore)
	case 7:
		group.Style, group.Commit = model.Spout, pick(g, model.CommitAfter, model.CommitAuto)
		group.Pipeline = model.Pipeline{MaxPending: pick(g, 0, 3), Failures: pick[model.PPM](g, 0, 50_000)}
	case 8:
		group.Commit = model.CommitWithResult
	case 2, 9, 10:
		g.output(group)
	case 11:
		group.Rewinds = []model.Rewind{{At: g.Duration / 2, To: pick[model.Offset](g, 0, 0, 7)}}
	}
}

// output makes a group consume, transform and produce, into a topic of its own.
func (g *generator) output(group *model.Group) {
	results := model.Topic{Name: group.Name + "-results", Partitions: pick(g, 1, 2), Replicas: g.Topics[0].Replicas}
	group.Topics = []string{g.Topics[0].Name}
	group.Output = &model.Output{Topic: results.Name, Config: model.Settings{"acks": "all"}}
	if !g.since("0.9") {
		group.Output.Config = model.Settings{"request.required.acks": "-1"}
	}
	if g.since("0.9") && !g.careful && g.oneIn(3) {
		group.Output.Config["acks"] = pick(g, "1", "0")
	} else if g.since("0.11") && !g.oneIn(4) {
		group.Output.Config["transactional.id"] = group.Name
		g.maybe(2, group.Output.Config, "transaction.timeout.ms", "8000")
	}
	g.maybe(2, group.Output.Config, "request.timeout.ms", "3000")
	if group.Processing == nil { // a member that is nearly always idle is seldom struck with results in hand
		group.Processing = new(20 * time.Millisecond)
	}
	g.Topics = append(g.Topics, results)
}
