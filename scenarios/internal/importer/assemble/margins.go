package assemble

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/kafkasim/kafkasim/scenarios/internal/importer/inventory"
)

// This file finds the topics and partitions that a failure hits hardest, which a reduction must keep.

// failure is the loss of a rack or, if it names none, of one broker.
type failure struct {
	rack string
	// among is the number of racks over which Kafka spreads a topic that no file places, of which the fullest is lost.
	among int
	// leader says that the broker is the partition's leader, so that the next replica's min ISR then applies.
	leader bool
}

// measure is the replicas that a failure leaves or, with overMinISR, those beyond the min ISR.
type measure struct {
	failure
	overMinISR bool
}

// margins has a partition's, or a topic's, lowest value of each measure. It lacks the failures that take none of its replicas.
type margins map[measure]int

func (m margins) lower(by measure, value int) {
	if old, has := m[by]; !has || value < old {
		m[by] = value
	}
}

func (m margins) add(f failure, left, minISR int) {
	m.lower(measure{f, false}, left)
	m.lower(measure{f, true}, left-minISR)
}

// placed reports whether the files give the rack of each of a topic's replicas.
func (a *assembler) placed(t *inventory.Topic) bool {
	return len(t.Assignment) > 0 && a.knowsRackOfEach() && !slices.ContainsFunc(t.Assignment, func(p inventory.Partition) bool {
		return slices.ContainsFunc(p.Replicas, func(id string) bool { return a.byID[id] == nil })
	})
}

// minISROf returns the highest min ISR that a topic has under any of some brokers as its leader.
func (a *assembler) minISROf(t *inventory.Topic, leaders []*inventory.Node) int {
	if n, err := strconv.Atoi(cmp.Or(a.flag(minISR), t.Config.Text(minISR))); err == nil {
		return n
	}
	most := a.brokerValue(minISR).N
	for _, n := range leaders {
		if e := a.ownSettings[n].Find(minISR); e != nil {
			own, _ := strconv.Atoi(e.Value) // it is valid
			most = max(most, own)
		}
	}
	return most
}

func (a *assembler) partitionMargins(t *inventory.Topic) (all []margins) {
	placed := a.placed(t)
	for _, p := range t.Assignment {
		var brokers []*inventory.Node
		inRack, m := map[string]int{}, margins{}
		for _, id := range p.Replicas {
			if brokers = append(brokers, a.byID[id]); placed {
				inRack[a.byID[id].Config.Text(brokerRack)]++
			}
		}
		needed := a.minISROf(t, brokers)
		m.add(failure{}, len(p.Replicas)-1, needed)
		m.add(failure{leader: true}, len(p.Replicas)-1, a.minISROf(t, brokers[1:min(2, len(brokers))]))
		for rack, lost := range inRack {
			m.add(failure{rack: rack}, len(p.Replicas)-lost, needed)
		}
		all = append(all, m)
	}
	return all
}

func (a *assembler) topicMargins(t *inventory.Topic) margins {
	m := margins{}
	if !a.placed(t) {
		n, needed := t.Replicas.N, a.minISROf(t, a.out.brokers)
		m.add(failure{}, n-1, needed)
		m.add(failure{leader: true}, n-1, needed)
		for racks := 2; racks <= usualRacks; racks++ {
			m.add(failure{among: racks}, n-(n+racks-1)/racks, needed)
		}
		return m
	}
	for _, own := range a.partitionMargins(t) {
		for by, value := range own {
			m.lower(by, value)
		}
	}
	return m
}

// worstOf returns the indexes of a few items, among which each measure has its lowest value. If it may
// not return so many, it leaves out the measures whose lowest value is the highest. Of equal items it takes the first.
func worstOf(items []margins, most int) (chosen []int) {
	lowest := margins{}
	for _, m := range items {
		for by, value := range m {
			lowest.lower(by, value)
		}
	}
	for _, by := range slices.SortedFunc(maps.Keys(lowest), func(x, y measure) int {
		return cmp.Or(lowest[x]-lowest[y], rank(x.overMinISR)-rank(y.overMinISR), rank(x.leader)-rank(y.leader), x.among-y.among, cmp.Compare(x.rack, y.rack))
	}) {
		isWorst := func(m margins) bool {
			value, has := m[by]
			return has && value == lowest[by]
		}
		if len(chosen) < most && !slices.ContainsFunc(chosen, func(i int) bool { return isWorst(items[i]) }) {
			chosen = append(chosen, slices.IndexFunc(items, isWorst))
		}
	}
	return chosen
}

// keepWorst returns the indexes of worstOf, and of the first other items until there are at least n, in rising order.
func keepWorst(items []margins, n int) []int {
	chosen := worstOf(items, mostWorstCases)
	for i := 0; i < len(items) && len(chosen) < n; i++ {
		if !slices.Contains(chosen, i) {
			chosen = append(chosen, i)
		}
	}
	slices.Sort(chosen)
	return chosen
}
