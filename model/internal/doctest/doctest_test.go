package doctest

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRenderTakesOnlyProseFromThePage(t *testing.T) {
	const old = "| Verb | Meaning | Options |\n|---|---|---|\n| `gone` | Removed | |\n| `kill` | Like `stop`, but at once | stale |\n"
	table, unwritten := render([][]string{{"Verb", "Meaning", "Options"}, {"`kill`", Prose, "`for`"}, {"`stop`", Prose, ""}}, old)
	require.Equal(t, "| Verb | Meaning | Options |\n|---|---|---|\n| `kill` | Like `stop`, but at once | `for` |\n| `stop` |  |  |\n", table)
	require.Equal(t, []string{"`stop`"}, unwritten)
}
