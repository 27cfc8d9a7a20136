package advice

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/reports"
	"github.com/kafkasim/kafkasim/scenarios/internal/importer"
)

type files map[string]string

// guard checks that a deployment stays up in one incident, with as few seeds as the check allows. It returns the report on one line.
func guard(t *testing.T, incident string, deployment files, set ...string) (*model.Checkup, string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range deployment {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
	c, err := Check(t.Context(), slices.Sorted(maps.Keys(deployment)), Options{
		Import: importer.Options{Set: set, LookupEnv: func(string) (string, bool) { return "", false }}, Only: []string{incident}, StayUp: []string{incident}, Seeds: 1,
	})
	require.NoError(t, err)
	require.True(t, c.Rows[0].Sound())
	var text bytes.Buffer
	require.NoError(t, reports.WriteCheckup(&text, c))
	return c, strings.Join(strings.Fields(text.String()), " ")
}

// brokers has a file for a broker in each of some racks, with ids from 101.
func brokers(settings string, racks ...string) files {
	all := files{}
	for i, rack := range racks {
		all[fmt.Sprintf("%d.properties", 101+i)] = fmt.Sprintf("node.id=%d\nprocess.roles=broker\nbroker.rack=%s\ndefault.replication.factor=3\nmin.insync.replicas=2\n%s", 101+i, rack, settings)
	}
	return all
}

func (f files) with(name, text string) files {
	f[name] += text
	return f
}

// described is the output for a topic whose partitions have the usual replicas, but for some.
func described(topic, configs string, partitions int, usual string, unusual map[int]string) string {
	text := fmt.Sprintf("Topic: %s PartitionCount: %d ReplicationFactor: %d Configs: %s\n", topic, partitions, strings.Count(usual, ",")+1, configs)
	for p := range partitions {
		replicas, differs := unusual[p]
		if !differs {
			replicas = usual
		}
		text += fmt.Sprintf(" Topic: %s Partition: %d Leader: 101 Replicas: %s Isr: %[3]s\n", topic, p, replicas)
	}
	return text
}

const (
	even      = "101,104,102,105"
	mostInX   = "101,102,103,104"
	mostInY   = "101,104,105,106"
	thirdZone = "controllers=x,y,z"
)

func twoZones(output string) files {
	return brokers("offsets.topic.replication.factor=4\ntransaction.state.log.replication.factor=4\n", "x", "x", "x", "y", "y", "y").with("topics.txt", output)
}

func TestWhatAReductionOrARunWouldMissFailsTheGuard(t *testing.T) {
	ledger := described("ledger", "", 1, even, nil)
	alike, kinds := "", ""
	for i := range 7 {
		alike += described(fmt.Sprint("alike", i), "", 1, even, nil)
		kinds += described(fmt.Sprint("kind", i), fmt.Sprint("min.insync.replicas=1,flush.messages=", 1000+i), 1, "101,102,103", nil)
	}
	const groups, transactions = "consumer groups", "transactions"
	for _, c := range []struct {
		name, incident string
		files          files
		set            []string
		coordinators   []string
		says           []string
		fix            string
	}{
		{"the worst partition of each rack", "rack-outage", twoZones(described("ledger", "", 40, even, map[int]string{21: mostInX, 33: mostInY})), []string{thirdZone}, nil,
			[]string{"3 of 4 replicas of ledger/21 are in x", "3 of 4 replicas of ledger/33 are in y"}, "placement=rack-aware"},
		{"a topic that differs only in its racks", "rack-outage", twoZones(alike + described("last", "", 1, mostInY, nil)), []string{thirdZone}, nil,
			[]string{"3 of 4 replicas of last/0 are in y"}, "placement=rack-aware"},
		{"the topic with no replica to spare", "leader-kill", files{"topics.txt": kinds + described("strict", "min.insync.replicas=3", 1, "101,102,103", nil)}, nil, nil,
			[]string{"a partition of strict", "that are simulated: kind0, kind1"}, "min.insync.replicas=2"},
		{"described offsets", "rack-outage", twoZones(ledger + described("__consumer_offsets", "", 50, even, map[int]string{44: mostInY})), []string{thirdZone}, []string{groups},
			[]string{"losing x: writes and reads pause losing y", "3 of 4 replicas of __consumer_offsets/44 are in y", "comes from counting replicas"}, "placement=rack-aware"},
		{"described transactions", "rack-outage", twoZones(ledger+described("__transaction_state", "", 50, even, map[int]string{9: mostInX})).with("producer.properties", "transactional.id=till\n"),
			[]string{thirdZone}, []string{transactions}, []string{"Transactions stop in rack-outage.", "3 of 4 replicas of __transaction_state/9 are in x"}, "placement=rack-aware"},
		{"the offsets' own min ISR", "leader-kill", twoZones(ledger + described("__consumer_offsets", "min.insync.replicas=4", 2, even, nil)), nil, []string{groups},
			[]string{"fewer than its min ISR of 4"}, "min.insync.replicas=2"},
		{"three replicas of the offsets in two zones", "rack-outage", brokers("", "x", "x", "y", "y"), []string{thirdZone, "replicas=4"}, []string{groups},
			[]string{"writes and reads pause; consumer groups STOP", "2 of 3 replicas of a partition of __consumer_offsets are in y"}, "offsets.topic.replication.factor=4"},
		{"one replica of the offsets among many brokers", "leader-kill", brokers("offsets.topic.replication.factor=1\n", ""), []string{"brokers=9"}, []string{groups},
			[]string{"Consumer groups cannot commit, rebalance or restart in leader-kill."}, "offsets.topic.replication.factor=3"},
		{"one of many brokers has a higher min ISR", "leader-kill", brokers("offsets.topic.replication.factor=4\n", make([]string, 12)...).with("111.properties", "min.insync.replicas=3\n"),
			[]string{"kafka=3.9"}, nil, []string{"Reduced 12 brokers to 6", "min ISR of 3 when broker 111 leads"}, "min.insync.replicas=2"},
		{"the only voter is the last broker", "leader-kill", brokers("controller.quorum.voters=103@c:9093\n", "x", "y", "z").with("103.properties", "process.roles=broker,controller\n"),
			nil, []string{groups}, []string{"the only voter is on broker 103,", "broker 103 is 3"}, "controllers=z,x,y"},
	} {
		t.Run(c.name, func(t *testing.T) {
			checkup, text := guard(t, c.incident, c.files, c.set...)
			row := checkup.Rows[0]
			assert.False(t, checkup.Passed())
			assert.Equal(t, c.coordinators, row.CoordinatorsStop)
			for _, words := range append(c.says, "FAILED: it must stay up") {
				assert.Contains(t, text, words)
			}
			require.NotNil(t, row.Fix)
			require.Len(t, row.Fix.Changes, 1)
			assert.Equal(t, c.fix, row.Fix.Changes[0].Setting+"="+row.Fix.Changes[0].Value)
			assert.False(t, row.Fix.Same.Stops())
		})
	}
}

func TestEvenlyPlacedTopicsPassWithNothingAssumedOfTheirRacks(t *testing.T) {
	c, _ := guard(t, "rack-outage", twoZones(described("ledger", "", 40, even, nil)+described("__consumer_offsets", "", 50, even, nil)), thirdZone)
	assert.True(t, c.Passed())
	assert.Empty(t, c.Rows[0].Assumptions)
	assert.Empty(t, c.Rows[0].QuorumLost)
}

func TestThePassedLineSaysWhatItRestsOn(t *testing.T) {
	for _, c := range []struct {
		name, incident string
		files          files
		set            []string
		says           string
	}{
		{"an under-replicated partition", "leader-kill", files{"topics.txt": "Topic: ledger Partition: 7 Leader: 4 Replicas: 4,5,6 Isr: 4,6\n"}, nil,
			"every replica is in sync, although the files show under-replicated partitions (ledger/7)"},
		{"described replicas in unknown racks", "rack-outage", brokers("", "x").with("topics.txt", described("ledger", "", 1, "101,102,103", nil)), nil,
			"replicas are spread over the racks as evenly as can be (of __consumer_offsets, ledger)"},
		{"nodes that differ in the cluster's min ISR", "leader-kill", brokers("", "", "", "").with("103.properties", "min.insync.replicas=3\n"), nil,
			"the nodes differ in min.insync.replicas"},
		{"one of two controllers", "controller-kill", brokers("", "", "", ""), []string{"controllers=2"}, "The quorum is lost in controller-kill"},
		{"a rack with most voters and no broker", "rack-outage", brokers("", "x", "y", "z"), []string{"controllers=w,w,x"}, "The quorum is lost in rack-outage"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, text := guard(t, c.incident, c.files, c.set...)
			_, verdict, passed := strings.Cut(text, "PASSED: ")
			require.True(t, passed, text)
			assert.Contains(t, verdict, c.says)
		})
	}
}

func TestReplacingEveryContainerStopsWritesEvenIfTheLogsAreKept(t *testing.T) {
	c, _ := guard(t, containerReplacement, brokers("", "", "", ""), "controllers=1")
	assert.Equal(t, model.ServiceStops, c.Rows[0].Writes)
	assert.Zero(t, c.Rows[0].RunsHarmed)
}
