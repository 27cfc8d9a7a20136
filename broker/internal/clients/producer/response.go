package producer

import (
	"github.com/kafkasim/kafkasim/broker/internal/recorder"
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/model"
)

func (p *Producer) answered(c *call, response *wire.ProduceResponse, err error) {
	for i, b := range c.batches {
		result := wire.ProduceResult{Error: wire.NetworkException}
		if err == nil {
			result = response.Partitions[i]
		} else if p.config.Bugs.AckOnDisconnect && !b.done {
			p.complete(b, model.Acked, model.NoOffset)
		}
		if b.unanswered = false; err == nil && !b.done && !p.behindOldest(b) {
			b.awaitsResponse = false
			b.unsure = b.unsure || result.Error == wire.RequestTimedOut || result.Error == wire.NotEnoughReplicasAfterAppend
		}
		p.recordAttempt(b, result, err == nil)
		if !b.done { // otherwise it timed out on the way
			p.settle(b, result)
		}
	}
	if err == nil { // otherwise more calls may be about to fail, and OnChange follows them
		p.recycle(c)
		p.send()
	}
}

func (p *Producer) recordAttempt(b *batch, result wire.ProduceResult, returned bool) {
	ended := recorder.AttemptResult{Offset: model.NoOffset, Returned: model.Never}
	if returned {
		ended.Returned = p.process.Now()
	}
	switch {
	case result.Error == wire.None:
		ended.Outcome, ended.Offset = model.Acked, result.BaseOffset
	case result.Error.RulesOutWrite(p.settings.Acks):
		ended.Outcome, ended.Error = model.Failed, result.Error.String()
	default:
		ended.Error, b.mayBeWritten = result.Error.String(), true
	}
	p.recorder.AttemptEnded(b.attempt, ended)
}

func (p *Producer) settle(b *batch, result wire.ProduceResult) {
	err := result.Error
	switch {
	case err == wire.None:
		if p.process.Tracing() {
			p.process.Tracef("is acknowledged %s at offset %d", p.describe(b), result.BaseOffset)
		}
		p.sequenceAcked(b)
		p.complete(b, model.Acked, result.BaseOffset)
		return
	case err == wire.MessageTooLarge && len(b.records) > 1 && !p.config.Switches.NoBatchSplit:
		p.split(b)
	case p.behindOldest(b), (b.attempts <= p.settings.Retries || p.mustKeep(b)) && (err.Retriable() || p.sequenceRetriable(b, err)):
		if p.process.Tracing() {
			p.process.Tracef("will retry %s: %v", p.describe(b), err)
		}
		b.retryAt = p.process.Now() + p.client.RetryBackoff(b.attempts-1)
		p.requeue(b)
	default:
		p.sequenceFailed(b, err)
		p.giveUp(b, model.Cause(err.String()), err.String())
	}
	switch err {
	case wire.NotLeaderOrFollower, wire.UnknownTopicOrPartition, wire.KafkaStorageError:
		p.client.Hint(b.recordedIn, result.CurrentLeader)
		p.client.Refresh()
	default:
	}
}
