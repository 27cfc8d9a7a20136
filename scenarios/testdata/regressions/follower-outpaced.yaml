version: 1
description: Each fetch waits, and brings one batch, so a follower never catches up.
kafka: "4.3"
cluster:
  brokers: 5
  metadata: kraft
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 3000
    controlled.shutdown.enable: false
    log.cleaner.backoff.ms: 3000
    log.flush.interval.messages: 20
    log.flush.scheduler.interval.ms: 500
    log.retention.check.interval.ms: 3000
    replica.fetch.min.bytes: 1000000
    replica.fetch.response.max.bytes: 300
    replica.lag.time.max.ms: 2000
    unclean.leader.election.enable: true
    unclean.leader.election.interval.ms: 2000
topics:
  orders:
    partitions: 2
    replicas: 2
    config:
      compression.type: uncompressed
producers:
  checkout:
    topic: orders
    rate: 20
    arrivals: poisson
    size: 100
    config:
      acks: all
      batch.size: 0
      enable.idempotence: true
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    members: 2
    processing: 0s
    config:
      auto.commit.interval.ms: 500
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      session.timeout.ms: 6000
duration: 60s
faults:
  - {at: 30.703748s, isolate: broker/5, from: [controller], for: 4.290824s, optional: true}
  - {at: 31.19017s, isolate: broker/2, one-way: true, for: 24.551534s, optional: true}
seed: 42019118
hardware: {startup: instant}
seeds: 1
expect:
  verdict: [held, permitted]
