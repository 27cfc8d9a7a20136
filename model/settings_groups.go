package model

import (
	"slices"
	"strings"
	"time"
)

// ConsumerGroupConfig is the coordinators' settings for the groups that use the consumer protocol (KIP-848).
type ConsumerGroupConfig struct {
	Enabled                           bool // group.version=1
	HeartbeatInterval, SessionTimeout time.Duration
	// AssignmentInterval is the least time between two target assignments of a group.
	AssignmentInterval time.Duration
	// Assignors is those that members may ask for, with commas between them. The first is the default.
	Assignors string
}

func (r *resolver) consumerGroupConfig(c config) ConsumerGroupConfig {
	if r.featureLevel(c, "group.version") == 0 {
		return ConsumerGroupConfig{}
	}
	groups := ConsumerGroupConfig{
		Enabled: true, HeartbeatInterval: r.boundedGroupTime(c, "heartbeat.interval.ms"), SessionTimeout: r.boundedGroupTime(c, "session.timeout.ms"),
		AssignmentInterval: c.TimeOr("group.consumer.assignment.interval.ms", 0),
	}
	groups.Assignors = strings.Join(mapSlice(strings.Split(c.Word("group.consumer.assignors"), ","), func(name string) string {
		if Assignor(name) == AssignRange {
			return name
		}
		return string(AssignUniform) // it also stands for an assignor of the user's own
	}), ",")
	if groups.HeartbeatInterval >= groups.SessionTimeout {
		r.warnf("a real broker would not start unless %s, were less than %s",
			c.describe("group.consumer.heartbeat.interval.ms"), c.describe("group.consumer.session.timeout.ms"))
	}
	return groups
}

// boundedGroupTime reads a setting that a broker wants between two others. A value outside them is
// only a warning, since scenarios could hold any value while the consumer protocol was not modelled.
func (r *resolver) boundedGroupTime(c config, name string) time.Duration {
	key, least, most := "group.consumer."+name, "group.consumer.min."+name, "group.consumer.max."+name
	low, value, high := c.Time(least), c.Time(key), c.Time(most)
	if value < low {
		r.warnf("a real broker would not start with %s, below %s; the model takes it", c.describe(key), c.describe(least))
	}
	if value > high {
		r.warnf("a real broker would not start with %s, above %s; the model takes it", c.describe(key), c.describe(most))
	}
	return value
}

// membership settles a group's protocol, and whether its members are static. What a real client would refuse
// is a warning here, so that one scenario can be run under both protocols.
func (r *resolver) membership(c config, cc *ConsumerConfig) {
	if cc.InstanceID = c.Word("group.instance.id"); cc.InstanceID != "" && !r.oldest.Since("2.3") {
		cc.InstanceID = ""
		r.notSimulated("group.instance.id", "static members need brokers of Kafka 2.3 or later, so the members run without an instance id")
	}
	switch groups := r.setup.Broker.ConsumerGroups; {
	case c.Word("group.protocol") != "consumer":
		if c.Word("group.remote.assignor") != "" {
			r.warnf("group.remote.assignor has no effect with group.protocol=classic, and a real Java consumer would refuse to start with it")
		}
	case !r.oldest.Since("4.0"):
		r.notSimulated("group.protocol", "the consumer protocol needs Kafka 4.0 or later on every node, so the group runs the classic protocol")
	case !groups.Enabled:
		r.notSimulated("group.protocol", "with group.version=0 a real consumer would fail with UNSUPPORTED_VERSION, and the group runs the classic protocol")
	default:
		cc.ConsumerProtocol, cc.Assignor, cc.NamesAssignor = true, r.remoteAssignor(c), c.Word("group.remote.assignor") != ""
		cc.SessionTimeout, cc.HeartbeatInterval = groups.SessionTimeout, groups.HeartbeatInterval
		r.warnOfClassicSettings(c)
	}
}

func (r *resolver) warnOfClassicSettings(c config) {
	for _, s := range [...]struct{ classic, instead string }{
		{"session.timeout.ms", "the broker's group.consumer.session.timeout.ms"},
		{"heartbeat.interval.ms", "the broker's group.consumer.heartbeat.interval.ms"},
		{"partition.assignment.strategy", "group.remote.assignor"},
	} {
		if c.IsSet(s.classic) {
			r.warnf("%s has no effect with group.protocol=consumer, and a real consumer would refuse to start with it; %s takes its place", s.classic, s.instead)
		}
	}
}

// remoteAssignor is the one that the members ask for, or else the first that the brokers offer.
func (r *resolver) remoteAssignor(c config) Assignor {
	const offeredKey, wantedKey = "group.consumer.assignors", "group.remote.assignor"
	offered := strings.Split(r.broker.Word(offeredKey), ",")
	chosen, key := offered[0], offeredKey
	known := func(name string) bool { return Assignor(name) == AssignUniform || Assignor(name) == AssignRange }
	switch wanted := c.Word(wantedKey); {
	case wanted == "":
	// An assignor of the user's own goes by a name that only its class knows.
	case slices.Contains(offered, wanted) || !known(wanted) && slices.ContainsFunc(offered, func(name string) bool { return !known(name) }):
		chosen, key = wanted, wantedKey
	default:
		r.warnf("a real consumer would fail with UNSUPPORTED_ASSIGNOR, since %s, is not in the broker's %s; the group gets the first of those",
			c.describe(wantedKey), r.broker.describe(offeredKey))
	}
	if !known(chosen) {
		r.notSimulated(key, "the model has the uniform and range assignors, and the group gets uniform")
		return AssignUniform
	}
	return Assignor(chosen)
}
