package advice

import (
	"fmt"
	"slices"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios/internal/importer/assemble"
	"github.com/kafkasim/kafkasim/scenarios/internal/importer/inventory"
)

// This file works out whether consumer groups and transactions stop, by counting the replicas of their internal topics.
// Runs cannot tell. A run has only the partitions that its own groups hash to, placed by its seed, and a consumer
// that commits in the background goes on fetching without a coordinator, until it has to rebalance or restart.

// internalTopic is one of Kafka's own topics that the subject's clients need.
type internalTopic struct {
	name, replicasKey, minISRKey string
	replicas                     int
	config                       model.TopicConfig
	strictest                    string // names the broker whose min ISR config has, if that is not the cluster's
	users, inability             string // who needs the topic, and what they cannot do without it
	described                    []assemble.PlacedPartition
}

func (s *Subject) internalTopics() []internalTopic {
	b := &s.setup.Broker
	offsets := internalTopic{
		name: inventory.OffsetsTopic, replicasKey: offsetsReplicas, minISRKey: minISR, replicas: b.OffsetsTopicReplicas, config: s.setup.OffsetsTopic,
		users: "consumer groups", inability: "commit, rebalance or restart", described: s.described[inventory.OffsetsTopic].Worst,
	}
	if own := s.described[offsets.name].MinISR; own > 0 {
		offsets.config.MinInsyncReplicas = own
	} else {
		offsets.config, offsets.strictest = s.strictest(offsets.name, offsets.config, s.allBrokers())
	}
	if !s.transactional() {
		return []internalTopic{offsets}
	}
	return []internalTopic{offsets, {
		name: inventory.TransactionsTopic, replicasKey: transactionsReplicas, minISRKey: transactionsMinISR, replicas: b.TransactionTopicReplicas, config: s.setup.TransactionTopic,
		users: "transactions", inability: "begin or end", described: s.described[inventory.TransactionsTopic].Worst,
	}}
}

func (s *Subject) allBrokers() (ids []model.BrokerID) {
	for id := range model.BrokerID(s.setup.Brokers) {
		ids = append(ids, id+1)
	}
	return ids
}

// neverWritten says why an internal topic takes no writes even while every machine runs, or returns "".
func (s *Subject) neverWritten(t internalTopic) string {
	switch needed := s.minISR(t.config, t.replicas); {
	case t.replicas > s.setup.Brokers:
		return fmt.Sprintf("%s never start: %s is %d and the number of brokers is %d, so %s is never created", t.users, t.replicasKey, t.replicas, s.setup.Brokers, t.name)
	case needed > t.replicas:
		return fmt.Sprintf("%s never start: %s has a min ISR of %d%s and a replication factor of %d", t.users, t.name, needed, t.strictest, t.replicas)
	}
	return ""
}

// blockage is one way in which groups or transactions stop.
type blockage struct {
	users, reason string
	rack          string // whose loss causes it, if any
}

// blockages returns every way in which an incident can stop groups or transactions.
func (s *Subject) blockages(in Incident) (all []blockage) {
	if in.unavoidable != "" {
		return nil
	}
	for _, t := range s.internalTopics() {
		if why := s.neverWritten(t); why != "" {
			all = append(all, blockage{users: t.users, reason: why})
		}
	}
	for _, a := range s.absences(in) {
		for _, b := range s.blockedBy(a) {
			// One broker serves as the example for all.
			if !slices.ContainsFunc(all, func(other blockage) bool { return other.users == b.users && other.rack == b.rack }) {
				all = append(all, b)
			}
		}
	}
	return all
}

// coordinatorsStop names those of groups and transactions that an incident can stop.
func (s *Subject) coordinatorsStop(in Incident) (users []string) {
	for _, b := range s.blockages(in) {
		users = append(users, b.users)
	}
	slices.Sort(users)
	return slices.Compact(users)
}

// blockedBy returns what the loss of some machines stops, of what works while they run.
func (s *Subject) blockedBy(a absence) (all []blockage) {
	for _, t := range s.internalTopics() {
		if len(a.brokers) == 0 || s.neverWritten(t) != "" {
			continue
		}
		name, replicas, lost := s.hardestHit(t, a)
		why, consequence := "", fmt.Sprintf(", so the %s that use it cannot %s", t.users, t.inability)
		switch needed, quorum := s.minISR(t.config, replicas), s.lostQuorum(a); {
		case lost == 0:
		case lost == replicas:
			why = fmt.Sprintf("%s has no replica but %s%s", name, a.place, consequence)
		case replicas-lost < needed:
			why = fmt.Sprintf("%d of %d replicas of %s %s %s, which leaves fewer than its min ISR of %d%s%s", lost, replicas, name, are(lost), a.place, needed, t.strictest, consequence)
		case a.restarting != 0 && replicas-lost == 1 && !t.config.UncleanLeaderElection:
			why = fmt.Sprintf("%s has its only in-sync replica %s while its other broker restarts%s", name, a.place, consequence)
		case quorum != nil && !a.handsOver:
			why = quorum[0]
		}
		if why != "" {
			all = append(all, blockage{t.users, why, a.rack})
		}
	}
	return all
}

// hardestHit returns the partition of an internal topic that the loss of some machines leaves the fewest replicas.
// Where no file places them, the topic's many partitions are taken to have every placement that Kafka may choose.
func (s *Subject) hardestHit(t internalTopic, a absence) (name string, replicas, lost int) {
	name, replicas = "a partition of "+t.name, t.replicas
	switch {
	case a.rack == "":
		return name, replicas, 1
	case s.racksUnknown:
		return name, replicas, min(len(a.brokers), replicas)
	case t.described == nil:
		return name, replicas, min(len(a.brokers), s.mostInOneRack(replicas))
	}
	for _, p := range t.described {
		if n := countRacks(p.Racks)[a.rack]; n > 0 && (lost == 0 || len(p.Racks)-n < replicas-lost) {
			name, replicas, lost = fmt.Sprintf("%s/%d", t.name, p.Number), len(p.Racks), n
		}
	}
	return name, replicas, lost
}

// forget drops what the files say of an internal topic once a step changes it.
func (s *Subject) forget(st step) {
	for _, t := range s.internalTopics() {
		own := s.described[t.name]
		if st.key == t.replicasKey || st.key == inventory.KeyPlacement || st.key == inventory.KeyRacks {
			own.Worst = nil
		}
		if st.key == t.minISRKey && st.role == model.RoleBroker {
			own.MinISR = 0
		}
		s.described[t.name] = own
	}
}
