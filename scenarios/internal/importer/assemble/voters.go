package assemble

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios/internal/importer/inventory"
)

const (
	usualVoters     = 3
	controllersFlag = "--set controllers=N"
)

var voterEntry = regexp.MustCompile(`^(\d+)@\S+$`)

// findVoters marks the brokers that are voters too, and returns the controllers or ZooKeeper servers that have machines of their own.
func (a *assembler) findVoters(brokers []*server) (dedicated []*server, from model.Source, err error) {
	mode := a.scenario.Cluster.Metadata
	if a.Controllers.Count > 0 || mode != model.KRaft {
		for _, b := range brokers {
			b.voter = false
		}
	}
	switch err := a.checkIDs(); {
	case err != nil:
		return nil, from, err
	case a.Controllers.Count > 0:
		return a.flaggedVoters(), model.Source{Note: setByFlag}, nil
	case mode == model.ZooKeeper:
		dedicated, from = a.zooKeeperServers()
	case mode == model.KRaft:
		if dedicated, from, err = a.kraftVoters(brokers); err != nil {
			return nil, from, err
		}
	}
	switch n := len(dedicated) + countVoters(brokers); {
	case n > inventory.MaxVoters:
		return nil, from, inventory.Errorf(from, "the cluster has over %d voters; want at most that many, or %s", inventory.MaxVoters, controllersFlag)
	case n > 0:
		return dedicated, from, nil
	case a.usesRacks():
		a.assumeClusterf(controllersFlag, "no file describes the controllers, so there are %d on machines of their own", usualVoters)
		return a.unlistedVoters(usualVoters), model.Source{Note: assumed}, nil
	}
	a.assumeClusterf(controllersFlag, "no file describes the controllers, so they keep their majority when brokers fail")
	return nil, from, nil
}

func countVoters(servers []*server) (n int) {
	for _, s := range servers {
		if s.voter {
			n++
		}
	}
	return n
}

func (a *assembler) unlistedVoters(n int) []*server {
	name := "the controllers"
	if a.scenario.Cluster.Metadata == model.ZooKeeper {
		name = "the ZooKeeper servers"
	}
	return serversOf([]*inventory.Node{{Name: name, Count: n, ControllerOnly: true}})
}

func (a *assembler) flaggedVoters() []*server {
	voters := a.unlistedVoters(a.Controllers.Count)
	for i, rack := range a.Controllers.Racks {
		voters[i].rack = rack
	}
	return voters
}

func (a *assembler) zooKeeperServers() (servers []*server, from model.Source) {
	if servers = serversOf(a.ZooKeepers); len(servers) > 0 {
		from = a.ZooKeepers[0].From
	}
	if len(servers) > 1 && a.ZooKeeperRolesUnknown {
		a.assumeClusterf(controllersFlag, "the %d ZooKeeper servers have one vote each", len(servers))
	}
	if e := a.setting(inventory.ZooKeeperConnect); e != nil {
		if named := len(inventory.Config{*e}.Servers(e.Name)) - a.ZooKeeperObservers; named > len(servers) {
			a.assumeClusterf(controllersFlag, "ZooKeeper has as many voting servers as zookeeper.connect names, %d, on machines of their own", named)
			return append(servers, a.unlistedVoters(named-len(servers))...), e.From
		}
	}
	return servers, from
}

// voterIDs returns the ids in controller.quorum.voters, and that setting.
func (a *assembler) voterIDs() (ids []string, e *inventory.Entry) {
	if e = a.setting(inventory.QuorumVoters); e == nil {
		return nil, nil
	}
	for _, item := range inventory.Items(e.Value) {
		m := voterEntry.FindStringSubmatch(item)
		if m == nil {
			a.Warnf(e.From, "%s is ignored, since it cannot be read; want ID@HOST:PORT for each voter", e.Name)
			return nil, nil
		}
		ids = append(ids, m[1])
	}
	return slices.Compact(slices.Sorted(slices.Values(ids))), e
}

// combinedByExample reports whether the files show a combined node, and leave out the other voters, which are then taken to be like it.
func (a *assembler) combinedByExample() bool {
	return len(a.Nodes) == 0 && len(a.out.controllers) == 0 && slices.ContainsFunc(a.out.brokers, (*inventory.Node).Combined)
}

func (a *assembler) kraftVoters(brokers []*server) (dedicated []*server, from model.Source, err error) {
	dedicated = serversOf(a.out.controllers)
	if i := slices.IndexFunc(a.all, func(n *inventory.Node) bool { return n.ControllerOnly || n.Combined() }); i >= 0 {
		from = a.all[i].From
	}
	known := len(dedicated) + countVoters(brokers)
	wanted := known
	ids, list := a.voterIDs()
	switch bootstrap := a.setting(inventory.QuorumBootstrap); {
	case len(ids) > 0:
		wanted, from, err = len(ids), list.From, checkVoterIDs(slices.Concat(brokers, dedicated), ids, list.From)
	case bootstrap != nil:
		wanted, from = max(known, len(inventory.Config{*bootstrap}.Servers(bootstrap.Name))), bootstrap.From
		a.assumeClusterf(controllersFlag, "the quorum is dynamic, and its voters are the controllers that the files name: %d", wanted)
		a.setFeature("kraft.version", "1", from)
	case a.combinedByExample():
		if wanted = max(known, min(usualVoters, len(brokers))); wanted > known {
			from = model.Source{Note: assumed}
		}
	}
	switch {
	case err != nil:
		return nil, from, err
	case wanted < known:
		a.Warnf(from, "%d nodes have the controller role, and the list of voters has %d; only so many are simulated as voters", known, wanted)
		dedicated = dedicated[:min(len(dedicated), wanted)]
		wanted -= len(dedicated)
		for _, b := range brokers {
			if b.voter = b.voter && wanted > 0; b.voter {
				wanted--
			}
		}
		return dedicated, from, nil
	}
	return append(dedicated, a.addMissingVoters(brokers, wanted-known)...), from, nil
}

// addMissingVoters makes up the voters that no file describes, and returns those that are no brokers.
func (a *assembler) addMissingVoters(brokers []*server, missing int) []*server {
	for _, b := range brokers {
		if missing > 0 && b.unlisted && a.combinedByExample() {
			b.voter, missing = true, missing-1
			a.assumeClusterf(controllersFlag, "the voters that no file describes are brokers too, like the one in %s", b.node.From.File)
		}
	}
	if missing > 0 {
		a.assumeClusterf(controllersFlag, "the voters that no file describes have machines of their own")
	}
	return a.unlistedVoters(missing)
}

func isNumber(id string) bool { return id != "" && strings.Trim(id, "0123456789") == "" }

// checkIDs refuses two nodes with one id, of which Kafka would let only one join. Two .properties files
// of brokers may be layers of one broker, but each file of a voter counts as a voter.
func (a *assembler) checkIDs() error {
	seen := map[string]*inventory.Node{}
	for _, n := range a.all {
		e := cmp.Or(n.Config.Find("node.id"), n.Config.Find("broker.id"))
		if e == nil || !isNumber(e.Value) || !e.OfContainer && (len(a.Nodes) > 0 || !n.ControllerOnly && !n.Combined()) {
			continue
		}
		if first := seen[e.Value]; first != nil {
			return inventory.Errorf(e.From, "this node has the same id as the one at %s; want an id for each node", first.From)
		}
		seen[e.Value] = n
	}
	return nil
}

// checkVoterIDs refuses the roles with which a node of a static quorum does not start.
func checkVoterIDs(servers []*server, ids []string, list model.Source) error {
	for _, s := range servers {
		id := s.id()
		if !isNumber(id) || s.voter == slices.Contains(ids, id) {
			continue
		}
		at := cmp.Or(s.node.Config.Find("node.id"), s.node.Config.Find("broker.id")).From
		if s.voter {
			return inventory.Errorf(at, "this node has the controller role, and its id is not in %s (%s), so Kafka does not start; want it there", inventory.QuorumVoters, list)
		}
		if s.node.Config.Text("process.roles") != "" {
			return inventory.Errorf(at, "this node is only a broker, and its id is in %s (%s), so Kafka does not start; want another id, or the controller role", inventory.QuorumVoters, list)
		}
	}
	return nil
}

// setFeature gives the cluster a feature level that its files imply, if its release has the feature.
func (a *assembler) setFeature(name, level string, from model.Source) {
	if a.table(model.RoleBroker, "").Models(name) && a.configs[cluster].Find(name) == nil {
		a.configs[cluster] = append(a.configs[cluster], inventory.Entry{Name: name, Value: level, From: from})
	}
}

func (a *assembler) writeVoters(brokers, dedicated []*server, from model.Source) {
	c := &a.scenario.Cluster.Controllers
	var parts []string
	for i, b := range brokers {
		if b.voter {
			c.Combined, parts = append(c.Combined, model.BrokerID(i+1)), append(parts, "broker "+strconv.Itoa(i+1))
		}
	}
	if c.Count = len(dedicated); c.Count > 0 {
		racks, part := racksOfServers(dedicated), strconv.Itoa(c.Count)
		if parts != nil {
			part += " dedicated"
		}
		if racks[0] != "" {
			part += " in " + strings.Join(racks, ",")
		}
		if parts = append(parts, part); racks[0] != "" && !slices.Equal(racks, dealt(a.scenario.Cluster.Racks, c.Count)) {
			c.Racks = racks
		}
	}
	if parts != nil {
		a.shape(cluster, inventory.KeyControllers, strings.Join(parts, ", "), from)
	}
	a.out.voters = append(slices.DeleteFunc(slices.Clone(brokers), func(b *server) bool { return !b.voter }), dedicated...)
}
