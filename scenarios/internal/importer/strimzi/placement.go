package strimzi

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kafkasim/kafkasim/scenarios/internal/importer/inventory"
	"github.com/kafkasim/kafkasim/scenarios/internal/importer/yamldoc"
)

const (
	zoneLabel = "topology.kubernetes.io/zone"
	hostLabel = "kubernetes.io/hostname"
	required  = "requiredDuringSchedulingIgnoredDuringExecution"
)

// scheduler reads the rules by which Kubernetes places one cluster's pods in zones.
type scheduler struct {
	rackLabel string // spec.kafka.rack.topologyKey, unless that makes each host a rack
	pods      []*podSet
}

func (s scheduler) isZone(label string) bool {
	if s.rackLabel != "" && strings.EqualFold(label, s.rackLabel) {
		return true
	}
	return strings.EqualFold(label, zoneLabel) || strings.EqualFold(label, "failure-domain.beta.kubernetes.io/zone")
}

// placement reads the rules of some pods. A rule that is only preferred binds nothing, so it does not count.
func (s scheduler) placement(own *podSet) inventory.Placement {
	p := s.nodeAffinity(own)
	note := func(rule *yamldoc.Tree) {
		if !p.Given() {
			p.From = own.template.With(rule).Source()
		}
	}
	for _, rule := range s.zoneRules(own, "topologySpreadConstraints") {
		note(rule)
		selected := s.selected(own, rule)
		if !slices.Contains(selected, own) || strings.EqualFold(rule.Get("whenUnsatisfiable").String(), "ScheduleAnyway") {
			continue
		}
		// A rule that counts the pods of several pools together can still leave every controller in one zone.
		p.Spread = p.Spread || len(selected) == 1 && rule.Get("maxSkew").String() == "1"
		least, _ := strconv.Atoi(rule.Get("minDomains").String()) // without a number the rule demands none
		p.Least = max(p.Least, least)
	}
	for _, rule := range s.zoneRules(own, "affinity", "podAntiAffinity", required) {
		note(rule)
		p.Spread = p.Spread || slices.Contains(s.selected(own, rule), own)
	}
	for _, rule := range s.affinities(own) {
		note(rule)
		// The pods can run only in the zones of the pods that the rule selects.
		selected := s.selected(own, rule)
		p.Together = p.Together || len(selected) > 0 && !slices.ContainsFunc(selected, func(other *podSet) bool { return !s.attractsItself(other) })
		if zones := s.namedZones(selected); zones != nil && p.Zones == nil {
			p.Zones = zones
		} else if both := commonZones(p.Zones, zones); len(both) > 0 {
			p.Zones = both
		}
		p.Spread = p.Spread && len(selected) > 0 // no file says in how many zones the pods of another application run
	}
	return p
}

// zoneRules returns the rules at a path of a pod's template that go by the zone.
func (s scheduler) zoneRules(pods *podSet, path ...string) []*yamldoc.Tree {
	return slices.DeleteFunc(slices.Clone(pods.template.Get(path...).List()), func(rule *yamldoc.Tree) bool { return !s.isZone(rule.Get("topologyKey").String()) })
}

// affinities returns the rules that keep some pods in the zones of others. Pods that share a host share its zone too.
func (s scheduler) affinities(pods *podSet) []*yamldoc.Tree {
	return slices.DeleteFunc(slices.Clone(pods.template.Get("affinity", "podAffinity", required).List()), func(rule *yamldoc.Tree) bool {
		key := rule.Get("topologyKey").String()
		return !s.isZone(key) && !strings.EqualFold(key, hostLabel)
	})
}

// attractsItself reports whether every pod of a set must join the first, which Kubernetes may put in any zone.
func (s scheduler) attractsItself(pods *podSet) bool {
	return slices.ContainsFunc(s.affinities(pods), func(rule *yamldoc.Tree) bool { return slices.Contains(s.selected(pods, rule), pods) })
}

// selected returns the pods that one of own's rules selects.
func (s scheduler) selected(own *podSet, rule *yamldoc.Tree) []*podSet {
	return slices.DeleteFunc(slices.Clone(s.pods), func(other *podSet) bool { return !selects(rule, own.labels, other.labels) })
}

// namedZones returns the zones to which node affinity keeps some pods, or nil if any of the pods may run anywhere.
func (s scheduler) namedZones(sets []*podSet) (zones []inventory.Entry) {
	for _, pods := range sets {
		own := s.nodeAffinity(pods).Zones
		if len(own) == 0 {
			return nil
		}
		zones = append(zones, own...)
	}
	return zones
}

func commonZones(zones, others []inventory.Entry) []inventory.Entry {
	return slices.DeleteFunc(slices.Clone(zones), func(zone inventory.Entry) bool {
		return !slices.ContainsFunc(others, func(other inventory.Entry) bool { return other.Value == zone.Value })
	})
}

// nodeAffinity returns the zones that any of the terms admits. A term admits what all its expressions do.
func (s scheduler) nodeAffinity(pods *podSet) (p inventory.Placement) {
	terms := pods.template.At("affinity", "nodeAffinity", required, "nodeSelectorTerms")
	for i, term := range terms.List() {
		zones, excluded := s.termZones(terms.With(term))
		if zones == nil && (excluded == nil || len(terms.List()) > 1) {
			return inventory.Placement{}
		}
		if p.Zones, p.Excluded = append(p.Zones, zones...), excluded; i == 0 {
			p.From = terms.With(term).Source()
		}
	}
	if len(p.Zones) > 0 {
		p.Excluded = nil
	}
	return p
}

func (s scheduler) termZones(term yamldoc.Document) (zones []inventory.Entry, excluded []string) {
	for _, expression := range term.Get("matchExpressions").List() {
		if !s.isZone(expression.Get("key").String()) {
			continue
		}
		var named []inventory.Entry
		for _, value := range expression.Get("values").List() {
			named = append(named, inventory.Entry{Value: value.String(), From: term.With(value).Source()})
		}
		switch operator := strings.ToLower(expression.Get("operator").String()); {
		case operator == "notin":
			for _, zone := range named {
				excluded = append(excluded, zone.Value)
			}
		case operator == "in" && zones == nil:
			zones = named
		case operator == "in":
			zones = commonZones(zones, named)
		}
	}
	return slices.DeleteFunc(zones, func(zone inventory.Entry) bool { return slices.Contains(excluded, zone.Value) }), excluded
}
