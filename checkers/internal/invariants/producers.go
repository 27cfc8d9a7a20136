package invariants

import (
	"fmt"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/model"
)

// sent is what the check knows of one record's attempts so far.
type sent struct {
	latest   *model.Attempt
	attempts int32
	acked    bool
	unsure   bool // some attempt may have been written
}

// process is one start of a producer.
type process struct{ producer, incarnation int32 }

// checkProducers checks that simulated producers send a batch again, or raise their epoch, only for
// a reason, and that they report as acknowledged only what a broker acknowledged.
func (c *checker) checkProducers() {
	h := c.run.History
	records, epochs := make([]sent, len(h.Sends)), map[process]*model.Attempt{}
	var bumps []bump
	var last process
	var first *model.Attempt // of the current epoch of last
	for i := range h.Attempts {
		a := &h.Attempts[i]
		if len(a.Records) == 0 {
			continue
		}
		send := &h.Sends[a.Records[0]]
		producer := &c.run.Setup.Producers[send.Producer]
		if producer.Real {
			continue
		}
		if before := &records[a.Records[0]]; before.latest != nil {
			c.checkRetry(producer, records, a)
			c.checkSequenceRetry(records, before.latest, a)
		}
		split := a.Error == tooLarge
		for nth, id := range a.Records {
			r := &records[id]
			if r.latest, r.attempts = a, r.attempts+1; split {
				r.attempts = 0 // each half begins its own count
			}
			r.unsure = r.unsure || a.Outcome == model.Unknown
			r.acked = r.acked || a.Outcome == model.Acked && a.Offset+model.Offset(nth) == h.Sends[id].Offset
		}
		if a.ProducerEpoch < 0 || producer.Config.TransactionalID != "" {
			continue
		}
		if by := (process{send.Producer, send.Incarnation}); by != last || first == nil {
			last, first = by, epochs[by]
		}
		if first != nil && a.ProducerEpoch > first.ProducerEpoch {
			bumps = append(bumps, bump{last, a})
		}
		if first == nil || a.ProducerEpoch > first.ProducerEpoch {
			first, epochs[last] = a, a
		}
	}
	c.checkBumps(records, bumps)
	for id := range h.Sends {
		if send := &h.Sends[id]; send.Outcome == model.Acked && !records[id].acked {
			c.checkUnconfirmed(model.RecordID(id), send, records[id].latest != nil)
		}
	}
}

func (c *checker) reportProducer(kind model.AnomalyKind, id model.RecordID, format string, args ...any) {
	send := &c.run.History.Sends[id]
	c.found.Add(finding.OfProducer(kind, send.Partition, send.Producer), finding.Breach{Record: id, Offset: send.Offset, Detail: fmt.Sprintf(format, args...)})
}

func (c *checker) checkUnconfirmed(id model.RecordID, send *model.Send, attempted bool) {
	if producer := &c.run.Setup.Producers[send.Producer]; !producer.Real && (producer.Config.Acks != model.AcksNone || !attempted) {
		c.reportProducer(model.AnomalyEarlyAck, id, "the producer reported records as acknowledged at an offset that no broker had answered with")
	}
}

// tooLarge is the one error after which a batch is sent again, in halves, whatever retries says.
const tooLarge = "MESSAGE_TOO_LARGE"

func (c *checker) checkRetry(producer *model.ProducerSetup, records []sent, retry *model.Attempt) {
	problem, before := "", &records[retry.Records[0]]
	switch previous := before.latest; {
	case previous.Error == tooLarge:
	case previous.Outcome == model.Acked || previous.Error == "":
		problem = "its last attempt had not failed"
	case previous.Returned != model.Never && previous.Returned > retry.Invoked:
		problem = "its last attempt was still under way"
	case producer.Config.Idempotence && c.overtakesInFlight(records, retry):
		problem = "the batch before it was still under way, and an idempotent producer retries one batch at a time"
	case int(before.attempts) <= producer.Config.Retries:
	case c.run.Setup.Release.ClientSwitches(producer.Client).NoGaps && (before.unsure && producer.Config.Idempotence || c.behindAnother(records, previous)):
	default:
		problem = fmt.Sprintf("retries is %d", producer.Config.Retries)
	}
	if problem != "" {
		c.reportProducer(model.AnomalyNeedlessRetry, retry.Records[0], "at %v the producer sent a batch again, although %s", retry.Invoked.Round(time.Microsecond), problem)
	}
}

// overtakesInFlight reports whether the batch before a retry's own awaited an answer when that retry was sent.
func (c *checker) overtakesInFlight(records []sent, retry *model.Attempt) bool {
	id := c.sentBefore(records, retry)
	if id == finding.NoRecord || c.run.History.Sends[id].Returned <= retry.Invoked || c.run.Deleted(retry.Partition) {
		return false
	}
	before := records[id].latest
	return before.Returned != model.Never && before.Returned > retry.Invoked && before.ProducerEpoch == retry.ProducerEpoch
}

// behindAnother reports whether the batch before an attempt's own still had no outcome when that attempt was sent.
func (c *checker) behindAnother(records []sent, a *model.Attempt) bool {
	id := c.sentBefore(records, a)
	return id != finding.NoRecord && c.run.History.Sends[id].Returned >= a.Invoked
}
