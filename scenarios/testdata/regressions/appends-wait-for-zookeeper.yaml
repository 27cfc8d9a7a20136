version: 1
description: Appends wait while the leader writes its ISR to a ZooKeeper that is down, and a new connection overtakes them.
kafka: "2.5"
cluster:
  brokers: 3
  metadata: zookeeper
  config:
    controlled.shutdown.enable: false
    group.initial.rebalance.delay.ms: 20000
    group.min.session.timeout.ms: 500
    log.cleaner.backoff.ms: 3000
    log.flush.interval.messages: 5
    log.flush.offset.checkpoint.interval.ms: 2000
    log.retention.check.interval.ms: 3000
    log.roll.ms: 7000
    min.insync.replicas: 2
    replica.lag.time.max.ms: 3000
    zookeeper.session.timeout.ms: 3000
topics:
  orders:
    partitions: 3
    replicas: 3
  invoices:
    partitions: 1
    replicas: 3
  billing-results:
    partitions: 2
    replicas: 3
producers:
  checkout:
    topic: orders
    rate: 40
    arrivals: even
    size: 20
    config:
      acks: 1
      enable.idempotence: false
      request.timeout.ms: 5000
      retries: 0
  returns:
    topic: invoices
    rate: 40
    arrivals: poisson
    size: 20
    config:
      acks: all
      enable.idempotence: true
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    topics: [orders]
    client: librdkafka
    members: 3
    processing: 20ms
    config:
      auto.offset.reset: earliest
      heartbeat.interval.ms: 300
      isolation.level: read_uncommitted
      partition.assignment.strategy: cooperative-sticky
      session.timeout.ms: 1000
    output:
      topic: billing-results
      config:
        acks: all
        request.timeout.ms: 3000
        transaction.timeout.ms: 8000
        transactional.id: billing
duration: 40s
faults:
  - {at: 6.004327s, when: isr-expand, kill: broker/2, for: 23.909164s, optional: true}
  - {at: 18.448496s, when: recovery, kill: controller, for: 1.894627s, optional: true}
  - {at: 22.299729s, kill: leader(billing-results/0), for: 467.67ms, optional: true}
  - {at: 22.490085s, when: unsynced-append, kill: controller, for: 12.853672s, optional: true}
seed: 31045999
seeds: 1
expect:
  verdict: [held, permitted]
