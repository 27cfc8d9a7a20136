package group

import (
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/model"
)

// note tells the recorder what the coordinator has done.
func (g *group) note(kind model.GroupEventKind, offset model.Offset) {
	g.record(model.GroupEvent{Kind: kind, Offset: offset})
}

// noteMember tells the recorder what the coordinator is about to do with a member.
func (g *group) noteMember(kind model.GroupEventKind, id wire.MemberID) {
	g.record(model.GroupEvent{Kind: kind, Offset: model.NoOffset, MemberID: string(id)})
}

func (g *group) noteDeleted(ids []model.PartitionID, err wire.Error) {
	for _, id := range ids {
		if err == wire.None {
			g.shard.recorder.OffsetDeleted(g.process, id, g.shard.config.ID, g.name)
		}
	}
}

func (g *group) record(e model.GroupEvent) {
	partition := g.shard.id
	if g.shard.DescribesTopics {
		partition = model.NoPartition // the stand-in for ZooKeeper keeps its groups in none
	}
	if e.Generation, e.Members = int32(g.generation), int32(len(g.members)); g.consumers != nil {
		e.Generation, e.Members = int32(g.consumers.Epoch), int32(len(g.consumers.members))
	}
	g.shard.recorder.GroupEvent(g.process, partition, g.shard.config.ID, g.name, e)
}

func (g *group) probe(probe model.Probe) { g.shard.recorder.Probe(g.process, probe, model.NoPartition) }
