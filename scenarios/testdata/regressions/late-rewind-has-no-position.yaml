version: 1
description: A rewind waits until the member knows all its positions, and its seek then waits behind a fetch. The member has no position to commit when it gives the partition up.
kafka: "3.1"
cluster:
  brokers: 3
  metadata: kraft
  config:
    leader.imbalance.check.interval.seconds: 5
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 2s, log: 10ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    replicas: 2
  invoices:
    partitions: 3
    replicas: 2
producers:
  checkout:
    rate: 1
groups:
  billing:
    client: kafka-go
    members: 3
    rewind: [{at: 17s, to: 0}]
    config:
      CommitInterval: 500ms
      SessionTimeout: 6s
duration: 30s
faults:
  - {at: 2s, isolate: followers(orders/0), for: 10s}
  - {at: 9s, isolate: follower(orders/0)}
  - {at: 9s, delete-topic: invoices}
  - {at: 10s, slow: leader(orders/0), by: 3s, for: 4s}
  - {at: 10s, isolate: broker/3, from: [clients]}
  - {at: 10s, create-topic: invoices}
  - {at: 10s, stop: leader(orders/0), for: 1s}
seed: 418068991
seeds: 1
expect:
  verdict: [held, permitted]
