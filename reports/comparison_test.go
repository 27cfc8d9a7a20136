package reports

import (
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"io"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
)

func exampleConditions() model.Conditions {
	return model.Conditions{
		Kafka: "4.1", Metadata: model.KRaft, Brokers: 3, Replicas: 3, MinISR: 2,
		Duration: 60e6, Profile: model.ProfileLeaderKill, Incident: 20e6,
		Network: "cross-zone", NetworkLatency: 500, Disk: "ssd", Fsync: 1000,
	}
}

// losing is a run of 1,000 acknowledged records.
func losing(seed model.Seed, lost int64) model.Result {
	r := model.Result{
		Seed: seed, Verdict: model.Held, Writes: model.ServicePauses, Reads: model.ServiceContinues,
		Counts:  model.Counts{Offered: 1000, Acked: 1000, Lost: lost},
		Metrics: model.Metrics{AckP50: 2000, AckP99: 2500, WithoutWrites: 9.2e6},
	}
	if lost > 0 {
		r.Verdict, r.Causes.Lost = model.Permitted, model.CauseCounts{model.CauseNotReplicated: lost}
	}
	return r
}

// exampleComparison has acks=1 lose 300 records in every tenth kill and in every outage,
// and acks=all lose 100 in every outage.
func exampleComparison() *model.Comparison {
	c := &model.Comparison{
		Version: 1, Scenario: "standard", Axes: []string{"profile", "acks"}, FirstSeed: 1, Seeds: 100,
		Pairs: []model.Pair{{Base: 0, Other: 1}, {Base: 2, Other: 3}},
	}
	for _, profile := range []model.ProfileName{model.ProfileLeaderKill, model.ProfilePowerOutage} {
		for i, acks := range []string{"1", "all"} {
			conditions := exampleConditions()
			conditions.Profile = profile
			c.Rows = append(c.Rows, model.Row{
				Settings: map[string]string{"profile": string(profile), "acks": acks}, Conditions: conditions,
				FaultFree: &model.Metrics{AckP50: model.Micros(2000 * (i + 1))},
			})
		}
	}
	for seed := model.Seed(1); seed <= 100; seed++ {
		c.Add([]model.Result{losing(seed, 300*int64(seed%10/9)), losing(seed, 0), losing(seed, 300), losing(seed, 100)})
	}
	c.Rows[0].Worst.Reproduce = "kafkasim run standard --set acks=1 --seed 9"
	return c
}

func summary(t *testing.T, c *model.Comparison) *Summary {
	t.Helper()
	s, err := Summarize(c)
	require.NoError(t, err)
	return s
}

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, write(&out))
	return out.String()
}

func comparisonText(t *testing.T, c *model.Comparison) string {
	t.Helper()
	s, err := Summarize(c)
	require.NoError(t, err)
	out := written(t, func(w io.Writer) error { return s.WriteText(w, TextOptions{}) })
	for line := range strings.Lines(out) {
		assert.LessOrEqual(t, utf8.RuneCountInString(line)-1, width, line)
	}
	return out
}

func everyFormat(t *testing.T, c *model.Comparison) map[string]string {
	t.Helper()
	s := summary(t, c)
	return map[string]string{
		"text": comparisonText(t, c), "json": written(t, s.WriteJSON), "csv": written(t, s.WriteCSV),
		"markdown": written(t, s.WriteMarkdown), "html": written(t, s.WriteHTML), "svg": written(t, s.WriteSVG),
	}
}

func TestComparisonText(t *testing.T) {
	out := comparisonText(t, exampleComparison())
	assert.Contains(t, out, `
                          with       95%   lost in                      without     p99
profile       acks  runs  loss  interval  all runs  duplicated  failed   writes     ack
leader-kill   1      100    10   5.5-18%     3,000           0       0    9.2 s  2.5 ms
leader-kill   all    100     0  below 3%         0           0       0    9.2 s  2.5 ms
`)
	assert.Contains(t, out, `
Loss in the mean incident:
                    records lost       95%  traffic    at
profile       acks  per incident  interval     lost  most
leader-kill   1               30     14-71    1.8 s     -
leader-kill   all      none seen  below 30        -     -
`)
	const opening = `No configuration kept every record, and the loss was least with acks=all, which lost 50 records per
incident (95% interval: 48-84), or 3 s of traffic, in 100 runs of each of 2 faults.
It acknowledges in 4 ms at the median, against 2 ms for the fastest.
Loss was greatest with acks=1 under power-outage: 300 records per incident (95% interval: 280-330),
or 18 s of traffic. The main cause is not-replicated: the leader was replaced before its successor
had copied it.
Over all rows, writes pause at worst, reads continue.

Records lost per incident, as the mean of 100 runs:
acks  leader-kill  power-outage  p50 ack
1              30           300     2 ms
all     none seen           100     4 ms
"none seen" in 100 runs is a chance of loss below 3%. "p50 ack" is without faults.
`
	brief := written(t, func(w io.Writer) error { return summary(t, exampleComparison()).WriteBrief(w, TextOptions{}) })
	for _, text := range []string{out, brief} {
		assert.Equal(t, opening, text[:len(opening)])
		assert.Contains(t, text, "The worst run lost 300 records (profile=leader-kill, acks=1):\n  kafkasim run standard --set acks=1 --seed 9\n")
	}
}

func TestColorChangesNoText(t *testing.T) {
	c := exampleComparison()
	colored := written(t, func(w io.Writer) error { return summary(t, c).WriteText(w, TextOptions{Color: true}) })
	assert.Contains(t, colored, "\x1b[")
	assert.Equal(t, comparisonText(t, c), text.StripEscape(colored))
}

func TestWideAxesBecomeSections(t *testing.T) {
	c := exampleComparison()
	c.Axes[0] = "replica.high.watermark.checkpoint.interval.ms"
	for i := range c.Rows {
		delete(c.Rows[i].Settings, "profile")
		c.Rows[i].Settings[c.Axes[0]] = []string{"1", "5000"}[i/2]
	}
	assert.Regexp(t, `(?m)^-- replica\S+=1 -+\n1  +100 .*\nall .*\n-- replica\S+=5000 -+\n1  +100 `, comparisonText(t, c))
}

func TestNoCountIsHidden(t *testing.T) {
	c := exampleComparison()
	counts := reflect.ValueOf(&c.Rows[0].Counts).Elem()
	for i := range counts.NumField() {
		counts.Field(i).SetInt(87_654_000_000 - int64(i))
	}
	for format, out := range everyFormat(t, c) {
		for _, name := range recordFates() {
			if n := figureOf(model.Result{Counts: c.Rows[0].Counts}, name); format != "svg" {
				assert.Contains(t, strings.ReplaceAll(out, ",", ""), decimal(float64(n)), "%s in %s", name, format)
			}
		}
	}
}

func TestUnsoundRunsAreNamed(t *testing.T) {
	c := exampleComparison()
	c.Rows[1].Verdicts = model.VerdictCounts{Held: 97, Violated: 1, Inconclusive: 2}
	c.Rows[1].Worst = model.WorstRun{Seed: 9, Verdict: model.Violated, Reproduce: "kafkasim run standard --seed 9"}
	assert.True(t, strings.HasSuffix(comparisonText(t, c),
		"FAILED: 1 violated and 2 inconclusive of 100 runs (profile=leader-kill, acks=all). Reproduce one:\n  kafkasim run standard --seed 9\n"))
	assert.Contains(t, summary(t, c).conclusion(), "loss was least with acks=1", "a failed configuration cannot win")
}

func TestRefusingEveryWriteDoesNotWin(t *testing.T) {
	c := exampleComparison()
	c.Rows[1].Counts = model.Counts{Offered: 100_000, Failed: 100_000}
	assert.Contains(t, summary(t, c).conclusion(), "loss was least with acks=1")
	assert.Regexp(t, `all +no acks `, comparisonText(t, c))

	c.Rows[1].Counts = model.Counts{Offered: 100_000, Acked: 60_000, Failed: 40_000, Skipped: 1}
	assert.Contains(t, summary(t, c).conclusion(), "left 20% of its records unacknowledged, and had records skipped.")
	assert.Regexp(t, `all +none seen +100 +4 ms +20%\n`, comparisonText(t, c))
	out := everyFormat(t, c)
	assert.Contains(t, out["html"], "40% not acked")
	assert.Contains(t, out["svg"], "40% not acked")
}

func TestBestTradeOffsAreUnbeaten(t *testing.T) {
	c := exampleComparison()
	names := func() []string { return mapped(summary(t, c).tradeOffs(), func(c *config) string { return c.name }) }
	assert.Equal(t, []string{"acks=1", "acks=all"}, names())
	c.Rows[1].FaultFree.AckP50 = c.Rows[0].FaultFree.AckP50
	assert.Equal(t, []string{"acks=all"}, names())
}

func TestPartialComparisonSaysSo(t *testing.T) {
	c := exampleComparison()
	c.Partial, c.Seeds = true, 1000
	marks := map[string]string{"json": `"partial": true`, "csv": ",true,0,0,"} // newer columns follow
	for format, out := range everyFormat(t, c) {
		assert.Contains(t, out, join("", marks[format], when(marks[format] == "", "PARTIAL: stopped after 100 of 1,000 seeds.")), format)
	}

	c = &model.Comparison{Partial: true, Rows: []model.Row{{}}}
	assert.Equal(t, "PARTIAL: stopped before the first seed had finished.\n", everyFormat(t, c)["text"])
}

func TestUsersTextStaysText(t *testing.T) {
	const name = "=1+1|<script>[a](http://b)\x1b[2J\n\"&`"
	c := exampleComparison()
	c.Scenario, c.Rows[0].Settings["acks"], c.Rows[2].Settings["acks"], c.Rows[0].Worst.Reproduce = name, name, name, name
	c.Rows[1].Settings["acks"], c.Rows[3].Settings["acks"] = "-1", "-1"
	out := everyFormat(t, c)
	for _, format := range []string{"text", "csv", "markdown", "svg"} {
		assert.NotContains(t, out[format], "\x1b", format)
		assert.NotContains(t, out[format], "\n\"&", format)
	}
	assert.NotContains(t, out["html"]+out["svg"], "<script")
	assert.NoError(t, xml.Unmarshal([]byte(out["svg"]), new(struct{})))
	assert.Contains(t, out["markdown"], `| =1+1\|\<script\>\[a\](http:/\/b) \[2J "\&\`+"` |")

	lines, err := csv.NewReader(strings.NewReader(out["csv"])).ReadAll()
	require.NoError(t, err)
	assert.Equal(t, "'"+plain(name), lines[1][1])
	assert.Equal(t, "-1", lines[2][1])
	for _, field := range lines[1] {
		assert.NotRegexp(t, `^\s*[-=+@]`, field)
	}
}

func TestCSVAgreesWithJSON(t *testing.T) {
	c := exampleComparison()
	c.PerYear = map[model.ProfileName]float64{model.ProfileLeaderKill: 2}
	out := everyFormat(t, c)
	var document struct {
		Rows []struct {
			model.Row
			Interval    Interval                     `json:"loss_interval"`
			PerMillion  estimate                     `json:"lost_per_million"`
			PerIncident struct{ Mean, High float64 } `json:"lost_per_incident"`
			Traffic     struct{ Mean float64 }       `json:"traffic_lost_seconds"`
		}
		Years []year `json:"per_year"`
	}
	require.NoError(t, json.Unmarshal([]byte(out["json"]), &document))
	lines, err := csv.NewReader(strings.NewReader(out["csv"])).ReadAll()
	require.NoError(t, err)
	require.Len(t, lines, 1+len(c.Rows))

	for i, row := range document.Rows {
		assert.Equal(t, c.Rows[i], row.Row)
		fields := map[string]string{}
		for k, name := range lines[0] {
			fields[name] = lines[i+1][k]
		}
		require.Len(t, fields, len(lines[0]), "two columns share a name")
		assert.Subset(t, fields, map[string]string{
			"acks": row.Settings["acks"], "lost": decimal(float64(row.Counts.Lost)), "mean_ack_p99_us": "2500", "highest_rate": "",
			"chance_of_loss_high": decimal(row.Interval.High), "lost_per_million_low": decimal(row.PerMillion.Low),
			"yearly_lost": decimal(document.Years[i%2].Lost.Value), "yearly_without_writes_seconds_high": decimal(document.Years[i%2].WithoutWrites.High),
			"lost_per_incident": decimal(row.PerIncident.Mean), "lost_per_incident_high": decimal(row.PerIncident.High),
			"traffic_lost_seconds": decimal(row.Traffic.Mean),
		})
	}
}

func TestJUnitHasACaseForEachTest(t *testing.T) {
	const name = "a<b>&\"\x00.yaml"
	tests := []model.TestReport{
		{Scenario: name, Variant: "cured"},
		{Scenario: name, Failures: []model.TestFailure{{Problems: []string{"lost is 3; want 0"}, Reproduce: "kafkasim test x --seed 2"}}},
	}
	var document struct {
		Suite junitSuite `xml:"testsuite"`
	}
	require.NoError(t, xml.Unmarshal([]byte(written(t, func(w io.Writer) error { return WriteTestsJUnit(w, tests) })), &document))
	suite := document.Suite
	assert.Equal(t, [2]int{2, 1}, [2]int{suite.Tests, suite.Failures})
	assert.Equal(t, plain(name)+"/cured", suite.Cases[0].Name)
	assert.Nil(t, suite.Cases[0].Failure)
	assert.Equal(t, "lost is 3; want 0", suite.Cases[1].Failure.Message)
	assert.Contains(t, suite.Cases[1].Failure.Text, "reproduce: kafkasim test x --seed 2")
}

func TestAYearIsNotCleanBecauseItsLogWasUnreadable(t *testing.T) {
	c := exampleComparison()
	c.PerYear = map[model.ProfileName]float64{model.ProfileLeaderKill: 6}
	assert.Regexp(t, `\nall +none seen +below`, comparisonText(t, c))
	c.Rows[1].Counts.Unavailable = 1000
	assert.Regexp(t, `\nall +unreadable +- +- +- `, comparisonText(t, c))
	assert.Regexp(t, ` all +100 +\d+ +unreadable +0 `, comparisonText(t, c), "the loss table must give no bound")
	assert.Contains(t, comparisonText(t, c), "UNREADABLE: the figures of loss leave out")
}

func TestTheConclusionBlamesNoSettingForATie(t *testing.T) {
	c := exampleComparison()
	assert.Contains(t, summary(t, c).worst(), "with acks=1 under power-outage")
	c.Rows[3].Counts, c.Resamples.Rows[3], c.Pairs[1].Less = c.Rows[2].Counts, c.Resamples.Rows[2], 0
	assert.Contains(t, summary(t, c).worst(), "Loss was greatest under power-outage, where the runs cannot tell 2 rows apart")
}

func TestNewCSVColumnsComeLast(t *testing.T) {
	assert.Contains(t, everyFormat(t, exampleComparison())["csv"], ",triggered,partial,mean_without_acks_us,fault_free_without_acks_us,"+
		"mean_without_reads_us,fault_free_without_reads_us,writes,reads,runs_writes_stop,runs_reads_stop,"+
		"voters,combined_voters,voter_racks,disks,nodes,startup,"+
		"mean_assignments,mean_without_owner_us,mean_without_owner_per_partition_us,"+
		"fault_free_assignments,fault_free_without_owner_us,fault_free_without_owner_per_partition_us,group_protocol,"+
		"deleted,mean_refused_operations,mean_unfinished_operations,fault_free_refused_operations,fault_free_unfinished_operations,"+
		"mean_cross_zone_bytes,mean_under_replicated_us,mean_existing_bytes_lost,mean_backlog_us,"+
		"fault_free_cross_zone_bytes,fault_free_under_replicated_us,fault_free_existing_bytes_lost,fault_free_backlog_us,"+
		"lost_per_incident,lost_per_incident_low,lost_per_incident_high,traffic_lost_seconds,traffic_lost_seconds_low,traffic_lost_seconds_high,"+
		"cannot_lose,reach,steady_state,rare,unflushed,dead_lettered\n")
}
