package control

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/broker/internal/config"
	"github.com/kafkasim/kafkasim/broker/internal/metadata"
	"github.com/kafkasim/kafkasim/broker/internal/recorder"
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

type ids = []model.BrokerID

const nobody = model.NoBroker

// cluster describes four brokers, and one partition on brokers 3, 1 and 2 with min ISR 2.
type cluster struct{ elr, unclean, zooKeeper, shrinkBumps, emptiesISR bool }

// leadership is the part of a partition's state that elections decide.
type leadership struct {
	leader   model.BrokerID
	isr, elr ids
	how      model.Election
}

// start returns a controller that has just created the partition. Its clock stands still.
func (cl cluster) start(t *testing.T) (c *Controller) {
	world := sim.NewWorld(sim.Options{})
	cfg := config.Server{
		BrokerConfig: model.BrokerConfig{SessionTimeout: 9 * time.Second}, ZooKeeper: cl.zooKeeper,
		Switches: model.Protocol{
			AlterPartition: true, ActiveJoiners: true, ISRBrokerEpochs: true, ShrinkKeepsLeaderEpoch: !cl.shrinkBumps, KeepLastInISR: !cl.emptiesISR,
		},
		Addresses: config.Addresses{Brokers: slices.Repeat([]*sim.Machine{world.AddMachine("broker", func(*sim.Process) {})}, 4)},
	}
	snapshot := []metadata.Record{
		{Features: &metadata.Features{EligibleLeaderReplicas: cl.elr}},
		{Topic: metadata.NewTopic(&model.TopicSetup{
			Name: "t", Assignment: []ids{{3, 1, 2}}, Config: model.TopicConfig{MinInsyncReplicas: 2, UncleanLeaderElection: cl.unclean},
		}, 0)},
	}
	world.AddMachine("controller", func(p *sim.Process) {
		c = &Controller{process: p, opts: &Options{FirstStart: true}, config: &cfg, log: &metadataLog{}, recorder: recorder.New(&recorder.Output{}, snapshot), sessions: make([]session, 4)}
		c.image.Load(snapshot)
		c.openSessions()
	}).Start()
	require.NoError(t, world.RunUntil(0))
	for id := range model.BrokerID(4) {
		c.join(id+1, metadata.NoBrokerEpoch)
	}
	return c
}

func (c *Controller) partition() *metadata.Partition { return c.image.Partition(0) }

func (c *Controller) leadership() leadership {
	p := c.partition()
	return leadership{p.Leader, append(ids(nil), p.ISR...), append(ids(nil), p.ELR...), p.Election}
}

func (c *Controller) beat(id model.BrokerID, wantShutDown bool) *wire.BrokerHeartbeatResponse {
	return c.heartbeat(&wire.BrokerHeartbeatRequest{
		Broker: id, Epoch: c.image.Broker(id).Epoch, Applied: c.image.Offset(), WantShutDown: wantShutDown,
	})
}

func (c *Controller) join(id model.BrokerID, previous metadata.BrokerEpoch) {
	c.register(&wire.RegisterRequest{Broker: id, Incarnation: uint64(c.image.Offset()), Directories: c.directories(id), PreviousEpoch: previous})
	c.beat(id, false)
}

// directories gives a broker the disk that it had, or its first.
func (c *Controller) directories(id model.BrokerID) []metadata.DirectoryID {
	if b := c.image.Broker(id); b != nil {
		return b.Directories
	}
	return []metadata.DirectoryID{0}
}

func (c *Controller) proposal(isr ...model.BrokerID) *wire.AlterPartitionRequest {
	p := c.partition()
	proposal := wire.ISRProposal{LeaderEpoch: p.LeaderEpoch, PartitionEpoch: p.PartitionEpoch, ISR: isr}
	for _, id := range isr {
		proposal.BrokerEpochs = append(proposal.BrokerEpochs, c.image.Broker(id).Epoch)
	}
	return &wire.AlterPartitionRequest{Broker: p.Leader, Epoch: c.image.Broker(p.Leader).Epoch, Partitions: []wire.ISRProposal{proposal}}
}

type step func(*Controller)

func die(brokers ...model.BrokerID) step {
	return func(c *Controller) {
		for _, id := range brokers {
			c.fence(id, "a test")
		}
	}
}

func returnUnclean(brokers ...model.BrokerID) step {
	return func(c *Controller) {
		for _, id := range brokers {
			c.join(id, metadata.NoBrokerEpoch)
		}
	}
}

func returnWiped(id model.BrokerID) step {
	return func(c *Controller) {
		c.register(&wire.RegisterRequest{Broker: id, Incarnation: uint64(c.image.Offset()), Directories: []metadata.DirectoryID{1}, PreviousEpoch: metadata.NoBrokerEpoch})
		c.beat(id, false)
	}
}

func assign(id model.BrokerID) step {
	return func(c *Controller) {
		c.assignReplicasToDirs(&wire.AssignReplicasToDirsRequest{Broker: id, Epoch: c.image.Broker(id).Epoch, Replicas: []wire.ReplicaDirectory{{Directory: 1}}})
	}
}

func returnClean(id model.BrokerID) step {
	return func(c *Controller) { c.join(id, c.image.Broker(id).Epoch) }
}

func propose(isr ...model.BrokerID) step {
	return func(c *Controller) { c.alterPartition(c.proposal(isr...)) }
}

func reassignTo(to ...model.BrokerID) step {
	return func(c *Controller) { c.reassign(c.partition(), to) }
}

func prefer(c *Controller) { c.electPreferred(c.partition()) }

func (cl cluster) after(t *testing.T, steps ...step) *Controller {
	c := cl.start(t)
	for _, s := range steps {
		s(c)
	}
	return c
}

func TestElections(t *testing.T) {
	plain, elr, unclean := cluster{}, cluster{elr: true}, cluster{unclean: true}
	const created, fromISR, none = model.ElectedAtCreation, model.ElectedFromISR, model.ElectedNobody
	for name, c := range map[string]struct {
		cluster cluster
		steps   []step
		want    leadership
	}{
		"a follower dies":                   {plain, []step{die(1)}, leadership{3, ids{3, 2}, nil, created}},
		"assignment order, not ISR order":   {plain, []step{propose(3, 2, 1), die(3)}, leadership{1, ids{2, 1}, nil, fromISR}},
		"only from the ISR":                 {unclean, []step{propose(3, 2), die(3)}, leadership{2, ids{2}, nil, fromISR}},
		"the last member stays listed":      {plain, []step{die(3, 1, 2), returnUnclean(3, 1)}, leadership{nobody, ids{2}, nil, none}},
		"and leads whatever its disk has":   {plain, []step{die(3, 1, 2), returnUnclean(3, 2)}, leadership{2, ids{2}, nil, fromISR}},
		"unclean, at a death":               {unclean, []step{propose(3), die(3)}, leadership{1, ids{1}, nil, model.ElectedUnclean}},
		"unclean, at a return":              {unclean, []step{die(3, 1, 2), returnUnclean(1, 3)}, leadership{1, ids{1}, nil, model.ElectedUnclean}},
		"before 1.1 the last member may go": {cluster{unclean: true, emptiesISR: true}, []step{die(3, 1, 2)}, leadership{nobody, nil, nil, none}},
		"but not without unclean election":  {cluster{emptiesISR: true}, []step{die(3, 1, 2)}, leadership{nobody, ids{2}, nil, none}},
		"preferred, out of sync":            {plain, []step{die(3), returnClean(3), prefer}, leadership{1, ids{1, 2}, nil, fromISR}},
		"a return takes no leadership back": {plain, []step{die(3), returnClean(3), propose(1, 2, 3)}, leadership{1, ids{1, 2, 3}, nil, fromISR}},
		"preferred, in sync":                {plain, []step{die(3), returnClean(3), propose(1, 2, 3), prefer}, leadership{3, ids{1, 2, 3}, nil, fromISR}},
		"a reassignment waits":              {plain, []step{reassignTo(4, 2)}, leadership{3, ids{3, 1, 2}, nil, created}},
		"a reassignment ends":               {plain, []step{reassignTo(4, 2), propose(3, 1, 2, 4)}, leadership{4, ids{4, 2}, nil, fromISR}},

		"not from a lost directory":             {plain, []step{die(3, 1, 2), returnWiped(2), prefer}, leadership{nobody, ids{2}, nil, none}},
		"a new directory elects nobody":         {plain, []step{die(3, 1, 2), returnWiped(2), assign(2)}, leadership{nobody, ids{2}, nil, none}},
		"but any broker's return then does":     {plain, []step{die(3, 1, 2), returnWiped(2), assign(2), returnClean(1)}, leadership{2, ids{2}, nil, fromISR}},
		"as does the balancer":                  {plain, []step{die(3, 1, 2), returnWiped(2), assign(2), reassignTo(4), (*Controller).rebalanceLeaders}, leadership{2, ids{2}, nil, fromISR}},
		"which is never unclean":                {unclean, []step{die(3, 1, 2), returnWiped(1), assign(1), (*Controller).rebalanceLeaders}, leadership{nobody, ids{2}, nil, none}},
		"a new replica is in the new directory": {plain, []step{die(4), returnWiped(4), reassignTo(4), propose(3, 4)}, leadership{4, ids{4}, nil, fromISR}},

		"no ELR at min ISR":          {elr, []step{die(1)}, leadership{3, ids{3, 2}, nil, created}},
		"ELR below min ISR":          {elr, []step{die(1, 2)}, leadership{3, ids{3}, ids{2}, created}},
		"ELR empties at min ISR":     {elr, []step{propose(3), propose(3, 1)}, leadership{3, ids{3, 1}, nil, created}},
		"the ISR may empty":          {elr, []step{die(3, 1, 2), returnClean(3)}, leadership{nobody, nil, ids{1, 2}, none}},
		"a live ELR member leads":    {elr, []step{propose(3), die(3)}, leadership{1, ids{1}, ids{3, 2}, model.ElectedFromELR}},
		"a clean return leads":       {elr, []step{die(3, 1, 2), returnClean(1)}, leadership{1, ids{1}, ids{2}, model.ElectedFromELR}},
		"an unclean return does not": {elr, []step{die(3, 1, 2), returnUnclean(2)}, leadership{nobody, nil, ids{1}, none}},
		"the last leader is awaited": {elr, []step{die(3, 1, 2), returnUnclean(2), die(2), returnUnclean(1, 3)}, leadership{nobody, nil, nil, none}},
		"the last leader, ELR empty": {elr, []step{die(3, 1, 2), returnUnclean(2, 3, 1)}, leadership{2, ids{2}, nil, model.ElectedLastKnown}},
		"the last leader is not the last in the ISR": {
			elr, []step{die(2), returnWiped(2), propose(3, 1, 2), die(1, 3, 2), returnUnclean(1, 2, 3)}, leadership{3, ids{3}, nil, model.ElectedLastKnown},
		},
		"ELR comes before unclean":    {cluster{elr: true, unclean: true}, []step{propose(3, 2), propose(3), die(3)}, leadership{2, ids{2}, ids{3}, model.ElectedFromELR}},
		"unclean election clears ELR": {cluster{elr: true, unclean: true}, []step{die(3, 1, 2), returnClean(3)}, leadership{3, ids{3}, nil, model.ElectedUnclean}},
	} {
		t.Run(name, func(t *testing.T) { require.Equal(t, c.want, c.cluster.after(t, c.steps...).leadership()) })
	}
}

func TestEpochs(t *testing.T) {
	for name, c := range map[string]struct {
		cluster   cluster
		steps     []step
		leader    model.LeaderEpoch
		partition metadata.PartitionEpoch
	}{
		"no change":                        {cluster{}, []step{prefer, die(4)}, 0, 0},
		"a new leader, and none":           {cluster{}, []step{die(3, 1, 2)}, 3, 3},
		"KRaft shrinks":                    {cluster{}, []step{die(1), propose(3)}, 0, 2},
		"KRaft shrinks before 3.6":         {cluster{shrinkBumps: true}, []step{die(1), propose(3), propose(3, 2)}, 2, 3},
		"ZooKeeper's controller shrinks":   {cluster{zooKeeper: true}, []step{die(1)}, 1, 1},
		"a leader shrinks under ZooKeeper": {cluster{zooKeeper: true}, []step{propose(3)}, 0, 1},
		"a replica is removed":             {cluster{}, []step{reassignTo(3, 1)}, 1, 1},
	} {
		p := c.cluster.after(t, c.steps...).partition()
		require.Equal(t, c.leader, p.LeaderEpoch, name)
		require.Equal(t, c.partition, p.PartitionEpoch, name)
	}
}

func TestProposalChecks(t *testing.T) {
	type request = wire.AlterPartitionRequest
	for name, c := range map[string]struct {
		isr  ids
		edit func(*request)
		want wire.Error
	}{
		"a shrink":                   {ids{1}, func(*request) {}, wire.None},
		"an unknown broker epoch":    {ids{2, 1}, func(r *request) { r.Partitions[0].BrokerEpochs[0] = metadata.NoBrokerEpoch }, wire.None},
		"an old leader epoch":        {ids{2}, func(r *request) { r.Partitions[0].LeaderEpoch-- }, wire.FencedLeaderEpoch},
		"an old partition epoch":     {ids{2}, func(r *request) { r.Partitions[0].PartitionEpoch-- }, wire.InvalidUpdateVersion},
		"not from the leader":        {ids{2}, func(r *request) { r.Broker, r.Epoch = 2, r.Partitions[0].BrokerEpochs[0] }, wire.InvalidRequest},
		"without the leader":         {ids{2}, func(*request) {}, wire.InvalidRequest},
		"not a replica":              {ids{1, 2, 4}, func(*request) {}, wire.InvalidRequest},
		"a fenced member":            {ids{1, 2, 3}, func(*request) {}, wire.IneligibleReplica},
		"a member's earlier start":   {ids{2, 1}, func(r *request) { r.Partitions[0].BrokerEpochs[0]-- }, wire.IneligibleReplica},
		"the sender's earlier start": {ids{1}, func(r *request) { r.Epoch-- }, wire.StaleBrokerEpoch},
	} {
		t.Run(name, func(t *testing.T) {
			controller := cluster{}.after(t, die(3))
			r, wantISR := controller.proposal(c.isr...), ids{1, 2}
			c.edit(r)
			response := controller.alterPartition(r)
			got := response.Error
			if got == wire.None {
				got = response.Partitions[0].Error
			}
			if c.want == wire.None {
				wantISR = c.isr
			}
			require.Equal(t, c.want, got)
			require.Equal(t, wantISR, controller.partition().ISR)
		})
	}
}

func TestRegistrationWaitsForTheOldSession(t *testing.T) {
	c := cluster{}.start(t)
	old, again := c.image.Broker(1).Epoch, &wire.RegisterRequest{Broker: 1, Incarnation: 99}
	require.Equal(t, wire.DuplicateBrokerRegistration, c.register(again).Error)
	die(1)(c)
	epoch := c.register(again).Epoch
	require.Greater(t, epoch, old)
	require.Equal(t, epoch, c.register(again).Epoch, "a retry")
	require.Equal(t, wire.StaleBrokerEpoch, c.heartbeat(&wire.BrokerHeartbeatRequest{Broker: 1, Epoch: old}).Error)
	require.True(t, c.heartbeat(&wire.BrokerHeartbeatRequest{Broker: 1, Epoch: epoch}).Fenced, "behind on the metadata")
	require.False(t, c.beat(1, false).Fenced)
}

func TestControlledShutdownWaitsUntilEveryBrokerHasHeard(t *testing.T) {
	c := cluster{}.start(t)
	for _, other := range (ids{1, 2, 4}) {
		require.False(t, c.beat(3, true).ShouldShutDown)
		require.Equal(t, leadership{1, ids{1, 2}, nil, model.ElectedFromISR}, c.leadership())
		c.beat(other, false)
	}
	require.True(t, c.beat(3, true).ShouldShutDown)
}
