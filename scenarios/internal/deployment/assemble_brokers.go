package deployment

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/model/conf"
)

const (
	offsetsReplicas      = "offsets.topic.replication.factor"
	transactionsReplicas = "transaction.state.log.replication.factor"
	transactionsMinISR   = "transaction.state.log.min.isr"
	defaultReplicas      = "default.replication.factor"
	minISR               = "min.insync.replicas"
	unclean              = "unclean.leader.election.enable"

	usualBrokers = 3
)

// gatherNodes layers each node's settings as Kafka does: its file, its container's
// variables, the cluster's dynamic defaults, and its own dynamic settings.
func (a *assembler) gatherNodes() error {
	all, listed := slices.Clone(a.nodes), len(a.nodes) > 0
	if !listed {
		all = slices.Clone(a.static)
	}
	if err := cmp.Or(a.underlayFiles(), checkRoles(all)); err != nil {
		return err
	}
	brokers := func() []*node {
		return slices.DeleteFunc(slices.Clone(all), func(n *node) bool { return n.controllerOnly })
	}
	if listed && len(brokers()) == 0 {
		return errorf(all[0].from, "the cluster has controllers and no brokers; want the file with its brokers too")
	}
	ids := slices.DeleteFunc(slices.Sorted(maps.Keys(a.dynamic)), func(id string) bool { return id == inherited || id == everyBroker })
	if len(brokers()) == 0 {
		for _, id := range ids {
			all = append(all, &node{count: 1, config: config{{name: "broker.id", value: id}}, home: liveHome{}})
		}
	}
	if len(brokers()) == 0 {
		all = append(all, &node{count: 1, home: propertiesHome{}})
		if len(a.dynamic) == 0 {
			a.assumef("--broker-config FILE", "no file describes the brokers, so they have Kafka's defaults")
			a.noBrokers = true
		}
	}
	a.all, a.out.brokers = all, brokers()
	a.addDynamic(ids)
	return nil
}

// underlayFiles puts each .properties file beneath the listed node that has its id. A lone
// file, or one without an id, goes beneath every node of its role.
func (a *assembler) underlayFiles() error {
	for _, file := range slices.Backward(a.static) {
		used := len(a.nodes) == 0
		for _, n := range a.nodes {
			if file.controllerOnly == n.controllerOnly && (file.id() == n.id() || len(a.static) == 1 || file.id() == "") {
				n.config, used = slices.Concat(file.config, n.config), true
			}
		}
		if !used {
			return errorf(file.from, "no node of the cluster in %s has this file's id and role; want the files of one cluster", a.nodes[0].from.File)
		}
	}
	return nil
}

var processRoles = regexp.MustCompile(`(?i)^(\s*(broker|controller)\s*(,|$))*$`)

func checkRoles(nodes []*node) error {
	for _, n := range nodes {
		if e := n.config.find("process.roles"); e != nil && (e.problem != nil || !processRoles.MatchString(e.value)) {
			return cmp.Or(e.problem, errorf(e.from, "the value of process.roles is not valid; want broker, controller or both"))
		}
	}
	return nil
}

// addDynamic gives the settings of a described broker to that broker or, if no file has its id, to all.
func (a *assembler) addDynamic(ids []string) {
	common := slices.Concat(a.dynamic[inherited], a.dynamic[everyBroker])
	for _, id := range ids {
		if !slices.ContainsFunc(a.out.brokers, func(n *node) bool { return n.id() == id }) {
			common = append(common, a.dynamic[id]...)
		}
	}
	for _, n := range a.out.brokers {
		n.config = slices.Concat(n.config, common, a.dynamic[n.id()])
	}
}

// setting returns the first node's entry of a name that has a value.
func (a *assembler) setting(name string) *entry {
	for _, n := range a.all {
		if e := n.config.find(name); e != nil && (e.value != "" || e.problem != nil) {
			return e
		}
	}
	return nil
}

func (a *assembler) chooseRelease() error {
	mode, modeFrom := model.MetadataMode(""), model.Source{}
	if e := a.setting("process.roles"); e != nil {
		mode, modeFrom = model.KRaft, e.from
	} else if e := a.setting("zookeeper.connect"); e != nil {
		mode, modeFrom = model.ZooKeeper, e.from
	} else if a.zooKeeper != nil {
		mode, modeFrom = model.ZooKeeper, *a.zooKeeper
	} else if len(a.nodes) > 0 && a.nodes[0].pool {
		mode, modeFrom = model.KRaft, a.nodes[0].from
	}
	version, err := a.version(mode)
	if err != nil {
		return err
	}
	a.scenario.Kafka, a.scenario.Cluster.Metadata = version.value, mode
	a.release, _ = conf.Release(version.value) // version has checked it
	a.shape("", "kafka", version.value, version.from)
	if mode == model.KRaft && !a.table(model.RoleBroker, "").Ignores("process.roles") || mode == model.ZooKeeper && !a.table(model.RoleBroker, "").Ignores("zookeeper.connect") {
		a.warnf(modeFrom, "Kafka %s has no %s mode, and is simulated with the other", a.release, mode)
		a.scenario.Cluster.Metadata = ""
	} else if mode != "" {
		a.shape(cluster, "metadata", string(mode), modeFrom)
	}
	return nil
}

// version returns the oldest release that a broker runs, since a cluster speaks its protocol.
func (a *assembler) version(mode model.MetadataMode) (entry, error) {
	const lastWithZooKeeper = "3.9"
	if version := a.flag("kafka"); version != "" {
		return entry{value: version, from: model.Source{Note: setByFlag}}, nil
	}
	all, lines := model.Releases(), map[string]entry{}
	for _, e := range a.releases {
		line, err := conf.Release(e.value)
		if err != nil {
			return e, errorf(e.from, "the version of Kafka here cannot be used; want %v, or --set kafka=RELEASE", err)
		}
		lines[line] = cmp.Or(lines[line], e)
	}
	if i := slices.IndexFunc(all, func(line string) bool { return lines[line].value != "" }); i >= 0 {
		if len(lines) > 1 {
			a.assumef("--set kafka=RELEASE", "the brokers run different releases, and all are taken to run the oldest, %s", all[i])
		}
		return lines[all[i]], nil
	}
	version, why := all[len(all)-1], "the newest"
	if mode == model.ZooKeeper {
		version, why = lastWithZooKeeper, "the newest with ZooKeeper"
	}
	if e := a.setting("inter.broker.protocol.version"); e != nil && mode != model.KRaft {
		protocol, _, _ := strings.Cut(e.value, "-")
		if line, err := conf.Release(protocol); err == nil && protocol != "" {
			version, why = line, "going by inter.broker.protocol.version"
		}
	}
	a.assumef("--set kafka=RELEASE", "no file names the release, so it is Kafka %s, %s", version, why)
	return entry{value: version, from: model.Source{Note: assumed}}, nil
}

// brokerSettings makes the model's one config for all brokers.
func (a *assembler) brokerSettings() error {
	table := a.table(model.RoleBroker, "")
	defaults := map[string]string{}
	for _, v := range table.Effective(nil) {
		defaults[v.Name] = v.Text
	}
	var configs, ofBrokers []config
	for _, n := range a.all {
		c, err := a.sift(n.config, table)
		if err != nil {
			return err
		}
		if n.controllerOnly {
			c = slices.DeleteFunc(c, func(e entry) bool { return !slices.Contains(a.out.ofControllers, e.name) })
		} else {
			ofBrokers = append(ofBrokers, c)
		}
		configs = append(configs, c)
	}
	var merged config
	for _, e := range slices.Concat(configs...) {
		other := merged.find(e.name)
		if other == nil {
			merged = append(merged, e)
		} else if e.value != other.value {
			*other = a.reconcile(*other, e)
		}
	}
	// A broker that leaves a setting out has the default, which may be the weaker value.
	a.configs[cluster] = slices.DeleteFunc(merged, func(e entry) bool {
		lacks := func(c config) bool { return c.find(e.name) == nil }
		if !slices.ContainsFunc(ofBrokers, lacks) || !slices.ContainsFunc(ofBrokers, func(c config) bool { return !lacks(c) }) || defaults[e.name] == e.value {
			return false
		}
		return a.reconcile(e, entry{name: e.name, value: cmp.Or(defaults[e.name], e.value), from: model.Source{Note: "the default"}}).value != e.value
	})
	return nil
}

// reconcile picks the less durable of two brokers' values, or else the first.
func (a *assembler) reconcile(first, second entry) entry {
	x, _ := strconv.ParseInt(first.value, 10, 64) // both are valid, and only numbers are compared
	y, _ := strconv.ParseInt(second.value, 10, 64)
	weaker := false
	switch first.name {
	case minISR, offsetsReplicas, transactionsReplicas, transactionsMinISR, defaultReplicas:
		weaker = y < x
	case "log.flush.interval.messages", "log.flush.interval.ms":
		weaker = y > x
	case unclean:
		weaker = second.value == "true"
	}
	place := first.from
	if weaker {
		first, second = second, first
	}
	a.warnf(place, "brokers differ in %s; all are simulated with %s (%s), and none as at %s", first.name, first.value, first.from, second.from)
	return first
}

// countBrokers finds how many brokers there are. Only Compose and Strimzi list them all.
func (a *assembler) countBrokers() error {
	ids := map[string]bool{}
	for _, n := range a.out.brokers {
		if len(a.nodes) > 0 {
			a.brokers = number{a.brokers.n + n.count, cmp.Or(a.brokers.from, n.from)}
		}
		ids[n.id()] = true
	}
	least := len(ids)
	for _, t := range a.topics {
		least = max(least, t.replicas.n)
		for _, replicas := range t.assignment {
			for _, id := range replicas {
				ids[id], a.described = true, true
			}
		}
	}
	delete(ids, "")
	if a.brokers = a.flagged(KeyBrokers, a.brokers); a.brokers.n > 0 {
		return nil
	}
	if len(ids) > 1 || a.described {
		a.brokers = number{max(len(ids), least), model.Source{Note: "the broker ids in the files"}}
		a.assumef("--set brokers=N", "the cluster has only the brokers whose ids are in the files: %d", a.brokers.n)
		return nil
	}
	for _, name := range []string{offsetsReplicas, transactionsReplicas, defaultReplicas} {
		n, _ := strconv.Atoi(a.configs[cluster].text(name))
		least = max(least, n)
	}
	a.brokers = number{max(usualBrokers, least), model.Source{Note: assumed}}
	a.assumef("--set brokers=N", "no file lists the brokers, so there are %d", a.brokers.n)
	return nil
}

// fitInternalTopics lets described internal topics speak for themselves, and lowers a
// replication factor that the cluster is too small for.
func (a *assembler) fitInternalTopics(brokers int) {
	c := a.configs[cluster]
	for _, internal := range [][2]string{{"__consumer_offsets", offsetsReplicas}, {"__transaction_state", transactionsReplicas}} {
		if t := a.topics[internal[0]]; t != nil && t.replicas.n > 0 && a.table(model.RoleBroker, "").Models(internal[1]) {
			c = append(c, entry{name: internal[1], value: strconv.Itoa(t.replicas.n), from: t.replicas.from})
		}
	}
	if t := a.topics["__consumer_offsets"]; t != nil && t.replicas.n > 0 {
		a.out.offsets, c = t, append(c, a.offsetsSettings(t, c)...)
	}
	for _, name := range []string{offsetsReplicas, transactionsReplicas, defaultReplicas} {
		e := c.find(name)
		if n, _ := strconv.Atoi(c.text(name)); n > brokers {
			if n > a.brokers.n {
				a.warnf(e.from, "%s is %d, and Kafka cannot create such a topic with only %d of its brokers; it is simulated as %[3]d", name, n, brokers)
			}
			e.value, e.from.Note = strconv.Itoa(brokers), "lowered to the number of brokers"
		}
	}
	a.configs[cluster], a.scenario.Cluster.Config = c, c.settings()
}

// offsetsSettings returns what __consumer_offsets has of its own, as settings of the brokers, which
// is where the model's internal topics take them from. That is sound if no other topic inherits them.
func (a *assembler) offsetsSettings(offsets *topic, brokers config) (c config) {
	for _, name := range []string{minISR, unclean} {
		e := offsets.config.find(name)
		if e == nil || a.table(model.RoleBroker, "").Check(name, e.value) != nil || strings.EqualFold(e.value, brokers.text(name)) {
			continue
		}
		if slices.ContainsFunc(a.kept, func(t *topic) bool { return t.config.find(name) == nil }) {
			a.warnf(e.from, "__consumer_offsets is simulated with the brokers' %s, and not with its own", name)
			continue
		}
		c = append(c, entry{name: name, value: strings.ToLower(e.value), from: e.from})
	}
	return c
}

func (a *assembler) chooseStorage() error {
	storage, known, from := model.StoragePersistent, true, a.out.brokers[0].from
	for _, n := range a.out.brokers {
		if known = known && n.storage != ""; shorterLived(storage, n.storage) != storage {
			storage, from = n.storage, n.from
		}
	}
	switch {
	case a.Storage != "":
		storage, from = a.Storage, model.Source{Note: setByFlag}
	case storage == model.StoragePersistent && !known:
		from = model.Source{Note: assumed}
		a.assumef("--storage KIND", "the brokers' storage is persistent")
	case storage != model.StoragePersistent:
		a.warnf(from, "%s", map[model.Storage]string{
			model.StorageContainer: "no named volume keeps the log, so it is gone when the container is removed, as by docker compose down",
			model.StoragePod:       "the storage is ephemeral, so the log is gone when the pod is replaced, as in every rolling restart",
			model.StorageMemory:    "the log is on a tmpfs, so it is gone whenever the container stops",
		}[storage])
	}
	for _, n := range a.all {
		if n.controllerOnly && n.storage != "" && n.storage != model.StoragePersistent {
			a.fleetingMetadata = &n.from
		}
	}
	if a.fleetingMetadata != nil && storage == model.StoragePersistent {
		a.warnf(*a.fleetingMetadata, "the cluster's metadata is on no persistent volume, and the brokers' logs are of no use without it; its loss is not simulated")
	}
	a.report.Storage = storage
	a.shape(cluster, KeyStorage, string(storage), from)
	return nil
}
