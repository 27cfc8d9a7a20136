package model

import "time"

// ClusterStep is one small step of a broker, the controller or a disk. The checkers replay a run's
// steps to know what each replica held at each moment. [StepKind] says which fields are set.
// It is exported only to wire kafkasim's packages together.
type ClusterStep struct {
	At         time.Duration
	First, End Offset
	ProducerID int64       // from the header of a batch whose Content is not PlainRecords
	Partition  PartitionID // or NoPartition
	Broker     BrokerID
	Epoch      LeaderEpoch
	// Decision is how many of the partition's [Decision]s precede the one that a leader acts on.
	Decision int32
	Index    int32
	Acks     Acks
	Content  BatchContent
	Kind     StepKind
}

// BatchContent is what a batch that a leader writes or refuses holds.
// It is exported only to wire kafkasim's packages together.
type BatchContent uint8

// The contents of a batch.
const (
	PlainRecords BatchContent = iota
	TransactionalRecords
	CommitMarker
	AbortMarker
)

// StepKind is a kind of [ClusterStep].
// It is exported only to wire kafkasim's packages together.
type StepKind uint8

// The kinds of step. A step that is about a client's batch has the batch's Acks, and in Index
// its place in [History.Attempts]. A coordinator's own batch has the Index -1.
const (
	// StepEvent places [Facts.Events][Index] among the steps.
	StepEvent StepKind = iota + 1
	// StepDecision places [Facts.Decisions][Index] among the steps.
	StepDecision
	// StepGroupEvent places [Facts.GroupEvents][Index] among the steps. Partition is the group's in __consumer_offsets.
	StepGroupEvent

	// StepRegistered is the controller's registration of a new start of Broker, which is fenced at first.
	StepRegistered
	// StepActive says that the controller lets Broker lead again.
	StepActive
	// StepInactive says that the controller has fenced Broker, or begun its controlled shutdown.
	StepInactive
	// StepCleanShutdown says that Broker has flushed every log, and is about to mark its shutdown as clean.
	StepCleanShutdown

	// StepLeaderWrite is a leader's append of a batch, at the offsets from First to below End.
	StepLeaderWrite
	// StepDuplicate is a leader finding that it has a batch already, at those offsets.
	StepDuplicate
	// StepRefused is a broker's refusal of a batch.
	StepRefused
	// StepReceived is a broker's receipt of a batch with acks=0, of which no answer will tell.
	StepReceived
	// StepFollowerWrite is a follower's append of a batch that the leader of Epoch wrote.
	StepFollowerWrite
	// StepHighWatermark is a leader raising its high watermark to End.
	StepHighWatermark
	// StepISRProposal is a leader asking the controller to add the broker Index to the ISR, or to drop it.
	StepISRProposal
	// StepFlushed follows a replica's fsync. By the simulated disk's own account, the log is durable below End.
	StepFlushed

	// StepRetention is a replica's deletion of the segments below End. Index is the bytes that are left, as far as it can count.
	StepRetention
	// StepCompacted is a replica's compaction of the offsets below End.
	StepCompacted
	// StepLogStart is a follower raising its log start to End, after its leader.
	StepLogStart
	// StepOutOfRange is a leader telling a consumer that the offset First is out of range.
	StepOutOfRange
	// StepUnknownEpoch is a leader telling whoever asked that it cannot say where Epoch ended.
	StepUnknownEpoch
	// StepCorrupted is a fault's damage to the batches of a replica from First to below End.
	StepCorrupted

	// StepReplayed is a coordinator rebuilding its state from the log of a partition that it has come to lead. Damage hides
	// the batches from First to below End from any reader of those files.
	StepReplayed
	// StepEndTransaction is a coordinator's decision on a request to end [History.Transactions][Index].
	StepEndTransaction
	// StepChanged places [Facts.Changes][Index] among the steps: Broker, or with 0 the controller, acts on them from now on.
	StepChanged
	// StepDeleteRecords is a leader raising its log start to End, at an operator's request.
	StepDeleteRecords
	// StepProducerExpired is a replica forgetting the producer ProducerID, when its log ends at End.
	StepProducerExpired
	// StepFollowerChosen is a leader sending a consumer to the follower Index (KIP-392).
	StepFollowerChosen
	// StepIdleClose is Broker closing an idle connection.
	StepIdleClose
	// StepFollowerEpoch is a leader counting a fetch of the follower Index, whose broker epoch End is not that of its last fetch.
	StepFollowerEpoch
	// StepDirectoryTimeout is Broker shutting down because the controller has not heard of its failed log directory.
	StepDirectoryTimeout
	// StepOffsetDeleted says that a coordinator's deletion of the expired offset of the group Index in Partition is committed.
	StepOffsetDeleted

	// StepTransactionState is a transaction coordinator loading or replicating the state of ProducerID, in the producer epoch Index.
	// Content is a marker if that state has decided the transaction.
	StepTransactionState
	// StepPartitionsAdded is that coordinator telling ProducerID, in the producer epoch Index, that its transaction has some partitions.
	StepPartitionsAdded
	// StepEndRefused is that coordinator refusing for good to end a transaction with the marker Content.
	// Index is the producer epoch that the marker would have had.
	StepEndRefused
)

// Decision is a partition's state, as the controller has just made it durable.
// It is exported only to wire kafkasim's packages together.
type Decision struct {
	At                 time.Duration
	Partition          PartitionID
	Leader             BrokerID // or NoBroker
	Epoch              LeaderEpoch
	Election           Election // how Leader was chosen
	Replicas, ISR, ELR []BrokerID
}
