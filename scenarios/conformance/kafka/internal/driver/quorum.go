//go:build linux

package driver

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// readQuorumFile reads a file of a voter's metadata log. One that a wiped voter has yet to create is empty.
func (m *machine) readQuorumFile(name string) ([]byte, error) {
	data, err := os.ReadFile(filepath.Join(m.disk.dirs[0], "__cluster_metadata-0", name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

func (r *run) metadataLog() ([]byte, error) {
	var logs [][]byte
	for _, m := range r.voters {
		data, err := m.readQuorumFile(firstSegment)
		if err != nil {
			return nil, err
		}
		logs = append(logs, data)
	}
	if log := latestLog(logs); len(log) > 0 {
		return log, nil
	}
	return nil, errors.New("no voter has a metadata log")
}

// latestLog returns the log that would win an election: by its last epoch, and then by its length. A deposed
// leader's may be longer, with decisions that were never committed.
func latestLog(logs [][]byte) (latest []byte) {
	latestEpoch := int32(-1)
	for _, log := range logs {
		epoch := int32(-1)
		for batch, rest := new(kmsg.RecordBatch), log; batch.ReadFrom(rest) == nil; rest = rest[lengthEnd+batch.Length:] {
			epoch = batch.PartitionLeaderEpoch
		}
		if epoch > latestEpoch || epoch == latestEpoch && len(log) > len(latest) {
			latest, latestEpoch = log, epoch
		}
	}
	return latest
}

// activeController returns the running voter that leads the latest epoch, or nil. It reads the voters'
// own files, since a request could go unanswered for longer than a fault may be late.
func (r *run) activeController() (active *machine, err error) {
	latest := -1
	for _, m := range r.voters {
		data, err := m.readQuorumFile("quorum-state")
		if err != nil {
			return nil, err
		}
		if len(data) == 0 || !m.running() {
			continue
		}
		var state struct {
			Leader int `json:"leaderId"`
			Epoch  int `json:"leaderEpoch"`
		}
		if err := json.Unmarshal(data, &state); err != nil {
			return nil, fmt.Errorf("the quorum-state of %s: %w", m.name, err)
		}
		if state.Leader == int(m.host) && state.Epoch > latest {
			active, latest = m, state.Epoch
		}
	}
	return active, nil
}
