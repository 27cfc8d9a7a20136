package anonymous

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios"
)

func TestNoTextOfTheUsersIsLeft(t *testing.T) {
	original, err := model.ParseScenario("HUSH.yaml", []byte(`# HUSH
version: 1
description: HUSH
kafka: 4.1.1
cluster:
  racks: [HUSH-a, HUSH-b]
  disks: 2
  controllers: {racks: [HUSH-b, HUSH-c, HUSH-a]}
  nodes: {3: {rack: HUSH-c, config: {ssl.key.password: HUSH}}}
  config:
    min.insync.replicas: 2
    metadata.log.dir: /HUSH
    group.consumer.assignors: com.HUSH.Assignor
    request.timeout.ms: HUSH
    listener.name.HUSH.plain.sasl.jaas.config: Module required password="HUSH";
    advertised.listeners: PLAINTEXT://HUSH:9092
    replica.selector.class: org.apache.kafka.HUSH.RackAwareReplicaSelector
topics:
  HUSH-in: {config: {cleanup.policy: "compact,delete"}}
  HUSH-out: {}
producers:
  HUSH-app: {keys: 5, config: {acks: all, transactional.id: "86753091", partitioner.class: com.HUSH.Partitioner, client.id: HUSH}}
  HUSH-go: {keys: 5, client: franz-go, config: {RequiredAcks: kgo.AllISRAcks()}}
groups:
  HUSH-group:
    topics: [HUSH-in]
    output: {topic: HUSH-out, config: {transactional.id: HUSH}}
    config:
      client.rack: HUSH-b
      request.timeout.ms: 7000 # the brokers' setting of this name has no effect, and this one has
      group.instance.id: HUSH
      partition.assignment.strategy: org.apache.kafka.clients.consumer.RoundRobinAssignor,com.HUSH.Own,86753092
faults:
  - {at: 5s, isolate: rack/HUSH-a, from: [producer/HUSH-app, consumer/HUSH-group/1], for: 1s}
  - {at: 7s, kill: coordinator(HUSH-group), for: 1s}
  - {at: 9s, kill: leader(HUSH-out/0), for: 1s}
variants:
  HUSH: {set: {acks: all}}
`))
	require.NoError(t, err)
	s, leftOut, err := Scenario(original)
	require.NoError(t, err)
	text, err := s.Marshal()
	require.NoError(t, err)
	assert.NotRegexp(t, `(?i)hush|8675309`, string(text))
	assert.Equal(t, []string{"group.consumer.assignors"}, leftOut)

	assert.Equal(t, model.Settings{"min.insync.replicas": "2", "metadata.log.dir": "directory-1", "replica.selector.class": "RackAwareReplicaSelector"}, s.Cluster.Config)
	assert.Equal(t, model.Settings{
		"client.rack": "rack-2", "request.timeout.ms": "7000", "group.instance.id": "id-2", "partition.assignment.strategy": "RoundRobinAssignor",
	}, s.Groups[0].Config)
	assert.Equal(t, "compact,delete", s.Topics[0].Config["cleanup.policy"])
	assert.Equal(t, "AllISRAcks", s.Producers[1].Config["RequiredAcks"])
	assert.Equal(t, "leader(topic-2/0)", s.Faults[2].Target.String())
	assert.Equal(t, "HUSH-in", original.Topics[0].Name)
}

func TestEveryStoryKeepsItsSettings(t *testing.T) {
	for _, name := range scenarios.CatalogNames() {
		text, err := scenarios.CatalogFile(name)
		require.NoError(t, err)
		original, err := model.ParseScenario(name, text)
		require.NoError(t, err)
		s, leftOut, err := Scenario(original)
		require.NoError(t, err, name)
		assert.Empty(t, leftOut, name)

		before, err := original.Resolve()
		require.NoError(t, err)
		after, err := s.Resolve()
		require.NoError(t, err)
		assert.Equal(t, before.Broker, after.Broker, name)
		for i := range before.Topics {
			assert.Equal(t, before.Topics[i].Config, after.Topics[i].Config, name)
		}
	}
}

// A field of free text that is new to a scenario would reach a link unchanged. Have Scenario replace it, and then list it here.
func TestEveryFieldOfFreeTextIsKnown(t *testing.T) {
	found := map[string]bool{}
	var walk func(owner string, typ reflect.Type)
	walk = func(owner string, typ reflect.Type) {
		switch kind := typ.Kind(); {
		case typ == reflect.TypeFor[string]():
			found[owner] = true
		case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map:
			walk(owner, typ.Elem())
		case kind == reflect.Struct && !slices.Contains([]string{"Replay", "Variant", "Expectation"}, typ.Name()):
			for field := range typ.Fields() {
				if field.IsExported() {
					walk(typ.Name()+"."+field.Name, field.Type)
				}
			}
		}
	}
	walk("", reflect.TypeFor[model.Scenario]())
	for _, known := range strings.Fields(`Scenario.Description Scenario.Kafka Cluster.Racks Cluster.Config Controllers.Racks Node.Kafka Node.Rack Node.Config
		Topic.Name Topic.Config Producer.Name Producer.Topic Producer.Config Group.Name Group.Topics Group.Config Output.Topic Output.Config
		Fault.Config Fault.Kafka Target.Name`) {
		assert.True(t, found[known], known)
		delete(found, known)
	}
	assert.Empty(t, found)
}

func TestCommonFileName(t *testing.T) {
	for _, name := range []string{".", "docker-compose.override.yml", "application-prod.yaml", "server-1.properties", "main.tf"} {
		assert.True(t, CommonFileName(name), name)
	}
	for _, name := range []string{"hunter2.properties", "server-8675309.properties", "-server.properties", "server properties", "1-2-3-4-5-6.yml"} {
		assert.False(t, CommonFileName(name), name)
	}
}
