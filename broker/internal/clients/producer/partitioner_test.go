package producer

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
)

// routed is the partition that a key goes to. A producer without a client knows no leaders.
func routed(key string, partitions int, explicit int32, hash model.KeyHash) model.PartitionID {
	p := &Producer{config: Options{Partition: explicit}, settings: &model.ProducerConfig{KeyHash: hash}}
	for id := range partitions {
		p.queues = append(p.queues, &queue{id: model.PartitionID(id)})
	}
	return p.route([]byte(key)).id
}

// The hashes are those of Kafka's UtilsTest.
func TestMurmur2(t *testing.T) {
	for key, want := range map[string]struct {
		hash      int32
		of3, of10 model.PartitionID
	}{
		"21":                         {-973932308, 0, 0},
		"foobar":                     {-790332482, 0, 6},
		"a-little-bit-long-string":   {-985981536, 2, 2},
		"a-little-bit-longer-string": {-1486304829, 2, 9},
		"lkjh234lh9fiuh90y23oiuhsafujhadof229phr9h19h89h8": {-58897971, 2, 7},
		"abc": {479470107, 0, 7},
	} {
		require.Equal(t, int(want.hash&math.MaxInt32), model.HashMurmur2.Partition([]byte(key), math.MaxInt32), key)
		require.Equal(t, want.of3, routed(key, 3, -1, model.HashMurmur2), key)
		require.Equal(t, want.of10, routed(key, 10, -1, model.HashMurmur2), key)
	}
}

func TestCRC32IsUnsigned(t *testing.T) {
	const checkValue = 0xcbf43926
	require.Equal(t, model.PartitionID(checkValue%10), routed("123456789", 10, -1, model.HashCRC32))
}

func TestExplicitPartitionWins(t *testing.T) {
	require.Equal(t, model.PartitionID(4), routed("foobar", 10, 4, model.HashMurmur2))
}
