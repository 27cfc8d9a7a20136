package settings

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/kafkasim/kafkasim/model/internal/doctest"
)

// These tests write the manual's tables of settings: go test ./model/internal/settings -run TestManual -update

const page = "../../../docs/settings.md"

func TestManualTopicAndBrokerSettings(t *testing.T) {
	topics := [][]string{{"Topic's name", "Broker's name", "Default", "Releases"}}
	brokers := [][]string{{"Setting", "Default", "Releases", "One value for the cluster"}}
	table := For(Broker, "", Newest)
	for _, key := range keysOf(table) {
		for _, name := range namesOf(table, key) {
			defaults, releases := describeName(table, name)
			if KeyOf(Topic, key) != "" {
				topics = append(topics, []string{doctest.Code(key), doctest.Code(name), defaults, releases})
				continue
			}
			clusterWide := ""
			if ClusterWide(name) {
				clusterWide = "yes"
			}
			brokers = append(brokers, []string{doctest.Code(name), defaults, releases, clusterWide})
		}
	}
	doctest.Table(t, page, "topics", topics)
	doctest.Table(t, page, "brokers", brokers)
}

func TestManualClientSettings(t *testing.T) {
	for _, role := range []Role{Producer, Consumer} {
		tables := []*Table{For(role, Java, Newest), For(role, Librdkafka, Newest), For(role, Scala, Newest)}
		rows := [][]string{{"Setting"}}
		for _, table := range tables {
			rows[0] = append(rows[0], doctest.Code(string(table.client)))
		}
		for _, key := range keysOf(tables...) {
			cells := []string{doctest.Code(key)}
			for _, table := range tables {
				cells = append(cells, clientCell(table, key))
			}
			rows = append(rows, cells)
		}
		doctest.Table(t, page, string(role)+"s", rows)
	}
}

// clientCell gives a client's default for a key, and the client's own names for that key.
func clientCell(table *Table, key string) string {
	var parts []string
	for i, name := range namesOf(table, key) {
		text, releases := describeName(table, name)
		switch {
		case i > 0:
			text = "also called " + doctest.Code(name)
		case name != key:
			text += ", as " + doctest.Code(name)
		}
		if releases != "all" {
			text = releases + ": " + text
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, "; ")
}

func keysOf(tables ...*Table) (keys []string) {
	for _, table := range tables {
		for _, r := range table.rows {
			keys = append(keys, r.key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// namesOf returns a table's names for a key in any release, strongest first. It leaves out librdkafka's prefixed forms.
func namesOf(table *Table, key string) (names []string) {
	for _, r := range table.rows {
		if r.key == key && r.name == WithoutTopicPrefix(r.name) && !slices.Contains(names, r.name) {
			names = append(names, r.name)
		}
	}
	return names
}

// describeName returns a setting's defaults, newest first, and the releases that have the setting.
func describeName(table *Table, name string) (defaults, releases string) {
	var first, last Release
	var newer string
	for _, release := range slices.Backward(Releases()) {
		r := (&Table{rows: table.rows, release: release}).current(name)
		switch {
		case r == nil:
			continue
		case last == "":
			defaults = defaultInWords(r.value)
		case r.value != newer:
			defaults += "; " + defaultInWords(r.value) + " before " + string(first)
		}
		first, last, newer = release, cmp.Or(last, release), r.value
	}
	switch {
	case first == Oldest && last == Newest:
		return defaults, "all"
	case last == Newest:
		return defaults, "from " + string(first)
	case first == Oldest:
		return defaults, "up to " + string(last)
	}
	return defaults, string(first) + " to " + string(last)
}

func defaultInWords(value string) string {
	switch value {
	case "":
		return "unset"
	case never:
		return "no limit"
	}
	return doctest.Code(value)
}
