package web

import (
	"fmt"
	"math"
	"slices"
)

// Plot is points and lines on two scales; call {{template "plot" .}} with it. Its places
// are percentages, so it takes the width of any screen while its text keeps one size.
type Plot struct {
	Title          string
	XTitle, YTitle string
	X, Y           []Tick
	Series         []Series
}

// Tick is a labelled place on a scale.
type Tick struct {
	At    Place
	Label string
}

// Place is a share of a plot's width from the left, or of its height from the bottom.
type Place float64

// Across returns p as an SVG length.
func (p Place) Across() string { return fmt.Sprintf("%.1f%%", 100*float64(p)) }

// Down returns p as an SVG length, which counts from the top.
func (p Place) Down() string { return (1 - p).Across() }

// Styles is how many series differ in both colour and shape.
const Styles = 4

// Series is points that look alike.
type Series struct {
	Name   string
	Style  int // below Styles, or -1 for points in the background
	Joined bool
	Points []Point
}

// Point is one mark of a [Series].
type Point struct {
	X, Y  Place
	Label string // beside it
	Title string // on hovering
}

// Side is the CSS class that keeps the label of a point at either edge off the scale's numbers and inside the page.
func (p Point) Side() string {
	const edge = 0.1
	switch {
	case p.X < edge:
		return "left"
	case p.X > 1-edge:
		return "right"
	}
	return "middle"
}

// Lines returns the ends of each line between two points.
func (s Series) Lines() (lines [][2]Point) {
	for i := 1; s.Joined && i < len(s.Points); i++ {
		lines = append(lines, [2]Point{s.Points[i-1], s.Points[i]})
	}
	return lines
}

// Shape returns the SVG path of a mark.
func (s Series) Shape() string {
	return [Styles]string{"M-5 0a5 5 0 0 0 10 0a5 5 0 0 0-10 0", "M-4-4h8v8h-8z", "M0-6l6 10h-12z", "M0-6l6 6-6 6-6-6z"}[max(s.Style, 0)]
}

// Scale is logarithmic. It may have a place for zero, set apart below the rest.
type Scale struct {
	ticks []float64
	start Place
}

// NewScale returns a scale from one round number to another that holds values.
func NewScale(values []float64, withZero bool) Scale {
	values = slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return v <= 0 })
	if len(values) == 0 {
		values = []float64{1}
	}
	low, high := slices.Min(values), slices.Max(values)
	steps := []float64{1}
	if high < 20*low {
		steps = []float64{1, 2, 5}
	}
	var s Scale
	for power := -12; len(s.ticks) < 2 || s.ticks[len(s.ticks)-1] < high; power++ {
		for _, step := range steps {
			switch tick := step * math.Pow10(power); {
			case tick <= low:
				s.ticks = []float64{tick}
			case len(s.ticks) < 2 || s.ticks[len(s.ticks)-1] < high:
				s.ticks = append(s.ticks, tick)
			}
		}
	}
	if withZero {
		s.start = 0.16
	}
	return s
}

// Place returns where value lies on s.
func (s Scale) Place(value float64) Place {
	if value <= 0 {
		return 0
	}
	low, high := s.ticks[0], s.ticks[len(s.ticks)-1]
	return s.start + (1-s.start)*Place(math.Log(value/low)/math.Log(high/low))
}

// Ticks returns the round numbers of s.
func (s Scale) Ticks(label func(float64) string) (ticks []Tick) {
	if s.start > 0 {
		ticks = append(ticks, Tick{0, label(0)})
	}
	for _, value := range s.ticks {
		ticks = append(ticks, Tick{s.Place(value), label(value)})
	}
	return ticks
}
