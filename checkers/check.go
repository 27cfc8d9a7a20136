// Package checkers judges a run: a history goes in, and counts, anomalies and a verdict come out.
//
// Every checker runs on every configuration, and every count comes from what clients
// saw. Only the grading differs. A breach is permitted if Kafka allows it for the run's release,
// settings and faults, and the facts from inside the cluster show how it came about.
package checkers

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/causes"
	"github.com/kafkasim/kafkasim/checkers/internal/failures"
	"github.com/kafkasim/kafkasim/checkers/internal/finding"
	"github.com/kafkasim/kafkasim/checkers/internal/groups"
	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/checkers/internal/invariants"
	"github.com/kafkasim/kafkasim/checkers/internal/linear"
	"github.com/kafkasim/kafkasim/checkers/internal/metrics"
	"github.com/kafkasim/kafkasim/checkers/internal/promise"
	"github.com/kafkasim/kafkasim/checkers/internal/quorum"
	"github.com/kafkasim/kafkasim/checkers/internal/records"
	"github.com/kafkasim/kafkasim/checkers/internal/replicas"
	"github.com/kafkasim/kafkasim/checkers/internal/stories"
	"github.com/kafkasim/kafkasim/model"
)

// Run is what there is to know of one run. [Check] only reads it.
type Run struct {
	Setup   *model.Setup
	History *model.History
	// Facts may be nil. The replica invariants then go unchecked, and elections uncounted.
	Facts *model.Facts
	// Dropped counts the records that History leaves out, since their topics were found intact and deleted.
	Dropped model.Counts
}

// Options tunes [Check]. The zero value is the most thorough.
type Options struct {
	// SkipPorcupine trusts the linear pass when it finds nothing, as sweeps do.
	// porcupine still confirms whatever the pass flags.
	SkipPorcupine bool
	// Explain asks for the report's Stories, Witnesses and Lost.
	Explain bool
}

// Report is the judgement of a run.
type Report struct {
	Verdict model.Verdict
	Reason  string // why the verdict is inconclusive
	// Writes and Reads say whether the cluster stayed up, and Outages when it did not.
	Writes, Reads model.Service
	Outages       []model.Outage
	Counts        model.Counts
	Causes        model.Causes
	// Failures says why sends were not acknowledged.
	Failures []model.FailedSends
	// Metrics lacks Fsyncs, DiskBytes and NetworkBytes, which only the machines know.
	Metrics model.Metrics
	// Anomalies is in order of kind, partition and client. It is never nil.
	Anomalies []model.Anomaly
	// Unchecked says, a sentence each, what the verdict does not rest on.
	Unchecked []string
	CutShort  bool // see [model.Result.CutShort]
	Stories   []model.Story
	Witnesses []model.Witness  // of the first few partitions that are not linearizable
	Lost      []model.RecordID // in order
}

// Check judges a run. The same run gives the same report. A malformed one is inconclusive.
func Check(run Run, opts Options) Report {
	if run.Setup == nil || run.History == nil {
		return Report{Reason: "the run has no setup or no history", Anomalies: []model.Anomaly{}}
	}
	indexed, err := index.New(run.Setup, run.History)
	c := checker{run: indexed, facts: run.Facts, opts: opts, limits: linear.DefaultLimits(), brokersDiffer: len(run.Setup.Nodes) > 0}
	if err == nil && run.Facts != nil {
		err = replicas.Check(indexed, run.Facts, &c.found)
	}
	if err == nil && c.hasSteps() {
		err = indexed.ValidateSteps(run.Facts)
	}
	if err != nil {
		return Report{Reason: "the history is malformed: " + err.Error(), Anomalies: []model.Anomaly{}}
	}

	var report Report
	audit := records.Check(indexed, run.Facts, &c.found, &report.Counts, c.checkLinearizable)
	groups.CheckSteps(indexed, audit, &c.found)
	work := groups.CheckDelivery(indexed, audit, &c.found, &report.Counts)
	c.checkRecovered()
	c.checkInvariants()
	c.noteOperations()
	analysis := causes.Find(indexed, run.Facts, &c.found, audit.Presumed)
	if report.Causes = analysis.Counts(); opts.Explain {
		report.Stories, report.Witnesses, report.Lost = stories.Tell(analysis), c.witnesses, c.lost()
	}
	report.Metrics, report.Outages = metrics.Measure(indexed, run.Facts, work.Latencies)
	report.Writes, report.Reads = metrics.Services(report.Outages)
	report.Metrics.Processed = work.Processed
	c.noteLoad(&report.Metrics)
	report.CutShort = c.noteCutShort()
	report.Anomalies, report.Unchecked = c.grade(analysis), c.unchecked
	failed := failures.Find(indexed, report.Counts, run.Facts != nil)
	for i := range failed {
		if failed[i].Cause == model.CauseDroppedAtExit {
			report.Counts.Unflushed += failed[i].Count
		}
	}
	if report.Failures = failures.Counts(failed); opts.Explain {
		report.Stories = append(report.Stories, stories.TellOthers(analysis, report.Anomalies, failed, report.Outages, c.metadata)...)
	}
	report.Counts.Add(run.Dropped)
	report.Verdict, report.Reason = verdict(report.Anomalies, cmp.Or(c.doubt, untested(run.History, report.Counts)))
	return report
}

// checker is the state of one call of [Check].
type checker struct {
	run           *index.Run
	facts         *model.Facts
	opts          Options
	limits        linear.Limits
	found         finding.Set
	promised      *promise.Promise
	metadata      quorum.Outcome
	doubt         string // the first reason not to trust a pass
	brokersDiffer bool

	witnesses       []model.Witness
	notLinearizable []model.PartitionID
	unchecked       []string
}

const maxWitnesses = 3

// hasSteps reports whether the run has the facts from inside that invariants and witnesses need.
func (c *checker) hasSteps() bool { return c.facts != nil && len(c.facts.Steps) > 0 }

// checkInvariants checks each step of the protocol, and notes what it could not check.
func (c *checker) checkInvariants() {
	if !c.hasSteps() {
		c.unchecked = append(c.unchecked, "The run has no facts from inside the cluster, so it is graded by the rules alone: "+
			"no excuse has a witness, and no step of the protocol was checked.")
		return
	}
	until := c.checkQuorum()
	if c.brokersDiffer {
		c.unchecked = append(c.unchecked, "The brokers differ, so each was held only to the weakest of their settings and the oldest of their releases.")
	}
	skipped := invariants.Check(c.run, c.facts, until, c.promise, &c.found)
	c.noteUnchecked("A fault corrupted %s, so brokers' steps there were checked only until then, and consumers' not at all.", skipped.Corrupted)
	c.noteUnchecked("Committed records were lost in %s, so groups were not checked there for commits of unread records, generations, expiry or evictions.", skipped.Rewritten)
	if skipped.Failures {
		c.unchecked = append(c.unchecked, "The timeouts are so tight, or the load so high, that requests can fail with no fault. So it was not checked whether each failure had a reason.")
	}
	c.noteUnchecked("Linearizability was checked only up to the first breach in %s.", c.notLinearizable)
	if slices.ContainsFunc(c.run.Setup.Groups, func(g model.GroupSetup) bool { return g.Real }) {
		c.unchecked = append(c.unchecked, "Real consumers were held to what each fetch returned, and to the offsets that they had committed. "+
			"The wire does not show their seeks, so their positions between fetches were not checked, nor which member owned a partition.")
	}
}

// checkQuorum checks the metadata log, and returns until when the brokers' steps rest on one history of decisions.
func (c *checker) checkQuorum() time.Duration {
	c.metadata = quorum.Check(c.run, c.facts.Quorum, &c.found)
	c.checkLinearizable(finding.MetadataLog, c.metadata.History)
	if c.metadata.Wipe == nil {
		return model.Never
	}
	c.unchecked = append(c.unchecked, fmt.Sprintf("The quorum lost committed metadata at %v, and Kafka promises nothing after that. "+
		"No later step was checked, and any anomaly without another excuse is put down to that loss.", c.metadata.LostAt.Round(time.Millisecond)))
	return c.metadata.LostAt
}

func (c *checker) partitionName(p model.PartitionID) string {
	if p == finding.MetadataLog {
		return "__cluster_metadata/0"
	}
	return c.run.History.Partitions[p].String()
}

// noteUnchecked adds a sentence about some partitions, unless there are none.
func (c *checker) noteUnchecked(format string, partitions []model.PartitionID) {
	if len(partitions) == 0 {
		return
	}
	names := c.partitionName(partitions[0])
	if len(partitions) > 1 {
		names += fmt.Sprintf(" and %d more", len(partitions)-1)
	}
	c.unchecked = append(c.unchecked, fmt.Sprintf(format, names))
}

func (c *checker) checkLinearizable(p model.PartitionID, history linear.History) {
	log, breach := linear.Resolve(history)
	if breach == nil {
		breach = log.Pass()
		if breach != nil || !c.opts.SkipPorcupine {
			if doubt := disagreement(breach == nil, log.Search(c.limits)); doubt != "" {
				c.doubt = cmp.Or(c.doubt, fmt.Sprintf("%v: %s", c.partitionName(p), doubt))
				return
			}
		}
	}
	if breach != nil {
		c.notLinearizable = append(c.notLinearizable, p)
		c.found.Add(finding.OnPartition(model.AnomalyNotLinearizable, p),
			finding.Breach{Record: finding.NoRecord, Offset: breach.Offset, Detail: breach.Reason})
		if c.opts.Explain && p != finding.MetadataLog && len(c.witnesses) < maxWitnesses {
			c.witnesses = append(c.witnesses, model.Witness{Partition: p, Offset: breach.Offset, Reason: breach.Reason, Page: history.View(breach)})
		}
	}
}

// disagreement says why porcupine's answer does not confirm the linear pass's, if it does not.
func disagreement(passed bool, answer linear.Answer) string {
	switch {
	case answer == linear.OutOfSteps:
		return "porcupine ran out of steps"
	case passed != (answer == linear.Legal):
		return "porcupine and the linear pass disagree, which is a bug in kafkasim"
	}
	return ""
}

func (c *checker) lost() (ids []model.RecordID) {
	for _, f := range c.found.Sorted() {
		if f.Kind == model.AnomalyLostWrite {
			for _, rec := range c.found.Breaches(f.Key) {
				ids = append(ids, rec.Record)
			}
		}
	}
	slices.Sort(ids)
	return ids
}

func (c *checker) checkRecovered() {
	for _, s := range c.run.History.Unsettled {
		c.found.Add(finding.OfGroup(model.AnomalyDoesNotRecover, s.Partition, s.Group),
			finding.Breach{Record: finding.NoRecord, Offset: model.NoOffset, Detail: s.Reason})
	}
}

// untested says why a run did not test what it set out to, if it did not.
func untested(history *model.History, counts model.Counts) string {
	for i := range history.Faults {
		if f := &history.Faults[i]; !f.Drawn && !f.Optional && len(f.Struck) == 0 {
			if f.Triggered() {
				return fmt.Sprintf("the scripted %s on %v never fired, or found no target", f.Verb, f.When.Probe)
			}
			return fmt.Sprintf("the scripted %s at %v found no target", f.Verb, f.At)
		}
	}
	if counts.Acked == 0 {
		return "no record was acknowledged"
	}
	return ""
}

// verdict lets a broken promise stand whatever the doubt, since more checking cannot mend it.
func verdict(anomalies []model.Anomaly, doubt string) (model.Verdict, string) {
	for i := range anomalies {
		if anomalies[i].PermittedBy == "" {
			return model.Violated, ""
		}
	}
	switch {
	case doubt != "":
		return model.Inconclusive, doubt
	case len(anomalies) > 0:
		return model.Permitted, ""
	}
	return model.Held, ""
}
