version: 1
description: A member is evicted, and the run ends before it hears of that.
kafka: "4.3"
cluster:
  brokers: 3
  metadata: kraft
  config:
    log.cleaner.backoff.ms: 3000
    log.retention.check.interval.ms: 3000
    log.roll.ms: 7000
    min.insync.replicas: 3
    replica.fetch.wait.max.ms: 100
    replica.lag.time.max.ms: 1800000
    unclean.leader.election.enable: false
topics:
  orders:
    partitions: 2
    replicas: 3
producers:
  checkout:
    topic: orders
    rate: 5
    arrivals: even
    size: 5000
    keys: 10
    config:
      acks: all
      batch.size: 1000
      enable.idempotence: true
      linger.ms: 200
      request.timeout.ms: 5000
  returns:
    topic: orders
    rate: 20
    arrivals: even
    size: 100
    transactions: {length: 200ms}
    config:
      metadata.max.age.ms: 2000
      request.timeout.ms: 5000
      transactional.id: returns
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    members: 3
    config:
      auto.commit.interval.ms: 500
      auto.offset.reset: earliest
      default.api.timeout.ms: 8000
      max.poll.interval.ms: 500
      request.timeout.ms: 7000
duration: 30s
faults:
  - {at: 12.874998s, corrupt: broker/1, optional: true}
  - {at: 13.998494s, when: fence, after: 1.326ms, kill: leader(orders/0), for: 440.752ms, optional: true}
  - {at: 14.922924s, corrupt: leader(orders/0), optional: true}
  - {at: 16.143525s, corrupt: leader(orders/1), optional: true}
  - {at: 16.845356s, power-loss: consumer/billing/2, pages: random, for: 2.349754s, optional: true}
  - {at: 16.851918s, kill: broker/1, for: 802.66ms, optional: true}
  - {at: 16.945294s, pause: broker/2, for: 4.957811s, optional: true}
  - {at: 19.739868s, isolate: controller, from: [broker/1], for: 11.940645s, optional: true}
  - {at: 20.482639s, power-loss: broker/3, pages: prefix, for: 4.83411s, optional: true}
  - {at: 20.614242s, corrupt: leader(orders/0), optional: true}
  - {at: 20.692742s, kill: leader(orders/1), for: 1.143584s, optional: true}
  - {at: 22.876062s, kill: leader(orders/0), for: 106.584ms, optional: true}
  - {at: 24.832975s, kill: leader(orders/1), for: 99.024ms, optional: true}
  - {at: 25.084985s, power-loss: leader(orders/1), pages: random, for: 1.351488s, optional: true}
  - {at: 27.745828s, kill: leader(orders/0), for: 822.704ms, optional: true}
seed: 31056104
seeds: 1
expect:
  verdict: [held, permitted]
