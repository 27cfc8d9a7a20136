package group

import "github.com/kafkasim/kafkasim/model"

// note tells the recorder what the coordinator has done.
func (g *group) note(kind model.GroupEventKind, offset model.Offset) {
	partition := g.shard.id
	if g.shard.DescribesTopics {
		partition = model.NoPartition // the stand-in for ZooKeeper keeps its groups in none
	}
	g.shard.recorder.GroupEvent(g.process, partition, g.shard.config.ID, g.name,
		model.GroupEvent{Kind: kind, Generation: int32(g.generation), Members: int32(len(g.members)), Offset: offset})
}
