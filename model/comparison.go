package model

import (
	"cmp"
	"reflect"
	"slices"
)

// ComparisonKind tells the JSON of a [Comparison] from that of other results.
const ComparisonKind = "comparison"

// Comparison is the outcome of running the same seeds on several configurations.
// It holds only sums and maxima of integers, so its size does not depend on the
// number of seeds, and the order in which they are added changes nothing.
type Comparison struct {
	Version  int    `json:"version"`
	Kind     string `json:"kind"` // always [ComparisonKind]
	Engine   int    `json:"engine"`
	Scenario string `json:"scenario"`
	// Axes names what was varied. In Rows, the last one changes fastest.
	Axes      []string `json:"axes"`
	FirstSeed Seed     `json:"first_seed"`
	Seeds     int      `json:"seeds"` // asked of each row, by all shards together
	// Precision, if not 0, is the margin that decided the number of seeds.
	Precision PPM `json:"precision_ppm,omitempty"`
	// PerYear is how many incidents of each profile the user expects in a year.
	PerYear map[ProfileName]float64 `json:"incidents_per_year,omitempty"`
	// Partial says that the comparison was stopped early. Every row has run the same seeds.
	Partial bool  `json:"partial,omitempty"`
	Shard   Shard `json:"shard,omitzero"`
	// Fingerprint is a hash of everything that the shards of one comparison share.
	Fingerprint string `json:"fingerprint,omitempty"`

	Rows      []Row     `json:"rows"`
	Pairs     []Pair    `json:"pairs,omitempty"`
	Resamples Resamples `json:"resamples,omitzero"`
}

// Pair sets two rows against each other, seed by seed.
type Pair struct {
	Base  int   `json:"base"` // an index of Rows, as is Other
	Other int   `json:"other"`
	More  int64 `json:"more"` // seeds in which Other lost more records than Base
	Less  int64 `json:"less"`
}

// Add counts one seed, given its result on each row.
// It is exported only to wire kafkasim's packages together.
func (c *Comparison) Add(results []Result) { c.AddAimed(results, make([]Aim, len(results))) }

// AddAimed is [Comparison.Add], with the aim of the run on each row that has [Row.Rare].
// It is exported only to wire kafkasim's packages together.
func (c *Comparison) AddAimed(results []Result, aims []Aim) {
	for i := range c.Rows {
		row := &c.Rows[i]
		if row.Add(results[i]); row.Rare != nil {
			row.Rare.add(results[i].Counts.Lost, aims[i])
			if row.Worst.Seed == results[i].Seed {
				row.Worst.IncidentAt = Micros(aims[i].At.Microseconds())
			}
		}
	}
	for i := range c.Pairs {
		pair := &c.Pairs[i]
		if c.Rows[pair.Base].Rare != nil || c.Rows[pair.Other].Rare != nil { // the two runs met their incidents at different moments
			continue
		}
		if difference := results[pair.Other].Counts.Lost - results[pair.Base].Counts.Lost; difference > 0 {
			pair.More++
		} else if difference < 0 {
			pair.Less++
		}
	}
	c.Resamples.add(c.Rows, results, aims)
}

// Merge adds the seeds of other, which must have the same rows and pairs and be [Comparison.Consistent].
// It is exported only to wire kafkasim's packages together.
func (c *Comparison) Merge(other *Comparison) {
	for i := range c.Rows {
		c.Rows[i].merge(&other.Rows[i])
	}
	for i := range c.Pairs {
		c.Pairs[i].More += other.Pairs[i].More
		c.Pairs[i].Less += other.Pairs[i].Less
	}
	c.Resamples.merge(&other.Resamples)
}

// Consistent reports whether c's sums are such as [Comparison.Add] leaves, which those read from a file
// may not be. A Partial comparison is consistent too.
// It is exported only to wire kafkasim's packages together.
func (c *Comparison) Consistent() bool {
	noRow := func(i int) bool { return i < 0 || i >= len(c.Rows) }
	if len(c.Rows) == 0 ||
		slices.ContainsFunc(c.Rows, func(r Row) bool { return r.Runs != c.Rows[0].Runs || !r.consistent() }) ||
		slices.ContainsFunc(c.Pairs, func(p Pair) bool {
			return noRow(p.Base) || noRow(p.Other) || min(p.More, p.Less) < 0 || max(p.More, p.Less, p.More+p.Less) > c.Rows[0].Runs
		}) {
		return false
	}
	if c.Rows[0].Runs == 0 {
		return len(c.Resamples.Runs)+len(c.Resamples.Rows) == 0
	}
	return c.Resamples.complete(c.Rows)
}

// Sound reports whether no run was violated or inconclusive.
func (c *Comparison) Sound() bool {
	for i := range c.Rows {
		if !c.Rows[i].Worst.Verdict.Sound() && c.Rows[i].Runs > 0 {
			return false
		}
	}
	return true
}

// Sound reports whether the run kept Kafka's promise, and so is a measurement.
func (v Verdict) Sound() bool { return v == Held || v == Permitted }

// Row sums the runs of one configuration.
type Row struct {
	Settings     map[string]string `json:"settings"` // the level of each axis
	Conditions   Conditions        `json:"conditions"`
	Runs         int64             `json:"runs"`
	RunsWithLoss int64             `json:"runs_with_loss"`
	// Writes and Reads are each the worst of any run.
	Writes         Service       `json:"writes,omitempty"`
	Reads          Service       `json:"reads,omitempty"`
	RunsWritesStop int64         `json:"runs_writes_stop,omitempty"`
	RunsReadsStop  int64         `json:"runs_reads_stop,omitempty"`
	RunsCutShort   int64         `json:"runs_cut_short,omitempty"`
	Verdicts       VerdictCounts `json:"verdicts"`
	Counts         Counts        `json:"counts"`
	Causes         Causes        `json:"causes"`
	// FailedCauses and UnknownCauses split the counts Failed and Unknown.
	FailedCauses  CauseCounts `json:"failed_causes,omitempty"`
	UnknownCauses CauseCounts `json:"unknown_causes,omitempty"`
	// MetricSums, divided by Runs, is the mean of each metric.
	MetricSums Metrics  `json:"metric_sums"`
	Worst      WorstRun `json:"worst,omitzero"`

	// GroupProtocol is the protocol that the groups ran: classic, consumer, both, or none for simple consumers. It is "" without groups.
	GroupProtocol string `json:"group_protocol,omitempty"`
	// FlushInterval is about how long the first producer's records may wait for the disk,
	// going by the settings, the rate of all producers into its partition, and the kernel's writeback.
	FlushInterval Micros `json:"flush_interval_us,omitempty"`
	// FaultFree is from one more run of the first seed, without faults, whose latency
	// would hide that of the settings. It is nil for a lone row, and if that run was not sound.
	FaultFree  *Metrics   `json:"fault_free,omitempty"`
	Throughput Throughput `json:"throughput,omitzero"`

	// RecordsPerSecond is what all producers are offered when the incident starts. It is 0 without a steady state.
	RecordsPerSecond float64 `json:"records_per_second,omitempty"`
	// Reach is nil if the settings give no bound.
	Reach *Reach `json:"reach,omitempty"`
	// Rare is nil unless the incidents were aimed.
	Rare *RareSums `json:"rare,omitempty"`
}

// Throughput is the highest load that a configuration kept up with, without faults.
type Throughput struct {
	Measured         bool  `json:"measured"`
	RecordsPerSecond int64 `json:"records_per_second"`
	AtLeast          bool  `json:"at_least,omitempty"` // no higher load was tried
}

// Add counts one more run. Of runs that are equally bad, Worst keeps the lowest seed.
// It is exported only to wire kafkasim's packages together.
func (r *Row) Add(result Result) {
	run := Row{
		Runs: 1, RunsWithLoss: min(result.Counts.Lost, 1), Counts: result.Counts, Causes: result.Causes, MetricSums: result.Metrics,
		Worst: WorstRun{Seed: result.Seed, Verdict: result.Verdict, Lost: result.Counts.Lost},
	}
	if run.Verdicts.add(result.Verdict); result.CutShort {
		run.RunsCutShort = 1
	}
	if run.Writes = result.Writes; run.Writes == ServiceStops {
		run.RunsWritesStop = 1
	}
	if run.Reads = result.Reads; run.Reads == ServiceStops {
		run.RunsReadsStop = 1
	}
	for _, f := range result.Failures {
		causes := &run.FailedCauses
		if f.Outcome == Unknown {
			causes = &run.UnknownCauses
		}
		causes.Add(CauseCounts{f.Cause: f.Count})
	}
	r.merge(&run)
}

func (r *Row) merge(other *Row) {
	if other.Runs > 0 && (r.Runs == 0 || cmp.Or(other.Worst.Compare(r.Worst), cmp.Compare(r.Worst.Seed, other.Worst.Seed)) > 0) {
		r.Worst = other.Worst
	}
	r.Runs += other.Runs
	r.RunsWithLoss += other.RunsWithLoss
	r.RunsCutShort += other.RunsCutShort
	r.Writes, r.Reads = r.Writes.Worse(other.Writes), r.Reads.Worse(other.Reads)
	r.RunsWritesStop, r.RunsReadsStop = r.RunsWritesStop+other.RunsWritesStop, r.RunsReadsStop+other.RunsReadsStop
	addFields(&r.Verdicts, &other.Verdicts)
	r.Counts.Add(other.Counts)
	r.Causes.Add(other.Causes)
	r.FailedCauses.Add(other.FailedCauses)
	r.UnknownCauses.Add(other.UnknownCauses)
	addFields(&r.MetricSums, &other.MetricSums)
	r.FaultFree, r.Throughput = cmp.Or(r.FaultFree, other.FaultFree), cmp.Or(r.Throughput, other.Throughput)
	if r.Rare != nil && other.Rare != nil {
		r.Rare.merge(other.Rare)
	}
}

func (r *Row) consistent() bool {
	v := r.Verdicts
	return v.Held+v.Permitted+v.Violated+v.Inconclusive == r.Runs &&
		0 <= r.RunsWithLoss && r.RunsWithLoss <= min(r.Runs, r.Counts.Lost) && r.Counts.Lost <= r.Counts.Acked &&
		r.Writes.consistent(r.RunsWritesStop, r.Runs) && r.Reads.consistent(r.RunsReadsStop, r.Runs) && (r.Writes == "") == (r.Reads == "") &&
		r.FailedCauses.within(r.Counts.Failed) && r.UnknownCauses.within(r.Counts.Unknown) &&
		0 <= r.RunsCutShort && r.RunsCutShort <= r.Runs && r.RecordsPerSecond >= 0 && (r.Reach == nil || r.Reach.Records >= 0) && (r.Rare == nil || r.Rare.consistent(r.RunsWithLoss))
}

// consistent reports whether s can be the worst of some runs, of which so many stopped.
func (s Service) consistent(stopped, runs int64) bool {
	return (s == "" || runs > 0 && slices.Contains(services(), s)) && 0 <= stopped && stopped <= runs && (stopped > 0) == (s == ServiceStops)
}

// within reports whether c accounts for no more than total. A row that an older release stored has no causes for its sends.
func (c CauseCounts) within(total int64) bool {
	for _, n := range c {
		if n <= 0 || n > total {
			return false
		}
		total -= n
	}
	return true
}

// addFields adds one struct of integers to another.
func addFields[T VerdictCounts | Metrics](sum, more *T) {
	to, from := reflect.ValueOf(sum).Elem(), reflect.ValueOf(more).Elem()
	for i := range to.NumField() {
		to.Field(i).SetInt(to.Field(i).Int() + from.Field(i).Int())
	}
}

// VerdictCounts is how many runs ended in each verdict.
type VerdictCounts struct {
	Held         int64 `json:"held"`
	Permitted    int64 `json:"permitted"`
	Violated     int64 `json:"violated"`
	Inconclusive int64 `json:"inconclusive"`
}

func (c *VerdictCounts) add(v Verdict) {
	switch v {
	case Held:
		c.Held++
	case Permitted:
		c.Permitted++
	case Violated:
		c.Violated++
	default:
		c.Inconclusive++
	}
}

// WorstRun is the run of a [Row] that most deserves a look.
type WorstRun struct {
	Seed      Seed    `json:"seed"`
	Verdict   Verdict `json:"verdict"`
	Lost      int64   `json:"lost"`
	Reproduce string  `json:"reproduce,omitempty"` // a shell command
	// IncidentAt is the moment that the run's incident was aimed at, if it was.
	IncidentAt Micros `json:"incident_at_us,omitempty"`
}

// Compare is positive if w is worse than other. A violated run is worst, then an
// inconclusive one; after that, the more records lost the worse.
// It is exported only to wire kafkasim's packages together.
func (w WorstRun) Compare(other WorstRun) int {
	return cmp.Or(cmp.Compare(gravity(w.Verdict), gravity(other.Verdict)), cmp.Compare(w.Lost, other.Lost))
}

func gravity(v Verdict) int {
	switch v {
	case Held:
		return 0
	case Permitted:
		return 1
	case Violated:
		return 3
	default:
		return 2
	}
}
