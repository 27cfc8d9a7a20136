// Package finding collects what the checkers find, before the promise grades it.
package finding

import (
	"cmp"
	"slices"
	"time"

	"github.com/kafkasim/kafkasim/model"
)

// NoClient is the client of a finding that has none.
const NoClient int32 = -1

// NoRecord is the record of a breach that concerns none.
const NoRecord model.RecordID = -1

// MetadataLog stands in the place of a partition for the quorum's log.
const MetadataLog model.PartitionID = -2

// maxExamples is how many records and offsets a finding keeps as proof.
const maxExamples = 5

// Key says which guarantee was broken, where, and for whom.
type Key struct {
	Kind      model.AnomalyKind
	Partition model.PartitionID // or model.NoPartition, or MetadataLog
	Producer  int32             // or NoClient
	Group     int32             // or NoClient
}

// OnPartition is the key of an anomaly that has no client.
func OnPartition(kind model.AnomalyKind, partition model.PartitionID) Key {
	return Key{Kind: kind, Partition: partition, Producer: NoClient, Group: NoClient}
}

// OfProducer is the key of an anomaly of one producer's records.
func OfProducer(kind model.AnomalyKind, partition model.PartitionID, producer int32) Key {
	return Key{Kind: kind, Partition: partition, Producer: producer, Group: NoClient}
}

// OfGroup is the key of an anomaly of one group.
func OfGroup(kind model.AnomalyKind, partition model.PartitionID, group int32) Key {
	return Key{Kind: kind, Partition: partition, Producer: NoClient, Group: group}
}

// Breach is one instance of an anomaly.
type Breach struct {
	Record model.RecordID // or NoRecord
	Offset model.Offset   // or model.NoOffset
	Detail string
	// Severe says that the run's own evidence rules out the usual cause, so the
	// promise needs a stronger excuse. It is set for:
	//   - lost-write: always, unless a real application only presumed the acknowledgement;
	//   - duplicate: more copies than attempts that could land;
	//   - reordered: within one epoch of an idempotent producer;
	//   - diverged: both records had been committed;
	//   - skipped: the group went past the record, rather than falling behind;
	//   - reprocessed: at the same offset, rather than as a duplicate in the log;
	//   - replicas-diverged: different batches, rather than a gap.
	Severe bool

	// The rest is for the witness, and each is set only for the kinds of anomaly that it names.

	// Other is the first copy of a duplicate, which is in OtherPartition, or the record that a reordered one
	// overtook. For leader-behind and committed-truncated, its offset is the last committed one that is missing.
	Other          model.Entry
	OtherPartition model.PartitionID
	// At is when the work was done again for reprocessed, when the record was read for aborted-read
	// and precommitted-read, and when the member was given the partition for stale-commit.
	At    time.Duration
	Op    *model.ConsumerOp   // forgotten-commit and stale-commit
	Event *model.ClusterEvent // leader-behind and committed-truncated
	// Wipe is, for a breach of the metadata log, the fault by which a voter forgot what would have prevented it.
	Wipe *model.AppliedFault
}

// Finding is every breach under one key. A finding is severe if any of its breaches is.
type Finding struct {
	Key
	Count   int64
	Records []model.RecordID
	Offsets []model.Offset
	Detail  string
	Severe  bool
}

// Set gathers breaches into findings. Its zero value is empty.
type Set struct {
	findings []Finding
	breaches [][]Breach // by finding
	byKey    map[Key]int
}

// Add records one breach.
func (s *Set) Add(key Key, breach Breach) {
	i := s.find(key)
	s.breaches[i] = append(s.breaches[i], breach)
	f := &s.findings[i]
	if f.Count == 0 || breach.Severe && !f.Severe {
		// The proof shown is of the worst sort of breach.
		*f = Finding{Key: key, Count: f.Count, Detail: breach.Detail, Severe: breach.Severe}
	}
	f.Count++
	if breach.Severe != f.Severe {
		return
	}
	if breach.Record != NoRecord && len(f.Records) < maxExamples {
		f.Records = append(f.Records, breach.Record)
	}
	if breach.Offset != model.NoOffset && len(f.Offsets) < maxExamples {
		f.Offsets = append(f.Offsets, breach.Offset)
	}
}

func (s *Set) find(key Key) int {
	// Breaches come in bursts, so the newest finding is the likeliest.
	if last := len(s.findings) - 1; last >= 0 && s.findings[last].Key == key {
		return last
	}
	i, ok := s.byKey[key]
	if !ok {
		if s.byKey == nil {
			s.byKey = map[Key]int{}
		}
		i = len(s.findings)
		s.byKey[key] = i
		s.findings, s.breaches = append(s.findings, Finding{Key: key}), append(s.breaches, nil)
	}
	return i
}

// Breaches returns every breach of a finding, in the order added.
func (s *Set) Breaches(key Key) []Breach { return s.breaches[s.byKey[key]] }

// Sorted returns the findings by kind, partition and client.
func (s *Set) Sorted() []Finding {
	kinds := model.AnomalyKinds()
	return slices.SortedFunc(slices.Values(s.findings), func(a, b Finding) int {
		return cmp.Or(
			cmp.Compare(slices.Index(kinds, a.Kind), slices.Index(kinds, b.Kind)),
			cmp.Compare(a.Partition, b.Partition),
			cmp.Compare(a.Producer, b.Producer),
			cmp.Compare(a.Group, b.Group),
		)
	})
}
