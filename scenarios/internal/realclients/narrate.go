package realclients

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/kafkasim/kafkasim/model"
)

// narrator tells of faults and what they lead to.
type narrator struct {
	say    func(at time.Duration, text string)
	faults int // that it has seen
	// seenBefore is the instant before which it has seen every event. A count would not do, since a deleted topic's events are dropped.
	seenBefore time.Duration
	inForce    []int // indexes of the faults whose end it has yet to tell of
	later      []line
}

type line struct {
	at   time.Duration
	text string
}

func (n *narrator) narrate(now time.Duration, faults []model.AppliedFault, events []model.ClusterEvent, partitions []model.Partition) {
	for i := n.faults; i < len(faults); i++ {
		f := &faults[i]
		what := describeFault(f)
		if f.For == model.Never && f.Ended > f.At {
			what += ", for ever"
		}
		if n.later = append(n.later, line{f.At, "fault: " + what}); f.Ended > f.At {
			n.inForce = append(n.inForce, i)
		}
	}
	n.inForce = slices.DeleteFunc(n.inForce, func(i int) bool {
		f := &faults[i]
		if f.Ended <= now {
			n.later = append(n.later, line{f.Ended, "fault ends: " + describeFault(f)})
		}
		return f.Ended <= now
	})
	from := func(at time.Duration) int {
		return sort.Search(len(events), func(i int) bool { return events[i].At >= at })
	}
	n.later = append(n.later, describeEvents(events[from(n.seenBefore):from(now)], partitions)...)
	n.faults, n.seenBefore = len(faults), now
	slices.SortStableFunc(n.later, func(a, b line) int { return cmp.Compare(a.at, b.at) })
	for ; len(n.later) > 0 && n.later[0].at <= now; n.later = n.later[1:] {
		n.say(n.later[0].at, n.later[0].text)
	}
}

// describeEvents has a line for each event that is worth telling. Of Kafka's own topics, a client notices
// only who leads them, and their many partitions share a line where the same thing happens to them at once.
func describeEvents(events []model.ClusterEvent, partitions []model.Partition) (lines []line) {
	type election struct {
		topic string
		line
	}
	type shared struct{ line, partitions int }
	elections := map[election]shared{}
	for _, e := range events {
		name, text := partitions[e.Partition].TopicPartition, describe(&e)
		internal := strings.HasPrefix(name.Topic, "__")
		if text == "" || internal && e.Kind != model.EventElected {
			continue
		}
		key := election{name.Topic, line{e.At, text}}
		if same, told := elections[key]; told {
			elections[key] = shared{same.line, same.partitions + 1}
			lines[same.line].text = fmt.Sprintf("%d partitions of %s: %s", same.partitions+1, name.Topic, text)
			continue
		}
		if internal {
			elections[key] = shared{len(lines), 1}
		}
		lines = append(lines, line{e.At, fmt.Sprintf("%v: %s", name, text)})
	}
	return lines
}

func describeFault(f *model.AppliedFault) string {
	switch {
	case len(f.Struck) == 0:
		return f.Describe(f.Target.String()) + ", which finds no target"
	case slices.Equal(f.Struck, []model.Target{f.Target}):
		return f.Describe(f.Target.String())
	}
	return f.Describe(fmt.Sprintf("%v %v", f.Target, f.Struck))
}

func describe(e *model.ClusterEvent) string {
	switch {
	case e.Kind == model.EventElected && e.Broker == model.NoBroker:
		return "no leader"
	case e.Kind == model.EventElected && (e.Election == model.ElectedUnclean || e.Election == model.ElectedLastKnown):
		return fmt.Sprintf("broker %d leads, after an unclean election", e.Broker)
	case e.Kind == model.EventElected:
		return fmt.Sprintf("broker %d leads", e.Broker)
	case e.Kind == model.EventISRShrank || e.Kind == model.EventISRGrew:
		return fmt.Sprintf("the ISR is %v", e.ISR)
	case e.Kind == model.EventTruncated && e.To < e.LogEnd:
		return fmt.Sprintf("broker %d cuts offsets %d to %d from its log", e.Broker, e.To, e.LogEnd-1)
	}
	return ""
}
