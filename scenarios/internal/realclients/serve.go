package realclients

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/kafkasim/kafkasim/broker"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// UserOptions has the fields of scenarios.ServeOptions, which documents them.
type UserOptions struct {
	Listen      string
	Ready       func(brokers []string)
	Narrate     func(at time.Duration, text string)
	Advertise   string
	Users       map[string]string
	TLS         *tls.Config
	Control     string
	Controlled  func(url string)
	BeforeReset func(*model.RunReport)
}

// ServeOptions says where to serve, and who hears of it.
type ServeOptions struct {
	UserOptions
	Scenario, Reproduce string // for the reports
}

// Server serves a scenario's cluster to clients from outside the program. Any goroutine may call its exported methods.
type Server struct {
	scenario *model.Scenario
	seed     model.Seed
	opts     ServeOptions
	ports    *listeners
	entrance entrance
	control  *control // nil without a control port

	// One goroutine owns the cluster. It takes the sockets' tasks at any time, and commands one after another.
	*served
	tasks    *queue[task]
	commands chan func()
	wake     chan struct{} // has a value if a command may be waiting
	// reporting is the cluster's state while a report keeps that goroutine busy.
	reporting atomic.Pointer[model.ClusterState]

	ctx    context.Context
	cancel context.CancelFunc
	done   chan struct{} // is closed when that goroutine has ended, with err if the simulation broke or a port was lost
	err    error
}

// served is the cluster from one reset to the next.
type served struct {
	run
	narrator
	host  *host // the latest start of the clients' machine
	hosts int
	// strikes counts the faults that were given while it ran.
	strikes int
	// skipped is how far reports have skipped ahead, up to skippedAt, since the clients last had their turn.
	skipped   time.Duration
	skippedAt time.Time
}

// Serve runs a scenario's cluster and faults, without its clients, until ctx ends. It then heals the cluster and judges it.
func Serve(ctx context.Context, scenario *model.Scenario, seed model.Seed, opts ServeOptions) (outcome *Outcome, err error) {
	s, err := Start(ctx, scenario, seed, opts)
	if err != nil {
		return nil, err
	}
	if <-s.done; s.err != nil {
		return nil, s.err
	}
	defer recoverAsError(&err)
	s.say(s.world.Now(), "the clients are cut off; healing the cluster and reading it back")
	return s.lastReport(), nil
}

// Start returns once clients can connect. The server runs until ctx ends, until [Server.Stop], or until it holds all that it can.
func Start(ctx context.Context, scenario *model.Scenario, seed model.Seed, opts ServeOptions) (s *Server, err error) {
	s = &Server{
		scenario: scenario, seed: seed, opts: opts, ports: &listeners{},
		tasks: newQueue[task](), commands: make(chan func(), maxCommands), wake: make(chan struct{}, 1), done: make(chan struct{}),
	}
	if s.opts.Narrate == nil {
		s.opts.Narrate = func(time.Duration, string) {}
	}
	if err := s.open(); err != nil {
		s.ports.close()
		s.control.close()
		return nil, err
	}
	s.ctx, s.cancel = context.WithCancel(ctx)
	s.ports.accept(func(conn net.Conn, to model.BrokerID) {
		s.tasks.put(task{do: func() { s.host.connect(conn, to, nil) }})
	})
	s.host.updatePorts() // a fault may have struck at time 0
	if opts.Ready != nil {
		opts.Ready(s.Brokers())
	}
	if s.control != nil {
		if s.control.serve(); opts.Controlled != nil {
			opts.Controlled(s.control.url)
		}
	}
	go s.serve()
	return s, nil
}

// open takes the ports, and starts the first cluster.
func (s *Server) open() (err error) {
	defer recoverAsError(&err)
	first, err := s.prepare()
	if err != nil {
		return err
	}
	address, err := parseListen(s.opts.Listen, first.setup.Brokers)
	if err != nil {
		return err
	}
	ports, err := listen(address, first.setup.Brokers)
	if err != nil {
		return &model.InputError{Message: err.Error() + "; choose other ports with --listen"}
	}
	if s.ports, s.entrance.tls = ports, s.opts.TLS; s.opts.Advertise != "" {
		if s.entrance.hosts, s.entrance.ports, err = parseAdvertise(s.opts.Advertise, ports.addresses); err != nil {
			return err
		}
	}
	if s.entrance.users, err = newUsers(s.opts.Users); err != nil {
		return err
	}
	if s.opts.Control != "" {
		if s.control, err = newControl(s, s.opts.Control); err != nil {
			return err
		}
	}
	return s.launch(first)
}

// prepare returns a cluster that has yet to run, with one machine for all real clients.
func (s *Server) prepare() (c *served, err error) {
	c = &served{narrator: narrator{say: s.opts.Narrate}}
	if c.run, err = open(s.scenario, s.seed); err != nil {
		return nil, err
	}
	if err := refuseVerb(c.given, model.ResetOffsets, "a served cluster runs none of the scenario's groups"); err != nil {
		return nil, err
	}
	c.setup.Producers, c.setup.Groups = []model.ProducerSetup{{Name: "clients", Real: true, Interval: model.Never, Config: model.ProducerConfig{Acks: model.AcksAll}}}, nil
	c.onNotice = func(text string) { c.say(c.world.Now(), text) }
	return c, nil
}

// launch brings a cluster to its time 0, and makes it the one that is served.
func (s *Server) launch(c *served) error {
	start := func(_ model.Target, machine *sim.Process, client *broker.RealClient) {
		c.hosts++
		c.host = &host{
			loop: c.loop, index: c.hosts, process: machine, client: client, addresses: s.ports.addresses, listeners: s.ports,
			entrance: s.entrance, notice: c.notice, gone: s.ports.closed.Load(),
		}
		machine.AtDeath(c.host.cutOff)
	}
	if err := c.begin(broker.RealClientOptions{Start: start, Anonymous: true}, 0, nil); err != nil {
		return err
	}
	c.loop.tasks, c.loop.interrupt = s.tasks, s.wake
	c.loop.beforeSleep = func() { c.host.updatePorts() }
	if len(c.given.Faults) > 0 || c.given.Profile.Name != model.ProfileNone {
		c.world.At(c.setup.Duration, func() {
			c.later = append(c.later, line{c.world.Now(), "the scenario's duration is over, and no more of its faults will come"})
		})
	}
	s.served = c
	return c.world.RunUntil(0) // starts the clients' machine
}

// Brokers returns the addresses that clients begin with, from broker 1.
func (s *Server) Brokers() []string {
	names := texts(s.ports.addresses)
	for i, host := range s.entrance.hosts {
		names[i] = net.JoinHostPort(host, strconv.Itoa(int(s.entrance.ports[i])))
	}
	return names
}

// Stop ends the server without a report. It returns an error if the simulation broke, or if a port could not be opened again.
func (s *Server) Stop() error {
	s.cancel()
	<-s.done
	return s.err
}

func (s *Server) serve() {
	defer close(s.done)
	defer s.shutDown()
	defer recoverAsError(&s.err)
	for s.ctx.Err() == nil && s.err == nil {
		select {
		case command := <-s.commands:
			command()
		default:
			if err := cmp.Or(s.loop.runUntil(s.world.Now()+tick), s.clients.Full()); err != nil {
				s.tell()
				s.say(s.world.Now(), err.Error())
				return
			}
		}
		s.tell()
		s.err = cmp.Or(s.err, s.ports.failure())
	}
}

func (s *Server) shutDown() {
	defer recoverAsError(new(error)) // the simulation has broken already
	s.cancel()
	s.control.close()
	s.ports.close()
	s.host.cutOff()
	s.loop.runTasks()
	s.tasks.close()
}

func (c *served) tell() {
	c.narrate(c.world.Now(), c.injector.Applied(), c.cluster.Events(), c.cluster.History().Partitions)
}

// lastReport judges a cluster whose clients are cut off.
func (s *Server) lastReport() *Outcome {
	s.healForReport()
	return s.named(s.finish(nil))
}

func (s *Server) healForReport() {
	s.injector.Heal()
	s.setup.Duration = s.world.Now() // the report is of the time that the cluster has served
}

func (s *Server) named(outcome *Outcome) *Outcome {
	outcome.Report.Scenario, outcome.Report.Reproduce = s.opts.Scenario, s.opts.Reproduce
	outcome.Report.Conditions.ScriptedFaults += s.strikes
	return outcome
}

// maxCommands is how many commands may be queued before their callers wait to queue more.
const maxCommands = 64

var errStopped = errors.New("the server has stopped")

// ask has the cluster's goroutine do something, and waits for the result. If ctx ends before its turn, it is not done.
func ask[R any](ctx context.Context, s *Server, do func() (R, error)) (none R, _ error) {
	var result R
	finished := make(chan error, 1)
	command := func() {
		err := ctx.Err()
		if err == nil {
			result, err = do()
			s.host.updatePorts() // before the caller hears, since it may connect at once
		}
		finished <- err
	}
	for queue := s.commands; ; {
		select {
		case queue <- command:
			queue = nil
			select {
			case s.wake <- struct{}{}:
			default:
			}
		case err := <-finished:
			return result, err
		case <-ctx.Done():
			return none, ctx.Err()
		case <-s.done:
			return none, cmp.Or(s.err, errStopped)
		}
	}
}
