package realclients

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios/internal/input"
)

// This file has what a test can do to a served cluster, whether through the control port or from Go.

// State describes the cluster.
func (s *Server) State(ctx context.Context) (*model.ClusterState, error) {
	if state := s.reporting.Load(); state != nil {
		return state, nil
	}
	return ask(ctx, s, func() (*model.ClusterState, error) { return s.state(), nil })
}

func (s *Server) state() *model.ClusterState {
	state, now := s.cluster.State(), s.world.Now()
	for i, address := range s.Brokers() {
		state.Nodes[i].Address = address
	}
	state.Time, state.Waiting = model.Micros(now.Microseconds()), append([]model.Fault{}, s.injector.Waiting()...)
	state.Faults = slices.DeleteFunc(s.injector.Applied(), func(f model.AppliedFault) bool { return f.Ended <= now })
	return state
}

// Strike is what became of a fault.
type Strike struct {
	Fault model.AppliedFault
	// Pending says that the fault waits for its trigger or for the ISRs, or that an operator's action is still under way.
	Pending bool
}

// MissError reports a valid fault that found nothing to strike, or that Kafka refused.
type MissError struct{ Fault model.AppliedFault }

func (e *MissError) Error() string {
	what := e.Fault.Describe(e.Fault.Target.String())
	if e.Fault.Refused() {
		return fmt.Sprintf("%s was refused with %s: %s", what, e.Fault.Answer.Error, e.Fault.Answer.Message)
	}
	return what + " found nothing to strike"
}

const (
	// answerWait is how long Strike waits for the end of an operator's action, and answerPoll how often it looks.
	answerWait = 2 * time.Second
	answerPoll = 5 * time.Millisecond
	// maxStrikes bounds the faults of one cluster, which its reports all list.
	maxStrikes = 10_000
)

// Strike strikes a scenario's fault, without "at". An error is a [*model.InputError] for a bad one, or a [*MissError].
func (s *Server) Strike(ctx context.Context, fault []byte) (Strike, error) {
	var look func() (model.AppliedFault, bool)
	var started bool
	status := func() (Strike, error) {
		var f model.AppliedFault
		if f, started = look(); started && (len(f.Struck) == 0 || f.Refused()) {
			return Strike{}, &MissError{f}
		}
		return Strike{f, !started || f.Answer != nil && f.Answer.At == model.Never}, nil
	}
	strike, err := ask(ctx, s, func() (Strike, error) {
		f, err := s.parseFault(fault)
		if err != nil {
			return Strike{}, err
		}
		look = s.injector.Strike(f)
		s.strikes++
		return status()
	})
	for deadline := time.Now().Add(answerWait); err == nil && strike.Pending && started && time.Now().Before(deadline); {
		time.Sleep(answerPoll)
		strike, err = ask(ctx, s, status)
	}
	return strike, err
}

func (s *Server) parseFault(text []byte) (model.Fault, error) {
	if len(s.injector.Applied())+len(s.injector.Waiting()) >= maxStrikes {
		return model.Fault{}, input.Errorf("the cluster has had %d faults, which is the most; reset it", maxStrikes)
	}
	f, warnings, err := s.scenario.ParseFault(text, s.cluster.State().Partitions)
	if err != nil {
		return f, err
	}
	named := slices.ContainsFunc(s.given.Topics, func(t model.TopicSetup) bool { return t.Name == f.Target.Name })
	switch {
	case f.Verb == model.ResetOffsets:
		return f, input.Errorf("%s cannot be played on a served cluster; use an admin client", f.Verb)
	case f.Verb == model.CreateTopic && !named:
		return f, input.Errorf("%s makes a topic again as the scenario describes it, and the scenario has no %s; use an admin client", f.Verb, f.Target.Name)
	}
	for _, warning := range warnings {
		s.notice(warning)
	}
	return f, nil
}

// Heal ends every fault, and drops those of the scenario that have yet to come.
func (s *Server) Heal(ctx context.Context) (*model.ClusterState, error) {
	return ask(ctx, s, func() (*model.ClusterState, error) {
		s.injector.HealAll()
		return s.state(), nil
	})
}

const (
	// maxSkip is how far a report skips ahead at a time while clients may have sessions or transactions. Their requests
	// wait meanwhile, and they then get as long in real time, in which their heartbeats come.
	maxSkip = time.Second
	// reportPatience is how long a report has regard for such clients. It then skips ahead until the cluster has settled.
	reportPatience = 10 * time.Second
)

// Report heals the cluster, reads it back and judges it. The cluster goes on serving.
func (s *Server) Report(ctx context.Context) (*Outcome, error) {
	return ask(ctx, s, func() (*Outcome, error) {
		defer s.reporting.Store(nil)
		s.reporting.Store(s.state())
		if err := s.takeInWrites(); err != nil {
			return nil, err
		}
		s.healForReport()
		s.reporting.Store(s.state())
		began, ahead := time.Now(), time.Duration(0)
		advance := func(to time.Duration) error {
			if time.Since(s.skippedAt) >= maxSkip {
				s.skipped = 0
			}
			timed := s.host.timed && len(s.host.sockets) > 0 && s.ctx.Err() == nil
			if timed && s.skipped >= maxSkip && time.Since(began) < reportPatience {
				s.tell()
				s.reporting.Store(s.state())
				return s.loop.runUntil(to)
			}
			if timed {
				s.skipped, s.skippedAt = s.skipped+to-s.world.Now(), time.Now()
			}
			err := s.world.RunUntil(to)
			ahead += s.loop.resume()
			return err
		}
		outcome := s.named(s.judgeSoFar(advance))
		// Clients stamp their records by the real clock, so the brokers' must agree with it again.
		s.world.ShiftWallClock(-ahead - s.loop.resume())
		return outcome, nil
	})
}

// takeInWrites serves until no more writes come, or for a short while. With acks=0 a client's send is complete while its request is still in a socket.
func (s *Server) takeInWrites() error {
	const quiet, most = 20 * time.Millisecond, 500 * time.Millisecond
	for end, before := s.world.Now()+most, -1; len(s.host.sockets) > 0 && s.host.writes != before && s.world.Now() < end; {
		before = s.host.writes
		if err := s.loop.runUntil(time.Since(s.loop.origin) + quiet); err != nil {
			return err
		}
	}
	return nil
}

// Reset cuts the clients off, and serves the scenario from its beginning.
func (s *Server) Reset(ctx context.Context) (*model.ClusterState, error) {
	return ask(ctx, s, func() (*model.ClusterState, error) {
		s.host.cutOff()
		s.say(s.world.Now(), "the cluster is reset")
		if s.opts.BeforeReset != nil {
			s.opts.BeforeReset(&s.lastReport().Report)
		}
		next, err := s.prepare()
		if err == nil {
			err = s.launch(next)
		}
		if s.err = err; err != nil {
			return nil, err
		}
		return s.state(), nil
	})
}
