package assemble

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios/internal/importer/inventory"
)

// A deployment within these limits is simulated as it is. Past them it is reduced, since
// what a fault loses depends on a partition's replicas and settings, not on how many are alike.
const (
	maxTopics        = 6
	maxPartitions    = 24 // in all topics
	maxBrokers       = 9
	maxMembers       = 12
	reducedBrokers   = 6
	reducedPartition = 3
	// mostAdvisedReplicas is the most that a fix gives a topic. Where Kafka could put them all in one rack, the scenario must let it.
	mostAdvisedReplicas = 4
)

// kind is all that makes one topic more or less durable than another.
type kind struct {
	replicas, racks, minISR int
	unclean, compact        bool
	flushMessages, flushMs  int64
}

func (a *assembler) kindOf(t *inventory.Topic) kind {
	never := func(key string) int64 {
		n, err := strconv.ParseInt(t.Config.Text(key), 10, 64)
		if err != nil {
			return math.MaxInt64
		}
		return n
	}
	k := kind{
		replicas: t.Replicas.N, racks: t.Replicas.N, minISR: a.brokerValue(minISR).N,
		unclean: cmp.Or(t.Config.Text(unclean), a.configs[cluster].Text(unclean)) == "true", compact: strings.Contains(t.Config.Text("cleanup.policy"), "compact"),
		flushMessages: never("flush.messages"), flushMs: never("flush.ms"),
	}
	if n, err := strconv.Atoi(t.Config.Text(minISR)); err == nil {
		k.minISR = n
	}
	for _, replicas := range t.Assignment {
		k.racks = min(k.racks, a.racksOf(replicas))
	}
	return k
}

// compare puts the kind that is likelier to lose records first.
func (k kind) compare(other kind) int {
	return cmp.Or(cmp.Compare(min(k.racks, 2), min(other.racks, 2)), cmp.Compare(k.minISR, other.minISR), cmp.Compare(rank(k.unclean), rank(other.unclean)),
		cmp.Compare(k.replicas, other.replicas), cmp.Compare(other.flushMessages, k.flushMessages), cmp.Compare(rank(!k.compact), rank(!other.compact)))
}

// racksOf counts the racks of some brokers. One whose rack is unknown is in its own.
func (a *assembler) racksOf(ids []string) int {
	racks := map[string]bool{}
	for _, id := range ids {
		racks[cmp.Or(a.rackOf[id], "broker "+id)] = true
	}
	return len(racks)
}

// reduceTopics keeps one topic of each kind, and a few partitions of each.
func (a *assembler) reduceTopics() {
	if len(a.kept) > maxTopics {
		a.keepRepresentatives()
	}
	total := 0
	for _, t := range a.kept {
		total += t.Partitions.N
	}
	for _, t := range a.kept {
		if total > maxPartitions && t.Partitions.N > reducedPartition {
			if t.StandsFor == 0 {
				a.Notef("Reduced topic %s from %d partitions to %d.", t.Name, t.Partitions.N, reducedPartition)
			}
			t.Partitions.From.Note = "reduced from " + strconv.Itoa(t.Partitions.N)
			t.Partitions.N = reducedPartition
		}
		if len(t.Assignment) > t.Partitions.N {
			slices.SortStableFunc(t.Assignment, func(x, y []string) int {
				return cmp.Or(cmp.Compare(a.racksOf(x), a.racksOf(y)), cmp.Compare(len(x), len(y)))
			})
			t.Assignment = t.Assignment[:t.Partitions.N]
		}
	}
}

func (a *assembler) keepRepresentatives() {
	var kinds []kind
	members, partitions := map[kind][]*inventory.Topic{}, 0
	for _, t := range a.kept {
		k := a.kindOf(t)
		if members[k] == nil {
			kinds = append(kinds, k)
		}
		members[k], partitions = append(members[k], t), partitions+t.Partitions.N
	}
	slices.SortStableFunc(kinds, kind.compare)
	a.Notef("Reduced %d topics with %d partitions to %d, one for each combination of replicas, racks, min ISR, unclean election, "+
		"flushing and compaction, with at most %d partitions each if they have over %d together. --topic NAME picks others.",
		len(a.kept), partitions, min(len(kinds), maxTopics), reducedPartition, maxPartitions)
	a.kept = nil
	var leftOut []string
	for i, k := range kinds {
		var names []string
		for _, t := range members[k] {
			names = append(names, t.Name)
		}
		if i >= maxTopics {
			leftOut = append(leftOut, names...)
			continue
		}
		t := members[k][0]
		if a.kept, t.StandsFor = append(a.kept, t), len(names)-1; t.StandsFor > 0 {
			a.Notef("Topic %s (replicas %d, min ISR %d) stands for %d more: %s.", t.Name, k.replicas, k.minISR, t.StandsFor, inventory.ListSome(names[1:]))
		}
	}
	if leftOut != nil {
		a.Warnf(model.Source{}, "only the %d least durable kinds of topic are simulated, which leaves out %s; --topic NAME picks them", maxTopics, inventory.ListSome(leftOut))
	}
}

// reduceBrokers picks the brokers to simulate. It keeps the combined nodes, the brokers of the kept partitions and
// one with each number of disks, and then takes from each rack in turn, so that a rack's loss costs a partition what it really would.
func (a *assembler) reduceBrokers(all []*server) []*server {
	n, racks, replicas := a.brokers.N, racksBySize(all), 0
	if n <= maxBrokers && n >= len(all) {
		return all
	}
	for _, t := range a.kept {
		replicas = max(replicas, t.Replicas.N)
	}
	if n > maxBrokers {
		n = min(n, max(reducedBrokers, replicas, a.mostInternalReplicas(), min(len(racks), maxBrokers), countVoters(all)+1))
	}
	picked, inRack, withDisks := map[*server]bool{}, map[string]int{}, map[int]bool{}
	pick := func(limit int, wanted func(*server) bool) {
		for _, b := range all {
			if len(picked) < limit && !picked[b] && wanted(b) {
				picked[b], withDisks[a.disksOf(b.node).N] = true, true
				inRack[b.rack]++
			}
		}
	}
	pick(a.brokers.N, func(b *server) bool { return b.voter || a.knowsRackOfEach() && a.holdsKeptPartition(b) })
	pick(a.brokers.N, func(b *server) bool {
		return a.out.RacksUnknownToKafka && b.rack == racks[0] && inRack[b.rack] < max(replicas, mostAdvisedReplicas)
	})
	pick(min(a.brokers.N, len(picked)+maxBrokers), func(b *server) bool { return inRack[b.rack] == 0 && len(racks) <= maxBrokers })
	pick(a.brokers.N, func(b *server) bool { return !withDisks[a.disksOf(b.node).N] })
	for turn := 0; len(picked) < min(n, len(all)); turn++ {
		pick(n, func(b *server) bool { return inRack[b.rack] <= turn })
	}
	kept := slices.DeleteFunc(slices.Clone(all), func(b *server) bool { return !picked[b] })
	if len(kept) < a.brokers.N {
		a.Notef("Reduced %d brokers to %d. A partition meets a fault only on the brokers that hold its replicas.", a.brokers.N, len(kept))
		a.brokers.From.Note = "reduced from " + strconv.Itoa(a.brokers.N)
	}
	if empty := slices.DeleteFunc(racks, func(rack string) bool { return inRack[rack] > 0 }); len(empty) > 0 {
		a.LeaveOutf("the brokers of %s", inventory.ListSome(empty))
	}
	return kept
}

func (a *assembler) holdsKeptPartition(b *server) bool {
	return slices.ContainsFunc(a.kept, func(t *inventory.Topic) bool { return slices.Contains(slices.Concat(t.Assignment...), b.id()) })
}

// mostInternalReplicas returns the most replicas that one of Kafka's internal topics has, of those that can be created.
func (a *assembler) mostInternalReplicas() (most int) {
	counts := []int{a.brokerValue(inventory.OffsetsReplicas).N, a.brokerValue(inventory.TransactionsReplicas).N}
	for _, name := range []string{"__consumer_offsets", "__transaction_state"} {
		if t := a.TopicsByName[name]; t != nil {
			counts = append(counts, t.Replicas.N)
		}
	}
	for _, n := range counts {
		if n <= a.brokers.N {
			most = max(most, n)
		}
	}
	return most
}
