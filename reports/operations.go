package reports

import (
	"fmt"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/model"
)

// This file has the words for operators' actions. A run in which one was refused, or did not
// finish, has not tested what its script says, so every report shows that beside its result.

// answerTo says how an operator's action ended, after a comma. It is empty in a history that does not tell.
func answerTo(f model.AppliedFault, c model.Conditions) string {
	a := f.Answer
	if a == nil {
		return ""
	}
	at, message := a.At.Round(time.Millisecond), when(a.Message != "", ": "+a.Message)
	switch {
	case f.Refused():
		return fmt.Sprintf(", REFUSED at %s with %s%s", at, a.Error, message)
	case a.At == model.Never:
		return ", NOT FINISHED" + message
	case a.At > c.Duration.Duration():
		return fmt.Sprintf(", NOT FINISHED until %s, after the workload had ended%s", at, message)
	}
	return fmt.Sprintf(", done at %s%s", at, message)
}

// operationsOf describes a run's operations, and the restarts of its upgrades.
func operationsOf(run *model.RunReport) []string {
	return firstFew(filtered(run.Faults, func(f model.AppliedFault) bool { return f.Verb.Operation() || f.Upgrading }),
		func(f model.AppliedFault) string { return appliedFault(f, run.Conditions) })
}

// operationsUndone counts the operations that were refused and those that did not finish, if there are any.
func operationsUndone(m model.Metrics) string {
	return join(" and ", when(m.RefusedOperations > 0, plural(m.RefusedOperations, "operation")+" "+were(m.RefusedOperations)+" refused"),
		when(m.UnfinishedOperations > 0, plural(m.UnfinishedOperations, "operation")+" did not finish"))
}

// keysReordered counts the records of a run that a group processed after later ones of their keys. No count holds them.
func keysReordered(r model.Result) (records int64) {
	for _, a := range r.Anomalies {
		if a.Kind == model.AnomalyKeyReordered {
			records += a.Count
		}
	}
	return records
}

// operationTable has the rows in which an operation was refused or did not finish, and the others to compare them with.
func (s *Summary) operationTable() table {
	rows := s.cells
	if !slices.ContainsFunc(rows, func(c *cell) bool { return operationsUndone(c.MetricSums) != "" }) {
		rows = nil
	}
	return tabulate(table{
		id: "operations", title: "Operations that were not carried out", axes: s.c.Axes,
		note: "Operations are summed over a row's runs. One that is not finished had not ended when the workload did. kafkasim run gives Kafka's answer to each.",
	}, rows, []column[*cell]{
		{"", "runs", func(c *cell) string { return count(c.Runs) }},
		{"", "refused", func(c *cell) string { return count(c.MetricSums.RefusedOperations) }},
		{"not", "finished", func(c *cell) string { return count(c.MetricSums.UnfinishedOperations) }},
	})
}

// scriptUndone sums the operations that some rows with a script did not carry out. A profile draws operations that may be refused, and that is part of its incident.
func scriptUndone(cells []*cell) string {
	var sum model.Metrics
	for _, c := range filtered(cells, func(c *cell) bool { return c.Conditions.ScriptedFaults > 0 }) {
		sum.RefusedOperations += c.MetricSums.RefusedOperations
		sum.UnfinishedOperations += c.MetricSums.UnfinishedOperations
	}
	return operationsUndone(sum)
}

// uncountedAnomalies leads to a run of the first row that has anomalies although all its counts are clean, as when only keys lose their order.
func (s *Summary) uncountedAnomalies(where func(*cell) string) []namedRun {
	for _, c := range s.cells {
		if c.Verdicts.Permitted > 0 && !slices.ContainsFunc(recordFates(), func(name string) bool { return name != deletedFate && c.count(name) > 0 }) {
			return []namedRun{{fmt.Sprintf("%s of %s%s had an anomaly that Kafka permits and that no count above shows, such as keys that lose their order. See one:",
				count(c.Verdicts.Permitted), plural(c.Runs, "run"), where(c)), c.Worst.Reproduce}}
		}
	}
	return nil
}
