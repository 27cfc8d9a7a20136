package workload

import (
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/clients/consumer"
	"github.com/kafkasim/kafkasim/broker/internal/offsetfile"
	"github.com/kafkasim/kafkasim/broker/internal/recorder"
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/record"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// MemberOptions describes one start of a consuming application.
type MemberOptions struct {
	consumer.Options
	Owns       func(model.TopicPartition) bool // for a simple consumer
	Style      model.ConsumerStyle
	Commit     model.CommitMode
	Processing time.Duration // per record
	Pipeline   model.Pipeline
	Rewinds    []model.Rewind
	Output     *ProducerOptions // nil unless it sends a record for each that it processes
	Database   *sim.Machine     // for model.CommitWithResult
	OnError    model.ErrorAction
	Tries      int  // of a record, before OnError applies
	Failing    *int // above 0 while whatever the processing needs is down; nil if it never is
}

// member is what every style of consuming application has.
type member struct {
	*consumer.Consumer
	process  *sim.Process
	recorder *recorder.Recorder
	opts     MemberOptions
}

// StartMember runs one process of a consuming application, and returns its consumer for the harness.
func StartMember(p *sim.Process, rec *recorder.Recorder, opts MemberOptions) *consumer.Consumer {
	library := opts.Options
	library.CommitOnTimer = opts.Style == model.Spout && opts.Commit == model.CommitAfter
	library.CommitFirstPosition = opts.Style == model.SpringListener && opts.Commit == model.CommitAfter
	transactional := opts.Output != nil && opts.Output.Settings.TransactionalID != ""
	if opts.Style == model.PollLoop && (opts.Commit == model.CommitBefore || opts.Commit == model.CommitAfter) && !transactional {
		library.CommitsEachPoll = opts.Commit
	}
	if opts.Style == model.Simple {
		library.Group = ""
	}
	m := &member{Consumer: consumer.New(p, rec, library), process: p, recorder: rec, opts: opts}
	if opts.Style == model.Simple {
		m.KeepOffsetsIn(diskStore{offsetfile.Open(p, opts.Group)})
		m.Assign(opts.Owns)
	}
	m.DeliverTo(m.newApplication())
	m.scheduleRewinds()
	p.OnTerminate(m.Close)
	return m.Consumer
}

func (m *member) newApplication() consumer.Application {
	switch {
	case m.opts.Style == model.Spout:
		return &spout{member: m}
	case m.opts.Output != nil:
		return newPollLoop(m, newOutput(m))
	case m.opts.Commit == model.CommitWithResult:
		sink := newSink(m)
		m.KeepOffsetsIn(sink)
		return newPollLoop(m, sink)
	default:
		return newPollLoop(m, inPlace{m})
	}
}

// scheduleRewinds leaves out those that came due before this process began.
func (m *member) scheduleRewinds() {
	for _, r := range m.opts.Rewinds {
		if wait := r.At - m.process.Now(); wait >= 0 {
			m.process.After(wait, func() { m.Rewind(r.To) })
		}
	}
}

// processed records the application's finished work on a record.
func (m *member) processed(d *consumer.Delivery) {
	d.Finish()
	m.recorder.Processed(m.opts.Member, d.Entry, m.process.Now())
}

// Deserialize is the [consumer.Deserializer] of records that a [Producer] made.
func Deserialize(_ model.PartitionID, r *record.Record) (model.RecordID, model.KeyID) {
	return r.ID(), r.KeyID()
}

// diskStore keeps a simple consumer's offsets on its own machine.
type diskStore struct{ *offsetfile.File }

func (diskStore) Reachable() bool { return true }

func (s diskStore) Fetch(ids []model.PartitionID, done func([]wire.CommittedOffset, wire.Error)) {
	done(s.File.Fetch(ids), wire.None)
}
