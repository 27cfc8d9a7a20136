package scenarios_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios"
	"github.com/kafkasim/kafkasim/scenarios/simtest"
)

func TestWritesAndReadsContinuePauseOrStop(t *testing.T) {
	const continues, pauses, stops = model.ServiceContinues, model.ServicePauses, model.ServiceStops
	for name, c := range map[string]struct {
		text          string
		writes, reads model.Service
	}{
		"no fault":                        {"", continues, continues},
		"a long linger":                   {"producers: {p: {config: {linger.ms: 1500}}}", continues, continues},
		"a controlled shutdown":           {"faults: [{at: 10s, stop: leader(orders/0)}]", continues, continues},
		"a leader's death":                {"faults: [{at: 10s, kill: leader(orders/0)}]", pauses, pauses},
		"a broker that never returns":     {"faults: [{at: 10s, kill: leader(orders/0), for: forever}]", pauses, pauses},
		"with no controller":              {"faults: [{at: 5s, kill: controller}, {at: 10s, kill: leader(orders/0)}]", stops, stops},
		"the only replica, for ever":      {"topics: {orders: {replicas: 1}}\nfaults: [{at: 10s, kill: leader(orders/0), for: forever}]", stops, stops},
		"a wait for the client's timeout": {"faults: [{at: 10s, power-loss: leader(orders/0), for: 20s}]", pauses, pauses},
		"a fault that has no part in it": {
			"cluster: {brokers: 4, config: {offsets.topic.replication.factor: 4}}\ngroups: {}\nfaults: [{at: 10s, kill: leader(orders/0)}, {at: 11s, pause: broker/4, for: 1s}]", pauses, pauses,
		},
		"nothing is offered meanwhile": {"producers: {p: {records: 50}}\nfaults: [{at: 10s, power-loss: brokers}]", stops, stops},
		"records wait, and are then lost": {
			"producers: {p: {config: {acks: 1}}}\nfaults: [{at: 10s, isolate: leader(orders/0), for: 20s}]", continues, stops,
		},
		"the owner is busy with another partition": {`kafka: "2.3"
duration: 12m
topics: {orders: {partitions: 2}}
producers:
  a: {partition: 0, records: 10, start: 20s, rate: 100000, config: {linger.ms: 100}}
  b: {partition: 1, records: 10, start: 20s, rate: 100000, config: {linger.ms: 100}}
groups: {g: {members: 2, processing: 60s, config: {auto.offset.reset: earliest}}}
faults: [{at: 1s, stop: consumer/g/2, for: 90s}]`, continues, continues},
		"acks=0 into a dead socket": {
			"topics: {orders: {replicas: 1}}\nproducers: {p: {config: {acks: 0}}}\nfaults: [{at: 10s, power-loss: leader(orders/0)}]", stops, stops,
		},
	} {
		simtest.Each(t, load(t, "version: 1\n"+c.text, scenarios.LoadOptions{}), 5, func(run *model.RunReport) {
			assert.Equal(t, [2]model.Service{c.writes, c.reads}, [2]model.Service{run.Writes, run.Reads}, name)
			assert.NotEqual(t, model.Violated, run.Verdict, name)
			assert.Equal(t, c.writes == continues, run.Metrics.WithoutAcks == 0, name)
			if c.writes == stops {
				assert.Greater(t, time.Duration(run.Metrics.WithoutAcks)*time.Microsecond, 40*time.Second, name)
			}
		})
	}
}

func TestProducerThatKnowsNoBrokerBlocksOnlyIfItRebootstraps(t *testing.T) {
	const text = `version: 1
cluster: {brokers: 1}
producers: {checkout: {rate: 2, arrivals: even, config: {delivery.timeout.ms: 3000, request.timeout.ms: 2000}}}
groups: {}
duration: 30s
faults: [{at: 5s, kill: broker/1, for: 12s}]
`
	for strategy, failed := range map[string][2]int64{"rebootstrap": {0, 3}, "none": {20, 30}} {
		simtest.Each(t, load(t, text, scenarios.LoadOptions{Set: []string{"producer:metadata.recovery.strategy=" + strategy}}), 5, func(run *model.RunReport) {
			assert.GreaterOrEqual(t, run.Counts.Failed+run.Counts.Unknown, failed[0], strategy)
			assert.LessOrEqual(t, run.Counts.Failed+run.Counts.Unknown, failed[1], strategy)
		})
	}
}

func TestHarmlessFaultThatLastsExcusesNoBug(t *testing.T) {
	const text = `version: 1
cluster: {brokers: 4, controllers: 3, config: {min.insync.replicas: 3, transaction.state.log.num.partitions: 1}}
producers: {checkout: {rate: 10, config: {transactional.id: checkout}}}
groups: {}
duration: 4s
bug: forget-prepared
faults:
  - {at: 1s, stop: follower(orders/0), for: 1s}
  - {at: 3s, stop: follower(orders/0)}
`
	for _, fault := range []string{"clock-jump: broker/1, by: 1ms", "slow: broker/1, by: 1ms", "slow-disk: brokers, by: 1ms", "pause: controller/3"} {
		run, err := scenarios.Run(load(t, text+"  - {at: 3900ms, "+fault+", for: forever}", scenarios.LoadOptions{}), 1000041, scenarios.RunOptions{})
		require.NoError(t, err)
		assert.Equal(t, model.Violated, run.Verdict, fault)
	}
}

func TestRecordsOfAProducerThatNeverReturnsFailForThat(t *testing.T) {
	run, err := scenarios.Run(load(t, "version: 1\nfaults: [{at: 5s, kill: producer/checkout, for: forever}]", scenarios.LoadOptions{}), 1, scenarios.RunOptions{})
	require.NoError(t, err)
	require.Len(t, run.Failures, 1)
	assert.Equal(t, model.CauseProducerDown, run.Failures[0].Cause)
}

func TestResetConnectionToAnEnsembleCostsNoSession(t *testing.T) {
	const text = `version: 1
kafka: "2.4"
cluster: {controllers: 5, config: {zookeeper.session.timeout.ms: 3000}}
hardware: {network: cross-region}
duration: 20s
faults: [{at: 5s, reset: brokers, from: [controllers]}]
`
	simtest.Each(t, load(t, text, scenarios.LoadOptions{}), 10, func(run *model.RunReport) { assert.Zero(t, run.Metrics.Elections) })
}
