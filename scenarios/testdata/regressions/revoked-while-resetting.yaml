version: 1
description: A member gives a partition up while its position is out of range, so it has nothing to commit.
kafka: 0.8.2
cluster:
  brokers: 3
  metadata: zookeeper
  config:
    log.cleaner.backoff.ms: 3000
    log.retention.check.interval.ms: 500
    min.insync.replicas: 2
    replica.lag.time.max.ms: 6000
    unclean.leader.election.enable: true
    zookeeper.session.timeout.ms: 5000
hardware:
  network: same-zone
  disk: nvme
  startup: {process: 300ms, log: 50ms}
topics:
  orders:
    partitions: 1
    replicas: 3
    config:
      index.interval.bytes: 0
      retention.bytes: 1000
      segment.index.bytes: 100
      segment.ms: 500
producers:
  checkout:
    topic: orders
    rate: 10
    arrivals: poisson
    size: 700
    config:
      acks: all
      linger.ms: 0
      retries: 100
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    members: 3
    processing: 0s
    config:
      auto.offset.reset: largest
      offsets.storage: kafka
      partition.assignment.strategy: roundrobin
  audit:
    members: 1
    config:
      auto.commit.interval.ms: 100
      auto.offset.reset: largest
duration: 30s
faults:
  - {at: 11.29197s, when: follow, kill: consumer/billing/1, for: 2.335069s, optional: true}
  - {at: 11.387826s, slow: consumer/audit/1, from: [broker/2], by: 25.362ms, for: 756.519ms, optional: true}
  - {at: 11.395242s, when: isr-expand, after: 2.427ms, slow: consumer/billing/3, from: [broker/1], by: 51.956ms, for: 2.059057s, optional: true}
  - {at: 11.435146s, slow: consumer/billing/2, from: [broker/2], by: 921.942ms, for: 861us, optional: true}
  - {at: 11.437484s, slow: consumer/billing/2, from: [broker/2], by: 921.942ms, for: 861us, optional: true}
  - {at: 11.47325s, slow: consumer/billing/1, from: [broker/3], by: 1.091102s, for: 3.633019s, optional: true}
  - {at: 11.723485s, slow: consumer/audit/1, from: [broker/2], by: 1.714583s, for: 18.351378s, optional: true}
  - {at: 11.801018s, reassign: orders/0, to: [3, 2, 1], optional: true}
  - {at: 11.83829s, when: truncation, reassign: orders/0, to: [1, 2, 3], optional: true}
  - {at: 12.026251s, pause: consumer/billing/2, for: 10.934012s, optional: true}
  - {at: 12.125013s, slow: consumer/billing/3, by: 91.204ms, for: 8.453312s, optional: true}
  - {at: 12.244405s, slow: broker/1, from: [brokers, controllers, clients], by: 188.207ms, for: 16.409715s, optional: true}
seed: 44222
seeds: 1
expect:
  verdict: [held, permitted]
