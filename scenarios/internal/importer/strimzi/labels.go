package strimzi

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/kafkasim/kafkasim/scenarios/internal/importer/inventory"
	"github.com/kafkasim/kafkasim/scenarios/internal/importer/yamldoc"
)

// This file tells which of a cluster's pods a scheduling rule selects.

// podSet is the pods of one pool, or the ZooKeeper servers.
type podSet struct {
	node     *inventory.Node
	template yamldoc.Document // template.pod
	labels   labels
}

// labels has the values by their keys, which are in lower case.
type labels map[string]string

// newPodSet gives some pods the labels of their resource and their template, and those that Strimzi adds.
// The component is kafka or zookeeper.
func newPodSet(n *inventory.Node, template yamldoc.Document, h home, component string) *podSet {
	own := labels{}
	for _, pair := range slices.Concat(h.pool.Get("metadata", "labels").Map(), template.Get("metadata", "labels").Map()) {
		own[strings.ToLower(pair.Key)] = pair.String()
	}
	cluster, pool := cmp.Or(h.cluster, h.pool.cluster), component
	if n.Pool {
		pool = h.pool.name
	}
	own["strimzi.io/cluster"], own["strimzi.io/name"], own["strimzi.io/kind"] = cluster, cluster+"-"+component, kindKafka
	own["strimzi.io/component-type"], own["strimzi.io/controller"], own["strimzi.io/controller-name"] = component, "strimzipodset", cluster+"-"+pool
	own["app.kubernetes.io/name"], own["app.kubernetes.io/instance"] = component, cluster
	own["app.kubernetes.io/part-of"], own["app.kubernetes.io/managed-by"] = "strimzi-"+cluster, "strimzi-cluster-operator"
	if component == kafkaComponent {
		own["strimzi.io/pool-name"] = pool
		own["strimzi.io/broker-role"] = strconv.FormatBool(!n.ControllerOnly)
		own["strimzi.io/controller-role"] = strconv.FormatBool(n.ControllerOnly || n.Combined())
	}
	return &podSet{n, template, own}
}

// selects reports whether a rule of the pods with the labels own selects the pods with the labels other.
// As in Kubernetes, a rule without a selector selects no pod, and an empty selector selects every pod.
func selects(rule *yamldoc.Tree, own, other labels) bool {
	selector := rule.Get("labelSelector")
	if selector == nil || selector.Null {
		return false
	}
	for _, pair := range selector.Get("matchLabels").Map() {
		if !other.hasOneOf(pair.Key, []*yamldoc.Tree{pair}) {
			return false
		}
	}
	for _, key := range rule.Get("matchLabelKeys").List() {
		if name := strings.ToLower(key.String()); own[name] != "" && own[name] != other[name] {
			return false
		}
	}
	return !slices.ContainsFunc(selector.Get("matchExpressions").List(), func(expression *yamldoc.Tree) bool { return !other.satisfy(expression) })
}

func (l labels) hasOneOf(key string, values []*yamldoc.Tree) bool {
	own, has := l[strings.ToLower(key)]
	return has && slices.ContainsFunc(values, func(value *yamldoc.Tree) bool { return strings.EqualFold(value.String(), own) })
}

func (l labels) satisfy(expression *yamldoc.Tree) bool {
	key, values := expression.Get("key").String(), expression.Get("values").List()
	_, has := l[strings.ToLower(key)]
	switch strings.ToLower(expression.Get("operator").String()) {
	case "in":
		return l.hasOneOf(key, values)
	case "notin":
		return !l.hasOneOf(key, values)
	case "exists":
		return has
	case "doesnotexist":
		return !has
	}
	return false
}
