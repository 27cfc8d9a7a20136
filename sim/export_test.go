package sim

// NewTimer lets the tests of the event loop do without a machine.
func (w *World) NewTimer(fire func()) *Timer { return w.newTimer(fire) }
