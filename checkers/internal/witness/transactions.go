package witness

import (
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/causes"
	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/checkers/internal/promise"
	"github.com/kafkasim/kafkasim/model"
)

// transactionFacts is what the witnesses of transactions need.
type transactionFacts struct {
	// settledBy is, for each transaction, when the same start of its producer next ended one. A coordinator
	// lets no transaction begin before the last has all its markers. It is model.Never if there was no next.
	settledBy []time.Duration
	// epochReused marks the transactions that wrote in no higher a producer epoch than an earlier one, in a release that
	// raises the epoch for each. A partition then takes it for the earlier transaction, and does not tell the coordinator.
	epochReused map[int32]bool
	late        []lateRequest
	excuses     map[int32]excuse
}

// lateRequest is a request of a transaction that a broker handled after its producer had moved on.
type lateRequest struct {
	transaction int32
	at          time.Duration
	write       *model.ClusterStep // nil for a commit or an abort
}

func (j *Judge) transactionFacts() *transactionFacts {
	if j.transactions != nil {
		return j.transactions
	}
	h := j.run.History
	f := &transactionFacts{settledBy: make([]time.Duration, len(h.Transactions)), excuses: map[int32]excuse{}}
	// leftAt is when the producer of each transaction moved on from it.
	leftAt, nextEnd, nextBegun := make([]time.Duration, len(h.Transactions)), map[[2]int32]time.Duration{}, map[int32]time.Duration{}
	for i, t := range slices.Backward(h.Transactions) {
		start := [2]int32{t.Producer, -1}
		if len(t.Records) > 0 {
			start[1] = h.Sends[t.Records[0]].Incarnation
		}
		f.settledBy[i], leftAt[i] = model.Never, t.Returned
		if end, known := nextEnd[start]; known {
			f.settledBy[i] = end
		}
		if begun, known := nextBegun[t.Producer]; known && t.Returned == model.Never {
			leftAt[i] = begun
		}
		if nextBegun[t.Producer] = t.Begun; t.Returned != model.Never {
			nextEnd[start] = t.Returned
		}
	}
	for i := range j.facts.Steps {
		switch s := &j.facts.Steps[i]; {
		case s.Index < 0:
		case s.Kind == model.StepEndTransaction && s.At > leftAt[s.Index]:
			f.late = append(f.late, lateRequest{transaction: s.Index, at: s.At})
		case s.Kind == model.StepLeaderWrite && len(h.Attempts[s.Index].Records) > 0:
			a := &h.Attempts[s.Index]
			// Only an attempt that its producer gave up on can outlive its transaction.
			if t := j.run.TransactionIndex(a.Records[0]); t != index.NoTransaction && a.Returned == model.Never && s.At > min(h.Transactions[t].Invoked, leftAt[t]) {
				f.late = append(f.late, lateRequest{t, s.At, s})
			}
		}
	}
	j.transactions, f.epochReused = f, j.reusedEpochs()
	return f
}

func (j *Judge) reusedEpochs() map[int32]bool {
	type use struct {
		epoch       int16
		transaction int32
	}
	reused, highest := map[int32]bool{}, map[int64]use{}
	for _, write := range j.facts.Appends {
		t := j.run.TransactionIndex(j.run.History.Attempts[write.Attempt].Records[0])
		if t == index.NoTransaction || !j.switches.EpochPerTransaction {
			continue
		}
		if before, known := highest[write.ProducerID]; !known || write.ProducerEpoch > before.epoch {
			highest[write.ProducerID] = use{write.ProducerEpoch, t}
		} else if t > before.transaction {
			reused[t] = true
		}
	}
	return reused
}

// brokenTransaction is the witness that the transaction of a record did not end as its producer was told.
func (j *Judge) brokenTransaction(id model.RecordID) excuse {
	i := j.run.TransactionIndex(id)
	if i == index.NoTransaction {
		return j.brokenForRealClient(id)
	}
	f := j.transactionFacts()
	e, known := f.excuses[i]
	if !known {
		e = first(
			func() excuse { return j.transactionLost(i, model.Never) },
			func() excuse { return j.transactionOvertaken(i) },
			func() excuse { return j.writtenAfterExpiry(i) },
		)
		f.excuses[i] = e
	}
	return e
}

// torn is the witness for a record that the final read lacks, although it has another of that transaction.
func (j *Judge) torn(id model.RecordID) excuse {
	why := j.causes.WhyLost(id)
	// If the producer never asked to commit, it is the other record that is wrong, as an aborted read.
	if why.Cause == model.CauseCommitUndone && j.run.Transaction(id).Outcome != model.Failed {
		return j.wronglyAborted(id)
	}
	return first(func() excuse { return j.brokenTransaction(id) }, func() excuse { return j.lost(id, why) })
}

// brokenForRealClient is brokenTransaction for a real producer. The history does not list the records of its
// transactions, so any loss after the record was sent will do, on its partition or on its coordinator's.
func (j *Judge) brokenForRealClient(id model.RecordID) excuse {
	if !j.run.Offered(id) {
		return excuse{}
	}
	send := &j.run.History.Sends[id]
	if producer := &j.run.Setup.Producers[send.Producer]; !producer.Real || producer.Config.TransactionalID == "" || send.Partition == model.NoPartition {
		return excuse{}
	}
	for _, p := range append(j.coordinatorsOf(send.Producer), send.Partition) {
		if e := j.lossWhere(p, func(l loss) bool { return l.since >= send.Invoked }); e.found() {
			return e.then("so a transaction could lose records or markers")
		}
	}
	return excuse{}
}

// endedEarly is the witness that a record's transaction was ended before its producer asked. No later loss can have done that.
func (j *Judge) endedEarly(id model.RecordID) excuse {
	i := j.run.TransactionIndex(id)
	return first(func() excuse { return j.transactionLost(i, j.run.History.Transactions[i].Invoked) }, func() excuse { return j.transactionOvertaken(i) })
}

// transactionLost is the witness that a log, by an instant, lost a record, a marker or a decision that was written before a transaction had settled.
func (j *Judge) transactionLost(i int32, by time.Duration) excuse {
	t, settled := &j.run.History.Transactions[i], j.transactionFacts().settledBy[i]
	during := func(l loss) bool { return t.Begun <= l.since && l.since <= by && l.writtenAt <= settled }
	// Once a transaction has its markers, what its coordinator remembers of it no longer matters.
	matters := func(l loss) bool {
		return during(l) && l.since <= settled || l.since <= t.Begun && j.transactions.epochReused[i]
	}
	if e := j.coordinatorLoss(t.Producer, matters); e.found() {
		return e
	}
	for _, p := range j.partitionsOf(t) {
		if e := j.lossWhere(p, during); e.found() {
			return e.then("so a transaction could lose records or markers")
		}
	}
	return excuse{}
}

func (j *Judge) partitionsOf(t *model.Transaction) (partitions []model.PartitionID) {
	for _, id := range t.Records {
		if p := j.run.History.Sends[id].Partition; p != model.NoPartition && !slices.Contains(partitions, p) {
			partitions = append(partitions, p)
		}
	}
	return partitions
}

// coordinatorLoss is the witness that a producer's partition of __transaction_state lost a committed write that matches.
func (j *Judge) coordinatorLoss(producer int32, matches func(loss) bool) excuse {
	for _, p := range j.coordinatorsOf(producer) {
		if e := j.lossWhere(p, matches); e.found() {
			return e.under("__transaction_state can lose what a coordinator decided")
		}
	}
	return excuse{}
}

// replayedThenLost returns the uncommitted writes to __transaction_state that one coordinator replayed, and a later one lacked.
func (j *Judge) replayedThenLost(p model.PartitionID) (losses []loss) {
	if len(j.run.History.Partitions[p].Producers) == 0 {
		return nil
	}
	l, leaders := j.log(p), j.causes.LeadersOf(p)
	for s := range l.writes.all {
		r, later := j.placement(s, s.End-1), between(l.replays, s.At, model.Never)
		first := slices.IndexFunc(later, func(replay *model.ClusterStep) bool {
			return slices.ContainsFunc(l.copies[replay.Broker].at(s.First), func(c *model.ClusterStep) bool { return c.Epoch == s.Epoch && c.At <= replay.At })
		})
		if first < 0 {
			continue
		}
		for term := range leaders.Without(r) {
			if term.At >= later[first].At && !leaders.Committed(r, term) {
				losses = append(losses, loss{s.At, term.At, excuse{promise.UncommittedState, j.unseated(s.Broker, term)}})
			}
		}
	}
	return losses
}

// coordinatorsOf returns the partitions of __transaction_state that a producer uses.
func (j *Judge) coordinatorsOf(producer int32) (partitions []model.PartitionID) {
	for p := len(j.run.TopicOf); p < len(j.run.History.Partitions); p++ {
		if slices.Contains(j.run.History.Partitions[p].Producers, int(producer)) {
			partitions = append(partitions, model.PartitionID(p))
		}
	}
	return partitions
}

// transactionOvertaken is the witness that a request of this transaction was handled late, or that a late one ended it.
func (j *Judge) transactionOvertaken(i int32) excuse {
	if j.switches.EpochPerTransaction {
		return excuse{}
	}
	all := j.run.History.Transactions
	t := &all[i]
	for _, late := range j.transactions.late {
		endsThis := late.write == nil && all[late.transaction].Producer == t.Producer && t.Begun <= late.at && late.at <= t.Returned
		if late.transaction == i && late.write != nil || endsThis {
			return excuse{promise.KAFKA17754, j.delayAt(late.at)}
		}
	}
	return j.endedByLateMarker(i)
}

// endedByLateMarker is the witness that a partition got a marker for a transaction's producer, after a record of that
// transaction and before its producer asked to end it. Markers go from broker to broker, so a broker must have been delayed.
func (j *Judge) endedByLateMarker(i int32) excuse {
	t := &j.run.History.Transactions[i]
	for _, id := range t.Records {
		for _, r := range j.placementsOf(id) {
			for _, marker := range j.markersEnding(r) {
				fault := j.delayWhere(marker.At, func(f *model.AppliedFault) bool { return causes.Strikes(f, model.NoBroker) })
				if fault != nil && marker.At <= t.Invoked {
					return excuse{promise.KAFKA17754, fault}
				}
			}
		}
	}
	return excuse{}
}

// delayAt returns the latest fault up to an instant that can hold a request back, or nil.
func (j *Judge) delayAt(at time.Duration) *model.AppliedFault {
	return j.delayWhere(at, func(f *model.AppliedFault) bool { return len(f.Struck) > 0 })
}

func (j *Judge) delayWhere(at time.Duration, matches func(*model.AppliedFault) bool) (last *model.AppliedFault) {
	for i := range j.run.History.Faults {
		f := &j.run.History.Faults[i]
		delays := slices.Contains([]model.Verb{model.Hold, model.Isolate, model.Slow, model.Pause, model.SlowDisk}, f.Verb)
		if delays && matches(f) && f.At <= at && (last == nil || f.At > last.At) {
			last = f
		}
	}
	return last
}

// hanging is the witness that a transaction on a partition will never get its marker.
func (j *Judge) hanging(leader *model.ReplicaState) excuse {
	p := leader.Partition
	always := func(loss) bool { return true }
	for i := range j.run.Setup.Producers {
		producer := &j.run.Setup.Producers[i]
		if producer.Config.TransactionalID == "" || j.run.Own(p) && producer.Topic != j.run.TopicOf[p] || !j.run.Own(p) && !producer.Derived {
			continue
		}
		for _, coordinator := range j.coordinatorsOf(int32(i)) {
			if e := first(func() excuse { return j.lossWhere(coordinator, always) }, func() excuse { return j.stuck(coordinator) }); e.found() {
				return e.under("__transaction_state can lose what a coordinator decided")
			}
			if j.promise.TransactionsTimeOut(i) && j.writtenLate(coordinator) {
				return excuse{Rule: promise.TightTimeouts}.under("a coordinator waits only transaction.timeout.ms for each of its writes")
			}
		}
	}
	if e := j.lossWhere(p, always); e.found() {
		return e.then("so a transaction could lose records or markers")
	}
	// A damaged header can hide a marker, or name a producer that will never send one.
	if e := j.parsedDamage(p, leader.Broker, leader.LogEnd, model.Never); e.found() {
		return e
	}
	if j.switches.VerifyTransactions {
		return excuse{}
	}
	for _, late := range j.transactionFacts().late {
		if late.write != nil && late.write.Partition == p {
			return excuse{promise.UnverifiedWrite, j.delayAt(late.at)}
		}
	}
	// A late commit or abort leaves the rest of a transaction to go on without its coordinator.
	for s := range j.log(p).writes.all {
		if r := j.placement(s, s.First); s.Index >= 0 && s.Content == model.TransactionalRecords && len(j.markersEnding(r)) == 0 {
			i := j.run.TransactionIndex(r.Request.Records[0])
			if i == index.NoTransaction {
				continue
			}
			if j.transactionOvertaken(i).found() {
				return excuse{promise.UnverifiedWrite, j.delayAt(s.At)}
			}
			if e := j.writtenAfterExpiry(i); e.found() {
				return e
			}
		}
	}
	// The history does not show a group's offsets on their way, so for them a delay is all the witness there is.
	if fault := j.delayAt(model.Never); fault != nil && !j.run.Own(p) {
		return excuse{promise.UnverifiedWrite, fault}
	}
	return excuse{}
}
