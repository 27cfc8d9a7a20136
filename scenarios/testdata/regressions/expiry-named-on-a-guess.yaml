version: 1
description: With acks=0 in a topic that is compacted and deleted, a record that compaction took is named as one that expired.
kafka: "4.3"
cluster:
  brokers: 2
  metadata: kraft
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 3000
    group.consumer.heartbeat.interval.ms: 2000
    group.consumer.min.heartbeat.interval.ms: 100
    group.consumer.min.session.timeout.ms: 500
    group.consumer.session.timeout.ms: 6000
    log.cleaner.backoff.ms: 3000
    log.flush.interval.messages: 1
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 2
    replica.fetch.max.bytes: 2097152
    replica.lag.time.max.ms: 6000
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
  billing-results:
    partitions: 1
    replicas: 2
producers:
  checkout:
    topic: orders
    client: kafka-go
    rate: 20
    arrivals: even
    size: 100
    keys: 10
    config:
      BatchTimeout: 200ms
      MaxAttempts: 101
      RequiredAcks: RequireNone
      WriteTimeout: 5s
  returns:
    topic: orders
    rate: 40
    arrivals: even
    size: 700
    keys: 10
    config:
      acks: 1
      enable.idempotence: false
      max.in.flight.requests.per.connection: 1
      retries: 100
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    topics: [orders]
    members: 1
    processing: 20ms
    config:
      auto.commit.interval.ms: 500
      auto.offset.reset: latest
      group.protocol: consumer
    output:
      topic: billing-results
      config:
        acks: all
        transaction.timeout.ms: 8000
        transactional.id: billing
duration: 60s
faults:
  - {at: 20.113617s, power-loss: consumer/billing/1, pages: random, for: 38.798375s, optional: true}
  - {at: 20.691302s, when: commit, hold: consumer/billing/1, from: [broker/1], for: 38.077581s, optional: true}
  - {at: 22.679141s, when: transaction-decided, after: 24.68ms, power-loss: consumer/billing/1, pages: random, for: 658.896ms, optional: true}
  - {at: 25.445928s, disk-error: broker/1, for: 743.174ms, optional: true}
  - {at: 25.641379s, pause: consumer/billing/1, for: 5.29588s, optional: true}
  - {at: 25.757493s, disk-error: followers(orders/0), for: 595.461ms, optional: true}
  - {at: 27.800838s, pause: consumer/billing/1, for: 3.599449s, optional: true}
  - {at: 28.181423s, power-loss: consumer/billing/1, pages: random, for: 21.06734s, optional: true}
  - {at: 28.457255s, power-loss: consumer/billing/1, pages: random, for: 619.463ms, optional: true}
  - {at: 28.502416s, when: unsynced-append, after: 14.168ms, power-loss: consumer/billing/1, pages: random, for: 29.053238s, optional: true}
seed: 195028
seeds: 1
expect:
  verdict: [held, permitted]
