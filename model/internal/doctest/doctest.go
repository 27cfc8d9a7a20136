// Package doctest holds the manual's reference tables to the tables in the code. Only tests import it.
package doctest

import (
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite the generated tables of docs/")

// Prose stands for a cell that is written in the page. The cell's row is known by its first `code` span.
const Prose = "\x00"

var codeSpan = regexp.MustCompile("`[^`]+`")

// Code sets texts in code font, with commas between them.
func Code(texts ...string) string {
	if len(texts) == 0 {
		return ""
	}
	return "`" + strings.Join(texts, "`, `") + "`"
}

// Read returns a page, whatever line ends the checkout gave it.
func Read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// Table requires the page to have exactly these rows, of which the first is the heading, between the
// lines <!-- name --> and <!-- end of name -->. With -update it writes them there.
func Table(t *testing.T, path, name string, rows [][]string) {
	t.Helper()
	start, end := "<!-- "+name+" -->\n", "<!-- end of "+name+" -->"
	before, rest, _ := strings.Cut(Read(t, path), start)
	have, after, found := strings.Cut(rest, end)
	require.True(t, found, "%s must have the lines %q and %q", path, start, end)

	want, unwritten := render(rows, have)
	assert.Empty(t, unwritten, "write the empty cells of these rows, in the table %s of %s", name, path)
	if !*update {
		assert.Equal(t, want, have, "to rewrite the table %s of %s, run %s with -update", name, path, t.Name())
	} else if want != have {
		require.NoError(t, os.WriteFile(path, []byte(before+start+want+end+after), 0o600))
	}
}

// render returns the rows as Markdown, with their prose from the old table. It also names the rows that have none there.
func render(rows [][]string, old string) (table string, unwritten []string) {
	written := map[string][]string{}
	for line := range strings.Lines(old) {
		written[codeSpan.FindString(line)] = strings.Split(strings.TrimPrefix(line, "|"), "|")
	}
	var b strings.Builder
	for i, row := range rows {
		key, cells := codeSpan.FindString(strings.Join(row, " ")), slices.Clone(row)
		for column, cell := range row {
			if cell != Prose {
				continue
			}
			if cells[column] = ""; column < len(written[key]) {
				cells[column] = strings.TrimSpace(written[key][column])
			}
			if cells[column] == "" {
				unwritten = append(unwritten, key)
			}
		}
		b.WriteString("| " + strings.Join(cells, " | ") + " |\n")
		if i == 0 {
			b.WriteString(strings.Repeat("|---", len(cells)) + "|\n")
		}
	}
	return b.String(), unwritten
}
