package faults

import (
	"slices"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// strikeLinks carries out a network fault. A machine none of whose links it names is not struck.
func (in *Injector) strikeLinks(f *injection) {
	targets := in.resolve(f.Target)
	ends := in.farEnds(f.Fault, targets)
	// A link between two targets comes up twice, and must gain its delay once.
	struck := map[[2]*sim.Machine]bool{}
	for _, target := range targets {
		near := in.cluster.Machine(target)
		peers := slices.DeleteFunc(slices.Clone(ends), func(far *sim.Machine) bool { return far == near })
		if len(peers) == 0 {
			continue
		}
		f.Struck = append(f.Struck, target)
		switch f.Verb {
		case model.Reset:
			near.ResetConns(peers)
		case model.Hold:
			f.undo = append(f.undo, near.HoldConns(peers))
		default:
			for _, far := range peers {
				f.strikeLink(near, far, struck)
				if !f.OneWay {
					f.strikeLink(far, near, struck)
				}
			}
		}
	}
}

func (f *injection) strikeLink(from, to *sim.Machine, struck map[[2]*sim.Machine]bool) {
	link := [2]*sim.Machine{from, to}
	if struck[link] {
		return
	}
	struck[link] = true
	if f.Verb == model.Slow {
		f.undo = append(f.undo, from.Delay(to, f.By))
	} else {
		f.undo = append(f.undo, from.Cut(to))
	}
}

// farEnds returns the machines at the other end of the links that a fault strikes.
func (in *Injector) farEnds(f model.Fault, targets []model.Target) []*sim.Machine {
	from := f.From
	if len(from) == 0 {
		from = []model.Target{allBrokers, allVoters}
		// Clients do not talk to each other, so their links need no fault.
		if f.Verb != model.Isolate && !isClient(f.Target) {
			from = append(from, allClients)
		}
	}
	// The servers of an isolated rack still reach each other, so "brokers" and "controllers" mean those outside the rack.
	onlyOutside := f.Verb == model.Isolate && f.Target.Kind == model.TargetRack && (slices.Contains(from, allBrokers) || slices.Contains(from, allVoters))
	var ends []*sim.Machine
	for _, end := range in.resolve(from...) {
		if !onlyOutside || !slices.Contains(targets, end) {
			ends = append(ends, in.cluster.Machine(end))
		}
	}
	return ends
}

func isVoter(target model.Target) bool {
	return target == controller || target == allVoters || target.Kind == model.TargetVoter
}

func isClient(target model.Target) bool {
	return target.Kind == model.TargetProducer || target.Kind == model.TargetConsumer || target == allClients
}
