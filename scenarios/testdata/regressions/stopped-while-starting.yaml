version: 1
description: A broker that is stopped after it has registered counts as unclean, and leaves the ELR.
kafka: "4.3"
cluster:
  brokers: 3
  metadata: kraft
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 5000
    log.cleaner.backoff.ms: 3000
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 3
    offsets.topic.replication.factor: 2
    replica.lag.time.max.ms: 3000
    unclean.leader.election.enable: false
topics:
  orders:
    partitions: 3
    replicas: 3
    config:
      min.insync.replicas: 2
producers:
  checkout:
    topic: orders
    rate: 40
    arrivals: even
    size: 100
    config:
      acks: all
      enable.idempotence: true
      max.in.flight.requests.per.connection: 2
      max.request.size: 1000
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    members: 2
    commit: after-processing
    config:
      auto.commit.interval.ms: 500
      auto.offset.reset: earliest
      isolation.level: read_committed
      max.poll.records: 1
  audit:
    members: 3
    commit: after-processing
    config:
      auto.offset.reset: earliest
      isolation.level: read_committed
duration: 60s
faults:
  - {at: 6s, when: eligible-leader, after: 69.529ms, kill: consumer/audit/3, for: 2.051886s, optional: true}
  - {at: 28.822973s, stop: broker/1, for: 394.898ms, optional: true}
  - {at: 31.054082s, isolate: producer/checkout, from: [broker/3], one-way: true, for: 3.783334s, optional: true}
  - {at: 31.191477s, stop: follower(orders/1), for: 475.671ms, optional: true}
  - {at: 35.272803s, stop: broker/1, for: 2.535093s, optional: true}
  - {at: 35.709093s, power-loss: leader(orders/2), pages: random, for: 4.283782s, optional: true}
  - {at: 37.810156s, stop: broker/1, for: 2.535093s, optional: true}
  - {at: 38.28451s, power-loss: follower(orders/1), pages: prefix, for: 3.889656s, optional: true}
  - {at: 41.356501s, kill: leader(orders/2), for: 6.901242s, optional: true}
  - {at: 42.226779s, when: truncation, isolate: it, for: 30.934375s, optional: true}
seed: 1041243432
seeds: 1
expect:
  verdict: [held, permitted]
