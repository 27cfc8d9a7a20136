package scenarios_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios"
	"github.com/kafkasim/kafkasim/scenarios/simtest"
)

// The controller will not elect a replica that it believes to be on a lost disk (KIP-858).
func TestOnlyReplicaOnANewDiskAwaitsAnElection(t *testing.T) {
	const (
		text = `version: 1
cluster: {brokers: 2}
hardware: {startup: instant}
topics: {orders: {replicas: 1}}
producers: {checkout: {records: 5}}
groups: {}
duration: 15s
faults:
  - {at: 3s, wipe: leader(orders/0)}
`
		back = 15 * time.Second
	)
	type fate string
	const atOnce, later, never fate = "at once", "later", "never"
	for name, c := range map[string]struct {
		set  []string
		want []fate
	}{
		"before directory ids":     {[]string{"kafka=3.6"}, []fate{atOnce}},
		"a slow report":            {[]string{"kafka=3.8"}, []fate{later}},
		"a report that may win":    {nil, []fate{atOnce, later}},
		"no election is ever held": {[]string{"kafka=3.8", noRebalance}, []fate{never}},
		"the unclean sweep":        {[]string{noRebalance, "unclean.leader.election.enable=true"}, []fate{atOnce, later}},
	} {
		t.Run(name, func(t *testing.T) {
			got := map[fate]bool{}
			simtest.Each(t, load(t, text, scenarios.LoadOptions{Set: c.set}), 20, func(run *model.RunReport) {
				elections := eventsOf(run, model.EventElected)
				switch last := elections[len(elections)-1]; {
				case last.Broker == model.NoBroker:
					got[never] = true
					assert.EqualValues(t, 5, run.Counts.Unavailable)
				case last.At < back+200*time.Millisecond:
					got[atOnce] = true
				default:
					got[later] = true
					assert.Less(t, last.At, back+301*time.Second)
				}
			})
			assert.Len(t, got, len(c.want), got)
			assert.Subset(t, got, c.want)
		})
	}
}

// Before 1.0 the broker halts, and so loses both its leaderships.
func TestFailedDirectoryTakesOnlyItsOwnReplicas(t *testing.T) {
	const text = `version: 1
cluster: {disks: 2, config: {min.insync.replicas: 2}}
topics: {orders: {assignment: [[1, 2, 3], [1, 2, 3]]}}
groups: {}
duration: 40s
faults:
  - {at: 10s, wipe: disk/1/2, for: forever}
`
	for release, elections := range map[string]int64{"4.3": 1, "2.8": 1, "0.11": 2} {
		simtest.Each(t, load(t, text, scenarios.LoadOptions{Set: []string{"kafka=" + release, "acks=all"}}), 10, func(run *model.RunReport) {
			assert.Equal(t, elections, run.Metrics.Elections, release)
			assert.Zero(t, run.Counts.Lost, release)
			assert.NotEqual(t, model.ServiceStops, run.Writes, release)
		})
	}
}
