package model

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/kafkasim/kafkasim/model/internal/doctest"
	"github.com/kafkasim/kafkasim/model/internal/settings"
	"github.com/kafkasim/kafkasim/model/internal/units"
	"github.com/kafkasim/kafkasim/model/internal/yamltree"
)

// These tests hold the manual's reference tables to the code. To rewrite the tables: go test ./model -run TestManual -update

const (
	scenariosPage = "../docs/scenarios.md"
	settingsPage  = "../docs/settings.md"
	historiesPage = "../docs/histories.md"
	replayPage    = "../docs/replay.md"
)

func TestManualVerbs(t *testing.T) {
	heading := []string{"Verb", "What happens", "Targets", "Options"}
	failures, operations := [][]string{heading}, [][]string{heading}
	for _, rule := range verbRules() {
		row := []string{doctest.Code(string(rule.verb)), doctest.Prose, targetsInWords(rule.strikes), doctest.Code(strings.Fields(rule.options)...)}
		if rule.verb.Operation() {
			operations = append(operations, row)
		} else {
			failures = append(failures, row)
		}
	}
	doctest.Table(t, scenariosPage, "verbs", failures)
	doctest.Table(t, scenariosPage, "operations", operations)
}

func targetsInWords(class victims) string {
	var words []string
	for _, target := range []struct {
		kind TargetKind
		word string
	}{
		{TargetTopic, "topic"}, {TargetPartition, "partition"}, {TargetGroup, "group"}, {TargetBroker, "broker"},
		{TargetVoter, "controller"}, {TargetProducer, "producer"}, {TargetConsumer, "consumer"}, {TargetDisk, "disk"},
	} {
		if class.include(target.kind) {
			words = append(words, target.word)
		}
	}
	return strings.Join(words, ", ")
}

func TestManualEvents(t *testing.T) {
	rows := [][]string{{"Event", "When it happens", "Takes a partition"}}
	for _, rule := range probeRules()[1:] {
		takes := "no"
		if rule.ofPartition {
			takes = "yes"
		}
		rows = append(rows, []string{doctest.Code(rule.name), doctest.Prose, takes})
	}
	doctest.Table(t, scenariosPage, "events", rows)
}

func TestManualProfiles(t *testing.T) {
	rows := [][]string{{"Profile", "The incident", "Starts at", "Shortest run"}}
	for _, name := range ProfileNames() {
		s := DefaultScenario()
		s.Profile.Name, s.Duration = name, time.Second // too short for any incident, so that the profile extends it
		setup, err := s.ResolveSteady()
		require.NoError(t, err)
		start, shortest := "", ""
		if setup.Steady.To > 0 {
			start = units.FormatDuration(setup.Steady.From) + " to " + units.FormatDuration(setup.Steady.To)
			shortest = units.FormatDuration(setup.Duration)
		}
		rows = append(rows, []string{doctest.Code(string(name)), doctest.Prose, start, shortest})
	}
	doctest.Table(t, scenariosPage, "profiles", rows)
}

func TestManualHardware(t *testing.T) {
	checkPresets(t, "network", networkPresets(), func(n Network) Hardware { return Hardware{Network: n} })
	checkPresets(t, "disk", diskPresets(), func(d Disk) Hardware { return Hardware{Disk: d} })
	checkPresets(t, "processor", processorPresets(), func(p Processor) Hardware { return Hardware{Processor: p} })
	checkPresets(t, "startup", startupPresets(), func(s Startup) Hardware { return Hardware{Startup: s} })
}

// checkPresets wants a column for each preset, with its figures as a replay file writes them.
func checkPresets[T comparable](t *testing.T, part string, presets []preset[T], alone func(T) Hardware) {
	t.Helper()
	rows := [][]string{{"Key of " + doctest.Code(part), "Meaning"}}
	for i, p := range presets {
		figures := hardwareNode(alone(p.figures), Hardware{}, true).Content[1]
		if figures.Kind != yaml.MappingNode { // the unlimited processor has no figures
			require.Contains(t, doctest.Read(t, scenariosPage), doctest.Code(part+": "+p.name))
			continue
		}
		heading := doctest.Code(p.name)
		if i == 0 {
			heading += " (default)"
		}
		rows[0] = append(rows[0], heading)
		for n, pair := range slices.Collect(slices.Chunk(figures.Content, 2)) {
			if i == 0 {
				rows = append(rows, []string{doctest.Code(pair[0].Value), doctest.Prose})
			}
			rows[n+1] = append(rows[n+1], pair[1].Value)
		}
	}
	doctest.Table(t, scenariosPage, part, rows)
}

func TestManualLimits(t *testing.T) {
	count := func(n int) string { return message.NewPrinter(language.English).Sprint(n) }
	size := func(n Bytes) string { return units.FormatBytes(int64(n)) }
	doctest.Table(t, scenariosPage, "limits", [][]string{
		{"Limit on", "At most"},
		{"The size of a scenario or .properties file", size(MaxFileSize)},
		{"Levels of nesting, with YAML aliases expanded", count(yamltree.MaxDepth)},
		{"Values in a file, with YAML aliases expanded", count(yamltree.MaxNodes)},
		{"Characters in a name", count(maxNameLength)},
		{"Settings in one `config` or .properties file", count(maxSettings)},
		{"Variants", count(maxVariants)},
		{"Seeds", count(maxSeeds)},
		{"Duration", units.FormatDuration(maxDuration)},
		{"Brokers", count(maxBrokers)},
		{"Voters", count(maxVoters)},
		{"Disks of a broker", count(maxDisks)},
		{"Cores of a machine", count(maxCores)},
		{"Partitions, including those that faults create", count(maxPartitions)},
		{"Replicas of all partitions", count(maxReplicas)},
		{"Existing data of a partition", size(maxExisting)},
		{"Producers", count(maxProducers)},
		{"Members of all groups", count(maxMembers)},
		{"Records a second, of one producer", count(maxRate)},
		{"Records in a run", count(maxRecords)},
		{"The size of a record", size(maxRecordSize)},
		{"Faults, and also the rewinds of a group", count(maxFaults)},
		{"A `clock-jump`, forward or back", units.FormatDuration(maxClockJump)},
		{"[Memory](performance.md#memory), as estimated from the records, groups, commits, partitions and restarts", size(maxMemory)},
		{"Batches, committed offsets and transactions that scripted restarts of servers [read again](performance.md#growth)", count(maxRereads)},
		{"Events in a run", count(MaxEvents)},
	})
	// The limits are constants, so only the source can tell that one has no row.
	for _, limit := range regexp.MustCompile(`(?m)^(?:const |\t)([mM]ax\w+) +=`).FindAllStringSubmatch(doctest.Read(t, "limits.go"), -1) {
		assert.True(t, strings.Contains(doctest.Read(t, "manual_test.go"), "("+limit[1]+")"), "the table of limits lacks %s", limit[1])
	}
}

func TestManualOverrides(t *testing.T) {
	rows := [][]string{{"Key", "What it changes", "Example"}}
	for _, key := range slices.Concat(shapeKeys(), fieldKeys()) {
		rows = append(rows, []string{doctest.Code(key), doctest.Prose, doctest.Prose})
	}
	doctest.Table(t, settingsPage, "overrides", rows)

	examples := regexp.MustCompile("(?m)\\| `([\\w:.-]+=[^`]+)` \\|$").FindAllStringSubmatch(doctest.Read(t, settingsPage), -1)
	require.GreaterOrEqual(t, len(examples), len(rows)-1)
	for _, example := range examples {
		_, err := ParseOverride(example[1])
		assert.NoError(t, err)
	}
}

// TestManualReleases wants a row for each switch of [Protocol], at the release in which the switch changes.
func TestManualReleases(t *testing.T) {
	rows, releases := [][]string{{"From", "Switch", "What changes"}}, settings.Releases()
	for i, release := range releases[1:] {
		for _, field := range reflect.VisibleFields(reflect.TypeFor[Protocol]()) {
			if field.Type.Kind() != reflect.Bool {
				continue
			}
			on := func(r settings.Release, mode MetadataMode) bool {
				return reflect.ValueOf(protocolOf(r, mode)).FieldByIndex(field.Index).Bool()
			}
			changes := func(mode MetadataMode) bool { return on(releases[i], mode) != on(release, mode) }
			from, name := string(release), doctest.Code(field.Name)
			switch kraft, zooKeeper := changes(KRaft), changes(ZooKeeper); {
			case !kraft && !zooKeeper:
				continue
			case !zooKeeper:
				from += ", KRaft"
			case !kraft:
				from += ", ZooKeeper"
			}
			if !on(release, KRaft) && !on(release, ZooKeeper) {
				name += " off"
			}
			rows = append(rows, []string{from, name, doctest.Prose})
		}
	}
	doctest.Table(t, settingsPage, "protocol", rows)
	assert.Contains(t, doctest.Read(t, settingsPage), fmt.Sprintf("any release from %s to %s", settings.Oldest, settings.Newest))
}

func TestManualHistoryLines(t *testing.T) {
	rows := [][]string{{"`type`", "One line for each", "Go type"}}
	for _, kind := range lineKinds(&History{}) {
		rows = append(rows, []string{doctest.Code(kind.name), doctest.Prose, doctest.Prose})
	}
	doctest.Table(t, historiesPage, "lines", rows)
}

// TestManualScenariosLoad reads each YAML block as a scenario. A block may leave out the version.
func TestManualScenariosLoad(t *testing.T) {
	for _, page := range []string{scenariosPage, settingsPage, replayPage, "../docs/import.md"} {
		blocks := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(doctest.Read(t, page), -1)
		require.NotEmpty(t, blocks, page)
		for _, block := range blocks {
			text := block[1]
			if !strings.Contains(text, "version: 1\n") {
				text = "version: 1\n" + text
			}
			s, err := ParseScenario(page, []byte(text))
			require.NoError(t, err, text)
			all := []*Scenario{s}
			for _, v := range s.Variants {
				variant, err := s.Variant(v.Name)
				require.NoError(t, err, text)
				all = append(all, variant)
			}
			for _, s := range all {
				setup, err := s.ResolveSteady()
				require.NoError(t, err, text)
				assert.Empty(t, setup.Warnings, text)
			}
		}
	}
}
