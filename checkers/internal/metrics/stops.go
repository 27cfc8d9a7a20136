package metrics

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/model"
)

// add takes a gap for a stop if it never ended, or if it may have needed the end of a fault to end.
// Doubt counts as a stop, since a wrong pause would promise too much.
func (o *outages) add(p model.PartitionID, reads bool, g gap) {
	service := model.ServicePauses
	if g.resumed == model.Never || slices.ContainsFunc(o.endedDuring(g), func(f *model.AppliedFault) bool { return o.mayHoldUp(f, p, reads) }) {
		service = model.ServiceStops
	}
	o.all = append(o.all, model.Outage{Partition: p, Reads: reads, From: g.from, To: g.to, Service: service})
}

func (o *outages) endedDuring(g gap) []*model.AppliedFault {
	if o.byEnd == nil {
		for i := range o.run.History.Faults {
			if f := &o.run.History.Faults[i]; f.Ended > f.At {
				o.byEnd = append(o.byEnd, f)
			}
		}
		slices.SortStableFunc(o.byEnd, func(a, b *model.AppliedFault) int { return cmp.Compare(a.Ended, b.Ended) })
	}
	after := func(at time.Duration) int {
		return sort.Search(len(o.byEnd), func(i int) bool { return o.byEnd[i].Ended > at })
	}
	return o.byEnd[after(g.from):after(g.resumed)]
}

// mayHoldUp reports whether a fault could still keep a partition from its writes or reads when it ended.
func (o *outages) mayHoldUp(f *model.AppliedFault, p model.PartitionID, reads bool) bool {
	if o.facts == nil || p == model.NoPartition {
		return true
	}
	setup := o.run.Setup
	writesBy := func(matches func(*model.ProducerSetup) bool) bool {
		return !reads && slices.ContainsFunc(setup.Producers, func(w model.ProducerSetup) bool { return w.Topic == o.run.TopicOf[p] && matches(&w) })
	}
	needsGroup := reads || writesBy(func(w *model.ProducerSetup) bool { return w.Derived })
	needed := []model.PartitionID{p}
	if needsGroup || writesBy(func(w *model.ProducerSetup) bool { return w.Config.TransactionalID != "" }) {
		for internal := len(o.run.TopicOf); internal < len(o.run.History.Partitions); internal++ {
			needed = append(needed, model.PartitionID(internal))
		}
	}
	// A client gives up on a broker that is silent, unless acks=0 keeps it from noticing. One that is only cut off can mislead it.
	silent := index.EndsProcess(f.Verb) && f.Target.Kind != model.TargetDisk || f.Verb == model.Pause
	replaced := silent && !writesBy(func(w *model.ProducerSetup) bool { return w.Config.Acks == model.AcksNone }) &&
		!slices.ContainsFunc(needed, func(p model.PartitionID) bool { return !o.healthy(p, f.Ended) })
	return slices.ContainsFunc(f.Struck, func(struck model.Target) bool {
		machine := index.MachineOf(struck)
		switch {
		case machine.Kind == model.TargetConsumer:
			return needsGroup
		case machine.Kind == model.TargetProducer:
			return true
		case slices.Contains(setup.VoterTargets(), machine) && (!silent || !o.hasQuorum(f.Ended)):
			return true
		case machine.Kind != model.TargetBroker || replaced:
			return false
		}
		// A broker without a replica can still be the one that a client asks for metadata.
		return f.Verb == model.Isolate || slices.ContainsFunc(needed, func(p model.PartitionID) bool {
			state := o.stateBefore(p, f.Ended)
			return state == nil || slices.Contains(state.Replicas, model.BrokerID(machine.Index))
		})
	})
}

// struck reports whether some fault lay on a machine just before an instant.
func (o *outages) struck(machine model.Target, before time.Duration) bool {
	return o.run.LastFault(machine, before-1, before-1) != nil
}

func (o *outages) hasQuorum(before time.Duration) bool {
	voters := o.run.Setup.VoterTargets()
	all := len(voters)
	return 2*len(slices.DeleteFunc(voters, func(v model.Target) bool { return o.struck(v, before) })) > all
}

// healthy reports whether a partition had a leader, and a large enough ISR with no fault on it.
func (o *outages) healthy(p model.PartitionID, before time.Duration) bool {
	state := o.stateBefore(p, before)
	return state != nil && state.Leader != model.NoBroker && len(state.ISR) >= index.HighestMinISR(o.run.Given, &o.run.History.Partitions[p]) &&
		!slices.ContainsFunc(state.ISR, func(id model.BrokerID) bool { return o.struck(index.BrokerTarget(id), before) })
}

// stateBefore returns the controller's last decision on a partition before an instant, or nil.
func (o *outages) stateBefore(p model.PartitionID, at time.Duration) *model.Decision {
	if o.decisions == nil {
		o.decisions = map[model.PartitionID][]*model.Decision{}
		for i := range o.facts.Decisions {
			d := &o.facts.Decisions[i]
			o.decisions[d.Partition] = append(o.decisions[d.Partition], d)
		}
	}
	all := o.decisions[p]
	if i := sort.Search(len(all), func(i int) bool { return all[i].At >= at }); i > 0 {
		return all[i-1]
	}
	return nil
}
