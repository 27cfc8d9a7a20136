version: 1
description: A leader that has not heard of its next epoch commits without a follower that the controller has dropped too.
kafka: 0.8.2
cluster:
  brokers: 4
  metadata: zookeeper
  config:
    log.cleaner.backoff.ms: 3000
    log.flush.scheduler.interval.ms: 3000
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 2
    unclean.leader.election.enable: false
topics:
  orders:
    partitions: 1
    replicas: 2
  invoices:
    partitions: 2
    replicas: 2
producers:
  checkout:
    topic: orders
    client: scala
    rate: 5
    arrivals: even
    size: 5000
    config:
      message.send.max.retries: 0
      request.required.acks: 1
      topic.metadata.refresh.interval.ms: 2000
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    members: 2
    config:
      auto.commit.interval.ms: 500
      auto.offset.reset: smallest
      offsets.storage: kafka
  audit:
    members: 1
    commit: before-processing
    config:
      auto.commit.interval.ms: 100
      auto.offset.reset: smallest
      partition.assignment.strategy: roundrobin
duration: 60s
faults:
  - {at: 16.433916s, when: isr-expand, isolate: leader(orders/0), from: [brokers, controller, clients], for: 2.937069s, optional: true}
  - {at: 16.474335s, when: isr-expand, after: 14.01ms, isolate: controller, one-way: true, for: 36.469632s, optional: true}
  - {at: 16.882096s, kill: followers(orders/0), for: 646.732ms, optional: true}
seed: 32009149
seeds: 1
expect:
  verdict: [held, permitted]
