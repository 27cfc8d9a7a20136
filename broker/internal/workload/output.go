package workload

import (
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/clients/consumer"
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/model"
)

// output is consume-transform-produce: a record is sent for each that is processed, and
// the offsets are committed once those are acknowledged, or inside their transaction.
type output struct {
	failures int // of polls in a row
	member   *member
	producer *Producer
	// offsets is as of the poll. If the member has been evicted since, they are refused.
	offsets *wire.OffsetCommitRequest
}

func newOutput(m *member) *output {
	results := &Arrivals{}
	m.process.AtDeath(func() { results.dropBefore(model.Never, m.recorder) })
	return &output{member: m, producer: newProducer(m.process, m.recorder, *m.opts.Output, results)}
}

func (o *output) begin() {
	o.offsets = &wire.OffsetCommitRequest{Membership: o.member.Membership(), Offsets: o.member.Positions()}
}

// add sends the result for a record, under that record's key.
func (o *output) add(source *consumer.Delivery) {
	m, now := o.member, o.member.process.Now()
	id := m.recorder.Send(model.Send{
		Producer: m.opts.Output.Index, Incarnation: m.opts.Output.Incarnation, Partition: model.NoPartition, Key: source.Key,
		Outcome: model.Failed, Offset: model.NoOffset, Invoked: now, Returned: now,
	})
	m.recorder.Derivation(model.Derivation{Group: m.opts.Member.Group, Record: id, Source: source.Record})
	o.producer.arrivals.due = append(o.producer.arrivals.due, arrival{id, source.Key, now})
	o.producer.SendNow()
}

func (*output) skip(*consumer.Delivery) {}

func (o *output) end(poll []consumer.Delivery) {
	m := o.member
	resume := func(bool) {
		finish(poll)
		m.Poll()
	}
	goBack := func() {
		m.process.Tracef("goes back to its committed offsets")
		m.SeekToCommitted()
		resume(false)
	}
	if m.opts.Settings.ConsumerProtocol {
		// Heartbeats raise the member's epoch while it works. It joins again only inside poll, so an evicted member is still refused.
		o.offsets.Membership = m.Membership()
	}
	o.producer.library.Flush(o.offsets, func(ok bool) {
		if o.failures++; ok {
			o.failures = 0
		}
		switch {
		case o.failures > promptRetries:
			m.process.After(o.backoff(), goBack)
		case !ok:
			goBack()
		case o.producer.library.Transactional():
			resume(true)
		default:
			m.CommitSync(resume)
		}
	})
}

// promptRetries is how many failed polls in a row the application repeats at once. If results are refused
// for ever, and it never backed off, a run would make millions of them in each virtual minute.
const promptRetries = 100

// backoff is short enough to keep the member in its group.
func (o *output) backoff() time.Duration {
	const longest = 5 * time.Second
	settings := o.member.opts.Settings
	return min(longest, settings.MaxPollInterval/4, settings.SessionTimeout/4)
}
