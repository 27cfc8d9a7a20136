version: 1
description: Two leaders write a record at one offset, and a retry gets the answer for the second.
kafka: "3.8"
cluster:
  brokers: 2
  metadata: zookeeper
  config:
    log.cleaner.backoff.ms: 3000
    log.flush.offset.checkpoint.interval.ms: 2000
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 2
    replica.lag.time.max.ms: 6000
    transaction.partition.verification.enable: false
    unclean.leader.election.enable: false
    zookeeper.session.timeout.ms: 3000
topics:
  orders:
    partitions: 2
    replicas: 2
    config:
      max.message.bytes: 2000
  invoices:
    partitions: 1
    replicas: 2
  audit-results:
    partitions: 2
    replicas: 2
producers:
  checkout:
    topic: orders
    rate: 40
    arrivals: even
    size: 20
    transactions: {length: 200ms}
    config:
      delivery.timeout.ms: 500
      linger.ms: 0
      metadata.max.age.ms: 2000
      request.timeout.ms: 300
      transaction.timeout.ms: 5000
      transactional.id: checkout
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    members: 2
    config:
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      session.timeout.ms: 6000
  audit:
    topics: [orders]
    members: 3
    processing: 20ms
    config:
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      partition.assignment.strategy: org.apache.kafka.clients.consumer.RoundRobinAssignor
      session.timeout.ms: 6000
    output:
      topic: audit-results
      config:
        acks: all
        request.timeout.ms: 3000
        transactional.id: audit
duration: 60s
faults:
  - {at: 6s, when: batch-split, after: 3.129ms, hold: brokers, for: 3.431869s, optional: true}
  - {at: 6s, when: batch-split, after: 63.561ms, slow: clients, by: 935.854ms, for: 20.329813s, optional: true}
  - {at: 7.257978s, hold: broker/1, from: [clients], for: 4.114749s, optional: true}
  - {at: 10.744663s, when: follow, after: 3.725752s, hold: consumer/billing/1, from: [broker/1], for: 60s, optional: true}
  - {at: 14.805197s, when: commit, stop: it, for: 4.759275s, optional: true}
  - {at: 26.948196s, power-loss: brokers, pages: prefix, for: 165.823ms, optional: true}
seed: 31082077
seeds: 1
expect:
  verdict: [held, permitted]
