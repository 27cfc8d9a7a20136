version: 1
description: Retention deletes records that were never synced, and a power loss brings back the log without them.
kafka: "4.3"
cluster:
  brokers: 1
  metadata: kraft
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 3000
    leader.imbalance.check.interval.seconds: 5
    log.cleaner.backoff.ms: 3000
    log.flush.interval.messages: 20
    log.flush.offset.checkpoint.interval.ms: 2000
    log.retention.check.interval.ms: 500
    log.roll.ms: 7000
    min.insync.replicas: 1
    replica.fetch.wait.max.ms: 1000
    replica.high.watermark.checkpoint.interval.ms: 60000
    replica.lag.time.max.ms: 2000
    unclean.leader.election.enable: false
topics:
  orders:
    partitions: 3
    replicas: 1
    config:
      retention.ms: 1000
      segment.ms: 500
  invoices:
    partitions: 1
    replicas: 1
producers:
  checkout:
    topic: orders
    rate: 10
    arrivals: even
    size: 700
    keys: 200
    transactions: {length: 200ms}
    config:
      metadata.max.age.ms: 2000
      partitioner.class: org.apache.kafka.clients.producer.RoundRobinPartitioner
      request.timeout.ms: 5000
      transactional.id: checkout
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups: {}
duration: 60s
faults:
  - {at: 19.600632s, when: transaction-decided, after: 2.668ms, power-loss: controller, pages: random, for: 3.180001s, optional: true}
  - {at: 20.19798s, kill: controller, for: 15.973657s, optional: true}
  - {at: 21.346825s, isolate: broker/1, for: 5.492677s, optional: true}
  - {at: 22.570891s, slow-disk: leader(orders/0), by: 2.873617s, for: 15.319069s, optional: true}
  - {at: 26.906398s, power-loss: broker/1, for: 920.275ms, optional: true}
  - {at: 27.168125s, when: recovery, after: 6.681ms, power-loss: leader(orders/1), pages: random, for: 767.002ms, optional: true}
  - {at: 27.773479s, kill: broker/1, for: 22.024595s, optional: true}
  - {at: 34.57949s, disk-full: leader(invoices/0), for: 5.014083s, optional: true}
seed: 481456743
seeds: 1
expect:
  verdict: [held, permitted]
