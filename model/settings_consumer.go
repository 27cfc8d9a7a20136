package model

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/kafkasim/kafkasim/model/internal/units"
)

func (r *resolver) consumerConfig(c config, client Client, style ConsumerStyle) ConsumerConfig {
	const unbounded = math.MaxInt32 * time.Millisecond // the most that a JoinGroup request can carry
	switches := clientSwitchesOf(client, r.release)
	cc := ConsumerConfig{
		AutoCommit:             c.Bool("enable.auto.commit"),
		AutoCommitInterval:     c.Time("auto.commit.interval.ms"),
		BackgroundCommit:       switches.backgroundCommit,
		OffsetsInZooKeeper:     c.Word("offsets.storage") == "zookeeper",
		AutoOffsetReset:        OffsetReset(c.Word("auto.offset.reset")),
		Assignor:               Assignor(c.Word("partition.assignment.strategy")),
		SessionTimeout:         c.Time("session.timeout.ms"),
		MaxPollInterval:        c.TimeOr("max.poll.interval.ms", unbounded),
		MaxPollRecords:         1, // the other clients hand over a record at a time
		FetchMaxWait:           c.Time("fetch.max.wait.ms"),
		FetchMinBytes:          c.bytes("fetch.min.bytes"),
		FetchMaxBytes:          Bytes(c.LongOr("fetch.max.bytes", math.MaxInt32)),
		MaxPartitionFetchBytes: c.bytes("max.partition.fetch.bytes"),
		ReadCommitted:          c.Word("isolation.level") == "read_committed" && r.release.Since("0.11"),
		DetectTruncation:       switches.detectTruncation,
		ClientConfig:           clientConfig(c),
	}
	cc.HeartbeatInterval = c.TimeOr("heartbeat.interval.ms", cc.SessionTimeout/zooKeeperPings)
	cc.Rack = r.clientRack(c)
	if switches.RestartAfterRetries {
		cc.Retries = int(c.LongOr("fetch.loop.retries", 0))
	}
	cc.DefaultAPITimeout = c.TimeOr("default.api.timeout.ms", cc.RequestTimeout)
	if client != ClientScala && client != ClientLibrdkafka {
		cc.MaxPollRecords = int(c.LongOr("max.poll.records", math.MaxInt32))
		// Before it had this setting, the client sent its heartbeats from inside poll.
		cc.MaxPollInterval = c.TimeOr("max.poll.interval.ms", cc.SessionTimeout)
	}
	if c.Has("request.timeout.overhead.ms") {
		cc.RequestTimeout = cc.FetchMaxWait + c.Time("request.timeout.overhead.ms")
	}
	if client == ClientKafkaGo { // each fetch has a deadline of its own
		cc.RequestTimeout = max(cc.RequestTimeout, 2*cc.FetchMaxWait)
	}
	if client == ClientLibrdkafka {
		cc.AutoCommit = cc.AutoCommit && cc.AutoCommitInterval > 0
	}
	if style != Simple {
		r.membership(c, &cc)
	}
	if client == ClientLibrdkafka && !cc.ConsumerProtocol {
		r.ordered(c, "session.timeout.ms", "max.poll.interval.ms", false)
	}
	if client != ClientScala && style != Simple && !cc.ConsumerProtocol {
		r.checkSession(c)
	}
	if cc.OffsetsInZooKeeper && style != Simple && r.setup.Metadata == KRaft {
		r.warnf("a KRaft cluster has no ZooKeeper: the scala consumer's offsets are kept on the controller")
	}
	return cc
}

// checkSession refuses a session that the client would not start with, or that the coordinator would never admit.
func (r *resolver) checkSession(c config) {
	const session, least, most = "session.timeout.ms", "group.min.session.timeout.ms", "group.max.session.timeout.ms"
	r.ordered(c, "heartbeat.interval.ms", session, true)
	switch {
	case !r.broker.Has(least):
	case c.Time(session) < r.broker.Time(least):
		r.reject(c, session, "at least the broker's %s", r.broker.describe(least))
	case c.Time(session) > r.broker.Time(most):
		r.reject(c, session, "at most the broker's %s", r.broker.describe(most))
	}
}

// clientRack returns client.rack, unless it can have no effect.
func (r *resolver) clientRack(c config) string {
	rack, selects := c.Word("client.rack"), r.setup.Broker.RackAwareFetching
	for _, node := range r.setup.Nodes {
		selects = selects || node.Broker.RackAwareFetching
	}
	for _, f := range r.s.Faults {
		selects = selects || f.Verb == Reconfigure && strings.Contains(f.Config["replica.selector.class"], rackAwareSelector)
	}
	switch {
	case rack == "":
	case !selects:
		r.warnf("client.rack has no effect unless the brokers' replica.selector.class is RackAwareReplicaSelector: consumers fetch from leaders")
	case !slices.Contains(r.setup.Racks, rack):
		r.warnf("no broker is in the rack %s, so a consumer with that client.rack fetches from leaders", units.Quote(rack))
	default:
		return rack
	}
	return ""
}
