package importer

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/kafkasim/kafkasim/scenarios/internal/importer/inventory"
	"github.com/kafkasim/kafkasim/scenarios/internal/importer/yamldoc"
	"github.com/kafkasim/kafkasim/scenarios/internal/input"
)

// This file groups the files that a search has found into units. It learns what some files
// describe by importing them alone, and so needs to know little of their formats.

// unit is some files that are taken or passed over together.
type unit struct {
	own, shared []*candidate // it has the shared ones in common with its alternatives
	in          *inventory.Inventory
	err         error // why the files cannot be imported alone, if in is nil
}

func (u *unit) names() (names []string) {
	for _, c := range slices.Concat(u.own, u.shared) {
		names = append(names, c.name)
	}
	return names
}

func (u *unit) String() string {
	return inventory.ListUpTo(3, u.names()[:len(u.own)]) + " (" + u.own[0].format + ")"
}

func nodesOf(in *inventory.Inventory) []*inventory.Node {
	if in == nil {
		return nil
	}
	return slices.Concat(in.Nodes, in.Static)
}

// application reports whether the unit is a program's own configuration, which holds wherever the program runs.
func (u *unit) application() bool {
	c := u.own[0]
	if u.in == nil {
		return c.family == ofApplication || strings.Contains(c.format, "producer") || strings.Contains(c.format, "consumer")
	}
	return c.family == ofApplication || len(nodesOf(u.in)) == 0 && len(u.in.Clients) > 0 && c.family != ofResources && !strings.Contains(c.format, "Compose")
}

// cluster reports whether the unit describes a cluster, or may do so.
func (u *unit) cluster() bool {
	return !u.application() && (u.in == nil || len(nodesOf(u.in))+len(u.in.Dynamic) > 0)
}

var errRead = errors.New("the files have been read")

// probe returns the inventory of some files, with the choice of --cluster only if they need it.
func (s *search) probe(files []input.ConfigFile) (in *inventory.Inventory, err error) {
	for _, cluster := range slices.Compact([]string{"", s.opts.Cluster}) {
		opts := s.opts
		opts.Cluster = cluster
		if _, err = readAll(files, opts, func(read *inventory.Inventory) error { in = read; return errRead }); in != nil {
			return in, nil
		}
	}
	return nil, err
}

func configFiles(names []string) (files []input.ConfigFile) {
	for _, name := range names {
		files = append(files, input.ConfigFile{Name: name})
	}
	return files
}

func (s *search) newUnit(own, shared []*candidate) *unit {
	u := &unit{own: own, shared: shared}
	u.in, u.err = s.probe(configFiles(u.names()))
	return u
}

// unitsOf makes one unit of a group of files, or several where the files are alternatives or separate programs.
func (s *search) unitsOf(group []*candidate) (units []*unit) {
	if !slices.ContainsFunc(group, (*candidate).aboutKafka) && !slices.ContainsFunc(group, s.setsVariable) {
		return nil
	}
	family := group[0].family
	var about, beside []*candidate
	for _, c := range group {
		c.format, c.relevant = relevant(c.name, c.text)
		switch {
		case c.relevant && (family != ofProperties || c.aboutKafka()) || c.format != "" && (c.caller || s.setsVariable(c)):
			about = append(about, c)
		case c.format != "" && family != ofProperties: // it may have a variable, or name the active profile
			beside = append(beside, c)
		case c.format == "" && (c.aboutKafka() && family != ofOutput || family == ofApplication || s.setsVariable(c)):
			_, err := s.probe(configFiles([]string{c.name}))
			s.doubt(c.name, err)
		}
	}
	if about == nil {
		return nil
	}
	if family != ofProperties && family != ofResources {
		own := slices.Concat(about, beside)
		slices.SortStableFunc(own, func(a, b *candidate) int {
			return strings.Count(a.name, ".override.") - strings.Count(b.name, ".override.")
		})
		return []*unit{s.newUnit(own, nil)}
	}
	var servers, others []*unit
	var rest []*candidate
	for _, c := range about {
		switch u := s.newUnit([]*candidate{c}, nil); {
		case hasKind(c, "Kafka") || len(nodesOf(u.in)) > 0 && !hasKind(c, "KafkaNodePool"):
			servers = append(servers, u)
		case family == ofProperties:
			units = append(units, u)
		default:
			rest, others = append(rest, c), append(others, u)
		}
	}
	if len(servers) > 1 && !ofOneCluster(servers) && (s.opts.Cluster == "" || family == ofProperties) {
		for _, u := range servers {
			units = append(units, s.newUnit(u.own, slices.Concat(rest, beside)))
		}
		return units
	}
	for _, u := range slices.Backward(servers) {
		rest = slices.Concat(u.own, rest)
	}
	if rest == nil {
		return units
	}
	// Files that can be read one at a time and not together are alternatives too, as when two have the same topic.
	all := s.newUnit(rest, beside)
	if all.in == nil && servers == nil && !slices.ContainsFunc(others, func(u *unit) bool { return u.in == nil }) {
		return others
	}
	return append(units, all)
}

func hasKind(c *candidate, kind string) bool {
	return slices.ContainsFunc(resourceKind.FindAllStringSubmatch(c.text, -1), func(m []string) bool { return m[1] == kind })
}

// ofOneCluster reports whether all nodes have ids of their own, and keep their metadata in the same place.
func ofOneCluster(units []*unit) bool {
	ids, stores := map[string]bool{"": true}, map[string]bool{}
	for _, u := range units {
		for _, n := range nodesOf(u.in) {
			if ids[n.ID()] {
				return false
			}
			ids[n.ID()], stores[n.Config.Text(inventory.QuorumVoters, inventory.QuorumBootstrap, inventory.ZooKeeperConnect)] = true, true
		}
	}
	return len(stores) == 1 && !slices.ContainsFunc(units, func(u *unit) bool { return nodesOf(u.in) == nil })
}

// withoutIncluded drops the files that another reads by itself, as Compose does a mounted server.properties.
func (s *search) withoutIncluded(units []*unit) []*unit {
	included := map[string]bool{}
	for _, u := range units {
		if u.in == nil {
			continue
		}
		for _, f := range u.in.Report.Files {
			if !slices.Contains(u.names(), f.Name) {
				included[absolute(f.Name)] = true
			}
		}
	}
	return slices.DeleteFunc(units, func(u *unit) bool {
		return !slices.ContainsFunc(u.own, func(c *candidate) bool { return !included[absolute(c.name)] })
	})
}

// defines returns what a unit describes that another could describe in its own way.
func (u *unit) defines() (things []string) {
	if u.in == nil || u.application() {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(u.in.TopicsByName)) {
		if inventory.ValidName(name) && u.own[0].family != ofOutput { // what runs beats what is asked for
			things = append(things, "the topic "+name)
		}
	}
	for _, c := range u.own {
		documents, _ := yamldoc.Parse(c.name, c.text) // a file of another kind has no workloads
		for _, d := range documents {
			for _, service := range d.Get("services").Map() {
				things = append(things, "the service "+service.Key)
			}
			if name := d.Get("metadata", "name").String(); d.Get("spec", "template") != nil && inventory.ValidName(name) {
				things = append(things, "the workload "+name)
			}
		}
	}
	return things
}
