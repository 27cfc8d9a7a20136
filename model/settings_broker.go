package model

import (
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/kafkasim/kafkasim/model/internal/settings"
)

const rackAwareSelector = "RackAwareReplicaSelector"

// brokerConfig reads the settings that each broker has for itself.
func (r *resolver) brokerConfig(c config, release settings.Release, disks int) BrokerConfig {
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

		ControlledShutdown: c.Bool("controlled.shutdown.enable"),

		IOThreads:               c.Int("num.io.threads"),
		ReplicaFetchers:         c.Int("num.replica.fetchers"),
		RecoveryThreads:         c.Int("num.recovery.threads.per.data.dir"),
		DirectoryFailureTimeout: Never,

		OffsetsCommitTimeout:          c.Time("offsets.commit.timeout.ms"),
		OffsetsRetention:              c.Time("offsets.retention.minutes"),
		OffsetsRetentionCheckInterval: c.Time("offsets.retention.check.interval.ms"),
		GroupInitialRebalanceDelay:    c.TimeOr("group.initial.rebalance.delay.ms", 0),
		TransactionMaxTimeout:         c.TimeOr(transactionMaxKey, 0),
		GroupMinSessionTimeout:        c.TimeOr("group.min.session.timeout.ms", 0),
		GroupMaxSessionTimeout:        c.TimeOr("group.max.session.timeout.ms", Never),

		TransactionAbortInterval:               c.TimeOr(transactionAbortKey, 0),
		TransactionalIDExpiration:              c.TimeOr("transactional.id.expiration.ms", Never),
		TransactionalIDExpirationCheckInterval: c.TimeOr("transaction.remove.expired.transaction.cleanup.interval.ms", Never),
		ProducerIDExpirationCheckInterval:      c.TimeOr("producer.id.expiration.check.interval.ms", 10*time.Minute),
		LogStartCheckpointInterval:             c.TimeOr("log.flush.start.offset.checkpoint.interval.ms", time.Minute),
		ConnectionsMaxIdle:                     c.Time("connections.max.idle.ms"),
	}
	// Before KIP-854 one setting served for both kinds of id.
	b.ProducerIDExpiration = c.TimeOr("producer.id.expiration.ms", b.TransactionalIDExpiration)
	switch selector := c.Word("replica.selector.class"); {
	case selector == rackAwareSelector:
		b.RackAwareFetching = true
	case selector != "":
		r.notSimulated("replica.selector.class", "of the selectors only RackAwareReplicaSelector is, so consumers fetch from leaders")
	}
	if r.setup.Metadata == KRaft {
		b.HeartbeatInterval, b.RegistrationTimeout = c.Time("broker.heartbeat.interval.ms"), c.Time("initial.broker.registration.timeout.ms")
		r.ordered(c, "broker.heartbeat.interval.ms", "broker.session.timeout.ms", true)
	}
	logDirs := strings.Split(strings.ReplaceAll(r.s.Cluster.Config["log.dirs"], " ", ""), ",")
	if r.setup.Metadata == KRaft && disks > 1 {
		b.DirectoryFailureTimeout = c.TimeOr("log.dir.failure.timeout.ms", Never)
		b.MetadataDisk = c.Has("metadata.log.dir") && !slices.Contains(logDirs, c.Word("metadata.log.dir"))
	}
	if len(logDirs) > disks {
		r.warnf("log.dirs names %d directories, and the brokers have %d: to simulate them all, set cluster.disks", len(logDirs), disks)
	}
	r.ordered(c, "replica.fetch.wait.max.ms", "replica.lag.time.max.ms", false)
	r.ordered(c, "replica.fetch.wait.max.ms", "replica.socket.timeout.ms", false)
	if !release.Since("0.10.1") && b.ReplicaFetchMaxBytes < c.bytes("max.message.bytes") {
		r.reject(c, "replica.fetch.max.bytes", "at least %s", c.describe("max.message.bytes"))
	}
	return b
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
		LogAppendTime:         logAppendTime(c),
		TimestampAfterMax:     timestampLimit(c, "message.timestamp.after.max.ms"),
		TimestampBeforeMax:    timestampLimit(c, "message.timestamp.before.max.ms"),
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
			"which sets how often Kafka looks at it and is off by default", name)
	}
	return t
}

// internalTopicConfig is the settings of __consumer_offsets, given a broker's.
func (r *resolver) internalTopicConfig(broker config) TopicConfig {
	t := r.topicConfig(broker)
	t.Delete, t.Compact, t.Compression, t.SegmentBytes = false, true, CodecProducer, 100<<20
	return t
}

func logAppendTime(c config) bool {
	return strings.EqualFold(c.Word("message.timestamp.type"), "LogAppendTime")
}

// timestampLimit falls back on the older setting for both directions. A leader that sets the timestamps itself checks none.
func timestampLimit(c config, key string) time.Duration {
	limit, both := c.TimeOr(key, Never), c.TimeOr("message.timestamp.difference.max.ms", Never)
	switch {
	case logAppendTime(c):
		return Never
	case limit == Never:
		return both
	}
	return limit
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
