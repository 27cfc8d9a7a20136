package lanes

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/kafkasim/kafkasim/model"
)

// Lengths are in the units of the SVG's view box, which are about a pixel.
const (
	Width       = 1000
	left, right = 152, Width - 12 // of the time scale
	charWidth   = 6               // of small text, roughly
)

// Shape is one element of a [Chart]: a path if it has D, and otherwise text at X and Y.
type Shape struct {
	Class string
	D     string
	X, Y  int
	Text  string
	Title string // on hovering
	Story int    // that it links to, from 1
}

// clock places a run's instants. If settling is long, it is squeezed into the last quarter.
type clock struct {
	healed, end time.Duration
	split       int
}

func newClock(healed, end time.Duration) clock {
	healed = max(healed, 1)
	end = max(end, healed+1)
	share := max(float64(healed)/float64(end), 0.75)
	return clock{healed, end, left + int(share*(right-left))}
}

func (c clock) squeezed() bool { return c.end > c.healed+c.healed/3 }

func (c clock) x(at time.Duration) int {
	if at = min(max(at, 0), c.end); at <= c.healed {
		return left + int(math.Round(float64(at)/float64(c.healed)*float64(c.split-left)))
	}
	return c.split + int(math.Round(float64(at-c.healed)/float64(c.end-c.healed)*float64(right-c.split)))
}

// tick returns a round interval of which at most ten fit before the healing.
func (c clock) tick() time.Duration {
	for unit := time.Millisecond; ; unit *= 10 {
		for _, n := range []time.Duration{1, 2, 5} {
			if 10*n*unit >= c.healed {
				return n * unit
			}
		}
	}
}

// canvas collects shapes, from the top down.
type canvas struct {
	clock
	shapes []Shape
	y      int // where the next row begins
}

func (c *canvas) path(class, d, title string) {
	if d != "" {
		c.shapes = append(c.shapes, Shape{Class: class, D: d, Title: title})
	}
}

func (c *canvas) text(class string, x, y int, text string) {
	c.shapes = append(c.shapes, Shape{Class: class, X: x, Y: y, Text: text})
}

func box(x1, y, x2, height int) string {
	return fmt.Sprintf("M%d %dH%dv%dH%dz", x1, y, max(x2, x1+2), height, x1)
}

// bar draws a period in the current row, with the first of its labels that fits inside.
func (c *canvas) bar(class string, from, to time.Duration, height int, title string, labels ...string) {
	x1, x2 := c.x(from), c.x(to)
	if title += ", from " + instant(max(from, 0)); to != model.Never {
		title += " to " + instant(to)
	}
	c.path(class, box(x1, c.y, x2, height), title)
	for _, label := range labels {
		if len(label)*charWidth+6 <= x2-x1 {
			c.text("on-"+class, x1+3, c.y+height-3, label)
			return
		}
	}
}

func instant(at time.Duration) string { return model.Micros(at.Microseconds()).Instant() }

// point is a value that holds from one place of the time scale until the next point.
type point struct{ x, y int }

// steps returns the path commands from the first point on. Whatever the run's length, it has
// at most two for each unit of width: of points that share one, the first and last remain.
func steps(points []point) string {
	var d strings.Builder
	at := points[0]
	for i, p := range points {
		inner := i > 0 && i+1 < len(points) && points[i-1].x == p.x && points[i+1].x == p.x
		if p.y != at.y && !inner {
			fmt.Fprintf(&d, "H%dV%d", p.x, p.y)
			at = p
		}
	}
	fmt.Fprintf(&d, "H%d", points[len(points)-1].x)
	return d.String()
}

func line(points []point) string {
	if len(points) == 0 {
		return ""
	}
	return fmt.Sprintf("M%d %d%s", points[0].x, points[0].y, steps(points))
}

// area is what lies between a line and a floor.
func area(points []point, floor int) string {
	if len(points) == 0 {
		return ""
	}
	return fmt.Sprintf("%sV%dH%dz", line(points), floor, points[0].x)
}
