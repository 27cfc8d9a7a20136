version: 1
description: A deposed leader and its successor write one record at one offset, in different orders.
kafka: "4.3"
cluster:
  brokers: 5
  metadata: kraft
  disks: 3
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 5000
    controlled.shutdown.enable: false
    log.cleaner.backoff.ms: 3000
    log.flush.offset.checkpoint.interval.ms: 2000
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 2
    offsets.topic.replication.factor: 2
    replica.fetch.max.bytes: 2097152
    replica.lag.time.max.ms: 3000
    transaction.partition.verification.enable: false
    unclean.leader.election.enable: true
hardware:
  startup: {process: 1ms, log: 0s}
topics:
  orders:
    partitions: 2
    replicas: 2
    config:
      message.timestamp.after.max.ms: 1000
      message.timestamp.before.max.ms: 600000
producers:
  checkout:
    topic: orders
    client: librdkafka
    rate: 20
    arrivals: poisson
    size: 700
    keys: 10
    config:
      acks: 1
      batch.num.messages: 3
      linger.ms: 200
      socket.timeout.ms: 2000
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    members: 2
    processing: 20ms
    style: spout
    commit: after-processing
    config:
      auto.commit.interval.ms: 100
      auto.offset.reset: none
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      max.poll.records: 1
      session.timeout.ms: 6000
  audit:
    client: librdkafka
    members: 3
    config:
      auto.offset.reset: latest
      session.timeout.ms: 6000
duration: 60s
faults:
  - {at: 20.149819s, pause: consumer/audit/1, for: 9.960799s, optional: true}
  - {at: 23.257398s, when: fence, after: 289us, hold: follower(orders/1), for: 2.910399s, optional: true}
  - {at: 32.879701s, pause: consumer/audit/2, for: 11.91309s, optional: true}
  - {at: 34.727622s, when: unsynced-append, after: 842us, pause: follower(orders/0), for: 11.118461s, optional: true}
  - {at: 37.81029s, when: follow, hold: leader(orders/0), from: [clients], for: 458.233ms, optional: true}
  - {at: 45.593286s, pause: consumer/audit/3, for: 9.520929s, optional: true}
  - {at: 47.541493s, wipe: disk/3/3, for: 470.762ms, optional: true}
  - {at: 47.955832s, pause: leader(orders/0), for: 19.460711s, optional: true}
  - {at: 49.123922s, hold: consumer/audit/1, from: [broker/3], for: 24.895234s, optional: true}
  - {at: 56.683435s, power-loss: leader(orders/1), pages: random, for: 35.721805s, optional: true}
seed: 53008780
seeds: 1
expect:
  verdict: [held, permitted]
