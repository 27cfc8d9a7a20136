package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kafkasim/kafkasim/model"
)

// This file has the sentences that sum a check up. None of them says that nothing was lost
// in an incident without also saying that writes or reads stopped in it, if they did.

type incidentTest func(*model.IncidentCheck) bool

func incidentsWhere(c *model.Checkup, holds incidentTest) (names []string) {
	for i := range c.Rows {
		if holds(&c.Rows[i]) {
			names = append(names, c.Rows[i].Incident)
		}
	}
	return names
}

// naming puts the incidents of which something holds into a sentence, or returns "" if there are none.
func naming(c *model.Checkup, sentence string, holds incidentTest) string {
	names := incidentsWhere(c, holds)
	return when(names != nil, fmt.Sprintf(sentence, strings.Join(names, ", ")))
}

func writesStop(c *model.Checkup, among incidentTest) string {
	return naming(c, "Writes stop in %s.", func(r *model.IncidentCheck) bool { return among(r) && r.Writes == model.ServiceStops })
}

func onlyReadsStop(c *model.Checkup, among incidentTest) string {
	return naming(c, "Reads stop in %s.", func(r *model.IncidentCheck) bool {
		return among(r) && recordsStop(&r.Tally) && r.Writes != model.ServiceStops
	})
}

// onlyCoordinatorsStop names the incidents in which records flow, and groups or transactions stop.
func onlyCoordinatorsStop(c *model.Checkup, among incidentTest) string {
	of := func(users, sentence string) string {
		return naming(c, sentence, func(r *model.IncidentCheck) bool {
			return among(r) && !recordsStop(&r.Tally) && slices.Contains(r.CoordinatorsStop, users)
		})
	}
	return join(" ", of("consumer groups", "Consumer groups cannot commit, rebalance or restart in %s."), of("transactions", "Transactions stop in %s."))
}

func quorumLost(c *model.Checkup, among incidentTest) string {
	return naming(c, "The quorum is lost in %s, and no further failure can be handled until it is back.", func(r *model.IncidentCheck) bool { return among(r) && r.QuorumLost != "" })
}

func guarded(r *model.IncidentCheck) bool { return r.Required || r.MustStayUp }

// restsOn spells out the assumptions that bear most on the guarded incidents, and counts the others.
func restsOn(c *model.Checkup) string {
	var texts []string
	for i := range c.Rows {
		for _, text := range c.Rows[i].Assumptions {
			if guarded(&c.Rows[i]) && !slices.Contains(texts, text) {
				texts = append(texts, text)
			}
		}
	}
	others := len(c.Deployment.Assumptions) - len(texts)
	return join(" ", when(texts != nil, "This assumes: "+strings.Join(texts, "; ")+"."),
		when(others > 0, fmt.Sprintf("The report lists %s.", plural(others, when(texts != nil, "more ")+"assumption"))))
}

// unavoidableLoss reports whether an incident loses records whatever the deployment.
func unavoidableLoss(r *model.IncidentCheck) bool {
	return r.RunsHarmed > 0 && r.Incident == string(model.ProfileChaos) && r.Fix == nil
}

const partialCheck = "PARTIAL: stopped early."

// brokenWithoutFault is the whole conclusion for a deployment that needs no incident to stop, and otherwise "".
func brokenWithoutFault(c *model.Checkup) string {
	for i := range c.Rows {
		if row := &c.Rows[i]; row.Conditions.Profile == model.ProfileNone && row.Notes == nil && row.Stops() && row.Reasons != nil {
			return join(" ", "This deployment does not work even while nothing fails, because "+strings.Join(row.Reasons, "; and ")+".",
				when(len(c.Rows) > 1, "Every incident below shows that too, so fix it first and check again."))
		}
	}
	return ""
}

func checkupConclusion(c *model.Checkup) string {
	partial := when(c.Partial, partialCheck)
	if broken := brokenWithoutFault(c); broken != "" {
		return join(" ", partial, broken)
	}
	clean := incidentsWhere(c, func(r *model.IncidentCheck) bool { return r.RunsHarmed == 0 && r.Sound() && r.Rehearsed() })
	moreRuns := incidentsWhere(c, func(r *model.IncidentCheck) bool { return r.Runs > int64(c.Seeds) })
	return join(" ", partial,
		writesStop(c, avoidableStop),
		naming(c, "Records are lost in %s.", func(r *model.IncidentCheck) bool { return r.Counts.Lost > 0 && !unavoidableLoss(r) }),
		naming(c, "Records cannot be read back in %s.", func(r *model.IncidentCheck) bool { return r.Counts.Unavailable > 0 }),
		naming(c, "Consumer groups skip records in %s.", func(r *model.IncidentCheck) bool { return r.Counts.Skipped > 0 }),
		naming(c, "Records expire unread in %s.", func(r *model.IncidentCheck) bool { return r.Counts.Expired > 0 }),
		naming(c, "Committed offsets are lost in %s.", func(r *model.IncidentCheck) bool { return r.ForgottenCommits > 0 }),
		onlyReadsStop(c, avoidableStop),
		onlyCoordinatorsStop(c, avoidableStop),
		quorumLost(c, func(*model.IncidentCheck) bool { return true }),
		keysLoseOrder(c, func(*model.IncidentCheck) bool { return true }),
		naming(c, "The check could not rehearse %s in full.", notRehearsed),
		fmt.Sprintf("This deployment came through %s of %s without loss, in %s%s of each.", count(len(clean)), plural(len(c.Rows), "incident"),
			when(moreRuns != nil, "at least "), plural(c.Seeds, "simulated run")),
		naming(c, "No deployment stays up in %s, and this one stops too.", func(r *model.IncidentCheck) bool { return r.Stops() && r.Unavoidable != "" }),
		naming(c, "No deployment is safe from loss in %s, which can empty every disk.", unavoidableLoss))
}

func guardVerdict(c *model.Checkup) []string {
	lines := []string{
		naming(c, "FAILED: it must survive %s, and does not.", func(r *model.IncidentCheck) bool { return r.Required && r.RunsHarmed > 0 }),
		naming(c, "FAILED: it must stay up in %s, and does not.", func(r *model.IncidentCheck) bool { return r.MustStayUp && r.Stops() }),
		naming(c, "FAILED: a guard names %s, which could not be rehearsed in full.", func(r *model.IncidentCheck) bool { return guarded(r) && notRehearsed(r) }),
		naming(c, "FAILED: some runs of %s are violated or inconclusive. The command that replays them says why.", func(r *model.IncidentCheck) bool { return !r.Sound() }),
	}
	passed := join("; ",
		naming(c, "no loss under %s", func(r *model.IncidentCheck) bool { return r.Required }),
		naming(c, "neither writes nor reads stop under %s", func(r *model.IncidentCheck) bool { return r.MustStayUp }))
	if passed != "" && c.Passed() {
		required := func(r *model.IncidentCheck) bool { return r.Required }
		stopped := join(" ", writesStop(c, required), onlyReadsStop(c, required), onlyCoordinatorsStop(c, required))
		lines = append(lines, join(" ", "PASSED: "+passed+".", stopped, when(stopped != "", "Only --stay-up fails on that."),
			naming(c, "Records are lost or missed in %s, which only --survive fails on.", func(r *model.IncidentCheck) bool { return r.MustStayUp && r.RunsHarmed > 0 }),
			keysLoseOrder(c, guarded), quorumLost(c, guarded), restsOn(c)))
	}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

// together says what is left once all the incidents' own fixes are made.
func together(c *model.Checkup, fixes string) []string {
	if c.Together == nil || len(c.Together.Rows) == 0 {
		return nil
	}
	var left []string
	var stops stopsLeft
	for i := range c.Rows {
		row := &c.Rows[i]
		switch k := slices.IndexFunc(c.Together.Rows, func(again model.IncidentCheck) bool { return again.Incident == row.Incident }); {
		case k >= 0:
			if again := &c.Together.Rows[k]; again.Fix != nil || again.Utmost != nil || !again.Sound() || !again.Rehearsed() {
				left = append(left, again.Incident+" has "+incidentOutcome(again)+when(again.Fix != nil, "; a further fix is above")+".")
			} else {
				stops.add(row.Incident, &again.Tally)
			}
		case row.Fix != nil:
			stops.add(row.Incident, &row.Fix.Same, &row.Fix.Fresh)
		default:
			stops.add(row.Incident, &row.Tally)
		}
	}
	all, rest := "Together: with "+fixes+", ", stops.String()
	if left != nil {
		return []string{join(" ", all+"the same seeds are not clean.", strings.Join(left, " "), rest)}
	}
	return []string{all + "the same seeds show no loss in any incident" + cmp.Or(when(unfixed(c) != nil, " that a setting can cure"),
		when(incidentsWhere(c, notRehearsed) != nil, " that was rehearsed")) + ". " +
		cmp.Or(rest, "Neither writes nor reads stop.")}
}

// unfixed says where no setting helps, and how near all of them together came.
func unfixed(c *model.Checkup) (lines []string) {
	for i := range c.Rows {
		row := &c.Rows[i]
		if row.Utmost == nil {
			continue
		}
		lead := fmt.Sprintf("No setting removes the loss under %s (%s).", row.Incident, row.Description)
		if row.RunsHarmed == 0 {
			lead = fmt.Sprintf("No change that the check knows keeps this deployment up under %s (%s).", row.Incident, row.Description)
		}
		same, rest := &row.Utmost.Same, "Every setting that bears on it is at its safest already."
		switch with := "With all of " + changeNames(row.Utmost.Changes) + ", "; {
		case len(row.Utmost.Changes) == 0:
		case same.RunsHarmed > 0:
			rest = fmt.Sprintf("%sthere is still loss in %s of %s: %s.", with, count(same.RunsHarmed), plural(same.Runs, "run"), lossesOf(same))
		case same.Stops() && row.RunsHarmed == 0:
			rest = with + tallyService(same) + "."
		case same.RunsUnfinished > 0:
			rest = with + "the same seeds lose nothing, but " + same.Unfinished + "."
		default:
			rest = with + "the same seeds lose nothing, but a further run still failed."
		}
		lines = append(lines, lead+" "+rest)
	}
	return lines
}
