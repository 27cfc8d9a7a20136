// Package anonymous takes the text of a user's deployment files out of what the playground shares. A secret can be anywhere
// in those files: in a value, a comment, a topic's name or a misspelt key. So nothing here looks for secrets. It keeps
// only numbers and words that kafkasim itself knows.
package anonymous

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kafkasim/kafkasim/model"
)

// Scenario returns a copy of a valid scenario with names of its own, and only those settings whose values kafkasim parses.
// leftOut names the modelled settings that had to go.
func Scenario(original *model.Scenario) (s *model.Scenario, leftOut []string, err error) {
	if s, err = WithoutUnused(original); err != nil {
		return nil, nil, err
	}
	// Writing the scenario drops the settings that no table has.
	text, err := s.Marshal()
	if err != nil {
		return nil, nil, err
	}
	if s, err = model.ParseScenario("", text); err != nil {
		return nil, nil, err
	}
	n := names{}
	n.rename(s)
	for _, config := range configsOf(s) {
		for _, key := range slices.Sorted(maps.Keys(config)) {
			if !clean(s, config, key) {
				delete(config, key)
				leftOut = append(leftOut, key)
			}
		}
	}
	slices.Sort(leftOut)
	_, err = s.Resolve()
	return s, slices.Compact(leftOut), err
}

// names has, for each kind of thing, the user's names in the order that they were met.
type names map[string][]string

func (n names) replace(kind string, name *string) {
	if *name == "" {
		return
	}
	if !slices.Contains(n[kind], *name) {
		n[kind] = append(n[kind], *name)
	}
	*name = fmt.Sprintf("%s-%d", kind, slices.Index(n[kind], *name)+1)
}

func (n names) replaceAll(kind string, list []string) {
	for i := range list {
		n.replace(kind, &list[i])
	}
}

var releaseNumber = regexp.MustCompile(`^\d{1,2}(\.\d{1,2}){0,2}`)

func (n names) rename(s *model.Scenario) {
	s.Kafka = releaseNumber.FindString(s.Kafka)
	n.replaceAll("rack", s.Cluster.Racks)
	n.replaceAll("rack", s.Cluster.Controllers.Racks)
	for i := range s.Cluster.Nodes {
		node := &s.Cluster.Nodes[i]
		node.Kafka = releaseNumber.FindString(node.Kafka)
		n.replace("rack", &node.Rack)
	}
	for i := range s.Topics {
		n.replace("topic", &s.Topics[i].Name)
	}
	for i := range s.Producers {
		n.replace("producer", &s.Producers[i].Name)
		n.replace("topic", &s.Producers[i].Topic)
	}
	for i := range s.Groups {
		g := &s.Groups[i]
		n.replace("group", &g.Name)
		if n.replaceAll("topic", g.Topics); g.Output != nil {
			n.replace("topic", &g.Output.Topic)
		}
	}
	for i := range s.Faults {
		f := &s.Faults[i]
		f.Kafka = releaseNumber.FindString(f.Kafka)
		n.renameTarget(&f.Target)
		n.renameTarget(&f.When.Partition)
		n.renameTarget(&f.When.Where)
		for j := range f.From {
			n.renameTarget(&f.From[j])
		}
	}
	for _, config := range configsOf(s) {
		for _, key := range slices.Sorted(maps.Keys(config)) {
			if kind, value := kindOfName(key), config[key]; kind != "" {
				n.replace(kind, &value)
				config[key] = value
			}
		}
	}
}

func (n names) renameTarget(t *model.Target) {
	switch t.Kind {
	case model.TargetRack:
		n.replace("rack", &t.Name)
	case model.TargetProducer:
		n.replace("producer", &t.Name)
	case model.TargetCoordinator, model.TargetConsumer, model.TargetGroup:
		n.replace("group", &t.Name)
	default:
		n.replace("topic", &t.Name)
	}
}

var (
	rackKey = regexp.MustCompile(`(?i)rack(id)?$`)
	idKey   = regexp.MustCompile(`(?i)(transaction(al)?|instance)\.?id$`)
)

// kindOfName says what a setting's value names, or returns "" if the value is no name.
func kindOfName(key string) string {
	switch {
	case rackKey.MatchString(key):
		return "rack"
	case idKey.MatchString(key):
		return "id"
	case key == "metadata.log.dir":
		return "directory"
	}
	return ""
}

var (
	// openKey matches the settings that also take the user's own classes. knownClasses is those that the model acts on.
	openKey      = regexp.MustCompile(`class$|assignors?$`)
	knownClasses = []string{
		"DefaultPartitioner", "RoundRobinPartitioner", "UniformStickyPartitioner", "RackAwareReplicaSelector",
		"UniformAssignor", "RangeAssignor", "uniform", "range",
	}
	// qualified matches a class or a function with its package and its arguments, which the model passes over.
	qualified = regexp.MustCompile(`^&?(?:[A-Za-z_][\w-]*\.)*([A-Za-z]\w*)(?:[({].*)?$`)
	plainItem = regexp.MustCompile(`^[\w.:*/-]+$`)
)

// clean cuts a setting down to what kafkasim parses of it, and reports whether anything is left.
func clean(s *model.Scenario, config model.Settings, key string) bool {
	if kindOfName(key) != "" || config[key] == "" {
		return true
	}
	resolves := func(items []string) bool {
		config[key] = strings.Join(items, ",")
		_, err := s.Resolve()
		return err == nil
	}
	items := strings.FieldsFunc(config[key], func(r rune) bool { return strings.ContainsRune(", []", r) })
	for i, item := range items {
		if match := qualified.FindStringSubmatch(item); match != nil {
			items[i] = match[1]
		}
	}
	if !resolves(items) {
		return false
	}
	var kept []string
	for i, item := range items {
		// A parser that takes the item with a letter added takes any text there.
		altered := slices.Clone(items)
		altered[i] += "x"
		if openKey.MatchString(key) && slices.Contains(knownClasses, item) || !openKey.MatchString(key) && plainItem.MatchString(item) && !resolves(altered) {
			kept = append(kept, item)
		}
	}
	return len(kept) > 0 && resolves(kept)
}
