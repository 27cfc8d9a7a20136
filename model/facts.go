package model

import "time"

// Facts is what happened inside the cluster. The checks of replica invariants and the
// explanations read it. No count depends on it.
type Facts struct {
	Events   []ClusterEvent // in order of time
	Appends  []LeaderAppend // of producers' batches, in order of time
	Replicas []ReplicaState // at the end of the run, of every replica that was up
	Probes   ProbeSet       // those hit from time 0 on

	// The checkers need these to hold the cluster to its invariants, and to find a witness for each
	// excuse. A run without Steps is graded by the rules alone.
	Steps        []ClusterStep // in the order that they happened
	Decisions    []Decision    // likewise
	GroupEvents  []GroupEvent  // likewise
	MemberEvents []MemberEvent // likewise, of simulated consumers
	Quorum       []QuorumEvent // likewise
	Members      []MemberState // at the end of the run, of each simulated consumer that was running
	Changes      []Changes     // what operators had changed of a server, each time that the server took in more
}

// ClusterEvent is one step in the life of a partition.
type ClusterEvent struct {
	At        time.Duration
	Kind      ClusterEventKind
	Partition PartitionID
	Broker    BrokerID
	Epoch     LeaderEpoch
	Election  Election   // EventElected
	ISR       []BrokerID // EventElected, EventISRShrank, EventISRGrew
	// LogStart, LogEnd and HighWatermark are the replica's, before the event.
	LogStart, LogEnd, HighWatermark Offset
	To                              Offset // EventTruncated: the new log end
	// Flushed and Spans describe the replica's log too.
	// Everything below Flushed is on the disk; the rest may be only in the page cache.
	Flushed Offset
	Spans   []Span
	Disk    int // the log directory of the replica, from 1
}

// Span is the offsets from First to below End, all of which one leader epoch wrote.
// Under compaction some of them may be gone.
type Span struct {
	First, End Offset
	Epoch      LeaderEpoch
}

// LeaderAppend is a leader's write of an attempt's batch.
type LeaderAppend struct {
	At      time.Duration
	Attempt int32 // index into History.Attempts
	Epoch   LeaderEpoch
	First   Offset
	// These are from the batch's header. ProducerID is -1 without idempotence.
	ProducerID    int64
	Sequence      int32
	ProducerEpoch int16
}

// ClusterEventKind is a kind of [ClusterEvent].
type ClusterEventKind uint8

// The kinds of cluster event.
const (
	// EventElected is the controller's choice of Broker, or of NoBroker, to lead Epoch.
	EventElected ClusterEventKind = iota + 1
	// EventISRShrank is the controller's removal of replicas from the ISR.
	EventISRShrank
	// EventISRGrew is the controller's addition of replicas to the ISR.
	EventISRGrew
	// EventBecameLeader is Broker starting to lead Epoch.
	EventBecameLeader
	// EventStoppedLeading is Broker ceasing to lead Epoch, or dying as its leader.
	EventStoppedLeading
	// EventTruncated is a follower cutting its log to match its leader.
	EventTruncated
	// EventLoaded is Broker opening its replica at start-up; the offsets are those it found.
	EventLoaded
	// EventClosed is Broker ceasing to use its replica, because it died or is shutting down.
	EventClosed
	// EventDeleted is Broker deleting a replica that is no longer assigned to it.
	EventDeleted
)

// The names under which two kinds of event were first released.
const (
	EventTookOffice = EventBecameLeader   // the same as [EventBecameLeader]
	EventLeftOffice = EventStoppedLeading // the same as [EventStoppedLeading]
)

// Election is where a new leader came from.
type Election string

// The kinds of election.
const (
	ElectedAtCreation Election = "creation"
	ElectedFromISR    Election = "isr"
	ElectedFromELR    Election = "elr"
	ElectedLastKnown  Election = "last-known-leader"
	ElectedUnclean    Election = "unclean"
	ElectedNobody     Election = "none"
)

// ReplicaState is one replica's log and role.
type ReplicaState struct {
	Partition                       PartitionID
	Broker                          BrokerID
	Leader, InSync                  bool // in the controller's view
	LogStart, HighWatermark, LogEnd Offset
	// LastStable is below the high watermark while a transaction is open.
	LastStable Offset
	Existing   Bytes // of its topic's, or -1 if retention or an operator has deleted that
	// Batches may have gaps, and under compaction replicas keep different parts of a batch.
	Batches []BatchSummary
}

// BatchSummary identifies a record batch in a replica's log.
type BatchSummary struct {
	First, Last Offset
	Epoch       LeaderEpoch
	CRC         uint32
}
