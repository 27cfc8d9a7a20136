version: 1
description: Before KIP-841, a late request adds a broker that has stopped for good to the ISR of an idle partition, where it stays.
kafka: "2.6"
cluster:
  brokers: 4
  metadata: zookeeper
  config:
    log.cleaner.backoff.ms: 3000
    log.retention.check.interval.ms: 3000
    min.insync.replicas: 2
    replica.lag.time.max.ms: 2000
    unclean.leader.election.enable: false
    zookeeper.session.timeout.ms: 3000
topics:
  orders:
    partitions: 1
    replicas: 3
  billing-results:
    partitions: 2
    replicas: 3
producers:
  checkout:
    topic: orders
    rate: 20
    arrivals: poisson
    size: 100
    config:
      acks: all
      compression.type: lz4
      enable.idempotence: true
      request.timeout.ms: 5000
  returns:
    topic: orders
    rate: 5
    arrivals: even
    size: 700
    transactions: {length: 1s}
    config:
      linger.ms: 0
      metadata.max.age.ms: 2000
      transactional.id: returns
groups:
  billing:
    topics: [orders]
    members: 2
    processing: 0s
    config:
      auto.commit.interval.ms: 100
      auto.offset.reset: latest
      isolation.level: read_committed
    output:
      topic: billing-results
      config:
        acks: all
        request.timeout.ms: 3000
        transaction.timeout.ms: 8000
        transactional.id: billing
duration: 30s
faults:
  - {at: 3s, power-loss: follower(billing-results/1), pages: prefix, for: 2.123226s, optional: true}
  - {at: 3s, stop: broker/4, for: 1.150046s, optional: true}
  - {at: 4.150046s, when: isr-proposal, slow: it, from: [controllers], by: 6.416212s, for: 1ms, optional: true}
  - {at: 4.150046s, when: isr-proposal, stop: broker/4, for: forever, optional: true}
  - {at: 5.155347s, power-loss: follower(billing-results/1), pages: prefix, for: 2.123226s, optional: true}
  - {at: 7.310694s, power-loss: follower(billing-results/1), pages: prefix, for: 2.123226s, optional: true}
  - {at: 9.466041s, power-loss: follower(billing-results/1), pages: prefix, for: 2.123226s, optional: true}
  - {at: 10.703352s, when: follow, reset-offsets: billing, position: earliest, optional: true}
  - {at: 11.621388s, power-loss: follower(billing-results/1), pages: prefix, for: 2.123226s, optional: true}
  - {at: 11.715867s, add-partitions: orders, partitions: 4, optional: true}
seed: 923856
seeds: 1
expect:
  verdict: [held, permitted]
