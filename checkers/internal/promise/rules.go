package promise

// Rule is one mechanism by which Kafka may break a guarantee. Package witness names the rule that
// struck a record, once [Promise.Permits] has allowed that kind of breach. docs/rules.md lists the rules by name.
type Rule struct{ Name, Reason string }

// The rules by which a log loses a record.
var (
	NeverWritten     = Rule{"acks-0", "acks=0 counts a record as sent once it is written to the socket, and a connection or a leader failed"}
	RefusedUnheard   = Rule{"acks-0-refused", "acks=0 hears of no refusal, and the broker refused the batch"}
	Unreplicated     = Rule{"acks-1", "acks=0 and acks=1 wait for no follower, and leadership moved to a replica that lacked the record"}
	UnreplicatedLost = Rule{"acks-1-lost-copy", "acks=0 and acks=1 wait for no follower, and the new leader lost its copy before the record was committed"}

	OnlyReplica     = Rule{"one-replica", "the partition has one replica, and it lost data that was not safe on disk"}
	AllDisksLost    = Rule{"all-disks-lost", "every replica's disk was wiped"}
	LastInISR       = Rule{"last-in-isr", "without eligible leader replicas (KIP-966), the last replica in the ISR leads again even if it lost data"}
	MinISROfOne     = Rule{"min-isr-1", "min.insync.replicas is 1, so a replica that lost data could be the last in the ISR, and lead again"}
	LastKnownLeader = Rule{"last-known-leader",
		"at least min.insync.replicas replicas restarted uncleanly and one lost data, so the last known leader could lead again with a short log"}
	TrustedCorrupt  = Rule{"trusted-corrupt", "a replica was corrupted at rest, and even after a clean shutdown it can come back short, still trusted"}
	UncleanElection = Rule{"unclean-election", "unclean.leader.election.enable is on, and the faults could leave no in-sync replica alive"}
	Hole            = Rule{"hole", "a replica lost power, and recovery does not notice a segment that ends early on a batch boundary"}
	StaleCheckpoint = Rule{"stale-checkpoint", "a truncation is not fsynced, so a power loss can bring back a cut tail under a later high watermark checkpoint"}
	Corruption      = Rule{"corruption", "a replica was corrupted at rest, which Kafka does not repair, and a batch's CRC does not cover its offset"}

	EmptyVoter = Rule{"empty-voter", "a voter came back with an empty disk, and helped to elect a leader that lacked committed metadata"}

	KIP101    = Rule{"kip-101", "in this release a follower truncates to its own high watermark (KIP-101)"}
	KIP279    = Rule{"kip-279", "in this release a follower can miss a divergence after quick changes of leader (KIP-279)"}
	KIP320    = Rule{"kip-320", "in this release a follower that missed an election can fetch without truncating (KIP-320)"}
	KAFKA7128 = Rule{"kafka-7128", "in this release a follower can join the ISR at a new leader's stale high watermark (KAFKA-7128)"}
	KIP497    = Rule{"kip-497", "in this release a leader that gets no answer from ZooKeeper can commit without a replica that it has added to the ISR (KIP-497)"}
	KIP903    = Rule{"kip-903", "in this release a late request can add a broker to the ISR after it has lost data (KIP-903)"}
)

// The rules by which a producer's records are repeated or reordered, or its transactions break.
var (
	Retry            = Rule{"retry", "a request failed or timed out, and without idempotence a retry is appended again"}
	EpochBump        = Rule{"epoch-bump", "a request failed or timed out, and idempotence does not span a bump of the producer's epoch"}
	SequencesDeleted = Rule{"sequences-deleted", "retention can delete a producer's sequence numbers with its records, so that a retry lands again"}
	RetryOvertaken   = Rule{"retry-overtaken", "a request failed or timed out, and with several requests in flight a later batch can overtake a retry"}
	SendBackedOff    = Rule{"send-backed-off", "a send found no leader to go to, and the library lets later sends go ahead while it backs off"}
	BatchSplit       = Rule{"batch-split", "a batch that exceeds max.message.bytes is split and sent again, behind later ones"}
	LateRequest      = Rule{"late-request", "a request that the producer gave up on could be handled after a later one"}
	KAFKA17754       = Rule{"kafka-17754", "without KIP-890 transactions share an epoch, so a delayed write, commit or abort can land in the next one (KAFKA-17754)"}
	UncommittedState = Rule{"uncommitted-state", "a new transaction coordinator answers from state that is not yet committed, and the next one can lack it"}
	UnverifiedWrite  = Rule{"unverified-write", "without verification (KIP-890) a delayed write can open a transaction that no coordinator knows of"}
)

// The rules by which a group skips or repeats records, or its offsets go wrong.
var (
	CommitBefore       = Rule{"commit-before", "a member died, and the group commits before it processes"}
	CommitBeforeFailed = Rule{"commit-before-failed", "a commit failed, and the group commits before it processes"}
	BackgroundCommit   = Rule{"background-commit", "a member died, and background auto-commit covers records that are not yet processed"}
	ErrorSkipped       = Rule{"error-skipped", "processing failed, and the application's error handling goes on without the record"}
	SpoutCommit        = Rule{"spout-commit", "a member died, and the spout commits records that are still in its pipeline"}
	NoCommitLatest     = Rule{"no-commit-latest", "the group had no committed offset, and auto.offset.reset=latest jumps to the end"}
	RetentionOvertook  = Rule{"retention-overtook", "retention overtook the group, and auto.offset.reset moved it"}
	LogStartMoved      = Rule{"log-start-moved", "each replica keeps its own log start, and checkpoints it late, so a reset can find one that later moves back"}
	DeposedLeader      = Rule{"deposed-leader", "a fetch without a leader epoch can reach a deposed leader and be told that it is out of range (KIP-320)"}
	Expiry             = Rule{"retention", "retention deletes records whether or not they were read"}

	EachCopy        = Rule{"each-copy", "the log held the record more than once, and the group processed each copy"}
	Rewind          = Rule{"rewind", "the application seeks back to read again"}
	MemberRestarted = Rule{"member-restarted", "a member restarted, and work since the last commit is done again"}
	ErrorCrashed    = Rule{"error-crashed", "processing failed and the member exited, and work since the last commit is done again"}
	PollTooSlow     = Rule{"max-poll-interval", "a member did not poll within max.poll.interval.ms, and work since the last commit is done again"}
	MemberEvicted   = Rule{"member-evicted", "the group went on without a member, and work since that member's last commit is done again"}
	Reassigned      = Rule{"reassigned", "a rebalance moved the partition, and work since the last commit is done again"}
	InstanceRefused = Rule{"instance-id-refused", "a static member was refused for its instance id and exited, and work since its last commit is done again"}
	OutputFailed    = Rule{"output-failed", "a result failed to be written, and work since the last commit is done again"}
	KIP447          = Rule{"kip-447", "the group rebalanced, and without KIP-447 a partition's old and new owners can both commit a result"}

	CommitWaited      = Rule{"commit-waited", "a record's commit waited for the next generation, which had already chosen to fetch that record again"}
	ConsumerRestarted = Rule{"consumer-restarted", "the library used up its retries and restarted its consumer, and work since the last commit is done again"}
	PollFailed        = Rule{"poll-failed", "the library raised a connection error from poll and the member exited, and work since the last commit is done again"}

	OffsetsExpired     = Rule{"offsets-expired", "committed offsets expire after offsets.retention.minutes"}
	KIP211             = Rule{"kip-211", "in this release committed offsets expire after offsets.retention.minutes even in a live group (KIP-211)"}
	DeposedCoordinator = Rule{"deposed-coordinator", "a deposed coordinator answers from its own cache until it hears of the election"}
	OffsetsDiskLost    = Rule{"offsets-disk-lost", "the consumer lost the disk that held its offsets"}
	ZooKeeperCommit    = Rule{"zookeeper-commit", "ZooKeeper takes a commit from anyone"}
)

// The rules by which a partition or a group does not recover.
var (
	StillAdvancing      = Rule{"still-advancing", "the run reached its limit while this was still advancing, so it is slow and not known to be stuck"}
	BrokerHalts         = Rule{"broker-halts", "in this release a broker halts if one of its followers is ahead of its leader"}
	AwaitsElection      = Rule{"kip-858", "a replica on a new disk cannot lead until the next election (KIP-858), and the controller holds none by itself in time"}
	LastingFault        = Rule{"lasting-fault", "a fault that never ends has taken away what this needs"}
	NoQuorum            = Rule{"no-quorum", "a majority of the voters is gone for good, so no leader is elected and no ISR changes"}
	KAFKA18345          = Rule{"kafka-18345", "in this release the longest election backoff has no jitter, so voters can stand at the same moment for ever (KAFKA-18345)"}
	RegistrationTimeout = Rule{"registration-timeout", "initial.broker.registration.timeout.ms can end a combined node before its last session has ended"}
	NeverCreated        = Rule{"never-created", "an internal topic wants more replicas than there are brokers, so it is never created"}
	TooFewReplicas      = Rule{"too-few-replicas", "the partition has fewer replicas than min.insync.replicas, so it takes no commit, marker or write with acks=all"}
	TightTimeouts       = Rule{"tight-timeouts", "a timeout is within reach of a slow exchange, so the same failure comes again and again"}
	SlowFollower        = Rule{"slow-follower", "a follower's fetches copy no more than is written meanwhile, so it never catches up"}
	NoResetPolicy       = Rule{"no-reset-policy", "with auto.offset.reset=none a member stops when it has no valid offset"}
	StaticCooperative   = Rule{"static-cooperative", "a cooperative rebalance withheld the partition, and a static member's successor starts no second rebalance to assign it"}
	OutputKeepsFailing  = Rule{"output-keeps-failing", "the group's results fail to be written, again and again"}
)

// The rules that follow from an operator's action, or from what expires.
var (
	ForcedElection  = Rule{"forced-election", "an operator forced an unclean election, which compares no logs"}
	ELRCleared      = Rule{"elr-cleared", "a change of min.insync.replicas made the controller forget the eligible leader replicas"}
	ISREmptied      = Rule{"isr-emptied", "before Kafka 1.1 the last replica leaves the ISR where unclean elections are allowed, and an operator then forbade them"}
	MinISRRaised    = Rule{"min-isr-raised", "a leader had yet to hear of a higher min.insync.replicas, and committed without a replica that the controller kept as eligible"}
	NewPartition    = Rule{"new-partition", "the group had no offset in a new partition, and auto.offset.reset=latest jumps over what was written there first"}
	TopicRecreated  = Rule{"topic-recreated", "the topic was deleted and created again, and clients know its partitions only by name"}
	KeysMoved       = Rule{"keys-moved", "partitions were added, which moves keys to other partitions"}
	StaticLeader    = Rule{"static-leader", "the topic changed while the group's static leader restarted, and its successor starts no rebalance to assign the new partition"}
	AssignedTwice   = Rule{"assigned-twice", "the group's leader sent its assignment again with the new partition, and the coordinator kept the first of that generation"}
	OffsetsReset    = Rule{"offsets-reset", "an operator reset the group's offsets"}
	RecordsDeleted  = Rule{"records-deleted", "an operator deleted the records at the group's position, and auto.offset.reset moved it"}
	TopicMissing    = Rule{"topic-missing", "an operator deleted the topic that this needs"}
	Throttled       = Rule{"throttled", "a throttle lets a new replica copy no more than is written meanwhile"}
	ProducerExpired = Rule{"producer-id-expired", "a partition forgets a producer after producer.id.expiration.ms, and then takes any sequence number"}
	IdleClose       = Rule{"idle-close", "acks=0 hears of no failure, and a broker closed the connection for being idle"}
)

// RealClient is the rule for what a real client may do by its own code and settings. Its reason depends on the anomaly.
const RealClient = "real-client"
