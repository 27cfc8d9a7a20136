package clients

import (
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/wire/rpc"
	"github.com/kafkasim/kafkasim/model"
)

// contacts is what the run's facts say of a client's requests. The client itself never acts on it.
type contacts struct {
	all       []*rpc.Channel // those to coordinators and stores too
	refusedAt time.Duration
}

// NoteRefusal notes that a request was answered with an error, or could not be sent for want of a leader.
func (c *Client) NoteRefusal() { c.refusedAt = c.process.Now() }

// Standing returns when the client was last hindered, and the brokers to which it has a connection.
func (c *Client) Standing() model.MemberState {
	state := model.MemberState{HinderedAt: c.refusedAt}
	for _, channel := range c.all {
		state.HinderedAt = max(state.HinderedAt, channel.HinderedAt())
	}
	for i, channel := range c.channels {
		if channel != nil && channel.Connected() {
			state.Brokers = append(state.Brokers, model.BrokerID(i+1))
		}
	}
	return state
}
