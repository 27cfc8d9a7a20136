version: 1
description: An unclean election cuts a compacted log back to offsets that compaction had emptied. The group cannot get past that gap.
kafka: "2.8"
cluster:
  brokers: 3
  controllers: 1
  config:
    leader.imbalance.check.interval.seconds: 5
    unclean.leader.election.enable: true
    zookeeper.session.timeout.ms: 5000
hardware:
  network: {latency: 30ms, jitter: 1ms, bandwidth: 125MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 2s, log: 10ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    replicas: 2
    config:
      cleanup.policy: compact
      segment.ms: 3000
producers:
  checkout:
    rate: 10
    keys: 10
groups:
  billing:
    members: 2
    config:
      session.timeout.ms: 6000
duration: 17s
faults:
  - {at: 3s, isolate: brokers, for: 3s}
  - {at: 8.6s, isolate: brokers, for: 3s}
  - {at: 11s, isolate: brokers, for: 2.3s}
  - {at: 13.9s, isolate: leader(orders/0), from: [controller, clients], for: 1s}
  - {at: 15s, isolate: brokers, from: [controller, clients]}
seed: 257085669
seeds: 1
expect:
  verdict: [held, permitted]
