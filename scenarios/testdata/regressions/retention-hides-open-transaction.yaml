version: 1
description: Retention deletes the records of a transaction that can never end.
kafka: "2.1"
cluster:
  brokers: 2
  metadata: zookeeper
  racks: [a, b]
  config:
    group.initial.rebalance.delay.ms: 500
    leader.imbalance.check.interval.seconds: 5
    log.cleaner.backoff.ms: 3000
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 2
    unclean.leader.election.enable: false
hardware:
  network: same-zone
  disk: nvme
topics:
  orders:
    partitions: 1
    replicas: 2
    config:
      retention.ms: 5000
      segment.ms: 2000
producers:
  checkout:
    topic: orders
    rate: 5
    arrivals: even
    size: 5000
    keys: 200
    transactions: {length: 200ms}
    config:
      compression.type: lz4
      max.in.flight.requests.per.connection: 1
      metadata.max.age.ms: 2000
      transaction.timeout.ms: 5000
      transactional.id: checkout
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    members: 3
    processing: 0s
    commit: after-processing
    config:
      auto.commit.interval.ms: 500
      auto.offset.reset: latest
      heartbeat.interval.ms: 1000
      max.poll.interval.ms: 6000
      partition.assignment.strategy: org.apache.kafka.clients.consumer.RoundRobinAssignor
      session.timeout.ms: 6000
  audit:
    members: 2
    commit: after-processing
    config:
      auto.commit.interval.ms: 100
      auto.offset.reset: latest
      isolation.level: read_committed
duration: 40s
faults:
  - {at: 6.529057s, when: isr-shrink, after: 18.563ms, clock-jump: consumer/billing/3, by: 5m16.588793s, for: 4.113344s, optional: true}
  - {at: 6.777975s, when: truncation, clock-jump: it, by: 20.454372s, for: 12.305406s, optional: true}
  - {at: 6.877182s, power-loss: brokers, pages: random, for: 1.718839s, optional: true}
  - {at: 7.005805s, power-loss: consumer/audit/1, pages: prefix, for: 8.405973s, optional: true}
  - {at: 7.069759s, clock-jump: leader(orders/0), by: 11.934347s, for: 172.191ms, optional: true}
  - {at: 7.083546s, when: rebalance, corrupt: it, optional: true}
  - {at: 7.085824s, clock-jump: follower(orders/0), by: 24m22.909737s, for: 22.986616s, optional: true}
  - {at: 7.309374s, when: isr-expand, power-loss: consumer/audit/1, pages: prefix, for: 3.480081s, optional: true}
  - {at: 7.340948s, isolate: leader(orders/0), from: [brokers], one-way: true, for: 3.902121s, optional: true}
  - {at: 8.648999s, kill: consumer/billing/3, for: 6.191685s, optional: true}
  - {at: 8.65737s, when: recovery, power-loss: consumer/billing/2, pages: prefix, for: 10.307415s, optional: true}
  - {at: 8.693385s, power-loss: consumer/audit/1, pages: random, for: 3.902158s, optional: true}
  - {at: 38s, wipe: leader(orders/0), for: 2.464968s, optional: true}
seed: 1040838820
seeds: 1
expect:
  verdict: [held, permitted]
