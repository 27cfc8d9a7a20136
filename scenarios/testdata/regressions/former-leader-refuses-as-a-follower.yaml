version: 1
description: kafkajs asks a former leader, which is now a follower with an empty log, and resets to the end.
kafka: "4.3"
cluster:
  brokers: 3
  racks: [a, b, c]
  disks: 2
  config:
    replica.selector.class: org.apache.kafka.common.replica.RackAwareReplicaSelector
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 300ms, log: 50ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    replicas: 2
producers:
  checkout:
    rate: 1
groups:
  billing:
    client: kafkajs
    config:
      metadataMaxAge: 4000
      rackId: b
duration: 15s
faults:
  - {at: 6s, power-loss: leader(orders/0), for: 4.24s}
  - {at: 14s, slow: follower(orders/0), by: 1ms}
seed: 248408
seeds: 1
expect:
  verdict: [held, permitted]
