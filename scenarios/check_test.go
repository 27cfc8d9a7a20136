package scenarios_test

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/reports"
	"github.com/kafkasim/kafkasim/scenarios"
)

const deployments = "testdata/deployments"

// secretMark starts every secret in these tests.
const secretMark = "secret-"

func deploymentFile(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(deployments, name))
	require.NoError(t, err)
	return string(data)
}

func oneFile(name, text string) map[string]string { return map[string]string{name: text} }

// composeOf is a Compose file with one service, given in flow style.
func composeOf(fields string) map[string]string {
	return oneFile("compose.yml", "services:\n  kafka: {"+fields+"}\n")
}

// isolatedController is a Compose file with a controller and three brokers, and more variables for each.
func isolatedController(release, controller, brokers string) map[string]string {
	return oneFile("compose.yml", fmt.Sprintf("services:\n  c: {image: apache/kafka:%s, environment: {KAFKA_PROCESS_ROLES: controller, %s}}\n"+
		"  b: {image: apache/kafka:%[1]s, scale: 3, environment: {KAFKA_PROCESS_ROLES: broker, %[3]s}}\n", release, controller, brokers))
}

func strimziOf(kind, name, spec string) string {
	return fmt.Sprintf("---\napiVersion: kafka.strimzi.io/v1\nkind: %s\nmetadata: {name: %s}\nspec: %s\n", kind, name, spec)
}

func noEnvironment(string) (string, bool) { return "", false }

// writeDeployment writes files into a new current directory, and returns their names.
func writeDeployment(t *testing.T, files map[string]string) []string {
	t.Helper()
	t.Chdir(t.TempDir())
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		require.NoError(t, os.WriteFile(name, []byte(files[name]), 0o600))
	}
	return names
}

// checkIncident checks one incident on files that are given by name and content, in the current directory.
func checkIncident(t *testing.T, incident string, files map[string]string, set ...string) (*model.Checkup, model.IncidentCheck) {
	t.Helper()
	names := writeDeployment(t, files)
	opts := scenarios.CheckOptions{Import: scenarios.ImportOptions{Set: set, LookupEnv: noEnvironment}, Only: []string{incident}, Survive: []string{incident}, Seeds: 6}
	c, err := scenarios.Check(t.Context(), names, opts)
	require.NoError(t, err)
	row := c.Rows[0]
	require.True(t, row.Sound())
	require.Equal(t, row.RunsHarmed == 0, c.Passed())

	// The worst run comes out the same by itself, as its command runs it.
	alone := opts
	alone.Seed, alone.Seeds = &row.Worst.Seed, 1
	one, err := scenarios.Check(t.Context(), names, alone)
	require.NoError(t, err)
	run, _, err := scenarios.RunIncident(names, incident, row.Worst.Seed, scenarios.IncidentOptions{Import: opts.Import, Run: scenarios.RunOptions{SkipPorcupine: true}})
	require.NoError(t, err)
	require.Equal(t, row.Worst.Reproduce, run.Reproduce)
	require.Equal(t, one.Rows[0].Counts, run.Counts)
	require.Equal(t, one.Rows[0].MetricSums, run.Metrics)
	return c, row
}

func TestCheckFindsTheSmallestFix(t *testing.T) {
	skipIfShort(t)
	cluster, topic, compose := deploymentFile(t, "strimzi-cluster.yaml"), deploymentFile(t, "strimzi-topic.yaml"), deploymentFile(t, "compose.yml")
	type files = map[string]string
	for _, c := range []struct {
		name, incident string
		files          files
		set            []string
		fix            string
		edit           model.Edit // the last
	}{
		{"one replica", "disk-loss", files{"cluster.yaml": cluster, "topic.yaml": topic}, nil,
			"replicas=3", model.Edit{File: "topic.yaml", Line: 9, Where: "KafkaTopic payments", Text: "spec:\n  replicas: 3"}},
		{"only the topic that loses", "disk-loss", files{"cluster.yaml": cluster, "topic.yaml": topic + strimziOf("KafkaTopic", "refunds", "{replicas: 2, config: {min.insync.replicas: 1}}")}, nil,
			"replicas=3", model.Edit{File: "topic.yaml", Line: 9, Where: "KafkaTopic payments", Text: "spec:\n  replicas: 3"}},
		{"acks=1 loses too rarely for a steady workload to show", "leader-kill", files{"application.yml": "spring.kafka.producer.acks: 1\n"}, nil,
			"acks=all", model.Edit{File: "application.yml", Line: 1, Text: "spring:\n  kafka:\n    producer:\n      acks: all"}},
		{"the old default of acks", "leader-isolation", files{"producer.properties": "linger.ms=1\n"}, []string{"kafka=2.8", "min.insync.replicas=2"},
			"acks=all", model.Edit{File: "producer.properties", Text: "acks=all"}},
		{"librdkafka's name", "leader-kill", files{"p.properties": "request.required.acks=0\n"}, nil,
			"acks=all", model.Edit{File: "p.properties", Line: 1, Text: "request.required.acks=-1"}},
		{"one replica of the offsets", "offsets-disk-loss", files{"compose.yml": compose}, nil, "offsets.topic.replication.factor=3",
			model.Edit{File: "compose.yml", Line: 3, Where: "north, south, west", Text: "environment:\n  KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 3"}},
		{"no volume", "container-replacement", files{"compose.yml": compose}, nil, "storage=persistent", model.Edit{File: "compose.yml", Where: "north, south, west",
			Text: "environment:\n  KAFKA_LOG_DIRS: /var/lib/kafka/data\nvolumes:\n  - NAME:/var/lib/kafka/data  # a named volume for each service"}},
		{"an ephemeral disk", "container-replacement", files{"cluster.yaml": strings.Replace(cluster, "persistent-claim", "ephemeral", 1), "topic.yaml": topic}, nil,
			"storage=persistent", model.Edit{File: "cluster.yaml", Line: 33, Where: "KafkaNodePool data", Text: "spec:\n  storage: {type: persistent-claim, size: 100Gi}"}},
		{"only an fsync outlasts an outage", "power-outage", files{"cluster.yaml": cluster}, nil, "flush.messages=1",
			model.Edit{File: "cluster.yaml", Where: "Kafka shop", Text: "spec:\n  kafka:\n    config:\n      log.flush.interval.messages: 1"}},
		{"replicas would call for acks=all too, and an fsync does not", "power-outage",
			files{"producer.properties": "acks=1\n", "server.properties": "node.id=1\noffsets.topic.replication.factor=1\n"}, []string{"brokers=1"},
			"flush.messages=1", model.Edit{File: "server.properties", Text: "log.flush.interval.messages=1"}},
		{"an alias that beats the usual name", "offsets-disk-loss", composeOf("image: bitnami/kafka:3.9, scale: 3, " +
			"environment: [KAFKA_CFG_DEFAULT_REPLICATION_FACTOR=3, KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR=1]"), nil, "offsets.topic.replication.factor=3",
			model.Edit{File: "compose.yml", Line: 2, Where: "kafka", Text: "environment:\n  - KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR=3"}},
		{"controllers get their share of a fix", "disk-loss", isolatedController("4.1.0", "", ""), nil, "replicas=3",
			model.Edit{File: "compose.yml", Where: "b, c", Text: "environment:\n  KAFKA_DEFAULT_REPLICATION_FACTOR: 3"}},
		{"a commit in the background", "consumer-kill", files{"c.properties": "group.id=g\nenable.partition.eof=false\n"}, nil,
			"commit=after-processing", model.Edit{File: "c.properties", Text: "enable.auto.offset.store=false"}},
		{"one broker", "disk-loss", composeOf("image: bitnami/kafka:3.9, environment: [KAFKA_CFG_NODE_ID=1]"), nil, "replicas=3 offsets.topic.replication.factor=3 brokers=3",
			model.Edit{File: "compose.yml", Where: "kafka", Text: "# copy this service, each time with an id and ports of its own, until there are 3 brokers"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, row := checkIncident(t, c.incident, c.files, c.set...)
			require.Positive(t, row.RunsHarmed)
			require.NotNil(t, row.Fix)
			var names []string
			var last model.Edit
			for _, change := range row.Fix.Changes {
				names, last = append(names, change.Setting+"="+change.Value), change.Edits[len(change.Edits)-1]
			}
			assert.Equal(t, c.fix, strings.Join(names, " "))
			assert.Equal(t, c.edit, last)
			same, fresh := row.Fix.Same, row.Fix.Fresh
			assert.Equal(t, []int64{6, 6, 0, 0}, []int64{same.Runs, fresh.Runs, same.RunsHarmed, fresh.RunsHarmed})
			assert.Equal(t, row.FirstSeed, same.FirstSeed)
			assert.GreaterOrEqual(t, fresh.FirstSeed, same.FirstSeed+6)
		})
	}
}

func TestCheckPassesOnceTheFixIsMade(t *testing.T) {
	topic := strings.Replace(deploymentFile(t, "strimzi-topic.yaml"), "replicas: 1", "replicas: 3", 1)
	_, row := checkIncident(t, "disk-loss", map[string]string{"cluster.yaml": deploymentFile(t, "strimzi-cluster.yaml"), "topic.yaml": topic})
	assert.Zero(t, row.RunsHarmed)
	assert.Nil(t, row.Fix)
}

func TestCheckBlamesNoSlowConsumerThatCommitsAfterItsWork(t *testing.T) {
	skipIfShort(t)
	for _, c := range []struct{ settings, release string }{
		{"enable.auto.commit=true", "4.1"}, {"enable.auto.commit=false", "4.1"}, {"max.poll.interval.ms=10000", "4.1"}, {"enable.auto.commit=true", "0.9"},
	} {
		t.Run(c.settings+" "+c.release, func(t *testing.T) {
			_, row := checkIncident(t, "consumer-kill", oneFile("consumer.properties", "key.deserializer=x\n"+c.settings), "kafka="+c.release)
			assert.Zero(t, row.RunsHarmed)
		})
	}
}

func TestCheckTriesItsFixesTogether(t *testing.T) {
	skipIfShort(t)
	// One replica has no follower to be ahead of, so leader-isolation can lose only once disk-loss has had its fix.
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("producer.properties", []byte("acks=1\n"), 0o600))
	opts := scenarios.CheckOptions{Import: scenarios.ImportOptions{Set: []string{"replicas=1"}}, Only: []string{"leader-isolation", "disk-loss"}, Seeds: 4}
	c, err := scenarios.Check(t.Context(), []string{"producer.properties"}, opts)
	require.NoError(t, err)
	require.Zero(t, c.Rows[0].RunsHarmed)
	require.Equal(t, c.Rows[1].Fix.Changes, c.Together.Changes)
	require.Len(t, c.Together.Rows, 1, "the fix of disk-loss is the whole change, and has its proof")
	assert.Equal(t, "leader-isolation", c.Together.Rows[0].Incident)
	assert.Equal(t, []int64{4, 0}, []int64{c.Together.Rows[0].Runs, c.Together.Rows[0].RunsHarmed})
	report := func() string {
		var text bytes.Buffer
		require.NoError(t, reports.WriteCheckup(&text, c))
		return strings.Join(strings.Fields(text.String()), " ")
	}
	assert.Contains(t, report(), "Together: with acks=all, replicas=3, the same seeds show no loss")

	c.Together.Rows = c.Rows[1:] // as if a loss had remained
	assert.Contains(t, report(), "are not clean. disk-loss has LOSS in 4 of 4 runs")
	assert.Contains(t, report(), "Fix 2: acks=all, replicas=3, for disk-loss, once the fixes above are made")
}

func TestCheckCoversTransactions(t *testing.T) {
	skipIfShort(t)
	_, row := checkIncident(t, "transactions-disk-loss", map[string]string{"producer.properties": "transactional.id=till\n"})
	assert.Zero(t, row.RunsHarmed)
	assert.Positive(t, row.MetricSums.CommittedTransactions)
}

func TestCheckSaysWhenNoSettingHelps(t *testing.T) {
	skipIfShort(t)
	// Retention that overtakes the consumer is nothing that the search changes.
	c, row := checkIncident(t, "consumer-kill", oneFile("<b>server.properties", "log.retention.ms=1000\nlog.roll.ms=500\nlog.retention.check.interval.ms=1000\nssl.key.password=SECRET-x\n"))
	require.Positive(t, row.Counts.Expired)
	require.Nil(t, row.Fix)
	require.Positive(t, row.Utmost.Same.RunsHarmed)

	var text, page, document bytes.Buffer
	require.NoError(t, reports.WriteCheckup(&text, c))
	require.NoError(t, reports.WriteCheckupHTML(&page, c))
	require.NoError(t, reports.WriteCheckupJSON(&document, c))
	assert.Contains(t, text.String(), "No setting removes the loss under consumer-kill")
	assert.Contains(t, page.String(), "&lt;b&gt;server.properties")
	assert.NotContains(t, page.String(), "<b>server")
	assert.NotContains(t, strings.ToLower(text.String()+page.String()+document.String()), secretMark)
}

func TestCheckThatIsStoppedDoesNotPass(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	stop()
	c, err := scenarios.Check(ctx, []string{filepath.Join(deployments, "strimzi-cluster.yaml")}, scenarios.CheckOptions{Seeds: 1})
	require.ErrorIs(t, err, context.Canceled)
	assert.True(t, c.Partial)
	assert.False(t, c.Passed())
}

func TestCheckHasEveryProfile(t *testing.T) {
	for _, profile := range model.ProfileNames()[1:] {
		assert.Contains(t, scenarios.IncidentNames(), string(profile))
	}
}
