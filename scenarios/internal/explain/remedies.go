package explain

import (
	"slices"
	"strings"

	"github.com/kafkasim/kafkasim/model"
)

// remedy is settings that belong together, with commas between them.
type remedy string

const (
	acksAll      remedy = "acks=all"
	cleanOnly    remedy = "unclean.leader.election.enable=false"
	eligible     remedy = "eligible.leader.replicas.version=1"
	flushAlways  remedy = "flush.messages=1"
	fromEarliest remedy = "auto.offset.reset=earliest"
	fromSmallest remedy = "auto.offset.reset=smallest" // the Scala consumer's word for it
	idempotence  remedy = "enable.idempotence=true"
	// These are what an idempotent producer needs, and what its configuration may have overridden.
	idempotenceInFull remedy = "enable.idempotence=true,acks=all,producer:retries=2147483647,max.in.flight.requests.per.connection=1"
	// commitAfter is a key of the scenario file, and no setting.
	commitAfter remedy = "commit: after-processing"
)

// remediesFor returns the changes that bear on a cause, the mildest first. None weakens the setup.
func remediesFor(cause model.Cause, setup *model.Setup) []remedy {
	var all []remedy
	switch minISR, replicas, upgrade := raiseMinISR(setup), addReplicas(setup), upgrade(); cause {
	case model.CauseNeverWritten, model.CauseNotReplicated, model.CauseDeposedLeader, model.CauseNeverCommitted:
		all = []remedy{acksAll}
	case model.CauseNotFlushed, model.CauseCompactedAway:
		all = []remedy{acksAll, minISR, replicas, eligible, without(model.Reconfigure), flushAlways, upgrade}
	case model.CauseDiskLost:
		all = []remedy{acksAll, minISR, replicas, eligible, without(model.Reconfigure), upgrade}
	case model.CauseCorruption:
		all = []remedy{minISR, replicas, eligible}
	case model.CauseUncleanElection:
		all = []remedy{cleanOnly, acksAll, minISR, without(model.ElectUnclean)}
	case model.CauseWatermarkTruncation, model.CauseLeaderBehind, model.CauseCommitUndone, model.CauseNeverCaughtUp:
		all = []remedy{upgrade}
	case model.CauseCommittedEarly, model.CauseCommitFailed:
		all = []remedy{commitAfter}
	case model.CauseProcessingFailed:
		all = []remedy{"on-error=retry", "on-error=dead-letter"}
	case model.CauseTopicRecreated:
		all = []remedy{fromEarliest, fromEarliest + ",session.timeout.ms=6000"}
	case model.CauseOffsetsReset:
		all = []remedy{without(model.ResetOffsets)}
	case model.CauseProducerExpired:
		all = []remedy{"producer.id.expiration.ms=86400000"}
	case model.CauseResetToLatest, model.CauseNewPartition:
		all = []remedy{fromEarliest, fromSmallest}
	case model.CauseOffsetReused:
		all = []remedy{fromEarliest, cleanOnly, upgrade}
	case model.CauseResultLost:
		all = []remedy{acksAll, upgrade}
	case model.CauseRetry:
		all = []remedy{idempotence, idempotenceInFull, upgrade}
	default:
	}
	return slices.DeleteFunc(all, func(r remedy) bool { return r == "" })
}

// durabilityRemedies is every change that keeps a committed record, the mildest first.
func durabilityRemedies(setup *model.Setup) []remedy {
	all := []remedy{acksAll, cleanOnly, addReplicas(setup), raiseMinISR(setup), eligible, flushAlways, upgrade()}
	return slices.DeleteFunc(all, func(r remedy) bool { return r == "" })
}

// without leaves an operator's action out. It cannot be applied to a scenario that has none.
func without(verb model.Verb) remedy { return remedy("without=" + verb) }

func upgrade() remedy {
	releases := model.Releases()
	return remedy("kafka=" + releases[len(releases)-1])
}

func raiseMinISR(setup *model.Setup) remedy {
	if slices.ContainsFunc(setup.Topics, func(t model.TopicSetup) bool { return t.Config.MinInsyncReplicas > 2 }) {
		return ""
	}
	return "min.insync.replicas=2"
}

func addReplicas(setup *model.Setup) remedy {
	has := func(wanted func(replicas int) bool) bool {
		return slices.ContainsFunc(setup.Topics, func(t model.TopicSetup) bool { return wanted(len(t.Assignment[0])) })
	}
	switch {
	case has(func(n int) bool { return n > 3 }) || !has(func(n int) bool { return n < 3 }):
		return ""
	case setup.Brokers < 3:
		return "brokers=3,replicas=3"
	}
	return "replicas=3"
}

// changesOf returns each setting of some remedies once.
func changesOf(remedies []remedy) (changes []string) {
	for _, r := range remedies {
		for change := range strings.SplitSeq(string(r), ",") {
			if !slices.Contains(changes, change) {
				changes = append(changes, change)
			}
		}
	}
	return changes
}

// committingAfter returns s with every group committing only what it has processed.
func committingAfter(s *model.Scenario) *model.Scenario {
	s = s.Clone()
	for i := range s.Groups {
		if g := &s.Groups[i]; g.Commit != model.CommitWithResult && g.Output == nil {
			g.Commit = model.CommitAfter
		}
	}
	return s
}
