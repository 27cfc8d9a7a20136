package model

import (
	"cmp"
	"time"

	"github.com/kafkasim/kafkasim/model/internal/settings"
)

// ClientSwitches is the named switches by which client libraries and their versions differ.
// The simulated clients read these, and never ask which library they stand for.
// It is exported only to wire kafkasim's packages together.
type ClientSwitches struct {
	// IgnoreStaleMetadata keeps the leader that the client knows when a broker names one from
	// an older leader epoch (KIP-320).
	IgnoreStaleMetadata bool

	// RetryNewLeaderAtOnce sends a batch again without its backoff once the partition has a newer leader (KIP-951).
	RetryNewLeaderAtOnce bool
	// BumpEpoch mends a broken sequence by raising the producer epoch and sending the batches
	// again. Without it the producer takes a new id and fails them (KIP-360).
	BumpEpoch bool
	// TransactionV2 leaves it to a partition's leader to add the partition to a transaction,
	// if the cluster has that feature too (KIP-890).
	TransactionV2 bool

	// KnownMemberIDs joins a group in two steps, the second with the id that the coordinator gave (KIP-394).
	KnownMemberIDs bool
	// StableOffsetFetch waits for commits under way before it reads the group's offsets (KIP-447).
	StableOffsetFetch bool
	// CommitOnlyDelivered leaves a partition out of a commit if its offset has not changed, or if
	// the application has had no record from it. Otherwise every position is committed.
	CommitOnlyDelivered bool
	// RetryAutoCommit repeats a failed auto-commit after the retry backoff, and not only at the next interval.
	RetryAutoCommit bool

	// IgnoreLeaderHints learns of a new leader only from metadata, and not from a refusal (KIP-951).
	IgnoreLeaderHints bool
	// RefreshOnlyOnTimer makes a producer ask for metadata at random times within its maximum age, and never because of an error.
	RefreshOnlyOnTimer bool
	// QueueWithoutMetadata lets a record wait for its topic's metadata until its delivery timeout.
	QueueWithoutMetadata bool
	// OneBatchInFlight sends no batch of a partition until the one before it has an answer.
	OneBatchInFlight bool
	// IndependentRetries lets each send back off by itself while later ones go ahead, unless the producer is idempotent.
	IndependentRetries bool
	// NoFinalBackoff gives a batch up as soon as its last try has found no leader.
	NoFinalBackoff bool
	// NoBatchSplit fails a batch that the broker finds too large.
	NoBatchSplit bool
	// WriteToClosedSocket says that with acks=0 the library does not notice that a broker has closed a connection until it has written one more batch to it.
	WriteToClosedSocket bool
	// NoGaps keeps an idempotent producer from giving up a batch that has had no answer, or an error that follows a write.
	// Only a partition's oldest batch can fail, and all those behind it fail with it.
	NoGaps bool

	// NoPollDeadline keeps a member in its group however long it works. Its MaxPollInterval only bounds a rebalance.
	NoPollDeadline bool
	// RejoinAfterCoordinatorLoss makes a member that loses its coordinator give up its positions, and join again.
	RejoinAfterCoordinatorLoss bool
	// CommitWaitsForGeneration gives a commit three tries on its generation's connection, and ends a generation only
	// when a heartbeat fails. A commit between two generations waits, and is sent in the second.
	CommitWaitsForGeneration bool
	// RestartAfterRetries keeps a coordinator that cannot be reached, and reads on after each backoff. When its
	// retries are used up, the consumer starts again as a new member. A failed heartbeat breaks a batch off.
	RestartAfterRetries bool
	// OneBatchAtATime hands over the records of one partition at a time, so a commit follows each partition's batch.
	// The consumer fetches from a broker again only when the application has finished all of that broker's last response.
	OneBatchAtATime bool
	// PollRaisesConnectionError ends the process if a poll can reach no broker to ask for the coordinator, and its next
	// request for metadata fails too. Such a consumer would rather dial a broker than ask one that holds a fetch.
	PollRaisesConnectionError bool
	// HeartbeatBetweenRecords sends no heartbeat while the application works on a record.
	HeartbeatBetweenRecords bool
	// WaitPastLogEnd keeps a position that is past the log's end until the log has grown, and moves one before its start to that start.
	WaitPastLogEnd bool

	// These three become the fields of the same names in a [ProducerConfig] or a [ConsumerConfig].
	failFast, backgroundCommit, detectTruncation bool
	// commit is when the library's own commits come, if that is not on a timer.
	commit CommitMode
	// closeDrops says that closing a producer does not wait for its records. exitHook is how long the library holds up a process that ends without closing it.
	closeDrops bool
	exitHook   time.Duration
}

// ClientSwitches returns the switches of a library, in the version that is as old as the release.
// It is exported only to wire kafkasim's packages together.
func (r Release) ClientSwitches(client Client) ClientSwitches {
	version, _, _ := settings.FindRelease(r.Name)
	return clientSwitchesOf(client, cmp.Or(version, settings.Newest))
}

// clientSwitchesOf is the table of client libraries. Another library is taken to gain a
// feature of the protocol in the same release as Java's, unless its row says otherwise.
func clientSwitchesOf(client Client, version settings.Release) ClientSwitches {
	s := ClientSwitches{
		IgnoreStaleMetadata:  version.Since("2.1"),
		RetryNewLeaderAtOnce: version.Since("3.7"),
		BumpEpoch:            version.Since("2.5"),
		TransactionV2:        version.Since("4.0"),
		KnownMemberIDs:       version.Since("2.2"),
		StableOffsetFetch:    version.Since("2.5"),
	}
	switch cmp.Or(client, ClientJava) {
	case ClientJava:
		s.RetryAutoCommit, s.detectTruncation = true, version.Since("2.3")
	case ClientLibrdkafka:
		s.CommitOnlyDelivered, s.backgroundCommit, s.detectTruncation = true, true, version.Since("2.1")
		s.QueueWithoutMetadata, s.NoBatchSplit, s.closeDrops = true, true, true
	case ClientScala:
		s.RetryNewLeaderAtOnce, s.failFast, s.backgroundCommit = false, true, true
	case ClientSarama:
		s.withoutLeaderEpochs()
		s.OneBatchInFlight, s.NoPollDeadline = true, true
	case ClientKafkaGo:
		s.withoutLeaderEpochs()
		s.OneBatchInFlight, s.RefreshOnlyOnTimer, s.WriteToClosedSocket = true, true, true
		s.NoPollDeadline, s.WaitPastLogEnd, s.backgroundCommit, s.commit = true, true, true, CommitBefore
		s.CommitWaitsForGeneration = true
	case ClientKafkaJS:
		s.withoutLeaderEpochs()
		s.IndependentRetries, s.RestartAfterRetries, s.OneBatchAtATime = true, true, true
		s.NoPollDeadline, s.HeartbeatBetweenRecords, s.commit = true, true, CommitAfter
	case ClientFranzGo:
		s.NoBatchSplit, s.NoGaps, s.closeDrops = true, true, true
		s.NoPollDeadline, s.CommitOnlyDelivered, s.backgroundCommit, s.detectTruncation = true, true, true, version.Since("2.1")
	case ClientKafkaPython:
		s.RetryNewLeaderAtOnce, s.IgnoreLeaderHints, s.exitHook = false, true, time.Second
		s.RetryAutoCommit, s.PollRaisesConnectionError, s.detectTruncation = true, true, version.Since("2.3")
	}
	return s
}

// withoutLeaderEpochs sets what sarama, kafka-go and kafkajs share. They believe the last metadata that they
// got, spend a retry on every try that finds no leader, commit only for records that they have handed over, and
// start again from the committed offsets when their coordinator fails.
func (s *ClientSwitches) withoutLeaderEpochs() {
	s.IgnoreStaleMetadata, s.RetryNewLeaderAtOnce, s.IgnoreLeaderHints = false, false, true
	s.failFast, s.NoFinalBackoff, s.NoBatchSplit, s.CommitOnlyDelivered = true, true, true, true
	s.RejoinAfterCoordinatorLoss = true
}
