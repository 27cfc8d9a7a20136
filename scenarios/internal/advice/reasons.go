package advice

import (
	"fmt"
	"slices"

	"github.com/kafkasim/kafkasim/model"
)

// This file says why writes or reads stopped. Only runs decide that they did; the reasons come
// from counting the voters and the replicas that a fault takes away.

// quorumLost says how an incident can leave the voters without a majority, unless that is among the reasons for a stop.
func (s *Subject) quorumLost(in Incident, reasons []string) string {
	var first string
	for _, a := range s.absences(in) {
		switch lost := s.lostQuorum(a); {
		case lost == nil:
		case slices.Contains(reasons, lost[0]):
			return ""
		case first == "":
			first = lost[0]
		}
	}
	return first
}

// reasons explains a stop by the first of a run's faults that took away too much.
func (s *Subject) reasons(faults []model.AppliedFault) []string {
	all := s.neverWorks()
	for _, f := range faults {
		a := s.absenceOf(f)
		if len(a.brokers) == 0 || f.Verb == model.Reset || f.Verb == model.Slow || f.Verb.Operation() {
			continue
		}
		if !f.Upgrading {
			a.restarting = restartingAt(faults, f.At)
		}
		own := s.lostReplicas(a)
		if !a.handsOver {
			own = append(s.lostQuorum(a), own...)
		}
		if len(own)+len(all)+len(s.blockedBy(a)) == 0 && f.Verb == model.Isolate && s.setup.Brokers > 1 {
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

// strictest returns a topic's config on the one of some leaders that has the highest min ISR. It names that broker if its min ISR is not the cluster's.
func (s *Subject) strictest(topic string, c model.TopicConfig, leaders []model.BrokerID) (_ model.TopicConfig, where string) {
	for _, id := range leaders {
		if own := s.setup.Node(id).Topics[topic]; own != nil && own.MinInsyncReplicas > c.MinInsyncReplicas {
			c, where = *own, " when "+s.brokerName(int(id))+" leads"
		}
	}
	return c, where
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
			survivors := slices.DeleteFunc(slices.Clone(replicas), func(id model.BrokerID) bool { return slices.Contains(a.brokers, id) })
			config, strictest := s.strictest(t.Name, t.Config, survivors)
			name, left, needed := "a partition of "+t.Name, len(survivors), s.minISR(config, len(replicas))
			if numbers := s.partitionNumbers[t.Name]; s.scenario.Topics[i].Assignment != nil && numbers != nil {
				name = fmt.Sprintf("%s/%d", t.Name, numbers[partition])
			} else if s.racksUnknown {
				name = fmt.Sprintf("%s/%d", t.Name, partition)
			}
			if left == 0 {
				reasons = append(reasons, fmt.Sprintf("%s has no replica but %s", name, a.place))
				break
			}
			if lost := len(replicas) - left; lost > 0 && left < needed && s.needsMinISR(i) {
				reasons = append(reasons, fmt.Sprintf("%d of %d replicas of %s %s %s, which leaves fewer than its min ISR of %d%s",
					lost, len(replicas), name, are(lost), a.place, needed, strictest))
				break
			}
			if left == 1 && len(replicas) > 1 && survivors[0] == a.restarting && !config.UncleanLeaderElection {
				reasons = append(reasons, fmt.Sprintf("%s has its only in-sync replica %s while its other broker restarts", name, a.place))
				break
			}
		}
	}
	return reasons
}

// neverWorks says what fails even while every machine runs.
func (s *Subject) neverWorks() (reasons []string) {
	for _, t := range s.internalTopics() {
		if why := s.neverWritten(t); why != "" {
			reasons = append(reasons, why)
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
		if len(s.lostQuorum(a))+len(s.lostReplicas(a))+len(s.blockedBy(a)) > 0 {
			return true
		}
	}
	return false
}
