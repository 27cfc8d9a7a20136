version: 1
description: A leader's compacted log ends in a gap, which a restart drops, and its follower cuts to match.
kafka: "4.3"
cluster:
  brokers: 3
  metadata: kraft
  racks: [a, b]
  config:
    log.cleaner.backoff.ms: 3000
    log.flush.offset.checkpoint.interval.ms: 2000
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 2
    transaction.version: 1
    unclean.leader.election.enable: false
  nodes:
    1:
      config:
        log.retention.ms: 4000
        log.roll.ms: 1000
hardware:
  disk: hdd
  startup: {process: 1ms, log: 0s}
topics:
  orders:
    partitions: 1
    replicas: 3
  invoices:
    partitions: 7
    replicas: 3
producers:
  checkout:
    topic: orders
    rate: 10
    arrivals: even
    size: 700
    keys: 10
    config:
      acks: all
      enable.idempotence: true
      request.timeout.ms: 5000
  returns:
    topic: invoices
    client: librdkafka
    rate: 20
    arrivals: even
    size: 700
    keys: 10
    transactions: {length: 200ms, aborts: 20%}
    config:
      transactional.id: returns
groups:
  billing:
    members: 1
    processing: 40ms
    commit: after-processing
    config:
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      partition.assignment.strategy: org.apache.kafka.clients.consumer.RoundRobinAssignor
      session.timeout.ms: 6000
duration: 30s
faults:
  - {at: 3s, when: commit, kill: it, for: 5.11783s, optional: true}
  - {at: 3s, when: last-known-leader, after: 1.099949s, stop: follower(invoices/1), for: 12.552738s, optional: true}
  - {at: 8.821548s, when: commit, kill: it, for: 5.11783s, optional: true}
  - {at: 10.450305s, power-loss: brokers, pages: prefix, for: 2.448069s, optional: true}
  - {at: 14.643096s, when: commit, kill: it, for: 5.11783s, optional: true}
  - {at: 15.749658s, power-loss: follower(invoices/3), pages: random, for: 7.372907s, optional: true}
seed: 27607
seeds: 1
expect:
  verdict: [held, permitted]
