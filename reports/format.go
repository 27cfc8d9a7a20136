package reports

import (
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/kafkasim/kafkasim/model"
)

// width is the most columns that a line may take. In a full report commands are exempt, so that
// they can be copied whole.
const width = 100

// count writes n with thousands separators.
func count[N ~int | ~int64](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// plural writes a count and its noun.
func plural[N ~int | ~int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return count(n) + " " + noun + "s"
}

// duration writes a time to about two digits.
func duration(t model.Micros) string {
	if t == 0 {
		return "0"
	}
	return scaled(int64(t), "µs", "ms", "s")
}

func size(b model.Bytes) string { return scaled(int64(b), "B", "kB", "MB", "GB") }

// scaled writes n in the largest of units, each 1,000 of the last, that it reaches.
func scaled(n int64, units ...string) string {
	value := float64(n)
	for len(units) > 1 && value >= 999.5 {
		value, units = value/1000, units[1:]
	}
	if value < 9.95 {
		return strings.TrimSuffix(fmt.Sprintf("%.1f", value), ".0") + " " + units[0]
	}
	return count(int64(math.Round(value))) + " " + units[0]
}

// plain keeps users' text from moving a terminal's cursor or starting a line.
func plain(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, s)
}

// page builds the text of a report.
type page struct {
	strings.Builder
	longest int  // the most lines of a paragraph in a brief report, and 0 in a full one
	runOn   bool // sentences share lines
	trial   bool
}

// quantity is a number with its unit, which read badly on two lines.
var quantity = regexp.MustCompile(`(\d) ((µs|ms|s|B|kB|MB|GB)\b)`)

// wrapped breaks s into lines between its words.
func wrapped(s string, columns int) []string {
	const joint = "\u2423" // as wide as a space, and no place for a break
	lines := text.WrapSoft(quantity.ReplaceAllString(plain(s), "${1}"+joint+"${2}"), columns)
	return mapped(strings.Split(strings.ReplaceAll(lines, joint, " "), "\n"), func(line string) string { return strings.TrimRight(line, " ") })
}

// paragraph adds text, wrapped to the page, with each line after the first indented as far as the lead.
func (p *page) paragraph(lead, s string) {
	if p.failedTrial() {
		return
	}
	indent := text.StringWidth(lead)
	room := max(width-indent, width/2)
	if p.brief() {
		s = clipped(s, (p.longest+1)*room)
	}
	lines := wrapped(s, room)
	if p.brief() && len(lines) > p.longest {
		last := p.longest - 1
		lines = append(lines[:last], clipped(lines[last]+" "+lines[last+1]+ellipsis, room))
	}
	for _, line := range lines {
		p.line(lead + line)
		lead = strings.Repeat(" ", indent)
	}
}

func (p *page) line(s string) {
	if s = strings.TrimRight(plain(s), " "); p.brief() {
		s = clipped(s, width)
	}
	p.WriteString(s)
	p.WriteByte('\n')
}

func (p *page) writeTo(w io.Writer) error {
	_, err := io.WriteString(w, p.String())
	return err
}
