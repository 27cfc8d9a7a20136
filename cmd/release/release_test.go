package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// fakeGo stands in for a compiler that would take minutes. Each binary that it makes is this test's own.
type fakeGo struct {
	calls  []string
	failOn string
}

func (f *fakeGo) run(_ context.Context, env []string, args ...string) error {
	f.calls = append(f.calls, strings.Join(slices.Concat(env, args), " "))
	if slices.Contains(env, f.failOn) {
		return errors.New("it does not compile")
	}
	if args[0] == "run" {
		site := args[len(args)-1]
		return errors.Join(os.Mkdir(site, 0o755), os.WriteFile(filepath.Join(site, "index.html"), []byte("the page"), 0o644))
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	data, err := os.ReadFile(self)
	return errors.Join(err, os.WriteFile(args[slices.Index(args, "-o")+1], data, 0o755))
}

func (f *fakeGo) release(args ...string) (string, error) {
	var out strings.Builder
	cmd := command(f.run)
	cmd.SetOut(&out)
	cmd.SetArgs(args)
	err := cmd.Execute()
	return out.String(), err
}

func TestAReleaseHasEveryPartWithItsChecksum(t *testing.T) {
	dir, compiler := filepath.Join(t.TempDir(), "new", "dist"), &fakeGo{}
	said, err := compiler.release("--out", dir)
	require.NoError(t, err)
	assert.Contains(t, said, "Go found no commit")

	want := ""
	for _, name := range []string{
		"kafkasim-darwin-amd64", "kafkasim-darwin-arm64", "kafkasim-linux-amd64", "kafkasim-linux-arm64",
		"kafkasim-windows-amd64.exe", "kafkasim-windows-arm64.exe", "playground/index.html",
	} {
		data, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		want += fmt.Sprintf("%x  %s\n", sha256.Sum256(data), name)
	}
	listed, err := os.ReadFile(filepath.Join(dir, "SHA256SUMS"))
	require.NoError(t, err)
	assert.Equal(t, want, string(listed))
	for _, call := range compiler.calls[:6] {
		assert.Regexp(t, `^CGO_ENABLED=0 GOOS=(\w+) GOARCH=(\w+) .* build -trimpath -buildvcs=auto .*/cmd/kafkasim$`, call)
	}
	assert.Regexp(t, `GOOS=windows GOARCH=arm64 .*kafkasim-windows-arm64\.exe`, compiler.calls[5])
}

func TestAFailedReleaseLeavesNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "dist")
	_, err := (&fakeGo{failOn: "GOOS=darwin"}).release("--out", dir, "--only", "playground,darwin/arm64")
	require.EqualError(t, err, "darwin/arm64: it does not compile")
	assert.NoDirExists(t, dir)
}

func TestMistakesShowBeforeAnyBuild(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "notes.txt")
	require.NoError(t, os.WriteFile(file, []byte("mine"), 0o600))
	for want, args := range map[string][]string{
		"is not empty":         {"--out", dir},
		"notes.txt":            {"--out", file},
		"--out is empty":       {"--out", ""},
		`--only is "plan9/386`: {"--only", "plan9/386"},
		`--only is ""`:         {"--only", ""},
	} {
		compiler := &fakeGo{}
		_, err := compiler.release(args...)
		assert.ErrorContains(t, err, want)
		assert.Empty(t, compiler.calls)
	}
	assert.FileExists(t, file)
}
