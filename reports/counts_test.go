package reports

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
)

// distinctCounts gives each count a value of its own, so that a report which mixes two up is found out.
func distinctCounts() (c model.Counts) {
	fields := reflect.ValueOf(&c).Elem()
	for i := range fields.NumField() {
		fields.Field(i).SetInt(int64(101 + i))
	}
	c.Offered, c.Acked = 1000+c.Failed+c.Unknown, 1000
	return c
}

func countsInJSON(t *testing.T, counts json.RawMessage) (byName map[string]int64) {
	require.NoError(t, json.Unmarshal(counts, &byName))
	require.Len(t, byName, len(recordFates())+2)
	return byName
}

// htmlTables returns the cells of each table that has an id, with its titles as the first row.
func htmlTables(page string) map[string][][]string {
	tables := map[string][][]string{}
	for _, table := range regexp.MustCompile(`(?s)<table id="([\w-]+)">(.*?)</table>`).FindAllStringSubmatch(page, -1) {
		for row := range strings.SplitSeq(table[2], "</tr>") {
			cells := regexp.MustCompile(`<t[hd]\b[^>]*>([^<]*)`).FindAllStringSubmatch(row, -1)
			tables[table[1]] = append(tables[table[1]], mapped(cells, func(cell []string) string { return cell[1] }))
		}
	}
	return tables
}

func TestEachCountOfAComparisonIsTheSameInEveryFormat(t *testing.T) {
	const runs = 4
	c := &model.Comparison{Version: 1, Scenario: "mine", FirstSeed: 1, Seeds: runs, Rows: []model.Row{{Conditions: exampleConditions()}}}
	for seed := range model.Seed(runs) {
		r := losing(seed+1, 1)
		r.Counts = distinctCounts()
		c.Add([]model.Result{r})
	}
	out, s := everyFormat(t, c), summary(t, c)

	var document struct {
		Rows []struct {
			Counts      json.RawMessage
			PerIncident struct{ Mean float64 } `json:"lost_per_incident"`
		}
	}
	require.NoError(t, json.Unmarshal([]byte(out["json"]), &document))
	sums := countsInJSON(t, document.Rows[0].Counts)
	lines, err := csv.NewReader(strings.NewReader(out["csv"])).ReadAll()
	require.NoError(t, err)
	page := htmlTables(out["html"])
	under := func(rows [][]string, title string) string {
		require.Contains(t, rows[0], title)
		return rows[1][slices.Index(rows[0], title)]
	}
	// The text and Markdown print the rows that the page has.
	for _, id := range []string{"loss", "other-counts", "incident"} {
		assert.Contains(t, out["markdown"], "| "+strings.Join(page[id][1], " | ")+" |", id)
		for _, figure := range page[id][1] {
			assert.Contains(t, oneLine(out["text"]), " "+figure+" ", id)
		}
	}

	for name, sum := range sums {
		assert.Equal(t, runs*figureOf(model.Result{Counts: distinctCounts()}, name), sum, name)
		assert.Equal(t, decimal(float64(sum)), under(lines, name), name)
		switch name {
		case "offered", "acked":
		case "lost":
			assert.Equal(t, count(sum), under(page["loss"], "lost in all runs"))
		case "duplicated", "failed":
			assert.Equal(t, count(sum), under(page["loss"], name))
		default:
			assert.Equal(t, count(sum), under(page["other-counts"], name))
		}
	}

	// A figure for one run says so in its title.
	head, rows := s.rowTable().grid()
	brief, perIncident := [][]string{head, rows[0]}, amount(float64(sums["lost"])/runs)
	assert.Contains(t, fitted(t, writeBrief, s, ""), strings.Join(rows[0][:4], " "))
	assert.Equal(t, slices.Repeat([]string{perIncident}, 4), []string{
		under(brief, "records lost per incident"), under(page["incident"], "records lost per incident"), under(lines, "lost_per_incident"), amount(document.Rows[0].PerIncident.Mean),
	})
	assert.Contains(t, out["html"], "<b>"+perIncident+" lost</b>")
	assert.Contains(t, out["svg"], ">"+perIncident+" lost<")
	require.Len(t, s.fatesBesideLoss(), 5)
	for _, name := range s.fatesBesideLoss() {
		assert.Equal(t, amount(float64(sums[name])/runs), under(brief, name+" per run"))
	}
	assert.Equal(t, percent(ratio(sums["failed"]+sums["unknown"], sums["offered"])), under(brief, "not acked"))
}

func TestEachCountOfARunIsTheSameInEveryFormat(t *testing.T) {
	run := &model.RunReport{Result: losing(1, 1), History: &model.History{}, Facts: &model.Facts{}, Timeline: &model.Timeline{}}
	run.Counts = distinctCounts()
	var document struct{ Counts json.RawMessage }
	require.NoError(t, json.Unmarshal([]byte(written(t, func(w io.Writer) error { return WriteRunJSON(w, run) })), &document))
	var row model.Row
	row.Add(run.Result)
	tests := oneLine(written(t, func(w io.Writer) error { return WriteTestsBrief(w, []model.TestReport{{Row: row}}) }))

	for name, n := range countsInJSON(t, document.Counts) {
		// The words for a count have those of its name in JSON, in order.
		want := `\b` + count(n) + ` (offsets )?` + strings.ReplaceAll(name, "_", `[ -](and )?`) + `\b`
		for _, write := range []func(io.Writer, *model.RunReport) error{WriteRun, WriteRunBrief, WriteExplanation, WriteExplanationBrief, WriteServed, WriteServedBrief, WriteRunHTML} {
			assert.Regexp(t, want, oneLine(written(t, func(w io.Writer) error { return write(w, run) })))
		}
		if slices.Contains(recordFates(), name) {
			assert.Regexp(t, want, tests)
		}
	}
}
