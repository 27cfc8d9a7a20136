package site

import (
	"fmt"
	"slices"
	"unicode/utf16"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// Kafka's own topics. Of their partitions, only those exist that something hashes to.
const (
	OffsetsTopic     = "__consumer_offsets"
	TransactionTopic = "__transaction_state"
)

// spareKey hashes to partition 0. In a cluster that is open to real clients, that one
// stands in for those that do not exist, since nobody knows what names they will bring.
const spareKey = ""

// internalTopic is how one of them is laid out.
type internalTopic struct {
	name                 string
	partitions, replicas int
	firstBroker          int
	config               model.TopicConfig
}

func (s *Site) addInternalTopics(placement sim.Rand) {
	setup, broker := s.Setup, &s.Setup.Broker
	offsets := newInternalTopic(OffsetsTopic, broker.OffsetsTopicPartitions, broker.OffsetsTopicReplicas, setup.OffsetsTopic)
	offsets.firstBroker = placement.IntN(setup.Brokers)
	states := newInternalTopic(TransactionTopic, broker.TransactionTopicPartitions, broker.TransactionTopicReplicas, setup.TransactionTopic)
	states.firstBroker = placement.IntN(setup.Brokers)
	addID := func(producer, member int) {
		if id := TransactionalID(&setup.Producers[producer], member); id != "" {
			if p := s.ensure(states, id); !slices.Contains(p.Producers, producer) {
				p.Producers = append(p.Producers, producer)
			}
		}
	}
	for g, group := range setup.Groups {
		p := s.ensure(offsets, group.Name)
		p.Groups = append(p.Groups, g)
		for member := 1; group.Output != nil && member <= group.Members; member++ {
			addID(*group.Output, member)
		}
	}
	for i := range setup.Producers {
		if !setup.Producers[i].Derived {
			addID(i, 0)
		}
	}
	if s.open {
		s.ensure(offsets, spareKey)
		s.ensure(states, spareKey)
	}
}

func newInternalTopic(name string, partitions, replicas int, config model.TopicConfig) *internalTopic {
	return &internalTopic{name: name, partitions: partitions, replicas: replicas, config: config}
}

// ensure returns the partition that a key hashes to, and adds it if need be.
func (s *Site) ensure(t *internalTopic, key string) *Partition {
	name := model.TopicPartition{Topic: t.name, Partition: HashToPartition(key, t.partitions)}
	if s.PartitionNamed(name) == model.NoPartition {
		s.add(t.name, int(name.Partition), s.place(t.firstBroker+int(name.Partition), t.replicas), &t.config)
	}
	return &s.Partitions[s.PartitionNamed(name)]
}

// OmittedLeaderships is one broker's share of the replicated partitions of Kafka's own topics that the model omits.
func (s *Site) OmittedLeaderships() int {
	omitted := func(topic string, partitions int) int {
		kept := slices.DeleteFunc(slices.Clone(s.Partitions[s.userPartitions:]), func(p Partition) bool { return p.Topic != topic })
		if len(kept) == 0 || len(kept[0].Replicas) == 1 {
			return 0
		}
		return partitions - len(kept)
	}
	config := &s.Setup.Broker
	return (omitted(OffsetsTopic, config.OffsetsTopicPartitions) + omitted(TransactionTopic, config.TransactionTopicPartitions)) / s.Setup.Brokers
}

// place takes the brokers that follow first, but a rack again only when all have had a turn.
func (s *Site) place(first, count int) []model.BrokerID {
	var replicas []model.BrokerID
	var racks []string
	for i, skipped := first, 0; len(replicas) < count; i++ {
		id, rack := model.BrokerID(i%s.Setup.Brokers+1), ""
		if s.Setup.Racks != nil {
			rack = s.Setup.Racks[id-1]
		}
		if slices.Contains(replicas, id) || rack != "" && slices.Contains(racks, rack) {
			if skipped++; skipped == s.Setup.Brokers {
				racks, skipped = nil, 0
			}
			continue
		}
		replicas, racks, skipped = append(replicas, id), append(racks, rack), 0
	}
	return replicas
}

// TransactionalID is a producer's id, or "". A group's output has one for each member.
func TransactionalID(p *model.ProducerSetup, member int) string {
	if p.Derived && p.Config.TransactionalID != "" {
		return fmt.Sprintf("%s-%d", p.Config.TransactionalID, member)
	}
	return p.Config.TransactionalID
}

// HasTransactions reports whether any producer has a transactional id, or a real one may.
func (s *Site) HasTransactions() bool {
	return slices.ContainsFunc(s.Partitions[s.userPartitions:], func(p Partition) bool { return p.Topic == TransactionTopic })
}

// OffsetsPartition is the partition whose leader coordinates a group.
func (s *Site) OffsetsPartition(group string) model.PartitionID {
	return s.internalPartition(OffsetsTopic, HashToPartition(group, s.Setup.Broker.OffsetsTopicPartitions))
}

// TransactionPartition is the partition whose leader coordinates a transactional id.
func (s *Site) TransactionPartition(id string) model.PartitionID {
	return s.internalPartition(TransactionTopic, HashToPartition(id, s.Setup.Broker.TransactionTopicPartitions))
}

func (s *Site) internalPartition(topic string, number int32) model.PartitionID {
	id := s.PartitionNamed(model.TopicPartition{Topic: topic, Partition: number})
	if id == model.NoPartition && s.open {
		return s.PartitionNamed(model.TopicPartition{Topic: topic})
	}
	return id
}

// JavaHash is Java's String.hashCode.
func JavaHash(text string) int32 {
	var hash int32
	for _, unit := range utf16.Encode([]rune(text)) {
		hash = 31*hash + int32(unit)
	}
	return hash
}

// HashToPartition places a text by [JavaHash]. It follows Kafka's Utils.abs, which takes the least int32 to 0.
func HashToPartition(key string, partitions int) int32 {
	hash := JavaHash(key)
	return max(hash, -hash, 0) % int32(partitions)
}
