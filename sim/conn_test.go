package sim_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/sim"
)

type note struct{ id, size int }

func (n note) WireSize() int { return n.size }

// end records what one side of a connection is told, and fails if it must not be.
type end struct {
	*sim.Conn
	t       require.TestingT
	process *sim.Process

	connected, closed bool
	hungUp            bool // by its own process
	got               []int
	lastAt            time.Duration
}

func (e *end) told() {
	require.True(e.t, e.process.Alive(), "a dead process was told something")
	require.False(e.t, e.closed || e.hungUp, "a closed end was told something")
	e.lastAt = e.process.Now()
}

func (e *end) Connected()             { e.told(); e.connected = true }
func (e *end) Closed()                { e.told(); e.closed = true }
func (e *end) Received(m sim.Message) { e.told(); e.got = append(e.got, m.(note).id) }

func (e *end) send(size int, ids ...int) {
	for _, id := range ids {
		e.Send(note{id, size})
	}
}

// pair is a client and a server, 10 ms apart and without jitter.
type pair struct {
	t              *testing.T
	world          *sim.World
	client, server *host
	accepted       []*end
}

func newPair(t *testing.T, bandwidth int64) *pair {
	t.Helper()
	n := &pair{t: t, world: sim.NewWorld(sim.Options{Network: sim.NetworkOptions{Latency: 10 * ms, Bandwidth: bandwidth}})}
	n.client = startHost(n.world, "client", nil)
	n.server = startHost(n.world, "server", func(p *sim.Process) {
		p.Listen(func(c *sim.Conn) sim.Handler {
			n.accepted = append(n.accepted, &end{Conn: c, t: t, process: p})
			return n.accepted[len(n.accepted)-1]
		})
	})
	return n
}

func (n *pair) pass(d time.Duration) { pass(n.t, n.world, d) }

func (n *pair) dial() *end {
	e := &end{t: n.t, process: n.client.process}
	e.Conn = e.process.Dial(n.server.Machine, e)
	return e
}

// connect opens a connection, which takes a second.
func (n *pair) connect() (near, far *end) {
	near = n.dial()
	n.pass(500 * ms)
	near.send(0, 0)
	n.pass(500 * ms)
	far = n.accepted[len(n.accepted)-1]
	require.Equal(n.t, []int{0}, far.got)
	far.got = nil
	return near, far
}

func TestLatencyBandwidthAndDelay(t *testing.T) {
	n := newPair(t, 1000)
	near, far := n.connect()
	require.Equal(t, 20*ms, near.lastAt, "a dial takes a round trip")
	near.send(100, 1, 2)
	n.pass(second)
	require.Equal(t, 1210*ms, far.lastAt)
	require.EqualValues(t, 200, n.client.Usage().NetworkBytes)

	undo := n.client.Delay(n.server.Machine, 300*ms)
	near.send(0, 3)
	far.send(0, 4)
	undo()
	near.send(0, 5)
	n.pass(second)
	require.Equal(t, []int{1, 2, 3, 5}, far.got)
	require.Equal(t, 2310*ms, far.lastAt)
	require.Equal(t, 2010*ms, near.lastAt)
}

func TestADialIsRefusedWithoutAListener(t *testing.T) {
	n := newPair(t, 0)
	n.server.Kill()
	toDead := n.dial()
	toDeaf := &end{t: t, process: n.client.process}
	n.client.process.Dial(n.client.Machine, toDeaf)
	n.pass(20 * ms)
	for _, e := range []*end{toDead, toDeaf} {
		require.True(t, e.closed)
		require.False(t, e.connected)
	}
}

func TestADialStallsWhileThePowerIsOff(t *testing.T) {
	n := newPair(t, 0)
	n.world.At(6*second, n.server.PowerOff(sim.KeepNoPages))
	near := n.dial()
	n.pass(time.Minute)
	require.True(t, near.connected)
	require.Equal(t, 7020*ms, near.lastAt, "tries come each second until 5 s, and then at 7 s")

	n.server.PowerOff(sim.KeepNoPages)
	near = n.dial()
	n.pass(time.Hour)
	require.True(t, near.closed)
	require.Equal(t, time.Minute+131010*ms, near.lastAt)
}

func TestADialWhoseAnswerIsLostTimesOut(t *testing.T) {
	n := newPair(t, 0)
	n.server.Cut(n.client.Machine)
	near := n.dial()
	n.pass(second)
	n.server.PowerOff(sim.KeepNoPages)
	n.pass(2 * time.Minute)
	require.False(t, near.closed)
	n.pass(15 * second)
	require.True(t, near.closed)
}

func TestAnAbandonedDialTellsNobody(t *testing.T) {
	for _, after := range []time.Duration{0, 15 * ms} {
		n := newPair(t, 0)
		near := n.dial()
		n.pass(after)
		near.Close()
		n.pass(time.Minute)
		require.False(t, near.connected || near.closed)
		require.Empty(t, n.accepted)
	}
}

func TestAKillDeliversWhatWasSentAndThenCloses(t *testing.T) {
	n := newPair(t, 0)
	near, far := n.connect()
	far.send(10, 1, 2)
	near.send(10, 3)
	n.server.Kill()()
	far.send(10, 4)
	n.pass(10 * ms)
	require.Equal(t, []int{1, 2}, near.got)
	require.True(t, near.closed)
	require.Empty(t, far.got)
	require.Len(t, n.accepted, 1, "the next process inherits nothing")
}

func TestAProcessThatExitsWhileAcceptingGetsNoMessage(t *testing.T) {
	n := newPair(t, 0)
	p := n.server.process
	p.Listen(func(c *sim.Conn) sim.Handler {
		p.Exit("broken")
		return &end{Conn: c, t: t, process: p}
	})
	near := n.dial()
	n.pass(second)
	near.send(10, 1)
	n.pass(second)
	require.True(t, near.closed)
}

func TestAPowerLossIsSilentUntilTheRebootedMachineIsSentSomething(t *testing.T) {
	n := newPair(t, 0)
	idle, _ := n.connect()
	busy, far := n.connect()
	far.send(10, 1)
	powerOn := n.server.PowerOff(sim.KeepNoPages)
	busy.send(10, 2)
	n.pass(20 * second)
	require.Equal(t, []int{1}, busy.got, "it was on the wire")
	require.False(t, busy.closed)
	powerOn()
	n.pass(time.Minute)
	require.True(t, busy.closed)
	require.False(t, idle.closed)
	require.Empty(t, far.got)
}

func TestAPowerLossDropsWhatTheSenderStillHeld(t *testing.T) {
	for name, c := range map[string]struct {
		bandwidth int64
		size      int
		obstacle  func(n *pair) (undo func())
		want      []int
	}{
		"in its network card": {1000, 60, func(*pair) func() { return func() {} }, []int{1}},
		"for want of room":    {0, 40 << 10, func(n *pair) func() { return n.server.Pause() }, []int{1, 2}},
		"behind a cut":        {0, 10, func(n *pair) func() { return n.client.Cut(n.server.Machine) }, nil},
		"in a hold":           {0, 10, func(n *pair) func() { return n.client.HoldConns([]*sim.Machine{n.server.Machine}) }, nil},
	} {
		for _, muted := range []bool{false, true} {
			n := newPair(t, c.bandwidth)
			near, far := n.connect()
			if muted {
				far.Mute()
			}
			undo := c.obstacle(n)
			near.send(c.size, 1, 2, 3)
			n.pass(100 * ms)
			n.client.PowerOff(sim.KeepNoPages)
			undo()
			far.Unmute()
			n.pass(time.Minute)
			require.Equal(t, c.want, far.got, "%s, muted %t", name, muted)
			require.False(t, far.closed)
		}
	}
}

func TestAPausedProcessIsConnectedToAndReadsLater(t *testing.T) {
	n := newPair(t, 0)
	old, far := n.connect()
	resume := n.server.Pause()
	fresh := n.dial()
	for id := range 3 {
		old.send(10, id)
		n.pass(second)
	}
	old.Close()
	n.pass(time.Minute)
	require.True(t, fresh.connected)
	require.Empty(t, far.got)
	resume()
	n.pass(0)
	require.Equal(t, []int{0, 1, 2}, far.got)
	require.True(t, far.closed)
}

func TestACutBacksOffAndLeavesTheOtherDirectionOpen(t *testing.T) {
	n := newPair(t, 0)
	near, far := n.connect()
	n.world.At(3*second, n.client.Cut(n.server.Machine))
	n.world.At(9*second, n.client.Cut(n.server.Machine))
	near.send(10, 1, 2)
	far.send(10, 3)
	n.pass(second)
	require.Equal(t, []int{3}, near.got)
	require.Equal(t, 20, near.Backlog())
	n.pass(time.Minute)
	require.Equal(t, []int{1, 2}, far.got)
	require.Equal(t, 1010*ms+12600*ms, far.lastAt, "tries come after 0.2, 0.6, 1.4, 3, 6.2 and 12.6 s")
	require.Zero(t, near.Backlog())
}

func TestASenderGivesUpWithoutLeavingAGap(t *testing.T) {
	n := newPair(t, 0)
	near, far := n.connect()
	undo := n.client.Cut(n.server.Machine)
	near.send(10, 1)
	n.client.process.After(second, func() { near.send(10, 2) })
	resume := n.client.Pause()
	n.pass(time.Hour)
	undo()
	resume()
	n.pass(time.Minute)
	require.True(t, near.closed)
	require.Empty(t, far.got)

	near, _ = n.connect()
	start := n.world.Now()
	n.client.Cut(n.server.Machine)
	near.send(10, 1)
	n.pass(time.Hour)
	require.Equal(t, 10*ms+924600*ms, near.lastAt-start, "Linux's figure for tcp_retries2 = 15")
}

func TestHeldConnectionsDeliverLateWhileNewOnesWork(t *testing.T) {
	n := newPair(t, 0)
	near, far := n.connect()
	release := n.server.HoldConns([]*sim.Machine{n.client.Machine})
	near.send(10, 1)
	n.connect()
	require.Equal(t, 10, near.Backlog())
	n.client.Kill()

	undo := n.client.Cut(n.server.Machine)
	release()
	n.pass(second)
	require.Empty(t, far.got, "a released message crossed a cut")
	undo()
	n.pass(second)
	require.Equal(t, []int{1}, far.got)
	require.True(t, far.closed)
}

func TestAResetLosesMessagesAndTellsBothEnds(t *testing.T) {
	for name, obstacle := range map[string]func(*pair){
		"open": func(*pair) {},
		"cut":  func(n *pair) { n.client.Cut(n.server.Machine); n.server.Cut(n.client.Machine) },
		"held": func(n *pair) { n.client.HoldConns([]*sim.Machine{n.server.Machine}) },
	} {
		n := newPair(t, 0)
		near, far := n.connect()
		n.server.ResetConns([]*sim.Machine{n.server.Machine})
		n.pass(second)
		require.False(t, near.closed, "it leads to another machine")

		obstacle(n)
		near.send(10, 1)
		far.send(10, 2)
		n.server.ResetConns([]*sim.Machine{n.client.Machine})
		near.send(10, 3)
		n.pass(10 * ms)
		require.True(t, near.closed && far.closed, name)
		require.Empty(t, append(near.got, far.got...), name)
	}
}

func TestAMutedEndBuildsABacklogAndWakesItsSender(t *testing.T) {
	n := newPair(t, 0)
	near, far := n.connect()
	far.Mute()
	near.send(50<<10, 1, 2, 3)
	wakes := 0
	near.WakeOnProgress(n.client.process.NewTimer(func() { wakes++ }))
	n.pass(time.Minute)
	require.Equal(t, 50<<10, near.Backlog())
	require.Zero(t, wakes)
	far.Unmute()
	n.pass(0)
	require.Equal(t, []int{1, 2, 3}, far.got)
	require.Equal(t, 1, wakes)
	require.Zero(t, near.Backlog())
}

func TestWouldBeRefusedForetellsADial(t *testing.T) {
	for name, c := range map[string]struct {
		fault func(n *pair)
		want  bool
	}{
		"none":          {func(*pair) {}, false},
		"killed":        {func(n *pair) { n.server.Kill() }, true},
		"not listening": {func(n *pair) { n.server.process.Listen(nil) }, true},
		"paused":        {func(n *pair) { n.server.Pause() }, false},
		"without power": {func(n *pair) { n.server.PowerOff(sim.KeepNoPages) }, false},
		"unreachable":   {func(n *pair) { n.server.Kill(); n.client.Cut(n.server.Machine) }, false},
		"unheard":       {func(n *pair) { n.server.Kill(); n.server.Cut(n.client.Machine) }, false},
	} {
		n := newPair(t, 0)
		c.fault(n)
		require.Equal(t, c.want, n.client.process.WouldBeRefused(n.server.Machine), name)
		e := n.dial()
		n.pass(time.Second)
		require.Equal(t, c.want, e.closed, name)
	}
}
