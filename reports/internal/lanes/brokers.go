package lanes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kafkasim/kafkasim/model"
)

const plotHeight = 64

// reading is a replica's offsets at one instant.
type reading struct {
	model.ReplicaSample
	last bool // the broker then dies, or gives the replica up
}

// tracks returns the readings of each broker that ever had a replica. Events put the corners
// where they belong between two samples.
func (d *drawing) tracks() map[model.BrokerID][]reading {
	tracks := map[model.BrokerID][]reading{}
	for _, e := range d.events {
		r := reading{ReplicaSample: model.ReplicaSample{At: e.At, LogEnd: e.LogEnd, HighWatermark: e.HighWatermark, Flushed: e.Flushed}}
		switch e.Kind {
		case model.EventTruncated:
			tracks[e.Broker] = append(tracks[e.Broker], r)
			r.LogEnd, r.HighWatermark, r.Flushed = e.To, min(r.HighWatermark, e.To), min(r.Flushed, e.To)
		case model.EventClosed, model.EventDeleted:
			r.last = true
		case model.EventLoaded:
		default:
			continue
		}
		tracks[e.Broker], d.highest = append(tracks[e.Broker], r), max(d.highest, e.LogEnd)
	}
	for _, s := range d.run.Timeline.Samples {
		if s.Partition == d.partition {
			tracks[s.Broker], d.highest = append(tracks[s.Broker], reading{ReplicaSample: s}), max(d.highest, s.LogEnd)
		}
	}
	for _, track := range tracks {
		slices.SortStableFunc(track, func(a, b reading) int { return cmp.Compare(a.At, b.At) })
	}
	return tracks
}

// brokers gives lanes to the partition's replicas first, then to combined nodes, and to other brokers as room remains.
func (d *drawing) brokers(tracks map[model.BrokerID][]reading) {
	ids := slices.Sorted(maps.Keys(tracks))
	for _, voters := range []bool{true, false} {
		for id := model.BrokerID(1); int(id) <= d.run.Conditions.Brokers && len(ids) < maxBrokers; id++ {
			if tracks[id] == nil && slices.Contains(d.run.Timeline.Voters, brokerLane(id)) == voters {
				ids = append(ids, id)
			}
		}
	}
	ids = ids[:min(len(ids), maxBrokers)]
	slices.Sort(ids)
	d.chart.Omitted += d.run.Conditions.Brokers - len(ids)
	for _, id := range ids {
		d.lane(brokerLane(id), func() {
			d.voter(brokerLane(id))
			if tracks[id] == nil {
				d.text("aside", left+3, d.y+11, "no replica of this partition")
				d.y += 14
				return
			}
			d.roles(id)
			d.directory(id)
			d.log(tracks[id])
		})
	}
}

func brokerLane(id model.BrokerID) string {
	return model.Target{Kind: model.TargetBroker, Index: int(id)}.String()
}

// directory names the log directories that a broker kept its replica in, if it has several.
func (d *drawing) directory(id model.BrokerID) {
	var disks []string
	for _, e := range d.events {
		if disk := strconv.Itoa(e.Disk); e.Broker == id && e.Disk > 0 && !slices.Contains(disks, disk) {
			disks = append(disks, disk)
		}
	}
	if len(disks) > 0 && (d.run.Conditions.Disks > 1 || !slices.Equal(disks, []string{"1"})) {
		d.text("aside", 0, d.y+plotHeight/2+4, "on disk "+strings.Join(disks, ", then "))
	}
}

// roles draws when a broker led, in its own view, and when it was in the ISR, in the controller's.
func (d *drawing) roles(id model.BrokerID) {
	d.text("row", left-6, d.y+11, "leads")
	for _, s := range few(d, d.periods(func(e *model.ClusterEvent) (relevant, begins bool) {
		return e.Broker == id && (e.Kind == model.EventBecameLeader || e.Kind == model.EventStoppedLeading), e.Kind == model.EventBecameLeader
	})) {
		epoch := fmt.Sprintf("epoch %d", s.event.Epoch)
		d.bar("leader", s.event.At, s.until, 14, "leader in "+epoch, "leader, "+epoch, epoch)
	}
	d.y += 16
	d.text("row", left-6, d.y+8, "in ISR")
	member := false
	for _, s := range few(d, d.periods(func(e *model.ClusterEvent) (relevant, begins bool) {
		if e.Kind != model.EventElected && e.Kind != model.EventISRShrank && e.Kind != model.EventISRGrew {
			return false, false
		}
		was := member
		member = slices.Contains(e.ISR, id)
		return member != was, member
	})) {
		d.bar("isr", s.event.At, s.until, 7, "in the ISR")
	}
	d.y += 12
}

// level places an offset in a plot that begins at the current row.
func (d *drawing) level(offset model.Offset, height int) int {
	return d.y + height - int(float64(min(max(offset, 0), d.highest))/float64(d.highest)*float64(height)+0.5)
}

// log draws a replica's offsets, with a gap wherever its broker was down.
func (d *drawing) log(track []reading) {
	floor := d.y + plotHeight
	var cached, flushed, end, watermark string
	var ends, watermarks, flushes []point
	for i, r := range track {
		add := func(x int) {
			ends = append(ends, point{x, d.level(r.LogEnd, plotHeight)})
			watermarks = append(watermarks, point{x, d.level(r.HighWatermark, plotHeight)})
			flushes = append(flushes, point{x, d.level(r.Flushed, plotHeight)})
		}
		if add(d.x(r.At)); !r.last && i+1 == len(track) {
			add(right)
		}
		// Starts that are too brief to see are drawn as one with the next, to bound the size.
		if i+1 == len(track) || r.last && d.x(track[i+1].At) > d.x(r.At) {
			cached, flushed = cached+area(ends, floor), flushed+area(flushes, floor)
			end, watermark = end+line(ends), watermark+line(watermarks)
			ends, watermarks, flushes = nil, nil, nil
		}
	}
	d.path("cached", cached, "only in the page cache")
	d.path("flushed", flushed, "on disk")
	d.path("log-end", end, "log end")
	d.path("watermark", watermark, "high watermark")
	d.scale(plotHeight)
}

// scale labels a plot of offsets, and moves on below it.
func (d *drawing) scale(height int) {
	d.text("row", left-6, d.y+9, fmt.Sprintf("offset %d", d.highest))
	d.y += height
	d.text("row", left-6, d.y, "0")
}
