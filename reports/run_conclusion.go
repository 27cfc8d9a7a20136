package reports

import (
	"fmt"
	"slices"

	"github.com/kafkasim/kafkasim/model"
)

// runConclusion is the sentences that sum a run up. A verdict that is no pass comes first, and what became of writes and reads is never left out.
func runConclusion(run *model.RunReport) []string {
	r := run.Result
	harm := join(" ", append([]string{existingDataLost(r.Metrics)}, otherHarm(r)...)...)
	undone := operationsUndone(r.Metrics) // A profile draws operations that may be refused, and that is part of its incident.
	return []string{
		unsoundVerdict(r),
		join(" ", lossOfRun(run), when(harm == "", permission(r, false))),
		when(harm != "", join(" ", harm, permission(r, true))),
		unacknowledgedOfRun(r.Counts),
		serviceOfRun(run),
		when(undone != "", when(run.Conditions.ScriptedFaults > 0, "NOT CARRIED OUT: ")+undone+"."),
		when(r.CutShort, "CUT SHORT: the workload ended before the incident did, so a longer run could lose more."),
		when(r.Verdict.Sound() && r.Counts.Lost == 0 && !slices.ContainsFunc(run.Faults, func(f model.AppliedFault) bool { return len(f.Struck) > 0 }),
			"No fault struck, so this run does not show what a crash would lose."),
		when(run.Replayed != nil && run.Replayed.Status == model.ReplayGone, "The run no longer shows what its replay file recorded."),
	}
}

func unsoundVerdict(r model.Result) string {
	switch {
	case r.Verdict == model.Violated:
		kinds := kindsOf(brokenPromises(r))
		return "VIOLATED: this run broke a promise of Kafka's" + when(kinds != "", " ("+kinds+")") + "."
	case !r.Verdict.Sound():
		return "INCONCLUSIVE: this run is neither a pass nor a measurement" + when(r.Reason != "", " ("+r.Reason+")") + "."
	}
	return ""
}

func brokenPromises(r model.Result) []model.Anomaly {
	return filtered(r.Anomalies, func(a model.Anomaly) bool { return a.PermittedBy == "" })
}

func kindsOf(anomalies []model.Anomaly) string {
	var kinds []string
	for _, a := range anomalies {
		if !slices.Contains(kinds, string(a.Kind)) {
			kinds = append(kinds, string(a.Kind))
		}
	}
	return firstNames(kinds, 3)
}

// were is the verb for so many things.
func were(n int64) string {
	if n == 1 {
		return "was"
	}
	return "were"
}

// lossOfRun never says that nothing was lost where the run could not tell.
func lossOfRun(run *model.RunReport) string {
	c := run.Counts
	acked := plural(c.Acked, "acknowledged record")
	unanswered := run.History != nil && slices.ContainsFunc(run.History.Sends, func(s model.Send) bool {
		return s.Outcome == model.Acked && s.Offset == model.NoOffset
	})
	aside := when(unanswered, " (with acks=0, a record counts as acknowledged once it is sent)")
	unread := when(c.Unavailable > 0, count(c.Unavailable)+" could not be read back and may be gone")
	switch {
	case c.Lost > 0:
		return fmt.Sprintf("%s of %s %s lost%s%s.", count(c.Lost), acked, were(c.Lost), aside, when(unread != "", ", and another "+unread))
	case unread != "":
		return fmt.Sprintf("Of %s, %s.", acked, unread)
	case run.Verdict != model.Violated && !run.Verdict.Sound():
		return ""
	case c.Acked == 0:
		return "No record was acknowledged."
	}
	return fmt.Sprintf("No record was lost, of %s acknowledged%s.", count(c.Acked), aside)
}

func existingDataLost(m model.Metrics) string {
	return when(m.ExistingBytesLost > 0, "The topics LOST "+size(m.ExistingBytesLost)+" of the data that they held before the run.")
}

// otherHarm tells of the records that are not lost, and that an application would still miss or get twice.
func otherHarm(r model.Result) []string {
	c := r.Counts
	records := func(n int64, sentence string) string { return when(n > 0, fmt.Sprintf(sentence, plural(n, "record"))) }
	log := listed(nonEmpty(records(c.Duplicated, "%s written again"), records(c.Reordered, "%s out of order")))
	groups := listed(nonEmpty(
		records(c.Skipped, "skipped %s"),
		records(c.Expired, "missed %s that retention had deleted"),
		records(c.Reprocessed, "processed %s again"),
		records(keysReordered(r), "processed %s after later ones with the same key"),
		records(c.DeadLettered, "sent %s to a dead-letter topic")))
	if c.Lost == 0 {
		groups = listed(nonEmpty(groups, records(c.ReadThenLost, "read %s that the log no longer has")))
	}
	return []string{when(log != "", "The log has "+log+"."), when(groups != "", "Consumers "+groups+".")}
}

func nonEmpty(items ...string) []string {
	return filtered(items, func(s string) bool { return s != "" })
}

// permission says that Kafka allows what went wrong, and names that if no sentence before has.
func permission(r model.Result, harmTold bool) string {
	switch {
	case r.Verdict != model.Permitted:
		return ""
	case harmTold || r.Counts.Lost+r.Counts.Unavailable > 0 || len(r.Anomalies) == 0:
		return "Kafka permits that with these settings and faults."
	}
	return "The run shows " + kindsOf(r.Anomalies) + ", which Kafka permits with these settings and faults."
}

func unacknowledgedOfRun(c model.Counts) string {
	n := c.Failed + c.Unknown
	return join(" ",
		when(n > 0, fmt.Sprintf("%s of %s failed or got no answer.", count(n), plural(c.Offered, "send"))),
		when(c.Deleted > 0, "An operator deleted "+plural(c.Deleted, "record")+" on purpose."))
}

func serviceOfRun(run *model.RunReport) string {
	both := mapped(trafficOfRun(run.Result), func(t traffic) string {
		length := when(t.without > 0, " for "+when(neverResumes(run, t), "at least ")+t.time())
		switch t.service {
		case model.ServiceContinues:
			return "continued"
		case model.ServicePauses:
			return "paused" + length
		case model.ServiceStops:
			return "stopped" + length
		}
		return "were " + notMeasured
	})
	measured := slices.ContainsFunc(trafficOfRun(run.Result), func(t traffic) bool { return t.without > 0 && t.service != model.ServiceContinues })
	end := when(measured && run.History != nil && len(run.History.FinalReads) > 1, ", in the worst partition") + "."
	if both[0] == both[1] {
		return "Writes and reads " + both[0] + end
	}
	return "Writes " + both[0] + ", and reads " + both[1] + end
}
