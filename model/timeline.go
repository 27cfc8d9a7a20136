package model

import "time"

// Timeline is what a picture of a run needs, beside its [History] and [Facts].
type Timeline struct {
	End time.Duration // of the final read
	// Producers is the machine of each of Setup.Producers, or "" for a group's output.
	Producers []string
	Members   [][]string // the machines of each of Setup.Groups
	// Samples is the serving replicas of the setup's own topics, in order of time.
	Samples   []ReplicaSample
	Witnesses []Witness
	Outages   []Outage
	// Voters is the machine of each voter, if the scenario places any.
	Voters []string
}

// ReplicaSample is a replica's offsets at one instant.
type ReplicaSample struct {
	At        time.Duration
	Partition PartitionID
	Broker    BrokerID
	// Everything below Flushed is on the disk.
	LogEnd, HighWatermark, Flushed Offset
}

// Witness is a few operations on a partition that no single log explains.
type Witness struct {
	Partition PartitionID
	Offset    Offset
	Reason    string
	// Page is porcupine's view of them: a whole HTML document, with none of the user's text.
	// It is empty if the breach does not show among the offsets nearby.
	Page string
}
