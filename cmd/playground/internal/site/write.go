package site

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2/maybe"
)

// manifestName lists the checksum of each file that Write has put in a directory, as sha256sum does.
const manifestName = "playground.sha256"

// Write puts the site in a directory, which it makes if need be. It replaces only files that it wrote itself and that
// nobody has changed since. If any other file is in the way, it writes nothing.
func (files Files) Write(dir string) error {
	manifest := filepath.Join(dir, manifestName)
	earlier, err := os.ReadFile(manifest)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	const header = "# The files of the kafkasim playground.\n"
	if err == nil && !strings.HasPrefix(string(earlier), header) {
		return inTheWay(manifest)
	}
	names, listed := slices.Sorted(maps.Keys(files)), header
	for _, name := range names {
		listed += manifestLine(name, files[name])
	}
	for _, name := range names {
		path := filepath.Join(dir, name)
		info, err := os.Lstat(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		} else if !info.Mode().IsRegular() {
			return inTheWay(path)
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		// A file that is new already is left from a write that was interrupted.
		if !strings.Contains(string(earlier)+listed, manifestLine(name, data)) {
			return inTheWay(path)
		}
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, name := range names {
		if err := maybe.WriteFile(filepath.Join(dir, name), files[name], 0o644); err != nil {
			return err
		}
	}
	return maybe.WriteFile(manifest, []byte(listed), 0o644)
}

func manifestLine(name string, data []byte) string {
	return fmt.Sprintf("%x  %s\n", sha256.Sum256(data), name)
}

func inTheWay(path string) error {
	return fmt.Errorf("%s is not the playground's own file, or has been changed, so nothing was written; move it, or give another directory", path)
}
