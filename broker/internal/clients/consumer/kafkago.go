package consumer

import (
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/clients"
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/model"
)

// kafka-go's commitOffsetsWithRetry makes so many tries, and waits this long times the square of the tries so far.
const (
	commitTries   = 3
	commitBackoff = 100 * time.Millisecond
)

// groupReader commits as kafka-go's Reader does without a CommitInterval ([model.ClientSwitches.CommitWaitsForGeneration]).
//
// Each generation has one connection to the coordinator, and only a failed heartbeat ends the generation. Until
// then a commit fails after three tries. Between generations the application can still take a record that was
// fetched before. Its commit waits for the next generation, which has by then chosen to read from an earlier offset.
// The source is ReadMessage and commitLoopImmediate in reader.go.
type groupReader struct {
	*classic
	// uncommitted has the offset after the last record that was handed over, until the application commits.
	uncommitted []wire.CommittedOffset
	waiting     func(ok bool) // the caller of a commit that waits for the next generation, or nil
	committing  bool
}

func (r *groupReader) handOver(d *Delivery) {
	r.uncommitted = []wire.CommittedOffset{{Partition: d.Partition(), Offset: d.Offset + 1, Epoch: model.NoEpoch}}
}

// commit stores the last record's offset, even if the record's partition has gone to another member.
func (r *groupReader) commit(done func(ok bool)) {
	if r.uncommitted == nil {
		done(true)
		return
	}
	if r.waiting = done; !r.generationRuns() {
		r.consumer.process.Tracef("has to wait for its next generation to commit")
	}
	r.resumeCommit()
	if r.waiting != nil {
		r.consumer.wake()
	}
}

// generationRuns reports whether the member has joined, and has fetched the committed offsets of its partitions.
func (r *groupReader) generationRuns() bool {
	return r.stable() && !slices.ContainsFunc(r.consumer.pending.partitions, func(p *partition) bool { return p.state == initializing })
}

// resumeCommit sends the commit that waits, if it can. An application that closes the reader waits no longer.
func (r *groupReader) resumeCommit() {
	done, offsets, runs := r.waiting, r.uncommitted, r.generationRuns()
	if done == nil || !runs && !r.consumer.closing {
		return
	}
	if r.waiting, r.uncommitted = nil, nil; runs {
		r.committing = true
		r.try(offsets, 1, done)
	} else {
		done(false)
	}
}

func (r *groupReader) try(offsets []wire.CommittedOffset, try int, done func(ok bool)) {
	c := r.consumer
	answered := func(err wire.Error) {
		if err != wire.None && try < commitTries {
			c.process.After(time.Duration(try*try)*commitBackoff, func() { r.try(offsets, try+1, done) })
			return
		}
		if r.committing = false; !r.stable() {
			c.wake()
		}
		done(err == wire.None)
	}
	switch {
	case !c.process.Alive():
	case c.fenced() || !r.coordinator.Connected():
		c.recorder.CommitEnded(c.recorder.Commit(c.member, offsets, c.process.Now()), model.Failed, c.process.Now())
		answered(wire.NetworkException)
	default:
		c.commit(offsets, answered)
	}
}

// rejoinInBackground takes the steps of a rebalance while the application works, or waits for its commit.
// A commit that is under way belongs to the old generation, which does not end before it.
func (r *groupReader) rejoinInBackground() {
	if c := r.consumer; !r.committing && !c.closing {
		r.poll()
		r.dropQueue()
		c.fetchCommitted()
	}
	r.resumeCommit()
}

// dropQueue gives up the last generation's partitions, unless the application may yet take one of their records.
func (r *groupReader) dropQueue() {
	if r.rebalancing() && (r.waiting != nil || r.consumer.next() == nil) {
		r.consumer.own(nil)
	}
}

// mayHeartbeat ends the generation if its connection has failed since the last heartbeat.
func (r *groupReader) mayHeartbeat() bool {
	if r.hasAssignment() && !r.coordinator.Connected() {
		r.coordinator.Forget("the connection failed")
	}
	return r.coordinator.Known()
}

func (r *groupReader) heartbeatEnded(err wire.Error) {
	if clients.LosesCoordinator(err) {
		r.coordinator.Forget(err.String())
	}
}
