// Package rpc carries Kafka's requests over simulated connections. Responses come in
// the order of their requests, and a timeout closes the connection, as in Kafka.
package rpc

import (
	"errors"
	"time"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// The ways that a call fails.
var (
	// ErrNotSent means that the request never left.
	ErrNotSent = errors.New("could not connect")
	// ErrDisconnected means that the request may have been handled, or may yet be.
	ErrDisconnected = errors.New("disconnected")
)

// Options describes a [Channel].
type Options struct {
	Port sim.Port
	// Locate, if set, names the machine for each dial, or nil if none is known yet.
	Locate func() *sim.Machine
	// Resend keeps a call for the next connection, unless its time is up.
	Resend bool
	// KeepDialling lets a dial go on when the calls that wait for it time out.
	KeepDialling        bool
	ConnectTimeout      time.Duration
	ConnectTimeoutMax   time.Duration // if greater, the timeout doubles up to it with each failure
	Backoff, BackoffMax time.Duration // between a failure and the next dial
	// MaxIdle, if above 0, closes a connection that has been idle for so long. The next call dials again.
	MaxIdle time.Duration
	// OnChange, if set, is told when the channel connects, fails, or ends a backoff.
	OnChange func(failed bool)
}

// BetweenServers is how brokers and the controller dial each other.
var BetweenServers = Options{ConnectTimeout: 10 * time.Second, Backoff: 50 * time.Millisecond}

// ToVoter is how voters and observers dial a voter.
var ToVoter = Options{
	Port: ControllerPort, ConnectTimeout: 10 * time.Second, ConnectTimeoutMax: 30 * time.Second, KeepDialling: true,
	Backoff: 50 * time.Millisecond, BackoffMax: 500 * time.Millisecond,
}

// Channel is a connection to one machine, which is dialled when it is needed.
type Channel struct {
	process *sim.Process
	to      *sim.Machine
	opts    Options
	conn    *sim.Conn
	state   state
	// timer ends a dial, a backoff or an idle connection; timeout ends the most urgent call.
	timer, timeout     *sim.Timer
	failures           int
	failedDials        int
	givenUp            int // open connections that this end has closed
	lastDial, lastUsed time.Duration
	failedAt           time.Duration // of the last dial or call that failed
	calls              []call
	// overtaking says that some call may have an earlier deadline than one before it.
	overtaking bool
}

// shortQueue is how many calls are worth moving up, to keep their memory.
const shortQueue = 8

type state uint8

const (
	idle state = iota
	dialling
	connected
	backingOff
)

type call struct {
	request  sim.Message
	deadline time.Duration
	reply    replier
}

type replier interface {
	reply(sim.Message, error)
}

type replyFunc[R sim.Message] func(R, error)

func (f replyFunc[R]) reply(m sim.Message, err error) {
	var response R
	if err == nil {
		response = m.(R)
	}
	f(response, err)
}

// NewChannel returns a channel that has not dialled.
func NewChannel(p *sim.Process, to *sim.Machine, opts Options) *Channel {
	c := &Channel{process: p, to: to, opts: opts, lastDial: -model.Never}
	c.timer, c.timeout = p.NewTimer(c.onTimer), p.NewTimer(c.onTimeout)
	return c
}

// Call sends a request once the channel is connected, and later gives done the response,
// [ErrNotSent] or [ErrDisconnected]. It never calls done before it returns.
func Call[R sim.Message](c *Channel, request sim.Message, timeout time.Duration, done func(R, error)) {
	deadline := model.Never
	if timeout < model.Never/2 {
		deadline = c.process.Now() + timeout
		c.timeout.NoLaterThan(deadline)
	}
	c.overtaking = len(c.calls) > 0 && (c.overtaking || deadline < c.calls[len(c.calls)-1].deadline)
	c.calls = append(c.calls, call{request, deadline, replyFunc[R](done)})
	if c.Ready() {
		c.conn.Send(request)
	}
}

// Cast sends a request that has no response. The channel must be connected.
func (c *Channel) Cast(request sim.Message) {
	c.lastUsed = c.process.Now()
	c.conn.Send(request)
}

// Ready reports whether the channel is connected, and dials if it could.
func (c *Channel) Ready() bool {
	if c.state == idle {
		c.dial()
	}
	return c.state == connected
}

func (c *Channel) dial() {
	const locateAgain = 100 * time.Millisecond
	if c.opts.Locate != nil {
		c.to = c.opts.Locate()
	}
	if c.to == nil {
		c.state = backingOff
		c.timer.Reset(locateAgain)
		return
	}
	c.state, c.lastDial = dialling, c.process.Now()
	c.conn = c.process.DialPort(c.to, c.opts.Port, (*handler)(c))
	c.timer.Reset(Backoff(c.process.Rand(), c.opts.ConnectTimeout, c.opts.ConnectTimeoutMax, c.failedDials))
}

// Connected reports whether the channel is connected.
func (c *Channel) Connected() bool { return c.state == connected }

// Dialling reports whether a dial is under way.
func (c *Channel) Dialling() bool { return c.state == dialling }

// BackingOff reports whether the channel failed lately, and may not dial yet.
func (c *Channel) BackingOff() bool { return c.state == backingOff }

// LastDial is when the channel last dialled.
func (c *Channel) LastDial() time.Duration { return c.lastDial }

// HinderedAt is when a dial or a call last failed. It is now, if calls have gone without any response for a minute.
func (c *Channel) HinderedAt() time.Duration {
	if now := c.process.Now(); len(c.calls) > 0 && now-c.lastUsed >= time.Minute {
		return now
	}
	return c.failedAt
}

// InFlight is the number of calls that have not ended.
func (c *Channel) InFlight() int { return len(c.calls) }

// Conn is the connection of a connected channel.
func (c *Channel) Conn() *sim.Conn { return c.conn }

// GivenUp counts the open connections that this end has closed, and not the other.
func (c *Channel) GivenUp() int { return c.givenUp }

// Hangup closes a channel that has no calls. It may dial again at once.
func (c *Channel) Hangup() {
	if c.state == connected && len(c.calls) == 0 {
		c.conn.Close()
		c.state, c.givenUp = idle, c.givenUp+1
		c.timer.Stop()
	}
}

// Fail closes the connection, and fails every call that is not to be sent again before it returns.
func (c *Channel) Fail() {
	if c.state == connected {
		c.givenUp++
	}
	c.fail()
}

func (c *Channel) fail() {
	err := ErrNotSent
	if c.state == dialling || len(c.calls) > 0 {
		c.failedAt = c.process.Now()
	}
	switch c.state {
	case connected:
		err = ErrDisconnected
	case dialling:
		c.failedDials++
	}
	if c.conn != nil {
		c.conn.Close()
	}
	// Calls that give up during a backoff must not lengthen it, or the channel might never dial again.
	if c.state != backingOff {
		c.state = backingOff
		c.timer.Reset(Backoff(c.process.Rand(), c.opts.Backoff, c.opts.BackoffMax, c.failures))
		c.failures++
	}
	c.failCalls(err)
	c.changed(true)
}

func (c *Channel) failCalls(err error) {
	c.timeout.Stop()
	calls := c.calls
	c.calls = nil
	for _, call := range calls {
		if !c.opts.Resend || call.deadline <= c.process.Now() {
			call.reply.reply(nil, err)
		} else if c.calls = append(c.calls, call); call.deadline != model.Never {
			c.timeout.NoLaterThan(call.deadline)
		}
	}
}

func (c *Channel) onTimeout() {
	if c.opts.KeepDialling && c.state == dialling {
		c.failCalls(ErrNotSent)
	} else {
		c.Fail()
	}
}

// Backoff is the wait after so many earlier failures in a row: it doubles up to
// limit, with 20% of jitter. If limit is no more than base, it is flat.
func Backoff(r *sim.Rand, base, limit time.Duration, failures int) time.Duration {
	if limit <= base {
		return base
	}
	wait := base
	for ; failures > 0 && wait < limit && wait > 0; failures-- {
		wait *= 2
	}
	wait = min(wait, limit)
	return min(r.Between(wait-wait/5, wait+wait/5), limit)
}

func (c *Channel) onTimer() {
	switch {
	case c.state == connected && len(c.calls) > 0:
		c.timer.Reset(c.opts.MaxIdle)
		return
	case c.state == connected && c.lastUsed+c.opts.MaxIdle > c.process.Now():
		c.timer.ResetAt(c.lastUsed + c.opts.MaxIdle)
		return
	case c.state == connected || c.state == dialling:
		c.Fail()
		return
	}
	c.state = idle
	if len(c.calls) > 0 {
		c.Ready()
	}
	c.changed(false)
}

func (c *Channel) changed(failed bool) {
	if c.opts.OnChange != nil {
		c.opts.OnChange(failed)
	}
}

// handler keeps sim.Handler's methods out of Channel's own.
type handler Channel

func (h *handler) Connected() {
	c := (*Channel)(h)
	c.state, c.failures, c.failedDials = connected, 0, 0
	if c.timer.Stop(); c.opts.MaxIdle > 0 && c.opts.MaxIdle != model.Never {
		c.lastUsed = c.process.Now()
		c.timer.Reset(c.opts.MaxIdle)
	}
	for _, call := range c.calls {
		c.conn.Send(call.request)
	}
	c.changed(false)
}

func (h *handler) Received(response sim.Message) {
	c := (*Channel)(h)
	first := c.calls[0]
	c.lastUsed = c.process.Now()
	if len(c.calls) <= shortQueue {
		c.calls = c.calls[:copy(c.calls, c.calls[1:])]
	} else {
		c.calls = c.calls[1:]
	}
	c.timeout.Stop()
	for i := range c.calls {
		if deadline := c.calls[i].deadline; deadline != model.Never {
			c.timeout.NoLaterThan(deadline)
		}
		if !c.overtaking {
			break
		}
	}
	first.reply.reply(response, nil)
}

func (h *handler) Closed() { (*Channel)(h).fail() }
