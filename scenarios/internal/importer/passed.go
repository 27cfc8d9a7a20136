package importer

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios/internal/importer/inventory"
	"github.com/kafkasim/kafkasim/scenarios/internal/input"
)

// This file tells the user what a search has taken and passed over.

// listOptional names the variable files and values that could change a file that is taken.
func (s *search) listOptional(units []*unit) {
	for _, name := range s.optional {
		changes := func(f input.ConfigFile) bool {
			if filepath.Ext(name) == ".tfvars" {
				return filepath.Ext(f.Name) == ".tf"
			}
			return slices.Contains(s.optional, f.Name) && filepath.Dir(f.Name) == filepath.Dir(name)
		}
		if slices.ContainsFunc(s.files, changes) && !slices.ContainsFunc(units, func(u *unit) bool { return slices.Contains(u.names(), name) }) {
			s.doubt(name, errors.New("its tool reads it only if told to; name it too if it holds"))
		}
	}
}

// reason is the cause of an error, without the advice that follows it.
func reason(err error) string {
	text := cmp.Or(err, errors.New("it says nothing of Kafka that is read")).Error()
	if bad, ok := errors.AsType[*model.InputError](err); ok {
		text = bad.Message
	}
	text, _, _ = strings.Cut(text, "; want ")
	return text
}

// doubt notes a file that may matter, and that is not read.
func (s *search) doubt(name string, err error) {
	if !s.isNamed(name) {
		s.doubted = append(s.doubted, name+": "+reason(err))
	}
}

func some(lines []string) []string {
	const most = 30
	if len(lines) > most {
		return append(lines[:most:most], fmt.Sprintf("and %d more of the kind", len(lines)-most))
	}
	return lines
}

func listed(heading string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return "\n" + heading + "\n  " + strings.Join(some(lines), "\n  ")
}

func (s *search) leftOut() []string {
	lines := slices.Concat(some(s.passed), some(s.doubted))
	if s.unusedDirs != nil {
		lines = append(lines, "directories of tests or of build output, which are searched only if named: "+inventory.ListUpTo(10, s.unusedDirs))
	}
	if s.links != nil {
		lines = append(lines, "symbolic links, which are not followed: "+inventory.ListUpTo(10, s.links))
	}
	return lines
}

// report says what the search has passed over.
func (s *search) report(in *inventory.Inventory) {
	for _, line := range s.leftOut() {
		in.LeaveOutf("%s", line)
	}
	if len(s.doubted) > 0 {
		in.Warnf(model.Source{}, "the search passed over files that may matter (%d); they are listed as left out, with the reason", len(s.doubted))
	}
	for _, name := range s.loneProfiles {
		in.Assumef("--spring-profile NAME", "the profile of %s is active, since the application has a file for no other", name)
	}
	if len(s.applications) > 1 {
		in.Assumef("FILE or DIR", "these applications all use this one cluster: %s", inventory.ListUpTo(20, s.applications))
	}
}

// explain adds the files that a search took to a mistake that was found in them.
func (s *search) explain(err error) error {
	if bad, ok := errors.AsType[*model.InputError](err); ok && s.dirs != nil {
		var names []string
		for _, file := range s.files {
			names = append(names, file.Name)
		}
		bad.Message += listed("The search took these files; to leave some out, name the others or their directories:", names)
	}
	return err
}
