version: 1
description: A member that commits first drops a poll for want of a coordinator, and a later commit covers it.
kafka: "4.3"
cluster:
  brokers: 3
  metadata: kraft
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 1800000
    eligible.leader.replicas.version: 0
    leader.imbalance.check.interval.seconds: 5
    log.cleaner.backoff.ms: 3000
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 2
    replica.lag.time.max.ms: 6000
    transaction.version: 1
    unclean.leader.election.enable: true
topics:
  orders:
    partitions: 1
    replicas: 3
    config:
      retention.bytes: 8000
      segment.ms: 2000
  invoices:
    partitions: 3
    replicas: 2
producers:
  checkout:
    topic: orders
    client: librdkafka
    rate: 10
    arrivals: poisson
    size: 700
    keys: 200
    config:
      acks: all
      delivery.timeout.ms: 6000
  returns:
    topic: invoices
    rate: 5
    arrivals: even
    size: 100
    keys: 200
    config:
      acks: 0
      buffer.memory: 40000
      enable.idempotence: false
      retries: 0
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    members: 1
    processing: 10ms
    commit: before-processing
    config:
      auto.commit.interval.ms: 500
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      session.timeout.ms: 6000
  audit:
    members: 2
    processing: 40ms
    style: spout
    commit: after-processing
    pipeline: {max-pending: 3}
    config:
      auto.commit.interval.ms: 500
      auto.offset.reset: earliest
      default.api.timeout.ms: 8000
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      request.timeout.ms: 7000
      session.timeout.ms: 6000
duration: 40s
faults:
  - {at: 8.048952s, when: fence, elect-preferred: invoices/0, optional: true}
  - {at: 13.459223s, power-loss: consumer/audit/1, pages: random, for: 5.253497s, optional: true}
  - {at: 17.870928s, kill: consumer/audit/2, for: 255.377ms, optional: true}
  - {at: 19.509863s, elect-preferred: invoices/2, optional: true}
  - {at: 21.364164s, kill: leader(invoices/1), for: 4.238042s, optional: true}
  - {at: 23.235229s, power-loss: brokers, pages: random, for: 1.725294s, optional: true}
  - {at: 25.205205s, kill: leader(invoices/1), for: 4.238042s, optional: true}
seed: 31069667
seeds: 1
expect:
  verdict: [held, permitted]
