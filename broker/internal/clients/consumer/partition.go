package consumer

import (
	"cmp"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/metadata"
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/record"
	"github.com/kafkasim/kafkasim/model"
)

// Position is the next offset to read, and the leader epoch of the record before it.
type Position struct {
	Offset model.Offset
	Epoch  model.LeaderEpoch
}

var noPosition = Position{model.NoOffset, model.NoEpoch}

// fetchState is how far a partition is from being read, as in Java's SubscriptionState.
type fetchState uint8

const (
	unassigned   fetchState = iota
	revoking                // the member reads no more of it, and gives it up after a commit
	initializing            // it needs the committed offset
	resetting               // it needs the earliest or the latest offset
	validating              // it needs the leader's word that the position is still in the log
	fetching
)

// partition is a consumer's view of one partition.
type partition struct {
	id          model.PartitionID
	name        model.TopicPartition
	deserialize Deserializer
	state       fetchState
	position    Position
	leader      metadata.Leader // the one that requests go to
	// preferred, unless it is 0, is the follower that fetches go to until preferredUntil (KIP-392).
	preferred      model.BrokerID
	preferredUntil time.Duration
	// version rises whenever the answers to earlier requests no longer apply.
	version    int
	asking     bool // for the offset that its state needs
	outOfRange bool
	pastEnd    bool // it waits for the log to grow to its position
	notBefore  time.Duration
	failures   int
	reset      reset
	session    *session // the one that should fetch it, as of the last poll, or nil
	pending    *pendingList
	isPending  bool // it is in that list

	// buffer[taken:] is fetched and not yet polled, and end is the position after it.
	buffer    []fetched
	taken     int
	end       Position
	buffered  bool
	hidden    *hidden       // nil except in ReadAll
	fetchedAt time.Duration // when the fetch that filled the buffer was sent
	// fetchedFrom is the broker that answered that fetch.
	fetchedFrom model.BrokerID

	assignments int          // counts the times that it was assigned
	delivered   bool         // the application has been given a record since the partition was assigned
	committed   model.Offset // the last that this owner read or wrote
	unfinished  int          // records in the application's hands
}

// reset is a move to an offset that the leader has to name.
type reset struct {
	kind  model.ConsumerOpKind // OpResetEarliest, OpResetLatest or OpSeek
	floor model.Offset         // where a seek goes, unless the log starts later
}

type fetched struct {
	model.Entry
	Key   model.KeyID
	epoch model.LeaderEpoch
}

// Deserializer tells which of the run's records, with which key, a consumer has fetched.
type Deserializer func(model.PartitionID, *record.Record) (model.RecordID, model.KeyID)

// hidden is what fetches held that a read_committed consumer never returns: aborted records and transaction
// markers.
type hidden struct {
	aborted    []model.Entry
	markers    []model.Offset
	lastStable model.Offset // as the leader last reported it
}

// enter forgets whatever was fetched or asked in the earlier state.
func (p *partition) enter(state fetchState) {
	p.state = state
	p.version++
	p.asking, p.outOfRange, p.pastEnd, p.buffered = false, false, false, false
	p.markPending()
}

func (p *partition) startReset(r reset) {
	p.reset, p.position = r, noPosition
	p.enter(resetting)
}

func (p *partition) positioned() bool { return p.state >= validating }

// decode buffers the records from the position on, up to the first batch that is
// damaged. It reports whether that gets the consumer any further.
func (p *partition) decode(batches record.Batches, aborted []wire.AbortedTransaction, scratch *[]record.Record) bool {
	p.buffer, p.taken, p.end = p.buffer[:0], 0, p.position
	slices.SortFunc(aborted, func(a, b wire.AbortedTransaction) int { return cmp.Compare(a.First, b.First) })
	aborting := map[record.ProducerID]bool{} // the producers whose aborted transactions have begun, and not yet ended
	for _, batch := range batches.All() {
		if batch.LastOffset() < p.end.Offset {
			continue
		}
		if !batch.Intact() {
			break
		}
		records, err := batch.Records((*scratch)[:0])
		if *scratch = records; err != nil {
			break
		}
		for ; len(aborted) > 0 && aborted[0].First <= batch.LastOffset(); aborted = aborted[1:] {
			aborting[aborted[0].Producer] = true
		}
		if batch.Control() {
			delete(aborting, batch.Producer().ID)
		}
		p.keep(batch, records, batch.Transactional() && aborting[batch.Producer().ID])
		p.end = Position{batch.LastOffset() + 1, batch.LeaderEpoch()}
	}
	p.buffered = p.end != p.position
	return p.buffered
}

// keep buffers a batch's records, unless it is a marker or its transaction was aborted.
func (p *partition) keep(batch record.Batch, records []record.Record, aborted bool) {
	for i := range records {
		switch r := &records[i]; {
		case r.Offset < p.end.Offset:
		case !batch.Control() && !aborted:
			id, key := p.deserialize(p.id, r)
			p.buffer = append(p.buffer, fetched{model.Entry{Offset: r.Offset, Record: id}, key, batch.LeaderEpoch()})
		case p.hidden == nil:
		case aborted:
			id, _ := p.deserialize(p.id, r)
			p.hidden.aborted = append(p.hidden.aborted, model.Entry{Offset: r.Offset, Record: id})
		default:
			p.hidden.markers = append(p.hidden.markers, r.Offset)
		}
	}
}

// take returns buffered records, which are good until the next fetch is answered,
// and moves past them. After the last it also moves past markers and compacted records.
func (p *partition) take(limit int) []fetched {
	records := p.buffer[p.taken:]
	if len(records) <= limit {
		p.position, p.buffered = p.end, false
		p.markPending()
		return records
	}
	p.taken += limit
	p.position = Position{records[limit-1].Offset + 1, records[limit-1].epoch}
	return records[:limit]
}
