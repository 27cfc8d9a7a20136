//go:build linux

package driver

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPowerLossKeepsWhatWasSynced(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a disk")
	d := disk{dirs: []string{t.TempDir(), dir}, journal: filepath.Join(t.TempDir(), "journal")}
	require.NoError(t, os.Mkdir(dir, 0o700))
	want := map[string]int64{"never.log": 0, "twice.log": 60, "cut.log": 20, "other.index": 100}
	for name := range want {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), make([]byte, 100), 0o600))
	}
	journal := "cut 1 50 DIR/never.log\nsync 2 30 DIR/twice.log\nsync 3 60 DIR/twice.log\nsync 4 80 DIR/cut.log\ncut 5 20 DIR/cut.log\n"
	require.NoError(t, os.WriteFile(d.journal, []byte(strings.ReplaceAll(journal, "DIR", dir)), 0o600))

	require.NoError(t, d.dropUnsynced())
	for name, size := range want {
		info, err := os.Stat(filepath.Join(dir, name))
		require.NoError(t, err)
		assert.Equal(t, size, info.Size(), name)
	}
}

func TestAReplacedDiskHasNothingSynced(t *testing.T) {
	kept := filepath.Join(t.TempDir(), "broker-1")
	replaced := kept + "-disk-2"
	d := disk{dirs: []string{kept, replaced}, journal: filepath.Join(t.TempDir(), "journal")}
	fill := func(dir string) {
		require.NoError(t, os.Mkdir(dir, 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, "a.log"), make([]byte, 100), 0o600))
	}
	fill(kept)
	fill(replaced)
	require.NoError(t, os.WriteFile(d.journal, []byte("sync 1 60 "+kept+"/a.log\nsync 2 60 "+replaced+"/a.log\n"), 0o600))

	require.NoError(t, d.empty(replaced))
	fill(replaced)
	require.NoError(t, d.dropUnsynced())
	for dir, size := range map[string]int64{kept: 60, replaced: 0} {
		info, err := os.Stat(filepath.Join(dir, "a.log"))
		require.NoError(t, err)
		assert.Equal(t, size, info.Size(), dir)
	}
}
