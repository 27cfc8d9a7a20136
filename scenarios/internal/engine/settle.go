package engine

import (
	"iter"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/broker"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

const (
	// overtime is the most that progress or long timeouts can add to settling, and to the final read.
	overtime = 24 * time.Hour
	// firstLook is when settling begins to look for progress. Most runs have settled by then, and save the work.
	firstLook = time.Minute
	// readBackLimit is how long the final read may go without getting further.
	readBackLimit = 5 * time.Minute
)

// Settled reports whether a healed cluster and its clients have nothing more to do.
func Settled(cluster *broker.Cluster) bool {
	return none(cluster.Stragglers()) && cluster.Drained()
}

func none(stragglers iter.Seq[model.Straggler]) bool {
	for range stragglers {
		return false
	}
	return true
}

// Healed is a run whose faults have ended.
type Healed struct {
	Setup   *model.Setup
	World   *sim.World
	Cluster *broker.Cluster
	Faults  []model.AppliedFault
	// Advance runs the world until an instant.
	Advance func(to time.Duration) error
	// Stragglers yields the parts that the run waits for.
	Stragglers iter.Seq[model.Straggler]
}

// Settle waits for the cluster and its clients to settle, and returns the parts that did not. It gives up
// once [SettleLimit] has passed and nothing has advanced for as long as the scenario's own timeouts could explain.
// If [overtime] or the budget of events ends the wait first, the stragglers are marked as advancing.
func (h Healed) Settle() ([]model.Straggler, error) {
	start, advanced := h.World.Now(), h.Cluster.WatchProgress()
	lastAdvance, limit := start, SettleLimit(h.Setup, h.Cluster.History())+transactionSkew(h.Setup, h.Faults)
	stuck := false
	err := h.await(limit+overtime, func(now time.Duration) bool {
		if none(h.Stragglers) && h.Cluster.Drained() {
			return true
		}
		if now-start >= firstLook && advanced() {
			lastAdvance = now
		}
		stuck = now-start >= limit && now-lastAdvance >= patience(h.Setup, slices.Collect(h.Stragglers), h.Cluster.Drained())
		return stuck
	})
	stragglers := slices.Collect(h.Stragglers)
	for i := range stragglers {
		stragglers[i].Advancing = !stuck
	}
	return stragglers, err
}

// ReadBack has a fresh reader read every partition, for as long as the reader gets further. If the
// read is cut off while it still does, the partitions that it has yet to finish join the history's stragglers.
func (h Healed) ReadBack() error {
	h.World.Tracef("run", "reading every partition back")
	history, finished, stuck := h.Cluster.History(), false, false
	h.Cluster.ReadBack(func() { finished = true })
	lastAdvance, most := h.World.Now(), 0
	err := h.await(overtime, func(now time.Duration) bool {
		if n := recordsRead(history); n > most {
			lastAdvance, most = now, n
		}
		stuck = now-lastAdvance >= readBackLimit
		return finished || stuck
	})
	for p, read := range history.FinalReads {
		if !read.Served && !stuck && h.Cluster.Readable(model.PartitionID(p)) {
			history.Unsettled = append(history.Unsettled, model.Straggler{
				Partition: model.PartitionID(p), Group: -1, Reason: "the final read had not reached the log's end", Advancing: true,
			})
		}
	}
	return err
}

func recordsRead(history *model.History) (n int) {
	for i := range history.FinalReads {
		n += len(history.FinalReads[i].Entries)
	}
	return n
}

// await advances the world until done reports true, or for limit. It looks less often as time passes.
func (h Healed) await(limit time.Duration, done func(now time.Duration) bool) error {
	start := h.World.Now()
	for waited := time.Duration(0); waited < limit; waited = h.World.Now() - start {
		if err := h.Advance(h.World.Now() + max(50*time.Millisecond, waited/16)); err != nil || done(h.World.Now()) {
			return err
		}
	}
	return nil
}
