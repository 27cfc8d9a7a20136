package control

import (
	"fmt"
	"slices"

	"github.com/kafkasim/kafkasim/broker/internal/metadata"
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/model"
)

// maxCreatedPartitions bounds the partitions that clients may add to those of the snapshot, since a run keeps them all in memory.
const maxCreatedPartitions = 10_000

// createTopics answers a client's request, which a broker has passed on.
func (c *Controller) createTopics(r *wire.CreateTopicsRequest) *wire.CreateTopicsResponse {
	response := &wire.CreateTopicsResponse{}
	for _, topic := range r.Topics {
		result := c.createTopic(topic, r.ValidateOnly)
		result.Topic = wire.DescribeTopic(&c.image, topic.Name)
		response.Topics = append(response.Topics, result)
	}
	c.electFirstLeaders()
	return response
}

func (c *Controller) createTopic(asked model.Topic, validateOnly bool) wire.TopicResult {
	if c.image.Topic(asked.Name) != nil {
		return wire.TopicResult{Error: wire.TopicAlreadyExists, Message: "the topic exists already"}
	}
	topic, err := c.opts.ResolveTopic(asked)
	if err != nil {
		return wire.TopicResult{Error: wire.InvalidRequest, Message: err.Error()}
	}
	first := c.image.NextPartitionID()
	if left := maxCreatedPartitions - int(first-c.firstCreated); len(topic.Assignment) > left {
		return wire.TopicResult{Error: wire.PolicyViolation, Message: fmt.Sprintf(
			"clients may create %d partitions in all, and %d are left; name the topic in the scenario", maxCreatedPartitions, left)}
	}
	if !validateOnly {
		c.process.Tracef("creates the topic %s", topic.Name)
		c.decide(metadata.Record{Topic: metadata.NewTopic(&topic, first)})
	}
	return wire.TopicResult{}
}

// electFirstLeaders gives each new partition a leader and an ISR, from its replicas that are active.
// At the cluster's first start it waits for every broker, so that a run begins with full ISRs.
func (c *Controller) electFirstLeaders() {
	if c.image.Partition(0) == nil {
		if !c.opts.FirstStart {
			return
		}
		for i := range c.sessions {
			if !c.active(model.BrokerID(i + 1)) {
				return
			}
		}
	}
	for id := range c.image.NextPartitionID() {
		if c.image.Partition(id) != nil || c.image.TopicOf(id).Refused {
			continue
		}
		replicas := c.image.Assignment(id).Replicas
		if isr := slices.DeleteFunc(slices.Clone(replicas), func(b model.BrokerID) bool { return !c.active(b) }); len(isr) > 0 {
			p := &metadata.Partition{ID: id, Leader: isr[0], Replicas: replicas, ISR: isr, Election: model.ElectedAtCreation}
			c.assignDirectories(p, replicas...)
			c.decide(metadata.Record{Partition: p})
		}
	}
}
