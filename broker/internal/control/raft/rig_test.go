package raft

import (
	"fmt"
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

// rig is a quorum of voters with no controller on top.
type rig struct {
	*testing.T
	world    *sim.World
	machines []*sim.Machine
	voters   []*Voter
	facts    model.Facts
}

type deaf struct{}

func (deaf) Committed() {}
func (deaf) Resigned()  {}

// eachSeed runs a test on quorums of three that have elected their first leader.
func eachSeed(t *testing.T, release string, test func(*rig)) {
	scenario, err := model.ParseScenario("rig.yaml", fmt.Appendf(nil, "{version: 1, kafka: %q, cluster: {metadata: kraft, controllers: 3}}", release))
	require.NoError(t, err)
	setup, err := scenario.Resolve()
	require.NoError(t, err)
	for seed := range uint64(20) {
		t.Run(fmt.Sprint(release, "/", seed), func(t *testing.T) {
			r := &rig{T: t, voters: make([]*Voter, 3)}
			r.world = sim.NewWorld(sim.Options{Seed: seed, Network: sim.NetworkOptions{Latency: time.Millisecond}, Disk: sim.DiskOptions{Fsync: time.Millisecond}})
			cfg := &config.Server{BrokerConfig: setup.Broker, Switches: setup.Release.Protocol}
			rec := recorder.New(&recorder.Output{Facts: &r.facts}, nil)
			for i := range r.voters {
				r.machines = append(r.machines, r.world.AddMachine(fmt.Sprint("voter ", i+1), func(p *sim.Process) {
					v := Start(p, cfg, wire.VoterID(i+1), rec, deaf{})
					r.voters[i] = v
					rpc.ServeOn(p, rpc.ControllerPort, func(request sim.Message, caller rpc.Caller) { v.Handle(request, caller) })
					p.OnTerminate(func() { v.ShutDown(func() { p.Exit("asked to") }) })
				}))
			}
			cfg.Addresses.Controllers = r.machines
			for _, m := range r.machines {
				m.Start()
			}
			r.pass(10 * time.Second)
			test(r)
		})
	}
}

func (r *rig) pass(d time.Duration) { require.NoError(r, r.world.RunUntil(r.world.Now()+d)) }

func (r *rig) machine(v *Voter) *sim.Machine { return r.machines[v.id-1] }

// leaders returns the running voters that take themselves to lead.
func (r *rig) leaders() (leaders []*Voter) {
	for _, v := range r.voters {
		if v.process.Alive() && v.Leads() {
			leaders = append(leaders, v)
		}
	}
	return leaders
}

func (r *rig) leader() *Voter {
	require.Len(r, r.leaders(), 1)
	return r.leaders()[0]
}

// others returns the two voters that are not v.
func (r *rig) others(v *Voter) (a, b *Voter) { return r.voters[v.id%3], r.voters[(v.id+1)%3] }

func (r *rig) isolate(v *Voter) (mend func()) {
	a, b := r.others(v)
	mendA, mendB := r.machine(v).Cut(r.machine(a)), r.machine(v).Cut(r.machine(b))
	mendC, mendD := r.machine(a).Cut(r.machine(v)), r.machine(b).Cut(r.machine(v))
	return func() { mendA(); mendB(); mendC(); mendD() }
}

// committed returns the data below a voter's high watermark, without the batches that begin epochs.
func committed(v *Voter) (all []string) {
	for offset := range v.HighWatermark() {
		if data, _ := v.Batch(offset); len(data) > 0 {
			all = append(all, string(data))
		}
	}
	return all
}
