package reports

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
)

// maker builds results in which every list has n items, and every name is built on one word.
type maker struct {
	*rand.Rand
	n    int
	word string
}

// atEverySize runs a test on lists from one item to many, and on names from short to longer than a page.
func atEverySize(t *testing.T, test func(*testing.T, maker)) {
	for _, n := range []int{1, 3, 12, 50} {
		for i, word := range []string{"orders", strings.Repeat("long-name.", 6), strings.Repeat("注文 'it' ", 9), strings.Repeat("x", 900)} {
			if n == 50 && i >= 2 || testing.Short() && n*i > 12 {
				continue // they take long, and reach no other limit
			}
			t.Run(fmt.Sprintf("%d items, name %d", n, i), func(t *testing.T) {
				test(t, maker{rand.New(rand.NewPCG(uint64(n), uint64(i))), n, word})
			})
		}
	}
}

func several[T any](n int, item func(i int) T) []T {
	items := make([]T, n)
	for i := range items {
		items[i] = item(i)
	}
	return items
}

func (m maker) name(i int) string { return fmt.Sprint(m.word, i) }
func (m maker) names() []string   { return several(m.n, m.name) }
func (m maker) command() string {
	return "kafkasim run " + strings.Join(several(m.n, func(int) string { return "--set " + m.word + "=1" }), " ")
}

// fitted returns a brief report as one line, once it has been held to 40 lines of 100 columns and to its opening.
func fitted[R any](t *testing.T, write func(io.Writer, R) error, report R, opening string) string {
	t.Helper()
	out := written(t, func(w io.Writer) error { return write(w, report) })
	assert.LessOrEqual(t, strings.Count(out, "\n"), 40, out)
	for line := range strings.Lines(out) {
		assert.LessOrEqual(t, text.StringWidth(strings.TrimSuffix(line, "\n")), 100, line)
	}
	assert.Regexp(t, "^"+opening, oneLine(out))
	return oneLine(out)
}

func assertSays(t *testing.T, report string, texts ...string) {
	t.Helper()
	for _, want := range texts {
		assert.Contains(t, report, want)
	}
}

// troubledRun has everything go wrong that can.
func (m maker) troubledRun() *model.RunReport {
	run := &model.RunReport{Result: losing(1, 300), Scenario: m.word, Conditions: exampleConditions(), Reproduce: m.command()}
	run.Verdict, run.Writes, run.Unchecked, run.CutShort = model.Violated, model.ServiceStops, m.names(), true
	run.Counts = model.Counts{Offered: 9e9, Acked: 8e9, Failed: 6e8, Unknown: 4e8, Lost: 300, ReadThenLost: 1e6, Duplicated: 1e6, Reordered: 1e6, Diverged: 1e6,
		Skipped: 1e6, Reprocessed: 1e6, Expired: 1e6, Unavailable: 1e6, Deleted: 1e6, Unflushed: 1e6, DeadLettered: 1e6}
	run.Metrics.RefusedOperations, run.Metrics.ExistingBytesLost, run.Conditions.ScriptedFaults, run.Conditions.Overload = 1, 1e9, m.n, m.word
	run.Replayed = &model.Replayed{Status: model.ReplayGone}
	run.Anomalies = append(several(m.n, func(i int) model.Anomaly {
		return model.Anomaly{Kind: model.AnomalyKinds()[i%20], Partition: m.name(i), Count: 1, Detail: m.word, PermittedBy: m.word}
	}), several(m.n, func(i int) model.Anomaly {
		return model.Anomaly{Kind: model.AnomalyEarlyAck, Partition: m.name(i), Count: 1}
	})...)
	run.Faults = several(m.n, func(i int) model.AppliedFault {
		target := model.Target{Kind: model.TargetLeader, Name: m.name(i)}
		return model.AppliedFault{Fault: model.Fault{Verb: model.ElectPreferred, Target: target}, Struck: []model.Target{target}}
	})
	run.Failures = several(m.n, func(i int) model.FailedSends {
		return model.FailedSends{Producer: m.name(i), Count: 1, Cause: model.CauseBufferFull}
	})
	run.Lost = several(m.n, func(i int) model.LostRecord { return model.LostRecord{Partition: m.name(i), Content: m.word} })
	run.Stories = several(m.n, func(i int) model.Story {
		return model.Story{
			Fate: model.FateLost, Cause: model.CauseNotFlushed, Count: 1, Client: m.name(i),
			Steps: several(m.n, func(int) model.Step { return model.Step{Text: m.word, Decisive: when(m.IntN(3) == 0, "broker/1")} }),
			Trials: several(m.n, func(k int) model.Trial {
				return model.Trial{Changes: []string{m.name(k)}, Prevents: k == m.n-1, Reproduce: m.command()}
			}),
		}
	})
	return run
}

func TestABriefRunFitsAndHidesNothingGrave(t *testing.T) {
	atEverySize(t, func(t *testing.T, m maker) {
		for _, write := range []func(io.Writer, *model.RunReport) error{WriteRunBrief, WriteExplanationBrief, WriteServedBrief} {
			out := fitted(t, write, m.troubledRun(), `VIOLATED: this run broke a promise of Kafka's \(early-ack\)\. 300 of 8,000,000,000 acknowledged records were lost`)
			assertSays(t, out, "Writes stopped", "NOT CARRIED OUT", "CUT SHORT", "no longer shows", "Broken: 1 early-ack", "Limits:", "Overload:", "Reproduce:", "--detail")
		}
	})
}

func TestABriefRunKeepsTheFaultThatFoundNoTarget(t *testing.T) {
	run := maker{rand.New(rand.NewPCG(1, 1)), 60, "orders"}.troubledRun()
	run.Faults[50].Struck = nil
	assertSays(t, fitted(t, WriteRunBrief, run, "VIOLATED"), "leader(orders50/0), which found no target", "more faults")
}

func TestTheConclusionOfARun(t *testing.T) {
	for want, change := range map[string]func(*model.RunReport){
		"No record was lost, of 1,000 acknowledged. Writes paused for 9.2 s, and reads continued.": func(*model.RunReport) {},
		"1 of 1,000 acknowledged records was lost. Kafka permits that with these settings and faults. Writes paused for 9.2 s, and reads continued.": func(r *model.RunReport) {
			r.Result = losing(1, 1)
		},
		"No record was lost, of 1,000 acknowledged. Writes paused for 9.2 s, and reads continued. No fault struck, so this run does not show what a crash would lose.": func(r *model.RunReport) {
			r.Faults = nil
		},
		"INCONCLUSIVE: this run is neither a pass nor a measurement (no time). Writes and reads were not measured.": func(r *model.RunReport) {
			r.Verdict, r.Reason, r.Writes, r.Reads = model.Inconclusive, "no time", "", ""
		},
		"Of 1,000 acknowledged records, 7 could not be read back and may be gone. Kafka permits that with these settings and faults. Writes paused for 9.2 s, and reads stopped.": func(r *model.RunReport) {
			r.Verdict, r.Counts.Unavailable, r.Reads = model.Permitted, 7, model.ServiceStops
		},
		"No record was lost, of 990 acknowledged. Consumers skipped 2 records. Kafka permits that with these settings and faults. 10 of 1,000 sends failed or got no answer. Writes paused for 9.2 s, and reads continued.": func(r *model.RunReport) {
			r.Verdict, r.Counts.Skipped, r.Counts.Acked, r.Counts.Failed = model.Permitted, 2, 990, 10
		},
		"No record was lost, of 1,000 acknowledged. The run shows forgotten-commit, which Kafka permits with these settings and faults. Writes paused for 9.2 s, and reads continued.": func(r *model.RunReport) {
			r.Verdict, r.Anomalies = model.Permitted, []model.Anomaly{{Kind: model.AnomalyForgottenCommit, PermittedBy: "a rule"}}
		},
	} {
		run := &model.RunReport{Result: losing(1, 0), Faults: []model.AppliedFault{{Struck: []model.Target{{Kind: model.TargetBroker}}}}}
		change(run)
		assert.Equal(t, want, join(" ", runConclusion(run)...))
	}
}

// comparison has n configurations under some faults. The last row has a violated run.
func (m maker) comparison(faults int) *model.Comparison {
	c := &model.Comparison{Version: 1, Scenario: m.word, Axes: []string{"profile", m.word}, FirstSeed: 1, Seeds: 9, Partial: true}
	for _, profile := range model.ProfileNames()[1 : 1+faults] {
		for i := range m.n {
			conditions := exampleConditions()
			conditions.Profile, conditions.Brokers, conditions.Triggered, conditions.Overload = profile, 3+i, true, m.word
			c.Rows = append(c.Rows, model.Row{
				Settings: map[string]string{"profile": string(profile), m.word: m.name(i)}, Conditions: conditions, FaultFree: &model.Metrics{AckP50: model.Micros(2000 + i)},
			})
		}
	}
	for seed := range model.Seed(4) {
		results := several(len(c.Rows), func(int) model.Result {
			r := losing(seed+1, m.Int64N(3)*100)
			r.Reads, r.Counts.Offered, r.Counts.Failed, r.Counts.Duplicated, r.Counts.Skipped, r.Metrics.Assignments = model.ServiceStops, 1010, 10, 1, 1, 1
			return r
		})
		results[len(results)-1].Verdict = model.Violated
		c.Add(results)
	}
	for i := range c.Rows {
		c.Rows[i].Worst.Reproduce = m.command()
	}
	return c
}

func writeBrief(w io.Writer, s *Summary) error { return s.WriteBrief(w, TextOptions{}) }

func TestABriefComparisonFitsAndHidesNothingGrave(t *testing.T) {
	atEverySize(t, func(t *testing.T, m maker) {
		for _, faults := range []int{1, 4, 7, 13} {
			c := m.comparison(faults)
			if faults == 7 {
				c.PerYear = map[model.ProfileName]float64{model.ProfileLeaderKill: 3}
			}
			if faults == 13 && m.n > 12 {
				continue // 420 rows are large enough, and quicker
			}
			out := fitted(t, writeBrief, summary(t, c), `PARTIAL: stopped after 4 of 9 seeds\. FAILED: 4 runs were violated or inconclusive`)
			assertSays(t, out, "reads stop", "NOT A RATE", "NO STEADY STATE", "FAILED: 4 violated", "Overload:", "--detail")
		}
	})
}

func TestABriefComparisonShowsTheFailedTheBestAndTheWorstOfManyRows(t *testing.T) {
	c := maker{rand.New(rand.NewPCG(1, 1)), 60, "linger"}.comparison(1)
	s := summary(t, c)
	ranked := s.ranked()
	out := fitted(t, writeBrief, s, "PARTIAL")
	assertSays(t, out, "of 60 rows", " linger59 ", " "+ranked[0].settings["linger"]+" ", " "+ranked[len(ranked)-1].settings["linger"]+" ")
}

// checkup has n incidents. The last loses records, fails its guard and has no fix.
func (m maker) checkup() *model.Checkup {
	c := &model.Checkup{Seeds: 50, Conditions: exampleConditions(), Deployment: &model.Deployment{
		Assumptions: several(m.n, func(i int) model.Assumption { return model.Assumption{Text: m.name(i)} }), NotModelled: m.names(), LeftOut: m.names(), Notes: m.names(),
	}}
	tally := func(harmed int64) model.Tally {
		return model.Tally{RunsHarmed: harmed, CoordinatorsStop: []string{"consumer groups", "transactions"}, Row: model.Row{
			Runs: 50, RunsWithLoss: harmed, Counts: model.Counts{Lost: harmed, Skipped: harmed}, Writes: model.ServiceStops, Reads: model.ServicePauses, RunsWritesStop: 1,
			Worst: model.WorstRun{Reproduce: m.command()}, FaultFree: &model.Metrics{AckP50: model.Micros(1000 + m.IntN(9000))},
		}}
	}
	c.Rows = several(min(m.n, 21), func(i int) model.IncidentCheck {
		change := model.Change{Setting: "acks", Value: fmt.Sprint(i), Note: m.word, Edits: several(m.n, func(k int) model.Edit { return model.Edit{File: m.name(k), Text: m.word} })}
		return model.IncidentCheck{
			Incident: fmt.Sprint("container-replace-", i), Tally: tally(m.Int64N(2)), Reasons: m.names(), QuorumLost: m.word,
			Fix: &model.Fix{Changes: []model.Change{change}, Same: tally(0), Fresh: tally(0)},
		}
	})
	last := &c.Rows[len(c.Rows)-1]
	last.Incident, last.Tally, last.Required, last.Utmost, last.Fix = "the-guarded-one", tally(7), true, last.Fix, nil
	c.Together = &model.FixesTogether{Rows: slices.Clone(c.Rows)}
	return c
}

func TestABriefCheckFitsAndHidesNothingGrave(t *testing.T) {
	atEverySize(t, func(t *testing.T, m maker) {
		out := fitted(t, WriteCheckupBrief, m.checkup(), `FAILED: it must survive the-guarded-one, and does not\. This deployment loses acknowledged records in `)
		assertSays(t, out, "Writes, consumer groups and transactions stop in", "lose their quorum", "7 of 50", "not modelled", "left out", "are not clean", "--detail")
	})
}

func TestACheckCallsOnlyLostRecordsLost(t *testing.T) {
	c := maker{rand.New(rand.NewPCG(1, 1)), 1, "orders"}.checkup()
	row := &c.Rows[0]
	row.Required, row.Utmost, row.Counts.Lost, row.RunsWithLoss, c.Together = false, nil, 0, 0, nil
	for _, write := range []func(io.Writer, *model.Checkup) error{WriteCheckupBrief, WriteCheckup, WriteCheckupHTML} {
		out := written(t, func(w io.Writer) error { return write(w, c) })
		assert.Contains(t, out, "HARM in 7 of 50 runs")
		assert.NotRegexp(t, `LOSS|loses ack|Records are lost|without loss, in at least`, out)
	}
}

func TestBriefTestsFitAndHideNoFailure(t *testing.T) {
	atEverySize(t, func(t *testing.T, m maker) {
		tests := several(3*m.n, func(i int) model.TestReport {
			test := model.TestReport{Scenario: m.name(i), Row: model.Row{Runs: 2, RunsWithLoss: 1, Writes: model.ServiceStops}}
			switch i % 3 {
			case 1:
				test.Unjudged = []string{"lost"}
			case 2:
				test.FailedRuns, test.Failures = 1, several(m.n, func(int) model.TestFailure { return model.TestFailure{Problems: m.names(), Reproduce: m.command()} })
			}
			return test
		})
		out := fitted(t, WriteTestsBrief, tests, fmt.Sprintf("FAILED: %d of %d tests did not pass", m.n, 3*m.n))
		assertSays(t, out, fmt.Sprintf("%d tests lost records and %[1]d tests had writes or reads stop", 2*m.n), "NOT CHECKED: in "+plural(m.n, "test"), "reproduce:")
	})
}

func TestTheOtherBriefReportsFit(t *testing.T) {
	atEverySize(t, func(t *testing.T, m maker) {
		faults := several(m.n, func(i int) model.Fault {
			return model.Fault{At: time.Second, Verb: model.Kill, Target: model.Target{Kind: model.TargetLeader, Name: m.name(i)}}
		})
		hunt := &model.Exploration{Scenario: m.word, Runs: 100, Found: int64(m.n), KeepGoing: true, Finds: several(m.n, func(i int) model.Find {
			return model.Find{
				Finding: model.Finding{Verdict: []model.Verdict{model.Permitted, model.Violated}[min(1, (i+1)/m.n)], Anomaly: model.AnomalyLostWrite}, Problems: m.names(), Reproduce: m.command(),
				Scenario: "version: 1\nfaults:\n" + strings.Repeat("- {at: 1s, kill: brokers}\n", m.n),
			}
		})}
		assertSays(t, fitted(t, WriteExplorationBrief, hunt, `FOUND in \d+ of 100 runs: a broken promise`), "kill: brokers", "Reproduce:", "--detail")
		fitted(t, WriteExplorationBrief, &model.Exploration{Scenario: m.word, Runs: 100}, "Found nothing in 100 runs")

		shrunk := &model.ShrinkReport{Scenario: &model.Scenario{Faults: faults}, After: model.Extent{Faults: m.n}, Run: m.troubledRun()}
		assertSays(t, fitted(t, WriteShrinkBrief, shrunk, "The smallest scenario found has "+plural(m.n, "fault")), "VIOLATED", "Reproduce:")

		fitted(t, WriteCatalogBrief, several(5*m.n, func(i int) model.CatalogEntry { return model.CatalogEntry{Name: m.name(i), Description: m.word} }), plural(5*m.n, "scenario"))
	})
	fitted(t, WriteBugsBrief, model.Bugs(), `kafkasim can plant \d+ bugs`)
}

func TestAContinuedCommandGivesAShellTheSameWords(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("it needs a shell")
	}
	words := func(command string) string {
		out, err := exec.CommandContext(t.Context(), "sh", "-c", command).Output()
		require.NoError(t, err, command)
		return string(out)
	}
	for pad := range 24 {
		command := `printf '[%s]' ` + strings.Repeat("p", pad) + strings.Repeat(" --set acks=all", 7) + " '" + strings.Repeat(`my \ 注 - it'"'"'s `, 12) + "' " + strings.Repeat("/deep", 45)
		p := page{longest: 20}
		p.command("  ", command)
		for line := range strings.Lines(p.String()) {
			assert.LessOrEqual(t, text.StringWidth(strings.TrimSuffix(line, "\n")), width, line)
		}
		assert.Equal(t, words(command), words(p.String()), p.String())
	}
}
