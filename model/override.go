package model

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kafkasim/kafkasim/model/internal/settings"
	"github.com/kafkasim/kafkasim/model/internal/units"
)

// Role is whose settings an [Override] changes.
type Role string

// The roles, as a key's prefix writes them.
const (
	RoleBroker   Role = "broker"
	RoleTopic    Role = "topic"
	RoleProducer Role = "producer"
	RoleConsumer Role = "consumer"
)

func roles() []Role { return []Role{RoleBroker, RoleTopic, RoleProducer, RoleConsumer} }

// Override is one change to a scenario, for [Scenario.With].
type Override struct {
	Role  Role   // empty: whoever has the key
	Key   string // a Kafka setting, or a key of the scenario, such as brokers, rate or hardware.disk.fsync
	Value string
	// Varied marks one of several values that are being compared. A setting that a
	// release or client lacks is then a warning, and not an error.
	Varied bool

	origin origin // the zero value is a flag
}

// The keys of an Override that are not Kafka settings.
const (
	keyKafka      = "kafka"
	keyBrokers    = "brokers"
	keyReplicas   = "replicas"
	keyPartitions = "partitions"
	keyProfile    = "profile"
	keyThrottle   = "throttle" // of every reassignment
	keyWithout    = "without"  // a verb whose scripted faults are left out

	keyClient        = "client"   // of every producer and group, or with a prefix of either
	keyOnError       = "on-error" // of every group
	keyCommit        = "commit"   // likewise
	keyOnExit        = "on-exit"  // of every producer
	keyRate          = "rate"     // of every producer
	keySize          = "size"     // of every producer's records
	keyExisting      = "existing" // of every topic
	keyDuration      = "duration"
	keyRacks         = "racks"
	keyControllers   = "controllers"
	keyDisks         = "disks"
	keyProfileFor    = "profile.for"
	keyProfilePeriod = "profile.period"
	keyProfileAt     = "profile.at"
	keyHardware      = "hardware" // followed by a part, and perhaps by one of its figures
)

// nothing is the value that asks for no throttle or no racks, or leaves no fault out.
const nothing = "none"

func shapeKeys() []string {
	return []string{keyKafka, keyBrokers, keyReplicas, keyPartitions, keyProfile, keyThrottle, keyWithout}
}

// hidden stands in for a value that may be a secret. The model reads no such setting.
const hidden = "(hidden)"

// ParseOverride reads KEY=VALUE, as in acks=1, topic:flush.messages=1 or kafka=2.8.
// A flush setting also takes the value never.
// An error is an [*InputError].
func ParseOverride(text string) (Override, error) {
	key, value, found := strings.Cut(text, "=")
	if !found {
		if settings.Secret(text) {
			text = hidden
		}
		return Override{}, origin{}.errorf("%s has no value; want KEY=VALUE, as in acks=all", units.Quote(text))
	}
	o, err := newOverride(key, value, origin{})
	if err != nil {
		return Override{}, err
	}
	if o.flushes() && o.Value == neverWord {
		o.Value = neverNumber
	}
	return o, nil
}

// Kafka turns a flush off with the largest long. A flag may say that in a word; a file must say it as Kafka reads it.
const (
	neverWord   = "never"
	neverNumber = "9223372036854775807"
)

func (o Override) flushes() bool {
	return slices.Contains([]string{"flush.messages", "flush.ms", "log.flush.interval.messages", "log.flush.interval.ms", "log.flush.scheduler.interval.ms"}, o.Key)
}

func newOverride(key, value string, from origin) (Override, *InputError) {
	o := Override{Key: strings.TrimSpace(key), Value: cleanValue(key, value), origin: from}
	if role, name, prefixed := strings.Cut(o.Key, ":"); prefixed {
		o.Role, o.Key = Role(strings.ToLower(strings.TrimSpace(role))), strings.TrimSpace(name)
	}
	_, err := o.owners()
	return o, err
}

// cleanValue drops the spaces and quotes around a value, and forgets a secret.
func cleanValue(key, value string) string {
	if settings.Secret(strings.TrimSpace(key)) {
		return hidden
	}
	value = strings.TrimSpace(value)
	if n := len(value); n >= 2 && value[0] == value[n-1] && (value[0] == '"' || value[0] == '\'') {
		return value[1 : n-1]
	}
	return value
}

// String returns the form that [ParseOverride] reads. It hides secrets.
func (o Override) String() string {
	value := cleanValue(o.Key, o.Value)
	if o.flushes() && value == neverNumber {
		value = neverWord
	}
	return strings.TrimPrefix(string(o.Role)+":", ":") + o.Key + "=" + value
}

func (o Override) reshapes() bool { return o.Role == "" && slices.Contains(shapeKeys(), o.Key) }

// owners checks o as far as it can be without a scenario, and returns whose setting it is.
func (o Override) owners() ([]settings.Role, *InputError) {
	role := settings.Role(o.Role)
	switch {
	case o.reshapes():
		return nil, o.checkShape()
	case o.setsField():
		return nil, o.checkField()
	case o.Role == "":
		owners := settings.Owners(o.Key)
		if len(owners) == 0 {
			keys := append(shapeKeys(), fieldKeys()...)
			if meant := settings.Nearest(o.Key, keys...); meant != "" {
				return nil, o.origin.errorf("unknown setting %s; the nearest is %s", units.Quote(o.Key), meant)
			}
			return nil, o.origin.errorf("unknown setting %s; want a Kafka setting such as acks, or %s", units.Quote(o.Key), units.Or(keys))
		}
		if len(owners) > 1 && owners[0] == settings.Producer {
			return nil, o.origin.errorf("producers and consumers both have %[1]s; want producer:%[1]s or consumer:%[1]s", o.Key)
		}
		return owners, nil
	case !slices.Contains(roles(), o.Role):
		return nil, o.origin.errorf("the prefix of %s is %s; want %s", units.Quote(o.Key), units.Quote(string(o.Role)), units.Or(roles()))
	case o.origin.source != fromProperties && !settings.Knows(role, o.as(role).Key):
		return nil, o.origin.errorf("%s", settings.For(role, settings.Java, settings.Newest).Explain(o.Key))
	}
	return []settings.Role{role}, nil
}

// as gives a setting that has a broker and a topic form the one that role uses.
func (o Override) as(role settings.Role) Override {
	typed := o
	switch {
	case o.origin.source == fromProperties || settings.Knows(role, o.Key):
	case role == settings.Topic:
		if name, text, ok := settings.TopicForm(o.Key, o.Value); ok {
			o.Key, o.Value = name, text
		}
	case role == settings.Broker && settings.KeyOf(settings.Topic, o.Key) != "":
		o.Key = settings.For(role, "", settings.Newest).NameOf(o.Key)
	}
	if o.Key != typed.Key && o.Value == typed.Value { // a converted value is in the new name's unit
		o.origin.name = typed.Key
	}
	return o
}

func (o Override) checkShape() *InputError {
	wanted := ""
	switch o.Key {
	case keyKafka:
		if _, _, err := settings.FindRelease(o.Value); err != nil {
			wanted = err.Error()
		} else if o.Value == "" {
			wanted = "a release"
		}
	case keyProfile:
		if !slices.Contains(ProfileNames(), ProfileName(strings.ToLower(o.Value))) {
			wanted = units.Or(ProfileNames())
		}
	case keyThrottle:
		if _, ok := o.throttle(); !ok {
			wanted = "a rate such as 10MB/s, or " + nothing
		}
	case keyWithout:
		if o.Value != nothing && !slices.Contains(Verbs(), Verb(o.Value)) {
			wanted = units.Or(append(Verbs(), nothing))
		}
	case keyPartitions:
		wanted = outside("a whole number", o.count(), 1, maxPartitions)
	default:
		wanted = outside("a whole number", o.count(), 1, maxBrokers)
	}
	if wanted != "" {
		return o.origin.errorf("%s is %s; want %s", o.Key, units.Quote(o.Value), wanted)
	}
	return nil
}

// count returns the value as a number, or 0.
func (o Override) count() int {
	n, _ := strconv.Atoi(o.Value)
	return n
}

func (o Override) throttle() (rate Bytes, ok bool) {
	n, err := units.ParseBytes(strings.TrimSuffix(o.Value, "/s"))
	return Bytes(n), err == nil && n > 0 || o.Value == nothing
}
