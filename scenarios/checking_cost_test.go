package scenarios_test

import (
	"fmt"
	"testing"

	"github.com/kafkasim/kafkasim/checkers"
)

// BenchmarkGrading shows how the time to check a run grows with its size. It is linear if ns/item stays level,
// where an item is a record, a step of a consumer or a step inside the cluster. Each run has many breaches, since only those need witnesses.
func BenchmarkGrading(b *testing.B) {
	for _, bench := range []struct{ name, text string }{
		{"losses", `
cluster: {config: {min.insync.replicas: 1}}
producers: {checkout: {rate: %d00, config: {acks: 1, enable.idempotence: false}}}
faults: [{at: 5s, isolate: leader(orders/0), from: [brokers, controller], for: 15s}, {at: 40s, power-loss: brokers, for: 1s}]`},
		{"transactions", `
topics: {orders: {}, results: {}}
producers: {checkout: {topic: orders, rate: %d00, transactions: {length: 100ms, aborts: 20%%}, config: {transactional.id: checkout}}}
groups: {billing: {topics: [orders], processing: 0s, output: {topic: results, config: {transactional.id: billing}}}}
faults: [{at: 20s, wipe: brokers, for: 1s}]`},
		{"evictions", `
producers: {checkout: {records: 200, rate: 200}}
groups: {billing: {members: 2, processing: 20ms, commit: after-processing, config: {max.poll.interval.ms: 1000}}}
duration: %dh`},
	} {
		benchmarkSizes(b, bench.name, func(size int) string { return fmt.Sprintf(bench.text, size) })
	}
	benchmarkSizes(b, "elections", func(size int) string {
		text := fmt.Sprintf("producers: {checkout: {rate: 20, config: {acks: 1, enable.idempotence: false}}}\nduration: %d00s\nfaults:\n", 2*size)
		for i := range 5 * size {
			text += fmt.Sprintf("- {at: %ds, isolate: leader(orders/0), from: [brokers, controller], for: 15s, optional: true}\n", 40*i)
		}
		return text
	})
}

func benchmarkSizes(b *testing.B, name string, scenario func(size int) string) {
	for _, size := range []int{1, 4, 16} {
		b.Run(fmt.Sprintf("%s/%dx", name, size), func(b *testing.B) {
			report, run := graded(b, scenario(size))
			var breaches int64
			for _, a := range report.Anomalies {
				breaches += a.Count
			}
			for b.Loop() {
				checkers.Check(run, checkers.Options{SkipPorcupine: true})
			}
			h := run.History
			items := len(h.Sends) + len(h.ConsumerOps) + len(h.Processings) + len(run.Facts.Steps)
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*items), "ns/item")
			b.ReportMetric(float64(breaches), "breaches")
		})
	}
}
