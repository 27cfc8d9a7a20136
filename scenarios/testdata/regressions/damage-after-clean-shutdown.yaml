version: 1
description: A log is corrupted, and its machine loses power, after a clean shutdown.
kafka: "4.3"
cluster:
  brokers: 3
  metadata: kraft
  racks: [a, b]
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 3000
    log.cleaner.backoff.ms: 3000
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 2
    replica.lag.time.max.ms: 3000
hardware:
  startup: {process: 300ms, log: 50ms}
topics:
  orders:
    partitions: 2
    replicas: 3
    config:
      min.insync.replicas: 3
producers:
  checkout:
    topic: orders
    rate: 10
    arrivals: even
    size: 100
    keys: 200
    config:
      acks: all
      batch.size: 1000
      enable.idempotence: false
      retries: 2
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups: {}
duration: 20s
faults:
  - {at: 2s, when: torn-batch, after: 15.009ms, kill: broker/2, for: 1.272373s, optional: true}
  - {at: 2s, when: torn-batch, after: 7.514ms, power-loss: it, pages: random, for: 3.233789s, optional: true}
  - {at: 3.063799s, kill: rack/b, for: 2.058021s, optional: true}
  - {at: 4.807544s, corrupt: followers(orders/0), optional: true}
  - {at: 5.716943s, kill: followers(orders/0), for: 314.616ms, optional: true}
  - {at: 7.220049s, stop: producer/checkout, for: 4.362801s, optional: true}
  - {at: 7.736037s, when: take-office, after: 770.934ms, corrupt: it, optional: true}
  - {at: 9.13056s, corrupt: leader(orders/1), optional: true}
  - {at: 9.277022s, stop: rack/a, for: 3.14876s, optional: true}
  - {at: 10.376662s, corrupt: rack/b, optional: true}
  - {at: 11.682225s, corrupt: followers(orders/0), optional: true}
  - {at: 11.700613s, power-loss: broker/1, pages: random, for: 3.313944s, optional: true}
  - {at: 11.847711s, kill: followers(orders/0), for: 11.913ms, optional: true}
  - {at: 11.912114s, stop: producer/checkout, for: 4.362801s, optional: true}
  - {at: 12.001756s, kill: leader(orders/1), for: 92.622ms, optional: true}
seed: 51001002
seeds: 1
expect:
  verdict: [held, permitted]
