package record

import (
	"math/bits"
	"sync"

	"github.com/kafkasim/kafkasim/model"
)

// A batch of a workload's large records omits the filler of their values, so that a run's memory does not follow
// its bytes. Such a batch has a mark in its attributes, its records are never compressed, and it ends in a
// trailer. Its length and its CRC are of the bytes that it holds. Networks, disks and limits go by [Batch.Size].
const (
	// omitsMark stands in the byte of the attributes that Kafka does not use. Inverting a zero does not give it.
	omitsMark = 0x5a
	// A trailer has the bytes omitted from each value, the batch's size, a check of that size, and omitsMark. The
	// last byte is not zero, so that a page which is lost among the omitted bytes can still break the CRC.
	trailerSize = 13
)

func (b Batch) omits() bool { return b[atAttributes] == omitsMark && len(b) >= HeaderSize+trailerSize }

// checkOf returns the value that guards a size in a trailer. Corruption zeroes or inverts a run of bytes, which can
// cover both the size and this value. Neither change leaves a pair that still matches.
func checkOf(size uint32) uint32 { return size*0x9e3779b1 + 1 }

// Size is how many bytes the batch has in Kafka. If its trailer is damaged, that is only those which it holds.
func (b Batch) Size() int {
	if !b.omits() {
		return len(b)
	}
	trailer := b[len(b)-trailerSize:]
	if size := be.Uint32(trailer[4:]); checkOf(size) == be.Uint32(trailer[8:]) && trailer[trailerSize-1] == omitsMark {
		return int(size)
	}
	return len(b)
}

// Size is the sum of [Batch.Size]. From a damaged length on, it counts the bytes as they are.
func (bs Batches) Size() (size int) {
	for len(bs) >= HeaderSize {
		n := atLeaderEpoch + int(be.Uint32(bs[atLength:]))
		if n < HeaderSize || n > len(bs) {
			break
		}
		size, bs = size+Batch(bs[:n]).Size(), bs[n:]
	}
	return size + len(bs)
}

// Omitted is how many bytes each of the batch's values lacks.
func (b Batch) Omitted() int {
	if !b.omits() {
		return 0
	}
	return int(be.Uint32(b[len(b)-trailerSize:]))
}

// body is the batch's records, without a trailer.
func (b Batch) body() (records []byte, codec model.Codec) {
	if b.omits() {
		return b[HeaderSize : len(b)-trailerSize], model.CodecNone
	}
	return b[HeaderSize:], b.Codec()
}

// withTrailer takes a batch with plain records, which it may change, and does not seal it. whole is its size with every value in full.
func (b Batch) withTrailer(codec model.Codec, omitted, whole int) Batch {
	b.setCodec(codec)
	b[atAttributes] = omitsMark
	size := uint32(max(HeaderSize+compressedSize(b.Codec(), b.Count(), idSize+omitted, whole-HeaderSize), len(b)+trailerSize))
	return append(be.AppendUint32(be.AppendUint32(be.AppendUint32(b, uint32(omitted)), size), checkOf(size)), omitsMark)
}

// sample is a batch of a workload that stands for all those with about as many records.
type sample struct {
	codec              model.Codec
	records, valueSize int
}

// sampleSizes has the sizes of each sample's records, plain and compressed. They depend on nothing else, so runs share them.
var sampleSizes sync.Map

// compressedSize is what some records of a workload would take in a codec. It compresses a sample, and not these very records.
func compressedSize(codec model.Codec, records, valueSize, plain int) int {
	if codec == model.CodecNone || records == 0 {
		return plain
	}
	dropped := max(bits.Len(uint(records))-3, 0)
	s := sample{codec, records >> dropped << dropped, valueSize}
	sizes, known := sampleSizes.Load(s)
	if !known {
		sizes, _ = sampleSizes.LoadOrStore(s, s.measure())
	}
	return int(int64(plain) * sizes.([2]int64)[1] / sizes.([2]int64)[0])
}

// measure takes several small batches, since any one of them may compress unusually well.
func (s sample) measure() (sizes [2]int64) {
	const enough = 32 << 10
	var value []byte
	for id := model.RecordID(0); sizes[0] < enough; {
		var b Builder
		for range s.records {
			value, id = AppendValue(value[:0], id, model.Bytes(s.valueSize)), id+1
			b.Append(0, nil, value)
		}
		sizes[0] += int64(b.Size() - HeaderSize)
		sizes[1] += int64(len(b.Finish(Header{Codec: s.codec, Producer: NoProducer})) - HeaderSize)
	}
	return sizes
}
