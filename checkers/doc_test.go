package checkers_test

import (
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/checkers/internal/promise"
	"github.com/kafkasim/kafkasim/model"
)

// readText returns a file's text, with Unix line ends.
func readText(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// captured returns what the one group of a pattern matches, for each match.
func captured(pattern, text string) (all []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		all = append(all, match[1])
	}
	return all
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// rowNames returns the names in the first column of each of a page's tables whose first heading is column.
func rowNames(t *testing.T, page, column string) []string {
	t.Helper()
	tables := captured(`(?m)^\| `+column+` \|.*\n((?:\|.*\n)+)`, readText(t, "../docs/"+page))
	require.NotEmpty(t, tables, "%s has no table of %s", page, column)
	return captured("`([^`]+)`", strings.Join(captured(`(?m)^\| ([^|]+)`, strings.Join(tables, "")), ""))
}

// An excuse names its rule, and users look that name up in the page.
func TestDocListsEveryRule(t *testing.T) {
	rules := captured(`(?:= Rule\{\s*|const \w+ = )"([^"]+)"`, readText(t, "internal/promise/rules.go"))
	require.ElementsMatch(t, rules, rowNames(t, "rules.md", "Rule"))
}

func TestDocListsEveryAnomaly(t *testing.T) {
	var invariants, others []string
	for _, kind := range model.AnomalyKinds() {
		if promise.OfOneStep(kind) {
			invariants = append(invariants, string(kind))
		} else {
			others = append(others, string(kind))
		}
	}
	require.ElementsMatch(t, others, rowNames(t, "checking.md", "Anomaly"))
	require.ElementsMatch(t, invariants, rowNames(t, "invariants.md", "Anomaly"))
}

func TestDocListsEveryAnomalyOfTheMetadataLog(t *testing.T) {
	source := readText(t, "internal/quorum/quorum.go") + readText(t, "internal/quorum/voter.go")
	var reported []string
	for _, name := range distinct(captured(`model\.(Anomaly\w+),`, source)) {
		reported = append(reported, captured(name+` AnomalyKind = "([^"]+)"`, readText(t, "../model/anomaly.go"))...)
	}
	require.ElementsMatch(t, reported, rowNames(t, "invariants.md", "Reported as"))
}

func TestDocListsEveryCount(t *testing.T) {
	// The figures begin with the counts, and end with the metrics.
	counts := model.FigureNames()[:reflect.TypeFor[model.Counts]().NumField()]
	require.ElementsMatch(t, counts, rowNames(t, "checking.md", "Count"))
	require.Subset(t, model.FigureNames()[len(counts):], rowNames(t, "checking.md", "Metric"))
}

// A cause can have several rows, as corruption has for lost and for skipped records.
func TestDocListsEveryCause(t *testing.T) {
	source := readText(t, "../model/cause.go") + readText(t, "../model/failure.go") + readText(t, "../model/story.go")
	require.ElementsMatch(t, captured(`\bCause = "([^"]+)"`, source), distinct(rowNames(t, "explain.md", "Cause")))

	// The page gives these fates sections of their own, and lists the rest in a table.
	fates := append(rowNames(t, "explain.md", "Fate"), "lost", "skipped", "duplicated", "outage")
	require.ElementsMatch(t, captured(`\bFate = "([^"]+)"`, source), fates)
}
