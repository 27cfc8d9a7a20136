version: 1
description: Two wiped voters leave the quorum with a partition whose leader it has no registration of.
kafka: "4.3"
cluster:
  brokers: 3
  metadata: kraft
  controllers: {combined: [1, 2, 3]}
  config:
    broker.session.timeout.ms: 1800000
    controlled.shutdown.enable: false
    controller.quorum.fetch.timeout.ms: 600
    group.consumer.heartbeat.interval.ms: 1000
    group.consumer.min.heartbeat.interval.ms: 100
    group.consumer.min.session.timeout.ms: 500
    group.consumer.session.timeout.ms: 6000
    log.cleaner.backoff.ms: 3000
    log.retention.check.interval.ms: 3000
    log.roll.ms: 2000
    min.insync.replicas: 2
    producer.id.expiration.check.interval.ms: 500
    producer.id.expiration.ms: 3000
    transaction.version: 1
  nodes:
    1:
      kafka: "4.2"
topics:
  orders:
    partitions: 1
    replicas: 3
    config:
      min.insync.replicas: 2
      retention.bytes: 8000
      segment.ms: 2000
producers:
  checkout:
    topic: orders
    client: sarama
    rate: 10
    arrivals: even
    size: 20
    keys: 200
    config:
      Producer.Flush.Frequency: 200ms
      Producer.Idempotent: false
      Producer.RequiredAcks: NoResponse
      Producer.Retry.Max: 0
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    client: sarama
    members: 2
    on-error: retry
    rewind: [{at: 15s, to: 0}]
    config:
      Consumer.Group.Heartbeat.Interval: 1s
      Consumer.Group.InstanceId: instance
      Consumer.Group.Session.Timeout: 6s
      Consumer.IsolationLevel: ReadCommitted
      Consumer.Offsets.AutoCommit.Interval: 100ms
      Consumer.Offsets.Initial: OffsetOldest
duration: 60s
faults:
  - {at: 8.173387s, stop: consumer/billing/1, for: 25.295723s, optional: true}
  - {at: 20.581817s, when: recovery, after: 162.452ms, stop: controller/1, for: 4.274786s, optional: true}
  - {at: 20.623304s, reset-offsets: billing, position: earliest, optional: true}
  - {at: 20.633336s, add-partitions: orders, partitions: 4, optional: true}
  - {at: 20.674867s, isolate: controller, from: [controller/3], for: 614.823ms, optional: true}
  - {at: 21.03416s, when: unsynced-append, after: 83.809ms, slow: it, from: [clients], by: 30.578ms, for: 6.152872s, optional: true}
  - {at: 21.691481s, when: truncation, after: 910.36ms, disk-full: it, for: 31.262566s, optional: true}
  - {at: 21.757259s, kill: consumer/billing/2, for: 181.012ms, optional: true}
  - {at: 21.80151s, kill: controller, for: 25.815476s, optional: true}
  - {at: 22.400428s, when: fence, after: 272.718ms, wipe: leader(orders/0), for: 8.385851s, optional: true}
  - {at: 23.325248s, isolate: broker/3, from: [brokers], one-way: true, for: 2.768094s, optional: true}
  - {at: 25.521587s, wipe: leader(orders/0), for: 2.489664s, optional: true}
  - {at: 25.952553s, reassign: orders/0, to: [1, 2, 3], throttle: 16kB/s, optional: true}
  - {at: 26.361119s, wipe: broker/3, for: 8.44094s, optional: true}
  - {at: 34.552336s, stop: controller, for: 1.762038s, optional: true}
  - {at: 36.536565s, isolate: controller, from: [controller], for: 18.026981s, optional: true}
seed: 930229241
seeds: 1
expect:
  verdict: [held, permitted]
