package broker

import (
	"slices"

	"github.com/kafkasim/kafkasim/model"
)

// Events returns the events so far, without the survey of every replica that [Cluster.Facts] makes.
func (c *Cluster) Events() []model.ClusterEvent { return c.recorded.Facts.Events }

// Facts is what has happened inside the cluster, with the replicas and the consumers as they now stand.
func (c *Cluster) Facts() *model.Facts {
	var replicas []model.ReplicaState
	for state := range c.image.Partitions() {
		for _, broker := range state.Replicas {
			l := c.replica(state.ID, broker)
			if l == nil {
				continue
			}
			replicas = append(replicas, model.ReplicaState{
				Partition: state.ID, Broker: broker, Leader: broker == state.Leader, InSync: slices.Contains(state.ISR, broker),
				LogStart: l.Start(), HighWatermark: l.HighWatermark(), LogEnd: l.End(), LastStable: l.LastStable(), Existing: l.Existing(), Batches: l.Summary(),
			})
		}
	}
	c.recorder.Replicas(replicas)
	var members []model.MemberState
	for _, host := range slices.Concat(c.groups...) {
		if host.latest != nil && host.machine.Running() {
			members = append(members, host.latest.Standing())
		}
	}
	c.recorder.Members(members)
	return c.recorded.Facts
}

// Evidence ends the run. It returns the history and the facts, and gives their partitions and those of some samples the ids that a history has.
func (c *Cluster) Evidence(samples []model.ReplicaSample) (*model.History, *model.Facts) {
	facts, topics := c.Facts(), make([]string, len(c.setup.Topics))
	for i := range topics {
		topics[i] = c.setup.Topics[i].Name
	}
	c.recorder.Renumber(topics, samples)
	return c.History(), facts
}
