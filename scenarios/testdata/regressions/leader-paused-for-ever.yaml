version: 1
description: A paused leader is also half of the quorum, so nobody replaces it.
kafka: "4.3"
cluster:
  brokers: 3
  metadata: kraft
  controllers: {combined: [1, 2]}
  config:
    controller.quorum.election.timeout.ms: 1000
    controller.quorum.fetch.timeout.ms: 4000
    log.cleaner.backoff.ms: 3000
    log.retention.check.interval.ms: 3000
    offsets.retention.check.interval.ms: 2000
    offsets.retention.minutes: 1
    replica.fetch.max.bytes: 2097152
hardware:
  startup: {process: 1ms, log: 0s}
topics:
  orders:
    partitions: 1
    replicas: 3
producers:
  checkout:
    topic: orders
    rate: 2
    arrivals: poisson
    size: 20
    config:
      acks: all
      enable.idempotence: false
      max.in.flight.requests.per.connection: 1
      reconnect.backoff.ms: 10
      request.timeout.ms: 2000
      retries: 100
      retry.backoff.ms: 10
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    members: 1
    processing: 40ms
    commit: before-processing
    config:
      auto.commit.interval.ms: 5000
      auto.offset.reset: latest
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      max.poll.records: 1
      partition.assignment.strategy: org.apache.kafka.clients.consumer.StickyAssignor
      session.timeout.ms: 6000
duration: 3m
faults:
  - {at: 55.611527s, when: recovery, hold: controllers, for: 681.91ms, optional: true}
  - {at: 1m40.058487s, pause: broker/1, for: forever, optional: true}
seed: 52021051
seeds: 1
expect:
  verdict: [held, permitted]
