package sim_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/sim"
)

// twoDisks returns a machine that has synced a file to each of its disks, and that exits when it is asked to.
func twoDisks(t *testing.T) (*sim.World, *sim.Machine, func() *sim.Process) {
	w := sim.NewWorld(sim.Options{})
	var process *sim.Process
	m := w.AddMachine("m", func(p *sim.Process) {
		process = p
		p.OnTerminate(func() { p.Exit("asked to") })
	})
	m.Equip(sim.Hardware{Disk: linuxDisk(), Disks: 2})
	m.Start()
	for i := range 2 {
		process.Disk(i).Replace("dir", "file", []byte("data"), func(err error) { require.NoError(t, err) })
	}
	pass(t, w, time.Second)
	return w, m, func() *sim.Process { return process }
}

func TestFaultOfOneDiskSparesTheOther(t *testing.T) {
	_, m, process := twoDisks(t)
	m.Drive(1).Fill()
	require.NoError(t, process().Disk(0).Open("dir", "log").Append([]byte("x")))
	require.ErrorIs(t, process().Disk(1).Open("dir", "log").Append([]byte("x")), sim.ErrNoSpace)
}

func TestDestroyedDiskIsReplacedByAnEmptyOneAtARestart(t *testing.T) {
	w, m, process := twoDisks(t)
	first, replace := process(), m.Drive(1).Destroy()
	require.ErrorIs(t, first.Disk(1).Open("dir", "log").Append([]byte("x")), sim.ErrIO)
	m.Kill()()
	require.False(t, process().Disk(1).Mounted(), "a restart alone mends nothing")

	second := process()
	replace()
	pass(t, w, time.Second)
	require.False(t, second.Alive())
	require.True(t, process().Disk(1).Mounted())
	require.Empty(t, process().Disk(1).List("dir"))
	require.Equal(t, []string{"file"}, process().Disk(0).List("dir"))
	require.Equal(t, []int{0, 1}, []int{process().Disk(0).Volume(), process().Disk(1).Volume()})
}

func TestProcessThatGaveUpADiskIsRestartedOnceItIsMended(t *testing.T) {
	for _, abandons := range []bool{false, true} {
		w, m, process := twoDisks(t)
		first, mend := process(), m.Drive(1).Fill()
		if abandons {
			first.Disk(1).Abandon()
		}
		mend()
		pass(t, w, time.Second)
		require.Equal(t, !abandons, first.Alive())
		require.Equal(t, []string{"file"}, process().Disk(1).List("dir"))
	}
}
