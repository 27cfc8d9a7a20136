package forgery

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
)

var update = flag.Bool("update", false, "measure 2,000 seeds, and rewrite the table in docs/excuses.md")

const docPath = "../../../../docs/excuses.md"

// TestFewForgeriesAreExcused has too few seeds to hold one forgery to 2%. It holds all of them together to that,
// and fails if a witness excuses most of one forgery.
func TestFewForgeriesAreExcused(t *testing.T) {
	if testing.Short() {
		t.Skip("too slow for -short")
	}
	all := forgeries()
	var sum tally
	// A run whose quorum lost metadata excuses every forgery, and one of them is already 2.5% of these seeds. The doc's table counts such runs.
	for i, c := range measure(t, 1, 40, all, string(model.CauseEmptyVoter)) {
		assert.Positive(t, c.forged, all[i].what)
		assert.LessOrEqual(t, c.excused, max(2, c.forged/5), "%s, in %d runs", all[i].what, c.forged)
		sum.forged, sum.excused, sum.excusedByRules = sum.forged+c.forged, sum.excused+c.excused, sum.excusedByRules+c.excusedByRules
	}
	assert.Less(t, 50*sum.excused, sum.forged)
	// If the rules alone caught the forgeries, the test would say nothing of the witnesses.
	assert.Greater(t, 10*sum.excusedByRules, sum.forged)
}

func TestEveryKindIsForgedOrNeverPermitted(t *testing.T) {
	doc := readDoc(t)
	for _, kind := range model.AnomalyKinds() {
		forged := slices.ContainsFunc(forgeries(), func(f forgery) bool { return f.kind == kind })
		assert.NotEqual(t, forged, slices.Contains(neverPermitted(), kind), kind)
		assert.Contains(t, doc, "`"+string(kind)+"`")
	}
}

// TestExcusesDoc holds the doc's table to the list of forgeries. With -update it measures the figures.
func TestExcusesDoc(t *testing.T) {
	all := forgeries()
	if *update {
		rows := "| Kind | Forgery | Runs | Excused | Run passes | Rules alone |\n|---|---|--:|--:|--:|--:|\n"
		// The quick test and most work on the witnesses use the first seeds, so the figures come from others.
		for i, c := range measure(t, 20_001, 22_000, all) {
			share := func(n int) string { return fmt.Sprintf("%.1f%%", 100*float64(n)/float64(c.forged)) }
			excused := share(c.excused)
			if 50*c.excused >= c.forged {
				excused = "**" + excused + "**"
			}
			rows += fmt.Sprintf("| `%s` | %s | %d | %s | %s | %s |\n", all[i].kind, all[i].what, c.forged, excused, share(c.passed), share(c.excusedByRules))
		}
		table := regexp.MustCompile(`\| Kind \| Forgery .*\n(\|.*\n)+`)
		require.NoError(t, os.WriteFile(docPath, []byte(table.ReplaceAllLiteralString(readDoc(t), rows)), 0o600))
	}
	doc := readDoc(t)
	for _, f := range all {
		assert.Contains(t, doc, fmt.Sprintf("| `%s` | %s |", f.kind, f.what), "run this test with -update")
	}
}

func readDoc(t *testing.T) string {
	t.Helper()
	doc, err := os.ReadFile(docPath)
	require.NoError(t, err)
	return string(doc)
}
