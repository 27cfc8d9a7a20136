version: 1
description: A deposed leader writes a record at the offset where its successor has it.
kafka: "4.3"
cluster:
  brokers: 3
  metadata: kraft
  racks: [a, b, c]
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 5000
    log.cleaner.backoff.ms: 3000
    log.flush.offset.checkpoint.interval.ms: 2000
    log.retention.check.interval.ms: 3000
    log.roll.ms: 2000
    replica.fetch.wait.max.ms: 1000
    replica.lag.time.max.ms: 2000
    transaction.partition.verification.enable: false
    unclean.leader.election.enable: true
topics:
  orders:
    partitions: 7
    replicas: 3
    config:
      retention.bytes: 8000
      segment.ms: 2000
producers:
  checkout:
    topic: orders
    rate: 5
    arrivals: even
    size: 700
    config:
      acks: 1
      batch.size: 0
      enable.idempotence: false
      request.timeout.ms: 2000
      retries: 2
  returns:
    topic: orders
    rate: 10
    arrivals: poisson
    size: 20
    transactions: {length: 200ms}
    config:
      request.timeout.ms: 2000
      transactional.id: returns
groups:
  billing:
    client: librdkafka
    members: 2
    processing: 20ms
    commit: after-processing
    config:
      auto.commit.interval.ms: 500
      auto.offset.reset: earliest
      enable.auto.offset.store: false
      isolation.level: read_uncommitted
      partition.assignment.strategy: cooperative-sticky
      session.timeout.ms: 6000
duration: 30s
faults:
  - {at: 3s, when: transaction-resumed, pause: leader(orders/3), for: 16.467904s, optional: true}
  - {at: 11.238985s, when: transaction-decided, after: 205us, power-loss: it, pages: random, for: 3.649257s, optional: true}
  - {at: 12.084148s, when: recovery, after: 12.102ms, elect-preferred: orders/6, optional: true}
  - {at: 12.226543s, when: take-office, after: 1.415ms, kill: producer/checkout, for: 171.677ms, optional: true}
  - {at: 14.023982s, when: election, after: 113.052ms, kill: consumer/billing/2, for: 14.596541s, optional: true}
  - {at: 18.055773s, when: recovery, isolate: producer/checkout, from: [broker/2], for: 11.425ms, optional: true}
seed: 251837174
seeds: 1
expect:
  verdict: [held, permitted]
