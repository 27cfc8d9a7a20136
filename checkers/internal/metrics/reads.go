package metrics

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/model"
)

// reading is how far a group has got in one partition.
type reading struct {
	next   model.Offset  // follows the highest offset that it has received
	polled time.Duration // when it last received anything
	// owner has had the partition since assigned, and took it from previous.
	owner, previous int32
	assigned        time.Duration
}

// measureReads returns the worst partition's time without reads.
func (o *outages) measureReads() (worst time.Duration) {
	run, behind := o.run, map[model.PartitionID][]int32{}
	for _, s := range run.History.Unsettled {
		if s.Group >= 0 && !s.Advancing {
			behind[s.Partition] = append(behind[s.Partition], s.Group)
		}
	}
	o.seeks = slices.ContainsFunc(run.History.ConsumerOps, func(op model.ConsumerOp) bool { return op.Kind == model.OpSeek })
	groups := make([]reading, len(run.Setup.Groups))
	for p := range model.PartitionID(len(run.TopicOf)) {
		gaps := slices.Clone(o.leaderless[p])
		clear(groups)
		var acks []int32 // once needed
		for _, i := range run.ConsumerOps.Of(int(p)) {
			op := &run.History.ConsumerOps[i]
			r := &groups[op.Group]
			if op.Kind == model.OpAssign && op.Member != r.owner {
				r.owner, r.previous, r.assigned = op.Member, r.owner, op.Returned
			}
			entries := o.received(op)
			if len(entries) == 0 {
				continue
			}
			if op.Returned-r.polled > shortestPeriod {
				if acks == nil {
					acks = o.acksOf(p)
				}
				if from := o.waitingSince(acks, r, entries[0]); from < op.Returned {
					if from < r.assigned && r.previous != 0 {
						from += o.worked(op.Group, r.previous, r.assigned) - o.worked(op.Group, r.previous, from)
					}
					gaps = o.appendWait(gaps, op.Group, op.Member, from, op.Returned)
				}
			}
			r.next, r.polled = max(r.next, entries[len(entries)-1].Offset+1), op.Returned
		}
		for _, group := range behind[p] {
			gaps = o.appendWait(gaps, group, 0, o.firstUnread(p, groups[group]), model.Never)
		}
		gaps = o.whileItExists(p, merged(gaps))
		for _, g := range gaps {
			o.add(p, true, g)
		}
		worst = max(worst, total(gaps))
	}
	return worst
}

// received returns the records of a step that is a poll, less those that its member gave back. A Spring listener
// that only retries one record keeps polling, and yet gets no further.
func (o *outages) received(op *model.ConsumerOp) []model.Entry {
	if op.Kind != model.OpPoll {
		return nil
	}
	if !o.seeks {
		return op.Entries
	}
	if o.kept == nil {
		o.kept = map[model.PartitionID]func(*model.ConsumerOp) []model.Entry{}
	}
	if o.kept[op.Partition] == nil {
		o.kept[op.Partition] = o.run.Kept(op.Partition)
	}
	return o.kept[op.Partition](op)
}

// acksOf returns a partition's acknowledged records, in order of acknowledgement.
func (o *outages) acksOf(p model.PartitionID) []int32 {
	acks := slices.DeleteFunc(slices.Clone(o.run.Sends.Of(int(p))), func(id int32) bool { return o.ackedAt(id) == model.Never })
	slices.SortFunc(acks, func(a, b int32) int { return cmp.Compare(o.ackedAt(a), o.ackedAt(b)) })
	return acks
}

// ackedAt returns model.Never for a record that was not acknowledged.
func (o *outages) ackedAt(id int32) time.Duration {
	if outcome, at := o.run.Outcome(model.RecordID(id)); outcome == model.Acked {
		return at
	}
	return model.Never
}

// waitingSince returns since when a group had had an acknowledged record to receive, when it received one, or model.Never.
// A record that was lost before the group got it has waited too. A record that it receives again has not, but later ones may have.
func (o *outages) waitingSince(acks []int32, r *reading, received model.Entry) time.Duration {
	since := model.Never
	if received.Offset >= r.next && o.run.Offered(received.Record) {
		since = max(o.ackedAt(int32(received.Record)), r.polled)
	}
	for _, id := range acks[sort.Search(len(acks), func(i int) bool { return o.ackedAt(acks[i]) >= r.polled }):] {
		if at := o.ackedAt(id); at >= since || o.run.History.Sends[id].Offset >= r.next {
			return min(since, at)
		}
	}
	return since
}

// firstUnread returns since when an acknowledged record has waited for a group that never got it, or model.Never.
func (o *outages) firstUnread(p model.PartitionID, r reading) time.Duration {
	since := model.Never
	for _, id := range o.run.Sends.Of(int(p)) {
		offset := o.run.History.Sends[id].Offset
		if outcome, acked := o.run.Outcome(model.RecordID(id)); outcome == model.Acked && (offset >= r.next || offset == model.NoOffset && acked > r.polled) {
			since = min(since, max(acked, r.polled))
		}
	}
	return since
}

// appendWait adds a record's wait for a group, less what was the group's own doing: the time that
// no member ran, that the receiving member spent on other records, and that it asked the broker to wait for more.
func (o *outages) appendWait(gaps []gap, group, member int32, from, to time.Duration) []gap {
	setup := &o.run.Setup.Groups[group]
	if setup.Real || to-from <= shortestPeriod {
		return gaps
	}
	for i := range o.run.History.Faults {
		f := &o.run.History.Faults[i]
		struck := 0
		for _, t := range f.Struck {
			if t.Kind == model.TargetConsumer && t.Name == setup.Name {
				struck++
			}
		}
		if index.EndsProcess(f.Verb) && struck == setup.Members && f.At <= from+shortestPeriod && f.Ended > from {
			from = f.Ended
		}
	}
	if from >= to {
		return gaps
	}
	g := o.unserved(from+o.worked(group, member, to)-o.worked(group, member, from), to)
	if setup.Config.FetchMinBytes > 1 {
		g.from += min(setup.Config.FetchMaxWait, time.Hour)
	}
	if g.to-g.from > shortestPeriod {
		gaps = append(gaps, g)
	}
	return gaps
}

// workDone says that by an instant a member had spent so long on records, if it began each as soon as it could.
type workDone struct{ until, length, sum time.Duration }

// worked returns how long a member had spent on records by an instant.
func (o *outages) worked(group, member int32, at time.Duration) time.Duration {
	if o.work == nil {
		o.work = map[[2]int32][]workDone{}
		for i := range o.run.History.ConsumerOps {
			if op := &o.run.History.ConsumerOps[i]; op.Kind == model.OpPoll {
				who, last := [2]int32{op.Group, op.Member}, workDone{}
				if n := len(o.work[who]); n > 0 {
					last = o.work[who][n-1]
				}
				length := time.Duration(len(o.received(op))) * o.run.Setup.Groups[op.Group].Processing
				o.work[who] = append(o.work[who], workDone{max(last.until, op.Returned) + length, length, last.sum + length})
			}
		}
	}
	work := o.work[[2]int32{group, member}]
	i := sort.Search(len(work), func(i int) bool { return work[i].until >= at })
	switch {
	case i < len(work):
		return work[i].sum - min(work[i].until-at, work[i].length)
	case i > 0:
		return work[i-1].sum
	}
	return 0
}
