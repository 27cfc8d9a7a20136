version: 1
description: The controller adds a broker to the ISR just after that broker has died.
kafka: "4.3"
cluster:
  brokers: 4
  metadata: kraft
  config:
    auto.leader.rebalance.enable: false
    broker.heartbeat.interval.ms: 400
    broker.session.timeout.ms: 600
    eligible.leader.replicas.version: 0
    log.cleaner.backoff.ms: 3000
    log.retention.check.interval.ms: 3000
    replica.lag.time.max.ms: 2000
    transaction.version: 1
    unclean.leader.election.enable: true
topics:
  orders:
    partitions: 1
    replicas: 4
  invoices:
    partitions: 1
    replicas: 3
producers:
  checkout:
    topic: orders
    rate: 20
    arrivals: poisson
    size: 100
    config:
      acks: all
      buffer.memory: 20000
      enable.idempotence: true
      linger.ms: 200
      max.block.ms: 0
      request.timeout.ms: 500
      transaction.timeout.ms: 900000
      transactional.id: checkout
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups: {}
duration: 60s
faults:
  - {at: 15.392944s, kill: broker/2, for: 763.667ms, optional: true}
  - {at: 15.427133s, when: isr-expand, kill: broker/2, for: 349.88ms, optional: true}
  - {at: 15.427133s, when: isr-expand, kill: broker/2, for: 349.88ms, optional: true}
  - {at: 15.677806s, when: commit, after: 4.184ms, power-loss: brokers, pages: random, for: 256.226ms, optional: true}
  - {at: 29.303796s, when: transaction-decided, pause: leader(invoices/0), for: 564.866ms, optional: true}
  - {at: 30.162897s, when: isr-proposal, pause: it, for: 34.94247s, optional: true}
  - {at: 32.194765s, when: isr-shrink, after: 700us, pause: controller, for: 12.690016s, optional: true}
  - {at: 33.003395s, pause: broker/2, for: 38.385988s, optional: true}
  - {at: 33.864384s, pause: broker/4, for: 1.080923s, optional: true}
  - {at: 34.811814s, when: unsynced-append, pause: it, for: 30.783976s, optional: true}
seed: 31090028
seeds: 1
expect:
  verdict: [held, permitted]
