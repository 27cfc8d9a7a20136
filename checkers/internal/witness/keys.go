package witness

import (
	"math"
	"slices"

	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/checkers/internal/promise"
	"github.com/kafkasim/kafkasim/model"
)

// keysMoved is the witness that a topic grew between the moments at which two records of one key were given their partitions.
// A producer never forgets a partition, so the earlier record must precede its first one for any of the new partitions.
func (j *Judge) keysMoved(b finding.Breach) excuse {
	h, later := j.run.History, j.attemptsOf(b.Other.Record)
	topic, earlier := &j.run.Setup.Topics[j.run.TopicOf[b.OtherPartition]], &h.Sends[b.Record]
	end := topic.First + model.PartitionID(len(topic.Assignment))
	recreated, usedSince := j.run.LastOperation(model.DeleteTopic, b.OtherPartition, model.Never) != nil, model.RecordID(math.MaxInt32)
	if !j.bothHashRightly(b) {
		return excuse{}
	}
	for p := end - 1; p >= topic.First && len(later) > 0; p-- {
		f := j.run.CreatedBy(p)
		if f == nil || f.Verb != model.AddPartitions {
			continue
		}
		usedSince = min(usedSince, j.firstSend(earlier, p))
		firstNew := j.run.CreatedBy(p-1) != f
		if firstNew && *h.Partitions[p].Created <= h.Attempts[later[0]].Invoked && (recreated || b.Record < usedSince) {
			return excuse{promise.KeysMoved, f}
		}
	}
	return excuse{}
}

// source is one start of a producer, and a partition that it may write to.
type source struct {
	producer, incarnation int32
	partition             model.PartitionID
}

// firstSend returns the first record for a partition from the process that made a send, or the highest id.
func (j *Judge) firstSend(of *model.Send, p model.PartitionID) model.RecordID {
	if j.firstSends == nil {
		j.firstSends = map[source]model.RecordID{}
		for id, s := range slices.Backward(j.run.History.Sends) {
			j.firstSends[source{s.Producer, s.Incarnation, s.Partition}] = model.RecordID(id)
		}
	}
	if id, sent := j.firstSends[source{of.Producer, of.Incarnation, p}]; sent {
		return id
	}
	return math.MaxInt32
}

// bothHashRightly reports whether each of two records of one key went to a partition that the key once belonged in.
func (j *Judge) bothHashRightly(b finding.Breach) bool {
	sends, topic := j.run.History.Sends, &j.run.Setup.Topics[j.run.TopicOf[b.OtherPartition]]
	end := topic.First + model.PartitionID(len(topic.Assignment))
	return j.hashesTo(&sends[b.Record], topic.First, end) && j.hashesTo(&sends[b.Other.Record], topic.First, end)
}

// hashesTo reports whether a send's key belongs in its partition at some size that its topic had. The topic's partitions are from first to below end.
func (j *Judge) hashesTo(send *model.Send, first, end model.PartitionID) bool {
	partitions, hash := j.run.History.Partitions, j.run.Setup.Producers[send.Producer].Config.KeyHash
	for p := first; p < end; p++ {
		lastOfItsSize := p == end-1 || j.run.CreatedBy(p+1) != j.run.CreatedBy(p)
		if lastOfItsSize && hash.Partition(send.Key.AppendBytes(nil), int(partitions[p].Partition)+1) == int(partitions[send.Partition].Partition) {
			return true
		}
	}
	return false
}
