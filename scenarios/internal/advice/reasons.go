package advice

import (
	"fmt"
	"slices"

	"github.com/kafkasim/kafkasim/model"
)

// This file says why writes or reads stopped. Only runs decide that they did; the reasons come
// from counting the voters and the replicas that the run's fault took away.

// absence is the machines that one fault took away.
type absence struct {
	place   string // such as "in dc-a" or "on broker 2"
	brokers []model.BrokerID
	voters  int
}

func (s *Subject) absenceOf(f model.AppliedFault) absence {
	var a absence
	voters := s.setup.VoterTargets()
	for _, t := range f.Struck {
		// A broker halts with the disk that holds its metadata log.
		if t.Kind == model.TargetDisk && t.Disk == 1 && !s.setup.Node(model.BrokerID(t.Index)).Broker.MetadataDisk {
			t = model.Target{Kind: model.TargetBroker, Index: t.Index}
		}
		if slices.Contains(voters, t) {
			a.voters++
		}
		if t.Kind == model.TargetBroker || t.Kind == model.TargetDisk {
			a.brokers, a.place = append(a.brokers, model.BrokerID(t.Index)), fmt.Sprintf("on broker %d", t.Index)
		}
	}
	if f.Target.Kind == model.TargetRack {
		a.place = "in " + f.Target.Name
	}
	return a
}

// reasons explains a stop by the first of a run's faults that took away too much.
func (s *Subject) reasons(faults []model.AppliedFault) []string {
	all := s.neverWorks()
	for _, f := range faults {
		a := s.absenceOf(f)
		if len(a.brokers) == 0 || f.Verb == model.Reset || f.Verb == model.Slow {
			continue
		}
		// A broker that shuts down hands its partitions over while its voter still runs.
		own := slices.Concat(s.lostReplicas(a), s.lostInternalReplicas(a))
		if f.Verb != model.Stop || !s.setup.Broker.ControlledShutdown {
			own = append(s.lostQuorum(a), own...)
		}
		if len(own)+len(all) == 0 && f.Verb == model.Isolate && s.setup.Brokers > 1 {
			own = []string{"a broker that is cut off still answers its clients, by metadata that is out of date, so a client can stay with it for minutes"}
		}
		if len(own) > 0 {
			return append(all, own...)
		}
	}
	return all
}

func (s *Subject) lostQuorum(a absence) []string {
	n, noun := len(s.setup.Voters), "voter"
	if n == 0 || n-a.voters > n/2 {
		return nil
	}
	if s.setup.Metadata == model.ZooKeeper {
		noun = "ZooKeeper server"
	}
	const consequence = "no leader is elected and no ISR shrinks"
	if n == 1 {
		return []string{fmt.Sprintf("the only %s is %s, and without it %s", noun, a.place, consequence)}
	}
	return []string{fmt.Sprintf("%d of %d %ss %s %s, and without a majority %s", a.voters, n, noun, are(a.voters), a.place, consequence)}
}

func are(n int) string {
	if n == 1 {
		return "is"
	}
	return "are"
}

// minISR is the number of replicas that a write with acks=all needs.
func (s *Subject) minISR(c model.TopicConfig, replicas int) int {
	if s.setup.Release.Protocol.EffectiveMinISR {
		return min(c.MinInsyncReplicas, replicas)
	}
	return c.MinInsyncReplicas
}

// needsMinISR reports whether a topic is of no use below its min ISR. From 3.7 its high watermark then stands still, so even acks=1 cannot be read.
func (s *Subject) needsMinISR(topic int) bool {
	return s.setup.Release.Protocol.EffectiveMinISR ||
		slices.ContainsFunc(s.writers(topic), func(i int) bool { return s.setup.Producers[i].Config.Acks == model.AcksAll })
}

// lostReplicas names the first partition of each topic that has too few replicas left.
func (s *Subject) lostReplicas(a absence) (reasons []string) {
	for i, t := range s.setup.Topics {
		for partition, replicas := range t.Assignment {
			left := len(slices.DeleteFunc(slices.Clone(replicas), func(id model.BrokerID) bool { return slices.Contains(a.brokers, id) }))
			name, needed := fmt.Sprintf("%s/%d", t.Name, partition), s.minISR(t.Config, len(replicas))
			if s.scenario.Topics[i].Assignment == nil { // its number would be the model's, and not the cluster's
				name = "a partition of " + t.Name
			}
			if left == 0 {
				reasons = append(reasons, fmt.Sprintf("%s has no replica but %s", name, a.place))
				break
			}
			if lost := len(replicas) - left; lost > 0 && left < needed && s.needsMinISR(i) {
				reasons = append(reasons, fmt.Sprintf("%d of %d replicas of %s %s %s, which leaves fewer than its min ISR of %d", lost, len(replicas), name, are(lost), a.place, needed))
				break
			}
		}
	}
	return reasons
}

// internalTopic is one of Kafka's own topics that the subject's clients need.
type internalTopic struct {
	name, replicasKey, minISRKey string
	replicas                     int
	config                       model.TopicConfig
	consequence                  string // if it cannot be written
}

func (s *Subject) internalTopics() []internalTopic {
	b := &s.setup.Broker
	all := []internalTopic{{"__consumer_offsets", offsetsReplicas, minISR, b.OffsetsTopicReplicas, s.setup.OffsetsTopic, "consumer groups never start"}}
	if s.transactional() {
		all = append(all, internalTopic{"__transaction_state", transactionsReplicas, transactionsMinISR, b.TransactionTopicReplicas, s.setup.TransactionTopic, "transactions never start"})
	}
	return all
}

// lostInternalReplicas goes by what an internal topic's partitions can lose, since each seed places them anew.
func (s *Subject) lostInternalReplicas(a absence) (reasons []string) {
	for _, t := range s.internalTopics() {
		lost := min(len(a.brokers), s.mostInOneRack(t.replicas))
		if needed := s.minISR(t.config, t.replicas); t.replicas <= s.setup.Brokers && t.replicas >= needed && t.replicas-lost < needed {
			reasons = append(reasons, fmt.Sprintf("%s has a replication factor of %d and a min ISR of %d, so no coordinator can write to a partition of it that has a replica %s",
				t.name, t.replicas, needed, a.place))
		}
	}
	return reasons
}

// neverWorks says what fails even while every machine runs.
func (s *Subject) neverWorks() (reasons []string) {
	for _, t := range s.internalTopics() {
		switch needed := s.minISR(t.config, t.replicas); {
		case t.replicas > s.setup.Brokers:
			reasons = append(reasons, fmt.Sprintf("%s: %s is %d and the number of brokers is %d, so %s is never created",
				t.consequence, t.replicasKey, t.replicas, s.setup.Brokers, t.name))
		case needed > t.replicas:
			reasons = append(reasons, fmt.Sprintf("%s: %s has a min ISR of %d and a replication factor of %d", t.consequence, t.name, needed, t.replicas))
		}
	}
	for i, t := range s.setup.Topics {
		if replicas := fewestReplicas(t); s.minISR(t.Config, replicas) > replicas && s.needsMinISR(i) {
			reasons = append(reasons, fmt.Sprintf("topic %s refuses every write with acks=all: its min ISR is %d and its replication factor %d", t.Name, t.Config.MinInsyncReplicas, replicas))
		}
	}
	return reasons
}

// curableStop reports whether something stopped that a remedy might keep going. No remedy makes a client leave a broker that
// is cut off, and one would seem to by chance. So such a stop counts only if writes stop in a subject that cannot spare some broker.
func (s *Subject) curableStop(in Incident, writes, reads model.Service) bool {
	if in.profile == model.ProfileLeaderIsolation && s.neverWorks() == nil {
		return writes == model.ServiceStops && s.cannotSpareABroker()
	}
	return in.unavoidable == "" && (writes == model.ServiceStops || reads == model.ServiceStops)
}

// cannotSpareABroker reports whether the loss of some one broker leaves too few voters or replicas.
func (s *Subject) cannotSpareABroker() bool {
	for id := 1; id <= s.setup.Brokers; id++ {
		a := s.absenceOf(model.AppliedFault{Struck: []model.Target{{Kind: model.TargetBroker, Index: id}}})
		if len(slices.Concat(s.lostQuorum(a), s.lostReplicas(a), s.lostInternalReplicas(a))) > 0 {
			return true
		}
	}
	return false
}
