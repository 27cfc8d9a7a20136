package compose

import (
	"regexp"

	"github.com/kafkasim/kafkasim/scenarios/internal/importer/inventory"
)

// Swarm has no label of its own for a zone, so the usual names count.
const zoneLabel = `(?i)^(?:node|engine)\.labels\.(?:[\w.-]*[._/-])?(?:zone|az|rack|dc|datacenter)`

var (
	zoneConstraint = regexp.MustCompile(zoneLabel + `\s*(==|!=)\s*(\S+)$`)
	zonePreference = regexp.MustCompile(zoneLabel + `$`)
)

// placement reads the zones of a service from deploy.placement.
func (p *project) placement(s service) (place inventory.Placement) {
	constraints := s.get("deploy", "placement", "constraints")
	for _, item := range constraints.List() {
		e := p.text(constraints.With(item))
		switch m := zoneConstraint.FindStringSubmatch(e.Value); {
		case m == nil:
			p.LeaveOutf("service %s: a placement constraint that names no zone", s.name)
		case m[1] == "==":
			e.Value = m[2]
			place.Zones, place.From = []inventory.Entry{e}, e.From
		default:
			place.Excluded, place.From = append(place.Excluded, m[2]), e.From
		}
	}
	preferences := s.get("deploy", "placement", "preferences")
	for _, item := range preferences.List() {
		if zonePreference.MatchString(item.Get("spread").String()) && !place.Given() {
			place.From = preferences.With(item).Source()
		}
	}
	return place
}
