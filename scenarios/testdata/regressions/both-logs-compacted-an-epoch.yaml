version: 1
description: Compaction has taken one epoch from the leader and the epoch before it from the follower, which then truncates further than it must.
kafka: "3.5"
cluster:
  brokers: 3
  metadata: zookeeper
  controllers: 2
  config:
    leader.imbalance.check.interval.seconds: 5
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 2s, log: 10ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    partitions: 3
    replicas: 3
    config:
      cleanup.policy: compact,delete
      segment.ms: 2000
producers:
  checkout:
    rate: 5
    keys: 10
groups: {}
duration: 20s
faults:
  - {at: 3s, stop: leader(orders/1)}
  - {at: 11.8s, stop: leader(orders/1), for: 6.01s}
  - {at: 19.9s, stop: broker/3}
seed: 1367121
seeds: 1
expect:
  verdict: [held, permitted]
