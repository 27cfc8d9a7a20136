version: 1
description: A leader forgets a fenced producer, takes a late record of its aborted transaction, and the transaction hangs.
kafka: "4.3"
cluster:
  brokers: 5
  metadata: kraft
  disks: 3
  config:
    initial.broker.registration.timeout.ms: 12000
    log.cleaner.backoff.ms: 3000
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 2
    producer.id.expiration.check.interval.ms: 500
    producer.id.expiration.ms: 500
    transaction.partition.verification.enable: false
    transaction.version: 1
    unclean.leader.election.enable: false
  nodes:
    2:
      config:
        replica.lag.time.max.ms: 1500
hardware:
  disk: {fsync: 1ms, bandwidth: 500MB/s, dirty-expiry: 30s, writeback: 5s, fsyncs: 100, dirty-background: 50kB, dirty-limit: 100kB}
  startup: {process: 1ms, log: 0s}
topics:
  orders:
    partitions: 7
    replicas: 3
  billing-results:
    partitions: 1
    replicas: 3
producers:
  checkout:
    topic: orders
    rate: 5
    arrivals: even
    size: 700
    keys: 200
    transactions: {length: 200ms}
    config:
      max.in.flight.requests.per.connection: 2
      max.request.size: 6000
      transaction.timeout.ms: 5000
      transactional.id: checkout
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    topics: [orders]
    members: 2
    processing: 10ms
    config:
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      session.timeout.ms: 6000
    output:
      topic: billing-results
      config:
        acks: all
  audit:
    members: 1
    commit: with-result
    config:
      auto.commit.interval.ms: 500
      auto.offset.reset: earliest
      group.instance.id: instance
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      partition.assignment.strategy: org.apache.kafka.clients.consumer.RoundRobinAssignor
      session.timeout.ms: 6000
duration: 30s
faults:
  - {at: 3s, power-loss: leader(billing-results/0), pages: random, for: 2.792088s, optional: true}
  - {at: 6.606909s, power-loss: leader(billing-results/0), pages: random, for: forever, optional: true}
  - {at: 10.213818s, power-loss: broker/4, for: 2.792088s, optional: true}
  - {at: 13.820727s, power-loss: leader(billing-results/0), pages: random, for: 2.792088s, optional: true}
  - {at: 17.427636s, power-loss: leader(billing-results/0), pages: random, for: 2.792088s, optional: true}
  - {at: 19.090124s, stop: consumer/audit/1, for: 32.247ms, optional: true}
  - {at: 21.034545s, power-loss: leader(billing-results/0), pages: random, for: 2.792088s, optional: true}
  - {at: 24.461841s, disk-error: disk/1/2, for: 22.689ms, optional: true}
  - {at: 24.641454s, power-loss: leader(billing-results/0), pages: random, for: 2.792088s, optional: true}
  - {at: 28.248363s, power-loss: leader(billing-results/0), pages: random, for: 2.792088s, optional: true}
  - {at: 28.5s, power-loss: leader(billing-results/0), pages: random, for: forever, optional: true}
seed: 90011903
seeds: 1
expect:
  verdict: [held, permitted]
