package reports

import (
	"fmt"
	"slices"

	"github.com/kafkasim/kafkasim/model"
)

// operationDetails says what was done in a rehearsed operation, which step was not taken, and what the operation costs short of a loss or a stop.
func operationDetails(row *model.IncidentCheck) []string {
	if row.Notes == nil {
		return nil
	}
	mean := func(sum model.Micros) string { return duration(sum / model.Micros(row.Runs)) }
	m := &row.MetricSums
	return filtered(slices.Concat([]string{
		when(row.Unfinished != "", "not carried out: "+row.Unfinished),
		when(row.KeyReordered > 0, fmt.Sprintf("KEY ORDER: in the runs with a group that lags, %s came after later ones of their keys. No setting prevents this: "+
			"stop the producers that use keys, and let the groups catch up, before you add partitions", plural(row.KeyReordered, "record"))),
	}, row.Notes, []string{
		"in the mean run: " + join(", ", "worst partition without writes "+mean(withoutWrites(*m)), "without reads "+mean(m.WithoutReads),
			when(m.WithoutOwner > 0, "without an owner "+mean(m.WithoutOwner)),
			"unacknowledged sends "+amount(ratio(row.Counts.Failed+row.Counts.Unknown, row.Runs)), "records processed again "+amount(ratio(row.Counts.Reprocessed, row.Runs))),
	}), func(line string) bool { return line != "" })
}

// keysStillReordered keeps the proof of a fix from reading as if it had restored the order of keys.
func keysStillReordered(rows []*model.IncidentCheck) string {
	return when(slices.ContainsFunc(rows, func(r *model.IncidentCheck) bool { return r.Fix.Same.KeyReordered+r.Fix.Fresh.KeyReordered > 0 }),
		"The fix does not keep the order of keys.")
}

func notRehearsed(r *model.IncidentCheck) bool { return !r.Rehearsed() }

func keysLoseOrder(c *model.Checkup, among incidentTest) string {
	return naming(c, "Keys can lose their order in %s.", func(r *model.IncidentCheck) bool { return among(r) && r.KeyReordered > 0 })
}
