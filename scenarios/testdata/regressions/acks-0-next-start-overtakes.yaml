version: 1
description: An acks=0 producer restarts, and its new connection overtakes what the old one left queued.
kafka: "4.3"
cluster:
  brokers: 3
  metadata: kraft
  config:
    auto.leader.rebalance.enable: false
    controlled.shutdown.enable: false
    leader.imbalance.check.interval.seconds: 5
    log.cleaner.backoff.ms: 3000
    log.flush.interval.messages: 20
    log.flush.offset.checkpoint.interval.ms: 2000
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 2
    replica.fetch.wait.max.ms: 1000
hardware:
  network: same-zone
  disk: hdd
topics:
  orders:
    partitions: 1
    replicas: 2
  invoices:
    partitions: 1
    replicas: 3
producers:
  checkout:
    topic: orders
    rate: 10
    arrivals: poisson
    size: 20
    config:
      acks: 0
      batch.size: 0
      enable.idempotence: false
      linger.ms: 500
      metadata.max.age.ms: 2000
      retries: 2
groups:
  billing:
    members: 2
    config:
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      max.poll.records: 1
      session.timeout.ms: 6000
duration: 40s
faults:
  - {at: 20.361807s, stop: consumer/billing/1, for: 23.792688s, optional: true}
  - {at: 20.863574s, stop: leader(invoices/0), for: 21.633842s, optional: true}
  - {at: 21.592884s, stop: leader(orders/0), for: 366.915ms, optional: true}
  - {at: 22.908939s, stop: broker/1, for: 15.500163s, optional: true}
  - {at: 23.164357s, when: fence, stop: broker/2, for: 19.803052s, optional: true}
  - {at: 25.365889s, stop: producer/checkout, for: 373.935ms, optional: true}
seed: 31101046
seeds: 1
expect:
  verdict: [held, permitted]
