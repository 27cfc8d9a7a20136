version: 1
description: A member that has been replaced receives a record which its successor's reset had skipped.
kafka: "4.3"
cluster:
  brokers: 1
  metadata: kraft
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 5000
    log.cleaner.backoff.ms: 3000
    log.flush.offset.checkpoint.interval.ms: 2000
    log.retention.check.interval.ms: 3000
    replica.fetch.max.bytes: 2097152
    replica.lag.time.max.ms: 6000
    transaction.partition.verification.enable: false
    unclean.leader.election.enable: true
topics:
  orders:
    partitions: 1
    replicas: 1
    config:
      retention.ms: 5000
      segment.ms: 2000
  invoices:
    partitions: 1
    replicas: 1
producers:
  checkout:
    topic: orders
    rate: 5
    arrivals: even
    size: 20
    config:
      acks: all
      buffer.memory: 40000
      enable.idempotence: true
      max.in.flight.requests.per.connection: 1
      metadata.max.age.ms: 2000
      request.timeout.ms: 2000
groups:
  billing:
    client: librdkafka
    members: 3
    processing: 40ms
    config:
      auto.commit.interval.ms: 500
      auto.offset.reset: latest
      session.timeout.ms: 6000
  audit:
    client: librdkafka
    members: 1
    processing: 20ms
    config:
      auto.offset.reset: earliest
      enable.auto.offset.store: false
      partition.assignment.strategy: roundrobin
      session.timeout.ms: 10000
duration: 30s
faults:
  - {at: 10.732713s, pause: consumer/billing/1, for: 10.419098s, optional: true}
  - {at: 11.0929s, when: truncation, after: 214.017ms, power-loss: controller, pages: random, for: 5.573285s, optional: true}
  - {at: 11.127478s, when: commit, after: 632.805ms, power-loss: clients, for: 989.1ms, optional: true}
  - {at: 11.28488s, power-loss: broker/1, pages: prefix, for: 3.590227s, optional: true}
  - {at: 12.352578s, isolate: leader(invoices/0), from: [clients], one-way: true, for: 2.955113s, optional: true}
  - {at: 12.533337s, power-loss: broker/1, for: 412.665ms, optional: true}
  - {at: 13.914598s, power-loss: broker/1, for: 491.568ms, optional: true}
  - {at: 14.014322s, when: follow, isolate: leader(invoices/0), for: 5.672258s, optional: true}
  - {at: 14.883456s, isolate: consumer/billing/1, one-way: true, for: 7.983873s, optional: true}
  - {at: 15.034738s, isolate: controller, from: [broker/1], for: 162.965ms, optional: true}
  - {at: 22.200566s, pause: consumer/billing/2, for: 8.811345s, optional: true}
seed: 31085771
seeds: 1
expect:
  verdict: [held, permitted]
