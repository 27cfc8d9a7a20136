package model

import (
	"cmp"
	"maps"
	"slices"
)

// Cause says why a record was lost, skipped, duplicated, expired or not acknowledged.
type Cause string

// The causes of a lost record. Each names the step that made the loss final.
const (
	CauseNeverWritten        Cause = "never-written"
	CauseNotReplicated       Cause = "not-replicated"
	CauseDeposedLeader       Cause = "deposed-leader"
	CauseNotFlushed          Cause = "not-flushed"
	CauseDiskLost            Cause = "disk-lost"
	CauseCorruption          Cause = "corruption" // also of a skipped record
	CauseUncleanElection     Cause = "unclean-election"
	CauseWatermarkTruncation Cause = "watermark-truncation"
	CauseLeaderBehind        Cause = "leader-behind"
	CauseCompactedAway       Cause = "compacted-away"
	CauseExpiredThenCut      Cause = "expired-then-cut"
	CauseCommitUndone        Cause = "commit-undone"
	CauseNeverCommitted      Cause = "never-committed"
)

// The causes of a skipped record.
const (
	CauseCommittedEarly    Cause = "committed-early"
	CauseCommitFailed      Cause = "commit-failed"
	CauseProcessingFailed  Cause = "processing-failed"
	CauseResetToLatest     Cause = "reset-to-latest"
	CauseOffsetReused      Cause = "offset-reused"
	CauseLogStartMovedBack Cause = "log-start-moved-back"
	CauseResultLost        Cause = "result-lost"
	CauseNeverCaughtUp     Cause = "never-caught-up"
	CauseNewPartition      Cause = "new-partition"
	CauseTopicRecreated    Cause = "topic-recreated"
	CauseOffsetsReset      Cause = "offsets-reset"
)

// The causes of a duplicate.
const (
	CauseRetry             Cause = "retry"
	CauseEpochBump         Cause = "epoch-bump"
	CauseSequenceForgotten Cause = "sequence-forgotten"
	CauseProducerExpired   Cause = "producer-id-expired"
)

// CauseRetention is the cause of an expired record.
const CauseRetention Cause = "retention"

// CauseOther is for a record that the run's facts do not explain.
const CauseOther Cause = "other"

// Description says what c means, in a few plain words.
func (c Cause) Description() string {
	switch c {
	case CauseNeverWritten:
		return "counted as sent, but no broker wrote it"
	case CauseNotReplicated:
		return "the leader was replaced before its successor had copied it"
	case CauseDeposedLeader:
		return "written by a leader that had already been replaced"
	case CauseNotFlushed:
		return "a power loss took it from the page cache"
	case CauseDiskLost:
		return "a replica lost its disk, and the partition went on from there"
	case CauseCorruption:
		return "damaged bytes in a log made it unreadable"
	case CauseUncleanElection:
		return "a replica from outside the ISR was elected without it"
	case CauseWatermarkTruncation:
		return "a follower cut its log to its high watermark, and then led"
	case CauseLeaderBehind:
		return "it was committed, yet a replica without it counted as in sync and led"
	case CauseNeverCommitted:
		return "its leader still has it, but the high watermark never passed it"
	case CauseCompactedAway:
		return "compaction removed it for a later record of its key, which was then lost"
	case CauseExpiredThenCut:
		return "retention or compaction had removed it, but the log then went back below its offset"
	case CauseCommitUndone:
		return "its transaction was committed, but the log has it as aborted"
	case CauseCommittedEarly:
		return "its offset was committed before it was processed"
	case CauseCommitFailed:
		return "it was dropped because its commit before processing failed"
	case CauseProcessingFailed:
		return "its processing failed, and the application went on without it"
	case CauseResetToLatest:
		return "auto.offset.reset=latest jumped over it"
	case CauseOffsetReused:
		return "the group had passed its offset in a log that was later cut"
	case CauseLogStartMovedBack:
		return "the group began above it after retention, and a later leader still had it"
	case CauseResultLost:
		return "the group's result for it was lost after its offset was committed"
	case CauseNeverCaughtUp:
		return "the group had not reached it when the run ended"
	case CauseNewPartition:
		return "it reached a new partition before the group did, and auto.offset.reset=latest jumped over it"
	case CauseTopicRecreated:
		return "the group kept its offset from the deleted topic, and went on from there in the new one"
	case CauseOffsetsReset:
		return "an operator reset the group's offsets past it"
	case CauseProducerExpired:
		return "the leader had forgotten its idle producer, and took the retry for a new batch"
	case CauseRetry:
		return "a retry without idempotence was appended again"
	case CauseEpochBump:
		return "it was sent again under a new producer epoch"
	case CauseSequenceForgotten:
		return "the leader no longer knew the producer's sequence numbers"
	case CauseRetention:
		return "the broker deleted its segment before the group had processed it"
	default:
		return cmp.Or(c.failureDescription(), c.storyDescription(), "the run's facts do not explain it")
	}
}

// CauseCounts is a number of records for each cause that has any.
type CauseCounts map[Cause]int64

// Sorted returns the causes, the commonest first, and equals by name.
func (c CauseCounts) Sorted() []Cause {
	return slices.SortedFunc(maps.Keys(c), func(a, b Cause) int {
		return cmp.Or(cmp.Compare(c[b], c[a]), cmp.Compare(a, b))
	})
}

// Add adds other to c, which may be nil.
func (c *CauseCounts) Add(other CauseCounts) {
	for cause, n := range other {
		if *c == nil {
			*c = CauseCounts{}
		}
		(*c)[cause] += n
	}
}

// Causes splits three of the [Counts] by cause. Each adds up to the count of its name.
type Causes struct {
	Lost       CauseCounts `json:"lost,omitempty"`
	Skipped    CauseCounts `json:"skipped,omitempty"`
	Duplicated CauseCounts `json:"duplicated,omitempty"`
}

// Add adds the causes of another run to c.
func (c *Causes) Add(other Causes) {
	c.Lost.Add(other.Lost)
	c.Skipped.Add(other.Skipped)
	c.Duplicated.Add(other.Duplicated)
}
