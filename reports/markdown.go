package reports

import (
	"io"
	"regexp"
	"slices"
	"strings"
)

// markup is what Markdown, as GitHub reads it, could take for more than text within a line.
var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~#$@]|://|www\\.")

// escapeMarkdown puts a backslash before markup, and into whatever would become a link by itself.
func escapeMarkdown(s string) string {
	return markup.ReplaceAllStringFunc(s, func(m string) string { return m[:len(m)-1] + `\` + m[len(m)-1:] })
}

// WriteMarkdown writes s for a design document or a pull request, with the conclusion first.
func (s *Summary) WriteMarkdown(w io.Writer) error {
	var m markdown
	m.line("# " + escapeMarkdown(s.title()))
	for _, alert := range s.alerts() {
		m.block("**" + escapeMarkdown(alert) + "**")
	}
	if s.runs() == 0 {
		return m.writeTo(w)
	}
	m.block(escapeMarkdown(s.conclusion()))
	for _, t := range []table{
		s.yearTable(), s.glanceTable(false), s.incidentTable(), s.lossTable(),
		s.serviceTable(), s.rebalanceTable(), s.operationTable(), s.otherCounts(), s.failureTable(), s.sizeTable(),
		s.priceWithoutFaults(), s.priceInRuns(), s.differenceTable(),
	} {
		m.table(t)
	}
	for _, run := range s.worstRuns() {
		m.block(escapeMarkdown(run.lead))
		m.block("    " + run.command) // indented, since text cannot close that as it can a fence
	}
	m.block("## Assumptions")
	m.line("")
	for _, a := range s.assumptions() {
		m.line("- " + a[0] + ": " + escapeMarkdown(a[1]))
	}
	return m.writeTo(w)
}

func (s *Summary) title() string { return "Records lost in the scenario " + s.c.Scenario }

type markdown struct{ page }

func (m *markdown) block(s string) {
	m.line("")
	m.line(s)
}

func (m *markdown) table(t table) {
	if len(t.rows) == 0 {
		return
	}
	row := func(cells []string) string { return "| " + strings.Join(mapped(cells, escapeMarkdown), " | ") + " |" }
	head, rows := t.grid()
	m.block("## " + escapeMarkdown(t.title))
	m.block(row(head))
	m.line(row(slices.Concat(slices.Repeat([]string{"---"}, len(t.axes)), slices.Repeat([]string{"--:"}, len(t.titles)))))
	for _, cells := range rows {
		m.line(row(cells))
	}
	if t.note != "" {
		m.block(escapeMarkdown(t.note))
	}
}
