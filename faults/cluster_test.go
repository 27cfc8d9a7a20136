package faults_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/faults"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

const latency = ms

var (
	controller = model.Target{Kind: model.TargetController}
	brokers    = model.Target{Kind: model.TargetBrokers}
	clients    = model.Target{Kind: model.TargetClients}
	rackA      = model.Target{Kind: model.TargetRack, Name: "a"}
	producer   = model.Target{Kind: model.TargetProducer, Name: "checkout"}
	leader     = model.Target{Kind: model.TargetLeader, Name: "orders"}
	followers  = model.Target{Kind: model.TargetFollowers, Name: "orders"}
	orders     = model.Target{Kind: model.TargetPartition, Name: "orders"}
)

func broker(id int) model.Target { return model.Target{Kind: model.TargetBroker, Index: id} }

func consumer(member int) model.Target {
	return model.Target{Kind: model.TargetConsumer, Name: "billing", Index: member}
}

// node is a machine that listens. Its name is one character: 1 to 3 for the brokers,
// c for the controller, p for the producer, and x and y for the consumers.
type node struct {
	*sim.Machine
	process *sim.Process
	starts  []time.Duration
	asked   int // to shut down
}

// fakeCluster is real machines with no Kafka on them. Its first running broker leads everything.
type fakeCluster struct {
	t       *testing.T
	world   *sim.World
	nodes   map[model.Target]*node
	trace   strings.Builder
	actions []string
	wires   map[string]*wire // by the names of the dialler and the listener
	hit     func(*sim.Machine, model.Probe, model.Target)
}

func newCluster(t *testing.T) *fakeCluster {
	t.Helper()
	c := &fakeCluster{t: t, nodes: map[model.Target]*node{}, wires: map[string]*wire{}}
	c.world = sim.NewWorld(sim.Options{Seed: 1, Trace: &c.trace, Network: sim.NetworkOptions{Latency: latency}})
	for i, target := range []model.Target{broker(1), broker(2), broker(3), controller, producer, consumer(1), consumer(2)} {
		n := &node{}
		n.Machine = c.world.AddMachine("123cpxy"[i:i+1], func(p *sim.Process) {
			n.process, n.starts = p, append(n.starts, p.Now())
			p.Listen(func(*sim.Conn) sim.Handler { return &wire{world: c.world} })
			p.OnTerminate(func() { n.asked++; p.Exit("asked to") })
		})
		n.Start()
		c.nodes[target] = n
	}
	return c
}

func (c *fakeCluster) Resolve(target model.Target) []model.Target {
	all := []model.Target{broker(1), broker(2), broker(3)}
	live := slices.DeleteFunc(slices.Clone(all), func(b model.Target) bool { return !c.nodes[b].Running() })
	leaders, others := live[:min(1, len(live))], live[min(1, len(live)):]
	switch target.Kind {
	case model.TargetBrokers:
		return all
	case model.TargetRack:
		return map[string][]model.Target{"a": all[:2], "b": all[2:]}[target.Name]
	case model.TargetLeader, model.TargetCoordinator:
		return leaders
	case model.TargetFollower:
		return others[:min(1, len(others))]
	case model.TargetFollowers:
		return others
	case model.TargetClients:
		return []model.Target{producer, consumer(1), consumer(2)}
	default:
		return []model.Target{target}
	}
}

func (c *fakeCluster) Machine(target model.Target) *sim.Machine {
	if target.Kind == model.TargetDisk {
		target = broker(target.Index)
	}
	return c.nodes[target].Machine
}

func (c *fakeCluster) ElectPreferred(partition model.Target) {
	c.actions = append(c.actions, fmt.Sprint(c.world.Now(), " elect ", partition.Name))
}

func (c *fakeCluster) Reassign(partition model.Target, to []model.BrokerID) {
	c.actions = append(c.actions, fmt.Sprint(c.world.Now(), " move ", partition.Name, " ", to))
}

func (c *fakeCluster) Watch(hit func(*sim.Machine, model.Probe, model.Target)) { c.hit = hit }

func (c *fakeCluster) inject(scripted ...model.Fault) *faults.Injector {
	return faults.Inject(c.world, c, faults.Plan{Scripted: scripted, HealAt: time.Minute})
}

func (c *fakeCluster) runUntil(at time.Duration) { require.NoError(c.t, c.world.RunUntil(at)) }

// wire is a connection that carries probes. A probe is the wire that it was sent on.
type wire struct {
	world         *sim.World
	conn          *sim.Conn
	sent, arrived time.Duration
	closed        bool
}

func (w *wire) WireSize() int          { return 1 }
func (w *wire) Connected()             {}
func (w *wire) Closed()                { w.closed = true }
func (w *wire) Received(m sim.Message) { m.(*wire).arrived = w.world.Now() }

// wireUp opens a connection along every link, but for those between two clients.
func (c *fakeCluster) wireUp() {
	nodes := slices.SortedFunc(maps.Values(c.nodes), func(a, b *node) int { return strings.Compare(a.String(), b.String()) })
	for _, from := range nodes {
		for _, to := range nodes {
			if name := from.String() + to.String(); from != to && strings.ContainsAny(name, "123c") {
				w := &wire{world: c.world}
				w.conn, c.wires[name] = from.process.Dial(to.Machine, w), w
			}
		}
	}
	c.runUntil(c.world.Now() + 10*latency)
}

// probe sends along every wire, and says what became of each probe that did not arrive on time.
func (c *fakeCluster) probe() map[string]string {
	for _, name := range slices.Sorted(maps.Keys(c.wires)) {
		w := c.wires[name]
		w.sent = c.world.Now()
		w.conn.Send(w)
	}
	c.runUntil(c.world.Now() + second)
	trouble := map[string]string{}
	for name, w := range c.wires {
		switch {
		case w.closed:
			trouble[name] = "closed"
		case w.arrived < w.sent:
			trouble[name] = "silent"
		case w.arrived > w.sent+latency:
			trouble[name] = (w.arrived - w.sent - latency).String()
		}
	}
	return trouble
}
