// Package model holds kafkasim's plain data, in the order that a run meets it:
// the [Scenario] that a user writes, the [Setup] that it resolves to under a
// Kafka [Release], the [Fault] plan, the [History] of what clients saw, and the
// [Result]. It simulates nothing and judges nothing.
//
// Instants are a [time.Duration] since time 0 of the run, when the warm cluster
// meets its workload. Instants of the warm-up are negative.
//
// # Files
//
// A scenario, as a user writes it:
//
//   - scenario.go, fault.go, probe.go, expect.go, hardware.go, topology.go: its types.
//   - presets.go: the named networks and disks. limits.go: how large a scenario may be.
//   - quantities.go: ids, offsets and units. key_hash.go: the partition of a key. text.go: the text forms of targets and faults.
//
// Reading and writing a scenario file:
//
//   - parse.go, parse_expect.go, decoder.go: from YAML. marshal.go, encoder.go: to YAML.
//   - fault_yaml.go, hardware_yaml.go, topology_yaml.go, replay_yaml.go: those keys, in both directions.
//   - input.go: errors that name a file and a line.
//
// Changing a scenario:
//
//   - override.go, replaces.go, properties.go: one change, from a flag or a .properties file.
//   - with.go, with_client.go, with_fields.go, with_producers.go: applying changes and variants.
//
// Resolving a scenario to the setup of a run:
//
//   - setup.go, config.go, config_clients.go: the setup, and the typed settings in it. changes.go: what operators change of it.
//   - resolve.go: the entry. resolve_topology.go, resolve_topics.go, resolve_clients.go,
//     resolve_outputs.go, resolve_load.go, resolve_faults.go, resolve_operations.go, resolve_events.go and resolve_size.go each check one part of the scenario.
//     resolve_real.go lets it name the topics that real clients create.
//   - steady.go: when a profile's incident starts, and how long the run must be to hold it.
//   - settings.go: finding a setting's value. settings_broker.go, settings_controller.go,
//     settings_producer.go, settings_consumer.go, settings_groups.go and settings_transactions.go each read one role's settings.
//
// Versions:
//
//   - release.go, releases.go: the protocol switches, and the releases that set them.
//   - client_switches.go: the switches by which client libraries differ.
//   - application.go: what applications do when processing fails, and when they exit.
//   - bug.go: the bugs that can be planted. engine.go: the simulator's own version.
//
// What a run leaves:
//
//   - history.go, history_file.go, history_text.go: what clients saw, and its file. failure.go: why sends failed.
//   - facts.go, steps.go, group_events.go, quorum.go, timeline.go: what happened inside the cluster, and what a picture of it needs.
//   - result.go, anomaly.go, cause.go, story.go, finding.go: the judgement and its explanation.
//   - service.go: whether writes and reads went on. served.go: a served cluster's state, and the faults that strike it.
//   - replay.go: the record that lets a run be repeated.
//
// What the commands report:
//
//   - report.go: run and test. comparison.go, resample.go, reach.go, rare.go, shard.go: compare.
//   - exploration.go: explore. shrink.go: shrink. deployment.go: import. checkup.go: check.
package model
