package assemble

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios/internal/importer/inventory"
)

// mostAlike bounds the servers that are listed for one pool or service. A cluster that has more is reduced in any case.
const mostAlike = 200

// server is one machine of the deployment: a broker, a voter or both.
type server struct {
	node  *inventory.Node
	voter bool
	// unlisted says that no file describes this very server, so that it only resembles its node.
	unlisted bool
	rack     string
}

// id returns the server's id in the real cluster, or "".
func (s *server) id() string {
	if s.unlisted || s.node.Count > 1 {
		return ""
	}
	return s.node.ID()
}

func serversOf(nodes []*inventory.Node) (all []*server) {
	for _, n := range nodes {
		for range min(n.Count, mostAlike) {
			all = append(all, &server{node: n, voter: n.ControllerOnly || n.Combined()})
		}
	}
	return all
}

// listBrokers returns the brokers that the files describe, and as many more as the cluster is taken to have.
func (a *assembler) listBrokers() []*server {
	all, described := serversOf(a.out.brokers), 0
	for _, n := range a.out.brokers {
		described += n.Count
	}
	for i := range min(a.brokers.N-described, mostAlike) {
		all = append(all, &server{node: a.out.brokers[i%len(a.out.brokers)], unlisted: true})
	}
	return all
}

// placeServers gives the scenario its brokers, voters, racks and disks, and returns the brokers in the scenario's order.
func (a *assembler) placeServers() ([]*server, error) {
	brokers := a.listBrokers()
	dedicated, from, err := a.findVoters(brokers)
	if err != nil {
		return nil, err
	}
	racksFrom, err := a.placeInRacks(brokers, dedicated)
	if err != nil {
		return nil, err
	}
	brokers = a.reduceBrokers(brokers)
	if !a.knowsRackOfEach() {
		// The first topic's first leader is broker 1. In a real cluster some leader is on a voter too.
		slices.SortStableFunc(brokers, func(x, y *server) int { return cmp.Compare(rank(x.voter), rank(y.voter)) })
	}
	c := &a.scenario.Cluster
	c.Brokers = len(brokers)
	a.shape(cluster, inventory.KeyBrokers, strconv.Itoa(c.Brokers), a.brokers.From)
	if brokers[0].rack != "" {
		if c.Racks = racksOfServers(brokers); !a.knowsRackOfEach() {
			c.Racks = shortestCycle(c.Racks)
		}
		a.shape(cluster, inventory.KeyRacks, strings.Join(c.Racks, ","), racksFrom)
	}
	a.writeVoters(brokers, dedicated, from)
	a.nameBrokers(brokers)
	return brokers, a.writeNodes(brokers)
}

// name says which of the real cluster's brokers a server is.
func (s *server) name() string {
	switch id, node := s.id(), s.node.Name; {
	case s.unlisted:
	case isNumber(id) && node != "":
		return "broker " + id + " (" + node + ")"
	case isNumber(id):
		return "broker " + id
	case strings.HasPrefix(node, "the "):
		return "one of " + node
	case node != "":
		return "a broker of " + node
	case s.node.From.File != "":
		return "the broker configured in " + s.node.From.File
	}
	return "one of the brokers"
}

// nameBrokers notes the brokers that have other numbers in the scenario than in the files, since a replay shows the scenario's.
func (a *assembler) nameBrokers(brokers []*server) {
	var renumbered []string
	for i, b := range brokers {
		a.out.BrokerNames = append(a.out.BrokerNames, b.name())
		if number := strconv.Itoa(i + 1); isNumber(b.id()) && b.id() != number {
			renumbered = append(renumbered, b.name()+" is "+number)
		}
	}
	if renumbered != nil {
		a.Notef("The scenario and its replays number the brokers from 1: %s.", strings.Join(renumbered, ", "))
	}
}

// rank sorts what is true first.
func rank(first bool) int {
	if first {
		return 0
	}
	return 1
}

func racksOfServers(servers []*server) (racks []string) {
	for _, s := range servers {
		racks = append(racks, s.rack)
	}
	return racks
}

// dealt returns the racks of n servers that take some racks in turn, as a scenario deals them.
func dealt(racks []string, n int) (all []string) {
	for i := 0; i < n && len(racks) > 0; i++ {
		all = append(all, racks[i%len(racks)])
	}
	return all
}

func shortestCycle(racks []string) []string {
	n := 1
	for !slices.Equal(dealt(racks[:n], len(racks)), racks) {
		n++
	}
	return racks[:n]
}

// knowsRackOfEach reports whether the files give every broker's rack. It then matters which broker has a replica.
func (a *assembler) knowsRackOfEach() bool {
	return len(a.out.brokers) == a.brokers.N && !a.racksRedealt &&
		!slices.ContainsFunc(a.out.brokers, func(n *inventory.Node) bool { return n.Config.Text(brokerRack) == "" })
}

// assign returns the replicas of a topic's partitions, or nil if Kafka's own rack-aware placement will do.
func (a *assembler) assign(t *inventory.Topic, brokers []*server) [][]model.BrokerID {
	if a.knowsRackOfEach() {
		return renumber(t.Assignment, brokers)
	}
	if !a.out.RacksUnknownToKafka {
		return nil
	}
	// Kafka may pick any brokers, so the first partition gets those that share the most.
	var order []model.BrokerID
	for _, rack := range racksBySize(brokers) {
		for i, b := range brokers {
			if b.rack == rack {
				order = append(order, model.BrokerID(i+1))
			}
		}
	}
	all := make([][]model.BrokerID, t.Partitions.N)
	for p := range all {
		for i := range t.Replicas.N {
			all[p] = append(all[p], order[(p+i)%len(order)])
		}
	}
	return all
}

// renumber returns an assignment under the scenario's broker ids, or nil if it has other brokers.
func renumber(assignment []inventory.Partition, brokers []*server) [][]model.BrokerID {
	var all [][]model.BrokerID
	for _, p := range assignment {
		var own []model.BrokerID
		for _, id := range p.Replicas {
			i := slices.IndexFunc(brokers, func(b *server) bool { return b.id() == id })
			if own = append(own, model.BrokerID(i+1)); i < 0 {
				return nil
			}
		}
		all = append(all, own)
	}
	return all
}

// racksBySize returns the racks of some servers, with the rack that has most first.
func racksBySize(servers []*server) (racks []string) {
	size := map[string]int{}
	for _, s := range servers {
		if size[s.rack]++; size[s.rack] == 1 {
			racks = append(racks, s.rack)
		}
	}
	slices.SortStableFunc(racks, func(x, y string) int { return size[y] - size[x] })
	return racks
}
