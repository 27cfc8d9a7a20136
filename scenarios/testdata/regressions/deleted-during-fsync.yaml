version: 1
description: A deposed leader's replica is deleted during an fsync, after which it acknowledges the batch.
kafka: "4.3"
cluster:
  brokers: 5
  metadata: kraft
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 3000
    log.cleaner.backoff.ms: 3000
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 2
    replica.lag.time.max.ms: 6000
    transaction.version: 1
    unclean.leader.election.enable: true
hardware:
  network: cross-region
  disk: hdd
topics:
  orders:
    partitions: 2
    replicas: 2
    config:
      flush.messages: 5
producers:
  checkout:
    topic: orders
    rate: 5
    arrivals: even
    size: 20
    keys: 10
    transactions: {length: 200ms, aborts: 20%}
    config:
      batch.size: 1000
      linger.ms: 500
      transaction.timeout.ms: 5000
      transactional.id: checkout
  returns:
    topic: orders
    rate: 20
    arrivals: even
    size: 20
    keys: 10
    config:
      acks: 1
      batch.size: 1000
      enable.idempotence: false
      retries: 2
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups: {}
duration: 30s
faults:
  - {at: 7.207883s, pause: leader(orders/1), for: 42.748ms, optional: true}
  - {at: 7.209446s, when: isr-proposal, after: 6.991387s, hold: it, for: 175.056ms, optional: true}
  - {at: 9.142531s, when: isr-shrink, after: 46.381ms, pause: followers(orders/0), for: 4.863573s, optional: true}
  - {at: 9.834608s, hold: controller, for: 3.940134s, optional: true}
  - {at: 11.088917s, when: fence, reassign: orders/1, to: [4, 3, 1], optional: true}
  - {at: 13.201615s, pause: broker/1, for: 474.593ms, optional: true}
  - {at: 13.354408s, hold: broker/2, for: 18.16ms, optional: true}
  - {at: 15.378227s, reassign: orders/1, to: [1, 2], optional: true}
  - {at: 16.109931s, pause: broker/2, for: 9.227825s, optional: true}
seed: 33145077
seeds: 1
expect:
  verdict: [held, permitted]
