version: 1
description: An operator's offset has no leader epoch, so a member takes it to a deposed leader, and is told that it is out of range.
kafka: "4.3"
cluster:
  brokers: 3
  config:
    broker.session.timeout.ms: 3000
    min.insync.replicas: 2
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 2s, log: 10ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    replicas: 3
producers:
  checkout:
    rate: 2
    config:
      transactional.id: checkout
groups:
  billing:
    config:
      auto.offset.reset: earliest
      group.protocol: consumer
duration: 15s
faults:
  - {at: 1s, upgrade: leader(orders/0), kafka: "4.3"}
  - {at: 2s, stop: consumer/billing/1, for: 4s}
  - {at: 3s, when: transaction-decided, isolate: it, for: 3s}
  - {at: 4s, reset-offsets: billing, position: latest}
  - {at: 5s, isolate: leader(orders/0)}
seed: 1215874
seeds: 1
expect:
  verdict: [held, permitted]
