package assemble

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios/internal/importer/inventory"
)

// This file reads __consumer_offsets and __transaction_state.

var internalTopics = []struct{ name, replicasKey string }{
	{inventory.OffsetsTopic, inventory.OffsetsReplicas}, {inventory.TransactionsTopic, inventory.TransactionsReplicas},
}

// InternalTopic is what a running cluster says of one of Kafka's own topics. A scenario
// cannot place such a topic, nor give __consumer_offsets a min ISR of its own.
type InternalTopic struct {
	MinISR int // 0 if the scenario has it
	// Worst has the partition that the loss of each rack leaves the fewest replicas. It is nil if the racks of the replicas are unknown.
	Worst []PlacedPartition
}

// PlacedPartition is a partition, and the rack of each of its replicas.
type PlacedPartition struct {
	Number int
	Racks  []string
}

// fitInternalTopics lets described internal topics speak for themselves. It writes out the defaults that a
// scenario would lower to fit a small cluster, since Kafka does not lower them.
func (a *assembler) fitInternalTopics(brokers int) {
	c, table := a.configs[cluster], a.table(model.RoleBroker, "")
	for _, internal := range internalTopics {
		t := a.TopicsByName[internal.name]
		if t == nil {
			continue
		}
		if t.Replicas.N > 0 && table.Models(internal.replicasKey) {
			c = append(c, inventory.Entry{Name: internal.replicasKey, Value: strconv.Itoa(t.Replicas.N), From: t.Replicas.From})
		}
		var own InternalTopic
		if a.flag(internal.replicasKey) == "" {
			own.Worst = a.worstPlaces(t)
		}
		if e := t.Config.Find(minISR); t.Name == inventory.OffsetsTopic {
			c, own.MinISR = a.withOffsetsSettings(c, t)
		} else if e != nil && table.Models(inventory.TransactionsMinISR) && table.Check(inventory.TransactionsMinISR, e.Value) == nil {
			c = append(c, inventory.Entry{Name: inventory.TransactionsMinISR, Value: e.Value, From: e.From})
		}
		a.out.internal[t.Name], a.out.Internal[t.Name] = t, own
	}
	if e := c.Find(defaultReplicas); e != nil {
		if n, _ := strconv.Atoi(e.Value); n > brokers {
			if n > a.brokers.N {
				a.Warnf(e.From, "%s is %d, and Kafka cannot create such a topic with only %d of its brokers; it is simulated as %[3]d", e.Name, n, brokers)
			}
			e.Value, e.From.Note = strconv.Itoa(brokers), "lowered to the number of brokers"
		}
	}
	// The release that brought transactions is also the first that refuses to create an internal topic with too few replicas (KIP-115).
	if table.Models(inventory.TransactionsReplicas) && brokers < usualBrokers {
		for _, name := range []string{inventory.OffsetsReplicas, inventory.TransactionsReplicas, inventory.TransactionsMinISR} {
			if n := a.brokerValue(name).N; c.Find(name) == nil && a.flag(name) == "" && n > brokers {
				c = append(c, inventory.Entry{Name: name, Value: strconv.Itoa(n), From: model.Source{Note: a.defaultOf("")}})
			}
		}
	}
	a.configs[cluster], a.scenario.Cluster.Config = c, c.Settings()
}

// worstPlaces returns the racks of the partitions that a check must judge an internal topic by.
func (a *assembler) worstPlaces(t *inventory.Topic) (worst []PlacedPartition) {
	if !a.placed(t) {
		return nil
	}
	for _, i := range worstOf(a.partitionMargins(t), len(t.Assignment)) {
		p := PlacedPartition{Number: t.Assignment[i].Number}
		for _, id := range t.Assignment[i].Replicas {
			p.Racks = append(p.Racks, a.rackName(*a.byID[id].Config.Find(brokerRack)))
		}
		worst = append(worst, p)
	}
	a.Notef("A scenario cannot place %s, so its runs spread the replicas over the racks. A check counts the described replicas to tell whether the topic can be written.", t.Name)
	return worst
}

// withOffsetsSettings adds what __consumer_offsets has of its own to the settings of the brokers, which is where the model's
// internal topics take them from. That is sound if no other topic inherits them. It also returns a min ISR that it could not add.
func (a *assembler) withOffsetsSettings(brokers inventory.Config, offsets *inventory.Topic) (_ inventory.Config, ownMinISR int) {
	for _, name := range []string{minISR, unclean} {
		e := offsets.Config.Find(name)
		if e == nil || a.table(model.RoleBroker, "").Check(name, e.Value) != nil || a.flag(name) != "" {
			continue
		}
		differs := slices.ContainsFunc(a.out.brokers, func(n *inventory.Node) bool { return a.ownSettings[n].Find(name) != nil })
		switch {
		case !differs && strings.EqualFold(e.Value, brokers.Text(name)):
		case differs || slices.ContainsFunc(a.kept, func(t *inventory.Topic) bool { return t.Config.Find(name) == nil }):
			if a.Warnf(e.From, "__consumer_offsets is simulated with the brokers' %s, and not with its own", name); name == minISR {
				ownMinISR, _ = strconv.Atoi(e.Value) // Check has passed it
			}
		default:
			brokers = append(brokers, inventory.Entry{Name: name, Value: strings.ToLower(e.Value), From: e.From})
		}
	}
	return brokers, ownMinISR
}

// mostInternalReplicas returns the most replicas that one of Kafka's internal topics has, of those that can be created.
func (a *assembler) mostInternalReplicas() (most int) {
	for _, internal := range internalTopics {
		counts := []int{a.brokerValue(internal.replicasKey).N}
		if t := a.TopicsByName[internal.name]; t != nil {
			counts = append(counts, t.Replicas.N)
		}
		for _, n := range counts {
			if n <= a.brokers.N {
				most = max(most, n)
			}
		}
	}
	return most
}
