version: 1
description: A broker hears of its election after it has had a later leader's high watermark.
kafka: "0.9"
cluster:
  brokers: 5
  metadata: zookeeper
  controllers: 3
  disks: 2
  config:
    controlled.shutdown.enable: false
    log.cleaner.backoff.ms: 3000
    log.flush.offset.checkpoint.interval.ms: 2000
    log.flush.scheduler.interval.ms: 3000
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 2
    replica.lag.time.max.ms: 6000
    unclean.leader.election.enable: true
    zookeeper.session.timeout.ms: 3000
hardware:
  startup: {process: 300ms, log: 50ms}
topics:
  orders:
    partitions: 1
    replicas: 3
    config:
      max.message.bytes: 2000
  invoices:
    partitions: 1
    replicas: 3
producers:
  checkout:
    topic: orders
    rate: 5
    arrivals: even
    size: 5000
    keys: 10
    config:
      acks: 1
      metadata.max.age.ms: 2000
      retries: 100
  returns:
    topic: invoices
    rate: 40
    arrivals: even
    size: 20
    keys: 200
    config:
      acks: 1
      batch.size: 0
      compression.type: gzip
      max.in.flight.requests.per.connection: 2
      metadata.max.age.ms: 2000
      request.timeout.ms: 2000
      retries: 0
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    members: 2
    rewind: [{at: 30s, to: 0}]
    config:
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      session.timeout.ms: 6000
duration: 60s
faults:
  - {at: 9.332915s, pause: consumer/billing/1, for: 9.502084s, optional: true}
  - {at: 11.18211s, isolate: leader(orders/0), from: [controller], one-way: true, for: 8.443436s, optional: true}
  - {at: 12.176411s, pause: broker/2, for: 38.977656s, optional: true}
  - {at: 15.146274125s, pause: broker/2, for: 11.79124s, optional: true}
  - {at: 17.388008s, isolate: broker/3, from: [controller], one-way: true, for: 30.911527s, optional: true}
  - {at: 17.388008s, disk-full: disk/5/1, for: 30.911527s, optional: true}
  - {at: 20.164749s, pause: consumer/billing/2, for: 3.385319s, optional: true}
  - {at: 26.94204s, slow-disk: disk/2/2, by: 1.75902s, for: 120.897ms, optional: true}
seed: 33996794
seeds: 1
expect:
  verdict: [held, permitted]
