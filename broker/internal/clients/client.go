// Package clients is what the producer and consumer libraries share: connections to the
// brokers, and a cache of the partitions and their leaders. It follows the Java client.
package clients

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/config"
	"github.com/kafkasim/kafkasim/broker/internal/metadata"
	"github.com/kafkasim/kafkasim/broker/internal/periodic"
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/rpc"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// Options describes a [Client].
type Options struct {
	config.Client
	Settings    model.ClientConfig
	Topics      []string // those whose metadata it keeps
	MaxInFlight int      // per connection
	// OnlyOnTimer makes [Client.Refresh] wait for the next refresh that is due anyway.
	OnlyOnTimer bool
	// AsksIdlest sends a request that any broker can answer to the broker with least in flight, connected or not.
	AsksIdlest bool
	// OnChange is told of new metadata, and when a channel connects, fails or may dial again.
	OnChange func()
}

// Client is one process's view of the cluster.
type Client struct {
	process  *sim.Process
	opts     Options
	channels []*rpc.Channel // from broker 1; made when first used
	contacts

	cache
	alive        []model.BrokerID
	features     metadata.Features
	bootstrapped bool
	lost         bool // every known broker has failed since the last metadata
	stale        bool
	refreshing   bool
	unchanged    int // refreshes in a row that brought no new leader
	notBefore    time.Duration
	timer        *sim.Timer
	afterRefresh func(error) // nil unless someone waits for the next metadata
}

// New returns a client that has begun to ask for metadata.
func New(p *sim.Process, opts Options) *Client {
	c := &Client{process: p, opts: opts, notBefore: p.Now(), channels: make([]*rpc.Channel, len(opts.Addresses.Brokers))}
	c.timer = p.NewTimer(c.refresh)
	c.timer.Reset(0)
	return c
}

// Bootstrapped reports whether the client has had metadata.
func (c *Client) Bootstrapped() bool { return c.bootstrapped }

// Lost reports whether the client has found no broker to dial since it last had metadata.
// With metadata.recovery.strategy=rebootstrap, Java then forgets its topics (KIP-899).
func (c *Client) Lost() bool { return c.lost }

// Alive reports whether the last metadata listed a broker.
func (c *Client) Alive(id model.BrokerID) bool { return slices.Contains(c.alive, id) }

// Features returns the cluster's feature levels, once the client has had metadata.
func (c *Client) Features() metadata.Features { return c.features }

// Channel is the client's connection to a broker.
func (c *Client) Channel(id model.BrokerID) *rpc.Channel {
	if c.channels[id-1] == nil {
		c.channels[id-1] = c.NewChannel(c.opts.Addresses.Broker(id), c.channelChanged)
	}
	return c.channels[id-1]
}

// NewChannel returns a connection with the client's timeouts. A nil machine stands for ZooKeeper.
func (c *Client) NewChannel(to *sim.Machine, onChange func(failed bool)) *rpc.Channel {
	settings := &c.opts.Settings
	opts := rpc.Options{
		ConnectTimeout: settings.ConnectTimeout,
		Backoff:        settings.ReconnectBackoff,
		BackoffMax:     settings.ReconnectBackoffMax,
		MaxIdle:        settings.ConnectionsMaxIdle,
		OnChange:       onChange,
	}
	if to == nil {
		opts.Port, opts.Locate = rpc.ControllerPort, c.opts.Addresses.LocateController()
	}
	channel := rpc.NewChannel(c.process, to, opts)
	c.all = append(c.all, channel)
	return channel
}

func (c *Client) channelChanged(failed bool) {
	c.stale = c.stale || failed && !c.waitsForTimer()
	c.refreshIfDue()
	c.opts.OnChange()
}

// RetryBackoff is the wait before a retry, after so many earlier ones. It is never
// so short that a loop of retries could stop the clock.
func (c *Client) RetryBackoff(retries int) time.Duration {
	settings := &c.opts.Settings
	return max(rpc.Backoff(c.process.Rand(), settings.RetryBackoff, settings.RetryBackoffMax, retries), time.Millisecond)
}

// Refresh asks for new metadata, as soon as the backoff and the connections allow.
func (c *Client) Refresh() {
	if !c.waitsForTimer() {
		c.refresh()
	}
}

// RefreshThen is Refresh, and tells done how the next request for metadata ends. It replaces any earlier done.
func (c *Client) RefreshThen(done func(error)) {
	c.afterRefresh = done
	c.Refresh()
}

// waitsForTimer is false before time 0, so that every client is ready by then.
func (c *Client) waitsForTimer() bool {
	return c.opts.OnlyOnTimer && c.bootstrapped && c.process.Now() >= 0
}

func (c *Client) refresh() {
	c.stale = true
	c.refreshIfDue()
}

func (c *Client) refreshIfDue() {
	if !c.stale || c.refreshing {
		return
	}
	if c.process.Now() < c.notBefore {
		c.timer.ResetAt(c.notBefore)
		return
	}
	c.lost = c.lost || !slices.ContainsFunc(c.alive, func(id model.BrokerID) bool { return !c.Channel(id).BackingOff() })
	channel := c.LeastLoaded()
	if channel == nil {
		c.timer.Reset(c.RetryBackoff(0))
		return
	}
	c.stale, c.refreshing = false, true
	request := &wire.MetadataRequest{Topics: c.opts.Topics}
	rpc.Call(channel, request, c.opts.Settings.RequestTimeout, func(r *wire.MetadataResponse, err error) {
		if err == nil && !c.bootstrapped {
			channel.Hangup() // Java drops its bootstrap connection once it knows the brokers
		}
		c.refreshed(r, err)
	})
}

func (c *Client) refreshed(r *wire.MetadataResponse, err error) {
	if done := c.afterRefresh; done != nil {
		c.afterRefresh = nil
		done(err)
	}
	c.refreshing = false
	c.stale = c.stale || err != nil
	c.unchanged++
	if err == nil {
		c.bootstrapped, c.lost, c.alive, c.features = true, false, r.Brokers, r.Features
		c.AddPartitions(r.Topics)
		c.updateLeaders(r.Topics)
	}
	c.notBefore = c.process.Now() + c.RetryBackoff(c.unchanged)
	if age := c.opts.Settings.MetadataMaxAge; c.opts.OnlyOnTimer {
		c.timer.Reset(c.process.Rand().Between(0, age))
	} else {
		c.timer.Reset(periodic.Phase(c.process, age, age))
	}
	c.refreshIfDue()
	c.opts.OnChange()
}

// LeastLoaded returns a channel for a request that any broker can answer. The channel is connected, except with [Options.AsksIdlest].
// If there is none it returns nil: ask again after OnChange, or after a backoff.
func (c *Client) LeastLoaded() *rpc.Channel {
	if c.opts.AsksIdlest && len(c.alive) > 0 {
		if idlest := c.idlest(); idlest != nil {
			return idlest
		}
	}
	var best *rpc.Channel
	if c.opts.Ask != nil {
		best = c.bestOf(c.opts.Ask)
	} else if best = c.bestOf(c.alive); best == nil { // none that it knows of is left, so it goes back to the bootstrap list
		all := make([]model.BrokerID, len(c.channels))
		for i := range all {
			all[i] = model.BrokerID(i + 1)
		}
		best = c.bestOf(all)
	}
	if best == nil || !best.Ready() {
		return nil
	}
	return best
}

// idlest follows least_loaded_node of kafka-python. A broker without a connection has nothing in flight, so it
// comes before a broker that holds a fetch. It returns nil if the client is backing off from every broker.
func (c *Client) idlest() (best *rpc.Channel) {
	first, least := c.process.Rand().IntN(len(c.alive)), math.MaxInt
	for i := range c.alive {
		switch ch := c.Channel(c.alive[(first+i)%len(c.alive)]); {
		case ch.Connected() && ch.InFlight() == 0:
			return ch
		case ch.Connected() && ch.InFlight() < least:
			best, least = ch, ch.InFlight()
		case !ch.Connected() && !ch.BackingOff() && least > 0:
			best, least = ch, 0
		}
	}
	return best
}

// bestOf prefers the connected channel with least in flight, then a dial under way,
// then the broker that has waited longest for one.
func (c *Client) bestOf(brokers []model.BrokerID) *rpc.Channel {
	var connected, dialling, idle *rpc.Channel
	first := c.process.Rand().IntN(len(brokers))
	for i := range brokers {
		switch ch := c.Channel(brokers[(first+i)%len(brokers)]); {
		case ch.Connected():
			if ch.InFlight() < c.opts.MaxInFlight && (connected == nil || ch.InFlight() < connected.InFlight()) {
				connected = ch
			}
		case ch.Dialling():
			dialling = ch
		case !ch.BackingOff() && (idle == nil || ch.LastDial() < idle.LastDial()):
			idle = ch
		}
	}
	return cmp.Or(connected, dialling, idle)
}
