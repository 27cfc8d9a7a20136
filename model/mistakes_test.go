package model_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
)

// Each case is a scenario's lines from line 2 on, and its error after the file's name.
func TestMistakes(t *testing.T) {
	producer := func(config string) string { return "producers:\n  p: {config: {" + config + "}}" }
	group := func(keys string) string { return "groups:\n  g: {" + keys + "}" }
	broker := func(config string) string { return "cluster:\n  config: {" + config + "}" }
	fault := func(keys string) string { return "faults:\n- {" + keys + "}" }
	for _, c := range [][2]string{
		{"duraton: 5s", `2: unknown key "duraton" in the scenario; the nearest is duration`},
		{"topics:\n  a: {replica: 2}", `3: unknown key "replica" in topics.a; the nearest is replicas`},
		{"duration: 60", `2: duration is "60"; want a time with its unit`},
		{"duration: 0s", `2: duration is "0s"; want a time above 0`},
		{"duration: 91d", "2: duration is 91d; want 1ms to 90d"},
		{"duration: 89d\ncluster: {brokers: 1000}", "2: in 89d the cluster takes at least 13"},
		{"seed: -1", `2: seed is "-1"; want a whole number from 0`},
		{"kafka: latest", `2: kafka is "latest"; want a release such as 2.8`},
		{"kafka: 0.8.1", `2: kafka is "0.8.1"; want 0.8.2 or later`},
		{"kafka: [3]", "2: kafka is a list; want one value"},
		{"cluster: 3", `2: cluster is "3"; want a map`},
		{"cluster: {brokers: 0}", `2: cluster.brokers is "0"; want a whole number, at least 1`},
		{"cluster: {brokers: 2.5}", `2: cluster.brokers is "2.5"; want a whole number`},
		{"cluster: {brokers: 1001}", `2: cluster.brokers is "1001"; want at most 1000`},
		{"cluster: {brokers: }", "2: cluster.brokers is empty; want a whole number"},
		{"cluster: {metadata: etcd}", `2: cluster.metadata is "etcd"; want kraft or zookeeper`},
		{"cluster: {metadata: zookeeper}", "2: cluster.metadata is zookeeper; want kraft, which is all that Kafka 4.3 has"},
		{"kafka: 2.7\ncluster: {metadata: kraft}", "3: cluster.metadata is kraft; want zookeeper"},
		{"cluster: {racks: [a/b]}", `2: a rack is named "a/b"`},
		{"cluster: {config: acks=1}", "2: cluster.config is text; want a map of name: value"},
		{"hardware: {disk: floppy}", `2: hardware.disk is "floppy"; want ssd, nvme, hdd or instant`},
		{"hardware: {network: {bandwidth: 10Gb/s}}", `2: hardware.network.bandwidth is "10Gb/s"; want a number of bytes`},
		{"hardware: {network: {latency: 0s}}", "2: hardware.network.latency is 0s; want 1us to 60s"},

		{"topics: {}", "2: there are no topics"},
		{"topics: [a]", "2: topics is a list; want a map"},
		{"topics:\n  my orders:", `3: a topic is named "my orders"; want 1 to 249 ASCII letters`},
		{"topics:\n  __consumer_offsets:", "3: __consumer_offsets is one of Kafka's internal topics"},
		{"topics:\n  a:\n    replicas: 4", "4: topics.a.replicas is 4; want 1 to 3, the number of brokers"},
		{"topics:\n  a: {partitions: 60000}\n  b: {partitions: 60000}", "4: with b there are 120000 partitions"},
		{"topics:\n  a: {assignment: [2, 3]}", `3: topics.a.assignment.1 is "2"; want a list of brokers for each partition`},
		{"topics:\n  a: {assignment: [[1, 4]]}", "3: topics.a.assignment.1 names broker 4; want 1 to 3"},
		{"topics:\n  a: {assignment: [[1], [2, 2]]}", "3: topics.a.assignment.2 names broker 2 twice"},
		{"topics:\n  a: {assignment: [[1]], replicas: 1}", "3: topics.a has an assignment, and partitions or replicas too"},
		{"topics:\n  a: {config: {log.flush.interval.ms: 1}}", "3: log.flush.interval.ms is a broker setting, not a topic setting; a topic calls it flush.ms"},
		{"topics:\n  a: {config: {flush.messages: 0}}", `3: flush.messages is "0"; want a whole number from 1 up`},
		{"topics:\n  a: {config: {segment.bytes: 1000}}", `3: segment.bytes is "1000"; want a whole number from 1048576 up`},
		{"kafka: 0.10.0\ntopics:\n  a: {config: {cleanup.policy: 'compact,delete'}}", `4: cleanup.policy is "compact,delete"; want delete or compact`},
		{"topics:\n  a: {config: {cleanup.policy: compact}}\nproducers:\n  p:", "5: producers.p sends records without keys"},

		{broker("flush.messages: 1"), "3: flush.messages is a topic setting, not a broker setting; a broker calls it log.flush.interval.messages"},
		{broker("acks: 1"), "3: acks is a producer setting, not a broker setting"},
		{broker("unclean.leader.election.enable: yes"), `3: unclean.leader.election.enable is "yes"; want true or false`},
		{broker("replica.lag.max.messages: 5"), "3: replica.lag.max.messages is not a setting of a broker of Kafka 4.3; the last release with it is 0.8.2"},
		{broker("zookeeper.connect: z"), "3: zookeeper.connect is not a setting of a broker of Kafka 4.3; the last release with it is 3.9"},
		{broker("default.replication.factor: 4"), "3: default.replication.factor is 4; want at most 3"},
		{broker("replica.lag.time.max.ms: 100"), "3: replica.lag.time.max.ms is 100; want at least replica.fetch.wait.max.ms, which is 500"},
		{broker("broker.heartbeat.interval.ms: 9000"), "3: broker.heartbeat.interval.ms is 9000; want less than broker.session.timeout.ms, which is 9000"},
		{"kafka: 0.9\n" + broker("message.max.bytes: 2000000"), "4: replica.fetch.max.bytes is 1048576; want at least message.max.bytes"},

		{"producers:\n  p: {topic: order}", `3: producers.p.topic is "order"; want a topic of the scenario: orders`},
		{"producers:\n  p: {client: rdkafka}", `3: producers.p.client is "rdkafka"; want java, scala, librdkafka, sarama, kafka-go, franz-go, kafkajs or kafka-python`},
		{"producers:\n  p: {rate: NaN}", `3: producers.p.rate is "NaN"; want records per second, above 0`},
		{"producers:\n  p: {rate: 1e9}", "3: producers.p.rate is 1e+09; want 0.0000001 to 10000000"},
		{"producers:\n  p: {rate: 1000000}", "3: with p the run has about 60000000 records; want at most 32000000"},
		{"producers:\n  p: {rate: 100}\nduration: 80h", "2: the run would need about"},
		{"producers:\n  p: {size: 7}", "3: producers.p.size is 7; want 8 bytes, which hold the record's id, to 64MiB"},
		{"producers:\n  p: {start: 61s}", "3: producers.p.start is 61s; want a time from 0s to 60s, the duration"},
		{"producers:\n  p: {partition: 1}", "3: producers.p.partition is 1; want 0 to 0"},
		{producer("ack: 1"), `3: unknown producer setting "ack"; the nearest is acks`},
		{producer("acks: 2"), `3: acks is "2"; want 0, 1 or all (-1)`},
		{producer("request.required.acks: 1"), "3: request.required.acks is not a setting of the java producer of Kafka 4.3, which calls it acks"},
		{producer("producer.type: async"), "3: producer.type is not a setting of the java producer of Kafka 4.3; it belongs to another client"},
		{"kafka: 2.0\n" + producer("delivery.timeout.ms: 1"), "4: delivery.timeout.ms is not a setting of the java producer of Kafka 2.0; it came in 2.1"},
		{"kafka: 2.0\n" + producer("compression.type: zstd"), `4: compression.type is "zstd"; want none, gzip, snappy or lz4`},
		{producer("delivery.timeout.ms: 30000"), "3: delivery.timeout.ms is 30000; want at least linger.ms + request.timeout.ms, which is 30005"},
		{producer("acks: 1, enable.idempotence: true"), "3: acks is 1; want all for an idempotent producer"},
		{producer("retries: 0, transactional.id: t"), "3: retries is 0; want at least 1 for an idempotent producer"},
		{producer("enable.idempotence: false, transactional.id: t"), "3: enable.idempotence is false; want true"},
		{producer("max.in.flight.requests.per.connection: 6"), "3: max.in.flight.requests.per.connection is 6; want at most 5"},

		{group("topics: [x]"), `3: groups.g.topics is "x"; want a topic of the scenario: orders`},
		{group("commit: manual"), `3: groups.g.commit is "manual"; want auto, before-processing, after-processing or with-result`},
		{group("style: simple, commit: auto"), "3: groups.g.commit is auto; want before-processing or after-processing"},
		{group("style: spout, commit: before-processing"), "3: groups.g.commit is before-processing; want auto or after-processing"},
		{group("pipeline: {max-pending: 5}"), "3: groups.g.pipeline is given for the style poll-loop"},
		{group("style: spout, pipeline: {failures: 1}"), "3: groups.g.pipeline.failures is 100%; want 0% to 99%"},
		{group("rewind: [{to: 0}]"), `3: groups.g.rewind.1 has no "at"`},
		{group("config: {auto.offset.reset: smallest}"), `3: auto.offset.reset is "smallest"; want earliest, latest or none`},
		{group("config: {session.timeout.ms: 3000}"), "3: session.timeout.ms is 3000; want more than heartbeat.interval.ms, which is 3000"},
		{group("config: {session.timeout.ms: 4000}"), "3: session.timeout.ms is 4000; want at least the broker's group.min.session.timeout.ms, which is 6000"},
		{"kafka: 0.8.2\n" + group("client: java"), "4: groups.g.client is java; want scala or librdkafka"},
		{"groups:\n  a: {members: 600}\n  b: {members: 600}", "4: with b the groups have 1200 members"},
		{"groups: {default: }\nconsumers:", `3: two groups are named "default"`},

		{fault("kill: brokers"), `3: faults.1 has no "at"`},
		{fault("at: 1s"), "3: faults.1 has no verb; want stop, kill"},
		{fault("at: 1s, kil: brokers"), `3: unknown verb "kil" in faults.1; the nearest is kill, and a fault's verb is one of stop, kill, `},
		{fault("at: 1s, crash: brokers"), `3: unknown verb "crash" in faults.1; a fault's verb is one of stop, kill, power-loss, wipe, pause, isolate, `},
		{fault("at: 1s, kill: brokers, fr: 1s"), `3: unknown key "fr" in faults.1; the nearest is for`},
		{"brokers: 3", `2: unknown key "brokers" in the scenario; want `},
		{"producers: {p: {acks: 1}}", `2: unknown key "acks" in producers.p; a producer setting goes under the config of a producer`},
		{producer("linger.ms: 5ms"), `3: linger.ms is "5ms"; want a whole number from 0 up, in milliseconds and without a unit`},
		{producer("retries: 3000000000"), `3: retries is "3000000000"; want a whole number from 0 to 2147483647`},
		{fault("at: 1s, kill: brokers, stop: brokers"), "3: faults.1 has both kill and stop"},
		{fault("at: 61s, kill: brokers"), "3: faults.1.at is 61s; want a time from 0s to 60s"},
		{fault("at: 1s, kill: leader"), `3: faults.1.kill is "leader"; want broker/2, brokers`},
		{fault("at: 1s, kill: broker/4"), "3: faults.1.kill is broker/4; want a broker from 1 to 3"},
		{fault("at: 1s, kill: orders/0"), "3: faults.1.kill is orders/0; want brokers, controllers or clients"},
		{fault("at: 1s, kill: rack/a"), "3: faults.1.kill is rack/a; want another target: the scenario has no racks"},
		{fault("at: 1s, kill: leader(order/0)"), "3: faults.1.kill is leader(order/0); want a topic of the scenario: orders"},
		{fault("at: 1s, kill: leader(orders/1)"), "3: faults.1.kill is leader(orders/1); want a partition from 0 to 0"},
		{fault("at: 1s, kill: consumer/billing/0"), "3: faults.1.kill is consumer/billing/0; want a member from 1 to 1"},
		{fault("at: 1s, kill: coordinator(x)"), "3: faults.1.kill is coordinator(x); want a group of the scenario: billing"},
		{"cluster: {brokers: 1}\n" + fault("at: 1s, kill: follower(orders/0)"), "4: faults.1.kill is follower(orders/0); want another target"},
		{fault("at: 1s, isolate: brokers, from: producer/x"), "3: faults.1.from is producer/x; want a producer of the scenario: checkout"},
		{fault("at: 1s, disk-full: clients"), "3: faults.1.disk-full is clients; want brokers, controllers or a disk"},
		{fault("at: 1s, kill: brokers, pages: random"), `3: faults.1 has "pages", which kill does not take; want only at or for`},
		{fault("at: 1s, power-loss: brokers, pages: all"), `3: faults.1.pages is "all"; want none, prefix or random`},
		{fault("at: 1s, reset: brokers, for: 1s"), `3: faults.1 has "for", which reset does not take`},
		{fault("at: 1s, slow: brokers"), "3: faults.1 does not say by how much"},
		{fault("at: 1s, slow: brokers, by: -1s"), "3: faults.1.by is -1s; want 1ns to 1d"},
		{fault("at: 1s, reassign: orders/0"), "3: faults.1.to is empty; want a list of brokers"},
		{fault("at: 1s, elect-preferred: brokers"), `3: faults.1.elect-preferred is "brokers"; want a partition`},
		{"faults:\n- &f {at: 1s, kill: brokers}" + strings.Repeat("\n- *f", 10_000), "2: there are 10001 faults; want at most 10000"},
		{"profile: kill", `2: profile is "kill"; want none, leader-kill`},
		{"profile: {for: 5s}", `2: profile has no "name"`},
		{"groups: {}\nprofile: consumer-kill", "3: profile is consumer-kill; want another profile, or a group"},

		{"expect: {loss: 0}", `2: unknown key "loss" in expect; the nearest is lost`},
		{"expect: {lost: many}", `2: expect.lost is "many"; want a number, [min, max] or some`},
		{"expect: {lost: [1]}", "2: expect.lost is a list; want a number, [min, max] or some"},
		{"expect: {lost: [5, 1]}", "2: expect.lost is [5, 1]; want the smaller first"},
		{"expect: {verdict: ok}", `2: expect.verdict is "ok"; want held, permitted, violated or inconclusive`},
		{"expect: {anomalies: [lost-writes]}", `2: unknown anomaly "lost-writes"; the nearest is lost-write`},
		{"variants:\n  v: {set: {ack: 1}}", `3: unknown setting "ack"; the nearest is acks`},
	} {
		t.Run(c[1], func(t *testing.T) {
			s, err := model.ParseScenario("s.yaml", []byte("version: 1\n"+c[0]))
			if err == nil {
				_, err = s.Resolve()
			}
			requireInputError(t, err, "s.yaml:"+c[1])
		})
	}
}

func TestMistakesMadeInGo(t *testing.T) {
	for want, change := range map[string]func(*model.Scenario){
		"cluster.brokers is -1; want 1 to 1000":  func(s *model.Scenario) { s.Cluster.Brokers = -1 },
		"topics.orders.partitions is -2":         func(s *model.Scenario) { s.Topics[0].Partitions = -2 },
		`two topics are named "orders"`:          func(s *model.Scenario) { s.Topics = append(s.Topics, s.Topics[0]) },
		`faults.1 has the verb ""`:               func(s *model.Scenario) { s.Faults = []model.Fault{{}} },
		"faults.1.kill is nobody; want broker/2": func(s *model.Scenario) { s.Faults = []model.Fault{{Verb: model.Kill}} },
		`unknown key "loss" in expect`:           func(s *model.Scenario) { s.Expect.Figures = map[string]model.Bound{"loss": {}} },
		"expect expects lost to be [1, 0]":       func(s *model.Scenario) { s.Expect.Figures = map[string]model.Bound{"lost": {Min: 1}} },
	} {
		s := model.DefaultScenario()
		change(s)
		_, err := s.Resolve()
		requireInputError(t, err, want)
	}
}

func TestWarnings(t *testing.T) {
	for text, want := range map[string]string{
		"kafka: 9.1":  "Kafka 9.1 is not in the release table, and runs as 4.3",
		"kafka: 3.10": "Kafka 3.10 is not in the release table, and runs as 3.9",

		"topics: {a: {config: {flush.ms: 1000}}}":                        "flush.ms does next to nothing without log.flush.scheduler.interval.ms",
		"cluster: {config: {log.flush.interval.ms: 1000}}":               "log.flush.interval.ms does next to nothing",
		"topics: {a: {config: {min.insync.replicas: 4}}}":                "a replication factor of 3, so Kafka lowers it to that",
		"kafka: 3.6\ntopics: {a: {config: {min.insync.replicas: 4}}}":    "so it refuses every write with acks=all",
		"producers: {p: {config: {retries: 0}}}":                         "retries=0 quietly turns idempotence off",
		"producers: {p: {config: {partitioner.class: com.x.Mine}}}":      "partitioner.class is not simulated",
		"producers: {p: {client: scala}}":                                "real brokers from 4.0 on refuse the scala client",
		"kafka: '3.9'\nconsumers: {config: {group.protocol: CONSUMER}}":  "group.protocol is not simulated",
		"consumers: {config: {enable.auto.commit: false}}":               "is taken to commit after processing",
		"consumers: {commit: auto, config: {enable.auto.commit: false}}": "group default never commits",
		"faults: [{at: 1s, wipe: controller}]":                           "wipe: controller runs as a power loss",

		"kafka: 0.9\nconsumers: {config: {max.partition.fetch.bytes: 99}}":    "would stop at the first (KIP-74)",
		"kafka: 0.10.1\nconsumers: {config: {max.partition.fetch.bytes: 99}}": "",

		"producers: {p: {config: {acks: 1}}}":                                        "",
		"producers: {p: {config: {acks: 0, retries: 0}}}":                            "",
		"consumers: {client: librdkafka}":                                            "",
		"cluster: {config: {log.flush.scheduler.interval.ms: 1000}}":                 "",
		"consumers: {commit: after-processing, config: {enable.auto.commit: false}}": "",
	} {
		warnings := setupOf(t, text).Warnings
		if want == "" {
			require.Empty(t, warnings, text)
			continue
		}
		require.Len(t, warnings, 1, text)
		require.Contains(t, warnings[0], want)
	}
}
