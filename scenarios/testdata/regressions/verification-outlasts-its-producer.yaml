version: 1
description: A verification is answered after the leader has forgotten the producer, and the marker that aborted its transaction.
kafka: "4.3"
cluster:
  brokers: 3
  config:
    producer.id.expiration.check.interval.ms: 500
    producer.id.expiration.ms: 500
    replica.lag.time.max.ms: 2000
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 2s, log: 10ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    replicas: 1
  audit-results:
    assignment: [[1, 2, 3]]
producers:
  checkout:
    rate: 10
groups:
  audit:
    output:
      topic: audit-results
      config:
        transaction.timeout.ms: 8000
        transactional.id: audit
duration: 13s
faults:
  - {at: 2s, isolate: leader(audit-results/0), for: 2s}
  - {at: 5.4s, isolate: leader(orders/0)}
seed: 70823197
seeds: 1
expect:
  verdict: [held, permitted]
