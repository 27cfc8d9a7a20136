package model_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
)

func TestBadOverrides(t *testing.T) {
	for text, want := range map[string]string{
		"acks":                   `"acks" has no value; want KEY=VALUE`,
		"ack=1":                  `unknown setting "ack"; the nearest is acks`,
		"replica=1":              "the nearest is replicas",
		"request.timeout.ms=1":   "want producer:request.timeout.ms or consumer:request.timeout.ms",
		"client:acks=1":          `the prefix of "acks" is "client"; want broker, topic, producer or consumer`,
		"consumer:acks=1":        "acks is a producer setting, not a consumer setting",
		"topic:num.partitions=1": "num.partitions is a broker setting, not a topic setting",
		"brokers=0":              `brokers is "0"; want a whole number from 1 to 1000`,
		"kafka=0.7":              `kafka is "0.7"; want 0.8.2 or later`,
		"kafka=":                 `kafka is ""; want a release`,
		"profile=boom":           `profile is "boom"; want none, leader-kill`,
	} {
		_, err := model.ParseOverride(text)
		requireInputError(t, err, want)
	}
	_, err := parse(t, "groups: {}").With(flags(t, "auto.offset.reset=latest")...)
	requireInputError(t, err, "want a scenario with a consumer")
}

func TestAFlagsMistakeIsNotTheFiles(t *testing.T) {
	for flag, want := range map[string]string{
		"acks=7":     `acks is "7"; want 0, 1 or all (-1)`,
		"replicas=4": "topics.orders.replicas is 4; want 1 to 3, the number of brokers",
	} {
		s, err := parse(t, "producers: {p: {config: {acks: 1}}}").With(flags(t, flag)...)
		require.NoError(t, err)
		_, err = s.Resolve()
		require.EqualError(t, err, want)
	}
}

func TestShapeKeys(t *testing.T) {
	s := parse(t, "topics: {a: {assignment: [[2, 1], [1, 2]]}}\nprofile: {name: chaos, for: 5s}")
	setup := with(t, s, flags(t, "kafka=2.8", " brokers = 5 ", "replicas=1", "profile=leader-kill")...)
	require.Equal(t, []any{"2.8", 5}, []any{setup.Release.Name, setup.Brokers})
	require.Equal(t, [][]model.BrokerID{{1}, {2}}, setup.Topics[0].Assignment)
	require.Equal(t, model.Profile{Name: model.ProfileLeaderKill, For: 5 * sec}, setup.Profile)
	require.Equal(t, []string{"setting replicas drops the assignment of topic a"}, setup.Warnings)
	require.Len(t, with(t, s, flags(t, "partitions=7")...).Topics[0].Assignment, 7)
}

func TestLevels(t *testing.T) {
	s := parse(t, "cluster: {config: {log.retention.ms: 1000}}\ntopics: {a: {config: {retention.ms: 2000}}}")
	before := resolve(t, s)
	for _, c := range []struct {
		overrides     []model.Override
		broker, topic time.Duration
		warning       string
	}{
		{flags(t, "retention.ms=5000"), 5 * sec, 5 * sec, ""},
		{flags(t, "log.retention.hours=1"), time.Hour, time.Hour, ""},
		{flags(t, "topic:log.retention.minutes=1"), sec, time.Minute, ""},
		{flags(t, "broker:retention.ms=5000"), 5 * sec, 2 * sec, "topic a sets retention.ms=2000, which beats the broker's log.retention.ms=5000"},
		{
			file(t, model.RoleBroker, "log.retention.minutes=3\nlog.retention.hours=1"), 3 * time.Minute, 2 * sec,
			"broker.properties:1: topic a sets retention.ms=2000, which beats the broker's log.retention.minutes=3",
		},
		{slices.Concat(flags(t, "log.retention.hours=1"), file(t, model.RoleBroker, "log.retention.ms=9")), time.Hour, time.Hour, ""},
		{append([]model.Override{varied(t, "retention.ms=7000")}, flags(t, "retention.ms=5000")...), 7 * sec, 7 * sec, ""},
	} {
		setup := with(t, s, c.overrides...)
		require.Equal(t, c.broker, setup.OffsetsTopic.Retention, c.overrides)
		require.Equal(t, c.topic, setup.Topics[0].Config.Retention, c.overrides)
		require.Equal(t, c.warning, strings.Join(setup.Warnings, "\n"))
	}
	require.Equal(t, before, resolve(t, s), "With changes only its copy")
}

func TestClientKeys(t *testing.T) {
	s := parse(t, "kafka: 2.8\nproducers: {j: , s: {client: scala}, c: {client: librdkafka, config: {request.required.acks: 0}}}")
	setup := with(t, s, flags(t, "acks=all", "compression.type=lz4", "consumer:request.timeout.ms=7000")...)
	for _, p := range setup.Producers {
		require.Equal(t, model.AcksAll, p.Config.Acks, p.Name)
		require.Equal(t, model.CodecLZ4, p.Config.Compression, p.Name)
		require.NotEqual(t, 7*sec, p.Config.RequestTimeout, p.Name)
	}
	require.Equal(t, model.CodecProducer, setup.Topics[0].Config.Compression)
	require.Equal(t, 7*sec, setup.Groups[0].Config.RequestTimeout)
}

func TestWhatAReleaseLacks(t *testing.T) {
	s := parse(t, `cluster: {metadata: kraft}
producers: {p: {config: {enable.idempotence: true}}}
consumers: {client: java, commit: auto, config: {enable.auto.commit: true, session.timeout.ms: 7000}}`)
	for _, release := range model.Releases() {
		require.Equal(t, 7*sec, with(t, s, varied(t, "kafka="+release)).Groups[0].Config.SessionTimeout)
	}
	require.Equal(t, []string{
		"Kafka 0.8.2 has no kraft mode, and runs with zookeeper",
		"s.yaml:3: enable.idempotence is not a setting of the java producer of Kafka 0.8.2; it came in 0.11 (ignored)",
	}, with(t, s, varied(t, "kafka=0.8.2")).Warnings)

	old := parse(t, "kafka: 0.9")
	require.Len(t, with(t, old, varied(t, "enable.idempotence=true")).Warnings, 1)
	set, err := old.With(flags(t, "enable.idempotence=true")...)
	require.NoError(t, err)
	_, err = set.Resolve()
	requireInputError(t, err, "it came in 0.11")
}

func TestProperties(t *testing.T) {
	for _, text := range []string{
		"acks=all\nlinger.ms=100\nenable.idempotence=false",
		"\ufeffacks = -1 \r\n\r\n# größe \\\r\n  linger.ms : 100\r\n! note\r\nenable.idempotence FALSE\r\n",
		"# caf\xe9\racks: ALL\rlinger.ms=\"100\"\renable.idempotence=false\r",
		"acks=0\nacks=\\u0061ll\nlinger.ms=1\\\n   00\nenable.idempotence=false\\",
	} {
		setup := with(t, model.DefaultScenario(), file(t, model.RoleProducer, text)...)
		c := setup.Producers[0].Config
		require.Equal(t, []any{model.AcksAll, 100 * ms, false}, []any{c.Acks, c.Linger, c.Idempotence}, text)
		require.Empty(t, setup.Warnings)
	}
}

func TestPropertiesForgiveStrangeKeys(t *testing.T) {
	setup := with(t, parse(t, "producers: {p: {config: {acks: 1}}}"), file(t, model.RoleProducer,
		"client.id=${HOST}\nrequest.required.acks=0\nlinger.mss=5\nmyKey=1")...)
	require.Equal(t, model.AcksLeader, setup.Producers[0].Config.Acks)
	require.Equal(t, []string{"client.id"}, setup.NotModelled)
	require.Len(t, setup.Warnings, 3)
	require.Equal(t, `producer.properties:3: unknown producer setting "linger.mss"; the nearest is linger.ms (ignored)`, setup.Warnings[0])
}

func TestBadProperties(t *testing.T) {
	for text, want := range map[string]string{
		"a.b=1\\\n2\n\nacks=${ACKS}":    `p:4: acks is "${ACKS}"; want 0, 1 or all`,
		"\r\n":                          "p:1: the file is empty",
		"acks=1 # fast":                 `p:1: acks is "1 # fast"`,
		"\nlinger.ms=":                  `p:2: linger.ms is ""; want a whole number`,
		"\nclient.id=C:\\users":         "p:2: the line cannot be read",
		"acks=1\n[section]":             "p:2: the line does not start with a setting's name",
		strings.Repeat("a.b=1\n", 2001): "p:2001: too many settings",
	} {
		overrides, err := model.ParseProperties(model.RoleProducer, "p", []byte(text))
		if err == nil {
			s, withErr := model.DefaultScenario().With(overrides...)
			require.NoError(t, withErr)
			_, err = s.Resolve()
		}
		requireInputError(t, err, want)
	}
}

func TestSecretsStayOut(t *testing.T) {
	overrides := slices.Concat(
		file(t, model.RoleProducer, "ssl.key.password=hunter2\nsasl.jaas.config=Plain \\\n password=\"hunter2\";\nmy.api.pin=hunter2"),
		flags(t, "broker:ssl.keystore.key=hunter2"))
	s, err := parse(t, "consumers: {config: {ssl.truststore.password: hunter2}}").With(overrides...)
	require.NoError(t, err)
	text, err := s.Marshal()
	require.NoError(t, err)
	_, stray := model.ParseProperties(model.RoleBroker, "p", []byte("ssl.keystore.key=-----BEGIN\nhunter2=="))
	require.Error(t, stray)
	_, flag := model.ParseOverride("ssl.key.password:hunter2")
	require.Error(t, flag)
	require.NotContains(t, fmt.Sprint(string(text), resolve(t, s), overrides[:2], overrides[3], stray, flag), "hunter2")
}

func TestVariant(t *testing.T) {
	s := parse(t, everything(t))
	cured, err := s.Variant("cured")
	require.NoError(t, err)
	require.Equal(t, model.Expectation{Figures: map[string]model.Bound{"lost": {}}, NoAnomalies: true}, cured.Expect)
	require.Empty(t, cured.Variants)
	setup := with(t, cured)
	require.Equal(t, []any{"3.0", model.AcksLeader, int64(7), int64(1)},
		[]any{setup.Release.Name, setup.Producers[0].Config.Acks, setup.OffsetsTopic.FlushMessages, setup.Topics[0].Config.FlushMessages})

	_, err = s.Variant("other")
	requireInputError(t, err, `there is no variant "other"; want cured`)
	bad, err := parse(t, "variants:\n  v:\n    set: {acks: 3}").Variant("v")
	require.NoError(t, err)
	_, err = bad.Resolve()
	requireInputError(t, err, `s.yaml:4: acks is "3"`)
}

func FuzzProperties(f *testing.F) {
	f.Add("log.retention.hours = 1\r\nlog.dirs: /a,\\\n /b\n# c\nmin.insync.replicas 2")
	f.Add("acks=\\u0031\nproducer.type=async\nssl.key.password='x'\nclient.id=\\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, role := range []model.Role{model.RoleBroker, model.RoleProducer, model.RoleConsumer} {
			overrides, err := model.ParseProperties(role, "p", []byte(text))
			if err != nil {
				requireInputError(t, err, "p:")
				continue
			}
			s, err := model.DefaultScenario().With(overrides...)
			require.NoError(t, err)
			if _, err := s.Resolve(); err == nil {
				requireRoundTrip(t, s)
			}
		}
	})
}

func TestABadValueIsNamedAsItWasTyped(t *testing.T) {
	for _, name := range []string{"retention.ms", "log.retention.ms", "flush.messages", "log.flush.interval.messages"} {
		for _, prefix := range []string{"", "broker:", "topic:"} {
			s, err := model.DefaultScenario().With(flags(t, prefix+name+"=soon")...)
			require.NoError(t, err)
			_, err = s.Resolve()
			require.Error(t, err)
			require.True(t, strings.HasPrefix(err.Error(), name+` is "soon"`), "%s%s: %v", prefix, name, err)
		}
	}
}
