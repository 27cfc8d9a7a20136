version: 1
description: Two requests to add partitions take effect in the other order than they were made.
kafka: "4.3"
cluster:
  brokers: 2
  controllers: 2
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 2s, log: 10ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    partitions: 2
    replicas: 1
producers:
  checkout:
    rate: 2
    keys: 10
groups:
  billing: {}
duration: 4s
faults:
  - {at: 1s, stop: leader(orders/1), for: 1s}
  - {at: 2s, add-partitions: orders, partitions: 4}
  - {at: 2.3s, add-partitions: orders, partitions: 3}
seed: 955318
seeds: 1
expect:
  verdict: [held, permitted]
