package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/cmd/playground/internal/site"
)

// The browser tests in scenarios/conformance use the real site. These need only some files.
func execute(ctx context.Context, page string, out io.Writer, args ...string) error {
	cmd := command(func(context.Context) (site.Files, error) {
		return site.Files{"index.html": []byte(page), "main.js": []byte("// " + page)}, nil
	})
	cmd.SetOut(out)
	cmd.SetErr(io.Discard)
	cmd.SetArgs(args)
	return cmd.ExecuteContext(ctx)
}

func TestItServesTheSiteOnLoopback(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	said, out := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		ended <- execute(ctx, "the page", out, "--port", "0")
		_ = out.Close()
	}()
	line, err := bufio.NewReader(said).ReadString('\n')
	require.NoError(t, err)
	address := regexp.MustCompile(`http://127\.0\.0\.1:(\d+)/`).FindStringSubmatch(line)
	require.NotNil(t, address, line)

	for path, want := range map[string]string{"": "200 OK text/html", "main.js": "200 OK text/javascript", "main.go": "404 Not Found text/plain"} {
		response, err := http.Get(address[0] + path)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Equal(t, want+"; charset=utf-8", response.Status+" "+response.Header.Get("Content-Type"))
	}
	assert.ErrorContains(t, execute(ctx, "", io.Discard, "--port", address[1]), "choose another port with --port")
	stop()
	assert.NoError(t, <-ended)
}

func TestOutReplacesOnlyItsOwnFiles(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "site")
	write := func(page string) error { return execute(t.Context(), page, io.Discard, "--out", dir) }
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		return string(data)
	}
	require.NoError(t, write("first"))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "notes.txt"), []byte("mine"), 0o600))
	require.NoError(t, write("second"))
	assert.Equal(t, []string{"second", "mine"}, []string{read("index.html"), read("notes.txt")})

	require.NoError(t, os.WriteFile(filepath.Join(dir, "main.js"), []byte("my change"), 0o600))
	assert.ErrorContains(t, write("third"), "main.js is not the playground's own file")
	assert.Equal(t, []string{"second", "my change"}, []string{read("index.html"), read("main.js")})

	for _, name := range []string{"index.html", "playground.sha256"} {
		dir = t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte("mine"), 0o600))
		assert.ErrorContains(t, write("first"), "nothing was written")
		assert.Equal(t, "mine", read(name))
		assert.NoFileExists(t, filepath.Join(dir, "main.js"))
	}
	assert.ErrorContains(t, execute(t.Context(), "", io.Discard, "--out", ""), "want a directory")
}
