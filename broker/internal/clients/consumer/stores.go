package consumer

import (
	"github.com/kafkasim/kafkasim/broker/internal/clients"
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/rpc"
	"github.com/kafkasim/kafkasim/model"
)

// Store is where a member's offsets are kept. Each call is one request, without
// retries, and only a store that is reachable may be called.
type Store interface {
	Reachable() bool
	Commit(offsets []wire.CommittedOffset, done func(wire.Error))
	Fetch(ids []model.PartitionID, done func([]wire.CommittedOffset, wire.Error))
}

// kafkaStore keeps offsets with the group's coordinator.
type kafkaStore struct{ *membership }

func (s kafkaStore) Reachable() bool { return s.coordinator.Known() }

func (s kafkaStore) Commit(offsets []wire.CommittedOffset, done func(wire.Error)) {
	request := &wire.OffsetCommitRequest{Membership: s.Membership, Offsets: offsets}
	clients.Call(s.coordinator, request, s.consumer.settings.RequestTimeout,
		func(r *wire.OffsetCommitResponse) wire.Error { return r.Error },
		func(_ *wire.OffsetCommitResponse, err wire.Error) {
			if s.consumer.reader == nil { // kafka-go leaves it to the next heartbeat to end the generation
				s.handleError(request.Membership, err)
			}
			s.tellRunner(err)
			done(err)
		})
}

func (s kafkaStore) Fetch(ids []model.PartitionID, done func([]wire.CommittedOffset, wire.Error)) {
	request := &wire.OffsetFetchRequest{Group: s.Group, Partitions: ids, RequireStable: s.consumer.config.Switches.StableOffsetFetch}
	clients.Call(s.coordinator, request, s.consumer.settings.RequestTimeout,
		func(r *wire.OffsetFetchResponse) wire.Error { return r.Error },
		func(r *wire.OffsetFetchResponse, err wire.Error) {
			if s.tellRunner(err); err != wire.None {
				done(nil, err)
				return
			}
			done(r.Offsets, err)
		})
}

func (s kafkaStore) tellRunner(err wire.Error) {
	if r := s.consumer.runner; r != nil {
		r.requestEnded(err)
	}
}

// zooKeeperStore keeps offsets in ZooKeeper, without leader epochs.
type zooKeeperStore struct {
	consumer *Consumer
	channel  *rpc.Channel
}

func (s zooKeeperStore) Reachable() bool { return s.channel.Ready() }

func (s zooKeeperStore) Commit(offsets []wire.CommittedOffset, done func(wire.Error)) {
	request := &wire.OffsetCommitRequest{Membership: wire.Membership{Group: s.consumer.group.Group}, Offsets: offsets}
	rpc.Call(s.channel, request, s.consumer.settings.RequestTimeout, func(r *wire.OffsetCommitResponse, err error) {
		if err != nil {
			done(wire.NetworkException)
			return
		}
		done(r.Error)
	})
}

func (s zooKeeperStore) Fetch(ids []model.PartitionID, done func([]wire.CommittedOffset, wire.Error)) {
	request := &wire.OffsetFetchRequest{Group: s.consumer.group.Group, Partitions: ids}
	rpc.Call(s.channel, request, s.consumer.settings.RequestTimeout, func(r *wire.OffsetFetchResponse, err error) {
		if err != nil {
			done(nil, wire.NetworkException)
			return
		}
		for i := range r.Offsets {
			r.Offsets[i].Epoch = model.NoEpoch
		}
		done(r.Offsets, r.Error)
	})
}
