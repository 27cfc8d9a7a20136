package stories

import (
	"cmp"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/causes"
	"github.com/kafkasim/kafkasim/checkers/internal/failures"
	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/model"
)

const (
	// maxOutages is how many of the longest outages have their cause looked for.
	maxOutages = 200
	// outageSamples is at how many instants of an outage the cluster's state is looked at.
	outageSamples = 16
)

// explained is an outage with what stood in the way for most of it.
type explained struct {
	model.Outage
	*obstacle
	topic int
	seen  int // at how many of the outageSamples instants the cause was found
}

// tellOutages has a story for each cause for which writes or reads stop. It follows the longest such outage.
func tellOutages(analysis *causes.Analysis, outages []model.Outage, failed []failures.Case) (stories []model.Story) {
	stops := slices.DeleteFunc(slices.Clone(outages), func(o model.Outage) bool { return o.Service != model.ServiceStops })
	if len(stops) == 0 {
		return nil
	}
	slices.SortStableFunc(stops, func(a, b model.Outage) int { return cmp.Compare(b.To-b.From, a.To-a.From) })
	c := newCluster(analysis)
	var all []explained
	for _, o := range stops[:min(len(stops), maxOutages)] {
		// An outage of a whole topic is also among those of its partitions, unless the client refused every record.
		if o.Partition != model.NoPartition || !slices.ContainsFunc(stops, func(other model.Outage) bool {
			return other.Partition != model.NoPartition && !other.Reads && overlap(o, other)
		}) {
			all = append(all, c.explain(o, failed))
		}
	}
	for len(all) > 0 {
		cause := all[0].cause
		alike := slices.DeleteFunc(slices.Clone(all), func(e explained) bool { return e.cause != cause })
		stories = append(stories, c.tellOutage(alike, len(stops) > maxOutages))
		all = slices.DeleteFunc(all, func(e explained) bool { return e.cause == cause })
	}
	slices.SortStableFunc(stories, func(a, b model.Story) int { return cmp.Compare(a.From, b.From) })
	return stories
}

func overlap(a, b model.Outage) bool { return a.From < b.To && b.From < a.To }

// explain returns the obstacle that is found most often through an outage. The obstacle at the end of a fault counts
// as much as half the outage, because the outage is a stop for having lasted until then.
func (c *cluster) explain(o model.Outage, failed []failures.Case) explained {
	e, weights, found := explained{Outage: o, topic: c.topicOf(o, failed)}, map[model.Cause]int{}, map[model.Cause]*obstacle{}
	look := func(at time.Duration, weight int) model.Cause {
		obstacle := c.obstacleAt(o, e.topic, at)
		if obstacle == nil {
			return model.CauseOther
		}
		weights[obstacle.cause] += weight
		found[obstacle.cause] = cmp.Or(found[obstacle.cause], obstacle)
		if e.obstacle == nil || weights[obstacle.cause] > weights[e.cause] {
			e.obstacle = found[obstacle.cause]
		}
		return obstacle.cause
	}
	ends := 0
	for i := range c.Run.History.Faults {
		if f := &c.Run.History.Faults[i]; f.Ended > max(f.At, o.From) && f.Ended <= o.To && ends < outageSamples {
			look(f.Ended-1, outageSamples/2)
			ends++
		}
	}
	// The middle comes first, so that a story shows the lasting state rather than the first moments.
	seen, step := map[model.Cause]int{}, (o.To-o.From)/outageSamples
	for i := range time.Duration(outageSamples) {
		seen[look(o.From+step*((i+outageSamples/2)%outageSamples)+step/2, 1)]++
	}
	if e.obstacle == nil || seen[e.cause] == 0 {
		e.obstacle, e.seen = c.refusal(o, failed), outageSamples
	} else {
		e.seen = seen[e.cause]
	}
	return e
}

// refusedIn returns the largest case of failed sends that has a record which came due in an outage, and that record.
func (c *cluster) refusedIn(o model.Outage, failed []failures.Case) (*failures.Case, *model.Send) {
	for i := range failed {
		for _, id := range failed[i].Records {
			send := &c.Run.History.Sends[id]
			if !o.Reads && o.From <= send.Invoked && send.Invoked <= o.To && (o.Partition == model.NoPartition || send.Partition == o.Partition) {
				return &failed[i], send
			}
		}
	}
	return nil, nil
}

// topicOf returns -1 if the topic is not known.
func (c *cluster) topicOf(o model.Outage, failed []failures.Case) int {
	if o.Partition != model.NoPartition {
		return c.Run.TopicOf[o.Partition]
	}
	if _, send := c.refusedIn(o, failed); send != nil {
		return c.Run.Setup.Producers[send.Producer].Topic
	}
	return -1
}

// obstacleAt looks at the partition first, then at what its clients need besides, and last at the clients.
func (c *cluster) obstacleAt(o model.Outage, topic int, at time.Duration) *obstacle {
	if topic < 0 {
		return nil
	}
	setup := c.Run.Setup
	acksAll := slices.ContainsFunc(setup.Producers, func(p model.ProducerSetup) bool { return p.Topic == topic && p.Config.Acks == model.AcksAll })
	q := question{cluster: c, partition: o.Partition, at: at, commits: acksAll || o.Reads, refused: acksAll, clients: c.clients(topic, o.Reads)}
	if o.Reads {
		q.refused = setup.Release.Protocol.FrozenHighWatermark
	}
	if o.Partition == model.NoPartition {
		q.partition = setup.Topics[topic].First
	}
	if found := cmp.Or(q.topicDeleted(topic), q.ofPartition()); found != nil {
		return found
	}
	if !o.Reads {
		if found := q.unanswered(); found != nil {
			return found
		}
	}
	for _, p := range c.coordinators(topic, o.Reads) {
		if found := (question{cluster: c, partition: p, at: at, commits: true, refused: true, clients: q.clients}).ofPartition(); found != nil {
			if found.cause != model.CauseTopicNeverCreated {
				found.steps[len(found.steps)-1].Text += " The clients' coordinator keeps its state in " + c.Run.History.Partitions[p].String() + "."
			}
			return found
		}
	}
	if o.Reads {
		return cmp.Or(q.idleGroup(topic), q.staleFollower(topic))
	}
	return cmp.Or(q.noProducerID(topic), q.struckWriter())
}

// refusal is for an outage in which the cluster's state shows no obstacle.
func (c *cluster) refusal(o model.Outage, failed []failures.Case) *obstacle {
	found := &obstacle{floor: o.From}
	if refused, send := c.refusedIn(o, failed); refused != nil && refused.Cause != model.CauseOther {
		producer := model.Target{Kind: model.TargetProducer, Name: c.Run.Setup.Producers[send.Producer].Name}
		return found.conclude(refused.Cause, producer, "The sends of %v end with %s.", producer, refused.Cause)
	}
	return found.conclude(model.CauseOther, theController, "The run's facts show no failed leader, replica or coordinator that accounts for this.")
}

// tellOutage tells of the first of some outages that share a cause. more says that shorter ones were not looked at.
func (c *cluster) tellOutage(alike []explained, more bool) model.Story {
	e := alike[0]
	w := newWriter(c.Analysis, &causes.Case{Key: finding.Key{Partition: e.Partition}, Reason: causes.Reason{Cause: e.cause}})
	w.story.Fate, w.story.Records, w.story.From, w.story.To = model.FateOutage, []model.RecordID{}, micros(e.From), micros(e.To)
	for _, f := range e.faults {
		w.sayFault(f)
	}
	w.story.Steps = append(w.story.Steps, e.steps...)
	w.decide(e.machine.String())
	if 2*e.seen < outageSamples {
		w.say(e.floor, "That explains only part of the outage: it was so at %d of %d moments sampled during it.", e.seen, outageSamples)
	}
	if e.cause == model.CauseOther {
		w.sayFaults(e.From, e.To, func(*model.AppliedFault) int { return 1 })
	} else {
		w.sayFaults(e.From, e.From, c.bearsOnPartition(e.Partition))
	}
	w.sayNextLeader(e)
	var others []string
	told := map[bool]bool{} // by whether the outage is of reads
	for _, other := range alike {
		if other.Partition == e.Partition && !told[other.Reads] && overlap(e.Outage, other.Outage) {
			told[other.Reads] = true
			w.sayOutage(other)
		} else if other.Partition != e.Partition && other.Partition != model.NoPartition {
			if name := c.Run.History.Partitions[other.Partition].String(); !slices.Contains(others, name) {
				others = append(others, name)
			}
		}
		if other.Reads {
			w.story.Reads = model.ServiceStops
		} else {
			w.story.Writes = model.ServiceStops
		}
	}
	for _, other := range alike { // the headline speaks of both, so each has its line
		if !told[other.Reads] {
			told[other.Reads] = true
			w.sayOutage(other)
		}
	}
	story := w.finish()
	if last := &story.Steps[len(story.Steps)-1]; len(others) > 0 {
		slices.Sort(others)
		last.Text += " There are outages with this cause in " + list(others) + " too" + optional(more, ", and shorter ones were not looked at") + "."
	}
	return story
}

// bearsOnPartition ranks the faults on a partition's replicas, and leaves out all others.
func (c *cluster) bearsOnPartition(p model.PartitionID) func(*model.AppliedFault) int {
	return func(f *model.AppliedFault) int {
		if stalls(f) && len(c.LeadersOf(p).StruckBy(f)) > 0 && f.Target.Kind != model.TargetDisk {
			return 1
		}
		return 0
	}
}

// sayNextLeader tells of the election that ended a wait for a leader, if one did.
func (w *writer) sayNextLeader(e explained) {
	if e.cause != model.CauseNoLeader && e.cause != model.CauseLeaderUnreachable && e.cause != model.CauseNoQuorum {
		return
	}
	for i := range w.Facts.Events {
		if next := &w.Facts.Events[i]; next.Kind == model.EventElected && next.Partition == e.Partition && next.Broker != model.NoBroker && next.At > e.floor {
			if next.At <= min(e.To, w.resumed(e)) || e.To < next.At && w.resumed(e) == model.Never {
				w.sayElection(next)
			}
			return
		}
	}
}

// sayOutage tells when a partition ceased to serve, and whether it ever served again.
func (w *writer) sayOutage(e explained) {
	what, name := "writes", "the topic"
	if e.Reads {
		what = "reads"
	}
	if e.Partition != model.NoPartition {
		name = w.Run.History.Partitions[e.Partition].String()
	} else if e.topic >= 0 {
		name = w.Run.Setup.Topics[e.topic].Name
	}
	w.say(e.From, "From here on, %s serves no %s.", name, what)
	switch resumed := w.resumed(e); {
	case resumed != model.Never:
		w.say(resumed, "%s serves %s again.", name, what)
	case e.Reads && w.Run.Final(e.Partition) != nil:
		w.say(e.To, "No group receives a record of %s again, although a fresh reader can read it at the end.", name)
	case e.Reads:
		w.say(e.To, "%s still serves no reads, and never does again in this run.", name)
	default:
		w.say(e.To, "The last send to %s ends, and none has been acknowledged since the outage began.", name)
	}
}

// resumed returns when a client was first served after an outage, or model.Never.
func (w *writer) resumed(e explained) time.Duration {
	h, at := w.Run.History, model.Never
	if !e.Reads {
		for i := range h.Sends {
			send := &h.Sends[i]
			ours := send.Partition == e.Partition || e.Partition == model.NoPartition && w.Run.Setup.Producers[send.Producer].Topic == e.topic
			if ours && send.Outcome == model.Acked && send.Returned >= e.To {
				at = min(at, send.Returned)
			}
		}
		return at
	}
	for _, i := range w.Run.ConsumerOps.Of(int(e.Partition)) {
		if op := &h.ConsumerOps[i]; op.Kind == model.OpPoll && op.Returned >= e.To {
			return op.Returned
		}
	}
	behind := slices.ContainsFunc(h.Unsettled, func(s model.Straggler) bool { return s.Partition == e.Partition && s.Group >= 0 })
	if e.To >= w.Run.Setup.Duration && (behind || w.Run.Final(e.Partition) == nil) {
		return model.Never
	}
	return e.To // the partition has a leader again, although nobody has a record left to read
}
