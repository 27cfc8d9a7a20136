version: 1
description: With acks=0 a batch waits for a lock that a write to ZooKeeper holds. Another partition's batch is handled on a new connection, and then the broker dies.
kafka: 0.8.2
cluster:
  brokers: 3
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 2s, log: 10ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    partitions: 2
    replicas: 2
producers:
  checkout:
    rate: 5
    config:
      acks: 0
groups:
  billing: {}
duration: 5s
faults:
  - {when: isr-proposal, slow: it, by: 5s, for: 1ms}
  - {at: 1s, stop: leader(orders/0), for: 1s}
  - {at: 3s, reset: leader(orders/1)}
  - {at: 4s, kill: coordinator(billing)}
seed: 937096
seeds: 1
expect:
  verdict: [held, permitted]
