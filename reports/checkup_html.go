package reports

import (
	_ "embed"
	"io"
	"math"
	"strconv"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/reports/internal/web"
)

//go:embed checkup.html
var checkupHTML string

// checkupPage is what checkup.html shows.
type checkupPage struct {
	Conclusion, Verdict, Remarks []string
	Titles                       overviewLine
	Overview                     []overviewLine
	Meaning                      string
	Passed                       bool
	Incidents                    []incidentView
	Fixes                        []fixView
	Conditions                   [][2]string
	Deployment                   *model.Deployment
	Settings                     web.Table
}

type incidentView struct {
	Name, Description, Outcome, Command string
	Causes                              []string
}

type fixView struct {
	fixGroup
	Number int
	Edits  []editView
}

type editView struct{ Place, Text, Note string }

// WriteCheckupHTML writes c as one page that needs no other file and no script.
func WriteCheckupHTML(w io.Writer, c *model.Checkup) error {
	p := checkupPage{
		Conclusion: nonEmpty(briefCheckupConclusion(c)...), Titles: overviewTitles(), Meaning: meaningOfOverview(c),
		Verdict: guardVerdict(c), Remarks: closingRemarks(c), Passed: c.Passed(),
		Conditions: checkupConditions(c), Deployment: c.Deployment,
	}
	p.Incidents = mapped(c.Rows, func(row model.IncidentCheck) incidentView {
		return incidentView{row.Incident, row.Description, incidentOutcome(&row), when(runShowsTrouble(&row), plain(row.Worst.Reproduce)), incidentDetails(&row)}
	})
	fixes := groupFixes(c)
	for i := range c.Rows {
		p.Overview = append(p.Overview, overviewOf(&c.Rows[i], fixes))
	}
	number := 0
	p.Fixes = mapped(fixes, func(group fixGroup) fixView {
		number++
		view := fixView{fixGroup: group, Number: number}
		for _, change := range group.Changes {
			for i, edit := range change.Edits {
				view.Edits = append(view.Edits, editView{editPlace(edit), edit.Text, when(i == len(change.Edits)-1, change.Note)})
			}
		}
		return view
	})
	cells := func(texts ...string) []web.Cell {
		return mapped(texts, func(text string) web.Cell { return web.Cell{Text: text} })
	}
	p.Settings = web.Table{ID: "settings", Head: cells("Of", "Setting", "Value", "Source")}
	p.Settings.Rows = mapped(c.Deployment.Settings, func(s model.EffectiveSetting) []web.Cell {
		return cells(s.Owner, s.Name, settingValue(s.Value), s.Source.String())
	})
	return web.Write(w, "What faults do to this Kafka deployment", checkupHTML, p)
}

// settingValue says what Kafka means by the largest number that a setting can hold.
func settingValue(value string) string {
	if value == strconv.Itoa(math.MaxInt32) || value == strconv.FormatInt(math.MaxInt64, 10) {
		return "no limit (the largest value)"
	}
	return value
}
