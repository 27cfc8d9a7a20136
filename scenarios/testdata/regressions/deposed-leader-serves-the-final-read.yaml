version: 1
description: A leader that is cut off for ever deletes its records, and serves the final read. Its successor never hears of its election.
kafka: "2.1"
cluster:
  brokers: 3
  disks: 2
  config:
    log.flush.interval.messages: 1
    zookeeper.session.timeout.ms: 3000
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 2s, log: 10ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    replicas: 3
    config:
      retention.ms: 15000
  audit-results:
    replicas: 1
producers:
  checkout:
    rate: 2
groups:
  audit: {}
duration: 29s
faults:
  - {at: 22.9s, disk-error: leader(orders/0), for: 1s}
  - {at: 28s, isolate: brokers, from: [brokers, controllers, clients], for: forever}
seed: 1287358
seeds: 1
expect:
  verdict: [held, permitted]
