package invariants

import (
	"slices"
	"sort"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/model"
)

// checkFailures checks that simulated producers' sends fail only for a reason. A failed send loses no acknowledged
// record, so no other check would notice a producer that has stopped sending, or a coordinator that fences it needlessly.
func (c *checker) checkFailures() {
	h := c.run.History
	var ended map[model.RecordID]bool
	failedBefore := make([]bool, len(c.run.Setup.Producers))
	stalls := stalls{checker: c, checked: map[ending]bool{}}
	for _, failure := range h.Failures {
		if len(failure.Records) == 0 || !c.run.Offered(failure.Records[0]) {
			continue
		}
		id := failure.Records[0]
		if send := &h.Sends[id]; !failedBefore[send.Producer] {
			failedBefore[send.Producer] = true
			c.checkFirstFailure(id, failure.Cause)
		}
		if failure.Cause == model.CauseDeliveryTimeout {
			stalls.check(id, h.Sends[id].Returned, "timed out")
		}
	}
	for i := range h.Sends {
		id, send := model.RecordID(i), &h.Sends[i]
		if send.Returned != model.Never || send.Outcome != model.Unknown || c.run.Final(send.Partition) == nil {
			continue
		}
		if ended == nil {
			ended = failedRecords(h)
		}
		if !ended[id] {
			stalls.check(id, c.run.Final(send.Partition).Invoked, "still had no outcome")
		}
	}
}

func failedRecords(h *model.History) map[model.RecordID]bool {
	failed := map[model.RecordID]bool{}
	for _, failure := range h.Failures {
		for _, id := range failure.Records {
			failed[id] = true
		}
	}
	return failed
}

// fencesProducer reports whether a send failed because a broker no longer accepted its producer or its transaction.
func fencesProducer(cause model.Cause) bool {
	return slices.Contains([]model.Cause{
		model.CauseTransactionFailed, "OUT_OF_ORDER_SEQUENCE_NUMBER", "UNKNOWN_PRODUCER_ID", "INVALID_PRODUCER_EPOCH",
		"INVALID_PRODUCER_ID_MAPPING", "INVALID_TXN_STATE", "PRODUCER_FENCED",
	}, cause)
}

// checkFirstFailure checks that no broker turns a producer away before the first fault, unless its ids or its transaction
// have run out. The producer of a group's results is left out, since a rebalance fences it too.
func (c *checker) checkFirstFailure(id model.RecordID, cause model.Cause) {
	h := c.run.History
	send, t := &h.Sends[id], c.run.Transaction(id)
	producer := &c.run.Setup.Producers[send.Producer]
	if !fencesProducer(cause) || producer.Real || producer.Derived || c.mayForgetProducers() || c.sharesTransactionalID(producer) {
		return
	}
	if t != nil && send.Returned+index.ClockSkew(h.Faults)+time.Millisecond-t.Begun >= producer.Config.TransactionTimeout {
		return
	}
	struck := func(f model.AppliedFault) bool { return len(f.Struck) > 0 && f.At <= send.Returned }
	wentWrong := func(a model.Attempt) bool {
		return a.Invoked <= send.Returned && a.Error != "" && !fencesProducer(model.Cause(a.Error)) && len(a.Records) > 0 && h.Sends[a.Records[0]].Producer == send.Producer
	}
	if !slices.ContainsFunc(h.Faults, struck) && !slices.ContainsFunc(h.Attempts, wentWrong) && c.steady(producer.Config.RequestTimeout) {
		c.reportProducer(model.AnomalyNeedlessFailure, id, "at %v a send failed with %s, although no fault had struck, and no request of the producer had gone wrong",
			send.Returned.Round(time.Microsecond), cause)
	}
}

// steady reports whether a healthy cluster answers within a timeout. If not, a failure proves nothing, and the report says so.
func (c *checker) steady(timeout time.Duration) bool {
	steady := !c.promise().Unstable() && timeout > c.promise().Slowest()
	c.skipped.Failures = c.skipped.Failures || !steady
	return steady
}

// mayForgetProducers reports whether a broker can have forgotten a producer. Probes show that only from time 0, and an id can expire before then.
func (c *checker) mayForgetProducers() bool {
	const longestWarmUp = time.Hour
	limit := c.run.Setup.Broker.TransactionalIDExpiration
	return 0 < limit && limit < longestWarmUp ||
		slices.ContainsFunc([]model.Probe{model.ProbeProducerExpired, model.ProbeTransactionalIDExpired, model.ProbeRetention}, c.facts.Probes.Has)
}

func (c *checker) sharesTransactionalID(producer *model.ProducerSetup) bool {
	return producer.Config.TransactionalID != "" && slices.ContainsFunc(c.run.Setup.Producers, func(other model.ProducerSetup) bool {
		return other.Name != producer.Name && other.Config.TransactionalID == producer.Config.TransactionalID
	})
}

// stalls finds the records that a producer held without sending anything, while their partition could have taken them.
type stalls struct {
	*checker
	checked  map[ending]bool
	attempts map[process][]*model.Attempt // in order, once needed
	openings []opening                    // likewise
}

// check judges a record that was still unacknowledged at an instant. A transactional producer is left out, since it
// also waits for its coordinator, and the history does not show those requests.
func (s *stalls) check(id model.RecordID, at time.Duration, what string) {
	send := &s.run.History.Sends[id]
	producer, of := &s.run.Setup.Producers[send.Producer], stream{process{send.Producer, send.Incarnation}, send.Partition}
	if producer.Real || producer.Config.TransactionalID != "" || !s.run.Own(send.Partition) || s.checked[ending{of, at}] {
		return
	}
	s.checked[ending{of, at}] = true
	since := at - s.longestSilence(producer)
	if send.Invoked < since && s.calmSince(send.Partition, since, at) && !s.sentSince(of.process, since, at) && s.allOpen(since, at) && s.steady(model.Never) {
		s.reportProducer(model.AnomalyNeedlessFailure, id, "at %v a record %s, and the producer had sent nothing since %v, although no fault was in force and the partition had a leader",
			at.Round(time.Microsecond), what, since.Round(time.Microsecond))
	}
}

// longestSilence is how long a producer can rightly go without a request to a healthy cluster. It
// may wait out a dead connection or a dial, then fetch metadata and its id, and back off before each of those steps.
func (s *stalls) longestSilence(producer *model.ProducerSetup) time.Duration {
	const steps, margin = 4, 10 * time.Second
	config, hardware := &producer.Config, &s.run.Setup.Hardware
	step := max(config.RetryBackoff, config.RetryBackoffMax) + max(config.ReconnectBackoff, config.ReconnectBackoffMax) + 4*hardware.Network.Latency
	waits := []time.Duration{config.RequestTimeout, config.ConnectTimeout, config.Linger, steps * step}
	if s.run.Setup.Release.ClientSwitches(producer.Client).RefreshOnlyOnTimer {
		waits = append(waits, config.MetadataMaxAge)
	}
	silence := margin
	for _, wait := range waits {
		silence += min(wait, model.Never/8)
	}
	return silence
}

// calmSince reports whether, between two instants, a partition had a leader, and nothing disturbed the cluster.
func (s *stalls) calmSince(id model.PartitionID, from, to time.Duration) bool {
	h, p := s.run.History, &s.partitions[id]
	inForce := func(f model.AppliedFault) bool {
		ended := max(f.At, f.Ended)
		if f.Answer != nil {
			ended = max(ended, f.Answer.At)
		}
		return len(f.Struck) > 0 && f.At <= to && ended >= from-f.By.Abs()
	}
	n := sort.Search(len(p.decisions), func(i int) bool { return p.decisions[i].At > to })
	if n == 0 || p.decisions[n-1].Leader == model.NoBroker || p.decisions[n-1].At >= from || s.run.Deleted(id) || slices.ContainsFunc(h.Faults, inForce) {
		return false
	}
	for broker := range model.BrokerID(s.run.Setup.Brokers) {
		if !s.activeThroughout(broker+1, from, to) {
			return false
		}
	}
	// Without a controller a broker may have no producer id to give.
	return !slices.ContainsFunc(h.Unsettled, func(u model.Straggler) bool { return u.Partition == model.NoPartition })
}

// opening is a log that was opened or closed, and whether all logs were open then.
type opening struct {
	at      time.Duration
	allOpen bool
}

// allOpen reports whether every replica's log was open between two instants. The controller takes a dead broker for active until its session ends.
func (s *stalls) allOpen(from, to time.Duration) bool {
	if s.openings == nil {
		closed := map[[2]int32]bool{}
		for i := range s.facts.Events {
			switch e := &s.facts.Events[i]; e.Kind {
			case model.EventClosed:
				closed[[2]int32{int32(e.Partition), int32(e.Broker)}] = true
			case model.EventLoaded, model.EventDeleted:
				delete(closed, [2]int32{int32(e.Partition), int32(e.Broker)})
			default:
				continue
			}
			s.openings = append(s.openings, opening{s.facts.Events[i].At, len(closed) == 0})
		}
	}
	n := sort.Search(len(s.openings), func(i int) bool { return s.openings[i].at > to })
	return n > 0 && s.openings[n-1].allOpen && s.openings[n-1].at < from
}

// sentSince reports whether one of a producer's attempts began or ended between two instants. Under load, one partition can wait behind others.
func (s *stalls) sentSince(of process, from, to time.Duration) bool {
	if h := s.run.History; s.attempts == nil {
		s.attempts = map[process][]*model.Attempt{}
		for i := range h.Attempts {
			if a := &h.Attempts[i]; len(a.Records) > 0 {
				send := &h.Sends[a.Records[0]]
				key := process{send.Producer, send.Incarnation}
				s.attempts[key] = append(s.attempts[key], a)
			}
		}
	}
	all := s.attempts[of]
	n := sort.Search(len(all), func(i int) bool { return all[i].Invoked > to })
	return n > 0 && (all[n-1].Invoked >= from || all[n-1].Returned >= from && all[n-1].Returned != model.Never)
}
