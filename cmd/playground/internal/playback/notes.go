package playback

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kafkasim/kafkasim/model"
)

// note is something that happened, in words.
type note struct {
	at   model.Micros
	text string
}

// recordNotes tells what happened to the followed record.
func recordNotes(p *replay, story *model.Story) (notes []note) {
	if p.record == noRecord {
		return nil
	}
	say := func(at model.Micros, format string, args ...any) {
		notes = append(notes, note{at, fmt.Sprintf(format, args...)})
	}
	send := &p.run.History.Sends[p.record]
	say(micros(send.Invoked), "The application hands record %d to its producer.", p.record)
	for _, s := range p.steps {
		if at, wrote := p.placementIn(s); wrote {
			say(micros(s.At), "Broker %d appends record %d at offset %d.", s.Broker, p.record, at.offset)
		}
	}
	switch {
	case send.Outcome != model.Acked:
	case send.Offset == model.NoOffset:
		say(micros(send.Returned), "The producer counts record %d as sent.", p.record)
	default:
		say(micros(send.Returned), "The producer gets the acknowledgement of record %d.", p.record)
	}
	end := micros(p.run.Timeline.End)
	if story == nil {
		say(end, "The run ends. The final read has found record %d.", p.record)
		return notes
	}
	for _, step := range story.Steps {
		if step.Decisive != "" {
			say(min(max(step.At, 0), end), "This step decides the loss of %s: %s", lostRecords(story), step.Text)
		}
	}
	say(end, "The run ends. The final read has not found record %d, so it is lost.", p.record)
	return notes
}

func lostRecords(story *model.Story) string {
	if story.Count == 1 {
		return "the record"
	}
	return fmt.Sprintf("%d records", story.Count)
}

// clusterNotes tells of the faults, and of the partition's elections, restarts and truncations, from time 0 on.
func clusterNotes(p *replay) (notes []note) {
	end := micros(p.run.Timeline.End)
	add := func(at model.Micros, text string) {
		if text != "" && 0 <= at && at <= end {
			notes = append(notes, note{at, text})
		}
	}
	for i := range p.run.Faults {
		switch f := &p.run.Faults[i]; {
		case len(f.Struck) == 0:
		case f.Verb.Operation():
			add(micros(f.At), "An operator asks for: "+describeFault(f)+".")
		default:
			if add(micros(f.At), "Fault: "+describeFault(f)+"."); f.Ended > f.At {
				add(micros(f.Ended), "This fault ends: "+describeFault(f)+".")
			}
		}
	}
	for i := range p.run.Facts.Events {
		if e := &p.run.Facts.Events[i]; e.Partition == p.partition {
			add(micros(e.At), describeEvent(e))
		}
	}
	return notes
}

func describeFault(f *model.AppliedFault) string {
	const most = 5
	var names []string
	for _, target := range f.Struck[:min(len(f.Struck), most)] {
		names = append(names, target.String())
	}
	if more := len(f.Struck) - most; more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return f.Describe(strings.Join(names, ", "))
}

// faultOnBroker is a fault's verb and options, for a place that names the broker already.
func faultOnBroker(f *model.AppliedFault) string {
	return strings.Join(slices.DeleteFunc(strings.Split(f.Describe(""), " "), func(word string) bool { return word == "" }), " ")
}

func describeEvent(e *model.ClusterEvent) string {
	switch e.Kind {
	case model.EventElected:
		if e.Broker == model.NoBroker {
			return "The controller leaves the partition without a leader."
		}
		how := map[model.Election]string{
			model.ElectedFromISR: ", from the ISR", model.ElectedFromELR: ", from the eligible leader replicas",
			model.ElectedLastKnown: ", as the last known leader", model.ElectedUnclean: ", in an unclean election",
		}[e.Election]
		return fmt.Sprintf("The controller elects broker %d for epoch %d%s.", e.Broker, e.Epoch, how)
	case model.EventISRShrank:
		return "The ISR shrinks to " + brokers(e.ISR) + "."
	case model.EventISRGrew:
		return "The ISR grows to " + brokers(e.ISR) + "."
	case model.EventBecameLeader:
		return fmt.Sprintf("Broker %d begins to lead epoch %d, with log end %d.", e.Broker, e.Epoch, e.LogEnd)
	case model.EventTruncated:
		return fmt.Sprintf("Broker %d truncates its log from %d to %d.", e.Broker, e.LogEnd, e.To)
	case model.EventLoaded:
		return fmt.Sprintf("Broker %d opens its log, and finds that it ends at %d.", e.Broker, e.LogEnd)
	case model.EventClosed:
		return fmt.Sprintf("Broker %d stops serving the partition.", e.Broker)
	case model.EventDeleted:
		return fmt.Sprintf("Broker %d deletes its replica.", e.Broker)
	default:
		return ""
	}
}
