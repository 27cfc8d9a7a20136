//go:build linux

package driver

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios/conformance/kafka/internal/jvm"
)

func logOfEpochs(epochs ...int32) (log []byte) {
	for _, epoch := range epochs {
		batch := kmsg.RecordBatch{PartitionLeaderEpoch: epoch, Magic: 2}
		batch.Length = int32(len(batch.AppendTo(nil)) - lengthEnd)
		log = batch.AppendTo(log)
	}
	return log
}

func TestADeposedLeadersLongerLogIsNotRead(t *testing.T) {
	deposed, lagging, leading := logOfEpochs(1, 1, 1, 1, 1), logOfEpochs(1, 2), logOfEpochs(1, 2, 2)
	assert.Equal(t, leading, latestLog([][]byte{deposed, lagging, nil, leading}))
	assert.Equal(t, leading, latestLog([][]byte{leading, lagging, deposed}))
}

func TestTargetsAmongVoters(t *testing.T) {
	scenario := model.DefaultScenario()
	scenario.Cluster.Racks = []string{"a", "b"}
	scenario.Cluster.Controllers = model.Controllers{Combined: []model.BrokerID{2}, Racks: []string{"a", "b"}}
	setup, err := scenario.Resolve()
	require.NoError(t, err)
	r := &run{Options: Options{Dir: t.TempDir()}, setup: setup}
	r.addServers()
	named := func(target model.Target) (names []string) {
		machines, err := r.resolve(target)
		require.NoError(t, err)
		for _, m := range machines {
			names = append(names, m.name)
		}
		return names
	}
	assert.Equal(t, []string{"broker-2", "controller-2", "controller-3"}, named(allVoters))
	assert.Equal(t, []string{"broker-2"}, named(model.Target{Kind: model.TargetVoter, Index: 1}))
	assert.Equal(t, []string{"broker-1", "broker-3", "controller-2"}, named(model.Target{Kind: model.TargetRack, Name: "a"}))

	// The first voter is cut off and still takes itself for the leader. The others have elected the second.
	for i, state := range [][2]int{{2, 1}, {4, 2}, {4, 2}} {
		m := r.voters[i]
		m.disk, m.process = &disk{dirs: []string{t.TempDir()}}, new(jvm.Process)
		dir := filepath.Join(m.disk.dirs[0], "__cluster_metadata-0")
		require.NoError(t, os.Mkdir(dir, 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, "quorum-state"), fmt.Appendf(nil, `{"leaderId":%d,"leaderEpoch":%d}`, state[0], state[1]), 0o600))
	}
	assert.Equal(t, []string{"controller-2"}, named(controller))
	r.voters[0].process, r.voters[1].process = nil, nil
	assert.Empty(t, named(controller))
}
