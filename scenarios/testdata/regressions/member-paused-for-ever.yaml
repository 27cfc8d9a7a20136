version: 1
description: A member commits before processing, and is then paused for ever.
kafka: "4.3"
cluster:
  brokers: 2
  metadata: kraft
  config:
    controlled.shutdown.enable: false
    leader.imbalance.check.interval.seconds: 5
    log.cleaner.backoff.ms: 3000
    log.retention.check.interval.ms: 3000
    unclean.leader.election.enable: true
hardware:
  network: cross-region
  disk: nvme
  startup: {process: 300ms, log: 50ms}
topics:
  orders:
    partitions: 1
    replicas: 2
  invoices:
    partitions: 3
    replicas: 2
producers:
  checkout:
    topic: orders
    rate: 20
    arrivals: even
    size: 100
    config:
      acks: 1
      delivery.timeout.ms: 6000
      enable.idempotence: false
      metadata.max.age.ms: 2000
      request.timeout.ms: 5000
      retries: 100
groups:
  billing:
    members: 2
    processing: 20ms
    style: spout
    commit: after-processing
    config:
      auto.commit.interval.ms: 100
      auto.offset.reset: latest
      heartbeat.interval.ms: 1000
      session.timeout.ms: 6000
  audit:
    members: 3
    processing: 10ms
    commit: before-processing
    config:
      auto.commit.interval.ms: 500
      auto.offset.reset: latest
      heartbeat.interval.ms: 1000
      max.poll.records: 1
      partition.assignment.strategy: org.apache.kafka.clients.consumer.StickyAssignor
      session.timeout.ms: 6000
duration: 40s
faults:
  - {at: 16.080999s, pause: consumer/audit/1, for: forever, optional: true}
  - {at: 23.865124s, when: unsynced-append, after: 173us, power-loss: consumer/billing/2, pages: random, for: 2.60402s, optional: true}
seed: 60062012
seeds: 1
expect:
  verdict: [held, permitted]
