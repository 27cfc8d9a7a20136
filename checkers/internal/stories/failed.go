package stories

import (
	"maps"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/checkers/internal/failures"
	"github.com/kafkasim/kafkasim/checkers/internal/index"
	"github.com/kafkasim/kafkasim/model"
)

// tellFailure follows the first record of some sends that were not acknowledged.
func (w *writer) tellFailure(c *failures.Case) {
	id := c.Records[0]
	send, producer := &w.Run.History.Sends[id], w.producer()
	if w.story.Fate = model.FateFailed; c.Outcome == model.Unknown {
		w.story.Fate = model.FateUnknown
	}
	w.story.FirstOffset, w.story.LastOffset = model.NoOffset, model.NoOffset
	if c.Count == 1 {
		w.say(send.Invoked, "The application offers record %d.", id)
	} else {
		w.say(send.Invoked, "The application offers them%s. The first is record %d.", until(send.Invoked, w.story.To.Duration()), id)
	}
	w.sayAttempts(id)
	isProducer := func(t model.Target) bool { return t.Kind == index.Host(producer) && t.Name == producer.Name }
	ended := w.sendEnd(id, isProducer)
	w.sayGivingUp(ended, producer)
	if producer.Derived { // the history does not say which member sent a result
		w.decide("a member of " + producer.Name)
	} else {
		w.decide(model.Target{Kind: model.TargetProducer, Name: producer.Name}.String())
	}
	if c.Outcome == model.Unknown {
		w.say(ended, "The application cannot tell whether record %d took effect.", id)
	}
	if w.Cause == model.CauseTooLarge || w.Cause == model.CauseTransactionAborted {
		return // no fault has a part in these
	}
	w.sayFaults(send.Invoked, ended, func(f *model.AppliedFault) int {
		switch kind := f.Struck[0].Kind; {
		case slices.ContainsFunc(f.Struck, isProducer):
			return 2
		case kind == model.TargetProducer || kind == model.TargetConsumer || w.Cause == model.CauseProducerDown:
			return 0
		}
		return 1
	})
}

// sendEnd is when a send's fate was fixed. If no call returned, that is the producer's next death, or else the story's latest step.
func (w *writer) sendEnd(id model.RecordID, isProducer func(model.Target) bool) (at time.Duration) {
	send := &w.Run.History.Sends[id]
	if _, at = w.Run.Outcome(id); send.Outcome != model.Acked {
		at = min(at, send.Returned)
	}
	if at != model.Never && w.Cause != model.CauseProducerDown {
		return at
	}
	at = send.Invoked
	for _, step := range w.story.Steps {
		at = max(at, step.At.Duration())
	}
	for _, f := range w.Run.History.Faults {
		if index.EndsProcess(f.Verb) && f.Ended >= send.Invoked && slices.ContainsFunc(f.Struck, isProducer) {
			return max(at, f.At)
		}
	}
	return at
}

// sayAttempts sums up the requests that carried a record.
func (w *writer) sayAttempts(id model.RecordID) {
	partition := w.Run.History.Sends[id].Partition
	if !w.Run.Own(partition) {
		return
	}
	var first, last *model.Attempt
	attempts, errors := 0, map[string]bool{}
	for _, i := range w.Run.Attempts.Of(int(partition)) {
		if a := &w.Run.History.Attempts[i]; slices.Contains(a.Records, id) {
			if attempts++; first == nil {
				first = a
			}
			if last = a; a.Error != "" {
				errors[a.Error] = true
			}
		}
	}
	name := w.Run.History.Partitions[partition]
	switch {
	case first == nil:
		w.say(w.Run.History.Sends[id].Invoked, "It waits in the producer's buffer for %v, and is never sent.", name)
	case attempts == 1:
		w.say(first.Invoked, "The producer sends it to broker %d, for %v. %s.", first.Broker, name, answer(last))
	default:
		w.say(first.Invoked, "The producer sends it %d times, for %v%s.", attempts, name, until(first.Invoked, last.Invoked))
		if len(errors) > 1 {
			w.say(last.Invoked, "The errors are %s.", list(slices.Sorted(maps.Keys(errors))))
		}
		w.say(last.Invoked, "The last request goes to broker %d. %s.", last.Broker, answer(last))
	}
}

func answer(a *model.Attempt) string {
	switch {
	case a.Returned == model.Never:
		return "No answer comes"
	case a.Error != "":
		return "The answer is " + a.Error
	}
	return "The broker acknowledges it"
}

// sayGivingUp names the setting or the event that ended the send.
func (w *writer) sayGivingUp(at time.Duration, producer *model.ProducerSetup) {
	switch c := &producer.Config; w.Cause {
	case model.CauseTooLarge:
		w.say(at, "The producer refuses it at once: a value of %d bytes, with its headers, is over the limit of %d.", producer.Size, min(c.MaxRequestSize, c.BufferMemory))
	case model.CauseBufferFull:
		if c.BufferRecords > 0 {
			w.say(at, "The queue is at its limit of %d records or %d bytes, so the send fails.", c.BufferRecords, c.BufferMemory)
			return
		}
		w.say(at, "The buffer of %d bytes is still full after max.block.ms, %v, so the send fails.", c.BufferMemory, c.MaxBlock)
	case model.CauseNoMetadata:
		w.say(at, "No broker has told the producer of the topic within max.block.ms, %v, so the send fails.", c.MaxBlock)
	case model.CauseNoTransaction:
		w.say(at, "The producer still waits for its transaction coordinator after max.block.ms, %v, so the send fails.", c.MaxBlock)
	case model.CauseDeliveryTimeout:
		w.say(at, "The producer gives its batch up after %v.", min(c.DeliveryTimeout, c.QueueTimeout))
	case model.CauseOutOfRetries:
		w.say(at, "The producer has used up its %d retries, and gives the batch up.", c.Retries)
	case model.CauseTransactionAborted:
		w.say(at, "The application aborts the record's transaction.")
	case model.CauseTransactionFailed:
		w.say(at, "The record's transaction never asks to commit, so it is aborted.")
	case model.CauseProducerDown:
		w.say(at, "The producer's process is down, or dies before the record has an outcome. Nothing sends the record again.")
	case model.CauseDroppedAtExit:
		w.say(at, "The application exits without a flush (on-exit: %s), while the producer still holds the record. No error tells of it, and nothing sends it again.", producer.OnExit)
	case model.CauseUnanswered:
		w.say(at, "The producer never learns the outcome.")
	case model.CauseOther:
		w.say(at, "The history does not show why the send ended.")
	default:
		w.say(at, "The producer reports %s to the application.", w.Cause)
	}
}
