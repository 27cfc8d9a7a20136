version: 1
description: A member rejoins without a new generation, and is then evicted while it is paused.
kafka: 0.8.2
cluster:
  brokers: 3
  metadata: zookeeper
  config:
    log.cleaner.backoff.ms: 3000
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 2
    replica.lag.time.max.ms: 2000
    unclean.leader.election.enable: false
    zookeeper.session.timeout.ms: 3000
topics:
  orders:
    partitions: 2
    replicas: 3
  invoices:
    partitions: 3
    replicas: 2
producers:
  checkout:
    topic: orders
    client: scala
    rate: 20
    arrivals: poisson
    size: 20
    config:
      message.send.max.retries: 20
      request.required.acks: 0
  returns:
    topic: invoices
    client: scala
    rate: 20
    arrivals: poisson
    size: 20
    config:
      message.send.max.retries: 20
      request.required.acks: 0
      topic.metadata.refresh.interval.ms: 2000
groups:
  billing:
    members: 2
    config:
      auto.commit.interval.ms: 100
      auto.offset.reset: smallest
  audit:
    members: 2
    config:
      auto.offset.reset: largest
      offsets.storage: kafka
      partition.assignment.strategy: roundrobin
duration: 40s
faults:
  - {at: 19.816929s, pause: consumer/audit/1, for: 10.242072s, optional: true}
  - {at: 19.866415s, isolate: broker/3, from: [brokers, controller, clients], for: 2.904521s, optional: true}
  - {at: 20.0595s, isolate: broker/3, one-way: true, for: 600.76ms, optional: true}
  - {at: 20.776736s, when: commit, isolate: it, for: 3.072703s, optional: true}
  - {at: 21.038593s, when: fence, after: 830.978ms, isolate: consumer/audit/1, from: [broker/1], one-way: true, for: 5.670356s, optional: true}
  - {at: 32.35069s, pause: consumer/audit/2, for: 7.324826s, optional: true}
seed: 31104229
seeds: 1
expect:
  verdict: [held, permitted]
