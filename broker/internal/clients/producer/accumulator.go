package producer

import (
	"cmp"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/metadata"
	"github.com/kafkasim/kafkasim/broker/internal/recorder"
	"github.com/kafkasim/kafkasim/broker/internal/wire/record"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// accumulator is the batches that have not been acknowledged or given up.
type accumulator struct {
	queues    []*queue // by partition number; empty until the client has metadata
	active    []*queue // those that have batches, and some that lately had
	buffered  model.Bytes
	held      int  // records
	exhausted bool // a record waits for room in the buffer
	expiry    *sim.Timer
}

// queue is one partition's batches.
type queue struct {
	id       model.PartitionID
	number   int32
	waiting  []*batch
	inFlight []*batch
	active   bool
	sequences
}

// batch is records that are sent, retried and acknowledged together. It keeps its partition.
type batch struct {
	queue      *queue
	recordedIn model.PartitionID // the partition that the history has its records in
	builder    record.Builder
	bytes      record.Batch // once it has been sent; it takes no more records then
	records    []model.RecordID
	memory     model.Bytes
	created    time.Duration
	keyless    bool // no key or choice of the application has placed its first record

	attempts     int
	attempt      recorder.AttemptID // the latest
	retryAt      time.Duration
	sentTo       metadata.Leader
	unanswered   bool
	mayBeWritten bool
	// awaitsResponse says that no broker has answered since the batch was last sent. unsure says that one has answered with an error that follows a write.
	awaitsResponse, unsure bool
	renumbered             bool // since its latest attempt
	done                   bool

	spareRecords []model.RecordID // room for records, if the batch is recycled
}

func (b *batch) sealed() bool { return b.bytes != nil }

func (b *batch) size() model.Bytes {
	if b.sealed() {
		return model.Bytes(b.bytes.Size())
	}
	return model.Bytes(b.builder.Size())
}

func (q *queue) last() *batch {
	if len(q.waiting) == 0 {
		return nil
	}
	return q.waiting[len(q.waiting)-1]
}

// oldest returns the batch with the earliest records, or nil.
func (q *queue) oldest() (oldest *batch) {
	if len(q.waiting) > 0 {
		oldest = q.waiting[0]
	}
	for _, b := range q.inFlight {
		if oldest == nil || b.records[0] < oldest.records[0] {
			oldest = b
		}
	}
	return oldest
}

// addQueues gives a queue to each partition that the client has newly heard of. A producer names partitions by number,
// so what it has buffered for a deleted topic goes to the one that is created in its place.
func (p *Producer) addQueues() {
	ids := p.client.PartitionsOf(p.config.Topic)
	if len(p.queues) > 0 && p.queues[0].id != ids[0] {
		p.recorder.Probe(p.process, model.ProbeTopicRecreated, model.NoPartition)
		p.queues, p.partitioner = p.queues[:min(len(p.queues), len(ids))], partitioner{}
		for i, q := range p.queues {
			q.id = ids[i]
		}
	}
	for _, id := range ids[len(p.queues):] {
		p.queues = append(p.queues, &queue{id: id, number: int32(len(p.queues))})
	}
}

func (p *Producer) timestamp() record.Timestamp { return record.TimestampOf(p.process.WallClock()) }

// accumulate puts a record into a batch, or reports that the buffer has no room for it.
func (p *Producer) accumulate(r *Record) bool {
	at, key, value := p.timestamp(), r.Key, r.Value
	var empty record.Builder
	empty.Omit(p.config.Omitted)
	alone := model.Bytes(empty.SizeWith(at, key, value))
	if alone > min(p.settings.MaxRequestSize, p.settings.BufferMemory) {
		p.refuse(r, model.CauseTooLarge)
		return true
	}
	if limit := p.settings.BufferRecords; limit > 0 && p.held >= limit {
		p.exhausted = true
		p.wake.NoLaterThan(p.process.Now())
		return false
	}
	q := p.route(key)
	b := q.last()
	if b == nil || b.sealed() || b.attempts > 0 || p.full(b) || model.Bytes(b.builder.SizeWith(at, key, value)) > b.memory {
		memory := min(max(p.settings.BatchSize, alone), p.settings.BufferMemory)
		if p.exhausted = p.buffered+memory > p.settings.BufferMemory || p.settings.Synchronous && p.buffered > 0; p.exhausted {
			p.wake.NoLaterThan(p.process.Now())
			return false
		}
		b = p.newBatch(q, memory, p.process.Now())
		b.keyless = key == nil && p.config.Partition < 0
		if p.independent() {
			p.enqueueByTime(b)
		} else {
			q.waiting = append(q.waiting, b)
		}
	}
	p.held++
	if p.Transactional() {
		p.joinTransaction(r.ID)
	}
	before := b.builder.Size()
	b.builder.Append(at, key, value)
	b.records = append(b.records, r.ID)
	p.partitioner.routed(b, b.builder.Size()-before)
	p.recorder.Buffered(r.ID, q.id)
	if ready := p.readyAt(q); ready > p.process.Now() || len(b.records) == 1 && len(q.waiting) <= 2 || p.full(b) {
		p.wake.NoLaterThan(ready)
	}
	return true
}

func (p *Producer) activate(q *queue) {
	if !q.active {
		q.active, p.active = true, append(p.active, q)
	}
}

func (p *Producer) newBatch(q *queue, memory model.Bytes, created time.Duration) *batch {
	p.activate(q)
	p.buffered += memory
	b := p.spares.emptyBatch()
	b.builder.Omit(p.config.Omitted)
	b.queue, b.recordedIn, b.memory, b.created, b.retryAt = q, q.id, memory, created, created
	p.watchDeadline(b)
	return b
}

func (p *Producer) full(b *batch) bool {
	return b.size() >= p.settings.BatchSize || len(b.records) >= p.settings.BatchRecords
}

// readyAt is when the first waiting batch of a queue wants to be sent.
func (p *Producer) readyAt(q *queue) time.Duration {
	switch b := q.waiting[0]; {
	case b.attempts > 0:
		return p.backoffEnd(b)
	case len(q.waiting) > 1 || p.full(b) || p.exhausted || p.flushing():
		return b.created
	default:
		return b.created + p.settings.Linger
	}
}

// backoffEnd is when a batch may be sent again. A new leader is tried at once (KIP-951).
func (p *Producer) backoffEnd(b *batch) time.Duration {
	if p.config.Switches.RetryNewLeaderAtOnce && p.client.Leader(b.queue.id).Epoch > b.sentTo.Epoch {
		return b.created
	}
	return b.retryAt
}

// deadline is when a batch is given up. Clients without a delivery timeout count from
// when it was last queued, and never give up one that is in flight.
func (p *Producer) deadline(b *batch) time.Duration {
	switch {
	case p.mustKeep(b), p.behindOldest(b):
		return model.Never
	case p.settings.DeliveryTimeout < model.Never/2:
		return b.created + p.settings.DeliveryTimeout
	case p.settings.QueueTimeout < model.Never/2 && !b.unanswered:
		return b.retryAt + p.settings.QueueTimeout
	default:
		return model.Never
	}
}

func (p *Producer) watchDeadline(b *batch) {
	if deadline := p.deadline(b); deadline != model.Never {
		p.expiry.NoLaterThan(deadline)
	}
}

// mustKeep reports whether the library will not give a batch up, because it may have been written.
func (p *Producer) mustKeep(b *batch) bool {
	return p.config.Switches.NoGaps && p.settings.Idempotence && (b.unsure || b.awaitsResponse)
}

// behindOldest reports whether the library leaves a batch's fate to an older batch of its partition.
func (p *Producer) behindOldest(b *batch) bool {
	return p.config.Switches.NoGaps && cmp.Or(b.queue.oldest(), b) != b
}

func (p *Producer) expire() {
	var due []*batch
	check := func(b *batch) bool {
		deadline := p.deadline(b)
		if deadline <= p.process.Now() {
			due = append(due, b)
		} else if deadline != model.Never {
			p.expiry.NoLaterThan(deadline)
		}
		return deadline <= p.process.Now()
	}
	for _, q := range p.active {
		for _, b := range q.inFlight {
			check(b)
		}
		for _, b := range q.waiting {
			if !check(b) && !b.sealed() {
				break // the rest were made later
			}
		}
	}
	for _, b := range due {
		if !b.done {
			p.recorder.Probe(p.process, model.ProbeBatchExpired, b.queue.id)
			p.sequenceExpired(b)
			p.giveUp(b, model.CauseDeliveryTimeout, "it timed out")
		}
	}
	p.send()
}

// outcomeIfGivenUp is a certain failure only if every attempt was.
func (b *batch) outcomeIfGivenUp() model.Outcome {
	if b.mayBeWritten || b.unanswered {
		return model.Unknown
	}
	return model.Failed
}

// giveUp reports a failure to the application.
func (p *Producer) giveUp(b *batch, cause model.Cause, why string) {
	if p.process.Tracing() {
		p.process.Tracef("gives up %s: %s", p.describe(b), why)
	}
	p.recorder.Failure(cause, b.records...)
	p.complete(b, b.outcomeIfGivenUp(), model.NoOffset)
	if p.failed = true; p.Transactional() {
		p.dropProducer(why)
	} else if p.config.Switches.NoGaps {
		for _, behind := range slices.Concat(b.queue.inFlight, b.queue.waiting) {
			p.recorder.Failure(cause, behind.records...)
			p.complete(behind, behind.outcomeIfGivenUp(), model.NoOffset)
		}
	}
}

func (p *Producer) complete(b *batch, outcome model.Outcome, base model.Offset) {
	p.recorder.Completed(b.records, outcome, base, p.process.Now())
	p.release(b)
}

func (p *Producer) release(b *batch) {
	b.done = true
	if q := b.queue; slices.Contains(q.inFlight, b) {
		q.inFlight = remove(q.inFlight, b)
	} else {
		q.waiting = remove(q.waiting, b)
	}
	if p.config.Switches.NoGaps && b.queue.oldest() != nil {
		p.watchDeadline(b.queue.oldest())
	}
	p.buffered, p.held = p.buffered-b.memory, p.held-len(b.records)
	if p.exhausted {
		p.exhausted = false
		p.app.SendSoon()
	}
}

// remove is quick for the oldest batch, which is the usual one.
func remove(batches []*batch, b *batch) []*batch {
	if len(batches) > 8 && batches[0] == b {
		return batches[1:]
	}
	if i := slices.Index(batches, b); i >= 0 {
		return slices.Delete(batches, i, i+1)
	}
	return batches
}

// split replaces a batch that was too large with its two halves.
func (p *Producer) split(b *batch) {
	q, half := b.queue, len(b.records)/2
	p.recorder.Probe(p.process, model.ProbeBatchSplit, q.id)
	p.release(b)
	p.held += len(b.records)
	records, err := b.bytes.Records(nil)
	if err != nil {
		panic("producer: cannot decode a batch of its own: " + err.Error())
	}
	for _, part := range [][2]int{{half, len(b.records)}, {0, half}} {
		piece := p.newBatch(q, b.memory/2+1, b.created)
		piece.records, piece.mayBeWritten, piece.recordedIn = b.records[part[0]:part[1]], b.mayBeWritten, b.recordedIn
		for _, r := range records[part[0]:part[1]] {
			piece.builder.Append(p.timestamp(), r.Key, r.Value)
		}
		header := record.Header{Codec: p.settings.Compression, Producer: b.bytes.Producer(), Sequence: b.bytes.BaseSequence(), Transactional: p.Transactional()}
		if header.Producer != record.NoProducer {
			header.Sequence += record.Sequence(part[0])
		}
		piece.bytes = piece.builder.Finish(header)
		p.requeue(piece)
	}
}

// requeue puts a batch back at the front, or with idempotence in its place by sequence.
func (p *Producer) requeue(b *batch) {
	q, at := b.queue, 0
	if p.independent() {
		q.inFlight = remove(q.inFlight, b)
		p.enqueueByTime(b)
		return
	}
	for p.settings.Idempotence && at < len(q.waiting) && q.waiting[at].sealed() && q.waiting[at].bytes.BaseSequence() < b.bytes.BaseSequence() {
		at++
	}
	q.inFlight, q.waiting = remove(q.inFlight, b), slices.Insert(q.waiting, at, b)
	p.watchDeadline(b)
}
