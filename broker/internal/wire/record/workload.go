package record

import (
	"fmt"
	"sync"
	"time"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/sim"
)

const (
	idSize    = 8
	keyPrefix = "key-"
)

// TimestampOf converts a reading of a wall clock.
func TimestampOf(wallClock time.Duration) Timestamp { return Timestamp(wallClock / time.Millisecond) }

// AppendValue appends a workload's value: the record's id, and filler up to size.
func AppendValue(into []byte, id model.RecordID, size model.Bytes) []byte {
	into = be.AppendUint64(into, uint64(id))
	text := filler()
	for left, at := int(size)-idSize, int(int64(id)*int64(size)%int64(len(text))); left > 0; at = 0 {
		n := min(left, len(text)-at)
		into = append(into, text[at:at+n]...)
		left -= n
	}
	return into
}

// Omissible is how many bytes of a workload's value a batch may omit. A small value is held whole, since that costs next to nothing.
func Omissible(size model.Bytes) int {
	if size <= model.LargestWholeValue {
		return 0
	}
	return int(size) - idSize
}

// ID is the id in a value that [AppendValue] made.
func (r *Record) ID() model.RecordID { return model.RecordID(be.Uint64(r.Value)) }

// KeyID is the id in a key that [model.KeyID.AppendBytes] made, or model.NoKey for a record without a key.
func (r *Record) KeyID() model.KeyID {
	if len(r.Key) <= len(keyPrefix) {
		return model.NoKey
	}
	var id model.KeyID
	for _, digit := range r.Key[len(keyPrefix):] {
		id = 10*id + model.KeyID(digit-'0')
	}
	return id
}

// filler is JSON with fixed names and drawn values, so that codecs meet something
// like real events. It is too long for a batch to hold the same part twice.
var filler = sync.OnceValue(func() []byte {
	states := []string{"created", "paid", "packed", "shipped", "delivered", "returned"}
	r := sim.NewRand(0, "filler")
	const size, longestEvent = 2 << 20, 128
	text := make([]byte, 0, size+longestEvent)
	for len(text) < size {
		text = fmt.Appendf(text, `{"order":%d,"customer":"c-%05d","state":%q,"cents":%d,"currency":"EUR","items":%d}`,
			10_000_000+r.IntN(90_000_000), r.IntN(100_000), states[r.IntN(len(states))], r.IntN(50_000), 1+r.IntN(9))
	}
	return text
})
