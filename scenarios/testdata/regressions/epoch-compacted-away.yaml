version: 1
description: A leader copied a log from which compaction had removed a whole epoch, so a follower cuts that epoch.
kafka: "4.3"
cluster:
  brokers: 4
  metadata: kraft
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 3000
    leader.imbalance.check.interval.seconds: 5
    log.cleaner.backoff.ms: 3000
    log.flush.interval.messages: 20
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 2
    replica.lag.time.max.ms: 2000
    unclean.leader.election.enable: false
topics:
  orders:
    partitions: 1
    replicas: 4
    config:
      cleanup.policy: compact
      segment.ms: 2000
producers:
  checkout:
    topic: orders
    client: librdkafka
    rate: 5
    arrivals: even
    size: 20
    keys: 10
    config:
      batch.num.messages: 1
      partitioner: random
groups:
  billing:
    members: 3
    rewind: [{at: 20s, to: 0}]
    config:
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      max.poll.records: 1
      session.timeout.ms: 6000
duration: 40s
faults:
  - {at: 8.202681s, when: fence, after: 1.528ms, isolate: broker/2, from: [brokers], for: 738.386ms, optional: true}
  - {at: 8.96366s, stop: leader(orders/0), for: 21.082518s, optional: true}
  - {at: 9.571814s, stop: leader(orders/0), for: 5.792819s, optional: true}
  - {at: 10.222138s, stop: broker/2, for: 23.525644s, optional: true}
  - {at: 10.91697s, isolate: broker/2, from: [controller], one-way: true, for: 22.011241s, optional: true}
seed: 31038840
seeds: 1
expect:
  verdict: [held, permitted]
