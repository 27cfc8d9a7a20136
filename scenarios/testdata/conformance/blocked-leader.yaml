version: 1
description: A leader that is cut off from the cluster acknowledges until it blocks on ZooKeeper to shrink the ISR.
kafka: "0.10.2"
cluster:
  brokers: 2
  config: {replica.lag.time.max.ms: 10000, zookeeper.session.timeout.ms: 6000}
producers:
  checkout: {rate: 2, arrivals: even, records: 42, config: {acks: 1, retries: 0}}
groups: {}
duration: 24s
faults:
  - {at: 1250ms, isolate: broker/1}
  # It dies before the cut ends, so it never acknowledges what waits for the lock.
  - {at: 22s, kill: broker/1}
expect: {lost: [18, 31]}
variants:
  fixed: {set: {kafka: "2.8"}, expect: {lost: 39}}
