package realclients

import (
	"crypto/tls"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync/atomic"

	"github.com/kafkasim/kafkasim/broker"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// The limits of one host, which docs/serve.md states.
const (
	maxConnections = 4096
	// A connection takes no more responses from its broker while it has more than maxUnwritten bytes to write.
	maxUnwritten = 32 << 10
	// maxBacklog is the most that all such connections may have. Those that have waited longest are closed to make room.
	maxBacklog = 128 << 20
	// maxUnsent is the most bytes in requests that brokers have yet to take in. Past it, a request above smallRequest closes its connection.
	maxUnsent    = 256 << 20
	smallRequest = 64 << 10
)

// host joins real sockets to one start of a simulated machine.
type host struct {
	loop      *loop
	index     int // among the run's hosts
	process   *sim.Process
	client    *broker.RealClient
	addresses []netip.AddrPort // from broker 1
	listeners *listeners       // at those addresses; nil in virtual time
	entrance
	notice func(string)

	sockets    []*socket
	backlogged []*socket // in the order that they passed maxUnwritten, closed ones too
	opened     int
	gone       bool
	// timed says that some client has spoken to a coordinator, and so may have a session or a transaction that can time out.
	timed  bool
	writes int // counts the produce requests

	connections, unsent atomic.Int64
}

// entrance is what a client meets at the brokers' ports. The zero value is plain text without users.
type entrance struct {
	hosts []string // advertised, from broker 1; nil for the address that each client has reached
	ports []uint16
	users *users
	tls   *tls.Config
}

// post may be called from any goroutine.
func (h *host) post(socket int, do func()) { h.loop.tasks.put(task{h.index, socket, do}) }

// updatePorts makes the real ports refuse connections where the brokers' machines would.
func (h *host) updatePorts() {
	if h.listeners != nil {
		h.listeners.update(h.client.WouldBeRefused)
	}
}

// connect carries a real connection on to a broker. It tells established, which may be nil, whether the broker took it.
func (h *host) connect(conn net.Conn, to model.BrokerID, established chan<- bool) {
	h.opened++
	s := &socket{host: h, index: h.opened, raw: conn, conn: conn, established: established, out: newQueue[output](), ready: make(chan struct{}, 1)}
	full := h.connections.Add(1) > maxConnections
	if full {
		h.notice(fmt.Sprintf("a connection was refused, since %d are open", maxConnections))
	}
	if h.gone || full {
		s.Closed()
		go s.write()
		return
	}
	if h.tls != nil {
		s.conn = tls.Server(conn, h.tls)
	}
	s.link = h.client.DialListener(to, h.listenerFor(conn), s)
	h.sockets = append(h.sockets, s)
	go s.write()
	go s.read()
}

// listenerFor returns the brokers as one client sees them. Where they listen on all of the
// machine's addresses and advertise none, it hears of the one that it has reached.
func (h *host) listenerFor(conn net.Conn) broker.RealClientListener {
	listener := h.users.listener(h.notice)
	if listener.Hosts, listener.Ports = h.hosts, h.ports; h.hosts != nil {
		return listener
	}
	for _, address := range h.addresses {
		ip := address.Addr()
		if local, tcp := conn.LocalAddr().(*net.TCPAddr); tcp {
			ip = local.AddrPort().Addr().Unmap()
		}
		listener.Hosts, listener.Ports = append(listener.Hosts, ip.String()), append(listener.Ports, address.Port())
	}
	return listener
}

// makeRoom keeps the backlog within its limit. The newest connection is spared, so that any one response gets through.
func (h *host) makeRoom() {
	var backlog int64
	for _, s := range h.backlogged {
		backlog += s.unwritten.Load()
	}
	for backlog > maxBacklog && len(h.backlogged) > 1 {
		oldest := h.backlogged[0]
		backlog, h.backlogged = backlog-oldest.unwritten.Load(), slices.Delete(h.backlogged, 0, 1)
		oldest.abort()
		h.notice(fmt.Sprintf("a connection was closed: its client had left a response unread for longest, and more than %d MiB of responses waited", maxBacklog>>20))
	}
}

// cutOff ends every connection, and refuses those to come.
func (h *host) cutOff() {
	h.gone = true
	for _, s := range slices.Concat(h.sockets, h.backlogged) {
		s.abort()
	}
	h.backlogged = nil
}
