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
	pools     int
}

func (s scheduler) isZone(label string) bool {
	if s.rackLabel != "" && strings.EqualFold(label, s.rackLabel) {
		return true
	}
	return strings.EqualFold(label, zoneLabel) || strings.EqualFold(label, "failure-domain.beta.kubernetes.io/zone")
}

// placement reads a template.pod. A rule that is only preferred binds nothing, so it does not count as a spread.
func (s scheduler) placement(pod yamldoc.Document) inventory.Placement {
	p := s.nodeAffinity(pod.At("affinity", "nodeAffinity", required, "nodeSelectorTerms"))
	note := func(rule *yamldoc.Tree, binding bool) {
		if !p.Given() {
			p.From = pod.With(rule).Source()
		}
		p.Spread = p.Spread || binding && s.selectsOnePool(rule.Get("labelSelector"))
	}
	for _, rule := range pod.Get("topologySpreadConstraints").List() {
		if s.isZone(rule.Get("topologyKey").String()) {
			note(rule, rule.Get("maxSkew").String() == "1" && !strings.EqualFold(rule.Get("whenUnsatisfiable").String(), "ScheduleAnyway"))
			least, _ := strconv.Atoi(rule.Get("minDomains").String()) // without a number the rule demands none
			p.Least = max(p.Least, least)
		}
	}
	for _, rule := range pod.Get("affinity", "podAntiAffinity", required).List() {
		if s.isZone(rule.Get("topologyKey").String()) {
			note(rule, true)
		}
	}
	return p
}

// nodeAffinity returns the zones that any of the terms admits. A term admits what all its expressions do.
func (s scheduler) nodeAffinity(terms yamldoc.Document) (p inventory.Placement) {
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
			zones = slices.DeleteFunc(zones, func(zone inventory.Entry) bool {
				return !slices.ContainsFunc(named, func(other inventory.Entry) bool { return other.Value == zone.Value })
			})
		}
	}
	return slices.DeleteFunc(zones, func(zone inventory.Entry) bool { return slices.Contains(excluded, zone.Value) }), excluded
}

// selectsOnePool reports whether a rule counts a pool's pods apart from those of the others. A rule that
// spreads all the cluster's pods together can still leave every controller in one zone.
func (s scheduler) selectsOnePool(selector *yamldoc.Tree) bool {
	var labels []string
	for _, pair := range selector.Get("matchLabels").Map() {
		labels = append(labels, pair.Key)
	}
	for _, expression := range selector.Get("matchExpressions").List() {
		labels = append(labels, expression.Get("key").String())
	}
	return slices.ContainsFunc(labels, func(label string) bool {
		ofCluster := slices.Contains([]string{"strimzi.io/cluster", "strimzi.io/name", "strimzi.io/kind", "strimzi.io/component-type"}, label)
		return s.pools <= 1 || !ofCluster && !strings.HasPrefix(label, "app.kubernetes.io/")
	})
}
