version: 1
description: Compaction takes part of the first copy of a retried batch, which puts no record out of order.
kafka: "4.3"
cluster:
  brokers: 3
  metadata: kraft
  racks: [a, b]
  controllers: {combined: [1, 2, 3]}
  disks: 3
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 5000
    controlled.shutdown.enable: false
    kraft.version: 1
    log.cleaner.backoff.ms: 3000
    log.dir.failure.timeout.ms: 4000
    log.flush.offset.checkpoint.interval.ms: 2000
    log.flush.scheduler.interval.ms: 500
    log.retention.check.interval.ms: 3000
    metadata.log.dir: /metadata
    min.insync.replicas: 2
    num.replica.fetchers: 2
    replica.fetch.max.bytes: 2097152
    replica.fetch.wait.max.ms: 100
    replica.lag.time.max.ms: 6000
    unclean.leader.election.enable: true
  nodes:
    1:
      disks: 3
hardware:
  network: cross-region
  disk: nvme
topics:
  orders:
    partitions: 1
    replicas: 3
    config:
      cleanup.policy: compact
      flush.ms: 1000
      segment.ms: 2000
producers:
  checkout:
    topic: orders
    rate: 40
    arrivals: poisson
    size: 700
    keys: 10
    config:
      acks: all
      enable.idempotence: false
      linger.ms: 500
      max.in.flight.requests.per.connection: 1
      retries: 100
  returns:
    topic: orders
    rate: 5
    arrivals: even
    size: 5000
    keys: 200
    config:
      acks: all
      enable.idempotence: true
      linger.ms: 0
      request.timeout.ms: 2000
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    client: kafkajs
    members: 2
    commit: after-processing
    config:
      fromBeginning: false
      readUncommitted: false
duration: 20s
faults:
  - {at: 2s, power-loss: leader(orders/0), pages: random, for: 1.702149s, optional: true}
  - {at: 3.690681s, power-loss: leader(orders/0), pages: random, for: 1.702149s, optional: true}
  - {at: 5.381362s, power-loss: leader(orders/0), pages: random, for: 1.702149s, optional: true}
  - {at: 7.072043s, power-loss: leader(orders/0), pages: random, for: 1.702149s, optional: true}
  - {at: 8.762724s, power-loss: leader(orders/0), pages: random, for: 1.702149s, optional: true}
seed: 187672
seeds: 1
expect:
  verdict: [held, permitted]
