package assemble

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios/internal/importer/inventory"
)

// Deployment is a [model.Deployment] that can say how to change its files.
type Deployment struct {
	model.Deployment
	// AssumedOfRacks repeats the assumptions on which the outcome of losing a rack rests,
	// and AssumedOfCluster those about the voters, brokers and replicas, which bear on every incident.
	AssumedOfRacks, AssumedOfCluster []string
	// RacksUnknownToKafka says that brokers share zones and have no broker.rack.
	RacksUnknownToKafka bool
	// BrokerNames has what the files call each of the scenario's brokers, from broker 1.
	BrokerNames []string
	// PartitionNumbers has the real number of each of the scenario's partitions, for the topics whose described placement is simulated.
	PartitionNumbers map[string][]int
	// Internal has what a scenario cannot say of the internal topics that were described, by name.
	Internal map[string]InternalTopic

	brokers []*inventory.Node
	voters  []*server // in the order of the scenario's
	topics  map[string]*inventory.Topic
	clients map[string]*inventory.Client // by their owner in the scenario
	// controllers is the nodes that are no brokers, and ofControllers the settings that are read from them.
	controllers   []*inventory.Node
	ofControllers []string
	internal      map[string]*inventory.Topic // Kafka's own topics, if they were described
}

// Edits says how to give a key a value in the deployment's files. The name is that of a
// topic, producer or group of the scenario, and counts for nothing with brokers.
func (d *Deployment) Edits(role model.Role, name, key, value string) []model.Edit {
	switch role {
	case model.RoleBroker:
		return d.brokerEdits(key, value)
	case model.RoleTopic:
		return d.topicEdits(d.topics[name], key, value)
	}
	c := d.clients[owner(role, name)]
	return []model.Edit{c.Config.Edit(c.Home, role, key, value)}
}

func (d *Deployment) topicEdits(t *inventory.Topic, key, value string) []model.Edit {
	if t.From.File == "" && key == inventory.KeyReplicas && t.Replicas.From.Note != setByFlag {
		return d.brokerEdits("default.replication.factor", value) // the topic is one that the brokers created
	}
	edit := t.Config.Edit(t.Home, model.RoleTopic, key, value)
	if t.StandsFor > 0 {
		edit.Where += ", and the topics that it stands for"
	}
	return []model.Edit{edit}
}

// brokerEdits gives brokers that take the same text in the same file one edit.
func (d *Deployment) brokerEdits(key, value string) []model.Edit {
	// The brokers read these settings only when they create the topic.
	offsets, transactions := d.internal[inventory.OffsetsTopic], d.internal[inventory.TransactionsTopic]
	switch {
	case key == inventory.OffsetsReplicas && offsets != nil:
		return d.topicEdits(offsets, inventory.KeyReplicas, value)
	case key == inventory.TransactionsReplicas && transactions != nil:
		return d.topicEdits(transactions, inventory.KeyReplicas, value)
	case key == inventory.TransactionsMinISR && transactions != nil:
		return d.topicEdits(transactions, minISR, value)
	}
	if key == inventory.KeyPlacement && slices.ContainsFunc(d.brokers, func(n *inventory.Node) bool { return n.Config.Text(brokerRack) != "" }) {
		return []model.Edit{{Where: "the topics, and Kafka's internal ones", Text: "# give each partition replicas in different racks in plan.json\n" + inventory.Reassign}}
	}
	var edits []model.Edit
	var places [][]string
	nodes := d.brokers
	if slices.Contains(d.ofControllers, key) {
		nodes = slices.Concat(nodes, d.controllers)
	}
	for _, n := range nodes {
		if key == inventory.KeyStorage && n.Storage == model.StoragePersistent || key == inventory.KeyBrokers && len(edits) > 0 {
			continue
		}
		e := n.Config.Edit(n.Home, model.RoleBroker, key, value)
		i := slices.IndexFunc(edits, func(other model.Edit) bool { return other.File == e.File && other.Text == e.Text })
		if i < 0 {
			i, edits, places = len(edits), append(edits, e), append(places, nil)
		}
		if !slices.Contains(places[i], e.Where) {
			places[i] = append(places[i], e.Where)
			edits[i].Where = inventory.ListSome(places[i])
		}
	}
	if offsets != nil && offsets.Config.Find(key) != nil {
		edits = append(edits, d.topicEdits(offsets, key, value)...)
	}
	return edits
}

// VoterEdits says how to put the voters in some racks, which are empty in a cluster without any.
// The first racks are for the voters that the deployment has, and the others for new ones.
func (d *Deployment) VoterEdits(racks []string) (edits []model.Edit) {
	noun := "controller"
	if d.Scenario.Cluster.Metadata == model.ZooKeeper {
		noun = "ZooKeeper server"
	}
	var targets, steps []string
	arrive, leave := map[string]int{}, map[*inventory.Node]int{}
	for i, rack := range racks {
		switch {
		case i >= len(d.voters) && rack == "":
			steps = []string{fmt.Sprintf("# run %d voters, of which each new one is a %s on a machine of its own", len(racks), noun)}
		case i >= len(d.voters):
			steps = append(steps, "# add a "+noun+" in "+rack)
		case d.voters[i].rack != rack:
			steps = append(steps, fmt.Sprintf("# move a %s from %s to %s", noun, d.voters[i].rack, rack))
			leave[d.voters[i].node]++
		default:
			continue
		}
		if arrive[rack]++; arrive[rack] == 1 {
			targets = append(targets, rack)
		}
	}
	// A smaller pool loses a pod of the right zone only if all its pods are in that zone.
	pool, exact := d.voters[0].node.Home.(inventory.PoolHome)
	for _, v := range d.voters {
		own, isPool := v.node.Home.(inventory.PoolHome)
		if n := leave[v.node]; n > 0 && isPool && len(v.node.Placement.Zones) == 1 {
			edits, leave[v.node] = append(edits, own.Resize(strconv.Itoa(v.node.Count-n))), 0
		}
		exact = exact && leave[v.node] == 0
	}
	if !exact {
		return []model.Edit{{File: d.voters[0].node.From.File, Where: "the " + noun + "s", Text: strings.Join(steps, "\n")}}
	}
	for _, rack := range targets {
		edits = append(edits, pool.AddControllers(strconv.Itoa(arrive[rack]), rack))
	}
	return edits
}
