package swarm

import (
	"strconv"
	"time"

	"github.com/kafkasim/kafkasim/model"
)

// decisive is the settings on which Kafka's promises turn. A fresh scenario draws them together, and a mutation changes one.
func decisive() []change {
	return []change{
		{topic: "flush.messages=1|5"},
		{topic: "min.insync.replicas=1|2"},
		{topic: "unclean.leader.election.enable=false|true"},
		{topic: "segment.ms=2000"},
		{producer: "acks=all enable.idempotence=true"},
		{producer: "acks=all|1 enable.idempotence=false"},
		{producer: "linger.ms=0|200"},
		{producer: "request.timeout.ms=2000"},
		{consumer: "auto.offset.reset=earliest|latest"},
		{consumer: "isolation.level=read_committed|read_uncommitted"},
		{consumer: "session.timeout.ms=6000 heartbeat.interval.ms=1000"},
		{workload: consumerProtocol},
		{workload: staticMembers},
		{workload: transactional},
		{workload: func(g *generator, _ *model.Producer, _ *model.Group) {
			g.Cluster.Controllers = model.Controllers{Count: 3}
		}},
		{workload: func(g *generator, _ *model.Producer, _ *model.Group) { g.Kafka = pick(g, model.Releases()...) }},
	}
}

// unusual is settings that few deployments have, with values that one might well choose.
func unusual() []change {
	return []change{
		{broker: "replica.high.watermark.checkpoint.interval.ms=500|60000"},
		{broker: "unclean.leader.election.interval.ms=2000"},
		{broker: "leader.imbalance.check.interval.seconds=2 leader.imbalance.per.broker.percentage=0|50"},
		{broker: "eligible.leader.replicas.version=0|1"},
		{broker: "replica.lag.max.messages=10|100"},
		{broker: "offsets.topic.num.partitions=1 transaction.state.log.num.partitions=1"},
		{broker: "offsets.topic.replication.factor=2"},
		{broker: "group.initial.rebalance.delay.ms=0|500"},
		{broker: "log.flush.scheduler.interval.ms=500", topic: "flush.ms=1000|4000"},
		{broker: "group.consumer.assignors=range|range,uniform", workload: consumerProtocol},
		{broker: "group.consumer.assignment.interval.ms=0|5000", workload: consumerProtocol},
		{broker: "metadata.max.idle.interval.ms=0|100"},
		{broker: "num.recovery.threads.per.data.dir=1|8"},
		{workload: oddBroker},
		{topic: "message.timestamp.after.max.ms=1000 message.timestamp.before.max.ms=5000|600000"},
		{topic: "message.timestamp.type=LogAppendTime"},
		{topic: "flush.messages=2|5|50"},
		{topic: "segment.ms=3000 segment.jitter.ms=2000"},
		{topic: "compression.type=uncompressed|snappy|lz4"},
		{topic: "cleanup.policy=compact,delete segment.ms=2000 retention.ms=15000"},
		{topic: "cleanup.policy=compact segment.ms=1000 min.cleanable.dirty.ratio=0.01 min.compaction.lag.ms=0|3000", producer: "linger.ms=200", workload: fewKeys},
		{producer: "partitioner.class=org.apache.kafka.clients.producer.RoundRobinPartitioner"},
		{producer: "partitioner.ignore.keys=true"},
		{producer: "max.in.flight.requests.per.connection=10|100 batch.size=0"},
		{producer: "max.request.size=1000|6000"},
		{producer: "buffer.memory=20000 max.block.ms=0|1000"},
		{producer: "send.buffer.bytes=4096"},
		{consumer: "metadata.max.age.ms=2000"},
		{consumer: "request.timeout.ms=7000 default.api.timeout.ms=3000|8000"},
		{consumer: "max.poll.interval.ms=6000|10000"},
		{consumer: "max.partition.fetch.bytes=1000|5000"},
		{workload: func(_ *generator, p *model.Producer, _ *model.Group) { p.Partition = new(0) }},
		{workload: func(g *generator, p *model.Producer, _ *model.Group) { p.Records = int(p.Rate) * pick(g, 5, 15) }},
	}
}

// idleAndNearby is the settings under which ids and connections expire within a run, and consumers read from followers.
func idleAndNearby() []change {
	return []change{
		{broker: "replica.selector.class=org.apache.kafka.common.replica.RackAwareReplicaSelector", consumer: "client.rack=a|b", workload: inRacks},
		{broker: "replica.selector.class=org.apache.kafka.common.replica.RackAwareReplicaSelector", consumer: "client.rack=b metadata.max.age.ms=4000", workload: inRacks},
		{broker: "producer.id.expiration.ms=500|3000 producer.id.expiration.check.interval.ms=500"},
		{broker: "transactional.id.expiration.ms=500|3000 transaction.remove.expired.transaction.cleanup.interval.ms=500", workload: transactional},
		{broker: "transactional.id.expiration.ms=500 transaction.remove.expired.transaction.cleanup.interval.ms=500 transaction.state.log.num.partitions=1", workload: transactional},
		{broker: "connections.max.idle.ms=8000|12000"},
		{producer: "connections.max.idle.ms=100|2000"},
	}
}

// scarceResources is the settings and hardware under which something runs out at a swarm's low rates, or takes long to copy.
func scarceResources() []change {
	return []change{
		{broker: "num.io.threads=1|2 log.flush.interval.messages=1"},
		{broker: "num.io.threads=1"},
		{broker: "num.replica.fetchers=2|3"},
		{workload: func(g *generator, _ *model.Producer, _ *model.Group) {
			g.Topics[0].Existing = pick[model.Bytes](g, 100, 3<<20, 200<<20)
		}},
		{workload: func(g *generator, p *model.Producer, _ *model.Group) {
			disk := &g.Hardware.Disk
			disk.DirtyBackground, p.Size = pick[model.Bytes](g, 5000, 50_000), max(p.Size, 700)
			disk.DirtyLimit, disk.Fsyncs = 2*disk.DirtyBackground, pick(g, disk.Fsyncs, 100)
		}},
		{workload: func(g *generator, _ *model.Producer, _ *model.Group) {
			g.Hardware.Processor = pick(g, model.Processor{Unlimited: true},
				model.Processor{Cores: 1, Request: 500 * time.Microsecond, Receive: 10 << 20, Send: 10 << 20, Record: time.Millisecond, Shared: g.oneIn(2)})
		}},
	}
}

// onlyTogether is the settings that reach some code only together, and that chance would seldom combine.
func onlyTogether() []change {
	return []change{
		// Only with these does the answer rest on the leader's own fsync, on a disk that the broker can outlive.
		{broker: "metadata.log.dir=/metadata", topic: "flush.messages=1", producer: "acks=1 enable.idempotence=false", workload: severalDisks},
		{topic: "flush.messages=1", producer: "acks=1 enable.idempotence=false", workload: severalDisks},
		{broker: "offsets.retention.minutes=1 offsets.retention.check.interval.ms=2000", consumer: "auto.commit.interval.ms=5000", workload: outlastOffsets},
	}
}

func severalDisks(g *generator, _ *model.Producer, _ *model.Group) {
	g.Cluster.Disks = max(g.Cluster.Disks, 2)
}

func inRacks(g *generator, _ *model.Producer, _ *model.Group) {
	if len(g.Cluster.Racks) == 0 {
		g.Cluster.Racks = []string{"a", "b", "c"}
	}
}

// extremes is settings at the ends of what Kafka accepts, short of those under which a run takes long to simulate.
func extremes() []change {
	return []change{
		{broker: "broker.session.timeout.ms=600 broker.heartbeat.interval.ms=400"},
		{broker: "broker.session.timeout.ms=120000|1800000"},
		{broker: "zookeeper.session.timeout.ms=800|120000|1800000"},
		{broker: "replica.lag.time.max.ms=500|600 replica.fetch.wait.max.ms=300|500"},
		{broker: "replica.lag.time.max.ms=120000|1800000"},
		{broker: "replica.lag.max.messages=0|1"},
		{broker: "replica.fetch.min.bytes=5000|1000000"},
		{broker: "replica.fetch.min.bytes=1000000 replica.fetch.wait.max.ms=2000 replica.lag.time.max.ms=30000"},
		{broker: "replica.fetch.max.bytes=1|300"},
		{broker: "replica.fetch.response.max.bytes=1|300"},
		{broker: "replica.fetch.backoff.ms=50|20000"},
		{broker: "replica.socket.timeout.ms=1000|600000"},
		{broker: "offsets.commit.timeout.ms=100|120000"},
		{broker: "group.initial.rebalance.delay.ms=20000"},
		{broker: "log.flush.offset.checkpoint.interval.ms=200 replica.high.watermark.checkpoint.interval.ms=200"},
		{broker: "controller.quorum.fetch.timeout.ms=600|60000"},
		{broker: "controller.quorum.election.timeout.ms=100|20000 controller.quorum.election.backoff.max.ms=100|5000"},
		{broker: "controller.quorum.request.timeout.ms=700|30000 controller.quorum.retry.backoff.ms=10|500"},
		{broker: "offsets.topic.replication.factor=1|6"},
		{workload: needEveryReplica},

		{topic: "segment.bytes=1000|6000"},
		{topic: "segment.ms=100"},
		{topic: "segment.index.bytes=24|100 index.interval.bytes=0"},
		{broker: "log.retention.check.interval.ms=500", topic: "segment.ms=500 retention.ms=1000"},
		{broker: "log.retention.check.interval.ms=500", topic: "segment.ms=500 retention.bytes=0|1000"},

		{producer: "request.timeout.ms=100|500"},
		{producer: "request.timeout.ms=300 delivery.timeout.ms=500|1500 linger.ms=0"},
		{producer: "request.timeout.ms=600000 delivery.timeout.ms=1800000"},
		{producer: "delivery.timeout.ms=2147483647"},
		{producer: "retry.backoff.ms=10 reconnect.backoff.ms=10"},
		// Clients start earlier by twice the rebalance delay, which gives this producer the time to be ready.
		{broker: "group.initial.rebalance.delay.ms=30000", producer: "retry.backoff.ms=15000"},
		{producer: "retry.backoff.ms=1000 retry.backoff.max.ms=60000"},
		{producer: "reconnect.backoff.ms=1000 reconnect.backoff.max.ms=60000"},
		{producer: "linger.ms=5000"},
		{producer: "batch.size=1 max.in.flight.requests.per.connection=1|5"},
		{producer: "buffer.memory=6000 batch.size=1000"},
		{producer: "metadata.max.age.ms=200|3600000"},
		{broker: "transaction.abort.timed.out.transaction.cleanup.interval.ms=500", producer: "transaction.timeout.ms=1000|1500", workload: transactional},
		{producer: "transaction.timeout.ms=900000", workload: transactional},

		{broker: "group.min.session.timeout.ms=500", consumer: "session.timeout.ms=500|1000 heartbeat.interval.ms=300"},
		{broker: shortConsumerSessions + " group.consumer.session.timeout.ms=500|1000 group.consumer.heartbeat.interval.ms=300"},
		{broker: "group.consumer.max.session.timeout.ms=300000 group.consumer.session.timeout.ms=300000 group.consumer.heartbeat.interval.ms=15000"},
		{consumer: "session.timeout.ms=300000|1800000"},
		{consumer: "session.timeout.ms=6000 heartbeat.interval.ms=5900"},
		{consumer: "max.poll.interval.ms=500|1500"},
		{consumer: "max.poll.interval.ms=3600000|2147483647"},
		{consumer: "max.poll.records=1", workload: slowProcessing},
		{consumer: "max.poll.records=5 max.poll.interval.ms=3000", workload: slowProcessing},
		{workload: slowProcessing},
		{consumer: "fetch.min.bytes=5000|1000000"},
		{consumer: "fetch.min.bytes=1000000 fetch.max.wait.ms=5000"},
		{consumer: "fetch.max.bytes=1|300"},
		{consumer: "max.partition.fetch.bytes=1|300"},
		{consumer: "request.timeout.ms=1000|600000"},
		{consumer: "retry.backoff.ms=20|1000 reconnect.backoff.ms=20|1000"},
		{consumer: "auto.commit.interval.ms=50|600000"},
	}
}

func fewKeys(_ *generator, p *model.Producer, _ *model.Group) { p.Keys = 10 }

func slowProcessing(g *generator, _ *model.Producer, group *model.Group) {
	group.Processing = new(pick(g, 100*time.Millisecond, 300*time.Millisecond))
}

func transactional(_ *generator, p *model.Producer, _ *model.Group) {
	p.Config["transactional.id"] = p.Name
}

func needEveryReplica(g *generator, _ *model.Producer, _ *model.Group) {
	for i := range g.Topics {
		g.set(&g.Topics[i].Config, "min.insync.replicas="+strconv.Itoa(g.Topics[i].Replicas))
	}
}

// outlastOffsets makes the run long enough for a fault to leave a group empty for a minute, which is the shortest retention.
func outlastOffsets(g *generator, _ *model.Producer, group *model.Group) {
	g.Duration, group.Members = 3*time.Minute, 1
	for i := range g.Producers {
		g.Producers[i].Rate = 2
	}
}
