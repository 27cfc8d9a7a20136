package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/reports"
	"github.com/kafkasim/kafkasim/scenarios"
)

const deploymentFiles = `Each FILE is a broker's, producer's or consumer's .properties, a Docker Compose file, Kubernetes
resources, Bitnami's chart values, Terraform, a Spring, Quarkus or librdkafka application's
configuration, or the output of kafka-topics.sh or kafka-configs.sh --describe.
A DIR stands for the relevant files below it. With --bootstrap-server, a running cluster is read
too, and its settings replace those of the files.`

func importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import [FILE|DIR]...",
		Short: "Turn deployment files into a scenario, with the source of every setting",
		Long:  "Import prints the scenario that a deployment's files describe.\n\n" + deploymentFiles,
		Example: `  kafkasim import docker-compose.yml application.yml > mine.yaml
  kafkasim import server.properties --set kafka=3.9 --set brokers=5
  kafkasim import --bootstrap-server kafka-1:9093 --command-config admin.properties`,
	}
	opts, form := importFlags(cmd), jsonFlag(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		dieOfSignals() // a file may be a pipe that never ends
		deployment, err := scenarios.Import(args, *opts)
		if err != nil {
			return err
		}
		for _, warning := range deployment.Warnings {
			fmt.Fprintln(cmd.ErrOrStderr(), "warning:", warning)
		}
		return write(cmd, form, deployment, reports.WriteDeployment, reports.WriteDeployment, reports.WriteDeploymentJSON)
	}
	return cmd
}

// importFlags adds the flags that say what deployment files do not.
func importFlags(cmd *cobra.Command) *scenarios.ImportOptions {
	const mostRacks = 1000
	opts, flags := &scenarios.ImportOptions{}, cmd.Flags()
	flags.StringArrayVar(&opts.Set, "set", nil, "set a Kafka setting, or a key such as kafka, brokers, replicas, rate or hardware.disk, as `KEY=VALUE`; repeatable")
	flags.Var((*once)(&opts.BrokerConfig), "broker-config", "read this `FILE` as a broker's .properties")
	flags.Var((*once)(&opts.ProducerConfig), "producer-config", "read this `FILE` as a producer's .properties")
	flags.Var((*once)(&opts.ConsumerConfig), "consumer-config", "read this `FILE` as a consumer's .properties")
	flags.StringSliceVar(&opts.Topics, "topic", nil, "simulate the topic of this `NAME`, and no others; repeatable")
	flags.Var((*once)(&opts.Client), "client", "the `NAME` of the clients' library, which is one of "+choices(model.Clients()))
	flags.Var((*once)(&opts.Cluster), "cluster", "if the files have several clusters, take the one with this `NAME` or Compose service")
	flags.StringSliceVar(&opts.SpringProfiles, "spring-profile", nil, "activate the Spring or Quarkus profile of this `NAME`; repeatable")
	flags.Var((*once)(&opts.Storage), "storage", "the `KIND` of storage, which says how long the brokers' disks last: "+choices(model.Storages()))
	flags.Var((*once)(&opts.BootstrapServer), "bootstrap-server", "read the running cluster at `HOST:PORT`, or at one of several with commas between them")
	flags.Var((*once)(&opts.CommandConfig), "command-config", "connect to that cluster with the settings in this .properties `FILE`, as Kafka's tools do")
	countFlag(cmd, &opts.Racks, "racks", mostRacks, "spread the brokers over `N` racks")
	return opts
}
