package session

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios"
)

// editedName is the file that reports name for a scenario that is not the catalog's.
const editedName = "scenario.yaml"

// Request is one run as the page's form describes it.
type Request struct {
	// Story names a scenario of the catalog. If it is empty, Text is the scenario.
	Story    string   `json:"story"`
	Text     string   `json:"text"`
	Variant  string   `json:"variant"`
	Controls Controls `json:"controls"`
	// Seed is text, since JavaScript's numbers do not hold every seed. If it is empty, the scenario's own is run.
	Seed string `json:"seed"`
}

// loaded is a [Request] that is ready to run.
type loaded struct {
	base     *model.Scenario
	scenario *scenarios.Scenario
	setup    *model.Setup
	set      []string
	seed     model.Seed
}

func (r Request) name() string {
	if r.Story == "" {
		return editedName
	}
	return r.Story
}

func (r Request) parse() (*model.Scenario, error) {
	text := []byte(r.Text)
	if r.Story != "" {
		var err error
		if text, err = scenarios.CatalogFile(r.Story); err != nil {
			return nil, err
		}
	}
	return model.ParseScenario(r.name(), text)
}

func (r Request) resolve(base *model.Scenario, set []string) (*scenarios.Scenario, *model.Setup, error) {
	s, err := scenarios.New(r.name(), base, scenarios.LoadOptions{Variant: r.Variant, Set: set})
	if err != nil {
		return nil, nil, err
	}
	changed, err := s.Model()
	if err != nil {
		return nil, nil, err
	}
	setup, err := changed.ResolveSteady()
	return s, setup, err
}

func (r Request) load() (l loaded, err error) {
	if l.base, err = r.parse(); err != nil {
		return l, err
	}
	l.set, err = r.Controls.settings(func(set []string) (*model.Setup, error) {
		_, setup, err := r.resolve(l.base, set)
		return setup, err
	})
	if err != nil {
		return l, err
	}
	if l.scenario, l.setup, err = r.resolve(l.base, l.set); err != nil {
		return l, err
	}
	l.seed, err = parseSeed(r.Seed, l.scenario.Seed())
	return l, err
}

func parseSeed(text string, usual model.Seed) (model.Seed, error) {
	if text == "" {
		return usual, nil
	}
	n, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("the seed is %.40q; want a whole number from 0 to %d", text, uint64(math.MaxUint64))
	}
	return model.Seed(n), nil
}

// Summary is what the form shows of a scenario before it runs.
type Summary struct {
	Description string   `json:"description"`
	Variants    []string `json:"variants"`
	// Variant is the request's, unless the scenario no longer has it.
	Variant string `json:"variant"`
	Seed    string `json:"seed"`
	// Own is what the scenario has where no control is set. It is empty if the scenario has a mistake.
	Own Controls `json:"own"`
	// Problem is why the request cannot run, if the scenario could at least be read.
	Problem *Problem `json:"problem"`
}

// Inspect reads and checks a request, and runs nothing.
func Inspect(r Request) (*Summary, error) {
	base, err := r.parse()
	if err != nil {
		return nil, err
	}
	s := &Summary{Description: base.Description, Variants: []string{}, Seed: strconv.FormatUint(uint64(base.Seed), 10)}
	for _, v := range base.Variants {
		s.Variants = append(s.Variants, v.Name)
	}
	if !slices.Contains(s.Variants, r.Variant) {
		r.Variant = ""
	}
	s.Variant = r.Variant
	if _, setup, err := r.resolve(base, nil); err == nil {
		s.Own = controlsOf(setup)
	}
	if _, err := r.load(); err != nil {
		s.Problem = problemOf(err)
	}
	return s, nil
}
