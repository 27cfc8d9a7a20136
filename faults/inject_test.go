package faults_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/faults"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

const synced, dirty = 100, 20 * 4096

// fill gives a node a log with a synced head and a dirty tail.
func (n *node) fill(t *testing.T) {
	t.Helper()
	f := n.process.Open("data", "log")
	require.NoError(t, f.Append(bytes.Repeat([]byte{1}, synced)))
	f.Sync(func(error) {})
	require.NoError(t, f.Append(bytes.Repeat([]byte{1}, dirty)))
}

func (n *node) log() []byte { return n.process.Open("data", "log").Bytes() }

func TestCrashes(t *testing.T) {
	for _, c := range []struct {
		verb        model.Verb
		target      model.Target
		kept, asked int
	}{
		{model.Stop, broker(2), synced + dirty, 1},
		{model.Kill, consumer(2), synced + dirty, 0},
		{model.PowerLoss, broker(2), synced, 0},
		{model.Wipe, broker(2), 0, 0},
		{model.Wipe, controller, synced, 0},
	} {
		cluster := newCluster(t)
		n := cluster.nodes[c.target]
		n.fill(t)
		fault := model.Fault{At: second, For: 2 * second, Verb: c.verb, Target: c.target}
		injector := cluster.inject(fault)
		cluster.runUntil(2 * second)
		for _, other := range cluster.nodes {
			require.Equal(t, other != n, other.Running())
		}
		cluster.runUntil(time.Minute)
		require.Equal(t, []time.Duration{0, 3 * second}, n.starts)
		require.Len(t, n.log(), c.kept, c.verb)
		require.Equal(t, c.asked, n.asked)
		require.Equal(t, []model.AppliedFault{{Fault: fault, Struck: []model.Target{c.target}, Ended: 3 * second}}, injector.Applied())
	}
}

func TestPagePolicies(t *testing.T) {
	for pages, holes := range map[model.PagePolicy]bool{model.PagesPrefix: false, model.PagesRandom: true} {
		c := newCluster(t)
		for id := 1; id <= 3; id++ {
			c.nodes[broker(id)].fill(t)
		}
		c.inject(model.Fault{At: second, Verb: model.PowerLoss, Target: brokers, Pages: pages})
		c.runUntil(time.Minute)
		logs := slices.Concat(c.nodes[broker(1)].log(), c.nodes[broker(2)].log(), c.nodes[broker(3)].log())
		require.Greater(t, len(logs), 3*synced)
		require.Equal(t, holes, slices.Contains(logs, 0))
	}
}

func TestFaultsThatLeaveTheProcessAlive(t *testing.T) {
	for verb, afflicted := range map[model.Verb]func(*fakeCluster, *sim.Process) bool{
		model.SlowDisk: func(_ *fakeCluster, p *sim.Process) bool { return p.WriteStall() == time.Hour },
		model.DiskFull: func(_ *fakeCluster, p *sim.Process) bool { return p.Open("data", "log").Append([]byte{1}) != nil },
		model.ClockJump: func(c *fakeCluster, p *sim.Process) bool {
			return p.WallClock() == c.nodes[controller].process.WallClock()+time.Hour
		},
		model.DiskError: func(c *fakeCluster, p *sim.Process) (failed bool) {
			p.Open("data", "log").Sync(func(err error) { failed = err != nil })
			c.runUntil(p.Now())
			return failed
		},
		model.Pause: func(c *fakeCluster, p *sim.Process) bool {
			ran := false
			p.After(0, func() { ran = true })
			c.runUntil(p.Now())
			return !ran
		},
	} {
		c := newCluster(t)
		c.inject(model.Fault{At: second, For: second, Verb: verb, Target: broker(1), By: time.Hour})
		for _, at := range []time.Duration{second - 1, second, 2*second - 1, 2 * second} {
			c.runUntil(at)
			require.Equal(t, at/second == 1, afflicted(c, c.nodes[broker(1)].process), "%s at %v", verb, at)
		}
		require.Len(t, c.nodes[broker(1)].starts, 1)
	}
}

func TestCorruptStrikesOnlyWhereItFindsBytes(t *testing.T) {
	c := newCluster(t)
	c.nodes[broker(2)].fill(t)
	c.nodes[controller].fill(t)
	injector := c.inject(
		model.Fault{At: second, Verb: model.Corrupt, Target: brokers},
		model.Fault{At: second, Verb: model.Corrupt, Target: controller},
	)
	c.runUntil(time.Minute)
	require.Equal(t, []model.Target{broker(2)}, injector.Applied()[0].Struck)
	require.True(t, slices.Contains(c.nodes[broker(2)].log(), 0xfe))
	require.Empty(t, injector.Applied()[1].Struck)
	require.False(t, slices.Contains(c.nodes[controller].log(), 0xfe))
}

func TestOperatorsActions(t *testing.T) {
	c := newCluster(t)
	injector := c.inject(
		model.Fault{At: 2 * second, Verb: model.Reassign, Target: orders, To: []model.BrokerID{3, 1}},
		model.Fault{At: second, Verb: model.ElectPreferred, Target: orders},
	)
	c.runUntil(time.Minute)
	require.Equal(t, []string{"1s elect orders", "2s move orders [3 1]"}, c.actions)
	for _, f := range injector.Applied() {
		require.Equal(t, []model.Target{orders}, f.Struck)
		require.Equal(t, f.At, f.Ended)
	}
}

func TestNetworkFaults(t *testing.T) {
	const isolate, slow = model.Isolate, model.Slow
	from := func(targets ...model.Target) []model.Target { return targets }
	for name, c := range map[string]struct {
		fault  model.Fault
		effect string
		links  string // "12" is both ways, and "1>2" one
	}{
		"a broker":            {model.Fault{Verb: isolate, Target: leader}, "silent", "12 13 1c"},
		"one way":             {model.Fault{Verb: isolate, Target: leader, OneWay: true}, "silent", "1>2 1>3 1>c"},
		"from clients":        {model.Fault{Verb: isolate, Target: leader, From: from(clients)}, "silent", "1p 1x 1y"},
		"a rack":              {model.Fault{Verb: isolate, Target: rackA}, "silent", "13 23 1c 2c"},
		"a rack from brokers": {model.Fault{Verb: isolate, Target: rackA, From: from(brokers)}, "silent", "13 23"},
		"a rack from itself":  {model.Fault{Verb: isolate, Target: rackA, From: from(rackA)}, "silent", "12"},
		"followers":           {model.Fault{Verb: isolate, Target: followers}, "silent", "12 13 23 2c 3c"},
		"all brokers":         {model.Fault{Verb: isolate, Target: brokers}, "silent", "12 13 23 1c 2c 3c"},
		"the controller":      {model.Fault{Verb: isolate, Target: controller}, "silent", "1c 2c 3c"},
		"a client":            {model.Fault{Verb: isolate, Target: producer}, "silent", "p1 p2 p3 pc"},
		"slow":                {model.Fault{Verb: slow, Target: leader, By: 200 * ms}, "200ms", "12 13 1c 1p 1x 1y"},
		"slow, named twice":   {model.Fault{Verb: slow, Target: brokers, From: from(brokers, leader), By: ms}, "1ms", "12 13 23"},
		"hold":                {model.Fault{Verb: model.Hold, Target: controller}, "silent", "c1 c2 c3 cp cx cy"},
		"hold a link":         {model.Fault{Verb: model.Hold, Target: leader, From: from(producer)}, "silent", "1p"},
		"reset":               {model.Fault{Verb: model.Reset, Target: leader}, "closed", "12 13 1c 1p 1x 1y"},
		"reset a link":        {model.Fault{Verb: model.Reset, Target: leader, From: from(controller)}, "closed", "1c"},
	} {
		t.Run(name, func(t *testing.T) {
			want := map[string]string{}
			for link := range strings.FieldsSeq(c.links) {
				a, b := link[:1], link[len(link)-1:]
				if want[a+b] = c.effect; len(link) == 2 {
					want[b+a] = c.effect
				}
			}
			cluster := newCluster(t)
			cluster.wireUp()
			c.fault.At, c.fault.For = second, 5*second
			cluster.inject(c.fault)
			cluster.runUntil(2 * second)
			require.Equal(t, want, cluster.probe())
			cluster.runUntil(20 * second)
			if c.fault.Verb == model.Reset {
				cluster.wireUp()
			}
			require.Empty(t, cluster.probe())
		})
	}
}

func TestRolesAreResolvedAsEachFaultFires(t *testing.T) {
	c := newCluster(t)
	kill := model.Fault{At: second, For: second, Verb: model.Kill, Target: leader}
	unplug := model.Fault{At: second, Verb: model.Isolate, Target: controller, From: []model.Target{leader}}
	again := model.Fault{At: 2 * second, Verb: model.Kill, Target: leader}
	injector := c.inject(again, kill, kill, kill, kill, unplug)
	require.Empty(t, injector.Applied())
	c.runUntil(time.Minute)
	require.Equal(t, []model.AppliedFault{
		{Fault: kill, Struck: []model.Target{broker(1)}, Ended: 2 * second},
		{Fault: kill, Struck: []model.Target{broker(2)}, Ended: 2 * second},
		{Fault: kill, Struck: []model.Target{broker(3)}, Ended: 2 * second},
		{Fault: kill, Ended: second},
		{Fault: unplug, Ended: second},
		{Fault: again, Struck: []model.Target{broker(1)}, Ended: time.Minute},
	}, injector.Applied())
}

func TestHealingEndsEveryFaultInTheOrderPlanned(t *testing.T) {
	c := newCluster(t)
	injector := c.inject(
		model.Fault{At: second, For: model.Never, Verb: model.Kill, Target: broker(1)},
		model.Fault{At: second, For: 2 * time.Hour, Verb: model.Kill, Target: broker(2)},
		model.Fault{At: second, For: time.Hour, Verb: model.Kill, Target: broker(3)},
		model.Fault{At: time.Minute, Verb: model.Kill, Target: controller},
		model.Fault{At: time.Minute, Verb: model.Kill, Target: broker(1), Optional: true},
		model.Fault{At: time.Hour, Verb: model.Kill, Target: controller},
	)
	c.runUntil(time.Minute - 1)
	c.trace.Reset()
	c.runUntil(2 * time.Hour)
	var started []string
	for line := range strings.Lines(c.trace.String()) {
		if words := strings.Fields(line); words[2] == "starts" {
			started = append(started, words[0]+" "+words[1])
		}
	}
	require.Equal(t, []string{"60.000000 3", "60.000000 2", "60.000000 1", "60.000000 c"}, started)
	require.True(t, c.nodes[controller].Running())
	applied := injector.Applied()
	require.Len(t, applied, 6)
	require.Equal(t, []model.Target{controller}, applied[3].Struck, "a scripted fault strikes as healing begins")
	require.Empty(t, applied[4].Struck)
	require.Empty(t, applied[5].Struck)
}

func TestAFaultThatLastsForEverOutlastsHealing(t *testing.T) {
	for _, early := range []bool{false, true} {
		c := newCluster(t)
		injector := faults.Inject(c.world, c, faults.Plan{HealAt: time.Minute, Forever: true, Scripted: []model.Fault{
			{At: second, For: model.Never, Verb: model.Kill, Target: broker(1)},
			{At: second, Verb: model.Kill, Target: broker(2)},
		}})
		if c.runUntil(2 * second); early {
			injector.Heal()
		}
		c.runUntil(time.Hour)
		require.False(t, c.nodes[broker(1)].Running())
		require.True(t, c.nodes[broker(2)].Running())
		require.Equal(t, model.Never, injector.Applied()[0].Ended)
	}
}

func TestAFaultWaitsUntilTheReplicasAreInSync(t *testing.T) {
	c := newCluster(t)
	injector := faults.Inject(c.world, c, faults.Plan{
		HealAt: time.Minute, InSync: func() bool { return c.world.Now() >= 20*second },
		Scripted: []model.Fault{{At: second, For: 5 * second, Verb: model.Stop, Target: broker(1), WaitForISR: true}},
	})
	c.runUntil(time.Minute)
	applied := injector.Applied()[0]
	require.InDelta(t, 20*second, applied.At, float64(second))
	require.Equal(t, applied.At+5*second, applied.Ended)
}

func runPlan(t *testing.T, scripted, drawn []model.Fault) (*fakeCluster, []model.AppliedFault) {
	t.Helper()
	c := newCluster(t)
	c.wireUp()
	injector := faults.Inject(c.world, c, faults.Plan{Scripted: scripted, Drawn: drawn, HealAt: time.Minute})
	c.runUntil(time.Minute)
	return c, injector.Applied()
}

func TestAnExpandedProfileGivesTheSameRunAndHeals(t *testing.T) {
	runs := model.Seed(50)
	if testing.Short() {
		runs = 5
	}
	for _, profile := range profiles() {
		for seed := range runs {
			drawn := faults.Draw(setupFor(profile), seed)
			scripted := []model.Fault{
				{At: 50 * second, Verb: model.Kill, Target: producer},
				{At: drawn[0].At, For: 20 * second, Verb: model.Pause, Target: leader},
			}
			c, applied := runPlan(t, scripted, drawn)
			var fired []model.Fault
			for _, f := range applied {
				require.Equal(t, slices.ContainsFunc(scripted, func(s model.Fault) bool { return s.At == f.At && s.For == f.For && s.Verb == f.Verb }), !f.Drawn)
				require.LessOrEqual(t, f.Ended, time.Minute)
				fired = append(fired, f.Fault)
			}
			for _, expanded := range [][]model.Fault{slices.Concat(scripted, drawn), fired} {
				replay, _ := runPlan(t, expanded, nil)
				require.Equal(t, c.world.Digest(), replay.world.Digest())
				require.Equal(t, c.trace.String(), replay.trace.String())
			}
			c.wireUp()
			require.Empty(t, c.probe(), "%s, seed %d", profile, seed)
		}
	}
}

func TestTheTraceSpeaksInTheWordsOfTheScenario(t *testing.T) {
	c := newCluster(t)
	c.trace.Reset()
	c.inject(
		model.Fault{At: second, For: second, Verb: model.Kill, Target: leader},
		model.Fault{At: 3 * second, Verb: model.Corrupt, Target: broker(2)},
	)
	c.runUntil(time.Minute)
	require.Equal(t, `
    1.000000  fault                {at: 1s, kill: leader(orders/0), for: 1s}
    1.000000  1                    is killed
    1.000000  fault                leader(orders/0) is [broker/1]
    2.000000  fault                ends: {at: 1s, kill: leader(orders/0), for: 1s}
    2.000000  1                    starts
    3.000000  fault                {at: 3s, corrupt: broker/2}
    3.000000  fault                {at: 3s, corrupt: broker/2}: finds nothing to strike
`, "\n"+c.trace.String())
}

func TestHealEndsWhatLastsAndDropsWhatIsToCome(t *testing.T) {
	c := newCluster(t)
	roundedLength := model.Fault{At: second, For: 20 * second, Verb: model.Kill, Target: broker(1)}
	injector := c.inject(roundedLength, model.Fault{At: 5 * second, Verb: model.Kill, Target: broker(2)})
	c.runUntil(2 * second)
	injector.Heal()
	c.runUntil(time.Minute)
	require.Equal(t, []time.Duration{0, 2 * second}, c.nodes[broker(1)].starts)
	require.Equal(t, []time.Duration{0}, c.nodes[broker(2)].starts)
	require.Equal(t, []model.AppliedFault{{Fault: roundedLength, Struck: []model.Target{broker(1)}, Ended: 2 * second}}, injector.Applied())
}
