version: 1
description: A power loss takes a follower's new segment, which began after a gap that compaction had left.
kafka: "4.3"
cluster:
  brokers: 5
  metadata: kraft
  config:
    log.cleaner.backoff.ms: 3000
    log.flush.interval.messages: 1
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 2
    unclean.leader.election.enable: false
topics:
  orders:
    partitions: 1
    replicas: 3
    config:
      cleanup.policy: compact,delete
      max.message.bytes: 2000
      retention.ms: 15000
      segment.ms: 2000
  audit-results:
    partitions: 2
    replicas: 3
producers:
  checkout:
    topic: orders
    rate: 10
    arrivals: even
    size: 20
    keys: 10
    config:
      acks: all
      enable.idempotence: true
      max.in.flight.requests.per.connection: 2
      request.timeout.ms: 100
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    members: 3
    processing: 0s
    commit: before-processing
    config:
      auto.commit.interval.ms: 100
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      session.timeout.ms: 6000
  audit:
    topics: [orders]
    members: 2
    processing: 10ms
    config:
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      max.poll.records: 10
      partition.assignment.strategy: org.apache.kafka.clients.consumer.RoundRobinAssignor
      session.timeout.ms: 6000
    output:
      topic: audit-results
      config:
        acks: all
        request.timeout.ms: 3000
        transaction.timeout.ms: 8000
        transactional.id: audit
duration: 20s
faults:
  - {at: 5.585675s, when: transaction-decided, after: 790us, power-loss: it, pages: random, for: 239.315ms, optional: true}
  - {at: 5.627039s, reassign: audit-results/1, to: [2, 4, 5], optional: true}
  - {at: 5.712597s, when: isr-expand, power-loss: controller, pages: prefix, for: 308.18ms, optional: true}
  - {at: 5.847392s, power-loss: broker/2, pages: prefix, for: 288.803ms, optional: true}
  - {at: 5.93977s, when: election, after: 2.936ms, power-loss: broker/1, for: 6.470065s, optional: true}
  - {at: 6.063251s, reassign: orders/0, to: [4, 3, 5], optional: true}
  - {at: 6.202568s, reassign: orders/0, to: [3, 5, 1, 4], optional: true}
  - {at: 6.223654s, when: unsynced-append, after: 7.688ms, power-loss: it, for: 294.867ms, optional: true}
  - {at: 6.335452s, power-loss: broker/1, pages: prefix, for: 1.893449s, optional: true}
  - {at: 6.536072s, reassign: audit-results/0, to: [5, 3, 4], optional: true}
seed: 31085171
seeds: 1
expect:
  verdict: [held, permitted]
