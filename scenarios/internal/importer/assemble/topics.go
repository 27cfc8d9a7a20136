package assemble

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios/internal/importer/inventory"
)

const assumedTopic = "orders"

var notInAName = regexp.MustCompile(`[^\w.-]+`)

// chooseTopics settles which topics there are, and their shapes.
func (a *assembler) chooseTopics() error {
	var topics []*inventory.Topic
	chosen := map[string]bool{}
	for _, name := range a.topicNames() {
		t := a.TopicsByName[name]
		if t == nil {
			t = &inventory.Topic{Name: name, Home: inventory.ClusterHome{Topic: name}}
			a.TopicsByName[name] = t
		}
		if name == "" || len(name) > inventory.LongestName || notInAName.MatchString(name) {
			return inventory.Errorf(t.From, "a topic's name is not valid; want 1 to %d ASCII letters, digits, '.', '_' or '-'", inventory.LongestName)
		}
		var err error
		if t.Config, err = a.modelled(t.Config, a.table(model.RoleTopic, "")); err != nil {
			return err
		}
		if t.Partitions = a.flagged("partitions", t.Partitions); a.flag("partitions")+a.flag(inventory.KeyReplicas) != "" {
			t.Assignment = nil
		}
		t.Replicas = a.flagged(inventory.KeyReplicas, t.Replicas)
		topics, chosen[name] = append(topics, t), true
	}
	a.kept = topics
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(a.TopicsByName)), func(name string) bool {
		return name == inventory.OffsetsTopic || name == inventory.TransactionsTopic || chosen[name] || !inventory.ValidName(name)
	})
	if len(others) > 0 {
		a.LeaveOutf("topics that --topic does not name: %s", inventory.ListUpTo(mostTopicsNamed, others))
	}
	return nil
}

func (a *assembler) topicNames() []string {
	described := slices.DeleteFunc(slices.Sorted(maps.Keys(a.TopicsByName)), func(name string) bool { return strings.HasPrefix(name, "__") })
	if len(a.Topics) > 0 {
		for _, name := range a.Topics {
			if len(described) > 0 && a.TopicsByName[name] == nil {
				a.Warnf(model.Source{}, "no file describes the topic %q, so it is taken to have the brokers' defaults; the files have %s", name, inventory.ListSome(described))
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(a.Topics)))
	}
	names := described
	for _, e := range a.NamedTopics {
		if e.Private && a.TopicsByName[e.Value] == nil {
			e.Value = a.Alias(e.Value)
		}
		if inventory.ValidName(e.Value) && !slices.Contains(names, e.Value) {
			names = append(names, e.Value)
		}
	}
	if len(names) == 0 {
		a.Assumef("--topic NAME", "no file describes a topic, so there is one called %s", assumedTopic)
		return []string{assumedTopic}
	}
	return names
}

// brokerValue returns one of the brokers' settings, by its key, after --set.
func (a *assembler) brokerValue(key string) inventory.Number {
	if a.brokerValues == nil {
		a.brokerValues = map[string]inventory.Number{}
		given := a.configs[cluster].Settings()
		for _, v := range a.table(model.RoleBroker, "").Effective(given) {
			n, _ := strconv.Atoi(v.Text) // only counts are asked for
			from := model.Source{Note: v.Name + ", " + a.defaultOf("")}
			if v.Given {
				from = a.configs[cluster].Find(v.Name).From
				from.Note = v.Name
			}
			a.brokerValues[v.Key] = inventory.Number{N: n, From: from}
		}
	}
	return a.flagged(key, a.brokerValues[key])
}

// fillShape gives a topic the partitions and replicas that no file does.
func (a *assembler) fillShape(t *inventory.Topic) error {
	if t.Partitions.N == 0 {
		t.Partitions = a.brokerValue("num.partitions")
	}
	if t.Replicas.N > a.brokers.N {
		return inventory.Errorf(t.Replicas.From, "topic %s has %d replicas; want at most %d, the number of brokers", t.Name, t.Replicas.N, a.brokers.N)
	}
	if t.Replicas.N > 0 {
		return nil
	}
	_, live := t.Home.(inventory.ClusterHome)
	t.Replicas = a.brokerValue(defaultReplicas)
	unset := t.Replicas.From.File == "" && t.Replicas.From.Note != setByFlag
	if unset && (a.noBrokers || live && t.From.File != "") { // the default says nothing of how this topic was made
		least, _ := strconv.Atoi(t.Config.Text(minISR))
		t.Replicas = inventory.Number{N: min(max(usualBrokers, least), a.brokers.N), From: model.Source{Note: assumed}}
		a.Assumef("--set replicas=N", "a topic whose replicas no file gives has %d", t.Replicas.N)
		return nil
	}
	t.Replicas.N = min(t.Replicas.N, a.brokers.N)
	a.Assumef("--set replicas=N", "a topic whose replicas no file gives has %d, by default.replication.factor", t.Replicas.N)
	return nil
}

func (a *assembler) assignmentFrom(t *inventory.Topic) model.Source {
	if a.out.RacksUnknownToKafka {
		return model.Source{Note: "assumed, since Kafka does not know the zones"}
	}
	return t.From
}

// layOut reduces the deployment if it is large, and places its topics on its brokers.
func (a *assembler) layOut() error {
	for _, n := range a.out.brokers {
		if rack := n.Config.Find(brokerRack); rack != nil && rack.Problem != nil {
			return rack.Problem
		}
		a.byID[n.ID()] = n
	}
	for _, t := range a.kept {
		if err := a.fillShape(t); err != nil {
			return err
		}
	}
	a.assumeInSync()
	a.reduceTopics()
	brokers, err := a.placeServers()
	if err != nil {
		return err
	}
	a.fitInternalTopics(a.scenario.Cluster.Brokers)
	for _, t := range a.kept {
		own := model.Topic{Name: t.Name, Partitions: t.Partitions.N, Replicas: t.Replicas.N, Config: t.Config.Settings()}
		place := owner(model.RoleTopic, t.Name)
		a.shape(place, "partitions", strconv.Itoa(own.Partitions), t.Partitions.From)
		a.shape(place, inventory.KeyReplicas, strconv.Itoa(own.Replicas), t.Replicas.From)
		if own.Assignment = a.assign(t, brokers); own.Assignment != nil {
			own.Partitions, own.Replicas = 0, 0
			a.shape(place, "assignment", fmt.Sprint(own.Assignment), a.assignmentFrom(t))
		}
		for i := 0; i < len(own.Assignment) && a.placed(t); i++ {
			a.out.PartitionNumbers[t.Name] = append(a.out.PartitionNumbers[t.Name], t.Assignment[i].Number)
		}
		a.scenario.Topics = append(a.scenario.Topics, own)
		a.configs[place], a.out.topics[t.Name] = t.Config, t
	}
	a.assumeSpread()
	return nil
}

// assumeInSync reports the partitions that are under-replicated now, since every run starts with all replicas in sync.
func (a *assembler) assumeInSync() {
	var names []string
	var first model.Source
	for _, t := range slices.Concat(a.kept, []*inventory.Topic{a.TopicsByName[inventory.OffsetsTopic], a.TopicsByName[inventory.TransactionsTopic]}) {
		for i := 0; t != nil && i < len(t.Assignment); i++ {
			if p := t.Assignment[i]; p.OutOfSync.File != "" {
				names, first = append(names, t.Name+"/"+strconv.Itoa(p.Number)), cmp.Or(first, p.OutOfSync)
			}
		}
	}
	if names != nil {
		a.Warnf(first, "the cluster has under-replicated partitions (%s), and withstands less than is simulated until their replicas are in sync", inventory.ListSome(names))
		a.assumeClusterf("", "every replica is in sync, although the files show under-replicated partitions (%s)", inventory.ListSome(names))
	}
}

// assumeSpread reports the topics of which the files do not say in which racks the replicas are.
func (a *assembler) assumeSpread() {
	if a.scenario.Cluster.Racks == nil || a.out.RacksUnknownToKafka {
		return
	}
	var names []string
	for _, internal := range internalTopics {
		if a.out.Internal[internal.name].Worst == nil && (internal.name == inventory.OffsetsTopic || a.transactional()) {
			names = append(names, internal.name)
		}
	}
	for _, t := range a.kept {
		if a.out.PartitionNumbers[t.Name] == nil {
			names = append(names, t.Name)
		}
	}
	if names != nil {
		a.assumePlacef("kafka-topics.sh --describe, with each broker's id and rack", "replicas are spread over the racks as evenly as can be (of %s)", inventory.ListSome(names))
	}
}

func (a *assembler) transactional() bool {
	const id = "transactional.id"
	return a.flag(id) != "" || slices.ContainsFunc(a.Clients, func(c *inventory.Client) bool { return c.Config.Text(id) != "" })
}
