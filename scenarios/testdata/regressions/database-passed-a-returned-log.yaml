version: 1
description: A power loss brings back records that a reset had passed, and the database ignores them.
kafka: "0.9"
cluster:
  brokers: 3
  metadata: zookeeper
  config:
    log.cleaner.backoff.ms: 3000
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 3
    replica.lag.time.max.ms: 2000
    unclean.leader.election.enable: false
    zookeeper.session.timeout.ms: 3000
hardware:
  network: same-zone
  disk: hdd
topics:
  orders:
    partitions: 1
    replicas: 3
    config:
      retention.bytes: 8000
      segment.ms: 2000
producers:
  checkout:
    topic: orders
    rate: 40
    arrivals: poisson
    size: 700
    keys: 200
    config:
      acks: all
      retries: 100
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    members: 3
    commit: with-result
    config:
      auto.commit.interval.ms: 100
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      session.timeout.ms: 6000
  audit:
    client: librdkafka
    members: 2
    processing: 20ms
    commit: with-result
    config:
      auto.commit.interval.ms: 100
      auto.offset.reset: earliest
      session.timeout.ms: 6000
duration: 20s
faults:
  - {at: 9.953554s, power-loss: brokers, for: 10.617712s, optional: true}
  - {at: 11.276077s, isolate: followers(orders/0), for: 4.931512s, optional: true}
  - {at: 11.498012s, pause: consumer/billing/3, for: 157.036ms, optional: true}
  - {at: 11.586536s, pause: consumer/billing/2, for: 4.466421s, optional: true}
  - {at: 12.971964s, isolate: follower(orders/0), from: [clients], for: 976.108ms, optional: true}
  - {at: 13.636286s, pause: controller, for: 10.37924s, optional: true}
seed: 32008010
seeds: 1
expect:
  verdict: [held, permitted]
