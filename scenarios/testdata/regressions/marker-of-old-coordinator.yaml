version: 1
description: A marker of a deposed coordinator arrives during a later transaction, and must be fenced.
kafka: "2.2"
cluster:
  brokers: 3
  metadata: zookeeper
  racks: [a, b]
  config:
    leader.imbalance.check.interval.seconds: 5
    log.cleaner.backoff.ms: 3000
    log.flush.scheduler.interval.ms: 500
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 2
    replica.lag.time.max.ms: 2000
    unclean.leader.election.enable: false
    zookeeper.session.timeout.ms: 3000
hardware:
  startup: {process: 1ms, log: 0s}
topics:
  orders:
    partitions: 1
    replicas: 3
    config:
      cleanup.policy: compact
      segment.ms: 2000
  invoices:
    partitions: 2
    replicas: 3
producers:
  checkout:
    topic: orders
    rate: 20
    arrivals: even
    size: 700
    keys: 200
    config:
      acks: all
      buffer.memory: 40000
      delivery.timeout.ms: 6000
      enable.idempotence: true
      linger.ms: 200
      metadata.max.age.ms: 2000
      request.timeout.ms: 2000
  returns:
    topic: invoices
    rate: 5
    arrivals: even
    size: 20
    transactions: {length: 1s, aborts: 20%}
    config:
      linger.ms: 500
      transactional.id: returns
groups: {}
duration: 30s
faults:
  - {at: 13.285099s, isolate: leader(orders/0), from: [clients], for: 4.767908s, optional: true}
  - {at: 13.338153s, when: take-office, after: 52.084ms, isolate: it, one-way: true, for: 442.414ms, optional: true}
  - {at: 13.735874s, when: take-office, isolate: it, from: [brokers, controllers, clients], one-way: true, for: 201.645ms, optional: true}
  - {at: 13.961551s, when: transaction-decided, isolate: it, for: 18.419369s, optional: true}
  - {at: 14.480559s, when: isr-shrink, isolate: broker/3, from: [brokers], one-way: true, for: 409.778ms, optional: true}
  - {at: 15.741153s, when: transaction-decided, isolate: controller, from: [broker/2], for: 12.349408s, optional: true}
  - {at: 15.855505s, isolate: producer/returns, for: 745.178ms, optional: true}
seed: 53062052
seeds: 1
expect:
  verdict: [held, permitted]
