version: 1
description: A rebalance waits less than a heartbeat interval, so two members evict each other for ever.
kafka: "4.3"
cluster:
  brokers: 4
  metadata: kraft
  racks: [a, b, c]
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 5000
    log.cleaner.backoff.ms: 3000
    log.flush.interval.messages: 1
    log.flush.offset.checkpoint.interval.ms: 2000
    log.flush.scheduler.interval.ms: 500
    log.retention.check.interval.ms: 3000
    log.roll.ms: 7000
    replica.fetch.max.bytes: 2097152
    replica.lag.time.max.ms: 3000
topics:
  orders:
    partitions: 3
    replicas: 3
    config:
      segment.jitter.ms: 2000
      segment.ms: 3000
  invoices:
    partitions: 1
    replicas: 2
    config:
      cleanup.policy: compact
      segment.ms: 2000
producers:
  checkout:
    topic: orders
    rate: 40
    arrivals: poisson
    size: 700
    config:
      acks: all
      enable.idempotence: true
      metadata.max.age.ms: 2000
      request.timeout.ms: 5000
  returns:
    topic: invoices
    rate: 20
    arrivals: even
    size: 20
    keys: 200
    transactions: {length: 1s, aborts: 20%}
    config:
      linger.ms: 200
      max.request.size: 6000
      metadata.max.age.ms: 2000
      transaction.timeout.ms: 5000
      transactional.id: returns
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    members: 2
    processing: 20ms
    config:
      auto.offset.reset: earliest
      isolation.level: read_committed
      max.poll.interval.ms: 500
      max.poll.records: 1
      partition.assignment.strategy: org.apache.kafka.clients.consumer.StickyAssignor
duration: 40s
faults:
  - {at: 6.538699s, power-loss: controller, pages: prefix, for: 3.562799s, optional: true}
  - {at: 7.374987s, stop: consumer/billing/1, for: 20.160291s, optional: true}
  - {at: 8.08724s, stop: leader(orders/2), for: 22.385037s, optional: true}
  - {at: 8.556673s, when: unsynced-append, power-loss: broker/4, for: 448.493ms, optional: true}
seed: 31000746
seeds: 1
expect:
  verdict: [held, permitted]
