package metadata

import (
	"iter"
	"strings"

	"github.com/kafkasim/kafkasim/model"
)

// Image is the cluster as a snapshot and the metadata log describe it, up to an offset.
// Only records change it. The zero value knows nothing.
type Image struct {
	offset     Offset
	features   Features
	idBlocks   int64
	brokers    []*Broker // from broker 1; nil until the broker registers
	topics     []*Topic  // in order of their first creation; nil while one is deleted
	topicIndex map[string]int
	// dotted has the topics with a period in their names, under those names with underscores in its place.
	dotted     map[string]string
	removed    []*Topic // in order of deletion
	creations  int
	partitions Table[partitionEntry]
	existing   int // how many of those are not deleted
	configs
}

type partitionEntry struct {
	topic   *Topic
	index   int        // into topic.Partitions
	state   *Partition // nil until the controller has named the first leader, and once the topic is deleted
	deleted bool
}

// Load takes in the records of a snapshot, which have no offsets.
func (im *Image) Load(snapshot []Record) {
	for _, r := range snapshot {
		im.replay(r)
	}
}

// Apply takes in the log's next record.
func (im *Image) Apply(r Record) {
	im.replay(r)
	im.offset++
}

func (im *Image) replay(r Record) {
	switch {
	case r.Partition != nil:
		// A quorum that has lost its log can send a broker the partitions of a topic that the broker never heard of.
		if im.TopicOf(r.Partition.ID) != nil {
			im.partitions.At(r.Partition.ID).state = r.Partition
		}
	case r.Broker != nil:
		for len(im.brokers) < int(r.Broker.ID) {
			im.brokers = append(im.brokers, nil)
		}
		im.brokers[r.Broker.ID-1] = r.Broker
	case r.Topic != nil:
		im.replayTopic(r.Topic)
	case r.ProducerIDBlocks > 0:
		im.idBlocks = r.ProducerIDBlocks
	case r.RemoveTopic != "":
		im.removeTopic(r.RemoveTopic)
	case r.Config != nil:
		im.replayConfig(r.Config)
	case r.Throttle != nil:
		im.replayThrottle(r.Throttle)
	default:
		if im.features.MetadataVersion != "" {
			im.alterations++
		}
		im.features = *r.Features
	}
}

func (im *Image) removeTopic(name string) {
	t := im.Topic(name)
	im.removed, im.existing = append(im.removed, t), im.existing-len(t.Partitions)
	if unified := unify(name); im.dotted[unified] == name {
		delete(im.dotted, unified)
	}
	for _, p := range t.Partitions {
		entry := im.partitions.At(p.ID)
		entry.state, entry.deleted = nil, true
		im.replayThrottle(&Throttle{Partition: p.ID})
	}
	im.topics[im.topicIndex[name]] = nil
	im.dropTopic(name)
}

func (im *Image) replayTopic(t *Topic) {
	if im.topicIndex == nil {
		im.topicIndex, im.dotted = map[string]int{}, map[string]string{}
	}
	if im.existing += len(t.Partitions); im.Topic(t.Name) != nil {
		im.existing -= len(im.Topic(t.Name).Partitions)
	} else if im.creations++; t.Created {
		im.setOwn(t.Name, t.Settings)
	}
	if unified := unify(t.Name); unified != t.Name {
		im.dotted[unified] = t.Name
	}
	if i, known := im.topicIndex[t.Name]; known {
		im.topics[i] = t
	} else {
		im.topicIndex[t.Name], im.topics = len(im.topics), append(im.topics, t)
	}
	for i := len(t.Partitions) - 1; i >= 0; i-- { // from the end, so that the table grows once
		entry := im.partitions.At(t.Partitions[i].ID)
		entry.topic, entry.index = t, i
	}
}

// Offset is the number of the log's records that the image has taken in.
func (im *Image) Offset() Offset { return im.offset }

// Features returns the finalized feature levels.
func (im *Image) Features() Features { return im.features }

// ProducerIDBlocks is how many blocks of producer ids have been given out.
func (im *Image) ProducerIDBlocks() int64 { return im.idBlocks }

// Broker returns a broker's registration, or nil.
func (im *Image) Broker(id model.BrokerID) *Broker {
	if uint(id-1) < uint(len(im.brokers)) {
		return im.brokers[id-1]
	}
	return nil
}

// Brokers yields the registrations in order of id.
func (im *Image) Brokers() iter.Seq[*Broker] {
	return func(yield func(*Broker) bool) {
		for _, b := range im.brokers {
			if b != nil && !yield(b) {
				return
			}
		}
	}
}

// Topic returns the topic with a name, or nil.
func (im *Image) Topic(name string) *Topic {
	if i, known := im.topicIndex[name]; known {
		return im.topics[i]
	}
	return nil
}

// HasHad reports whether there is a topic with a name, or was one.
func (im *Image) HasHad(name string) bool {
	_, known := im.topicIndex[name]
	return known
}

func unify(name string) string { return strings.ReplaceAll(name, ".", "_") }

// Colliding returns a topic that would have the same names of metrics as a topic with this name, or "".
func (im *Image) Colliding(name string) string {
	if im.Topic(unify(name)) != nil {
		return unify(name)
	}
	return im.dotted[unify(name)]
}

// Creations counts the topics that there are or have been.
func (im *Image) Creations() int { return im.creations }

// Removed returns the topics that have been deleted, in order of deletion.
func (im *Image) Removed() []*Topic { return im.removed }

// PartitionCount counts the partitions of the topics that exist.
func (im *Image) PartitionCount() int { return im.existing }

// UserTopics yields all but the internal topics, in order of creation.
func (im *Image) UserTopics() iter.Seq[*Topic] {
	return func(yield func(*Topic) bool) {
		for _, t := range im.topics {
			if t != nil && !t.Internal() && !yield(t) {
				return
			}
		}
	}
}

// NextPartitionID is the lowest id that no topic has taken.
func (im *Image) NextPartitionID() model.PartitionID { return im.partitions.end() }

// Deleted reports whether a partition's topic has been deleted.
func (im *Image) Deleted(id model.PartitionID) bool { return im.partitions.Get(id).deleted }

// Exists reports whether the image has heard of a partition, and not of its deletion.
func (im *Image) Exists(id model.PartitionID) bool { return im.TopicOf(id) != nil && !im.Deleted(id) }

// TopicOf returns a partition's topic, also a deleted one, or nil if the image has not heard of the partition.
func (im *Image) TopicOf(id model.PartitionID) *Topic { return im.partitions.Get(id).topic }

// Assignment returns the number and the first replicas of a partition that the image has heard of.
func (im *Image) Assignment(id model.PartitionID) Assignment {
	entry := im.partitions.Get(id)
	return entry.topic.Partitions[entry.index]
}

// Name returns the name of a partition that the image has heard of.
func (im *Image) Name(id model.PartitionID) model.TopicPartition {
	return model.TopicPartition{Topic: im.TopicOf(id).Name, Partition: im.Assignment(id).Number}
}

// PartitionID returns the id of the partition with a name, or model.NoPartition.
func (im *Image) PartitionID(name model.TopicPartition) model.PartitionID {
	return im.Topic(name.Topic).PartitionID(name.Partition)
}

// Partition returns a partition's state, or nil until the controller has named its first leader.
func (im *Image) Partition(id model.PartitionID) *Partition { return im.partitions.Get(id).state }

// Partitions yields the states in order of id. The caller may apply records to them meanwhile.
func (im *Image) Partitions() iter.Seq[*Partition] {
	return func(yield func(*Partition) bool) {
		for i := range im.partitions.values {
			if p := im.partitions.values[i].state; p != nil && !yield(p) {
				return
			}
		}
	}
}

// AnyPartition reports whether the state of some partition matches.
func (im *Image) AnyPartition(matches func(*Partition) bool) bool {
	for p := range im.Partitions() {
		if matches(p) {
			return true
		}
	}
	return false
}

// Leader is who leads a partition.
func (im *Image) Leader(id model.PartitionID) Leader { return im.Partition(id).CurrentLeader() }

// OffsetsPartition is the partition whose leader coordinates a group, or model.NoPartition.
func (im *Image) OffsetsPartition(group string) model.PartitionID {
	return im.Topic(OffsetsTopic).PartitionFor(group)
}

// TransactionPartition is the partition whose leader coordinates a transactional id, or model.NoPartition.
func (im *Image) TransactionPartition(id string) model.PartitionID {
	return im.Topic(TransactionTopic).PartitionFor(id)
}
