version: 1
description: A diverged follower copies the second part of an aborted batch.
kafka: "1.1"
cluster:
  brokers: 3
  metadata: zookeeper
  disks: 2
  config:
    leader.imbalance.check.interval.seconds: 2
    leader.imbalance.per.broker.percentage: 50
    log.cleaner.backoff.ms: 3000
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 2
    replica.fetch.wait.max.ms: 100
    replica.lag.time.max.ms: 6000
    zookeeper.session.timeout.ms: 5000
topics:
  orders:
    partitions: 2
    replicas: 3
  invoices:
    partitions: 1
    replicas: 3
producers:
  checkout:
    topic: orders
    rate: 40
    arrivals: even
    size: 100
    transactions: {length: 200ms, aborts: 20%}
    config:
      max.in.flight.requests.per.connection: 1
      transaction.timeout.ms: 5000
      transactional.id: checkout
  returns:
    topic: invoices
    rate: 20
    arrivals: even
    size: 20
    keys: 200
    config:
      acks: all
      enable.idempotence: false
      metadata.max.age.ms: 2000
      retries: 0
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    client: librdkafka
    members: 2
    processing: 0s
    config:
      auto.offset.reset: earliest
      enable.auto.offset.store: false
      fetch.max.bytes: 300
      heartbeat.interval.ms: 1000
      partition.assignment.strategy: roundrobin
      reconnect.backoff.ms: 1000
      retry.backoff.ms: 1000
      session.timeout.ms: 6000
duration: 60s
faults:
  - {at: 6s, when: follower-exit, after: 13.507ms, reset: it, optional: true}
  - {at: 6s, when: follower-exit, after: 29.898ms, disk-error: it, for: 7.581399s, optional: true}
  - {at: 16.546556s, when: isr-shrink, after: 844.096ms, stop: consumer/billing/1, for: 652.688ms, optional: true}
  - {at: 16.703537s, stop: consumer/billing/1, for: 26.855844s, optional: true}
  - {at: 17.561502s, stop: consumer/billing/2, for: 27.159461s, optional: true}
  - {at: 17.854174s, disk-error: disk/2/1, for: 6.419741s, optional: true}
  - {at: 17.929851s, isolate: consumer/billing/1, from: [broker/3], for: 9.113782s, optional: true}
  - {at: 18.484096s, stop: consumer/billing/1, for: 30.984749s, optional: true}
  - {at: 18.809534s, stop: consumer/billing/2, for: 689.89ms, optional: true}
  - {at: 18.983013s, power-loss: brokers, pages: random, for: 36.538ms, optional: true}
  - {at: 19.124366s, stop: controller, for: 9.001035s, optional: true}
  - {at: 19.71174s, isolate: consumer/billing/1, one-way: true, for: 6.710153s, optional: true}
seed: 52038498
seeds: 1
expect:
  verdict: [held, permitted]
