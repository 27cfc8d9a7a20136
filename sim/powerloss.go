package sim

import (
	"maps"
	"slices"
)

const pageSize = 4096

// PagePolicy says which dirty pages had reached the disk when the power went.
type PagePolicy uint8

// The page policies.
const (
	KeepNoPages     PagePolicy = iota
	KeepPagePrefix             // of each file, the first few
	KeepRandomPages            // each with even odds; the others read as zeros
)

func (d *disk) inodes() []*inode {
	var all []*inode
	for _, dir := range slices.Sorted(maps.Keys(d.dirs)) {
		for _, name := range slices.Sorted(maps.Keys(d.dirs[dir])) {
			all = append(all, d.dirs[dir][name])
		}
	}
	return all
}

func (d *disk) losePower(pages PagePolicy) {
	if pages != KeepNoPages {
		d.commitJournalUpTo(d.rand.IntN(len(d.journal) + 1))
	}
	d.rollBackJournal()
	for _, n := range d.inodes() {
		written := len(n.data)
		if written > n.stable {
			n.data, n.shared = d.survivors(n, pages), nil
			d.machine.tracef("%s/%s keeps %d of %d bytes", n.dir, n.name, len(n.data), written)
		}
		n.stable, n.submitted, n.dirtiedAt, n.listed = len(n.data), len(n.data), never, false
	}
	d.dirty, d.flushes = nil, nil
	d.flushTimer.Stop()
	d.sweepTimer.Stop()
}

func (d *disk) rollBackJournal() {
	for _, e := range slices.Backward(d.journal) {
		switch n := e.inode; e.kind {
		case journalCreate:
			delete(d.dirs[n.dir], n.name)
		case journalRemove:
			d.link(n)
		case journalTruncate:
			n.data, n.stable, n.beforeCut, n.cutting = n.beforeCut, len(n.beforeCut), nil, false
			n.shared = nil
		}
	}
	d.journal = nil
}

// survivors returns what is left of a file that has dirty pages.
func (d *disk) survivors(n *inode, pages PagePolicy) []byte {
	first, end := n.stable/pageSize, (len(n.data)+pageSize-1)/pageSize
	clamp := func(page int) int { return min(max(page*pageSize, n.stable), len(n.data)) }
	switch pages {
	case KeepPagePrefix:
		return slices.Clip(n.data[:clamp(first+d.rand.IntN(end-first+1))])
	case KeepRandomPages:
		data, size := slices.Clone(n.data), n.stable
		for page := first; page < end; page++ {
			if d.rand.IntN(2) == 0 {
				size = clamp(page + 1)
			} else {
				clear(data[clamp(page):clamp(page+1)])
			}
		}
		if d.rand.IntN(2) == 0 { // the file's size can reach the disk before its pages
			size = len(data)
		}
		return slices.Clip(data[:size])
	default:
		return slices.Clip(n.data[:n.stable])
	}
}
