package rpc

import (
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// Peers is a broker's channels to the brokers, itself included.
type Peers struct {
	process  *sim.Process
	brokers  []*sim.Machine
	channels map[model.BrokerID]*Channel
}

// NewPeers takes the brokers' machines, from broker 1.
func NewPeers(p *sim.Process, brokers []*sim.Machine) *Peers {
	return &Peers{p, brokers, map[model.BrokerID]*Channel{}}
}

// Channel is the one to a broker.
func (p *Peers) Channel(id model.BrokerID) *Channel {
	if p.channels[id] == nil {
		p.channels[id] = NewChannel(p.process, p.brokers[id-1], BetweenServers)
	}
	return p.channels[id]
}
