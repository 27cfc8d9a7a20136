package realclients

import (
	"bufio"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkasim/kafkasim/broker"
)

// linger is how long a client has to read what was written before its connection ended.
const linger = 5 * time.Second

var (
	errUnsent    = fmt.Errorf("more than %d MiB of requests wait for the brokers", maxUnsent>>20)
	errHandshake = errors.New("its TLS handshake failed")
)

// socket pumps frames between a real connection and a simulated one.
type socket struct {
	host        *host
	index       int
	raw, conn   net.Conn // below and above TLS
	link        *broker.RealClientConn
	established chan<- bool
	out         *queue[output]
	ready       chan struct{} // lets read take one more request
	unwritten   atomic.Int64
	accepted    bool
	closed      bool
}

// output is one step of a socket's writer.
type output struct {
	frame         []byte
	backlogged    bool // the frame has muted the link
	ready, closed bool
	refused       bool
}

// Ready takes effect once the responses before it are written, so a client that does not read gets no more.
func (s *socket) Ready() {
	s.report(true)
	s.accepted = true
	s.out.put(output{ready: true})
}

func (s *socket) Respond(frame []byte) {
	backlogged := s.unwritten.Add(int64(len(frame))) > maxUnwritten
	if s.out.put(output{frame: frame, backlogged: backlogged}); backlogged {
		s.link.Mute()
		s.host.backlogged = append(s.host.backlogged, s)
		s.host.makeRoom()
	}
}

// drained goes on after a backlog. A client that has gone gets none of the responses behind it.
func (s *socket) drained(err error) {
	if s.host.backlogged = without(s.host.backlogged, s); err != nil {
		s.abort()
	}
	s.link.Unmute()
}

func without(sockets []*socket, s *socket) []*socket {
	return slices.DeleteFunc(sockets, func(other *socket) bool { return other == s })
}

func (s *socket) Closed() {
	if !s.closed {
		s.closed = true
		s.host.updatePorts() // before the client hears, since it may connect again at once
		s.report(false)
		if s.unwritten.Load() > 0 {
			_ = s.raw.SetWriteDeadline(time.Now().Add(linger)) // it fails only on a closed connection
		}
		s.out.put(output{closed: true, refused: !s.accepted})
		s.host.sockets = without(s.host.sockets, s)
	}
}

// abort ends the connection without waiting for the client to read.
func (s *socket) abort() {
	s.link.Close()
	s.Closed()
	_ = s.raw.Close()
}

func (s *socket) report(established bool) {
	if s.established != nil {
		s.established <- established
		s.established = nil
	}
}

func (s *socket) write() {
	defer s.host.connections.Add(-1)
	for range s.out.wake {
		for _, o := range s.out.takeAll() {
			switch {
			case o.ready:
				s.ready <- struct{}{}
			case o.closed:
				if tcp, ok := s.raw.(*net.TCPConn); ok && o.refused {
					_ = tcp.SetLinger(0) // a reset is the nearest to a refusal that an accepted connection can get
				}
				_ = s.conn.Close()
				close(s.ready)
				return
			default:
				_, err := s.conn.Write(o.frame) // without a backlog, read will find that the client has gone
				if s.unwritten.Add(-int64(len(o.frame))); o.backlogged {
					s.host.post(s.index, func() { s.drained(err) })
				}
			}
		}
	}
}

func (s *socket) read() {
	in := &meter{Reader: bufio.NewReader(s.conn), all: &s.host.unsent}
	defer in.release()
	for range s.ready {
		in.release()
		frame, err := s.nextFrame(in)
		// A timer of the process does it, so that a pause holds it back.
		s.host.post(s.index, func() { s.host.process.After(0, func() { s.received(frame, err) }) })
		if err != nil {
			return
		}
	}
}

func (s *socket) nextFrame(in io.Reader) ([]byte, error) {
	if secure, ok := s.conn.(*tls.Conn); ok {
		err := secure.Handshake() // after the first time it does nothing
		if broken, ok := errors.AsType[*net.OpError](err); errors.Is(err, io.EOF) || ok && broken.Op != "remote error" && broken.Op != "local error" {
			return nil, err
		} else if err != nil {
			return nil, fmt.Errorf("%w: %.200s", errHandshake, err.Error())
		}
	}
	return broker.ReadFrame(in)
}

func (s *socket) received(frame []byte, err error) {
	if err == nil {
		s.host.timed = s.host.timed || forCoordinator(frame)
		if len(frame) >= 2 && kmsg.Key(binary.BigEndian.Uint16(frame)) == kmsg.Produce {
			s.host.writes++
		}
		s.link.Request(frame)
		return
	}
	if errors.Is(err, broker.ErrFrameSize) || errors.Is(err, errUnsent) || errors.Is(err, errHandshake) {
		s.host.notice("a connection was closed: " + err.Error())
	}
	s.link.Close()
	s.Closed()
}

func forCoordinator(frame []byte) bool {
	return len(frame) >= 2 && slices.Contains([]kmsg.Key{
		kmsg.FindCoordinator, kmsg.JoinGroup, kmsg.Heartbeat, kmsg.ConsumerGroupHeartbeat, kmsg.AddPartitionsToTxn, kmsg.EndTxn,
	}, kmsg.Key(binary.BigEndian.Uint16(frame)))
}

// meter counts the bytes of a socket's request among those of all sockets, until the connection takes the next.
type meter struct {
	io.Reader
	all *atomic.Int64
	own int64
}

func (m *meter) Read(b []byte) (int, error) {
	if m.own > smallRequest && m.all.Load() > maxUnsent {
		return 0, errUnsent
	}
	n, err := m.Reader.Read(b)
	m.own += int64(n)
	m.all.Add(int64(n))
	return n, err
}

func (m *meter) release() {
	m.all.Add(-m.own)
	m.own = 0
}
