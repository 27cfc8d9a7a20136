package stories

import (
	"slices"
	"sort"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/causes"
	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/model"
)

// cluster answers what state the cluster was in at an instant of a run.
type cluster struct {
	*causes.Analysis
	voters    []model.Target
	quorum    []model.QuorumPeriod
	decisions map[model.PartitionID][]*model.Decision
	// fencings is each broker's registrations, and the controller's steps that let it lead or ended that.
	fencings map[model.BrokerID][]*model.ClusterStep
	// firstSent is when each start of a producer first sent a batch.
	firstSent map[[2]int32]time.Duration
}

func newCluster(analysis *causes.Analysis) *cluster {
	c := &cluster{
		Analysis: analysis, voters: analysis.Run.Setup.VoterTargets(),
		decisions: map[model.PartitionID][]*model.Decision{}, firstSent: map[[2]int32]time.Duration{},
		fencings: map[model.BrokerID][]*model.ClusterStep{},
	}
	h := c.Run.History
	machines := make([]string, len(c.voters))
	for i, voter := range c.voters {
		machines[i] = voter.String()
	}
	c.quorum = c.Facts.QuorumPeriods(machines, h.Faults)
	for i := range c.Facts.Decisions {
		d := &c.Facts.Decisions[i]
		c.decisions[d.Partition] = append(c.decisions[d.Partition], d)
	}
	for i := range c.Facts.Steps {
		if s := &c.Facts.Steps[i]; s.Kind == model.StepRegistered || s.Kind == model.StepActive || s.Kind == model.StepInactive {
			c.fencings[s.Broker] = append(c.fencings[s.Broker], s)
		}
	}
	for _, a := range slices.Backward(h.Attempts) {
		if len(a.Records) > 0 {
			send := &h.Sends[a.Records[0]]
			c.firstSent[[2]int32{send.Producer, send.Incarnation}] = a.Invoked
		}
	}
	return c
}

// decisionAt returns the controller's latest word on a partition, or nil.
func (c *cluster) decisionAt(p model.PartitionID, at time.Duration) *model.Decision {
	all := c.decisions[p]
	if i := sort.Search(len(all), func(i int) bool { return all[i].At > at }); i > 0 {
		return all[i-1]
	}
	return nil
}

// fenced reports whether the controller keeps a broker from leading anything.
func (c *cluster) fenced(id model.BrokerID, at time.Duration) bool {
	all := c.fencings[id]
	i := sort.Search(len(all), func(i int) bool { return all[i].At > at })
	return i > 0 && all[i-1].Kind != model.StepActive
}

// faultAt returns the latest fault that is in force at an instant and is wanted, or nil.
func (c *cluster) faultAt(at time.Duration, wanted func(*model.AppliedFault) bool) (latest *model.AppliedFault) {
	for i := range c.Run.History.Faults {
		if f := &c.Run.History.Faults[i]; len(f.Struck) > 0 && f.At <= at && at < f.Ended && wanted(f) && (latest == nil || f.At >= latest.At) {
			latest = f
		}
	}
	return latest
}

// stalls reports whether a fault can hold a machine up for a second. A short delay cannot, although a request pays it several times.
func stalls(f *model.AppliedFault) bool {
	return f.Verb != model.ClockJump && (f.Verb != model.Slow && f.Verb != model.SlowDisk || f.By >= time.Second/4)
}

// absence is why a replica does not do its part.
type absence struct {
	broker    model.BrokerID
	since     time.Duration
	fault     *model.AppliedFault // may be nil
	state     string              // to follow the broker's name
	directory bool                // the replica's log directory has failed
}

// absenceOf returns nil for a replica that is open on a running broker.
func (c *cluster) absenceOf(p model.PartitionID, id model.BrokerID, at time.Duration) *absence {
	machine := index.BrokerTarget(id)
	var last *model.ClusterEvent
	for _, e := range c.LeadersOf(p).Replicas[id] {
		if e.At <= at && (e.Kind == model.EventLoaded || e.Kind == model.EventClosed) {
			last = e
		}
	}
	if last == nil || last.Kind != model.EventClosed {
		if f := c.faultAt(at, func(f *model.AppliedFault) bool { return f.Verb == model.Pause && slices.Contains(f.Struck, machine) }); f != nil {
			return &absence{broker: id, since: f.At, fault: f, state: "is paused"}
		}
		return nil
	}
	a := &absence{broker: id, since: last.At, state: "is down"}
	ends := func(f *model.AppliedFault) bool {
		return index.EndsProcess(f.Verb) && slices.Contains(f.Struck, machine)
	}
	onDirectory := func(f *model.AppliedFault) bool {
		disk := model.Target{Kind: model.TargetDisk, Index: int(id), Disk: last.Disk}
		return (f.Verb == model.DiskError || f.Verb == model.DiskFull || f.Verb == model.Wipe) && slices.Contains(f.Struck, disk) ||
			(f.Verb == model.DiskError || f.Verb == model.DiskFull) && slices.Contains(f.Struck, machine)
	}
	if a.fault = c.faultAt(at, ends); a.fault != nil {
		return a
	}
	if a.fault = c.faultAt(last.At, onDirectory); a.fault != nil {
		a.state, a.directory = "has the replica in a failed log directory", true
	} else {
		a.fault = c.faultAt(last.At, ends)
	}
	return a
}

// restarted returns the absence of a leader that has opened its log again, and has not led since it closed it. Otherwise it returns nil.
func (c *cluster) restarted(p model.PartitionID, d *model.Decision, at time.Duration) *absence {
	for _, e := range slices.Backward(c.LeadersOf(p).Replicas[d.Leader]) {
		switch {
		case e.At > at:
		case e.Kind == model.EventBecameLeader || e.At < d.At:
			return nil
		case e.Kind == model.EventClosed:
			return c.absenceOf(p, d.Leader, e.At)
		}
	}
	return nil
}

// cut returns the isolation that parts a machine from another at an instant, or nil. It misses one whose
// far end is a partition's role, such as its leader, since the history does not say whom that stood for.
func (c *cluster) cut(a, b model.Target, at time.Duration) *model.AppliedFault {
	return c.faultAt(at, func(f *model.AppliedFault) bool {
		return f.Verb == model.Isolate && a != b && (c.cuts(f, a, b) || c.cuts(f, b, a))
	})
}

func (c *cluster) cuts(f *model.AppliedFault, near, far model.Target) bool {
	if !slices.Contains(f.Struck, near) || f.Target.Kind == model.TargetRack && slices.Contains(f.Struck, far) {
		return false
	}
	client := far.Kind == model.TargetProducer || far.Kind == model.TargetConsumer || far.Kind == model.TargetClients
	if len(f.From) == 0 {
		return !client
	}
	return slices.ContainsFunc(f.From, func(end model.Target) bool {
		return end == far || end.Kind == model.TargetClients && client || end.Kind == model.TargetBrokers && far.Kind == model.TargetBroker ||
			end.Kind == model.TargetVoters && slices.Contains(c.voters, far) || end.Kind == model.TargetRack && end.Name == c.rackOf(far) ||
			end.Kind == model.TargetController && c.wasActive(far, f.At-1)
	})
}

func (c *cluster) rackOf(machine model.Target) string {
	switch setup := c.Run.Setup; {
	case machine.Kind == model.TargetVoter:
		return setup.Voters[machine.Index-1].Rack
	case machine.Kind == model.TargetBroker && machine.Index >= 1 && machine.Index <= len(setup.Racks):
		return setup.Racks[machine.Index-1]
	}
	return ""
}

func (c *cluster) wasActive(machine model.Target, at time.Duration) bool {
	period, _ := c.quorumAt(at)
	return period != nil && period.Active != 0 && c.voters[period.Active-1] == machine
}

// quorumAt returns the quorum's state, and since when it has had an active controller or has had none.
func (c *cluster) quorumAt(at time.Duration) (period *model.QuorumPeriod, since time.Duration) {
	i := sort.Search(len(c.quorum), func(i int) bool { return c.quorum[i].From > at }) - 1
	if i < 0 {
		return nil, 0
	}
	first := i
	for first > 0 && c.quorum[first-1].Active == c.quorum[i].Active {
		first--
	}
	return &c.quorum[i], c.quorum[first].From
}

// coordinators returns the partitions of internal topics that the writers of a topic need, or its readers.
func (c *cluster) coordinators(topic int, reads bool) (partitions []model.PartitionID) {
	setup := c.Run.Setup
	for i := range c.Run.History.Partitions {
		p := &c.Run.History.Partitions[i]
		if reads && slices.ContainsFunc(p.Groups, func(g int) bool { return c.needsCoordinator(g) && slices.Contains(setup.Groups[g].Topics, topic) }) ||
			!reads && slices.ContainsFunc(p.Producers, func(producer int) bool { return setup.Producers[producer].Topic == topic }) {
			partitions = append(partitions, model.PartitionID(i))
		}
	}
	return partitions
}

func (c *cluster) needsCoordinator(group int) bool {
	g := &c.Run.Setup.Groups[group]
	return g.Style != model.Simple && !g.Config.OffsetsInZooKeeper
}

// clients returns the machines that write to a topic, or that read it.
func (c *cluster) clients(topic int, reads bool) (machines []model.Target) {
	setup := c.Run.Setup
	for _, p := range setup.Producers {
		if !reads && p.Topic == topic && !p.Derived {
			machines = append(machines, model.Target{Kind: model.TargetProducer, Name: p.Name})
		}
	}
	for i, g := range setup.Groups {
		if reads && slices.Contains(g.Topics, topic) || !reads && g.Output != nil && setup.Producers[*g.Output].Topic == topic {
			for member := range int32(g.Members) {
				machines = append(machines, c.Run.MemberTarget(int32(i), member+1))
			}
		}
	}
	if machines == nil { // a partition that no group reads still serves no reads while clients cannot reach it
		return []model.Target{{Kind: model.TargetClients}}
	}
	return machines
}
