package deployment

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kafkasim/kafkasim/model"
)

const assumedTopic = "orders"

// chooseTopics settles which topics there are, and their shapes.
func (a *assembler) chooseTopics() error {
	var topics []*topic
	for _, name := range a.topicNames() {
		t := a.topics[name]
		if t == nil {
			t = &topic{name: name, home: liveHome{name}}
			a.topics[name] = t
		}
		if name == "" || len(name) > longestName || notInAName.MatchString(name) {
			return errorf(t.from, "a topic's name is not valid; want 1 to %d ASCII letters, digits, '.', '_' or '-'", longestName)
		}
		var err error
		if t.config, err = a.sift(t.config, a.table(model.RoleTopic, "")); err != nil {
			return err
		}
		if t.partitions = a.flagged("partitions", t.partitions); a.flag("partitions")+a.flag(KeyReplicas) != "" {
			t.assignment = nil
		}
		t.replicas = a.flagged(KeyReplicas, t.replicas)
		topics = append(topics, t)
	}
	a.kept = topics
	return nil
}

func (a *assembler) topicNames() []string {
	described := slices.DeleteFunc(slices.Sorted(maps.Keys(a.topics)), func(name string) bool { return strings.HasPrefix(name, "__") })
	if len(a.Topics) > 0 {
		for _, name := range a.Topics {
			if len(described) > 0 && a.topics[name] == nil {
				a.warnf(model.Source{}, "no file describes the topic %q, so it is taken to have the brokers' defaults; the files have %s", name, some(described))
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(a.Topics)))
	}
	names := described
	for _, e := range a.written {
		if e.private && a.topics[e.value] == nil {
			e.value = a.alias(e.value)
		}
		if validName(e.value) && !slices.Contains(names, e.value) {
			names = append(names, e.value)
		}
	}
	if len(names) == 0 {
		a.assumef("--topic NAME", "no file describes a topic, so there is one called %s", assumedTopic)
		return []string{assumedTopic}
	}
	return names
}

// brokerValue returns one of the brokers' settings, by its key, after --set.
func (a *assembler) brokerValue(key string) number {
	if a.brokerValues == nil {
		a.brokerValues = map[string]number{}
		given := a.configs[cluster].settings()
		for _, v := range a.table(model.RoleBroker, "").Effective(given) {
			n, _ := strconv.Atoi(v.Text) // only counts are asked for
			from := model.Source{Note: v.Name + ", " + a.defaultOf("")}
			if v.Given {
				from = a.configs[cluster].find(v.Name).from
				from.Note = v.Name
			}
			a.brokerValues[v.Key] = number{n, from}
		}
	}
	return a.flagged(key, a.brokerValues[key])
}

// fillShape gives a topic the partitions and replicas that no file does.
func (a *assembler) fillShape(t *topic) error {
	if t.partitions.n == 0 {
		t.partitions = a.brokerValue("num.partitions")
	}
	if t.replicas.n > a.brokers.n {
		return errorf(t.replicas.from, "topic %s has %d replicas; want at most %d, the number of brokers", t.name, t.replicas.n, a.brokers.n)
	}
	if t.replicas.n > 0 {
		return nil
	}
	_, live := t.home.(liveHome)
	t.replicas = a.brokerValue(defaultReplicas)
	unset := t.replicas.from.File == "" && t.replicas.from.Note != setByFlag
	if unset && (a.noBrokers || live && t.from.File != "") { // the default says nothing of how this topic was made
		least, _ := strconv.Atoi(t.config.text(minISR))
		t.replicas = number{min(max(usualBrokers, least), a.brokers.n), model.Source{Note: assumed}}
		a.assumef("--set replicas=N", "a topic whose replicas no file gives has %d", t.replicas.n)
		return nil
	}
	t.replicas.n = min(t.replicas.n, a.brokers.n)
	a.assumef("--set replicas=N", "a topic whose replicas no file gives has %d, by default.replication.factor", t.replicas.n)
	return nil
}

// layOut reduces the deployment if it is large, and places its topics on its brokers.
func (a *assembler) layOut() error {
	for _, n := range a.out.brokers {
		if rack := n.config.find("broker.rack"); rack != nil && rack.problem != nil {
			return rack.problem
		}
		a.rackOf[n.id()] = n.config.text("broker.rack")
	}
	for _, t := range a.kept {
		if err := a.fillShape(t); err != nil {
			return err
		}
	}
	a.reduceTopics()
	ids := a.placeBrokers()
	a.fitInternalTopics(a.scenario.Cluster.Brokers)
	for _, t := range a.kept {
		own := model.Topic{Name: t.name, Partitions: t.partitions.n, Replicas: t.replicas.n, Config: t.config.settings()}
		place := owner(model.RoleTopic, t.name)
		a.shape(place, "partitions", strconv.Itoa(own.Partitions), t.partitions.from)
		a.shape(place, KeyReplicas, strconv.Itoa(own.Replicas), t.replicas.from)
		if own.Assignment = renumber(t.assignment, ids); own.Assignment != nil {
			own.Partitions, own.Replicas = 0, 0
			a.shape(place, "assignment", fmt.Sprint(own.Assignment), t.from)
		}
		a.scenario.Topics = append(a.scenario.Topics, own)
		a.configs[place], a.out.topics[t.name] = t.config, t
	}
	return nil
}

// renumber returns an assignment under the scenario's broker ids, or nil if it has other brokers.
func renumber(assignment [][]string, ids []string) [][]model.BrokerID {
	var all [][]model.BrokerID
	for _, replicas := range assignment {
		var own []model.BrokerID
		for _, id := range replicas {
			if own = append(own, model.BrokerID(slices.Index(ids, id)+1)); !slices.Contains(ids, id) {
				return nil
			}
		}
		all = append(all, own)
	}
	return all
}

// placeBrokers sets the scenario's brokers and racks. Where the files give each broker's rack,
// it returns their ids in the scenario's order, since it then matters which has a replica.
func (a *assembler) placeBrokers() (ids []string) {
	c := &a.scenario.Cluster
	c.Brokers = a.reduceBrokers()
	racks, from := a.Racks, model.Source{Note: setByFlag}
	first := a.setting("broker.rack")
	switch {
	case racks > 0:
	case first != nil && len(a.out.brokers) == a.brokers.n:
		var brokers []*node
		brokers, from = a.brokersByRack(c.Brokers), first.from
		for _, n := range brokers {
			ids, c.Racks = append(ids, n.id()), append(c.Racks, a.rackName(n))
		}
		c.Brokers = len(brokers)
	case first != nil || a.zones != nil:
		racks, from = min(usualBrokers, c.Brokers), model.Source{Note: assumed}
		a.assumef("--racks N", "the files use racks and do not list them, so there are %d", racks)
	default:
		a.assumef("--racks N", "no file gives racks, so a rack outage takes one broker")
	}
	for i := range min(racks, c.Brokers) {
		c.Racks = append(c.Racks, "rack-"+strconv.Itoa(i+1))
	}
	if c.Brokers < a.brokers.n {
		a.notef("Reduced %d brokers to %d. A partition meets a fault only on the brokers that hold its replicas.", a.brokers.n, c.Brokers)
		a.brokers.from.Note = "reduced from " + strconv.Itoa(a.brokers.n)
	}
	a.shape(cluster, KeyBrokers, strconv.Itoa(c.Brokers), a.brokers.from)
	if len(c.Racks) > 0 {
		a.shape(cluster, KeyRacks, strings.Join(c.Racks, ","), from)
	}
	return ids
}

// rackName returns a broker's rack under a name that a scenario can have.
func (a *assembler) rackName(n *node) string {
	e := cmp.Or(n.config.find("broker.rack"), &entry{})
	if validName(e.value) && !e.private {
		return e.value
	}
	return "rack-" + strconv.Itoa(slices.IndexFunc(a.out.brokers, func(other *node) bool { return other.config.text("broker.rack") == e.value })+1)
}
