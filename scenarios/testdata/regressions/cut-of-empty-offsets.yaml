version: 1
description: A follower cuts offsets below its high watermark that compaction has emptied.
kafka: "1.1"
cluster:
  brokers: 4
  metadata: zookeeper
  config:
    log.cleaner.backoff.ms: 3000
    log.retention.check.interval.ms: 3000
    log.roll.ms: 2000
    offsets.retention.check.interval.ms: 2000
    offsets.retention.minutes: 1
    replica.fetch.wait.max.ms: 100
    unclean.leader.election.enable: true
topics:
  orders:
    partitions: 2
    replicas: 2
producers:
  checkout:
    topic: orders
    rate: 2
    arrivals: even
    size: 100
    keys: 200
    config:
      acks: all
      compression.type: snappy
      retries: 0
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    members: 1
    processing: 40ms
    commit: before-processing
    config:
      auto.commit.interval.ms: 5000
      auto.offset.reset: earliest
duration: 3m
faults:
  - {at: 18s, pause: leader(orders/1), for: 27.137584s, optional: true}
  - {at: 18s, when: roll, after: 1.203ms, kill: controller, for: 2.456545s, optional: true}
  - {at: 45.283417s, pause: leader(orders/1), for: 27.137584s, optional: true}
  - {at: 50.528854s, pause: leader(orders/1), for: 27.137584s, optional: true}
  - {at: 1m23.057708s, pause: leader(orders/1), for: 27.137584s, optional: true}
  - {at: 1m50.19689s, pause: leader(orders/1), for: 27.137584s, optional: true}
  - {at: 1m52.544894s, pause: leader(orders/1), for: 27.137584s, optional: true}
  - {at: 2m19.692462s, pause: leader(orders/1), for: 27.137584s, optional: true}
  - {at: 2m26.994129s, power-loss: broker/3, for: 6.84515s, optional: true}
  - {at: 2m28.115416s, pause: leader(orders/1), for: 27.137584s, optional: true}
seed: 33243294
seeds: 1
expect:
  verdict: [held, permitted]
