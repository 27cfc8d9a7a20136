version: 1
description: A closing member commits the position that it kept from a deleted topic, after it has found the truncation.
kafka: "4.3"
cluster:
  brokers: 1
  controllers: 2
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
    rate: 1
  canary:
    rate: 1
    records: 1
groups:
  billing: {}
duration: 15s
faults:
  - {when: consumer-truncation, stop: consumer/billing/1}
  - {at: 5s, upgrade: leader(orders/2), kafka: "4.3"}
  - {at: 10s, delete-topic: orders}
  - {at: 10s, create-topic: orders}
seed: 465728886
seeds: 1
expect:
  verdict: [held, permitted]
