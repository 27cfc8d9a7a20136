version: 1
description: A live change raises min ISR above the replicas of a group's output, and its producer retries the results for ever.
kafka: "3.2"
cluster:
  brokers: 3
  metadata: zookeeper
  racks: [a, b, c]
  config:
    auto.leader.rebalance.enable: false
    log.cleaner.backoff.ms: 3000
    log.flush.offset.checkpoint.interval.ms: 2000
    log.flush.scheduler.interval.ms: 3000
    log.retention.check.interval.ms: 3000
    unclean.leader.election.enable: true
hardware:
  network: cross-region
  disk: nvme
topics:
  orders:
    partitions: 2
    replicas: 1
  billing-results:
    partitions: 2
    replicas: 1
producers:
  checkout:
    topic: orders
    rate: 5
    arrivals: even
    size: 5000
    config:
      acks: 0
      enable.idempotence: false
      linger.ms: 500
      retries: 0
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    topics: [orders]
    client: franz-go
    members: 2
    processing: 1ms
    config:
      AutoCommitInterval: 500ms
      Balancers: RoundRobinBalancer
      ConsumeResetOffset: AtStart
      FetchIsolationLevel: ReadCommitted
      InstanceID: instance
    output:
      topic: billing-results
      config:
        RequiredAcks: AllISRAcks
duration: 20s
faults:
  - {at: 4s, upgrade: brokers, kafka: "3.6", optional: true}
  - {at: 4.328318s, when: truncation, slow-disk: it, by: 142.159ms, for: 1.287251s, optional: true}
  - {at: 4.391027s, kill: controller, for: 6.024033s, optional: true}
  - {at: 4.884989s, reconfigure: brokers, config: {min.insync.replicas: 2}, optional: true}
  - {at: 5.634701s, slow-disk: leader(orders/0), by: 246.729ms, for: 4.272429s, optional: true}
  - {at: 6.103054s, when: follow, after: 732us, slow-disk: broker/1, by: 2.22969s, for: 3.289214s, optional: true}
  - {at: 6.270129s, when: isr-expand, after: 832.387ms, slow-disk: leader(billing-results/0), by: 3.428121s, for: 496.488ms, optional: true}
  - {at: 8.033674s, when: unsynced-append, slow-disk: it, by: 1.396155s, for: 6.74363s, optional: true}
seed: 21936
seeds: 1
expect:
  verdict: [held, permitted]
