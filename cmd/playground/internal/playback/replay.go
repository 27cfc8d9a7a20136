package playback

import (
	"cmp"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/model"
)

// replay goes through one partition's part of a run, in order of time.
type replay struct {
	run       *model.RunReport
	partition model.PartitionID
	record    model.RecordID

	// These three are what has yet to happen.
	steps   []*model.ClusterStep
	samples []model.ReplicaSample
	faults  []*model.AppliedFault // those that take data

	decision   model.Decision
	replicas   []*replica // in order of broker
	placements []placement
	// superseded has the placements at which a leader has since written another record in the same epoch.
	// A broker that restarts unnoticed after a power loss does so.
	superseded map[placement]bool
}

// placement is where a leader wrote the followed record. A retry can give a record several.
type placement struct {
	offset model.Offset
	epoch  model.LeaderEpoch
}

func micros(d time.Duration) model.Micros { return model.Micros(d.Microseconds()) }

const beforeAll = model.Micros(-1 << 62)

func newReplay(run *model.RunReport, partition model.PartitionID, record model.RecordID) *replay {
	p := &replay{run: run, partition: partition, record: record, superseded: map[placement]bool{}}
	p.decision.Leader, p.decision.Epoch = model.NoBroker, model.NoEpoch
	for i := range run.Facts.Steps {
		if s := &run.Facts.Steps[i]; s.Partition == partition {
			p.steps = append(p.steps, s)
		}
	}
	for _, s := range run.Timeline.Samples {
		if s.Partition == partition {
			p.samples = append(p.samples, s)
		}
	}
	for i := range run.Faults {
		if f := &run.Faults[i]; f.Verb == model.PowerLoss || f.Verb == model.Wipe {
			p.faults = append(p.faults, f)
		}
	}
	slices.SortStableFunc(p.faults, func(a, b *model.AppliedFault) int { return cmp.Compare(a.At, b.At) })
	p.collectReadings()
	return p
}

// collectReadings gives each replica its accounts, in the order in which advance passes them.
func (p *replay) collectReadings() {
	steps, samples := p.steps, p.samples
	for len(steps)+len(samples) > 0 {
		if len(steps) == 0 || len(samples) > 0 && samples[0].At < steps[0].At {
			s, r := samples[0], p.replica(samples[0].Broker)
			r.readings, samples = append(r.readings, reading{at: micros(s.At), end: s.LogEnd, flushed: s.Flushed}), samples[1:]
			continue
		}
		if account, broker, is := p.readingOf(steps[0]); is {
			r := p.replica(broker)
			r.readings = append(r.readings, account)
		}
		steps = steps[1:]
	}
}

func (p *replay) readingOf(s *model.ClusterStep) (account reading, broker model.BrokerID, is bool) {
	const anyEnd = model.Offset(1<<63 - 1)
	switch e := p.eventOf(s); {
	case e != nil:
		return reading{at: micros(s.At), end: e.LogEnd, flushed: e.Flushed, event: e}, e.Broker, true
	case s.Kind == model.StepFlushed:
		return reading{at: micros(s.At), end: anyEnd, flushed: s.End}, s.Broker, true
	case s.Kind == model.StepLeaderWrite || s.Kind == model.StepFollowerWrite:
		return reading{at: micros(s.At), end: s.First, onlyEnd: true}, s.Broker, true
	}
	return reading{}, 0, false
}

// eventOf returns the event of a replica that a step stands for, or nil. The controller's events repeat its decisions.
func (p *replay) eventOf(s *model.ClusterStep) *model.ClusterEvent {
	if s.Kind != model.StepEvent {
		return nil
	}
	e := &p.run.Facts.Events[s.Index]
	if e.Kind == model.EventElected || e.Kind == model.EventISRShrank || e.Kind == model.EventISRGrew {
		return nil
	}
	return e
}

func (p *replay) replica(broker model.BrokerID) *replica {
	i, found := slices.BinarySearchFunc(p.replicas, broker, func(r *replica, id model.BrokerID) int { return cmp.Compare(r.broker, id) })
	if !found {
		p.replicas = slices.Insert(p.replicas, i, &replica{
			broker: broker, leads: model.NoEpoch, exactAt: beforeAll, newestAt: beforeAll, replaced: map[placement]bool{},
		})
	}
	return p.replicas[i]
}

// advance takes in everything up to an instant. Of what happens at once, steps come first: a broker that loses power
// gives its last account, and the fault then takes its page cache.
func (p *replay) advance(to model.Micros) {
	for {
		step, sample, fault := model.Never, model.Never, model.Never
		if len(p.steps) > 0 {
			step = p.steps[0].At
		}
		if len(p.samples) > 0 {
			sample = p.samples[0].At
		}
		if len(p.faults) > 0 {
			fault = p.faults[0].At
		}
		switch next := min(step, sample, fault); {
		case next == model.Never || micros(next) > to:
			return
		case next == step:
			p.step(p.steps[0])
			p.steps = p.steps[1:]
		case next == sample:
			p.sample(p.samples[0])
			p.samples = p.samples[1:]
		default:
			p.fault(p.faults[0])
			p.faults = p.faults[1:]
		}
	}
}

func (p *replay) sample(s model.ReplicaSample) {
	r := p.replica(s.Broker)
	if r.readings = r.readings[1:]; r.open {
		r.flushed, r.exactAt = min(s.Flushed, r.end), micros(s.At)
		if r.leads == model.NoEpoch {
			r.highWatermark, r.watermarkAt = min(s.HighWatermark, r.end), micros(s.At)
		}
	}
}

func (p *replay) step(s *model.ClusterStep) {
	if _, broker, is := p.readingOf(s); is {
		r := p.replica(broker)
		r.readings = r.readings[1:]
	}
	switch s.Kind {
	case model.StepDecision:
		p.decision = p.run.Facts.Decisions[s.Index]
		for _, broker := range p.decision.Replicas {
			p.replica(broker)
		}
	case model.StepEvent:
		if e := p.eventOf(s); e != nil {
			p.event(p.replica(e.Broker), e)
		}
	case model.StepLeaderWrite, model.StepFollowerWrite:
		p.write(p.replica(s.Broker), s)
	case model.StepHighWatermark:
		p.replica(s.Broker).highWatermark = s.End
	case model.StepFlushed:
		if r := p.replica(s.Broker); !r.settled {
			r.flushed, r.exactAt = min(s.End, r.end), micros(s.At)
		}
	case model.StepRetention, model.StepLogStart, model.StepDeleteRecords:
		p.replica(s.Broker).raiseStart(s.End)
	case model.StepCompacted:
		r := p.replica(s.Broker)
		r.compacted = max(r.compacted, s.End)
	case model.StepCorrupted:
		r := p.replica(s.Broker)
		r.damaged = append(r.damaged, model.Span{First: s.First, End: s.End})
	default:
	}
}

func (p *replay) event(r *replica, e *model.ClusterEvent) {
	r.take(e)
	switch e.Kind {
	case model.EventLoaded:
		r.open, r.settled, r.wiped, r.uncertain = true, false, false, false
		r.cut(e.LogEnd)
	case model.EventBecameLeader:
		r.leads = e.Epoch
	case model.EventStoppedLeading:
		r.leads = model.NoEpoch
	case model.EventTruncated:
		r.truncate(e.To)
	case model.EventClosed:
		r.open = false
	case model.EventDeleted:
		r.open = false
		r.cut(0)
	default:
	}
}

func (p *replay) write(r *replica, s *model.ClusterStep) {
	r.write(s)
	if at, wrote := p.placementIn(s); wrote && !slices.Contains(p.placements, at) {
		p.placements = append(p.placements, at)
		for _, other := range p.replicas {
			other.replaced[at] = other.has(at) // what a log has there already is an earlier record
		}
	}
	for _, at := range p.placements {
		if at.epoch != s.Epoch || !covers(model.Span{First: s.First, End: s.End}, at.offset) {
			continue
		}
		if s.Kind == model.StepLeaderWrite {
			own, wrote := p.placementIn(s)
			p.superseded[at] = !wrote || own != at
		}
		r.replaced[at] = p.superseded[at]
	}
	// A follower may copy from a log that another broker has compacted.
	if s.Kind == model.StepFollowerWrite {
		for _, other := range p.replicas {
			r.compacted = max(r.compacted, min(other.compacted, r.end))
		}
	}
}

// placementIn returns where a step has a leader write the followed record, if it does.
func (p *replay) placementIn(s *model.ClusterStep) (at placement, wrote bool) {
	if s.Kind != model.StepLeaderWrite || s.Index < 0 {
		return at, false
	}
	nth := slices.Index(p.run.History.Attempts[s.Index].Records, p.record)
	return placement{s.First + model.Offset(nth), s.Epoch}, nth >= 0
}

func (p *replay) fault(f *model.AppliedFault) {
	for _, r := range p.replicas {
		switch {
		case !strikes(f, r):
		case f.Verb == model.Wipe:
			r.wiped = true
		case !r.open:
			found := r.nextStart()
			if found != nil && !p.untouchedUntil(r, micros(found.At)) {
				found = nil
			}
			r.losePower(found, f.Pages, micros(f.At))
		}
	}
}

// untouchedUntil reports whether nothing but a power loss can take data from a replica's files from now until an instant.
func (p *replay) untouchedUntil(r *replica, until model.Micros) bool {
	if r.open {
		return true // its next account comes no later than its end
	}
	wiped := slices.ContainsFunc(p.faults, func(f *model.AppliedFault) bool {
		return f.Verb == model.Wipe && micros(f.At) <= until && strikes(f, r)
	})
	if wiped || len(r.damaged) > 0 || !slices.Contains(p.decision.Replicas, r.broker) {
		return false
	}
	for _, s := range p.steps {
		switch {
		case micros(s.At) > until:
			return true
		case s.Kind == model.StepCorrupted && s.Broker == r.broker,
			s.Kind == model.StepDecision && !slices.Contains(p.run.Facts.Decisions[s.Index].Replicas, r.broker):
			return false
		}
	}
	return true
}

// strikes reports whether a fault struck a replica's broker, or the log directory that has the replica.
func strikes(f *model.AppliedFault, r *replica) bool {
	return slices.ContainsFunc(f.Struck, func(t model.Target) bool {
		return t.Index == int(r.broker) && (t.Kind == model.TargetBroker || t.Kind == model.TargetDisk && t.Disk == r.disk)
	})
}

// frame returns the state at the instant that the replay has reached.
func (p *replay) frame(at model.Micros) Frame {
	f := Frame{
		At: at, Leader: p.decision.Leader, Epoch: p.decision.Epoch, Replicas: []Replica{},
		ISR: append([]model.BrokerID{}, slices.Sorted(slices.Values(p.decision.ISR))...), ELR: slices.Sorted(slices.Values(p.decision.ELR)),
	}
	deleted := p.run.History.Partitions[p.partition].Deleted
	gone := deleted != nil && micros(*deleted) <= at
	if gone {
		f.Leader, f.ISR, f.ELR = model.NoBroker, []model.BrokerID{}, nil
	}
	var shown []*replica
	for _, r := range p.replicas {
		assigned := !gone && slices.Contains(p.decision.Replicas, r.broker)
		if assigned || r.open || len(r.spans) > 0 && !r.wiped {
			f.Replicas, shown = append(f.Replicas, p.view(r, at, assigned)), append(shown, r)
		}
	}
	for i := range p.run.Faults {
		fault := &p.run.Faults[i]
		if len(fault.Struck) == 0 || fault.Verb.Operation() || micros(fault.At) > at || micros(fault.Ended) <= at {
			continue
		}
		onReplica := false
		for j, r := range shown {
			if strikes(fault, r) {
				f.Replicas[j].Faults, onReplica = append(f.Replicas[j].Faults, faultOnBroker(fault)), true
			}
		}
		if !onReplica {
			f.Faults = append(f.Faults, describeFault(fault))
		}
	}
	return f
}

func (p *replay) view(r *replica, at model.Micros, assigned bool) Replica {
	v := Replica{Broker: r.broker, Open: r.open, Leads: r.leads, HighWatermark: model.NoOffset, Offset: model.NoOffset}
	if r.wiped {
		return v
	}
	v.Start, v.End, v.Holes, v.Uncertain = r.start, r.end, r.holes(), r.uncertain
	bounded := r.open || len(r.readings) > 0 && p.untouchedUntil(r, r.readings[0].at)
	v.OnDisk, v.Cached = max(r.flushed, r.start), max(r.cachedFrom(at, bounded), r.start)
	if r.open {
		if v.HighWatermark, v.WatermarkAt = r.highWatermark, r.watermarkAt; r.leads != model.NoEpoch {
			v.WatermarkAt = at
		}
	}
	for _, written := range p.placements {
		if r.has(written) {
			v.Place, v.Offset = r.placeOf(written.offset, v.Cached), written.offset
			break
		}
	}
	// A broker that starts deletes a log that is no longer assigned to it, and the run does not record when.
	if !assigned && !r.open {
		if v.OnDisk, v.Uncertain = v.Start, true; v.Place != Nowhere {
			v.Place = MaybeGone
		}
	}
	if v.Uncertain {
		v.Cached = v.End
	}
	return v
}
