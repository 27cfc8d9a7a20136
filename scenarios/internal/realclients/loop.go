// Package realclients runs the simulated cluster in step with the clock of package time, for
// real clients. Inside a testing/synctest bubble that clock is virtual too.
//
// One goroutine still owns the world. Sockets and applications have goroutines of their
// own, which reach it only by posting tasks.
package realclients

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/kafkasim/kafkasim/sim"
)

// queue passes items to one goroutine, and never keeps a sender waiting.
type queue[T any] struct {
	mu     sync.Mutex
	items  []T
	closed bool
	wake   chan struct{} // has a value if there may be items
}

func newQueue[T any]() *queue[T] { return &queue[T]{wake: make(chan struct{}, 1)} }

func (q *queue[T]) put(item T) {
	q.mu.Lock()
	if !q.closed {
		q.items = append(q.items, item)
	}
	q.mu.Unlock()
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

func (q *queue[T]) takeAll() []T {
	q.mu.Lock()
	defer q.mu.Unlock()
	items := q.items
	q.items = nil
	return items
}

// close drops the items, and any that come later.
func (q *queue[T]) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.items, q.closed = nil, true
}

// task is work for the world's goroutine.
type task struct {
	// Tasks that arrive together run in order of process and then of socket, whichever
	// goroutine the scheduler ran first.
	process, socket int
	do              func()
}

// loop keeps a world in step with the clock.
type loop struct {
	world  *sim.World
	tasks  *queue[task]
	origin time.Time // of the world's time 0
	alarm  *time.Timer
	// quiesce, in virtual time, returns once every other goroutine is blocked.
	quiesce func()
	// beforeSleep is called when the world has caught up with the clock.
	beforeSleep func()
	// interrupt, if set, makes runUntil return early when it has a value.
	interrupt <-chan struct{}
}

// shortestSleep is about the least that the kernel lets a process sleep. In real time, events
// that are due sooner run at once, or each hop of a fast network would cost a whole sleep.
const shortestSleep = 50 * time.Microsecond

// newLoop ties the world's present to the clock's.
func newLoop(world *sim.World, quiesce func()) *loop {
	return &loop{world: world, tasks: newQueue[task](), origin: time.Now().Add(-world.Now()), alarm: time.NewTimer(0), quiesce: quiesce}
}

// runUntil runs events and tasks as they come due, up to an instant.
func (l *loop) runUntil(end time.Duration) error {
	for {
		now := min(time.Since(l.origin), end)
		if err := l.world.RunUntil(now); err != nil {
			return err
		}
		if l.runTasks(); now == end {
			return nil
		}
		if l.quiesce == nil {
			for soon := min(now+shortestSleep, end); l.world.QuietUntil() <= soon; {
				if err := l.world.RunUntil(l.world.QuietUntil()); err != nil {
					return err
				}
			}
		}
		l.beforeSleep()
		l.alarm.Reset(min(l.world.QuietUntil(), end) - time.Since(l.origin))
		select {
		case <-l.alarm.C:
		case <-l.tasks.wake:
		case <-l.interrupt:
			return l.world.RunUntil(min(time.Since(l.origin), end))
		}
	}
}

// resume ties the world's present to the clock's again, after the world has run at its own speed or stood still.
// It returns how far the world had got ahead.
func (l *loop) resume() time.Duration {
	ahead := l.world.Now() - time.Since(l.origin)
	l.origin = l.origin.Add(-ahead)
	return ahead
}

func (l *loop) runTasks() {
	if l.quiesce != nil {
		l.quiesce()
	}
	tasks := l.tasks.takeAll()
	slices.SortStableFunc(tasks, func(a, b task) int { return cmp.Or(cmp.Compare(a.process, b.process), cmp.Compare(a.socket, b.socket)) })
	for _, t := range tasks {
		t.do()
	}
}
