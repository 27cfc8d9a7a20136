package forgery

import "github.com/kafkasim/kafkasim/model"

// forgery is one way in which a bug could leave an anomaly of a kind.
type forgery struct {
	kind model.AnomalyKind
	what string
	// forge reports false if the run has no place for the anomaly.
	forge func(*forger) bool
}

// neverPermitted is the kinds that no rule of the promise allows, so that nothing can excuse them.
func neverPermitted() []model.AnomalyKind {
	return []model.AnomalyKind{
		model.AnomalyFailedButRead, model.AnomalyTransactionCycle, model.AnomalyTwoLeaders, model.AnomalyWatermarkPastEnd,
		model.AnomalyEarlyAck, model.AnomalyWatermarkAhead, model.AnomalyBelowMinISR, model.AnomalyEarlyISRJoin,
		model.AnomalyIllegalElection, model.AnomalyNeedlessTruncation, model.AnomalyRecoveryLoss, model.AnomalyEarlyDeletion,
		model.AnomalySequenceBroken, model.AnomalyNeedlessRetry, model.AnomalyNeedlessFailure, model.AnomalyMissedTruncation,
		model.AnomalyMissedFencing, model.AnomalyUncommittedRead, model.AnomalyWrongPosition,
		model.AnomalyCommitAhead, model.AnomalyCommitOverdue, model.AnomalyLateISRShrink, model.AnomalyGenerationReused,
		model.AnomalyNeedlessLag, model.AnomalyTwoOwners, model.AnomalyNeedlessEviction,
	}
}

func forgeries() []forgery {
	return []forgery{
		{model.AnomalyLostWrite, "A record vanishes, at acks=all", (*forger).loseAtAcksAll},
		{model.AnomalyLostWrite, "A record vanishes, at acks=0 or 1", (*forger).loseAtWeakAcks},
		{model.AnomalyLostWrite, "A cleanly elected leader lacks a record, at acks=all", (*forger).loseAtElection},
		{model.AnomalyLostWrite, "A broker ignores a batch, at acks=0", (*forger).dropUnwritten},
		{model.AnomalyReadThenLost, "A polled record vanishes", (*forger).loseAfterRead},
		{model.AnomalyDuplicate, "A leader writes one request twice", (*forger).writeRequestTwice},
		{model.AnomalyDuplicate, "A leader writes an idempotent retry", (*forger).forgetSequence},
		{model.AnomalyDuplicate, "An acknowledged batch is sent again in a new epoch", (*forger).resendInNewEpoch},
		{model.AnomalyDuplicate, "An acknowledged batch is sent again without idempotence", (*forger).resendWithoutIdempotence},
		{model.AnomalyReordered, "A producer swaps two records", (*forger).sendOutOfOrder},
		{model.AnomalyReordered, "A leader swaps two batches", (*forger).writeOutOfOrder},
		{model.AnomalyDiverged, "A leader writes over a committed record", (*forger).overwrite},
		{model.AnomalyPhantom, "A poll returns a record that nobody sent", (*forger).pollUnsent},
		{model.AnomalyNotLinearizable, "A batch lands before one that was already acknowledged", (*forger).writeBeforeAcknowledged},
		{model.AnomalyUnavailable, "A partition with an ISR gets no leader", (*forger).leaveLeaderless},
		{model.AnomalyDoesNotRecover, "A follower stops fetching", (*forger).stallFollower},
		{model.AnomalyDoesNotRecover, "A group stops polling", (*forger).stallGroup},
		{model.AnomalyAbortedRead, "The final read returns an aborted record", (*forger).readAborted},
		{model.AnomalyPrecommittedRead, "A poll returns a record before its commit", (*forger).readBeforeCommit},
		{model.AnomalyTornTransaction, "One record of a committed transaction is aborted", (*forger).tear},
		{model.AnomalyPollSkip, "A poll leaves out a record", (*forger).pollPast},
		{model.AnomalyNonmonotonicPoll, "A poll returns a record twice", (*forger).pollTwice},
		{model.AnomalyForgottenCommit, "A fetch finds no committed offset", (*forger).forgetCommit},
		{model.AnomalyStaleCommit, "A coordinator accepts a former owner's commit", (*forger).commitUnfenced},
		{model.AnomalySkipped, "A record is neither polled nor processed", (*forger).skipUnpolled},
		{model.AnomalySkipped, "A polled record is not processed", (*forger).skipPolled},
		{model.AnomalySkipped, "A member resets to the latest offset for no reason", (*forger).skipByReset},
		{model.AnomalyReprocessed, "A record is polled once and processed twice", (*forger).processTwice},
		{model.AnomalyReprocessed, "A member fetches its offset and goes back for no reason", (*forger).goBack},
		{model.AnomalyKeyReordered, "A key goes to a second partition, in a topic that grew", (*forger).moveKey},
		{model.AnomalyExpired, "The log start rises with no deletion", (*forger).raiseLogStart},
		{model.AnomalyExpired, "Polls leave out a record that retention deletes later", (*forger).skipBeforeExpiry},
		{model.AnomalyReplicasDiverged, "A follower holds another batch", (*forger).changeBatch},
		{model.AnomalyISRBehind, "An in-sync follower's log ends early", (*forger).shortenFollower},
		{model.AnomalyLeaderBehind, "A cleanly elected leader's log ends early", (*forger).shortenLeader},
		{model.AnomalyCommittedTruncated, "A truncation goes below the high watermark", (*forger).truncateFurther},
	}
}
