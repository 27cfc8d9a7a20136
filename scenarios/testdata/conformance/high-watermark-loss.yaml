version: 1
description: A follower cuts a committed record to follow a new leader, and is elected before it has fetched it again.
kafka: "0.10.2"
cluster:
  # Followers hear that the last record is committed only when their fetch has waited in vain.
  config: {min.insync.replicas: 2, replica.fetch.wait.max.ms: 3000, replica.lag.time.max.ms: 30000, zookeeper.session.timeout.ms: 6000}
producers:
  checkout: {rate: 5, arrivals: even, records: 10, config: {acks: all}}
groups: {}
duration: 26s
faults:
  - {at: 3s, kill: broker/1}
  - {at: 3s, isolate: broker/3, from: [broker/2]}
  - {at: 15s, kill: broker/2}
expect: {acked: 10, lost: 1, unclean_elections: 0}
variants:
  fixed: {set: {kafka: "2.8"}, expect: {acked: 10, lost: 0}}
