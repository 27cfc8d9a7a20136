package control

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/broker/internal/config"
	"github.com/kafkasim/kafkasim/broker/internal/recorder"
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/rpc"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

func TestZooKeeperOffsetsSurviveAPowerLoss(t *testing.T) {
	world := sim.NewWorld(sim.Options{Disk: sim.DiskOptions{Fsync: time.Millisecond}})
	server := world.AddMachine("controller", func(p *sim.Process) {
		cfg := config.Server{ZooKeeper: true, Addresses: config.Addresses{Controllers: []*sim.Machine{p.Machine()}}}
		Start(p, recorder.New(&recorder.Output{}, nil), Options{ID: 1, Config: cfg})
	})
	server.Start()
	var client *sim.Process
	world.AddMachine("client", func(p *sim.Process) { client = p }).Start()
	ask := func(request sim.Message) (response sim.Message) {
		opts := rpc.BetweenServers
		opts.Port = rpc.ControllerPort
		rpc.Call(rpc.NewChannel(client, server, opts), request, time.Second, func(r sim.Message, _ error) { response = r })
		require.NoError(t, world.RunUntil(world.Now()+time.Second))
		return response
	}
	commit := func(offset model.Offset) (acknowledged bool) {
		request := &wire.OffsetCommitRequest{
			Membership: wire.Membership{Group: "billing"}, Offsets: []wire.CommittedOffset{{Partition: 1, Offset: offset, Epoch: 7}},
		}
		return ask(request) != nil
	}

	require.NoError(t, world.RunUntil(time.Second))
	require.True(t, commit(8))
	repair := server.FailDisk()
	require.False(t, commit(9))
	repair()
	server.PowerOff(sim.KeepNoPages)()
	require.NoError(t, world.RunUntil(world.Now()+5*time.Minute))
	fetched := ask(&wire.OffsetFetchRequest{Group: "billing", Partitions: []model.PartitionID{0, 1}}).(*wire.OffsetFetchResponse)
	require.Equal(t, []wire.CommittedOffset{wire.NotCommitted(0), {Partition: 1, Offset: 8, Epoch: 7}}, fetched.Offsets)
}
