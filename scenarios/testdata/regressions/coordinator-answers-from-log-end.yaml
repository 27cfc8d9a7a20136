version: 1
description: A transaction coordinator answers from an uncommitted write, which the next coordinator lacks.
kafka: "4.3"
cluster:
  brokers: 2
  metadata: kraft
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 3000
    log.cleaner.backoff.ms: 3000
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 2
    replica.lag.time.max.ms: 6000
    transaction.partition.verification.enable: false
    transaction.version: 1
    unclean.leader.election.enable: false
topics:
  orders:
    partitions: 3
    replicas: 2
    config:
      retention.ms: 5000
      segment.ms: 2000
  invoices:
    partitions: 7
    replicas: 2
producers:
  checkout:
    topic: orders
    rate: 20
    arrivals: poisson
    size: 100
    transactions: {length: 200ms, aborts: 20%}
    config:
      linger.ms: 200
      max.in.flight.requests.per.connection: 1
      request.timeout.ms: 2000
      transaction.timeout.ms: 5000
      transactional.id: checkout
  returns:
    topic: invoices
    rate: 40
    arrivals: even
    size: 100
    config:
      acks: all
      batch.size: 0
      delivery.timeout.ms: 6000
      enable.idempotence: true
      max.in.flight.requests.per.connection: 2
      metadata.max.age.ms: 2000
      request.timeout.ms: 2000
groups:
  billing:
    client: librdkafka
    members: 2
    style: simple
    commit: after-processing
    config:
      auto.offset.reset: earliest
      enable.auto.offset.store: false
      session.timeout.ms: 10000
duration: 30s
faults:
  - {at: 3s, isolate: leader(orders/0), for: 3.986611s, optional: true}
  - {at: 6.200696s, isolate: leader(orders/0), for: 3.986611s, optional: true}
  - {at: 9.401392s, isolate: leader(orders/0), for: 3.986611s, optional: true}
  - {at: 12.602088s, isolate: leader(orders/0), for: 30s, optional: true}
  - {at: 13.36615s, pause: consumer/billing/2, for: 13.77002s, optional: true}
seed: 33013538
seeds: 1
expect:
  verdict: [held, permitted]
