package importer

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/model/conf"
)

func voterRacks(t *testing.T, d *model.Deployment) string {
	t.Helper()
	setup, err := d.Scenario.Resolve()
	require.NoError(t, err)
	var racks []string
	for _, v := range setup.Voters {
		racks = append(racks, v.Rack)
	}
	return strings.Join(racks, ",")
}

func assumes(d *model.Deployment, words string) bool {
	return slices.ContainsFunc(d.Assumptions, func(a model.Assumption) bool { return strings.Contains(a.Text, words) })
}

func TestSchedulingRulesGoByWhatTheySelect(t *testing.T) {
	const (
		zone     = "topologyKey: topology.kubernetes.io/zone"
		required = "requiredDuringSchedulingIgnoredDuringExecution"
		own      = "{matchLabels: {strimzi.io/pool-name: voters}}"
	)
	spread := func(selector string) string {
		return "topologySpreadConstraints: [{maxSkew: 1, " + zone + ", labelSelector: " + selector + "}]"
	}
	affinity := func(kind, key, selector string) string {
		return "affinity: {" + kind + ": {" + required + ": [{" + key + ", labelSelector: " + selector + "}]}}"
	}
	pool := func(name, role, pod string) string {
		return fmt.Sprintf("---\n{apiVersion: kafka.strimzi.io/v1, kind: KafkaNodePool, metadata: {name: %s, labels: {strimzi.io/cluster: c}}, "+
			"spec: {replicas: 3, roles: [%s], template: {pod: {%s}}}}\n", name, role, pod)
	}
	in := func(zones string) string {
		return "affinity: {nodeAffinity: {" + required + ": {nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [" + zones + "]}]}]}}}"
	}
	for name, c := range map[string]struct {
		rule, racks string
		guessed     bool
	}{
		"its own pool":                {spread(own), "x,y,z", false},
		"its role":                    {spread("{matchLabels: {strimzi.io/controller-role: 'true'}}"), "x,y,z", false},
		"a label of its template":     {"metadata: {labels: {tier: quorum}}, " + spread("{matchLabels: {tier: quorum}}"), "x,y,z", false},
		"its pool by matchLabelKeys":  {spread("{}, matchLabelKeys: [strimzi.io/pool-name]"), "x,y,z", false},
		"another pool":                {spread("{matchLabels: {strimzi.io/pool-name: data}}"), "x,y,z", true},
		"two pools":                   {spread("{matchExpressions: [{key: strimzi.io/pool-name, operator: In, values: [voters, data]}]}"), "x,y,z", true},
		"every pool":                  {spread("{matchExpressions: [{key: strimzi.io/pool-name, operator: Exists}]}"), "x,y,z", true},
		"a label that no pod has":     {spread("{matchLabels: {tier: quorum}}"), "x,y,z", true},
		"away from each other":        {affinity("podAntiAffinity", zone, own), "x,y,z", false},
		"away from another app":       {affinity("podAntiAffinity", zone, "{matchLabels: {app: web}}"), "x,y,z", true},
		"beside each other":           {affinity("podAffinity", zone, own), "x,x,x", false},
		"on one host":                 {affinity("podAffinity", "topologyKey: kubernetes.io/hostname", own), "x,x,x", false},
		"beside a pool in one zone":   {affinity("podAffinity", zone, "{matchLabels: {strimzi.io/pool-name: pinned}}"), "z,z,z", false},
		"beside a pool in every zone": {affinity("podAffinity", zone, "{matchLabels: {strimzi.io/pool-name: data}}"), "x,y,z", true},
	} {
		t.Run(name, func(t *testing.T) {
			d := importFile(t, "k.yaml", pool("data", "broker", in("x, y, z"))+pool("pinned", "broker", in("z"))+pool("voters", "controller", c.rule))
			assert.Equal(t, c.racks, voterRacks(t, d))
			assert.Equal(t, c.guessed, assumes(d, "no rule in the files spreads the pods of pool voters"))
		})
	}
}

func TestZooKeeperObserversHaveNoVote(t *testing.T) {
	for name, c := range map[string]struct {
		variables, ofLast, racks string
		guessed                  bool
	}{
		"ZooKeeper's list":  {"ZOO_MY_ID: N, ZOO_SERVERS: 'server.1=a:1:2;3 server.2=b:1:2:participant;3 server.3=c:1:2:observer;3'", "", "r1,r2", false},
		"Confluent's list":  {"ZOOKEEPER_SERVER_ID: N, ZOOKEEPER_SERVERS: 'a:1:2;b:1:2:observer;c:1:2'", "", "r1,r3", false},
		"Bitnami's list":    {"ZOO_SERVER_ID: N, ZOO_SERVERS: 'c:1:2::3,b:1:2::2,a:1:2:observer::1'", "", "r2,r3", false},
		"a list of hosts":   {"ZOO_SERVERS: 'server.7=zk1:1:2 server.8=zk2:1:2 server.9=zk3:1:2:observer'", "", "r1,r2", false},
		"a peer type":       {"ZOOKEEPER_SERVER_ID: N", "ZOOKEEPER_PEER_TYPE: observer", "r1,r2", true},
		"no observer":       {"ZOO_MY_ID: N, ZOO_SERVERS: 'server.1=a:1:2 server.2=b:1:2 server.3=c:1:2'", "", "r1,r2,r3", false},
		"weights":           {"ZOO_MY_ID: N, ZOO_SERVERS: 'server.1=a:1:2 server.2=b:1:2 server.3=c:1:2', ZOO_CFG_EXTRA: weight.3=0", "", "r1,r2,r3", true},
		"no list of voters": {"ZOO_MY_ID: N", "", "r1,r2,r3", true},
	} {
		t.Run(name, func(t *testing.T) {
			text := "services:\n  k: {image: 'confluentinc/cp-kafka:7.6.0', scale: 3, environment: {KAFKA_BROKER_RACK: r1, KAFKA_ZOOKEEPER_CONNECT: 'zk1:1,zk2:1,zk3:1'}}\n"
			for i, more := range []string{"", "", c.ofLast} {
				text += fmt.Sprintf("  zk%d: {image: zookeeper, deploy: {placement: {constraints: [node.labels.zone==r%[1]d]}}, environment: {%s, %s}}\n",
					i+1, strings.Replace(c.variables, ": N", fmt.Sprint(": ", i+1), 1), more)
			}
			d := importFile(t, "compose.yml", text)
			assert.Equal(t, c.racks, voterRacks(t, d))
			assert.Equal(t, c.guessed, assumes(d, "one vote each"))
		})
	}
}

// The importer has its own list of the settings of which a scenario has one value, and that list must be the model's.
func TestASettingStaysWithItsBrokerWhereTheModelAllows(t *testing.T) {
	const release = "3.9"
	compared := 0
	for _, v := range conf.TableOf(model.RoleBroker, "", release).Effective(nil) {
		other := map[string]string{"true": "false", "false": "true"}[v.Text]
		if n := 0; other == "" {
			if _, err := fmt.Sscan(v.Text, &n); err != nil {
				continue
			}
			other = fmt.Sprint(n - 1)
		}
		s := model.DefaultScenario()
		s.Kafka, s.Cluster.Nodes = release, []model.Node{{Broker: 2, Config: model.Settings{v.Name: other}}}
		setup, err := s.Resolve()
		if err != nil {
			continue
		}
		d, err := importFiles(t, map[string]string{"1.properties": "node.id=1\n", "2.properties": "node.id=2\n" + v.Name + "=" + other + "\n"},
			[]string{"1.properties", "2.properties"}, Options{Set: []string{"kafka=" + release, "brokers=3"}})
		if err != nil { // the value is wrong for a whole cluster
			continue
		}
		compared++
		clusterWide := slices.ContainsFunc(setup.Warnings, func(warning string) bool { return strings.Contains(warning, v.Name+" of broker 2") })
		assert.Equal(t, clusterWide, len(d.Scenario.Cluster.Nodes) == 0, v.Name)
	}
	assert.Greater(t, compared, 30)
}
