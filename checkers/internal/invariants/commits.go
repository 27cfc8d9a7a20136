package invariants

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/model"
)

// committer is what decides when one member must commit a partition, and what it may commit.
type committer struct {
	// uncovered is the polls with records that no commit has covered yet, oldest first.
	uncovered []*model.ConsumerOp
	covered   int // how many entries of the first of them a commit has covered
	// oldest is the first poll since the member last tried to commit, or nil.
	oldest *model.ConsumerOp
	// lastPoll outlasts the member's assignment.
	lastPoll *model.ConsumerOp
	// stored is the highest offset that the member has fetched or committed.
	stored model.Offset

	noCoordinator, rejoining, noGeneration bool
	outputFailed                           bool
	// hinderedAt is when the member was last unable to commit.
	hinderedAt time.Duration
}

func (m *member) event(e *model.MemberEvent) {
	switch e.Kind {
	case model.MemberEnded:
		m.committer = committer{noCoordinator: m.setup.Style != model.Simple}
	case model.MemberLostCoordinator:
		m.noCoordinator = true
	case model.MemberFoundCoordinator:
		// A group in ZooKeeper commits on a second connection, whose return only a commit shows.
		m.noCoordinator = m.noCoordinator && m.setup.Config.OffsetsInZooKeeper
	case model.MemberRejoining:
		m.rejoining = true
		return // the member commits as it sets out
	case model.MemberCommitStale:
		return
	case model.MemberJoined:
		m.rejoining, m.noGeneration = false, false
	case model.MemberLostGeneration:
		m.noGeneration, m.lostIt = true, true
	case model.MemberOutputFailed:
		m.outputFailed = true
	case model.MemberPolledLate, model.MemberInstanceRefused, model.MemberOutOfRetries, model.MemberPollFailed, model.MemberRewinding, model.MemberUnknown:
	}
	m.hinderedAt = e.At
}

func (m *member) forgetPolls() {
	m.uncovered, m.covered, m.oldest, m.outputFailed = m.uncovered[:0], 0, nil, false
}

// commitsShown reports whether the history shows the group's commits.
func (m *member) commitsShown() bool {
	return m.setup.Commit != model.CommitWithResult && !index.TransactionalOutput(m.run.Setup, m.setup)
}

// commitsOnTimer reports whether the group commits every auto.commit.interval.ms.
func (m *member) commitsOnTimer() bool {
	// A library that commits only what has changed may have nothing to say for a spout whose oldest record is stuck.
	return m.setup.Config.AutoCommit || m.setup.Style == model.Spout && m.setup.Commit == model.CommitAfter && cmp.Or(m.setup.Client, model.ClientJava) == model.ClientJava
}

// commitsAfterWork reports whether a commit may cover only records that the application has finished.
func (m *member) commitsAfterWork() bool {
	g := m.setup
	return g.Commit == model.CommitAfter || g.Commit == model.CommitAuto && g.Style.Sequential() && !g.Config.BackgroundCommit
}

func (m *member) commit(op *model.ConsumerOp) {
	m.oldest, m.noCoordinator, m.stored = nil, false, max(m.stored, op.Offset)
	if m.setup.Style != model.Spout && op.Offset < m.polled {
		m.report(model.AnomalyCommitOverdue, op, finding.NoRecord, op.Offset, "committed offset %d, although it had polled up to %d", op.Offset, m.polled)
	}
	if m.moved != nil && op.Offset > m.furthest && !m.run.CommitsLastRecord(m.lastPoll, op) {
		m.checkNothingPassed(op)
	}
	m.checkFinished(op, "committed")
}

// checkFinished checks that the application has finished with every record that it received below the offset of a step.
func (m *member) checkFinished(op *model.ConsumerOp, did string) {
	for len(m.uncovered) > 0 {
		poll := m.uncovered[0]
		for ; m.covered < len(poll.Entries); m.covered++ {
			e := poll.Entries[m.covered]
			if e.Offset >= op.Offset {
				return
			}
			if !m.work.finished(m, e, poll.Returned, op.Invoked) {
				m.report(model.AnomalyCommitAhead, op, e.Record, e.Offset, "%s offset %d, although it had not finished with offset %d", did, op.Offset, e.Offset)
			}
		}
		m.uncovered, m.covered = m.uncovered[1:], 0
	}
}

// checkNothingPassed checks a commit beyond the records that the member has received. Only
// markers, aborted records and what has been cleaned away may lie between.
func (m *member) checkNothingPassed(op *model.ConsumerOp) {
	final := m.run.Final(m.partition.id)
	if final == nil || m.partition.rewritten || m.partition.config.Compact {
		return
	}
	i, _ := slices.BinarySearchFunc(final.Entries, m.furthest, func(e model.Entry, offset model.Offset) int { return cmp.Compare(e.Offset, offset) })
	if i < len(final.Entries) && final.Entries[i].Offset < op.Offset {
		e := final.Entries[i]
		m.report(model.AnomalyCommitAhead, op, e.Record, e.Offset, "committed offset %d, although it had never received offset %d", op.Offset, e.Offset)
	}
}

// checkCommitDue checks at a poll that the member has tried to commit its earlier polls as soon as its settings demand.
func (m *member) checkCommitDue(poll *model.ConsumerOp) {
	if m.lastPoll = poll; !m.commitsShown() {
		return
	}
	if m.commitsAfterWork() {
		m.uncovered = append(m.uncovered, poll)
	}
	if m.oldest == nil || m.nothingNew() {
		m.oldest = poll
		return
	}
	if m.noCoordinator || m.noGeneration {
		return
	}
	config := &m.setup.Config
	since := max(m.oldest.Returned, m.hinderedAt)
	switch {
	case m.commitsOnTimer():
		// A failed commit is retried after a backoff in place of the interval.
		due := poll.Returned - max(config.AutoCommitInterval, config.RetryBackoffMax, time.Millisecond)
		// One commit at a time is under way, and a pause holds a timer up.
		if m.rejoining || due <= since || due <= m.work.lastCommitEnd(m, poll.Returned) || m.paused(since, poll.Returned) {
			return
		}
	case m.setup.Commit == model.CommitAuto || m.setup.Style == model.Spout || m.hinderedAt >= m.oldest.Returned:
		return
	}
	m.report(model.AnomalyCommitOverdue, poll, finding.NoRecord, m.oldest.Entries[0].Offset,
		"polled again, although it had not tried to commit since it received offset %d at %v", m.oldest.Entries[0].Offset, m.oldest.Returned.Round(time.Microsecond))
	m.oldest = poll
}

// nothingNew reports whether the member's position may be the committed one, and its library commits only changes.
func (m *member) nothingNew() bool {
	return m.polled <= m.stored && (m.setup.Config.OffsetsInZooKeeper || m.run.Setup.Release.ClientSwitches(m.setup.Client).CommitOnlyDelivered)
}

func (m *member) paused(from, to time.Duration) bool {
	return m.run.LastFault(m.run.MemberTarget(m.group, m.number), from, to, model.Pause) != nil
}

// checkCommittedOnRevoke checks that a member with a commit timer tries to commit before it gives a partition up.
// A cooperative member reads on while it rejoins, and so may give up a little more.
func (m *member) checkCommittedOnRevoke(revoke *model.ConsumerOp) {
	hindered := m.noCoordinator || m.noGeneration || m.oldest != nil && m.hinderedAt >= m.oldest.Returned
	// A member that is about to reset, or whose topic is gone, has no position to commit.
	hindered = hindered || m.moved != nil && m.wasRefused(revoke) || m.run.DeletedBy(m.partition.id, revoke.Returned)
	if m.oldest != nil && m.commitsOnTimer() && !hindered && !m.nothingNew() && m.setup.Config.Assignor != model.AssignCooperativeSticky {
		m.report(model.AnomalyCommitOverdue, revoke, finding.NoRecord, m.oldest.Entries[0].Offset,
			"gave the partition up, although it had not tried to commit since it received offset %d", m.oldest.Entries[0].Offset)
	}
}

// work tells when the groups finished with each record.
type work struct {
	run *index.Run
	// These are the indexes of the history's processings and derivations, by their record or source, and within that in order of group.
	processings, derivations index.Buckets
	// commits is each member's commits on all partitions in the order of their start, once needed.
	commits map[[2]int32][]*model.ConsumerOp
}

// lastCommitEnd returns when the last commit that a member began before an instant ended, whatever partitions it named.
func (w *work) lastCommitEnd(m *member, before time.Duration) time.Duration {
	if w.commits == nil {
		w.commits = map[[2]int32][]*model.ConsumerOp{}
		for i := range w.run.History.ConsumerOps {
			if op := &w.run.History.ConsumerOps[i]; op.Kind == model.OpCommit {
				key := [2]int32{op.Group, op.Member}
				w.commits[key] = append(w.commits[key], op)
			}
		}
		for _, commits := range w.commits {
			slices.SortStableFunc(commits, func(a, b *model.ConsumerOp) int { return cmp.Compare(a.Invoked, b.Invoked) })
		}
	}
	commits := w.commits[[2]int32{m.group, m.number}]
	if i := sort.Search(len(commits), func(i int) bool { return commits[i].Invoked >= before }); i > 0 {
		return commits[i-1].Returned
	}
	return -model.Never
}

func newWork(run *index.Run) *work {
	h, w := run.History, &work{run: run}
	key := func(id model.RecordID) int {
		if !run.Offered(id) {
			return -1
		}
		return int(id)
	}
	file := func(n int, group, record func(i int) int) index.Buckets {
		if groups := len(run.Setup.Groups); groups > 1 {
			return index.NewBuckets(groups, n, group).Refile(len(h.Sends), record)
		}
		return index.NewBuckets(len(h.Sends), n, record)
	}
	w.processings = file(len(h.Processings), func(i int) int { return int(h.Processings[i].Group) }, func(i int) int { return key(h.Processings[i].Record) })
	if len(h.Derivations) > 0 {
		w.derivations = file(len(h.Derivations), func(i int) int { return int(h.Derivations[i].Group) }, func(i int) int { return key(h.Derivations[i].Source) })
	}
	return w
}

// finished reports whether a member processed a record between two instants. With an output, the result must have been acknowledged.
func (w *work) finished(m *member, e model.Entry, from, to time.Duration) bool {
	h := w.run.History
	if !w.run.Offered(e.Record) {
		return true // its poll is reported as a phantom
	}
	if slices.ContainsFunc(w.run.Skips(m.group, e.Record), func(f *model.FailedProcessing) bool {
		return f.Member == m.number && f.At >= from && f.At <= to && w.run.FailedBy(f) != nil
	}) {
		return true
	}
	if m.setup.Output != nil {
		return len(h.Derivations) > 0 && slices.ContainsFunc(m.ofGroup(w.derivations.Of(int(e.Record)), func(i int32) int32 { return h.Derivations[i].Group }), func(i int32) bool {
			result := &h.Sends[h.Derivations[i].Record]
			return result.Outcome == model.Acked && result.Invoked >= from && result.Returned <= to
		})
	}
	for _, i := range slices.Backward(m.ofGroup(w.processings.Of(int(e.Record)), func(i int32) int32 { return h.Processings[i].Group })) {
		if p := &h.Processings[i]; p.Member == m.number && p.At >= from && p.At <= to {
			return true
		}
	}
	return false
}

// ofGroup returns those of some indexes that are of the member's group. They must be in order of group.
func (m *member) ofGroup(indexes []int32, groupOf func(int32) int32) []int32 {
	indexes = indexes[sort.Search(len(indexes), func(i int) bool { return groupOf(indexes[i]) >= m.group }):]
	return indexes[:sort.Search(len(indexes), func(i int) bool { return groupOf(indexes[i]) > m.group })]
}
