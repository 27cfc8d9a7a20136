package group

import (
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/kafkasim/kafkasim/broker/internal/wire"
	"github.com/kafkasim/kafkasim/broker/internal/wire/record"
	"github.com/kafkasim/kafkasim/broker/internal/wire/rpc"
	"github.com/kafkasim/kafkasim/model"
)

const (
	// maxOffsetMetadata is Kafka's default offset.metadata.max.bytes, which counts characters.
	maxOffsetMetadata = 4096
	// maxCommitKeys bounds the bytes that a group's name takes in the records of one commit, far above what a log would accept.
	maxCommitKeys = 64 << 20
)

// storedOffset is what a group has for a partition that the log may hold a record of.
type storedOffset struct {
	wire.CommittedOffset
	exists    bool
	at        record.Timestamp
	logOffset model.Offset // of its batch in the offsets partition; the later one wins
	pending   int          // commits that are being replicated, or wait for a marker
	key       []byte       // of its records
	// goesWithTopic is set by a real client's commit. A simulated client can still ask for a deleted partition, by its id.
	goesWithTopic bool
}

// offset returns the place of a partition's offset, and makes one if need be.
func (g *group) offset(id model.PartitionID) *storedOffset {
	s := g.offsets[id]
	if s == nil {
		s = &storedOffset{CommittedOffset: wire.NotCommitted(id), key: g.offsetKey(id)}
		g.offsets[id] = s
	}
	return s
}

// partitions returns the keys of the group's offsets, in order.
func (g *group) partitions() []model.PartitionID { return slices.Sorted(maps.Keys(g.offsets)) }

func (c *Coordinator) commit(r *wire.OffsetCommitRequest, caller rpc.Caller) {
	r, refused, err := c.screen(r)
	var g *group
	if err == wire.None && (len(r.Offsets) > 0 || !r.EachPartition) {
		g, err = c.admitCommit(r)
	}
	if err == wire.None {
		err = c.checkPartitions(r.Offsets)
	}
	if err != wire.None || len(r.Offsets) == 0 {
		caller.Reply(&wire.OffsetCommitResponse{Error: err, Refused: refused})
		return
	}
	now := c.timestamp()
	offsets, missing := c.byName(r.Offsets)
	g.shard.write(g.beginCommit(offsets, r.EachPartition, now), func(base model.Offset, err wire.Error) {
		for _, offset := range offsets {
			g.offset(offset.Partition).pending--
			if err == wire.None {
				g.setOffset(offset, now, base)
			}
		}
		if err == wire.None && missing && g.consumers != nil && c.config.Switches.CommitsByTopicID {
			err = wire.UnknownTopicOrPartition // it stands for UNKNOWN_TOPIC_ID, after which the member tries again
		}
		caller.Reply(&wire.OffsetCommitResponse{Error: commitError(r, err), Refused: refused})
	})
}

// screen returns a commit without the offsets that are refused one by one, and the reason for each if there are any.
func (c *Coordinator) screen(r *wire.OffsetCommitRequest) (rest *wire.OffsetCommitRequest, refused []wire.Error, err wire.Error) {
	if !r.EachPartition {
		return r, nil, wire.None
	}
	if len(r.Group)*len(r.Offsets) > maxCommitKeys {
		return r, nil, wire.InvalidCommitOffsetSize
	}
	rest, refused = new(*r), make([]wire.Error, len(r.Offsets))
	rest.Offsets = nil
	for i, offset := range r.Offsets {
		switch {
		case !c.image.Exists(offset.Partition):
			refused[i] = wire.UnknownTopicOrPartition
		case utf8.RuneCountInString(offset.Metadata) > maxOffsetMetadata:
			refused[i] = wire.OffsetMetadataTooLarge
		default:
			rest.Offsets = append(rest.Offsets, offset)
		}
	}
	if len(rest.Offsets) == len(r.Offsets) {
		return r, nil, wire.None
	}
	return rest, refused, wire.None
}

// commitError gives a real client Kafka's name for a batch of offsets that the log found too large.
func commitError(r *wire.OffsetCommitRequest, err wire.Error) wire.Error {
	if r.EachPartition && err == wire.UnknownServerError {
		return wire.InvalidCommitOffsetSize
	}
	return err
}

// byName moves the offsets for a deleted topic to the one that has its name now, and reports whether one has no such topic.
// A member commits by the topic's name, or from 4.2 by the id that it looks up under that name at each try.
func (c *Coordinator) byName(given []wire.CommittedOffset) (offsets []wire.CommittedOffset, missing bool) {
	deleted := func(o wire.CommittedOffset) bool { return c.image.Deleted(o.Partition) }
	if !slices.ContainsFunc(given, deleted) {
		return given, false
	}
	offsets = slices.Clone(given)
	for i, o := range given {
		if successor := c.image.PartitionID(c.image.Name(o.Partition)); successor == model.NoPartition {
			missing = true
		} else if deleted(o) {
			offsets[i].Partition, offsets[i].Epoch = successor, model.NoEpoch
		}
	}
	return offsets, missing
}

// checkPartitions refuses offsets for a partition that has yet to reach this broker's metadata.
func (c *Coordinator) checkPartitions(offsets []wire.CommittedOffset) wire.Error {
	for _, offset := range offsets {
		if c.image.TopicOf(offset.Partition) == nil {
			return wire.UnknownTopicOrPartition
		}
	}
	return wire.None
}

// beginCommit marks offsets as pending, and returns their records.
func (g *group) beginCommit(offsets []wire.CommittedOffset, goWithTopics bool, now record.Timestamp) *record.Builder {
	var batch record.Builder
	var value [32]byte
	for _, offset := range offsets {
		s := g.offset(offset.Partition)
		s.pending++
		s.goesWithTopic = goWithTopics
		batch.Append(now, s.key, appendOffsetValue(value[:0], offset, now))
	}
	return &batch
}

// admitCommit fences a commit by generation. Kafka checks neither who owns the
// partition nor the offset.
func (c *Coordinator) admitCommit(r *wire.OffsetCommitRequest) (*group, wire.Error) {
	from := r.Membership
	g, err := c.find(from.Group, from.Generation < 0)
	switch {
	case err != wire.None:
		return nil, err
	case g == nil && r.EachPartition && !r.BeforeV9 && c.image.Features().ConsumerGroups:
		return nil, wire.GroupIDNotFound
	case g == nil:
		return nil, wire.IllegalGeneration
	case from.Generation < 0 && !g.hasMembers(), c.config.Bugs.AcceptStaleCommit:
		return g, wire.None
	case g.consumers != nil && r.BeforeV9 && g.consumers.member(from.Member) != nil:
		return nil, wire.UnsupportedVersion
	case g.consumers != nil:
		return g, g.consumers.admitCommit(r)
	}
	m, err := c.findCurrent(from)
	if err != wire.None {
		c.recorder.Probe(c.process, model.ProbeCommitFenced, model.NoPartition)
		return nil, err
	}
	if g.state == completingRebalance {
		return nil, wire.RebalanceInProgress
	}
	m.keepAlive()
	return g, wire.None
}

func (g *group) setOffset(offset wire.CommittedOffset, at record.Timestamp, logOffset model.Offset) {
	if s := g.offset(offset.Partition); !s.exists || s.logOffset <= logOffset {
		s.CommittedOffset, s.exists, s.at, s.logOffset = offset, true, at, logOffset
	}
}

func (c *Coordinator) fetchOffsets(r *wire.OffsetFetchRequest) *wire.OffsetFetchResponse {
	g, err := c.find(r.Group, false)
	if err != wire.None {
		return &wire.OffsetFetchResponse{Error: err}
	}
	if g != nil && g.consumers != nil && r.Member != "" {
		if m := g.consumers.member(r.Member); m == nil {
			return &wire.OffsetFetchResponse{Error: wire.UnknownMemberID}
		} else if m.Epoch != r.Epoch {
			return &wire.OffsetFetchResponse{Error: wire.StaleMemberEpoch}
		}
	}
	if g != nil && r.RequireStable && c.config.Switches.OffsetFetchAwaitsLog && !g.shard.replicated {
		g.probeLog()
		return &wire.OffsetFetchResponse{Error: wire.UnstableOffsetCommit}
	}
	ids := r.Partitions
	if g != nil && r.AllPartitions {
		ids = slices.DeleteFunc(g.partitions(), func(id model.PartitionID) bool { return !g.offsets[id].exists || c.image.Deleted(id) })
	}
	response := &wire.OffsetFetchResponse{Offsets: make([]wire.CommittedOffset, 0, len(ids))}
	for _, id := range ids {
		var s *storedOffset
		if g != nil {
			s = g.offsets[id]
		}
		switch unstable := s != nil && r.RequireStable && s.pending > 0; {
		case unstable && !r.EachPartition:
			return &wire.OffsetFetchResponse{Error: wire.UnstableOffsetCommit}
		case unstable:
			response.Unstable = append(response.Unstable, id)
		case s != nil && s.exists:
			response.Offsets = append(response.Offsets, s.CommittedOffset)
		default:
			response.Offsets = append(response.Offsets, wire.NotCommitted(id))
		}
	}
	return response
}

// probeLog stores the group's metadata again. When that write succeeds, the coordinator knows that all the offsets
// it loaded are replicated; Kafka learns this by watching the high watermark. A group that is rebalancing needs no
// extra write, since the rebalance ends with one.
func (g *group) probeLog() {
	if g.consumers != nil {
		g.consumers.store(g.consumers.snapshot(), func(wire.Error) {})
	} else if g.state == stable || g.state == empty {
		g.store(func(model.Offset, wire.Error) {})
	}
}

func (c *Coordinator) expireOffsets() {
	for _, s := range c.shards {
		for _, g := range slices.Clone(s.groups) {
			if !g.deleting {
				g.expireOffsets()
			}
		}
	}
}

// expireOffsets writes tombstones for the offsets past their retention, for those of deleted
// topics, and for the group itself once it has neither members nor offsets.
func (g *group) expireOffsets() {
	var tombstones record.Builder
	var deleted []model.PartitionID
	now, inUse := g.shard.timestamp(), g.hasMembers()
	for _, id := range g.partitions() {
		s := g.offsets[id]
		switch {
		case s.pending > 0:
			inUse = true
			continue
		case s.goesWithTopic && g.shard.image.Deleted(id):
		case s.exists && g.expired(s, now):
			g.process.Tracef("expires offset %d of group %s in %v", s.Offset, g.name, g.shard.image.Name(id))
			g.note(model.GroupOffsetExpired, model.NoOffset)
		default:
			inUse = inUse || s.exists
			continue
		}
		tombstones.Append(now, s.key, nil)
		delete(g.offsets, id)
		deleted = append(deleted, id)
	}
	if !inUse {
		g.shard.forget(g)
		if g.generation > 0 {
			tombstones.Append(now, g.key(), nil)
		}
		if g.consumers != nil {
			tombstones.Append(now, g.consumers.key(""), nil)
		}
	}
	if tombstones.Count() > 0 {
		g.shard.write(&tombstones, func(_ model.Offset, err wire.Error) { g.noteDeleted(deleted, err) }) // if they are lost, it all expires again
	}
}

func (g *group) expired(s *storedOffset, now record.Timestamp) bool {
	if g.consumers != nil && g.consumers.subscribes(s.Partition) {
		return false
	}
	since := s.at
	if g.shard.config.Switches.OffsetsOutliveCommit && g.protocolType != "" {
		if g.state != empty {
			return false
		}
		since = g.since
	}
	return now-since >= record.TimestampOf(g.shard.config.OffsetsRetention)
}
