package reports

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/reports/internal/lanes"
	"github.com/kafkasim/kafkasim/reports/internal/web"
)

//go:embed run.html
var runHTML string

// porcupineRepair goes into porcupine's page. That page sizes each box by asking for its label's width, and a
// sandboxed frame answers 0 until it has been laid out, so all the labels landed on each other. A canvas can
// measure text at any time. Our own note takes the place of the legend, which does not fit a phone.
const porcupineRepair = `<style>#legend { display: none; } body #canvas { margin-top: 0; }</style>
<script>
SVGTextElement.prototype.getBBox = function () {
  const pen = document.createElement("canvas").getContext("2d");
  pen.font = "16px Menlo, Courier New, monospace";
  return { width: pen.measureText(this.textContent).width };
};
</script>`

const (
	maxCharts = 6
	maxListed = 100 // faults, or anomalies
)

// runPage is what run.html shows.
type runPage struct {
	Title, Records, Verdict, Reproduce, Closing string
	Alert                                       bool // the verdict is no pass, something stops, or an operation was not carried out
	Conclusion, Causes                          []string
	Traffic                                     [][2]string

	Charts            []lanes.Chart
	Partitions        int // of the scenario's own topics
	Stories           []storySection
	Witnesses         []witnessSection
	Faults, Anomalies []string
	Failures          []string
	Conditions        [][2]string
}

type storySection struct {
	Number                     int
	Headline, Outcome, Command string
	Steps                      []model.Step
}

type witnessSection struct {
	model.Witness
	Name string
}

// WriteRunHTML draws a run that was asked to explain itself, as one page that needs no other file.
func WriteRunHTML(w io.Writer, run *model.RunReport) error {
	if run.Timeline == nil || run.History == nil || run.Facts == nil {
		return errors.New("the run has no timeline; run it with the option Explain")
	}
	p := runPage{
		Title:      fmt.Sprintf("%s, seed %d", plain(run.Scenario), run.Seed),
		Conclusion: nonEmpty(explanationConclusion(run)...),
		Records:    recordsOf(run.Result), Causes: causesInWords(run.Result), Verdict: verdict(run.Result),
		Alert: !run.Verdict.Sound() || whatStops(trafficOfRun(run.Result)) != "" || operationsUndone(run.Metrics) != "", Traffic: trafficLines(run),
		Reproduce: plain(run.Reproduce), Closing: closingOf(run), Partitions: lanes.Partitions(run.History),
		Charts:    mapped(eventful(run), func(id model.PartitionID) lanes.Chart { return lanes.Draw(run, id) }),
		Faults:    firstFew(run.Faults, func(f model.AppliedFault) string { return appliedFault(f, run.Conditions) }),
		Failures:  failuresOf(run.Result),
		Anomalies: firstFew(run.Anomalies, gradedAnomaly),
		Conditions: append(describeConditions([]model.Conditions{run.Conditions}),
			[2]string{"Run", fmt.Sprintf("%s, digest %s", plural(run.Events, "event"), run.Digest)}),
	}
	if len(run.Unchecked) > 0 {
		p.Conditions = append(p.Conditions, [2]string{"Limits", strings.Join(run.Unchecked, " ")})
	}
	for i := range run.Stories {
		s := storySection{Number: i + 1, Headline: headline(&run.Stories[i]), Steps: run.Stories[i].Steps}
		s.Outcome, s.Command = outcomeOfTrials(run, i)
		p.Stories = append(p.Stories, s)
	}
	for _, witness := range run.Timeline.Witnesses {
		witness.Page = strings.Replace(witness.Page, "<head>", "<head>"+porcupineRepair, 1)
		p.Witnesses = append(p.Witnesses, witnessSection{witness, run.History.Partitions[witness.Partition].String()})
	}
	return web.Write(w, p.Title, runHTML, p)
}

// eventful returns the partitions to draw: those with the most records in stories, then those that stop
// for longest, and then those with the most events.
func eventful(run *model.RunReport) []model.PartitionID {
	affected, events := map[string]int64{}, map[model.PartitionID]int{}
	for _, s := range run.Stories {
		affected[s.Partition] += s.Count
	}
	stopped := map[model.PartitionID]time.Duration{}
	for _, o := range run.Timeline.Outages {
		if o.Service == model.ServiceStops {
			stopped[o.Partition] += o.To - o.From
		}
	}
	for i := range run.Facts.Events {
		if e := &run.Facts.Events[i]; e.At >= 0 {
			events[e.Partition]++
		}
	}
	own := lanes.Partitions(run.History)
	ids, affectedByID := make([]model.PartitionID, own), make([]int64, own)
	for i := range ids {
		ids[i], affectedByID[i] = model.PartitionID(i), affected[run.History.Partitions[i].String()]
	}
	slices.SortStableFunc(ids, func(a, b model.PartitionID) int {
		return cmp.Or(cmp.Compare(affectedByID[b], affectedByID[a]), cmp.Compare(stopped[b], stopped[a]), cmp.Compare(events[b], events[a]))
	})
	return ids[:min(len(ids), maxCharts)]
}

func firstFew[T any](items []T, describe func(T) string) []string {
	lines := mapped(items[:min(len(items), maxListed)], describe)
	if more := len(items) - maxListed; more > 0 {
		lines = append(lines, "and "+count(more)+" more")
	}
	return lines
}

func gradedAnomaly(a model.Anomaly) string {
	if a.PermittedBy == "" {
		return a.String() + ". This breaks Kafka's promise."
	}
	return a.String() + ". Permitted: " + a.PermittedBy
}
