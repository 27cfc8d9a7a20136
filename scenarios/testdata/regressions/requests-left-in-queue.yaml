version: 1
description: A slow leader works through requests that its producer gave up long ago.
kafka: "4.3"
cluster:
  brokers: 4
  metadata: kraft
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 3000
    log.cleaner.backoff.ms: 3000
    log.flush.offset.checkpoint.interval.ms: 2000
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 2
    replica.fetch.max.bytes: 300
    replica.fetch.min.bytes: 1000000
    replica.fetch.wait.max.ms: 2000
    replica.lag.time.max.ms: 30000
    unclean.leader.election.enable: false
topics:
  orders:
    partitions: 1
    replicas: 2
producers:
  checkout:
    topic: orders
    client: librdkafka
    rate: 40
    arrivals: poisson
    size: 20
    config:
      delivery.timeout.ms: 15000
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups: {}
duration: 20s
faults:
  - {at: 4.866148s, isolate: followers(orders/0), for: 957.696ms, optional: true}
  - {at: 4.902722s, kill: broker/3, for: 2.15354s, optional: true}
  - {at: 4.939693s, when: isr-expand, kill: broker/2, for: 1.57373s, optional: true}
  - {at: 4.958362s, kill: follower(orders/0), for: 410.538ms, optional: true}
  - {at: 5.162037s, isolate: broker/4, from: [brokers, controller, clients], one-way: true, for: 943.128ms, optional: true}
  - {at: 5.204191s, isolate: broker/3, one-way: true, for: 799.826ms, optional: true}
  - {at: 5.269997s, when: isr-expand, isolate: broker/1, for: 1.603448s, optional: true}
  - {at: 5.448442s, kill: broker/4, for: 6.048776s, optional: true}
seed: 32015034
seeds: 1
expect:
  verdict: [held, permitted]
