package clients

import (
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/rpc"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// zooKeeper stands in the place of a broker for a group that keeps its state there.
const zooKeeper model.BrokerID = 0

// Coordinator finds the coordinator of a group or of a transactional id, and keeps a
// connection of its own to it, so that fetches and produce requests do not hold it up.
type Coordinator struct {
	// OnLost, if set, is told why the coordinator is forgotten.
	OnLost func(why string)
	// Kept, if set and true, keeps the coordinator whatever its requests and its connection suffer, until [Coordinator.Forget].
	Kept func() bool
	// OnUnreachable, if set, is told that the connection failed on which the client had asked for the coordinator. A request that times out is no such failure.
	OnUnreachable func()

	client  *Client
	request *wire.FindCoordinatorRequest // nil for ZooKeeper, which need not be found
	onFound func()

	channels []*rpc.Channel // to ZooKeeper, and then by broker; made when first used
	channel  *rpc.Channel   // nil while the coordinator is unknown
	failures int            // searches since a coordinator last gave a useful answer
	retry    *sim.Timer
}

// NewCoordinator begins the search. With a nil request the coordinator is ZooKeeper.
func (c *Client) NewCoordinator(request *wire.FindCoordinatorRequest, onFound func()) *Coordinator {
	k := &Coordinator{client: c, request: request, onFound: onFound, channels: make([]*rpc.Channel, 1+len(c.channels))}
	k.retry = c.process.NewTimer(k.find)
	k.retry.Reset(0)
	return k
}

// Known reports whether there is a coordinator to call.
func (k *Coordinator) Known() bool { return k.channel != nil }

// Connected reports whether the coordinator is known, and the connection to it is open.
func (k *Coordinator) Connected() bool { return k.Known() && k.channel.Connected() }

func (k *Coordinator) kept() bool { return k.Kept != nil && k.Kept() }

func (k *Coordinator) find() {
	c := k.client
	if k.request == nil {
		k.connect(zooKeeper)
		return
	}
	channel := c.LeastLoaded()
	if channel == nil {
		k.retry.Reset(c.RetryBackoff(0))
		return
	}
	deadline := c.process.Now() + c.opts.Settings.RequestTimeout
	rpc.Call(channel, k.request, c.opts.Settings.RequestTimeout, func(r *wire.FindCoordinatorResponse, err error) {
		if err != nil && k.OnUnreachable != nil && c.process.Now() < deadline {
			k.OnUnreachable()
		}
		if err != nil || r.Error != wire.None {
			k.findLater()
			return
		}
		c.process.Tracef("is told that broker %d coordinates %s", r.Coordinator, k.request.Key)
		k.connect(r.Coordinator)
	})
}

func (k *Coordinator) findLater() {
	k.client.NoteRefusal()
	k.retry.Reset(k.client.RetryBackoff(k.failures))
	k.failures++
}

func (k *Coordinator) connect(id model.BrokerID) {
	if k.channels[id] == nil {
		var machine *sim.Machine
		if id != zooKeeper {
			machine = k.client.opts.Addresses.Broker(id)
		}
		k.channels[id] = k.client.NewChannel(machine, func(failed bool) {
			if failed && k.channel == k.channels[id] && !k.kept() {
				k.Forget("the connection failed")
			}
		})
	}
	k.channel = k.channels[id]
	k.onFound()
}

// Forget fails the calls under way, and looks for the coordinator again.
func (k *Coordinator) Forget(why string) {
	channel := k.channel
	if channel == nil {
		return
	}
	k.client.process.Tracef("loses its coordinator: %s", why)
	k.channel = nil
	if k.OnLost != nil {
		k.OnLost(why)
	}
	k.findLater()
	if channel.InFlight() > 0 {
		channel.Fail()
	}
}

// LosesCoordinator reports whether an error makes the Java client look for its coordinator again.
func LosesCoordinator(err wire.Error) bool {
	return err == wire.NetworkException || err == wire.NotCoordinator || err == wire.CoordinatorNotAvailable || err == wire.RequestTimedOut
}

// Call sends a known coordinator a request. done gets its response and the error that
// code finds in it, or no response and NetworkException.
func Call[R sim.Message](k *Coordinator, request sim.Message, timeout time.Duration, code func(R) wire.Error, done func(R, wire.Error)) {
	rpc.Call(k.channel, request, timeout, func(response R, err error) {
		result := wire.NetworkException
		if err == nil {
			result = code(response)
		}
		if result != wire.None {
			k.client.NoteRefusal()
		}
		if !LosesCoordinator(result) {
			k.failures = 0
		} else if !k.kept() {
			k.Forget(result.String())
		}
		done(response, result)
	})
}
