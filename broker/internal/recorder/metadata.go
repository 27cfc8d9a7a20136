package recorder

import (
	"cmp"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/metadata"
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// MetadataLog takes all the records that a leader of the quorum knows to be committed, each with the position
// of its batch, and adds the new ones to the facts.
func (r *Recorder) MetadataLog(p *sim.Process, committed []metadata.Record, positions []wire.LogPosition) {
	image, shared := r.out.Metadata, min(len(r.positions), len(positions))
	for shared > 0 && r.positions[shared-1] != positions[shared-1] {
		shared--
	}
	if shared == len(positions) { // a leader can hear of a commit after its successor has
		return
	}
	if shared < len(r.positions) { // the quorum has lost records, and goes on from an earlier state
		*image = metadata.Image{}
		image.Load(r.snapshot)
		for _, record := range committed[:shared] {
			image.Apply(record)
		}
		r.listNewPartitions(new(p.Now())) // a log that began afresh can have other records at the same positions
	}
	r.positions = append(r.positions[:shared], positions[shared:]...)
	for _, record := range committed[shared:] {
		if record.Partition != nil {
			r.partitionChanged(p, image.Partition(record.Partition.ID), record.Partition)
		} else if record.Broker != nil {
			r.brokerChanged(p, image.Broker(record.Broker.ID), record.Broker)
		} else if record.RemoveTopic != "" {
			r.deleting(image.Topic(record.RemoveTopic), p.Now())
		}
		revision := image.Revision()
		if image.Apply(record); image.Revision() != revision {
			r.Changes(p, 0, image.Changes(0, model.Changes{}))
		}
		if record.Topic != nil {
			r.listNewPartitions(new(p.Now()))
		}
	}
	if r.out.OnDecision != nil {
		r.out.OnDecision()
	}
}

func (r *Recorder) deleting(topic *metadata.Topic, now time.Duration) {
	if r.out.OnDelete != nil {
		r.out.OnDelete(topic)
	}
	for _, p := range topic.Partitions {
		partition := &r.out.History.Partitions[p.ID]
		partition.Deleted = cmp.Or(partition.Deleted, &now) // a quorum that has lost metadata can delete it again
	}
}

func (r *Recorder) listNewPartitions(created *time.Duration) {
	image, history := r.out.Metadata, r.out.History
	for id := model.PartitionID(len(history.Partitions)); id < image.NextPartitionID(); id++ {
		history.Partitions = append(history.Partitions, model.Partition{TopicPartition: image.Name(id), Replicas: image.Assignment(id).Replicas, Created: created})
	}
}

// GroupName lists one of the setup's groups under the partition that holds its offsets.
func (r *Recorder) GroupName(group int, name string) {
	p := &r.out.History.Partitions[r.out.Metadata.OffsetsPartition(name)]
	p.Groups, r.groups[name] = append(p.Groups, group), int32(group)
}

// TransactionalID lists one of the setup's producers under the partition that holds the state of an id that it uses.
func (r *Recorder) TransactionalID(producer int, id string) {
	if p := &r.out.History.Partitions[r.out.Metadata.TransactionPartition(id)]; !slices.Contains(p.Producers, producer) {
		p.Producers = append(p.Producers, producer)
	}
}

var rareElections = map[model.Election]model.Probe{
	model.ElectedFromELR: model.ProbeEligibleLeader, model.ElectedLastKnown: model.ProbeLastKnownLeader, model.ElectedUnclean: model.ProbeUncleanElection,
}

func (r *Recorder) brokerChanged(p *sim.Process, old, next *metadata.Broker) {
	kind := model.StepInactive
	if old == nil || old.Incarnation != next.Incarnation {
		kind = model.StepRegistered
	} else if next.Active() {
		kind = model.StepActive
	}
	r.addStep(p.Now(), kind, model.NoPartition, next.ID)
}

func (r *Recorder) partitionChanged(p *sim.Process, old, next *metadata.Partition) {
	facts := r.out.Facts
	r.addStep(p.Now(), model.StepDecision, next.ID, next.Leader).Index = int32(len(facts.Decisions))
	facts.Decisions = append(facts.Decisions, model.Decision{
		At: p.Now(), Partition: next.ID, Leader: next.Leader, Epoch: next.LeaderEpoch, Election: next.Election,
		Replicas: next.Replicas, ISR: next.ISR, ELR: next.ELR,
	})
	event := func(kind model.ClusterEventKind, election model.Election) {
		r.Event(p, model.ClusterEvent{Kind: kind, Partition: next.ID, Broker: next.Leader, Epoch: next.LeaderEpoch, Election: election, ISR: next.ISR})
	}
	if old == nil || old.Leader != next.Leader {
		event(model.EventElected, next.Election)
		if next.Leader != model.NoBroker {
			r.Probe(p, model.ProbeElection, next.ID)
		}
		if probe, rare := rareElections[next.Election]; rare {
			r.Probe(p, probe, next.ID)
		}
	}
	if old != nil && !metadata.ContainsAll(next.ISR, old.ISR) {
		event(model.EventISRShrank, "")
		r.Probe(p, model.ProbeISRShrink, next.ID)
	}
	if old != nil && old.Leader == next.Leader && !metadata.ContainsAll(old.ISR, next.ISR) {
		event(model.EventISRGrew, "")
		r.Probe(p, model.ProbeISRExpand, next.ID)
	}
	if p.Tracing() {
		traceChange(p, r.out.Metadata.Name(next.ID), old, next)
	}
}

func traceChange(p *sim.Process, name model.TopicPartition, old, next *metadata.Partition) {
	switch {
	case next.Leader == model.NoBroker:
		p.Tracef("%v has no leader in epoch %d; ISR %v, ELR %v", name, next.LeaderEpoch, next.ISR, next.ELR)
	case old == nil || old.Leader != next.Leader:
		p.Tracef("%v elects broker %d (%s) for epoch %d; ISR %v, ELR %v", name, next.Leader, next.Election, next.LeaderEpoch, next.ISR, next.ELR)
	default:
		p.Tracef("%v has ISR %v, ELR %v, replicas %v", name, next.ISR, next.ELR, next.Replicas)
	}
}
