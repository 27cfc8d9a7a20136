version: 1
description: A wiped voter ends a dynamic quorum, so the high watermark stays below records that acks=1 acknowledged.
kafka: "4.3"
cluster:
  brokers: 3
  metadata: kraft
  controllers: 2
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 120000
    kraft.version: 1
    leader.imbalance.check.interval.seconds: 5
    log.cleaner.backoff.ms: 3000
    log.flush.offset.checkpoint.interval.ms: 2000
    log.retention.check.interval.ms: 3000
    num.recovery.threads.per.data.dir: 8
    replica.fetch.max.bytes: 1
    replica.lag.time.max.ms: 2000
    unclean.leader.election.enable: true
topics:
  orders:
    partitions: 2
    replicas: 3
producers:
  checkout:
    topic: orders
    rate: 20
    arrivals: even
    size: 20
    config:
      acks: 1
      compression.type: gzip
      enable.idempotence: false
      partitioner.class: org.apache.kafka.clients.producer.RoundRobinPartitioner
      retries: 2
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    members: 1
    processing: 0s
    commit: after-processing
    config:
      auto.commit.interval.ms: 500
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      max.poll.records: 1
      session.timeout.ms: 6000
duration: 30s
faults:
  - {at: 13.376796s, when: rebalance, kill: controllers, for: 263.903ms, optional: true}
  - {at: 13.861888s, pause: controller/1, for: 2.281879s, optional: true}
  - {at: 14.152886s, kill: controller, for: 2.877096s, optional: true}
  - {at: 14.316183s, power-loss: coordinator(billing), pages: random, for: 1.508135s, optional: true}
  - {at: 14.358763s, isolate: controller, from: [controller/1], for: 8.064081s, optional: true}
  - {at: 14.422076s, power-loss: controller/2, pages: random, for: 2.096951s, optional: true}
  - {at: 14.981685s, kill: followers(orders/0), for: 443.471ms, optional: true}
  - {at: 15.149713s, wipe: controller/1, for: 164.589ms, optional: true}
  - {at: 15.315584s, power-loss: controller, pages: random, for: 1.056111s, optional: true}
  - {at: 15.315584s, when: vote, slow-disk: it, by: 96.066ms, for: 3.583322s, optional: true}
  - {at: 15.585082s, pause: controller, for: 19.332831s, optional: true}
  - {at: 16.444778s, hold: controller, from: [controllers], for: 1.501884s, optional: true}
seed: 60027062
seeds: 1
expect:
  verdict: [held, permitted]
