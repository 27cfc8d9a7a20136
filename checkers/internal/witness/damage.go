package witness

import (
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/checkers/internal/promise"
	"github.com/kafkasim/kafkasim/model"
)

// damage is the batches of one replica that a fault corrupted. No reader gets past a damaged batch, so damage
// can block a partition, but it changes what a log holds only once the replica parses its files again.
type damage struct {
	*model.ClusterStep
	fault *model.AppliedFault
	// parsedAt is when the replica next parsed its files, to start or to truncate. It is model.Never if it did not.
	parsedAt time.Duration
	// removedAt is when the batches left the replica's log. It is model.Never if they were there at the end of the run.
	removedAt time.Duration
}

func (d *damage) covers(offset model.Offset) bool { return d.First <= offset && offset < d.End }

func (d *damage) remains() bool { return d.removedAt == model.Never }

// newDamage follows a corruption through the later events of its replica.
func (j *Judge) newDamage(s *model.ClusterStep, l *partitionLog) damage {
	d := damage{ClusterStep: s, fault: j.run.LastFault(index.BrokerTarget(s.Broker), s.At, s.At, model.Corrupt), parsedAt: model.Never, removedAt: model.Never}
	for _, e := range l.events {
		if e.Broker != s.Broker || e.At < s.At {
			continue
		}
		if e.Kind == model.EventLoaded || e.Kind == model.EventTruncated {
			d.parsedAt = min(d.parsedAt, e.At)
		}
		if e.Kind == model.EventDeleted || e.Kind == model.EventLoaded && e.LogEnd <= s.First || e.Kind == model.EventTruncated && e.To <= s.First {
			d.removedAt = min(d.removedAt, e.At)
		}
	}
	return d
}

// damagedWhere is the witness that a fault did damage to a partition that matches.
func (j *Judge) damagedWhere(p model.PartitionID, matches func(*damage) bool) excuse {
	all := j.log(p).damages
	for i := range all {
		if d := &all[i]; d.fault != nil && matches(d) {
			return excuse{promise.Corruption, d.fault}
		}
	}
	return excuse{}
}

// damagedAt is the witness that a fault damaged the batch at one of some offsets, on any replica.
func (j *Judge) damagedAt(p model.PartitionID, offsets ...model.Offset) excuse {
	return j.damagedWhere(p, func(d *damage) bool { return slices.ContainsFunc(offsets, d.covers) })
}

// parsedDamage is the witness that a broker had, by an instant, parsed its log with damage at or below an offset.
// The broker cuts its log there, or takes the damaged header's word for where the batch ends.
func (j *Judge) parsedDamage(p model.PartitionID, broker model.BrokerID, offset model.Offset, by time.Duration) excuse {
	return j.damagedWhere(p, func(d *damage) bool { return d.Broker == broker && d.First <= offset && d.parsedAt <= by })
}

// blockingDamage is the witness that the last leader's log still has damage. It also stops reads of somewhat
// later offsets, since the leader finds an offset by walking the batches from an entry of its sparse index.
func (j *Judge) blockingDamage(p model.PartitionID) excuse {
	leader := j.decisionAt(p, model.Never).Leader
	return j.damagedWhere(p, func(d *damage) bool { return d.Broker == leader && d.remains() })
}

// damageInRack is blockingDamage for the follower that the consumers of a rack read from.
func (j *Judge) damageInRack(p model.PartitionID, rack string) excuse {
	racks := j.run.Setup.Racks
	return j.damagedWhere(p, func(d *damage) bool { return len(racks) > 0 && racks[d.Broker-1] == rack && d.remains() }).
		when(j.facts.Probes.Has(model.ProbeFollowerRead))
}

// inventedOffset is the witness that no leader wrote at an offset, which a damaged header claimed for its batch.
func (j *Judge) inventedOffset(p model.PartitionID, offset model.Offset) excuse {
	return j.damagedWhere(p, func(d *damage) bool {
		return d.First <= offset && d.parsedAt != model.Never && (d.covers(offset) || len(j.writesAt(p, offset)) == 0)
	})
}

// writtenPastInvented is the witness that a leader wrote an offset on top of a log end that a damaged header had invented.
func (j *Judge) writtenPastInvented(p model.PartitionID, offset model.Offset) excuse {
	for _, run := range j.log(p).writes {
		if begin := run[0].First; begin > 0 && begin <= offset && len(j.writesAt(p, begin-1)) == 0 {
			return j.inventedOffset(p, begin-1)
		}
	}
	return excuse{}
}

// replayedDamage is the witness that the last coordinator rebuilt its state from a damaged log.
func (j *Judge) replayedDamage(p model.PartitionID) excuse {
	replays := j.log(p).replays
	if len(replays) == 0 {
		return excuse{}
	}
	last := replays[len(replays)-1]
	return j.damagedWhere(p, func(d *damage) bool { return d.Broker == last.Broker && d.At <= last.At && d.remains() })
}

// skippedAtLoad returns the writes that a coordinator passed over, or never reached, when it loaded a damaged log.
func (j *Judge) skippedAtLoad(p model.PartitionID) (losses []loss) {
	l := j.log(p)
	for _, d := range l.damages {
		// A damaged header can stretch the log's end over the later batches that recovery then cuts off.
		stretched := slices.ContainsFunc(l.events, func(e *model.ClusterEvent) bool {
			return e.Kind == model.EventLoaded && e.Broker == d.Broker && e.At == d.parsedAt && e.LogEnd > d.First && len(l.writes.at(e.LogEnd-1)) == 0
		})
		for _, replay := range l.replays {
			if replay.Broker != d.Broker || replay.At < d.At || replay.At > d.removedAt || d.fault == nil {
				continue
			}
			for s := range l.writes.all {
				damaged, hidden := d.First < s.End && s.First < d.End, replay.First < s.End && s.First < replay.End
				cut := stretched && s.First >= d.End && s.At <= d.parsedAt && d.parsedAt <= replay.At
				if (damaged || hidden || cut) && s.At <= replay.At {
					losses = append(losses, loss{s.At, replay.At, excuse{promise.Corruption, d.fault}})
				}
			}
		}
	}
	return losses
}
