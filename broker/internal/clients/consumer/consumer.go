// Package consumer is the consumer library, in layers: a fetcher with its positions, group
// membership by the classic or the consumer protocol, and commits with their stores. It follows Java's
// consumers, and the other libraries differ from those by their settings and their [model.ClientSwitches].
//
// An application is either inside poll or at work. While it is inside, every event that
// could matter runs the poll again, so an idle consumer needs no timer of its own.
//
// Left out: the Scala consumer's own rebalancing, for which the classic protocol stands in.
package consumer

import (
	"fmt"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/recorder"
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/rpc"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// closeTimeout bounds the commit and the leave of a graceful close, as in Java.
const closeTimeout = 30 * time.Second

// Options describes a [Consumer].
type Options struct {
	ReadOptions
	Group  string          // group.id; "" for an application that assigns itself partitions
	Member recorder.Member // for the history, and the client id
	// CommitOnTimer is for an application that itself commits every auto.commit.interval.ms,
	// before a rebalance and on close. The library then makes those commits for it.
	CommitOnTimer bool
	// CommitFirstPosition commits where auto.offset.reset=latest has put the member in a partition without an offset, as Spring's container does.
	CommitFirstPosition bool
	// CommitsEachPoll is when the application calls [Consumer.CommitSync] for each poll, or "" if it does not.
	CommitsEachPoll model.CommitMode
}

// Application is the code that uses a consumer.
type Application interface {
	// Room is the most records that the next poll may return.
	Room() int
	// Handle takes a poll's records, which are good until the next. It must lead to another poll.
	Handle([]Delivery)
	// Committable is what a commit stores for a partition that the consumer has read up to a position.
	Committable(model.PartitionID, Position) Position
}

// Delivery is a record that a poll has returned.
type Delivery struct {
	fetched
	from       *partition
	assignment int // from.assignments at the time
}

// Partition is where the record came from.
func (d *Delivery) Partition() model.PartitionID { return d.from.id }

// Position is where a consumer would start to get the record again.
func (d *Delivery) Position() Position { return Position{d.Offset, d.epoch} }

// Reassigned reports whether the consumer has lost the partition since the poll, and been given it again.
func (d *Delivery) Reassigned() bool { return d.assignment != d.from.assignments }

// Finish says that the application has finished with the record, or dropped it. Closing waits for that.
func (d *Delivery) Finish() { d.from.unfinished-- }

// Consumer is one start of the library.
type Consumer struct {
	*fetcher
	member       recorder.Member
	group        *membership  // nil without a group
	reader       *groupReader // nil unless it commits as kafka-go does
	runner       *runner      // nil unless it retries as kafkajs does
	store        Store
	app          Application
	assigns      func(model.TopicPartition) bool // nil with a group
	topicChanges int                             // the client's count, when the consumer last looked

	polling, closing bool
	heartbeatDue     bool          // it waits for the application to finish a record
	lastPoll         time.Duration // when the last poll returned
	pollTimer        *sim.Timer
	deliveries       []Delivery
	entries          []model.Entry // room for the history's polls

	commitOnTimer         bool // commits come by auto.commit.interval.ms, and so also before a rejoin and on close
	commitTimer           *sim.Timer
	commitDue, committing bool
	commitFirstPosition   bool
	firstCommits          int            // those under way, for which poll waits
	rewinds               []model.Offset // where the application has asked to seek back to
}

// New returns a consumer that is inside its first poll. The caller must go on to call [Consumer.DeliverTo].
func New(p *sim.Process, rec *recorder.Recorder, opts Options) *Consumer {
	c := &Consumer{member: opts.Member, commitOnTimer: opts.Settings.AutoCommit || opts.CommitOnTimer, polling: true, commitFirstPosition: opts.CommitFirstPosition}
	c.fetcher = newFetcher(p, rec, opts.ReadOptions, c)
	c.pollTimer, c.commitTimer = p.NewTimer(c.checkPollInterval), p.NewTimer(c.onCommitTimer)
	p.AtDeath(func() { c.note(model.MemberEnded) })
	if opts.Group == "" {
		return c
	}
	if opts.Settings.ConsumerProtocol {
		c.group = newReconciler(c, opts.Group)
	} else {
		c.group = newClassic(c, opts.Group, opts.CommitsEachPoll)
	}
	c.store = kafkaStore{c.group}
	if opts.Settings.OffsetsInZooKeeper {
		c.store = zooKeeperStore{c, c.Dial(nil)}
	}
	return c
}

// DeliverTo names the application.
func (c *Consumer) DeliverTo(app Application) { c.app = app }

// KeepOffsetsIn makes the consumer read and commit its offsets somewhere else than in Kafka.
func (c *Consumer) KeepOffsetsIn(store Store) { c.store = store }

// Assign gives a consumer without a group the partitions that match, now and as it hears of more.
func (c *Consumer) Assign(matches func(model.TopicPartition) bool) {
	c.assigns = matches
	c.followTopics()
}

// Dial returns a connection to a [Store], or with nil to ZooKeeper. Each change of its state makes the consumer poll.
func (c *Consumer) Dial(to *sim.Machine) *rpc.Channel {
	return c.client.NewChannel(to, func(failed bool) {
		if failed {
			c.note(model.MemberLostCoordinator)
		}
		c.wake()
	})
}

// RetryBackoff is the wait before a first retry.
func (c *Consumer) RetryBackoff() time.Duration { return c.client.RetryBackoff(0) }

// Membership is the member's id and generation, as Java's groupMetadata gives them.
func (c *Consumer) Membership() wire.Membership { return c.group.Membership }

// Finished reports whether the consumer is in a stable group or needs none, owns a
// partition, has a position there, and has processed everything before it.
func (c *Consumer) Finished(id model.PartitionID) (position model.Offset, ok bool) {
	p := c.partition(id)
	if p == nil || p.state != fetching || p.outOfRange && !p.pastEnd || p.unfinished > 0 || len(c.rewinds) > 0 && c.knowsPositions() {
		return model.NoOffset, false
	}
	return p.position.Offset, c.process.Alive() && !c.closing && (c.group == nil || c.group.stable())
}

// PastEnd reports whether the consumer waits for the log of one of its partitions to grow to its position.
func (c *Consumer) PastEnd(id model.PartitionID) bool { return c.partition(id).pastEnd }

// Working reports whether the application has records of a partition that it has yet to finish.
func (c *Consumer) Working(id model.PartitionID) bool {
	p := c.partition(id)
	return p != nil && p.unfinished > 0 && c.process.Alive()
}

// Rebalancing reports whether the member has set out to join the next generation. Under the consumer
// protocol a member reads and commits through a rebalance, so this is only whether it has yet to join.
func (c *Consumer) Rebalancing() bool { return c.group != nil && c.group.rebalancing() }

// CommitWouldFail reports whether a commit is bound to fail, because the member is between generations and its library does not wait for the next.
func (c *Consumer) CommitWouldFail() bool { return c.Rebalancing() && c.reader == nil }

// Poll is the application calling poll. The records come to [Application.Handle], now or later.
func (c *Consumer) Poll() {
	c.polling = true
	c.poll()
}

// PollSoon is Poll once the current event is over, for an application that is inside Handle.
func (c *Consumer) PollSoon() {
	c.polling = true
	c.wake()
}

// BetweenRecords sends a heartbeat that has had to wait for the application.
func (c *Consumer) BetweenRecords() {
	if c.heartbeatDue {
		c.heartbeatDue = false
		c.group.heartbeat()
	}
}

// BreaksOff reports whether the library hands over no more records of the last poll, because a heartbeat has failed.
func (c *Consumer) BreaksOff() bool {
	return c.runner != nil && (c.runner.heartbeatFails || !c.runner.stable())
}

// Close ends the process, once the application has finished its records and polls again.
func (c *Consumer) Close() {
	c.closing = true
	c.wake()
}

// Closing reports whether Close has been called.
func (c *Consumer) Closing() bool { return c.closing }

// poll does what it can of one call of Java's poll, in the same order.
func (c *Consumer) poll() {
	if !c.process.Alive() || c.firstCommits > 0 {
		return
	}
	if !c.polling {
		if c.reader != nil {
			c.reader.rejoinInBackground()
		}
		return
	}
	if c.runner != nil && !c.closing && c.runner.paused() {
		return
	}
	if c.BetweenRecords(); c.closing {
		c.closeIfIdle()
		return
	}
	if c.group != nil && c.group.fatal != wire.None {
		c.process.Exit(fmt.Sprintf("the coordinator has another member under its group.instance.id: %v", c.group.fatal))
		return
	}
	if c.topicChanges != c.client.Changes() {
		c.followTopics()
	}
	if c.group != nil && !c.group.poll() {
		return
	}
	if c.reader != nil {
		c.reader.dropQueue()
	}
	if c.config.FullFetches {
		c.markAllPending()
	}
	c.autoCommit()
	c.rewind()
	c.fetchCommitted()
	c.updatePositions()
	deliveries := c.collect()
	c.sendFetches(deliveries)
	if len(deliveries) == 0 || !c.process.Alive() {
		return
	}
	c.polling, c.lastPoll = false, c.process.Now()
	if c.group != nil && !c.pollTimer.Armed() && !c.config.Switches.NoPollDeadline {
		c.pollTimer.Reset(c.settings.MaxPollInterval)
	}
	if c.reader != nil {
		c.reader.handOver(&deliveries[len(deliveries)-1])
	}
	c.app.Handle(deliveries)
}

// collect takes what a poll returns out of the buffers.
func (c *Consumer) collect() []Delivery {
	c.deliveries = c.deliveries[:0]
	limit := min(c.settings.MaxPollRecords, c.app.Room())
	for p := c.next(); p != nil && len(c.deliveries) < limit; p = c.next() {
		from := p.position.Offset
		records := p.take(limit - len(c.deliveries))
		if len(records) == 0 {
			continue
		}
		for _, r := range records {
			c.deliveries = append(c.deliveries, Delivery{r, p, p.assignments})
		}
		p.delivered = true
		p.unfinished += len(records)
		c.recordPoll(p, from, records)
		if c.config.Switches.OneBatchAtATime {
			break
		}
	}
	return c.deliveries
}

// checkPollInterval leaves the group if the application has been at work for too long.
// The application does not notice, and works on.
func (c *Consumer) checkPollInterval() {
	switch left := c.settings.MaxPollInterval - (c.process.Now() - c.lastPoll); {
	case c.polling:
	case left > 0:
		c.pollTimer.Reset(left)
	default:
		c.note(model.MemberPolledLate)
		c.group.leave("it has not polled within max.poll.interval.ms", func() {})
	}
}

// own makes ids the member's partitions, and reports whether it gave any up.
func (c *Consumer) own(ids []model.PartitionID) (revoked bool) {
	sorted := slices.Sorted(slices.Values(ids))
	for _, p := range c.partitions {
		if _, kept := slices.BinarySearch(sorted, p.id); p.state != unassigned && !kept {
			p.enter(unassigned)
			c.recordOwnership(p, model.OpRevoke)
			revoked = true
		}
	}
	c.addPartitions(ids...)
	for _, id := range ids {
		if p := c.partition(id); p.state == unassigned {
			c.take(p)
		}
	}
	return revoked
}

func (c *Consumer) owns(id model.PartitionID) bool {
	p := c.partition(id)
	return p != nil && p.state != unassigned
}

func (c *Consumer) take(p *partition) {
	p.position, p.delivered = noPosition, false
	p.assignments++
	p.enter(initializing)
	c.recordOwnership(p, model.OpAssign)
}

// SeekToCommitted forgets every position, so that the consumer reads on from the committed offsets.
func (c *Consumer) SeekToCommitted() {
	c.note(model.MemberOutputFailed)
	for _, p := range c.partitions {
		if p.state >= initializing {
			p.position = noPosition
			p.enter(initializing)
		}
	}
}

// GiveBack seeks back to some records of the last poll, so that later polls return them again.
func (c *Consumer) GiveBack(deliveries []Delivery) {
	for _, d := range deliveries {
		if d.Finish(); d.from.positioned() && !d.Reassigned() && d.Offset < d.from.position.Offset {
			c.seek(d.from, Position{d.Offset, model.NoEpoch})
			c.moved(d.from, model.OpSeek, c.process.Now())
		}
	}
}

// Rewind seeks back to an offset in every partition that is past it.
func (c *Consumer) Rewind(to model.Offset) {
	c.rewinds = append(c.rewinds, to)
	c.poll()
}

// rewind seeks back, once the member knows its partitions and its positions in them.
func (c *Consumer) rewind() {
	for len(c.rewinds) > 0 && !c.Rebalancing() && c.knowsPositions() {
		to := c.rewinds[0]
		c.rewinds = c.rewinds[1:]
		c.note(model.MemberRewinding)
		for _, p := range c.partitions {
			if p.positioned() && to < p.position.Offset {
				p.startReset(reset{kind: model.OpSeek, floor: to})
			}
		}
	}
}

func (c *Consumer) knowsPositions() bool {
	return !slices.ContainsFunc(c.partitions, func(p *partition) bool { return p.state != unassigned && !p.positioned() })
}

// closeIfIdle ends the process once the application has finished what it holds.
func (c *Consumer) closeIfIdle() {
	if slices.ContainsFunc(c.partitions, func(p *partition) bool { return p.unfinished > 0 }) {
		return
	}
	c.polling = false
	c.pollTimer.Stop()
	exit := func() { c.process.Exit("has closed") }
	c.process.After(closeTimeout, exit)
	c.commitOnRevoke(closeTimeout, func() {
		c.own(nil)
		if c.group == nil {
			exit()
			return
		}
		c.group.leave("it closes", exit)
	})
}
