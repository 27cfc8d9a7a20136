package sim

import (
	"slices"
	"time"
)

// Message is what a connection carries. It is passed by reference, so its sender
// must leave it alone until the receiver is done with it.
type Message interface {
	// WireSize is the number of bytes that it would take on a real connection.
	WireSize() int
}

// Handler is a process's side of a connection.
type Handler interface {
	// Connected reports that a dial succeeded.
	Connected()
	// Received delivers the next message.
	Received(Message)
	// Closed reports that the connection was refused, closed by the peer, or broken.
	// A muted end hears of the peer's close only when it has read what came before,
	// but of a break at once.
	Closed()
}

// Conn is one end of a TCP-like connection. Messages arrive in order, or not at all.
type Conn struct {
	machine *Machine
	process *Process // nil until a dial reaches the listener
	handler Handler  // nil until the listener's first message
	peer    *Conn
	in      pipe // from the peer to this end

	port        Port
	established bool
	closed      bool
	broken      bool // by a reset or a timeout, which this end may have yet to hear of
	muted       bool
	onProgress  *Timer
}

// Port tells apart the services of one process.
type Port uint8

const ports = 2

// Listen makes the process accept connections on port 0. Until then, or with a nil accept, they are refused.
func (p *Process) Listen(accept func(*Conn) Handler) { p.ListenOn(0, accept) }

// ListenOn is [Process.Listen] for port 0 or 1.
func (p *Process) ListenOn(port Port, accept func(*Conn) Handler) { p.accept[port] = accept }

// Dial opens a connection to port 0. Messages may be sent once the handler is told Connected.
func (p *Process) Dial(to *Machine, h Handler) *Conn { return p.DialPort(to, 0, h) }

// DialPort is [Process.Dial] for port 0 or 1.
func (p *Process) DialPort(to *Machine, port Port, h Handler) *Conn {
	near := &Conn{machine: p.machine, process: p, handler: h, closed: p.dead}
	far := &Conn{machine: to, peer: near, port: port}
	near.peer = far
	near.in.attach(near)
	far.in.attach(far)
	if !p.dead {
		p.machine.track(near)
		far.in.signal(segmentDial)
	}
	return near
}

// WouldBeRefused reports whether a dial to port 0 would now be refused: the machine has power and can be
// reached both ways, and no process listens there. A dial that is not refused may still get no answer.
func (p *Process) WouldBeRefused(to *Machine) bool {
	listening := to.process != nil && to.process.accept[0] != nil
	return !listening && to.outages == 0 && !p.world.isCut(p.machine, to) && !p.world.isCut(to, p.machine)
}

// Send queues a message. On a closed connection it does nothing.
func (c *Conn) Send(m Message) {
	if !c.closed && !c.broken {
		c.peer.in.push(segmentData, m, m.WireSize())
	}
}

// Close ends this side. What was sent before is still delivered, however late.
func (c *Conn) Close() {
	if c.closed {
		return
	}
	c.markClosed()
	if !c.established && c.peer.process == nil {
		c.peer.in.drop()
		return
	}
	if !c.broken {
		c.peer.in.signal(segmentClose)
	}
	c.Unmute()
}

// markClosed lets go of the handler. A peer may keep its end for long, and through this end it would keep
// a dead process in memory, and with that one's connections every process before it.
func (c *Conn) markClosed() { c.closed, c.handler = true, nil }

// Mute leaves incoming messages unread until [Conn.Unmute].
func (c *Conn) Mute() { c.muted = !c.closed }

// Unmute goes on reading.
func (c *Conn) Unmute() {
	c.muted = false
	c.in.schedule()
}

// Backlog is the number of bytes in this end's send buffer: those that have been
// sent, and for which the peer has no room or that cannot reach it.
func (c *Conn) Backlog() int {
	out := &c.peer.in
	if out.stalled() {
		return out.bytes
	}
	return max(0, out.bytes-receiveBuffer)
}

// WakeOnProgress fires t once, when the peer next reads a message.
func (c *Conn) WakeOnProgress(t *Timer) { c.onProgress = t }

// reset breaks the connection for both ends, and discards all that is on its way.
// Both are told even if the link is stalled, or they would write into a void for ever.
func (c *Conn) reset() {
	for _, end := range []*Conn{c, c.peer} {
		end.in.drop()
		end.breakOff(c.in.link.latency)
	}
}

// breakOff makes this end send nothing more, and tells its process after a delay.
func (c *Conn) breakOff(delay time.Duration) {
	if !c.closed && !c.broken {
		c.broken = true
		c.process.After(delay, c.hangUp)
	}
}

// track remembers c for the faults, and forgets finished connections as it grows.
func (m *Machine) track(c *Conn) {
	if len(m.conns) == cap(m.conns) {
		m.conns = slices.DeleteFunc(m.conns, func(c *Conn) bool { return c.closed && c.peer.in.empty() })
		m.conns = slices.Grow(m.conns, len(m.conns)+1)
	}
	m.conns = append(m.conns, c)
}

// silenceConns closes every connection as a power loss does: what is on the wire
// arrives, and nothing else is ever sent.
func (m *Machine) silenceConns() {
	for _, c := range m.conns {
		c.markClosed()
		c.peer.in.orphan()
		c.Unmute()
	}
	m.egressFree = m.world.now
}
