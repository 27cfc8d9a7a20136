package shrink

import (
	"slices"

	"github.com/kafkasim/kafkasim/model"
)

// plainerTopology offers fewer voters, voters on machines of their own, fewer disks, and brokers that are all alike.
func plainerTopology(t *Trial) []alternatives {
	var voters, disks alternatives
	if placed := len(t.Setup.Voters); placed > 0 {
		voters = alternatives{func(s *model.Scenario) { keepVoters(s, 0) }}
		for n := 1; n <= placed; n++ {
			voters = append(voters, func(s *model.Scenario) { keepVoters(s, n) })
		}
	}
	for n := 1; n < t.Setup.Disks; n++ {
		disks = append(disks, func(s *model.Scenario) { keepDisks(s, n) })
	}
	all := []alternatives{voters, disks}
	for i := range t.Cluster.Nodes {
		all = append(all, alternatives{func(s *model.Scenario) { s.Cluster.Nodes = slices.Delete(s.Cluster.Nodes, i, i+1) }})
	}
	return all
}

// keepVoters leaves n dedicated voters, or with 0 the controller of a scenario that places none.
func keepVoters(s *model.Scenario, n int) {
	s.Cluster.Controllers = model.Controllers{Count: n}
	retarget(s, func(t *model.Target) bool {
		if n <= 1 && (t.Kind == model.TargetVoter || t.Kind == model.TargetVoters) {
			*t = model.Target{Kind: model.TargetController}
		} else if t.Kind == model.TargetVoter {
			t.Index = min(t.Index, n)
		}
		return true
	})
}

func keepDisks(s *model.Scenario, n int) {
	if s.Cluster.Disks = n; n == 1 {
		s.Cluster.Disks = 0
	}
	retarget(s, func(t *model.Target) bool {
		if t.Disk = min(t.Disk, n); t.Kind == model.TargetDisk && n == 1 {
			*t = model.Target{Kind: model.TargetBroker, Index: t.Index}
		}
		return true
	})
}
