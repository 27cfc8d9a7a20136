version: 1
description: A late commit ends a transaction early, and the rest of it hangs.
kafka: "2.3"
cluster:
  brokers: 1
  metadata: zookeeper
  config:
    log.cleaner.backoff.ms: 3000
    log.flush.offset.checkpoint.interval.ms: 2000
    log.retention.check.interval.ms: 3000
    log.roll.ms: 2000
    min.insync.replicas: 1
    replica.fetch.max.bytes: 2097152
    replica.lag.time.max.ms: 3000
    unclean.leader.election.enable: false
    zookeeper.session.timeout.ms: 3000
topics:
  orders:
    partitions: 3
    replicas: 1
    config:
      cleanup.policy: compact
      segment.ms: 2000
producers:
  checkout:
    topic: orders
    client: librdkafka
    rate: 5
    arrivals: even
    size: 700
    keys: 10
    config:
      socket.timeout.ms: 2000
  returns:
    topic: orders
    rate: 40
    arrivals: poisson
    size: 20
    keys: 10
    transactions: {length: 1s, aborts: 20%}
    config:
      metadata.max.age.ms: 2000
      request.timeout.ms: 2000
      transaction.timeout.ms: 5000
      transactional.id: returns
groups:
  billing:
    client: librdkafka
    members: 1
    style: simple
    commit: after-processing
    config:
      auto.commit.interval.ms: 500
      auto.offset.reset: earliest
      enable.auto.offset.store: false
      session.timeout.ms: 10000
  audit:
    members: 1
    processing: 0s
    commit: after-processing
    config:
      auto.offset.reset: latest
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      session.timeout.ms: 6000
duration: 20s
faults:
  - {at: 9.682003s, when: unsynced-append, hold: it, from: [brokers, controller, clients], for: 53.987ms, optional: true}
  - {at: 12.522113s, hold: leader(orders/2), for: 7.469439s, optional: true}
  - {at: 12.83143s, pause: producer/returns, for: 220.824ms, optional: true}
  - {at: 13.044226s, stop: consumer/audit/1, for: 4.165673s, optional: true}
  - {at: 19s, isolate: broker/1, from: [clients], one-way: true, for: 20s, optional: true}
seed: 1057058036
seeds: 1
expect:
  verdict: [held, permitted]
