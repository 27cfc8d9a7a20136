package node

import (
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/rpc"
	"github.com/kafkasim/kafkasim/model"
)

// describe answers a client from the metadata that this broker has so far.
func (b *Server) describe(r *wire.MetadataRequest) *wire.MetadataResponse {
	response := &wire.MetadataResponse{Features: b.cache.Features()}
	for broker := range b.cache.Brokers() {
		if !broker.Fenced {
			response.Brokers = append(response.Brokers, broker.ID)
		}
	}
	if r.AllTopics {
		response.Topics = wire.DescribeAllTopics(b.cache)
	}
	for _, name := range r.Topics {
		response.Topics = append(response.Topics, wire.DescribeTopic(b.cache, name))
	}
	return response
}

func (b *Server) findCoordinator(r *wire.FindCoordinatorRequest) *wire.FindCoordinatorResponse {
	partitionOf := b.cache.OffsetsPartition
	if r.Transaction {
		partitionOf = b.cache.TransactionPartition
	}
	if leader := b.cache.Leader(partitionOf(r.Key)); leader.Known() {
		return &wire.FindCoordinatorResponse{Coordinator: leader.Broker}
	}
	return &wire.FindCoordinatorResponse{Error: wire.CoordinatorNotAvailable, Coordinator: model.NoBroker}
}

// forward asks the controller on a connection of its own, so that no heartbeat waits behind the request.
func (b *Server) forward(r *wire.CreateTopicsRequest, caller rpc.Caller) {
	channel := b.dialController(rpc.BetweenServers)
	rpc.Call(channel, r, max(r.Timeout, b.config.Quorum.RequestTimeout), func(response *wire.CreateTopicsResponse, err error) {
		if err != nil {
			response = &wire.CreateTopicsResponse{Error: wire.RequestTimedOut}
		}
		channel.Hangup()
		caller.Reply(response)
	})
}
