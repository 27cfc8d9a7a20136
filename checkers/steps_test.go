package checkers_test

import (
	"slices"

	"github.com/kafkasim/kafkasim/model"
)

// cluster writes the facts from inside the brokers for the one partition of a story, a step at a time.
type cluster struct {
	*story
	logs [4][]model.LeaderEpoch // by broker: the epoch of the record at each offset
}

type brokers = []model.BrokerID

// newCluster starts three brokers with empty logs. All are in the ISR, and broker 1 leads.
func newCluster() *cluster {
	c := &cluster{story: newStory()}
	c.Facts = &model.Facts{}
	for _, id := range (brokers{1, 2, 3}) {
		c.take(model.StepRegistered, id)
		c.report(model.EventLoaded, id)
		c.take(model.StepActive, id)
	}
	c.elect(1, model.ElectedAtCreation, 1, 2, 3)
	return c
}

// take adds a step. The broker knows of the controller's latest decision.
func (c *cluster) take(kind model.StepKind, broker model.BrokerID) *model.ClusterStep {
	f := c.Facts
	step := model.ClusterStep{At: c.tick(), Kind: kind, Broker: broker, Epoch: c.latest().Epoch, Decision: int32(len(f.Decisions) - 1)}
	f.Steps = append(f.Steps, step)
	return &f.Steps[len(f.Steps)-1]
}

// report adds an event that describes a broker's log as it stands.
func (c *cluster) report(kind model.ClusterEventKind, broker model.BrokerID) *model.ClusterEvent {
	var spans []model.Span
	for offset, epoch := range c.logs[broker] {
		spans = append(spans, model.Span{First: model.Offset(offset), End: model.Offset(offset + 1), Epoch: epoch})
	}
	c.take(model.StepEvent, broker).Index = int32(len(c.Facts.Events))
	return c.event(kind, broker, c.latest().Epoch, spans...)
}

func (c *cluster) latest() model.Decision {
	if n := len(c.Facts.Decisions); n > 0 {
		return c.Facts.Decisions[n-1]
	}
	return model.Decision{Epoch: model.NoEpoch}
}

// setISR adds a decision that keeps the leader, who has asked for it. Those who leave too small an ISR enter the ELR, if the cluster has one.
func (c *cluster) setISR(isr ...model.BrokerID) *model.Decision {
	f, d := c.Facts, c.latest()
	for _, id := range d.Replicas {
		if d.Leader > 0 && slices.Contains(isr, id) != slices.Contains(d.ISR, id) {
			c.take(model.StepISRProposal, d.Leader).Index = int32(id)
		}
	}
	c.take(model.StepDecision, model.NoBroker).Index = int32(len(f.Decisions))
	eligible := slices.DeleteFunc(slices.Concat(d.ISR, d.ELR), func(id model.BrokerID) bool { return slices.Contains(isr, id) })
	d.At, d.Replicas, d.ISR, d.ELR = c.now, brokers{1, 2, 3}, isr, nil
	if c.Setup.Broker.EligibleLeaderReplicas && len(isr) < c.topic().MinInsyncReplicas {
		d.ELR = eligible
	}
	f.Decisions = append(f.Decisions, d)
	return &f.Decisions[len(f.Decisions)-1]
}

// elect adds a decision with the next epoch, and has its leader begin to lead.
func (c *cluster) elect(leader model.BrokerID, how model.Election, isr ...model.BrokerID) *model.Decision {
	d := c.setISR(isr...)
	d.Leader, d.Election, d.Epoch = leader, how, d.Epoch+1
	if leader != model.NoBroker {
		c.report(model.EventBecameLeader, leader)
	}
	return d
}

// write offers a record, which the leader appends and has yet to answer for. The sequence number is the record's id.
func (c *cluster) write() *model.ClusterStep {
	h, d := c.History, c.latest()
	c.send(timedOut())
	attempt, offset := int32(len(h.Attempts)-1), model.Offset(len(c.logs[d.Leader]))
	h.Attempts[attempt].Broker = d.Leader
	step := c.take(model.StepLeaderWrite, d.Leader)
	step.First, step.End, step.Index, step.Acks = offset, offset+1, attempt, c.Setup.Producers[0].Config.Acks
	c.logs[d.Leader] = append(c.logs[d.Leader], d.Epoch)
	c.Facts.Appends = append(c.Facts.Appends, model.LeaderAppend{At: c.now, Attempt: attempt, Epoch: d.Epoch, First: offset, Sequence: int32(len(h.Sends) - 1)})
	return step
}

// replicate has followers append the leader's last record.
func (c *cluster) replicate(followers ...model.BrokerID) {
	log := c.logs[c.latest().Leader]
	for _, id := range followers {
		step := c.take(model.StepFollowerWrite, id)
		step.First, step.End = model.Offset(len(log)-1), model.Offset(len(log))
		c.logs[id] = slices.Clone(log)
	}
}

// commit raises the leader's high watermark to its log end.
func (c *cluster) commit() *model.ClusterStep {
	leader := c.latest().Leader
	step := c.take(model.StepHighWatermark, leader)
	step.End = model.Offset(len(c.logs[leader]))
	return step
}

// acknowledge answers the last attempt with an offset, and has the producer report that.
func (c *cluster) acknowledge(offset model.Offset) {
	attempt, send := &c.History.Attempts[len(c.History.Attempts)-1], &c.History.Sends[len(c.History.Sends)-1]
	attempt.Outcome, attempt.Offset, attempt.Returned = model.Acked, offset, c.tick()
	send.Outcome, send.Offset, send.Returned = model.Acked, offset, c.now
}

// produce takes n records all the way to their acknowledgement, while broker 1 leads.
func (c *cluster) produce(n int) {
	for range n {
		offset := c.write().First
		c.replicate(2, 3)
		c.commit()
		c.acknowledge(offset)
	}
}

func (c *cluster) fsync(ids ...model.BrokerID) {
	for _, id := range ids {
		c.take(model.StepFlushed, id).End = model.Offset(len(c.logs[id]))
	}
}

func (c *cluster) truncate(id model.BrokerID, to model.Offset) {
	c.report(model.EventTruncated, id).To = to
	c.logs[id] = c.logs[id][:to]
}

// restart ends broker 3 by a fault while its log is durable below flushed, and starts it with a log that ends at end.
func (c *cluster) restart(verb model.Verb, flushed, end model.Offset) {
	c.report(model.EventClosed, 3).Flushed = flushed
	c.strike(verb, 3)
	c.logs[3] = c.logs[3][:end]
	c.report(model.EventLoaded, 3)
}

// assign gives member 1 the partition, with a committed offset or model.NoOffset.
func (c *cluster) assign(committed model.Offset) {
	c.step(1, model.OpAssign, model.NoOffset)
	c.step(1, model.OpFetchCommitted, committed)
}

// consume has member 1 poll and process the record at an offset.
func (c *cluster) consume(offset model.Offset) {
	c.poll(offset, model.RecordID(offset))
	c.process(offset, model.RecordID(offset))
}

func (c *cluster) memberEvent(kind model.MemberEventKind) {
	c.Facts.MemberEvents = append(c.Facts.MemberEvents, model.MemberEvent{At: c.tick(), Kind: kind, Member: 1, Ops: int32(len(c.History.ConsumerOps))})
}

// withoutELR makes it a cluster before KIP-966.
func (c *cluster) withoutELR() {
	c.Setup.Broker.EligibleLeaderReplicas, c.Setup.Release.Protocol.FrozenHighWatermark = false, false
}

// coordinate adds a step of the group's coordinator, which leads the story's one partition.
func (c *cluster) coordinate(e model.GroupEvent) {
	c.take(model.StepGroupEvent, c.latest().Leader).Index = int32(len(c.Facts.GroupEvents))
	e.At = c.now
	c.Facts.GroupEvents = append(c.Facts.GroupEvents, e)
}
