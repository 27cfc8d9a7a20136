package playback

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kafkasim/kafkasim/model"
)

// These bound a track's size, however long the run or wide the partition.
const (
	maxReplicaFrames = 6000
	maxTicks         = 500
	fewestFrames     = 20
	maxNotes         = 12 // of one frame
)

// play makes the track of a partition. story is that of the record's loss, or nil.
func play(run *model.RunReport, partition model.PartitionID, record model.RecordID, story *model.Story) Track {
	p := newReplay(run, partition, record)
	t := Track{Partition: run.History.Partitions[partition].String(), Highest: 1, Fault: -1}
	t.Title = t.Partition
	own, others := recordNotes(p, story), clusterNotes(p)
	notes := slices.Concat(others, own)
	slices.SortStableFunc(notes, func(a, b note) int { return cmp.Compare(a.at, b.at) })

	// The instants that matter most come first, and evenly spread ones fill the time between them.
	room := max(maxReplicaFrames/max(len(p.replicas), 1), fewestFrames)
	instants := slices.Concat([]model.Micros{0, max(firstFault(run), 0), micros(run.Timeline.End)}, thin(times(own), room), thin(times(others), room/2))
	instants = append(instants, ticks(p, min(room/2, maxTicks))...)
	if record != noRecord {
		instants = append(instants, thin(copyChanges(run, partition, record), room)...)
	}
	slices.Sort(instants)

	for _, at := range slices.Compact(instants) {
		p.advance(at)
		f := p.frame(at)
		due := 0
		for due < len(notes) && notes[due].at <= at {
			due++
		}
		f.Notes, notes = noteTexts(notes[:due], at), notes[due:]
		if record != noRecord {
			f.Record = describeRecord(p, &f)
		}
		for _, r := range f.Replicas {
			t.Highest = max(t.Highest, r.End)
		}
		t.Frames = append(t.Frames, f)
	}
	if first := firstFault(run); first >= 0 {
		t.Fault = slices.IndexFunc(t.Frames, func(f Frame) bool { return f.At >= first })
		t.Start = max(t.Fault-1, 0)
	}
	switch {
	case story != nil:
		t.Record = lostRecord(t.Frames, record, story)
		t.Title = fmt.Sprintf("%s: record %d, one of %d lost (%s)", t.Partition, record, story.Count, story.Cause)
		if story.Count == 1 {
			t.Title = fmt.Sprintf("%s: record %d, lost (%s)", t.Partition, record, story.Cause)
		}
	case record != noRecord:
		t.Record, t.Title = &Record{ID: record}, fmt.Sprintf("%s: record %d, which survives", t.Partition, record)
	}
	return t
}

// copyChanges returns the instants at which a replica gains, loses or flushes a record, as far as a step or a fault does that.
func copyChanges(run *model.RunReport, partition model.PartitionID, record model.RecordID) (instants []model.Micros) {
	p := newReplay(run, partition, record)
	var candidates []model.Micros
	for _, s := range p.steps {
		candidates = append(candidates, micros(s.At))
	}
	for _, f := range p.faults {
		candidates = append(candidates, micros(f.At))
	}
	slices.Sort(candidates)
	before := map[model.BrokerID]Place{}
	for _, at := range slices.Compact(candidates) {
		p.advance(at)
		for _, r := range p.replicas {
			place := Nowhere
			if i := slices.IndexFunc(p.placements, r.has); i >= 0 && !r.wiped {
				place = r.placeOf(p.placements[i].offset, r.flushed)
			}
			if place != before[r.broker] && at >= 0 {
				instants = append(instants, at)
			}
			before[r.broker] = place
		}
	}
	return slices.Compact(instants)
}

func hasCopy(f Frame) bool {
	return slices.ContainsFunc(f.Replicas, func(r Replica) bool { return r.Place != Nowhere })
}

// lostRecord finds the frame in which the last copy goes. Failing that, it takes the step that the story calls decisive.
func lostRecord(frames []Frame, record model.RecordID, story *model.Story) *Record {
	last := len(frames) - 1
	for last >= 0 && !hasCopy(frames[last]) {
		last--
	}
	if last >= 0 && last < len(frames)-1 && slices.ContainsFunc(frames[last].Replicas, func(r Replica) bool { return r.Place != Nowhere && r.Place != MaybeGone }) {
		return &Record{ID: record, Lost: true, Frame: last + 1, Disappears: true}
	}
	decided := frames[len(frames)-1].At
	if i := slices.IndexFunc(story.Steps, func(s model.Step) bool { return s.Decisive != "" }); i >= 0 {
		decided = min(decided, story.Steps[i].At)
	}
	return &Record{ID: record, Lost: true, Frame: slices.IndexFunc(frames, func(f Frame) bool { return f.At >= decided })}
}

// ticks spreads about n instants over a run. Each is that of a sample if one is near, since a sample leaves nothing unknown.
// Settling can take far longer than the workload, so it gets at most a fifth of the instants.
func ticks(p *replay, n int) (instants []model.Micros) {
	duration, end := p.run.Conditions.Duration, micros(p.run.Timeline.End)
	working := max(duration*5/model.Micros(4*n), 1)
	settling := max((end-duration)*5/model.Micros(n), working)
	for at, step := model.Micros(0), working; at < end; at += step {
		if at >= duration {
			step = settling
		}
		i, _ := slices.BinarySearchFunc(p.samples, at, func(s model.ReplicaSample, at model.Micros) int { return cmp.Compare(micros(s.At), at) })
		if i < len(p.samples) && micros(p.samples[i].At) < at+step {
			instants = append(instants, micros(p.samples[i].At))
		} else {
			instants = append(instants, at)
		}
	}
	return instants
}

func times(notes []note) (instants []model.Micros) {
	for _, n := range notes {
		instants = append(instants, n.at)
	}
	slices.Sort(instants)
	return slices.Compact(instants)
}

// thin keeps at most so many instants, evenly spread, and always the last.
func thin(instants []model.Micros, most int) []model.Micros {
	if len(instants) <= most {
		return instants
	}
	kept := make([]model.Micros, most)
	for i := range kept {
		kept[i] = instants[(i+1)*len(instants)/most-1]
	}
	return kept
}

// noteTexts dates each note that had no frame of its own.
func noteTexts(notes []note, at model.Micros) (texts []string) {
	if over := len(notes) - maxNotes; over > 0 {
		texts, notes = []string{fmt.Sprintf("%d earlier events are left out.", over)}, notes[over:]
	}
	for _, n := range notes {
		if n.at != at {
			n.text = "At " + n.at.Instant() + ": " + n.text
		}
		texts = append(texts, n.text)
	}
	return texts
}

// describeRecord says what the producer knows of the followed record, and where its copies are.
func describeRecord(p *replay, f *Frame) string {
	send := &p.run.History.Sends[p.record]
	text := fmt.Sprintf("Record %d is acknowledged.", p.record)
	switch {
	case f.At < micros(send.Invoked):
		return fmt.Sprintf("Record %d has not been sent yet.", p.record)
	case send.Outcome != model.Acked || f.At < micros(send.Returned):
		text = fmt.Sprintf("Record %d is not acknowledged yet.", p.record)
	case send.Offset == model.NoOffset:
		text = fmt.Sprintf("Record %d counts as sent.", p.record)
	}
	if !hasCopy(*f) {
		return text + " No broker has it."
	}
	for _, form := range []struct {
		place Place
		words string
	}{
		{OnDisk, "It is on disk on %s."}, {InPageCache, "It is only in the page cache on %s."},
		{CacheOrDisk, "It is in the page cache, and perhaps on disk, on %s."}, {Damaged, "It is damaged on %s."},
		{MaybeGone, "The run does not show whether it is still on %s."},
	} {
		var holders []model.BrokerID
		for _, r := range f.Replicas {
			if r.Place == form.place {
				holders = append(holders, r.Broker)
			}
		}
		if holders != nil {
			text += " " + fmt.Sprintf(form.words, brokers(holders))
		}
	}
	if slices.ContainsFunc(f.Replicas, func(r Replica) bool { return r.Broker == f.Leader && r.Place == Nowhere }) {
		text += " The leader does not have it."
	}
	return text
}

func brokers(ids []model.BrokerID) string {
	var names []string
	for _, id := range slices.Sorted(slices.Values(ids)) {
		names = append(names, fmt.Sprint(id))
	}
	switch last := len(names) - 1; last {
	case -1:
		return "no broker"
	case 0:
		return "broker " + names[0]
	default:
		return "brokers " + strings.Join(names[:last], ", ") + " and " + names[last]
	}
}
