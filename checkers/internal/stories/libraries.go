package stories

import "github.com/kafkasim/kafkasim/model"

// sayLateCommit tells of a record's commit that waited for the next generation, if one came between two of its deliveries.
func (w *writer) sayLateCommit(first, again delivery) {
	_, commit := w.around(again.moved.Invoked, func(op *model.ConsumerOp) bool { return op.Kind == model.OpCommit && op.Member == first.poll.Member })
	if commit != nil && commit.Outcome == model.Acked && commit.Invoked < again.poll.Returned && w.Run.CommitsLastRecord(first.poll, commit) {
		w.say(commit.Invoked, "%s only now commits offset %d, because its library kept that commit for the next generation.", w.member(commit), commit.Offset)
	}
}
