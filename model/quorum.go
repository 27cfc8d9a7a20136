package model

import "time"

// QuorumEvent is a step of one voter, or a broker's read of the metadata log. Offsets count the log's batches.
// It is exported only to wire kafkasim's packages together.
type QuorumEvent struct {
	At    time.Duration
	End   Offset
	Spans []Span // of the whole log, for [VoterStarted]
	Epoch LeaderEpoch
	Voter int32 // from 1
	Vote  int32 // the voter that it voted for in Epoch, or 0
	Kind  QuorumEventKind
}

// QuorumEventKind is a kind of [QuorumEvent].
// It is exported only to wire kafkasim's packages together.
type QuorumEventKind uint8

// The kinds of quorum event.
const (
	// VoterStarted gives the Epoch, the Vote and the log that a voter found on its disk.
	VoterStarted QuorumEventKind = iota + 1
	// VoterEnded is the end of a voter's process.
	VoterEnded
	// VoterVoted is a voter granting its Vote, to another or to itself.
	VoterVoted
	// VoterElected is a voter starting to lead Epoch.
	VoterElected
	// VoterResigned is a voter ceasing to lead Epoch, while its process runs on.
	VoterResigned
	// VoterAppended is a voter's append of the batch below End, which the leader of Epoch wrote.
	VoterAppended
	// VoterSynced follows an fsync. By the simulated disk's own account, the log is durable below End.
	VoterSynced
	// VoterTruncated is a voter cutting its log to End.
	VoterTruncated
	// VoterCommitted is the leader of Epoch raising its high watermark to End.
	VoterCommitted
	// MetadataRead is a broker's receipt of the log below End, whose last batch is of Epoch. Voter is 0.
	MetadataRead
)
