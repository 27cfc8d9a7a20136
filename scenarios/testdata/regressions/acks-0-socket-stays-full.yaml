version: 1
description: An acks=0 producer gives up a connection whose socket stays full, and its next one overtakes it.
kafka: "3.2"
cluster:
  brokers: 3
  metadata: kraft
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 5000
    log.cleaner.backoff.ms: 3000
    log.flush.interval.messages: 1
    log.retention.check.interval.ms: 3000
    log.roll.ms: 2000
    replica.lag.time.max.ms: 2000
hardware:
  network: same-zone
  disk: hdd
topics:
  orders:
    partitions: 2
    replicas: 1
  billing-results:
    partitions: 2
    replicas: 1
producers:
  checkout:
    topic: orders
    rate: 20
    arrivals: poisson
    size: 100
    keys: 10
    partition: 0
    config:
      acks: 0
      batch.size: 0
      enable.idempotence: false
      max.in.flight.requests.per.connection: 100
      request.timeout.ms: 2000
      retries: 100
  returns:
    topic: orders
    rate: 20
    arrivals: even
    size: 20
    keys: 200
    config:
      acks: all
      compression.type: lz4
      enable.idempotence: false
      metadata.max.age.ms: 2000
      request.timeout.ms: 5000
      retries: 100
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
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      max.poll.records: 10
      session.timeout.ms: 6000
    output:
      topic: billing-results
      config:
        acks: 0
duration: 40s
faults:
  - {at: 15.390901s, power-loss: broker/2, pages: prefix, for: 4.410241s, optional: true}
  - {at: 15.721759s, when: recovery, after: 2.891ms, power-loss: consumer/billing/2, pages: random, for: 14.30747s, optional: true}
  - {at: 16.136559s, power-loss: broker/3, pages: random, for: 8.244871s, optional: true}
  - {at: 17.071003s, disk-error: broker/3, for: 12.054903s, optional: true}
  - {at: 17.804202s, disk-error: broker/1, for: 13.841119s, optional: true}
  - {at: 17.916818s, when: unsynced-append, after: 576us, disk-error: it, for: 15.082024s, optional: true}
  - {at: 18.115852s, when: unsynced-append, power-loss: broker/2, pages: prefix, for: 25.508191s, optional: true}
  - {at: 18.136857s, power-loss: leader(billing-results/0), pages: random, for: 5.013466s, optional: true}
  - {at: 18.586349s, power-loss: leader(billing-results/0), pages: prefix, for: 11.956336s, optional: true}
seed: 31080722
seeds: 1
expect:
  verdict: [held, permitted]
