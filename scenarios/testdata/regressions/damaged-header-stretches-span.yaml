version: 1
description: A damaged header claims offsets past the log end, and a power loss takes the last record.
kafka: "2.8"
cluster:
  brokers: 3
  metadata: zookeeper
  config:
    log.cleaner.backoff.ms: 3000
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 2
    replica.lag.time.max.ms: 3000
    unclean.leader.election.enable: false
    zookeeper.session.timeout.ms: 5000
topics:
  orders:
    partitions: 1
    replicas: 3
    config:
      segment.ms: 100
producers:
  checkout:
    topic: orders
    rate: 5
    arrivals: even
    size: 700
    config:
      acks: all
      enable.idempotence: true
  returns:
    topic: orders
    rate: 40
    arrivals: poisson
    size: 100
    config:
      acks: all
      enable.idempotence: true
      metadata.max.age.ms: 2000
      reconnect.backoff.max.ms: 60000
      reconnect.backoff.ms: 1000
      retries: 1
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    client: librdkafka
    members: 2
    config:
      auto.commit.interval.ms: 500
      auto.offset.reset: latest
      enable.auto.offset.store: false
      session.timeout.ms: 10000
duration: 30s
faults:
  - {at: 3.659044s, power-loss: broker/3, pages: prefix, for: 277.302ms, optional: true}
  - {at: 3.67233s, wipe: follower(orders/0), for: 4.096285s, optional: true}
  - {at: 4.034988s, when: unsynced-append, after: 8.036ms, corrupt: it, optional: true}
  - {at: 4.179464s, when: truncation, power-loss: it, pages: random, for: 9.447409s, optional: true}
  - {at: 4.216594s, when: follow, after: 7.618ms, power-loss: broker/2, pages: prefix, for: 18.560725s, optional: true}
  - {at: 4.355145s, corrupt: followers(orders/0), optional: true}
  - {at: 4.71937s, power-loss: controller, pages: random, for: 14.990136s, optional: true}
  - {at: 4.8275s, when: isr-expand, after: 791us, power-loss: coordinator(billing), pages: prefix, for: 17.567249s, optional: true}
  - {at: 4.828296s, when: commit, corrupt: it, optional: true}
  - {at: 5.474353s, power-loss: consumer/billing/1, pages: random, for: 16.076311s, optional: true}
  - {at: 5.666928s, power-loss: broker/2, pages: random, for: 10.503763s, optional: true}
  - {at: 13.618078s, pause: consumer/billing/1, for: 16.155019s, optional: true}
seed: 31028420
seeds: 1
expect:
  verdict: [held, permitted]
