package consumer

import (
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/clients"
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/model"
)

// runner handles a coordinator's failures as the Runner of kafkajs does ([model.ClientSwitches.RestartAfterRetries]).
//
// The member keeps the coordinator that it joined with, unless that broker answers NOT_COORDINATOR. A request
// that fails in another way stops the fetch loop, for a backoff after its last fetch has ended.
// The loop then reads on from its own positions, so it processes records that it cannot commit. Once the
// retries are used up, the consumer starts again as a new member. Only a join gives it new retries.
type runner struct {
	*classic
	retries     int
	stopping    bool // the loop has failed, and waits for the fetches that are under way
	pausedUntil time.Duration
	// heartbeatFails says that the coordinator has not answered the last heartbeat.
	heartbeatFails bool
}

// paused reports whether the fetch loop is stopping or backing off. It then neither hands over records nor sends heartbeats.
func (r *runner) paused() bool {
	c := r.consumer
	if r.stopping {
		if slices.ContainsFunc(c.sessions, func(s *session) bool { return s.busy }) {
			return true
		}
		r.stopped()
	}
	if c.process.Now() >= r.pausedUntil {
		return false
	}
	c.alarm.NoLaterThan(r.pausedUntil)
	return true
}

func (r *runner) joined() { r.retries, r.heartbeatFails = 0, false }

func (r *runner) heartbeatEnded(err wire.Error) {
	// A heartbeat that failed is still due. The loop sends it after its next record, and a failure ends the batch.
	if r.heartbeatFails = r.hasAssignment() && clients.LosesCoordinator(err); r.heartbeatFails {
		r.consumer.heartbeatDue = true
	}
	r.requestEnded(err)
}

func (r *runner) requestEnded(err wire.Error) {
	switch {
	case !r.hasAssignment() || !clients.LosesCoordinator(err):
	case err == wire.NotCoordinator:
		r.coordinator.Forget(err.String())
	case !r.paused(): // or else the loop has already failed
		r.stopping = true
		r.consumer.wake()
	}
}

// stopped begins the backoff. After the last retry, that is the wait before the consumer starts again.
func (r *runner) stopped() {
	c := r.consumer
	r.stopping, r.pausedUntil = false, c.process.Now()+c.client.RetryBackoff(r.retries)
	if r.retries++; r.retries > c.settings.Retries && r.hasAssignment() {
		c.note(model.MemberOutOfRetries)
		r.leave("it has used up its retries, and restarts its consumer", func() {})
	}
}
