package model_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
)

func TestVotersStandWhereTheScenarioPutsThem(t *testing.T) {
	for cluster, want := range map[string][]model.Voter{
		"{controllers: 3}":                                                  {{}, {}, {}},
		"{racks: [a, b], controllers: 3}":                                   {{Rack: "a"}, {Rack: "b"}, {Rack: "a"}},
		"{racks: [a, b], controllers: {racks: [a, a, c]}}":                  {{Rack: "a"}, {Rack: "a"}, {Rack: "c"}},
		"{racks: [a, b], controllers: {combined: [3, 2]}}":                  {{Rack: "a", Broker: 3}, {Rack: "b", Broker: 2}},
		"{controllers: {combined: [1, 2], dedicated: 1, racks: [c]}}":       {{Broker: 1}, {Broker: 2}, {Rack: "c"}},
		"{racks: [a], controllers: {combined: [2]}, nodes: {2: {rack: b}}}": {{Rack: "b", Broker: 2}},
	} {
		s := parse(t, "cluster: "+cluster)
		assert.Equal(t, want, resolve(t, s).Voters, cluster)
		requireRoundTrip(t, s)
	}
}

func TestBrokerThatDiffersKeepsWhatItDoesNotName(t *testing.T) {
	s := parse(t, `
kafka: 3.9
cluster:
  disks: 2
  config: {log.flush.interval.messages: 10, replica.lag.time.max.ms: 9000}
  nodes:
    2: {kafka: 3.7, disks: 3, config: {log.flush.interval.messages: 1, broker.session.timeout.ms: 4000}, hardware: {startup: {process: 7s}}}
`)
	requireRoundTrip(t, s)
	setup := resolve(t, s)
	require.Len(t, setup.Nodes, 1)
	node := setup.Nodes[2]
	assert.Equal(t, "3.7", node.Release.Name)
	assert.Equal(t, 3, node.Disks)
	assert.Equal(t, 9*time.Second, node.Broker.ReplicaLagTimeMax)
	assert.EqualValues(t, 1, node.Topics["orders"].FlushMessages)
	assert.Equal(t, setup.Hardware.Disk, node.Hardware.Disk)
	assert.Equal(t, 7*time.Second, node.Hardware.Startup.Process)
	assert.Equal(t, setup.Broker.SessionTimeout, node.Broker.SessionTimeout, "the controller keeps the sessions")
	assert.Contains(t, strings.Join(setup.Warnings, "\n"), "broker.session.timeout.ms of broker 2")
}

func TestImpossibleTopologyIsRefusedAtItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"cluster:\n  controllers:\n    combined: [1, 4]":              "s.yaml:4: ",
		"cluster:\n  controllers:\n    combined: [1, 1]":              "s.yaml:4: ",
		"cluster:\n  controllers:\n    count: 3\n    racks: [a, b]":   "s.yaml:5: cluster.controllers has 2 racks for 3 controllers",
		"cluster:\n  controllers:\n    count: 3\n    combined: [1]":   "s.yaml:4: cluster.controllers has a count, and combined",
		"cluster:\n  controllers:\n    combined: [1]\n    racks: [a]": "s.yaml:5: cluster.controllers has racks for combined nodes",
		"cluster:\n  controllers: {}":                                 "s.yaml:3: cluster.controllers has no voter",
		"cluster:\n  controllers: 0":                                  "s.yaml:3: ",
		"cluster:\n  disks: 1000":                                     "s.yaml:3: ",
		"kafka: 2.8\ncluster:\n  controllers:\n    combined: [1]":     "s.yaml:5: cluster.controllers.combined needs KRaft",
		"cluster:\n  nodes:\n    4: {disks: 2}":                       "s.yaml:4: cluster.nodes names broker 4; want 1 to 3",
		"cluster:\n  nodes:\n    one: {disks: 2}":                     "s.yaml:4: cluster.nodes.one is not a broker's id",
		"cluster:\n  nodes:\n    1:\n      rack: a":                   "s.yaml:5: cluster.nodes.1.rack is given, and broker 2 has no rack",
		"cluster:\n  nodes:\n    1:\n      kafka: 2.6":                "s.yaml:5: cluster.nodes.1.kafka is ",
		"faults:\n- {at: 1s, kill: controller/2}":                     "s.yaml:3: ",
		"cluster: {disks: 2}\nfaults:\n- {at: 1s, wipe: disk/1/3}":    "s.yaml:4: ",
		"cluster: {disks: 2}\nfaults:\n- {at: 1s, kill: disk/1/2}":    "s.yaml:4: ",
		"faults:\n- {at: 1s, kill: broker/1, for: always}":            "s.yaml:3: ",
	} {
		s, err := model.ParseScenario("s.yaml", []byte("version: 1\n"+text))
		if err == nil {
			_, err = s.Resolve()
		}
		if assert.Error(t, err, text) {
			requireInputError(t, err, want)
		}
	}
}

func TestMisconfiguredInternalTopicRunsAndIsTold(t *testing.T) {
	for text, want := range map[string]string{
		"cluster: {config: {offsets.topic.replication.factor: 4}}":                                                          "never",
		"cluster: {brokers: 2}\ntopics: {orders: {replicas: 2}}":                                                            "is lowered from 3 to 2",
		"kafka: 3.6\ncluster: {config: {min.insync.replicas: 2, offsets.topic.replication.factor: 1}}":                      "no group can form",
		"cluster: {config: {transaction.state.log.replication.factor: 4}}\nproducers: {p: {config: {transactional.id: t}}}": "never",
	} {
		assert.Contains(t, strings.Join(setupOf(t, text).Warnings, "\n"), want, text)
	}
}
