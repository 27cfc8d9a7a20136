package record

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
)

func workloadBatch(codec model.Codec, records int) Batch {
	var b Builder
	for i := range records {
		b.Append(Timestamp(i), model.KeyID(i%7).AppendBytes(nil), AppendValue(nil, model.RecordID(i), 200))
	}
	return b.Finish(Header{Codec: codec})
}

// Sizes decide when pages fill and segments roll, so a run's digest depends on them.
// The figures are the same under GOARCH=amd64 and 386, and a library's upgrade may move them.
func TestCompressedBytesAreTheSameEverywhere(t *testing.T) {
	for codec, want := range map[model.Codec]string{
		model.CodecNone:   "275:aeaf8d5b 16133:e241de09 323933:1598a5f0 ",
		model.CodecGzip:   "222:88877a5a 3354:b71af570 65678:3c2928e2 ",
		model.CodecSnappy: "242:fea704d4 5770:300bc771 112646:26e7ec8e ",
		model.CodecLZ4:    "248:bd284eab 5689:4c788191 108527:1a021060 ",
		model.CodecZstd:   "209:c4999443 3573:7d6351f4 70055:ffe00882 ",
	} {
		for range 2 { // the second time, the compressor has been used before
			got := ""
			for _, records := range []int{1, 75, 1500} {
				b := workloadBatch(codec, records)
				got += fmt.Sprintf("%d:%08x ", len(b), b.CRC())
			}
			assert.Equal(t, want, got, codec)
		}
	}
}

func TestBatchOfManyBlocksRoundTrips(t *testing.T) {
	want := decoded(t, workloadBatch(model.CodecNone, 1500))
	for _, codec := range codecs {
		require.Equal(t, want, decoded(t, workloadBatch(codec, 1500)), codec)
	}
}

func TestValueCarriesItsID(t *testing.T) {
	for _, size := range []model.Bytes{8, 9, 100, 3 << 20} {
		r := Record{Value: AppendValue(nil, 1_999_999, size)}
		require.Len(t, r.Value, int(size))
		require.Equal(t, model.RecordID(1_999_999), r.ID())
	}
}
