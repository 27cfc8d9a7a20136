// Package gateway lets real clients talk to the simulated brokers. It turns the frames of
// Kafka's wire protocol into the messages that brokers handle, and their answers back into
// frames. It decides nothing itself but whether bytes are well formed.
//
// Each connection of a client is a simulated one, so faults reach it. The caller owns
// the sockets, and calls in from the world's one goroutine.
//
// TLS and the checking of passwords are the caller's too. docs/gateway.md lists what is served and what is left out.
package gateway

import (
	"fmt"
	"net/netip"

	"github.com/kafkasim/kafkasim/broker/internal/config"
	"github.com/kafkasim/kafkasim/broker/internal/gateway/capture"
	"github.com/kafkasim/kafkasim/broker/internal/metadata"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// maxNotices keeps a client that asks for ever new things from filling the memory.
const maxNotices = 100

// Options describes a [Gateway].
type Options struct {
	Addresses config.Addresses
	Racks     []string       // from broker 1; nil without racks
	Switches  model.Protocol // the brokers', which decide the versions that are served
	// Metadata is the controller's committed decisions. It serves only to translate between names and ids.
	Metadata *metadata.Image
	// Notice is told, once each, of what clients ask for in vain.
	Notice func(string)
}

// Gateway is what the real clients of one run share.
type Gateway struct {
	opts    Options
	capture *capture.Capture
	apis    []api
	conns   int
	noticed map[string]bool
}

// New returns a gateway without clients.
func New(captured *capture.Capture, opts Options) *Gateway {
	return &Gateway{opts: opts, capture: captured, apis: apisOf(&opts.Switches), noticed: map[string]bool{}}
}

func (g *Gateway) noticef(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !g.noticed[text] && len(g.noticed) < maxNotices {
		g.noticed[text] = true
		g.opts.Notice(text)
	}
}

// Client is one start of a real process.
type Client struct {
	gateway  *Gateway
	process  *sim.Process
	captured *capture.Client
}

// NewClient returns the client that a process stands for, which plays a producer or a consumer.
// As a method it would be promoted to [Conn], which package broker exports.
func NewClient(g *Gateway, p *sim.Process, role model.Target) *Client {
	c := &Client{gateway: g, process: p, captured: g.capture.NewClient(role, p)}
	p.AtDeath(c.captured.Died)
	return c
}

// Acked takes the application's report that Kafka has a record.
func (c *Client) Acked(topic string, key, value []byte) error {
	return c.captured.Acked(topic, key, value)
}

// Processed takes the application's report that it has done its work on a record.
func (c *Client) Processed(topic string, key, value []byte) error {
	return c.captured.Processed(topic, key, value)
}

// Dial opens a connection to a broker. Its answers give the brokers these addresses, from broker 1.
func (c *Client) Dial(to model.BrokerID, addresses []netip.AddrPort, socket Socket) *Conn {
	var listener Listener
	for _, address := range addresses {
		listener.Hosts, listener.Ports = append(listener.Hosts, address.Addr().String()), append(listener.Ports, address.Port())
	}
	return c.DialListener(to, listener, socket)
}

// WouldBeRefused reports whether a broker's machine would now refuse a connection of this client.
func (c *Client) WouldBeRefused(by model.BrokerID) bool {
	return c.process.WouldBeRefused(c.gateway.opts.Addresses.Broker(by))
}

// Listener is how a connection reaches the brokers.
type Listener struct {
	// Hosts and Ports are the brokers' advertised addresses, from broker 1.
	Hosts []string
	Ports []uint16
	// Mechanisms names the SASL mechanisms that a client may choose, and Authenticate begins an exchange in one of them.
	// The function that it returns answers each of the client's tokens. The client is told the text of its error.
	Mechanisms   []string
	Authenticate func(mechanism string) func(token []byte) (reply []byte, done bool, err error)
	// Required says that a client must authenticate before any other request.
	Required bool
	// Users names those who have SCRAM credentials, in order, and Iterations is how often their passwords are hashed.
	Users      []string
	Iterations int32
}

// DialListener is [Client.Dial] with host names, or with SASL.
func (c *Client) DialListener(to model.BrokerID, listener Listener, socket Socket) *Conn {
	c.gateway.conns++
	conn := &Conn{
		Gateway: c.gateway, process: c.process, captured: c.captured, socket: socket, listener: listener,
		source: capture.Source{Conn: c.gateway.conns, Broker: to},
	}
	conn.progress = c.process.NewTimer(conn.offerMore)
	conn.conn = c.process.Dial(c.gateway.opts.Addresses.Broker(to), (*handler)(conn))
	return conn
}
