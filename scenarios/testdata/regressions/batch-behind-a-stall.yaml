version: 1
description: A batch with acks=0 waits in a stalled connection behind earlier ones, and the producer closes the connection.
kafka: "3.1"
cluster:
  brokers: 5
  metadata: kraft
  racks: [a, b, c]
  disks: 2
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 3000
    controlled.shutdown.enable: false
    log.cleaner.backoff.ms: 3000
    log.flush.offset.checkpoint.interval.ms: 2000
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 3
    replica.lag.time.max.ms: 2000
topics:
  orders:
    partitions: 3
    replicas: 4
    config:
      retention.bytes: 8000
      segment.ms: 2000
  invoices:
    partitions: 7
    replicas: 3
producers:
  checkout:
    topic: orders
    rate: 5
    arrivals: even
    size: 20
    config:
      acks: 1
      enable.idempotence: false
      retries: 0
  returns:
    topic: invoices
    client: kafka-go
    rate: 20
    arrivals: even
    size: 100
    keys: 10
    config:
      MaxAttempts: 3
      RequiredAcks: RequireNone
      WriteTimeout: 2s
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    client: sarama
    members: 2
    processing: 40ms
    rewind: [{at: 15s, to: 0}]
    config:
      Consumer.Group.Heartbeat.Interval: 1s
      Consumer.Group.Session.Timeout: 6s
      Consumer.IsolationLevel: ReadCommitted
      Consumer.Offsets.AutoCommit.Interval: 500ms
      Consumer.Offsets.Initial: OffsetOldest
duration: 30s
faults:
  - {at: 9.752144s, when: take-office, reset: producer/checkout, from: [broker/1], optional: true}
  - {at: 11.12398s, isolate: broker/2, from: [brokers], for: 17.202527s, optional: true}
  - {at: 11.611548s, reset: leader(invoices/2), optional: true}
  - {at: 12.208738s, when: rebalance, after: 428us, isolate: it, for: 5.448216s, optional: true}
  - {at: 15.829563s, when: fence, isolate: broker/2, for: 14.858375s, optional: true}
  - {at: 16.612639s, reset: leader(invoices/2), from: [controller], optional: true}
  - {at: 17.35167s, isolate: broker/4, from: [brokers, controllers, clients], for: 9.595348s, optional: true}
  - {at: 25.171762s, isolate: follower(invoices/3), for: 106.097ms, optional: true}
  - {at: 27.493668s, reset: controller, optional: true}
seed: 55884
seeds: 1
expect:
  verdict: [held, permitted]
