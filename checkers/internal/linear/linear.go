// Package linear decides whether one partition behaved as a single append-only log.
//
// The specification: an append puts its record at the log's end; an append with no
// answer does so at any later time, or never; a read returns records that are in the
// log, and may be stale; the final read sees exactly where the log ends. A transaction's
// marker takes an offset at any time.
//
// [Resolve] gives every offset its append. [Log.Pass] and [Log.Search] then check
// real-time order, each in its own way.
package linear

import (
	"time"

	"github.com/kafkasim/kafkasim/model"
)

// History is the operations on one partition.
type History struct {
	Appends []Append
	Reads   []Read
	Final   *model.FinalRead // nil if it was not served
	// Compacted says that the final read may have gaps.
	Compacted bool
	// Markers is the most offsets that markers may take, beside those that the final read shows.
	Markers int
}

// Append is one chance for a record to land.
type Append struct {
	Record model.RecordID
	Offset model.Offset // NoOffset if the outcome is unknown
	Call   time.Duration
	Return time.Duration // ignored if the outcome is unknown
}

// Read is a poll. Its call time is of no account: the log only grows, so a read that
// is legal at some instant is legal at its return.
type Read struct {
	Entries []model.Entry
	Return  time.Duration
	// Fetched is when the reader asked for the entries. The log's order does not depend on it.
	Fetched time.Duration
	// Committed says that its reader was read_committed, which the log's order does not depend on.
	Committed bool
}

// Breach is why no single log explains a history.
type Breach struct {
	Offset model.Offset
	Reason string
}

// Log is a history in which every offset has its append.
type Log struct {
	slots []slot
	final *model.FinalRead
}

// slot is one offset.
type slot struct {
	record model.RecordID
	origin origin
	final  bool          // the final read reached it
	call   time.Duration // of the append
	acked  time.Duration // when the append returned, or Never
	read   time.Duration // first return of a read that reached here, or Never
}

// origin is how we know which record an offset holds.
type origin uint8

const (
	unseen origin = iota
	fromRead
	fromAck
	fromMarker // it holds none
)

// Pass checks real-time order in one pass. It gives each append its earliest possible
// instant; nothing that proves the offset exists may have returned before then.
func (l Log) Pass() *Breach {
	earliest := beforeAll
	for i := range l.slots {
		s, offset := &l.slots[i], model.Offset(i)
		if l.final != nil && offset == l.final.LogEnd {
			earliest = max(earliest, l.final.Invoked)
		}
		earliest = max(earliest, s.call)
		if min(s.acked, s.read) >= earliest {
			continue
		}
		if l.final != nil && offset >= l.final.LogEnd {
			return &Breach{offset, "the final read ends before an offset that already existed"}
		}
		return &Breach{offset, "an offset was acknowledged or read before it, or an earlier one, was sent"}
	}
	return nil
}

// beforeAll is earlier than any instant of a run.
const beforeAll = -model.Never
