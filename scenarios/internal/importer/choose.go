package importer

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kafkasim/kafkasim/scenarios/internal/input"
)

// This file chooses the units that make up one deployment.

// How plainly the arguments ask for a unit.
const (
	foundBelow = iota
	inNamedDirectory
	namedFile
)

func (s *search) rank(u *unit) int {
	if slices.ContainsFunc(u.own, func(c *candidate) bool { return s.isNamed(c.name) }) {
		return namedFile
	}
	around := slices.DeleteFunc(slices.Clone(s.dirs), func(dir string) bool { _, ok := within(dir, u.own[0].name); return !ok })
	return min(len(around)-1, inNamedDirectory)
}

// chooseCluster returns the units that describe the cluster, and why any other is passed over.
func (s *search) chooseCluster(clusters []*unit, running bool) (chosen []*unit, otherwise string, err error) {
	best := foundBelow
	for _, u := range clusters {
		best = max(best, s.rank(u))
	}
	chosen = slices.DeleteFunc(slices.Clone(clusters), func(u *unit) bool { return s.rank(u) < best })
	otherwise = "the arguments choose another cluster"
	switch given, _ := s.probe(s.named); { // the import reports their mistakes
	case best == namedFile:
	case len(nodesOf(given)) > 0:
		chosen = nil
	case running && best == foundBelow:
		chosen, otherwise = nil, "it may not be the running cluster; name the file too if it is"
	case len(chosen) > 1:
		var lines []string
		for _, u := range chosen {
			if lines = append(lines, u.String()); u.err != nil {
				lines[len(lines)-1] += ", which cannot be read alone: " + reason(u.err)
			}
		}
		return nil, "", input.Errorf("there are %d descriptions of a cluster; want the file or directory of one of them too, as in `kafkasim check %s %s`%s",
			len(chosen), strings.Join(s.dirs, " "), chosen[0].own[0].name, listed("They are:", lines))
	}
	return chosen, otherwise, nil
}

// choose takes one cluster, what lies nearer to it than to any other, and every application.
func (s *search) choose(units []*unit, running bool) error {
	clusters := slices.DeleteFunc(slices.Clone(units), func(u *unit) bool { return !u.cluster() })
	chosen, otherwise, err := s.chooseCluster(clusters, running)
	if err != nil {
		return err
	}
	var taken []*unit
	for _, u := range units {
		switch near := nearest(u, clusters); {
		case slices.Contains(chosen, u) || !u.cluster() && s.rank(u) > foundBelow:
		case u.cluster():
			s.passed = append(s.passed, u.String()+": "+otherwise)
			continue
		case !u.application() && len(near) > 0 && !slices.ContainsFunc(near, func(c *unit) bool { return slices.Contains(chosen, c) }):
			s.passed = append(s.passed, u.String()+": it lies nearer to "+near[0].own[0].name+", which is not taken")
			continue
		}
		taken = append(taken, u)
	}
	if taken, err = s.withoutRivals(taken); err != nil {
		return err
	}
	for _, u := range taken {
		if u.own[0].family == ofApplication && len(s.opts.SpringProfiles) == 0 {
			s.settleProfile(u, taken)
		}
		if u.application() {
			s.applications = append(s.applications, slices.MinFunc(u.names(), func(a, b string) int { return len(a) - len(b) }))
		}
	}
	s.files = s.inOrder(taken)
	s.listOptional(units)
	return nil
}

// settleProfile deals with an application that has files for just one profile. The reader would take that
// profile to be meant, as it is when a user names the file, but a search finds the file whether it is meant or not.
func (s *search) settleProfile(app *unit, taken []*unit) {
	profileOf := func(c *candidate) string { return applicationFile.FindStringSubmatch(filepath.Base(c.name))[1] }
	common := slices.DeleteFunc(slices.Clone(app.own), func(c *candidate) bool { return profileOf(c) != "" })
	special := slices.DeleteFunc(slices.Clone(app.own), func(c *candidate) bool { return profileOf(c) == "" })
	if len(special) == 0 || slices.ContainsFunc(special, func(c *candidate) bool { return profileOf(c) != profileOf(special[0]) || s.isNamed(c.name) }) {
		return
	}
	// Only a file that speaks of profiles and has this one's name can activate it.
	name := regexp.MustCompile(`(?i)\b` + regexp.QuoteMeta(profileOf(special[0])) + `\b`)
	mayActivate := func(c *candidate) bool {
		return !slices.Contains(special, c) && strings.Contains(strings.ToLower(c.text), "profile") && name.MatchString(c.text)
	}
	if name.MatchString("default") || !slices.ContainsFunc(common, func(c *candidate) bool { return c.relevant }) ||
		slices.ContainsFunc(taken, func(u *unit) bool { return (u == app || !u.application()) && slices.ContainsFunc(u.own, mayActivate) }) {
		s.loneProfiles = append(s.loneProfiles, special[0].name)
		return
	}
	for _, c := range special {
		s.passed = append(s.passed, c.name+": no file makes its profile active; --spring-profile "+profileOf(c)+" does")
	}
	app.own = common
}

// inOrder puts the named files last and in the user's order, since a later file beats an earlier one.
func (s *search) inOrder(taken []*unit) (files []input.ConfigFile) {
	for _, u := range taken {
		if s.rank(u) == namedFile && strings.HasPrefix(u.own[0].family, ofOneFile) {
			// Compose adds no override file to files that are named.
			for _, name := range slices.DeleteFunc(u.names(), s.isNamed) {
				s.passed = append(s.passed, name+": the file beside it is named, and this one is not")
			}
			continue
		}
		files = append(files, configFiles(slices.DeleteFunc(u.names(), s.isNamed))...)
	}
	return append(files, s.named...)
}

// nearest returns the clusters whose paths have the longest beginning in common with a unit's.
func nearest(u *unit, clusters []*unit) []*unit {
	for dir := filepath.Dir(absolute(u.own[0].name)); ; dir = filepath.Dir(dir) {
		near := slices.DeleteFunc(slices.Clone(clusters), func(c *unit) bool { _, ok := within(dir, c.own[0].name); return !ok })
		if len(near) > 0 || dir == filepath.Dir(dir) {
			return near
		}
	}
}

// withoutRivals refuses two units that describe one topic or one deployed application, unless the arguments prefer one.
func (s *search) withoutRivals(units []*unit) (kept []*unit, err error) {
	slices.SortStableFunc(units, func(a, b *unit) int { return s.rank(b) - s.rank(a) })
	owners := map[string]*unit{}
	for _, u := range units {
		things := u.defines()
		i := slices.IndexFunc(things, func(thing string) bool { return owners[thing] != nil })
		switch {
		case i < 0 || s.rank(u) == namedFile:
			for _, thing := range things {
				owners[thing] = u
			}
			kept = append(kept, u)
		case s.rank(owners[things[i]]) > s.rank(u) && !u.cluster():
			s.passed = append(s.passed, fmt.Sprintf("%v: %s is taken from %s", u, things[i], owners[things[i]].own[0].name))
		default:
			return nil, input.Errorf("%v and %v both describe %s; want the file or directory of the one that holds as an argument too, or both files", owners[things[i]], u, things[i])
		}
	}
	return kept, nil
}
