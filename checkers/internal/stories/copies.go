package stories

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/causes"
	"github.com/kafkasim/kafkasim/model"
)

// ending is how one broker's copies of some records ended.
type ending struct {
	held  *model.ClusterEvent
	fault *model.AppliedFault
	cut   bool
}

func (e ending) at() time.Duration {
	if e.fault != nil && e.fault.Verb != model.Corrupt {
		return e.fault.At
	}
	return e.held.At
}

func (e ending) destroys() bool { return e.fault != nil || e.cut || e.held.Kind == model.EventDeleted }

// copies is the records that share an ending.
type copies struct {
	ending
	count, cached int
	reloaded      time.Duration
}

// sayCopies tells what became of each broker's copies, and returns the brokers that had any.
func (w *writer) sayCopies(l *causes.Leaders, records []causes.Placement) (holders []model.BrokerID) {
	var all []*copies
	for _, broker := range slices.Sorted(maps.Keys(l.Replicas)) {
		if found := w.copiesOn(l, broker, records); len(found) > 0 {
			all, holders = append(all, found...), append(holders, broker)
		}
	}
	slices.SortStableFunc(all, func(a, b *copies) int { return cmp.Compare(w.when(a), w.when(b)) })
	for _, c := range all {
		w.mention(l, c.fault, all)
		had := "It had " + w.some(c.count) + ","
		if len(w.Affected) == 1 {
			had = "Its copy was"
		} else if !c.cut && c.fault != nil && c.fault.Verb == model.PowerLoss && c.count < len(w.Affected) {
			had = "That takes " + w.some(c.count) + ", which it had" // it may keep others
		}
		w.say(w.when(c), "%s %s %s.", w.howEnded(c), had, where(c))
	}
	if len(all) == 0 {
		return nil
	}
	last, step := all[len(all)-1], &w.story.Steps[len(w.story.Steps)-1]
	w.decide(brokerName(last.held.Broker))
	switch {
	case !last.destroys():
	case len(holders) == 1:
		step.Text += " No other broker ever had a copy."
	default:
		step.Text += " That was the last copy."
	}
	return holders
}

// mention gives a fault that took copies a line of its own, unless the copies' lines tell all that it did.
func (w *writer) mention(l *causes.Leaders, f *model.AppliedFault, all []*copies) {
	if f == nil || slices.Contains(w.mentioned, f) {
		return
	}
	untold := func(broker model.BrokerID) bool {
		return !slices.ContainsFunc(all, func(c *copies) bool { return c.fault == f && c.held.Broker == broker })
	}
	onVoter := slices.ContainsFunc(w.Run.Setup.VoterTargets(), func(voter model.Target) bool { return slices.Contains(f.Struck, voter) })
	if f.Verb == model.Corrupt || f.Ended == model.Never || onVoter || slices.ContainsFunc(l.StruckBy(f), untold) {
		w.sayFault(f)
	} else {
		w.mentioned = append(w.mentioned, f)
	}
}

func (w *writer) copiesOn(l *causes.Leaders, broker model.BrokerID, records []causes.Placement) (found []*copies) {
	for _, r := range records {
		held, next := l.LastHeld(r, broker, model.Never)
		if held == nil {
			continue
		}
		e, reloaded := ending{held: held, cut: r.CutBy(held)}, model.Never
		if next != nil {
			reloaded = next.At
		}
		if held.Kind == model.EventClosed || !e.cut && next != nil {
			_, e.fault = w.Damage(r, held, reloaded)
		}
		i := slices.IndexFunc(found, func(c *copies) bool { return c.ending == e })
		if i < 0 {
			i, found = len(found), append(found, &copies{ending: e, reloaded: min(reloaded, w.end())})
		}
		if found[i].count++; r.Offset >= held.Flushed {
			found[i].cached++
		}
	}
	return found
}

func (w *writer) when(c *copies) time.Duration {
	if !c.destroys() || c.fault != nil && c.fault.Verb == model.Corrupt {
		return c.reloaded
	}
	return c.at()
}

func (w *writer) howEnded(c *copies) string {
	e := c.held
	switch {
	case c.cut && e == w.Removal && w.Cause == model.CauseWatermarkTruncation:
		return fmt.Sprintf("Broker %d cuts its log from %d to its own high watermark, %d.", e.Broker, e.LogEnd, e.To)
	case c.cut:
		return fmt.Sprintf("Broker %d cuts its log from %d to %d, to follow the leader of epoch %d.", e.Broker, e.LogEnd, e.To, e.Epoch)
	case e.Kind == model.EventDeleted:
		return fmt.Sprintf("Broker %d deletes its replica, which has been reassigned.", e.Broker)
	case c.fault == nil:
		return fmt.Sprintf("Broker %d has not cut its log, but no leader takes records from it.", e.Broker)
	case c.fault.Verb == model.Wipe && c.fault.Target.Kind == model.TargetDisk:
		return fmt.Sprintf("Broker %d loses log directory %d, which has this replica.", e.Broker, c.fault.Target.Disk)
	case c.fault.Verb == model.Wipe:
		return fmt.Sprintf("Broker %d loses its disk.", e.Broker)
	case c.fault.Verb == model.Corrupt:
		return fmt.Sprintf("Broker %d has found a damaged batch, and cut its log there.", e.Broker)
	}
	text := fmt.Sprintf("Broker %d loses power", e.Broker)
	if c.fault.Pages != model.PagesNone {
		text += fmt.Sprintf(" (pages: %v)", c.fault.Pages)
	}
	if c.cached < c.count {
		return text + ", and recovery will cut its log at a hole below them."
	}
	return text + "."
}

// where says where copies were when their broker last looked. The kernel may have gone on
// writing after the broker's death, but a copy that a power loss took had not been written.
func where(c *copies) string {
	switch c.cached {
	case 0:
		return "on disk"
	case c.count:
		return "only in the page cache"
	}
	return fmt.Sprintf("%d on disk and %d only in the page cache", c.count-c.cached, c.cached)
}
