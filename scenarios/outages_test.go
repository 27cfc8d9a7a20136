package scenarios_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios"
)

const (
	twoCombinedNodes = `cluster: {brokers: 2, controllers: {combined: [1, 2]}}
topics: {orders: {replicas: 2}}
faults: [{at: 10s, kill: leader(orders/0), for: 30s}]`
	lostZone = `cluster: {brokers: 4, racks: [a, b], disks: 2, controllers: {racks: [a, a, b]}}
topics: {orders: {replicas: 4}}
duration: 40s
faults: [{at: 2s, slow-disk: disk/2/2, by: 1ms, for: 10s}, {at: 20s, power-loss: rack/a, for: forever}]`
)

func storiesOf(run *model.RunReport, fate model.Fate) []model.Story {
	return slices.DeleteFunc(slices.Clone(run.Stories), func(s model.Story) bool { return s.Fate != fate })
}

func TestAnOutageHasItsCause(t *testing.T) {
	for name, c := range map[string]struct {
		text  string
		cause model.Cause
		steps []string
	}{
		"one of two combined nodes dies": {twoCombinedNodes, model.CauseNoQuorum, []string{
			"Verdict: held: no anomaly, but writes and reads stop", "It needs 2 of its 2 voters, and lacks broker/1.", "orders/0 serves writes again.",
			"No record was lost, skipped or duplicated, but writes and reads stop.",
		}},
		"a zone with two of three voters never returns": {lostZone, model.CauseNoQuorum, []string{
			"controller/1 and controller/2, for ever.", "lacks controller/1 and controller/2.", "since a fault never ends", "never does again in this run",
			"No record is known to be lost",
		}},
		"ZooKeeper loses its majority": {`kafka: "2.8"
cluster: {controllers: 3}
faults: [{at: 5s, kill: controller/1}, {at: 5s, kill: controller/2}, {at: 10s, kill: leader(orders/0)}]`,
			model.CauseNoQuorum, []string{"ZooKeeper does not serve. It needs 2 of its 3 servers"}},
		"the only replica dies": {"topics: {orders: {replicas: 1}}\nfaults: [{at: 10s, kill: leader(orders/0), for: 30s}]",
			model.CauseNoLeader, []string{"No replica of the partition is available."}},
		"only a replica outside the ISR is left": {`kafka: "3.9"
topics: {orders: {replicas: 2}}
faults: [{at: 2s, stop: broker/2, for: 10s}, {at: 8s, kill: broker/1}]`,
			model.CauseNoLeader, []string{"does not elect broker 2 from outside the ISR. It waits for broker 1", "unclean.leader.election.enable is false."}},
		"every disk is replaced": {"kafka: \"3.9\"\ngroups: {}\nfaults: [{at: 50s, wipe: brokers, for: 100ms}]",
			model.CauseNoLeader, []string{"until the controller holds another election", "leader.imbalance.check.interval.seconds (5m0s)", "The controller elects broker"}},
		"a long session": {"cluster: {config: {broker.session.timeout.ms: 600000}}\ngroups: {}\nfaults: [{at: 5s, power-loss: leader(orders/0), for: 1s}]",
			model.CauseLeaderUnreachable, []string{"broker.session.timeout.ms, 10m0s"}},
		"clients cannot reach the leader": {"faults: [{at: 5s, isolate: leader(orders/0), from: [clients], for: 20s}]",
			model.CauseLeaderUnreachable, []string{"cannot reach it"}},
		"both followers die": {"cluster: {config: {min.insync.replicas: 2}}\nfaults: [{at: 10s, kill: followers(orders/0), for: 40s}]",
			model.CauseBelowMinISR, []string{"The ISR of orders/0 is broker 1, and min.insync.replicas is 2.", "but writes stop"}},
		"the offsets topic is below min ISR": {"kafka: \"1.0\"\nduration: 5s\ncluster: {config: {min.insync.replicas: 2, offsets.topic.replication.factor: 1}}",
			model.CauseBelowMinISR, []string{"Reads stop in orders/0", "has 1 replica, and min.insync.replicas is 2"}},
		"a follower dies without a controller": {"faults: [{at: 5s, kill: controller}, {at: 10s, kill: follower(orders/0)}]",
			model.CauseFollowerNotRemoved, []string{"nobody removes broker 2"}},
		"a log directory fails": {"cluster: {disks: 2}\ntopics: {orders: {partitions: 6, replicas: 1}}\nproducers: {p: {keys: 100}}\nfaults: [{at: 10s, disk-error: disk/1/2, for: 40s}]",
			model.CauseFailedDirectory, []string{"Fault: disk-error disk/1/2", "Broker 1 has the replica in a failed log directory."}},
		"a producer starts without a controller": {`producers: {p: {start: 40s}}
groups: {}
duration: 90s
faults: [{at: 1s, stop: broker/1, for: 1s}, {at: 2s, stop: broker/2, for: 1s, wait-for-isr: true}, {at: 15s, stop: broker/3, for: 1s, wait-for-isr: true},
  {at: 30s, kill: controller}, {at: 35s, kill: producer/p, for: 1s}]`,
			model.CauseNoProducerID, []string{"first needs a producer id"}},
		"the transaction topic wants three brokers": {`cluster: {brokers: 1, config: {transaction.state.log.replication.factor: 3}}
producers: {p: {rate: 5, config: {transactional.id: pay}}}`,
			model.CauseTopicNeverCreated, []string{"Writes stop", "__transaction_state is never created"}},
		"the offsets topic wants three brokers": {"duration: 5s\ncluster: {brokers: 1, config: {offsets.topic.replication.factor: 3}}",
			model.CauseTopicNeverCreated, []string{"Reads stop", "__consumer_offsets is never created"}},
		"the producer waits for a leader that is cut off": {"groups: {}\nfaults: [{at: 5s, isolate: leader(orders/0), for: 25s}]",
			model.CauseUnansweredRequest, []string{"The controller elects broker 2", "its request timeout, 30s"}},
		"the producer is cut off": {"producers: {p: {}}\nfaults: [{at: 5s, isolate: producer/p, for: 20s}]",
			model.CauseClientFault, []string{"the fault has struck producer/p"}},
		"every record is too large": {"duration: 5s\ngroups: {}\nproducers: {p: {size: 3000, config: {max.request.size: 2000}}}",
			model.CauseTooLarge, []string{"orders serves no writes"}},
	} {
		t.Run(name, func(t *testing.T) {
			run, report, explanation := told(t, c.text)
			stories := storiesOf(run, model.FateOutage)
			require.NotEmpty(t, stories, explanation)
			assert.Equal(t, c.cause, stories[len(stories)-1].Cause, explanation)
			for _, step := range c.steps {
				assert.Contains(t, explanation, step)
			}
			assert.NotRegexp(t, `2562047h|9223372036`, report+explanation, "a fault that never ends has no end to print")
		})
	}
}

func TestAPauseHasNoStory(t *testing.T) {
	run, report, explanation := told(t, "cluster: {controllers: {combined: [1, 2, 3]}}\nfaults: [{at: 10s, kill: leader(orders/0), for: 40s}]")
	assert.Empty(t, run.Stories)
	assert.Contains(t, report, "Writes: pause; the worst partition went")
	assert.True(t, strings.HasSuffix(report, "Verdict: held: no anomaly"), report)
	assert.Contains(t, explanation, "nothing to explain")
}

func TestAVoterThatLostItsDiskHasAStory(t *testing.T) {
	run, _, explanation := told(t, `cluster: {controllers: 3}
faults:
  - {at: 5s, isolate: controller/3, for: 15s}
  - {at: 15s, wipe: controller/1, for: 2s}
  - {at: 15s, kill: controller/2, for: 30s}`)
	stories := storiesOf(run, model.FateMetadataBreach)
	require.Len(t, stories, 1)
	assert.Equal(t, model.CauseEmptyVoter, stories[0].Cause)
	assert.Regexp(t, `Fault: isolate controller/3.*Fault: wipe controller/1.*Voter 1 starts with an empty disk.*`+
		`Voter 1 votes for voter 3.*Voter 3 begins to lead.*leader-behind`, explanation)
}

func TestABreachThatNoWipeAccountsForIsNotExcusedByItsStory(t *testing.T) {
	s := written(t, "planted", `bug: vote-for-short-log
cluster: {controllers: 3}
faults: [{at: 5s, isolate: controller/3, for: 15s}, {at: 15s, kill: controller/1, for: 2s}, {at: 15s, kill: controller/2, for: 30s}]`)
	breaches := 0
	for seed := range model.Seed(5) {
		run, err := scenarios.Run(s, seed, scenarios.RunOptions{Explain: true})
		require.NoError(t, err)
		for _, story := range storiesOf(run, model.FateMetadataBreach) {
			breaches++
			assert.Equal(t, model.CauseOther, story.Cause)
			assert.Contains(t, story.Steps[len(story.Steps)-1].Text, "breaks Kafka's promise")
		}
	}
	require.Positive(t, breaches)
}

func TestALossNamesTheLogDirectory(t *testing.T) {
	_, _, explanation := told(t, `cluster: {brokers: 1, disks: 2}
topics: {orders: {replicas: 1, partitions: 2}}
producers: {p: {keys: 10}}
groups: {}
duration: 20s
faults: [{at: 5s, wipe: disk/1/2, for: 2s}]`)
	assert.Contains(t, explanation, "Broker 1 loses log directory 2, which has this replica.")
}

func TestRepeatedWorkIsNotBlamedOnAnotherMembersFault(t *testing.T) {
	run, _, explanation := told(t, `kafka: "2.3"
cluster: {brokers: 1}
duration: 12m
topics: {orders: {partitions: 2}}
producers: {p: {partition: 1, records: 10, start: 20s, rate: 100000, config: {linger.ms: 100}}}
groups: {g: {members: 2, processing: 60s, config: {auto.offset.reset: earliest}}}
faults: [{at: 1s, stop: consumer/g/2, for: 90s}]`)
	stories := storiesOf(run, model.FateReprocessed)
	require.Len(t, stories, 1)
	assert.Equal(t, model.CauseNotCommitted, stories[0].Cause)
	assert.Equal(t, run.Counts.Reprocessed, stories[0].Count)
	assert.Contains(t, explanation, "consumer/g/1 has not polled for max.poll.interval.ms, 5m0s")
	assert.NotContains(t, explanation, "Fault: stop")
}

func TestConditionsNameTheTopology(t *testing.T) {
	for text, want := range map[string]string{
		"cluster: {brokers: 3}": "3 brokers, 3 replicas, min ISR 1, 1 log directory a broker Quorum: 1 dedicated controller in no rack",
		"cluster: {brokers: 4, racks: [a, b], disks: 2, controllers: {racks: [a, a, b]}}": "4 brokers in 2 racks, 3 replicas, min ISR 1, " +
			"2 log directories a broker Quorum: 3 dedicated controllers (racks a, a, b)",
		"cluster: {racks: [a, b, c], controllers: {combined: [1, 2, 3]}}": "Quorum: 3 combined nodes (racks a, b, c)",
		"kafka: \"2.8\"\ncluster: {controllers: 3}":                       "Quorum: 3 ZooKeeper servers Hardware",
		"hardware: {startup: instant}":                                    "fsync), 8 cores, instant start-up Faults",
		"hardware: {startup: {process: 7s, log: 20ms}}":                   "custom start-up (7 s, and 20 ms a log)",
		`cluster: {nodes: {1: {config: {log.flush.interval.messages: 1}}, 3: {kafka: "3.9", disks: 2, hardware: {disk: hdd}}}}`: "Nodes: " +
			"broker 1 has other settings; broker 3 has Kafka 3.9, 2 log directories, hdd disks",
		"cluster: {racks: [a, b], nodes: {3: {rack: b}}}": "a log) Faults:",
	} {
		_, report, _ := told(t, "duration: 1s\n"+text)
		assert.Contains(t, report, want)
	}
}

// titles returns the hover texts of a page's shapes of one class.
func titles(page, class string) (all []string) {
	for _, match := range regexp.MustCompile(`<path class="`+class+`" d="[^"]*"><title>([^<]*)`).FindAllStringSubmatch(page, -1) {
		all = append(all, match[1])
	}
	return all
}

func TestThePageDrawsTheQuorumAndWhatNeverEnds(t *testing.T) {
	page := pageOf(t, written(t, "zone", lostZone))
	for _, lane := range []string{"controller/1", "controller/2", "controller/3"} {
		assert.Contains(t, page, `aria-label="`+lane+`"`)
	}
	require.Len(t, titles(page, "absent"), 1)
	assert.Contains(t, titles(page, "absent")[0], "no active controller, from 20.000s")
	assert.ElementsMatch(t, append(slices.Repeat([]string{"power-loss, for ever, from 20.000s"}, 4), "slow-disk disk 2 by 1ms, from 2.000s to 12.000s"), titles(page, "fault"))
	assert.Contains(t, titles(page, "stop"), "reads stop, and are not seen to resume, from 20.000s")
	assert.Contains(t, page, `<p id="verdict" class="alert">`)
}

func TestThePageDoesNotDrawAnOutageAsAcked(t *testing.T) {
	assert.Len(t, titles(pageOf(t, written(t, "pair", twoCombinedNodes)), "in-outage"), 1)
	assert.Len(t, titles(pageOf(t, written(t, "unheard", twoCombinedNodes+"\nproducers: {p: {config: {acks: 0}}}")), "in-outage"), 1)
	assert.Empty(t, titles(pageOf(t, written(t, "calm", "duration: 5s")), "in-outage"))
}
