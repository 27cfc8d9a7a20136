package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kafkasim/kafkasim/model"
)

// notMeasured stands for the writes or reads of a result that does not have them, which must not read as "continue".
const notMeasured = "not measured"

// traffic is what became of writes, or of reads, in some runs.
type traffic struct {
	name          string
	service       model.Service
	runs, stopped int64
	without       model.Micros // summed over the runs
}

func trafficOf(rows ...*model.Row) []traffic {
	writes, reads := traffic{name: "writes"}, traffic{name: "reads"}
	for _, r := range rows {
		writes.add(r.Writes, r.Runs, r.RunsWritesStop, withoutWrites(r.MetricSums))
		reads.add(r.Reads, r.Runs, r.RunsReadsStop, r.MetricSums.WithoutReads)
	}
	return []traffic{writes, reads}
}

func trafficOfRun(r model.Result) []traffic {
	var row model.Row
	row.Add(r)
	return trafficOf(&row)
}

func (t *traffic) add(service model.Service, runs, stopped int64, without model.Micros) {
	t.service, t.runs, t.stopped, t.without = t.service.Worse(service), t.runs+runs, t.stopped+stopped, t.without+without
}

func (t traffic) word() string {
	if t.service == "" {
		return notMeasured
	}
	return string(t.service)
}

// time is the mean run's. Results have had the time without writes for longer than they have had the service.
func (t traffic) time() string {
	return orMissing(t.runs > 0 && (t.service != "" || t.name == "writes"), func() string { return duration(t.without / model.Micros(t.runs)) })
}

// describeTraffic describes writes and reads, as one if the same is true of both. It leaves out what describe has no words for.
func describeTraffic(both []traffic, describe func(traffic) string) string {
	writes, reads := describe(both[0]), describe(both[1])
	if writes == reads {
		return when(writes != "", "writes and reads "+writes)
	}
	return join(", ", when(writes != "", "writes "+writes), when(reads != "", "reads "+reads))
}

// whatStops is "writes stop", "reads stop", "writes and reads stop" or nothing.
func whatStops(both []traffic) string {
	return describeTraffic(both, func(t traffic) string { return when(t.service == model.ServiceStops, "stop") })
}

// stopsIn says in how many of several runs the traffic stops.
func (t traffic) stopsIn() string {
	return when(t.service == model.ServiceStops && t.runs > 1, fmt.Sprintf(" in %s of %s", count(t.stopped), plural(t.runs, "run")))
}

// trafficSummary is for the line that sums up a test.
func trafficSummary(row *model.Row) string {
	return describeTraffic(trafficOf(row), func(t traffic) string {
		if t.service == "" || t.service == model.ServiceContinues {
			return t.word()
		}
		return fmt.Sprintf("%s%s (%s%s)", t.service, t.stopsIn(), t.time(), when(t.runs > 1, " in the mean run"))
	})
}

// trafficLines says what became of a run's writes and of its reads, under a label each.
func trafficLines(run *model.RunReport) [][2]string {
	return mapped(trafficOfRun(run.Result), func(t traffic) [2]string {
		text := t.word()
		if neverResumes(run, t) {
			text += fmt.Sprintf("; the worst partition went at least %s without %s, since a fault never ends", t.time(), t.name)
		} else if t.time() != missing && t.without > 0 {
			text += fmt.Sprintf("; the worst partition went %s without %s", t.time(), t.name)
		}
		return [2]string{capitalized(t.name), text}
	})
}

// neverResumes reports whether traffic stopped under a fault that never ends, so that its time is only that until the run's end.
func neverResumes(run *model.RunReport, t traffic) bool {
	lasting := slices.ContainsFunc(run.Faults, func(f model.AppliedFault) bool { return f.Ended == model.Never && len(f.Struck) > 0 })
	return t.service == model.ServiceStops && lasting && !resumed(run.History, t.name)
}

// resumed reports whether a history shows that every partition took writes, or served reads, at the end. An operator can bring that about while a fault lasts.
func resumed(h *model.History, traffic string) bool {
	if h == nil {
		return false
	}
	exists := func(p model.PartitionID) bool { return p == model.NoPartition || h.Partitions[p].Deleted == nil }
	if traffic == "reads" {
		for p := range h.FinalReads {
			if exists(model.PartitionID(p)) && !h.FinalReads[p].Served {
				return false
			}
		}
		return len(h.Unsettled) == 0
	}
	last := map[model.PartitionID]*model.Send{}
	for i := range h.Sends {
		last[h.Sends[i].Partition] = &h.Sends[i]
	}
	for p, send := range last {
		// With acks=0 a send has no offset, and its outcome shows nothing of the partition.
		if exists(p) && (send.Outcome != model.Acked || send.Offset == model.NoOffset) {
			return false
		}
	}
	return len(last) > 0
}

func capitalized(s string) string { return strings.ToUpper(s[:1]) + s[1:] }

// unacknowledged names the commonest causes of a row's failed and unknown sends.
func unacknowledged(row *model.Row) string {
	const most = 3
	describe := func(fate model.Fate, counts model.CauseCounts) string {
		causes := counts.Sorted()
		parts := mapped(causes[:min(len(causes), most)], func(c model.Cause) string { return count(counts[c]) + " " + string(c) })
		var rest int64
		for _, c := range causes[len(parts):] {
			rest += counts[c]
		}
		return when(len(parts) > 0, string(fate)+": "+strings.Join(parts, ", ")+when(rest > 0, " and "+count(rest)+" more"))
	}
	return join("; ", describe(model.FateFailed, row.FailedCauses), describe(model.FateUnknown, row.UnknownCauses))
}
