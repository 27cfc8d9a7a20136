version: 1
description: A deleted topic's committed offset is out of range at first, and skips records once the new topic has grown past it.
kafka: "4.3"
cluster:
  brokers: 3
  metadata: kraft
  controllers: 1
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 3000
    group.consumer.heartbeat.interval.ms: 2000
    group.consumer.min.heartbeat.interval.ms: 100
    group.consumer.min.session.timeout.ms: 500
    group.consumer.session.timeout.ms: 6000
    log.cleaner.backoff.ms: 3000
    log.flush.offset.checkpoint.interval.ms: 2000
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 3
    replica.lag.time.max.ms: 2000
    unclean.leader.election.enable: false
hardware:
  startup: {process: 300ms, log: 50ms}
topics:
  orders:
    partitions: 1
    replicas: 3
    config:
      index.interval.bytes: 0
      segment.index.bytes: 100
  billing-results:
    partitions: 1
    replicas: 3
producers:
  checkout:
    topic: orders
    rate: 10
    arrivals: poisson
    size: 20
    keys: 10
    config:
      acks: all
      delivery.timeout.ms: 6000
      enable.idempotence: true
      request.timeout.ms: 2000
      retries: 3
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    topics: [orders]
    members: 3
    processing: 20ms
    config:
      auto.commit.interval.ms: 100
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      session.timeout.ms: 6000
    output:
      topic: billing-results
      config:
        acks: all
  audit:
    members: 3
    processing: 10ms
    on-error: crash
    config:
      auto.commit.interval.ms: 600000
      auto.offset.reset: earliest
      group.instance.id: instance
      group.protocol: consumer
      isolation.level: read_committed
duration: 40s
faults:
  - {at: 8s, upgrade: brokers, kafka: "4.3", optional: true}
  - {at: 9.276097s, delete-records: orders/0, before: -1, optional: true}
  - {at: 9.49177s, power-loss: consumer/billing/2, pages: random, for: 23.015444s, optional: true}
  - {at: 9.528181s, fail-processing: consumer/audit/2, for: 26.108868s, optional: true}
  - {at: 10.595269s, delete-topic: billing-results, optional: true}
  - {at: 10.608853s, create-topic: billing-results, optional: true}
seed: 187139982
seeds: 1
expect:
  verdict: [held, permitted]
