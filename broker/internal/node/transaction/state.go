package transaction

import (
	"cmp"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/record"
	"github.com/kafkasim/kafkasim/model"
)

type phase = kmsg.TransactionState

const (
	empty          = kmsg.TransactionStateEmpty
	ongoing        = kmsg.TransactionStateOngoing
	prepareCommit  = kmsg.TransactionStatePrepareCommit
	prepareAbort   = kmsg.TransactionStatePrepareAbort
	completeCommit = kmsg.TransactionStateCompleteCommit
	completeAbort  = kmsg.TransactionStateCompleteAbort
)

// state is what is stored for a transactional id. Its zero phase is Empty.
type state struct {
	producer         record.Producer
	phase            phase
	partitions       []model.PartitionID
	timeout          time.Duration
	started, updated record.Timestamp
	// bumped says that the producer of the last epoch may ask for this one, having missed the answer or the abort. It is not stored.
	bumped bool
	// beforeV2 says that an older client ended the transaction, and kept its epoch, where transaction.version is 2.
	beforeV2 bool
	// When the epochs of an id run out, nextID replaces it once the transaction is complete, and previousID remembers it. 0 is none.
	nextID, previousID record.ProducerID
}

// follows reports whether the identity is the one that comes after p.
func (s *state) follows(p record.Producer) bool {
	return s.producer == record.Producer{ID: p.ID, Epoch: p.Epoch + 1} || s.previousID > 0 && s.previousID == p.ID && p.Exhausted() && s.producer.Epoch == 0
}

// goesOnAs is the identity for the producer's next transaction.
func (s *state) goesOnAs() record.Producer {
	if s.nextID > 0 {
		return record.Producer{ID: s.nextID}
	}
	return s.producer
}

func (s *state) prepared() bool { return s.phase == prepareCommit || s.phase == prepareAbort }

// entry is one transactional id.
type entry struct {
	state
	shard   *shard
	id      string
	writing bool // the next state is being replicated
}

// transition moves to the next state once it is replicated.
//
// A write that times out stays in the log, and may take effect at the next load. Like Kafka, the coordinator goes
// on from the old state, so its next write for this id replaces the one that timed out.
func (e *entry) transition(next state, done func(wire.Error)) {
	s := e.shard
	e.writing, next.updated = true, s.now()
	s.broker.Append(s.id, e.encode(next), next.timeout, func(_ model.Offset, err wire.Error) {
		e.writing = false
		switch {
		case s.ended || err == wire.NotLeaderOrFollower || err == wire.KafkaStorageError:
			err = wire.NotCoordinator
		case err != wire.None:
			err = wire.CoordinatorNotAvailable
		default:
			e.state = next
			if e.noteState(); s.process.Tracing() {
				s.process.Tracef("transaction of %s is %v, in producer epoch %d", e.id, next.phase, next.producer.Epoch)
			}
		}
		done(err)
	})
}

// encode writes Kafka's own format, in version 1 only if the state needs it.
func (e *entry) encode(st state) record.Batch {
	key, value := kmsg.TxnMetadataKey{TransactionalID: e.id}, kmsg.NewTxnMetadataValue()
	value.ProducerID, value.ProducerEpoch, value.State, value.Topics = int64(st.producer.ID), st.producer.Epoch, st.phase, e.shard.byTopic(st.partitions)
	value.TimeoutMillis, value.StartTimestamp, value.LastUpdateTimestamp = int32(st.timeout.Milliseconds()), int64(st.started), int64(st.updated)
	if st.beforeV2 || st.nextID > 0 || st.previousID > 0 {
		value.Version, value.NextProducerID, value.PreviousProducerID = 1, int64(cmp.Or(st.nextID, -1)), int64(cmp.Or(st.previousID, -1))
		if !st.beforeV2 {
			value.ClientTransactionVersion = 2
		}
	}
	var b record.Builder
	b.Append(e.shard.now(), key.AppendTo(nil), value.AppendTo(nil))
	return b.Finish(record.Plain)
}

func (c *Coordinator) byTopic(partitions []model.PartitionID) (topics []kmsg.TxnMetadataValueTopic) {
	for _, id := range partitions {
		name := c.image.Name(id)
		i := slices.IndexFunc(topics, func(t kmsg.TxnMetadataValueTopic) bool { return t.Topic == name.Topic })
		if i < 0 {
			i, topics = len(topics), append(topics, kmsg.TxnMetadataValueTopic{Topic: name.Topic})
		}
		topics[i].Partitions = append(topics[i].Partitions, name.Partition)
	}
	return topics
}

// load replays the partition to its log end, and finishes the transactions that the
// last coordinator had decided.
func (s *shard) load() {
	if s.ended {
		return
	}
	for _, r := range s.latestRecords() {
		if r.Value != nil {
			s.replay(r)
		}
	}
	s.loaded = true
	for _, e := range s.entries {
		s.process.Tracef("coordinates the transactions of %s, loaded as %v", e.id, e.phase)
		e.noteState()
		if e.prepared() && !s.config.Bugs.ForgetPrepared {
			s.recorder.Probe(s.process, model.ProbeTransactionResumed, model.NoPartition)
			// The decision may not be replicated yet, and a marker cannot be taken back.
			e.persist(e.state, e.sendMarkers)
		}
	}
}

// latestRecords returns the last record of each id, in the order that the ids were made. An id that expired and
// came back is there once more. A record holds the id's whole state, so the earlier ones need not be decoded.
func (s *shard) latestRecords() (all []*record.Record) {
	byKey := map[string]*record.Record{}
	var records []record.Record
	for b := range s.broker.Batches(s.id) {
		if !b.Intact() || b.Control() { // a client can have a marker written anywhere
			continue
		}
		records, _ = b.Records(records[:0])
		for _, r := range records {
			latest := byKey[string(r.Key)]
			if latest == nil || latest.Value == nil {
				latest = &record.Record{}
				byKey[string(r.Key)], all = latest, append(all, latest)
			}
			*latest = r
		}
	}
	return all
}

func (s *shard) replay(r *record.Record) {
	var key kmsg.TxnMetadataKey
	var value kmsg.TxnMetadataValue
	if key.ReadFrom(r.Key) != nil || value.ReadFrom(r.Value) != nil {
		panic("transaction: cannot decode an intact record")
	}
	e := s.add(key.TransactionalID, state{
		producer: record.Producer{ID: record.ProducerID(value.ProducerID), Epoch: value.ProducerEpoch}, phase: value.State,
		timeout: time.Duration(value.TimeoutMillis) * time.Millisecond, started: record.Timestamp(value.StartTimestamp),
		updated: record.Timestamp(value.LastUpdateTimestamp),
	})
	if value.Version > 0 {
		e.beforeV2 = value.ClientTransactionVersion < 2
		e.nextID, e.previousID = record.ProducerID(max(value.NextProducerID, 0)), record.ProducerID(max(value.PreviousProducerID, 0))
	}
	for _, topic := range value.Topics {
		for _, number := range topic.Partitions {
			if id := s.image.PartitionID(model.TopicPartition{Topic: topic.Topic, Partition: number}); id != model.NoPartition {
				e.partitions = append(e.partitions, id)
			}
		}
	}
}

// persist tries a transition again and again, for as long as this is the coordinator.
func (e *entry) persist(next state, then func()) {
	if e.shard.ended {
		return
	}
	e.transition(next, func(err wire.Error) {
		if err == wire.None {
			then()
		} else {
			e.shard.process.After(markerBackoff, func() { e.persist(next, then) })
		}
	})
}
