package assemble

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios/internal/importer/inventory"
)

const (
	brokerRack = "broker.rack"
	racksFlag  = "--racks N"
	usualRacks = 3
)

func (a *assembler) usesRacks() bool {
	return a.Racks > 0 || a.RackAware != nil || a.setting(brokerRack) != nil || len(a.Controllers.Racks) > 0 ||
		slices.ContainsFunc(slices.Concat(a.all, a.ZooKeepers), func(n *inventory.Node) bool { return n.Placement.Given() })
}

// allowedRacks returns the racks that the files allow a server, or nil if they name none.
func (a *assembler) allowedRacks(s *server) (racks []string) {
	if s.rack != "" { // a flag has placed it
		return []string{s.rack}
	}
	if a.racksRedealt {
		return nil
	}
	zones := s.node.Placement.Zones
	if e := s.node.Config.Find(brokerRack); e != nil && e.Value != "" && !s.unlisted {
		zones = []inventory.Entry{*e}
	}
	for _, zone := range zones {
		racks = append(racks, a.rackName(zone))
	}
	return racks
}

// rackName returns a rack under a name that a scenario can have, and that gives away nothing of the environment.
func (a *assembler) rackName(e inventory.Entry) string {
	if inventory.ValidName(e.Value) && !e.Private {
		return e.Value
	}
	if !slices.Contains(a.hiddenRacks, e.Value) {
		a.hiddenRacks = append(a.hiddenRacks, e.Value)
	}
	return "unnamed-rack-" + strconv.Itoa(slices.Index(a.hiddenRacks, e.Value)+1)
}

// namedRacks returns every rack that the files name for some servers, and whether they leave the rack of any open.
func (a *assembler) namedRacks(servers []*server) (racks []string, open bool) {
	seen := map[string]bool{}
	for _, s := range servers {
		allowed := a.allowedRacks(s)
		open = open || allowed == nil
		for _, rack := range allowed {
			if !seen[rack] {
				seen[rack], racks = true, append(racks, rack)
			}
		}
	}
	return racks, open
}

// placeInRacks gives every server a rack, unless the deployment has none. It returns where the racks come from.
func (a *assembler) placeInRacks(brokers, dedicated []*server) (model.Source, error) {
	if !a.usesRacks() {
		a.assumePlacef(racksFlag, "no file gives racks, so a rack outage takes one broker")
		return model.Source{}, nil
	}
	racks, from := a.brokerRacks(brokers, dedicated)
	if err := a.deal(brokers, nil, racks); err != nil {
		return from, err
	}
	named, _ := a.namedRacks(dedicated)
	for _, rack := range named {
		if !slices.Contains(racks, rack) {
			racks = append(racks, rack)
		}
	}
	combined := slices.DeleteFunc(slices.Clone(brokers), func(b *server) bool { return !b.voter })
	if err := a.deal(dedicated, combined, racks); err != nil {
		return from, err
	}
	used := len(racksBySize(brokers))
	if i := slices.IndexFunc(a.out.brokers, func(n *inventory.Node) bool { return n.Placement.Given() }); i >= 0 &&
		a.RackAware == nil && a.setting(brokerRack) == nil && 1 < used && used < len(brokers) {
		a.out.RacksUnknownToKafka = true
		a.Warnf(a.out.brokers[i].Placement.From, "the brokers are in several zones and have no broker.rack, so Kafka may put a partition's replicas in one zone. "+
			"Every topic is judged that way; want rack awareness")
	}
	return from, nil
}

// brokerRacks returns the racks for the brokers whose own the files leave open. Where the files
// name the racks, it adds none: a third zone that does not exist would hide the loss of a majority.
func (a *assembler) brokerRacks(brokers, dedicated []*server) ([]string, model.Source) {
	all, _ := a.namedRacks(slices.Concat(brokers, dedicated))
	racks, open := a.namedRacks(brokers)
	if racks == nil {
		racks = all
	}
	least, from := 0, model.Source{Note: assumed}
	for _, n := range slices.Backward(slices.Concat(a.out.brokers, a.out.controllers, a.ZooKeepers)) {
		least = max(least, min(n.Placement.Least, maxBrokers))
		if e := n.Config.Find(brokerRack); e != nil && e.Value != "" {
			from = e.From
		} else if len(n.Placement.Zones) > 0 || n.Placement.Least > 0 {
			from = n.Placement.From
		}
	}
	// One broker's file says nothing of how many racks the other brokers are in.
	onlyAnExample := len(racks) == 1 && len(a.Nodes) == 0 && len(a.out.brokers) == 1
	switch {
	case a.Racks > 0 && (a.Racks == len(all) || a.Racks == len(racks)):
	case a.Racks > 0:
		if a.racksRedealt = !open || a.Racks < len(racks); a.racksRedealt {
			racks = nil
			a.Notef("--racks replaces the racks that the files give: %s.", inventory.ListSome(all))
		}
		return withRacks(racks, min(a.Racks, len(brokers))), model.Source{Note: setByFlag}
	case open && least > len(racks):
		racks = withRacks(racks, least)
		a.assumePlacef(racksFlag, "there are only as many zones as minDomains demands: %d", least)
	case open && (racks == nil || onlyAnExample):
		racks, from = withRacks(racks, min(usualRacks, len(brokers))), model.Source{Note: assumed}
		a.assumePlacef(racksFlag, "the files use racks and do not list them, so there are %d", len(racks))
	case open:
		a.assumePlacef(racksFlag, "the brokers are only in the racks that the files name: %s", inventory.ListSome(racks))
	}
	return racks, from
}

// withRacks adds racks until there are n.
func withRacks(racks []string, n int) []string {
	for i := len(racks) + 1; len(racks) < n; i++ {
		if name := "rack-" + strconv.Itoa(i); !slices.Contains(racks, name) {
			racks = append(racks, name)
		}
	}
	return racks
}

// deal puts each server in the rack that has the fewest of its own pool, and of equals the fewest of its role.
func (a *assembler) deal(servers, placed []*server, racks []string) error {
	type poolInRack struct {
		node *inventory.Node
		rack string
	}
	ofPool, ofRole := map[poolInRack]int{}, map[string]int{}
	for _, s := range placed {
		ofRole[s.rack]++
	}
	flag := racksFlag
	if len(servers) > 0 && servers[0].node.ControllerOnly {
		flag = "--set controllers=RACK,RACK,..."
	}
	var guessed []string
	for _, s := range servers {
		allowed := a.allowedRacks(s)
		if allowed == nil {
			allowed = slices.DeleteFunc(slices.Clone(racks), func(rack string) bool { return slices.Contains(s.node.Placement.Excluded, rack) })
		}
		if len(allowed) == 0 {
			return inventory.Errorf(s.node.Placement.From, "this rule keeps %s out of every zone that the files name; want the zones that it may run in, or %s", s.node.Name, racksFlag)
		}
		s.rack = slices.MinFunc(allowed, func(x, y string) int {
			if s.node.Placement.Together { // the brokers' racks come first, where the loss of the whole pool costs the most
				return slices.Index(racks, x) - slices.Index(racks, y)
			}
			if s.unlisted { // it belongs to no pool
				return ofRole[x] - ofRole[y]
			}
			return cmp.Or(ofPool[poolInRack{s.node, x}]-ofPool[poolInRack{s.node, y}], ofRole[x]-ofRole[y])
		})
		ofPool[poolInRack{s.node, s.rack}]++
		ofRole[s.rack]++
		name := cmp.Or(s.node.Name, "the brokers")
		if len(allowed) > 1 && s.node.Placement.Together {
			a.assumePlacef(flag, "pod affinity keeps %s in one zone, which is taken to be %s", name, s.rack)
		} else if len(allowed) > 1 && !s.node.Placement.Spread && (s.node.ControllerOnly || s.node.Name != "" && a.Racks == 0) && !slices.Contains(guessed, name) {
			guessed = append(guessed, name)
		}
	}
	if guessed != nil {
		where := "spread evenly"
		if servers[0].node.ControllerOnly {
			where = "in " + strings.Join(racksOfServers(servers), ", ")
		}
		a.assumePlacef(flag, "no rule in the files spreads %s over the racks, and they are taken to be %s", inventory.ListSome(guessed), where)
	}
	return nil
}
