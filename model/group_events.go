package model

import "time"

// GroupEvent is a step of a group's coordinator.
// It is exported only to wire kafkasim's packages together.
type GroupEvent struct {
	At                         time.Duration
	Kind                       GroupEventKind
	Group, Generation, Members int32
	Offset                     Offset // in __consumer_offsets, for [GroupStored]
	MemberID                   string // for the kinds that are about one member
}

// GroupEventKind is a kind of [GroupEvent].
// It is exported only to wire kafkasim's packages together.
type GroupEventKind uint8

// The kinds of group event.
const (
	// GroupRebalanced is the start of a generation or, under the consumer protocol, of a group epoch.
	GroupRebalanced GroupEventKind = iota + 1
	// GroupStored says that the record of the generation's members and their assignments is committed.
	GroupStored
	// GroupOffsetExpired is the deletion of one of the group's offsets, for its age.
	GroupOffsetExpired
	// GroupMemberLeft is the removal of a member at its own request.
	GroupMemberLeft
	// GroupMemberTimedOut is the removal of a member at the end of its session or of its rebalance timeout.
	GroupMemberTimedOut
	// GroupMemberReplaced is a static member losing its place to another with its instance id.
	GroupMemberReplaced
)

// MemberEvent is a change in a consumer that its polls and commits do not show.
// It is exported only to wire kafkasim's packages together.
type MemberEvent struct {
	At            time.Duration
	Kind          MemberEventKind
	Group, Member int32
	Generation    int32  // the one that the member takes itself to be in, or -1
	Ops           int32  // how many of [History.ConsumerOps] came before it
	MemberID      string // the one that the member has, if any
}

// MemberState is how a consumer stood with the cluster at the end of a run.
// It is exported only to wire kafkasim's packages together.
type MemberState struct {
	Group, Member int32
	// HinderedAt is when one of its requests last failed, was refused, had no leader to go to, or had long gone unanswered.
	HinderedAt time.Duration
	Brokers    []BrokerID // those to which it had a connection for fetches and metadata
}

// MemberEventKind is a kind of [MemberEvent].
// It is exported only to wire kafkasim's packages together.
type MemberEventKind uint8

// The kinds of member event.
const (
	// MemberEnded is the end of the member's process, for any reason.
	MemberEnded MemberEventKind = iota + 1
	// MemberLostCoordinator begins a time in which the member has nowhere to send a commit.
	MemberLostCoordinator
	// MemberFoundCoordinator ends that time.
	MemberFoundCoordinator
	// MemberRejoining is the member setting out to join the group's next generation or, under the consumer protocol, to change its partitions.
	MemberRejoining
	// MemberJoined is the member taking up its assignment in that generation.
	MemberJoined
	// MemberPolledLate is the member leaving its group because max.poll.interval.ms has passed.
	MemberPolledLate
	// MemberLostGeneration is the member learning that it is no longer in the group, or leaving it.
	MemberLostGeneration
	// MemberOutputFailed is the application going back to its committed offsets because it could not write its results.
	MemberOutputFailed
	// MemberInstanceRefused is a static member learning that the coordinator has another under its instance id. The process then exits.
	MemberInstanceRefused
	// MemberOutOfRetries is the library giving its consumer up after failed requests to the coordinator. It starts a new one in the same process.
	MemberOutOfRetries
	// MemberPollFailed is the library raising a connection error from poll. The process then exits.
	MemberPollFailed
	// MemberRewinding is the member setting out to seek back, as its application has asked. Until the seek ends it has no position.
	MemberRewinding
	// MemberUnknown is a coordinator telling the member that it does not know the member's id.
	MemberUnknown
	// MemberCommitStale is a coordinator refusing the member's commit for its member epoch (KIP-848).
	MemberCommitStale
)
