package stories

import (
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/causes"
	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/checkers/internal/quorum"
	"github.com/kafkasim/kafkasim/model"
)

const (
	metadataLog = "__cluster_metadata/0"
	// background is how long before a breach that no wipe accounts for a fault on a voter is still mentioned.
	background = 30 * time.Second
)

// metadataBreach tells of the first breach of the metadata log, which is the only one that is looked for.
func metadataBreach(analysis *causes.Analysis, anomalies []model.Anomaly, outcome quorum.Outcome) []model.Story {
	i := slices.IndexFunc(anomalies, func(a model.Anomaly) bool {
		return a.Partition == metadataLog && a.Kind != model.AnomalyNotLinearizable
	})
	if i < 0 {
		return nil
	}
	breach, at, cause := &anomalies[i], outcome.LostAt, model.CauseOther
	if outcome.Wipe != nil && breach.PermittedBy != "" {
		cause = model.CauseEmptyVoter
	}
	w := newWriter(analysis, &causes.Case{Key: finding.Key{Partition: model.NoPartition}, Reason: causes.Reason{Cause: cause}})
	w.story.Fate, w.story.Partition, w.story.Records = model.FateMetadataBreach, metadataLog, []model.RecordID{}
	w.story.From, w.story.To = micros(at), micros(at)
	from := max(at-background, 0)
	if cause == model.CauseEmptyVoter {
		from = outcome.Wipe.At
		w.tellEmptyVoter(outcome)
	}
	w.say(at, "This is the breach, %s: %s.", breach.Kind, breach.Detail)
	w.decide(theController.String())
	if cause == model.CauseEmptyVoter {
		w.say(at, "Kafka promises nothing from here on. With kraft.version=1, a voter with a new disk has no vote.")
	} else {
		w.say(at, "No lost disk accounts for this, so it breaks Kafka's promise.")
	}
	w.sayFaults(from, at, func(f *model.AppliedFault) int {
		if slices.ContainsFunc(w.Run.Setup.VoterTargets(), func(voter model.Target) bool { return index.Strikes(f, voter) }) {
			return 1
		}
		return 0
	})
	return []model.Story{w.finish()}
}

// tellEmptyVoter tells what the quorum had committed before the wipe, and what the voters that it struck did afterwards.
func (w *writer) tellEmptyVoter(outcome quorum.Outcome) {
	voters, wipe := w.Run.Setup.VoterTargets(), outcome.Wipe
	var committed, elected *model.QuorumEvent
	starts, votes := make([]*model.QuorumEvent, len(voters)), make([]*model.QuorumEvent, len(voters))
	for i := range w.Facts.Quorum {
		switch e := &w.Facts.Quorum[i]; {
		case e.At > outcome.LostAt || e.Kind == model.MetadataRead:
		case e.Kind == model.VoterCommitted && e.At <= wipe.At:
			committed = e
		case e.At < wipe.At:
		case e.Kind == model.VoterElected:
			elected = e
		case e.Kind == model.VoterStarted && e.End == 0 && e.Epoch == 0:
			starts[e.Voter-1] = e
		case e.Kind == model.VoterVoted && starts[e.Voter-1] != nil:
			votes[e.Voter-1] = e
		}
	}
	if committed != nil {
		w.say(max(committed.At, 0), "Voter %d, as leader of epoch %d, has committed the metadata log up to offset %d.", committed.Voter, committed.Epoch, committed.End)
	}
	w.sayFault(wipe)
	for i, start := range starts {
		if vote := votes[i]; vote != nil {
			w.say(start.At, "Voter %d%s starts with an empty disk. It has forgotten its log and its votes.", i+1,
				optional(voters[i].Kind == model.TargetBroker, ", on "+voters[i].String()+","))
			w.say(vote.At, "Voter %d votes for voter %d in epoch %d.", i+1, vote.Vote, vote.Epoch)
		}
	}
	if elected != nil {
		w.say(elected.At, "Voter %d begins to lead epoch %d, with a log that ends at %d.", elected.Voter, elected.Epoch, elected.End)
	}
}
