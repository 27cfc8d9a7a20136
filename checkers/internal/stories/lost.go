package stories

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/causes"
	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/model"
)

func (w *writer) tellLoss() {
	var records []causes.Placement
	for _, rec := range w.Affected {
		if r, written := w.Place(rec.Record); written {
			records = append(records, r)
		}
	}
	if len(records) == 0 {
		w.tellUnwritten()
		return
	}
	slices.SortStableFunc(records, func(a, b causes.Placement) int { return cmp.Compare(a.At, b.At) })
	first, last := records[0], records[len(records)-1]
	l := w.LeadersOf(first.Request.Partition)
	w.sayISR(first, last)
	w.sayWritten(first, last)
	w.sayRead()
	if w.LackingLeader == nil {
		w.tellUnread(first)
		return
	}
	if w.Cause == model.CauseWatermarkTruncation {
		w.sayElection(w.Removal)
	}
	holders := w.sayCopies(l, records)
	if w.Cause == model.CauseExpiredThenCut {
		w.sayTerm(w.LackingLeader, "")
		w.say(w.LackingLeader.At, "Retention or compaction has removed %s by now. The final log does not show that, so clients see a loss.", w.them)
		w.decide(brokerName(w.LackingLeader.Broker))
	} else if slices.Contains(holders, w.LackingLeader.Broker) {
		w.sayTerm(w.LackingLeader, ", without "+w.them)
	} else {
		w.sayTerm(w.LackingLeader, ". It never had "+w.them)
	}
	w.sayFaults(first.At, max(w.LackingLeader.At, last.At), func(f *model.AppliedFault) int {
		switch {
		case f.Verb.Operation() && index.Names(f, &w.Run.History.Partitions[w.Partition]):
			return 3
		case causes.Strikes(f, first.Request.Broker) || causes.Strikes(f, w.LackingLeader.Broker):
			return 2
		case len(l.StruckBy(f)) > 0 || slices.ContainsFunc(w.Run.Setup.VoterTargets(), func(voter model.Target) bool { return index.Strikes(f, voter) }):
			return 1
		}
		return 0
	})
}

// sayISR tells of the ISR's last two changes before the election of the lacking leader, unless the ISR had grown
// again by the time that the records were written.
func (w *writer) sayISR(first, last causes.Placement) {
	said := 0
	for i := range slices.Backward(w.Facts.Events) {
		switch e := &w.Facts.Events[i]; {
		case e.Partition != first.Request.Partition || len(e.ISR) == 0 || e.Broker == model.NoBroker:
		case w.LackingLeader == nil && e.At > last.At || w.LackingLeader != nil && (e.Epoch >= w.LackingLeader.Epoch || e.At > w.LackingLeader.At):
		case said == 2 || e.Kind == model.EventISRGrew && e.At < first.At:
			return
		case e.Kind == model.EventISRGrew:
			w.say(e.At, "The ISR grows to %s.", brokers(e.ISR))
			said++
		case e.Kind == model.EventISRShrank:
			w.say(e.At, "The ISR shrinks to %s.", brokers(e.ISR))
			if said++; e.At < first.At {
				return
			}
		}
	}
}

func (w *writer) sayWritten(first, last causes.Placement) {
	epochs := fmt.Sprintf("epoch %d", first.Epoch)
	if last.Epoch != first.Epoch {
		epochs = fmt.Sprintf("epochs %d to %d", first.Epoch, last.Epoch)
	}
	wrote := fmt.Sprintf("Broker %d, as leader of %s, appends %s%s", first.Request.Broker, epochs, w.them, until(first.At, last.At))
	if last.Request.Broker != first.Request.Broker {
		wrote = fmt.Sprintf("The leader, at first broker %d, appends %s%s", first.Request.Broker, w.them, until(first.At, last.At))
	}
	switch config := &w.producer().Config; {
	case config.TransactionalID != "":
		w.say(first.At, "%s.", wrote)
		_, confirmed := w.Run.Outcome(w.Affected[0].Record)
		w.say(confirmed, "The transaction coordinator confirms the commit of record %d.", w.Affected[0].Record)
	case config.Acks == model.AcksNone:
		w.say(first.At, "%s. With acks=0 %s waits for no answer.", wrote, w.story.Client)
	case config.Acks == model.AcksLeader:
		w.say(first.At, "%s. With acks=1 it acknowledges %s without waiting for a follower.", wrote, w.them)
	default:
		w.say(first.At, "%s.", wrote)
		w.sayAcknowledged()
	}
}

// sayAcknowledged is for acks=all, where the answer can come late, and to a retry from another leader.
func (w *writer) sayAcknowledged() {
	var by []model.BrokerID
	from, to := model.Never, time.Duration(0)
	attempts := w.AttemptsOf(w.Affected)
	for _, rec := range w.Affected {
		for _, a := range attempts[rec.Record] {
			if a.Outcome != model.Acked {
				continue
			}
			if from, to = min(from, a.Returned), max(to, a.Returned); !slices.Contains(by, a.Broker) {
				by = append(by, a.Broker)
			}
		}
	}
	if by != nil {
		w.say(from, "With acks=all, the producer has %s acknowledged by %s%s.", w.them, brokers(by), until(from, to))
	}
}

// sayRead tells of the consumers that received the records before they were lost.
func (w *writer) sayRead() {
	unread := map[model.RecordID]bool{}
	for _, rec := range w.Affected {
		unread[rec.Record] = true
	}
	var first *model.ConsumerOp
	for _, i := range w.Run.ConsumerOps.Of(int(w.Partition)) {
		op := &w.Run.History.ConsumerOps[i]
		for _, e := range op.Entries {
			if unread[e.Record] && (first == nil || op.Group == first.Group) {
				first = cmp.Or(first, op)
				delete(unread, e.Record)
			}
		}
	}
	if first != nil {
		w.say(first.Returned, "From here on, the group %s reads %s.", w.Run.Setup.Groups[first.Group].Name, w.some(len(w.Affected)-len(unread)))
	}
}

// tellUnread is for records that no change of leader took.
func (w *writer) tellUnread(first causes.Placement) {
	if w.Fault != nil {
		w.sayFault(w.Fault)
	}
	w.sayFaults(first.At, w.end(), func(f *model.AppliedFault) int {
		switch {
		case causes.Strikes(f, model.NoBroker) && (f.Verb == model.PowerLoss || f.Verb == model.Wipe || f.Verb == model.Corrupt):
			return 3
		case w.Cause != model.CauseCommitUndone:
			return 0
		case f.Verb == model.Hold || f.Verb == model.Slow: // a late abort can end the next transaction
			return 2
		}
		return 1
	})
	switch w.Cause {
	case model.CauseCommitUndone:
		w.say(w.end(), "No leader has cut %s, but the transaction has ended as aborted, so the final read passes over %[1]s.", w.them)
	case model.CauseCompactedAway:
		newest := w.NewestOfKey(w.Affected[0].Record)
		if r, written := w.Place(newest); written {
			w.say(r.At, "Record %d, at offset %d, has the key of record %d, so compaction may remove that.", newest, r.Offset, w.Affected[0].Record)
		}
		w.say(w.end(), "The final read lacks %s, and every later record with the same key.", w.them)
	case model.CauseNeverCommitted:
		frozen := w.Run.Setup.Release.Protocol.FrozenHighWatermark // an ISR below min.insync.replicas then commits nothing
		w.sayObstacle(question{cluster: newCluster(w.Analysis), partition: first.Request.Partition, at: w.end(), commits: true, refused: frozen}.ofPartition())
		w.say(w.end(), "The leader still has %s, above its high watermark, so no consumer can read %[1]s.", w.them)
	default:
		w.say(w.end(), "No change of leader has taken %s, but the final read does not return %[1]s.", w.them)
	}
	w.decide(brokerName(first.Request.Broker))
}

// sayObstacle tells of an obstacle, which may be nil.
func (w *writer) sayObstacle(o *obstacle) {
	if o == nil {
		return
	}
	for _, f := range o.faults {
		w.sayFault(f)
	}
	w.story.Steps = append(w.story.Steps, o.steps...)
}

func (w *writer) tellUnwritten() {
	var sentTo []model.BrokerID
	from, to := model.Never, time.Duration(0)
	attempts := w.AttemptsOf(w.Affected)
	for _, rec := range w.Affected {
		for _, a := range attempts[rec.Record] {
			if from, to = min(from, a.Invoked), max(to, a.Invoked); !slices.Contains(sentTo, a.Broker) {
				sentTo = append(sentTo, a.Broker)
			}
		}
	}
	if len(sentTo) == 0 {
		w.say(w.story.From.Duration(), "%s counts %s as sent, but the history has no request with %[2]s.", w.story.Client, w.them)
		return
	}
	w.say(from, "%s writes %s to its socket to %s%s, and counts %[2]s as sent.", w.story.Client, w.them, brokers(sentTo), until(from, to))
	if l := w.LeadersOf(w.Partition); len(sentTo) == 1 {
		w.sayLeaderChange(l, sentTo[0], from, to)
	}
	// What is on its way can still be stopped for a while.
	w.sayFaults(from, to+time.Second, func(f *model.AppliedFault) int {
		if f.Struck[0].Name == w.story.Client || slices.ContainsFunc(sentTo, func(id model.BrokerID) bool { return causes.Strikes(f, id) }) {
			return 2
		}
		return 1
	})
	w.say(to, "No broker appends %s, so no copy ever exists. The producer has waited for no answer.", w.them)
	w.decide(brokerName(sentTo[0]))
}

// sayLeaderChange tells of a broker that ceased to lead while records were sent to it, or just before.
func (w *writer) sayLeaderChange(l *causes.Leaders, broker model.BrokerID, from, to time.Duration) {
	for _, e := range l.Replicas[broker] {
		if e.Kind == model.EventStoppedLeading && e.At >= from-time.Second && e.At <= to+time.Second {
			w.say(e.At, "Broker %d stops leading epoch %d.", broker, e.Epoch)
			return
		}
	}
}
