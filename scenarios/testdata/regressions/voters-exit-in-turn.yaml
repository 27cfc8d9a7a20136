version: 1
description: Two combined nodes each exit before the other has registered.
kafka: "4.3"
cluster:
  brokers: 3
  metadata: kraft
  controllers: {combined: [1, 2]}
  disks: 2
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 5000
    initial.broker.registration.timeout.ms: 12000
    log.cleaner.backoff.ms: 3000
    log.flush.scheduler.interval.ms: 500
    log.retention.check.interval.ms: 3000
    metadata.log.dir: /metadata
    replica.lag.time.max.ms: 6000
    transaction.version: 1
hardware:
  startup: {process: 300ms, log: 50ms}
topics:
  orders:
    partitions: 1
    replicas: 3
    config:
      cleanup.policy: compact,delete
      flush.messages: 1
      retention.ms: 15000
      segment.ms: 2000
  audit-results:
    partitions: 2
    replicas: 3
producers:
  checkout:
    topic: orders
    rate: 20
    arrivals: poisson
    size: 20
    keys: 200
    transactions: {length: 200ms}
    config:
      request.timeout.ms: 2000
      transaction.timeout.ms: 5000
      transactional.id: checkout
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    members: 1
    commit: with-result
    config:
      auto.offset.reset: latest
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      session.timeout.ms: 6000
  audit:
    topics: [orders]
    members: 1
    processing: 100ms
    config:
      auto.commit.interval.ms: 500
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      partition.assignment.strategy: org.apache.kafka.clients.consumer.RoundRobinAssignor
      session.timeout.ms: 6000
    output:
      topic: audit-results
      config:
        acks: all
        transactional.id: audit
duration: 30s
faults:
  - {at: 3s, when: registration-timeout, stop: leader(audit-results/1), for: 2.6515s, optional: true}
  - {at: 3s, when: empty-voter, disk-error: it, for: 2.043454s, optional: true}
  - {at: 8.651829s, when: take-office, corrupt: disk/2/2, optional: true}
  - {at: 8.673002s, wipe: controller, for: 14.62046s, optional: true}
  - {at: 8.785059s, power-loss: controller, pages: prefix, for: 9.667966s, optional: true}
  - {at: 8.808577s, power-loss: follower(orders/0), for: 15.181709s, optional: true}
  - {at: 8.847975s, power-loss: broker/1, for: 17.943143s, optional: true}
  - {at: 8.936059s, when: isr-expand, after: 18.487ms, corrupt: disk/1/2, optional: true}
  - {at: 9.094818s, kill: broker/1, for: 80.306ms, optional: true}
  - {at: 9.280808s, when: isr-proposal, isolate: it, from: [controller], for: 303.971ms, optional: true}
  - {at: 9.684663s, isolate: leader(audit-results/0), from: [clients], for: 302.012ms, optional: true}
  - {at: 9.967861s, when: rebalance, corrupt: disk/2/1, optional: true}
  - {at: 10.195158s, isolate: controller, for: 4.986453s, optional: true}
  - {at: 10.320619s, corrupt: disk/2/2, optional: true}
  - {at: 10.374046s, kill: broker/2, for: 1.135612s, optional: true}
seed: 361382708
seeds: 1
expect:
  verdict: [held, permitted]
