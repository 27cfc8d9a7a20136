version: 1
description: A healthy follower waits out replica.fetch.backoff.ms, leaves the ISR, and is then elected uncleanly.
kafka: "4.3"
cluster:
  brokers: 4
  metadata: kraft
  disks: 2
  config:
    auto.leader.rebalance.enable: false
    broker.heartbeat.interval.ms: 1000
    broker.session.timeout.ms: 3000
    eligible.leader.replicas.version: 0
    log.cleaner.backoff.ms: 3000
    log.dir.failure.timeout.ms: 1000
    log.flush.interval.messages: 1
    log.retention.check.interval.ms: 3000
    log.roll.ms: 7000
    metadata.log.dir: /metadata
    replica.fetch.backoff.ms: 20000
    replica.lag.time.max.ms: 6000
    transaction.version: 1
    unclean.leader.election.enable: true
hardware:
  startup: {process: 1ms, log: 0s}
topics:
  orders:
    partitions: 1
    replicas: 4
    config:
      retention.ms: 15000
      segment.ms: 2000
producers:
  checkout:
    topic: orders
    rate: 20
    arrivals: even
    size: 100
    config:
      acks: 1
      delivery.timeout.ms: 15000
      enable.idempotence: false
      partitioner.class: org.apache.kafka.clients.producer.RoundRobinPartitioner
      request.timeout.ms: 2000
      retries: 0
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups: {}
duration: 30s
faults:
  - {at: 9.645923s, power-loss: broker/4, for: 10.513499s, optional: true}
  - {at: 9.647887s, disk-full: leader(orders/0), for: 18.114771s, optional: true}
  - {at: 12.340017s, when: recovery, after: 514.22ms, power-loss: it, for: 273.051ms, optional: true}
  - {at: 17.857116s, kill: leader(orders/0), for: 121.477ms, optional: true}
  - {at: 19.192129s, hold: producer/checkout, from: [broker/2], for: 1.33807s, optional: true}
seed: 584870748
seeds: 1
expect:
  verdict: [held, permitted]
