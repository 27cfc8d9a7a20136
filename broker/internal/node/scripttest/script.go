// Package scripttest runs the protocol scripts in a package's testdata folder.
//
// Broker 1 is the code under test. The script plays everyone else: the other brokers, the
// controller and the clients. A request that broker 1 sends is printed, and stays unanswered
// until a command answers it, so the script decides the order of every step.
//
// A script is commands, each followed by ---- and its output. These two are in every package:
//
//	cluster kafka=3.9 [metadata=zookeeper] [disks=2] [SETTING=VALUE ...]   begins afresh, at time 0
//	wait for=30s                                                           lets time pass
//
// Any command takes for=, which is how long the simulation runs after it. Each package's
// script_test.go lists its other commands. To write the output anew, run
//
//	go test ./broker/internal/node/replica -run TestScripts -rewrite
//
// and read the difference against the script's comments, which say what Kafka does.
package scripttest

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/broker/internal/config"
	"github.com/kafkasim/kafkasim/broker/internal/metadata"
	"github.com/kafkasim/kafkasim/broker/internal/recorder"
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/rpc"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// latency is that of the network and of an fsync. It keeps a cause and its effect at different instants.
const latency = 100 * time.Microsecond

// Rig is one package's part of the harness.
type Rig struct {
	// Start is the program of broker 1.
	Start    func(*sim.Process)
	Commands map[string]func()
	// Describe words a request that broker 1 has sent. With "" the request is not printed.
	Describe func(sim.Message) string
	// Observe prints what has changed in broker 1. It is called after each instant of the simulation.
	Observe func()
	// Pace is how long the simulation runs after a command that has no for=.
	Pace time.Duration
}

// Script is a cluster of three brokers and a controller, from one cluster command to the next.
type Script struct {
	Setup    *model.Setup
	Config   config.Server // of broker 1
	Recorder *recorder.Recorder
	Broker   *sim.Machine // broker 1
	// Records is the controller's metadata log, and Image is what it describes.
	Records []metadata.Record
	Image   metadata.Image

	rig              Rig
	world            *sim.World
	process, clients *sim.Process // of broker 1, and of everyone who calls it
	channels         map[string]*rpc.Channel
	held             map[heldKey]heldRequest

	t      *testing.T
	data   *datadriven.TestData
	used   map[string]bool // the arguments that the command has read
	output []string
}

type heldKey struct {
	to   string
	kind reflect.Type
}

type heldRequest struct {
	request sim.Message
	caller  rpc.Caller
}

// Run runs each script in testdata. It calls newRig at each cluster command.
func Run(t *testing.T, newRig func(*Script) Rig) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		s := &Script{}
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			if d.Cmd == "cluster" {
				s = &Script{}
			}
			s.t, s.data, s.used, s.output = t, d, map[string]bool{}, nil
			switch command := s.rig.Commands[d.Cmd]; {
			case d.Cmd == "cluster":
				s.begin(newRig)
			case command != nil:
				command()
			case d.Cmd != "wait" || s.world == nil:
				s.Fatalf("%s is not a command, or comes before the first cluster", d.Cmd)
			}
			s.Run(Arg(s, "for", s.rig.Pace))
			for _, arg := range d.CmdArgs {
				if !s.used[arg.Key] {
					s.Fatalf("%s has no use for %s", d.Cmd, arg.Key)
				}
			}
			return cmp.Or(strings.Join(s.output, "\n"), "nothing happens")
		})
	})
}

func (s *Script) begin(newRig func(*Script) Rig) {
	s.Setup = s.resolve()
	s.Printf("Kafka %s, %s", s.Setup.Release.Name, s.Setup.Metadata)
	options := sim.Options{Network: sim.NetworkOptions{Latency: latency}, Disk: sim.DiskOptions{Fsync: latency}}
	s.world = sim.NewWorld(options)
	s.channels, s.held = map[string]*rpc.Channel{}, map[heldKey]heldRequest{}
	s.Broker = s.world.AddMachine("broker 1", func(p *sim.Process) {
		s.process = p
		s.rig.Start(p)
	})
	s.world.AddMachine("clients", func(p *sim.Process) { s.clients = p }).Start()
	s.Config = config.Server{
		ID: 1, BrokerConfig: s.Setup.Broker, Switches: s.Setup.Release.Protocol, ZooKeeper: s.Setup.Metadata == model.ZooKeeper,
		DiskBandwidth: s.Setup.Hardware.Disk.Bandwidth, Disks: Arg(s, "disks", 1),
		Addresses: config.Addresses{
			Controllers: []*sim.Machine{s.addPeer("controller")}, Brokers: []*sim.Machine{s.Broker, s.addPeer("broker 2"), s.addPeer("broker 3")},
		},
	}
	s.Broker.Equip(sim.Hardware{Network: options.Network, Disk: options.Disk, Disks: s.Config.Disks})
	s.Recorder = recorder.New(&recorder.Output{}, nil)
	s.rig = newRig(s)
	s.Broker.Start()
}

// resolve goes through a scenario, so that a script gets the switches and defaults of its release.
func (s *Script) resolve() *model.Setup {
	var settings []string
	for _, arg := range s.data.CmdArgs {
		if strings.Contains(arg.Key, ".") {
			settings = append(settings, arg.Key+": "+Need[string](s, arg.Key))
		}
	}
	cluster := fmt.Sprintf("disks: %d, config: {%s}", Arg(s, "disks", 1), strings.Join(settings, ", "))
	if s.Has("metadata") {
		cluster += ", metadata: " + Need[string](s, "metadata")
	}
	text := fmt.Sprintf("{version: 1, kafka: %q, cluster: {%s}}", Need[string](s, "kafka"), cluster)
	scenario, err := model.ParseScenario(s.data.Pos, []byte(text))
	require.NoError(s.t, err)
	setup, err := scenario.Resolve()
	require.NoError(s.t, err)
	return setup
}

func (s *Script) addPeer(name string) *sim.Machine {
	m := s.world.AddMachine(name, func(p *sim.Process) {
		hold := func(request sim.Message, caller rpc.Caller) { s.Hold(name, request, caller) }
		rpc.Serve(p, hold)
		rpc.ServeOn(p, rpc.ControllerPort, hold)
	})
	m.Start()
	return m
}

// DialController is for a rig that stands in for the broker around the code under test.
func (s *Script) DialController() *rpc.Channel {
	return rpc.NewChannel(s.process, s.Config.Addresses.Controllers[0], rpc.BetweenServers)
}

// Run lets time pass.
func (s *Script) Run(d time.Duration) {
	for end := s.world.Now() + d; s.world.Now() < end; {
		s.rig.Observe()
		require.NoError(s.t, s.world.RunUntil(min(end, max(s.world.QuietUntil(), s.world.Now()+latency/10))))
	}
	s.rig.Observe()
}

// Printf adds a line to the command's output.
func (s *Script) Printf(format string, args ...any) {
	s.output = append(s.output, fmt.Sprintf(format, args...))
}

// Silently runs steps, and drops their output.
func (s *Script) Silently(steps func()) {
	before := len(s.output)
	steps()
	s.output = s.output[:before]
}

// Fatalf fails the script at the current command.
func (s *Script) Fatalf(format string, args ...any) { s.data.Fatalf(s.t, format, args...) }

// Has reports whether the command has an argument, with or without a value.
func (s *Script) Has(key string) bool {
	s.used[key] = true
	return s.data.HasArg(key)
}

// Arg returns an argument that may be left out. A list is written (1,2,3).
func Arg[T any](s *Script, key string, otherwise T) T {
	if !s.Has(key) {
		return otherwise
	}
	return Need[T](s, key)
}

// Need returns an argument that must be there.
func Need[T any](s *Script, key string) (value T) {
	s.used[key] = true
	s.data.ScanArgs(s.t, key, &value)
	return value
}

// ErrorArg returns the error that error= names, or wire.None without that argument.
func (s *Script) ErrorArg() wire.Error {
	name := Arg(s, "error", wire.None.String())
	for code := range wire.Error(256) {
		if code.String() == name {
			return code
		}
	}
	s.Fatalf("%s is not one of Kafka's errors", name)
	return wire.None
}

// Hold prints a request of broker 1, and keeps it for [Take]. It replaces an earlier one of
// its type to that peer, which broker 1 has given up.
func (s *Script) Hold(to string, request sim.Message, caller rpc.Caller) {
	if text := s.rig.Describe(request); text != "" {
		s.Printf("broker 1 -> %s: %s", to, text)
	}
	s.held[heldKey{to, reflect.TypeOf(request)}] = heldRequest{request, caller}
}

// Take returns the request of a type that waits at a peer, for the command to answer.
func Take[R sim.Message](s *Script, at string) (R, rpc.Caller) {
	key := heldKey{at, reflect.TypeFor[R]()}
	h, ok := s.held[key]
	if !ok {
		s.Fatalf("no %v waits at %s", key.kind, at)
	}
	delete(s.held, key)
	return h.request.(R), h.caller
}

// Call sends broker 1 a request, and prints the answer whenever it comes. Each request gets a
// connection of its own, so that none waits behind another. Only fetches keep theirs, for its fetch session.
func Call[R sim.Message](s *Script, from string, request sim.Message, describe func(R) string) {
	if _, fetch := request.(*wire.FetchRequest); !fetch || s.channels[from] == nil {
		opts := rpc.BetweenServers
		if _, pushed := request.(*wire.MetadataUpdate); pushed {
			opts.Port = rpc.ControllerPort
		}
		s.channels[from] = rpc.NewChannel(s.clients, s.Broker, opts)
	}
	rpc.Call(s.channels[from], request, model.Never, func(response R, err error) {
		if err != nil {
			s.Printf("%s: %v", from, err)
		} else {
			s.Printf("%s: %s", from, describe(response))
		}
	})
}
