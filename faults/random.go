package faults

import (
	"math/bits"
	"time"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// resolution is what drawn times are rounded to. Whole milliseconds would coincide with the sends of an even
// workload, and bias what is in flight when a fault strikes.
const resolution = time.Microsecond

// The targets that need no name.
var (
	noTarget   = model.Target{}
	controller = model.Target{Kind: model.TargetController}
	allVoters  = model.Target{Kind: model.TargetVoters}
	allBrokers = model.Target{Kind: model.TargetBrokers}
	allClients = model.Target{Kind: model.TargetClients}
)

func broker(id model.BrokerID) model.Target {
	return model.Target{Kind: model.TargetBroker, Index: int(id)}
}

// random draws times, and targets that a setup has. A draw of a target gives noTarget if the setup has none of
// that kind.
type random struct {
	sim.Rand
	setup *model.Setup
}

func (r *random) oneIn(n int) bool { return r.IntN(n) == 0 }

func (r *random) between(lo, hi time.Duration) time.Duration {
	return r.Between(lo, hi).Truncate(resolution)
}

// logUniform draws from [lo, hi) so that each doubling is as likely as the next.
func (r *random) logUniform(lo, hi time.Duration) time.Duration {
	lo <<= r.IntN(bits.Len64(uint64((hi - 1) / lo)))
	return r.between(lo, min(2*lo, hi))
}

func (r *random) among(targets []model.Target) model.Target {
	if len(targets) == 0 {
		return noTarget
	}
	return targets[r.IntN(len(targets))]
}

func (r *random) broker() model.Target { return broker(model.BrokerID(1 + r.IntN(r.setup.Brokers))) }

// brokerOrder draws a permutation of the brokers.
func (r *random) brokerOrder() []model.BrokerID {
	order := make([]model.BrokerID, r.setup.Brokers)
	for i := range order {
		j := r.IntN(i + 1)
		order[i] = order[j]
		order[j] = model.BrokerID(i + 1)
	}
	return order
}

// rack draws a rack. Without racks, each broker is its own.
func (r *random) rack() model.Target {
	racks := r.setup.RackNames()
	if len(racks) == 0 {
		return r.broker()
	}
	return model.Target{Kind: model.TargetRack, Name: racks[r.IntN(len(racks))]}
}

// disk draws one of all the brokers' disks.
func (r *random) disk() model.Target {
	id := r.broker().Index
	return model.Target{Kind: model.TargetDisk, Index: id, Disk: 1 + r.IntN(r.setup.Node(model.BrokerID(id)).Disks)}
}

// voter draws the active controller, or where there are several voters perhaps another or all.
func (r *random) voter() model.Target {
	if len(r.setup.Voters) < 2 {
		return controller
	}
	switch roll := r.IntN(100); {
	case roll < 50:
		return controller
	case roll < 92:
		return model.Target{Kind: model.TargetVoter, Index: 1 + r.IntN(len(r.setup.Voters))}
	}
	return allVoters
}

// partition draws one of all the topics' partitions, as a target of the given kind.
func (r *random) partition(kind model.TargetKind) model.Target {
	total := 0
	for i := range r.setup.Topics {
		total += len(r.setup.Topics[i].Assignment)
	}
	index := r.IntN(total)
	for i := range r.setup.Topics {
		topic := &r.setup.Topics[i]
		if index < len(topic.Assignment) {
			return model.Target{Kind: kind, Name: topic.Name, Index: index}
		}
		index -= len(topic.Assignment)
	}
	return noTarget
}

func (r *random) consumer() model.Target { return r.among(consumers(r.setup)) }

func (r *random) client() model.Target { return r.among(clients(r.setup)) }

// peerOf draws the far end of one of a broker's links.
func (r *random) peerOf(near model.Target) model.Target {
	peers := append(clients(r.setup), controller)
	for i := range r.setup.Brokers {
		if b := broker(model.BrokerID(i + 1)); b != near {
			peers = append(peers, b)
		}
	}
	return r.among(peers)
}

func clients(setup *model.Setup) []model.Target {
	all := consumers(setup)
	for i := range setup.Producers {
		if !setup.Producers[i].Derived {
			all = append(all, model.Target{Kind: model.TargetProducer, Name: setup.Producers[i].Name})
		}
	}
	return all
}

func consumers(setup *model.Setup) []model.Target {
	var all []model.Target
	for i := range setup.Groups {
		group := &setup.Groups[i]
		for member := range group.Members {
			all = append(all, model.Target{Kind: model.TargetConsumer, Name: group.Name, Index: member + 1})
		}
	}
	return all
}
