package settings

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/kafkasim/kafkasim/model/internal/units"
)

// Role is whose settings these are.
type Role string

// The roles.
const (
	Broker   Role = "broker"
	Topic    Role = "topic"
	Producer Role = "producer"
	Consumer Role = "consumer"
)

// Client is a client library. Brokers and topics have none.
type Client string

// The clients.
const (
	Java        Client = "java"
	Scala       Client = "scala"
	Librdkafka  Client = "librdkafka"
	Sarama      Client = "sarama"
	KafkaGo     Client = "kafka-go"
	FranzGo     Client = "franz-go"
	KafkaJS     Client = "kafkajs"
	KafkaPython Client = "kafka-python"
)

// Clients returns every client, Java's first.
func Clients() []Client {
	return []Client{Java, Scala, Librdkafka, Sarama, KafkaGo, FranzGo, KafkaJS, KafkaPython}
}

// row is one name of a modelled setting, over a span of releases. Of the rows that
// share a key, the first that is set wins.
type row struct {
	name         string
	key          string // the topic's or the Java client's name for the setting, if that is another
	parse        parser
	words        string  // the library's words for what parse takes, as in "WaitForAll=all"
	value        string  // the default, if there is one
	since, until Release // until is the first release without it
}

// span is a real setting's name, and the releases that have it.
type span struct {
	name         string
	since, until Release
}

// Table is the settings of one role in one release. It is not safe for concurrent use.
type Table struct {
	role    Role
	client  Client
	release Release
	rows    []row  // modelled, of every release
	ignored []span // real and not modelled, of every release
	shown   []row  // nil until described has listed them

	// A scenario may ask about the same names for each of many topics or clients.
	standings    map[string]Standing
	explanations map[string]string
}

// For returns the table of a role. The client counts only for producers and consumers.
func For(role Role, client Client, release Release) *Table {
	if role == Broker || role == Topic {
		client = ""
	}
	rows := modelled(role, client)
	for i := range rows {
		rows[i].key = cmp.Or(rows[i].key, rows[i].name)
		if rows[i].words != "" {
			rows[i].parse = withWords(rows[i])
		}
	}
	return &Table{
		role: role, client: client, release: release, rows: rows, ignored: ignored(role, client),
		standings: map[string]Standing{}, explanations: map[string]string{},
	}
}

func remember[T any](answers map[string]T, name string, find func(string) T) T {
	if _, known := answers[name]; !known {
		answers[name] = find(name)
	}
	return answers[name]
}

// allBrokerRows is built once, since every run resolves its brokers' settings.
var allBrokerRows = sync.OnceValue(func() []row { return slices.Concat(brokerRows(), consumerGroupRows(), topicDefaultRows()) })

func modelled(role Role, client Client) []row {
	if l, found := libraryOf(role, client); found {
		return l.rows
	}
	switch {
	case role == Broker:
		return slices.Clone(allBrokerRows())
	case role == Topic:
		return topicRows()
	case role == Producer && client == Java:
		return append(javaProducerRows(), javaClientRows()...)
	case role == Consumer && client == Java:
		return append(javaConsumerRows(), javaClientRows()...)
	case role == Producer && client == Scala:
		return scalaProducerRows()
	case role == Consumer && client == Scala:
		return scalaConsumerRows()
	case role == Producer:
		return withTopicPrefixes(append(librdkafkaProducerRows(), librdkafkaClientRows()...))
	}
	return withTopicPrefixes(append(librdkafkaConsumerRows(), librdkafkaClientRows()...))
}

// String names the table's owner, such as "the java producer of Kafka 2.8".
func (t *Table) String() string {
	switch t.client {
	case "":
		return fmt.Sprintf("a %s of Kafka %s", t.role, t.release)
	case Java:
		return fmt.Sprintf("the java %s of Kafka %s", t.role, t.release)
	default:
		return fmt.Sprintf("the %s %s", t.client, t.role)
	}
}

// Standing is what a name means to a [Table].
type Standing uint8

// The standings.
const (
	Unknown  Standing = iota // no release or client has it, in this role
	Lacking                  // another release or client has it
	Ignored                  // real, and not modelled
	Modelled                 // real, and read by the model
)

// Standing classifies a name.
func (t *Table) Standing(name string) Standing { return remember(t.standings, name, t.standing) }

func (t *Table) standing(name string) Standing {
	switch {
	case t.current(name) != nil:
		return Modelled
	case slices.ContainsFunc(t.ignored, func(s span) bool { return s.matches(name) && t.release.within(s.since, s.until) }):
		return Ignored
	case Knows(t.role, name):
		return Lacking
	}
	return Unknown
}

func (t *Table) current(name string) *row {
	for i, r := range t.rows {
		if r.name == name && t.release.within(r.since, r.until) {
			return &t.rows[i]
		}
	}
	return nil
}

// Check returns what is wanted of a modelled setting, if text is not that.
func (t *Table) Check(name, text string) error {
	_, err := t.current(name).parse(text)
	return err
}

// Explain says why the table does not have a name, and what to write in its place.
func (t *Table) Explain(name string) string { return remember(t.explanations, name, t.explain) }

func (t *Table) explain(name string) string {
	if t.Standing(name) == Lacking {
		return fmt.Sprintf("%s is not a setting of %s%s", name, t, t.instead(name))
	}
	for _, role := range []Role{Broker, Topic, Producer, Consumer} {
		if !Knows(role, name) {
			continue
		}
		message := fmt.Sprintf("%s is a %s setting, not a %s setting", name, role, t.role)
		if own := t.NameOf(KeyOf(role, name)); own != "" && t.client == "" && (role == Broker || role == Topic) {
			message += fmt.Sprintf("; a %s calls it %s", t.role, own)
		}
		return message
	}
	message := fmt.Sprintf("unknown %s setting %s", t.role, units.Quote(name))
	if meant := units.Slip(name, t.names()); meant != "" {
		message += "; the nearest is " + meant
	}
	return message
}

// instead gives the table's own name for another client's setting, or the releases that have it.
func (t *Table) instead(name string) string {
	if own := t.Translate(name); own != "" {
		return ", which calls it " + own
	}
	var have []Release
	for _, r := range Releases() {
		if slices.ContainsFunc(t.spans(), func(s span) bool { return s.matches(name) && r.within(s.since, s.until) }) {
			have = append(have, r)
		}
	}
	switch {
	case len(have) == 0:
		return "; it belongs to another client"
	case have[0].Since(t.release):
		return fmt.Sprintf("; it came in %s", have[0])
	}
	return fmt.Sprintf("; the last release with it is %s", have[len(have)-1])
}

// NameOf returns the table's strongest name for a key, or "".
func (t *Table) NameOf(key string) string {
	for _, r := range t.rows {
		if r.key == key && t.release.within(r.since, r.until) {
			return r.name
		}
	}
	return ""
}

func (t *Table) spans() []span {
	all := make([]span, 0, len(t.rows)+len(t.ignored))
	for _, r := range t.rows {
		all = append(all, span{r.name, r.since, r.until})
	}
	return append(all, t.ignored...)
}

func (t *Table) names() []string {
	var names []string
	for _, s := range t.spans() {
		if t.release.within(s.since, s.until) {
			names = append(names, s.name)
		}
	}
	return names
}

// Translate returns the table's name for what another release or client calls name, or "".
func (t *Table) Translate(name string) string { return t.NameOf(KeyOf(t.role, name)) }
