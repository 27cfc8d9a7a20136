version: 1
description: Before KIP-320 a deposed leader takes a fetch of a later epoch for an acknowledgement.
kafka: 0.10.2
cluster:
  brokers: 3
  metadata: zookeeper
  disks: 2
  config:
    log.cleaner.backoff.ms: 3000
    log.flush.interval.messages: 1
    log.retention.check.interval.ms: 3000
    replica.lag.time.max.ms: 3000
    zookeeper.session.timeout.ms: 3000
topics:
  orders:
    partitions: 3
    replicas: 2
  invoices:
    partitions: 1
    replicas: 3
producers:
  checkout:
    topic: orders
    rate: 20
    arrivals: poisson
    size: 700
    config:
      acks: 0
      request.timeout.ms: 2000
      retries: 0
groups:
  billing:
    members: 3
    processing: 10ms
    config:
      auto.commit.interval.ms: 100
      auto.offset.reset: latest
      heartbeat.interval.ms: 1000
      max.poll.records: 10
      session.timeout.ms: 6000
duration: 60s
faults:
  - {at: 15.63706s, pause: consumer/billing/1, for: 11.917772s, optional: true}
  - {at: 16.231717s, when: election, after: 27.723ms, hold: clients, for: 22.519912s, optional: true}
  - {at: 16.552815s, slow: brokers, by: 2.396433s, for: 24.532978s, optional: true}
  - {at: 17.437758s, hold: controller, from: [broker/3], for: 26.786714s, optional: true}
  - {at: 17.667953s, isolate: broker/3, from: [controllers], for: 530.215ms, optional: true}
  - {at: 17.667953s, disk-error: disk/3/2, for: 530.215ms, optional: true}
  - {at: 18.433721s, hold: leader(orders/2), for: 1.438343s, optional: true}
  - {at: 18.539205s, when: truncation, hold: consumer/billing/3, from: [broker/2], for: 4.9427s, optional: true}
  - {at: 19.320247s, pause: leader(orders/1), for: 7.355585s, optional: true}
  - {at: 19.526484s, pause: broker/2, for: 1.331599s, optional: true}
  - {at: 19.53732s, isolate: broker/2, for: 6.847066s, optional: true}
  - {at: 28.491196s, pause: consumer/billing/2, for: 10.929449s, optional: true}
  - {at: 39.602178s, pause: consumer/billing/3, for: 8.285127s, optional: true}
seed: 44092
seeds: 1
expect:
  verdict: [held, permitted]
