package model

import "time"

type preset[T comparable] struct {
	name    string
	figures T
}

const (
	megabyte Bytes = 1_000_000
	micro          = time.Microsecond
)

// networkPresets has the default first. Bandwidths are 10 Gbit/s, and 1 Gbit/s between regions.
func networkPresets() []preset[Network] {
	const handling = 150 * micro
	return []preset[Network]{
		{"cross-zone", Network{Latency: 500 * micro, Jitter: 100 * micro, Bandwidth: 1250 * megabyte, Handling: handling}},
		{"same-zone", Network{Latency: 100 * micro, Jitter: 20 * micro, Bandwidth: 1250 * megabyte, Handling: handling}},
		{"cross-region", Network{Latency: 30 * time.Millisecond, Jitter: time.Millisecond, Bandwidth: 125 * megabyte, Handling: handling}},
	}
}

// diskPresets has the default first. All have Linux's default writeback.
func diskPresets() []preset[Disk] {
	disk := func(fsync time.Duration, bandwidth Bytes) Disk {
		return Disk{Fsync: fsync, Bandwidth: bandwidth, DirtyExpiry: 30 * time.Second, Writeback: 5 * time.Second}
	}
	return []preset[Disk]{
		{"ssd", disk(time.Millisecond, 500*megabyte)},
		{"nvme", disk(100*micro, 2000*megabyte)},
		{"hdd", disk(10*time.Millisecond, 150*megabyte)},
	}
}

var instantStartup = Startup{Process: micro}

// startupPresets has the default first, which rounds what Kafka 4.3.2 took in the runs of docs/conformance.md.
func startupPresets() []preset[Startup] {
	return []preset[Startup]{{"jvm", Startup{Process: 2 * time.Second, Log: 10 * time.Millisecond}}, {"instant", instantStartup}}
}

func defaultHardware() Hardware {
	return Hardware{Network: networkPresets()[0].figures, Disk: diskPresets()[0].figures, Startup: startupPresets()[0].figures}
}

// NetworkPreset returns the figures of same-zone, cross-zone or cross-region.
func NetworkPreset(name string) (Network, bool) { return findPreset(networkPresets(), name) }

// DiskPreset returns the figures of nvme, ssd or hdd.
func DiskPreset(name string) (Disk, bool) { return findPreset(diskPresets(), name) }

func findPreset[T comparable](presets []preset[T], name string) (figures T, found bool) {
	for _, p := range presets {
		if p.name == name {
			return p.figures, true
		}
	}
	return figures, false
}
