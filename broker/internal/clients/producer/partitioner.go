package producer

import (
	"time"

	"github.com/kafkasim/kafkasim/model"
)

const (
	stickyTime  = 10 * time.Millisecond // librdkafka's sticky.partitioning.linger.ms
	stickyBytes = 64 << 10              // of franz-go's UniformBytesPartitioner
)

// partitioner is the state of routing without a key.
type partitioner struct {
	turn   int
	sticky *queue
	since  time.Duration
	bytes  model.Bytes // sent to sticky
	batch  *batch      // the first that took a record there
}

// route chooses a record's partition. A key decides whether or not that partition has a leader.
func (p *Producer) route(key []byte) *queue {
	switch hash := p.settings.KeyHash; {
	case p.config.Partition >= 0:
		return p.queues[p.config.Partition]
	case len(p.queues) == 1:
		return p.queues[0]
	case key == nil || hash == model.HashNone:
		return p.routeKeyless()
	default:
		return p.queues[hash.Partition(key, len(p.queues))]
	}
}

func (p *Producer) routeKeyless() *queue {
	r := &p.partitioner
	switch p.settings.Keyless {
	case model.RouteRoundRobin:
		r.turn = p.availableFrom(r.turn + 1)
		return p.queues[r.turn]
	case model.RouteEveryPartition:
		r.turn = (r.turn + 1) % len(p.queues)
		return p.queues[r.turn]
	case model.RouteRandom:
		return p.queues[p.drawAvailable()]
	default:
	}
	if r.sticky == nil || p.stickinessOver() {
		*r = partitioner{sticky: p.queues[p.drawAvailable()], since: p.process.Now()}
	}
	return r.sticky
}

func (p *Producer) stickinessOver() bool {
	switch r := &p.partitioner; p.settings.Keyless {
	case model.RouteStickyBatch:
		return r.batch != nil && (r.batch.sealed() || r.batch != r.sticky.last())
	case model.RouteSticky64K:
		return r.bytes >= stickyBytes
	case model.RouteStickyTime:
		return p.process.Now()-r.since >= stickyTime
	case model.RouteStickyMetadata:
		// Its batches go one after another, so they all wait in one queue.
		return p.buffered == 0 && (p.process.Now()-r.since >= p.settings.MetadataMaxAge || !p.client.Leader(r.sticky.id).Known())
	default:
		return r.bytes >= p.settings.BatchSize
	}
}

// routed tells the partitioner that a record of some size went into b.
func (r *partitioner) routed(b *batch, size int) {
	if b.queue == r.sticky {
		r.bytes += model.Bytes(size)
		if r.batch == nil {
			r.batch = b
		}
	}
}

// availableFrom returns the next partition that has a leader, or the first tried if none has.
func (p *Producer) availableFrom(first int) int {
	for i := range p.queues {
		if at := (first + i) % len(p.queues); p.client.Leader(p.queues[at].id).Known() {
			return at
		}
	}
	return first % len(p.queues)
}

// drawAvailable draws evenly from the partitions that have a leader.
func (p *Producer) drawAvailable() int {
	for range 16 {
		if at := p.process.Rand().IntN(len(p.queues)); p.client.Leader(p.queues[at].id).Known() {
			return at
		}
	}
	return p.availableFrom(p.process.Rand().IntN(len(p.queues)))
}
