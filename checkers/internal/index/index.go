// Package index validates a history once, and arranges it by partition for the checkers.
package index

import (
	"time"

	"github.com/kafkasim/kafkasim/model"
)

// Run is a setup and its history, with the history's ids known to be in range.
// The exception is the record of an entry or a processing, which may be damaged.
type Run struct {
	skips     map[[2]int32][]*model.FailedProcessing // by group and record, once needed
	libraries []model.ClientSwitches                 // by group

	// Given is the setup with what operators made of it, and Setup its [Weakest] form.
	Setup, Given *model.Setup
	// AtStart is the weakest form of the setup before any operator's change.
	AtStart *model.Setup
	History *model.History
	// TopicOf is the index in Setup.Topics of each of the setup's own partitions.
	TopicOf []int
	// The indexes of the history's lists, by partition.
	Sends, Attempts, ConsumerOps Buckets

	// These are nil in a history without transactions, or without derivations.
	transactionOf []int32         // by record: one more than its transaction's index
	transactions  []int           // by topic: how many wrote to it
	origins       []time.Duration // by record

	newest []map[model.KeyID]model.Offset // by partition, once asked for
}

// New indexes a history, or says how it is malformed.
func New(setup *model.Setup, history *model.History) (*Run, error) {
	r := &Run{AtStart: Weakest(setup), Given: asRun(setup, history), History: history}
	if r.Setup = r.AtStart; r.Given != setup {
		r.Setup, setup = Weakest(r.Given), r.Given
	}
	for t := range setup.Topics {
		for range setup.Topics[t].Assignment {
			r.TopicOf = append(r.TopicOf, t)
		}
	}
	if err := r.validate(); err != nil {
		return nil, err
	}
	if err := r.indexTransactions(); err != nil {
		return nil, err
	}
	r.indexOrigins()
	n, h := len(r.TopicOf), history
	r.Sends = NewBuckets(n, len(h.Sends), func(i int) int { return int(h.Sends[i].Partition) })
	r.Attempts = NewBuckets(n, len(h.Attempts), func(i int) int { return int(h.Attempts[i].Partition) })
	r.ConsumerOps = NewBuckets(n, len(h.ConsumerOps), func(i int) int { return int(h.ConsumerOps[i].Partition) })
	return r, nil
}

// Own reports whether a partition belongs to one of the setup's topics.
func (r *Run) Own(p model.PartitionID) bool { return within(p, len(r.TopicOf)) }

// Offered reports whether a record is one that the workload offered.
func (r *Run) Offered(record model.RecordID) bool { return within(record, len(r.History.Sends)) }

// Config returns the settings of a partition's topic.
func (r *Run) Config(p model.PartitionID) *model.TopicConfig {
	if !r.Own(p) {
		return InternalConfig(r.Setup, &r.History.Partitions[p])
	}
	return &r.Setup.Topics[r.TopicOf[p]].Config
}

const offsetsTopic, transactionTopic = "__consumer_offsets", "__transaction_state"

// InternalConfig returns the settings of a partition of one of Kafka's own topics.
func InternalConfig(setup *model.Setup, p *model.Partition) *model.TopicConfig {
	if p.Topic == transactionTopic {
		return &setup.TransactionTopic
	}
	return &setup.OffsetsTopic
}

// Final returns a partition's final read, or nil if the partition never served it.
func (r *Run) Final(p model.PartitionID) *model.FinalRead {
	if reads := r.History.FinalReads; within(p, len(reads)) && reads[p].Served {
		return &reads[p]
	}
	return nil
}

func within[ID ~int32](id ID, n int) bool { return id >= 0 && int(id) < n }
