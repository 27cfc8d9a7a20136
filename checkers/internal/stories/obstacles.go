package stories

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/model"
)

// obstacle is what kept a partition from serving at one instant, with the steps that show it. The last step is the decisive one.
type obstacle struct {
	cause   model.Cause
	machine model.Target
	steps   []model.Step
	faults  []*model.AppliedFault
	// floor is the latest step so far. What follows from the steps is told no earlier.
	floor time.Duration
}

func (o *obstacle) note(at time.Duration, format string, args ...any) {
	o.floor = max(o.floor, at)
	o.steps = append(o.steps, model.Step{At: micros(max(at, 0)), Text: fmt.Sprintf(format, args...)})
}

func (o *obstacle) blame(faults ...*model.AppliedFault) {
	for _, f := range faults {
		if f != nil && !slices.Contains(o.faults, f) {
			o.faults, o.floor = append(o.faults, f), max(o.floor, f.At)
		}
	}
}

func (o *obstacle) conclude(cause model.Cause, machine model.Target, format string, args ...any) *obstacle {
	o.cause, o.machine = cause, machine
	o.note(o.floor, format, args...)
	return o
}

var theController = model.Target{Kind: model.TargetController}

// question asks what keeps a partition from serving at an instant.
type question struct {
	*cluster
	partition model.PartitionID
	at        time.Duration
	// commits says that the clients wait for the ISR, and refused that an ISR below min.insync.replicas stops them.
	commits, refused bool
	clients          []model.Target
}

func (q question) name() *model.Partition { return &q.Run.History.Partitions[q.partition] }

// ofPartition looks at the partition's leader and ISR. It returns nil if they are in order.
func (q question) ofPartition() *obstacle {
	if index.NeverCreated(q.Run.Setup, q.name()) {
		return q.neverCreated()
	}
	d := q.decisionAt(q.partition, q.at)
	switch {
	case d == nil:
		return nil
	case d.Leader == model.NoBroker:
		return q.noLeader(d)
	}
	if a := cmp.Or(q.absenceOf(q.partition, d.Leader, q.at), q.restarted(q.partition, d, q.at)); a != nil {
		return q.absentLeader(a)
	}
	for _, client := range q.clients {
		if f := q.cut(index.BrokerTarget(d.Leader), client, q.at); f != nil && !slices.Contains(f.Struck, client) {
			o := &obstacle{}
			o.blame(f)
			return o.conclude(model.CauseLeaderUnreachable, index.BrokerTarget(d.Leader),
				"Broker %d leads %v, and %v cannot reach it. The controller does not replace a leader for that.", d.Leader, q.name(), client)
		}
	}
	if q.refused && len(d.ISR) < q.minISR(d) {
		return q.belowMinISR(d)
	}
	if q.commits {
		return q.waitsForFollower(d)
	}
	return nil
}

func (q question) neverCreated() *obstacle {
	setting, replicas, needs := "offsets.topic.replication.factor", q.Run.Setup.Broker.OffsetsTopicReplicas, "no group has a coordinator"
	if len(q.name().Producers) > 0 {
		setting, replicas, needs = "transaction.state.log.replication.factor", q.Run.Setup.Broker.TransactionTopicReplicas, "no transaction can begin"
	}
	return (&obstacle{}).conclude(model.CauseTopicNeverCreated, theController, "%s is %d and the cluster has %s, so %s is never created and %s.",
		setting, replicas, counted(q.Run.Setup.Brokers, "broker"), q.name().Topic, needs)
}

// minISR is the value that the partition's leader goes by.
func (q question) minISR(d *model.Decision) int {
	node := q.Run.Given.Node(d.Leader)
	config := index.InternalConfig(q.Run.Given, q.name())
	if q.Run.Own(q.partition) {
		config = &q.Run.Given.Topics[q.Run.TopicOf[q.partition]].Config
	}
	wanted := cmp.Or(node.Topics[q.name().Topic], config).MinInsyncReplicas
	if node.Release.Protocol.EffectiveMinISR {
		return min(wanted, len(d.Replicas))
	}
	return wanted
}

// noteNoController reports whether no controller can act for a broker, and notes why. With model.NoBroker it asks only whether one is active.
func (q question) noteNoController(o *obstacle, broker model.BrokerID) bool {
	period, since := q.quorumAt(q.at)
	if period == nil || period.Active != 0 && broker == model.NoBroker {
		return false
	}
	if period.Active != 0 {
		voter := q.voters[period.Active-1]
		f := q.cut(voter, index.BrokerTarget(broker), q.at)
		if f != nil {
			o.blame(f)
			o.note(f.At, "Broker %d cannot reach the active controller%s.", broker, optional(len(q.voters) > 1, ", "+voter.String()))
		}
		return f != nil
	}
	var absent []model.Target
	for _, voter := range period.Absent {
		absent = append(absent, q.voters[voter-1])
	}
	for _, voter := range q.voters {
		o.blame(q.faultAt(q.at, func(f *model.AppliedFault) bool {
			return index.Strikes(f, voter) && (f.Verb == model.Isolate || slices.Contains(absent, voter))
		}))
	}
	voters, lacks := "voters", "The quorum has no active controller"
	if q.Run.Setup.Metadata == model.ZooKeeper {
		voters, lacks = "servers", "ZooKeeper does not serve"
	}
	switch n := len(q.voters); {
	case n == 1:
		o.note(since, "%s.", lacks)
	case 2*len(absent) >= n:
		o.note(max(since, period.From), "%s. It needs %d of its %d %s, and lacks %s.", lacks, n/2+1, n, voters, list(absent))
	case index.VotesSplit(q.Facts.Quorum, since, q.at, model.Never):
		o.note(since, "%s. Its %s stand for election at the same time, epoch after epoch, and each votes for itself.", lacks, voters)
	default:
		o.note(since, "%s. A majority of its %s is running, but has not elected a leader.", lacks, voters)
	}
	return true
}

// noteAbsent notes why each of some replicas is absent, and returns those that are not.
func (q question) noteAbsent(o *obstacle, ids []model.BrokerID) (absent []*absence, present []model.BrokerID) {
	for _, id := range ids {
		if a := q.absenceOf(q.partition, id, q.at); a != nil {
			absent = append(absent, a)
		} else {
			present = append(present, id)
		}
	}
	for _, a := range absent[:min(len(absent), maxFaults)] {
		o.blame(a.fault)
		if a.directory || a.fault == nil { // otherwise the fault's own line says as much
			o.note(a.since, "Broker %d %s.", a.broker, a.state)
		}
	}
	return absent, present
}

func onDirectory(absent []*absence) bool {
	return len(absent) > 0 && !slices.ContainsFunc(absent, func(a *absence) bool { return !a.directory })
}

func (q question) noLeader(d *model.Decision) *obstacle {
	o, eligible := &obstacle{}, slices.Concat(d.ISR, d.ELR)
	absent, present := q.noteAbsent(o, d.Replicas)
	o.note(q.leaderlessSince(), "The controller leaves %v without a leader.", q.name())
	able := slices.DeleteFunc(slices.Clone(present), func(id model.BrokerID) bool { return !slices.Contains(eligible, id) })
	switch {
	case len(able) > 0 && q.noteNoController(o, able[0]):
		return o.conclude(model.CauseNoQuorum, theController, "Broker %d may lead, but no controller elects it.", able[0])
	case len(present) == 0 && onDirectory(absent):
		return o.conclude(model.CauseFailedDirectory, index.BrokerTarget(absent[0].broker), "The partition has no other replica to lead it.")
	case len(present) == 0:
		return o.conclude(model.CauseNoLeader, theController, "No replica of the partition is available.")
	}
	if !slices.ContainsFunc(present, func(id model.BrokerID) bool { return !q.fenced(id, q.at) }) || len(able) > 0 && q.fenced(able[0], q.at) {
		waiting := append(slices.Clone(able), present...)[0]
		o.blame(q.Run.LastFault(index.BrokerTarget(waiting), 0, q.at))
		return o.conclude(model.CauseNoLeader, theController, "Broker %d runs, but cannot lead until the controller has unfenced it.", waiting)
	}
	if wipe := q.wipeOf(able, present); wipe != nil {
		o.blame(wipe)
		return o.conclude(model.CauseNoLeader, theController, "A replica on a new disk cannot lead until the controller holds another election (KIP-858). %s", q.periodicElections())
	}
	if len(able) > 0 {
		return o.conclude(model.CauseNoLeader, theController, "Broker %d may lead, but the controller has not elected it.", able[0])
	}
	waits := "No replica is in the ISR or eligible."
	if len(eligible) > 0 {
		waits = fmt.Sprintf("It waits for %s, which had every committed record.", brokers(eligible))
	}
	return o.conclude(model.CauseNoLeader, theController, "The controller does not elect %s from outside the ISR. %s %s", brokers(present), waits, q.awaitedElection())
}

func (q question) leaderlessSince() (since time.Duration) {
	for _, d := range slices.Backward(q.decisions[q.partition]) {
		if d.At <= q.at && d.Leader != model.NoBroker {
			break
		}
		since = d.At
	}
	return since
}

// wipeOf returns the fault by which the replicas that could have led lost their disks, if the release can tell that they did.
func (q question) wipeOf(able, present []model.BrokerID) (wipe *model.AppliedFault) {
	if len(able) == 0 {
		able = present
	}
	for _, id := range able {
		if wipe = q.Run.LastFault(index.BrokerTarget(id), 0, q.at, model.Wipe); wipe == nil || !q.Run.Setup.Release.Protocol.DirectoryIDs {
			return nil
		}
	}
	return wipe
}

// periodicElections says when the controller holds an election without being asked to.
func (q question) periodicElections() string {
	var checks []string
	b := &q.Run.Setup.Broker
	if b.AutoLeaderRebalance {
		checks = append(checks, fmt.Sprintf("every leader.imbalance.check.interval.seconds (%v)", b.LeaderImbalanceCheckInterval))
	}
	if q.Run.Config(q.partition).UncleanLeaderElection && b.UncleanElectionInterval > 0 {
		checks = append(checks, fmt.Sprintf("every unclean.leader.election.interval.ms (%v)", b.UncleanElectionInterval))
	}
	if checks == nil {
		return "With these settings it holds none by itself."
	}
	return "It tries by itself only " + list(checks) + "."
}

// awaitedElection names the settings that decide when an election comes for a partition without an eligible replica.
func (q question) awaitedElection() string {
	switch b := &q.Run.Setup.Broker; {
	case !q.Run.Config(q.partition).UncleanLeaderElection:
		return "unclean.leader.election.enable is false."
	case b.UncleanElectionInterval > 0:
		return fmt.Sprintf("The controller looks for an unclean election only every unclean.leader.election.interval.ms, %v.", b.UncleanElectionInterval)
	}
	return "No election has been triggered."
}

func (q question) absentLeader(a *absence) *obstacle {
	o := &obstacle{}
	o.blame(a.fault)
	o.note(a.since, "Broker %d, the leader of %v, %s.", a.broker, q.name(), a.state)
	successor := model.NoBroker
	if _, present := q.noteAbsent(&obstacle{}, q.decisionAt(q.partition, q.at).ISR); len(present) > 0 && present[0] != a.broker {
		successor = present[0]
	}
	switch {
	case q.noteNoController(o, successor):
		return o.conclude(model.CauseNoQuorum, theController, "Only a controller can elect another leader, so broker %d is not replaced.", a.broker)
	case a.directory:
		return o.conclude(model.CauseFailedDirectory, index.BrokerTarget(a.broker), "The controller has not elected another leader.")
	}
	return o.conclude(model.CauseLeaderUnreachable, theController, "The controller does not replace broker %d until its session has ended, which takes %s. A new start of the broker cannot register until then.",
		a.broker, q.session())
}

func (q question) session() string {
	setting := "broker.session.timeout.ms"
	if q.Run.Setup.Metadata == model.ZooKeeper {
		setting = "zookeeper.session.timeout.ms"
	}
	return fmt.Sprintf("%s, %v", setting, q.Run.Setup.Broker.SessionTimeout)
}

func (q question) belowMinISR(d *model.Decision) *obstacle {
	o, wanted, leader := &obstacle{}, q.minISR(d), index.BrokerTarget(d.Leader)
	if len(d.Replicas) < wanted {
		return o.conclude(model.CauseBelowMinISR, leader, "%v has %s, and min.insync.replicas is %d. No write with acks=all can succeed there.",
			q.name(), counted(len(d.Replicas), "replica"), wanted)
	}
	absent, present := q.noteAbsent(o, slices.DeleteFunc(slices.Clone(d.Replicas), func(id model.BrokerID) bool { return slices.Contains(d.ISR, id) }))
	present = slices.DeleteFunc(present, func(id model.BrokerID) bool {
		f := q.cut(leader, index.BrokerTarget(id), q.at)
		o.blame(f)
		return f != nil
	})
	o.note(d.At, "The ISR of %v is %s, and min.insync.replicas is %d.", q.name(), brokers(d.ISR), wanted)
	if len(d.ISR)+len(present) >= wanted && q.noteNoController(o, d.Leader) {
		return o.conclude(model.CauseNoQuorum, theController, "Only a controller can take %s back into the ISR.", brokers(present))
	}
	cause := model.CauseBelowMinISR
	if onDirectory(absent) && len(d.ISR)+len(present) < wanted && len(d.ISR)+len(present)+len(absent) >= wanted {
		cause = model.CauseFailedDirectory
	}
	return o.conclude(cause, leader, "Broker %d refuses writes with acks=all%s.", d.Leader,
		optional(q.Run.Given.Node(d.Leader).Release.Protocol.FrozenHighWatermark, ", and does not raise the high watermark"))
}

// waitsForFollower finds a member of the ISR that cannot fetch, and so holds the high watermark back.
func (q question) waitsForFollower(d *model.Decision) *obstacle {
	o, leader := &obstacle{}, index.BrokerTarget(d.Leader)
	absent, present := q.noteAbsent(o, d.ISR)
	var silent []model.BrokerID
	for _, a := range absent {
		silent = append(silent, a.broker)
	}
	for _, id := range present {
		if f := q.cut(leader, index.BrokerTarget(id), q.at); f != nil {
			silent = append(silent, id)
			o.blame(f)
		}
	}
	if len(silent) == 0 {
		return nil
	}
	o.note(max(o.floor, d.At), "Broker %d leads %v, and commits nothing while the ISR has %s, which cannot fetch.", d.Leader, q.name(), brokers(silent))
	if q.noteNoController(o, d.Leader) {
		return o.conclude(model.CauseFollowerNotRemoved, leader, "A leader cannot shrink its ISR without a controller, so nobody removes %s.", brokers(silent))
	}
	return o.conclude(model.CauseFollowerNotRemoved, leader, "A follower stays in the ISR until it has lagged for replica.lag.time.max.ms, %v, or has been silent for %s.",
		q.Run.Given.Node(d.Leader).Broker.ReplicaLagTimeMax, q.session())
}

func optional(wanted bool, text string) string {
	if wanted {
		return text
	}
	return ""
}
