package model

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/kafkasim/kafkasim/model/internal/units"
)

func (d *decoder) fault(n node) Fault {
	f := d.untimedFault(n)
	if !f.Triggered() {
		d.require(n, "at", "10s")
	}
	return d.completeFault(n, f)
}

func (d *decoder) untimedFault(n node) Fault {
	var f Fault
	known := fields{
		"at":           into(&f.At, d.duration),
		"for":          into(&f.For, d.faultLength),
		"from":         into(&f.From, listOf(d, func(n node) Target { return d.target(n, aMachine) })),
		"one-way":      into(&f.OneWay, d.boolean),
		"by":           into(&f.By, d.duration),
		"to":           into(&f.To, listOf(d, d.brokerID)),
		"when":         func(n node) { f.When.Probe, f.When.Partition = d.event(n) },
		"where":        func(n node) { f.When.Where = d.target(n, aMachine) },
		"after":        into(&f.When.After, d.duration),
		"wait-for-isr": into(&f.WaitForISR, d.boolean),
		"optional":     into(&f.Optional, d.boolean),
		"config":       into(&f.Config, d.settings),
		"kafka":        into(&f.Kafka, d.text),
		"partitions":   into(&f.Partitions, d.count(maxPartitions)),
		"throttle":     into(&f.Throttle, d.bandwidth),
		"before":       func(n node) { f.Before = Offset(d.long(n, int64(NoOffset), math.MaxInt64)) },
		"position":     into(&f.Position, word[OffsetReset](d)),
		"pages": func(n node) {
			if f.Pages.UnmarshalText([]byte(word[string](d)(n))) != nil {
				d.reject(n, units.Or(pagePolicies()))
			}
		},
	}
	for _, rule := range verbRules() {
		known[string(rule.verb)] = func(n node) {
			if f.Verb != "" {
				d.failf(n.path, "%s has both %s and %s; want one verb in a fault", n.path.parent(), f.Verb, rule.verb)
			}
			f.Verb, f.Target = rule.verb, d.target(n, rule.strikes)
		}
	}
	d.requireKnownVerb(n, known)
	d.fields(n, known)
	return f
}

// requireKnownVerb lists the verbs for a fault that has none of them and has an unknown key, which must be meant as its verb.
func (d *decoder) requireKnownVerb(n node, known fields) {
	entries := d.entries(n)
	if slices.ContainsFunc(entries, func(e node) bool { return slices.Contains(Verbs(), Verb(e.Key)) }) {
		return
	}
	if i := slices.IndexFunc(entries, func(e node) bool { return known[e.Key] == nil }); i >= 0 {
		hint := ""
		if meant := units.Slip(entries[i].Key, Verbs()); meant != "" {
			hint = "the nearest is " + string(meant) + ", and "
		}
		d.failf(entries[i].path, "unknown verb %s in %s; %sa fault's verb is one of %s", units.Quote(entries[i].Key), n.path, hint, units.Or(Verbs()))
	}
}

// completeFault requires what no fault can do without.
func (d *decoder) completeFault(n node, f Fault) Fault {
	if f.Verb == DeleteRecords {
		d.require(n, "before", "500")
	}
	if f.Verb == "" {
		d.failf(n.path, "%s has no verb; want %s", n.path, units.Or(Verbs()))
	}
	return f
}

// forever is how files write a fault's length, or its end, that is [Never].
const forever = "forever"

func (d *decoder) faultLength(n node) time.Duration {
	if strings.EqualFold(strings.ReplaceAll(d.text(n), " ", ""), forever) {
		return Never
	}
	return d.length(n)
}

func formatFaultTime(d time.Duration) string {
	if d == Never {
		return forever
	}
	return units.FormatDuration(d)
}

func (d *decoder) target(n node, class victims) Target {
	wanted := targetExamples
	if class.named() != 0 || class == aServer {
		wanted = string(class)
	}
	t, ok := parseTarget(strings.ReplaceAll(d.text(n), " ", ""), class)
	if !ok {
		d.reject(n, wanted)
	}
	return t
}

// event reads a probe's name, with a partition in parentheses if it has one.
func (d *decoder) event(n node) (probe Probe, partition Target) {
	name, rest, narrowed := strings.Cut(strings.ReplaceAll(d.text(n), " ", ""), "(")
	names := mapSlice(Probes(), Probe.String)
	if probe = Probe(slices.Index(names, name) + 1); probe == 0 {
		d.reject(n, units.Or(names))
	}
	if narrowed {
		inside, closed := strings.CutSuffix(rest, ")")
		var ok bool
		if partition, ok = parseTarget(inside, aPartition); !ok || !closed {
			d.reject(n, "an event and its partition, such as isr-shrink(orders/0)")
		}
	}
	return probe, partition
}

// event is the inverse of [decoder.event].
func (t Trigger) event() string {
	if t.Partition == (Target{}) {
		return t.Probe.String()
	}
	return t.Probe.String() + "(" + t.Partition.String() + ")"
}

func faultNode(f Fault) *yaml.Node {
	target := func(t Target) *yaml.Node { return quoted(t.String()) }
	o := newObject(yaml.FlowStyle)
	if f.At != 0 || !f.Triggered() {
		o.put("at", timeNode(f.At))
	}
	if f.Triggered() {
		o.text("when", f.When.event())
	}
	if f.When.Where != (Target{}) {
		o.put("where", target(f.When.Where))
	}
	o.time("after", f.When.After)
	o.put(string(f.Verb), target(f.Target))
	o.nest("from", list(f.From, target))
	if f.OneWay {
		o.put("one-way", plain("true"))
	}
	o.time("by", f.By)
	if f.Pages != PagesNone {
		o.text("pages", f.Pages.String())
	}
	o.nest("to", brokersNode(f.To))
	if f.Throttle != 0 {
		o.put("throttle", perSecond(f.Throttle))
	}
	if len(f.Config) > 0 {
		o.put("config", settingsNode(f.Config))
	}
	o.text("kafka", f.Kafka)
	o.number("partitions", f.Partitions)
	if f.Verb == DeleteRecords || f.Before != 0 {
		o.put("before", plain(strconv.FormatInt(int64(f.Before), 10)))
	}
	o.text("position", string(f.Position))
	if f.For != 0 {
		o.put("for", plain(formatFaultTime(f.For)))
	}
	if f.WaitForISR {
		o.put("wait-for-isr", plain("true"))
	}
	if f.Optional {
		o.put("optional", plain("true"))
	}
	return o.Node
}
