package producer

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
)

// TestKeysGoWhereKafkaSendsThem uses what scenarios/conformance recorded from the Java client.
func TestKeysGoWhereKafkaSendsThem(t *testing.T) {
	data, err := os.ReadFile("testdata/kafka-partitions.txt")
	require.NoError(t, err)
	lines := strings.Split(strings.TrimSpace(string(data)), "\n")[2:]
	require.NotEmpty(t, lines)
	for _, line := range lines {
		var keys model.KeyID
		var partitions int
		var want []byte
		_, err := fmt.Sscanf(line, "%d %d %x", &keys, &partitions, &want)
		require.NoError(t, err)
		p := &Producer{config: Options{Partition: -1}, settings: &model.ProducerConfig{KeyHash: model.HashMurmur2}}
		for id := range partitions {
			p.queues = append(p.queues, &queue{id: model.PartitionID(id)})
		}
		sum := sha256.New()
		for key := range keys {
			fmt.Fprintln(sum, p.route(key.AppendBytes(nil)).id)
		}
		assert.Equal(t, want, sum.Sum(nil), "%d partitions", partitions)
	}
}
