version: 1
description: The first leader that lacks a commit takes office after its successor has.
kafka: 0.10.1
cluster:
  brokers: 3
  metadata: zookeeper
  racks: [a, b]
  config:
    controlled.shutdown.enable: false
    log.cleaner.backoff.ms: 3000
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 2
    replica.fetch.wait.max.ms: 1000
    replica.lag.time.max.ms: 6000
    unclean.leader.election.enable: true
    zookeeper.session.timeout.ms: 3000
hardware:
  network: same-zone
  disk: nvme
topics:
  orders:
    partitions: 2
    replicas: 3
  invoices:
    partitions: 2
    replicas: 2
  audit-results:
    partitions: 1
    replicas: 3
producers:
  checkout:
    topic: orders
    rate: 20
    arrivals: poisson
    size: 20
    keys: 200
    config:
      acks: 0
      batch.size: 1000
      retries: 2
groups:
  billing:
    members: 2
    rewind: [{at: 30s, to: 0}]
    config:
      auto.offset.reset: latest
      heartbeat.interval.ms: 1000
      session.timeout.ms: 6000
  audit:
    topics: [orders]
    members: 3
    processing: 40ms
    config:
      auto.offset.reset: latest
      heartbeat.interval.ms: 1000
      session.timeout.ms: 6000
    output:
      topic: audit-results
      config:
        acks: 1
duration: 60s
faults:
  - {at: 10.766091s, pause: broker/3, for: 16.479196s, optional: true}
  - {at: 10.859281s, when: rebalance, power-loss: consumer/audit/1, pages: random, for: 5.590692s, optional: true}
  - {at: 11.972247s, power-loss: leader(invoices/1), pages: random, for: 249.829ms, optional: true}
  - {at: 12.034791s, when: isr-expand, after: 31.745ms, pause: broker/2, for: 37.298463s, optional: true}
  - {at: 13.706053s, when: fence, pause: leader(orders/1), for: 269.567ms, optional: true}
  - {at: 14.17386s, pause: leader(audit-results/0), for: 912.414ms, optional: true}
  - {at: 14.698541s, when: isr-expand, pause: followers(orders/1), for: 30.492202s, optional: true}
  - {at: 14.792384s, pause: broker/2, for: 523.624ms, optional: true}
  - {at: 16.487293s, pause: controller, for: 10.648272s, optional: true}
  - {at: 18.090993s, pause: coordinator(billing), for: 39.756997s, optional: true}
seed: 53092565
seeds: 1
expect:
  verdict: [held, permitted]
