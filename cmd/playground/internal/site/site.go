// Package site builds the playground's files: the page, and the simulator as WebAssembly. It needs Go and this module's source.
package site

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed web
var web embed.FS

const wasmPackage = "github.com/kafkasim/kafkasim/cmd/playground/internal/wasm"

// Files is a site's contents by name. It has no folders.
type Files map[string][]byte

// Build compiles the simulator, and returns the whole site. The working directory must be in this module, or in one that requires it.
func Build(ctx context.Context) (Files, error) {
	scratch, err := os.MkdirTemp("", "kafkasim-playground")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }() // a leftover in the temporary directory harms nothing
	binary := filepath.Join(scratch, "kafkasim.wasm")
	if _, err := runGo(ctx, "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, wasmPackage); err != nil {
		return nil, fmt.Errorf("%w\nThe playground is built from source, so run this command in a clone of kafkasim", err)
	}
	wasm, err := os.ReadFile(binary)
	if err != nil {
		return nil, err
	}
	// The script that connects a Go program to JavaScript must be that of the compiler's own release.
	root, err := runGo(ctx, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	runtime, err := os.ReadFile(filepath.Join(root, "lib", "wasm", "wasm_exec.js"))
	if err != nil {
		return nil, err
	}
	return assemble(wasm, runtime)
}

func runGo(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm", "CGO_ENABLED=0")
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, strings.TrimSpace(stderr.String()))
	}
	return strings.TrimSpace(string(out)), nil
}

// assemble joins the page's files to the simulator.
func assemble(wasm, runtime []byte) (Files, error) {
	files := Files{}
	entries, err := fs.ReadDir(web, "web")
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if files[entry.Name()], err = web.ReadFile("web/" + entry.Name()); err != nil {
			return nil, err
		}
	}
	// The worker is one script, which the page keeps in memory. So a new worker needs no network.
	files["worker.js"] = slices.Concat(runtime, files["worker-files.js"], files["worker.js"])
	delete(files, "worker-files.js")

	// The page decompresses the simulator itself, and no host has to know its type. A name that
	// ended in .gz would make some hosts declare an encoding, and the browser would then decompress it first.
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	if _, err := zip.Write(wasm); err != nil {
		return nil, err
	}
	if err := zip.Close(); err != nil {
		return nil, err
	}
	files["simulator.bin"] = packed.Bytes()

	// A browser installs a service worker again only if its text has changed, so the text names the site's contents.
	version := sha256.New()
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		fmt.Fprintf(version, "%s %x\n", name, sha256.Sum256(files[name]))
	}
	build, err := json.Marshal(map[string]any{"version": fmt.Sprintf("%.8x", version.Sum(nil)), "files": names})
	if err != nil {
		return nil, err
	}
	files["offline.js"] = slices.Concat([]byte("const BUILD = "), build, []byte(";\n"), files["offline.js"])
	files["index.html"] = bytes.ReplaceAll(files["index.html"], []byte("SIMULATOR_BYTES"), fmt.Append(nil, packed.Len()))
	return files, nil
}
