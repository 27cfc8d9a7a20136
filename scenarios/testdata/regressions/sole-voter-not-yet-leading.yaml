version: 1
description: A broker asks its own voter for metadata before that voter leads.
kafka: "3.0"
cluster:
  brokers: 1
  metadata: kraft
  racks: [a]
  controllers: {combined: [1]}
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 5000
    log.cleaner.backoff.ms: 3000
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 1
    replica.fetch.wait.max.ms: 300
    replica.lag.time.max.ms: 600
    unclean.leader.election.enable: false
topics:
  orders:
    partitions: 1
    replicas: 1
  invoices:
    partitions: 2
    replicas: 1
  billing-results:
    partitions: 2
    replicas: 1
producers:
  checkout:
    topic: orders
    rate: 40
    arrivals: even
    size: 20
    config:
      acks: all
      compression.type: snappy
      enable.idempotence: true
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    topics: [orders]
    members: 2
    processing: 20ms
    config:
      auto.offset.reset: latest
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      partition.assignment.strategy: org.apache.kafka.clients.consumer.StickyAssignor
      session.timeout.ms: 6000
    output:
      topic: billing-results
      config:
        acks: all
        request.timeout.ms: 3000
duration: 40s
faults:
  - {at: 5.720279s, kill: broker/1, for: 414.229ms, optional: true}
  - {at: 6.956302s, power-loss: leader(invoices/0), pages: random, for: 625.77ms, optional: true}
  - {at: 10.076534s, isolate: leader(orders/0), for: 493.525ms, optional: true}
  - {at: 10.080733s, when: isr-shrink, after: 397us, kill: consumer/billing/1, for: 4.296475s, optional: true}
  - {at: 14.096904s, power-loss: broker/1, pages: random, for: 1.339258s, optional: true}
  - {at: 19.164153s, slow: consumer/billing/2, by: 785.548ms, for: 294.212ms, optional: true}
seed: 1065917374
seeds: 1
expect:
  verdict: [held, permitted]
