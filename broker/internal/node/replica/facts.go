package replica

import (
	"slices"

	"github.com/kafkasim/kafkasim/broker/internal/metadata"
	"github.com/kafkasim/kafkasim/broker/internal/node/log"
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/record"
	"github.com/kafkasim/kafkasim/model"
)

// This file tells the recorder what a replica does. Nothing here bears on the protocol.

func (p *partition) note(kind model.ClusterEventKind, to model.Offset) {
	p.m.recorder.Event(p.m.process, model.ClusterEvent{
		Kind: kind, Partition: p.id, Broker: p.m.id, Epoch: p.state.LeaderEpoch, To: to,
		LogStart: p.log.Start(), LogEnd: p.log.End(), HighWatermark: p.log.HighWatermark(), Flushed: p.log.Flushed(), Spans: p.log.Spans(), Disk: p.log.Disk(),
	})
}

// noteStep returns the step for the caller to complete.
func (p *partition) noteStep(kind model.StepKind) *model.ClusterStep {
	step := p.m.recorder.Step(p.m.process, kind, p.id, p.m.id)
	step.Epoch, step.Decision = p.state.LeaderEpoch, int32(p.state.PartitionEpoch)
	return step
}

func (p *partition) noteAppend(part *wire.ProducePartition, acks model.Acks, at log.Appended) {
	kind := model.StepLeaderWrite
	if at.Duplicate {
		kind = model.StepDuplicate
	}
	step := p.noteStep(kind)
	step.First, step.End, step.Index, step.Acks = at.First, at.Last+1, part.Attempt-1, acks
	noteContent(step, part.Batch)
	if producer := part.Batch.Producer(); part.Attempt > 0 && !at.Duplicate {
		p.m.recorder.Append(model.LeaderAppend{
			At: p.m.process.Now(), Attempt: part.Attempt - 1, Epoch: p.state.LeaderEpoch, First: at.First,
			ProducerID: int64(producer.ID), ProducerEpoch: producer.Epoch, Sequence: int32(part.Batch.BaseSequence()),
		})
	}
}

func (m *Manager) noteRefusal(part *wire.ProducePartition, acks model.Acks) {
	m.noteBatch(model.StepRefused, part, acks)
}

func (m *Manager) noteReceipt(request *wire.ProduceRequest) {
	if request.Acks == model.AcksNone {
		for i := range request.Partitions {
			m.noteBatch(model.StepReceived, &request.Partitions[i], request.Acks)
		}
	}
}

func (m *Manager) noteBatch(kind model.StepKind, part *wire.ProducePartition, acks model.Acks) {
	if part.Attempt > 0 || m.image.TopicOf(part.Partition) != nil { // a client can hear of a new partition before this broker
		step := m.recorder.Step(m.process, kind, part.Partition, m.id)
		step.Index, step.Acks = part.Attempt-1, acks
		noteContent(step, part.Batch)
	}
}

func noteContent(step *model.ClusterStep, b record.Batch) {
	switch {
	case !b.Transactional():
		return
	case !b.Control():
		step.Content = model.TransactionalRecords
	case b.Marker().Commit:
		step.Content = model.CommitMarker
	default:
		step.Content = model.AbortMarker
	}
	step.ProducerID = int64(b.Producer().ID)
}

func (p *partition) noteHighWatermark() {
	p.noteStep(model.StepHighWatermark).End = p.log.HighWatermark()
}

func (p *partition) noteFollowerEpoch(f *follower, epoch metadata.BrokerEpoch) {
	if epoch != f.brokerEpoch && p.m.config.Switches.ISRBrokerEpochs {
		step := p.noteStep(model.StepFollowerEpoch)
		step.Index, step.End = int32(f.id), model.Offset(epoch)
	}
}

func (p *partition) noteFetchError(request *wire.FetchRequest, offset model.Offset, err wire.Error) {
	if err == wire.OffsetOutOfRange && request.Replica == model.NoBroker {
		p.noteStep(model.StepOutOfRange).First = offset
	}
}

func (p *partition) noteEpochEnd(asked model.LeaderEpoch, end wire.EpochEnd) {
	if !end.Defined {
		p.noteStep(model.StepUnknownEpoch).Epoch = asked
	}
}

func (p *partition) probe(probe model.Probe) { p.m.recorder.Probe(p.m.process, probe, p.id) }

func (p *partition) noteReplay() {
	step := p.noteStep(model.StepReplayed)
	step.First, step.End = p.log.Hidden()
}

func (p *partition) noteProposal(isr []model.BrokerID) {
	for _, id := range p.state.Replicas {
		if slices.Contains(isr, id) != slices.Contains(p.state.ISR, id) {
			p.noteStep(model.StepISRProposal).Index = int32(id)
		}
	}
}
