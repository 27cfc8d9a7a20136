version: 1
description: A reused offset makes a compacted acks=0 record count as lost.
kafka: "4.3"
cluster:
  brokers: 1
  metadata: kraft
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 3000
    log.cleaner.backoff.ms: 3000
    log.flush.offset.checkpoint.interval.ms: 2000
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 1
    replica.lag.time.max.ms: 6000
    transaction.version: 1
topics:
  orders:
    partitions: 3
    replicas: 1
    config:
      cleanup.policy: compact
      min.cleanable.dirty.ratio: "0.01"
      min.compaction.lag.ms: 3000
      segment.ms: 1000
producers:
  checkout:
    topic: orders
    rate: 5
    arrivals: even
    size: 5000
    keys: 10
    config:
      acks: 0
      delivery.timeout.ms: 15000
      enable.idempotence: false
      linger.ms: 200
      request.timeout.ms: 5000
      retries: 2
  returns:
    topic: orders
    rate: 5
    arrivals: even
    size: 5000
    keys: 200
    transactions: {length: 200ms, aborts: 20%}
    config:
      batch.size: 1000
      buffer.memory: 20000
      max.block.ms: 1000
      transaction.timeout.ms: 5000
      transactional.id: returns
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    client: librdkafka
    members: 1
    config:
      auto.commit.interval.ms: 100
      auto.offset.reset: earliest
      enable.auto.offset.store: false
      session.timeout.ms: 10000
duration: 60s
faults:
  - {at: 20.438867s, power-loss: leader(orders/0), for: 855.557ms, optional: true}
  - {at: 21.420695s, power-loss: broker/1, for: 231.901ms, optional: true}
  - {at: 22.943073s, when: transaction-decided, after: 867.647ms, power-loss: broker/1, for: 812.661ms, optional: true}
  - {at: 25.020482s, when: truncation, isolate: it, from: [controller], for: 8.592191s, optional: true}
  - {at: 27.677489s, when: rebalance, power-loss: producer/returns, pages: random, for: 4.000386s, optional: true}
  - {at: 29.169451s, pause: consumer/billing/1, for: 11.198394s, optional: true}
  - {at: 30.548694s, kill: producer/canary, for: 711.252ms, optional: true}
  - {at: 32.736855s, power-loss: broker/1, for: 907.928ms, optional: true}
  - {at: 32.803084s, kill: broker/1, for: 22.508929s, optional: true}
  - {at: 32.985153s, corrupt: broker/1, optional: true}
  - {at: 36.263375s, kill: broker/1, for: 9.316776s, optional: true}
seed: 33063284
seeds: 1
expect:
  verdict: [held, permitted]
