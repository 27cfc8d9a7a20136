version: 1
description: Two records were read at one offset, which retention then deletes.
kafka: "2.7"
cluster:
  brokers: 3
  controllers: 2
  disks: 2
  config:
    auto.leader.rebalance.enable: false
    log.retention.check.interval.ms: 3000
    unclean.leader.election.enable: true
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
      segment.ms: 2000
producers:
  checkout:
    rate: 20
groups:
  billing:
    processing: 40ms
    commit: after-processing
  audit: {}
duration: 32s
faults:
  - {at: 2s, isolate: followers(orders/0), for: 6s}
  - {at: 8s, kill: leader(orders/0), for: 1s}
  - {at: 13s, fail-processing: consumer/billing/1, for: 10s}
  - {at: 21s, wipe: disk/3/2}
  - {at: 22s, fail-processing: consumer/billing/1}
seed: 34780703
seeds: 1
expect:
  verdict: [held, permitted]
