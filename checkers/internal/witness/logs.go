package witness

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/causes"
	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/model"
)

// partitionLog is one partition's share of the facts.
type partitionLog struct {
	writes                            writes                         // the leaders'
	copies                            map[model.BrokerID]writes      // each replica's, as leader or follower
	markers                           map[int64][]*model.ClusterStep // by producer id
	deletions, logStarts, compactions []*model.ClusterStep
	duplicates, refusals, outOfRange  []*model.ClusterStep
	replays, expiries                 []*model.ClusterStep // by coordinators
	deletedBelow                      []model.Offset       // the furthest that retention had gone, as of each deletion
	damages                           []damage
	decisions                         []*model.Decision
	events                            []*model.ClusterEvent
	replicas                          []*model.ReplicaState // at the end

	finalLeaders []model.BrokerID // once needed
	losses       []loss           // of committed writes, once needed
	foundLosses  bool
	broken       []brokenCompaction // once needed
	foundBroken  bool
	stuck        map[bool]excuse // once needed, by whether open transactions count
}

func (j *Judge) log(p model.PartitionID) *partitionLog {
	if j.logs == nil {
		j.indexLogs()
	}
	return &j.logs[p]
}

func (j *Judge) indexLogs() {
	j.logs = make([]partitionLog, len(j.run.History.Partitions))
	for p := range j.logs {
		j.logs[p].copies, j.logs[p].markers = map[model.BrokerID]writes{}, map[int64][]*model.ClusterStep{}
		j.logs[p].stuck = map[bool]excuse{}
	}
	var corruptions []*model.ClusterStep
	for i := range j.facts.Steps {
		s := &j.facts.Steps[i]
		switch s.Kind {
		case model.StepChanged:
			j.changes = append(j.changes, s)
		case model.StepCleanShutdown:
			j.shutdowns = append(j.shutdowns, s)
		case model.StepIdleClose:
			j.idleCloses = append(j.idleCloses, s)
		default:
		}
		if s.Partition == model.NoPartition {
			continue
		}
		switch l := &j.logs[s.Partition]; s.Kind {
		case model.StepLeaderWrite:
			if l.writes, l.copies[s.Broker] = l.writes.with(s), l.copies[s.Broker].withCopy(s); isMarker(s) {
				l.markers[s.ProducerID] = append(l.markers[s.ProducerID], s)
			}
		case model.StepFollowerWrite:
			l.copies[s.Broker] = l.copies[s.Broker].withCopy(s)
		case model.StepCorrupted:
			corruptions = append(corruptions, s)
		case model.StepCompacted:
			l.compactions = append(l.compactions, s)
		case model.StepReplayed:
			l.replays = append(l.replays, s)
		case model.StepLogStart:
			l.logStarts = append(l.logStarts, s)
		case model.StepRetention, model.StepDeleteRecords:
			end := s.End
			if n := len(l.deletedBelow); n > 0 {
				end = max(end, l.deletedBelow[n-1])
			}
			l.deletions, l.deletedBelow = append(l.deletions, s), append(l.deletedBelow, end)
		case model.StepDuplicate:
			if s.Index >= 0 {
				l.duplicates = append(l.duplicates, s)
			}
		case model.StepRefused:
			l.refusals = append(l.refusals, s)
		case model.StepOutOfRange, model.StepUnknownEpoch:
			l.outOfRange = append(l.outOfRange, s)
		case model.StepGroupEvent:
			if j.facts.GroupEvents[s.Index].Kind == model.GroupOffsetExpired {
				l.expiries = append(l.expiries, s)
			}
		case model.StepDecision:
			l.decisions = append(l.decisions, &j.facts.Decisions[s.Index])
		case model.StepEvent:
			l.events = append(l.events, &j.facts.Events[s.Index])
		default:
		}
	}
	for _, s := range corruptions {
		l := &j.logs[s.Partition]
		l.damages = append(l.damages, j.newDamage(s, l))
	}
	for i := range j.facts.Replicas {
		l := &j.logs[j.facts.Replicas[i].Partition]
		l.replicas = append(l.replicas, &j.facts.Replicas[i])
	}
}

// between returns the steps from one instant to another, of some that are in order.
func between(steps []*model.ClusterStep, from, to time.Duration) []*model.ClusterStep {
	steps = steps[sort.Search(len(steps), func(i int) bool { return steps[i].At >= from }):]
	return steps[:sort.Search(len(steps), func(i int) bool { return steps[i].At > to })]
}

// writes is a partition's writes, in runs within which offsets rise. A run of the leaders' writes has one epoch.
type writes [][]*model.ClusterStep

// with looks for a write's run from the end, since a deposed leader may go on beside its successor.
func (w writes) with(s *model.ClusterStep) writes {
	for i, run := range slices.Backward(w) {
		if last := run[len(run)-1]; last.Epoch == s.Epoch {
			if last.End <= s.First {
				w[i] = append(run, s)
				return w
			}
			break
		}
	}
	return append(w, []*model.ClusterStep{s})
}

// withCopy adds one broker's write. A run ends only where that broker's log was cut.
func (w writes) withCopy(s *model.ClusterStep) writes {
	if n := len(w) - 1; n >= 0 && w[n][len(w[n])-1].End <= s.First {
		w[n] = append(w[n], s)
		return w
	}
	return append(w, []*model.ClusterStep{s})
}

func (w writes) all(yield func(*model.ClusterStep) bool) {
	for _, run := range w {
		for _, s := range run {
			if !yield(s) {
				return
			}
		}
	}
}

func (w writes) at(offset model.Offset) (found []*model.ClusterStep) {
	for _, run := range w {
		if i := sort.Search(len(run), func(i int) bool { return run[i].End > offset }); i < len(run) && run[i].First <= offset {
			found = append(found, run[i])
		}
	}
	return found
}

// writesAt returns every write that a leader ever made at an offset.
func (j *Judge) writesAt(p model.PartitionID, offset model.Offset) (found []causes.Placement) {
	for _, s := range j.log(p).writes.at(offset) {
		found = append(found, j.placement(s, offset))
	}
	return found
}

// placementsOf returns each place where a leader wrote a record, in order of time.
func (j *Judge) placementsOf(id model.RecordID) (found []causes.Placement) {
	if !j.run.Offered(id) {
		return nil
	}
	for _, i := range j.attemptsOf(id) {
		if s := j.attemptFacts().handled[i]; s != nil && s.Kind == model.StepLeaderWrite {
			found = append(found, j.placement(s, s.First+model.Offset(slices.Index(j.run.History.Attempts[i].Records, id))))
		}
	}
	slices.SortStableFunc(found, func(a, b causes.Placement) int { return cmp.Compare(a.At, b.At) })
	return found
}

// placement is one offset of a write. A coordinator's own batch gets a request that stands for it.
func (j *Judge) placement(s *model.ClusterStep, offset model.Offset) causes.Placement {
	r := causes.Placement{LeaderAppend: &model.LeaderAppend{At: s.At, Attempt: s.Index, Epoch: s.Epoch, First: s.First, ProducerID: s.ProducerID}, Offset: offset, Content: s.Content}
	if s.Index >= 0 {
		r.Request = &j.run.History.Attempts[s.Index]
	} else {
		r.Request = &model.Attempt{Partition: s.Partition, Broker: s.Broker, Records: slices.Repeat([]model.RecordID{finding.NoRecord}, int(s.End-s.First))}
	}
	return r
}

// written returns the write that put a record at an offset, if there was one. A deposed leader may write the
// same record there after its successor has, so the highest epoch counts.
func (j *Judge) written(p model.PartitionID, e model.Entry) (latest causes.Placement, found bool) {
	for _, r := range j.writesOf(p, e) {
		if !found || r.Epoch >= latest.Epoch {
			latest, found = r, true
		}
	}
	return latest, found
}

// writesOf returns each write that put a record at an offset.
func (j *Judge) writesOf(p model.PartitionID, e model.Entry) (all []causes.Placement) {
	for _, r := range j.writesAt(p, e.Offset) {
		if nth := int(e.Offset - r.First); nth < len(r.Request.Records) && r.Request.Records[nth] == e.Record {
			all = append(all, r)
		}
	}
	return all
}

// deleted reports whether some replica's retention, or an operator, had deleted an offset by an instant.
func (j *Judge) deleted(p model.PartitionID, offset model.Offset, by time.Duration) bool {
	if j.run.DeletedBy(p, by) {
		return true
	}
	l := j.log(p)
	n := len(between(l.deletions, -model.Never, by))
	return n > 0 && l.deletedBelow[n-1] > offset
}
