package consumer

import (
	"cmp"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/clients"
	"github.com/kafkasim/kafkasim/broker/internal/config"
	"github.com/kafkasim/kafkasim/broker/internal/recorder"
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/record"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// maxInFlight is the Java consumer's fixed limit for one connection.
const maxInFlight = 100

// ReadOptions says what is read, and how.
type ReadOptions struct {
	config.Client
	Settings model.ConsumerConfig
	Topics   []string
	// Partitions describes those topics for an application that assigns itself partitions, as
	// it may before it has any metadata. It is nil for a member of a group.
	Partitions  []wire.TopicMetadata
	Deserialize Deserializer
}

// owner is who a fetcher reads for.
type owner interface {
	// poll is called whenever there may be something new to do.
	poll()
	// moved reports a change of position that a request found out.
	moved(p *partition, kind model.ConsumerOpKind, invoked time.Duration)
}

// fetcher finds leaders and positions, and buffers records. It sends requests only
// when its owner polls, as the Java consumer does.
type fetcher struct {
	process  *sim.Process
	recorder *recorder.Recorder
	config   ReadOptions
	settings *model.ConsumerConfig
	client   *clients.Client
	owner    owner
	alarm    *sim.Timer // calls the owner's poll
	// onNothing, if set, is told of a response that had no records for any partition.
	onNothing func(*session)

	// partitions is, in order of id, only those that it has ever been given. A member of a large group hears of many more.
	partitions []*partition
	sessions   []*session   // from broker 1
	ready      []*partition // those that were fetched, oldest first
	scratch    []record.Record

	pending pendingList
}

// asked is a partition as it was when a request was sent.
type asked struct {
	*partition
	sentVersion int
}

func (a asked) current() bool { return a.version == a.sentVersion }

func newFetcher(p *sim.Process, rec *recorder.Recorder, opts ReadOptions, o owner) *fetcher {
	f := &fetcher{process: p, recorder: rec, config: opts, owner: o, alarm: p.NewTimer(o.poll)}
	f.settings = &f.config.Settings
	f.client = clients.New(p, clients.Options{
		Client: opts.Client, Settings: opts.Settings.ClientConfig, Topics: opts.Topics, MaxInFlight: maxInFlight, OnChange: f.clientChanged,
		AsksIdlest: opts.Switches.PollRaisesConnectionError,
	})
	f.client.AddPartitions(opts.Partitions)
	for i := range opts.Addresses.Brokers {
		next := &session{fetcher: f, broker: model.BrokerID(i + 1), members: map[model.PartitionID]asked{}}
		next.answered = next.onResponse
		f.sessions = append(f.sessions, next)
	}
	return f
}

// addPartitions takes in, as unassigned, those of some partitions that are new to it. The client must have heard of them.
func (f *fetcher) addPartitions(ids ...model.PartitionID) {
	var added []*partition
	for _, id := range ids {
		if f.partition(id) == nil {
			added = append(added, &partition{id: id, name: f.client.Name(id), deserialize: f.config.Deserialize, pending: &f.pending, notBefore: f.process.Now()})
		}
	}
	if len(added) > 0 {
		f.partitions = slices.SortedFunc(slices.Values(append(added, f.partitions...)), byID)
	}
}

func byID(p, q *partition) int { return cmp.Compare(p.id, q.id) }

// wake has the owner poll once the current event is over.
func (f *fetcher) wake() { f.alarm.NoLaterThan(f.process.Now()) }

func (f *fetcher) clientChanged() {
	f.markAllPending()
	f.wake()
}

// partition returns nil for one that the consumer has never been given.
func (f *fetcher) partition(id model.PartitionID) *partition {
	if len(f.partitions) == 0 {
		return nil
	}
	if i := int(id - f.partitions[0].id); i >= 0 && i < len(f.partitions) && f.partitions[i].id == id {
		return f.partitions[i]
	}
	i, found := slices.BinarySearchFunc(f.partitions, id, func(p *partition, id model.PartitionID) int { return int(p.id - id) })
	if !found {
		return nil
	}
	return f.partitions[i]
}

// next returns the partition whose records have waited longest, or nil.
func (f *fetcher) next() *partition {
	for len(f.ready) > 0 {
		if p := f.ready[0]; p.buffered {
			return p
		}
		f.ready = slices.Delete(f.ready, 0, 1)
	}
	return nil
}

// reachable reports whether a request for a partition can be sent now. If not, the
// owner is woken when that may have changed.
func (f *fetcher) reachable(p *partition) bool {
	switch {
	case f.process.Now() < p.notBefore:
		f.alarm.NoLaterThan(p.notBefore)
		return false
	case !p.leader.Known(), f.settings.DetectTruncation && p.leader.Epoch < p.position.Epoch:
		f.client.NoteRefusal()
		f.client.Refresh()
		return false
	default:
		return f.client.Channel(p.leader.Broker).Ready()
	}
}

func (f *fetcher) backOff(p *partition) {
	f.client.NoteRefusal()
	p.notBefore = f.process.Now() + f.client.RetryBackoff(p.failures)
	p.failures++
	p.markPending()
}

// sendFetches asks each idle broker for its partitions that have nothing buffered. The application is about to get inHand.
func (f *fetcher) sendFetches(inHand []Delivery) {
	f.review()
	for _, s := range f.sessions {
		if !s.busy && len(s.changed)+len(s.members) > 0 && !f.worksOff(s.broker, inHand) {
			s.send()
		}
	}
}

// worksOff reports whether the next fetch from a broker waits for the application ([model.ClientSwitches.OneBatchAtATime]).
func (f *fetcher) worksOff(broker model.BrokerID, inHand []Delivery) bool {
	if !f.config.Switches.OneBatchAtATime {
		return false
	}
	return len(inHand) > 0 && inHand[0].from.fetchedFrom == broker ||
		slices.ContainsFunc(f.ready, func(p *partition) bool { return p.buffered && p.fetchedFrom == broker })
}

func (f *fetcher) onFetched(p *partition, from model.BrokerID, r *wire.FetchResult) {
	if p.hidden != nil {
		p.hidden.lastStable = r.LastStable
	}
	switch {
	case f.settings.Rack != "" && f.changesReplica(p, from, r):
	case r.Error == wire.OffsetOutOfRange:
		p.outOfRange = true
		p.markPending()
	case r.Error != wire.None:
		p.markPending()
		if !f.client.Hint(p.id, r.CurrentLeader) {
			f.refused(p, r.Error)
		}
	case len(r.Records) == 0:
		p.failures = 0
	case p.decode(r.Records, r.Aborted, &f.scratch):
		p.failures, p.pastEnd, p.fetchedFrom = 0, false, from
		p.version++ // a fetch from an earlier leader may still be out
		f.ready = append(f.ready, p)
		p.markPending()
	default:
		f.refused(p, wire.CorruptMessage)
	}
}

// refused handles a broker's error for a partition: the fetcher backs off, and refreshes its metadata in case the
// leader has moved.
func (f *fetcher) refused(p *partition, err wire.Error) {
	if p.failures == 0 {
		f.process.Tracef("cannot read %v from broker %d: %v", p.name, p.leader.Broker, err)
	}
	f.backOff(p)
	f.client.Refresh()
}
