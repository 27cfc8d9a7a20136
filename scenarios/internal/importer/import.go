// Package importer makes a scenario of the files that describe a real Kafka deployment.
// It tells each file's format, has the package of that format add the file to an inventory, and
// has package assemble make the scenario.
//
// No secret leaves the importer. The only values that leave are names, and the values of modelled
// settings that passed validation. No message quotes a value or a line.
package importer

import (
	"context"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios/internal/importer/admin"
	"github.com/kafkasim/kafkasim/scenarios/internal/importer/assemble"
	"github.com/kafkasim/kafkasim/scenarios/internal/importer/describe"
	"github.com/kafkasim/kafkasim/scenarios/internal/importer/inventory"
	"github.com/kafkasim/kafkasim/scenarios/internal/input"
)

// Options has the fields of scenarios.ImportOptions, which documents them.
type Options struct {
	BrokerConfig, ProducerConfig, ConsumerConfig string
	Set                                          []string
	Topics                                       []string
	Client                                       model.Client
	Cluster                                      string
	SpringProfiles                               []string
	Storage                                      model.Storage
	Racks                                        int
	LookupEnv                                    func(name string) (string, bool)
	BootstrapServer, CommandConfig               string
}

func (o Options) configFiles() []input.ConfigFile {
	return input.ConfigFiles(o.BrokerConfig, o.ProducerConfig, o.ConsumerConfig)
}

// Import is [ImportContext], with no way to stop it.
func Import(names []string, o Options) (*assemble.Deployment, error) {
	return ImportContext(context.Background(), names, o)
}

// ImportContext reads the files and directories of one deployment, and its running cluster. An error is a [*model.InputError], or else ctx's.
func ImportContext(ctx context.Context, names []string, o Options) (*assemble.Deployment, error) {
	machines, settings := splitSet(o.Set)
	set, err := input.ParseOverrides(settings)
	if o.LookupEnv == nil {
		o.LookupEnv = os.LookupEnv
	}
	options := inventory.Options{
		Set: set, Topics: o.Topics, Client: o.Client, Cluster: o.Cluster, SpringProfiles: o.SpringProfiles, Storage: o.Storage, Racks: o.Racks,
		ReadFile: readDeploymentFile, LookupEnv: o.LookupEnv,
	}
	if err := errors.Join(parseMachines(machines, &options), err, o.validate()); err != nil {
		return nil, err
	}
	if len(names)+len(o.configFiles()) == 0 && o.BootstrapServer == "" {
		return nil, input.Errorf("there is nothing to read; want a file, a directory or --bootstrap-server")
	}
	found, err := find(ctx, names, o, options)
	if err != nil {
		return nil, err
	}
	var running *describe.Cluster
	if o.BootstrapServer != "" {
		if running, err = admin.Read(ctx, o.BootstrapServer, o.CommandConfig, o.Topics); err != nil {
			return nil, err
		}
	}
	d, err := readAll(found.files, found.opts, func(in *inventory.Inventory) error {
		if found.report(in); running == nil {
			return nil
		}
		return describe.ReadCluster(in, running)
	})
	return d, found.explain(err)
}

func (o Options) validate() error {
	switch {
	case o.Client != "" && !slices.Contains(model.Clients(), o.Client):
		return input.Errorf("client is %q; want one of %s", o.Client, input.List(model.Clients()))
	case o.Storage != "" && !slices.Contains(model.Storages(), o.Storage):
		return input.Errorf("storage is %q; want persistent, container, pod or memory", o.Storage)
	case o.Racks < 0:
		return input.Errorf("racks is %d; want at least 1", o.Racks)
	case o.CommandConfig != "" && o.BootstrapServer == "":
		return input.Errorf("--command-config says how to reach a running cluster; want --bootstrap-server too")
	}
	return nil
}

func readDeploymentFile(name string) ([]byte, error) {
	return input.ReadFile(name, inventory.MaxFileSize)
}

// Args returns the arguments that make kafkasim import the same deployment.
func (o Options) Args(files []string) []string {
	var args []string
	for _, name := range files {
		if strings.HasPrefix(name, "-") {
			name = "./" + name
		}
		args = append(args, name)
	}
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				args = append(args, flag, value)
			}
		}
	}
	for _, file := range o.configFiles() {
		add(file.Flag(), file.Name)
	}
	machines, settings := splitSet(o.Set)
	set, _ := input.ParseOverrides(settings) // Import has checked them
	add("--set", machines...)
	args = append(args, input.AsFlags("--set", set)...)
	add("--bootstrap-server", o.BootstrapServer)
	add("--command-config", o.CommandConfig)
	add("--topic", o.Topics...)
	add("--client", string(o.Client))
	add("--cluster", o.Cluster)
	add("--spring-profile", o.SpringProfiles...)
	add("--storage", string(o.Storage))
	if o.Racks > 0 {
		add("--racks", strconv.Itoa(o.Racks))
	}
	return args
}
