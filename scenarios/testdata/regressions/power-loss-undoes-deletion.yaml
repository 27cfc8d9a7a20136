version: 1
description: A power loss interrupts the deletion of a replica, which is then assigned to that broker again.
kafka: "4.3"
cluster:
  brokers: 5
  metadata: kraft
  config:
    auto.leader.rebalance.enable: false
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 3000
    leader.imbalance.check.interval.seconds: 5
    log.cleaner.backoff.ms: 3000
    log.flush.interval.messages: 20
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 2
    replica.fetch.max.bytes: 2097152
    replica.lag.time.max.ms: 3000
    transaction.version: 1
    unclean.leader.election.enable: false
topics:
  orders:
    partitions: 7
    replicas: 3
    config:
      segment.ms: 2000
  invoices:
    partitions: 1
    replicas: 2
    config:
      retention.bytes: 8000
      segment.ms: 2000
producers:
  checkout:
    topic: orders
    rate: 10
    arrivals: even
    size: 700
    keys: 200
    transactions: {length: 1s}
    config:
      delivery.timeout.ms: 15000
      request.timeout.ms: 2000
      transaction.timeout.ms: 5000
      transactional.id: checkout
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    members: 2
    commit: after-processing
    config:
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      partition.assignment.strategy: org.apache.kafka.clients.consumer.StickyAssignor
      session.timeout.ms: 6000
duration: 60s
faults:
  - {at: 17.684966s, reassign: invoices/0, to: [3, 2], optional: true}
  - {at: 18.144523s, when: take-office, reassign: orders/3, to: [1, 3, 4, 2], optional: true}
  - {at: 19.017452s, when: election, after: 1.651ms, reassign: invoices/0, to: [3, 4], optional: true}
  - {at: 19.193378s, reassign: orders/0, to: [5, 4, 1], optional: true}
  - {at: 19.507839s, power-loss: brokers, pages: random, for: 10.212596s, optional: true}
  - {at: 19.59022s, when: election, reassign: orders/0, to: [2, 5, 4], optional: true}
  - {at: 19.735036s, when: rebalance, reassign: orders/5, to: [4, 5, 2], optional: true}
  - {at: 19.753258s, when: rebalance, reassign: orders/5, to: [4, 5, 2], optional: true}
  - {at: 19.755568s, reassign: orders/6, to: [1, 4, 2], optional: true}
  - {at: 22.034002s, when: unsynced-append, after: 839.808ms, reassign: orders/0, to: [4, 5, 2], optional: true}
  - {at: 24.095594s, reassign: orders/5, to: [1, 2, 5], optional: true}
seed: 32024308
seeds: 1
expect:
  verdict: [held, permitted]
