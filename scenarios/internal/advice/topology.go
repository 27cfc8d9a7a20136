package advice

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios/internal/importer/inventory"
)

// This file has the remedies that depend on where the machines stand.

// brokersByRack counts the brokers of each rack.
func (s *Subject) brokersByRack() map[string]int { return countRacks(s.setup.Racks) }

func countRacks(racks []string) map[string]int {
	counts := map[string]int{}
	for _, rack := range racks {
		counts[rack]++
	}
	return counts
}

func (s *Subject) mostDisks() (most int) {
	for id := range model.BrokerID(s.setup.Brokers) {
		most = max(most, s.setup.Node(id+1).Disks)
	}
	return most
}

// mostInOneRack returns the most replicas of a partition that share a rack, where Kafka spreads them as evenly as it can.
func (s *Subject) mostInOneRack(replicas int) (most int) {
	for placed, sizes := 0, s.brokersByRack(); len(sizes) > 0 && placed < min(replicas, s.setup.Brokers); {
		most++
		for _, size := range sizes {
			if size >= most {
				placed++
			}
		}
	}
	return max(most, 1)
}

// wantedReplicas is the fewest that keep a min ISR of 2 when a rack is lost: three, or two in each of two racks.
func (s *Subject) wantedReplicas() int {
	if sizes := slices.Collect(maps.Values(s.brokersByRack())); len(sizes) == 2 && slices.Min(sizes) >= 2 {
		return 4
	}
	return usualCopies
}

// crowded reports whether a partition has more replicas in one rack than it need have.
func (s *Subject) crowded() bool {
	var placements [][]string
	for _, t := range s.setup.Topics {
		for i := 0; i < len(t.Assignment) && s.setup.Racks != nil; i++ {
			var racks []string
			for _, id := range t.Assignment[i] {
				racks = append(racks, s.setup.Racks[id-1])
			}
			placements = append(placements, racks)
		}
	}
	for _, t := range s.internalTopics() {
		for _, p := range t.described {
			placements = append(placements, p.Racks)
		}
	}
	return slices.ContainsFunc(placements, func(racks []string) bool {
		return slices.Max(slices.Collect(maps.Values(countRacks(racks)))) > s.mostInOneRack(len(racks))
	})
}

// threeRacks returns some racks with as many new ones as make three. It takes a rack that has only voters before a new one.
func (s *Subject) threeRacks(racks []string) []string {
	racks = slices.Compact(slices.Sorted(slices.Values(racks)))
	for _, rack := range append(s.setup.RackNames(), "new-zone", "new-zone-2", "new-zone-3") {
		if len(racks) < usualCopies && !slices.Contains(racks, rack) {
			racks = append(racks, rack)
		}
	}
	return racks
}

func (s *Subject) voterRacks() (racks []string) {
	for _, v := range s.setup.Voters {
		racks = append(racks, v.Rack)
	}
	return racks
}

// saferVoters returns the racks of a quorum that keeps its majority without any one machine or rack, or nil if the subject's does.
// It moves a dedicated voter where that helps, and otherwise adds one. The new voters come last.
func (s *Subject) saferVoters() []string {
	voters, combined := s.voterRacks(), len(s.scenario.Cluster.Controllers.Combined)
	if len(voters) == 0 {
		return nil
	}
	for s.setup.Racks == nil && len(voters) < usualCopies {
		voters = append(voters, "")
	}
	for racks := s.threeRacks(s.setup.RackNames()); s.setup.Racks != nil; {
		counts := countRacks(voters)
		bySize := func(x, y string) int { return counts[x] - counts[y] }
		fullest, emptiest := slices.MaxFunc(racks, bySize), slices.MinFunc(racks, bySize)
		if len(voters)-counts[fullest] > len(voters)/2 {
			break
		}
		if i := slices.Index(voters[combined:], fullest); i >= 0 && counts[fullest]-counts[emptiest] > 1 {
			voters[combined+i] = emptiest
		} else {
			voters = append(voters, emptiest)
		}
	}
	if len(voters) > inventory.MaxVoters || slices.Equal(voters, s.voterRacks()) {
		return nil
	}
	return voters
}

func (s *Subject) votersRemedy() remedy {
	voters := s.saferVoters()
	value := strings.Join(voters, ",")
	note := "A majority must remain when any one rack is lost, which takes three racks. The third needs no broker. "
	if s.setup.Racks == nil {
		value, note = strconv.Itoa(len(voters)), "Three is the fewest that keep a majority when one fails. "
	}
	switch {
	case s.setup.Metadata == model.ZooKeeper:
		note += "Each ZooKeeper server and zookeeper.connect must list the new ensemble."
	case s.setup.Broker.Quorum.Dynamic:
		note += "kafka-metadata-quorum.sh add-controller and remove-controller change the voters of a dynamic quorum."
	default:
		note += "The voters of a static quorum are fixed in every node's controller.quorum.voters, and Kafka does not support changing them in a cluster that runs."
	}
	return remedy{setting: inventory.KeyControllers, value: value, note: note, steps: onBrokers(voters != nil, inventory.KeyControllers, value)}
}

// votersOf reads the value of the remedy above, and returns the rack of each voter.
func (s *Subject) votersOf(value string) []string {
	if s.setup.Racks == nil {
		n, _ := strconv.Atoi(value) // votersRemedy wrote it
		return make([]string, n)
	}
	return strings.Split(value, ",")
}

// placeVoters gives a scenario its voters, of which the first stay with their brokers.
func placeVoters(c *model.Controllers, racks []string) {
	dedicated := racks[len(c.Combined):]
	if c.Count, c.Racks = len(dedicated), nil; len(dedicated) > 0 && dedicated[0] != "" {
		c.Racks = slices.Clone(dedicated)
	}
}

// reachableMinISR lowers each min ISR that is more than the replicas left when a rack or a broker is lost. It never goes below 2.
func (s *Subject) reachableMinISR() remedy {
	const lowest = 2
	value := 0
	tooHigh := func(c model.TopicConfig, replicas int) bool {
		left := max(replicas-s.mostInOneRack(replicas), lowest)
		if c.MinInsyncReplicas > left {
			value = min(cmp.Or(value, left), left)
		}
		return c.MinInsyncReplicas > left
	}
	var steps []step
	add := func(st step) {
		if !slices.Contains(steps, st) {
			steps = append(steps, st)
		}
	}
	for _, t := range s.internalTopics() {
		if tooHigh(t.config, t.replicas) {
			add(step{role: model.RoleBroker, key: t.minISRKey})
		}
	}
	for i, t := range s.setup.Topics {
		_, overrides := s.scenario.Topics[i].Config[minISR]
		switch config, _ := s.strictest(t.Name, t.Config, s.allBrokers()); {
		case !tooHigh(config, fewestReplicas(t)):
		case overrides:
			add(step{role: model.RoleTopic, index: i, key: minISR})
		default:
			add(step{role: model.RoleBroker, key: minISR})
		}
	}
	for i := range steps {
		steps[i].value = strconv.Itoa(value)
	}
	return remedy{setting: minISR, value: strconv.Itoa(value), note: "An acknowledged record may then have fewer copies than it has now.", steps: steps}
}

// smallCluster returns the remedies that let the internal topics work on too few brokers. They give up durability for it.
func (s *Subject) smallCluster() (all []remedy) {
	for _, t := range s.internalTopics() {
		replicas := min(t.replicas, s.setup.Brokers)
		value := strconv.Itoa(replicas)
		all = append(all, remedy{
			setting: t.replicasKey, value: value, weakens: true, steps: onBrokers(t.replicas > replicas, t.replicasKey, value),
			note: "This suits a cluster that is to stay this small. " + t.name + " then has no more copies than there are brokers.",
		}, remedy{setting: t.minISRKey, value: value, weakens: true, steps: onBrokers(s.minISR(t.config, replicas) > replicas, t.minISRKey, value)})
	}
	return all
}
