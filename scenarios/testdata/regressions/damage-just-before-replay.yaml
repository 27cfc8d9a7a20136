version: 1
description: Corruption strikes between a coordinator's election and its replay of the log.
kafka: "4.3"
cluster:
  brokers: 3
  metadata: kraft
  config:
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 5000
    log.cleaner.backoff.ms: 3000
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 2
    replica.lag.time.max.ms: 2000
    unclean.leader.election.enable: false
topics:
  orders:
    partitions: 1
    replicas: 3
  invoices:
    partitions: 3
    replicas: 2
producers:
  checkout:
    topic: orders
    rate: 20
    arrivals: even
    size: 100
    config:
      acks: all
      delivery.timeout.ms: 15000
      enable.idempotence: true
      metadata.max.age.ms: 2000
      request.timeout.ms: 5000
  returns:
    topic: invoices
    rate: 20
    arrivals: poisson
    size: 20
    config:
      acks: all
      enable.idempotence: true
groups:
  billing:
    members: 2
    rewind: [{at: 15s, to: 0}]
    config:
      auto.commit.interval.ms: 500
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      session.timeout.ms: 6000
duration: 30s
faults:
  - {at: 4.121907s, when: fence, after: 66.288ms, corrupt: brokers, optional: true}
  - {at: 4.265473s, when: isr-proposal, corrupt: it, optional: true}
  - {at: 4.80491s, corrupt: brokers, optional: true}
  - {at: 5.584356s, kill: consumer/billing/2, for: 20.071ms, optional: true}
  - {at: 5.619788s, power-loss: brokers, pages: prefix, for: 415.886ms, optional: true}
  - {at: 5.845363s, power-loss: brokers, pages: prefix, for: 1.619161s, optional: true}
  - {at: 7.463506s, pause: broker/3, for: 178.88ms, optional: true}
  - {at: 8.039703s, kill: consumer/billing/2, for: 12.906507s, optional: true}
  - {at: 8.863771s, kill: brokers, for: 2.118766s, optional: true}
  - {at: 11.456755s, kill: consumer/billing/1, for: 12.228993s, optional: true}
seed: 31039126
seeds: 1
expect:
  verdict: [held, permitted]
