package scenarios_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios"
)

func TestLibrdkafkaTakesTheTopicPrefix(t *testing.T) {
	const text = `version: 1
producers: {p: {client: librdkafka, config: {topic.acks: 1, topic.message.timeout.ms: 9000, topic.compression.level: 3}}}
groups: {g: {client: librdkafka, config: {topic.auto.offset.reset: smallest}}}
`
	setupWith := func(set ...string) *model.Setup {
		m, err := load(t, text, scenarios.LoadOptions{Set: set}).Model()
		require.NoError(t, err)
		setup, err := m.Resolve()
		require.NoError(t, err)
		return setup
	}
	for _, setup := range []*model.Setup{setupWith(), setupWith("client=kafka-python")} {
		assert.Equal(t, model.AcksLeader, setup.Producers[0].Config.Acks)
		assert.Equal(t, model.ResetEarliest, setup.Groups[0].Config.AutoOffsetReset)
	}
	assert.Equal(t, 9*time.Second, setupWith().Producers[0].Config.DeliveryTimeout)
	assert.Contains(t, setupWith().NotModelled, "topic.compression.level")
	assert.Equal(t, model.AcksAll, setupWith("acks=all").Producers[0].Config.Acks)
	assert.Equal(t, model.AcksNone, setupWith("topic.request.required.acks=0").Producers[0].Config.Acks)
}

func TestExplainUsesTheLibrarysOwnNames(t *testing.T) {
	for producers, want := range map[string][]string{
		"p: {config: {acks: 1}}":                     {"acks=all"},
		"p: {client: sarama}":                        {"Producer.RequiredAcks=WaitForAll"},
		"p: {client: kafkajs, config: {acks: 1}}":    {"acks=-1"},
		"p: {client: sarama}, q: {client: kafka-go}": {"Producer.RequiredAcks=WaitForAll", "RequiredAcks=RequireAll"},
	} {
		report := explained(t, written(t, "own.yaml", "duration: 30s\ngroups: {}\nproducers: {"+producers+"}\nfaults: [{at: 2s, isolate: leader(orders/0), for: 20s}]"))
		trial := report.Stories[0].Trials[0]
		assert.Equal(t, want, trial.Changes, producers)
		assert.True(t, trial.Prevents, producers)
	}
}
