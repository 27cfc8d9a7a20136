package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kafkasim/kafkasim/model"
)

// conditions says what was simulated. Where configurations differ, it names each value once.
func (p *page) conditions(all ...model.Conditions) { p.labelled(describeConditions(all)) }

func describeConditions(all []model.Conditions) [][2]string {
	faults := join(" and ", each(all, script), each(all, profile))
	lines := [][2]string{
		{"Model", "Kafka " + each(all, release) + ", simulated; these are not measurements of a real cluster"},
		{"Cluster", join(", ", each(all, brokersInRacks), each(all, replicas), each(all, minISR), each(all, logDirectories), each(all, existingData))},
		{"Quorum", each(all, quorumPlacement)},
		{"Hardware", join(", ", each(all, hardware), each(all, processor), each(all, startupTime))},
		{"Nodes", nodesThatDiffer(all)},
		{"Overload", firstOverload(all)},
		{"Faults", join("; ", faults, each(all, incident)+" in a run of "+each(all, length), incidentStart(all), extension(all), rebalance(all))},
	}
	return filtered(lines, func(line [2]string) bool { return line[1] != "" })
}

// briefConditions names the release, the cluster and the hardware in one line.
func briefConditions(all []model.Conditions) [][2]string {
	machines := each(all, func(c model.Conditions) string { return c.Network + " network, " + c.Disk + " disks" })
	return filtered([][2]string{
		{"Model", "simulated Kafka " + join(", ", each(all, func(c model.Conditions) string { return c.Kafka }), each(all, brokersInRacks), each(all, replicas), each(all, minISR), machines)},
		{"Overload", firstOverload(all)},
	}, func(line [2]string) bool { return line[1] != "" })
}

func (p *page) labelled(lines [][2]string) {
	for _, line := range lines {
		p.paragraph(fmt.Sprintf("%-10s", line[0]+":"), line[1])
	}
}

// each lists the distinct descriptions of some conditions, as in "a, b or c".
func each(all []model.Conditions, describe func(model.Conditions) string) string {
	var values []string
	for _, c := range all {
		if value := describe(c); value != "" && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	last := max(len(values)-1, 0)
	return join(" or ", join(", ", values[:last]...), join("", values[last:]...))
}

// join is strings.Join without the empty parts.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), separator)
}

func release(c model.Conditions) string { return fmt.Sprintf("%s (%s)", c.Kafka, c.Metadata) }
func brokers(c model.Conditions) string { return plural(c.Brokers, "broker") }
func length(c model.Conditions) string  { return duration(c.Duration) }

func replicas(c model.Conditions) string { return when(c.Replicas > 0, plural(c.Replicas, "replica")) }
func minISR(c model.Conditions) string   { return when(c.MinISR > 0, "min ISR "+count(c.MinISR)) }

func hardware(c model.Conditions) string {
	return fmt.Sprintf("%s network (%s one way), %s disks (%s an fsync)",
		c.Network, duration(c.NetworkLatency), c.Disk, duration(c.Fsync))
}

func brokersInRacks(c model.Conditions) string {
	return brokers(c) + when(c.Racks > 0, " in "+plural(c.Racks, "rack"))
}

func logDirectories(c model.Conditions) string {
	return when(c.Disks > 0, count(c.Disks)+" log "+cmp.Or(when(c.Disks == 1, "directory"), "directories")+" a broker")
}

func quorumPlacement(c model.Conditions) string {
	kind := cmp.Or(when(c.Metadata == model.ZooKeeper, "ZooKeeper server"), "dedicated controller")
	if c.Voters == 0 {
		return plural(1, kind) + " in no rack"
	}
	dedicated := c.Voters - c.CombinedVoters
	voters := join(" and ", when(c.CombinedVoters > 0, plural(c.CombinedVoters, "combined node")), when(dedicated > 0, plural(dedicated, kind)))
	return voters + when(c.VoterRacks != "", " (rack"+when(c.Voters > 1, "s")+" "+c.VoterRacks+")")
}

func processor(c model.Conditions) string {
	return cmp.Or(when(c.Cores > 0, plural(c.Cores, "core")), when(c.Processor != "", "unlimited processors"))
}

func existingData(c model.Conditions) string {
	return when(c.Existing > 0, size(c.Existing)+" of existing data before replication")
}

func startupTime(c model.Conditions) string {
	if c.Startup == "" || c.Startup == "instant" {
		return when(c.Startup != "", "instant start-up")
	}
	return fmt.Sprintf("%s start-up (%s, and %s a log)", c.Startup, duration(c.StartupProcess), duration(c.StartupLog))
}

// nodesThatDiffer is empty if the brokers of every configuration are alike.
func nodesThatDiffer(all []model.Conditions) string {
	return when(slices.ContainsFunc(all, func(c model.Conditions) bool { return c.Nodes != "" }),
		each(all, func(c model.Conditions) string { return cmp.Or(c.Nodes, "all brokers are alike") }))
}

func script(c model.Conditions) string {
	return when(c.ScriptedFaults > 0, count(c.ScriptedFaults)+" scripted")
}

func profile(c model.Conditions) string {
	return when(c.Profile != model.ProfileNone, string(c.Profile))
}

func incident(c model.Conditions) string {
	switch {
	case c.Profile == model.ProfileChaos:
		return "several incidents"
	case c.Profile != model.ProfileNone:
		return "one incident of " + duration(c.Incident)
	case c.ScriptedFaults > 0:
		return "no others"
	}
	return "none"
}

// firstOverload leaves out those of later rows, which would repeat most of its words.
func firstOverload(all []model.Conditions) string {
	return cmp.Or(mapped(all, func(c model.Conditions) string { return c.Overload })...)
}

// oneIncident reports whether the profile is one incident, which can meet a steady state.
func oneIncident(c model.Conditions) bool {
	return c.Profile != model.ProfileNone && c.Profile != model.ProfileChaos && c.Profile != ""
}

func startsEarly(c model.Conditions) bool { return 0 < c.IncidentAt && c.IncidentAt < c.SteadyFrom }

func incidentStart(all []model.Conditions) string {
	start := each(all, func(c model.Conditions) string {
		switch {
		case c.IncidentAt > 0:
			return "at " + c.IncidentAt.Instant() + when(startsEarly(c), ", before a steady state")
		case c.SteadyTo > 0:
			return "between " + duration(c.SteadyFrom) + " and " + duration(c.SteadyTo)
		}
		return when(oneIncident(c), "without waiting for a steady state, so its loss can depend on the duration")
	})
	return when(start != "", "the incident starts "+start)
}

func extension(all []model.Conditions) string {
	own := each(all, func(c model.Conditions) string { return when(c.ExtendedFrom > 0, duration(c.ExtendedFrom)) })
	return when(own != "", "the duration of "+own+" is extended where the incident needs that to meet a steady state")
}

func rebalance(all []model.Conditions) string {
	at := each(all, func(c model.Conditions) string { return when(c.RebalanceAt > 0, duration(c.RebalanceAt)) })
	some := slices.ContainsFunc(all, func(c model.Conditions) bool { return c.RebalanceAt == 0 })
	return when(at != "", when(some, "where that can lose records, ")+"leadership goes back to the preferred replicas at "+at)
}

func when(condition bool, s string) string {
	if condition {
		return s
	}
	return ""
}
