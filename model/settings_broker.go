package model

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/kafkasim/kafkasim/model/internal/settings"
)

func (r *resolver) brokerConfig(c config) BrokerConfig {
	b := BrokerConfig{
		FlushSchedulerInterval:          c.Time("log.flush.scheduler.interval.ms"),
		RecoveryPointCheckpointInterval: c.Time("log.flush.offset.checkpoint.interval.ms"),
		HighWatermarkCheckpointInterval: c.Time("replica.high.watermark.checkpoint.interval.ms"),
		RetentionCheckInterval:          c.Time("log.retention.check.interval.ms"),
		CleanerEnable:                   c.Bool("log.cleaner.enable"),
		CleanerBackoff:                  c.Time("log.cleaner.backoff.ms"),

		ReplicaLagTimeMax:            c.Time("replica.lag.time.max.ms"),
		ReplicaLagMaxMessages:        c.LongOr("replica.lag.max.messages", math.MaxInt64),
		ReplicaFetchWaitMax:          c.Time("replica.fetch.wait.max.ms"),
		ReplicaFetchMinBytes:         c.bytes("replica.fetch.min.bytes"),
		ReplicaFetchMaxBytes:         c.bytes("replica.fetch.max.bytes"),
		ReplicaFetchResponseMaxBytes: Bytes(c.LongOr("replica.fetch.response.max.bytes", math.MaxInt32)),
		ReplicaFetchBackoff:          c.TimeOr("replica.fetch.backoff.ms", 0),
		ReplicaSocketTimeout:         c.Time("replica.socket.timeout.ms"),

		ControlledShutdown:           c.Bool("controlled.shutdown.enable"),
		AutoLeaderRebalance:          c.Bool("auto.leader.rebalance.enable"),
		LeaderImbalanceCheckInterval: c.Time("leader.imbalance.check.interval.seconds"),
		EligibleLeaderReplicas:       c.Bool("eligible.leader.replicas.version"),

		OffsetsTopicReplicas:          r.replicationFactor(c, "offsets.topic.replication.factor"),
		OffsetsTopicPartitions:        c.Int("offsets.topic.num.partitions"),
		OffsetsCommitTimeout:          c.Time("offsets.commit.timeout.ms"),
		OffsetsRetention:              c.Time("offsets.retention.minutes"),
		OffsetsRetentionCheckInterval: c.Time("offsets.retention.check.interval.ms"),
		GroupInitialRebalanceDelay:    c.TimeOr("group.initial.rebalance.delay.ms", 0),
	}
	if r.setup.Metadata == KRaft {
		b.SessionTimeout, b.HeartbeatInterval = c.Time("broker.session.timeout.ms"), c.Time("broker.heartbeat.interval.ms")
		b.UncleanElectionInterval = c.TimeOr("unclean.leader.election.interval.ms", 0)
		r.ordered(c, "broker.heartbeat.interval.ms", "broker.session.timeout.ms", true)
	} else {
		b.SessionTimeout = c.Time("zookeeper.session.timeout.ms")
		b.HeartbeatInterval = b.SessionTimeout / zooKeeperPings
		b.LeaderImbalancePercentage = c.Int("leader.imbalance.per.broker.percentage")
	}
	r.ordered(c, "replica.fetch.wait.max.ms", "replica.lag.time.max.ms", false)
	r.ordered(c, "replica.fetch.wait.max.ms", "replica.socket.timeout.ms", false)
	if !r.release.Since("0.10.1") && b.ReplicaFetchMaxBytes < c.bytes("max.message.bytes") {
		r.reject(c, "replica.fetch.max.bytes", "at least %s", c.describe("max.message.bytes"))
	}
	if b.OffsetsTopicPartitions > maxPartitions {
		r.reject(c, "offsets.topic.num.partitions", "at most %d", maxPartitions)
	}
	return b
}

// zooKeeperPings is how often a ZooKeeper client pings in one session timeout.
const zooKeeperPings = 3

// replicationFactor caps a default at the number of brokers, and refuses more from the user.
func (r *resolver) replicationFactor(c config, key string) int {
	if c.IsSet(key) && c.Int(key) > r.setup.Brokers {
		r.reject(c, key, "at most %d, the number of brokers", r.setup.Brokers)
	}
	return min(c.Int(key), r.setup.Brokers)
}

// topicConfig reads a topic's settings, or from a broker's the defaults for topics.
func (r *resolver) topicConfig(c config) TopicConfig {
	scheduler := c.Time("log.flush.scheduler.interval.ms")
	t := TopicConfig{
		MinInsyncReplicas:     c.Int("min.insync.replicas"),
		UncleanLeaderElection: c.Bool("unclean.leader.election.enable"),
		FlushMessages:         c.Long("flush.messages"),
		FlushInterval:         c.TimeOr("flush.ms", scheduler),
		SegmentBytes:          c.bytes("segment.bytes"),
		SegmentAge:            c.Time("segment.ms"),
		SegmentJitter:         c.Time("segment.jitter.ms"),
		SegmentIndexBytes:     c.bytes("segment.index.bytes"),
		IndexIntervalBytes:    c.bytes("index.interval.bytes"),
		MaxMessageBytes:       c.bytes("max.message.bytes"),
		Retention:             c.Time("retention.ms"),
		RetentionBytes:        c.bytes("retention.bytes"),
		Delete:                strings.Contains(c.Word("cleanup.policy"), "delete"),
		Compact:               strings.Contains(c.Word("cleanup.policy"), "compact"),
		MinCleanableRatio:     PPM(c.Int("min.cleanable.dirty.ratio")),
		MinCompactionLag:      c.TimeOr("min.compaction.lag.ms", 0),
		Compression:           CodecProducer,
	}
	if t.UncleanLeaderElection && r.setup.Metadata == KRaft && !r.release.Since("3.9") {
		t.UncleanLeaderElection = false
		r.warnf("unclean.leader.election.enable has no effect under KRaft before 3.9 (KAFKA-12670): a partition waits for an in-sync replica")
	}
	if t.RetentionBytes < 0 {
		t.RetentionBytes = math.MaxInt64
	}
	if c.Has("compression.type") {
		t.Compression = Codec(c.Word("compression.type"))
	}
	if t.FlushInterval != Never && scheduler == Never {
		name, _ := c.Source("flush.ms")
		r.warnf("%s does next to nothing without log.flush.scheduler.interval.ms, "+
			"which runs the task that checks it and is never by default", name)
	}
	return t
}

func (r *resolver) warnOfTopic(t Topic, c config, effective TopicConfig, replicas int) {
	if effective.MinInsyncReplicas > replicas {
		outcome := "it refuses every write with acks=all"
		if r.setup.Release.Protocol.EffectiveMinISR {
			outcome = "Kafka lowers it to that"
		}
		r.warnf("topic %s has min.insync.replicas %d and a replication factor of %d, so %s",
			t.Name, effective.MinInsyncReplicas, replicas, outcome)
	}
	if effective.Compact && !r.setup.Broker.CleanerEnable {
		r.warnf("topic %s is never compacted, since log.cleaner.enable is false", t.Name)
	}
	for _, key := range slices.Sorted(maps.Keys(t.Config)) {
		if r.tables.of(settings.Topic, "").Standing(key) != settings.Modelled || !r.broker.IsSet(key) {
			continue
		}
		name, theirs := r.broker.Source(key)
		_, ours := c.Source(key)
		if from := r.s.origins[r.broker.written[name]]; from.source != fromScenario && ours != theirs {
			r.warnf("%v", from.errorf("topic %s sets %s=%s, which beats the broker's %s=%s", t.Name, key, ours, name, theirs))
		}
	}
}
