package reports

import (
	_ "embed"
	"encoding/xml"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"
)

//go:embed heatmap.svg
var heatMapSVG string

// The picture's measures, in pixels. Text is taken to be letterWidth a column, which is generous.
const (
	pictureMargin = 20
	letterWidth   = 7
	lineHeight    = 18
	rowHeight     = 28
	serviceHeight = 14 // of the line that a cell has for writes and reads
	cellWidth     = 196
	latencyWidth  = 70
	legendWidth   = 110
)

// picture is a heat map laid out for SVG.
type picture struct {
	Width, Height int
	Title         string
	Boxes         []pictureBox
	Texts         []pictureText
}

type pictureBox struct {
	X, Y, Width, Height int
	Fill                template.CSS
}

type pictureText struct {
	X, Y        int
	Text, Class string
	Ink         template.CSS
}

// WriteSVG writes the heat map of loss by configuration and fault as a picture that stands alone.
func (s *Summary) WriteSVG(w io.Writer) error {
	p := picture{Width: 2*pictureMargin + (hottest+1)*legendWidth, Height: pictureMargin, Title: lossTitle}
	p.paragraph(lossTitle, "title")
	if s.runs() > 0 {
		p.heatMap(s.heatMap())
		p.paragraph(join(" ", s.meaningOfCell(), s.meaningOfNothing(), when(s.anyStops(), meaningOfStop), meaningOfLatency), "note")
		for _, a := range s.assumptions() {
			p.paragraph(a[0]+": "+a[1], "note")
		}
	}
	for _, alert := range s.alerts() {
		p.paragraph(alert, "bold")
	}
	p.Height += pictureMargin
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	return template.Must(template.New("").Parse(heatMapSVG)).Execute(w, p)
}

func (p *picture) text(x int, s, class string, ink template.CSS) {
	p.Texts = append(p.Texts, pictureText{x, p.Height, plain(s), class, ink})
}

func (p *picture) paragraph(s, class string) {
	for line := range strings.SplitSeq(text.WrapSoft(plain(s), (p.Width-2*pictureMargin)/letterWidth), "\n") {
		p.Height += lineHeight
		p.text(pictureMargin, strings.TrimSpace(line), class, "")
	}
}

func (p *picture) heatMap(m heatMap) {
	x, starts := pictureMargin, []int{}
	p.Height += rowHeight
	for i, axis := range m.Axes {
		p.text(x, axis, "bold", "")
		longest := slices.Max(mapped(m.Rows, func(r heatRow) int { return text.StringWidth(r.Levels[i]) }))
		starts, x = append(starts, x), x+max(longest, text.StringWidth(axis))*letterWidth+pictureMargin
	}
	for i, fault := range m.Faults {
		p.text(x+i*cellWidth+cellWidth/2, fault, "bold middle", "")
	}
	right := x + len(m.Faults)*cellWidth + latencyWidth
	p.text(right, "p50 ack", "bold end", "")
	for _, row := range m.Rows {
		p.Height += rowHeight
		for i, level := range row.Levels {
			p.text(starts[i], level, "", "")
		}
		for i, c := range row.Cells {
			left := x + i*cellWidth
			p.Boxes = append(p.Boxes, pictureBox{left, p.Height - lineHeight, cellWidth - 2, rowHeight + serviceHeight - 2, c.Fill})
			p.text(left+8, c.Figure, "bold", c.Ink)
			p.Texts = append(p.Texts, pictureText{left + 8, p.Height + serviceHeight + 3, c.Service, "small" + when(c.Stops, " bold"), c.Ink})
			if c.Refused == "" {
				p.text(left+cellWidth-10, c.Detail, "small end", c.Ink)
			} else {
				p.Texts = append(p.Texts,
					pictureText{left + cellWidth - 10, p.Height - 7, c.Detail, "small end", c.Ink},
					pictureText{left + cellWidth - 10, p.Height + 5, c.Refused, "small end", c.Ink})
			}
		}
		p.text(right, row.Latency, "end", "")
		p.Height += serviceHeight
	}
	p.Height += rowHeight + 4
	for i, shade := range m.Legend {
		left := pictureMargin + i*legendWidth
		p.Boxes = append(p.Boxes, pictureBox{left, p.Height - 12, 14, 14, shade.Fill})
		p.text(left+20, shade.Label, "note", "")
	}
	p.Width, p.Height = max(p.Width, right+pictureMargin), p.Height+4
}
