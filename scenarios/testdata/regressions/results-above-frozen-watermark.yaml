version: 1
description: Results sent with acks=0 stay above a high watermark that never moves again.
kafka: "4.3"
cluster:
  brokers: 4
  metadata: kraft
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 5000
    eligible.leader.replicas.version: 0
    leader.imbalance.check.interval.seconds: 5
    log.cleaner.backoff.ms: 3000
    log.flush.scheduler.interval.ms: 500
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 3
    replica.lag.time.max.ms: 2000
  nodes:
    4:
      disks: 3
hardware:
  startup: {process: 1ms, log: 0s}
topics:
  orders:
    partitions: 2
    replicas: 3
  invoices:
    partitions: 7
    replicas: 3
  billing-results:
    partitions: 2
    replicas: 3
  audit-results:
    partitions: 1
    replicas: 3
producers:
  checkout:
    topic: orders
    rate: 10
    arrivals: poisson
    size: 700
    keys: 200
    config:
      acks: all
      delivery.timeout.ms: 6000
      enable.idempotence: false
      request.timeout.ms: 2000
      retries: 0
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    topics: [orders]
    members: 2
    processing: 10ms
    config:
      auto.commit.interval.ms: 100
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      partition.assignment.strategy: org.apache.kafka.clients.consumer.CooperativeStickyAssignor
      session.timeout.ms: 6000
    output:
      topic: billing-results
      config:
        acks: 0
  audit:
    topics: [orders]
    members: 3
    processing: 0s
    config:
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      session.timeout.ms: 6000
    output:
      topic: audit-results
      config:
        acks: 0
duration: 30s
faults:
  - {at: 11.166642s, power-loss: producer/canary, pages: prefix, for: 17.486328s, optional: true}
  - {at: 12.996121s, kill: broker/1, for: forever, optional: true}
seed: 52022077
seeds: 1
expect:
  verdict: [held, permitted]
