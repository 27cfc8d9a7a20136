package playback

import (
	"slices"

	"github.com/kafkasim/kafkasim/model"
)

// replica is what the replay knows of one broker's log. It keeps its contents while the broker is down.
type replica struct {
	broker     model.BrokerID
	open       bool
	leads      model.LeaderEpoch
	disk       int
	start, end model.Offset
	spans      []model.Span

	flushed model.Offset
	// exactAt is when flushed was last read. settled says that the page cache is empty until the log is opened again.
	exactAt model.Micros
	settled bool
	// newest is the first offset that was written at the instant newestAt, and so cannot be on disk yet.
	newest   model.Offset
	newestAt model.Micros

	highWatermark model.Offset
	watermarkAt   model.Micros

	wiped, uncertain bool
	damaged          []model.Span
	compacted        model.Offset
	// replaced has the placements of the followed record at which this log has another record.
	replaced map[placement]bool

	// readings is every later account of the log, in order.
	readings []reading
}

// reading is an account of a replica's log that the run recorded.
type reading struct {
	at           model.Micros
	end, flushed model.Offset
	event        *model.ClusterEvent // nil unless the account is part of one
	// onlyEnd marks a write, which tells where the log ended before it and nothing about the disk.
	onlyEnd bool
}

// take makes the log what one of its events says.
func (r *replica) take(e *model.ClusterEvent) {
	r.spans, r.start, r.end, r.disk = slices.Clone(e.Spans), e.LogStart, e.LogEnd, e.Disk
	r.flushed, r.exactAt = e.Flushed, micros(e.At)
	r.highWatermark, r.watermarkAt = e.HighWatermark, micros(e.At)
}

func (r *replica) write(s *model.ClusterStep) {
	if at := micros(s.At); at != r.newestAt {
		r.newest, r.newestAt = s.First, at
	}
	if n := len(r.spans); n > 0 && r.spans[n-1].Epoch == s.Epoch && r.spans[n-1].End == s.First {
		r.spans[n-1].End = s.End
	} else {
		r.spans = append(r.spans, model.Span{First: s.First, End: s.End, Epoch: s.Epoch})
	}
	r.end = s.End
}

func (r *replica) cut(end model.Offset) {
	r.spans, r.damaged = below(r.spans, end), below(r.damaged, end)
	r.start, r.end, r.flushed, r.highWatermark = min(r.start, end), min(r.end, end), min(r.flushed, end), min(r.highWatermark, end)
	r.compacted = min(r.compacted, end)
}

func below(spans []model.Span, end model.Offset) []model.Span {
	spans = slices.DeleteFunc(spans, func(s model.Span) bool { return s.First >= end })
	for i := range spans {
		spans[i].End = min(spans[i].End, end)
	}
	return spans
}

// truncate cuts the log as an event says. A cut takes whole batches, so the log's next account can show that it went further.
func (r *replica) truncate(to model.Offset) {
	if len(r.readings) > 0 {
		to = min(to, r.readings[0].end)
	}
	r.cut(to)
}

// raiseStart follows retention. A follower that is behind its leader's log start begins a new, empty log there.
func (r *replica) raiseStart(start model.Offset) {
	if r.start = start; r.end <= start {
		r.spans, r.end, r.flushed = nil, start, start
	}
}

// nextStart returns the event at which the broker opens the closed log again, or nil.
func (r *replica) nextStart() *model.ClusterEvent {
	for _, next := range r.readings {
		if next.event != nil && next.event.Kind == model.EventLoaded {
			return next.event
		}
	}
	return nil
}

// losePower leaves what the next start finds, if found is that start and nothing else touches the files before it.
func (r *replica) losePower(found *model.ClusterEvent, pages model.PagePolicy, at model.Micros) {
	switch {
	case r.settled || r.wiped:
	case found != nil:
		r.spans, r.start, r.end, r.flushed = slices.Clone(found.Spans), found.LogStart, found.LogEnd, found.LogEnd
	case pages == model.PagesNone && r.exactAt == at && len(r.spans) > 0:
		r.cut(r.flushed)
	default:
		r.uncertain = r.flushed < r.end
	}
	r.settled = true
}

// cachedFrom returns an offset from which on the log is certainly only in the page cache.
// bounded says that no fault takes anything from the disk before the log's next account.
func (r *replica) cachedFrom(at model.Micros, bounded bool) model.Offset {
	if r.exactAt == at {
		return r.flushed
	}
	from := r.end
	if r.newestAt == at {
		from = min(from, r.newest)
	}
	if i := slices.IndexFunc(r.readings, func(next reading) bool { return !next.onlyEnd }); i >= 0 && bounded {
		from = min(from, r.readings[i].flushed)
	}
	return max(from, r.flushed)
}

func (r *replica) holes() (holes [][2]model.Offset) {
	for i := 1; i < len(r.spans); i++ {
		if first, end := max(r.spans[i-1].End, r.start), r.spans[i].First; first < end {
			holes = append(holes, [2]model.Offset{first, end})
		}
	}
	return holes
}

func covers(s model.Span, offset model.Offset) bool { return s.First <= offset && offset < s.End }

// has reports whether the log has the record that a leader wrote in some place.
func (r *replica) has(p placement) bool {
	return p.offset >= r.start && !r.replaced[p] &&
		slices.ContainsFunc(r.spans, func(s model.Span) bool { return s.Epoch == p.epoch && covers(s, p.offset) })
}

// placeOf says where the log keeps an offset that it has.
func (r *replica) placeOf(offset, cachedFrom model.Offset) Place {
	switch {
	case offset < r.compacted || r.uncertain && offset >= r.flushed:
		return MaybeGone
	case slices.ContainsFunc(r.damaged, func(s model.Span) bool { return covers(s, offset) }):
		return Damaged
	case offset < r.flushed:
		return OnDisk
	case offset >= cachedFrom:
		return InPageCache
	}
	return CacheOrDisk
}
