version: 1
description: A member keeps its position in a topic that is created again, and rewinds to an offset that the new log has not reached.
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
    partitions: 3
    replicas: 1
producers:
  checkout:
    rate: 5
    keys: 200
groups:
  billing:
    members: 2
    processing: 10ms
    rewind: [{at: 13s, to: 7}]
    config:
      auto.offset.reset: earliest
      session.timeout.ms: 6000
duration: 16s
faults:
  - {at: 10s, pause: consumer/billing/1, for: 5s}
  - {at: 11s, delete-topic: orders}
  - {at: 11s, create-topic: orders}
seed: 421702
seeds: 1
expect:
  verdict: [held, permitted]
