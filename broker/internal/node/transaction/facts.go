package transaction

import (
	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/record"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

// This file tells the recorder what the coordinator does. Nothing here bears on the protocol.

func (c *Coordinator) note(kind model.StepKind, id string, producer record.Producer, content model.BatchContent) {
	step := c.recorder.Step(c.process, kind, c.image.TransactionPartition(id), c.config.ID)
	step.ProducerID, step.Index, step.Content = int64(producer.ID), int32(producer.Epoch), content
}

func (e *entry) noteState() {
	content := model.PlainRecords
	if e.prepared() || e.phase == completeCommit || e.phase == completeAbort {
		content = marker(e.phase == prepareCommit || e.phase == completeCommit)
	}
	e.shard.note(model.StepTransactionState, e.id, e.producer, content)
}

func marker(commit bool) model.BatchContent {
	if commit {
		return model.CommitMarker
	}
	return model.AbortMarker
}

func (c *Coordinator) noteAnswer(request sim.Message, err wire.Error) {
	switch r := request.(type) {
	case *wire.AddPartitionsToTxnRequest:
		if err == wire.None {
			c.note(model.StepPartitionsAdded, r.TransactionalID, r.Producer, model.PlainRecords)
		}
	case *wire.EndTxnRequest:
		if err != wire.ProducerFenced && err != wire.InvalidTxnState {
			return
		}
		producer := r.Producer
		if r.V2(c.image.Features()) {
			producer.Epoch++ // the epoch in which the request would have ended the transaction
		}
		c.note(model.StepEndRefused, r.TransactionalID, producer, marker(r.Commit))
	}
}
