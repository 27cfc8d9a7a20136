package wire

import (
	"time"

	"github.com/kafkasim/kafkasim/model"
)

// VoterID names a voter of the quorum. Voters count from 1, and 0 is none.
type VoterID int32

// LogPosition is where a metadata log ends, and the epoch of its last batch. Offsets count batches.
type LogPosition struct {
	Epoch model.LeaderEpoch
	End   model.Offset
}

// Behind reports whether a log that ends at p is less up to date than one that ends at other.
func (p LogPosition) Behind(other LogPosition) bool {
	return p.Epoch < other.Epoch || p.Epoch == other.Epoch && p.End < other.End
}

// QuorumLeader is the latest epoch that a node knows of, with its leader if the node knows that too.
type QuorumLeader struct {
	Epoch  model.LeaderEpoch
	Leader VoterID
}

// MetadataBatch is one batch of the metadata log.
type MetadataBatch struct {
	Epoch model.LeaderEpoch
	Line  []byte // as it stands in the log's file
}

// VoteRequest asks for a vote, or with PreVote whether one would be granted.
type VoteRequest struct {
	Small
	Candidate VoterID
	Epoch     model.LeaderEpoch
	Log       LogPosition
	PreVote   bool
}

// BeginQuorumEpochRequest is a leader's announcement to a voter that does not fetch from it.
type BeginQuorumEpochRequest struct {
	Small
	QuorumLeader
}

// EndQuorumEpochRequest is a leader's resignation.
type EndQuorumEpochRequest struct {
	Small
	QuorumLeader
	Successors []VoterID // the longest log first
}

// QuorumFetchMaxWait is how long the quorum's leader holds a fetch that has nothing to bring.
const QuorumFetchMaxWait = 500 * time.Millisecond

// QuorumFetchRequest is a following voter's fetch. Log is also its acknowledgement.
type QuorumFetchRequest struct {
	Small
	Voter   VoterID
	Epoch   model.LeaderEpoch
	Log     LogPosition
	MaxWait time.Duration
}

// QuorumResponse answers any request of one voter to another.
type QuorumResponse struct {
	QuorumLeader
	Error   Error
	Granted bool // a vote
	// The rest answers a fetch. If Diverged is set, Shared is the last epoch that the logs may share, and where it ends on the leader.
	Batches       []MetadataBatch
	HighWatermark model.Offset
	Diverged      bool
	Shared        LogPosition
}

// WireSize implements sim.Message.
func (r *QuorumResponse) WireSize() int {
	size := 2 * headerSize
	for _, b := range r.Batches {
		size += len(b.Line)
	}
	return size
}
