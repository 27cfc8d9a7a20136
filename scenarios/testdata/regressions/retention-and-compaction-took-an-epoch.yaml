version: 1
description: Retention and compaction have taken a whole epoch from the leader, so a follower truncates further than it must.
kafka: "3.5"
cluster:
  brokers: 3
  metadata: zookeeper
  controllers: 2
  config:
    leader.imbalance.check.interval.seconds: 5
    log.cleaner.backoff.ms: 3000
    log.retention.check.interval.ms: 3000
    unclean.leader.election.enable: true
    zookeeper.session.timeout.ms: 800
hardware:
  network: {latency: 500us, jitter: 100us, bandwidth: 1250MB/s, handling: 150us}
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 4000, dirty-background: 3GB, dirty-limit: 6GB}
  startup: {process: 2s, log: 10ms}
  processor: {cores: 8, request: 25us, receive: 700MB/s, send: 6400MB/s, record: 200ns, shared: false}
topics:
  orders:
    partitions: 3
    replicas: 3
    config:
      cleanup.policy: compact,delete
      retention.ms: 15000
      segment.ms: 2000
producers:
  checkout:
    client: kafka-python
    rate: 5
    arrivals: even
    keys: 10
    config:
      acks: 1
      linger_ms: 200
groups: {}
duration: 33s
faults:
  - {at: 2s, isolate: followers(orders/1), for: 10s}
  - {at: 11.2s, kill: leader(orders/1), for: 18s}
  - {at: 20s, stop: follower(orders/0), for: 6s}
  - {at: 28s, stop: broker/3}
seed: 1367121
seeds: 1
expect:
  verdict: [held, permitted]
