package model

import "time"

// TopicConfig is a topic's effective settings, under Kafka's names. A limit that is
// switched off is [Never] or math.MaxInt64.
type TopicConfig struct {
	MinInsyncReplicas     int
	UncleanLeaderElection bool
	FlushMessages         int64
	FlushInterval         time.Duration // flush.ms
	SegmentBytes          Bytes
	SegmentAge            time.Duration // segment.ms
	SegmentJitter         time.Duration
	SegmentIndexBytes     Bytes
	IndexIntervalBytes    Bytes
	MaxMessageBytes       Bytes
	Retention             time.Duration
	RetentionBytes        Bytes
	Delete, Compact       bool // cleanup.policy
	MinCleanableRatio     PPM
	MinCompactionLag      time.Duration
	// TimestampAfterMax and TimestampBeforeMax are how far a record's timestamp may be ahead of the leader's clock, and behind it.
	TimestampAfterMax, TimestampBeforeMax time.Duration
	Compression                           Codec // CodecProducer keeps what the producer sent
}

// Codec is a value of compression.type.
type Codec string

// The codecs. A topic's "uncompressed" is CodecNone.
const (
	CodecNone     Codec = "none"
	CodecGzip     Codec = "gzip"
	CodecSnappy   Codec = "snappy"
	CodecLZ4      Codec = "lz4"
	CodecZstd     Codec = "zstd"
	CodecProducer Codec = "producer"
)

// BrokerConfig is the effective settings of the brokers and the controller that
// have no topic form.
type BrokerConfig struct {
	FlushSchedulerInterval          time.Duration // log.flush.scheduler.interval.ms
	RecoveryPointCheckpointInterval time.Duration // log.flush.offset.checkpoint.interval.ms
	HighWatermarkCheckpointInterval time.Duration
	RetentionCheckInterval          time.Duration
	CleanerEnable                   bool
	CleanerBackoff                  time.Duration

	ReplicaLagTimeMax            time.Duration
	ReplicaLagMaxMessages        int64
	ReplicaFetchWaitMax          time.Duration
	ReplicaFetchMinBytes         Bytes
	ReplicaFetchMaxBytes         Bytes
	ReplicaFetchResponseMaxBytes Bytes
	ReplicaFetchBackoff          time.Duration
	ReplicaSocketTimeout         time.Duration

	HeartbeatInterval            time.Duration // broker.heartbeat.interval.ms, or the time between pings to ZooKeeper
	SessionTimeout               time.Duration // broker.session.timeout.ms, or zookeeper.session.timeout.ms
	ControlledShutdown           bool
	AutoLeaderRebalance          bool
	LeaderImbalanceCheckInterval time.Duration
	UncleanElectionInterval      time.Duration // KRaft only; 0 in releases without that sweep
	LeaderImbalancePercentage    int           // ZooKeeper mode only
	EligibleLeaderReplicas       bool          // eligible.leader.replicas.version

	RegistrationTimeout time.Duration // initial.broker.registration.timeout.ms; KRaft only
	Quorum              QuorumConfig

	RecoveryThreads         int           // num.recovery.threads.per.data.dir
	DirectoryFailureTimeout time.Duration // log.dir.failure.timeout.ms
	// MetadataDisk says that metadata.log.dir is on a disk of its own, and not in the first log directory.
	MetadataDisk bool

	// OffsetsTopicReplicas and TransactionTopicReplicas may exceed the number of brokers. That topic is then never created.
	OffsetsTopicReplicas          int
	OffsetsTopicPartitions        int
	OffsetsCommitTimeout          time.Duration
	OffsetsRetention              time.Duration
	OffsetsRetentionCheckInterval time.Duration
	GroupInitialRebalanceDelay    time.Duration

	TransactionTopicReplicas   int
	TransactionTopicPartitions int
	TransactionAbortInterval   time.Duration // transaction.abort.timed.out.transaction.cleanup.interval.ms
}

// QuorumConfig is the controller.quorum settings.
type QuorumConfig struct {
	FetchTimeout, ElectionTimeout, ElectionBackoffMax time.Duration
	RequestTimeout, RetryBackoff                      time.Duration
	MaxIdleInterval                                   time.Duration // metadata.max.idle.interval.ms; 0 if the controller writes no no-op records
	// Dynamic is kraft.version=1, under which a voter is known by its disk as well as by its id (KIP-853).
	Dynamic bool
}

// Acks is how many replicas a producer waits for.
type Acks int8

// The values of acks, as on the wire.
const (
	AcksAll    Acks = -1
	AcksNone   Acks = 0
	AcksLeader Acks = 1
)

// ProducerConfig is a producer's effective settings, after Kafka's rules for
// conflicts: acks=1, for one, has turned a default idempotence off.
type ProducerConfig struct {
	Acks               Acks
	Retries            int
	TransactionalID    string
	TransactionTimeout time.Duration
	Idempotence        bool
	MaxInFlight        int
	Linger             time.Duration
	BatchSize          Bytes
	BufferMemory       Bytes
	MaxBlock           time.Duration
	Rebootstrap        bool // metadata.recovery.strategy
	MaxRequestSize     Bytes
	SendBuffer         Bytes
	BatchRecords       int           // batch.num.messages; math.MaxInt32 for a client without it
	DeliveryTimeout    time.Duration // Never for a client without one
	// QueueTimeout fails a batch that has waited so long to be sent, in the Java
	// clients that have no delivery timeout. Otherwise it is Never.
	QueueTimeout time.Duration
	// AckTimeout is how long a leader may wait for its followers. It is RequestTimeout,
	// except in librdkafka, which waits for socket.timeout.ms itself.
	AckTimeout time.Duration
	// FailFast spends a retry whenever a batch has no leader or no connection, as the Scala producer does.
	FailFast bool
	// Synchronous takes no record until the last has an outcome.
	Synchronous bool
	Compression Codec
	KeyHash     KeyHash
	Keyless     KeylessRouting
	ClientConfig
}

// KeyHash is how a producer maps a key to a partition.
type KeyHash string

// The key hashes.
const (
	HashMurmur2 KeyHash = "murmur2"
	HashCRC32   KeyHash = "crc32"    // librdkafka
	HashJava    KeyHash = "hashcode" // the Scala producer
	HashNone    KeyHash = "none"     // keys are ignored
)

// KeylessRouting is how a producer spreads the records that no key places.
type KeylessRouting string

// The ways to route without a key.
const (
	RouteRoundRobin     KeylessRouting = "round-robin"
	RouteStickyBatch    KeylessRouting = "sticky-batch"    // until the batch closes
	RouteStickyBytes    KeylessRouting = "sticky-bytes"    // for batch.size bytes
	RouteStickyTime     KeylessRouting = "sticky-time"     // for 10 ms, as librdkafka does
	RouteStickyMetadata KeylessRouting = "sticky-metadata" // until a refresh, as the Scala producer does
)

// ClientConfig is the settings that producers and consumers both have.
type ClientConfig struct {
	RequestTimeout      time.Duration
	RetryBackoff        time.Duration
	RetryBackoffMax     time.Duration
	ReconnectBackoff    time.Duration
	ReconnectBackoffMax time.Duration
	ConnectTimeout      time.Duration // socket.connection.setup.timeout.ms
	MetadataMaxAge      time.Duration
}

// ConsumerConfig is the effective settings of a group's members.
type ConsumerConfig struct {
	AutoCommit         bool // false whenever the application commits by itself
	AutoCommitInterval time.Duration
	// BackgroundCommit says that auto-commit runs on a timer and covers every record
	// handed over, as in librdkafka and the Scala consumer. Java's runs inside poll.
	BackgroundCommit       bool
	OffsetsInZooKeeper     bool // offsets.storage
	AutoOffsetReset        OffsetReset
	Assignor               Assignor
	SessionTimeout         time.Duration
	HeartbeatInterval      time.Duration
	MaxPollInterval        time.Duration
	MaxPollRecords         int
	FetchMaxWait           time.Duration
	FetchMinBytes          Bytes
	FetchMaxBytes          Bytes
	MaxPartitionFetchBytes Bytes
	DefaultAPITimeout      time.Duration
	ReadCommitted          bool // isolation.level
	// DetectTruncation says that the client checks its position against leader epochs (KIP-320).
	DetectTruncation bool
	ClientConfig
}

// OffsetReset is a value of auto.offset.reset.
type OffsetReset string

// The reset policies.
const (
	ResetEarliest OffsetReset = "earliest"
	ResetLatest   OffsetReset = "latest"
	ResetNone     OffsetReset = "none"
)

// Assignor is the first entry of partition.assignment.strategy.
type Assignor string

// The assignors.
const (
	AssignRange             Assignor = "range"
	AssignRoundRobin        Assignor = "roundrobin"
	AssignSticky            Assignor = "sticky"
	AssignCooperativeSticky Assignor = "cooperative-sticky"
)
