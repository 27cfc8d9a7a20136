version: 1
description: A coordinator whose broker keeps halting sends the same markers again and again.
kafka: "1.1"
cluster:
  brokers: 5
  metadata: zookeeper
  config:
    log.cleaner.backoff.ms: 3000
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 2
    replica.lag.time.max.ms: 6000
    unclean.leader.election.enable: false
    zookeeper.session.timeout.ms: 3000
topics:
  orders:
    partitions: 3
    replicas: 2
  billing-results:
    partitions: 2
    replicas: 2
producers:
  checkout:
    topic: orders
    rate: 10
    arrivals: poisson
    size: 700
    transactions: {length: 1s, aborts: 20%}
    config:
      batch.size: 0
      request.timeout.ms: 5000
      transaction.timeout.ms: 5000
      transactional.id: checkout
  returns:
    topic: orders
    client: librdkafka
    rate: 20
    arrivals: poisson
    size: 20
    keys: 10
    config:
      enable.idempotence: true
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    topics: [orders]
    members: 2
    processing: 10ms
    config:
      auto.commit.interval.ms: 500
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      session.timeout.ms: 6000
    output:
      topic: billing-results
      config:
        acks: all
        transaction.timeout.ms: 8000
        transactional.id: billing
duration: 20s
faults:
  - {at: 2.459679s, pause: consumer/billing/1, for: 9.66214s, optional: true}
  - {at: 2.833377s, when: transaction-decided, after: 156.678ms, kill: consumer/billing/2, for: 4.683096s, optional: true}
  - {at: 13.090899s, pause: consumer/billing/2, for: 11.866165s, optional: true}
  - {at: 19s, power-loss: brokers, pages: random, for: 116.81ms, optional: true}
seed: 32028127
seeds: 1
expect:
  verdict: [held, permitted]
