package scenarios_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/reports"
	"github.com/kafkasim/kafkasim/scenarios"
)

// soundCluster has three replicas with a min ISR of 2, and a group that skips nothing.
func soundCluster() map[string]string {
	return map[string]string{
		"server.properties":   "default.replication.factor=3\nmin.insync.replicas=2\n",
		"consumer.properties": "group.id=billing\nauto.offset.reset=earliest\n",
	}
}

func replayOperation(t *testing.T, incident string, seed model.Seed, set ...string) *model.RunReport {
	t.Helper()
	run, _, err := scenarios.RunIncident(writeDeployment(t, soundCluster()), incident, seed, scenarios.IncidentOptions{
		Import: scenarios.ImportOptions{Set: set}, Run: scenarios.RunOptions{SkipPorcupine: true},
	})
	require.NoError(t, err)
	return run
}

func faultsWith(run *model.RunReport, verb model.Verb) []model.AppliedFault {
	return slices.DeleteFunc(slices.Clone(run.Faults), func(f model.AppliedFault) bool { return f.Verb != verb })
}

func TestASoundClusterComesThroughEveryOperation(t *testing.T) {
	skipIfShort(t)
	for _, incident := range []string{"rolling-upgrade", "broker-replacement", "add-partitions", "rolling-deploy"} {
		for _, set := range [][]string{nil, {"brokers=4", "controllers=5", "partitions=2"}, {"kafka=2.8", "acks=all"}, {"group.protocol=consumer"}, {"group.instance.id=billing"}} {
			c, row := checkStayUp(t, incident, soundCluster(), set...)
			assert.True(t, c.Passed(), "%s with %v: %s", incident, set, checkupText(t, c))
			assert.Zero(t, row.RunsHarmed, "%s with %v", incident, set)
			assert.Positive(t, row.Counts.Acked)
		}
	}
}

func TestCheckFixesAnOperation(t *testing.T) {
	skipIfShort(t)
	for _, c := range []struct {
		name, incident string
		set            []string
		loses, stops   bool
		says, fix      string
	}{
		{"two replicas", "rolling-upgrade", []string{"replicas=2", "min.insync.replicas=1"}, true, true, "a partition of orders has its only in-sync replica on", "replicas=3"},
		{"two replicas of the offsets", "rolling-upgrade", []string{"offsets.topic.replication.factor=2", "min.insync.replicas=1"}, false, true,
			"a partition of __consumer_offsets has its only in-sync replica on", "offsets.topic.replication.factor=3"},
		{"acks=1", "rolling-upgrade", []string{"acks=1"}, true, false, "before its successor had copied it", "acks=all"},
		{"one replica", "broker-replacement", []string{"replicas=1"}, true, true, "reassign orders/0 to [2] did not finish", "replicas=3"},
		{"a min ISR of every replica", "broker-replacement", []string{"brokers=4", "min.insync.replicas=3"}, false, true, "writes STOP in 6 of 6 runs", "min.insync.replicas=2"},
		{"the default reset", "add-partitions", []string{"auto.offset.reset=latest"}, true, false, "Consumer groups skip records in add-partitions.", "auto.offset.reset=earliest"},
	} {
		t.Run(c.name, func(t *testing.T) {
			checkup, err := scenarios.Check(t.Context(), writeDeployment(t, soundCluster()), scenarios.CheckOptions{
				Import: scenarios.ImportOptions{Set: c.set}, Only: []string{c.incident}, Survive: []string{c.incident}, StayUp: []string{c.incident}, Seeds: 6,
			})
			require.NoError(t, err)
			row := checkup.Rows[0]
			assert.False(t, checkup.Passed())
			assert.Equal(t, []bool{true, c.loses, c.stops}, []bool{row.Sound(), row.RunsHarmed > 0, row.Stops()})
			assert.Contains(t, checkupText(t, checkup), c.says)
			assert.Equal(t, c.fix, provedFix(t, row))
			assert.Zero(t, row.Fix.Same.RunsUnfinished+row.Fix.Fresh.RunsUnfinished)
		})
	}
}

func TestAnUpgradeSaysWhichReleaseItGoesTo(t *testing.T) {
	skipIfShort(t)
	newest := model.Releases()[len(model.Releases())-1]
	for says, files := range map[string]map[string]string{
		"from Kafka 3.9 to 4.0, the next release":                    composeOf("image: 'apache/kafka:3.9.1', scale: 3"),
		"only restarted, on Kafka " + newest + " again":              soundCluster(),
		"on Kafka 3.9 again, since later releases have no ZooKeeper": composeOf("image: 'bitnami/kafka:3.9', scale: 3, environment: {KAFKA_CFG_ZOOKEEPER_CONNECT: 'z:2181'}"),
	} {
		_, row := checkStayUp(t, "rolling-upgrade", files, "replicas=3")
		assert.Contains(t, row.Notes[0], says)
	}
}

func TestTheFailureOfAnUpgradeMeetsAnotherReplicasRestart(t *testing.T) {
	skipIfShort(t)
	for seed := range model.Seed(4) {
		run := replayOperation(t, "rolling-upgrade", seed, "kafka=4.1", "brokers=5", "controllers=3", "partitions=4")
		upgrades, failure := faultsWith(run, model.Upgrade), faultsWith(run, model.PowerLoss)[0]
		require.Len(t, upgrades, 8)
		assert.Zero(t, run.Metrics.RefusedOperations+run.Metrics.UnfinishedOperations)
		restarts := slices.DeleteFunc(faultsWith(run, model.Stop), func(f model.AppliedFault) bool { return f.Ended < failure.At || f.At > failure.Ended })
		require.Len(t, restarts, 1, "the roll waits for the failed broker")
		assert.Less(t, restarts[0].At, failure.At)
		assert.NotEqual(t, failure.Struck, restarts[0].Struck)
		assert.Contains(t, run.History.Partitions[failure.Target.Index].Replicas, model.BrokerID(restarts[0].Target.Index))
	}
}

func TestAWaitForARestartIsAPauseThatTheRowExplains(t *testing.T) {
	c, row := checkStayUp(t, "rolling-upgrade", soundCluster())
	assert.Equal(t, model.ServiceStops, replayOperation(t, "rolling-upgrade", 1).Writes)
	assert.Equal(t, model.ServicePauses, row.Writes)
	assert.Contains(t, checkupText(t, c), "a slower restart can make this pause longer")
}

func TestAnUpgradeEmptiesTheDisksThatContainersDoNotKeep(t *testing.T) {
	skipIfShort(t)
	files := composeOf("image: 'apache/kafka:4.1.0', scale: 3")
	run, _, err := scenarios.RunIncident(writeDeployment(t, files), "rolling-upgrade", 1, scenarios.IncidentOptions{})
	require.NoError(t, err)
	assert.Len(t, faultsWith(run, model.Wipe), 3)
	assert.Empty(t, faultsWith(replayOperation(t, "rolling-upgrade", 1), model.Wipe))
}

func TestABrokerIsReplacedInBothWays(t *testing.T) {
	skipIfShort(t)
	moved, emptied := replayOperation(t, "broker-replacement", 1, "brokers=4"), replayOperation(t, "broker-replacement", 2, "brokers=4")
	assert.Equal(t, model.Never, moved.Faults[0].Ended)
	assert.Equal(t, []model.BrokerID{4, 2, 3}, faultsWith(moved, model.Reassign)[0].To)
	assert.Less(t, emptied.Faults[0].Ended, model.Never)
	assert.Len(t, faultsWith(emptied, model.ElectPreferred), 1)

	c, _ := checkStayUp(t, "broker-replacement", soundCluster())
	assert.Contains(t, checkupText(t, c), "a reassignment is not rehearsed")
}

func TestKeysThatLoseTheirOrderAreNamedBesideAPass(t *testing.T) {
	skipIfShort(t)
	c, row := checkStayUp(t, "add-partitions", soundCluster())
	assert.Positive(t, row.KeyReordered)
	assert.Nil(t, row.Fix)
	assert.Contains(t, checkupText(t, c), "PASSED: neither writes nor reads stop under add-partitions. Keys can lose their order in add-partitions.")
}

func TestAGroupThatHearsOfNewPartitionsFirstIsNotCalledSafe(t *testing.T) {
	skipIfShort(t)
	_, row := checkStayUp(t, "add-partitions", soundCluster(), "group.protocol=consumer", "auto.offset.reset=latest")
	assert.Zero(t, row.RunsHarmed)
	assert.Contains(t, row.Caveat, "without auto.offset.reset=earliest")
	_, row = checkStayUp(t, "add-partitions", soundCluster(), "group.protocol=consumer")
	assert.Empty(t, row.Caveat)
}

func TestADeployRestartsEveryMember(t *testing.T) {
	run := replayOperation(t, "rolling-deploy", 1)
	stops := faultsWith(run, model.Stop)
	require.Len(t, stops, 2)
	assert.Less(t, stops[0].Ended, stops[1].At)
	assert.NotEqual(t, stops[0].Struck, stops[1].Struck)
	assert.Positive(t, run.Metrics.WithoutOwner)
}

func TestAnOperationThatCannotBeRehearsedPassesNoGuard(t *testing.T) {
	files := writeDeployment(t, composeOf("image: confluentinc/cp-kafka:7.9.0, environment: [KAFKA_NODE_ID=1]"))
	for incident, why := range map[string]string{
		"rolling-upgrade": "the cluster has one broker", "add-partitions": "consumer groups never start", "rolling-deploy": "consumer groups never start",
	} {
		only := []string{incident}
		for _, opts := range []scenarios.CheckOptions{{}, {Survive: only}, {StayUp: only}} {
			opts.Only, opts.Seeds = only, 1
			c, err := scenarios.Check(t.Context(), files, opts)
			require.NoError(t, err)
			assert.Equal(t, opts.Survive == nil && opts.StayUp == nil, c.Passed())
			text := checkupText(t, c)
			assert.Contains(t, text, incident+" NOT REHEARSED: "+why)
			assert.Contains(t, text, "came through 0 of 1 incident")
			assert.NotContains(t, text, "PASSED")

			var page, document bytes.Buffer
			require.NoError(t, reports.WriteCheckupHTML(&page, c))
			require.NoError(t, reports.WriteCheckupJSON(&document, c))
			assert.Contains(t, page.String(), "NOT REHEARSED")
			assert.Contains(t, document.String(), `"not_rehearsed": "`+why)
		}
	}
}
