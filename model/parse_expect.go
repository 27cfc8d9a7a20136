package model

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kafkasim/kafkasim/model/internal/units"
	"github.com/kafkasim/kafkasim/model/internal/yamltree"
)

func (d *decoder) expectation(n node) Expectation {
	var e Expectation
	known := fields{
		"verdict": func(n node) {
			if e.Verdicts = listOf(d, d.verdict)(n); len(e.Verdicts) == 0 {
				d.reject(n, "at least one verdict")
			}
		},
		"writes":    into(&e.Writes, listOf(d, d.service)),
		"reads":     into(&e.Reads, listOf(d, d.service)),
		"anomalies": func(n node) { e.Anomalies, e.NoAnomalies = d.anomalies(n) },
	}
	for _, name := range FigureNames() {
		known[name] = func(n node) {
			if e.Figures == nil {
				e.Figures = map[string]Bound{}
			}
			e.Figures[name] = d.bound(n)
		}
	}
	d.fields(n, known)
	return e
}

func (d *decoder) verdict(n node) Verdict {
	var v Verdict
	if v.UnmarshalText([]byte(word[string](d)(n))) != nil {
		d.reject(n, units.Or(mapSlice(Verdicts(), Verdict.String)))
	}
	return v
}

func (d *decoder) service(n node) Service {
	s := word[Service](d)(n)
	if !slices.Contains(services(), s) {
		d.reject(n, units.Or(services()))
	}
	return s
}

// anomalies reads a map of bounds, a list of the kinds that some run has, or none.
func (d *decoder) anomalies(n node) (bounds map[AnomalyKind]Bound, none bool) {
	if n.Kind == yamltree.Null {
		d.reject(n, "none, a list of anomalies, or a map of anomaly: number")
	}
	if text := strings.ToLower(n.Text); len(n.Children) == 0 && (text == "" || text == "none" || text == "0") {
		return nil, true
	}
	bounds = map[AnomalyKind]Bound{}
	add := func(at node, name string, b Bound) {
		kind := AnomalyKind(strings.ToLower(name))
		checkAnomaly(&d.mistakes, at.path, kind)
		bounds[kind] = b
	}
	if n.Kind == yamltree.Map {
		for _, entry := range d.entries(n) {
			add(entry, entry.Key, d.bound(entry))
		}
		return bounds, false
	}
	for _, item := range d.items(n) {
		add(item, d.name(item), Bound{Some: true})
	}
	return bounds, false
}

const wantedBound = "a number, [min, max] or some"

func (d *decoder) bound(n node) Bound {
	if n.Kind == yamltree.Scalar && strings.EqualFold(n.Text, "some") {
		return Bound{Some: true}
	}
	if n.Kind == yamltree.Scalar {
		exact := d.figure(n, n.Key)
		return Bound{Min: exact, Max: exact}
	}
	if n.Kind != yamltree.List || len(n.Children) != 2 {
		d.reject(n, wantedBound)
	}
	ends := d.items(n)
	if d.failed() {
		return Bound{}
	}
	b := Bound{Min: d.figure(ends[0], n.Key), Max: math.MaxInt64}
	if !strings.EqualFold(strings.TrimPrefix(ends[1].Text, "."), "inf") {
		b.Max = d.figure(ends[1], n.Key)
	}
	if b.Min > b.Max {
		d.want(n.path, "["+ends[0].Text+", "+ends[1].Text+"]", "the smaller first")
	}
	return b
}

// figure reads a value of the count or metric called name, with a unit if it has one.
func (d *decoder) figure(n node, name string) int64 {
	text := d.text(n)
	value, err := strconv.ParseInt(text, 10, 64)
	switch {
	case err == nil:
	case isTime(name):
		value, err = d.duration(n).Microseconds(), nil
	case strings.HasSuffix(name, "_bytes"):
		value, err = quantity(d, n, units.ParseBytes), nil
	}
	if err != nil || value < 0 {
		d.reject(n, wantedBound+", with whole numbers from 0")
	}
	return value
}
