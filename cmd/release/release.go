package main

import (
	"context"
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
)

const (
	module     = "github.com/kafkasim/kafkasim"
	playground = "playground"
	checksums  = "SHA256SUMS"
)

func parts() []string {
	return []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64", playground}
}

// goCommand runs the go command, with some variables added to its environment.
type goCommand func(ctx context.Context, env []string, args ...string) error

func runGo(ctx context.Context, env []string, args ...string) error {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Env = append(os.Environ(), env...)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go %s: %w\n%s", args[0], err, strings.TrimSpace(string(out)))
	}
	return nil
}

// release writes nothing into out until every part is built. It builds outside the tree, since
// Go would take a new file in the tree for an uncommitted change, and say so in each later binary.
func release(ctx context.Context, run goCommand, chosen []string, out string, log io.Writer) error {
	if err := checkInput(chosen, out); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "kafkasim-release")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }() // a leftover in the temporary directory harms nothing
	caveat := ""
	for _, part := range chosen {
		fmt.Fprintln(log, "Building", part)
		if part == playground {
			err = run(ctx, nil, "run", module+"/cmd/playground", "--out", filepath.Join(scratch, playground))
		} else {
			caveat, err = buildBinary(ctx, run, part, scratch)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", part, err)
		}
	}
	if err := writeChecksums(scratch); err != nil {
		return err
	}
	if err := os.CopyFS(out, os.DirFS(scratch)); err != nil {
		return err
	}
	fmt.Fprintf(log, "The release is in %s.\n%s", out, caveat)
	return nil
}

func checkInput(chosen []string, out string) error {
	if len(chosen) == 0 || slices.ContainsFunc(chosen, func(part string) bool { return !slices.Contains(parts(), part) }) {
		return fmt.Errorf("--only is %q; want some of %s", strings.Join(chosen, ","), strings.Join(parts(), ", "))
	}
	if out == "" {
		return errors.New("--out is empty; want a directory")
	}
	entries, err := os.ReadDir(out)
	if len(entries) > 0 {
		return fmt.Errorf("%s is not empty; remove it, or give another directory with --out", out)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// buildBinary returns a warning if the binary's --version does not name a commit alone.
func buildBinary(ctx context.Context, run goCommand, platform, dir string) (caveat string, err error) {
	system, processor, _ := strings.Cut(platform, "/")
	binary := filepath.Join(dir, "kafkasim-"+system+"-"+processor)
	if system == "windows" {
		binary += ".exe"
	}
	// The last two keep the builder's own settings from asking more of a user's processor.
	env := []string{"CGO_ENABLED=0", "GOOS=" + system, "GOARCH=" + processor, "GOAMD64=v1", "GOARM64=v8.0"}
	// GOFLAGS can turn off the stamp of the commit, which --version prints.
	if err := run(ctx, env, "build", "-trimpath", "-buildvcs=auto", "-ldflags=-s -w", "-o", binary, module+"/cmd/kafkasim"); err != nil {
		return "", err
	}
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		return "", err
	}
	switch {
	case slices.Contains(info.Settings, debug.BuildSetting{Key: "vcs.modified", Value: "false"}):
		return "", nil
	case slices.Contains(info.Settings, debug.BuildSetting{Key: "vcs.modified", Value: "true"}):
		return "Warning: the tree has uncommitted changes, and each binary's --version says so.\n", nil
	}
	return "Warning: Go found no commit, and each binary's --version says so. Build a release in a git clone, and not in a worktree or an archive.\n", nil
}

// writeChecksums lists every file below a directory, in the form that sha256sum --check reads.
func writeChecksums(dir string) error {
	var list []byte
	files := os.DirFS(dir)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(files, name)
		list = fmt.Appendf(list, "%x  %s\n", sha256.Sum256(data), name)
		return err
	})
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, checksums), list, 0o644)
}
