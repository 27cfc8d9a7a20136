package assemble

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/model/conf"
	"github.com/kafkasim/kafkasim/scenarios/internal/importer/inventory"
)

// This file parts what the brokers have in common from what each has of its own: settings, release and disks.

func (a *assembler) clusterWide(name string) bool {
	return conf.ClusterWide(name) || name == minISR && a.hasEligibleReplicas()
}

// brokerSettings makes the cluster's config, and leaves each broker the settings in which it differs.
func (a *assembler) brokerSettings() error {
	table := a.table(model.RoleBroker, "")
	defaults := map[string]string{}
	for _, v := range table.Effective(nil) {
		defaults[v.Name] = v.Text
	}
	var merged inventory.Config
	for _, n := range a.all {
		c, err := a.modelled(n.Config, table)
		if err != nil {
			return err
		}
		if n.ControllerOnly {
			c = slices.DeleteFunc(c, func(e inventory.Entry) bool { return !slices.Contains(a.out.ofControllers, e.Name) })
		} else { // in a scenario, metadata.log.dir means that the metadata log has a disk to itself
			c = slices.DeleteFunc(c, func(e inventory.Entry) bool { return e.Name == metadataLogDir && !hasMetadataDisk(n) })
			a.ownSettings[n] = c
		}
		for _, e := range c {
			if other := merged.Find(e.Name); other == nil {
				merged = append(merged, e)
			} else if e.Value != other.Value {
				*other = a.reconcile(*other, e)
			}
		}
	}
	// A broker that leaves a setting out has the default. It can have that in a scenario only if the cluster leaves the setting out too.
	a.configs[cluster] = slices.DeleteFunc(merged, func(e inventory.Entry) bool {
		has := func(n *inventory.Node) bool { return a.ownSettings[n].Find(e.Name) != nil }
		lacks := func(n *inventory.Node) bool { return !has(n) }
		if !slices.ContainsFunc(a.out.brokers, lacks) || !slices.ContainsFunc(a.out.brokers, has) || defaults[e.Name] == e.Value {
			return false
		}
		usual := inventory.Entry{Name: e.Name, Value: cmp.Or(defaults[e.Name], e.Value), From: model.Source{Note: "the default"}}
		return !a.clusterWide(e.Name) || a.reconcile(e, usual).Value != e.Value
	})
	for _, n := range a.out.brokers {
		a.ownSettings[n] = slices.DeleteFunc(a.ownSettings[n], func(e inventory.Entry) bool {
			common := a.configs[cluster].Find(e.Name)
			return a.clusterWide(e.Name) || common != nil && common.Value == e.Value || a.flag(e.Name) != ""
		})
	}
	return nil
}

// reconcile gives the cluster the less durable of two brokers' values, or else the first.
func (a *assembler) reconcile(first, second inventory.Entry) inventory.Entry {
	x, _ := strconv.ParseInt(first.Value, 10, 64) // both are valid, and only numbers are compared
	y, _ := strconv.ParseInt(second.Value, 10, 64)
	weaker := false
	switch first.Name {
	case minISR, inventory.OffsetsReplicas, inventory.TransactionsReplicas, inventory.TransactionsMinISR, defaultReplicas:
		weaker = y < x
	case "log.flush.interval.messages", "log.flush.interval.ms":
		weaker = y > x
	case unclean:
		weaker = second.Value == "true"
	}
	place := first.From
	if weaker {
		first, second = second, first
	}
	if a.clusterWide(first.Name) && a.flag(first.Name) == "" {
		a.Warnf(place, "brokers differ in %s; all are simulated with %s (%s), and none as at %s", first.Name, first.Value, first.From, second.From)
		a.assumeClusterf("--set "+first.Name+"=VALUE", "the nodes differ in %s, and the least durable or else the first value holds for the whole cluster", first.Name)
	}
	return first
}

// ownRelease returns the release of a broker that is newer than the cluster's oldest node.
func (a *assembler) ownRelease(n *inventory.Node) inventory.Entry {
	line, err := conf.Release(n.Release.Value)
	if n.Release.Value == "" || err != nil || line == a.release || a.flag("kafka") != "" {
		return inventory.Entry{}
	}
	return n.Release
}

// sortOf is the same for brokers that are simulated alike, but for their racks.
func (a *assembler) sortOf(n *inventory.Node) string {
	return fmt.Sprint(a.disksOf(n).N, " ", a.ownRelease(n).Value, a.ownSettings[n].Settings())
}

// writeNodes gives the cluster the disks of its first broker, and lists the brokers that differ from the cluster.
func (a *assembler) writeNodes(brokers []*server) error {
	c, usual := &a.scenario.Cluster, a.disksOf(brokers[0].node)
	if usual.N > 1 {
		c.Disks = usual.N
		a.shape(cluster, inventory.KeyDisks, strconv.Itoa(usual.N), usual.From)
	}
	for i, b := range brokers {
		node, place := model.Node{Broker: model.BrokerID(i + 1)}, "nodes/"+strconv.Itoa(i+1)+"/"
		disks, release := a.disksOf(b.node), a.ownRelease(b.node)
		if disks.N > inventory.MaxDisks {
			return inventory.Errorf(disks.From, "a broker has %d log directories; want at most %d, or --set disks=N", disks.N, inventory.MaxDisks)
		}
		if disks.N != usual.N {
			node.Disks = disks.N
			a.shape(cluster, place+"disks", strconv.Itoa(disks.N), cmp.Or(disks.From, b.node.From))
		}
		if node.Kafka = release.Value; node.Kafka != "" {
			a.shape(cluster, place+"kafka", node.Kafka, release.From)
		}
		table := conf.TableOf(model.RoleBroker, "", cmp.Or(node.Kafka, a.release))
		if c.Metadata == model.ZooKeeper && !table.Ignores(inventory.ZooKeeperConnect) {
			return inventory.Errorf(release.From, "this release has no ZooKeeper mode, so the broker cannot join the others; want 3.9 or older, or --set kafka=RELEASE")
		}
		own := slices.DeleteFunc(slices.Clone(a.ownSettings[b.node]), func(e inventory.Entry) bool { return !table.Models(e.Name) })
		for _, e := range own {
			a.shape(cluster, place+"config/"+e.Name, e.Value, e.From)
		}
		if node.Config = own.Settings(); node.Disks > 0 || node.Kafka != "" || len(own) > 0 {
			c.Nodes = append(c.Nodes, node)
		}
	}
	return nil
}
