version: 1
description: An uncleanly elected leader has compacted its own write at the offset of another leader's committed write.
kafka: "4.3"
cluster:
  brokers: 4
  racks: [a, b, c]
  config:
    broker.session.timeout.ms: 3000
    log.cleaner.backoff.ms: 3000
    log.roll.ms: 2000
    unclean.leader.election.enable: true
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 1ms, log: 0s}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    partitions: 2
    replicas: 3
producers:
  checkout:
    rate: 2
groups:
  billing:
    commit: before-processing
duration: 17s
faults:
  - {at: 3s, isolate: followers(orders/1), for: 9s}
  - {at: 13s, kill: leader(orders/1)}
  - {at: 15s, isolate: broker/4}
  - {at: 16s, stop: leader(orders/1)}
seed: 240030
seeds: 1
expect:
  verdict: [held, permitted]
