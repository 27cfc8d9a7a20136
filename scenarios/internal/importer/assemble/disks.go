package assemble

import (
	"cmp"
	"path"
	"slices"
	"strconv"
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

// writeDisks gives the cluster the disks of its first broker, and lists the brokers that have another number.
func (a *assembler) writeDisks(brokers []*server) error {
	c, usual := &a.scenario.Cluster, a.disksOf(brokers[0].node)
	if usual.N > 1 {
		c.Disks = usual.N
		a.shape(cluster, inventory.KeyDisks, strconv.Itoa(usual.N), usual.From)
	}
	for i, b := range brokers {
		own := a.disksOf(b.node)
		if own.N > inventory.MaxDisks {
			return inventory.Errorf(own.From, "a broker has %d log directories; want at most %d, or --set disks=N", own.N, inventory.MaxDisks)
		}
		if own.N != usual.N {
			c.Nodes = append(c.Nodes, model.Node{Broker: model.BrokerID(i + 1), Disks: own.N})
			a.shape(cluster, "nodes/"+strconv.Itoa(i+1)+"/disks", strconv.Itoa(own.N), cmp.Or(own.From, b.node.From))
		}
	}
	// In a scenario the setting means that the metadata log has a disk to itself.
	if slices.ContainsFunc(brokers, func(b *server) bool { return !hasMetadataDisk(b.node) }) {
		a.configs[cluster] = slices.DeleteFunc(a.configs[cluster], func(e inventory.Entry) bool { return e.Name == metadataLogDir })
	}
	return nil
}

func hasMetadataDisk(n *inventory.Node) bool {
	dirs, _ := logDirs(n)
	own := n.Config.Text(metadataLogDir)
	return own != "" && !slices.ContainsFunc(dirs, func(dir string) bool {
		return strings.HasPrefix(path.Clean(own)+"/", path.Clean(strings.TrimSpace(dir))+"/")
	})
}
