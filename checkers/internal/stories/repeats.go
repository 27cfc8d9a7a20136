package stories

import (
	"cmp"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/causes"
	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/model"
)

// repeats has a story for each group and partition with the most records that were processed again.
func repeats(analysis *causes.Analysis, anomalies []model.Anomaly) (stories []model.Story) {
	run := analysis.Run
	anomalies = slices.DeleteFunc(slices.Clone(anomalies), func(a model.Anomaly) bool { return a.Kind != model.AnomalyReprocessed || len(a.Records) == 0 })
	slices.SortStableFunc(anomalies, func(a, b model.Anomaly) int { return cmp.Compare(b.Count, a.Count) })
	for _, a := range anomalies[:min(len(anomalies), maxOthers)] {
		partition := slices.IndexFunc(run.History.Partitions, func(p model.Partition) bool { return p.String() == a.Partition })
		group := slices.IndexFunc(run.Setup.Groups, func(g model.GroupSetup) bool { return g.Name == a.Client })
		if !run.Own(model.PartitionID(partition)) || group < 0 {
			continue
		}
		c := &causes.Case{Key: finding.OfGroup(a.Kind, model.PartitionID(partition), int32(group)), Reason: causes.Reason{Cause: model.CauseOther}}
		for _, id := range a.Records {
			c.Affected = append(c.Affected, finding.Breach{Record: id, Offset: model.NoOffset})
		}
		w := newWriter(analysis, c)
		w.story.Fate, w.story.Client, w.story.Count = model.FateReprocessed, a.Client, a.Count
		w.story.FirstOffset, w.story.LastOffset = model.NoOffset, model.NoOffset // the anomaly has only the first few
		if w.tellRepeat(a.Records[0]) {
			w.sayExcuses(a.Excuses)
			stories = append(stories, w.finish())
		}
	}
	return stories
}

// delivery is a poll that returned a record at an offset.
type delivery struct {
	poll   *model.ConsumerOp
	offset model.Offset
	moved  *model.ConsumerOp // the member's last move of its position before the poll
}

// tellRepeat follows a record to its second delivery, and reports whether the history has one.
func (w *writer) tellRepeat(id model.RecordID) bool {
	var deliveries []delivery
	moves, kept := map[int32]*model.ConsumerOp{}, w.Run.Kept(w.Partition)
	for _, i := range w.Run.ConsumerOps.Of(int(w.Partition)) {
		switch op := &w.Run.History.ConsumerOps[i]; {
		case op.Group != w.Group || op.Kind == model.OpCommit || op.Kind == model.OpAssign || op.Kind == model.OpRevoke || w.Run.GivesBack(op):
		case op.Kind != model.OpPoll:
			moves[op.Member] = op
		default:
			for _, e := range kept(op) {
				if e.Record == id {
					deliveries = append(deliveries, delivery{op, e.Offset, moves[op.Member]})
				}
			}
		}
	}
	if len(deliveries) < 2 {
		return false
	}
	first, again := deliveries[0], deliveries[1]
	from, to := first.poll.Returned, again.poll.Returned
	w.say(from, "%s receives record %d, at offset %d.", w.member(first.poll), id, first.offset)
	switch moved := again.moved; {
	case again.offset != first.offset:
		w.story.Cause = model.CauseCopyInLog
	case moved == nil:
	case w.Run.ResetBehind(moved) != nil:
		w.story.Cause = model.CauseMovedBack
		w.sayFault(w.Run.ResetFault(w.Run.ResetBehind(moved)))
		w.say(moved.Returned, "%s takes up the partition at the offset that the operator has committed, %d.", w.member(moved), moved.Offset)
	case moved.Kind == model.OpFetchCommitted:
		w.story.Cause = model.CauseNotCommitted
		w.sayInterruption(first.poll, to)
		w.say(moved.Returned, "%s takes up the partition at the committed offset, %d.", w.member(moved), moved.Offset)
		w.sayLateCommit(first, again)
	default:
		w.story.Cause = model.CauseMovedBack
		w.sayInterruption(first.poll, to)
		w.say(moved.Returned, "%s moves to offset %d, %s.", w.member(moved), moved.Offset, moveReasons[moved.Kind])
	}
	w.say(to, "%s receives record %d again, at offset %d.", w.member(again.poll), id, again.offset)
	w.decide(w.member(again.poll))
	if again.offset == first.offset && (again.moved == nil || again.moved.Kind != model.OpSeek) { // no fault makes an application seek
		w.sayFaults(from, to, w.bearsAfter(first.poll))
	}
	return true
}

var moveReasons = map[model.ConsumerOpKind]string{
	model.OpResetEarliest: "by auto.offset.reset, for want of a valid offset",
	model.OpResetLatest:   "by auto.offset.reset, for want of a valid offset",
	model.OpTruncation:    "because the log was truncated",
	model.OpSeek:          "because the application asks for it",
}

// sayInterruption tells what first took a member out of its group after a poll, if anything did.
func (w *writer) sayInterruption(poll *model.ConsumerOp, before time.Duration) {
	for _, e := range w.Facts.MemberEvents {
		if e.Group != w.Group || e.Member != poll.Member || e.At < poll.Returned || e.At > before {
			continue
		}
		switch e.Kind {
		case model.MemberEnded:
			w.say(e.At, "The process of %s ends.", w.member(poll))
		case model.MemberPolledLate:
			w.say(e.At, "%s has not polled for max.poll.interval.ms, %v, and leaves the group.", w.member(poll), w.Run.Setup.Groups[w.Group].Config.MaxPollInterval)
		case model.MemberLostGeneration:
			w.say(e.At, "%s is no longer in the group.", w.member(poll))
		case model.MemberInstanceRefused:
			w.say(e.At, "The coordinator has another member under the group.instance.id of %s, whose process has to exit.", w.member(poll))
		case model.MemberOutOfRetries:
			w.say(e.At, "%s has used up its retries on its coordinator, so its library restarts the consumer.", w.member(poll))
		case model.MemberPollFailed:
			w.say(e.At, "%s can reach no broker to find its coordinator. Its poll raises a connection error, and the process exits.", w.member(poll))
		case model.MemberOutputFailed:
			w.say(e.At, "%s cannot write its results, and goes back to its committed offsets.", w.member(poll))
		default:
			continue
		}
		return
	}
}

// sayExcuses accounts for all the repeats, of which the story has followed only the first.
func (w *writer) sayExcuses(excuses []model.Excuse) {
	at := time.Duration(0)
	for _, step := range w.story.Steps {
		at = max(at, step.At.Duration())
	}
	counts := map[string]int64{}
	for _, e := range excuses {
		counts[e.Reason] += e.Count
	}
	for _, e := range excuses {
		if n := counts[e.Reason]; n > 0 {
			w.say(at, "Of all the repeats, this rule permits %d: %s.", n, e.Reason)
			delete(counts, e.Reason)
		}
	}
}
