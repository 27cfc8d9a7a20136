package model

import (
	"time"

	"github.com/kafkasim/kafkasim/model/internal/units"
)

// idleEvents refuses a run whose brokers would pass [MaxEvents] with nothing to do.
// It counts only heartbeats and one periodic task, so the true number is higher.
func (r *resolver) idleEvents() {
	const eventsPerHeartbeat = 3 // its timer, the request and the response
	s, net := r.setup, r.setup.Hardware.Network
	// The next heartbeat is timed from the response. This is about twice the mean wait for it.
	roundTrip := 4 * (net.Latency + net.Jitter + net.Handling)
	times := func(period time.Duration) int64 { return int64(s.Duration / max(period, time.Millisecond)) }
	heartbeats := times(min(s.Broker.HeartbeatInterval, maxDuration) + roundTrip)
	events := int64(s.Brokers) * (eventsPerHeartbeat*heartbeats + times(s.Broker.HighWatermarkCheckpointInterval))
	if len(s.Voters) > 1 {
		// Every other node polls the quorum's leader, and each no-op record is kept and checked.
		const eventsPerPoll, longestWait, mostNoOps = 3, 500 * time.Millisecond, 2_000_000
		events += int64(s.Brokers+len(s.Voters)-1) * eventsPerPoll * times(longestWait+roundTrip)
		if idle := s.Broker.Quorum.MaxIdleInterval; idle > 0 && times(idle)*int64(len(s.Voters)) > mostNoOps {
			r.failf("duration", "in %s the voters write %d no-op records; want at most %d, by a shorter duration or metadata.max.idle.interval.ms: 0",
				units.FormatDuration(s.Duration), times(idle)*int64(len(s.Voters)), mostNoOps)
		}
	}
	if events > MaxEvents {
		r.failf("duration", "in %s the cluster takes at least %d events even when idle; want at most %d, by a shorter duration or fewer brokers",
			units.FormatDuration(s.Duration), events, MaxEvents)
	}
}
