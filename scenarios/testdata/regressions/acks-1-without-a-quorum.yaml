version: 1
description: A combined node cannot register again, so its voter keeps exiting, and records with acks=1 stay above the high watermark.
kafka: "4.3"
cluster:
  brokers: 2
  controllers: {combined: [1, 2]}
  config:
    broker.session.timeout.ms: 120000
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 2s, log: 10ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    replicas: 2
    config:
      min.insync.replicas: 3
producers:
  checkout:
    rate: 2
    config:
      acks: 1
groups: {}
duration: 2s
faults:
  - {at: 1s, kill: follower(orders/0)}
seed: 2147
seeds: 1
expect:
  verdict: [held, permitted]
