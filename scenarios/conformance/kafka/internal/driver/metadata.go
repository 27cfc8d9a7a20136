//go:build linux

package driver

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios/internal/recorded"
)

// decision is a partition's leader and ISR from some time on.
type decision struct {
	at time.Time
	model.TopicPartition
	Leader model.BrokerID   `json:"leader"`
	ISR    []model.BrokerID `json:"isr"`
}

func (r *run) states() ([]recorded.State, error) {
	decisions, err := r.decisions()
	var states []recorded.State
	for _, d := range decisions {
		if id := r.partitionID(d.TopicPartition); id != model.NoPartition {
			states = append(states, recorded.State{At: d.at.Sub(r.zero), Partition: id, Leader: d.Leader, ISR: d.ISR})
		}
	}
	return states, err
}

// currentStates returns the latest state of each partition.
func (r *run) currentStates() ([]recorded.State, error) {
	states, err := r.states()
	current := make([]recorded.State, len(r.partitions))
	for _, s := range states {
		current[s.Partition] = s
	}
	return current, err
}

func (r *run) outOfSync() (stragglers []model.Straggler, err error) {
	current, err := r.currentStates()
	for id, s := range current {
		p := r.partitions[id]
		// The ISR is to hold exactly the replicas whose brokers are still there.
		amiss := func(id model.BrokerID) bool { return slices.Contains(s.ISR, id) == r.machine(brokerTarget(id)).gone }
		if s.Leader == model.NoBroker || slices.ContainsFunc(p.Replicas, amiss) {
			stragglers = append(stragglers, model.Straggler{Partition: model.PartitionID(id), Group: -1, Reason: fmt.Sprintf("%v is at %v", p.TopicPartition, s)})
		}
	}
	return stragglers, err
}

// decisions returns every decision so far, from the controller's own log, since asking a broker would
// miss brief ones. No run is long enough to begin a second file.
func (r *run) decisions() ([]decision, error) {
	if r.zooKeeper != nil {
		data, err := os.ReadFile(filepath.Join(r.zooKeeper.disk.dirs[0], "version-2", "log.1"))
		if err != nil {
			return nil, err
		}
		return zooKeeperDecisions(data)
	}
	data, err := r.metadataLog()
	return quorumDecisions(data), err
}

var stateNode = regexp.MustCompile(`(?s)/brokers/topics/([\w.-]+)/partitions/(\d+)/state.{2,4}(\{"[^}]*\})`)

// zooKeeperDecisions reads a transaction log: a header, and then for each transaction a checksum,
// a length, the ids of its session, request and transaction, its time, its body and a closing byte.
func zooKeeperDecisions(data []byte) ([]decision, error) {
	var decisions []decision
	for in := (kbin.Reader{Src: data[min(16, len(data)):]}); ; in.Int8() {
		in.Int64()
		txn := in.Span(int(in.Int32()))
		if len(txn) < 28 {
			return decisions, nil
		}
		for _, match := range stateNode.FindAllSubmatch(txn, -1) {
			d := decision{at: time.UnixMilli(int64(binary.BigEndian.Uint64(txn[20:])))}
			d.TopicPartition = model.TopicPartition{Topic: string(match[1]), Partition: int32(number(string(match[2])))}
			if err := json.Unmarshal(match[3], &d); err != nil {
				return nil, err
			}
			decisions = append(decisions, d)
		}
	}
}

// The types of metadata record, and the tags of a PartitionChangeRecord.
const (
	topicRecord, partitionRecord, partitionChangeRecord = 2, 3, 5
	isrTag, leaderTag                                   = 0, 1
)

func quorumDecisions(data []byte) (decisions []decision) {
	names, last := map[[16]byte]string{}, map[model.TopicPartition]decision{}
	eachRecord(data, func(batch *kmsg.RecordBatch, record *kmsg.Record) {
		in := &kbin.Reader{Src: record.Value}
		_, kind, _ := in.Uvarint(), in.Uvarint(), in.Uvarint()
		if kind == topicRecord {
			name := in.CompactString()
			names[in.Uuid()] = name
		}
		if kind != partitionRecord && kind != partitionChangeRecord {
			return
		}
		p := model.TopicPartition{Partition: in.Int32(), Topic: names[in.Uuid()]}
		d := last[p]
		d.at, d.TopicPartition = time.UnixMilli(batch.MaxTimestamp), p
		if kind == partitionRecord {
			_, d.ISR, _, _ = brokerIDs(in), brokerIDs(in), brokerIDs(in), brokerIDs(in)
			d.Leader = model.BrokerID(in.Int32())
		} else {
			d.change(in)
		}
		last[p], decisions = d, append(decisions, d)
	})
	return decisions
}

func (d *decision) change(in *kbin.Reader) {
	for range in.Uvarint() {
		switch tag, field := in.Uvarint(), (&kbin.Reader{Src: in.Span(int(in.Uvarint()))}); tag {
		case isrTag:
			d.ISR = brokerIDs(field)
		case leaderTag:
			d.Leader = model.BrokerID(field.Int32())
		}
	}
}

func brokerIDs(in *kbin.Reader) (ids []model.BrokerID) {
	for range in.CompactArrayLen() {
		ids = append(ids, model.BrokerID(in.Int32()))
	}
	return ids
}

// Batches and the older messages agree in the attributes that name a codec, and in where their length ends.
const codecBits, lengthEnd = 7, 12

var decompressor = kgo.DefaultDecompressor()

// eachRecord visits the records of batches. It skips control batches, and a last one that is cut short.
func eachRecord(data []byte, visit func(*kmsg.RecordBatch, *kmsg.Record)) {
	const control = 1 << 5
	for batch := new(kmsg.RecordBatch); batch.ReadFrom(data) == nil; data = data[lengthEnd+batch.Length:] {
		rest, err := decompressor.Decompress(batch.Records, kgo.CompressionCodecType(batch.Attributes&codecBits))
		for err == nil && len(rest) > 0 && batch.Attributes&control == 0 {
			var record kmsg.Record
			if record.ReadFrom(rest) != nil {
				return
			}
			visit(batch, &record)
			rest = rest[kbin.VarintLen(record.Length)+int(record.Length):]
		}
	}
}
