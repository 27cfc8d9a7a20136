package invariants

import (
	"math"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/model"
)

// partition is what the replay knows of one partition.
type partition struct {
	committedIn model.LeaderEpoch // the epoch that wrote the last committed record
	refusedAt   *time.Duration    // when a broker last refused a write, or nil
	id          model.PartitionID
	replay      *checker
	config      *model.TopicConfig // the weakest of the whole run
	decisions   []*model.Decision
	replicas    []*replica
	corrupted   bool
	// rewritten says that some leader has begun without an offset that is committed, or with a hole in its log.
	rewritten bool

	lastLeader model.BrokerID
	leader     *replica // the one that last began to lead, or nil
	// terms is the events at which its brokers began to lead, stopped, or closed their logs.
	terms []*model.ClusterEvent
	// commits is each rise of the highest high watermark that any leader has had.
	commits []commit
	// deletedBelow is the highest log start that retention, or a fault, accounts for.
	deletedBelow model.Offset
	// refusals is the answers that make a consumer reset its position.
	refusals []*model.ClusterStep
	// batches is what each idempotent producer's leaders have written, in order.
	batches map[int64]*[]batch
}

type commit struct {
	at  time.Duration
	end model.Offset
}

// replica is one broker's log of a partition. It keeps its last state while the broker is down.
type replica struct {
	broker     model.BrokerID
	config     *model.TopicConfig      // as its broker now has it
	forgot     map[int64]time.Duration // when it last forgot each idle producer
	spans      []model.Span
	start, end model.Offset
	flushed    model.Offset
	// held is the highest log end that the replica has ever had, and confirmed the highest that
	// flush.messages let it confirm. A fetch may reach a leader long after its sender lost the records.
	held, confirmed model.Offset
	// heldSinceCut is held since the replica first cut its log for a leader of cutEpoch.
	heldSinceCut model.Offset
	cutEpoch     model.LeaderEpoch
	loadedAt     time.Duration
	closed       *model.ClusterEvent // nil while it is open, and once it is deleted
	// proposedAfter is the most decisions that a leader knew of when it asked to add this replica to the ISR, or to drop it.
	proposedAfter int
	proposedAt    time.Duration // when a leader last asked for that
	closedCleanly bool
	// mustCut is the event at which it started or stopped leading with records above its high watermark, until it has cut them. It is nil with leader epochs.
	mustCut *model.ClusterEvent
	durable model.Offset // by the disk's account, since it was closed

	fetches fetches

	// These are of its latest time as leader.
	epoch         model.LeaderEpoch
	since         time.Duration
	epochStart    model.Offset
	highWatermark model.Offset
	waitingSince  time.Duration            // when the high watermark last rose, or was last at the log end
	followers     map[model.BrokerID]start // the latest start of each, as their fetches show
	waiting       []*model.ClusterStep     // batches that it may not acknowledge yet
}

func (p *partition) replica(id model.BrokerID) *replica {
	for _, r := range p.replicas {
		if r.broker == id {
			return r
		}
	}
	p.replicas = append(p.replicas, &replica{broker: id, config: p.replay.configOn(id, p), epoch: model.NoEpoch})
	return p.replicas[len(p.replicas)-1]
}

// latest is the controller's latest decision, or nil.
func (p *partition) latest() *model.Decision {
	if len(p.decisions) == 0 {
		return nil
	}
	return p.decisions[len(p.decisions)-1]
}

// committed is the highest high watermark that any leader has had.
func (p *partition) committed() model.Offset {
	if len(p.commits) == 0 {
		return 0
	}
	return p.commits[len(p.commits)-1].end
}

// replacesCommitted reports whether a replica has another leader's record where the last committed one stands.
func (p *partition) replacesCommitted(r *replica) bool {
	epoch := r.epochAt(p.committed() - 1)
	return epoch != p.committedIn && epoch != model.NoEpoch && p.committedIn != model.NoEpoch
}

// take makes the replica's log what one of its events says.
func (r *replica) take(e *model.ClusterEvent) {
	r.spans, r.start, r.end = append(r.spans[:0], e.Spans...), e.LogStart, e.LogEnd
}

func (r *replica) write(s *model.ClusterStep) {
	if s.First < r.end {
		r.cut(s.First)
	}
	if n := len(r.spans); n > 0 && r.spans[n-1].Epoch == s.Epoch && r.spans[n-1].End == s.First {
		r.spans[n-1].End = s.End
	} else {
		r.spans = append(r.spans, model.Span{First: s.First, End: s.End, Epoch: s.Epoch})
	}
	r.end = s.End
	r.confirm()
}

func (r *replica) cut(end model.Offset) {
	r.spans = slices.DeleteFunc(r.spans, func(s model.Span) bool { return s.First >= end })
	if n := len(r.spans); n > 0 {
		r.spans[n-1].End = min(r.spans[n-1].End, end)
	}
	r.start, r.end, r.flushed = min(r.start, end), min(r.end, end), min(r.flushed, end)
}

func (r *replica) confirm() {
	r.heldSinceCut = max(r.heldSinceCut, r.end)
	r.held, r.confirmed = max(r.held, r.end), max(r.confirmed, r.confirmable())
}

// confirmable is how far the replica may say that it has the log. An append that leaves
// flush.messages records unsynced is not over until its fsync is.
func (r *replica) confirmable() model.Offset {
	config := r.config
	if config.FlushMessages == math.MaxInt64 || int64(r.end-r.flushed) < config.FlushMessages {
		return r.end
	}
	return r.flushed + model.Offset(config.FlushMessages) - 1
}

// epochAt returns the epoch of the leader that wrote an offset of the log, or model.NoEpoch if the log lacks it.
func (r *replica) epochAt(offset model.Offset) model.LeaderEpoch { return epochAt(r.spans, offset) }

func epochAt(spans []model.Span, offset model.Offset) model.LeaderEpoch {
	for i := len(spans) - 1; i >= 0 && spans[i].End > offset; i-- {
		if spans[i].First <= offset {
			return spans[i].Epoch
		}
	}
	return model.NoEpoch
}
