package group

import "github.com/kafkasim/kafkasim/model"

// note tells the recorder what the coordinator has done.
func (g *group) note(kind model.GroupEventKind, offset model.Offset) {
	g.shard.recorder.GroupEvent(g.process, g.shard.partition(), g.shard.config.ID, g.name,
		model.GroupEvent{Kind: kind, Generation: int32(g.generation), Members: int32(len(g.members)), Offset: offset})
}

func (s *shard) noteReplay() {
	if s.partition() != model.NoPartition {
		s.recorder.Step(s.process, model.StepReplayed, s.id, s.config.ID)
	}
}

// partition is the one whose log holds the groups. The stand-in for ZooKeeper has none.
func (s *shard) partition() model.PartitionID {
	if s.DescribesTopics {
		return model.NoPartition
	}
	return s.id
}
