package realclients

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/broker"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios/internal/engine"
	"github.com/kafkasim/kafkasim/sim"
)

// App is real code for some of a scenario's producers and groups, by name.
type App struct {
	Producers, Groups map[string]Program
	// Quiesce is synctest.Wait for a run inside a bubble, and nil for one in real time.
	Quiesce func()
	// Patience is [broker.RealClientOptions.Patience].
	Patience time.Duration
	// Timeout is how long the run waits for a process to return, or for a group that reports nothing.
	Timeout time.Duration
	// OnTick is called as the clock advances, and with [model.Never] once it has stopped for the judging.
	OnTick func(now time.Duration)
}

const (
	// caughtUpFor is how long everything must stay caught up, so that what a process is about to send gets out.
	caughtUpFor = time.Second
	// maxTimeouts bounds the wait for a group that keeps reporting and never catches up.
	maxTimeouts = 10
	// looksPerTimeout is how often that wait looks for progress.
	looksPerTimeout = 4
)

// appRun is one run of an App.
type appRun struct {
	run
	App
	processes  []*Process
	starts     map[model.Target]int
	finished   map[model.Target]bool // returned of its own accord, for good
	ending     bool
	lastReport time.Duration
	err        error
}

// Run runs one seed of a scenario with real code in place of some of its clients.
func Run(scenario *model.Scenario, seed model.Seed, app App) (outcome *Outcome, err error) {
	defer recoverAsError(&err)
	r := &appRun{App: app, starts: map[model.Target]int{}, finished: map[model.Target]bool{}}
	if r.run, err = open(scenario, seed); err != nil {
		return nil, err
	}
	if err := app.markReal(r.setup); err != nil {
		return nil, err
	}
	var lead time.Duration
	if len(app.Groups) > 0 {
		lead = broker.RealClientLead(r.setup)
	}
	if err := r.begin(broker.RealClientOptions{Start: r.start, Patience: app.Patience}, lead, app.Quiesce); err != nil {
		return nil, err
	}
	defer r.releaseWorld()
	r.loop.beforeSleep = r.updatePorts
	behind := r.workAndCatchUp()
	for _, p := range r.processes {
		p.kill()
	}
	if r.loop.runTasks(); r.err != nil {
		return nil, r.err
	}
	r.noteUnconnected()
	r.OnTick(model.Never)
	outcome = r.finish(behind)
	outcome.Failures, outcome.CrashLoops = r.missingTopics(outcome.Setup), r.crashLoops()
	return outcome, nil
}

// releaseWorld lets the world be freed. A goroutine of the app's that never ends holds its Process for ever.
func (r *appRun) releaseWorld() {
	r.loop.tasks.close()
	for _, p := range r.processes {
		p.process, p.client = nil, nil
	}
	r.loop.world, r.run = nil, run{}
}

// markReal marks the clients that the app replaces.
func (a *App) markReal(setup *model.Setup) error {
	var producers, groups []string
	for i := range setup.Producers {
		if p := &setup.Producers[i]; !p.Derived {
			p.Real, producers = a.Producers[p.Name] != nil, append(producers, p.Name)
		}
		if p := &setup.Producers[i]; !p.Real && p.ClientTopic != "" {
			return errSimulatedOn(p.Name, p.ClientTopic)
		}
	}
	for i, g := range setup.Groups {
		if groups = append(groups, g.Name); a.Groups[g.Name] != nil {
			setup.Groups[i] = model.GroupSetup{Name: g.Name, Topics: g.Topics, Members: g.Members, Real: true, ClientTopics: g.ClientTopics}
		} else if len(g.ClientTopics) > 0 {
			return errSimulatedOn(g.Name, g.ClientTopics[0])
		}
	}
	if len(a.Producers)+len(a.Groups) == 0 {
		return fmt.Errorf("the app has no process; the scenario's producers are %q, and its groups are %q", producers, groups)
	}
	return cmp.Or(checkNames("producer", a.Producers, producers), checkNames("group", a.Groups, groups), checkBytes(setup))
}

func errSimulatedOn(client, topic string) error {
	return &model.InputError{Message: fmt.Sprintf("%s is simulated, and its topic %s is not among the scenario's; "+
		"add the topic there, since only your own code can use one that a client creates", client, topic)}
}

// maxSimulatedBytes limits the values of the simulated producers, on all their replicas.
const maxSimulatedBytes = 4 << 30

// checkBytes refuses a workload that would exhaust the memory. Beside real clients no value is omitted, since those must get real bytes.
func checkBytes(setup *model.Setup) error {
	var bytes int64
	for i := range setup.Producers {
		p := &setup.Producers[i]
		if p.Real {
			continue
		}
		if bytes += due(setup, i) * int64(p.Size) * int64(len(setup.Topics[p.Topic].Assignment[0])); bytes > maxSimulatedBytes {
			return &model.InputError{Message: fmt.Sprintf(
				"with %s the replicas store about %d MiB; beside real clients want at most 4GiB, by fewer or smaller records", p.Name, bytes>>20)}
		}
	}
	return nil
}

// due is about how many records a producer offers. A group's output has one for each that the group reads.
func due(setup *model.Setup, producer int) (records int64) {
	if p := &setup.Producers[producer]; !p.Derived {
		return min(int64((setup.Duration-p.Start)/p.Interval), int64(cmp.Or(p.Records, math.MaxInt32)))
	}
	for _, g := range setup.Groups {
		for i := range setup.Producers {
			if g.Output != nil && *g.Output == producer && slices.Contains(g.Topics, setup.Producers[i].Topic) {
				records += due(setup, i)
			}
		}
	}
	return records
}

func checkNames(kind string, programs map[string]Program, known []string) error {
	for _, name := range slices.Sorted(maps.Keys(programs)) {
		if !slices.Contains(known, name) {
			return fmt.Errorf("the scenario has no %s %q; its %[1]ss are %[3]q", kind, name, known)
		} else if programs[name] == nil {
			return fmt.Errorf("the function for the %s %q is nil", kind, name)
		}
	}
	return nil
}

func (r *appRun) fail(err error) { r.err = cmp.Or(r.err, err) }

// start runs a program on a machine that has just started.
func (r *appRun) start(role model.Target, machine *sim.Process, client *broker.RealClient) {
	program := r.Groups[role.Name]
	if role.Kind == model.TargetProducer {
		program = r.Producers[role.Name]
	}
	if r.ending || r.finished[role] || role.Kind == model.TargetProducer && r.world.Now() >= r.setup.Duration {
		return
	}
	r.starts[role]++
	p := &Process{Role: role, Start: r.starts[role], Seed: r.seed, app: r, began: r.world.Now(), healthy: r.cluster.InSync()}
	p.host = &host{loop: r.loop, index: len(r.processes), process: machine, client: client, notice: r.notice}
	release, err := r.giveAddresses(p)
	if err != nil {
		r.fail(err)
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	p.cancel, r.processes = cancel, append(r.processes, p)
	machine.AtDeath(p.kill)
	machine.OnTerminate(p.stop)
	go p.run(ctx, program, release)
}

// giveAddresses opens ports for one process, so that a client without a dial hook can be told from
// the others. In virtual time the port is 0, where such a client reaches nobody.
func (r *appRun) giveAddresses(p *Process) (release func(), err error) {
	if r.Quiesce != nil {
		for id := 1; id <= r.setup.Brokers; id++ {
			p.addresses = append(p.addresses, netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, byte(id >> 8), byte(id)}), 0))
		}
		return func() {}, nil
	}
	ports, err := listen(netip.MustParseAddrPort("127.0.0.1:0"), r.setup.Brokers)
	if err != nil {
		return nil, err
	}
	p.addresses, p.listeners = ports.addresses, ports
	ports.accept(func(conn net.Conn, to model.BrokerID) {
		if !p.whileAlive(0, func() { p.connect(conn, to, nil) }) {
			_ = conn.Close()
		}
	})
	p.updatePorts()
	return ports.close, nil
}

func (r *appRun) updatePorts() {
	for _, p := range r.processes {
		if p.listeners != nil && !p.gone {
			p.updatePorts()
			r.fail(p.listeners.failure())
		}
	}
}

// workAndCatchUp runs the phases that the processes take part in. It returns the groups that did not catch up.
func (r *appRun) workAndCatchUp() (behind []model.Straggler) {
	r.await(func() time.Duration { return r.setup.Duration }, func() bool { return false })
	r.cancelAndWait(func(p *Process) bool { return p.Role.Kind == model.TargetProducer && !p.gone })
	if len(r.Groups) > 0 {
		behind = r.realStragglers(r.catchUp())
	}
	r.ending = true
	r.cancelAndWait(func(p *Process) bool { return !p.gone })
	// A process that was killed may never return: franz-go waits for ever to learn the fate of an idempotent batch.
	r.awaitReturn(caughtUpFor, func(*Process) bool { return true })
	return behind
}

// await runs until done reports true, the deadline has passed, or the run has failed.
func (r *appRun) await(deadline func() time.Duration, done func() bool) {
	for r.err == nil && r.world.Now() < deadline() {
		r.fail(cmp.Or(r.loop.runUntil(min(r.world.Now()+tick, deadline())), r.clients.Full()))
		if r.OnTick(r.world.Now()); done() {
			return
		}
	}
}

// cancelAndWait ends the contexts of some processes, which must then return.
func (r *appRun) cancelAndWait(among func(*Process) bool) {
	for _, p := range r.processes {
		if among(p) {
			p.cancel()
		}
	}
	p := r.awaitReturn(r.Timeout, among)
	if p != nil && !r.recovered() {
		// Some calls of Kafka's clients take no context, and wait for as long as Kafka refuses them.
		r.notice(fmt.Sprintf("%v had not returned %v after its context ended, while the cluster had not recovered, and was killed", p.Role, r.Timeout))
		return
	}
	if p != nil {
		r.fail(fmt.Errorf("the run is stuck: %v has not returned %v after its context ended. Make every wait in it end with the context", p.Role, r.Timeout))
	}
}

// recovered reports whether every partition has settled.
func (r *appRun) recovered() bool {
	for s := range r.cluster.Stragglers() { // the partitions come first
		return s.Group >= 0
	}
	return true
}

// awaitReturn returns one of some processes that has not returned in time, or nil.
func (r *appRun) awaitReturn(limit time.Duration, among func(*Process) bool) (late *Process) {
	deadline := r.world.Now() + limit
	r.await(func() time.Duration { return deadline }, func() bool {
		late = nil
		if i := slices.IndexFunc(r.processes, func(p *Process) bool { return among(p) && !p.returned }); i >= 0 {
			late = r.processes[i]
		}
		return late == nil
	})
	return late
}

// catchUp waits for the groups. It reports whether the bound on the whole wait ended it while the run still advanced.
func (r *appRun) catchUp() (cutOff bool) {
	began, advanced := r.world.Now(), r.cluster.WatchProgress()
	unsettledAt, lookedAt, lastAdvance, bound := began, began, began, began+maxTimeouts*r.Timeout
	r.await(func() time.Duration {
		return min(max(began, r.lastReport)+r.Timeout, bound) + r.Patience
	}, func() bool {
		now := r.world.Now()
		if now-lookedAt >= r.Timeout/looksPerTimeout {
			if lookedAt = now; advanced() {
				lastAdvance = now
			}
		}
		if r.cluster.LeaveOut(r.injector.Applied()); !engine.Settled(r.cluster) {
			unsettledAt = now
		}
		return now-unsettledAt >= caughtUpFor
	})
	return r.world.Now() >= bound && r.world.Now()-lastAdvance < r.Timeout
}

// realStragglers returns the real groups that are behind. A group is not to blame for a partition that
// has yet to settle, which may take longer than the run waits for real code.
func (r *appRun) realStragglers(cutOff bool) (behind []model.Straggler) {
	unsettled := map[model.PartitionID]bool{}
	for s := range r.cluster.Stragglers() { // the partitions come first
		if s.Group < 0 {
			unsettled[s.Partition] = true
		} else if r.real(s) {
			s.Advancing = cutOff || unsettled[s.Partition]
			behind = append(behind, s)
		}
	}
	return behind
}
