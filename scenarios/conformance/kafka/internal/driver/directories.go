//go:build linux

package driver

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/kafkasim/kafkasim/model"
)

// strikeDirectory applies disk-error or wipe to one log directory, by a marker that fsyncs.c looks for.
func (r *run) strikeDirectory(verb model.Verb, m *machine, dir string) (mend func(), err error) {
	if verb == model.Wipe {
		return m.destroyDirectory(dir)
	}
	marker := dir + ".failing"
	r.failing[dir]++
	return func() {
		if r.failing[dir]--; r.failing[dir] > 0 {
			return
		}
		if err := os.Remove(marker); err != nil {
			r.fail(err)
		}
		// Kafka leaves a directory offline until it restarts, so the model's operator restarts it.
		if m.gaveUp(dir) {
			m.restart()
		}
	}, os.WriteFile(marker, nil, 0o600)
}

// destroyDirectory makes every write fail. replace restarts the broker with an empty directory, which Node.java formats.
func (m *machine) destroyDirectory(dir string) (replace func(), err error) {
	marker := dir + ".dead"
	empty := func() error {
		if err := os.Remove(marker); !errors.Is(err, fs.ErrNotExist) { // another fault's end may have replaced it
			return errors.Join(err, m.disk.empty(dir))
		}
		return nil
	}
	return func() {
		m.update(func() { m.beforeStart = append(m.beforeStart, empty) })
		m.restart()
	}, os.WriteFile(marker, nil, 0o600)
}

// noteOfflineDirectory reads a line of a broker's log.
func (m *machine) noteOfflineDirectory(line string) {
	if _, dir, found := strings.Cut(line, "Stopping serving logs in dir "); found {
		m.update(func() { m.offline = append(m.offline, dir) })
	}
}

func (m *machine) gaveUp(dir string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Contains(m.offline, dir)
}
