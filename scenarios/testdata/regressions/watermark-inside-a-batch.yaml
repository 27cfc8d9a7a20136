version: 1
description: A follower that has diverged holds the high watermark inside a batch for good, so no reader gets any of that batch.
kafka: 0.8.2
cluster:
  brokers: 3
  metadata: zookeeper
  racks: [a, b, c]
  controllers: 5
  config:
    log.cleaner.backoff.ms: 3000
    log.flush.scheduler.interval.ms: 500
    log.retention.check.interval.ms: 3000
    log.roll.ms: 7000
    min.insync.replicas: 2
    replica.lag.time.max.ms: 3000
    unclean.leader.election.enable: false
    zookeeper.session.timeout.ms: 5000
hardware:
  startup: {process: 1ms, log: 0s}
topics:
  orders:
    partitions: 7
    replicas: 3
    existing: 3MiB
producers:
  checkout:
    topic: orders
    client: scala
    rate: 40
    arrivals: poisson
    size: 20
    keys: 200
    config:
      batch.num.messages: 200
      producer.type: async
      queue.buffering.max.ms: 200
      request.required.acks: 0
groups:
  billing:
    members: 3
    config:
      auto.commit.interval.ms: 500
      auto.offset.reset: largest
      offsets.storage: kafka
duration: 20s
faults:
  - {at: 1.389607s, kill: consumer/billing/3, for: 221.173ms, optional: true}
  - {at: 2.736769s, kill: consumer/billing/2, for: 14.788ms, optional: true}
  - {at: 3.160145s, kill: consumer/billing/1, for: 1.845458s, optional: true}
  - {at: 5.1766s, pause: consumer/billing/1, for: 9.729254s, optional: true}
  - {at: 5.190679s, when: fence, after: 2.463ms, isolate: consumer/billing/2, for: 431.364ms, optional: true}
  - {at: 5.323786s, kill: consumer/billing/1, for: 309.666ms, optional: true}
  - {at: 5.705904s, upgrade: broker/2, kafka: "3.8", optional: true}
  - {at: 6.100331s, slow-disk: controller, by: 101.596ms, for: 142.933ms, optional: true}
  - {at: 6.100331s, when: quorum-election, isolate: it, for: 1.500432s, optional: true}
  - {at: 6.100331s, when: quorum-election, slow-disk: it, by: 2.356593s, for: 614.841ms, optional: true}
  - {at: 6.783827s, add-partitions: orders, partitions: 8, optional: true}
  - {at: 6.997082s, wipe: broker/2, for: 209.746ms, optional: true}
  - {at: 7.366181s, reassign: orders/6, to: [3, 2, 1], optional: true}
  - {at: 7.71294s, kill: consumer/billing/2, for: 86.421ms, optional: true}
  - {at: 7.714759s, when: unsynced-append, kill: broker/3, for: 1.332065s, optional: true}
  - {at: 8.397151s, when: commit, wipe: it, for: 3.078629s, optional: true}
  - {at: 8.478748s, power-loss: brokers, pages: random, for: 1.429842s, optional: true}
  - {at: 8.659693s, isolate: leader(orders/4), for: 11.728317s, optional: true}
  - {at: 8.96069s, kill: consumer/billing/1, for: 331.772ms, optional: true}
seed: 174845
seeds: 1
expect:
  verdict: [held, permitted]
