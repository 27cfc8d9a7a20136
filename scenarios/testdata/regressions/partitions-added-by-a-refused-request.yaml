version: 1
description: A request adds partitions and is refused on its retry, after an earlier one has added others.
kafka: "4.3"
cluster:
  brokers: 3
  controllers: {combined: [1, 2, 3]}
  config:
    kraft.version: 1
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 2s, log: 10ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    replicas: 1
producers:
  checkout:
    rate: 5
    keys: 200
groups:
  billing:
    config:
      auto.offset.reset: earliest
duration: 21s
faults:
  - {at: 4s, add-partitions: orders, partitions: 3}
  - {at: 5s, wipe: controller, for: 1s}
  - {at: 10s, kill: leader(orders/0), for: 1s}
  - {at: 11s, add-partitions: orders, partitions: 4}
seed: 950315
seeds: 1
expect:
  verdict: [held, permitted]
