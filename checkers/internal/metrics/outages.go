package metrics

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/model"
)

// shortestPeriod is the longest wait that does not count as time without writes or reads.
const shortestPeriod = time.Second

// gap is a time in which a partition did not serve what was offered.
type gap struct {
	from, to time.Duration
	// resumed is when the partition next served, or model.Never. It is after to if nothing was waiting meanwhile.
	resumed time.Duration
}

func total(gaps []gap) (sum time.Duration) {
	for _, g := range gaps {
		sum += g.to - g.from
	}
	return sum
}

// merged sorts gaps, and joins those that overlap.
func merged(gaps []gap) (joined []gap) {
	slices.SortFunc(gaps, func(a, b gap) int { return cmp.Compare(a.from, b.from) })
	for _, g := range gaps {
		if n := len(joined); n > 0 && g.from <= joined[n-1].to {
			joined[n-1].to, joined[n-1].resumed = max(joined[n-1].to, g.to), max(joined[n-1].resumed, g.resumed)
		} else {
			joined = append(joined, g)
		}
	}
	return joined
}

// outages gathers the gaps of one run.
type outages struct {
	run   *index.Run
	facts *model.Facts // may be nil
	all   []model.Outage
	// leaderless is when each partition had no leader that clients could reach.
	leaderless map[model.PartitionID][]gap
	seeks      bool // some member has sought, and so may have given records back
	// These are built when first needed.
	byEnd     []*model.AppliedFault
	decisions map[model.PartitionID][]*model.Decision
	work      map[[2]int32][]workDone
	kept      map[model.PartitionID]func(*model.ConsumerOp) []model.Entry // see [index.Run.Kept]
}

// Services returns what the worst of some outages made of writes, and of reads.
func Services(outages []model.Outage) (writes, reads model.Service) {
	writes, reads = model.ServiceContinues, model.ServiceContinues
	for _, o := range outages {
		if o.Reads {
			reads = reads.Worse(o.Service)
		} else {
			writes = writes.Worse(o.Service)
		}
	}
	return writes, reads
}

// findLeaderless needs the facts, since a history does not show the fetches that brought nothing.
func (o *outages) findLeaderless() {
	facts := o.facts
	if facts == nil || len(o.run.History.Faults) == 0 {
		return
	}
	type term struct {
		broker   model.BrokerID
		from, to time.Duration
	}
	led := map[model.PartitionID][]term{}
	for i := range facts.Events {
		switch e := &facts.Events[i]; {
		case !o.run.Own(e.Partition):
		case e.Kind == model.EventBecameLeader:
			led[e.Partition] = append(led[e.Partition], term{e.Broker, e.At, model.Never})
		case e.Kind == model.EventStoppedLeading:
			for k, t := range slices.Backward(led[e.Partition]) {
				if t.broker == e.Broker {
					led[e.Partition][k].to = e.At
					break
				}
			}
		}
	}
	silent := o.silences()
	o.leaderless = map[model.PartitionID][]gap{}
	for p, terms := range led {
		var served []gap
		for _, t := range terms {
			served = append(served, between(silent[t.broker], t.from, t.to)...)
		}
		created, deleted := o.life(p)
		for _, g := range between(merged(served), created, deleted) {
			if g = o.unserved(g.from, g.to); g.to-g.from > shortestPeriod {
				o.leaderless[p] = append(o.leaderless[p], g)
			}
		}
	}
}

// life returns from when and until when a partition existed, from time 0 on.
func (o *outages) life(p model.PartitionID) (from, to time.Duration) {
	partition := &o.run.History.Partitions[p]
	return *cmp.Or(partition.Created, new(time.Duration)), *cmp.Or(partition.Deleted, new(model.Never))
}

// whileItExists ends a partition's gaps at its deletion.
func (o *outages) whileItExists(p model.PartitionID, gaps []gap) []gap {
	if !o.run.Deleted(p) {
		return gaps
	}
	_, deleted := o.life(p)
	for i := range gaps {
		gaps[i].to, gaps[i].resumed = min(gaps[i].to, deleted), min(gaps[i].resumed, deleted)
	}
	return slices.DeleteFunc(gaps, func(g gap) bool { return g.to-g.from <= shortestPeriod })
}

// unserved returns the gap until a partition served again. One that it never did is counted for as long as the run watched it.
func (o *outages) unserved(from, resumed time.Duration) gap {
	g := gap{from, resumed, resumed}
	if resumed == model.Never {
		g.to = o.run.Setup.Duration
		if i := slices.IndexFunc(o.run.History.FinalReads, func(r model.FinalRead) bool { return r.Invoked > 0 }); i >= 0 {
			g.to = max(g.to, o.run.History.FinalReads[i].Invoked)
		}
	}
	return g
}

// silences returns when each broker answered no client, although its process ran.
func (o *outages) silences() map[model.BrokerID][]gap {
	silent := map[model.BrokerID][]gap{}
	for i := range o.run.History.Faults {
		f := &o.run.History.Faults[i]
		if f.Verb != model.Pause && (f.Verb != model.Isolate || !slices.Contains(f.From, model.Target{Kind: model.TargetClients})) {
			continue
		}
		for _, t := range f.Struck {
			if t.Kind == model.TargetBroker {
				silent[model.BrokerID(t.Index)] = append(silent[model.BrokerID(t.Index)], gap{from: f.At, to: f.Ended})
			}
		}
	}
	for id, gaps := range silent {
		silent[id] = merged(gaps)
	}
	return silent
}

// between returns the times from one instant to another that some merged ones leave free.
func between(taken []gap, from, to time.Duration) (free []gap) {
	for _, g := range taken[sort.Search(len(taken), func(i int) bool { return taken[i].to > from }):] {
		if g.from >= to {
			break
		}
		if g.from > from {
			free = append(free, gap{from: from, to: g.from})
		}
		from = g.to
	}
	if from < to {
		free = append(free, gap{from: from, to: to})
	}
	return free
}
