version: 1
description: kafka-go closes a connection because a request for metadata has timed out. It does not write its next batch to that one.
kafka: "4.3"
cluster:
  brokers: 1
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
    client: kafka-go
    rate: 1
    config:
      WriteTimeout: 5s
groups: {}
duration: 11s
faults:
  - {at: 1s, isolate: leader(orders/0), from: [clients], for: 5s}
seed: 104291260
seeds: 1
expect:
  verdict: [held, permitted]
