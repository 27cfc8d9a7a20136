version: 1
description: A leader's write of its ISR to ZooKeeper lands, and a reset takes the answer.
kafka: 0.8.2
cluster:
  brokers: 3
  metadata: zookeeper
  racks: [a, b, c]
  config:
    log.cleaner.backoff.ms: 3000
    log.flush.scheduler.interval.ms: 500
    log.retention.check.interval.ms: 3000
    log.roll.ms: 2000
    min.insync.replicas: 2
    replica.lag.time.max.ms: 3000
    unclean.leader.election.enable: true
    zookeeper.session.timeout.ms: 3000
topics:
  orders:
    partitions: 3
    replicas: 2
  invoices:
    partitions: 1
    replicas: 2
    config:
      segment.ms: 2000
producers:
  checkout:
    topic: orders
    client: scala
    rate: 40
    arrivals: even
    size: 20
    config:
      request.required.acks: 1
  returns:
    topic: invoices
    client: scala
    rate: 5
    arrivals: even
    size: 100
    keys: 10
    config:
      batch.num.messages: 5
      producer.type: async
      queue.buffering.max.ms: 200
      request.required.acks: 1
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups: {}
duration: 40s
faults:
  - {at: 8.073685s, when: isr-expand, reset: leader(orders/0), from: [brokers, controller, clients], optional: true}
  - {at: 8.079119s, hold: leader(invoices/0), from: [clients], for: 551.192ms, optional: true}
  - {at: 8.999728s, slow: controller, from: [broker/1], by: 150.439ms, for: 211.917ms, optional: true}
  - {at: 9.254429s, isolate: follower(orders/2), from: [brokers], one-way: true, for: 2.917043s, optional: true}
  - {at: 10.363388s, reset: controller, from: [broker/1], optional: true}
  - {at: 17.224452s, reset: follower(orders/2), optional: true}
  - {at: 17.444558s, stop: broker/1, for: 62.043ms, optional: true}
seed: 32145056
seeds: 1
expect:
  verdict: [held, permitted]
