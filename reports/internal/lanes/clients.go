package lanes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kafkasim/kafkasim/model"
)

const (
	clientHeight = 32
	binWidth     = 4
)

// sends is a producer's records in each bin of the time scale, by when they came due.
type sends struct {
	machine  string
	producer int32
	bins     [Width/binWidth + 1]struct{ acked, held, other int }
}

func (d *drawing) producers() {
	var all []*sends
	seen := map[int32]*sends{}
	outcomes := d.transactionOutcomes()
	for id := range d.run.History.Sends {
		send := &d.run.History.Sends[id]
		if send.Partition != d.partition {
			continue
		}
		s, known := seen[send.Producer]
		if !known && len(all) < maxClients {
			s = &sends{producer: send.Producer, machine: cmp.Or(d.run.Timeline.Producers[send.Producer], "a group's output")}
			all = append(all, s)
		}
		if seen[send.Producer] = s; s == nil {
			continue
		}
		outcome, inTransaction := outcomes[model.RecordID(id)]
		switch bin := &s.bins[d.x(send.Invoked)/binWidth]; {
		case outcome != model.Acked && (inTransaction || send.Outcome != model.Acked):
			bin.other++
		case d.withoutWrites(send.Invoked):
			bin.held++
		default:
			bin.acked++
		}
	}
	d.chart.Omitted += len(seen) - len(all)
	slices.SortFunc(all, func(a, b *sends) int { return cmp.Compare(a.producer, b.producer) })
	for _, s := range all {
		d.lane(s.machine, func() {
			d.histogram(s)
			d.affectedSends(s.machine)
		})
	}
}

func (d *drawing) transactionOutcomes() map[model.RecordID]model.Outcome {
	outcomes := map[model.RecordID]model.Outcome{}
	for _, t := range d.run.History.Transactions {
		for _, id := range t.Records {
			if d.run.History.Sends[id].Partition == d.partition {
				outcomes[id] = t.Outcome
			}
		}
	}
	return outcomes
}

func (d *drawing) histogram(s *sends) {
	const height = 28
	most := 1
	for _, bin := range s.bins {
		most = max(most, bin.acked+bin.held+bin.other)
	}
	var paths [3]strings.Builder
	for i, bin := range s.bins {
		top := d.y + height
		for k, n := range []int{bin.acked, bin.held, bin.other} {
			if part := (n*height + most - 1) / most; part > 0 {
				top -= part
				paths[k].WriteString(box(i*binWidth, top, (i+1)*binWidth, part))
			}
		}
	}
	d.path("acked", paths[0].String(), "records that were acknowledged")
	d.path("in-outage", paths[1].String(), "records that came due in an outage, and were acknowledged only after it or, with acks=0, counted as sent")
	d.path("unacked", paths[2].String(), "records that failed, or had no answer")
	d.y += height
	d.text("row", left-6, d.y, "sends")
}

// affectedSends draws, under a producer, when it sent the records of each story of loss or duplication.
func (d *drawing) affectedSends(machine string) {
	const height = 13
	for _, fate := range []model.Fate{model.FateLost, model.FateDuplicated} {
		top := d.y
		for i, story := range d.run.Stories {
			name := model.Target{Kind: model.TargetProducer, Name: story.Client}.String()
			ours := name == machine || !slices.Contains(d.run.Timeline.Producers, name) && !slices.Contains(d.run.Timeline.Producers, machine)
			if story.Fate != fate || story.Partition != d.chart.Partition || !ours {
				continue
			}
			if d.y == top {
				d.y += 3
				d.text("row", left-6, d.y+height-3, string(fate))
			}
			label := fmt.Sprintf("%d. %d %s", i+1, story.Count, fate)
			d.bar("harm", story.From.Duration(), story.To.Duration(), height, label, label, fmt.Sprint(i+1))
		}
		if d.y > top {
			d.y += height
		}
	}
}

// progress is where one member has polled and committed, in each of its periods as the owner.
type progress struct {
	machine            string
	polled, committed  []point // the period under way; y holds an offset's level from the plot's top
	positions, commits [][]point
}

func (p *progress) endPeriod() {
	if n, m := len(p.polled), len(p.committed); n > 0 && m > 0 && p.polled[n-1].x > p.committed[m-1].x {
		p.committed = append(p.committed, point{p.polled[n-1].x, p.committed[m-1].y})
	}
	p.positions, p.commits = append(p.positions, p.polled), append(p.commits, p.committed)
	p.polled, p.committed = nil, nil
}

func (d *drawing) consumers() {
	type member struct{ group, number int32 }
	var all []*progress
	seen := map[member]*progress{}
	for i := range d.run.History.ConsumerOps {
		op := &d.run.History.ConsumerOps[i]
		if op.Partition != d.partition {
			continue
		}
		p, known := seen[member{op.Group, op.Member}]
		if !known && len(all) < maxClients {
			p = &progress{machine: d.run.Timeline.Members[op.Group][op.Member-1]}
			all = append(all, p)
		}
		if seen[member{op.Group, op.Member}] = p; p != nil {
			d.follow(p, op)
		}
	}
	d.chart.Omitted += len(seen) - len(all)
	slices.SortFunc(all, func(a, b *progress) int { return strings.Compare(a.machine, b.machine) })
	for _, p := range all {
		p.endPeriod()
		d.lane(p.machine, func() {
			d.y += 17 // clear of the name, which may be long
			d.path("position", d.lines(p.positions), "position")
			d.path("committed", d.lines(p.commits), "committed offset")
			d.scale(clientHeight)
		})
	}
}

func (d *drawing) follow(p *progress, op *model.ConsumerOp) {
	at := func(offset model.Offset) point { return point{d.x(op.Returned), d.level(offset, clientHeight) - d.y} }
	switch {
	case op.Kind == model.OpAssign || op.Kind == model.OpRevoke:
		if n := len(p.polled); op.Kind == model.OpRevoke && n > 0 {
			p.polled = append(p.polled, point{d.x(op.Returned), p.polled[n-1].y})
		}
		p.endPeriod()
	case op.Kind == model.OpPoll:
		p.polled = append(p.polled, at(op.Entries[len(op.Entries)-1].Offset+1))
	case op.Kind == model.OpCommit && op.Outcome == model.Acked:
		p.committed = append(p.committed, at(op.Offset))
	case op.Kind != model.OpCommit && op.Offset != model.NoOffset:
		p.polled = append(p.polled, at(op.Offset))
	}
}

// lines moves some periods down to the current row. Of those that begin at one place, it keeps the last.
func (d *drawing) lines(periods [][]point) string {
	periods = slices.DeleteFunc(periods, func(points []point) bool { return len(points) == 0 })
	var path strings.Builder
	for i, points := range periods {
		if i+1 < len(periods) && periods[i+1][0].x == points[0].x {
			continue
		}
		for j := range points {
			points[j].y += d.y
		}
		path.WriteString(line(points))
	}
	return path.String()
}
