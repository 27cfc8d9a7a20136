package log

import (
	"slices"

	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/model"
)

const epochCheckpoint = "leader-epoch-checkpoint"

// epochCache is where each leader epoch began in this log, in order (KIP-101).
type epochCache []epochEntry

type epochEntry struct {
	epoch model.LeaderEpoch
	start model.Offset
}

// LatestEpoch is the last epoch that the log knows, or model.NoEpoch.
func (l *Log) LatestEpoch() model.LeaderEpoch {
	if len(l.epochs) == 0 {
		return model.NoEpoch
	}
	return l.epochs[len(l.epochs)-1].epoch
}

// EndOfEpoch returns the latest known epoch that is not after the one asked for, and
// the offset that follows it.
func (l *Log) EndOfEpoch(epoch model.LeaderEpoch) wire.EpochEnd {
	if epoch == model.NoEpoch {
		return wire.EpochEnd{}
	}
	if epoch == l.LatestEpoch() {
		return wire.EpochEnd{Defined: true, Epoch: epoch, End: l.end}
	}
	higher := slices.IndexFunc(l.epochs, func(e epochEntry) bool { return e.epoch > epoch })
	if higher < 0 || higher == 0 && !l.broker.Switches.EpochAtElection {
		return wire.EpochEnd{}
	}
	if higher > 0 {
		epoch = l.epochs[higher-1].epoch
	}
	return wire.EpochEnd{Defined: true, Epoch: epoch, End: l.epochs[higher].start}
}

// BeginEpoch notes that an epoch begins at an offset, unless it is the latest already.
// The log is then locked until the checkpoint is on the disk.
func (l *Log) BeginEpoch(epoch model.LeaderEpoch, start model.Offset) {
	if l.assignEpoch(epoch, start) {
		l.Lock()
		l.checkpointEpochs(l.Unlock)
	}
}

func (l *Log) assignEpoch(epoch model.LeaderEpoch, start model.Offset) (changed bool) {
	if !l.broker.Switches.LeaderEpochs || epoch == l.LatestEpoch() {
		return false
	}
	l.epochs = slices.DeleteFunc(l.epochs, func(e epochEntry) bool { return e.epoch >= epoch || e.start >= start })
	l.epochs = append(l.epochs, epochEntry{epoch, start})
	return true
}

func (l *Log) dropEpochsFrom(offset model.Offset) {
	known := len(l.epochs)
	l.epochs = slices.DeleteFunc(l.epochs, func(e epochEntry) bool { return e.start >= offset })
	if len(l.epochs) < known {
		l.checkpointEpochs(func() {})
	}
}

func (l *Log) checkpointEpochs(done func()) {
	data := newCheckpoint(len(l.epochs))
	for _, e := range l.epochs {
		data = endLine(addNumber(data, int64(e.epoch)), int64(e.start))
	}
	l.home.replace(l.dir, epochCheckpoint, data, done)
}

func (l *Log) loadEpochs() {
	for _, fields := range readCheckpoint(l.home, l.dir, epochCheckpoint) {
		l.epochs = append(l.epochs, epochEntry{model.LeaderEpoch(number(fields[0])), model.Offset(number(fields[1]))})
	}
}
