package witness

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/causes"
	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/checkers/internal/promise"
	"github.com/kafkasim/kafkasim/model"
)

// attemptFacts is what became of each attempt, as far as the witnesses of producers need it.
type attemptFacts struct {
	of  index.Buckets // by record: places in all
	all []int32       // an attempt's index, once for each of its records
	// handled is, by attempt, a broker's write or refusal of the batch, and received its receipt of one with acks=0. Either may be nil.
	handled, received []*model.ClusterStep
	// byRoute is the attempts that a broker handled, of each start of a producer to that broker, in order.
	byRoute map[route][]int32
}

type route struct {
	producer, incarnation int32
	broker                model.BrokerID
}

func (j *Judge) routeOf(a *model.Attempt) route {
	send := &j.run.History.Sends[a.Records[0]]
	return route{send.Producer, send.Incarnation, a.Broker}
}

func (j *Judge) attemptFacts() *attemptFacts {
	if j.attempts != nil {
		return j.attempts
	}
	h := j.run.History
	f := &attemptFacts{
		handled: make([]*model.ClusterStep, len(h.Attempts)), received: make([]*model.ClusterStep, len(h.Attempts)), byRoute: map[route][]int32{},
	}
	for i := range j.facts.Steps {
		switch s := &j.facts.Steps[i]; {
		case s.Index < 0:
		case s.Kind == model.StepLeaderWrite || s.Kind == model.StepDuplicate || s.Kind == model.StepRefused:
			f.handled[s.Index] = s
		case s.Kind == model.StepReceived:
			f.received[s.Index] = s
		}
	}
	var records []model.RecordID
	for i := range h.Attempts {
		a := &h.Attempts[i]
		for _, id := range a.Records {
			records, f.all = append(records, id), append(f.all, int32(i))
		}
		if f.handled[i] != nil && len(a.Records) > 0 {
			f.byRoute[j.routeOf(a)] = append(f.byRoute[j.routeOf(a)], int32(i))
		}
	}
	f.of = index.NewBuckets(len(h.Sends), len(records), func(i int) int { return int(records[i]) })
	j.attempts = f
	return f
}

// attemptsOf returns the indexes of a record's attempts, in the order sent.
func (j *Judge) attemptsOf(id model.RecordID) (attempts []int32) {
	f := j.attemptFacts()
	for _, i := range f.of.Of(int(id)) {
		attempts = append(attempts, f.all[i])
	}
	return attempts
}

// neverWritten is the witness for a record that was sent with acks=0, and that no broker wrote. Either the
// broker refused its batch, or something broke the connection after the last batch that got through before it.
func (j *Judge) neverWritten(id model.RecordID) excuse {
	attempts, f := j.attemptsOf(id), j.attemptFacts()
	if len(attempts) == 0 {
		return excuse{}
	}
	i := attempts[len(attempts)-1]
	a := &j.run.History.Attempts[i]
	broker := index.BrokerTarget(a.Broker)
	if s := f.handled[i]; s != nil && s.Kind == model.StepRefused {
		return excuse{promise.RefusedUnheard, j.run.LastFault(broker, 0, s.At)}
	}
	handled := f.byRoute[j.routeOf(a)]
	next := sort.Search(len(handled), func(k int) bool { return handled[k] > i })
	from, to := time.Duration(0), model.Never
	if next < len(handled) {
		to = f.handled[handled[next]].At
	}
	if f.received[i] != nil {
		return j.diedInHand(f.received[i], handled[next:])
	}
	// A broker closes the connection after a refusal, once it has dealt with the rest of that request.
	for k := next - 1; k >= 0 && j.run.History.Attempts[handled[k]].Invoked == j.run.History.Attempts[handled[next-1]].Invoked; k-- {
		if from = j.run.History.Attempts[handled[k]].Invoked; f.handled[handled[k]].Kind == model.StepRefused {
			return excuse{promise.NeverWritten, j.run.LastFault(broker, 0, f.handled[handled[k]].At)}
		}
	}
	if next > 0 {
		// The connection was still stalled if an earlier batch had yet to arrive when this one was sent.
		from = min(from, j.heldUpSince(handled[next-1], a.Invoked))
	}
	for _, target := range append(j.machinesOf(j.run.History.Sends[id].Producer), broker) {
		if fault := j.run.LastFault(target, from, to); fault != nil {
			return excuse{promise.NeverWritten, fault}
		}
	}
	if j.closedIdle(a.Broker, from, to) {
		return excuse{Rule: promise.IdleClose}
	}
	// A real client's own code decides when it closes a connection.
	if j.stoppedBetween(a.Partition, a.Broker, from, to) || j.run.Setup.Producers[j.run.History.Sends[id].Producer].Real {
		return excuse{Rule: promise.NeverWritten}
	}
	return excuse{}
}

// diedInHand is the witness that a broker's process ended while a batch that it had received waited for the
// log's lock. The broker must have handled none of the later attempts that it received behind that batch.
func (j *Judge) diedInHand(receipt *model.ClusterStep, later []int32) excuse {
	f := j.attemptFacts()
	nextHandled := func(counts func(*model.ClusterStep) bool) time.Duration {
		if k := slices.IndexFunc(later, func(i int32) bool {
			return f.received[i] != nil && f.received[i].At > receipt.At && counts(f.received[i])
		}); k >= 0 {
			return f.handled[later[k]].At
		}
		return model.Never
	}
	// Before KIP-497 the lock is held while a leader waits for ZooKeeper, which a lasting fault can make it do for ever.
	// The broker still takes batches for its other partitions, on other connections.
	until := nextHandled(func(s *model.ClusterStep) bool { return j.switches.AlterPartition || s.Partition == receipt.Partition })
	fault := j.run.LastFault(index.BrokerTarget(receipt.Broker), receipt.At, until)
	if !j.switches.AlterPartition && until == model.Never {
		if lasting, _ := j.lastingOn(index.BrokerTarget(receipt.Broker)); lasting != nil || j.noQuorum().found() {
			return excuse{promise.NeverWritten, cmp.Or(lasting, fault)}
		}
	}
	return excuse{promise.NeverWritten, fault}.when(j.stoppedBetween(receipt.Partition, receipt.Broker, receipt.At, until))
}

// stoppedBetween reports whether a broker's log of a partition was closed at some time between two instants, for whatever reason.
func (j *Judge) stoppedBetween(p model.PartitionID, broker model.BrokerID, from, to time.Duration) bool {
	closed := false
	for _, e := range j.log(p).events {
		switch {
		case e.Broker != broker || e.At > to:
		case e.Kind == model.EventClosed:
			closed = true
		case e.Kind == model.EventLoaded && e.At < from:
			closed = false
		}
	}
	return closed
}

// machinesOf returns the machines that a producer may run on.
func (j *Judge) machinesOf(producer int32) (targets []model.Target) {
	p := &j.run.Setup.Producers[producer]
	if !p.Derived {
		return []model.Target{{Kind: model.TargetProducer, Name: p.Name}}
	}
	for g := range j.run.Setup.Groups {
		for member := range j.run.Setup.Groups[g].Members {
			if j.run.Setup.Groups[g].Name == p.Name {
				targets = append(targets, j.run.MemberTarget(int32(g), int32(member)+1))
			}
		}
	}
	return targets
}

// failedBy returns the latest fault on either end of an attempt by the time that it was sent again or handled, or nil.
func (j *Judge) failedBy(a *model.Attempt, until time.Duration) *model.AppliedFault {
	var last *model.AppliedFault
	for _, target := range append(j.machinesOf(j.run.History.Sends[a.Records[0]].Producer), index.BrokerTarget(a.Broker)) {
		if f := j.run.LastFault(target, a.Invoked, until); f != nil && (last == nil || f.At > last.At) {
			last = f
		}
	}
	return last
}

// duplicate is the witness for an extra copy: a leader wrote that copy for an attempt of its own. That
// the producer was right to make the attempt, or to raise its epoch, is an invariant.
func (j *Judge) duplicate(key finding.Key, b finding.Breach, cause model.Cause) excuse {
	later, written := j.written(key.Partition, model.Entry{Offset: b.Offset, Record: b.Record})
	earlier, writtenBefore := j.written(b.OtherPartition, b.Other)
	producer := &j.run.Setup.Producers[key.Producer]
	if written && writtenBefore && producer.Real && !b.Severe {
		return j.byRealClient(key, b) // an application can even put one record twice into a batch
	}
	if !written || !writtenBefore || earlier.Attempt == later.Attempt {
		return excuse{}
	}
	if later.Attempt < earlier.Attempt {
		earlier, later = later, earlier // the first attempt was handled late
	}
	switch {
	case earlier.Request.Outcome == model.Acked && !producer.Real:
		return excuse{} // the producer had its answer, so nothing made it send the batch again
	case cause == model.CauseRetry:
		return excuse{promise.Retry, j.failedBy(earlier.Request, later.Request.Invoked)}
	case cause == model.CauseEpochBump && earlier.Request.ProducerEpoch != later.Request.ProducerEpoch:
		return excuse{promise.EpochBump, j.failedBy(earlier.Request, later.Request.Invoked)}
	}
	return j.sequenceLost(earlier, later)
}

// reordered is the witness that a record overtook an earlier one, b.Other.
func (j *Judge) reordered(key finding.Key, b finding.Breach) excuse {
	for _, ahead := range j.writesOf(key.Partition, model.Entry{Offset: b.Offset, Record: b.Record}) {
		for _, behind := range j.writesOf(key.Partition, b.Other) {
			if e := j.reorderedBy(key, b, ahead, behind); e.found() {
				return e
			}
		}
	}
	return excuse{}
}

func (j *Judge) reorderedBy(key finding.Key, b finding.Breach, ahead, behind causes.Placement) excuse {
	producer := &j.run.Setup.Producers[key.Producer]
	switch {
	case producer.Real && !b.Severe && j.sentOutOfOrder(b.Other.Record, ahead, behind):
		return j.byRealClient(key, b)
	case behind.Epoch < ahead.Epoch:
		return j.truncationFlaw().then("so a replica can hold one leader's records and then an earlier leader's")
	}
	e := j.overtaken(&producer.Config, b.Other.Record, ahead, behind)
	if e.found() && b.Severe {
		return j.outOfSequence(key, b, behind)
	}
	return cmp.Or(e, j.backedOff(producer, b.Other.Record, ahead))
}

// backedOff is the witness that a record's first request followed a later record's, and came at least one backoff after the record was sent.
func (j *Judge) backedOff(producer *model.ProducerSetup, id model.RecordID, ahead causes.Placement) excuse {
	h, firstTry := j.run.History, j.attemptsOf(id)[0]
	independent := j.run.Setup.Release.ClientSwitches(producer.Client).IndependentRetries && !producer.Config.Idempotence && producer.Config.Retries > 0
	shortest := producer.Config.RetryBackoff * 4 / 5 // with its jitter
	return excuse{Rule: promise.SendBackedOff}.when(independent && firstTry > ahead.Attempt && h.Attempts[firstTry].Invoked-h.Sends[id].Invoked >= shortest)
}

// sentOutOfOrder is the witness that a real client sent a record again, or sent a later one while the record had no answer.
func (j *Judge) sentOutOfOrder(id model.RecordID, ahead, behind causes.Placement) bool {
	return j.attemptsOf(id)[0] < behind.Attempt || behind.Attempt < ahead.Attempt && behind.Request.Returned > ahead.Request.Invoked
}

// overtaken is the witness that a record's batch reached the leader behind a later batch, because it was late or was sent again.
func (j *Judge) overtaken(config *model.ProducerConfig, id model.RecordID, ahead, behind causes.Placement) excuse {
	if behind.Attempt == ahead.Attempt {
		return excuse{} // nothing in Kafka changes the order within a batch
	}
	if behind.Attempt < ahead.Attempt {
		// A connection keeps its requests in order, so the earlier batch must have gone by another. With
		// acks=0 no request is answered, so only a fault or one of its timeouts shows that the producer gave a connection up.
		fault := j.failedBy(behind.Request, behind.At)
		if fault == nil && !j.switches.AlterPartition { // appends wait while a leader writes its ISR to ZooKeeper
			fault = j.run.LastVoterFault(behind.Request.Invoked, behind.At)
		}
		idle := config.ConnectionsMaxIdle > 0 && ahead.Request.Invoked-behind.Request.Invoked >= config.ConnectionsMaxIdle
		closed := idle || ahead.Request.Invoked-j.heldUpSince(behind.Attempt, behind.Request.Invoked) >= config.RequestTimeout
		gaveUp := behind.Request.Returned == model.Never && (config.Acks != model.AcksNone || fault != nil || closed)
		if gaveUp || j.routeOf(behind.Request) != j.routeOf(ahead.Request) {
			return excuse{promise.LateRequest, fault}
		}
		return excuse{}
	}
	firstTry := j.attemptsOf(id)[0]
	if firstTry > ahead.Attempt {
		return excuse{} // the producer sent the later record first
	}
	failed := &j.run.History.Attempts[firstTry]
	rule := promise.RetryOvertaken
	if config.Idempotence {
		rule = promise.EpochBump
	} else if failed.Error == "MESSAGE_TOO_LARGE" {
		rule = promise.BatchSplit
	}
	return excuse{rule, j.failedBy(failed, behind.Request.Invoked)}
}

// heldUpSince returns when the producer sent the first of the batches, up to a given one, that their broker had yet to handle at an instant.
// A request for metadata waits behind that batch, and its timeout closes the connection.
func (j *Judge) heldUpSince(last int32, at time.Duration) time.Duration {
	f, request := j.attemptFacts(), &j.run.History.Attempts[last]
	handled, since := f.byRoute[j.routeOf(request)], request.Invoked
	k, _ := slices.BinarySearch(handled, last)
	for k--; k >= 0 && f.handled[handled[k]].At > at; k-- {
		since = j.run.History.Attempts[handled[k]].Invoked
	}
	return since
}
