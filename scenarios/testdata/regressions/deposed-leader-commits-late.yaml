version: 1
description: A deposed leader commits offsets after its unclean successor has begun.
kafka: "4.1"
cluster:
  brokers: 5
  metadata: kraft
  racks: [a, b, c]
  config:
    controlled.shutdown.enable: false
    eligible.leader.replicas.version: 0
    log.cleaner.backoff.ms: 3000
    log.flush.offset.checkpoint.interval.ms: 2000
    log.retention.check.interval.ms: 3000
    transaction.abort.timed.out.transaction.cleanup.interval.ms: 500
    unclean.leader.election.enable: true
topics:
  orders:
    partitions: 2
    replicas: 2
    config:
      cleanup.policy: compact
      min.cleanable.dirty.ratio: "0.01"
      min.compaction.lag.ms: 3000
      segment.ms: 1000
  billing-results:
    partitions: 2
    replicas: 2
producers:
  checkout:
    topic: orders
    rate: 5
    arrivals: even
    size: 700
    keys: 200
    config:
      acks: all
      enable.idempotence: true
      transaction.timeout.ms: 1000
      transactional.id: checkout
  returns:
    topic: orders
    rate: 20
    arrivals: even
    size: 20
    keys: 10
    config:
      acks: all
      batch.size: 1000
      enable.idempotence: true
      linger.ms: 200
      request.timeout.ms: 5000
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    topics: [orders]
    members: 2
    processing: 40ms
    config:
      auto.commit.interval.ms: 500
      auto.offset.reset: none
      isolation.level: read_committed
    output:
      topic: billing-results
      config:
        acks: all
        transaction.timeout.ms: 8000
        transactional.id: billing
  audit:
    members: 2
    commit: before-processing
    config:
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      max.partition.fetch.bytes: 5000
      session.timeout.ms: 6000
duration: 60s
faults:
  - {at: 24.300873s, when: transaction-decided, pause: it, for: 2.471256s, optional: true}
  - {at: 24.970465s, when: transaction-decided, after: 209us, pause: it, for: 4.915988s, optional: true}
  - {at: 26.35438s, pause: followers(orders/0), for: 234.372ms, optional: true}
  - {at: 26.432701s, kill: followers(billing-results/0), for: 3.446824s, optional: true}
  - {at: 27.914925s, pause: follower(billing-results/0), for: 906.161ms, optional: true}
  - {at: 28.116154s, pause: leader(orders/1), for: 29.222609s, optional: true}
  - {at: 28.735829s, when: truncation, pause: it, for: 895.507ms, optional: true}
  - {at: 29.991526s, pause: consumer/billing/2, for: 14.995006s, optional: true}
  - {at: 31.312512s, pause: leader(billing-results/0), for: 896.087ms, optional: true}
  - {at: 31.886011s, pause: producer/returns, for: 246.271ms, optional: true}
seed: 246609124
seeds: 1
expect:
  verdict: [held, permitted]
