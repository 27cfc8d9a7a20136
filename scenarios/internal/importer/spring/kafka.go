package spring

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/model/conf"
	"github.com/kafkasim/kafkasim/scenarios/internal/importer/inventory"
	"github.com/kafkasim/kafkasim/scenarios/internal/importer/jvm"
)

const springKafka = "spring.kafka."

// clientKey is a client setting that Spring Boot has a name of its own for.
type clientKey struct {
	role          model.Role
	spring, kafka string
	convert       func(string) string
}

func clientKeys() []clientKey {
	same := func(text string) string { return text }
	size := scaled(map[string]int64{"b": 1, "kb": 1 << 10, "mb": 1 << 20, "gb": 1 << 30})
	level := func(text string) string { return strings.Replace(Relaxed(text), "read", "read_", 1) }
	const producer, consumer = model.RoleProducer, model.RoleConsumer
	return []clientKey{
		{producer, "acks", "acks", same},
		{producer, "retries", "retries", same},
		{producer, "batch-size", "batch.size", size},
		{producer, "buffer-memory", "buffer.memory", size},
		{producer, "compression-type", "compression.type", same},
		{producer, "transaction-id-prefix", "transactional.id", same},
		{consumer, "group-id", "group.id", same},
		{consumer, "enable-auto-commit", "enable.auto.commit", boolean},
		{consumer, "auto-commit-interval", "auto.commit.interval.ms", millis},
		{consumer, "auto-offset-reset", "auto.offset.reset", same},
		{consumer, "fetch-max-wait", "fetch.max.wait.ms", millis},
		{consumer, "fetch-min-size", "fetch.min.bytes", size},
		{consumer, "heartbeat-interval", "heartbeat.interval.ms", millis},
		{consumer, "isolation-level", "isolation.level", level},
		{consumer, "max-poll-interval", "max.poll.interval.ms", millis},
		{consumer, "max-poll-records", "max.poll.records", same},
	}
}

func boolean(text string) string {
	words := map[string]string{"on": "true", "yes": "true", "1": "true", "off": "false", "no": "false", "0": "false"}
	return cmp.Or(words[strings.ToLower(text)], text)
}

// millis reads 500, 5s or PT1M30S.
func millis(text string) string {
	if clock, iso := strings.CutPrefix(strings.ToLower(text), "pt"); iso {
		if d, err := time.ParseDuration(clock); err == nil {
			return strconv.FormatInt(d.Milliseconds(), 10)
		}
	}
	return scaled(map[string]int64{"ms": 1, "s": 1000, "m": 60_000, "h": 3_600_000, "d": 86_400_000})(text)
}

// home is a place for the settings of an application's own producer and consumer.
type home struct {
	jvm.Place
	// raw says that the setting stands under properties, where it beats Spring's own name for it.
	raw bool
}

func (h home) Edit(role model.Role, key, value string) model.Edit {
	if key == inventory.KeyOnError {
		return model.Edit{Where: "a @Configuration class of the application", Text: RetryHandler}
	}
	path := []string{"spring", "kafka", string(role), "properties", key}
	for _, k := range clientKeys() {
		if k.role == role && k.kafka == key && !h.raw {
			path = append(path[:3], k.spring)
		}
	}
	return h.Set(value, path...)
}

// RetryHandler is the bean with which a listener container tries a record for ever. No property chooses an error handler.
const RetryHandler = `@Bean
DefaultErrorHandler errorHandler() {
  // Or, for a dead-letter topic:
  // new DefaultErrorHandler(new DeadLetterPublishingRecoverer(template))
  return new DefaultErrorHandler(new FixedBackOff(1000L, FixedBackOff.UNLIMITED_ATTEMPTS));
}`

// Clients returns the application's producer and group. It has both, unless it configures only one.
func (a Application) Clients() ([]*inventory.Client, error) {
	all := a.Under(springKafka)
	if len(all) == 0 {
		return nil, nil
	}
	if len(all) > inventory.MaxSettings {
		return nil, inventory.Errorf(all[inventory.MaxSettings].From, "too many settings; want at most %d under spring.kafka", inventory.MaxSettings)
	}
	common, streams := a.Under(springKafka+"properties."), a.Under(springKafka+"streams.")
	uses := func(role, other model.Role, section string) bool {
		return len(a.Under(springKafka+string(role)+"."))+len(a.Under(springKafka+section)) > 0 || len(streams) == 0 && common.Has(role, other)
	}
	produces, consumes := uses(model.RoleProducer, model.RoleConsumer, "template."), uses(model.RoleConsumer, model.RoleProducer, "listener.")
	if len(streams) > 0 && !produces && !consumes {
		return nil, inventory.Errorf(streams[0].From, "this configures only %s; want an application with spring.kafka.producer or consumer", inventory.NoStreams)
	} else if len(streams) > 0 {
		a.Warnf(streams[0].From, "the results say nothing of the application's use of %s", inventory.NoStreams)
	}
	a.noteSections(all)
	if topic := a.Get(springKafka + "template.default-topic"); topic.Value != "" {
		a.NamedTopics = append(a.NamedTopics, topic)
	}
	var clients []*inventory.Client
	if produces || !consumes {
		clients = append(clients, a.client(model.RoleProducer, all[0]))
	}
	if consumes || !produces {
		c := a.client(model.RoleConsumer, all[0])
		return append(clients, c), a.listen(c)
	}
	return clients, nil
}

// noteSections lists what stands directly under spring.kafka, and warns of a client's setting that strayed there.
func (a Application) noteSections(all inventory.Config) {
	sections := []string{"producer", "consumer", "properties", "listener", "template", "admin", "streams", "ssl", "jaas", "security", "retry", "bootstrapservers", "clientid"}
	for _, p := range all {
		section, _, _ := strings.Cut(Relaxed(p.Name), ".")
		is := func(name string) bool { return a.Is(p, name) }
		switch {
		case slices.ContainsFunc([]string{"listener.concurrency", "listener.ack-mode", "template.default-topic"}, is) || slices.Contains(sections[:3], section):
		case slices.Contains(sections, section) || slices.ContainsFunc(sections, is):
			a.NotModelled(springKafka + strings.ToLower(p.Name))
		case inventory.LooksLikeSetting(springKafka + strings.ToLower(p.Name)):
			a.Warnf(p.From, "Spring Boot ignores %s%s; want it under producer, consumer, listener or properties", springKafka, p.Name)
		}
	}
}

func (a Application) client(role model.Role, first inventory.Entry) *inventory.Client {
	name := a.Get("spring.application.name")
	if name.Private {
		name.Value = ""
	}
	return &inventory.Client{
		Role: role, Name: cmp.Or(name.Value, "application"), Library: model.ClientJava, Config: a.Config(role),
		Home: home{Place: jvm.PlaceOf(first)}, From: model.Source{File: first.From.File},
	}
}

// Config layers a client's settings as Spring does: common properties, its own names, and the client's properties.
func (a Application) Config(role model.Role) inventory.Config {
	c := inventory.OnlyFor(a.raw(springKafka+"properties."), role, inventory.ClientRoles)
	table, keys := conf.TableOf(role, model.ClientJava, ""), clientKeys()
	for _, p := range a.Under(springKafka + string(role) + ".") {
		if i := slices.IndexFunc(keys, func(k clientKey) bool { return k.role == role && a.Is(p, k.spring) }); i >= 0 {
			p = a.Fill(p)
			p.Name, p.Value, p.Home = keys[i].kafka, keys[i].convert(p.Value), home{Place: jvm.PlaceOf(p)}
			c = append(c, p)
		} else if !strings.HasPrefix(Relaxed(p.Name), "properties.") {
			a.noteUnbound(role, table, p)
		}
	}
	return append(c, a.raw(springKafka+string(role)+".properties.")...)
}

func (a Application) raw(prefix string) inventory.Config {
	c := a.Settings(prefix)
	for i, p := range c {
		c[i].Home = home{jvm.PlaceOf(p), true}
	}
	return c
}

// noteUnbound catches linger-ms and the like, which look as if Spring knew them.
func (a Application) noteUnbound(role model.Role, table conf.Table, p inventory.Entry) {
	written := springKafka + string(role) + "." + strings.ToLower(p.Name)
	dotted := strings.NewReplacer("-", ".", "_", ".").Replace(strings.ToLower(p.Name))
	switch mistake := table.Mistake(dotted); {
	case !inventory.LooksLikeSetting(written) || table.Ignores(dotted) || mistake == "" || strings.HasPrefix(dotted, "ssl."):
		a.NotModelled(written)
	case table.Models(dotted) || table.Models(dotted+".ms"):
		if !table.Models(dotted) {
			dotted += ".ms"
		}
		a.Warnf(p.From, "Spring Boot ignores %s; want %s", written, strings.TrimSuffix(home{}.Edit(role, dotted, "").Text, "="))
	default:
		a.Warnf(p.From, "Spring Boot ignores %s: %s", written, mistake)
	}
}
