version: 1
description: A coordinator that lost its log hands out an epoch again, and a leader takes a new batch for a retry.
kafka: "4.3"
cluster:
  brokers: 1
  metadata: kraft
  racks: [a]
  config:
    auto.leader.rebalance.enable: false
    log.cleaner.backoff.ms: 3000
    log.flush.offset.checkpoint.interval.ms: 2000
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 1
    unclean.leader.election.enable: false
topics:
  orders:
    partitions: 2
    replicas: 1
    config:
      flush.messages: 1
producers:
  checkout:
    topic: orders
    rate: 20
    arrivals: even
    size: 700
    transactions: {length: 200ms, aborts: 20%}
    config:
      batch.size: 1000
      delivery.timeout.ms: 6000
      request.timeout.ms: 5000
      transactional.id: checkout
  returns:
    topic: orders
    rate: 20
    arrivals: even
    size: 700
    config:
      acks: all
      delivery.timeout.ms: 6000
      enable.idempotence: true
      request.timeout.ms: 2000
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    members: 2
    rewind: [{at: 20s, to: 0}]
    config:
      auto.commit.interval.ms: 500
      auto.offset.reset: earliest
      default.api.timeout.ms: 3000
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      partition.assignment.strategy: org.apache.kafka.clients.consumer.StickyAssignor
      request.timeout.ms: 7000
      session.timeout.ms: 6000
duration: 40s
faults:
  - {at: 9.17583s, pause: consumer/billing/1, for: 6.574932s, optional: true}
  - {at: 9.74216s, when: truncation, power-loss: controller, pages: random, for: 8.178942s, optional: true}
  - {at: 9.749727s, power-loss: consumer/billing/1, pages: random, for: 26.133014s, optional: true}
  - {at: 9.785984s, power-loss: leader(orders/1), pages: prefix, for: 3.230259s, optional: true}
  - {at: 11.240602s, isolate: coordinator(billing), for: 613.273ms, optional: true}
  - {at: 17.456464s, pause: consumer/billing/2, for: 9.31788s, optional: true}
seed: 41030707
seeds: 1
expect:
  verdict: [held, permitted]
