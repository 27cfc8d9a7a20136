package engine

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
)

func parse(t *testing.T, text string) *model.Scenario {
	t.Helper()
	s, err := model.ParseScenario("test.yaml", []byte("version: 1\n"+text))
	require.NoError(t, err)
	_, err = s.Resolve()
	require.NoError(t, err)
	return s
}

func TestBlameNamesOnlyTheCause(t *testing.T) {
	for _, c := range []struct{ cause, scenario string }{
		{"the disk's fsync of 5s", "hardware: {network: cross-region, disk: {fsync: 5s}}\ncluster: {config: {min.insync.replicas: 2}}"},
		{"the network's jitter of 5s and the disk's fsync of 5s", "hardware: {network: {jitter: 5s}, disk: {fsync: 5s}}"},
		{"producer:request.timeout.ms=20", "hardware: {network: cross-region}\nproducers: {a: {config: {request.timeout.ms: 20}}, b: {config: {request.timeout.ms: 9000}}}"},
		{"producer:transaction.timeout.ms=1", "producers: {a: {config: {transactional.id: a, transaction.timeout.ms: 1}}}"},
		{"broker:broker.session.timeout.ms=2", "kafka: 3.9\ncluster: {config: {broker.session.timeout.ms: 2, broker.heartbeat.interval.ms: 1}}"},
		{"consumer:max.poll.interval.ms=1", "groups: {a: {config: {max.poll.interval.ms: 1}}, b: {config: {max.poll.interval.ms: 1}}}"},
		{"broker:message.max.bytes=1", "cluster: {config: {message.max.bytes: 1, num.partitions: 2}}\ntopics: {orders: {}}\nproducers: {a: {partition: 1}}"},
	} {
		bad, ok := errors.AsType[*model.InputError](Blame(parse(t, c.scenario), 1, ErrNotReady))
		require.True(t, ok, c.scenario)
		assert.Contains(t, bad.Message, "\nthe likely cause is "+c.cause+": ")
	}
}

func TestBlameLeavesWhatNoSettingExplains(t *testing.T) {
	assert.Same(t, ErrNotReady, Blame(parse(t, "hardware: {disk: hdd}\ncluster: {config: {min.insync.replicas: 2}}"), 1, ErrNotReady))
	panicked := errors.New("a bug in kafkasim")
	assert.Same(t, panicked, Blame(parse(t, "hardware: {disk: {fsync: 5s}}"), 1, panicked))
}
