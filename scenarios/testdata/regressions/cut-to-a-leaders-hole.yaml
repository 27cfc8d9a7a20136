version: 1
description: A leader's log ends in a hole, and its followers truncate to where the hole begins.
kafka: "4.3"
cluster:
  brokers: 3
  metadata: kraft
  racks: [a, b]
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 3000
    group.consumer.heartbeat.interval.ms: 300
    group.consumer.min.heartbeat.interval.ms: 100
    group.consumer.min.session.timeout.ms: 500
    group.consumer.session.timeout.ms: 500
    log.cleaner.backoff.ms: 3000
    log.retention.check.interval.ms: 3000
    log.roll.ms: 2000
    min.insync.replicas: 2
    replica.lag.time.max.ms: 2000
    unclean.leader.election.enable: false
hardware:
  network: same-zone
  disk: nvme
topics:
  orders:
    partitions: 1
    replicas: 3
    config:
      index.interval.bytes: 0
      min.insync.replicas: 1
      segment.index.bytes: 24
  invoices:
    partitions: 3
    replicas: 3
  billing-results:
    partitions: 1
    replicas: 3
producers:
  checkout:
    topic: orders
    rate: 5
    arrivals: even
    size: 5000
    transactions: {length: 200ms}
    config:
      buffer.memory: 40000
      metadata.max.age.ms: 2000
      request.timeout.ms: 5000
      transactional.id: checkout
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
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      max.poll.records: 1
      partition.assignment.strategy: org.apache.kafka.clients.consumer.CooperativeStickyAssignor
      session.timeout.ms: 6000
    output:
      topic: billing-results
      config:
        acks: all
        transactional.id: billing
duration: 40s
faults:
  - {at: 6.453493s, stop: leader(billing-results/0), for: 19.848876s, optional: true}
  - {at: 13.801194s, clock-jump: follower(invoices/1), by: -1.460478s, for: 7.219792s, optional: true}
  - {at: 14.340076s, stop: consumer/billing/1, for: 6.765651s, optional: true}
  - {at: 19.891382s, when: take-office, power-loss: it, pages: prefix, for: 20.231167s, optional: true}
  - {at: 20.172039s, isolate: leader(orders/0), from: [controller], for: 4.583215s, optional: true}
  - {at: 20.18648s, pause: consumer/billing/1, for: 9.922725s, optional: true}
  - {at: 20.831623s, reset-offsets: billing, position: latest, optional: true}
  - {at: 20.879227s, delete-records: billing-results/0, before: -1, optional: true}
  - {at: 21.346998s, add-partitions: invoices, partitions: 6, optional: true}
  - {at: 27.221352s, reassign: invoices/1, to: [2, 1, 3], optional: true}
  - {at: 27.237323s, kill: clients, for: 24.542192s, optional: true}
  - {at: 32.848814s, pause: rack/b, for: 6.181471s, optional: true}
  - {at: 32.853442s, power-loss: brokers, for: 12.809115s, optional: true}
seed: 80070933
seeds: 1
expect:
  verdict: [held, permitted]
