version: 1
description: An evicted member drops a poll that its successor then commits, before it dies.
kafka: "4.3"
cluster:
  brokers: 1
  metadata: kraft
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 5000
    leader.imbalance.check.interval.seconds: 5
    log.cleaner.backoff.ms: 3000
    log.flush.offset.checkpoint.interval.ms: 2000
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 1
    replica.lag.time.max.ms: 2000
    transaction.version: 1
    unclean.leader.election.enable: false
topics:
  orders:
    partitions: 7
    replicas: 1
  invoices:
    partitions: 1
    replicas: 1
    config:
      max.message.bytes: 2000
producers:
  checkout:
    topic: orders
    rate: 20
    arrivals: even
    size: 700
    keys: 10
    config:
      acks: all
      delivery.timeout.ms: 15000
      enable.idempotence: true
      linger.ms: 200
      request.timeout.ms: 5000
      retries: 1
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    members: 2
    processing: 40ms
    commit: before-processing
    config:
      auto.commit.interval.ms: 100
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      session.timeout.ms: 6000
duration: 60s
faults:
  - {at: 8.818509s, pause: consumer/billing/1, for: 11.860916s, optional: true}
  - {at: 18.181487s, when: isr-expand, disk-error: leader(orders/2), for: 25.54597s, optional: true}
  - {at: 20.958255s, power-loss: consumer/billing/2, pages: random, for: 156.396ms, optional: true}
  - {at: 29.477554s, disk-error: brokers, for: 9.709847s, optional: true}
seed: 32029707
seeds: 1
expect:
  verdict: [held, permitted]
