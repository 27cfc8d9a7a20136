// Package session answers the playground page's requests with the library. It has no state, and nothing that needs a browser.
package session

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios"
)

// Progress is told what is being done, and which share of that is done. A share below 0 is unknown.
type Progress func(text string, share float64)

// Problem is why a request has no answer.
type Problem struct {
	Message string `json:"message"`
	// Line is the line of the scenario that is at fault, or 0.
	Line int `json:"line"`
}

// Answer carries out one request, which is JSON. It returns an object with either "value" or "problem".
func Answer(ctx context.Context, operation string, request []byte, progress Progress) []byte {
	var answer struct {
		Value   json.RawMessage `json:"value,omitempty"`
		Problem *Problem        `json:"problem,omitempty"`
	}
	var err error
	switch operation {
	case "catalog":
		answer.Value, err = call(request, func(struct{}) (*Catalog, error) { return ReadCatalog() })
	case "inspect":
		answer.Value, err = call(request, Inspect)
	case "run":
		answer.Value, err = call(request, func(r Request) (*Outcome, error) { return Run(ctx, r, progress) })
	case "prevent":
		answer.Value, err = call(request, func(r Request) (*Prevention, error) { return Prevent(ctx, r) })
	case "open":
		answer.Value, err = call(request, Open)
	case "check":
		answer.Value, err = call(request, func(r CheckRequest) (*Checkup, error) { return Check(ctx, r, progress) })
	case "incident":
		answer.Value, err = call(request, func(r IncidentRequest) (string, error) { return Incident(ctx, r) })
	default:
		err = fmt.Errorf("there is no operation %q", operation)
	}
	if err != nil {
		answer.Problem = problemOf(err)
	}
	data, _ := json.Marshal(answer) // it holds only text, and JSON that was just written
	return data
}

func call[In, Out any](request []byte, do func(In) (Out, error)) (json.RawMessage, error) {
	var in In
	if err := json.Unmarshal(request, &in); err != nil {
		return nil, err
	}
	out, err := do(in)
	if err != nil {
		return nil, err
	}
	return json.Marshal(out)
}

func problemOf(err error) *Problem {
	if bad, is := errors.AsType[*model.InputError](err); is && bad.Line > 0 && (bad.File == editedName || inCatalog(bad.File)) {
		return &Problem{Message: bad.Message, Line: bad.Line}
	}
	return &Problem{Message: err.Error()}
}

// Catalog is what the page offers to choose from.
type Catalog struct {
	Stories []Story `json:"stories"`
	Choices Choices `json:"choices"`
	Engine  int     `json:"engine"`
}

// Story is a scenario of the catalog.
type Story struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// ReadCatalog returns every story, and the values of the controls.
func ReadCatalog() (*Catalog, error) {
	c := &Catalog{Choices: choices(), Engine: model.EngineVersion}
	for _, name := range scenarios.CatalogNames() {
		text, err := scenarios.CatalogFile(name)
		if err != nil {
			return nil, err
		}
		c.Stories = append(c.Stories, Story{name, string(text)})
	}
	return c, nil
}

func inCatalog(name string) bool {
	_, err := scenarios.CatalogFile(name)
	return err == nil
}
