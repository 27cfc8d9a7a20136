version: 1
description: A commit marker is lost, so a later abort lets the cleaner drop a record that has a newer one of its key.
kafka: "4.3"
cluster:
  brokers: 3
  metadata: kraft
  disks: 3
  config:
    log.cleaner.backoff.ms: 3000
    log.dir.failure.timeout.ms: 4000
    log.retention.check.interval.ms: 3000
    log.roll.ms: 2000
    min.insync.replicas: 3
    replica.fetch.min.bytes: 1000000
    transaction.version: 1
    unclean.leader.election.enable: false
topics:
  orders:
    partitions: 3
    replicas: 3
    config:
      cleanup.policy: compact
      segment.ms: 2000
producers:
  checkout:
    topic: orders
    rate: 5
    arrivals: even
    size: 5000
    keys: 10
    transactions: {length: 200ms}
    config:
      request.timeout.ms: 5000
      transaction.timeout.ms: 5000
      transactional.id: checkout
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups: {}
duration: 30s
faults:
  - {at: 7.146942s, disk-full: disk/3/3, for: 709.389ms, optional: true}
  - {at: 7.168529s, when: transaction-decided, after: 90.079ms, reassign: orders/2, to: [1, 2, 3], optional: true}
  - {at: 7.409482s, reassign: orders/2, to: [2, 3, 1], optional: true}
  - {at: 7.447131s, when: isr-expand, reassign: orders/2, to: [1, 2, 3], optional: true}
  - {at: 7.454123s, disk-full: disk/1/3, for: 1.328472s, optional: true}
  - {at: 7.499913s, disk-full: disk/1/1, for: 2.580193s, optional: true}
  - {at: 8.008954s, when: isr-proposal, reassign: orders/2, to: [1, 2, 3], optional: true}
  - {at: 8.277433s, when: transaction-decided, disk-full: disk/2/3, for: 449.798ms, optional: true}
  - {at: 8.525913s, power-loss: brokers, pages: prefix, for: 667.384ms, optional: true}
  - {at: 8.831105s, disk-full: disk/3/1, for: 365.638ms, optional: true}
  - {at: 8.84596s, reassign: orders/1, to: [3, 2, 1], optional: true}
  - {at: 9.723049s, reassign: orders/0, to: [3, 2, 1], optional: true}
seed: 53050410
seeds: 1
expect:
  verdict: [held, permitted]
