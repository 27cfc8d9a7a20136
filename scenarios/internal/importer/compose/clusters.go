package compose

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios/internal/importer/inventory"
)

// This file tells the clusters of one project apart, as when it has a source and a target for MirrorMaker.

// member is what a Kafka service says of the cluster that it belongs to.
type member struct {
	service, clusterID, chroot string
	metadata                   []string // the host and port of each controller or ZooKeeper server
}

func newMember(service string, variables []variable, c inventory.Config, fill func(variable) inventory.Entry) member {
	m := member{service: service, chroot: c.Chroot()}
	for _, v := range variables {
		if slices.Contains([]string{"CLUSTER_ID", "KAFKA_CLUSTER_ID", "KAFKA_KRAFT_CLUSTER_ID"}, strings.ToUpper(v.Name)) {
			if e := fill(v); e.Problem == nil {
				m.clusterID = inventory.Unquote(e.Value)
			}
		}
	}
	for _, server := range slices.Concat(c.Servers(inventory.QuorumVoters), c.Servers(inventory.QuorumBootstrap), c.Servers(inventory.ZooKeeperConnect)) {
		host, port, _ := strings.Cut(server, ":")
		if host == "localhost" || host == "127.0.0.1" { // each container is its own localhost
			host = strings.ToLower(service)
		}
		m.metadata = append(m.metadata, host+":"+port)
	}
	return m
}

// joins reports whether two services are known to be of one cluster. The ids decide where both have one.
func (m member) joins(other member) bool {
	if m.clusterID != "" && other.clusterID != "" && m.clusterID != other.clusterID {
		return false
	}
	if len(m.metadata) == 0 || len(other.metadata) == 0 {
		return m.clusterID != "" && m.clusterID == other.clusterID
	}
	return m.chroot == other.chroot && slices.ContainsFunc(m.metadata, func(server string) bool { return slices.Contains(other.metadata, server) })
}

// clustersOf groups the members. Those that say nothing of their cluster are in no group, and count for any.
func clustersOf(members []member) (clusters [][]member) {
	for _, m := range members {
		if m.clusterID == "" && len(m.metadata) == 0 {
			continue
		}
		var joined []member
		clusters = slices.DeleteFunc(clusters, func(cluster []member) bool {
			same := slices.ContainsFunc(cluster, m.joins)
			if same {
				joined = append(joined, cluster...)
			}
			return same
		})
		clusters = append(clusters, append(joined, m))
	}
	return clusters
}

// oneCluster leaves out the services of the clusters that are not meant. It reads the project once to find them.
func (p *project) oneCluster(services []service, file string) ([]service, error) {
	trial := *p
	trial.Inventory, trial.envFiles = inventory.New(p.Options), maps.Clone(p.envFiles) // a file is reported when it is first read
	for _, s := range services {
		if err := trial.addService(s); err != nil && p.Cluster == "" {
			return nil, err
		}
	}
	clusters, names := clustersOf(trial.members), []string(nil)
	for _, cluster := range clusters {
		names = append(names, cluster[0].service)
	}
	slices.Sort(names)
	isMeant := func(m member) bool { return m.service == p.Cluster }
	meant := slices.IndexFunc(clusters, func(cluster []member) bool { return slices.ContainsFunc(cluster, isMeant) })
	switch whole := (model.Source{File: file}); {
	case len(clusters) < 2 && (p.Cluster == "" || slices.ContainsFunc(trial.members, isMeant)):
		return services, nil
	case p.Cluster == "":
		return nil, inventory.Errorf(whole, "the services form %d clusters, with different cluster ids, voters or ZooKeeper servers; "+
			"want --cluster NAME, with a service of the one to read: %s", len(clusters), inventory.ListSome(names))
	case meant < 0:
		return nil, inventory.Errorf(whole, "--cluster is %q; want a service of the cluster to read: %s", p.Cluster, cmp.Or(inventory.ListSome(names), "any broker"))
	}
	ours, others := clusters[meant], slices.Concat(slices.Delete(slices.Clone(clusters), meant, meant+1)...)
	return slices.DeleteFunc(services, func(s service) bool {
		foreign := p.serves(s, others) && !p.serves(s, ours)
		if foreign {
			p.LeaveOutf("service %s, which belongs to another cluster", s.name)
		}
		return foreign
	}), nil
}

// serves reports whether a service is one of some members or their ZooKeeper server, or runs a tool against them.
func (p *project) serves(s service, members []member) bool {
	command := p.command(s).Value
	return slices.ContainsFunc(members, func(m member) bool {
		return m.service == s.name || toolCommand.MatchString(command) && strings.Contains(strings.ReplaceAll(command, "=", " "), " "+m.service+":") ||
			p.isZooKeeper(s) && slices.ContainsFunc(m.metadata, func(server string) bool { return strings.HasPrefix(server, strings.ToLower(s.name)+":") })
	})
}
