version: 1
description: Before KIP-447 an owner fetches an offset during the last owner's transaction, and commits it again.
kafka: "2.3"
cluster:
  brokers: 2
  metadata: zookeeper
  config:
    log.cleaner.backoff.ms: 3000
    log.flush.interval.messages: 5
    log.flush.scheduler.interval.ms: 3000
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 2
    replica.lag.time.max.ms: 3000
    unclean.leader.election.enable: false
    zookeeper.session.timeout.ms: 5000
topics:
  orders:
    partitions: 3
    replicas: 2
  billing-results:
    partitions: 1
    replicas: 2
producers:
  checkout:
    topic: orders
    rate: 5
    arrivals: even
    size: 100
    config:
      acks: all
      enable.idempotence: true
      linger.ms: 200
  returns:
    topic: orders
    rate: 10
    arrivals: poisson
    size: 20
    keys: 200
    partition: 0
    config:
      acks: all
      delivery.timeout.ms: 15000
      enable.idempotence: true
      linger.ms: 500
      request.timeout.ms: 5000
  canary:
    topic: orders
    arrivals: even
    records: 1
    keys: 1
groups:
  billing:
    topics: [orders]
    members: 2
    processing: 20ms
    config:
      auto.commit.interval.ms: 500
      auto.offset.reset: earliest
      heartbeat.interval.ms: 1000
      isolation.level: read_committed
      max.partition.fetch.bytes: 5000
      session.timeout.ms: 6000
    output:
      topic: billing-results
      config:
        acks: all
        request.timeout.ms: 3000
        transactional.id: billing
duration: 30s
faults:
  - {at: 4.271005s, pause: consumer/billing/1, for: 6.639768s, optional: true}
  - {at: 11.944363s, when: isr-proposal, power-loss: consumer/billing/2, pages: prefix, for: 7.776731s, optional: true}
  - {at: 12.054516s, when: unsynced-append, power-loss: consumer/billing/1, for: 2.117787s, optional: true}
  - {at: 13.034547s, pause: consumer/billing/1, for: 15.8128s, optional: true}
  - {at: 13.282017s, pause: consumer/billing/2, for: 7.684664s, optional: true}
  - {at: 13.5578s, power-loss: broker/2, for: 321.818ms, optional: true}
  - {at: 16.141663s, power-loss: leader(orders/1), pages: prefix, for: 3.404108s, optional: true}
  - {at: 19.611702s, pause: consumer/billing/2, for: 5.962266s, optional: true}
seed: 33005036
seeds: 1
expect:
  verdict: [held, permitted]
