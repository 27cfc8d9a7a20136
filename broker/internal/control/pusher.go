package control

import (
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/metadata"
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/rpc"
	"github.com/kafkasim/kafkasim/model"
)

const (
	pushTimeout = 30 * time.Second // controller.socket.timeout.ms
	pushBackoff = 100 * time.Millisecond
)

// push spreads the decisions that have just been committed, in ZooKeeper mode.
func (c *Controller) push() {
	for i := range c.sessions {
		if p := c.sessions[i].pusher; p != nil {
			p.push()
		}
	}
}

// pusher sends decisions to one live broker, in ZooKeeper mode. A broker whose session
// has expired is told nothing, so it goes on leading.
type pusher struct {
	c       *Controller
	channel *rpc.Channel
	applied metadata.Offset
	busy    bool
	stopped bool
}

func (c *Controller) newPusher(id model.BrokerID) *pusher {
	opts := rpc.BetweenServers
	opts.Port = rpc.ControllerPort
	p := &pusher{c: c, channel: rpc.NewChannel(c.process, c.config.Addresses.Broker(id), opts)}
	p.push()
	return p
}

func (p *pusher) push() {
	if p.busy || p.stopped || int(p.applied) >= len(p.c.log.records) || len(p.c.log.uncommitted) > 0 {
		return
	}
	p.busy = true
	rpc.Call(p.channel, p.c.log.since(p.applied), pushTimeout, func(r *wire.MetadataApplied, err error) {
		wait := pushBackoff
		if err == nil {
			p.applied, wait = r.Applied, 0
		}
		p.c.process.After(wait, func() {
			p.busy = false
			p.push()
		})
	})
}

func (p *pusher) stop() {
	p.stopped = true
	p.channel.Fail()
}
