package promise

import (
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/model"
)

// slowRounds is how many delayed steps may stand between two heartbeats: connecting,
// a request and its answer, and a retry of both.
const slowRounds = 8

// machine is what the faults did to a broker, the controller, a producer, or the
// members of a group.
type machine struct {
	faults int
	first  time.Duration // when the first fault struck

	downs   int  // times that the process ended
	crashed bool // the process ended without a clean shutdown
	// upAt is when the process last started again, and shortestLife the least time from such a start to a stop.
	upAt, shortestLife time.Duration
	stoppedAgain       bool
	failedWork         bool // a member's processing failed
	halts              bool // the process may end by itself, at every start
	// stalls counts the faults that hold up the machine's work or its links inside the cluster. silence is how
	// long those faults can keep the machine from reaching the controller.
	stalls  int
	silence time.Duration
	// partial says that some such fault still lets requests through, however long it lasts.
	partial bool
	delayed bool // requests to or from the machine may be handled late, or cut off

	lostPower, wiped, corrupted, failedSync bool
	// keptSomePages says that a power loss kept some of the machine's dirty pages.
	keptSomePages bool
	// unsynced says that the machine lost power after its process had died between a write and its fsync. Even
	// flush.messages=1 does not protect that write.
	unsynced bool
	// diedWriting says that the process may have died between a write and its fsync.
	diedWriting bool
	lastLoss    time.Duration // when a fault last threatened its data
}

// faultEffects is what the applied faults did to each machine and partition. A fault on a link is recorded for its
// target alone, so the rules must allow for any machine at the other end.
type faultEffects struct {
	machines   map[model.Target]machine
	operations []*model.AppliedFault // the operators' actions
	// cutsClients says that a fault named clients as the other end of its links.
	cutsClients bool
	lasting     bool // some fault never ended
	// failover is how long the brokers can go without a controller when one of several voters is struck.
	failover time.Duration
	combined bool // some broker is a voter
}

func newFaultEffects(setup *model.Setup, faults []model.AppliedFault) faultEffects {
	e := faultEffects{machines: map[model.Target]machine{}}
	voters := setup.VoterTargets()
	if q := &setup.Broker.Quorum; len(voters) > 1 {
		e.failover = 2 * min(q.FetchTimeout+q.ElectionTimeout+q.RequestTimeout, time.Hour)
	}
	e.combined = voters[0].Kind == model.TargetBroker
	for i := range faults {
		f := &faults[i]
		if f.Verb.Operation() {
			e.operations = append(e.operations, f)
			continue
		}
		e.lasting = e.lasting || index.Lasting(f)
		e.cutsClients = e.cutsClients || len(f.Struck) > 0 && slices.ContainsFunc(f.From, isClient)
		for _, target := range f.Struck {
			if target = index.MachineOf(target); slices.Contains(voters, target) {
				e.add(model.Target{Kind: model.TargetController}, f)
			}
			switch target.Kind {
			case model.TargetProducer, model.TargetConsumer:
				e.add(model.Target{Kind: target.Kind, Name: target.Name}, f)
			case model.TargetBroker, model.TargetVoter:
				e.add(target, f)
			default:
			}
		}
	}
	return e
}

func (e faultEffects) broker(id model.BrokerID) machine {
	return e.machines[model.Target{Kind: model.TargetBroker, Index: int(id)}]
}

func (e faultEffects) controller() machine {
	return e.machines[model.Target{Kind: model.TargetController}]
}

func (e faultEffects) client(kind model.TargetKind, name string) machine {
	return e.machines[model.Target{Kind: kind, Name: name}]
}

func isClient(t model.Target) bool {
	return t.Kind == model.TargetProducer || t.Kind == model.TargetConsumer || t.Kind == model.TargetClients
}

// mayBeVoter reports whether the far end of a link can stand for a voter.
func (e faultEffects) mayBeVoter(t model.Target) bool {
	return slices.Contains([]model.TargetKind{model.TargetController, model.TargetVoter, model.TargetVoters, model.TargetRack}, t.Kind) || e.combined && !isClient(t)
}

func (e faultEffects) add(who model.Target, f *model.AppliedFault) {
	m := e.machines[who]
	if m.faults == 0 || f.At < m.first {
		m.first = f.At
	}
	if m.faults++; who.Kind == model.TargetController {
		m.silence += e.failover
	}
	switch f.Verb {
	case model.Stop:
		if life := f.At - m.upAt; m.downs > 0 && (!m.stoppedAgain || life < m.shortestLife) {
			m.stoppedAgain, m.shortestLife = true, life
		}
		m.downs, m.upAt = m.downs+1, f.At+length(f)
	case model.Kill, model.PowerLoss, model.Wipe, model.DiskFull, model.DiskError:
		m.crash(f)
		if who.Kind == model.TargetController && f.Verb != model.Kill {
			// A restarted controller renews every session, but brokers that got no
			// reset may still be waiting on the old connection.
			m.silence += length(f)
		}
	case model.FailProcessing:
		m.failedWork = true
	case model.Corrupt:
		m.corrupted = true
	case model.Reset:
		m.delayed = true
	case model.ClockJump:
		m.stalls++ // a leader judges lag by its wall clock
	case model.Pause, model.Isolate, model.Hold:
		e.stall(&m, who, f, length(f))
	case model.Slow, model.SlowDisk:
		e.stall(&m, who, f, slowRounds*f.By)
	default:
	}
	e.machines[who] = m
}

// halt notes that a broker may halt at every start, and reports whether that was not yet known.
func (e faultEffects) halt(id model.BrokerID) bool {
	m := e.broker(id)
	if m.halts {
		return false
	}
	m.halts, m.crashed, m.diedWriting, m.downs, m.faults = true, true, true, m.downs+2, m.faults+2
	e.machines[model.Target{Kind: model.TargetBroker, Index: int(id)}] = m
	return true
}

// length returns how long a fault lasted. The cap is longer than any timeout, and keeps sums from overflowing.
func length(f *model.AppliedFault) time.Duration {
	const month = 30 * 24 * time.Hour
	return min(max(f.Ended-f.At, f.For), month)
}

// crash notes an unclean end. A broker halts when its only log directory fails, and is restarted when one of several has been mended.
func (m *machine) crash(f *model.AppliedFault) {
	m.downs++
	m.crashed, m.upAt = true, f.At+length(f)
	switch f.Verb {
	case model.PowerLoss:
		m.keptSomePages = m.keptSomePages || f.Pages != model.PagesNone
		m.lostPower, m.unsynced, m.lastLoss = true, m.unsynced || m.diedWriting, max(m.lastLoss, f.At)
	case model.Wipe:
		if m.wiped, m.lastLoss = true, max(m.lastLoss, f.At); f.Target.Kind == model.TargetDisk {
			m.diedWriting, m.lastLoss = true, max(m.lastLoss, f.At+length(f))
		}
	case model.DiskError:
		m.failedSync, m.diedWriting, m.lastLoss = true, true, max(m.lastLoss, f.At+length(f))
	default:
		m.diedWriting = true
	}
}

func (e faultEffects) stall(m *machine, who model.Target, f *model.AppliedFault, silence time.Duration) {
	m.delayed = true
	if len(f.From) > 0 && !slices.ContainsFunc(f.From, func(t model.Target) bool { return !isClient(t) }) {
		return
	}
	m.stalls, m.partial = m.stalls+1, m.partial || f.Verb != model.Pause && f.Verb != model.Isolate
	if len(f.From) == 0 || who.Kind == model.TargetController || slices.ContainsFunc(f.From, e.mayBeVoter) {
		m.silence += silence
	}
}

// losesData reports whether a broker may have restarted without records that it had told its leader or a producer
// that it held.
func (m machine) losesData(config *model.TopicConfig) bool {
	synced := config.FlushMessages == 1
	return m.wiped || m.unsynced || m.corrupted && m.downs > 0 || !synced && (m.lostPower || m.failedSync)
}
