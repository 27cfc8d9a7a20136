version: 1
description: Retention deletes a record's first copy, and compaction its second.
kafka: "4.3"
cluster:
  brokers: 2
  metadata: kraft
  disks: 2
  config:
    log.cleaner.backoff.ms: 3000
    log.flush.interval.messages: 1
    log.retention.check.interval.ms: 3000
    log.roll.ms: 2000
    min.insync.replicas: 2
    replica.fetch.max.bytes: 1048588
    unclean.leader.election.enable: false
  nodes:
    2:
      config:
        log.flush.interval.messages: 1000
    1:
      kafka: "3.6"
hardware:
  startup: {process: 300ms, log: 50ms}
topics:
  orders:
    partitions: 1
    replicas: 2
    config:
      cleanup.policy: compact,delete
      retention.ms: 15000
      segment.ms: 2000
  invoices:
    partitions: 2
    replicas: 2
  billing-results:
    partitions: 1
    replicas: 2
producers:
  checkout:
    topic: orders
    rate: 40
    arrivals: even
    size: 20
    keys: 10
    config:
      acks: all
      enable.idempotence: true
      max.in.flight.requests.per.connection: 2
      max.request.size: 1000
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    topics: [orders]
    client: librdkafka
    members: 3
    processing: 20ms
    config:
      auto.offset.reset: earliest
      enable.auto.offset.store: false
      session.timeout.ms: 6000
    output:
      topic: billing-results
      config:
        acks: all
  audit:
    members: 1
    processing: 0s
    rewind: [{at: 15s, to: 0}]
    config:
      auto.commit.interval.ms: 100
      auto.offset.reset: latest
      heartbeat.interval.ms: 1000
      partition.assignment.strategy: org.apache.kafka.clients.consumer.StickyAssignor
      session.timeout.ms: 6000
duration: 30s
faults:
  - {at: 3s, when: commit-fenced, wipe: disk/1/2, for: 2.209031s, optional: true}
  - {at: 4.606193s, isolate: coordinator(billing), for: 18.793198s, optional: true}
  - {at: 4.979779s, kill: consumer/billing/2, for: 4.20143s, optional: true}
  - {at: 5.213963s, when: commit-fenced, wipe: disk/1/2, for: 2.209031s, optional: true}
seed: 51015
seeds: 1
expect:
  verdict: [held, permitted]
