package workload

import (
	"cmp"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/recorder"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// Schedule returns every record of a run, in the order that they come due. The workload
// is open-loop: it does not depend on Kafka's settings or on how the cluster fares.
// Each record has failed until a producer that is alive takes it. It overwrites room.
func Schedule(setup *model.Setup, world *sim.World, room []model.Send) []model.Send {
	sends := room[:0]
	for i := range setup.Producers {
		producer := &setup.Producers[i]
		if producer.Derived || producer.Real {
			continue
		}
		arrivals, keys := world.Rand("arrivals "+producer.Name), world.Rand("keys "+producer.Name)
		expected := int((setup.Duration - producer.Start) / producer.Interval)
		if producer.Records > 0 {
			expected = min(expected, producer.Records)
		}
		sends = slices.Grow(sends, max(0, expected+expected/8))
		at := producer.Start
		for n := 0; producer.Records == 0 || n < producer.Records; n++ {
			if producer.Arrivals == model.Poisson {
				at += arrivals.Exponential(producer.Interval)
			} else if n > 0 {
				at += producer.Interval
			}
			if at >= setup.Duration {
				break
			}
			key := model.NoKey
			if producer.Keys > 0 {
				key = model.KeyID(keys.IntN(producer.Keys))
			}
			sends = append(sends, model.Send{
				Producer: int32(i), Partition: model.NoPartition, Key: key,
				Outcome: model.Failed, Offset: model.NoOffset, Invoked: at, Returned: at,
			})
		}
	}
	if len(setup.Producers) > 1 {
		slices.SortStableFunc(sends, func(a, b model.Send) int { return cmp.Compare(a.Invoked, b.Invoked) })
	}
	return sends
}

// Arrivals is the records that the outside world asks one producing application to send.
// They come due whether or not the application is running, so they outlive its process.
type Arrivals struct {
	due []arrival // in order of time
}

type arrival struct {
	id  model.RecordID
	key model.KeyID
	at  time.Duration
}

// ArrivalsOf sorts a schedule by producer.
func ArrivalsOf(schedule []model.Send, producers int) []Arrivals {
	counts, all := make([]int, producers), make([]Arrivals, producers)
	for i := range schedule {
		counts[schedule[i].Producer]++
	}
	for i := range all {
		all[i].due = make([]arrival, 0, counts[i])
	}
	for id := range schedule {
		send := &schedule[id]
		a := &all[send.Producer]
		a.due = append(a.due, arrival{model.RecordID(id), send.Key, send.Invoked})
	}
	return all
}

// Abandon gives up the records of an application that never came back.
func (a *Arrivals) Abandon(rec *recorder.Recorder) { a.dropBefore(model.Never, rec) }

// dropBefore forgets the records that came due while the application was down. They stay failed.
func (a *Arrivals) dropBefore(now time.Duration, rec *recorder.Recorder) {
	for ; len(a.due) > 0 && a.due[0].at < now; a.due = a.due[1:] {
		rec.Failure(model.CauseProducerDown, a.due[0].id)
	}
}
