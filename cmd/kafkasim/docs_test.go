package main

// These tests follow the README, the tutorial and the guides as a reader would. Each page gets one shell, which starts in the clone.
//
//   - A block whose first line is a comment with only a file's name is written to that file.
//   - Any other sh block holds commands. Each must exit with 0, unless it ends in a comment such as "# exits with 1".
//   - A text block is what the last command that ran must print, where "..." stands for any text and spacing is ignored.
//   - Code in a sentence is a command too, if it is kafkasim or go with at least two arguments.

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// notRun has the commands that the pages show and this test leaves out. Each names the file through which CI runs
// that command or one like it, and a text that shows that the file still does.
var notRun = map[string]struct{ reason, file, text string }{
	"go test ./...": {"it would start this test again", ".ci/run", "step go test ./..."},
	"go run ./cmd/playground": {
		"it compiles everything again, for browsers",
		"scenarios/conformance/browser/playground_visit_test.go", `"run", "./cmd/playground"`,
	},
	"pytest":                                 {"it needs Python", ".ci/examples", `pytest" --quiet`},
	"kafkasim compare --svg docs/matrix.svg": {"it would write in the clone", "cmd/kafkasim/docs_test.go", "t.Run(\"matrix.svg\""},
}

// standardMatrix takes half a minute of processor time, so its one run also draws the README's picture.
const standardMatrix = "go run ./cmd/kafkasim compare"

func TestThePagesCanBeFollowed(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil || testing.Short() {
		t.Skip("it needs a shell, and is too slow for -short")
	}
	// A reader's module needs the go.mod files of more modules than a build of this one does. Nothing after this uses the network.
	out, err := exec.CommandContext(t.Context(), "go", "mod", "download").CombinedOutput()
	require.NoError(t, err, string(out))

	for name, steps := range pagesToFollow(t) {
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			follow(t, steps)
		})
	}
}

func TestCommandsThatAreNotRunAreRunElsewhere(t *testing.T) {
	var shown []string
	for _, steps := range pagesToFollow(t) {
		for _, step := range steps {
			shown = append(shown, step.command)
		}
	}
	assert.Contains(t, shown, standardMatrix)
	for command, elsewhere := range notRun {
		assert.Contains(t, shown, command, "no page shows it, so take it out of notRun")
		assert.True(t, strings.Contains(readFromClone(t, elsewhere.file), elsewhere.text),
			"%q is left out because %s, and %s no longer has %q", command, elsewhere.reason, elsewhere.file, elsewhere.text)
	}
}

func TestTheIndexListsEveryPage(t *testing.T) {
	pages := readPages(t, os.DirFS("../../docs"))
	require.Contains(t, pages, "README.md")
	listed := []string{"README.md"}
	for _, link := range pages["README.md"].links {
		listed = append(listed, link.Path)
	}
	for name := range pages {
		assert.True(t, slices.Contains(listed, name), "docs/README.md does not list %s", name)
	}
}

func TestStepsOfAPage(t *testing.T) {
	page := "Run `kafkasim list --detail`, and not `kafkasim check` or `acks = 1`.\n\n" +
		"```yaml\n# a.yaml\nversion: 1\n```\n```yaml\n# only an example\n```\n" +
		"```sh\none \\\n  two    # exits with 3\ncat <<'END'\nx\nEND\n```\n```text\nx\n```\n"
	steps, err := stepsOf([]byte(page))
	require.NoError(t, err)
	assert.Equal(t, []step{
		{command: "kafkasim list --detail", exit: "0"},
		{file: "a.yaml", text: "# a.yaml\nversion: 1\n"},
		{command: "one \\\n  two", exit: "3"},
		{command: "cat <<'END'\nx\nEND", exit: "0"},
		{text: "x\n"},
	}, steps)

	for _, language := range []string{"", "console", "bash"} {
		_, err = stepsOf([]byte("```" + language + "\nkafkasim list\n```\n"))
		assert.ErrorContains(t, err, "want sh for commands")
	}
	assert.Regexp(t, outputPattern("1 (a)\n ... c\n"), words("1   (a) b\nc"))
	assert.NotRegexp(t, outputPattern("1 (a) ..."), words("21 (a) b"))
	assert.NotRegexp(t, outputPattern("1 (a)"), words("1 (a) b"))
}

// A step is a command with its exit code, a file with its text, or only text, which is a command's output.
type step struct{ command, exit, file, text string }

var (
	fileComment     = regexp.MustCompile(`^(?:#|//) (\S+\.\w+)\n`)
	commandInBlock  = regexp.MustCompile(`(?m)^(?:.*<<'END'\n(?s:.*?)\nEND|(?:.*\\\n)*.+)$`)
	commandInText   = regexp.MustCompile(`^(?:kafkasim|go) \S+ \S`)
	exitComment     = regexp.MustCompile(`# exits with (\d+)$`)
	trailingComment = regexp.MustCompile(` +# .*$`)
)

func pagesToFollow(t *testing.T) map[string][]step {
	t.Helper()
	guides, err := filepath.Glob("../../docs/guides/*.md")
	require.NoError(t, err)
	require.NotEmpty(t, guides)
	names := []string{"README.md", "docs/tutorial.md"}
	for _, guide := range guides {
		names = append(names, "docs/guides/"+filepath.Base(guide))
	}
	pages := map[string][]step{}
	for _, name := range names {
		pages[name], err = stepsOf([]byte(readFromClone(t, name)))
		require.NoError(t, err, name)
		require.NotEmpty(t, pages[name], name)
	}
	return pages
}

func readFromClone(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("../..", name))
	require.NoError(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func stepsOf(source []byte) (steps []step, err error) {
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	err = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.CodeSpan:
			if code := words(plainText(node, source)); commandInText.MatchString(code) {
				steps = append(steps, step{command: code, exit: "0"})
			}
		case *ast.FencedCodeBlock:
			more, err := stepsOfBlock(string(node.Language(source)), string(node.Lines().Value(source)))
			steps = append(steps, more...)
			return ast.WalkContinue, err
		case *ast.CodeBlock:
			_, err := stepsOfBlock("", string(node.Lines().Value(source)))
			return ast.WalkStop, err
		}
		return ast.WalkContinue, nil
	})
	return steps, err
}

func stepsOfBlock(language, block string) (steps []step, err error) {
	if file := fileComment.FindStringSubmatch(block); file != nil {
		return []step{{file: file[1], text: block}}, nil
	}
	switch language {
	case "text":
		return []step{{text: block}}, nil
	case "sh":
		for _, command := range commandInBlock.FindAllString(block, -1) {
			exit := "0"
			if comment := exitComment.FindStringSubmatch(command); comment != nil {
				exit = comment[1]
			}
			steps = append(steps, step{command: trailingComment.ReplaceAllString(command, ""), exit: exit})
		}
		return steps, nil
	case "go", "java", "properties", "python", "yaml":
		return nil, nil
	}
	return nil, fmt.Errorf("the block %q is marked %q; want sh for commands, text for their output, or a file's language", block, language)
}

func follow(t *testing.T, steps []step) {
	clone, err := filepath.Abs("../..")
	require.NoError(t, err)
	before := namesIn(t, clone)
	sh := startShell(t, clone)
	if !slices.ContainsFunc(steps, func(s step) bool { return s.command == "clone=$PWD" || s.command == standardMatrix }) {
		sh.run(t, `cd "$(mktemp -d)"`) // such a page needs no clone
	}

	var last, printed string
	for _, step := range steps {
		_, leftOut := notRun[step.command]
		switch {
		case leftOut:
		case step.file != "":
			require.NotEqual(t, clone, sh.dir, "%s would be written in the clone", step.file)
			require.NoError(t, os.WriteFile(filepath.Join(sh.dir, step.file), []byte(step.text), 0o600))
		case step.command == "":
			assert.True(t, outputPattern(step.text).MatchString(words(printed)), "%s printed:\n%s\nThe page shows:\n%s", last, printed, step.text)
		default:
			last, printed = step.command, sh.carryOut(t, step)
		}
	}
	assert.Equal(t, before, namesIn(t, clone), "the page's commands must leave no file in the clone")
}

func namesIn(t *testing.T, dir string) []string {
	t.Helper()
	names, err := filepath.Glob(filepath.Join(dir, "*"))
	require.NoError(t, err)
	return names
}

func words(s string) string { return strings.Join(strings.Fields(s), " ") }

func outputPattern(shown string) *regexp.Regexp {
	parts := strings.Split(shown, "...")
	for i, part := range parts {
		parts[i] = regexp.QuoteMeta(words(part))
	}
	return regexp.MustCompile("^" + strings.Join(parts, ".*") + "$")
}

// A shell keeps its directory and variables from one command to the next.
type shell struct {
	env []string
	dir string
	in  io.Writer
	out *bufio.Reader
}

// startShell gives the shell its own directories for temporary files and for go install. Until a page has installed the command,
// kafkasim is this test's own program, which TestMain has put on the PATH.
func startShell(t *testing.T, dir string) *shell {
	t.Helper()
	bin := t.TempDir()
	sh := &shell{dir: dir, env: append(os.Environ(), "PWD="+dir, "TMPDIR="+t.TempDir(), "GOBIN="+bin,
		"PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"), "GOPROXY=off", "GOSUMDB=off", "GOWORK=off")}
	cmd := sh.command(t, "exec sh 2>&1")
	in, err := cmd.StdinPipe()
	require.NoError(t, err)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the end of the test's context has killed it
	sh.in, sh.out = in, bufio.NewReader(out)
	return sh
}

func (sh *shell) command(t *testing.T, script string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "sh", "-c", script)
	cmd.Dir, cmd.Env = sh.dir, sh.env
	return cmd
}

func (sh *shell) carryOut(t *testing.T, s step) string {
	t.Helper()
	if strings.HasPrefix(s.command, "kafkasim serve ") {
		return sh.serve(t, s.command)
	}
	command, picture := s.command, filepath.Join(t.TempDir(), "matrix.svg")
	if s.command == standardMatrix {
		command += " --svg '" + picture + "'"
	}
	printed, exit := sh.run(t, command)
	require.Equal(t, s.exit, exit, "the exit code of %s, which printed:\n%s", command, printed)
	if s.command == standardMatrix {
		t.Run("matrix.svg", func(t *testing.T) {
			drawn, err := os.ReadFile(picture)
			require.NoError(t, err)
			assert.True(t, string(drawn) == readFromClone(t, "docs/matrix.svg"), "run: %s --svg docs/matrix.svg", standardMatrix)
		})
	}
	return printed
}

// run returns what a command printed on both outputs, and its exit code.
func (sh *shell) run(t *testing.T, command string) (printed, exit string) {
	t.Helper()
	const mark = "end-of-the-command "
	_, err := fmt.Fprintf(sh.in, "{ %s\n} </dev/null\nprintf '\\n%s%%s %%s\\n' $? \"$PWD\"\n", command, mark)
	require.NoError(t, err)
	printed, rest := readUntil(t, sh.out, mark)
	exit, sh.dir, _ = strings.Cut(rest, " ")
	return printed, exit
}

// serve starts a server, waits until it is ready, and stops it. It returns what the server had printed by then.
func (sh *shell) serve(t *testing.T, command string) string {
	t.Helper()
	const ready = "Control: "
	require.Contains(t, command, "--listen :0 --control :0", "a fixed port may be taken")
	cmd := sh.command(t, "exec "+command+" 2>&1")
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	printed, address := readUntil(t, bufio.NewReader(out), ready)
	require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
	_, err = io.Copy(io.Discard, out)
	require.NoError(t, err)
	require.NoError(t, cmd.Wait(), command)
	return printed + ready + address
}

// readUntil reads up to a line that has the prefix. It returns the lines before it, and the rest of that line.
func readUntil(t *testing.T, r *bufio.Reader, prefix string) (before, rest string) {
	t.Helper()
	var lines strings.Builder
	for {
		line, err := r.ReadString('\n')
		require.NoError(t, err, "the output ended early:\n%s%s", &lines, line)
		if rest, found := strings.CutPrefix(line, prefix); found {
			return lines.String(), strings.TrimSuffix(rest, "\n")
		}
		lines.WriteString(line)
	}
}
