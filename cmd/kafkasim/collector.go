package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	garbageFloor   = 48 << 20
	garbagePercent = 25
	leastPercent   = 5 // of all live memory, since a collection still has to sweep what it need not scan
	ballastSize    = garbageFloor * 100 / garbagePercent
	ballastPiece   = 4 << 20
)

// paceCollector lets garbage reach 48 MiB plus a quarter of the live memory that holds pointers, unless GOGC
// says otherwise. By default the collector would run all the time in a sweep, which keeps little alive, and would let
// a large run take twice the memory that it needs. Most of a long history has no pointers, and costs a collection little.
//
// The bytes that it returns count as alive, and are never touched. The caller must keep them.
func paceCollector() (ballast [][]byte) {
	if os.Getenv("GOGC") != "" {
		return nil
	}
	debug.SetGCPercent(garbagePercent)
	adjustAfterCollection(garbagePercent)
	// The runtime clears the whole of an allocation that overlaps memory which start-up has used and freed. In
	// pieces, that can touch one piece and not all the ballast.
	for range ballastSize / ballastPiece {
		ballast = append(ballast, make([]byte, ballastPiece))
	}
	return ballast
}

// adjustAfterCollection sets the collector's percentage anew after each collection.
func adjustAfterCollection(current int) {
	runtime.AddCleanup(new(*byte), func(current int) {
		heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
		metrics.Read(heap)
		percent := percentFor(heap[0].Value.Uint64(), heap[1].Value.Uint64())
		if percent != current {
			debug.SetGCPercent(percent)
		}
		adjustAfterCollection(percent)
	}, current)
}

// percentFor returns the garbage to allow, as a share of the live bytes. Those include the ballast.
func percentFor(live, withPointers uint64) int {
	return int(min(max(garbagePercent*(ballastSize+withPointers)/max(live, 1), leastPercent), garbagePercent))
}
