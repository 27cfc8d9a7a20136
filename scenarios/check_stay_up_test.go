package scenarios_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/reports"
	"github.com/kafkasim/kafkasim/scenarios"
)

// checkStayUp guards one incident with as few seeds as the check allows.
func checkStayUp(t *testing.T, incident string, files map[string]string, set ...string) (*model.Checkup, model.IncidentCheck) {
	t.Helper()
	c, err := scenarios.Check(t.Context(), writeDeployment(t, files), scenarios.CheckOptions{
		Import: scenarios.ImportOptions{Set: set, LookupEnv: noEnvironment}, Only: []string{incident}, StayUp: []string{incident}, Seeds: 1,
	})
	require.NoError(t, err)
	require.True(t, c.Rows[0].Sound())
	require.Equal(t, !c.Rows[0].Stops(), c.Passed())
	return c, c.Rows[0]
}

// provedFix returns the changes of a row's fix, which must have kept the cluster up.
func provedFix(t *testing.T, row model.IncidentCheck) string {
	t.Helper()
	require.NotNil(t, row.Fix)
	for _, runs := range []model.Tally{row.Fix.Same, row.Fix.Fresh} {
		require.Positive(t, runs.Runs)
		require.False(t, runs.Stops())
		require.Zero(t, runs.RunsHarmed)
	}
	var names []string
	for _, change := range row.Fix.Changes {
		require.NotEmpty(t, change.Edits)
		names = append(names, change.Setting+"="+change.Value)
	}
	return strings.Join(names, " ")
}

func checkupText(t *testing.T, c *model.Checkup) string {
	t.Helper()
	var text bytes.Buffer
	require.NoError(t, reports.WriteCheckup(&text, c))
	return strings.Join(strings.Fields(text.String()), " ")
}

// combinedNodes is a Compose file whose nodes are all brokers and voters, one for each rack that is given.
func combinedNodes(racks ...string) map[string]string {
	text := "services:\n"
	for i, rack := range racks {
		text += fmt.Sprintf("  k%d: {image: 'apache/kafka:4.1.0', volumes: ['d%[1]d:/tmp'], environment: {KAFKA_NODE_ID: %[1]d, KAFKA_PROCESS_ROLES: 'broker,controller', "+
			"KAFKA_BROKER_RACK: '%s', KAFKA_DEFAULT_REPLICATION_FACTOR: %d, KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: %[3]d}}\n", i+1, rack, min(len(racks), 3))
	}
	return oneFile("compose.yml", text)
}

func TestCheckSaysWhichZoneStopsWrites(t *testing.T) {
	c, row := checkStayUp(t, "rack-outage", oneFile("k.yaml", deploymentFile(t, "strimzi-two-zones.yaml")))
	why := []string{"2 of 3 voters are in east, and without a majority no leader is elected and no ISR shrinks"}
	assert.Equal(t, []model.RackCheck{
		{Rack: "east", Runs: 1, Writes: model.ServiceStops, Reads: model.ServiceStops, Reasons: why},
		{Rack: "west", Runs: 1, Writes: model.ServicePauses, Reads: model.ServicePauses},
	}, row.Racks)
	assert.Equal(t, model.Seed(2), row.Worst.Seed, "the command reproduces the stop")
	assert.Equal(t, "controllers=new-zone,east,west", provedFix(t, row))
	assert.EqualValues(t, 3, row.Fix.Fresh.Runs, "the new zone is lost too")
	edits := row.Fix.Changes[0].Edits
	require.Len(t, edits, 2)
	assert.Equal(t, model.Edit{File: "k.yaml", Line: 17, Where: "KafkaNodePool voters-east", Text: "spec:\n  replicas: 1"}, edits[0])

	text := checkupText(t, c)
	assert.True(t, strings.HasPrefix(text, "Writes stop in rack-outage."), text)
	assert.Contains(t, text, "losing east: writes and reads stop: "+why[0]+" losing west: writes and reads pause")
	assert.NotContains(t, text, "PASSED")
}

func TestCheckPassesOnceAVoterIsMoved(t *testing.T) {
	cluster := deploymentFile(t, "strimzi-two-zones.yaml")
	_, row := checkStayUp(t, "rack-outage", oneFile("k.yaml", cluster))
	edited := strings.Replace(cluster, "replicas: 2\n  roles: [controller]", "replicas: 1\n  roles: [controller]", 1) + "---\n" + row.Fix.Changes[0].Edits[1].Text
	c, row := checkStayUp(t, "rack-outage", oneFile("k.yaml", edited))
	assert.True(t, c.Passed())
	assert.Len(t, row.Racks, 3)
}

func TestCheckFixesAStop(t *testing.T) {
	skipIfShort(t)
	twoZones := deploymentFile(t, "strimzi-two-zones.yaml")
	const thirdZone = "controllers=east,west,north"
	zooKeeper := "broker.id=1\nzookeeper.connect=a:2181,b:2181,c:2181\nbroker.rack=east\n"
	for _, c := range []struct {
		name, incident string
		files          map[string]string
		set            []string
		reason, fix    string
	}{
		{"two combined nodes", "leader-kill", combinedNodes("", ""), nil, "1 of 2 voters is on broker 1", "controllers=3"},
		{"the active one of two combined nodes", "controller-kill", combinedNodes("", ""), nil, "1 of 2 voters is on broker", "controllers=3"},
		{"combined nodes in two racks", "rack-outage", combinedNodes("a", "a", "b"), nil, "2 of 3 voters are in a", "controllers=a,a,b,new-zone,b"},
		{"a min ISR that needs both zones", "rack-outage", oneFile("k.yaml", twoZones), []string{thirdZone, "min.insync.replicas=3"},
			"2 of 4 replicas of a partition of orders are in east, which leaves fewer than its min ISR of 3", "min.insync.replicas=2"},
		{"three replicas in two zones", "rack-outage", oneFile("k.yaml", twoZones), []string{thirdZone, "replicas=3"},
			"2 of 3 replicas of a partition of orders are in west", "replicas=4"},
		{"a min ISR of every replica", "rolling-restart", combinedNodes("", "", ""), []string{"min.insync.replicas=3"},
			"1 of 3 replicas of a partition of orders is on broker 1", "min.insync.replicas=2"},
		{"one replica", "leader-kill", combinedNodes("", "", ""), []string{"replicas=1"}, "a partition of orders has no replica but on broker 1", "replicas=3"},
		{"the disk with the metadata log", "disk-failure", combinedNodes("", ""), []string{"disks=2"}, "1 of 2 voters is on broker 1", "controllers=3"},
		{"ZooKeeper in two zones", "rack-outage", map[string]string{"1.properties": zooKeeper, "2.properties": "broker.id=2\nbroker.rack=west\n"},
			[]string{"brokers=4", "replicas=4", "offsets.topic.replication.factor=4"}, "2 of 3 ZooKeeper servers are in east", "controllers=new-zone,west,east"},
		{"Kafka does not know the zones", "rack-outage", oneFile("k.yaml", strings.Replace(twoZones, "rack:", "unread:", 1)),
			[]string{thirdZone, "replicas=2", "min.insync.replicas=1"}, "orders/0 has no replica but in east", "placement=rack-aware"},
		{"too few brokers for the offsets", "no-fault", composeOf("image: confluentinc/cp-kafka:7.9.0, environment: [KAFKA_NODE_ID=1]"), nil,
			"consumer groups never start: offsets.topic.replication.factor is 3 and the number of brokers is 1", "offsets.topic.replication.factor=1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			checkup, row := checkStayUp(t, c.incident, c.files, c.set...)
			assert.False(t, checkup.Passed())
			assert.Contains(t, strings.Join(row.Reasons, "\n"), c.reason)
			assert.Equal(t, c.fix, provedFix(t, row))
		})
	}
}

func TestThreeCombinedNodesStayUp(t *testing.T) {
	for _, incident := range []string{
		"leader-kill", "leader-power-loss", "controller-kill", "disk-failure", "disk-loss", "rack-outage", "rolling-restart", "consumer-kill", "flaky-network",
	} {
		t.Run(incident, func(t *testing.T) {
			c, row := checkStayUp(t, incident, combinedNodes("a", "b", "c"), "disks=2", "partitions=2", "min.insync.replicas=2")
			assert.True(t, c.Passed())
			assert.NotEmpty(t, row.Writes)
			assert.Contains(t, checkupText(t, c), "PASSED: neither writes nor reads stop under "+incident+".")
		})
	}
}

// The model puts a lone partition with two replicas in the first two racks. Kafka could as well have put it in the third.
func TestCheckPutsALeaderInTheRackThatIsLost(t *testing.T) {
	_, row := checkStayUp(t, "rack-outage", combinedNodes("a", "b", "c"), "controllers=c,c,a", "replicas=2")
	require.Len(t, row.Racks, 3)
	assert.Equal(t, []model.Service{model.ServicePauses, model.ServicePauses, model.ServiceStops}, []model.Service{row.Racks[0].Writes, row.Racks[1].Writes, row.Racks[2].Writes})
}

func TestOutagesOutlastTheTimeouts(t *testing.T) {
	files := writeDeployment(t, combinedNodes("", "", ""))
	run := func(incident string, set ...string) *model.RunReport {
		report, _, err := scenarios.RunIncident(files, incident, 2, scenarios.IncidentOptions{Import: scenarios.ImportOptions{Set: set}, Run: scenarios.RunOptions{SkipPorcupine: true}})
		require.NoError(t, err)
		return report
	}
	length := func(r *model.RunReport) string { return (r.Faults[0].Ended - r.Faults[0].At).String() }
	assert.Equal(t, "2m15s", length(run("leader-kill")))
	assert.Equal(t, "5m15s", length(run("leader-kill", "delivery.timeout.ms=300000")))
	assert.Equal(t, "10m0s", length(run("leader-kill", "delivery.timeout.ms=2147483647")))

	slow := run("leader-kill", "broker.session.timeout.ms=200000")
	assert.Equal(t, model.ServicePauses, slow.Writes, "a late failover is still a failover")

	roll := run("rolling-restart", "brokers=9")
	require.Len(t, roll.Faults, 9)
	for _, f := range roll.Faults {
		assert.Len(t, f.Struck, 1, "every broker has its turn")
		assert.Equal(t, roll.Faults[0].For, f.Ended-f.At)
	}
}

func TestCheckDoesNotLeadWithWhatNothingSurvives(t *testing.T) {
	skipIfShort(t)
	c, err := scenarios.Check(t.Context(), writeDeployment(t, combinedNodes("", "")), scenarios.CheckOptions{
		Import: scenarios.ImportOptions{Set: []string{"flush.messages=1"}}, Only: []string{"power-outage", "leader-kill"}, Survive: []string{"power-outage"}, Seeds: 2,
	})
	require.NoError(t, err)
	assert.Equal(t, "power-outage", c.Rows[1].Incident)
	assert.Nil(t, c.Rows[1].Utmost, "nothing is searched for")
	text := checkupText(t, c)
	assert.True(t, strings.HasPrefix(text, "Writes stop in leader-kill. "), text)
	assert.Contains(t, text, "No deployment stays up in power-outage")
	assert.Contains(t, text, "PASSED: no loss under power-outage. Writes stop in power-outage.")
}

func TestCheckLeadsWithWhatNeverStarts(t *testing.T) {
	skipIfShort(t)
	files := composeOf("image: confluentinc/cp-kafka:7.9.0, environment: [KAFKA_NODE_ID=1, KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR=1]")
	files["producer.properties"] = "transactional.id=till\n"
	c, err := scenarios.Check(t.Context(), writeDeployment(t, files), scenarios.CheckOptions{Seeds: 1})
	require.NoError(t, err)
	assert.Equal(t, "no-fault", c.Rows[0].Incident)
	assert.Equal(t, model.ServiceStops, c.Rows[0].Writes)
	assert.Equal(t, "transaction.state.log.replication.factor=1", provedFix(t, c.Rows[0]))
	assert.True(t, strings.HasPrefix(checkupText(t, c), "This deployment does not work even while nothing fails, because transactions never start"))
}

// A record that lingers for a second counts as time without writes, so only the outcome of the sends can tell.
func TestAFlakyNetworkDoesNotStopALingeringProducer(t *testing.T) {
	skipIfShort(t)
	files := combinedNodes("", "", "")
	files["producer.properties"] = "linger.ms=1000\nbatch.size=262144\n"
	c, err := scenarios.Check(t.Context(), writeDeployment(t, files), scenarios.CheckOptions{Only: []string{"flaky-network"}, Seeds: 20})
	require.NoError(t, err)
	assert.Equal(t, model.ServicePauses, c.Rows[0].Writes)
}

func TestCheckProposesNothingForAClientThatStaysWithALeaderThatIsCutOff(t *testing.T) {
	skipIfShort(t)
	check := func(files map[string]string) model.IncidentCheck {
		c, err := scenarios.Check(t.Context(), writeDeployment(t, files), scenarios.CheckOptions{Only: []string{"leader-isolation"}, Seeds: 10})
		require.NoError(t, err)
		return c.Rows[0]
	}
	three := check(combinedNodes("", "", ""))
	assert.Equal(t, model.ServiceStops, three.Reads)
	assert.Contains(t, three.Reasons[0], "still answers its clients")
	assert.Nil(t, three.Fix)
	assert.Nil(t, three.Utmost)

	two := check(combinedNodes("", ""))
	require.NotNil(t, two.Fix, "the lost quorum has a fix")
	assert.Equal(t, "controllers", two.Fix.Changes[0].Setting)
}
