package rpc

import "github.com/kafkasim/kafkasim/sim"

// Serve accepts connections and hands their requests to handle. Like Kafka's socket
// server it reads nothing more from a connection until the last request is answered,
// so a request that waits holds back all those behind it.
func Serve(p *sim.Process, handle func(sim.Message, Caller)) { ServeOn(p, 0, handle) }

// ControllerPort is where a voter listens, and where a ZooKeeper broker hears from the controller.
// Both listen there long before clients can connect.
const ControllerPort sim.Port = 1

// ServeOn is [Serve] on a given port.
func ServeOn(p *sim.Process, port sim.Port, handle func(sim.Message, Caller)) {
	p.ListenOn(port, func(c *sim.Conn) sim.Handler { return &session{conn: c, handle: handle} })
}

// Caller is the sender of a request. It must get one call of one of its methods.
type Caller struct{ session *session }

// Kept returns the one value that a server keeps with the caller's connection. It begins as zero.
func Kept[T any](c Caller) *T {
	if c.session.kept == nil {
		c.session.kept = new(T)
	}
	return c.session.kept.(*T)
}

// Reply sends the response.
func (c Caller) Reply(response sim.Message) {
	c.session.conn.Send(response)
	c.session.conn.Unmute()
}

// Skip ends a request that has no response.
func (c Caller) Skip() { c.session.conn.Unmute() }

// Disconnect closes the connection in place of a response.
func (c Caller) Disconnect() { c.session.conn.Close() }

type session struct {
	conn   *sim.Conn
	handle func(sim.Message, Caller)
	kept   any
}

func (s *session) Connected() {}
func (s *session) Closed()    {}

func (s *session) Received(request sim.Message) {
	s.conn.Mute()
	s.handle(request, Caller{s})
}
