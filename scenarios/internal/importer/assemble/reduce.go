package assemble

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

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
	// mostWorstCases bounds the topics, or the partitions of one, that stay because some failure hits them hardest.
	mostWorstCases  = 12
	mostTopicsNamed = 100
	// mostAdvisedReplicas is the most that a fix gives a topic. Where Kafka could put them all in one rack, the scenario must let it.
	mostAdvisedReplicas = 4
)

// kind is all that makes one topic more or less durable than another.
type kind struct {
	replicas, minISR       int
	margins                string
	outlastsARack          bool
	unclean, compact       bool
	flushMessages, flushMs int64
}

func (a *assembler) kindOf(t *inventory.Topic) kind {
	never := func(key string) int64 {
		n, err := strconv.ParseInt(t.Config.Text(key), 10, 64)
		if err != nil {
			return math.MaxInt64
		}
		return n
	}
	m := a.topicMargins(t)
	k := kind{
		replicas: t.Replicas.N, minISR: a.minISROf(t, a.out.brokers), margins: fmt.Sprint(m), outlastsARack: true,
		unclean: cmp.Or(t.Config.Text(unclean), a.configs[cluster].Text(unclean)) == "true", compact: strings.Contains(t.Config.Text("cleanup.policy"), "compact"),
		flushMessages: never("flush.messages"), flushMs: never("flush.ms"),
	}
	for by, left := range m {
		k.outlastsARack = k.outlastsARack && (by.overMinISR || left > 0)
	}
	return k
}

// compare puts the kind that is likelier to lose records first.
func (k kind) compare(other kind) int {
	return cmp.Or(cmp.Compare(rank(!k.outlastsARack), rank(!other.outlastsARack)), cmp.Compare(k.minISR, other.minISR), cmp.Compare(rank(k.unclean), rank(other.unclean)),
		cmp.Compare(k.replicas, other.replicas), cmp.Compare(other.flushMessages, k.flushMessages), cmp.Compare(rank(!k.compact), rank(!other.compact)))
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
		n := t.Partitions.N
		if total > maxPartitions {
			n = min(n, reducedPartition)
		}
		if len(t.Assignment) > n {
			var kept []inventory.Partition
			for _, i := range keepWorst(a.partitionMargins(t), n) {
				kept = append(kept, t.Assignment[i])
			}
			t.Assignment, n = kept, len(kept)
		}
		if n < t.Partitions.N {
			if t.StandsFor == 0 {
				a.Notef("Reduced topic %s from %d partitions to %d.", t.Name, t.Partitions.N, n)
			}
			t.Partitions.From.Note = "reduced from " + strconv.Itoa(t.Partitions.N)
		}
		t.Partitions.N = n
	}
}

// keepRepresentatives keeps the kinds that some failure hits hardest, which are the first to stop, and then those that are the likeliest to lose records.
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
	var all []margins
	for _, k := range kinds {
		all = append(all, a.topicMargins(members[k][0]))
	}
	chosen := keepWorst(all, maxTopics)
	if chosen[0] != 0 { // the least durable kind always stays
		chosen = append(chosen, 0)
	}
	a.Notef("Reduced %d topics with %d partitions to %d, one for each combination of replicas, their racks, min ISR, unclean election, "+
		"flushing and compaction, with about %d partitions each if they have over %d together. --topic NAME picks others.",
		len(a.kept), partitions, len(chosen), reducedPartition, maxPartitions)
	a.kept = nil
	var leftOut []string
	for i, k := range kinds {
		var names []string
		for _, t := range members[k] {
			names = append(names, t.Name)
		}
		if !slices.Contains(chosen, i) {
			leftOut = append(leftOut, names...)
			continue
		}
		t := members[k][0]
		if a.kept, t.StandsFor = append(a.kept, t), len(names)-1; t.StandsFor > 0 {
			a.Notef("Topic %s (replicas %d, min ISR %d) stands for %d more: %s.", t.Name, k.replicas, k.minISR, t.StandsFor, inventory.ListSome(names[1:]))
		}
	}
	if slices.Sort(leftOut); leftOut != nil {
		a.LeaveOutf("topics of other kinds than the %d that are simulated: %s", len(chosen), inventory.ListUpTo(mostTopicsNamed, leftOut))
		a.assumeClusterf("--topic NAME", "the topics that are left out (%s) fare no worse than those that are simulated", inventory.ListSome(leftOut))
	}
}

// reduceBrokers picks the brokers to simulate. It keeps the combined nodes, the brokers of the kept partitions and
// one of each sort that differs in disks, release or settings, and then takes from each rack in turn, so that a rack's loss costs a partition what it really would.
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
	picked, inRack, sorts := map[*server]bool{}, map[string]int{}, map[string]bool{}
	pick := func(limit int, wanted func(*server) bool) {
		for _, b := range all {
			if len(picked) < limit && !picked[b] && wanted(b) {
				picked[b], sorts[a.sortOf(b.node)] = true, true
				inRack[b.rack]++
			}
		}
	}
	pick(a.brokers.N, func(b *server) bool { return b.voter || a.knowsRackOfEach() && a.holdsKeptPartition(b) })
	pick(a.brokers.N, func(b *server) bool {
		return a.out.RacksUnknownToKafka && b.rack == racks[0] && inRack[b.rack] < max(replicas, mostAdvisedReplicas)
	})
	pick(min(a.brokers.N, len(picked)+maxBrokers), func(b *server) bool { return inRack[b.rack] == 0 && len(racks) <= maxBrokers })
	ofNewSort := func(b *server) bool { return !sorts[a.sortOf(b.node)] }
	pick(min(a.brokers.N, len(picked)+mostWorstCases), ofNewSort)
	for turn := 0; len(picked) < min(n, len(all)); turn++ {
		pick(n, func(b *server) bool { return inRack[b.rack] <= turn })
	}
	kept := slices.DeleteFunc(slices.Clone(all), func(b *server) bool { return !picked[b] })
	if len(kept) < a.brokers.N {
		a.Notef("Reduced %d brokers to %d. A partition meets a fault only on the brokers that hold its replicas.", a.brokers.N, len(kept))
		a.brokers.From.Note = "reduced from " + strconv.Itoa(a.brokers.N)
	}
	if slices.ContainsFunc(all, ofNewSort) {
		a.assumeClusterf("", "the brokers that are left out, of which some have other disks, releases or settings, fare no worse than those that are simulated")
	}
	if empty := slices.DeleteFunc(racks, func(rack string) bool { return inRack[rack] > 0 }); len(empty) > 0 {
		a.LeaveOutf("the brokers of %s", inventory.ListSome(empty))
		a.assumePlacef("", "the loss of a rack that is left out (%s) does no more harm than that of the others", inventory.ListSome(empty))
	}
	return kept
}

func (a *assembler) holdsKeptPartition(b *server) bool {
	return slices.ContainsFunc(a.kept, func(t *inventory.Topic) bool {
		return slices.ContainsFunc(t.Assignment, func(p inventory.Partition) bool { return slices.Contains(p.Replicas, b.id()) })
	})
}
