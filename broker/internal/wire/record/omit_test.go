package record

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
)

// twins returns a batch of a workload that holds its values in full, and the same batch as a simulated producer makes it.
func twins(t *testing.T, codec model.Codec, records int, size model.Bytes) (full, short Batch) {
	t.Helper()
	return twinsFrom(t, 5000, codec, records, size)
}

func twinsFrom(t *testing.T, first int, codec model.Codec, records int, size model.Bytes) (full, short Batch) {
	t.Helper()
	var all, some Builder
	some.Omit(Omissible(size))
	for i := range records {
		at, key, id := Timestamp(i/10), model.KeyID(i%7).AppendBytes(nil), model.RecordID(first+i)
		value := AppendValue(nil, id, size)
		kept := value[:len(value)-Omissible(size)]
		require.Equal(t, all.SizeWith(at, key, value), some.SizeWith(at, key, kept))
		all.Append(at, key, value)
		some.Append(at, key, kept)
	}
	return all.Finish(Header{Codec: codec, Producer: NoProducer}), some.Finish(Header{Codec: codec, Producer: NoProducer})
}

func idsOf(t *testing.T, b Batch) (ids []model.RecordID) {
	t.Helper()
	for _, r := range decoded(t, b) {
		ids = append(ids, r.ID())
	}
	return ids
}

func TestABatchThatOmitsValuesHasTheSizeOfOneThatHoldsThem(t *testing.T) {
	// Around 8,192 bytes the lengths of a value and of a record take one byte more.
	for _, size := range []model.Bytes{129, 1000, 8180, 8191, 8192, 1 << 20} {
		for _, records := range []int{1, 3, 70} {
			full, short := twins(t, model.CodecNone, records, size)
			require.Equal(t, len(full), short.Size(), "%d of %d bytes", records, size)
			require.Less(t, len(short), 100+30*records)
			require.Equal(t, idsOf(t, full), idsOf(t, short))
			require.Equal(t, 2*len(full), Batches(slices.Concat(short, full)).Size())
		}
	}
}

func TestSmallValuesAreHeldInFull(t *testing.T) {
	full, short := twins(t, model.CodecZstd, 20, model.LargestWholeValue)
	require.Equal(t, full, short)
}

func TestTheEstimateOfACompressedSizeIsNearTheRealOne(t *testing.T) {
	for _, codec := range codecs[1:] {
		for _, size := range []model.Bytes{129, 200, 1000, 20_000} {
			for _, records := range []int{1, 2, 15, 100} {
				var compressed, estimated int // of several batches, since real ones differ from each other
				for batch := range max(40/records, 1) {
					full, short := twinsFrom(t, 5000+batch*records, codec, records, size)
					compressed, estimated = compressed+len(full), estimated+short.Size()
					assert.Equal(t, codec, short.Codec())
				}
				assert.InEpsilon(t, compressed, estimated, 0.1, "%s, %d of %d bytes", codec, records, size)
			}
		}
	}
}

func TestRewritingKeepsWhatABatchOmits(t *testing.T) {
	full, short := twins(t, model.CodecGzip, 40, 1000)
	for name, rewrite := range map[string]func(Batch, []Record) Batch{
		"decompressed": func(b Batch, all []Record) Batch { return b.Rewritten(all, model.CodecNone) },
		"recompressed": func(b Batch, all []Record) Batch { return b.Rewritten(all, model.CodecLZ4) },
		"compacted":    func(b Batch, all []Record) Batch { return b.Rewritten(all[10:20], model.CodecNone) },
		"sliced":       func(b Batch, _ []Record) Batch { return b.From(25) },
	} {
		var results []Batch
		for _, b := range []Batch{full, short} {
			all, err := b.Records(nil)
			require.NoError(t, err)
			results = append(results, rewrite(b, all))
		}
		want, got := results[0], results[1]
		require.True(t, got.Intact(), name)
		require.Equal(t, want.Codec(), got.Codec(), name)
		require.Equal(t, idsOf(t, want), idsOf(t, got), name)
		if want.Codec() == model.CodecNone {
			require.Equal(t, len(want), got.Size(), name)
		}
		require.InEpsilon(t, len(want), got.Size(), 0.1, name)
	}
}

func TestDamageToABatchThatOmitsValuesBreaksItsCRCAndNeverInflatesIt(t *testing.T) {
	_, short := twins(t, model.CodecNone, 3, 1000)
	for at := atAttributes; at < len(short); at++ {
		damaged := slices.Clone(short)
		damaged[at] ^= 0xff
		require.False(t, damaged.Intact(), at)
		require.Contains(t, []int{short.Size(), len(short)}, damaged.Size(), at)
	}
	lostPage := slices.Clone(short)
	lostPage[len(short)-1] = 0
	require.False(t, lostPage.Intact())
}

func TestInvertingARunOfBytesNeverInflatesABatch(t *testing.T) {
	_, short := twins(t, model.CodecNone, 3, 700)
	for from := len(short) - 2*trailerSize; from < len(short); from++ {
		damaged := slices.Clone(short)
		for i := from; i < len(damaged); i++ {
			damaged[i] ^= 0xff
			require.LessOrEqual(t, damaged.Size(), short.Size(), "bytes %d to %d", from, i)
		}
	}
}

func TestARealClientCannotSendABatchThatOmitsValues(t *testing.T) {
	full, short := twins(t, model.CodecNone, 3, 1000)
	_, _, err := Accept(full)
	require.NoError(t, err)
	_, _, err = Accept(short)
	require.ErrorIs(t, err, ErrMalformed)
}
