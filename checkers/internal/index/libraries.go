package index

import "github.com/kafkasim/kafkasim/model"

// libraryOf returns the switches of a group's library. It keeps them, since the checkers ask at every poll.
func (r *Run) libraryOf(group int32) *model.ClientSwitches {
	for i := len(r.libraries); i <= int(group); i++ {
		r.libraries = append(r.libraries, r.Setup.Release.ClientSwitches(r.Setup.Groups[i].Client))
	}
	return &r.libraries[group]
}

// CommitsLastRecord reports whether a commit is of the offset after a poll's last record, by the member that polled, and
// in a library whose commits can wait for a later generation. The poll may be nil.
func (r *Run) CommitsLastRecord(poll, commit *model.ConsumerOp) bool {
	return poll != nil && len(poll.Entries) > 0 && commit.Member == poll.Member && commit.Offset == poll.Entries[len(poll.Entries)-1].Offset+1 &&
		r.libraryOf(poll.Group).CommitWaitsForGeneration
}
