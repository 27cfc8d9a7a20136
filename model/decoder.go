package model

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kafkasim/kafkasim/model/internal/settings"
	"github.com/kafkasim/kafkasim/model/internal/units"
	"github.com/kafkasim/kafkasim/model/internal/yamltree"
)

// decoder reads typed values from a YAML tree, and notes in its scenario where each was written.
type decoder struct {
	mistakes
	file string
}

// node is a YAML value at a place in the scenario.
type node struct {
	*yamltree.Node
	path path
}

func newDecoder(name string, data []byte) (*decoder, node, error) {
	text, err := decodeText(name, data)
	if err != nil {
		return nil, node{}, err
	}
	root, bad := yamltree.Parse(text)
	if bad != nil {
		return nil, node{}, &InputError{File: name, Line: bad.Line, Message: bad.Message}
	}
	s := DefaultScenario()
	s.origins = map[path]origin{"": {file: name}}
	return &decoder{mistakes: mistakes{s: s}, file: name}, node{Node: root}, nil
}

// reject reports that n is not what is wanted.
func (d *decoder) reject(n node, wanted string) {
	got := map[yamltree.Kind]string{
		yamltree.Null: "empty", yamltree.Scalar: units.Quote(n.Text), yamltree.List: "a list", yamltree.Map: "a map",
	}[n.Kind]
	if !d.failed() {
		d.first = origin{file: d.file, line: n.Line}.errorf("%s is %s; want %s", n.path, got, wanted)
	}
}

func (d *decoder) child(n *yamltree.Node, p path) node {
	d.s.origins[p] = origin{file: d.file, line: n.Line}
	return node{n, p}
}

// entries returns a map's entries. A key with nothing after it is an empty map.
func (d *decoder) entries(n node) []node {
	if n.Kind != yamltree.Map && n.Kind != yamltree.Null {
		d.reject(n, "a map of key: value")
	}
	if d.failed() {
		return nil
	}
	return mapSlice(n.Children, func(c *yamltree.Node) node { return d.child(c, n.path.to(c.Key)) })
}

// items returns a list's items. One scalar is a list of one.
func (d *decoder) items(n node) []node {
	if n.Kind == yamltree.Map {
		d.reject(n, "a list")
	}
	if d.failed() {
		return nil
	}
	if n.Kind == yamltree.Scalar {
		return []node{n}
	}
	var items []node
	for i, c := range n.Children {
		items = append(items, d.child(c, n.path.item(i)))
	}
	return items
}

// fields says how to read each key of a map.
type fields map[string]func(node)

func (d *decoder) fields(n node, known fields) {
	for _, entry := range d.entries(n) {
		if read, ok := known[entry.Key]; ok {
			read(entry)
		} else if !d.failed() {
			d.failf(entry.path, "unknown key %s in %s; %s", units.Quote(entry.Key), n.path, hintForKey(entry.Key, slices.Sorted(maps.Keys(known))))
		}
	}
}

// hintForKey also knows the commonest mistake that is no slip: a Kafka setting outside a config.
func hintForKey(key string, known []string) string {
	if owners := settings.Owners(key); len(owners) > 0 && units.Slip(key, known) == "" {
		return fmt.Sprintf("a %s setting goes under the config of %s, as in config: {%s: ...}", owners[0], map[settings.Role]string{
			settings.Broker: "the cluster", settings.Topic: "a topic", settings.Producer: "a producer", settings.Consumer: "a group",
		}[owners[0]], key)
	}
	return units.Hint(key, known)
}

// into makes a field that stores what read returns.
func into[T any](field *T, read func(node) T) func(node) {
	return func(n node) { *field = read(n) }
}

func listOf[T any](d *decoder, read func(node) T) func(node) []T {
	return func(n node) []T { return mapSlice(d.items(n), read) }
}

func mapOf[T any](d *decoder, read func(node) T) func(node) []T {
	return func(n node) []T { return mapSlice(d.entries(n), read) }
}

// word reads a choice, in any case. Resolve checks that it is a valid one.
func word[S ~string](d *decoder) func(node) S {
	return func(n node) S { return S(strings.ToLower(d.name(n))) }
}

func (d *decoder) text(n node) string {
	if n.Kind == yamltree.List || n.Kind == yamltree.Map {
		d.reject(n, "one value")
	}
	return strings.TrimSpace(n.Text)
}

func (d *decoder) name(n node) string {
	text := d.text(n)
	if text == "" {
		d.reject(n, "a value")
	}
	return text
}

func (d *decoder) long(n node, low, high int64) int64 {
	number, err := strconv.ParseInt(strings.ReplaceAll(d.text(n), "_", ""), 10, 64)
	switch {
	case err == nil && low <= number && number <= high:
		return number
	case number > high || number == math.MaxInt64:
		d.reject(n, "at most "+strconv.FormatInt(high, 10))
	default:
		d.reject(n, "a whole number, at least "+strconv.FormatInt(low, 10))
	}
	return low
}

// count reads a number from 1 to most. Zero would be taken for the default.
func (d *decoder) count(most int64) func(node) int {
	return func(n node) int { return int(d.long(n, 1, most)) }
}

func (d *decoder) natural(n node) int { return int(d.long(n, 0, math.MaxInt32)) }

func (d *decoder) brokerID(n node) BrokerID { return BrokerID(d.long(n, 1, maxBrokers)) }

func (d *decoder) boolean(n node) bool {
	text := strings.ToLower(d.text(n))
	if text != "true" && text != "false" {
		d.reject(n, "true or false")
	}
	return text == "true"
}

// quantity reads n with one of the parsers of package units.
func quantity[T any](d *decoder, n node, parse func(string) (T, error)) T {
	value, err := parse(d.text(n))
	if err != nil {
		d.reject(n, err.Error())
	}
	return value
}

func (d *decoder) duration(n node) time.Duration { return quantity(d, n, units.ParseDuration) }

// length reads a time whose zero would be taken for the default.
func (d *decoder) length(n node) time.Duration {
	length := d.duration(n)
	if length <= 0 {
		d.reject(n, "a time above 0")
	}
	return length
}

func (d *decoder) bytes(n node) Bytes { return Bytes(quantity(d, n, units.ParseBytes)) }

func (d *decoder) bandwidth(n node) Bytes {
	rate := Bytes(quantity(d, n, func(text string) (int64, error) { return units.ParseBytes(strings.TrimSuffix(text, "/s")) }))
	if rate <= 0 {
		d.reject(n, "more than 0 bytes a second")
	}
	return rate
}

// settings reads Kafka settings. Errors about their shape do not show them, as they may hold secrets.
func (d *decoder) settings(n node) Settings {
	if n.Kind == yamltree.Scalar {
		d.failf(n.path, "%s is text; want a map of name: value", n.path)
	}
	var config Settings
	for _, entry := range d.entries(n) {
		if config == nil {
			config = Settings{}
		}
		config[entry.Key] = strings.Join(listOf(d, d.text)(entry), ",")
	}
	return config
}
