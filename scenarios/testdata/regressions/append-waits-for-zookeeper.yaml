version: 1
description: A leader that is cut off for ever holds an append while it waits for ZooKeeper.
kafka: "1.1"
cluster:
  brokers: 3
  metadata: zookeeper
  controllers: 1
  config:
    log.cleaner.backoff.ms: 3000
    log.flush.offset.checkpoint.interval.ms: 2000
    log.retention.check.interval.ms: 3000
    replica.lag.time.max.ms: 3000
    unclean.leader.election.enable: true
    zookeeper.session.timeout.ms: 3000
  nodes:
    1:
      kafka: "2.6"
hardware:
  startup: {process: 300ms, log: 50ms}
topics:
  orders:
    partitions: 2
    replicas: 3
  invoices:
    partitions: 1
    replicas: 3
producers:
  checkout:
    topic: orders
    rate: 20
    arrivals: even
    size: 100
    keys: 10
    config:
      acks: 0
      enable.idempotence: false
      retries: 100
groups: {}
duration: 20s
faults:
  - {at: 2s, isolate: follower(orders/1), for: 3.066053s, optional: true}
  - {at: 5.269405s, isolate: follower(orders/1), for: 3.066053s, optional: true}
  - {at: 8.53881s, isolate: follower(orders/1), for: 3.066053s, optional: true}
  - {at: 11.808215s, isolate: follower(orders/1), for: 3.066053s, optional: true}
  - {at: 15.07762s, isolate: follower(orders/1), for: forever, optional: true}
  - {at: 18.347025s, isolate: follower(orders/1), for: 3.066053s, optional: true}
seed: 53020413
seeds: 1
expect:
  verdict: [held, permitted]
