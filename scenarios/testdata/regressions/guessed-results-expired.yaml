version: 1
description: Retention deletes acks=0 results, so clients can only guess which ones were lost.
kafka: "4.3"
cluster:
  brokers: 2
  metadata: kraft
  controllers: {combined: [1, 2], dedicated: 1}
  disks: 3
  config:
    group.initial.rebalance.delay.ms: 0
    log.cleaner.backoff.ms: 3000
    log.dir.failure.timeout.ms: 1000
    log.retention.check.interval.ms: 3000
    log.roll.ms: 2000
    metadata.log.dir: /metadata
    unclean.leader.election.enable: true
  nodes:
    1:
      config:
        log.retention.ms: 4000
        log.roll.ms: 1000
hardware:
  startup: {process: 300ms, log: 50ms}
topics:
  orders:
    partitions: 3
    replicas: 2
  billing-results:
    partitions: 1
    replicas: 2
  audit-results:
    partitions: 1
    replicas: 2
producers:
  checkout:
    topic: orders
    rate: 40
    arrivals: even
    size: 100
    keys: 200
    config:
      acks: all
      enable.idempotence: false
      request.timeout.ms: 5000
      retries: 0
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    topics: [orders]
    members: 2
    processing: 20ms
    config:
      auto.commit.interval.ms: 500
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      partition.assignment.strategy: org.apache.kafka.clients.consumer.CooperativeStickyAssignor
      session.timeout.ms: 6000
    output:
      topic: billing-results
      config:
        acks: 0
  audit:
    topics: [orders]
    members: 2
    processing: 20ms
    config:
      auto.commit.interval.ms: 100
      auto.offset.reset: latest
      isolation.level: read_committed
    output:
      topic: audit-results
      config:
        acks: 0
duration: 60s
faults:
  - {at: 32.831355s, pause: controller, for: 4.785977s, optional: true}
  - {at: 32.834319s, when: follow, corrupt: disk/2/2, optional: true}
  - {at: 42.558412s, stop: controller, for: 831.933ms, optional: true}
  - {at: 46.622684s, power-loss: controller, pages: random, for: 337.531ms, optional: true}
seed: 50019080
seeds: 1
expect:
  verdict: [held, permitted]
