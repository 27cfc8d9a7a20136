package broker

import (
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/rpc"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

const (
	operatorTimeout = 30 * time.Second
	operatorBackoff = time.Second
)

// operator is an admin client on a machine that no fault strikes. It repeats a
// request until the controller has answered.
type operator struct {
	process *sim.Process
	channel *rpc.Channel
	pending int
}

// ElectPreferred asks the controller to give a partition back to its first replica.
func (c *Cluster) ElectPreferred(partition model.Target) {
	c.operate(&wire.ElectLeaderRequest{Partition: c.partition(partition)})
}

// Reassign asks the controller to move a partition to other brokers.
func (c *Cluster) Reassign(partition model.Target, to []model.BrokerID) {
	c.operate(&wire.ReassignRequest{Partition: c.partition(partition), To: to})
}

func (c *Cluster) operate(request sim.Message) {
	if c.operator == nil {
		c.world.AddMachine("operator", func(p *sim.Process) {
			opts := rpc.BetweenServers
			opts.Port, opts.Locate = rpc.ControllerPort, c.addresses.LocateController()
			c.operator = &operator{process: p, channel: rpc.NewChannel(p, nil, opts)}
		}).Start()
	}
	c.operator.pending++
	c.operator.ask(request)
}

func (o *operator) ask(request sim.Message) {
	rpc.Call(o.channel, request, operatorTimeout, func(_ *wire.Done, err error) {
		if err != nil {
			o.process.After(operatorBackoff, func() { o.ask(request) })
		} else {
			o.pending--
		}
	})
}
