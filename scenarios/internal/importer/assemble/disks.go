package assemble

import (
	"path"
	"slices"
	"strings"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios/internal/importer/inventory"
)

const metadataLogDir = "metadata.log.dir"

// logDirs returns a node's log directories, and the setting that names them.
func logDirs(n *inventory.Node) ([]string, *inventory.Entry) {
	for _, name := range []string{"log.dirs", "log.dir"} {
		if e := n.Config.Find(name); e != nil && e.Value != "" {
			dirs := slices.DeleteFunc(strings.Split(e.Value, ","), func(dir string) bool { return strings.TrimSpace(dir) == "" })
			return dirs, e
		}
	}
	return nil, nil
}

func (a *assembler) disksOf(n *inventory.Node) inventory.Number {
	if a.Disks > 0 {
		return inventory.Number{N: a.Disks, From: model.Source{Note: setByFlag}}
	}
	if dirs, e := logDirs(n); n.Disks.N == 0 && len(dirs) > 1 {
		a.Assumef("--set disks=N", "each of a broker's log directories is on a disk of its own")
		return inventory.Number{N: len(dirs), From: e.From}
	}
	return inventory.Number{N: max(n.Disks.N, 1), From: n.Disks.From}
}

func hasMetadataDisk(n *inventory.Node) bool {
	dirs, _ := logDirs(n)
	own := n.Config.Text(metadataLogDir)
	return own != "" && !slices.ContainsFunc(dirs, func(dir string) bool {
		return strings.HasPrefix(path.Clean(own)+"/", path.Clean(strings.TrimSpace(dir))+"/")
	})
}
