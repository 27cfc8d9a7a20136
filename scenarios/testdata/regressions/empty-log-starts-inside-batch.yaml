version: 1
description: An empty follower's log starts inside a batch of its new leader.
kafka: "4.3"
cluster:
  brokers: 3
  metadata: kraft
  racks: [a, b]
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 5000
    log.cleaner.backoff.ms: 3000
    log.flush.interval.messages: 1
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 2
    replica.high.watermark.checkpoint.interval.ms: 500
    replica.lag.time.max.ms: 2000
    transaction.partition.verification.enable: false
    unclean.leader.election.enable: false
topics:
  orders:
    partitions: 1
    replicas: 3
    config:
      retention.bytes: 8000
      segment.ms: 2000
producers:
  checkout:
    topic: orders
    rate: 5
    arrivals: even
    size: 20
    keys: 10
    config:
      acks: all
      enable.idempotence: true
      max.in.flight.requests.per.connection: 2
      request.timeout.ms: 5000
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    members: 2
    commit: with-result
    config:
      auto.commit.interval.ms: 500
      auto.offset.reset: latest
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      max.poll.records: 1
      partition.assignment.strategy: org.apache.kafka.clients.consumer.CooperativeStickyAssignor
      session.timeout.ms: 6000
duration: 60s
faults:
  - {at: 6s, when: behind-log-start, wipe: leader(orders/0), for: 289.223ms, optional: true}
  - {at: 7.999921s, pause: consumer/billing/1, for: 9.266018s, optional: true}
  - {at: 8.790797s, kill: leader(orders/0), for: 26.878432s, optional: true}
  - {at: 19.456402s, pause: consumer/billing/2, for: 10.697559s, optional: true}
  - {at: 35.675034s, kill: leader(orders/0), for: 26.878432s, optional: true}
seed: 31071059
seeds: 1
expect:
  verdict: [held, permitted]
