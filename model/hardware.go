package model

import (
	"cmp"
	"time"
)

// Hardware is what a simulated machine is made of.
type Hardware struct {
	Network Network
	Disk    Disk
	Startup Startup
}

// or fills in the parts that h leaves zero.
func (h Hardware) or(usual Hardware) Hardware {
	return Hardware{Network: cmp.Or(h.Network, usual.Network), Disk: cmp.Or(h.Disk, usual.Disk), Startup: cmp.Or(h.Startup, usual.Startup)}
}

// Network is the link between any two machines.
type Network struct {
	Latency   time.Duration // one way, at least
	Jitter    time.Duration // mean of an exponential addition to Latency
	Bandwidth Bytes         // per second, out of each machine
	Handling  time.Duration // typical time that a process takes over a message; it has a tail
}

// Disk is a machine's storage, and how its kernel writes dirty pages back.
type Disk struct {
	Fsync       time.Duration // typical latency; it has a tail
	Bandwidth   Bytes         // per second
	DirtyExpiry time.Duration // vm.dirty_expire_centisecs
	Writeback   time.Duration // vm.dirty_writeback_centisecs
}

// Startup is how long a broker or a controller takes to start again.
type Startup struct {
	Process time.Duration // from the start of the process to its first request
	// Log is the time to open one replica's log. After an unclean shutdown, reading what was not flushed comes on top.
	Log time.Duration
}
