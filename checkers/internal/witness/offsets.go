package witness

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/checkers/internal/promise"
	"github.com/kafkasim/kafkasim/model"
)

// lastAcked returns the latest commit that was acknowledged before a fetch began, or nil.
func (f *consumerFacts) lastAcked(fetch *model.ConsumerOp) *model.ConsumerOp {
	sentBefore := sort.Search(len(f.commits), func(i int) bool { return f.commits[i].Invoked >= fetch.Invoked })
	for _, commit := range slices.Backward(f.commits[:sentBefore]) {
		if commit.Returned < fetch.Invoked {
			return commit
		}
	}
	return nil
}

// lastCommit reports whether the group had certainly committed an offset before a fetch began, and when it set out to.
// Offsets that go with a result or a transaction show only in the results.
func (j *Judge) lastCommit(key finding.Key, fetch *model.ConsumerOp) (since time.Duration, committed bool) {
	f := j.consumerFacts(key)
	since = model.Never
	if commit := f.lastAcked(fetch); commit != nil {
		since, committed = commit.Invoked, true
	}
	if !f.foundWithResults {
		f.withResults, f.foundWithResults = j.commitsWithResults(key), true
	}
	// Such a group has no other commits than an operator's.
	n := sort.Search(len(f.withResults), func(i int) bool { return f.withResults[i].confirmed >= fetch.Invoked })
	if n > 0 && (!committed || f.withResults[n-1].begun > since) {
		return f.withResults[n-1].begun, true
	}
	return since, committed
}

// hiddenCommit is a commit that the history has no step for.
type hiddenCommit struct{ begun, confirmed time.Duration }

func (j *Judge) commitsWithResults(key finding.Key) (commits []hiddenCommit) {
	h := j.run.History
	recreated, deliveries := j.run.Recreated(key.Partition), j.consumerFacts(key).deliveries
	// If a topic is created again, a retried record counts under the new partition, although the group may have received it from the old one.
	from := func(group int32, id model.RecordID, by time.Duration) bool {
		return group == key.Group && j.run.Offered(id) && h.Sends[id].Partition == key.Partition &&
			(!recreated || len(deliveries[id]) > 0 && deliveries[id][0].poll.Returned <= by)
	}
	for i := range h.Processings {
		if p := &h.Processings[i]; j.run.Setup.Groups[key.Group].Commit == model.CommitWithResult && from(p.Group, p.Record, p.At) {
			commits = append(commits, hiddenCommit{p.At, p.At})
		}
	}
	for _, d := range h.Derivations {
		t := j.run.Transaction(d.Record)
		if t == nil || t.Outcome != model.Acked || !from(d.Group, d.Source, t.Returned) {
			continue
		}
		confirmed := t.Returned
		if !j.switches.StableOffsetFetch { // before KIP-447 a fetch does not wait for the marker
			confirmed = j.transactionFacts().settledBy[j.run.TransactionIndex(d.Record)]
		}
		commits = append(commits, hiddenCommit{t.Begun, confirmed})
	}
	slices.SortStableFunc(commits, func(a, b hiddenCommit) int { return cmp.Compare(a.confirmed, b.confirmed) })
	return commits
}

func (j *Judge) forgotten(key finding.Key, fetch *model.ConsumerOp) excuse {
	since, committed := j.lastCommit(key, fetch)
	if !committed {
		since = 0
	}
	return j.offsetsLost(key, fetch, since)
}

// offsetsLost is the witness that a fetch could not see the offset that the group committed at or after an instant.
func (j *Judge) offsetsLost(key finding.Key, fetch *model.ConsumerOp, since time.Duration) excuse {
	setup, group := j.run.Setup, &j.run.Setup.Groups[key.Group]
	if group.Style == model.Simple {
		if fault := j.run.LastFault(j.run.MemberTarget(key.Group, fetch.Member), since, fetch.Returned, model.Wipe); fault != nil {
			return excuse{promise.OffsetsDiskLost, fault}
		}
		return excuse{}
	}
	p := j.run.OffsetsPartition(key.Group)
	if p == model.NoPartition || group.Config.OffsetsInZooKeeper || group.Commit == model.CommitWithResult {
		return excuse{}
	}
	until := model.Never // the commit's own write must be lost
	if commit := j.consumerFacts(key).lastAcked(fetch); commit != nil && commit.Returned >= since {
		until = commit.Returned
	}
	if e := j.lossWhere(p, func(l loss) bool { return since <= l.writtenAt && l.writtenAt <= until && l.since <= fetch.Returned }); e.found() {
		return e.under("__consumer_offsets can lose commits")
	}
	expired := func(s *model.ClusterStep) bool {
		idleSince := since
		if commit := j.consumerFacts(key).lastAcked(fetch); commit != nil && commit.Member == 0 {
			idleSince = min(since, j.emptiedBefore(s)) // a classic group's offsets age from then, even if an operator has set them since
		}
		oldEnough := s.At+index.ClockSkew(j.run.History.Faults)+time.Millisecond-idleSince >= setup.Broker.OffsetsRetention
		return j.facts.GroupEvents[s.Index].Group == key.Group && s.At <= fetch.Returned && oldEnough
	}
	if fetch.Offset == model.NoOffset && slices.ContainsFunc(j.log(p).expiries, expired) {
		if !j.switches.OffsetsOutliveCommit {
			return excuse{Rule: promise.KIP211}
		}
		return excuse{Rule: promise.OffsetsExpired}
	}
	return j.deposedDuring(key, p, fetch)
}

// emptiedBefore returns when a group began the generation without members in which its offsets expired, or model.Never.
func (j *Judge) emptiedBefore(expiry *model.ClusterStep) time.Duration {
	of := &j.facts.GroupEvents[expiry.Index]
	for _, e := range j.facts.GroupEvents[:expiry.Index] {
		if e.Group == of.Group && e.Kind == model.GroupRebalanced && e.Members == 0 && e.Generation == of.Generation {
			return e.At
		}
	}
	return model.Never
}

// deposedDuring is the witness that a broker still took itself for the coordinator during a fetch, although another had been elected.
func (j *Judge) deposedDuring(key finding.Key, p model.PartitionID, fetch *model.ConsumerOp) excuse {
	leading := map[model.BrokerID]bool{}
	for _, e := range j.log(p).events {
		if e.At > fetch.Returned {
			break
		}
		if e.Kind == model.EventBecameLeader || e.Kind == model.EventStoppedLeading && e.At < fetch.Invoked {
			leading[e.Broker] = e.Kind == model.EventBecameLeader
		}
	}
	for id := range model.BrokerID(j.run.Setup.Brokers) {
		if d := j.decisionAt(p, fetch.Invoked); leading[id+1] && d.Leader != id+1 && j.couldLack(key, p, id+1, fetch) {
			return excuse{promise.DeposedCoordinator, j.run.LastFault(index.BrokerTarget(id+1), 0, fetch.Invoked)}
		}
	}
	return excuse{}
}

// couldLack reports whether a deposed coordinator's cache could give a fetch's answer. That cache has every commit
// that was acknowledged before the broker was deposed, unless one was lost or expired.
func (j *Judge) couldLack(key finding.Key, p model.PartitionID, deposed model.BrokerID, fetch *model.ConsumerOp) bool {
	var term *model.Decision
	for _, d := range j.log(p).decisions {
		if d.At <= fetch.Invoked && d.Leader == deposed {
			term = d
		}
	}
	if fetch.Offset != model.NoOffset || term == nil || len(j.log(p).expiries) > 0 || j.lossWhere(p, func(l loss) bool { return l.since <= fetch.Returned }).found() {
		return true
	}
	return !slices.ContainsFunc(j.consumerFacts(key).commits, func(commit *model.ConsumerOp) bool {
		return commit.Returned < fetch.Invoked && j.decisionAt(p, commit.Returned).Epoch <= term.Epoch
	})
}

// staleCommit is the witness that nothing could fence a commit: ZooKeeper never does, and a coordinator
// cannot if it has lost a later generation since the member was given the partition.
func (j *Judge) staleCommit(key finding.Key, b finding.Breach) excuse {
	if j.run.Setup.Groups[key.Group].Config.OffsetsInZooKeeper {
		return excuse{Rule: promise.ZooKeeperCommit}
	}
	p := j.run.OffsetsPartition(key.Group)
	if p == model.NoPartition {
		return excuse{}
	}
	// The loss can also have made the coordinator give this member a partition that another still had.
	from := b.At
	for _, a := range j.consumerFacts(key).assignments {
		if a.to > b.At {
			from = min(from, a.from)
		}
	}
	return j.lossWhere(p, func(l loss) bool { return from <= l.since && l.since <= b.Op.Returned }).under("__consumer_offsets can lose commits")
}
