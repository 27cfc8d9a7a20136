package profiles

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "write the missing predictions, and the results in "+pageFile)

const (
	pageFile     = "../../../docs/client-agreement.md"
	resultsStart = "<!-- The results are written by go test ./profiles -update. -->\n"
	resultsEnd   = "<!-- End of the results. -->\n"
)

// known is the disagreements that the model still has. The page explains each.
var known = map[string][]kind{"consumer-kill/kafka-go": {skipped}}

// TestPredict saves the model's answer for each pair that has not been run for real.
func TestPredict(t *testing.T) {
	predicted, first := readRecording(t, predictedFile), readRecording(t, firstRealFile)
	for _, p := range pairs() {
		if *update && !first.has(t, p) {
			predicted[p.String()] = p.simulate(t)
			predicted.write(t, predictedFile)
		}
		assert.True(t, predicted.has(t, p), "%v has no prediction; run go test -run TestPredict -update", p)
	}
}

// TestAgreement holds today's model to the recording, and the page to both.
func TestAgreement(t *testing.T) {
	measured, today := readRecording(t, realFile), recording{}
	for _, p := range pairs() {
		require.True(t, measured.has(t, p), "%v has no recording of today's scenario; run go test -run TestRecord -real", p)
		name := p.String()
		today[name] = p.simulate(t)
		assert.ElementsMatch(t, known[name], disagreements(measured[name], today[name]), "the kinds in which %v disagrees", p)
	}

	page, err := os.ReadFile(pageFile)
	require.NoError(t, err)
	before, rest, _ := strings.Cut(strings.ReplaceAll(string(page), "\r\n", "\n"), resultsStart)
	got, after, found := strings.Cut(rest, resultsEnd)
	require.True(t, found, "%s must have the lines %q and %q", pageFile, resultsStart, resultsEnd)
	want := results(measured, today) + firstTry(readRecording(t, firstRealFile), measured, readRecording(t, predictedFile))
	if *update {
		require.NoError(t, os.WriteFile(pageFile, []byte(before+resultsStart+want+resultsEnd+after), 0o600))
	} else {
		assert.Equal(t, want, got, "%s is out of date; run go test ./profiles -update", pageFile)
	}
}

func results(measured, simulated recording) string {
	var b strings.Builder
	fmt.Fprintf(&b, "\n**%d of %d pairs agree.**\n", agreeing(measured, simulated), len(pairs()))
	for _, i := range incidents {
		fmt.Fprintf(&b, "\n### %s\n\n| Library | Version | Real, of %d runs | Simulated, of %d runs | Agree |\n|---|---|---|---|---|\n", i.name, realSeeds, modelSeeds)
		for _, l := range libraries {
			name, verdict := pair{l, i}.String(), "yes"
			if differing := disagreements(measured[name], simulated[name]); len(differing) > 0 {
				verdict = "**no**: " + list(differing)
			}
			fmt.Fprintf(&b, "| %s | %s | %s | %s | %s |\n", l.client, measured[name].Version, describe(measured[name]), describe(simulated[name]), verdict)
		}
	}
	return b.String()
}

func firstTry(first, latest, predicted recording) string {
	var b strings.Builder
	fmt.Fprintf(&b, "\n### The first try\n\nThe model's answers were saved before any library had met these faults. **%d of %d pairs agreed** with the first real runs,\n"+
		"and the same answers agree with the recording above in %d.\n\n", agreeing(first, predicted), len(pairs()), agreeing(latest, predicted))
	b.WriteString("| Pair | The saved answer differs from the first runs in | From the recording above in |\n|---|---|---|\n")
	for _, p := range pairs() {
		name := p.String()
		if then, now := disagreements(first[name], predicted[name]), disagreements(latest[name], predicted[name]); len(then)+len(now) > 0 {
			fmt.Fprintf(&b, "| %s | %s | %s |\n", name, list(then), list(now))
		}
	}
	return b.String() + "\n"
}

func list(some []kind) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(some), "[]"), " ", ", ")
}

func agreeing(measured, simulated recording) (n int) {
	for _, p := range pairs() {
		if len(disagreements(measured[p.String()], simulated[p.String()])) == 0 {
			n++
		}
	}
	return n
}

// describe gives each kind with the number of runs that show it, and the median count of those runs.
func describe(o outcomes) string {
	var parts []string
	for _, k := range kinds {
		if runs := showing(o.Counts[k]); len(runs) > 0 {
			parts = append(parts, fmt.Sprintf("%s in %d (%d)", k, len(runs), runs[len(runs)/2]))
		}
	}
	if parts == nil {
		return "none"
	}
	return strings.Join(parts, ", ")
}
