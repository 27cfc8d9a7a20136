package realclients

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kafkasim/kafkasim/model"
)

const (
	// reserveTimeout bounds the wait for a port's connection to itself, which a firewall may drop.
	reserveTimeout = time.Second
	// reopenPatience is how long a port may fail to open again. A child process that is being
	// started holds a copy of the old listener for a moment, and file descriptors may run out.
	reopenPatience = 2 * time.Second
)

// listeners is a port for each broker. A port listens unless its broker's machine would refuse a connection.
// Clients tell a refusal from a connection that is accepted and then reset: only a refusal makes kafka-python back off.
type listeners struct {
	addresses []netip.AddrPort
	take      func(net.Conn, model.BrokerID)
	closed    atomic.Bool
	accepting sync.WaitGroup

	mu  sync.Mutex
	all []*port
}

// port is one broker's real address.
type port struct {
	broker       model.BrokerID
	address      *net.TCPAddr
	listener     *net.TCPListener // nil while connections are refused
	reservation  []net.Conn
	failingSince time.Time // zero unless the last attempt to open the port again has failed
	err          error     // is set once such attempts have failed for reopenPatience
}

// listen takes so many ports counting up from an address's, or any free ones if that is 0.
func listen(first netip.AddrPort, brokers int) (*listeners, error) {
	ls := &listeners{}
	for i := range brokers {
		address := &net.TCPAddr{IP: first.Addr().AsSlice(), Zone: first.Addr().Zone()}
		if first.Port() != 0 {
			address.Port = int(first.Port()) + i
		}
		l, err := net.ListenTCP("tcp", address)
		if err != nil {
			ls.close()
			return nil, fmt.Errorf("no port for broker %d: %w", i+1, err)
		}
		address.Port = l.Addr().(*net.TCPAddr).Port
		ls.all = append(ls.all, &port{broker: model.BrokerID(i + 1), address: address, listener: l})
		ls.addresses = append(ls.addresses, netip.AddrPortFrom(first.Addr(), address.AddrPort().Port()))
	}
	for _, p := range ls.all { // only now, or a reservation's other end could get the next broker's port
		p.reserve()
	}
	return ls, nil
}

// reserve opens a connection to the port, and keeps both ends. The system then counts the port as in use even while
// nothing listens, so it gives the port neither to a program that asks for any free one nor to an outgoing connection.
// The second matters most: a client that keeps dialling a free port of its own machine ends up connected to itself.
// A port that cannot be reserved still works.
func (p *port) reserve() {
	deadline := time.Now().Add(reserveTimeout)
	near, err := (&net.Dialer{Deadline: deadline}).Dial("tcp", p.address.String())
	if err != nil {
		return
	}
	p.reservation = []net.Conn{near}
	_ = p.listener.SetDeadline(deadline) // it fails only on a closed listener
	defer func() { _ = p.listener.SetDeadline(time.Time{}) }()
	for {
		far, err := p.listener.Accept()
		if err != nil {
			return
		}
		if far.RemoteAddr().String() == near.LocalAddr().String() {
			p.reservation = append(p.reservation, far)
			return
		}
		_ = far.Close() // a client has come before the server is ready
	}
}

// accept hands each new connection to take, on a goroutine for each broker.
func (ls *listeners) accept(take func(net.Conn, model.BrokerID)) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	ls.take = take
	for _, p := range ls.all {
		ls.acceptOn(p.listener, p.broker)
	}
}

func (ls *listeners) acceptOn(l *net.TCPListener, broker model.BrokerID) {
	ls.accepting.Go(func() {
		for {
			switch conn, err := l.Accept(); {
			case err == nil:
				ls.take(conn, broker)
			case errors.Is(err, net.ErrClosed):
				return
			default:
				time.Sleep(10 * time.Millisecond) // it may be out of file descriptors
			}
		}
	})
}

// update closes the ports of the brokers that refuse connections, and opens the others again. It does nothing before accept.
func (ls *listeners) update(refuses func(model.BrokerID) bool) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	if ls.take == nil || ls.closed.Load() {
		return
	}
	for _, p := range ls.all {
		if refuses(p.broker) {
			p.refuse()
		} else if p.listener == nil && p.reopen() {
			ls.acceptOn(p.listener, p.broker)
		}
	}
}

func (p *port) refuse() {
	if p.listener != nil {
		_ = p.listener.Close()
	}
	p.listener, p.failingSince = nil, time.Time{}
}

func (p *port) reopen() bool {
	l, err := net.ListenTCP("tcp", p.address)
	switch {
	case err == nil:
		p.listener, p.failingSince = l, time.Time{}
	case p.failingSince.IsZero():
		p.failingSince = time.Now()
	case time.Since(p.failingSince) >= reopenPatience:
		p.err = &model.InputError{Message: fmt.Sprintf(
			"the port of broker %d was closed while the broker was down, and cannot be opened again: %v", p.broker, err)}
	}
	return err == nil
}

// failure returns an error if a port could not be opened again. Clients would then meet a fault that the run knows nothing of.
func (ls *listeners) failure() error {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	for _, p := range ls.all {
		if p.err != nil {
			return p.err
		}
	}
	return nil
}

// close returns once no more connections will be handed over.
func (ls *listeners) close() {
	ls.mu.Lock()
	ls.closed.Store(true)
	for _, p := range ls.all {
		p.refuse()
		for _, end := range p.reservation {
			_ = end.Close()
		}
	}
	ls.mu.Unlock()
	ls.accepting.Wait()
}
