package model

import "time"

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
	// BufferRecords is the most records that may wait for an outcome, or 0 for any number.
	BufferRecords int `json:",omitempty"`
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
	HashFNV1a   KeyHash = "fnv1a"    // sarama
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
	RouteSticky64K      KeylessRouting = "sticky-64k"      // for 64 KiB, as franz-go does
	RouteRandom         KeylessRouting = "random"          // each record anew
	RouteEveryPartition KeylessRouting = "every-partition" // in turn, with or without a leader, as kafka-go does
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
	ConnectionsMaxIdle  time.Duration // 0: the client closes no idle connection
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
	ReadCommitted          bool   // isolation.level
	Rack                   string // client.rack, if the brokers can send the consumer to a follower
	// DetectTruncation says that the client checks its position against leader epochs (KIP-320).
	DetectTruncation bool
	// ConsumerProtocol says that the group runs the consumer protocol (KIP-848). Assignor is then
	// the coordinator's, and SessionTimeout and HeartbeatInterval are those that the brokers set.
	ConsumerProtocol bool
	// NamesAssignor says that the members ask for Assignor, by group.remote.assignor. Otherwise it is the coordinator's default.
	NamesAssignor bool
	// InstanceID is group.instance.id, to which each member appends its number. It is "" unless the members are static.
	InstanceID string
	// Retries is how often kafkajs runs its fetch loop again before it restarts the consumer.
	Retries int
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

// Assignor is the first entry of partition.assignment.strategy or, under the consumer protocol, the coordinator's assignor.
type Assignor string

// The assignors.
const (
	AssignRange             Assignor = "range"
	AssignRoundRobin        Assignor = "roundrobin"
	AssignSticky            Assignor = "sticky"
	AssignCooperativeSticky Assignor = "cooperative-sticky"
	AssignUniform           Assignor = "uniform" // only on the coordinator
)
