package sim

import (
	"math"
	"slices"
	"time"
)

// NetworkOptions describes the link between any two machines.
type NetworkOptions struct {
	Latency   time.Duration // one way, at least
	Jitter    time.Duration // mean of an exponential addition to Latency
	Bandwidth int64         // bytes per second out of each machine; 0 is no limit
	Handling  time.Duration // typical time that a process takes over a message
}

// link is the way from one machine to another, which their connections share.
type link struct {
	from, to        *Machine
	sentBytes       int64
	rand            Rand
	latency, jitter time.Duration
	extra           time.Duration
	cuts            int
	cutSince        time.Duration
}

func (w *World) link(from, to *Machine) *link {
	key := [2]int{from.index, to.index}
	l := w.links[key]
	if l == nil {
		l = &link{from: from, to: to, rand: w.Rand("link " + from.name + " " + to.name)}
		l.latency, l.jitter = max(from.network.Latency, to.network.Latency), max(from.network.Jitter, to.network.Jitter)
		w.links[key] = l
	}
	return l
}

// transmit returns when a segment that is sent now has left its machine, and when it arrives.
func (l *link) transmit(size int) (leaves, arrives time.Duration) {
	m := l.from
	if l.sentBytes += int64(size); m.processor != nil {
		m.processor.sent(m.world.now, size)
	}
	m.sentBytes += int64(size)
	m.egressFree = max(m.egressFree, m.world.now) + TransferTime(int64(size), m.network.Bandwidth)
	return m.egressFree, m.egressFree + l.latency + l.rand.Exponential(l.jitter) + l.extra
}

// TransferTime is how long some bytes take at a rate. A rate of 0 is no limit.
func TransferTime(size, bytesPerSecond int64) time.Duration {
	switch {
	case bytesPerSecond == 0:
		return 0
	case size > math.MaxInt64/int64(time.Second):
		return time.Duration(size*1000/bytesPerSecond) * time.Millisecond
	}
	return time.Duration(size * int64(time.Second) / bytesPerSecond)
}

// Traffic shows visit how many bytes each machine has sent to each other, in any order.
func (w *World) Traffic(visit func(from, to *Machine, bytes int64)) {
	for _, l := range w.links {
		visit(l.from, l.to, l.sentBytes)
	}
}

// stops reports whether a segment that was to arrive at an instant has not.
func (l *link) stops(arrives time.Duration) bool { return l.cuts > 0 && arrives >= l.cutSince }

func (w *World) isCut(from, to *Machine) bool {
	l := w.links[[2]int{from.index, to.index}]
	return l != nil && l.cuts > 0
}

// Cut silences what the machine sends to another. The other direction stays open.
func (m *Machine) Cut(to *Machine) (undo func()) {
	l := m.world.link(m, to)
	if l.cuts++; l.cuts == 1 {
		l.cutSince = m.world.now
	}
	return func() { l.cuts-- }
}

// Delay adds latency to what the machine sends to another.
func (m *Machine) Delay(to *Machine, by time.Duration) (undo func()) {
	l := m.world.link(m, to)
	l.extra += by
	return func() { l.extra -= by }
}

// HoldConns stalls, in both directions, the connections that are now open between
// the machine and any of peers. They deliver when released. New ones work meanwhile.
func (m *Machine) HoldConns(peers []*Machine) (release func()) {
	var held []*pipe
	for _, c := range m.connsWith(peers) {
		held = append(held, &c.in, &c.peer.in)
	}
	for _, p := range held {
		p.holds++
	}
	return func() {
		for _, p := range held {
			p.release()
		}
	}
}

// ResetConns closes the connections between the machine and any of peers. Messages
// on their way are lost.
func (m *Machine) ResetConns(peers []*Machine) {
	for _, c := range m.connsWith(peers) {
		c.reset()
	}
}

func (m *Machine) connsWith(peers []*Machine) []*Conn {
	var found []*Conn
	for _, c := range m.conns {
		if !c.closed && c.established && slices.Contains(peers, c.peer.machine) {
			found = append(found, c)
		}
	}
	return found
}

// Sending reports whether a message that the machine has sent, and that matters, may still be delivered.
func (m *Machine) Sending(matters func(Message) bool) bool {
	return slices.ContainsFunc(m.conns, func(c *Conn) bool {
		out := &c.peer.in
		return slices.ContainsFunc(out.queue[out.head:], func(s segment) bool { return s.kind == segmentData && matters(s.message) })
	})
}
