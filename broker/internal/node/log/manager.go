package log

import (
	"slices"
	"strconv"
	"time"

	"github.com/kafkasim/kafkasim/broker/internal/config"
	"github.com/kafkasim/kafkasim/broker/internal/metadata"
	"github.com/kafkasim/kafkasim/broker/internal/periodic"
	"github.com/kafkasim/kafkasim/broker/internal/recorder"
	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

const (
	cleanShutdownMarker = ".kafka_cleanshutdown"
	// initialTaskDelay is how long after start-up Kafka first runs its periodic log tasks.
	initialTaskDelay           = 30 * time.Second
	logStartCheckpointInterval = time.Minute
)

// Manager is a broker's one log directory.
type Manager struct {
	process  *sim.Process
	config   *config.Server
	image    *metadata.Image
	recorder *recorder.Recorder
	logs     []*Log
	byID     map[model.PartitionID]*Log

	recoveryPoints, highWatermarks, logStarts offsetCheckpoint
}

// NewManager returns a manager that has opened no log.
func NewManager(p *sim.Process, cfg *config.Server, image *metadata.Image, rec *recorder.Recorder) *Manager {
	return &Manager{
		process: p, config: cfg, image: image, recorder: rec, byID: map[model.PartitionID]*Log{},
		recoveryPoints: offsetCheckpoint{name: "recovery-point-offset-checkpoint", field: func(l *Log) *model.Offset { return &l.recoveryPoint }},
		highWatermarks: offsetCheckpoint{name: "replication-offset-checkpoint", field: func(l *Log) *model.Offset { return &l.highWatermark }},
		logStarts:      offsetCheckpoint{name: "log-start-offset-checkpoint", field: func(l *Log) *model.Offset { return &l.start }},
	}
}

// CleanShutdownEpoch is the broker epoch in the clean shutdown marker, if there is one.
func (m *Manager) CleanShutdownEpoch() (epoch metadata.BrokerEpoch, clean bool) {
	data, clean := m.process.ReadFile("", cleanShutdownMarker)
	if !clean {
		return metadata.NoBrokerEpoch, false
	}
	return metadata.BrokerEpoch(number(string(data))), true
}

// Recover loads the logs of the partitions that the broker holds, starts the periodic
// tasks, and calls done after as long as that takes.
func (m *Manager) Recover(partitions []model.PartitionID, done func()) {
	_, clean := m.CleanShutdownEpoch()
	m.process.Remove("", cleanShutdownMarker)
	checkpoints := []*offsetCheckpoint{&m.recoveryPoints, &m.highWatermarks, &m.logStarts}
	for _, c := range checkpoints {
		c.read(m.process)
	}
	var verified model.Bytes
	for _, id := range partitions {
		l := m.add(id)
		for _, c := range checkpoints {
			*c.field(l) = c.found[l.dir]
		}
		verified += l.load(clean)
	}
	m.schedule()
	reading := time.Duration(int64(verified) * int64(time.Second) / int64(m.config.DiskBandwidth))
	m.process.After(reading, func() { m.recoveryPoints.write(m.process, m.logs, done) })
}

func (m *Manager) schedule() {
	config := m.config
	everyLog := func(task func(*Log)) func() {
		return func() {
			for _, l := range m.logs {
				task(l)
			}
		}
	}
	refresh := func(c *offsetCheckpoint) func() { return func() { c.refresh(m.process, m.logs) } }
	p := m.process
	periodic.Every(p, initialTaskDelay, config.FlushSchedulerInterval, everyLog((*Log).flushIfOld))
	periodic.Every(p, initialTaskDelay, config.RetentionCheckInterval, everyLog((*Log).applyRetention))
	periodic.Every(p, initialTaskDelay, config.RecoveryPointCheckpointInterval, refresh(&m.recoveryPoints))
	periodic.Every(p, initialTaskDelay, logStartCheckpointInterval, refresh(&m.logStarts))
	periodic.Every(p, config.HighWatermarkCheckpointInterval, config.HighWatermarkCheckpointInterval, refresh(&m.highWatermarks))
	if config.CleanerEnable {
		periodic.Every(p, config.CleanerBackoff, config.CleanerBackoff, everyLog((*Log).compact))
	}
}

// Dir is the directory of a partition's replicas, such as orders-0.
func Dir(name model.TopicPartition) string {
	return name.Topic + "-" + strconv.Itoa(int(name.Partition))
}

func (m *Manager) add(id model.PartitionID) *Log {
	name := m.image.Name(id)
	l := &Log{
		process: m.process, broker: m.config, image: m.image, recorder: m.recorder,
		id: id, name: name, dir: Dir(name), config: &m.image.TopicOf(id).Config, lastFlush: m.process.Now(),
	}
	m.logs, m.byID[id] = append(m.logs, l), l
	return l
}

// Open returns a partition's log, which is a new one unless [Manager.Recover] loaded it.
func (m *Manager) Open(id model.PartitionID) *Log {
	if l := m.byID[id]; l != nil {
		return l
	}
	m.Delete(id) // what an earlier assignment left behind
	l := m.add(id)
	l.load(true)
	return l
}

// Delete removes a partition's files.
func (m *Manager) Delete(id model.PartitionID) {
	if l := m.byID[id]; l != nil {
		m.logs = slices.DeleteFunc(m.logs, func(other *Log) bool { return other == l })
		delete(m.byID, id)
	}
	dir := Dir(m.image.Name(id))
	// Kafka renames the directory in one step, so a power loss never brings back a log that lacks its start.
	// Removing the newest segment first comes to the same.
	for _, name := range slices.Backward(m.process.List(dir)) {
		if _, isSegment := parseSegmentName(name); isSegment {
			m.process.Remove(dir, name)
		}
	}
	for _, name := range m.process.List(dir) {
		m.process.Remove(dir, name)
	}
}

// Truncated checkpoints the recovery points, since a cut may have lowered one, and locks
// that log meanwhile. The fsync also makes the cut durable before anything is appended.
func (m *Manager) Truncated(l *Log) {
	l.Lock()
	m.recoveryPoints.write(m.process, m.logs, l.Unlock)
}

// Close flushes every log, and then writes the checkpoints and last of all the marker.
// Nothing may be appended from now on.
func (m *Manager) Close(epoch metadata.BrokerEpoch, done func()) {
	left := len(m.logs) + 1
	flushed := func() {
		if left--; left > 0 {
			return
		}
		m.highWatermarks.refresh(m.process, m.logs)
		m.logStarts.refresh(m.process, m.logs)
		m.recoveryPoints.write(m.process, m.logs, func() {
			m.recorder.Step(m.process, model.StepCleanShutdown, model.NoPartition, m.config.ID)
			m.process.Replace("", cleanShutdownMarker, strconv.AppendInt(nil, int64(epoch), 10), func(err error) {
				if healthy(m.process, err) {
					done()
				}
			})
		})
	}
	for _, l := range m.logs {
		l.flush(l.end, flushed)
	}
	flushed()
}
