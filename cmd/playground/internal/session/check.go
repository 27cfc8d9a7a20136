package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/kafkasim/kafkasim/cmd/playground/internal/anonymous"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/reports"
	"github.com/kafkasim/kafkasim/scenarios"
)

// CheckRequest is a check of files in the working directory. In a browser, that directory has only the visitor's files.
type CheckRequest struct {
	// Files is the arguments of kafkasim check.
	Files    []string `json:"files"`
	Controls Controls `json:"controls"`
	Seeds    int      `json:"seeds"` // of each incident; 0 is the command's own default
}

func checkSeeds() []int     { return []int{0, 3, 10, 30} }
func validSeeds(n int) bool { return slices.Contains(checkSeeds(), n) }

// Checkup is what the page shows of a check.
type Checkup struct {
	Page string `json:"page"` // that of kafkasim check --html
	// Incidents is those that ran, with the harmful ones first.
	Incidents []CheckedIncident `json:"incidents"`
	Share     Share             `json:"share"`
}

// CheckedIncident names the worst run of an incident.
type CheckedIncident struct {
	Name   string `json:"name"`
	Seed   string `json:"seed"`
	Harmed bool   `json:"harmed"`
}

func (r CheckRequest) options(ctx context.Context) (opts scenarios.ImportOptions, err error) {
	if len(r.Files) == 0 {
		return opts, errors.New("there is no file to check; a .env file only fills in another file's variables")
	}
	if !validSeeds(r.Seeds) {
		return opts, fmt.Errorf("the runs of each incident are %d; want one of %v", r.Seeds, checkSeeds())
	}
	opts.Set, err = r.Controls.settings(func(set []string) (*model.Setup, error) {
		d, err := scenarios.ImportContext(ctx, r.Files, scenarios.ImportOptions{Set: set})
		if err != nil {
			return nil, err
		}
		return d.Scenario.Resolve()
	})
	return opts, err
}

// Check does what kafkasim check does.
func Check(ctx context.Context, r CheckRequest, progress Progress) (*Checkup, error) {
	progress("Reading the files", -1)
	imports, err := r.options(ctx)
	if err != nil {
		return nil, err
	}
	progress("Running the first incident", 0)
	checkup, err := scenarios.Check(ctx, r.Files, scenarios.CheckOptions{Import: imports, Seeds: r.Seeds, Progress: func(done, total int64) {
		text := fmt.Sprintf("Running incident %d of %d", done+1, total-1)
		if done >= total-1 {
			text = "Trying all the fixes together"
		}
		progress(text, float64(done)/float64(total))
	}})
	if err != nil {
		return nil, err
	}
	var page strings.Builder
	if err := reports.WriteCheckupHTML(&page, checkup); err != nil {
		return nil, err
	}
	c := &Checkup{Page: page.String(), Incidents: []CheckedIncident{}, Share: shareCheck(r, imports.Set)}
	for _, harmed := range []bool{true, false} {
		for i := range checkup.Rows {
			if row := &checkup.Rows[i]; row.Runs > 0 && (row.RunsHarmed > 0) == harmed {
				c.Incidents = append(c.Incidents, CheckedIncident{row.Incident, strconv.FormatUint(uint64(row.Worst.Seed), 10), harmed})
			}
		}
	}
	return c, nil
}

// shareCheck takes nothing from the files but those of their names that are made of common words.
func shareCheck(r CheckRequest, set []string) Share {
	values := linkValues(r.Controls)
	values.Set("check", strconv.Itoa(r.Seeds))
	s := Share{Link: values.Encode(), Note: "The link holds the settings on this page, and nothing from your files. Run the command in the folder that has the files."}
	args := []string{"kafkasim", "check"}
	for i, name := range r.Files {
		if !anonymous.CommonFileName(name) {
			name = fmt.Sprintf("FILE%d", i+1)
			s.Note += fmt.Sprintf(" Replace %s with the name of file %d.", name, i+1)
		}
		args = append(args, name)
	}
	if args = appendSettings(args, set); r.Seeds > 0 {
		args = append(args, "--seeds", strconv.Itoa(r.Seeds))
	}
	s.Command = shellescape.QuoteCommand(append(args, "--html", "kafkasim-check.html"))
	return s
}

// IncidentRequest names one run of a check.
type IncidentRequest struct {
	Check    CheckRequest    `json:"check"`
	Incident CheckedIncident `json:"incident"`
}

// Incident returns a scenario file for one run of a check. The file has none of the deployment's own text, so a link may hold it.
func Incident(ctx context.Context, r IncidentRequest) (string, error) {
	imports, err := r.Check.options(ctx)
	if err != nil {
		return "", err
	}
	seed, err := parseSeed(r.Incident.Seed, 1)
	if err != nil {
		return "", err
	}
	run, replay, err := scenarios.RunIncidentContext(ctx, r.Check.Files, r.Incident.Name, seed, scenarios.IncidentOptions{Import: imports})
	if err != nil {
		return "", err
	}
	s, leftOut, err := anonymous.Scenario(replay)
	if err != nil {
		return "", err
	}
	s.Description = fmt.Sprintf("The incident %s on a checked deployment. Its names were replaced, which changes the run's random choices, so the counts can differ from the check's.", run.Scenario)
	if len(leftOut) > 0 {
		s.Description += " These settings were left out, since their values are free text: " + strings.Join(leftOut, ", ") + "."
	}
	text, err := s.Marshal()
	return string(text), err
}
