package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/kafkasim/kafkasim/scenarios/conformance/mutate/internal/mutants"
	"github.com/kafkasim/kafkasim/scenarios/conformance/mutate/internal/trial"
)

// tally counts mutants by what became of them. Aborted ones crashed, hung, never became ready or were inconclusive.
type tally struct{ violated, aborted, missed, harmless int }

func (t tally) caught() int  { return t.violated + t.aborted }
func (t tally) harmful() int { return t.caught() + t.missed }
func (t tally) all() int     { return t.harmful() + t.harmless }

func (t *tally) count(outcome trial.Outcome, j judgement) {
	switch {
	case outcome == trial.Violated:
		t.violated++
	case outcome != trial.Survived:
		t.aborted++
	case j.harmless:
		t.harmless++
	default:
		t.missed++
	}
}

// miss is a survivor that is not judged harmless. Its reason is empty if it has no judgement.
type miss struct {
	mutants.Mutant
	result result
	reason string
}

// score is the results of the chosen mutants, read together with the judgements.
type score struct {
	conditions
	total      tally
	byOperator map[string]tally
	outcomes   map[trial.Outcome]int
	misses     []miss

	possible, untried, ofEarlierBuilds int
	// stale judgements name no mutant, and contradicted ones call a caught mutant harmless.
	stale, contradicted []string
}

func newScore(all, chosen []mutants.Mutant, results *results, under conditions, judgements map[string]judgement) *score {
	s := &score{conditions: under, possible: len(all), byOperator: map[string]tally{}, outcomes: map[trial.Outcome]int{}}
	for _, m := range chosen {
		if r, ok := results.find(m.ID, under); ok {
			s.add(m, r, judgements[m.ID])
		} else {
			s.untried++
		}
	}
	slices.SortFunc(s.misses, func(a, b miss) int { return strings.Compare(a.ID, b.ID) })
	for _, id := range slices.Sorted(maps.Keys(judgements)) {
		if !slices.ContainsFunc(all, func(m mutants.Mutant) bool { return m.ID == id }) {
			s.stale = append(s.stale, id)
		}
	}
	return s
}

func (s *score) add(m mutants.Mutant, r result, j judgement) {
	ofOperator := s.byOperator[m.Operator]
	ofOperator.count(r.Outcome, j)
	s.byOperator[m.Operator] = ofOperator
	s.total.count(r.Outcome, j)
	s.outcomes[r.Outcome]++
	if r.Build != s.Build {
		s.ofEarlierBuilds++
	}
	if survived := r.Outcome == trial.Survived; survived && !j.harmless {
		s.misses = append(s.misses, miss{m, r, j.reason})
	} else if !survived && j.harmless {
		s.contradicted = append(s.contradicted, m.ID)
	}
}

// summary gives the score and its parts, in sentences for the terminal and the page alike.
func (s *score) summary() string {
	t := s.total
	text := fmt.Sprintf("Of %d possible mutants, %d were tried, each with up to %d seeds, starting at seed %d. Of those tried, %d are judged harmless.\n",
		s.possible, t.all(), s.Seeds, s.FirstSeed, t.harmless)
	text += fmt.Sprintf("Explore caught %d of the other %d (%s), and missed %d.\n", t.caught(), t.harmful(), share(t.caught(), t.harmful()), t.missed)
	text += fmt.Sprintf("The checkers found a violation in %d (%s).\nOf the other mutants that were caught, %d crashed, %d hung, %d never became ready and %d were inconclusive.\n",
		t.violated, share(t.violated, t.harmful()), s.outcomes[trial.Crashed], s.outcomes[trial.Hung], s.outcomes[trial.NotReady], s.outcomes[trial.Inconclusive])
	if s.ofEarlierBuilds > 0 {
		text += fmt.Sprintf("%d of the results are from earlier builds of the simulator, and those mutants were not tried again.\n", s.ofEarlierBuilds)
	}
	return text
}

// share rounds down, so that a score never seems to reach a target that it misses.
func share(part, whole int) string {
	if whole == 0 {
		return "no share"
	}
	permille := 1000 * part / whole
	return fmt.Sprintf("%d.%d%%", permille/10, permille%10)
}

func (m miss) why() string { return cmp.Or(m.reason, "Not judged yet") }

func (s *score) print(out io.Writer) {
	for _, m := range s.misses {
		fmt.Fprintf(out, "\nMissed: %s\n\tline %d: %s\n\t%v\n\t%s\n", m.ID, m.Line, m.Change(), m.result, m.why())
	}
	fmt.Fprintln(out)
	for _, id := range s.stale {
		fmt.Fprintf(out, "Stale judgement: no mutant has the id %s\n", id)
	}
	for _, id := range s.contradicted {
		fmt.Fprintf(out, "Judged harmless, but caught: %s\n", id)
	}
	fmt.Fprint(out, s.summary())
	if s.untried > 0 {
		fmt.Fprintf(out, "%d of the chosen mutants have no result yet.\n", s.untried)
	}
}
