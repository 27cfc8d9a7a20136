package model

import (
	"maps"
	"slices"
)

// Controllers places a cluster's KRaft voters, or its ZooKeeper servers. The zero value is one
// controller that stands in no rack, and that no fault can make lose its disk.
type Controllers struct {
	Count    int        // on machines of their own; default: one for each of Racks
	Racks    []string   // of those; default: the cluster's racks in turn
	Combined []BrokerID // the brokers that are voters too; KRaft only
}

// Node is where one broker differs from its [Cluster]. What it leaves zero is the cluster's.
type Node struct {
	Broker   BrokerID
	Kafka    string
	Rack     string
	Disks    int
	Config   Settings
	Hardware Hardware
}

func (c Cluster) clone() Cluster {
	c.Racks, c.Config = slices.Clone(c.Racks), maps.Clone(c.Config)
	c.Controllers.Racks, c.Controllers.Combined = slices.Clone(c.Controllers.Racks), slices.Clone(c.Controllers.Combined)
	c.Nodes = mapSlice(c.Nodes, func(n Node) Node {
		n.Config = maps.Clone(n.Config)
		return n
	})
	return c
}

// Voter is where a KRaft voter or a ZooKeeper server of a [Setup] stands.
type Voter struct {
	Rack   string
	Broker BrokerID // that shares its process, or 0
}

// NodeSetup is what one broker of a [Setup] runs with.
type NodeSetup struct {
	Release  Release
	Broker   BrokerConfig
	Hardware Hardware
	Disks    int
	// Topics has, by name, the topics whose settings differ here because the broker has other defaults.
	Topics map[string]*TopicConfig
}

// Node returns what a broker runs with. For an id that no broker has, such as 0, it returns what the dedicated controllers run with.
func (s *Setup) Node(id BrokerID) *NodeSetup {
	if n := s.Nodes[id]; n != nil {
		return n
	}
	return &NodeSetup{Release: s.Release, Broker: s.Broker, Hardware: s.Hardware, Disks: max(s.Disks, 1)}
}

// VoterTargets returns the machine of each voter, as a fault's list of what it struck names it.
// It is exported only to wire kafkasim's packages together.
func (s *Setup) VoterTargets() []Target {
	if len(s.Voters) == 0 {
		return []Target{{Kind: TargetController}}
	}
	targets := make([]Target, len(s.Voters))
	for i, v := range s.Voters {
		if targets[i] = (Target{Kind: TargetVoter, Index: i + 1}); v.Broker != 0 {
			targets[i] = Target{Kind: TargetBroker, Index: int(v.Broker)}
		}
	}
	return targets
}

// RackNames returns each rack that has a broker or a voter, sorted.
// It is exported only to wire kafkasim's packages together.
func (s *Setup) RackNames() []string {
	names := slices.Concat(s.Racks, mapSlice(s.Voters, func(v Voter) string { return v.Rack }))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}
