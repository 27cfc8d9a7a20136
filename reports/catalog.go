package reports

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/kafkasim/kafkasim/model"
)

// WriteCatalog writes one line for each scenario: its name and its description.
func WriteCatalog(w io.Writer, entries []model.CatalogEntry) error {
	longest := 0
	for _, entry := range entries {
		longest = max(longest, len(entry.Name))
	}
	var p page
	for _, entry := range entries {
		p.line(fmt.Sprintf("%-*s  %s", longest, entry.Name, strings.Join(strings.Fields(entry.Description), " ")))
	}
	return p.writeTo(w)
}

// WriteCatalogBrief counts and names some scenarios, in at most 40 lines of 100 columns. It describes them if that fits too.
func WriteCatalogBrief(w io.Writer, entries []model.CatalogEntry) error {
	return writeNames(w, plural(len(entries), "scenario")+`. Run one with "kafkasim run NAME", or print its file with "kafkasim show NAME".`,
		entries, `. "kafkasim list WORD" keeps those that mention WORD`)
}

func writeNames(w io.Writer, conclusion string, entries []model.CatalogEntry, hint string) error {
	names := mapped(entries, func(e model.CatalogEntry) string { return e.Name })
	indent := min(slices.Max(append(mapped(names, text.StringWidth), 0))+len(gap), width/2)
	described, shown := 1, len(names)
	return fit(w, func(p *page) {
		p.sentences(conclusion)
		p.line("")
		if described > 0 {
			for _, e := range entries {
				p.paragraph(fmt.Sprintf("%-*s", indent, clipped(e.Name, indent-len(gap))), e.Description)
			}
			return
		}
		p.columns(nonEmpty(append(names[:shown:shown], when(shown < len(names), "and "+count(len(names)-shown)+" more"))...))
		p.leftOut("a description of each" + hint)
	}, cut{&described, 0}, cut{&shown, 1})
}

// columns adds names in as few lines as they fit in, to be read downwards.
func (p *page) columns(names []string) {
	widths, rows := mapped(names, text.StringWidth), 1
	for ; rows < len(names); rows++ {
		total := -len(gap)
		for column := range slices.Chunk(widths, rows) {
			total += slices.Max(column) + len(gap)
		}
		if total <= width {
			break
		}
	}
	lines := make([]string, rows)
	for i, name := range names {
		first := i - i%rows
		lines[i%rows] += name + strings.Repeat(" ", slices.Max(widths[first:min(first+rows, len(names))])-widths[i]) + gap
	}
	for _, line := range lines {
		p.line(line)
	}
}
