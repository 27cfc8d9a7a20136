package producer

import (
	"fmt"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/wire/record"
	"github.com/kafkasim/kafkasim/broker/internal/wire/rpc"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// sender is the state of the producer's network thread.
type sender struct {
	wake *sim.Timer
	// stalls times out, for each broker, an acks=0 request that the socket has no room for.
	stalls []*sim.Timer
	// pooled is the connection to each broker that last took an acks=0 request, in a library that does not see it close.
	pooled map[model.BrokerID]pooledConn
}

type pooledConn struct {
	conn    *sim.Conn
	usedAt  time.Duration
	givenUp int // the channel's count then, since a client does not write to a connection that it has closed itself
}

// poolIdleTimeout is when kafka-go's default Transport closes a connection that it has not used.
const poolIdleTimeout = 30 * time.Second

func (p *Producer) initSender() {
	p.pooled = map[model.BrokerID]pooledConn{}
	p.wake = p.process.NewTimer(p.send)
	p.stalls = make([]*sim.Timer, len(p.config.Addresses.Brokers))
}

// send makes every request that can be made now.
func (p *Producer) send() {
	if p.closing && p.Empty() {
		p.process.Exit("it has sent everything")
	}
	if !p.process.Alive() {
		return
	}
	if p.stepFlush(); p.Transactional() {
		p.stepTransaction()
	}
	if !p.prepareSequences() {
		return
	}
	p.active = slices.DeleteFunc(p.active, func(q *queue) bool {
		q.active = len(q.waiting)+len(q.inFlight) > 0 || q.unresolved
		return !q.active
	})
	for _, q := range p.active {
		for len(q.waiting) > 0 && p.sendFor(q) {
		}
	}
	if p.closing && p.Empty() || p.flush != nil && p.settings.Acks == model.AcksNone && p.Empty() && !p.app.Blocked() {
		p.wake.Reset(0)
	}
}

// sendFor sends a request to a queue's leader if the queue has a batch ready.
func (p *Producer) sendFor(q *queue) bool {
	leader := p.client.Leader(q.id)
	if len(p.pooled) > 0 && p.writesToClosedSocket(q, leader.Broker) {
		return true
	}
	if p.settings.FailFast && p.missesTry(q, leader) {
		if p.independent() && len(q.waiting) > 0 { // the next send has its own tries
			p.wake.NoLaterThan(p.readyAt(q))
		}
		return false
	}
	if !leader.Known() {
		p.client.Refresh()
		return false
	}
	if ready := p.readyAt(q); ready > p.process.Now() {
		p.wake.NoLaterThan(ready)
		return false
	}
	channel := p.client.Channel(leader.Broker)
	if !p.drainable(q) || !channel.Ready() || channel.InFlight() >= p.settings.MaxInFlight {
		return false
	}
	if p.settings.Acks == model.AcksNone && !p.socketHasRoom(leader.Broker, channel) {
		return false
	}
	c := p.drain(q, leader.Broker)
	if p.settings.Acks != model.AcksNone {
		rpc.Call(channel, &c.request, p.settings.RequestTimeout, c.answered)
		return true
	}
	if p.config.Switches.WriteToClosedSocket {
		p.pooled[leader.Broker] = pooledConn{channel.Conn(), p.process.Now(), channel.GivenUp()}
	}
	channel.Cast(&c.request)
	for _, b := range c.batches {
		p.complete(b, model.Acked, model.NoOffset)
	}
	p.recycleCast(c)
	return true
}

// writesToClosedSocket counts a queue's first batch as sent if it is due, and the broker has closed the connection since the last one.
func (p *Producer) writesToClosedSocket(q *queue, broker model.BrokerID) bool {
	last, used := p.pooled[broker]
	if !used || p.readyAt(q) > p.process.Now() || !p.drainable(q) {
		return false
	}
	channel := p.client.Channel(broker)
	if channel.Connected() && channel.Conn() == last.conn {
		return false
	}
	if delete(p.pooled, broker); channel.GivenUp() > last.givenUp || p.process.Now()-last.usedAt >= poolIdleTimeout {
		return false
	}
	p.complete(p.take(q), model.Acked, model.NoOffset)
	return true
}

// drainable reports whether a queue's first batch may go into a request, lingering or not.
func (p *Producer) drainable(q *queue) bool {
	if len(q.waiting) == 0 || (p.settings.MaxInFlight == 1 || p.config.Switches.OneBatchInFlight) && len(q.inFlight) > 0 {
		return false
	}
	b := q.waiting[0]
	if p.settings.FailFast && b.attempts > p.settings.Retries {
		return false
	}
	return (b.attempts == 0 || p.backoffEnd(b) <= p.process.Now()) && p.sequenceAllows(b) && p.enlisted(q.id)
}

// drain takes one batch from first, and from every other partition that the broker leads.
func (p *Producer) drain(first *queue, broker model.BrokerID) *call {
	c, size := p.newCall(), first.waiting[0].size()
	c.add(p.take(first))
	for _, q := range p.active {
		if q == first || p.client.Leader(q.id).Broker != broker || !p.drainable(q) {
			continue
		}
		if size += q.waiting[0].size(); size > p.settings.MaxRequestSize {
			break
		}
		c.add(p.take(q))
	}
	return c
}

// take begins an attempt of a queue's first batch.
func (p *Producer) take(q *queue) *batch {
	b := q.waiting[0]
	if !b.sealed() {
		header := record.Plain
		if p.settings.Idempotence {
			header.Producer, header.Sequence = p.number(b)
		}
		header.Codec, header.Transactional = p.settings.Compression, p.Transactional()
		b.bytes = b.builder.Finish(header)
		p.spares.fixRecords(b)
	}
	if b.recordedIn != q.id {
		b.recordedIn = q.id
		for _, id := range b.records {
			p.recorder.Buffered(id, q.id)
		}
	}
	q.waiting, q.inFlight = remove(q.waiting, b), append(q.inFlight, b)
	b.attempts++
	b.unanswered, b.awaitsResponse = true, true
	b.sentTo, b.renumbered = p.client.Leader(q.id), false
	b.attempt = p.recorder.Attempt(model.Attempt{
		Records: b.records, Partition: q.id, Broker: b.sentTo.Broker, ProducerEpoch: b.bytes.Producer().Epoch, Invoked: p.process.Now(),
	})
	if p.process.Tracing() {
		p.process.Tracef("sends %s to broker %d", p.describe(b), b.sentTo.Broker)
	}
	return b
}

// socketHasRoom is all that acks=0 waits for. If the socket stays full for a request
// timeout, the connection is closed with whatever it holds.
func (p *Producer) socketHasRoom(broker model.BrokerID, channel *rpc.Channel) bool {
	conn, stall := channel.Conn(), p.stalls[broker-1]
	if model.Bytes(conn.Backlog()) < p.settings.SendBuffer {
		if stall != nil {
			stall.Stop()
		}
		return true
	}
	if stall == nil {
		stall = p.process.NewTimer(channel.Fail)
		p.stalls[broker-1] = stall
	}
	if !stall.Armed() {
		stall.Reset(p.settings.RequestTimeout)
	}
	conn.WakeOnProgress(p.wake)
	return false
}

func (p *Producer) describe(b *batch) string {
	records := fmt.Sprintf("record %d", b.records[0])
	if n := len(b.records); n > 1 {
		records = fmt.Sprintf("%d records (%d to %d)", n, b.records[0], b.records[n-1])
	}
	return fmt.Sprintf("%s for %v", records, model.TopicPartition{Topic: p.config.Topic, Partition: b.queue.number})
}
