package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/kafkasim/kafkasim/scenarios/conformance/mutate/internal/trial"
)

// results is a file with one result in JSON on each line. It only grows, so an interruption loses no finished mutant.
type results struct {
	path string
	all  []result
}

func readResults(path string) (*results, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	rs := &results{path: path}
	for line := range bytes.Lines(data) {
		var r result
		if json.Unmarshal(line, &r) != nil || r.ID == "" || r.Outcome == "" {
			return nil, fmt.Errorf("%s:%d is not a result; delete the line, or give --results another file", path, len(rs.all)+1)
		}
		rs.all = append(rs.all, r)
	}
	return rs, nil
}

func (rs *results) add(r result) error {
	rs.all = append(rs.all, r)
	file, err := os.OpenFile(rs.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(file)
	encoder.SetEscapeHTML(false)
	return errors.Join(encoder.Encode(r), file.Close())
}

// find returns a mutant's latest result under these conditions. Failing that, it returns the latest of another build on the same seeds.
func (rs *results) find(id string, under conditions) (found result, ok bool) {
	for _, r := range slices.Backward(rs.all) {
		switch {
		case r.ID != id || r.FirstSeed != under.FirstSeed || r.Seeds != under.Seeds:
		case r.Build == under.Build:
			return r, true
		case !ok:
			found, ok = r, true
		}
	}
	return found, ok
}

// latestConditions fills in the build that was last tried on these seeds.
func (rs *results) latestConditions(seeds conditions) conditions {
	r, _ := rs.find(unmutatedID, seeds)
	seeds.Build = r.Build
	return seeds
}

// needs reports whether a mutant has yet to be tried. keepCaught also spares a harmless one, since the score leaves that out.
func (rs *results) needs(id string, under conditions, keepCaught, harmless bool) bool {
	r, ok := rs.find(id, under)
	return !ok || r.Build != under.Build && (!keepCaught || r.Outcome == trial.Survived && !harmless)
}
