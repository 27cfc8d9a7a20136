package model

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kafkasim/kafkasim/model/internal/settings"
	"github.com/kafkasim/kafkasim/model/internal/units"
)

// With returns a copy of s with overrides applied. In any order, a varied one beats a
// flag, which beats a .properties file; among equals the last wins. Values are checked
// by [Scenario.Resolve]. An error is an [*InputError].
func (s *Scenario) With(overrides ...Override) (*Scenario, error) {
	overrides = slices.Clone(overrides)
	for i := range overrides {
		switch o := &overrides[i]; {
		case o.origin.source == fromProperties:
		case o.Varied:
			o.origin.source = fromVary
		default:
			o.origin.source = fromFlag
		}
	}
	slices.SortStableFunc(overrides, func(a, b Override) int { return cmp.Compare(a.origin.source, b.origin.source) })
	return s.with(overrides)
}

// Variant returns the scenario of one of s's variants: s with the variant's settings
// and expectation, and no variants. An error is an [*InputError].
func (s *Scenario) Variant(name string) (*Scenario, error) {
	names := mapSlice(s.Variants, func(v Variant) string { return v.Name })
	i := slices.Index(names, name)
	if len(names) == 0 {
		return nil, s.originOf("variants").errorf("there is no variant %s, since the scenario has no variants", units.Quote(name))
	}
	if i < 0 {
		return nil, s.originOf("variants").errorf("there is no variant %s; want %s", units.Quote(name), units.Or(names))
	}
	overrides, bad := s.overridesOf(s.Variants[i])
	if bad != nil {
		return nil, bad
	}
	c, err := s.with(overrides)
	if err != nil {
		return nil, err
	}
	c.Expect, c.Variants = c.Variants[i].Expect, nil
	return c, nil
}

// overridesOf returns a variant's settings with the prefixed ones, which are narrower, last.
func (s *Scenario) overridesOf(v Variant) ([]Override, *InputError) {
	var overrides []Override
	for _, key := range slices.Sorted(maps.Keys(v.Set)) {
		from := s.originOf(path("variants").to(v.Name).to("set").to(key))
		from.source = fromFlag
		o, err := newOverride(key, v.Set[key], from)
		if err != nil {
			return nil, err
		}
		overrides = append(overrides, o)
	}
	slices.SortStableFunc(overrides, func(a, b Override) int { return cmp.Compare(a.Role, b.Role) })
	return overrides, nil
}

func (s *Scenario) with(overrides []Override) (*Scenario, error) {
	c := s.Clone()
	if c.origins == nil {
		c.origins = map[path]origin{}
	}
	owners := make([][]settings.Role, len(overrides))
	for i, o := range overrides {
		var err *InputError
		if owners[i], err = o.owners(); err != nil {
			return nil, err
		}
		if o.reshapes() { // first, since the release decides what a setting's name means
			if err = c.reshape(o); err != nil {
				return nil, err
			}
		}
	}
	if err := c.setFields(overrides); err != nil {
		return nil, err
	}
	tables := newTables(c)
	for i, o := range overrides {
		if len(owners[i]) == 0 {
			continue
		}
		if err := c.set(o, owners[i][0], tables); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (s *Scenario) reshape(o Override) *InputError {
	switch o.Key {
	case keyKafka:
		s.Kafka, s.origins["kafka"] = o.Value, o.origin
		s.anyRelease = s.anyRelease || o.Varied
	case keyBrokers:
		s.Cluster.Brokers, s.origins["cluster/brokers"] = o.count(), o.origin
	case keyProfile:
		s.Profile.Name, s.origins["profile"] = ProfileName(strings.ToLower(o.Value)), o.origin
	case keyThrottle, keyWithout:
		return s.changeFaults(o)
	default:
		for i := range s.Topics {
			t := &s.Topics[i]
			if len(t.Assignment) > 0 {
				t.Partitions, t.Replicas, t.Assignment = len(t.Assignment), len(t.Assignment[0]), nil
				s.notes = append(s.notes, "setting "+o.Key+" drops the assignment of topic "+t.Name)
			}
			if s.origins[path("topics").to(t.Name).to(o.Key)] = o.origin; o.Key == keyReplicas {
				t.Replicas = o.count()
			} else {
				t.Partitions = o.count()
			}
		}
	}
	return nil
}

// changeFaults refuses a change that reaches no fault, which would pass for one that made no difference.
func (s *Scenario) changeFaults(o Override) *InputError {
	verb := Reassign
	if o.Key == keyWithout {
		verb = Verb(o.Value)
	}
	has := func(f Fault) bool { return f.Verb == verb }
	if verb != nothing && !slices.ContainsFunc(s.Faults, has) {
		return o.origin.errorf("%v changes nothing; want a scenario with a fault whose verb is %s", o, verb)
	}
	if o.Key == keyWithout {
		s.dropFaults(has)
		return nil
	}
	for i := range s.Faults {
		if has(s.Faults[i]) {
			s.Faults[i].Throttle, _ = o.throttle()
		}
	}
	return nil
}

// dropFaults moves the origins of the faults that stay along with them, so that an error still names the right line.
func (s *Scenario) dropFaults(drop func(Fault) bool) {
	moved, kept := map[string]path{}, 0
	for i, f := range s.Faults {
		if !drop(f) {
			moved[strconv.Itoa(i+1)] = path("faults").item(kept)
			kept++
		}
	}
	origins := map[path]origin{}
	for p, from := range s.origins {
		inFault, ofFault := strings.CutPrefix(string(p), "faults/")
		if number, _, _ := strings.Cut(inFault, "/"); !ofFault {
			origins[p] = from
		} else if to, stays := moved[number]; stays {
			origins[to+path(inFault[len(number):])] = from
		}
	}
	s.Faults, s.origins = slices.DeleteFunc(s.Faults, drop), origins
}

// set gives a setting to all of its owners.
func (s *Scenario) set(o Override, owner settings.Role, tables *tables) *InputError {
	if o.Role == "" && owner == settings.Topic && settings.KeyOf(owner, o.Key) != "" {
		owner = settings.Broker
	}
	o = o.as(owner)
	synonyms := settings.Synonyms(owner, o.Key)
	put := func(p path, config *Settings, client Client) {
		s.put(p.to("config"), config, o, synonyms, tables.of(owner, client))
	}
	switch owner {
	case settings.Broker:
		put("cluster", &s.Cluster.Config, "")
		for _, n := range s.Cluster.Nodes {
			maps.DeleteFunc(n.Config, func(name, _ string) bool { return o.origin.source != fromProperties && slices.Contains(synonyms, name) })
		}
		if name, _, ok := settings.TopicForm(o.Key, o.Value); ok && o.Role == "" {
			for _, t := range s.Topics {
				delete(t.Config, name)
			}
		}
	case settings.Topic:
		for i, t := range s.Topics {
			put(path("topics").to(t.Name), &s.Topics[i].Config, "")
		}
	case settings.Producer:
		return s.setOnProducers(o, synonyms, tables)
	case settings.Consumer:
		for i, g := range s.Groups {
			put(path("groups").to(g.name()), &s.Groups[i].Config, s.consumerClient(g))
		}
		return s.needsOwner(o, owner, len(s.Groups))
	}
	return nil
}

// put stores a setting, and removes its other names lest a weaker source win through
// them. Within one file, Kafka's order of synonyms holds.
func (s *Scenario) put(p path, config *Settings, o Override, synonyms []string, table *settings.Table) {
	if *config == nil {
		*config = Settings{}
	}
	inFile := o.origin.source == fromProperties
	for _, name := range synonyms {
		from := s.origins[p.to(name)]
		sameFile := from.source == fromProperties && from.file == o.origin.file
		if !inFile || !sameFile && table.Standing(o.Key) == settings.Modelled {
			delete(*config, name)
		}
	}
	(*config)[o.Key], s.origins[p.to(o.Key)] = o.Value, o.origin
}

// needsOwner keeps a setting that reaches nobody from passing for one that made no difference.
func (s *Scenario) needsOwner(o Override, role settings.Role, owners int) *InputError {
	switch {
	case owners > 0:
	case o.origin.source == fromProperties:
		s.notes = append(s.notes, o.origin.file+": the scenario has no "+string(role)+" to take these settings")
	default:
		return o.origin.errorf("%s is a %s setting; want a scenario with a %s", o.Key, role, role)
	}
	return nil
}
