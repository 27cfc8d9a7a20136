package model

// Anomaly is every breach of one guarantee on one partition, by one client if it has one.
type Anomaly struct {
	Kind      AnomalyKind `json:"kind"`
	Partition string      `json:"partition,omitempty"`
	Client    string      `json:"client,omitempty"` // the producer or group
	Count     int64       `json:"count"`
	// Records and Offsets are the first few that prove it.
	Records []RecordID `json:"records,omitempty"`
	Offsets []Offset   `json:"offsets,omitempty"`
	Detail  string     `json:"detail"`
	// PermittedBy is why Kafka allows it here. Without one, it breaks the promise.
	PermittedBy string `json:"permitted_by,omitempty"`
	// Excuses accounts for the breaches that are permitted, by the rule and the fault that struck them.
	// If their counts fall short of Count, the rest break the promise, and Records, Offsets and Detail
	// are of those. A run without facts from inside has none.
	Excuses []Excuse `json:"excuses,omitempty"`
}

// Excuse is some breaches of one [Anomaly] that a rule of the promise allows. For each of them,
// the run's facts show that the rule's mechanism struck that very record or offset.
type Excuse struct {
	Rule   string `json:"rule"`   // its name in docs/rules.md
	Reason string `json:"reason"` // the rule in words
	// Cause is the one that the run's [Causes] and stories give, for a lost, skipped or duplicated record.
	Cause Cause  `json:"cause,omitempty"`
	Fault string `json:"fault,omitempty"` // the fault that set the mechanism off, if one did
	Count int64  `json:"count"`
	// Offsets is where the breaches are, as far as they have offsets.
	Offsets []OffsetRange `json:"offsets,omitempty"`
}

// OffsetRange is the offsets from First to Last.
type OffsetRange struct {
	First Offset `json:"first"`
	Last  Offset `json:"last"`
}

// AnomalyKind names a broken guarantee.
type AnomalyKind string

// The anomalies of a partition's log, as its clients saw it.
const (
	// AnomalyLostWrite is an acknowledged record that the final read lacks.
	AnomalyLostWrite AnomalyKind = "lost-write"
	// AnomalyReadThenLost is a record that a consumer received and the final read lacks.
	AnomalyReadThenLost AnomalyKind = "read-then-lost"
	// AnomalyDuplicate is an extra copy of a record in the log.
	AnomalyDuplicate AnomalyKind = "duplicate"
	// AnomalyReordered is a record that stands before an earlier one of its producer.
	AnomalyReordered AnomalyKind = "reordered"
	// AnomalyDiverged is an offset that was acknowledged or read with two different records.
	AnomalyDiverged AnomalyKind = "diverged"
	// AnomalyFailedButRead is a record that was read although its send had certainly failed.
	AnomalyFailedButRead AnomalyKind = "failed-but-read"
	// AnomalyPhantom is a record read from a partition that it was never sent to.
	AnomalyPhantom AnomalyKind = "phantom"
	// AnomalyNotLinearizable is a history that no single append-only log explains.
	AnomalyNotLinearizable AnomalyKind = "not-linearizable"
	// AnomalyUnavailable is an acknowledged record in a partition that never served the final read.
	AnomalyUnavailable AnomalyKind = "unavailable"
	// AnomalyDoesNotRecover is a partition or group that was still stuck after healing.
	AnomalyDoesNotRecover AnomalyKind = "does-not-recover"
)

// The anomalies of transactions.
const (
	// AnomalyAbortedRead is a record that read_committed returned, of a transaction that never asked to commit (G1a).
	AnomalyAbortedRead AnomalyKind = "aborted-read"
	// AnomalyPrecommittedRead is a record that read_committed returned before its transaction asked to commit.
	AnomalyPrecommittedRead AnomalyKind = "precommitted-read"
	// AnomalyTornTransaction is a transaction that the final read shows in part.
	AnomalyTornTransaction AnomalyKind = "torn-transaction"
	// AnomalyTransactionCycle is a transaction that depends, through what it read, on its own writes (G1c).
	AnomalyTransactionCycle AnomalyKind = "transaction-cycle"
)

// The anomalies of a consumer group.
const (
	// AnomalyPollSkip is a poll that jumped over a record within one assignment.
	AnomalyPollSkip AnomalyKind = "poll-skip"
	// AnomalyNonmonotonicPoll is a poll that went back within one assignment.
	AnomalyNonmonotonicPoll AnomalyKind = "nonmonotonic-poll"
	// AnomalyForgottenCommit is a fetched offset that the commits before it do not explain.
	AnomalyForgottenCommit AnomalyKind = "forgotten-commit"
	// AnomalyStaleCommit is a commit accepted from a member that another had replaced.
	AnomalyStaleCommit AnomalyKind = "stale-commit"
	// AnomalySkipped is a record in the log that the group never processed.
	AnomalySkipped AnomalyKind = "skipped"
	// AnomalyReprocessed is an extra processing of a record.
	AnomalyReprocessed AnomalyKind = "reprocessed"
	// AnomalyExpired is an acknowledged record that retention deleted before the group processed it.
	AnomalyExpired AnomalyKind = "expired"
	// AnomalyKeyReordered is a record that the group processed after a later one of its producer and key, from another partition.
	AnomalyKeyReordered AnomalyKind = "key-reordered"
)

// The anomalies of a partition's replicas, found in a run's [Facts].
const (
	// AnomalyTwoLeaders is a leader epoch that two brokers held.
	AnomalyTwoLeaders AnomalyKind = "two-leaders"
	// AnomalyReplicasDiverged is a replica that differs from its leader below the high watermark.
	AnomalyReplicasDiverged AnomalyKind = "replicas-diverged"
	// AnomalyISRBehind is an in-sync replica that lacks committed offsets.
	AnomalyISRBehind AnomalyKind = "isr-behind"
	// AnomalyWatermarkPastEnd is a high watermark beyond the end of its log.
	AnomalyWatermarkPastEnd AnomalyKind = "watermark-past-end"
	// AnomalyLeaderBehind is a leader that began to lead without committed offsets.
	AnomalyLeaderBehind AnomalyKind = "leader-behind"
	// AnomalyCommittedTruncated is a follower's cut of committed offsets.
	AnomalyCommittedTruncated AnomalyKind = "committed-truncated"
)

// The anomalies of a single step of the protocol, found in a run's [Facts]. Nothing permits them.
const (
	// AnomalyEarlyAck is an acknowledgement of a batch that was not yet as safe as acks and flush.messages ask.
	AnomalyEarlyAck AnomalyKind = "early-ack"
	// AnomalyWatermarkAhead is a high watermark past a record that a replica which could be elected does not hold.
	AnomalyWatermarkAhead AnomalyKind = "watermark-ahead"
	// AnomalyBelowMinISR is a write with acks=all, or a commit, on fewer replicas than min.insync.replicas.
	AnomalyBelowMinISR AnomalyKind = "below-min-isr"
	// AnomalyEarlyISRJoin is a replica that joined the ISR before it had caught up.
	AnomalyEarlyISRJoin AnomalyKind = "early-isr-join"
	// AnomalyLateISRShrink is a follower that held the high watermark back for far longer than replica.lag.time.max.ms.
	AnomalyLateISRShrink AnomalyKind = "late-isr-shrink"
	// AnomalyNeedlessLag is a follower that was far behind, and still copied only one batch with each fetch.
	AnomalyNeedlessLag AnomalyKind = "needless-lag"
	// AnomalyIllegalElection is a leader, or a candidate, that the rules of election do not allow.
	AnomalyIllegalElection AnomalyKind = "illegal-election"
	// AnomalyNeedlessTruncation is a follower's cut of a record that its leader has.
	AnomalyNeedlessTruncation AnomalyKind = "needless-truncation"
	// AnomalyMissedTruncation is a follower without leader epochs that kept records above its high watermark.
	AnomalyMissedTruncation AnomalyKind = "missed-truncation"
	// AnomalyRecoveryLoss is a replica that started without a record that no fault had taken.
	AnomalyRecoveryLoss AnomalyKind = "recovery-loss"
	// AnomalyEarlyDeletion is a deletion that the retention of a topic, or of a group's offsets, does not allow.
	AnomalyEarlyDeletion AnomalyKind = "early-deletion"
	// AnomalySequenceBroken is a batch that was appended twice, or out of its producer's sequence.
	AnomalySequenceBroken AnomalyKind = "sequence-broken"
	// AnomalyMissedFencing is a request that a broker took from a producer's old epoch, or from a follower's earlier start.
	AnomalyMissedFencing AnomalyKind = "missed-fencing"
	// AnomalyNeedlessRetry is a producer's retry, or rise of its epoch, without a reason.
	AnomalyNeedlessRetry AnomalyKind = "needless-retry"
	// AnomalyNeedlessFailure is a send, a commit or a transaction that failed, or a broker that shut down, although nothing stood in its way.
	AnomalyNeedlessFailure AnomalyKind = "needless-failure"
	// AnomalyUncommittedRead is a poll that returned a record above the high watermark.
	AnomalyUncommittedRead AnomalyKind = "uncommitted-read"
	// AnomalyWrongPosition is a consumer's reset or other move without a reason.
	AnomalyWrongPosition AnomalyKind = "wrong-position"
	// AnomalyGenerationReused is a group's generation that is no higher than one which its coordinator's log holds.
	AnomalyGenerationReused AnomalyKind = "generation-reused"
	// AnomalyCommitAhead is a commit that covers a record which the group's settings say it must not cover yet.
	AnomalyCommitAhead AnomalyKind = "commit-ahead"
	// AnomalyCommitOverdue is a commit that is later, or lower, than the group's settings allow.
	AnomalyCommitOverdue AnomalyKind = "commit-overdue"
	// AnomalyTwoOwners is a partition that a member took under the consumer protocol while another member of the group held it.
	AnomalyTwoOwners AnomalyKind = "two-owners"
	// AnomalyNeedlessEviction is a member that lost its place in the group for no reason, or a static one before its session had ended.
	AnomalyNeedlessEviction AnomalyKind = "needless-eviction"
)

// AnomalyKinds returns every kind of anomaly, in the order that results list them.
func AnomalyKinds() []AnomalyKind {
	return []AnomalyKind{
		AnomalyLostWrite, AnomalyReadThenLost, AnomalyDuplicate, AnomalyReordered,
		AnomalyDiverged, AnomalyFailedButRead, AnomalyPhantom, AnomalyNotLinearizable,
		AnomalyUnavailable, AnomalyDoesNotRecover,
		AnomalyAbortedRead, AnomalyPrecommittedRead, AnomalyTornTransaction, AnomalyTransactionCycle,
		AnomalyPollSkip, AnomalyNonmonotonicPoll, AnomalyForgottenCommit, AnomalyStaleCommit,
		AnomalySkipped, AnomalyReprocessed, AnomalyExpired, AnomalyKeyReordered,
		AnomalyTwoLeaders, AnomalyReplicasDiverged, AnomalyISRBehind, AnomalyWatermarkPastEnd,
		AnomalyLeaderBehind, AnomalyCommittedTruncated,
		AnomalyEarlyAck, AnomalyWatermarkAhead, AnomalyBelowMinISR, AnomalyEarlyISRJoin, AnomalyLateISRShrink, AnomalyNeedlessLag,
		AnomalyIllegalElection, AnomalyNeedlessTruncation, AnomalyMissedTruncation,
		AnomalyRecoveryLoss, AnomalyEarlyDeletion, AnomalySequenceBroken, AnomalyMissedFencing, AnomalyNeedlessRetry, AnomalyNeedlessFailure,
		AnomalyUncommittedRead, AnomalyWrongPosition, AnomalyGenerationReused, AnomalyCommitAhead, AnomalyCommitOverdue,
		AnomalyTwoOwners, AnomalyNeedlessEviction,
	}
}
