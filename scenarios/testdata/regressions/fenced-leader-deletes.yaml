version: 1
description: A fenced leader applies retention, and serves the final read.
kafka: "4.3"
cluster:
  brokers: 1
  metadata: kraft
  racks: [a]
  controllers: 1
  config:
    kraft.version: 1
    log.cleaner.backoff.ms: 3000
    log.flush.interval.messages: 1
    log.retention.check.interval.ms: 3000
    replica.fetch.max.bytes: 2097152
hardware:
  startup: {process: 1ms, log: 0s}
topics:
  orders:
    partitions: 1
    replicas: 1
    config:
      compression.type: uncompressed
      retention.ms: 5000
      segment.ms: 2000
  billing-results:
    partitions: 2
    replicas: 1
producers:
  checkout:
    topic: orders
    client: librdkafka
    rate: 10
    arrivals: even
    size: 100
    transactions: {length: 1s, aborts: 20%}
    config:
      transaction.timeout.ms: 5000
      transactional.id: checkout
  returns:
    topic: orders
    rate: 5
    arrivals: even
    size: 20
    keys: 200
    transactions: {length: 200ms, aborts: 20%}
    config:
      delivery.timeout.ms: 6000
      request.timeout.ms: 5000
      transaction.timeout.ms: 5000
      transactional.id: returns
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
    processing: 10ms
    config:
      auto.offset.reset: earliest
      enable.auto.offset.store: false
      session.timeout.ms: 10000
    output:
      topic: billing-results
      config:
        acks: all
        transaction.timeout.ms: 8000
        transactional.id: billing
duration: 30s
faults:
  - {at: 9.910759s, slow: leader(orders/0), by: 1.46014s, for: forever, optional: true}
seed: 51009246
seeds: 1
expect:
  verdict: [held, permitted]
